//! No command loses what a user has made.
#![cfg(unix)]

mod common;

use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};

use common::display::{self, Display};
use common::{Finished, Folder, anim, eventually, lacks, words};

const LOGO: &str = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><rect width='9' height='9'/></svg>";
const SHOWS_LOGO: &str = "Stage { width: 9, height: 9, content: Svg { src: 'logo.svg' } }";
const REFUSAL: &str = "which this run reads";
const EVENTS: &str = "time,event,x,y,detail\n1,click,5,5,\n";

fn typed(folder: &Folder, entries: &str) -> Finished {
    common::finish(&mut anim(folder.path()), entries)
}

fn picture() -> Vec<u8> {
    std::fs::read(common::project("tests/cases/scene/parts/halves.png")).unwrap()
}

#[test]
fn an_export_replaces_no_input_by_any_path_or_link() {
    let folder = Folder::with(SHOWS_LOGO);
    folder.write("logo.svg", LOGO);
    folder.shell("ln logo.svg hard.svg; ln -s logo.svg soft.svg; ln -s . here").succeeded();
    let before = folder.names();
    let whole_path = folder.path().join("logo.svg");
    let paths = "logo.svg ./logo.svg hard.svg soft.svg here/logo.svg new/../logo.svg";
    for output in paths.split(' ').chain(whole_path.to_str()) {
        for options in ["", "--at 0", "--format png", "--format png --sheet", "--format gif"] {
            folder.anim(&format!("render scene.anim -o {output} {options}")).failed_with(REFUSAL);
        }
    }
    folder.anim("render scene.anim -o scene.anim --format svg").failed_with(REFUSAL);
    typed(&folder, ":load scene.anim\n:render logo.svg\n").failed_with(REFUSAL);
    assert_eq!([folder.text("logo.svg"), folder.text("scene.anim")], [LOGO, SHOWS_LOGO]);
    assert_eq!(folder.names(), before);
}

#[test]
fn every_kind_of_input_is_kept() {
    let linking = LOGO.replace("<rect", "<image href='linked.png'");
    let inputs = [
        ("data.json", b"[1]".to_vec(), "load('data.json')", "-o data.json"),
        ("part.anim", b"var x = 1".to_vec(), "import 'part.anim'", "-o part.anim --format svg"),
        ("events.csv", EVENTS.into(), "", "--input events.csv -o events.csv --format svg"),
        (
            "linked.png",
            picture(),
            "insert Svg { src: 'linking.svg' } into g.content",
            "-o linked.png",
        ),
        ("3.png", picture(), "insert Image { src: '3.png' } into g.content", "-o %d.png"),
        (
            "late.json",
            b"[1]".to_vec(),
            "at (0.5s) { trigger { load('late.json') } }",
            "-o late.json",
        ),
        (
            "late.png",
            picture(),
            "at (0.5s) { trigger { g.content = [Image { src: 'late.png' }] } }",
            "-o late.png --format apng",
        ),
    ];
    for (name, bytes, reads, options) in inputs {
        let stage = "var g = Group {}; Stage { width: 9, height: 9, duration: 1s, content: g }";
        let folder = Folder::with(&match reads.starts_with("import") {
            true => format!("{reads}\n{stage}"),
            false => format!("{stage}\n{reads}"),
        });
        folder.write("linking.svg", &linking);
        folder.write(name, &bytes);
        let before = folder.names();
        folder.anim(&format!("render scene.anim {options}")).failed_with(REFUSAL);
        assert_eq!((folder.read(name), folder.names()), (bytes, before), "{name}");
    }
}

#[test]
fn a_recording_replaces_no_input() {
    if lacks(&display::PROGRAMS) {
        return;
    }
    let display = Display::new(100, 100);
    let folder = Folder::with("load('data.csv'); Stage { width: 100, height: 100 }");
    folder.write("data.csv", "a\n1\n");
    for command in [
        "scene.anim --record-input data.csv",
        "scene.anim --record-input scene.anim",
        "record data.csv --over scene.anim",
    ] {
        assert_eq!(display.anim(&folder, command).status(), Some(1), "{command}");
        assert!(folder.text("stderr").contains(REFUSAL), "{}", folder.text("stderr"));
    }
    assert_eq!(folder.text("data.csv"), "a\n1\n");
}

#[test]
fn save_keeps_every_earlier_script() {
    let folder = Folder::with("// A week's work\n");
    typed(&folder, ":save scene.anim\n").failed_with("nothing to save");
    assert_eq!(folder.names(), ["scene.anim"]);

    let said = typed(&folder, "var a = 1\n:save scene.anim\n").succeeded().stderr;
    assert!(said.contains("kept the old one as scene.anim.bak"), "{said}");
    assert_eq!(folder.text("scene.anim.bak"), "// A week's work\n");

    typed(&folder, "var b = 2\n:save scene.anim\n").succeeded();
    assert_eq!(
        ["scene.anim", "scene.anim.bak", "scene.anim.1.bak"].map(|name| folder.text(name)),
        ["var b = 2\n", "var a = 1\n", "// A week's work\n"]
    );
}

#[test]
fn fmt_keeps_links_and_modes_and_goes_on_past_a_read_only_file() {
    let folder = Folder::with("");
    for name in ["a-locked", "b-linked", "c-private", "far/d"] {
        folder.write(&format!("{name}.anim"), "var  x=1\n");
    }
    let prepare = "chmod 444 a-*; ln b-* twin; chmod 600 c-*; ln -s far/d.anim d.anim";
    folder.shell(prepare).succeeded();
    folder
        .anim("fmt a-locked.anim b-linked.anim c-private.anim d.anim")
        .failed_with("`a-locked.anim`: it is read-only");
    assert_eq!(folder.text("a-locked.anim"), "var  x=1\n");
    for name in ["b-linked.anim", "twin", "c-private.anim", "far/d.anim"] {
        assert_eq!(folder.text(name), "var x = 1\n", "{name}");
    }
    let about = |name| folder.path().join(name).symlink_metadata().unwrap();
    assert_eq!(about("twin").ino(), about("b-linked.anim").ino());
    assert_eq!(about("c-private.anim").mode() & 0o777, 0o600);
    assert!(about("d.anim").is_symlink());
}

fn wait_for_a_draft(folder: &Folder) {
    let is_draft = |name: &String| name.starts_with(".anim-");
    eventually("a draft exists", || folder.names().into_iter().find(is_draft));
}

const ENDLESS: &str =
    "Stage { width: 9, height: 9, content: Circle { radius: bind now / 1s % 4 } }";

#[test]
fn a_signal_leaves_no_draft() {
    let folder = Folder::with(ENDLESS);
    for (signal, output) in [("HUP", "a.gif"), ("HUP", "%d.png"), ("TERM", "a.apng")] {
        // The tests themselves may run under `nohup`.
        let reset = cfg!(target_os = "linux").then_some("--default-signal=HUP");
        let mut export = Command::new("env")
            .args(reset)
            .arg(env!("CARGO_BIN_EXE_anim"))
            .args(words(&format!("render scene.anim --to 100h -o {output}")))
            .current_dir(folder.path())
            .spawn()
            .unwrap();
        wait_for_a_draft(&folder);
        folder.shell(&format!("kill -{signal} {}", export.id())).succeeded();
        assert_eq!(export.wait().unwrap().code(), Some(130), "{signal}");
        assert_eq!(folder.names(), ["scene.anim"], "{signal}");
    }
}

#[test]
fn under_nohup_an_export_outlives_its_terminal() {
    let folder = Folder::with(ENDLESS);
    let mut export = Command::new("nohup")
        .arg(env!("CARGO_BIN_EXE_anim"))
        .args(words("render scene.anim --to 1m -o a.gif"))
        .current_dir(folder.path())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_for_a_draft(&folder);
    folder.shell(&format!("kill -HUP {}", export.id())).succeeded();
    assert!(export.wait().unwrap().success());
    assert_eq!(folder.names(), ["a.gif", "scene.anim"]);
}

#[test]
fn fmt_leaves_data_alone() {
    let folder = Folder::with("var  x=1\n");
    folder.write("data.CSV", "2024-11-15;-3\n");
    folder.anim("fmt data.CSV scene.anim").failed_with("`data.CSV` is not a script");
    assert_eq!(folder.text("data.CSV"), "2024-11-15;-3\n");
    assert_eq!(folder.text("scene.anim"), "var x = 1\n");
}

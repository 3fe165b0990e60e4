//! Follows the tutorial and the guides word for word, and tries what `anim new` writes.

mod common;

use common::display::{Display, PROGRAMS};
use common::{Folder, code_blocks, eventually, lacks, project};

#[test]
fn the_tutorial_works_as_written() {
    if lacks(&PROGRAMS) {
        return;
    }
    let folder = Folder::with("");
    let display = Display::new(960, 540);
    let tutorial = std::fs::read_to_string(project("docs/tutorial.md")).unwrap();
    let mut window = None;
    let mut script = String::new();
    let mut before = String::new();
    for (kind, block) in code_blocks(&tutorial) {
        match kind {
            "sh" => {
                for line in block.lines() {
                    if line == "anim hello.anim" {
                        window = Some(display.anim(&folder, "hello.anim"));
                        display.shows(800, 330, 0xff6b4a);
                    } else {
                        assert!(
                            !folder.shell(line).succeeded().stderr.contains("warning"),
                            "{line}"
                        );
                    }
                }
                continue;
            }
            "output" => {
                eventually("the error shows", || {
                    folder.text("stderr").contains(block).then_some(())
                });
                continue;
            }
            "anim" => script = block.into(),
            "anim instead" => script = format!("{before}\n{block}"),
            _ => {
                before = std::mem::replace(
                    &mut script,
                    format!("{}\n{block}", folder.text("hello.anim")),
                )
            }
        }
        folder.write("hello.anim", &script);
        assert_eq!(
            folder.anim("check hello.anim").stderr.is_empty(),
            kind != "anim add wrong",
            "{script}"
        );
        folder.anim("fmt --check hello.anim").succeeded();
        display.shows(4, 500, 0x2b3160);
    }
    display.xdotool("mousemove 100 100 key Escape");
    assert_eq!(window.unwrap().status(), Some(0));
    assert_eq!(gif::Decoder::new(&folder.read("hello.gif")[..]).unwrap().width(), 480);
    assert!(folder.read("hello.svg").len() * 10 < folder.read("hello.gif").len());
}

/// A block such as `csv file NAME` is saved, and one such as `anim add NAME` is added to its file.
fn followed(guide: &str) -> Folder {
    let folder = Folder::with("");
    let text = std::fs::read_to_string(project(&format!("docs/guides/{guide}.md"))).unwrap();
    let mut printed = String::new();
    for (kind, block) in code_blocks(&text) {
        match Vec::from_iter(kind.split(' '))[..] {
            [_, "file", name] => folder.write(name, block),
            [_, "add", name] => folder.write(name, format!("{}\n{block}", folder.text(name))),
            ["sh"] => {
                let finished = folder.shell(block).succeeded();
                assert!(!finished.stderr.contains("warning"), "{block}{}", finished.stderr);
                printed = finished.stdout;
            }
            ["output"] => assert_eq!(printed, block),
            _ => {}
        }
    }
    folder.anim("fmt --check .").succeeded();
    folder
}

fn probed(folder: &Folder, entries: &str, file: &str) -> String {
    let line = format!("ffprobe -v error -show_entries {entries} -of csv=p=0 {file}");
    folder.shell(&line).succeeded().stdout
}

#[test]
fn the_explainer_guide_works_as_written() {
    if lacks(&["ffmpeg", "ffprobe", "espeak-ng"]) {
        return;
    }
    let folder = followed("explainer");
    assert_eq!(probed(&folder, "stream=codec_type,width", "triangle.mp4"), "video,1920\naudio\n");
    let [drafted, recorded] = ["script.srt", "triangle.srt"].map(|name| folder.text(name));
    assert_eq!(recorded.matches("-->").count(), 5);
    assert_ne!(drafted, recorded);
}

#[test]
fn the_data_guide_works_as_written() {
    if lacks(&["ffmpeg", "ffprobe"]) {
        return;
    }
    let folder = followed("data-story");
    for (file, width) in [("commute.gif", 640), ("commute.mp4", 1920), ("trend.png", 1920)] {
        assert_eq!(probed(&folder, "stream=width", file), format!("{width}\n"));
    }
}

#[test]
fn the_ui_guide_works_as_written() {
    let folder = followed("ui-animation");
    let svg = folder.text("follow.svg");
    assert!(svg.contains("<animate") && svg.len() < 10_000);
    assert!(folder.read("follow.lottie").starts_with(b"PK"));
}

#[test]
fn each_template_is_sound_and_draws() {
    let folder = Folder::with("");
    for kind in ["basic", "explainer", "chart", "ui"] {
        folder.anim(&format!("new {kind} --template {kind}")).succeeded();
        assert_eq!(folder.anim(&format!("check {kind}.anim")).succeeded().stderr, "");
        folder.anim(&format!("render {kind}.anim -o end.png --scale 0.2")).succeeded();
        let end = folder.image("end.png");
        assert!(end.pixels().any(|pixel| pixel != end.get_pixel(0, 0)), "{kind} is blank");
    }
}

#[test]
fn a_new_script_has_its_name_and_replaces_nothing() {
    let folder = Folder::with("mine");
    folder.anim("new scene").failed_with("`scene.anim` is there already");
    assert_eq!(folder.text("scene.anim"), "mine");
    assert!(
        folder
            .anim("new \"films/v1.2 {é}\"")
            .succeeded()
            .stdout
            .ends_with("anim 'films/v1.2 {é}.anim'\n")
    );
    assert_eq!(
        folder.anim("sample \"films/v1.2 {é}.anim\" --at 0 title.text").stdout,
        "time,title.text\n0,v1.2 {é}\n"
    );
}

#[test]
fn every_command_has_help_with_an_example_and_is_completed_by_bash() {
    let folder = Folder::with("");
    let help = folder.anim("--help").succeeded().stdout;
    let commands = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|command| *command != "help") {
        assert!(
            folder.anim(&format!("{command} --help")).succeeded().stdout.contains("Example"),
            "{command}"
        );
    }
    let complete = "source <(anim completions bash); COMP_WORDS=(anim render --str); COMP_CWORD=2; _anim anim --str render; echo ${COMPREPLY[@]}";
    assert_eq!(folder.shell(complete).succeeded().stdout, "--strict\n");
}

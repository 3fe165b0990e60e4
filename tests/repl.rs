//! The REPL as a person uses it, through the pseudo-terminal that tmux gives it.
#![cfg(target_os = "linux")]

mod common;

use std::process::Command;

use common::display::{Display, PROGRAMS};
use common::{Folder, eventually, lacks};

struct Terminal {
    folder: Folder,
}

impl Terminal {
    fn new(display: &str) -> Terminal {
        Terminal::with(display, "", "")
    }

    fn with(display: &str, script: &str, arguments: &str) -> Terminal {
        let terminal = Terminal { folder: Folder::with(script) };
        let folder = terminal.folder.path().to_str().unwrap();
        let again = format!(
            "trap : INT; while :; do XDG_STATE_HOME='{folder}' NO_COLOR= DISPLAY={display} '{}' {arguments} --max-steps 1000000000000; echo \"status $?\"; done",
            env!("CARGO_BIN_EXE_anim")
        );
        terminal.tmux(&[
            "-u",
            "new-session",
            "-d",
            "-x",
            "120",
            "-y",
            "200",
            "-c",
            folder,
            "sh",
            "-c",
            &again,
        ]);
        terminal.shows("anim>");
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let socket = self.folder.path().join("tmux");
        String::from_utf8_lossy(
            &Command::new("tmux")
                .arg("-S")
                .arg(socket)
                .args(["-f", "/dev/null"])
                .args(arguments)
                .output()
                .unwrap()
                .stdout,
        )
        .into()
    }

    fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]);
    }

    fn write(&self, text: &str) {
        eventually("the prompt is back", || {
            self.tmux(&["capture-pane", "-p"]).trim_end().ends_with("anim>").then_some(())
        });
        self.tmux(&["send-keys", "-l", text]);
        self.shows(&format!("anim> {text}"));
    }

    fn enter(&self, text: &str) {
        self.write(text);
        self.press("Enter");
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        eventually(&format!("the terminal shows {text:?}"), || {
            self.tmux(&["capture-pane", "-p"]).contains(text).then_some(())
        });
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}", self.tmux(&["capture-pane", "-p"]).trim_end());
        }
        self.tmux(&["kill-server"]);
    }
}

#[test]
fn the_clock_starts_at_from() {
    if lacks(&["tmux"]) {
        return;
    }
    for (script, from) in
        [("scene early { wait(900s) }\nscene late { wait(9s) }", "late"), ("", "900s")]
    {
        let terminal = Terminal::with("", script, &format!("scene.anim --repl --from {from}"));
        terminal.enter("if (now >= 900s) 6 * 111 else 0");
        terminal.shows("666");
    }
}

#[test]
fn entries_span_lines_complete_and_survive_errors_and_interrupts() {
    if lacks(&["tmux"]) {
        return;
    }
    let terminal = Terminal::new("");
    terminal.enter("var ball = Circle {");
    terminal.tmux(&["send-keys", "radius: 41 }", "Enter"]);
    terminal.enter("ball.raduis");
    terminal.shows("did you mean `radius`?");
    terminal.enter("ball.radius += 1; println(6 * 111); while (true) {}");
    terminal.shows("666");
    terminal.press("C-c");
    terminal.shows("interrupted");

    terminal.write("1000 + ball.rad");
    terminal.shows("1000 + ball.radius");
    assert!(
        terminal.tmux(&["capture-pane", "-p", "-e"]).contains("\x1b[33m1000"),
        "numbers are coloured"
    );
    terminal.press("Tab");
    terminal.press("Enter");
    terminal.shows("1042");

    terminal.write("");
    terminal.press("C-d");
    terminal.shows("status 0\nanim 0");
    terminal.write("");
    terminal.press("Up");
    terminal.shows("leaves.\n[0s] anim> 1000 + ball.radius");
}

#[test]
#[cfg(feature = "window")]
fn entries_drive_the_window_and_save_as_a_script() {
    if lacks(&["tmux"]) || lacks(&PROGRAMS) {
        return;
    }
    let display = Display::new(400, 100);
    let terminal = Terminal::new(&display.name);
    terminal.enter("var box = Rect { width: 20, height: 100, fill: red }");
    terminal.enter("Stage { width: 400, height: 100, content: box }");
    display.shows(10, 10, 0xff0000);
    terminal.enter("box.x => 300 tween LINEAR dur 0.5s");
    display.shows(319, 10, 0xff0000);
    terminal.enter("at (100ms) { trigger { box.fill = blue; println(now * 2) } }");
    terminal.shows("1.2s");
    display.shows(319, 10, 0x0000ff);

    terminal.enter(":seek 250ms");
    display.shows(150, 10, 0xff0000);
    terminal.enter(":render still.png");
    terminal.shows("wrote still.png");
    assert_eq!(terminal.folder.image("still.png").get_pixel(150, 10).0, [255, 0, 0, 255]);
    terminal.enter(":plot box.x");
    terminal.shows("300 │");
    terminal.enter(":play");
    display.shows(319, 10, 0x0000ff);

    terminal.enter(":save saved.anim");
    terminal.shows("saved saved.anim");
    let sampled =
        terminal.folder.anim("sample saved.anim --at 0.25s,0.6s box.x box.fill").succeeded();
    assert_eq!(sampled.stdout, "time,box.x,box.fill\n0.25,150,#ff0000\n0.6,300,#0000ff\n");
}

#[test]
fn a_saved_session_runs_after_names_were_declared_again() {
    let folder = Folder::with("def unit = 10\nfunction size() { unit }");
    let session = ":load scene.anim\nvar x = 1\nx\nmissing\nfunction size() { 2 * unit }\nx => size() dur 1s\n:step 2s\nvar x = 5\n(x => by(1)\ndur 1s)\n:save out/saved.anim\n";
    common::finish(common::anim(folder.path()).arg("repl"), session)
        .failed_with("unknown name `missing`");
    assert_eq!(
        folder.anim("sample out/saved.anim --at 1s,2s,3s x").succeeded().stdout,
        "time,x\n1,20\n2,5\n3,6\n"
    );
}

#[test]
#[cfg(feature = "window")]
fn a_save_reloads_the_file_keeps_the_playhead_and_replays_what_was_typed() {
    if lacks(&["tmux"]) || lacks(&PROGRAMS) {
        return;
    }
    let script = "var wide = 20\nvar box = Rect { width: 20, height: 40, fill: red }
        Stage { width: 400, height: 200, content: box }\nbox.x => 300 tween LINEAR dur 300s";
    let display = Display::new(400, 200);
    let terminal = Terminal::with(&display.name, script, "scene.anim --repl");
    terminal.enter(":seek 100s");
    terminal.shows("[100s paused] anim>");
    terminal.enter("box.fill = blue");
    terminal.enter("box.width = wide");
    display.shows(119, 10, 0x0000ff);

    terminal.folder.write("scene.anim", script.replace("=> 300", "=> 600"));
    display.shows(219, 10, 0x0000ff);
    terminal.folder.write("scene.anim", script.replace("wide", "broad"));
    terminal.shows("is now left out");
    display.shows(119, 10, 0x0000ff);
    terminal.enter(":undo");
    terminal.shows("undid `box.width = wide`");
    terminal.enter(":undo");
    display.shows(119, 10, 0xff0000);

    display.xdotool("mousemove 300 100 key i sleep 0.3 mousemove 69 24 click 1");
    terminal.shows("scene.anim:2:11: box (Rect)");
    terminal.enter("picked.fill = lime");
    display.shows(69, 24, 0x00ff00);
    terminal.enter(":save scene.anim");
    terminal.shows("saved scene.anim");
    assert!(
        terminal.folder.text("scene.anim").ends_with("at (100s) { trigger { box.fill = lime } }\n")
    );
    terminal.enter(":reset");
    terminal.shows("[0s] anim>");
}

#[test]
#[cfg(feature = "window")]
fn a_node_that_is_declared_again_takes_the_place_of_the_earlier() {
    if lacks(&["tmux"]) || lacks(&PROGRAMS) {
        return;
    }
    let display = Display::new(960, 540);
    let terminal = Terminal::new(&display.name);
    terminal.enter("var dot = Circle { radius: 40, fill: red }");
    terminal.shows("`dot` is on no Stage yet");
    terminal.enter("show(dot)");
    display.shows(20, 20, 0xff0000);
    terminal.enter("var dot = Circle { x: 100, radius: 40, fill: blue }");
    terminal.shows("this replaces the earlier `dot`");
    display.shows(100, 20, 0x0000ff);
    display.shows(20, 20, 0xffffff);
    display.xdotool("mousemove 300 100 mousemove 321 123");
    terminal.enter("mouse.x * 10");
    terminal.shows("3210");
    terminal.enter(":save saved.anim");
    terminal.shows("saved saved.anim");
    terminal.folder.anim("render saved.anim -o saved.png").succeeded();
    let saved = terminal.folder.image("saved.png");
    assert_eq!([20, 100].map(|x| saved.get_pixel(x, 20).0), [[255; 4], [0, 0, 255, 255]]);
    terminal.enter(":undo");
    display.shows(20, 20, 0xff0000);

    // Neither another name for a node, nor a Group around it, takes it off the Stage.
    terminal.enter("var other = show(Circle { x: 100, radius: 40, fill: blue })");
    for entry in
        ["var it = dot", "var it = other", "var dot = Group { content: dot }", ":render still.png"]
    {
        terminal.enter(entry);
    }
    terminal.shows("wrote still.png");
    assert_eq!(terminal.folder.image("still.png").get_pixel(20, 20).0, [255, 0, 0, 255]);
}

#[test]
fn a_terminal_gets_tables_and_no_flood() {
    if lacks(&["tmux"]) {
        return;
    }
    let terminal = Terminal::new("");
    terminal.enter("for (i in [1..1000]) { name: 'n{i}', size: i * i }");
    terminal.shows("name  size\n────  ────\nn1       1\nn2       4");
    terminal.shows("n20    400\n… 1,000 rows in all");
    terminal.enter("_[2]");
    terminal.shows("name  n3\nsize  9");
    terminal.enter("[1..100000]");
    terminal.shows("… 688,895 characters in all");
}

#[test]
fn no_save_replaces_an_import_or_a_file_that_ran_in_part() {
    let script = "import 'lib.anim'\nassert(r == 5)\nvar more = 1";
    let folder = common::Folder::with(script);
    folder.write("lib.anim", "def r = 4");
    let typed = ":load scene.anim\nvar z = 3\n:save scene.anim\n:save lib.anim\n";
    let said = common::finish(&mut common::anim(folder.path()), typed).stderr;
    assert_eq!(said.matches("will not replace").count(), 2, "{said}");
    assert_eq!([folder.text("scene.anim"), folder.text("lib.anim")], [script, "def r = 4"]);
}

#[test]
fn a_script_that_is_saved_elsewhere_finds_its_recordings() {
    let folder = common::Folder::with("say('a', 'a.wav')");
    folder.write("a.wav", common::media::wave(8000, [0.0; 80]));
    common::finish(&mut common::anim(folder.path()), ":load scene.anim\n:save out/o.anim\n")
        .succeeded();
    assert!(folder.text("out/o.anim").contains("../a.wav"));
    folder.anim("check out/o.anim").succeeded();
}

#[test]
fn long_work_says_that_it_is_still_under_way() {
    if lacks(&["tmux"]) {
        return;
    }
    let again =
        "var t = Timeline { keyFrames: at (1ms) { trigger {} }, repeatCount: INFINITY }; t.start()";
    for (entries, note) in [
        (&["while (true) {}"][..], "note: the script is still running, after"),
        (&[again, ":step 9000h"], "note: the script is still playing, at"),
    ] {
        let terminal = Terminal::new("");
        entries.iter().for_each(|entry| terminal.enter(entry));
        terminal.shows(note);
        terminal.press("C-c");
        terminal.enter("6 * 7");
        terminal.shows("42");
    }
}

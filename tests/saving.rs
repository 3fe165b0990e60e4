//! `:save` writes a script that runs, and gives what the session had.

mod common;

use common::{Folder, anim, finish, property};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// `#` is a number. Many of these fail, or fail halfway, after some of the others.
#[rustfmt::skip]
const ENTRIES: &[&str] = &[
    "var a = #", "def a = #", "var a: Integer = # / 4", "var a = a + #", "a = #", "a += b", "var b = a * 2", "def b = #",
    "var b = random(0, #)", "var b = [][#]", "var c = bind a + #", "var c = #", "c = bind b - #", "var d = bind f() + c", "var d: Number",
    "function f() { a + # }", "def f = () -> b", "b = f()", "function abs(n) { b += n; n }", "[#, 1].map(abs)", "abs(#)", "a => # dur 1s", "b => by(#) tween LINEAR dur 2s", "c => # dur 500ms",
    "at (1s) as mark { trigger { a = a * 2 + # } }", "var d = mark.seconds", "trigger { b = b * 3 + 1 }",
    "a + #", "var b = _", "var b = 1; a = #; b = a / 0; a = 0", "a = #; missing",
    "var dot = show(Circle { x: #, radius: 5 })", "var dot = Circle { radius: bind a }", "dot.x => # dur 1s", "hide(dot)", "dot.y = b",
    "Stage { width: 40, height: 20, content: dot }", "Stage { background: red, height: 30 }",
    "class Box { var size = # }", "var box = Box {}", "var a = box.size", "import 'std/effects'", "fadeOut(dot)",
    ":load parts/a file.anim", ":step 500ms", ":step 1s", ":step 1s", ":seek 500ms", ":undo",
];

const FILE: &str = "// A file.\nvar a = load('rows.csv')[0].n\ndef e = [a]\nfunction f() { a * 3 }\na => 9 dur 2s\ntrigger { e[0] += 1 }";
const QUESTIONS: [&str; 9] =
    ["a", "b", "c", "d", "e", "f()", "box.size", "dot.position", "stage.height"];

fn holds_for(entries: &str) {
    let folder = Folder::with("");
    folder.write("parts/a file.anim", FILE);
    folder.write("parts/rows.csv", "n\n4\n");
    let questions =
        QUESTIONS.map(|question| format!("println('= {question}', {question})\n")).concat();
    let answers = |before: &str| {
        let input = format!("{before}\n:seek 100s\n{questions}");
        let finished = finish(anim(folder.path()).arg("repl"), &input);
        (
            finished
                .stdout
                .lines()
                .filter(|line| line.starts_with("= "))
                .collect::<Vec<_>>()
                .join("\n"),
            finished.stderr,
        )
    };
    let (in_the_session, said) =
        answers(&format!("var start = 0\n{entries}\n:save out/saved.anim"));
    if said.contains("nothing to save") || said.contains("where the session had an error") {
        return;
    }
    let script = folder.text("out/saved.anim");
    let flaw = said.lines().find(|line| line.contains("differs from this session"));
    assert_eq!(flaw, None, "{entries}\n\n{script}");
    assert_eq!(answers(":load out/saved.anim").0, in_the_session, "{entries}\n\n{script}");
    folder.anim("run out/saved.anim --headless").succeeded();
}

#[test]
fn any_session_is_saved_as_it_was() {
    let entry = (select(ENTRIES), 1..9_u8)
        .prop_map(|(entry, number)| entry.replace('#', &number.to_string()));
    property(60, vec(entry, 4..24), |entries| holds_for(&entries.join("\n")));
}

#[test]
fn a_plain_session_is_saved_as_it_was_typed() {
    let folder = Folder::with("");
    let session = "def r = 40\nvar ball = show(Circle { radius: r })\nball.radius\ndef r = 60\n:step 1s\nball.x => r dur 1s\n:save saved.anim";
    finish(anim(folder.path()).arg("repl"), session).succeeded();
    let expected = "var r = 40\nvar ball = show(Circle { radius: r })\nr = 60\nat (1s) { trigger { ball.x => r dur 1s } }\n";
    assert_eq!(folder.text("saved.anim"), expected);
}

#[test]
fn what_no_script_can_do_is_said() {
    let folder = Folder::with("");
    let session = "var xs = []\nfor (i in [2, 1, 0]) insert 2 / i into xs\n:save saved.anim";
    finish(anim(folder.path()).arg("repl"), session)
        .failed_with("at 0s, `xs` is not as it was here");
    let session = "var a = 0\ntrigger { a = 1 / a }\n:save saved.anim";
    finish(anim(folder.path()).arg("repl"), session).failed_with("it ends at 0s");
}

#[test]
fn a_file_that_was_loaded_twice_is_saved() {
    let scripts = [
        "var level = 9\nStage { background: bind rgb(level, 0, 0) }\nlevel => 99 dur 1s",
        include_str!("../examples/promos/slides.anim"),
    ];
    for script in scripts {
        let session = ":load scene.anim\n:load scene.anim\n:save saved.anim";
        let folder = Folder::with(script);
        assert_eq!(
            finish(anim(folder.path()).arg("repl"), session).succeeded().stderr,
            "saved saved.anim\n"
        );
    }
}

#[test]
fn a_file_is_named_as_tab_completes_it() {
    let folder = Folder::with("");
    folder.write("home/my scenes/a.anim", "println('loaded')");
    let session = ":load ~/my\\ scenes/a.anim\n:save ~/b.anim\n:save \"home/my scenes/c d.anim\"";
    let mut repl = anim(folder.path());
    let said =
        finish(repl.arg("repl").env("HOME", folder.path().join("home")), session).succeeded();
    assert_eq!(said.stdout, "loaded\n");
    assert_eq!(
        ["home/b.anim", "home/my scenes/c d.anim"].map(|name| folder.text(name)),
        ["println('loaded')\n"; 2]
    );
}

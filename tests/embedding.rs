//! What a host does through the library: files from memory, input, assignments, calls and interrupts.

mod common;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anim::{Animation, Button, Input, Options, Time, Value};
use common::{Folder, project, property, seconds};
use proptest::prelude::*;

fn run(script: &str) -> Animation {
    Animation::from_source(script).unwrap()
}

fn number(animation: &mut Animation, expression: &str) -> f64 {
    animation.value(expression).unwrap().as_number().unwrap()
}

fn click(animation: &mut Animation, x: f64, y: f64) -> Result<(), anim::Error> {
    animation.input(Input::Press(x, y, Button::Left))?;
    animation.input(Input::Release(x, y, Button::Left))
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(outcome: Result<T, anim::Error>, message: &str) {
    let error = outcome.unwrap_err().to_string();
    assert!(error.contains(message), "no {message:?} in:\n{error}");
}

#[test]
fn files_come_from_memory() {
    let svg = "<svg xmlns='http://www.w3.org/2000/svg' width='4' height='4'><rect width='4' height='4' fill='red'/></svg>";
    let options = Options::new()
        .file("lib/rows.anim", "def rows = load('../rows.csv')")
        .file("rows.csv", "a\n7\n")
        .file("dot.svg", svg)
        .file("app/main.anim", "import 'near.anim'")
        .file("app/near.anim", "def near = 3");
    let mut scene = options.run("import 'lib/rows.anim'\nshow(Svg { src: 'dot.svg' })").unwrap();
    assert_eq!(number(&mut scene, "rows[0].a"), 7.0);
    assert_eq!(scene.frame(1.0).unwrap().pixel(1, 1), Some([255, 0, 0, 255]));
    assert_eq!(number(&mut options.open("app/main.anim").unwrap(), "near"), 3.0);
    assert_fails(options.run("load('row.csv')"), "did you mean `rows.csv`?");
}

#[test]
fn files_in_memory_open_no_way_to_the_disk() {
    let options = Options::new().file("a.txt", "a");
    for path in ["tests/embedding.rs".into(), project("tests/embedding.rs")] {
        assert_fails(options.run(&format!("import `{}`", path.display())), "cannot read");
    }
}

#[test]
fn a_file_in_memory_hides_one_below_a_root() {
    let folder = Folder::with("");
    folder.write("a.txt", "disk");
    folder.write("b.txt", "disk");
    let options = Options::new().root(folder.path()).file("a.txt", "own").file("new/c.txt", "new");
    let script = "print(load('a.txt'), load('b.txt'), load('new/c.txt'))";
    assert_eq!(options.run(script).unwrap().take_printed(), "own disk new");
}

#[test]
fn a_click_works_the_toggle_and_going_back_forgets_it() {
    let mut toggle = Animation::open(project("examples/ui/toggle.anim")).unwrap();
    toggle.seek(seconds(3.0)).unwrap();
    let Value::Point(x, y) = toggle.value("switches[1].stageBounds.center").unwrap() else {
        panic!()
    };
    click(&mut toggle, x, y).unwrap();
    for (time, knob) in [(4.0, 15.0), (3.9, 15.0), (2.9, -15.0), (4.0, -15.0)] {
        toggle.seek(seconds(time)).unwrap();
        assert_eq!(number(&mut toggle, "switches[1].knob.x"), knob, "at {time}");
    }
}

#[test]
fn keys_buttons_and_moves_arrive() {
    let mut scene = run("Stage { onKey: e -> println(e.key), onPress: e -> println(e.button) }");
    for input in [
        Input::Key("space".into()),
        Input::Press(1.0, 1.0, Button::Right),
        Input::Press(1.0, 1.0, Button::Middle),
        Input::Move(30.0, 40.0),
    ] {
        scene.input(input).unwrap();
    }
    assert_eq!(scene.take_printed(), "space\nRIGHT\nMIDDLE\n");
    assert_eq!(number(&mut scene, "mouse.x + mouse.y"), 70.0);
    assert_fails(scene.input(Input::Move(f64::NAN, 0.0)), "finite");
}

#[test]
fn what_is_set_reads_back_and_is_never_code() {
    let mut scene = run("var x = null");
    let record = Value::Record(vec![("a b".into(), Value::Sequence(vec![Value::Boolean(true)]))]);
    for value in [
        Value::String("\"; println(1) // {1 / 0}".into()),
        Value::Number(f64::INFINITY),
        Value::Time(seconds(-1.5)),
        Value::Color([1, 2, 3, 4]),
        Value::Point(1.0, -2.0),
        record,
        Value::Null,
    ] {
        scene.set("x", value.clone()).unwrap();
        assert_eq!(scene.value("x").unwrap(), value);
    }
    assert_eq!(scene.take_printed(), "");
}

#[test]
fn an_eased_bind_trails_what_is_set() {
    let mut scene = run("var goal = 0\nvar x = bind goal tween LINEAR dur 1s");
    scene.seek(seconds(1.0)).unwrap();
    scene.set("goal", Value::Number(100.0)).unwrap();
    scene.seek(seconds(1.5)).unwrap();
    assert_eq!(number(&mut scene, "x"), 50.0);
    scene.seek(Time::ZERO).unwrap();
    assert_eq!(number(&mut scene, "goal"), 100.0);
}

#[test]
fn a_wrong_assignment_is_an_error_and_changes_nothing() {
    let mut scene =
        run("var n: Number = 1\ndef fixed = 2\nvar twice = bind n * 2\nvar ball = Circle {}");
    let two = || Value::Number(2.0);
    let same_field = Value::Record(vec![("a".into(), two()), ("a".into(), two())]);
    for (target, value, message) in [
        ("m", two(), "unknown name `m`"),
        ("fixed", two(), "cannot set `fixed`"),
        ("twice", two(), "bound"),
        ("n + 1", two(), "cannot set this"),
        ("", two(), "expected"),
        ("n", Value::Null, "Number"),
        ("n", Value::Number(f64::NAN), "NaN"),
        ("n", Value::Other("Circle".into()), "cannot be given back"),
        ("n", same_field, "`a` twice"),
        ("ball.radius", Value::String("big".into()), "Number"),
    ] {
        assert_fails(scene.set(target, value), message);
        assert_eq!(number(&mut scene, "twice + fixed"), 4.0);
    }
}

#[test]
fn a_call_gives_its_result_or_starts_its_timeline() {
    let mut scene = run("var x = 0
        function add(a, b = 1) { a + b }
        function slide(to) { x => to tween LINEAR dur 2s }
        class Door { var isOpen = false; function open() { isOpen = true } }
        var door = Door {}");
    assert_eq!(scene.call("add", &[Value::Number(2.0)]).unwrap(), Value::Number(3.0));
    assert_eq!(scene.call("slide", &[Value::Number(10.0)]).unwrap(), Value::Null);
    scene.call("door.open", &[]).unwrap();
    for (time, x) in [(2.0, 10.0), (1.0, 5.0)] {
        scene.seek(seconds(time)).unwrap();
        assert_eq!(number(&mut scene, "x"), x);
    }
    assert_eq!(scene.value("door.isOpen").unwrap(), Value::Boolean(true));
    assert_fails(scene.call("x", &[]), "`x` is not a function");
    assert_fails(scene.call("add", &[]), "`add`");
    assert_fails(
        scene.call("add", &[Value::Null, Value::Null, Value::Null]),
        "at most 2 arguments",
    );
}

#[test]
fn what_fails_halfway_is_taken_back() {
    let mut scene = run("var n = 0
        function spoil() { n += 100; assert(false) }
        Stage { onClick: spoil }
        at (1s) { trigger { n += 1; println('passed') } }
        at (2s) { trigger { assert(false) } }");
    assert_fails(scene.seek(seconds(3.0)), "<source>:5");
    scene.seek(seconds(3.0)).unwrap();
    assert_fails(scene.call("spoil", &[]), "<source>:2");
    assert_fails(click(&mut scene, 1.0, 1.0), "<source>:2");
    assert_eq!((scene.time(), number(&mut scene, "n")), (seconds(3.0), 1.0));
    assert_eq!(scene.take_printed(), "passed\n");
}

#[test]
fn a_button_comes_up_even_if_its_handler_fails() {
    let mut scene = run("Stage { onClick: () -> assert(false), onDrag: () -> println('dragged') }");
    assert_fails(click(&mut scene, 1.0, 1.0), "<source>:1");
    scene.input(Input::Move(9.0, 9.0)).unwrap();
    assert_eq!(scene.value("mouse.down").unwrap(), Value::Boolean(false));
    assert_eq!(scene.take_printed(), "");
}

#[test]
fn a_call_whose_result_cannot_be_given_is_taken_back() {
    let mut scene =
        run("var n = 0\nfunction knot() { n += 1; var xs = []; insert [xs] into xs; xs }");
    assert_fails(scene.call("knot", &[]), "nest");
    assert_eq!(number(&mut scene, "n"), 0.0);
}

#[test]
fn what_is_set_outlasts_a_seek_back_over_an_error() {
    let mut scene = run("var n = 0\nat (2s) { trigger { assert(false) } }");
    assert_fails(scene.seek(seconds(3.0)), "<source>:2");
    scene.seek(seconds(3.0)).unwrap();
    scene.set("n", Value::Number(5.0)).unwrap();
    scene.seek(seconds(2.5)).unwrap();
    assert_eq!(number(&mut scene, "n"), 5.0);
}

#[test]
fn labels_are_in_order_of_time() {
    let scene = run("scene a { wait(1s) }\nscene b { wait(1s) }\nat (0.5s) as early {}");
    let expected =
        [("a", 0.0), ("early", 0.5), ("b", 1.0)].map(|(name, at)| (name.into(), seconds(at)));
    assert_eq!(scene.labels(), expected);
}

#[test]
fn an_interrupt_stops_a_runaway_and_the_run_goes_on() {
    let flag = Arc::new(AtomicBool::new(false));
    let options = Options::new().max_steps(u64::MAX / 2).interrupt(flag.clone());
    let script =
        "var n = 0\nfunction spin() { while (true) n += 1 }\nat (1s) { trigger { n = 7 } }";
    let mut scene = options.run(script).unwrap();
    scene.seek(seconds(2.0)).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(std::time::Duration::from_millis(50));
            flag.store(true, Ordering::Relaxed);
        });
        assert_fails(scene.call("spin", &[]), "interrupted");
    });
    assert_fails(scene.seek(seconds(0.5)), "interrupted");
    flag.store(false, Ordering::Relaxed);
    assert_eq!((scene.time(), number(&mut scene, "n")), (seconds(2.0), 7.0));
}

/// The model is a list of what was done, with its time.
#[test]
fn any_order_of_seeks_calls_and_assignments_follows_the_rule() {
    property(64, prop::collection::vec((0..4u8, 0..6u8), 1..24), |steps| {
        let mut scene =
            run("var sum = 0\nvar kept = 0\nfunction add(n) { sum += n; assert(n != 3) }");
        let (mut now, mut kept, mut added) = (0, 0, Vec::new());
        for (kind, n) in steps {
            let value = Value::Number(n.into());
            match kind {
                0 => {
                    scene.set("kept", value).unwrap();
                    kept = n;
                }
                1 if scene.call("add", &[value]).is_ok() => added.push((now, f64::from(n))),
                1 => assert_eq!(n, 3),
                _ => {
                    scene.seek(seconds(n.into())).unwrap();
                    now = n;
                    added.retain(|(time, _)| *time <= now);
                }
            }
            assert_eq!(number(&mut scene, "sum"), added.iter().map(|(_, n)| n).sum::<f64>());
            assert_eq!(number(&mut scene, "kept"), f64::from(kept));
        }
    });
}

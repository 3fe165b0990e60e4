//! The real window, under Xvfb.
#![cfg(all(feature = "window", target_os = "linux"))]

mod common;

use common::display::{Display, PROGRAMS};
use common::{Folder, eventually, lacks};

const RED: u32 = 0xff0000;
const BLUE: u32 = 0x0000ff;
const WHITE: u32 = 0xffffff;

/// The bar is 400 pixels long, so a pixel of it is a second, and a second moves the box by a pixel.
const SLOW: &str = "var box = Rect { y: 60, width: 20, height: 20, fill: red }
    Stage { width: 432, height: 200, content: box }
    at (100s) as first { trigger { box.fill = blue } }
    at (250s) as second { trigger { box.fill = lime } }
    at (400s) { box.x => 400 tween LINEAR }";

fn open() -> Option<Display> {
    (!lacks(&PROGRAMS)).then(|| Display::new(432, 200))
}

#[track_caller]
fn box_is_at(display: &Display, x: usize, color: u32) {
    eventually(&format!("the #{color:06x} box is at {x}"), || {
        (display.screenshot().find(70, color) == Some(x)).then_some(())
    });
}

#[test]
fn a_shape_moves_and_escape_closes_the_window() {
    let Some(display) = open() else { return };
    let folder = Folder::with(
        "var box = Rect { y: 60, width: 20, height: 20, fill: red }\nStage { width: 432, height: 200, content: box }\nbox.x => 400 tween LINEAR dur 4s",
    );
    let mut player = display.anim(&folder, "scene.anim");
    let first = eventually("the box is drawn", || display.screenshot().find(70, RED));
    eventually("it is on its way", || {
        display.screenshot().find(70, RED).filter(|x| *x > first && *x < 400)
    });
    box_is_at(&display, 400, RED);
    display.xdotool("mousemove 5 5 key Escape");
    assert_eq!(player.status(), Some(0));
}

#[test]
fn until_closes_the_window_after_the_triggers_of_that_time() {
    let Some(display) = open() else { return };
    let folder = Folder::with("Stage {}\nfor (i in [1..9]) after (100ms) { trigger { print(i) } }");
    assert_eq!(display.anim(&folder, "scene.anim --until 300ms").status(), Some(0));
    assert_eq!(folder.text("stdout"), "123");
}

#[test]
fn a_resized_window_is_drawn_afresh_with_sharp_edges() {
    let Some(display) = open() else { return };
    let folder = Folder::with(
        "Stage { title: \"Small\", width: 100, height: 50, content: Rect { x: 10, width: 10, height: 50, fill: red } }",
    );
    let _player = display.anim(&folder, "scene.anim");
    eventually("the window is open", || display.screenshot().find(100, RED));
    display.xdotool("search --name Small windowmove 0 0 windowsize 432 200");
    box_is_at(&display, 56, RED);
    assert_eq!([55, 95, 96].map(|x| display.screenshot().at(x, 70)), [WHITE, RED, WHITE]);
}

#[test]
fn the_bar_scrubs_both_ways_through_triggers() {
    let Some(display) = open() else { return };
    let folder = Folder::with(SLOW);
    let _player = display.anim(&folder, "scene.anim");
    eventually("the box is drawn", || display.screenshot().find(70, RED));
    display.xdotool("mousemove 316 184 mousedown 1");
    box_is_at(&display, 300, 0x00ff00);
    assert_ne!(display.screenshot().at(200, 198), WHITE, "the bar shows");
    display.xdotool("mousemove 166 20");
    box_is_at(&display, 150, BLUE);
    display.xdotool("mousemove 66 184 mouseup 1");
    box_is_at(&display, 50, RED);

    display.xdotool("key bracketright");
    box_is_at(&display, 100, BLUE);
    display.xdotool("key Left");
    eventually("the frame before the trigger shows", || display.screenshot().find(70, RED));
    display.xdotool("key End");
    box_is_at(&display, 400, 0x00ff00);
    display.xdotool("key s");
    eventually("the screenshot is saved", || {
        folder.names().contains(&"scene-1.png".into()).then_some(())
    });
    assert_eq!(folder.image("scene-1.png").get_pixel(410, 70).0, [0, 255, 0, 255]);
    display.xdotool("key r");
    eventually("it starts again", || display.screenshot().find(70, RED).filter(|x| *x < 60));
}

#[test]
fn presenting_waits_at_each_label() {
    let Some(display) = open() else { return };
    let folder = Folder::with(
        "var box = Rect { y: 60, width: 20, height: 20, fill: red }\nStage { width: 432, height: 200, content: box }
         at (100ms) as one { box.x => 100 tween LINEAR }\nat (200ms) as two { box.x => 200 tween LINEAR }\nat (300ms) { box.x => 300 tween LINEAR }",
    );
    let _player = display.anim(&folder, "scene.anim --present");
    box_is_at(&display, 100, RED);
    std::thread::sleep(std::time::Duration::from_millis(400));
    box_is_at(&display, 100, RED);
    display.xdotool("mousemove 5 5 key space");
    box_is_at(&display, 200, RED);
    display.xdotool("key Left");
    box_is_at(&display, 100, RED);
}

#[test]
fn clicks_and_keys_reach_the_script_and_are_recorded() {
    let Some(display) = open() else { return };
    let folder = Folder::with(
        "var box = Rect { y: 60, width: 20, height: 140, fill: red, onClick: function(e) { box.x += if (e.button == RIGHT) 100 else 5 } }
         Stage { width: 432, height: 200, content: box, onKey: function(e) { if (e.key == \"q\") box.fill = blue } }",
    );
    let mut player = display.anim(&folder, "scene.anim --record-input played.csv");
    box_is_at(&display, 0, RED);
    // The second click is where the bar would be, and `q` would close the window.
    display.xdotool("mousemove 18 70 click 1 mousemove 18 190 click 1 click 3 key q");
    box_is_at(&display, 110, BLUE);
    display.xdotool("key Escape");
    assert_eq!(player.status(), Some(0));
    let replayed =
        folder.anim("sample scene.anim --input played.csv --at 10m box.x box.fill").succeeded();
    assert_eq!(replayed.stdout, "time,box.x,box.fill\n600,110,#0000ff\n");
}

#[test]
fn saving_reloads_and_an_error_keeps_the_last_good_scene() {
    let Some(display) = open() else { return };
    let script =
        format!("import \"parts/paint.anim\"\n{}", SLOW.replace("fill: red", "fill: paint"));
    let folder = Folder::with(&script);
    folder.write("parts/paint.anim", "def paint = red");
    let mut player = display.anim(&folder, "scene.anim --max-steps 1000000000000");
    eventually("the box is drawn", || display.screenshot().find(70, RED));
    display.xdotool("mousemove 66 184 click 1");
    box_is_at(&display, 50, RED);

    folder.write("parts/new.tmp", "def paint = #123456");
    std::fs::rename(folder.path().join("parts/new.tmp"), folder.path().join("parts/paint.anim"))
        .unwrap();
    box_is_at(&display, 50, 0x123456);

    folder.write("scene.anim", script.replace("width: 20", "widht: 20"));
    eventually("the strip shows", || (display.screenshot().at(2, 2) != WHITE).then_some(()));
    assert!(folder.text("stderr").contains("did you mean `width`?"));
    box_is_at(&display, 50, 0x123456);

    folder.write("scene.anim", "println(\"stuck\")\nwhile (true) {}");
    eventually("the runaway script runs", || folder.text("stdout").contains("stuck").then_some(()));
    display.xdotool("mousemove 96 184 click 1");
    box_is_at(&display, 80, 0x123456);

    folder.write("scene.anim", script.replace("=> 400", "=> 800"));
    box_is_at(&display, 160, 0x123456);
    display.shows(2, 2, WHITE);
    display.xdotool("key Escape");
    assert_eq!(player.status(), Some(0));
}

#[test]
fn a_thousand_reloads_leave_memory_flat() {
    let Some(display) = open() else { return };
    // Closures, binds, playheads and records that all refer to each other.
    let script = |round: u32| {
        format!(
            "var nodes = for (i in [1..30]) {{ def own = {{ data: [1..100] }}; own.again = own; Circle {{ x: bind sizeof own.data, onClick: function() {{ nodes }} }} }}
             Stage {{ width: 432, height: 200, background: #{round:06x}, content: nodes }}
             parallel {{ for (node in nodes) (node.y => 9 dur 1s).repeat(INFINITY) }}"
        )
    };
    let folder = Folder::with(&script(1));
    let player = display.anim(&folder, "scene.anim");
    let mut sizes = Vec::new();
    for round in 1..=1000 {
        folder.write("scene.anim", script(round));
        display.shows(400, 100, round);
        let status = std::fs::read_to_string(format!("/proc/{}/status", player.0.id())).unwrap();
        sizes.push(
            status
                .lines()
                .find_map(|line| {
                    line.strip_prefix("RssAnon:")?.trim_end_matches("kB").trim().parse::<u64>().ok()
                })
                .unwrap(),
        );
    }
    // One run that is never freed is 100 kB, so leaking them all would add 70 MB here.
    let least = |rounds: std::ops::Range<usize>| *sizes[rounds].iter().min().unwrap();
    assert!(
        least(900..1000) < least(200..300) + 3000,
        "from {} kB to {} kB",
        least(200..300),
        least(900..1000)
    );
}

#[test]
fn record_saves_a_drag_that_a_recording_plays() {
    let Some(display) = open() else { return };
    let folder = Folder::with("Stage { width: 432, height: 200, background: blue }");
    let mut recorder = display.anim(&folder, "record drag.csv --over scene.anim");
    display.shows(200, 150, BLUE);
    display.xdotool(
        "mousemove 20 100 mousedown 1 mousemove 120 100 sleep 0.5 mousemove 120 180 mouseup 1",
    );
    assert_eq!(recorder.status(), Some(0));
    folder.write("scene.anim", "var drag = Recording { src: \"drag.csv\" }\nprintln(drag.pointAt(0), drag.pointAt(0.6), drag.pointAt(1), drag.length)");
    assert_eq!(
        folder.anim("scene.anim").succeeded().stdout,
        "(20, 100) (120, 100) (120, 180) 180\n"
    );
}

/// The scene's box, with the panels as they are now.
fn middle_of_the_box(display: &Display, after: Option<(usize, usize)>) -> (usize, usize) {
    eventually("the box is drawn anew", || {
        let screen = display.screenshot();
        let (x, y) = (0..540).find_map(|y| Some((screen.find(y, RED)?, y)))?;
        Some((x + 12, y + 12)).filter(|middle| Some(*middle) != after)
    })
}

fn becomes(folder: &Folder, bytes: impl AsRef<[u8]>) {
    eventually("the script is rewritten", || {
        (folder.read("scene.anim") == bytes.as_ref()).then_some(())
    });
}

fn says(folder: &Folder, text: &str) {
    eventually(&format!("it says {text:?}"), || folder.text("stderr").contains(text).then_some(()));
}

#[test]
fn a_node_is_inspected_dragged_and_nudged_and_that_is_undone() {
    if lacks(&PROGRAMS) {
        return;
    }
    // Beside the inspector there is room for 636 pixels, so the Stage is drawn at half its size.
    let script = |x: i32, y: i32| {
        format!(
            "\u{feff}// é\r\nStage {{ width: 1272, height: 715.5 }}\r\nvar box = show(Rect {{ x: {x}, y: {y}, width: 80, height: 80, fill: red }})"
        )
    };
    let display = Display::new(960, 540);
    let folder = Folder::with(&script(200, 100));
    let _player = display.anim(&folder, "scene.anim");
    let before = middle_of_the_box(&display, None);
    display.xdotool("mousemove 5 5 key i");
    let (x, y) = middle_of_the_box(&display, Some(before));
    display.xdotool(&format!("mousemove {x} {y} click 1"));
    says(&folder, "scene.anim:3:16: box (Rect)");
    display.xdotool("mousedown 1 mousemove_relative 20 0 mousemove_relative 30 25 mouseup 1");
    becomes(&folder, script(300, 150));
    display.shows(x + 50, y + 25, RED);
    display.xdotool("key Left Left shift+Down");
    becomes(&folder, script(298, 160));

    // However those were grouped into edits.
    eventually("all is undone", || {
        display.xdotool("key ctrl+z");
        (folder.text("scene.anim") == script(200, 100)).then_some(())
    });
    display.shows(x, y, RED);

    display.xdotool("key Right");
    becomes(&folder, script(201, 100));
    let unfinished = script(201, 100) + "\r\nvar";
    folder.write("scene.anim", &unfinished);
    says(&folder, "error:");
    display.xdotool("key Right ctrl+z");
    says(&folder, "mend the error in the script first");
    says(&folder, "has changed on disk meanwhile");
    assert_eq!(folder.text("scene.anim"), unfinished);
}

#[test]
fn the_timeline_goes_to_a_bar_and_changes_its_length() {
    if lacks(&PROGRAMS) {
        return;
    }
    const BAR: u32 = 0x3f74c4;
    let script = "var box = Rect { width: 80, height: 80, fill: red }\nStage { content: box, duration: 754s }\nbox.x => 400 tween LINEAR dur 400s";
    let display = Display::new(960, 540);
    let folder = Folder::with(script);
    let _player = display.anim(&folder, "scene.anim");
    display.shows(40, 40, RED);
    display.xdotool("mousemove 5 5 key t");
    // A pixel of the lanes is a second.
    display.shows(400, 380, BAR);
    display.xdotool("mousemove 490 380 click 1");
    says(&folder, "scene.anim:3:1: box.x => 400 tween LINEAR");
    display.xdotool("key t");
    eventually("the box is at 300", || {
        (display.screenshot().find(40, RED) == Some(300)).then_some(())
    });
    display.xdotool("key t");
    display.shows(400, 380, BAR);
    display.xdotool("mousemove 590 380 mousedown 1 mousemove 700 380 mousemove 790 380 mouseup 1");
    becomes(&folder, script.replace("400s", "600s"));
    display.xdotool("key ctrl+z");
    becomes(&folder, script);
}

#[test]
fn a_tall_stage_opens_within_the_screen_and_plays_its_range() {
    let Some(display) = open() else { return };
    let folder = Folder::with(
        "var box = show(Rect { y: 1800, width: 1080, height: 120, fill: red })\nStage { width: 1080, height: 1920 }
         at (500s) as late { box.fill => blue }\nat (500.5s) { box.fill => lime }",
    );
    let _player = display.anim(&folder, "scene.anim --from late --to late+200ms");
    display.shows(216, 195, BLUE);
    std::thread::sleep(std::time::Duration::from_millis(700));
    display.shows(216, 195, BLUE);
    display.xdotool("mousemove 216 20 key f");
    display.shows(5, 100, 0x0f1013);
}

#[test]
fn control_does_not_stick_when_the_focus_leaves() {
    let Some(display) = open() else { return };
    let folder = Folder::with(
        "Stage { title: 'Keys', width: 200, height: 100, background: red, onKey: event -> println(event.key) }",
    );
    let other = Folder::with("Stage { title: 'Other', width: 20, height: 20, background: blue }");
    let _players = [&folder, &other].map(|folder| display.anim(folder, "scene.anim"));
    display.xdotool("search --sync --name Other windowmove 0 0");
    display.shows(5, 5, BLUE);
    display.shows(216, 100, RED);
    display.xdotool("search --name Keys windowfocus --sync sleep 0.2");
    display.xdotool("keydown ctrl sleep 0.2 search --name Other windowfocus --sync sleep 0.2");
    display.xdotool("keyup ctrl search --name Keys windowfocus --sync sleep 0.2");
    display.xdotool("key k");
    eventually("the script gets the key", || (folder.text("stdout") == "k\n").then_some(()));
}

#[test]
fn a_server_that_shares_no_memory_shows_the_same() {
    if lacks(&PROGRAMS) {
        return;
    }
    let display = Display::with_options(432, 200, "-extension MIT-SHM");
    let folder = Folder::with(SLOW);
    let _player = display.anim(&folder, "scene.anim --from 99.5s --to 100s");
    box_is_at(&display, 100, BLUE);
}

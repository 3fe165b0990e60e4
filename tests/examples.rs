//! Every example is free of errors and warnings, and draws something that moves or answers.

mod common;

use anim::{Animation, Options, Value};
use common::{Folder, lacks, project, seconds};

const WAIT_FOR_INPUT: [&str; 3] = ["drag", "poker", "reverse"];

#[test]
fn each_is_sound_and_moves() {
    for path in common::examples() {
        if path.file_stem().unwrap() == common::EXAMPLE_WITH_A_CLIP && lacks(&["ffmpeg", "ffprobe"])
        {
            continue;
        }
        let checked =
            common::finish(common::anim(&project("")).arg("check").arg(&path), "").succeeded();
        assert_eq!(checked.stderr, "");
        let mut animation = Animation::open(&path).unwrap();
        let mut frame_at =
            |time| animation.seek(seconds(time)).and_then(|()| animation.frame(0.25)).unwrap();
        let early = frame_at(0.7);
        let later = frame_at(1.9);
        assert!(
            later.rgba().chunks(4).any(|pixel| *pixel != later.rgba()[..4]),
            "{path:?} is blank"
        );
        assert_eq!(
            early == later,
            WAIT_FOR_INPUT.iter().any(|name| path.file_stem().unwrap() == *name),
            "{path:?}"
        );
        assert_eq!(frame_at(0.7), early, "{path:?} differs after going back");
    }
}

#[test]
fn the_gallery_is_sound_and_as_short_as_its_page_says() {
    let page = std::fs::read_to_string(project("docs/gallery.md")).unwrap();
    let scripts = common::scripts_in(&project("examples/gallery"));
    assert_eq!(scripts.len(), 27);
    for path in scripts {
        let checked = common::finish(common::anim(&project("")).arg("check").arg(&path), "");
        assert_eq!(checked.succeeded().stderr, "");
        let mut animation = Animation::open(&path).unwrap();
        let frame = animation.seek(seconds(1.9)).and_then(|()| animation.frame(0.25)).unwrap();
        assert!(frame.rgba().chunks(4).any(|it| *it != frame.rgba()[..4]), "{path:?} is blank");

        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.lines().filter(|line| !line.is_empty() && !line.starts_with("//"));
        let lines: usize = code.map(|line| line.chars().count().div_ceil(100)).sum();
        let link = format!("/{})", path.file_name().unwrap().display());
        let row = page.lines().find(|row| row.contains(&link)).unwrap();
        let counts =
            Vec::from_iter(row.split('|').filter_map(|it| it.trim().parse::<usize>().ok()));
        assert!(counts[0] == lines && lines <= counts[1], "{row} has {lines}");
    }
}

#[test]
fn the_reel_has_a_version_for_each_row() {
    if lacks(&["ffmpeg", "ffprobe"]) {
        return;
    }
    let folder = Folder::with("");
    folder.copy_in(&project("examples/promos"));
    let line = "render reel.anim --each assets/versions.csv -o {code}.png --at 2s --scale 0.2 --deny-warnings";
    folder.anim(line).succeeded();
    let [english, german, spanish] = ["en.png", "de.png", "es.png"].map(|name| folder.read(name));
    assert!(english != german && german != spanish);
}

fn played(example: &str, events: &str, question: &str) -> String {
    let folder = Folder::with(&std::fs::read_to_string(project(example)).unwrap());
    folder.write("events.csv", format!("time,event,x,y,detail\n{}", events.replace(' ', "\n")));
    let answer =
        folder.anim(&format!("sample scene.anim --input events.csv {question}")).succeeded().stdout;
    answer.lines().skip(1).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_rectangle_reverses_in_mid_flight() {
    assert_eq!(
        played(
            "examples/interactive/reverse.anim",
            "1,click,150,270, 2.5,click,480,270,",
            "--at 2.5,3.25,9 flight.position"
        ),
        "2.5,0.5 3.25,0.25 9,0"
    );
}

#[test]
fn the_advert_scrubs_plays_and_reverses() {
    let events = "5,click,480,464, 6,click,9,9,right 10,click,9,9,";
    assert_eq!(
        played("examples/interactive/advert.anim", events, "--at 4.9,5.5,9,20 slider.value bike.x"),
        "4.9,1,720 5.5,0.5,720 9,0,-200 20,1,720"
    );
}

#[test]
fn a_drag_is_played_back_and_scrubbed() {
    let events =
        "1,press,100,100, 2,move,300,100, 3,move,300,200, 3,release,300,200, 8,click,270,462,";
    assert_eq!(
        played("examples/interactive/drag.anim", events, "--at 4.5,8 arrow.x arrow.y"),
        "4.5,300,150 8,200,100"
    );
}

#[test]
fn poker_deals_holds_draws_and_pays() {
    let events = "1,click,768,452, 3,click,324,300, 3.5,key,,,4 4,key,,,space";
    assert_eq!(
        played("examples/interactive/poker.anim", events, "--at 3,9 credits phase won"),
        "3,95,draw,-1 9,100,deal,8"
    );

    let mut poker = Options::new().open(project("examples/interactive/poker.anim")).unwrap();
    let hands = [
        "8, 9, 10, 11, 12",
        "12, 0, 1, 2, 3",
        "0, 13, 26, 39, 1",
        "0, 13, 26, 1, 14",
        "0, 2, 4, 6, 8",
        "13, 1, 2, 3, 4",
        "0, 13, 26, 1, 2",
        "0, 13, 1, 14, 2",
        "9, 22, 0, 1, 2",
    ];
    for (rank, cards) in
        hands.iter().zip(0..).map(|(cards, rank)| (rank, cards)).chain([(-1, &"8, 21, 0, 1, 2")])
    {
        assert_eq!(
            poker.value(&format!("score([{cards}])")).unwrap(),
            Value::Number(rank.into()),
            "{cards}"
        );
    }
}

#[test]
fn bubble_sort_ends_in_order() {
    let mut sort =
        Options::new().seed(3).open(project("examples/explainers/bubble-sort.anim")).unwrap();
    sort.seek(sort.duration().unwrap().unwrap()).unwrap();
    let shown = sort.value("bars.sortBy(bar -> bar.bounds.x).map(bar -> bar.value).join()");
    assert_eq!(shown.unwrap(), Value::String("12345678910".into()));
}

#[test]
fn an_interrupted_spring_keeps_its_speed_and_settles() {
    for (example, click, value, rest) in [
        ("toggle", "690,270", "switches[1].knob.x", -15.0),
        ("like", "480,270", "like.amount", 1.0),
    ] {
        let events = format!("10,click,{click}, 10.1,click,{click},");
        let question = format!("--at 10.099,10.1,10.101,20 {value}");
        let rows = played(&format!("examples/ui/{example}.anim"), &events, &question);
        let values: Vec<f64> =
            rows.split([' ', ',']).skip(1).step_by(2).map(|it| it.parse().unwrap()).collect();
        let (before, after) = (values[1] - values[0], values[2] - values[1]);
        assert!((0.8..1.2).contains(&(after / before)), "{example}: {rows}");
        assert_eq!(values[3], rest, "{example}");
    }
}

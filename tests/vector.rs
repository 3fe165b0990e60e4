//! The keys of Lottie and SVG exports, read back and compared with the script's own values.

mod common;

use anim::Animation;
use common::{Folder, property, seconds};
use proptest::prelude::*;
use serde_json::{Value, json};

const DOT: &str = "var dot = Circle { x: 10, y: 20, radius: 6, fill: red }
    var stage = Stage { width: 960, height: 540, background: null, content: [dot] }\n";

fn exported(script: &str, ending: &str, options: &str) -> String {
    let folder = Folder::with(script);
    folder.copy_in(&common::project("tests/fixtures"));
    folder.anim(&format!("render scene.anim -o out.{ending} {options}")).succeeded();
    folder.text(&format!("out.{ending}"))
}

fn lottie(animation: &str, options: &str) -> Value {
    serde_json::from_str(&exported(&format!("{DOT}{animation}"), "json", options)).unwrap()
}

fn svg(animation: &str, options: &str) -> String {
    exported(&format!("{DOT}{animation}"), "svg", options)
}

fn layer<'a>(file: &'a Value, name: &str) -> &'a Value {
    file["layers"].as_array().unwrap().iter().find(|layer| layer["nm"] == name).unwrap()
}

/// By bisection, apart from the product's own way.
fn eased([x1, y1, x2, y2]: [f64; 4], x: f64) -> f64 {
    let cubic = |a: f64, b: f64, t: f64| {
        3.0 * a * t * (1.0 - t).powi(2) + 3.0 * b * t * t * (1.0 - t) + t.powi(3)
    };
    let t = (1..40).fold(0.0, |t, bit| {
        let further = t + 0.5f64.powi(bit);
        if cubic(x1, x2, further) <= x { further } else { t }
    });
    cubic(y1, y2, t)
}

/// One number of a property, as the specification has a player work it out.
fn value_at(property: &Value, axis: usize, frame: f64) -> f64 {
    let number = |value: &Value| value.as_f64().unwrap();
    if property["s"] == true {
        return value_at(&property[["x", "y"][axis]], 0, frame);
    }
    if property["a"] == 0 {
        return property["k"].as_f64().unwrap_or_else(|| number(&property["k"][axis]));
    }
    let keys = property["k"].as_array().unwrap();
    assert!(keys.is_sorted_by(|a, b| number(&a["t"]) < number(&b["t"])));
    let next = keys.partition_point(|key| number(&key["t"]) <= frame);
    let key = &keys[next.saturating_sub(1)];
    let from = number(&key["s"][axis]);
    if next == 0 || next == keys.len() || key["h"] == 1 {
        return from;
    }
    let handles = [&key["o"]["x"], &key["o"]["y"], &key["i"]["x"], &key["i"]["y"]].map(number);
    let fraction = (frame - number(&key["t"])) / (number(&keys[next]["t"]) - number(&key["t"]));
    from + (number(&keys[next]["s"][axis]) - from) * eased(handles, fraction)
}

#[test]
fn a_spline_stays_two_keys() {
    let script = "dot.x => 900 tween SPLINE(0.25, 0.1, 0.25, 1) dur 60s";
    let file = lottie(script, "");
    assert!(file.to_string().len() < 1000);
    assert_eq!(
        layer(&file, "dot")["ks"]["p"]["k"],
        json!([
            { "t": 0, "s": [10, 20], "o": { "x": 0.25, "y": 0.1 }, "i": { "x": 0.25, "y": 1 } },
            { "t": 3600, "s": [900, 20] },
        ])
    );
    let file = svg(script, "");
    assert!(file.len() < 1000);
    let keys = r#"values="10 20;900 20" keyTimes="0;1" calcMode="spline" keySplines="0.25 0.1 0.25 1" dur="60s" fill="freeze""#;
    assert!(file.contains(keys), "{file}");
}

#[test]
fn keys_between_frames_in_mirrored_loops_and_through_binds_stay_keys() {
    let file = lottie(
        "var size = 50; dot.radius = bind 2 * size
         wait(110ms)
         (size => 100 tween SPLINE(0.5, -0.5, 0.75, 1.25) dur 520ms).repeat(2, true)",
        "",
    );
    assert_eq!(
        layer(&file, "dot")["shapes"][0]["s"]["k"],
        json!([
            { "t": 6.6, "s": [200, 200], "o": { "x": 0.5, "y": -0.5 }, "i": { "x": 0.75, "y": 1.25 } },
            { "t": 37.8, "s": [400, 400], "o": { "x": 0.25, "y": -0.25 }, "i": { "x": 0.5, "y": 1.5 } },
            { "t": 69, "s": [200, 200] },
        ])
    );
}

#[test]
fn each_attribute_keeps_its_own_two_keys() {
    let file = lottie(
        "dot.opacity = 0
         dot => { x: 500 tween QUAD_IN, y: 400 tween BACK_OUT, rotate: 720, scale: 3, opacity: 1, fill: blue } tween LINEAR dur 2s",
        "",
    );
    let pose = &layer(&file, "dot")["ks"];
    let fill = &layer(&file, "dot")["shapes"][1];
    for property in
        [&pose["p"]["x"], &pose["p"]["y"], &pose["r"], &pose["s"], &pose["o"], &fill["c"]]
    {
        let times: Vec<&Value> =
            property["k"].as_array().unwrap().iter().map(|key| &key["t"]).collect();
        assert_eq!(times, [0, 120], "{property}");
    }
    assert_eq!(fill["c"]["k"][1]["s"], json!([0, 0, 1, 1]));
}

#[test]
fn a_one_shot_ends_a_frame_after_its_last_key_and_a_loop_does_not() {
    let file = lottie("at (24f) { dot.x => 50 }", "");
    assert_eq!([&file["op"], &layer(&file, "dot")["op"]], [25, 25]);
    assert_eq!(
        [23.9, 24.0].map(|frame| value_at(&layer(&file, "dot")["ks"]["p"], 0, frame)),
        [10.0, 50.0]
    );
    let looping = "(dot.x => 50 tween LINEAR dur 24f).repeat(INFINITY)";
    let file = lottie(looping, "");
    assert_eq!(file["op"], 24);
    assert_eq!(layer(&file, "dot")["ks"]["p"]["k"][1], json!({ "t": 24, "s": [50, 20] }));
    assert!(svg(looping, "").contains(r#"dur="0.4s" repeatCount="indefinite""#));
    assert!(svg(looping, "--to 2s").contains(r#"dur="2s" repeatCount="indefinite""#));
    assert!(!svg("dot.x => 50 dur 1s", "--to 2s").contains("indefinite"));
}

#[test]
fn the_options_of_an_export_apply() {
    let file = lottie(
        "dot.x => 410 tween LINEAR dur 4s",
        "--from 1s --to 3s --fps 25 --width 480 --hold 1s",
    );
    assert_eq!([&file["fr"], &file["op"], &file["w"], &file["h"]], [25, 75, 480, 270]);
    let dot = layer(&file, "dot");
    assert_eq!(
        [0.0, 50.0, 74.0].map(|frame| value_at(&dot["ks"]["p"], 0, frame)),
        [110.0, 310.0, 310.0]
    );
    assert_eq!(file["layers"][1]["ks"]["s"]["k"], json!([50, 50]));
    let still = svg("dot.x => 410 tween LINEAR dur 4s", "--at 1s --scale 2");
    assert!(still.contains(r#"width="1920" height="1080" viewBox="0 0 960 540""#), "{still}");
    assert!(still.contains("translate(110 20)") && !still.contains("<animate"), "{still}");
}

#[test]
fn labels_become_markers_and_triggers_give_in_and_out_points() {
    let file = lottie(
        "var guest = Rect { width: 9, height: 9 }
         at (1s) as arrival { trigger { insert guest into stage.content } }
         at (1.51s) as departure { trigger { delete stage.content[1] } }
         wait(490ms)",
        "",
    );
    assert_eq!(
        file["markers"],
        json!([{ "cm": "arrival", "tm": 60, "dr": 30.6 }, { "cm": "departure", "tm": 90.6, "dr": 30.4 }])
    );
    assert_eq!(
        [&layer(&file, "guest")["ip"], &layer(&file, "guest")["op"]],
        [&json!(60), &json!(90.6)]
    );
}

#[test]
fn text_is_outlines_and_a_picture_is_embedded_once() {
    let script = "Stage { content: [Text { text: 'Hi' }, for (x in [0, 9]) Image { x: x, src: 'photo.jpg' }] }";
    for ending in ["json", "svg"] {
        let file = exported(script, ending, "");
        assert_eq!(file.matches("data:image/jpeg;base64,").count(), 1);
        assert!(
            !file.contains("photo.jpg") && !file.contains("<text") && !file.contains("\"ty\":5")
        );
        assert!(file.contains(if ending == "svg" { "<path" } else { "\"ty\":\"sh\"" }));
    }
}

#[test]
fn a_title_stays_text() {
    let script = r#"stage.title = "</svg><script>\"a\" & \u{1}b""#;
    let file = svg(script, "");
    let parsed = usvg::roxmltree::Document::parse(&file).unwrap();
    let title = parsed.descendants().find(|node| node.has_tag_name("title")).unwrap();
    assert_eq!(title.text(), Some("</svg><script>\"a\" & b"));
    assert!(!file.contains("<script"));
    assert_eq!(lottie(script, "")["nm"], "</svg><script>\"a\" & \u{1}b");
    assert!(!exported(&format!("{DOT}{script}"), "json", "").contains('<'));
}

#[test]
fn what_is_left_out_is_named_at_its_line_and_fails_a_strict_export() {
    let folder = Folder::with(
        "Stage { content: [
            Circle { radius: 9, blendMode: SCREEN }
            for (i in [1..3]) Circle { radius: 9,
                effect: Blur { radius: i } }
            Circle { radius: 9, effect: DropShadow {} }
            Circle { radius: 9, effect: Blur { radius: 0 }, onClick: function() {} }
        ] }
        wait(1s)",
    );
    let said = folder.anim("render scene.anim -o out.json").succeeded().stderr;
    let places = said
        .lines()
        .filter_map(|line| line.strip_prefix("warning: ").or(line.split("scene.anim:").nth(1)));
    assert_eq!(
        places.collect::<Vec<_>>(),
        [
            "Lottie has no blend modes",
            "2:13 ]",
            "Lottie has no blur",
            "4:25 ]",
            "Lottie has no shadows or glows",
            "5:41 ]",
            "the file cannot respond to the mouse or to keys",
            "6:13 ]",
        ]
    );
    folder.write("out.json", "earlier");
    folder.anim("render scene.anim -o out.json --strict").failed_with("error: Lottie has no blur");
    assert_eq!(folder.text("out.json"), "earlier");
    folder.write("events.csv", "time,event,x,y,detail\n0.5,click,1,1,\n");
    assert_eq!(
        folder.anim("render scene.anim -o out.svg --strict --input events.csv").succeeded().stderr,
        ""
    );
}

#[test]
fn an_error_counts_only_in_what_is_seen() {
    let folder = Folder::with(&format!(
        "{DOT}var size = 0; dot.radius = bind 9 / (size - 1); at (1s) {{ size => 1 }}"
    ));
    folder.anim("render scene.anim -o out.svg").failed_with("division by zero");
    assert_eq!(folder.names(), ["scene.anim"]);
    folder.write("scene.anim", folder.text("scene.anim") + "\nat (1s) { dot.opacity => 0 }");
    folder.anim("render scene.anim -o out.svg").succeeded();
}

#[test]
fn any_motion_is_fitted_to_a_quarter_pixel_with_few_keys() {
    let easings = [
        "LINEAR",
        "EASEBOTH",
        "EASEIN",
        "SINE_IN_OUT",
        "EXPO_OUT",
        "QUINT_IN",
        "BOUNCE_IN_OUT",
        "ELASTIC_OUT",
        "BACK_IN_OUT",
        "SPRING(0.6)",
        "STEPS(3)",
        "DISCRETE",
        "LOG",
        "PACED_SPLINE(0.1, 0.9, 0.2, 1)",
    ];
    let tween = (
        prop::sample::select(&["x", "y", "position"][..]),
        0..900i32,
        prop::sample::select(easings.to_vec()),
        500..1500u32,
        0..300u32,
    )
        .prop_map(|(target, to, easing, length, pause)| {
            let to =
                if target == "position" { format!("({to}, {})", 900 - to) } else { to.to_string() };
            format!("dot.{target} => {to} tween {easing} dur {length}ms; wait({pause}ms)\n")
        });
    property(24, prop::collection::vec(tween, 1..4), |tweens| {
        let file = lottie(&tweens.concat(), "");
        let mut animation = Animation::from_source(&format!("{DOT}{}", tweens.concat())).unwrap();
        let position = &layer(&file, "dot")["ks"]["p"];
        for half in 0..2 * file["op"].as_u64().unwrap() {
            let frame = half as f64 / 2.0;
            animation.seek(seconds(frame / 60.0)).unwrap();
            let anim::Value::Point(x, y) = animation.value("dot.position").unwrap() else {
                panic!()
            };
            let miss = (value_at(position, 0, frame) - x).hypot(value_at(position, 1, frame) - y);
            assert!(miss <= 0.25, "{miss} px at frame {frame} of {tweens:?}");
        }
        assert!(position.to_string().matches("\"t\"").count() <= 24 * tweens.len(), "{tweens:?}");
    });
}

#[test]
fn letters_that_stay_as_they_are_have_their_texts_name() {
    let script = "var title = Text { text: 'Hi' }; Stage { content: title }
        title.glyphs[0].y => -10 dur 1s";
    let file: Value = serde_json::from_str(&exported(script, "json", "")).unwrap();
    let letters = file["layers"].as_array().unwrap().iter().filter(|layer| layer["ty"] == 4);
    assert_eq!(letters.filter(|layer| layer["nm"] == "title").count(), 2);
}

/// Those of the file and of its precompositions.
fn all_layers(file: &Value) -> impl Iterator<Item = &Value> {
    let compositions = file["assets"].as_array().unwrap().iter().chain([file]);
    compositions.filter_map(|it| it["layers"].as_array()).flatten()
}

#[test]
fn every_layer_says_that_it_is_flat_before_its_transform() {
    let file = lottie("dot.mask = Rect { width: 9, height: 9 }; dot.rotate => 90 dur 1s", "");
    assert!(all_layers(&file).count() > 3);
    for layer in all_layers(&file) {
        let place = |name| layer.as_object().unwrap().keys().position(|key| key == name).unwrap();
        assert!(layer["ddd"] == 0 && place("ddd") < place("ks"), "{layer}");
    }
}

#[test]
fn a_layer_is_clear_at_its_out_point() {
    let file = lottie("at (10f) { dot.visible => false }; wait(10f)", "");
    let dot = layer(&file, "dot");
    assert_eq!(dot["op"], 10);
    assert_eq!([9.9, 10.0].map(|frame| value_at(&dot["ks"]["o"], 0, frame)), [100.0, 0.0]);
}

fn with_drawing(content: &str) -> Folder {
    let folder = Folder::with("Stage { content:\n    Svg { src: \"a.svg\" } }\nwait(1s)");
    let root = "<svg xmlns='http://www.w3.org/2000/svg' width='90' height='90'>";
    folder.write("a.svg", format!("{root}{content}</svg>"));
    folder
}

#[test]
fn a_mask_by_brightness_becomes_alpha_mattes_or_fails_a_strict_export() {
    let masked = |mask: &str| {
        with_drawing(&format!(
            "<mask id='m'>{mask}</mask><rect width='90' height='90' mask='url(#m)'/>"
        ))
    };
    let modes = |folder: &Folder| {
        let file = serde_json::from_slice(&folder.read("out.json")).unwrap();
        Vec::from_iter(all_layers(&file).filter_map(|layer| layer["tt"].as_u64()))
    };
    let disc = |radius: usize, fill: &str| format!("<circle r='{radius}' fill='{fill}'/>");
    for (mask, expected) in [
        (disc(50, "white") + &disc(30, "white"), &[1][..]),
        (disc(50, "black") + &disc(30, "gray"), &[1]),
        (disc(50, "white") + &disc(30, "black"), &[2, 1]),
    ] {
        let folder = masked(&mask);
        folder.anim("render scene.anim -o out.json --strict").succeeded();
        assert_eq!(modes(&folder), expected, "{mask}");
    }
    let rings = (0..40).map(|ring| disc(80 - ring, ["white", "black"][ring % 2]));
    for mask in [disc(50, "white") + &disc(30, "gray"), rings.collect()] {
        let folder = masked(&mask);
        let message = "Lottie on Android and iOS has no masks by brightness";
        let said = folder.anim("render scene.anim -o out.json").succeeded().stderr;
        assert!(said.contains(message) && said.contains("scene.anim:2:5"), "{said}");
        assert_eq!(modes(&folder), [3]);
        folder.anim("render scene.anim -o out.json --strict").failed_with(message);
        folder.anim("render scene.anim -o out.svg --strict").succeeded();
    }
}

#[test]
fn a_drawings_filters_and_patterns_are_kept_or_named() {
    let filtered = |primitive: &str| {
        format!(
            "<filter id='f'>{primitive}</filter><rect id='r' width='9' height='9'/><circle r='50' filter='url(#f)'/>"
        )
    };
    let tiled = |side: f64| {
        format!(
            "<pattern id='p' width='{side}' height='{side}' patternUnits='userSpaceOnUse'><circle r='{side}'/></pattern>
             <rect width='90' height='90' fill='url(#p)'/>"
        )
    };
    for (content, ending, outcome) in [
        (filtered("<feTurbulence baseFrequency='0.1'/>"), "svg", Ok("<feTurbulence")),
        (filtered("<feTurbulence baseFrequency='0.1'/>"), "json", Err("Lottie has no filters")),
        (filtered("<feImage href='#r'/>"), "svg", Err("has no filters with `feImage`")),
        (tiled(30.0), "svg", Ok("<pattern")),
        (tiled(30.0), "json", Ok("masksProperties")),
        (tiled(0.25), "json", Err("Lottie has no patterns this fine")),
    ] {
        let folder = with_drawing(&content);
        let finished = folder.anim(&format!("render scene.anim -o out.{ending} --strict"));
        match outcome {
            Ok(kept) => {
                finished.succeeded();
                assert!(folder.text(&format!("out.{ending}")).contains(kept), "{content}");
            }
            Err(message) => drop(finished.failed_with(message)),
        }
    }
}

#[test]
fn a_trim_that_stands_still_is_cut_out_of_its_outline() {
    let script = "var line = Line { end: (400, 0), trimStart: 0.25 }; Stage { content: line }
        line.trimEnd => 0.5 tween LINEAR dur 2s";
    let still = exported(script, "svg", "--at 1s");
    assert!(still.contains(r#"d="m100 0l200 0""#), "{still}");
    assert!(!still.contains("pathLength") && !still.contains("dash"), "{still}");
    // A viewer that shows no animation ignores this, so it must be the true length.
    assert!(exported(script, "svg", "").contains(r#"pathLength="400""#));
}

#[test]
#[cfg(target_os = "linux")]
fn a_large_export_takes_little_memory_or_gives_the_limits_error() {
    let folder = Folder::with(
        "var t = 0
         Stage { content: Polyline { points: bind for (i in [0..<2000]) (i / 2, 200 + 150 * sin(i + 40 * t)) } }
         t => 1 tween LINEAR dur 2s",
    );
    let export = |kilobytes: u32, file: &str| {
        folder.shell(&format!("ulimit -v {kilobytes}; exec anim render scene.anim -o {file}"))
    };
    for file in ["out.json", "out.svg"] {
        let said = export(100_000, file).failed_with("MB of memory").stderr;
        assert!(said.contains("export less of it with `--to`"), "{said}");
        assert_eq!(folder.names(), ["scene.anim"]);
    }
    export(350_000, "out.json").succeeded();
    assert!(folder.read("out.json").len() > 10_000_000);
}

#[test]
fn a_node_that_is_shown_where_it_is_made_names_its_layer() {
    let folder = Folder::with("var ball = show(Circle { radius: 9 }); ball.x => 9 dur 1s");
    folder.anim("render scene.anim -o out.json").succeeded();
    assert!(folder.text("out.json").contains("\"nm\":\"ball\""));
}

#[test]
fn what_is_in_an_unseen_group_is_not_looked_at_and_its_fades_keep_their_keys() {
    let script =
        "var slide = Group { opacity: 0, content: Rect { width: 9, height: 9, x: bind now / 1s } }
        stage.content = [slide]
        wait(1s)
        slide.opacity => 1 tween LINEAR dur 1s
        slide.opacity => 0 tween LINEAR dur 1s
        wait(1s)";
    let file = lottie(script, "");
    let slide = layer(&file, "slide");
    assert_eq!([&slide["ip"], &slide["op"]].map(|it| it.as_f64().unwrap().round()), [60.0, 180.0]);
    let opacities = [60.0, 90.0, 120.0, 165.0].map(|frame| value_at(&slide["ks"]["o"], 0, frame));
    assert_eq!(opacities.map(f64::round), [0.0, 50.0, 100.0, 25.0]);
}

//! Properties of motion along shapes and recordings, and of drawing that moves.

mod common;

use anim::{Animation, Value};
use common::{property, seconds};
use proptest::collection::vec;
use proptest::sample::select;

const SPLINES: [&str; 6] = ["Polyline", "Bezier", "CubicSpline", "CatmullRom", "BSpline", "Nurbs"];
const STEPS: u32 = 400;

/// The length of a spline, and where a car on it is and which way it faces at even times.
fn drive(spline: &str, points: &[(i32, i32)]) -> (f64, Vec<[f64; 3]>) {
    let weights = if spline == "Nurbs" { ", weights: [1, 3, 0.5, 1, 2, 4, 1]" } else { "" };
    let script = format!(
        "var road = {spline} {{ x: 7, rotate: 20, scaleX: 1.5, points: {points:?}{weights} }}
         var car = Group {{}}
         car => {{ position: along(road), rotate: heading(road) }} tween LINEAR dur 1s"
    );
    let mut animation = Animation::from_source(&script).unwrap();
    let length = animation.value("road.length").unwrap().as_number().unwrap();
    let pose = |step| {
        animation.seek(seconds(f64::from(step) / f64::from(STEPS))).unwrap();
        ["car.x", "car.y", "car.rotate"]
            .map(|name| animation.value(name).unwrap().as_number().unwrap())
    };
    (length, (0..=STEPS).map(pose).collect())
}

#[test]
fn along_keeps_a_constant_speed_and_heading_faces_the_way() {
    property(120, (select(&SPLINES[..]), vec((-300..300, -300..300), 7)), |(spline, points)| {
        let (length, poses) = drive(spline, &points);
        let stride = length / f64::from(STEPS);
        let mut straight = 0;
        for pair in poses.windows(2) {
            let [x0, y0, before] = pair[0];
            let [x1, y1, after] = pair[1];
            let moved = (x1 - x0).hypot(y1 - y0);
            let turned = (after - before).abs();
            assert!(moved <= stride * 1.0001, "moved {moved}, and a stride is {stride}");
            // A jump of a whole turn is what wrapping at ±180° would give; a corner or a tiny loop turns less.
            assert!(
                turned < 300.0 || moved < stride * 0.99,
                "{spline} {points:?} turned by {turned}"
            );
            if turned < 3.0 {
                straight += 1;
                let off_course = ((y1 - y0).atan2(x1 - x0).to_degrees() - before + 180.0)
                    .rem_euclid(360.0)
                    - 180.0;
                assert!(
                    moved > stride * 0.995 && off_course.abs() < 4.0,
                    "moved {moved} of {stride}, {off_course}° off course"
                );
            }
        }
        assert!(straight > STEPS / 2);
    });
}

#[test]
fn repeated_points_give_finite_motion() {
    property(150, (select(&SPLINES[..]), vec((0..2, 0..2), 7)), |(spline, points)| {
        let (length, poses) = drive(spline, &points);
        assert!(
            length.is_finite() && poses.as_flattened().iter().all(|number| number.abs() < 5000.0)
        );
    });
}

#[test]
fn a_recording_agrees_with_a_linear_scan() {
    property(
        100,
        (vec((1..500_i32, -99..99_i32), 2..40), vec(0.0..1.0_f64, 10)),
        |(steps, fractions)| {
            let times =
                steps.iter().scan(0, |time, (gap, _)| Some(std::mem::replace(time, *time + gap)));
            let samples: Vec<(f64, f64)> =
                times.zip(&steps).map(|(time, (_, x))| (time.into(), (*x).into())).collect();
            let listed: String = samples
                .iter()
                .map(|(time, x)| format!("{{ time: {time}ms, x: {x}, y: 0 }}"))
                .collect();
            let mut animation =
                Animation::from_source(&format!("var path = Recording {{ samples: [{listed}] }}"))
                    .unwrap();
            for fraction in fractions {
                let time: f64 = fraction * samples[samples.len() - 1].0;
                let pair = samples.windows(2).find(|pair| time <= pair[1].0).unwrap();
                let expected = pair[0].1
                    + (pair[1].1 - pair[0].1) * (time - pair[0].0) / (pair[1].0 - pair[0].0);
                let Value::Point(x, _) =
                    animation.value(&format!("path.pointAt({fraction})")).unwrap()
                else {
                    panic!("not a Point")
                };
                assert!((x - expected).abs() < 1e-6, "{x} is not {expected}");
            }
        },
    );
}

#[test]
fn text_moves_by_fractions_of_a_pixel() {
    // A long one is drawn in another way.
    ["Hill".into(), format!("Hill{}", " ".repeat(500))].iter().for_each(|it| moves_smoothly(it));
}

fn moves_smoothly(text: &str) {
    let script = "var text = Text { x: 10, y: 30, text: \"WORDS\" }
                  Stage { width: 80, height: 40, background: transparent, content: text }
                  text.position => by((1, 1)) tween LINEAR dur 10f";
    let mut animation = Animation::from_source(&script.replace("WORDS", text)).unwrap();
    let center = |frame: u32| {
        animation.seek(seconds(f64::from(frame) / 60.0)).unwrap();
        let drawn = animation.frame(1.0).unwrap();
        let ink = (0..80 * 40)
            .map(|index| (index % 80, index / 80))
            .map(|(x, y)| (f64::from(x), f64::from(y), f64::from(drawn.pixel(x, y).unwrap()[3])));
        let (x, y, all) = ink.fold((0.0, 0.0, 0.0), |sum, (x, y, ink)| {
            (sum.0 + x * ink, sum.1 + y * ink, sum.2 + ink)
        });
        (x / all, y / all)
    };
    for pair in (0..=10).map(center).collect::<Vec<_>>().windows(2) {
        assert!(
            (pair[1].0 - pair[0].0 - 0.1).abs() < 0.03
                && (pair[1].1 - pair[0].1 - 0.1).abs() < 0.03,
            "{pair:?}"
        );
    }
}

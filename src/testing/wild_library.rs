//! What `wild_numbers.rs` does, for the classes and functions of the standard library.
//!
//! Compiling a module takes far longer than a case does, so a sample's cases are entries in one run.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::wild_numbers::{WILD, variants_of, wild_value};
use crate::base::diagnostic::Failure;
use crate::base::source::Source;
use crate::base::time::Time;
use crate::catalog::{Access, BaseType, Class, whole_module};
use crate::ide::report;
use crate::interpreter::library::CATALOG;
use crate::interpreter::{Entry, Settings};
use crate::io::files::Files;
use crate::raster::{Canvas, Rasterizer};
use crate::runtime::{Replay, RunConfig, Submission};

const SET_UP: &str = "
    Stage { fps: 2, width: 320, height: 180 }
    function put(node) { insert node into stage.content; return node }
    function disc() { put(Circle { x: 90, y: 90, radius: 9 }) }";

struct Module {
    name: &'static str,
    /// For its samples to call.
    functions: &'static str,
    /// Each is a literal of a class, or a call. The numbers of untyped attributes are written out.
    samples: &'static [&'static str],
}

const MODULES: &[Module] = &[
    Module {
        name: "std/effects",
        functions: "",
        samples: &[
            "fadeIn(disc(), length: 1s)",
            "fadeOut(disc(), length: 1s)",
            "crossFade(disc(), disc(), length: 1s)",
            "slideIn(disc(), offset: (9, 9), length: 1s)",
            "slideOut(disc(), offset: (9, 9), length: 1s)",
            "popIn(disc(), length: 1s)",
            "popOut(disc(), length: 1s)",
            "drawOn(disc(), length: 1s)",
            "typeOut(put(Text { text: 'Wave' }), perLetter: 1s)",
        ],
    },
    Module {
        name: "std/transitions",
        functions: "",
        samples: &[
            "fadeThrough(disc(), disc(), length: 1s)",
            "push(disc(), disc(), length: 1s)",
            "wipe(disc(), disc(), length: 1s)",
            "iris(disc(), disc(), center: (9, 9), length: 1s)",
            "zoom(disc(), disc(), length: 1s)",
        ],
    },
    Module {
        name: "std/annotate",
        functions: "",
        samples: &[
            "Annotation { content: Circle {} }",
            "Labelled {}",
            "Arrow { from: (9, 9), to: disc(), label: 1, startArrow: 5, endArrow: 5 }",
            "Brace { from: (9, 9), to: disc(), label: 'a' }",
            "Surround { of: disc() }",
            "Underline { of: disc() }",
            "StrikeThrough { of: disc() }",
            "AngleMark { vertex: (9, 9), from: disc(), to: (90, 0), label: 'a' }",
            "Trail { of: bind (now.seconds * 9, 9) }",
            "Callout { of: (9, 9), label: 'a' }",
            "indicate(disc(), length: 1s, scale: 2)",
            "wiggle(disc(), length: 1s, angle: 9)",
            "flash(disc(), length: 1s)",
        ],
    },
    Module {
        name: "std/captions",
        functions: "",
        samples: &["Captions { cues: [{ start: 0s, end: 1h, text: 'a b c' }], highlight: red }"],
    },
    Module {
        name: "std/plot",
        functions: "
            function plane() { put(Axes { xTicks: [], yTicks: [] }) }
            function wave() { put(FunctionGraph { on: plane(), f: sin, samples: 9 }) }
            function oldPlane() { def it = axes(90, 90, [0, 1], [0, 1]); put(it.node); return it }",
        samples: &[
            "Figure { title: 'a' }",
            "Legend { of: wave() }",
            "Axes { xRange: [0, 4], xTicks: 1, yRange: [1, 9], yLog: true }",
            "Axes { xRange: [0s, 4s], yTicks: [1], square: true }",
            "NumberLine { xRange: [date('2020-01-01'), date('2021-01-01') + 9] }",
            "FunctionGraph { on: plane(), f: x -> x * 2, range: [0, 3], samples: 9 }",
            "ParametricCurve { on: plane(), f: t -> (t, 2), range: [0, 3], samples: 9 }",
            "Area { of: wave(), range: [0, 3] }",
            "RiemannBoxes { of: wave(), range: [0, 3] }",
            "Tangent { of: wave(), atX: 1 }",
            "Marker { on: plane(), atX: 1, atY: 1, guides: true }",
            "VectorField { on: plane(), f: (x, y) -> (y, 2), spacing: 90 }",
            "Chart { rows: [1] }",
            "LineChart { rows: [(1, 2), (PI, PI)], filled: true }",
            "ScatterChart { rows: [{ x: 1, y: 2, n: 3 }], yBy: 'y', sizeBy: 'n' }",
            "BarChart { rows: [{ name: 'a', n: 2 }, { name: 'b', n: PI }], stacked: true }",
            "PieChart { rows: [{ name: 'a', n: 2 }, { name: 'b', n: PI }] }",
            "BarRace { rows: [{ year: 1, a: 1 }, { year: 3, a: PI }], time: 2 }",
            "put(BarRace { rows: [{ year: -PI, a: PI }, { year: PI, a: PI }] }).play(length: 1s)",
            "plane().pointOf(1, 1)",
            "plane().valuesAt(point: (9, 9))",
            "ticks(low: 0, high: 9, count: 5)",
            "put(axes(width: 90, height: 90, xs: [0, PI], ys: [-PI, 1]).node)",
            "graph(oldPlane(), x -> x * 2, samples: 9)",
            "put(bars(width: 90, height: 90, labels: ['a'], values: [1]).node)",
        ],
    },
    Module {
        name: "std/space",
        functions: "function room() { put(Space { axes: false }) }",
        samples: &[
            "Space { xRange: [-PI, 3], yRange: [0, PI], zRange: [0, 1], light: [1, PI, PI] }",
            "Surface { on: room(), f: (x, y) -> x * 2, uRange: [0, PI], vRange: [-PI, 1], samples: 3 }",
            "SpaceCurve { on: room(), f: t -> [t, 1, t], range: [0, 3], samples: 9 }",
            "room().pointOf(x: 1, y: 1, z: 1)",
        ],
    },
];

/// Clears the Stage, runs `entry`, and draws a moment of what that starts.
fn play(replay: &mut Replay, entry: &str) -> Result<(), Failure> {
    let source = Source::new("<entry>", "", &format!("stage.content = []\n{entry}"));
    replay.run(Submission::new(Arc::new(source), Entry::Typed))?;
    let picture = replay.picture_at(replay.now() + Time(Time::SECOND.0 * 6 / 10))?;
    Ok(Rasterizer::default().draw(&picture, &mut Canvas::new(32, 18))?)
}

/// For the attributes that a literal leaves out. A class's own typed ones get each wild number,
/// and a tween. To keep this quick, the numbers take turns in the others.
fn entries_for_attributes(class: Class, literal: &str) -> Vec<String> {
    let mut entries = Vec::new();
    let offered = class.members().iter().filter(|it| it.access == Access::Full && it.is_offered());
    for (turn, member) in offered.enumerate() {
        let name = member.name;
        let values = Vec::from_iter(WILD.iter().filter_map(|wild| wild_value(member.of, wild)));
        if values.is_empty() || literal.contains(&format!(" {name}:")) {
            continue;
        }
        let given = |value: &String| {
            format!("put({})", literal.replacen('{', &format!("{{ {name}: {value}\n"), 1))
        };
        let one = &values[(turn + literal.len()) % values.len()];
        let is_inherited = class.base.is_some_and(|base| base.member(name).is_some());
        if is_inherited || member.of.base == BaseType::Any {
            entries.push(given(one));
        } else {
            entries.extend(values.iter().map(given));
            entries.push(format!("put({literal}).{name} => {one} dur 1s"));
        }
    }
    entries
}

fn try_samples(is_chosen: impl Fn(&Module, usize) -> bool) {
    let samples =
        MODULES.iter().flat_map(|module| module.samples.iter().map(move |it| (module, it)));
    for (_, (module, sample)) in samples.enumerate().filter(|(at, it)| is_chosen(it.0, *at)) {
        let script = format!("import \"{}\"{SET_UP}\n{}", module.name, module.functions);
        let settings = Settings { max_steps: 200_000, ..Settings::default() };
        let config = RunConfig::new(settings, Files::below([]));
        let mut replay = Replay::new(config.with_script(Source::new("", "", &script)), None);
        let must_work = |outcome: Result<(), Failure>| {
            outcome.unwrap_or_else(|failure| panic!("{}", report::render(&failure, false)))
        };
        must_work(replay.seek(Time::ZERO));
        let is_its_class = |class: &Class| sample.starts_with(&format!("{class} {{"));
        let class = replay.session.classes().into_iter().find(is_its_class);
        assert_eq!(class.is_some(), sample.starts_with(char::is_uppercase), "{sample}");
        let tame = if class.is_some() { format!("put({sample})") } else { sample.to_string() };
        must_work(play(&mut replay, &tame));
        let of_attributes = class.into_iter().flat_map(|it| entries_for_attributes(it, sample));
        for entry in variants_of(&tame).into_iter().chain(of_attributes) {
            let attempt = || play(&mut replay, &entry).map_err(|it| report::render(&it, false));
            assert!(catch_unwind(AssertUnwindSafe(attempt)).is_ok(), "in this entry:\n{entry}");
        }
    }
}

#[test]
fn in_half_of_std_plot() {
    try_samples(|module, at| module.name == "std/plot" && at.is_multiple_of(2));
}

#[test]
fn in_the_rest_of_std_plot() {
    try_samples(|module, at| module.name == "std/plot" && !at.is_multiple_of(2));
}

#[test]
fn in_the_other_modules() {
    try_samples(|module, _| module.name != "std/plot");
}

#[test]
fn each_class_function_and_numeric_parameter_has_a_sample() {
    for (part, text) in CATALOG.modules {
        let module = MODULES.iter().find(|it| it.name == whole_module(part));
        let samples = module.unwrap_or_else(|| panic!("{part} has no samples")).samples;
        let lines = Vec::from_iter(text().lines().map(str::trim));
        let documented = lines.windows(2).filter(|pair| pair[0].starts_with("///"));
        for (word, rest) in documented.filter_map(|pair| pair[1].split_once(' ')) {
            let name = rest.split([' ', '(']).next().unwrap();
            let mut wanted = match word {
                "class" => vec![format!("{name} {{")],
                "function" => vec![format!("{name}(")],
                _ => continue,
            };
            for of in [": Number", ": Integer", ": Time", ": Point"] {
                let ends = rest.match_indices(of).map(|(end, _)| &rest[..=end]);
                wanted.extend(ends.filter_map(|it| it.rsplit([' ', '(']).next()).map(String::from));
            }
            let is_covered = samples.iter().any(|it| wanted.iter().all(|part| it.contains(part)));
            assert!(is_covered, "no sample of {part} has all of {wanted:?}");
        }
    }
}

//! Scripts and values for any class or type in the catalog.

use crate::catalog::{BaseType, Cardinality, Class, ClassKind, Type};
use crate::motion::noise::Random;

/// `PROPTEST_CASES` makes it longer, as it does the tests in `tests`.
pub fn case_count(usual: u64) -> u64 {
    std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(usual)
}

pub struct Dice(Random);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(Random::new(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.0.next() * count as f64) as usize
    }

    pub fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        among[self.below(among.len())].clone()
    }

    /// An expression that fits.
    pub fn value_of(&mut self, wanted: Type) -> String {
        match wanted.cardinality {
            Cardinality::One | Cardinality::Optional => self.one_of(wanted.base),
            _ => format!("[{}]", [(); 4].map(|()| self.one_of(wanted.base)).join(", ")),
        }
    }

    fn one_of(&mut self, base: BaseType) -> String {
        let among: &[&str] = match base {
            BaseType::Any | BaseType::Number | BaseType::Integer => &["0.4", "0.7", "2", "9", "35"],
            BaseType::Arrow | BaseType::Weight | BaseType::Scale | BaseType::Amount => &["2", "9"],
            BaseType::Boolean => &["true", "false"],
            BaseType::String => &["'Wave'", "'logo.svg'", "'photo.jpg'"],
            BaseType::Time => &["1s", "30f"],
            BaseType::Date => &["date(2024, 2, 29)", "date('1999-12-31 23:59')"],
            BaseType::Color | BaseType::Stop => &["gold", "teal", "#f008"],
            BaseType::Paint => &["tomato", "LinearGradient { stops: [gold, navy] }"],
            BaseType::Picture => &["[[gold, teal], [null, navy]]", "(x, y) -> hsl(99 * x, 1, y)"],
            BaseType::Point | BaseType::PointOrGap => &["(0, 30)", "(40, -9)", "(90, 70)"],
            BaseType::Record | BaseType::RecordOf(_) => {
                &["{ time: 0s, x: 9, y: 30 }", "{ time: 0s, x: 70, y: 0 }"]
            }
            BaseType::Function => &["function() { 1 }"],
            BaseType::Pointer => &["&[0][0]"],
            BaseType::Interpolator => &["QUAD_IN"],
            BaseType::Node | BaseType::NodeOrStage | BaseType::Shape | BaseType::Outline => {
                &["Circle { radius: 40 }", "Rect { width: 70, height: 30 }"]
            }
            BaseType::Effect => &["Blur {}", "DropShadow {}"],
            BaseType::Effects => {
                &["Blur {}", "DropShadow {}", "[ColorAdjust { hue: 90 }, Glow {}]"]
            }
            BaseType::Words => {
                &["'Wave'", "['A ', Span { text: 'fine', fill: red }, Math { tex: 'x^2' }]"]
            }
            BaseType::Lines => &["1", "[1, 1]"],
            BaseType::KeyFrame => &["KeyFrame { time: 1s }"],
            BaseType::Class(class) => return format!("{class} {{}}"),
            BaseType::Choice(among) => return self.pick(among).to_string(),
        };
        self.pick(among).into()
    }
}

/// Statements that make `stage`, and an `it` of this class that has a part in the picture.
pub fn scene_with(class: Class) -> String {
    const MOVING: &str = "Circle { radius: 40 }";
    const SLIDE: &str = "shown.x => 300 tween LINEAR";
    // The example of a piece changes one, and here it is only named.
    let example = class.example;
    let (shown, it) = match class.kind {
        ClassKind::Node | ClassKind::Shape if let Some(end) = example.find("[0].") => {
            let (owner, piece) = example[..end + 3].rsplit_once('.').unwrap();
            (owner, format!("shown.{piece}"))
        }
        ClassKind::Stage | ClassKind::Node | ClassKind::Shape => (example, "shown".into()),
        ClassKind::Camera => {
            ("Stage { camera: Camera {}, content: Circle { radius: 300 } }", "shown.camera".into())
        }
        ClassKind::Clip => (example, "shown.clip".into()),
        ClassKind::Gradient => (example, "shown.fill".into()),
        ClassKind::Effect => (example, "shown.effect".into()),
        ClassKind::Span => (example, "shown.text[1]".into()),
        ClassKind::Sound => (MOVING, "Sound { src: \"tone.wav\" }; trigger { it.play() }".into()),
        ClassKind::Timeline => (MOVING, format!("{SLIDE} dur 1s; trigger {{ it.start() }}")),
        ClassKind::KeyFrame => (MOVING, format!("at (1s) {{ {SLIDE} }}; trigger {{ it }}")),
        ClassKind::KeyValue => (MOVING, format!("{SLIDE}; trigger {{ it dur 1s }}")),
        ClassKind::TweenedValue => {
            (MOVING, "300 tween LINEAR; trigger { shown.x => it dur 1s }".into())
        }
        ClassKind::Plain => unreachable!("only scripts declare such classes"),
        ClassKind::Time => (MOVING, "{ hours: 0, minutes: 0, seconds: 0, millis: 0 }".into()),
    };
    let stage = match class.kind {
        ClassKind::Stage | ClassKind::Camera => "shown",
        _ => "Stage { content: Group { x: 150, y: 150, content: shown } }",
    };
    let stroke = if class.attribute("stroke").is_some() { "it.stroke = red" } else { "" };
    format!("var shown = {shown}\nvar stage = {stage}\nvar it = {it}\n{stroke}\n")
}

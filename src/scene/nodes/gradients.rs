//! LinearGradient and RadialGradient.

use std::sync::Arc;

use kurbo::{Affine, Point, Rect};

use crate::base::diagnostic::{At, Fallible};
use crate::base::source::Span;
use crate::catalog::attribute::{attributes, optional, sequence};
use crate::catalog::{BaseType, Class, ClassInfo};
use crate::display::{Gradient, GradientForm, Paint, Spread};
use crate::motion::color::Color;
use crate::scene::Reader;
use crate::scene::descriptor::{Behavior, Descriptor, Validation, describe};
use crate::value::gradient::{list_of, stops_in};
use crate::value::{Store, Value};

attributes! {
    STOPS = sequence("stops", BaseType::Stop, "Colours, evenly spaced, or `{ offset, color }` with offsets from 0 to 1.");
    START = optional("start", BaseType::Point, "Where offset 0 is, in the node's own coordinates. With none, it is the top left of the node's box.");
    END = optional("end", BaseType::Point, "Where offset 1 is. With none, it is the top right of the node's box, or the bottom of an upright line.");
    CENTER = optional("center", BaseType::Point, "Where offset 0 is, in the node's own coordinates. With none, it is the centre of the node's box.");
    RADIUS = optional("radius", BaseType::Number, "How far away offset 1 is. With none, it is half the longer side of the node's box.");
}

const NO_LENGTH: f64 = 1e-6;

pub static LINEAR_GRADIENT: ClassInfo = describe(&Descriptor {
    name: "LinearGradient",
    doc: "Colours that change along a line.",
    example: "Rect { width: 200, height: 80, fill: LinearGradient { stops: [gold, tomato] } }",
    attributes: &[&[STOPS, START, END]],
    validation: Some(Validation {
        reads: &[STOPS],
        check: |reader, gradient| stops(reader, gradient).map(drop),
    }),
    behavior: Behavior::Gradient(linear),
});

pub static RADIAL_GRADIENT: ClassInfo = describe(&Descriptor {
    name: "RadialGradient",
    doc: "Colours that change outward from a point.",
    example: "Circle { radius: 60, fill: RadialGradient { stops: [white, navy] } }",
    attributes: &[&[STOPS, CENTER, RADIUS]],
    validation: Some(Validation {
        reads: &[STOPS],
        check: |reader, gradient| stops(reader, gradient).map(drop),
    }),
    behavior: Behavior::Gradient(radial),
});

fn linear(reader: &mut Reader, gradient: &Store, frame: Rect) -> Fallible<Option<Paint>> {
    let stops = stops(reader, gradient)?;
    let start = reader.point(gradient, START)?.unwrap_or(frame.origin());
    let top_right = Point::new(frame.x1, frame.y0);
    let runs_down = frame.width() <= NO_LENGTH && start.distance(top_right) <= NO_LENGTH;
    let usual_end = if runs_down { Point::new(frame.x1, frame.y1) } else { top_right };
    let end = reader.point(gradient, END)?.unwrap_or(usual_end);
    Ok(paint(GradientForm::Linear { start, end }, start.distance(end), stops))
}

fn radial(reader: &mut Reader, gradient: &Store, frame: Rect) -> Fallible<Option<Paint>> {
    let stops = stops(reader, gradient)?;
    let center = reader.point(gradient, CENTER)?.unwrap_or(frame.center());
    let radius = reader.number_or(gradient, RADIUS, frame.size().max_side() / 2.0)?;
    Ok(paint(
        GradientForm::Radial { center, radius, focus: center, focus_radius: 0.0 },
        radius,
        stops,
    ))
}

fn stops(reader: &mut Reader, gradient: &Store) -> Fallible<Vec<(f32, Color)>> {
    let stops = stops_in(&reader.value(gradient, STOPS)?, reader.context).at(gradient.span())?;
    reader.count_points(stops.len(), gradient)?;
    reader.memory.take(size_of_val(&stops[..]))?;
    Ok(stops.into_iter().map(|(offset, color)| (offset as f32, color)).collect())
}

/// One with a single stop, or with no length, is a flat colour.
fn paint(form: GradientForm, length: f64, stops: Vec<(f32, Color)>) -> Option<Paint> {
    match stops[..] {
        [] => None,
        [_, _, ..] if length > NO_LENGTH => {
            let gradient =
                Gradient { form, stops, transform: Affine::IDENTITY, spread: Spread::Pad };
            Some(Paint::Gradient(Arc::new(gradient)))
        }
        [.., (_, last)] => Some(Paint::Color(last)),
    }
}

/// The nearest that a script can write: a stretched radial gradient becomes a round one.
pub fn object_for(gradient: &Gradient, span: Span) -> Value {
    let stops = gradient.stops.iter().map(|&(offset, color)| (offset.into(), color));
    let (class, [first, second]) = match gradient.placed_form() {
        GradientForm::Linear { start, end } => {
            (&LINEAR_GRADIENT, [(START, Value::Point(start)), (END, Value::Point(end))])
        }
        GradientForm::Radial { center, radius, .. } => {
            (&RADIAL_GRADIENT, [(CENTER, Value::Point(center)), (RADIUS, Value::Number(radius))])
        }
    };
    Value::Object(Store::object(Class(class), span, vec![(STOPS, list_of(stops)), first, second]))
}

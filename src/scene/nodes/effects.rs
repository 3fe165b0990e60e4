//! Blur and DropShadow.

use std::rc::Rc;

use crate::base::diagnostic::Fallible;
use crate::catalog::attribute::{attributes, number, stored};
use crate::catalog::{BaseType, ClassInfo, Initial};
use crate::display::Effect;
use crate::motion::color::Color;
use crate::scene::Reader;
use crate::scene::descriptor::{Behavior, Descriptor, describe};
use crate::value::{Store, Value};

attributes! {
    BLUR_RADIUS = number("radius", 4.0, "The standard deviation in pixels, as in CSS.");
    OFFSET_X = number("x", 0.0, "How far right the shadow falls.");
    OFFSET_Y = number("y", 4.0, "How far down the shadow falls.");
    SHADOW_RADIUS = number("radius", 6.0, "The standard deviation of its blur, in pixels.");
    COLOR = stored("color", BaseType::Color.one(), Initial::Color(Color([0.0, 0.0, 0.0, 0.4])), "Its colour.");
}

pub static BLUR: ClassInfo = describe(&Descriptor {
    name: "Blur",
    doc: "An effect that blurs a node.",
    example: "Circle { radius: 40, effect: Blur { radius: 6 } }",
    attributes: &[&[BLUR_RADIUS]],
    validation: None,
    behavior: Behavior::Effect(|reader, blur| reader.size(blur, BLUR_RADIUS).map(Effect::Blur)),
});

pub static DROP_SHADOW: ClassInfo = describe(&Descriptor {
    name: "DropShadow",
    doc: "An effect that draws a node's shadow behind it.",
    example: "Rect { width: 120, height: 80, effect: DropShadow { y: 6, radius: 8 } }",
    attributes: &[&[OFFSET_X, OFFSET_Y, SHADOW_RADIUS, COLOR]],
    validation: None,
    behavior: Behavior::Effect(shadow),
});

fn shadow(reader: &mut Reader, shadow: &Rc<Store>) -> Fallible<Effect> {
    let blur = reader.size(shadow, SHADOW_RADIUS)?;
    let color = match reader.value(shadow, COLOR)? {
        Value::Color(color) => color,
        _ => Color::TRANSPARENT,
    };
    Ok(Effect::Shadow { offset: reader.pair(shadow, OFFSET_X, OFFSET_Y)?, blur, color })
}

//! Blur, DropShadow, Glow and ColorAdjust.

use std::rc::Rc;

use kurbo::Vec2;

use crate::base::diagnostic::Fallible;
use crate::catalog::attribute::{attributes, number, stored};
use crate::catalog::{Attr, BaseType, ClassInfo, Initial};
use crate::display::{Adjustment, Effect};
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
    GLOW_COLOR = stored("color", BaseType::Color.one(), Initial::Color(Color::WHITE), "Its colour.");
    GLOW_RADIUS = number("radius", 8.0, "The standard deviation of its blur, in pixels.");
    BRIGHTNESS = number("brightness", 1.0, "Multiplies each channel: 0 is black.");
    CONTRAST = number("contrast", 1.0, "0 is all grey, and above 1 is harder.");
    SATURATION = number("saturation", 1.0, "0 is without colour, and above 1 is more vivid.");
    HUE = number("hue", 0.0, "Degrees by which hues turn.");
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

pub static GLOW: ClassInfo = describe(&Descriptor {
    name: "Glow",
    doc: "An effect that draws a halo around a node. Two in a sequence make it stronger.",
    example: "Circle { radius: 20, fill: gold, effect: Glow { color: orange, radius: 12 } }",
    attributes: &[&[GLOW_COLOR, GLOW_RADIUS]],
    validation: None,
    behavior: Behavior::Effect(|reader, glow| {
        let blur = reader.size(glow, GLOW_RADIUS)?;
        Ok(Effect::Shadow { offset: Vec2::ZERO, blur, color: color(reader, glow, GLOW_COLOR)? })
    }),
});

pub static COLOR_ADJUST: ClassInfo = describe(&Descriptor {
    name: "ColorAdjust",
    doc: "An effect that changes a node's colours, as the filters of CSS do, in the order of its attributes.",
    example: "Circle { radius: 40, fill: tomato, effect: ColorAdjust { saturation: 0.2, brightness: 1.3 } }",
    attributes: &[&[BRIGHTNESS, CONTRAST, SATURATION, HUE]],
    validation: None,
    behavior: Behavior::Effect(|reader, adjust| {
        Ok(Effect::Adjust(Adjustment {
            brightness: reader.size(adjust, BRIGHTNESS)?,
            contrast: reader.size(adjust, CONTRAST)?,
            saturation: reader.size(adjust, SATURATION)?,
            hue: reader.number(adjust, HUE)?,
        }))
    }),
});

fn shadow(reader: &mut Reader, shadow: &Rc<Store>) -> Fallible<Effect> {
    let blur = reader.size(shadow, SHADOW_RADIUS)?;
    let color = color(reader, shadow, COLOR)?;
    Ok(Effect::Shadow { offset: reader.pair(shadow, OFFSET_X, OFFSET_Y)?, blur, color })
}

fn color(reader: &mut Reader, effect: &Store, attr: Attr) -> Fallible<Color> {
    Ok(if let Value::Color(color) = reader.value(effect, attr)? {
        color
    } else {
        Color::TRANSPARENT
    })
}

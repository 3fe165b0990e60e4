//! The attributes that many classes share. Each has the same index in all of them.

use super::descriptor::{Getter, computed};
use super::nodes::{clip, rect};
use super::{coordinates, placement, tracks};
use crate::catalog::attribute::{
    FIRST_OWN, attributes, boolean, choice, number, optional, point, sequence, several, stored,
    string,
};
use crate::catalog::{Access, Attr, Attribute, BaseType, Choice, Class, Fields, Initial, Role};
use crate::motion::color::Color;

attributes! {
    from 0;
    pub X = number("x", 0.0, "How far right it is.");
    pub Y = number("y", 0.0, "How far down it is.");
    POSITION = point("position", "`x` and `y` together.").access(Access::Both(X, Y));
    pub ROTATE = number("rotate", 0.0, "Degrees clockwise about the pivot.");
    pub SCALE_X = number("scaleX", 1.0, "Stretches it sideways about the pivot.");
    pub SCALE_Y = number("scaleY", 1.0, "Stretches it up and down about the pivot.");
    pub SCALE = stored("scale", BaseType::Scale.one(), Initial::Number(1.0), "`scaleX` and `scaleY` together.")
        .access(Access::Both(SCALE_X, SCALE_Y));
    pub SKEW_X = number("skewX", 0.0, "Degrees by which it leans sideways.");
    pub SKEW_Y = number("skewY", 0.0, "Degrees by which it leans up or down.");
    pub PIVOT = optional("pivot", BaseType::Point, "What it turns and scales about, relative to `(x, y)`.")
        .role(Role::Derived(&Getter::UnlessGiven(placement::pivot_value)));
    pub OPACITY = number("opacity", 1.0, "From 0 (unseen) to 1, for the node as a whole.");
    pub VISIBLE = boolean("visible", true, "Whether it is drawn.");
    pub CLIP = optional("clip", BaseType::Class(Class(&clip::CLIP)), "Only what is inside this shape shows. It is in the node's own coordinates.");
    pub MASK = optional("mask", BaseType::Node, "It shows only as far as this node is opaque. The mask is in the node's own coordinates.");
    pub BLEND_MODE = choice("blendMode", BLEND_MODES, "How it mixes with what is behind it.");
    pub EFFECT = optional("effect", BaseType::Effects, "A `Blur`, `DropShadow`, `Glow`, `ColorAdjust` or `Warp`, or a sequence of them, which apply in order.");
    pub BOUNDS = computed("bounds", BaseType::RecordOf(BOX).one(), &Getter::Always(placement::bounds),
        "`{ x, y, width, height, center }` in its parent's coordinates, without the stroke.");

    pub ON_CLICK = handler("onClick", MOUSE_EVENT, false, "Called with `{ x, y, button }` when a button is pressed and released on it.");
    pub ON_PRESS = handler("onPress", MOUSE_EVENT, false, "Called when a button is pressed on it.");
    pub ON_RELEASE = handler("onRelease", MOUSE_EVENT, false, "Called when a button that was pressed on it is released.");
    pub ON_DRAG = handler("onDrag", MOUSE_EVENT, false, "Called as the mouse moves after a press on it.");
    pub ON_ENTER = handler("onEnter", MOUSE_EVENT, true, "Called when the mouse moves onto it.");
    pub ON_EXIT = handler("onExit", MOUSE_EVENT, true, "Called when the mouse moves off it.");
    pub ON_KEY = handler("onKey", KEY_EVENT, false, "Called with `{ key }` when a key is pressed.");

    pub FILL = optional("fill", BaseType::Paint, "The paint inside. With no fill or stroke given, a closed shape fills black.");
    pub STROKE = optional("stroke", BaseType::Paint, "The paint of the outline. With no fill or stroke given, an open shape strokes black.");
    pub STROKE_WIDTH = number("strokeWidth", 1.0, "The thickness of the outline.");
    pub LINE_CAP = choice("lineCap", &[Choice::Butt, Choice::Round, Choice::Square], "How the stroke ends.");
    pub LINE_JOIN = choice("lineJoin", &[Choice::Miter, Choice::Round, Choice::Bevel], "How the stroke turns corners.");
    pub DASH = sequence("dash", BaseType::Number, "Lengths that are drawn and left out, in turn.");
    pub DASH_OFFSET = number("dashOffset", 0.0, "How far into `dash` the stroke starts.");
    pub FILL_RULE = choice("fillRule", &[Choice::NonZero, Choice::EvenOdd], "What is inside where the outline crosses itself.");
    pub TRIM_START = number("trimStart", 0.0, "The fraction of the length at which the stroke starts.");
    pub TRIM_END = number("trimEnd", 1.0, "The fraction of the length at which the stroke ends.");
    LENGTH = computed("length", BaseType::Number.one(), &Getter::Always(tracks::length),
        "The length of the outline, in its parent's coordinates.");
    pub START_ARROW = arrow("startArrow", "An arrowhead at the start: `true`, or its length.");
    pub END_ARROW = arrow("endArrow", "An arrowhead at the end: `true`, or its length.");

    pub ANCHOR = optional("anchor", BaseType::Choice(ANCHORS), "The point of its box that lies at `(x, y)`, and that it turns about.");
    pub CONTENT = several("content", BaseType::Node, "Its nodes. Later ones are drawn on top. A tween glides them to their new slots, and fades those that come or go.").gliding();
    pub POINTS = sequence("points", BaseType::Point, "The points, relative to `(x, y)`.");
    pub RADIUS = number("radius", 0.0, "The distance from the centre, `(x, y)`.");
    pub SRC = string("src", "The file, relative to the script.");
    pub FITTED_WIDTH = optional("width", BaseType::Number, "The width drawn. With none, it follows the picture's proportions.")
        .role(Role::Derived(&Getter::UnlessGiven(placement::own_width)));
    pub FITTED_HEIGHT = optional("height", BaseType::Number, "The height drawn. With none, it follows the picture's proportions.")
        .role(Role::Derived(&Getter::UnlessGiven(placement::own_height)));

    pub BESIDE = optional("beside", BaseType::NodeOrStage, "What it is placed by and kept with: outside another node, or inside the Stage. `(x, y)` is then an offset.").gliding();
    pub SIDE = choice("side", SIDES, "Which side or corner of `beside` it lies at. `CENTER` centres it.").gliding();
    pub MARGIN = number("margin", 0.0, "How far it is from `beside`, in the Stage's units.");
    pub Z_INDEX = number("zIndex", 0.0, "It is drawn above the siblings that have a lower one.");
    pub GROW = number("grow", 0.0, "Its share of the room that is left in a Row or Column.");
    STAGE_BOUNDS = computed("stageBounds", BaseType::RecordOf(BOX).one(), &Getter::Always(coordinates::stage_bounds),
        "Its `bounds` in the Stage's coordinates, not counting the camera or a scene's transition.");
    PARENT = computed("parent", BaseType::NodeOrStage.optional(), &Getter::Always(coordinates::parent),
        "What holds it. Of several, the first in the order of `content`.");
    pub BACKDROP = optional("background", BaseType::Class(Class(&rect::RECT)), "A Rect that is drawn behind its content, at the size of its box.");

    pub SHOWN = internal("shown", "1, or 0 while `show`, `hide` or a scene keeps it out of sight.");
    pub PEN = internal("pen", "How much of the outlines in it `drawOn` has drawn.");
    pub INK = internal("ink", "How far `drawOn` has filled it.");
    pub SWELL = internal("swell", "By how much `indicate` enlarges it about the centre of its box.");
    pub ROCK = number("rock", 0.0, "By how many degrees `wiggle` turns it about that.").role(Role::Internal);
    pub TINT = stored("tint", BaseType::Color.one(), Initial::Color(Color::TRANSPARENT), "What `indicate` blends its paints toward.")
        .role(Role::Internal);
}

const _: () = assert!(TINT.index < FIRST_OWN, "the last shared attribute has no room");

pub const NODE: &[Attr] = &[
    X,
    Y,
    POSITION,
    ROTATE,
    SCALE_X,
    SCALE_Y,
    SCALE,
    SKEW_X,
    SKEW_Y,
    PIVOT,
    OPACITY,
    VISIBLE,
    CLIP,
    MASK,
    BLEND_MODE,
    EFFECT,
    ANCHOR,
    BESIDE,
    SIDE,
    MARGIN,
    Z_INDEX,
    GROW,
    BOUNDS,
    STAGE_BOUNDS,
    PARENT,
    SHOWN,
    PEN,
    INK,
    SWELL,
    ROCK,
    TINT,
];
pub const HANDLERS: &[Attr] = &[ON_CLICK, ON_PRESS, ON_RELEASE, ON_DRAG, ON_ENTER, ON_EXIT];
pub const PAINT: &[Attr] = &[
    FILL,
    STROKE,
    STROKE_WIDTH,
    LINE_CAP,
    LINE_JOIN,
    DASH,
    DASH_OFFSET,
    FILL_RULE,
    TRIM_START,
    TRIM_END,
];
pub const AS_A_PATH: &[Attr] = &[LENGTH];
pub const ARROWS: &[Attr] = &[START_ARROW, END_ARROW];
pub const FROM_FILE: &[Attr] = &[SRC, FITTED_WIDTH, FITTED_HEIGHT];

const BLEND_MODES: &[Choice] = {
    use Choice::*;
    &[
        Normal, Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight,
        SoftLight, Difference, Exclusion, Hue, Saturation, Color, Luminosity, Add,
    ]
};
const SIDES: &[Choice] = {
    use Choice::*;
    &[Top, Bottom, Left, Right, Center, TopLeft, TopRight, BottomLeft, BottomRight]
};
pub const ANCHORS: &[Choice] = {
    use Choice::*;
    &[TopLeft, Top, TopRight, Left, Center, Right, BottomLeft, Bottom, BottomRight]
};

const BOX: Fields = &[
    ("x", BaseType::Number),
    ("y", BaseType::Number),
    ("width", BaseType::Number),
    ("height", BaseType::Number),
    ("center", BaseType::Point),
];
const BUTTON: BaseType = BaseType::Choice(&[Choice::Left, Choice::Right, Choice::Middle]);
const MOUSE_EVENT: Fields = &[("x", BaseType::Number), ("y", BaseType::Number), ("button", BUTTON)];
const KEY_EVENT: Fields = &[("key", BaseType::String)];

const fn handler(
    name: &'static str,
    event: Fields,
    needs_hover: bool,
    doc: &'static str,
) -> Attribute {
    optional(name, BaseType::Function, doc).role(Role::Handler { event, needs_hover })
}

const fn internal(name: &'static str, doc: &'static str) -> Attribute {
    number(name, 1.0, doc).role(Role::Internal)
}

const fn arrow(name: &'static str, doc: &'static str) -> Attribute {
    stored(name, BaseType::Arrow.one(), Initial::Boolean(false), doc)
}

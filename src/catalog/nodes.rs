//! The classes that scenes are made of.

use super::Attr::*;
use super::{
    Access, Attribute, BaseType, Cardinality, Choice as C, Class, ClassInfo, Initial, Type,
    boolean, choice, number, optional, read_only, sequence, several, stored,
};
use crate::motion::color::Color as Rgba;

#[rustfmt::skip]
const NODE: &[Attribute] = &[
    number(X, 0.0, "How far right it is."),
    number(Y, 0.0, "How far down it is."),
    stored(Position, BaseType::Point.one(), Initial::Origin, "`x` and `y` together.").with(Access::Both(X, Y)),
    number(Rotate, 0.0, "Degrees clockwise about the pivot."),
    number(ScaleX, 1.0, "Stretches it sideways about the pivot."),
    number(ScaleY, 1.0, "Stretches it up and down about the pivot."),
    stored(Scale, BaseType::Scale.one(), Initial::Number(1.0), "`scaleX` and `scaleY` together.").with(Access::Both(ScaleX, ScaleY)),
    number(SkewX, 0.0, "Degrees by which it leans sideways."),
    number(SkewY, 0.0, "Degrees by which it leans up or down."),
    optional(Pivot, BaseType::Point, "What it turns and scales about, relative to `(x, y)`."),
    number(Opacity, 1.0, "From 0 (unseen) to 1, for the node as a whole."),
    boolean(Visible, true, "Whether it is drawn."),
    optional(Clip, BaseType::Class(Class::Clip), "Only what is inside this shape shows. It is in the node's own coordinates."),
    optional(Mask, BaseType::Node, "It shows only as far as this node is opaque. The mask is in the node's own coordinates."),
    choice(BlendMode, &[
        C::Normal, C::Multiply, C::Screen, C::Overlay, C::Darken, C::Lighten, C::ColorDodge, C::ColorBurn, C::HardLight,
        C::SoftLight, C::Difference, C::Exclusion, C::Hue, C::Saturation, C::Color, C::Luminosity, C::Add,
    ], "How it mixes with what is behind it."),
    optional(Effect, BaseType::Effect, "A `Blur` or a `DropShadow`."),
    read_only(Bounds, BaseType::Record.one(), "`{ x, y, width, height, center }` in its parent's coordinates, without the stroke."),
];

#[rustfmt::skip]
const POINTER: &[Attribute] = &[
    optional(OnClick, BaseType::Function, "Called with `{ x, y, button }` when a button is pressed and released on it."),
    optional(OnPress, BaseType::Function, "Called when a button is pressed on it."),
    optional(OnRelease, BaseType::Function, "Called when a button that was pressed on it is released."),
    optional(OnDrag, BaseType::Function, "Called as the mouse moves after a press on it."),
    optional(OnEnter, BaseType::Function, "Called when the mouse moves onto it."),
    optional(OnExit, BaseType::Function, "Called when the mouse moves off it."),
];

#[rustfmt::skip]
const PAINTED: &[Attribute] = &[
    optional(Fill, BaseType::Paint, "The paint inside. With no fill or stroke given, a closed shape fills black."),
    optional(Stroke, BaseType::Paint, "The paint of the outline. With no fill or stroke given, an open shape strokes black."),
    number(StrokeWidth, 1.0, "The thickness of the outline."),
    choice(LineCap, &[C::Butt, C::Round, C::Square], "How the stroke ends."),
    choice(LineJoin, &[C::Miter, C::Round, C::Bevel], "How the stroke turns corners."),
    sequence(Dash, BaseType::Number, "Lengths that are drawn and left out, in turn."),
    number(DashOffset, 0.0, "How far into `dash` the stroke starts."),
    choice(FillRule, &[C::NonZero, C::EvenOdd], "What is inside where the outline crosses itself."),
    number(TrimStart, 0.0, "The fraction of the length at which the stroke starts."),
    number(TrimEnd, 1.0, "The fraction of the length at which the stroke ends."),
];

const TRACK: &[Attribute] = &[read_only(
    Length,
    BaseType::Number.one(),
    "The length of the outline, in its parent's coordinates.",
)];

#[rustfmt::skip]
const ARROWS: &[Attribute] = &[
    stored(StartArrow, BaseType::Arrow.one(), Initial::Boolean(false), "An arrowhead at the start: `true`, or its length."),
    stored(EndArrow, BaseType::Arrow.one(), Initial::Boolean(false), "An arrowhead at the end: `true`, or its length."),
];

#[rustfmt::skip]
const ANCHORED: &[Attribute] = &[stored(
    Anchor,
    BaseType::Choice(&[C::TopLeft, C::Top, C::TopRight, C::Left, C::Center, C::Right, C::BottomLeft, C::Bottom, C::BottomRight]).optional(),
    Initial::Null,
    "The point of its box that lies at `(x, y)`, and that it turns about. With none, it is placed by its top left and turns about its centre.",
)];

#[rustfmt::skip]
const FROM_FILE: &[Attribute] = &[
    stored(Src, BaseType::String.one(), Initial::Text(""), "The file, relative to the script."),
    optional(Width, BaseType::Number, "The width drawn. With none, it follows the file's proportions."),
    optional(Height, BaseType::Number, "The height drawn. With none, it follows the file's proportions."),
];

const CONTENT: Attribute =
    several(Content, BaseType::Node, "Its nodes. Later ones are drawn on top.");
const GAP: Attribute = number(Gap, 0.0, "The space between slots.");
const POINTS: Attribute = sequence(Points, BaseType::Point, "The points, relative to `(x, y)`.");
const RADIUS: Attribute = number(Radius, 0.0, "The distance from the centre, `(x, y)`.");
const DEGREE: Attribute = number(Degree, 3.0, "The degree of its pieces.");
const STOPS: Attribute = sequence(
    Stops,
    BaseType::Stop,
    "Colours, evenly spaced, or `{ offset, color }` with offsets from 0 to 1.",
);
const PIECES: Type = Type { base: BaseType::Node, cardinality: Cardinality::Sequence };

macro_rules! class {
    ($doc:literal, $example:literal, [$($own:expr),* $(,)?] $(, $shared:ident)*) => {
        const { &ClassInfo { doc: $doc, example: $example, groups: &[&[$($own),*] $(, $shared)*] } }
    };
}

macro_rules! shape {
    ($doc:literal, $example:literal, $own:tt $(, $shared:ident)*) => {
        class!($doc, $example, $own $(, $shared)*, PAINTED, TRACK, NODE, POINTER)
    };
}

#[rustfmt::skip]
pub fn info(class: Class) -> &'static ClassInfo {
    match class {
        Class::Stage => class!("The picture. A script has at most one.", "Stage { width: 640, height: 360, content: Circle { x: 320, y: 180, radius: 50 } }", [
            stored(Title, BaseType::String.one(), Initial::Text(""), "The window's title."),
            number(Width, 960.0, "The width in pixels."),
            number(Height, 540.0, "The height in pixels."),
            number(Fps, 60.0, "Frames a second, for export and for literals such as `12f`.").with(Access::Plain),
            stored(Background, BaseType::Paint.optional(), Initial::Color(Rgba::WHITE), "What is behind everything."),
            optional(Duration, BaseType::Time, "How much is exported. With none, it is until the scene comes to rest."),
            choice(ColorSpace, &[C::Srgb, C::LinearRgb, C::Oklab, C::Oklch], "The space in which tweens blend colours."),
            optional(Camera, BaseType::Class(Class::Camera), "What `content` is seen through."),
            CONTENT,
            several(Overlay, BaseType::Node, "Nodes drawn on top, without the camera."),
            optional(OnKey, BaseType::Function, "Called with `{ key }` when a key is pressed."),
        ], POINTER),
        Class::Camera => class!("A view of the Stage's content.", "Stage { camera: Camera { zoom: 2 } }", [
            number(X, 480.0, "The x that it looks at; the stage's centre by default."),
            number(Y, 270.0, "The y that it looks at; the stage's centre by default."),
            stored(Position, BaseType::Point.one(), Initial::Origin, "`x` and `y` together.").with(Access::Both(X, Y)),
            number(Zoom, 1.0, "How much it magnifies."),
            number(Rotate, 0.0, "Degrees by which the camera turns clockwise, so that the picture turns the other way."),
        ]),
        Class::Group => class!("Nodes that move as one.", "Group { x: 100, content: [Circle { radius: 20 }, Rect { width: 40, height: 8 }] }", [CONTENT], NODE, POINTER),
        Class::Row => class!("Nodes side by side. A child's `(x, y)` is an offset from its slot.", "Row { gap: 8, content: for (i in [1..3]) Circle { radius: 10 * i } }", [
            CONTENT, GAP, choice(Align, &[C::Top, C::Center, C::Bottom, C::Baseline], "How children of different heights line up."),
        ], NODE, POINTER),
        Class::Column => class!("Nodes one below another. A child's `(x, y)` is an offset from its slot.", "Column { gap: 8, content: [Text { text: \"One\" }, Text { text: \"Two\" }] }", [
            CONTENT, GAP, choice(Align, &[C::Left, C::Center, C::Right], "How children of different widths line up."),
        ], NODE, POINTER),
        Class::Rect => shape!("A rectangle whose top left is `(x, y)`.", "Rect { width: 120, height: 80, cornerRadius: 12, fill: teal }", [
            number(Width, 0.0, "The width."),
            number(Height, 0.0, "The height."),
            number(CornerRadius, 0.0, "How round the corners are."),
        ], ANCHORED),
        Class::Circle => shape!("A circle about `(x, y)`.", "Circle { x: 100, y: 100, radius: 40, fill: tomato }", [RADIUS]),
        Class::Ellipse => shape!("An ellipse about `(x, y)`.", "Ellipse { radiusX: 60, radiusY: 20 }", [
            number(RadiusX, 0.0, "Half the width."),
            number(RadiusY, 0.0, "Half the height."),
        ]),
        Class::Arc => shape!("A part of a circle about `(x, y)`.", "Arc { radius: 50, startAngle: -90, sweep: 270, stroke: gold, strokeWidth: 8 }", [
            RADIUS,
            number(StartAngle, 0.0, "Where it starts, in degrees clockwise from the right."),
            number(Sweep, 90.0, "How many degrees it goes on clockwise."),
            boolean(Closed, false, "Whether its ends join the centre, as a slice of a pie does."),
        ], ARROWS),
        Class::Star => shape!("A star about `(x, y)`, with a tip at the top.", "Star { corners: 5, radius: 50, fill: gold }", [
            number(Corners, 5.0, "How many tips it has."),
            RADIUS,
            optional(InnerRadius, BaseType::Number, "The distance to the dents. With none, it is 0.4 of `radius`."),
        ]),
        Class::Line => shape!("A straight line.", "Line { start: (0, 0), end: (100, 40), endArrow: true }", [
            stored(Start, BaseType::Point.one(), Initial::Origin, "One end, relative to `(x, y)`."),
            stored(End, BaseType::Point.one(), Initial::Origin, "The other end, relative to `(x, y)`."),
        ], ARROWS),
        Class::Polygon => shape!("Straight lines through points, closed.", "Polygon { points: [(0, 0), (80, 0), (40, 60)] }", [POINTS]),
        Class::Polyline => shape!("Straight lines through points.", "Polyline { points: [(0, 0), (80, 0), (80, 60)] }", [POINTS], ARROWS),
        Class::Path => shape!("Any outline. Tweening `d` morphs it.", "Path { d: \"M0 0 C50 -80 100 80 150 0\" }", [
            stored(D, BaseType::Outline.one(), Initial::Text(""), "SVG path data, or another shape to take the outline of."),
        ], ARROWS),
        Class::Bezier => shape!("Cubic pieces: 3n + 1 points make n of them.", "Bezier { points: [(0, 0), (50, -80), (100, 80), (150, 0)] }", [POINTS], ARROWS),
        Class::CubicSpline => shape!("The natural cubic through its points.", "CubicSpline { points: [(0, 0), (50, -40), (100, 0)] }", [POINTS], ARROWS),
        Class::CatmullRom => shape!("A smooth curve through all its points.", "CatmullRom { points: [(0, 0), (80, 0), (40, 60)], closed: true }", [
            POINTS,
            number(Alpha, 0.5, "0 is uniform, 0.5 centripetal and 1 chordal."),
            boolean(Closed, false, "Whether it returns to its first point."),
        ], ARROWS),
        Class::BSpline => shape!("A smooth curve near its points, from the first to the last.", "BSpline { points: [(0, 0), (50, -80), (100, 80), (150, 0)] }", [POINTS, DEGREE], ARROWS),
        Class::Nurbs => shape!("A B-spline whose points pull with different weights.", "Nurbs { points: [(50, 0), (50, 50), (0, 50)], degree: 2, weights: [1, sqrt(0.5), 1] }", [
            POINTS, DEGREE,
            sequence(Weights, BaseType::Number, "One for each point, above 0. With none, all are 1."),
            sequence(Knots, BaseType::Number, "Points + degree + 1 numbers that never fall. With none, they are clamped and uniform."),
        ], ARROWS),
        Class::Recording => shape!("A path that keeps the pace it was made at.", "Recording { samples: [{ time: 0s, x: 0, y: 0 }, { time: 2s, x: 90, y: 30 }] }", [
            optional(Src, BaseType::String, "A CSV file with the columns `time,x,y`, in seconds."),
            sequence(Samples, BaseType::Record, "`{ time, x, y }` records, in order of time. Assigning it also forgets what was added."),
            number(MinDistance, 0.0, "A sample nearer than this to the last kept one is dropped as jitter."),
            read_only(Duration, BaseType::Time.one(), "From the first sample to the last."),
        ], ARROWS),
        Class::Text => shape!("Shaped text. `(x, y)` is the start of its first baseline.", "Text { x: 480, y: 90, text: \"Hello\", size: 64, align: CENTER }", [
            stored(Text, BaseType::String.one(), Initial::Text(""), "What it says. `\\n` starts a line."),
            optional(Font, BaseType::String, "An installed family's name, or a font file. With none, it is the built-in DejaVu Sans."),
            number(Size, 24.0, "The font's size in pixels."),
            stored(Weight, BaseType::Weight.one(), Initial::Number(400.0), "From 100 to 900. `NORMAL` is 400 and `BOLD` 700."),
            boolean(Italic, false, "Whether it slants."),
            choice(Align, &[C::Left, C::Center, C::Right], "Which point of each line lies at `x`."),
            choice(Valign, &[C::Baseline, C::Top, C::Center, C::Middle, C::Bottom], "Which height of the text lies at `y`. `CENTER` and `MIDDLE` are the same."),
            optional(MaxWidth, BaseType::Number, "Lines wrap to stay within this."),
            number(LineHeight, 1.2, "The distance between baselines, as a multiple of `size`."),
            number(LetterSpacing, 0.0, "Pixels added between letters."),
            boolean(Tabular, false, "Whether all digits are equally wide, so that a counter holds still."),
            number(Reveal, 1.0, "The fraction of its letters that show."),
            read_only(Glyphs, PIECES, "A node for each letter, for per-letter motion."),
        ]),
        Class::Glyph => class!("A letter of a Text, from its `glyphs`. Its `(x, y)` is an offset from where the text puts it.", "Text { text: \"Hi\" }.glyphs[0].y = -10", [
            read_only(Text, BaseType::String.one(), "The characters that it draws."),
        ], PAINTED, NODE, POINTER),
        Class::Image => class!("A PNG, JPEG or WebP picture whose top left is `(x, y)`.", "Image { src: \"photo.jpg\", width: 320 }", [], FROM_FILE, ANCHORED, NODE, POINTER),
        Class::Svg => class!("An SVG drawing whose top left is `(x, y)`.", "Svg { src: \"logo.svg\", width: 200 }", [
            read_only(Parts, PIECES, "Its shapes, texts and images, in drawing order."),
        ], FROM_FILE, ANCHORED, NODE, POINTER),
        Class::Part => shape!("A piece of an Svg, from `parts` or `find`. Its `(x, y)` is an offset, in the file's units.", "Svg { src: \"logo.svg\" }.parts[0].opacity = 0.5", [
            read_only(Id, BaseType::String.one(), "Its `id` in the file."),
            read_only(Parts, PIECES, "The shapes inside it, if it is a group."),
        ]),
        Class::Slider => class!("A knob to drag along a line that starts at `(x, y)`.", "Slider { x: 40, y: 300, width: 200, value: 0.5 }", [
            number(Width, 200.0, "The length of the line."),
            number(Value, 0.0, "Where the knob is, from 0 to 1."),
            stored(Fill, BaseType::Paint.optional(), Initial::Color(Rgba([0.25, 0.55, 1.0, 1.0])), "The paint of the knob."),
        ], NODE, POINTER),
        Class::Clip => class!("The region in which a node shows.", "Rect { width: 100, height: 100, clip: Clip { shape: Circle { x: 50, y: 50, radius: 40 } } }", [
            optional(Shape, BaseType::Shape, "Its outline."),
        ]),
        Class::LinearGradient => class!("Colours that change along a line.", "Rect { width: 200, height: 80, fill: LinearGradient { stops: [gold, tomato] } }", [
            STOPS,
            optional(Start, BaseType::Point, "Where offset 0 is, in the node's own coordinates. With none, it is the top left of the node's box."),
            optional(End, BaseType::Point, "Where offset 1 is. With none, it is the top right of the node's box."),
        ]),
        Class::RadialGradient => class!("Colours that change outward from a point.", "Circle { radius: 60, fill: RadialGradient { stops: [white, navy] } }", [
            STOPS,
            optional(Center, BaseType::Point, "Where offset 0 is, in the node's own coordinates. With none, it is the centre of the node's box."),
            optional(Radius, BaseType::Number, "How far away offset 1 is. With none, it is half the longer side of the node's box."),
        ]),
        Class::Blur => class!("An effect that blurs a node.", "Circle { radius: 40, effect: Blur { radius: 6 } }", [
            number(Radius, 4.0, "The standard deviation in pixels, as in CSS."),
        ]),
        _ => class!("An effect that draws a node's shadow behind it.", "Rect { width: 120, height: 80, effect: DropShadow { y: 6, radius: 8 } }", [
            number(X, 0.0, "How far right the shadow falls."),
            number(Y, 4.0, "How far down the shadow falls."),
            number(Radius, 6.0, "The standard deviation of its blur, in pixels."),
            stored(Color, BaseType::Color.one(), Initial::Color(Rgba([0.0, 0.0, 0.0, 0.4])), "Its colour."),
        ]),
    }
}

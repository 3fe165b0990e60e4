//! Guesses which name was meant: a slip of the finger, or a name from another tool.

use crate::diagnostic::Diagnostic;

/// Names from JavaFX, GSAP, CSS, Manim and common languages, each after the name that it has here.
#[rustfmt::skip]
const FOREIGN: &[(&str, &[&str])] = &[
    ("Rect", &["Rectangle", "Square", "RoundedRectangle", "Box"]),
    ("Circle", &["Dot"]),
    ("Group", &["VGroup", "Pane", "Container"]),
    ("Row", &["HBox"]),
    ("Column", &["VBox"]),
    ("Stage", &["Scene", "Frame", "Canvas", "Window"]),
    ("Text", &["Label", "Txt"]),
    ("Image", &["ImageView", "ImageMobject", "Img"]),
    ("Svg", &["SVGMobject"]),
    ("Path", &["SVGPath"]),
    ("Bezier", &["CubicCurve", "CubicBezier"]),
    ("Blur", &["GaussianBlur"]),
    ("InterpolatedLValue", &["KeyValue"]),
    ("Time", &["Duration"]),
    ("Number", &["Double", "Float"]),
    ("Integer", &["Int"]),
    ("Boolean", &["Bool"]),
    ("x", &["centerX", "cx", "translateX", "layoutX", "left"]),
    ("y", &["centerY", "cy", "translateY", "layoutY", "top"]),
    ("radius", &["r", "size"]),
    ("radiusX", &["rx"]),
    ("radiusY", &["ry"]),
    ("width", &["w"]),
    ("height", &["h"]),
    ("start", &["play", "playFromStart", "restart", "startX", "startY", "x1", "y1", "from"]),
    ("end", &["endX", "endY", "x2", "y2", "to"]),
    ("rotate", &["rotation", "angle"]),
    ("pivot", &["transformOrigin", "origin"]),
    ("opacity", &["alpha", "autoAlpha", "fillOpacity"]),
    ("fill", &["color", "colour", "fillColor", "backgroundColor", "background"]),
    ("background", &["fill", "color", "colour", "backgroundColor"]),
    ("color", &["colour"]),
    ("stroke", &["strokeColor", "borderColor"]),
    ("strokeWidth", &["lineWidth", "borderWidth", "thickness"]),
    ("lineCap", &["strokeLineCap"]),
    ("lineJoin", &["strokeLineJoin"]),
    ("dash", &["strokeDashArray", "lineDash"]),
    ("dashOffset", &["strokeDashOffset"]),
    ("trimEnd", &["drawSVG"]),
    ("cornerRadius", &["arcWidth", "arcHeight", "borderRadius", "radius", "rx"]),
    ("content", &["children", "nodes", "scene", "root"]),
    ("text", &["content"]),
    ("size", &["fontSize"]),
    ("font", &["fontFamily"]),
    ("weight", &["fontWeight", "bold"]),
    ("align", &["textAlign", "textAlignment"]),
    ("maxWidth", &["wrappingWidth"]),
    ("gap", &["spacing"]),
    ("src", &["url", "href", "file"]),
    ("d", &["data", "path"]),
    ("onClick", &["onMouseClicked"]),
    ("onPress", &["onMousePressed", "onMouseDown"]),
    ("onRelease", &["onMouseReleased", "onMouseUp"]),
    ("onDrag", &["onMouseDragged"]),
    ("onEnter", &["onMouseEntered", "onHover"]),
    ("onExit", &["onMouseExited", "onMouseLeave"]),
    ("onKey", &["onKeyPressed", "onKeyDown"]),
    ("repeatCount", &["cycleCount", "repeat", "iterations", "loop"]),
    ("autoReverse", &["yoyo", "alternate"]),
    ("rate", &["timeScale", "speed", "playbackRate"]),
    ("position", &["progress", "jumpTo", "seek"]),
    ("time", &["currentTime"]),
    ("duration", &["cycleDuration"]),
    ("onFinished", &["onComplete"]),
    ("action", &["onFinished"]),
    ("reverseNow", &["reverse"]),
    ("playTo", &["tweenTo"]),
    ("stop", &["kill", "cancel"]),
    ("INFINITY", &["INDEFINITE", "infinite", "Inf"]),
    ("EASEBOTH", &["easeInOut", "ease", "smooth"]),
    ("SPLINE", &["cubicBezier"]),
    ("println", &["log", "console", "echo", "puts"]),
    ("ln", &["log"]),
    ("null", &["nil", "None", "undefined"]),
    ("radians", &["toRadians"]),
    ("degrees", &["toDegrees"]),
    ("upper", &["toUpperCase"]),
    ("lower", &["toLowerCase"]),
    ("contains", &["includes"]),
    ("sortBy", &["sorted"]),
    ("rgb", &["rgba"]),
    ("hsl", &["hsla"]),
];

/// Foreign names whose counterpart is a piece of syntax.
#[rustfmt::skip]
const ADVICE: &[(&[&str], &str)] = &[
    (&["length", "len", "size", "count"], "the length of a sequence or a String is `sizeof xs`"),
    (&["push", "append", "add"], "add to a sequence with `insert value into xs`"),
    (&["pop", "remove", "splice"], "remove from a sequence with `delete xs[i]`"),
    (&["range"], "write a range as `[0..<10]`"),
    (&["forEach"], "write `for (x in xs) { … }`"),
    (&["Point", "Vec2", "Point2D"], "write a Point as `(x, y)`"),
    (&["Math"], "maths needs no prefix: `sin(x)`, `PI`"),
    (&["sleep", "delay"], "`wait(1s)` moves the cursor on"),
    (&["this", "self"], "put the object in a variable, and use that name"),
];

/// Adds the likely fix to an error about the unknown `name`.
pub fn suggest<'a>(
    error: Diagnostic,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    let known: Vec<&str> = known.into_iter().collect();
    let advice = ADVICE.iter().find(|(names, _)| names.contains(&name));
    match (translated(name, &known), advice) {
        (None, Some((_, advice))) => error.help(*advice),
        (found, _) => match found.or_else(|| closest(name, known)) {
            Some(meant) => error.help(format!("did you mean `{meant}`?")).replace_with(meant),
            None => error,
        },
    }
}

/// The known name that `name` is in another case, word order or tool.
pub fn translated<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let wanted = plain(name);
    let find = |wanted: &str| known.iter().copied().find(|known| plain(known) == wanted);
    let foreign = || {
        let mut ours =
            FOREIGN.iter().filter(|(_, theirs)| theirs.iter().any(|name| plain(name) == wanted));
        ours.find_map(|(ours, _)| known.iter().copied().find(|known| known == ours))
    };
    find(&wanted).or_else(foreign).or_else(|| find(&easing_in_our_order(&wanted)?))
}

/// The known name that is fewest slips away. Longer names allow more slips.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = name.to_lowercase();
    let length = wanted.chars().count();
    let allowed = if length > 100 { 0 } else { (length / 3).min(3) };
    let near = known.into_iter().filter(|known| known.chars().count().abs_diff(length) <= allowed);
    let slips = near.map(|known| (strsim::osa_distance(&wanted, &known.to_lowercase()), known));
    slips.filter(|(slips, _)| *slips <= allowed).min().map(|(_, known)| known)
}

fn plain(name: &str) -> String {
    name.chars().filter(|letter| *letter != '_').flat_map(char::to_lowercase).collect()
}

/// `easeoutbounce` as `bounceout`.
fn easing_in_our_order(name: &str) -> Option<String> {
    let rest = name.strip_prefix("ease")?;
    let ends = ["inout", "in", "out"];
    ends.iter().find_map(|end| Some(format!("{}{end}", rest.strip_prefix(end)?)))
}

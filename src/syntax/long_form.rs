//! Tells `f(blue:Color)`, the long form of `f(blue)`, from the named argument in `f(tint: Accent)`.

/// The types that there were before arguments had names. Later ones are not added, so that no
/// named argument ever changes its meaning.
const TYPES: &str = "Any Number Integer Boolean String Time Color Point Record Function Pointer \
    Interpolator Paint Node Shape Effect Stage Camera Group Row Column Rect Circle Ellipse Arc Star \
    Line Polygon Polyline Path Bezier CubicSpline CatmullRom BSpline Nurbs Recording Text Glyph Image \
    Svg Part Slider Clip LinearGradient RadialGradient Blur DropShadow Timeline KeyFrame \
    InterpolatedLValue InterpolatedValue";

pub fn is_type(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && TYPES.split(' ').any(|known| known == word)
}

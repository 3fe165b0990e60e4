//! The names of the classes, attributes and choices.

use std::fmt;

macro_rules! names {
    ($kind:ident { $($variant:ident $text:literal)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $kind { $($variant),* }

        impl $kind {
            pub const ALL: &[$kind] = &[$($kind::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $($kind::$variant => $text),* }
            }

            pub fn named(name: &str) -> Option<$kind> {
                match name {
                    $($text => Some($kind::$variant),)*
                    _ => None,
                }
            }
        }

        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

names!(Class {
    Stage "Stage" Camera "Camera" Group "Group" Row "Row" Column "Column"
    Rect "Rect" Circle "Circle" Ellipse "Ellipse" Arc "Arc" Star "Star" Line "Line"
    Polygon "Polygon" Polyline "Polyline" Path "Path" Bezier "Bezier" CubicSpline "CubicSpline"
    CatmullRom "CatmullRom" BSpline "BSpline" Nurbs "Nurbs" Recording "Recording"
    Text "Text" Glyph "Glyph" Image "Image" Svg "Svg" Part "Part" Slider "Slider" Clip "Clip"
    LinearGradient "LinearGradient" RadialGradient "RadialGradient"
    Blur "Blur" DropShadow "DropShadow"
    Timeline "Timeline" KeyFrame "KeyFrame" InterpolatedLValue "InterpolatedLValue"
    InterpolatedValue "InterpolatedValue" Time "Time"
});

names!(Attr {
    X "x" Y "y" Radius "radius" Width "width" Height "height" Fill "fill" Opacity "opacity"
    Rotate "rotate" ScaleX "scaleX" ScaleY "scaleY" SkewX "skewX" SkewY "skewY" Pivot "pivot"
    Visible "visible" Clip "clip" Mask "mask" BlendMode "blendMode" Effect "effect"
    Position "position" Scale "scale" Bounds "bounds"
    OnClick "onClick" OnPress "onPress" OnRelease "onRelease" OnDrag "onDrag" OnEnter "onEnter"
    OnExit "onExit" OnKey "onKey"
    Stroke "stroke" StrokeWidth "strokeWidth" LineCap "lineCap" LineJoin "lineJoin" Dash "dash"
    DashOffset "dashOffset" FillRule "fillRule" TrimStart "trimStart" TrimEnd "trimEnd"
    Length "length" StartArrow "startArrow" EndArrow "endArrow"
    CornerRadius "cornerRadius" Anchor "anchor" RadiusX "radiusX" RadiusY "radiusY"
    StartAngle "startAngle" Sweep "sweep" Corners "corners" InnerRadius "innerRadius"
    Start "start" End "end" Points "points" D "d" Alpha "alpha" Closed "closed" Degree "degree"
    Weights "weights" Knots "knots" Src "src" Samples "samples" MinDistance "minDistance"
    Text "text" Font "font" Size "size" Weight "weight" Italic "italic" Align "align"
    Valign "valign" MaxWidth "maxWidth" LineHeight "lineHeight" LetterSpacing "letterSpacing"
    Tabular "tabular" Reveal "reveal" Glyphs "glyphs" Parts "parts" Id "id"
    Content "content" Gap "gap" Title "title" Fps "fps" Background "background"
    Duration "duration" ColorSpace "colorSpace" Camera "camera" Overlay "overlay" Zoom "zoom"
    Shape "shape" Stops "stops" Center "center" Color "color"
    KeyFrames "keyFrames" RepeatCount "repeatCount" AutoReverse "autoReverse" Rate "rate"
    OnFinished "onFinished" TotalDuration "totalDuration" Time "time" Running "running"
    Paused "paused" KeyValues "keyValues" Action "action" Timelines "timelines" Target "target"
    Value "value" Interpolate "interpolate"
    Hours "hours" Minutes "minutes" Seconds "seconds" Millis "millis"
});

// An object keeps one bit per attribute.
const _: () = assert!(Attr::ALL.len() <= 128);

names!(Choice {
    Left "LEFT" Center "CENTER" Right "RIGHT" Top "TOP" Middle "MIDDLE" Bottom "BOTTOM"
    TopLeft "TOP_LEFT" TopRight "TOP_RIGHT" BottomLeft "BOTTOM_LEFT" BottomRight "BOTTOM_RIGHT"
    Baseline "BASELINE" Butt "BUTT" Round "ROUND" Square "SQUARE" Miter "MITER" Bevel "BEVEL"
    NonZero "NON_ZERO" EvenOdd "EVEN_ODD" Normal "NORMAL" Bold "BOLD"
    Multiply "MULTIPLY" Screen "SCREEN" Overlay "OVERLAY" Darken "DARKEN" Lighten "LIGHTEN"
    ColorDodge "COLOR_DODGE" ColorBurn "COLOR_BURN" HardLight "HARD_LIGHT" SoftLight "SOFT_LIGHT"
    Difference "DIFFERENCE" Exclusion "EXCLUSION" Hue "HUE" Saturation "SATURATION" Color "COLOR"
    Luminosity "LUMINOSITY" Add "ADD"
    Srgb "SRGB" LinearRgb "LINEAR_RGB" Oklab "OKLAB" Oklch "OKLCH"
});

impl Attr {
    pub const HANDLERS: [Attr; 7] = {
        use Attr::*;
        [OnClick, OnPress, OnRelease, OnDrag, OnEnter, OnExit, OnKey]
    };
}

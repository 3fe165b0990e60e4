//! The words in capitals that attributes choose among.

use std::fmt;

macro_rules! choices {
    ($($variant:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Choice { $($variant),* }

        impl Choice {
            pub const ALL: &[Choice] = &[$(Choice::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Choice::$variant => $text),* }
            }

            pub fn named(name: &str) -> Option<Choice> {
                match name {
                    $($text => Some(Choice::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

choices! {
    Left "LEFT" Center "CENTER" Right "RIGHT" Top "TOP" Middle "MIDDLE" Bottom "BOTTOM"
    TopLeft "TOP_LEFT" TopRight "TOP_RIGHT" BottomLeft "BOTTOM_LEFT" BottomRight "BOTTOM_RIGHT"
    Baseline "BASELINE" Butt "BUTT" Round "ROUND" Square "SQUARE" Miter "MITER" Bevel "BEVEL"
    NonZero "NON_ZERO" EvenOdd "EVEN_ODD" Normal "NORMAL" Bold "BOLD"
    Multiply "MULTIPLY" Screen "SCREEN" Overlay "OVERLAY" Darken "DARKEN" Lighten "LIGHTEN"
    ColorDodge "COLOR_DODGE" ColorBurn "COLOR_BURN" HardLight "HARD_LIGHT" SoftLight "SOFT_LIGHT"
    Difference "DIFFERENCE" Exclusion "EXCLUSION" Hue "HUE" Saturation "SATURATION" Color "COLOR"
    Luminosity "LUMINOSITY" Add "ADD"
    Start "START" End "END" SpaceBetween "SPACE_BETWEEN" Stretch "STRETCH"
    Srgb "SRGB" LinearRgb "LINEAR_RGB" Oklab "OKLAB" Oklch "OKLCH"
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

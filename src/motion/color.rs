//! Colours, and blending them in four spaces.

use std::fmt;

use color::{AlphaColor, ColorSpace, HueDirection, LinearSrgb, Oklab, Oklch, PremulColor, Srgb};

/// Below this chroma a colour has no hue.
const GREY: f32 = 1e-3;

/// sRGB with straight alpha. Every channel is in 0..1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub [f32; 4]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    Srgb,
    LinearRgb,
    Oklab,
    Oklch,
}

impl Color {
    pub const BLACK: Color = Color([0.0, 0.0, 0.0, 1.0]);
    pub const WHITE: Color = Color([1.0; 4]);
    pub const TRANSPARENT: Color = Color([0.0; 4]);

    /// Clamps each channel; NaN counts as 0.
    #[inline]
    pub fn new(channels: [f32; 4]) -> Color {
        let [red, green, blue, alpha] = channels;
        let unit = |channel: f32| {
            if channel >= 1.0 {
                1.0
            } else if channel > 0.0 {
                channel
            } else {
                0.0
            }
        };
        Color([unit(red), unit(green), unit(blue), unit(alpha)])
    }

    pub fn from_bytes(bytes: [u8; 4]) -> Color {
        Color(bytes.map(|byte| f32::from(byte) / 255.0))
    }

    pub fn from_space<S: ColorSpace>(channels: [f64; 4]) -> Color {
        Color::new(AlphaColor::<S>::new(channels.map(|c| c as f32)).convert::<Srgb>().components)
    }

    /// From 3, 4, 6 or 8 hexadecimal digits.
    pub fn from_hex(digits: &str) -> Option<Color> {
        let digits: Vec<u8> =
            digits.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?;
        let mut bytes = [255; 4];
        let width = match digits.len() {
            3 | 4 => 1,
            6 | 8 => 2,
            _ => return None,
        };
        for (byte, pair) in bytes.iter_mut().zip(digits.chunks(width)) {
            *byte = pair[0] * 16 + pair[width - 1];
        }
        Some(Color::from_bytes(bytes))
    }

    /// As data writes one: a name in any case, or digits, which need no `#` if there are six.
    pub fn parse(text: &str) -> Option<Color> {
        let text = text.trim();
        let digits = text.strip_prefix('#').or(Some(text).filter(|it| it.len() == 6));
        Color::named(&text.to_lowercase()).or_else(|| Color::from_hex(digits?))
    }

    /// A CSS colour name, in lower case.
    pub fn named(name: &str) -> Option<Color> {
        if !name.bytes().all(|letter| letter.is_ascii_lowercase()) {
            return None;
        }
        let color = color::parse_color(name).ok()?.to_alpha_color::<Srgb>();
        Some(Color::from_bytes(color.to_rgba8().to_u8_array()))
    }

    #[inline]
    pub fn bytes(self) -> [u8; 4] {
        let [red, green, blue, alpha] = self.0;
        let byte = |channel: f32| (channel * 255.0 + 0.5) as i32 as u8;
        [byte(red), byte(green), byte(blue), byte(alpha)]
    }

    #[inline]
    pub fn alpha(self) -> f32 {
        self.0[3]
    }

    #[inline]
    pub fn with_alpha(self, alpha: f32) -> Color {
        let [red, green, blue, _] = self.0;
        Color::new([red, green, blue, alpha])
    }

    /// Blends premultiplied, so that a transparent end has no say in the hue.
    #[inline]
    pub fn mix(self, to: Color, progress: f64, space: Space) -> Color {
        let p = progress as f32;
        if p == 0.0 || p == 1.0 {
            return if p == 0.0 { self } else { to };
        }
        if self.alpha() == 0.0 || to.alpha() == 0.0 {
            let visible = if self.alpha() == 0.0 { to } else { self };
            return visible.with_alpha(self.alpha() + (to.alpha() - self.alpha()) * p);
        }
        match space {
            Space::Srgb if self.alpha() == to.alpha() => Color::new(std::array::from_fn(|index| {
                self.0[index] + (to.0[index] - self.0[index]) * p
            })),
            Space::Srgb => self.mix_in::<Srgb>(to, p),
            Space::LinearRgb => self.mix_in::<LinearSrgb>(to, p),
            Space::Oklab => self.mix_in::<Oklab>(to, p),
            Space::Oklch => self.mix_hues(to, p),
        }
    }

    /// The first colour, plus each change to the next times its progress, premultiplied.
    pub fn sum_of_steps(steps: &[(Color, f64)], space: Space) -> Color {
        match (steps, space) {
            ([], _) => Color::TRANSPARENT,
            ([(only, _)], _) => *only,
            ([(from, _), (to, progress)], _) => from.mix(*to, *progress, space),
            (_, Space::Srgb) => Color::sum_in::<Srgb>(steps, None),
            (_, Space::LinearRgb) => Color::sum_in::<LinearSrgb>(steps, None),
            (_, Space::Oklab) => Color::sum_in::<Oklab>(steps, None),
            (_, Space::Oklch) => Color::sum_in::<Oklch>(steps, Some(2)),
        }
    }

    /// `hue` is the channel that is an angle, which goes the shorter way and is not premultiplied.
    fn sum_in<S: ColorSpace>(steps: &[(Color, f64)], hue: Option<usize>) -> Color {
        let mut colors: Vec<[f32; 4]> =
            steps.iter().map(|(color, _)| color.convert::<S>().premultiply().components).collect();
        if let Some(hue) = hue {
            let has_hue = |color: &[f32; 4]| color[1] >= GREY;
            let mut last = colors.iter().find(|it| has_hue(it)).map_or(0.0, |it| it[hue]);
            for color in &mut colors {
                if has_hue(color) {
                    last += (color[hue] - last + 180.0).rem_euclid(360.0) - 180.0;
                }
                color[hue] = last;
            }
        }
        let sum = std::array::from_fn(|channel| {
            let changes = colors.windows(2).zip(&steps[1..]);
            let changes =
                changes.map(|(pair, step)| (pair[1][channel] - pair[0][channel]) * step.1 as f32);
            colors[0][channel] + changes.sum::<f32>()
        });
        Color::from_mixed(PremulColor::<S>::new(sum).un_premultiply())
    }

    #[inline]
    fn mix_in<S: ColorSpace>(self, to: Color, p: f32) -> Color {
        Color::from_mixed(self.convert::<S>().lerp_rect(to.convert::<S>(), p))
    }

    fn mix_hues(self, to: Color, p: f32) -> Color {
        let mut from = self.convert::<Oklch>();
        let mut to = to.convert::<Oklch>();
        // A grey has no hue of its own, so it takes the other end's.
        if from.components[1] < GREY {
            from.components[2] = to.components[2];
        } else if to.components[1] < GREY {
            to.components[2] = from.components[2];
        }
        Color::from_mixed(from.lerp(to, p, HueDirection::Shorter))
    }

    #[inline]
    fn convert<S: ColorSpace>(self) -> AlphaColor<S> {
        AlphaColor::<Srgb>::new(self.0).convert()
    }

    #[inline]
    fn from_mixed<S: ColorSpace>(color: AlphaColor<S>) -> Color {
        Color::new(color.convert::<Srgb>().components)
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue, alpha] = self.bytes();
        write!(f, "#{red:02x}{green:02x}{blue:02x}")?;
        if alpha < 255 { write!(f, "{alpha:02x}") } else { Ok(()) }
    }
}

/// The names that [`Color::named`] knows, for suggestions. The `color` crate keeps its list private.
pub fn names() -> impl Iterator<Item = &'static str> {
    include_str!("color_names.txt").split_whitespace()
}

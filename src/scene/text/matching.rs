//! Which face of a family is nearest to a style, and what it lacks of that style.

use skrifa::attribute::Style as Slant;
use skrifa::raw::TableProvider;
use skrifa::raw::tables::head::MacStyle;
use skrifa::{FontRef, MetadataProvider, Tag};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Style {
    pub weight: u16,
    pub italic: bool,
}

impl Style {
    pub const REGULAR: Style = Style { weight: NORMAL_WEIGHT, italic: false };
}

const NORMAL_WEIGHT: u16 = 400;
/// Widths are percentages of the usual one.
pub const NORMAL_WIDTH: u16 = 100;
pub const LIGHTEST_BOLD: u16 = 600;
const HEAVIEST_LIGHT: u16 = 300;
/// As in CSS. Fonts count degrees anticlockwise.
const USUAL_SLANT: f32 = -14.0;

/// Values for a variable font's axes.
pub type Variations = Vec<(&'static str, i16)>;

/// The least and the most. They differ only in a variable font.
#[derive(Clone, Copy, PartialEq)]
pub struct Extent(pub u16, pub u16);

impl Extent {
    pub fn only(value: u16) -> Extent {
        Extent(value, value)
    }

    pub fn nearest(self, value: u16) -> u16 {
        value.min(self.1).max(self.0)
    }

    /// A weight between two that a family has is no lack, so that a tween may pass through it. Nor is
    /// the default, so that a bold file can be used as it is.
    pub fn lack(self, wanted: u16) -> Option<Lack> {
        let got = self.nearest(wanted);
        let will_do = wanted == NORMAL_WEIGHT
            || got.abs_diff(wanted) <= 100
            || got.min(wanted) >= LIGHTEST_BOLD
            || got.max(wanted) <= HEAVIEST_LIGHT;
        (!will_do).then_some(if got < wanted {
            Lack::HeavierThan(got)
        } else {
            Lack::LighterThan(got)
        })
    }
}

/// The styles that one face can be drawn in.
#[derive(Clone, Copy)]
pub struct Traits {
    pub weights: Extent,
    pub widths: Extent,
    pub can_be_upright: bool,
    pub can_slant: bool,
    /// The value of the `wdth` axis, if a name has asked for one.
    pub named_width: Option<u16>,
    /// The axis that slants it, with the value that does.
    slant_axis: Option<(&'static str, i16)>,
    has_weight_axis: bool,
}

/// What a font cannot give.
#[derive(Clone, Copy)]
pub enum Lack {
    Italic,
    HeavierThan(u16),
    LighterThan(u16),
}

/// The face to draw a style with.
#[derive(Clone)]
pub struct Match {
    /// Its place among the faces that were searched.
    pub index: usize,
    pub variations: Variations,
    pub is_italic: bool,
    pub lacks: Vec<Lack>,
}

impl Traits {
    pub fn of(font: &FontRef) -> Traits {
        let axis = |tag: &[u8; 4]| {
            let axis = font.axes().get_by_tag(Tag::new(tag))?;
            (axis.min_value() < axis.max_value()).then(|| (axis.min_value(), axis.max_value()))
        };
        let extent = |(least, most): (f32, f32)| Extent(least as u16, most as u16);
        let stated = font.attributes();
        let flags = font.head().map(|head| head.mac_style()).unwrap_or_default();
        let weight = match stated.weight.value() as u16 {
            // Some fonts say that they are bold by this flag alone, and some old ones count from 1 to 9.
            0 | NORMAL_WEIGHT if flags.contains(MacStyle::BOLD) => 700,
            0 => NORMAL_WEIGHT,
            step @ 1..=9 => step * 100,
            weight => weight,
        };
        let is_italic = stated.style != Slant::Normal || flags.contains(MacStyle::ITALIC);
        let (slant_axis, can_be_upright) = match (axis(b"ital"), axis(b"slnt")) {
            (Some(_), _) => (Some(("ital", 1)), true),
            (None, Some((least, most))) => {
                // Early variable fonts count the other way.
                let slant = if least < 0.0 { USUAL_SLANT } else { -USUAL_SLANT };
                (Some(("slnt", slant as i16)), (least..=most).contains(&0.0))
            }
            (None, None) => (None, !is_italic),
        };
        Traits {
            weights: axis(b"wght").map_or(Extent::only(weight), extent),
            widths: axis(b"wdth").map_or(Extent::only(stated.stretch.percentage() as u16), extent),
            can_be_upright,
            can_slant: is_italic || slant_axis.is_some(),
            named_width: None,
            slant_axis,
            has_weight_axis: axis(b"wght").is_some(),
        }
    }

    pub fn is_variable(&self) -> bool {
        self.has_weight_axis || self.slant_axis.is_some() || self.widths.0 < self.widths.1
    }

    fn is_italic_for(&self, style: Style) -> bool {
        if style.italic { self.can_slant } else { !self.can_be_upright }
    }

    /// Less is nearer. As in CSS, width counts first, then slant, then weight.
    pub fn distance(&self, style: Style) -> impl Ord + use<> {
        let width = self.widths.nearest(NORMAL_WIDTH);
        let weight = self.weights.nearest(style.weight);
        let detour = match style.weight {
            ..400 => u8::from(weight > style.weight),
            400..=500 if weight > 500 => 2,
            _ => u8::from(weight < style.weight),
        };
        (
            (width > NORMAL_WIDTH, width.abs_diff(NORMAL_WIDTH)),
            self.is_italic_for(style) != style.italic,
            (detour, weight.abs_diff(style.weight)),
        )
    }

    pub fn variations(&self, style: Style) -> Variations {
        let weight =
            self.has_weight_axis.then(|| ("wght", self.weights.nearest(style.weight) as i16));
        let width = self.named_width.map(|width| ("wdth", width as i16));
        let slant = self
            .slant_axis
            .map(|(axis, value)| (axis, if self.is_italic_for(style) { value } else { 0 }));
        [weight, width, slant].into_iter().flatten().collect()
    }
}

/// `faces` have their indices. The earlier of two that are equally near is taken.
pub fn nearest(faces: &[(usize, Traits)], style: Style) -> Option<Match> {
    let (index, best) = faces.iter().min_by_key(|(_, face)| face.distance(style))?;
    let is_italic = best.is_italic_for(style);
    let width = best.widths.nearest(NORMAL_WIDTH);
    let weights = faces
        .iter()
        .map(|(_, face)| face)
        .filter(|face| {
            face.is_italic_for(style) == is_italic && face.widths.nearest(width) == width
        })
        .fold(best.weights, |all, face| {
            Extent(all.0.min(face.weights.0), all.1.max(face.weights.1))
        });
    let slant = (style.italic && !is_italic).then_some(Lack::Italic);
    let lacks = weights.lack(style.weight).into_iter().chain(slant).collect();
    Some(Match { index: *index, variations: best.variations(style), is_italic, lacks })
}

//! Chooses a GIF frame's colours. Flat colours are kept exact, and the rest share what is left.

use quantette::PaletteSize;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};
use rustc_hash::FxHashMap;

pub type Rgb = [u8; 3];

/// How many pixels of each colour there are, and how many of them lie in a flat area.
#[derive(Default)]
pub struct Census(FxHashMap<Rgb, (u32, u32)>);

impl Census {
    pub fn add(&mut self, color: Rgb, count: u32, is_flat: bool) {
        if count > 0 {
            let (all, flat) = self.0.entry(color).or_default();
            *all += count;
            *flat += if is_flat { count } else { 0 };
        }
    }

    pub fn joined(mut self, other: Census) -> Census {
        for (color, (all, flat)) in other.0 {
            let own = self.0.entry(color).or_default();
            *own = (own.0 + all, own.1 + flat);
        }
        self
    }

    pub fn color_count(&self) -> usize {
        self.0.len()
    }
}

pub fn choose(census: &Census, most: usize) -> Vec<Rgb> {
    let mut counted: Vec<(Rgb, (u32, u32))> =
        census.0.iter().map(|(color, counts)| (*color, *counts)).collect();
    counted.sort_unstable_by_key(|&(color, (all, flat))| (std::cmp::Reverse((flat, all)), color));
    let flats = counted.iter().take_while(|(_, (_, flat))| *flat > 0).count();
    let exact = if counted.len() <= most { counted.len() } else { flats.min(most * 3 / 4) };
    let mut colors: Vec<Rgb> = counted[..exact].iter().map(|(color, _)| *color).collect();
    // The root lets a small detail count for something beside a wide gradient.
    let weighted = |&([red, green, blue], (all, _)): &(Rgb, (u32, u32))| {
        std::iter::repeat_n(Srgb::new(red, green, blue), all.isqrt() as usize)
    };
    let rest: Vec<Srgb<u8>> = counted[exact..].iter().flat_map(weighted).collect();
    if let (false, Ok(wu)) = (rest.is_empty(), WuU8x3::run_slice(&rest, BinnerU8x3::rgb())) {
        let chosen = wu.palette(PaletteSize::from_usize_clamped(most - exact));
        colors.extend(chosen.iter().map(|color| [color.red, color.green, color.blue]));
    }
    // Wu's bins are coarse, so a narrow gradient leaves entries over for its commonest shades.
    let spare = most.saturating_sub(colors.len());
    let mut shades: Vec<Rgb> =
        counted[exact..].iter().take(spare * 4).map(|(color, _)| *color).collect();
    shades.sort_unstable_by_key(|color| color.map(u32::from).iter().sum::<u32>());
    colors.extend(shades.iter().step_by(shades.len().div_ceil(spare.max(1)).max(1)));
    colors
}

/// Squared, and weighted roughly as the eye does.
#[inline]
pub fn distance(a: Rgb, b: Rgb) -> u32 {
    (0..3)
        .map(|channel| [3, 4, 2][channel] * u32::from(a[channel].abs_diff(b[channel])).pow(2))
        .sum()
}

//! Finds a palette's nearest colour among the few that can be nearest in each small cube of colours.

use std::sync::OnceLock;

use super::palette::{Rgb, distance};

/// Of a cube, in each channel.
const SIDE: u8 = 8;
const CUBES: usize = 256 / SIDE as usize;

/// Each with its index.
type Candidates = Box<[(Rgb, u8)]>;

/// Threads can share it.
pub struct Nearest<'a> {
    colors: &'a [Rgb],
    /// Empty if it is asked so seldom that going over all colours is quicker.
    candidates: Vec<OnceLock<Candidates>>,
}

impl Nearest<'_> {
    pub fn among(colors: &[Rgb], most_searches: usize) -> Nearest<'_> {
        let cubes = Some(CUBES.pow(3)).filter(|cubes| most_searches * colors.len() > *cubes);
        Nearest { colors, candidates: vec![OnceLock::new(); cubes.unwrap_or(0)] }
    }

    /// Its distance and its index. Of equally near ones it is the first.
    #[inline]
    pub fn to(&self, color: Rgb) -> (u32, u8) {
        let cube = color.iter().fold(0, |cube, channel| cube * CUBES + usize::from(channel / SIDE));
        let rank = |(own, index): (Rgb, u8)| distance(own, color) << 8 | u32::from(index);
        let best = match self.candidates.get(cube) {
            Some(near) => {
                near.get_or_init(|| self.candidates_around(color)).iter().copied().map(rank).min()
            }
            None => self.colors.iter().copied().zip(0..=u8::MAX).map(rank).min(),
        };
        let best = best.unwrap_or_default();
        (best >> 8, best as u8)
    }

    /// None can be nearest that is further from all of the cube than another is from any of it.
    fn candidates_around(&self, color: Rgb) -> Candidates {
        let low = color.map(|channel| channel / SIDE * SIDE);
        let closest =
            |own: Rgb| std::array::from_fn(|at| own[at].clamp(low[at], low[at] + (SIDE - 1)));
        let furthest = |own: Rgb| {
            std::array::from_fn(|at| low[at] + (SIDE - 1) * u8::from(own[at] < low[at] + SIDE / 2))
        };
        let bound = self.colors.iter().map(|&own| distance(own, furthest(own))).min();
        let all = self.colors.iter().copied().zip(0..=u8::MAX);
        all.filter(|&(own, _)| Some(distance(own, closest(own))) <= bound).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::motion::noise::Random;

    #[test]
    fn it_finds_what_a_search_of_all_colours_finds() {
        let mut random = Random::new(1);
        for (count, spread) in [(1, 256.0), (7, 256.0), (255, 256.0), (255, 12.0)] {
            let mut color = |spread: f64| [0; 3].map(|_| (random.next() * spread) as u8);
            let colors = Vec::from_iter((0..count).map(|_| color(spread)));
            let nearest = Nearest::among(&colors, 2000);
            for wanted in [spread, 256.0].repeat(1000).into_iter().map(color) {
                let all = colors.iter().map(|own| distance(*own, wanted)).zip(0..=u8::MAX);
                assert_eq!(Some(nearest.to(wanted)), all.min(), "{wanted:?}");
            }
        }
    }
}

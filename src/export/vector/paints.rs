//! Colours and gradients as curves. Both formats blend colour and opacity apart, where `anim` blends them premultiplied.

use std::cell::Cell;
use std::sync::Arc;

use super::curve::Curve;
use super::fit::Fitter;
use super::precision::SHADE;
use super::series::Series;
use crate::display::{Gradient, Paint};
use crate::motion::color::{Color, Space};

/// Between two stops that differ in both colour and opacity, this many steps follow the premultiplied blend.
const STEPS: u8 = 8;

pub enum Paints {
    Colors(Series<Color>),
    /// All of one kind, and with equally many stops.
    Gradients(Series<Arc<Gradient>>),
}

impl Paints {
    /// `None` if there is never any paint.
    pub fn of<T: PartialEq>(
        series: &Series<T>,
        paint: impl Fn(&T) -> Option<&Paint>,
    ) -> Option<Paints> {
        Some(match series.values().find_map(&paint)? {
            Paint::Gradient(first) => Paints::Gradients(series.map(|value| match paint(value) {
                Some(Paint::Gradient(gradient)) => gradient.clone(),
                _ => first.clone(),
            })),
            Paint::Color(_) => Paints::Colors(series.map(|value| match paint(value) {
                Some(Paint::Color(color)) => *color,
                _ => Color::TRANSPARENT,
            })),
        })
    }
}

/// Red, green and blue. While it is transparent, a colour keeps the ones it had.
pub fn hues(colors: &Series<Color>, fitter: Fitter) -> Curve {
    let seen =
        Cell::new(*colors.values().find(|color| color.alpha() > 0.0).unwrap_or(&Color::BLACK));
    fitter.fit(colors, SHADE, |color| {
        if color.alpha() > 0.0 {
            seen.set(*color);
        }
        seen.get().0.map(f64::from).into_iter().take(3)
    })
}

pub fn opacities(colors: &Series<Color>, fitter: Fitter) -> Curve {
    fitter.fit(colors, SHADE, |color| [color.alpha().into()])
}

/// Five numbers for each stop: offset, red, green, blue and opacity.
pub fn stops(gradients: &Series<Arc<Gradient>>, fitter: Fitter) -> Curve {
    let count = gradients.first().stops.len();
    type Stops = [(f32, Color)];
    let ever =
        |test: &dyn Fn(&Stops) -> bool| gradients.values().any(|gradient| test(&gradient.stops));
    let is_curved = |stops: &[(f32, Color)], index: usize| {
        let Color([from @ .., first]) = stops[index].1;
        let Color([to @ .., second]) = stops[index + 1].1;
        let apart = from.iter().zip(to).map(|(from, to)| (from - to).abs()).fold(0.0, f32::max);
        // The two blends differ most halfway, by a quarter of this.
        f64::from(apart * (first - second).abs()) > 4.0 * SHADE && first > 0.0 && second > 0.0
    };
    // The stop that each one lies after, and how far on.
    let mut places = Vec::new();
    for index in 0..count - 1 {
        // A transparent stop takes the colour of each neighbour in turn.
        let is_doubled = index == 0 || ever(&|stops| stops[index].1.alpha() == 0.0);
        let steps = if ever(&|stops| is_curved(stops, index)) { STEPS } else { 1 };
        places.extend(
            (u8::from(!is_doubled)..=steps).map(|step| (index, f64::from(step) / f64::from(steps))),
        );
    }
    let moves =
        gradients.varies(|gradient| gradient.stops.iter().map(|stop| stop.0).collect::<Vec<_>>());
    fitter.fit(gradients, if moves { SHADE / 8.0 } else { SHADE }, |gradient| {
        let numbers = places.iter().flat_map(|&(index, share)| {
            let (start, from) = gradient.stops[index];
            let (end, to) = gradient.stops[index + 1];
            let Color([red, green, blue, _]) =
                from.mix(to, share.clamp(1e-6, 1.0 - 1e-6), Space::Srgb);
            let between = |from: f32, to: f32| from + (to - from) * share as f32;
            [between(start, end), red, green, blue, between(from.alpha(), to.alpha())]
        });
        numbers.map(f64::from).collect::<Vec<_>>()
    })
}

//! Gradients, looked up in a table of their shades.

use std::sync::{Arc, OnceLock};

use kurbo::Affine;

use super::CHUNK;
use super::blend::{Pixel, at_least, at_most, whole};
use crate::display::{Gradient, GradientForm, Spread};

const SHADES: usize = 1024;

pub struct Ramp {
    gradient: Arc<Gradient>,
    /// From the canvas to where the offset is x, or for a radial gradient the distance from the origin.
    to_unit: [f32; 6],
    shades: OnceLock<Box<Shades>>,
}

pub struct Shades {
    colors: [Pixel; SHADES],
    pub is_opaque: bool,
}

impl PartialEq for Ramp {
    fn eq(&self, other: &Ramp) -> bool {
        self.to_unit == other.to_unit && self.gradient == other.gradient
    }
}

impl Ramp {
    /// Whether it is of the kinds that scripts make.
    pub fn can_draw(gradient: &Gradient) -> bool {
        gradient.spread == Spread::Pad
            && !matches!(gradient.form, GradientForm::Radial { center, focus, focus_radius, .. } if center != focus || focus_radius > 0.0)
    }

    pub fn new(gradient: &Arc<Gradient>, transform: Affine) -> Ramp {
        let from_unit = match gradient.form {
            GradientForm::Linear { start, end } => {
                let way = end - start;
                Affine::new([way.x, way.y, -way.y, way.x, start.x, start.y])
            }
            GradientForm::Radial { center, radius, .. } => {
                Affine::scale(radius).then_translate(center.to_vec2())
            }
        };
        let to_unit =
            (transform * gradient.transform * from_unit).inverse() * Affine::translate((0.5, 0.5));
        Ramp {
            gradient: gradient.clone(),
            to_unit: to_unit.as_coeffs().map(|part| part as f32),
            shades: OnceLock::new(),
        }
    }

    pub fn shades(&self) -> &Shades {
        self.shades.get_or_init(|| {
            let premultiplied = |index: usize| {
                let (offset, color) = self.gradient.stops[index];
                let [red, green, blue, alpha] = color.0;
                (
                    offset * (SHADES - 1) as f32,
                    [red, green, blue, 1.0].map(|channel| channel * alpha * 255.0),
                )
            };
            let is_opaque = self.gradient.stops.iter().all(|(_, color)| color.alpha() == 1.0);
            let mut shades = Box::new(Shades {
                colors: [premultiplied(0).1.map(|part| whole(part) as u8); SHADES],
                is_opaque,
            });
            for index in 1..self.gradient.stops.len() {
                let (start, from) = premultiplied(index - 1);
                let (end, to) = premultiplied(index);
                let first = (start.ceil() as usize).min(SHADES);
                let after = (end.ceil() as usize).min(SHADES);
                let mut share = (first as f32 - start) / (end - start);
                let step = 1.0 / (end - start);
                for shade in &mut shades.colors[first..after.max(first)] {
                    *shade = std::array::from_fn(|part| {
                        whole(from[part] + (to[part] - from[part]) * at_most(share, 1.0)) as u8
                    });
                    share += step;
                }
                if index + 1 == self.gradient.stops.len() {
                    shades.colors[after..].fill(to.map(|part| whole(part) as u8));
                }
            }
            shades
        })
    }

    /// Of the chunk that starts at a pixel.
    #[inline(always)]
    pub fn colors(&self, shades: &Shades, x: usize, y: usize) -> [Pixel; CHUNK] {
        let [a, b, c, d, e, f] = self.to_unit;
        let x = x as i32 as f32;
        let y = y as i32 as f32;
        let along: [f32; CHUNK] = std::array::from_fn(|lane| a * (x + lane as f32) + (c * y + e));
        let offsets = match self.gradient.form {
            GradientForm::Linear { .. } => along,
            GradientForm::Radial { .. } => std::array::from_fn(|lane| {
                let across = b * (x + lane as f32) + (d * y + f);
                (along[lane] * along[lane] + across * across).sqrt()
            }),
        };
        let mut indices = [0; CHUNK];
        for lane in 0..CHUNK {
            indices[lane] = whole(at_most(at_least(offsets[lane], 0.0), 1.0) * (SHADES - 1) as f32);
        }
        std::array::from_fn(|lane| shades.colors[indices[lane] as usize % SHADES])
    }
}

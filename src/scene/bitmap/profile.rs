//! From the colours of an image's ICC profile to sRGB.

use std::sync::Arc;

use image::{DynamicImage, ImageDecoder};
use moxcms::{ColorProfile, DataColorSpace, Layout, Transform8BitExecutor, TransformOptions};

pub enum Conversion {
    Rgb(Arc<Transform8BitExecutor>),
    /// What each grey becomes.
    Grey(Box<[[u8; 3]; 256]>),
}

impl Conversion {
    /// `None` if the colours are right as they are. An error says what is wrong with the profile.
    pub fn of(decoder: &mut impl ImageDecoder) -> Result<Option<Conversion>, &'static str> {
        let Some(bytes) = decoder.icc_profile().ok().flatten() else { return Ok(None) };
        let damaged = |_| "cannot be read";
        let profile = ColorProfile::new_from_slice(&bytes).map_err(damaged)?;
        let to_srgb = |layout| {
            let options = TransformOptions::default();
            profile.create_transform_8bit(layout, &ColorProfile::new_srgb(), Layout::Rgb, options)
        };
        let conversion = match profile.color_space {
            DataColorSpace::Rgb => Conversion::Rgb(to_srgb(Layout::Rgb).map_err(damaged)?),
            DataColorSpace::Gray => {
                let greys: [u8; 256] = std::array::from_fn(|grey| grey as u8);
                let mut table = Box::new([[0; 3]; 256]);
                let transform = to_srgb(Layout::Gray).map_err(damaged)?;
                transform.transform(&greys, table.as_flattened_mut()).map_err(damaged)?;
                Conversion::Grey(table)
            }
            _ => return Err("is for print, and is not used"),
        };
        Ok((!conversion.changes_nothing()).then_some(conversion))
    }

    /// `image` is RGB or RGBA, in 8 bits.
    pub fn apply(&self, image: &mut DynamicImage) {
        match image {
            DynamicImage::ImageRgb8(image) => self.apply_to::<3>(image.as_chunks_mut().0),
            DynamicImage::ImageRgba8(image) => self.apply_to::<4>(image.as_chunks_mut().0),
            _ => {}
        }
    }

    fn apply_to<const N: usize>(&self, pixels: &mut [[u8; N]]) {
        const BATCH: usize = 4096;
        let mut from = Vec::with_capacity(BATCH);
        let mut to = Vec::with_capacity(BATCH);
        for batch in pixels.chunks_mut(BATCH) {
            from.clear();
            from.extend(batch.iter().map(|pixel| [pixel[0], pixel[1], pixel[2]]));
            to.clone_from(&from);
            match self {
                // It fails only for slices of different lengths.
                Conversion::Rgb(it) => _ = it.transform(from.as_flattened(), to.as_flattened_mut()),
                // By channel, since a picture that was coloured in may have kept such a profile.
                Conversion::Grey(table) => {
                    for color in &mut to {
                        *color = [0, 1, 2].map(|at| table[usize::from(color[at])][at]);
                    }
                }
            }
            batch.iter_mut().zip(&to).for_each(|(pixel, color)| pixel[..3].copy_from_slice(color));
        }
    }

    /// True of the many profiles that say sRGB in their own way.
    fn changes_nothing(&self) -> bool {
        let levels = [0, 24, 64, 128, 192, 255];
        let colors = levels.map(|red| levels.map(|green| levels.map(|blue| [red, green, blue])));
        let samples = match self {
            Conversion::Rgb(_) => colors.as_flattened().as_flattened().to_vec(),
            Conversion::Grey(_) => levels.map(|grey| [grey; 3]).to_vec(),
        };
        let mut converted = samples.clone();
        self.apply_to(&mut converted);
        samples
            .as_flattened()
            .iter()
            .zip(converted.as_flattened())
            .all(|(a, b)| a.abs_diff(*b) <= 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grey_profile_leaves_a_picture_its_colours() {
        let halving = Conversion::Grey(Box::new(std::array::from_fn(|grey| [grey as u8 / 2; 3])));
        let mut pixels = [[100, 100, 100, 7], [200, 80, 60, 255]];
        halving.apply_to(&mut pixels);
        assert_eq!(pixels, [[50, 50, 50, 7], [100, 40, 30, 255]]);
    }
}

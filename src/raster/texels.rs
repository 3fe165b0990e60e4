//! A bitmap's pixels at one of its sizes.

use std::sync::Arc;

use vello_cpu::peniko::ImageAlphaType;
use vello_cpu::{PixelMetadata, Pixmap};

use super::paints::scaled;
use crate::base::memory;
use crate::display::Pixels;

/// Both forms of an image draw the same.
pub enum Texels {
    /// Sampling a photo waits for memory, so it does without a byte for alpha.
    Rgb { bytes: Vec<u8>, width: u16, height: u16 },
    /// With premultiplied alpha.
    Rgba(Arc<Pixmap>),
}

impl Texels {
    pub fn new(pixels: Pixels, width: u16, height: u16) -> Texels {
        match pixels {
            Pixels::Rgb(bytes) => Texels::Rgb { bytes, width, height },
            Pixels::Opaque(bytes) => Texels::Rgba(pixmap(bytes, width, height, true)),
            Pixels::Rgba(mut bytes) => {
                let mut least_alpha = 255;
                for [colors @ .., alpha] in bytes.as_chunks_mut::<4>().0 {
                    *colors = colors.map(|channel| scaled(channel, *alpha));
                    least_alpha &= *alpha;
                }
                Texels::Rgba(pixmap(bytes, width, height, least_alpha == 255))
            }
        }
    }

    #[inline(always)]
    pub fn size(&self) -> (u16, u16) {
        match self {
            Texels::Rgb { width, height, .. } => (*width, *height),
            Texels::Rgba(pixmap) => (pixmap.width(), pixmap.height()),
        }
    }

    /// With how many make a pixel.
    #[inline(always)]
    pub fn bytes(&self) -> (&[u8], usize) {
        match self {
            Texels::Rgb { bytes, .. } => (bytes, 3),
            Texels::Rgba(pixmap) => (pixmap.data_as_u8_slice(), 4),
        }
    }

    pub fn is_opaque(&self) -> bool {
        !matches!(self, Texels::Rgba(pixmap) if pixmap.may_have_transparency())
    }

    pub fn halved(&self) -> Texels {
        let (bytes, _) = self.bytes();
        let (old_width, old_height) = self.size();
        let (width, height) = (old_width.div_ceil(2), old_height.div_ceil(2));
        match self {
            Texels::Rgb { .. } => {
                Texels::Rgb { bytes: halved::<3>(bytes, old_width), width, height }
            }
            Texels::Rgba(_) => {
                Texels::Rgba(pixmap(halved::<4>(bytes, old_width), width, height, self.is_opaque()))
            }
        }
    }

    /// The form that vello draws.
    pub fn to_pixmap(&self) -> Arc<Pixmap> {
        match *self {
            Texels::Rgba(ref pixmap) => pixmap.clone(),
            Texels::Rgb { ref bytes, width, height } => {
                let mut rgba = memory::zeroed_in_huge_pages(bytes.len() / 3 * 4);
                for (own, &[red, green, blue]) in
                    rgba.as_chunks_mut().0.iter_mut().zip(bytes.as_chunks().0)
                {
                    *own = [red, green, blue, 255];
                }
                pixmap(rgba, width, height, true)
            }
        }
    }
}

fn pixmap(bytes: Vec<u8>, width: u16, height: u16, is_opaque: bool) -> Arc<Pixmap> {
    let metadata = PixelMetadata::new(ImageAlphaType::AlphaPremultiplied, !is_opaque);
    Arc::new(Pixmap::from_parts(bytes, width, height, metadata))
}

/// Of pixels of `N` bytes. An odd last row or column counts twice.
fn halved<const N: usize>(bytes: &[u8], width: u16) -> Vec<u8> {
    let length = usize::from(width) * N;
    let half_length = usize::from(width).div_ceil(2) * N;
    let mut half = memory::zeroed_in_huge_pages(half_length * (bytes.len() / length).div_ceil(2));
    let mut sums = vec![0_u16; 2 * half_length];
    let mut means = vec![0_u8; 2 * half_length];
    // Each step but the last goes over whole rows of like numbers, and so is vectorised.
    for (rows, own) in bytes.chunks(2 * length).zip(half.chunks_exact_mut(half_length)) {
        for ((sum, upper), lower) in sums.iter_mut().zip(rows).zip(&rows[rows.len() - length..]) {
            *sum = u16::from(*upper) + u16::from(*lower);
        }
        sums.copy_within(length - N..length, 2 * half_length - N);
        for ((mean, left), right) in means.iter_mut().zip(&sums).zip(&sums[N..]) {
            *mean = ((left + right + 2) / 4) as u8;
        }
        let pairs = means.as_chunks::<N>().0.as_chunks().0;
        for (own, [first, _]) in own.as_chunks_mut().0.iter_mut().zip(pairs) {
            *own = *first;
        }
    }
    half
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halving_takes_the_mean_of_four_and_an_odd_edge_twice() {
        let greys = [0, 10, 100, 20, 31, 200, 7, 9, 255];
        let photo = Texels::new(Pixels::Rgb(greys.map(|it| [it; 3]).concat()), 3, 3);
        assert_eq!(photo.halved().bytes().0, [15, 150, 8, 255].map(|it| [it; 3]).concat());
        let with_alpha = Texels::Rgba(photo.to_pixmap()).halved();
        assert_eq!(with_alpha.bytes().0, photo.halved().to_pixmap().data_as_u8_slice());
    }
}

//! A Gaussian blur with a short kernel.

use fearless_simd::{Level, dispatch};

/// Blurs rows of `width` pixels, each of `channels` bytes. Outside them all is 0.
pub fn blur(bytes: &mut [u8], width: usize, channels: usize, deviation: f32) {
    if deviation < 0.05 || deviation.is_nan() {
        return;
    }
    let radius = (3.0 * deviation).ceil() as usize;
    let mut weights: Vec<f32> = (0..=2 * radius)
        .map(|tap| (-0.5 * ((tap as f32 - radius as f32) / deviation).powi(2)).exp())
        .collect();
    let total: f32 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);

    dispatch!(Level::new(), _ => convolve(bytes, width * channels, channels, &weights));
}

/// Down and then across, a block of sums at a time, so that those stay in registers.
#[inline(always)]
fn convolve(bytes: &mut [u8], length: usize, channels: usize, weights: &[f32]) {
    const BLOCK: usize = 32;
    let radius = weights.len() / 2;
    let stride = length.next_multiple_of(BLOCK);
    // The rows that the kernel reaches, each at its number modulo their count.
    let mut window = vec![0.0f32; stride * weights.len()];
    let mut down = vec![0.0f32; stride + 2 * radius * channels];
    let height = bytes.len() / length;
    for next in 0..height + radius {
        let newest = &mut window[next % weights.len() * stride..][..length];
        match bytes.get(next * length..(next + 1) * length) {
            Some(row) => {
                newest.iter_mut().zip(row).for_each(|(value, byte)| *value = f32::from(*byte))
            }
            None => newest.fill(0.0),
        }
        let Some(y) = next.checked_sub(radius) else { continue };
        let (newer, older) = window.split_at((next % weights.len() + 1) * stride);
        for at in (0..stride).step_by(BLOCK) {
            let mut sums = [0.0; BLOCK];
            let (first, rest) = weights.split_at(older.len() / stride);
            for (rows, weights) in [(older, first), (newer, rest)] {
                for (tap, weight) in weights.iter().enumerate() {
                    sums.iter_mut()
                        .zip(&rows[tap * stride + at..][..BLOCK])
                        .for_each(|(sum, value)| *sum += weight * value);
                }
            }
            down[radius * channels + at..][..BLOCK].copy_from_slice(&sums);
        }
        for (block, at) in bytes[y * length..][..length].chunks_mut(BLOCK).zip((0..).step_by(BLOCK))
        {
            // Adding 2²³ at the end leaves the rounded sum in the low bits.
            let mut sums = [0.0; BLOCK];
            for (tap, weight) in weights.iter().enumerate() {
                sums.iter_mut()
                    .zip(&down[tap * channels + at..][..BLOCK])
                    .for_each(|(sum, value)| *sum += weight * value);
            }
            block.copy_from_slice(
                &sums.map(|sum: f32| (sum + 8_388_608.0).to_bits() as u8)[..block.len()],
            );
        }
    }
}

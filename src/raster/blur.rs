//! A Gaussian blur with a short kernel.

use fearless_simd::{Level, dispatch};

use crate::base::threads::side_by_side;

/// Blurring so many takes about five times as long as starting a thread.
const BYTES_FOR_A_THREAD: usize = 1 << 18;

/// Blurs rows of `width` pixels, each of `channels` bytes. Outside them all is 0.
pub fn blur(bytes: &mut [u8], width: usize, channels: usize, deviation: f32, threads: usize) {
    if deviation < 0.05 || deviation.is_nan() {
        return;
    }
    let radius = (3.0 * deviation).ceil() as usize;
    let mut weights: Vec<f32> = (0..=2 * radius)
        .map(|tap| (-0.5 * ((tap as f32 - radius as f32) / deviation).powi(2)).exp())
        .collect();
    let total: f32 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);

    let length = width * channels;
    let threads = (bytes.len() / BYTES_FOR_A_THREAD).clamp(1, threads.max(1));
    let each = (bytes.len() / length).div_ceil(threads) * length;
    let reach = radius * length;
    let beside = Vec::from_iter((0..bytes.len()).step_by(each).map(|start| {
        let ends = [start.saturating_sub(reach)..start, start + each..start + each + reach];
        ends.map(|it| bytes[it.start.min(bytes.len())..it.end.min(bytes.len())].to_vec())
    }));
    side_by_side(bytes.chunks_mut(each).zip(&beside), |(own, beside)| {
        dispatch!(Level::new(), _ => convolve(own, beside, length, channels, &weights));
    });
}

/// Down and then across, a block of sums at a time, so that those stay in registers.
/// Of the rows above and below, it has those that the kernel reaches.
#[inline(always)]
fn convolve(
    bytes: &mut [u8],
    [above, below]: &[Vec<u8>; 2],
    length: usize,
    channels: usize,
    weights: &[f32],
) {
    const BLOCK: usize = 32;
    let radius = weights.len() / 2;
    let stride = length.next_multiple_of(BLOCK);
    // The rows that the kernel reaches, each at its number modulo their count.
    let mut window = vec![0.0f32; stride * weights.len()];
    let mut down = vec![0.0f32; stride + 2 * radius * channels];
    let height = bytes.len() / length;
    // Rows are counted from the highest that can be reached.
    for next in radius - above.len() / length..height + 2 * radius {
        let newest = &mut window[next % weights.len() * stride..][..length];
        let (rows, index) = match next.checked_sub(radius) {
            None => (&above[..], above.len() / length + next - radius),
            Some(index) if index < height => (&*bytes, index),
            Some(index) => (&below[..], index - height),
        };
        match rows.get(index * length..(index + 1) * length) {
            Some(row) => {
                newest.iter_mut().zip(row).for_each(|(value, byte)| *value = f32::from(*byte))
            }
            None => newest.fill(0.0),
        }
        let Some(y) = next.checked_sub(2 * radius) else { continue };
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
            for (byte, sum) in block.iter_mut().zip(sums) {
                *byte = (sum + 8_388_608.0f32).to_bits() as u8;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_make_no_difference() {
        let [one, three] = [1, 3].map(|threads| {
            let mut bytes =
                Vec::from_iter((0..1001 * 800_u32).map(|it| (it % 251 * it % 241) as u8));
            blur(&mut bytes, 1001, 1, 1.2, threads);
            bytes
        });
        assert!(one == three);
    }
}

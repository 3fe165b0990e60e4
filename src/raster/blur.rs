//! A Gaussian blur with a short kernel.

use fearless_simd::{Level, dispatch};

use crate::base::threads::side_by_side;

/// Less is not worth a thread.
const BYTES_FOR_A_THREAD: usize = 1 << 18;
/// Values have so many bits below those of their bytes, which leaves room for the sum of two.
const FRACTION: u32 = 7;
const BLOCK: usize = 64;

/// Blurs rows of `width` pixels, each of `channels` bytes. Outside them all is 0.
/// It is for deviations of up to about 4, past which the error of its many products would show.
pub fn blur(bytes: &mut [u8], width: usize, channels: usize, deviation: f32, threads: usize) {
    if deviation < 0.05 || deviation.is_nan() {
        return;
    }
    let weights = weights(deviation);
    let radius = weights.len() - 1;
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

/// In 65,536ths, for two values at each distance. In the middle, those two are one and the same.
fn weights(deviation: f32) -> Vec<u16> {
    let radius = (3.0 * deviation).ceil() as u16;
    let bell = |tap: u16| (-0.5 * (f32::from(tap) / deviation).powi(2)).exp();
    let total = 1.0 + 2.0 * (1..=radius).map(bell).sum::<f32>();
    let sides =
        Vec::from_iter((1..=radius).map(|tap| (bell(tap) / total * 65_536.0).round() as u16));
    [32_768 - sides.iter().sum::<u16>()].into_iter().chain(sides).collect()
}

/// `pair` gives where the two blocks of `values` start that lie so far to each side.
#[inline(always)]
fn weighted(values: &[u16], weights: &[u16], pair: impl Fn(usize) -> [usize; 2]) -> [u16; BLOCK] {
    let mut sums = [0_u16; BLOCK];
    for (distance, weight) in weights.iter().enumerate() {
        let [one, other] = pair(distance);
        let both = values[one..][..BLOCK].iter().zip(&values[other..][..BLOCK]);
        for (sum, (one, other)) in sums.iter_mut().zip(both) {
            *sum += ((u32::from(one + other) * u32::from(*weight)) >> 16) as u16;
        }
    }
    sums
}

/// Down and then across, a block of sums at a time, so that those stay in registers.
/// Of the rows above and below, it has those that the kernel reaches.
#[inline(always)]
fn convolve(
    bytes: &mut [u8],
    [above, below]: &[Vec<u8>; 2],
    length: usize,
    channels: usize,
    weights: &[u16],
) {
    let radius = weights.len() - 1;
    let taps = 2 * radius + 1;
    let stride = length.next_multiple_of(BLOCK);
    // The rows that the kernel reaches, each at its number modulo their count.
    let mut window = vec![0; stride * taps];
    let mut pairs = Vec::new();
    let mut down = vec![0; stride + 2 * radius * channels];
    // Each product, in both passes, has lost a half on average.
    let rounding = (1 << (FRACTION - 1)) + weights.len() as u16;
    let height = bytes.len() / length;
    // Rows are counted from the highest that can be reached.
    for next in radius - above.len() / length..height + 2 * radius {
        let newest = &mut window[next % taps * stride..][..length];
        let (rows, index) = match next.checked_sub(radius) {
            None => (&above[..], above.len() / length + next - radius),
            Some(index) if index < height => (&*bytes, index),
            Some(index) => (&below[..], index - height),
        };
        match rows.get(index * length..(index + 1) * length) {
            Some(row) => {
                for (value, byte) in newest.iter_mut().zip(row) {
                    *value = u16::from(*byte) << FRACTION;
                }
            }
            None => newest.fill(0),
        }
        let Some(y) = next.checked_sub(2 * radius) else { continue };
        pairs.clear();
        pairs.extend((0..=radius).map(|distance| {
            [y + radius - distance, y + radius + distance].map(|row| row % taps * stride)
        }));
        for at in (0..stride).step_by(BLOCK) {
            let sums = weighted(&window, weights, |distance| pairs[distance].map(|row| row + at));
            down[radius * channels + at..][..BLOCK].copy_from_slice(&sums);
        }
        let middles = (radius * channels..).step_by(BLOCK);
        for (block, at) in bytes[y * length..][..length].chunks_mut(BLOCK).zip(middles) {
            let pair = |distance: usize| [at - distance * channels, at + distance * channels];
            let sums =
                weighted(&down, weights, pair).map(|sum| ((sum + rounding) >> FRACTION) as u8);
            block.copy_from_slice(&sums[..block.len()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_gaussian_to_the_nearest_byte_or_nearly() {
        const SIDE: i32 = 40;
        let noise = Vec::from_iter((0..SIDE * SIDE).map(|it| (it % 251 * it % 256) as u8));
        for (before, deviation) in [noise, vec![255; 1600], vec![1; 1600]]
            .iter()
            .flat_map(|bytes| [0.06, 0.5, 2.0, 4.0].map(|deviation| (bytes, deviation)))
        {
            let mut after = before.clone();
            blur(&mut after, SIDE as usize, 1, deviation, 1);
            let reach = (3.0 * deviation).ceil() as i32;
            let bell = |tap: i32| (-0.5 * (tap as f32 / deviation).powi(2)).exp();
            let total = (-reach..=reach).map(bell).sum::<f32>().powi(2);
            for (at, found) in (0..).zip(after) {
                let (x, y) = (at % SIDE, at / SIDE);
                let near = |middle: i32| (middle - reach).max(0)..(middle + reach + 1).min(SIDE);
                let ink = |u: i32, v: i32| f32::from(before[(v * SIDE + u) as usize]);
                let row = |v| near(x).map(|u| ink(u, v) * bell(u - x)).sum::<f32>();
                let exact = near(y).map(|v| row(v) * bell(v - y)).sum::<f32>() / total;
                assert!((f32::from(found) - exact).abs() < 0.62, "{found} for {exact}");
            }
        }
    }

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

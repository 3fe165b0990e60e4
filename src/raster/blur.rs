//! A Gaussian blur with a short kernel.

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

    let (source, stride, margin) = (bytes.to_vec(), width * channels, radius * channels);
    let (mut down, mut across) = (vec![0.0; stride + 2 * margin], vec![0.0; stride]);
    for (y, row) in bytes.chunks_exact_mut(stride).enumerate() {
        down.fill(0.0);
        let rows = source.chunks_exact(stride).skip(y.saturating_sub(radius));
        for (other, weight) in rows.zip(&weights[radius.saturating_sub(y)..]) {
            down[margin..]
                .iter_mut()
                .zip(other)
                .for_each(|(sum, byte)| *sum += weight * f32::from(*byte));
        }
        across.fill(0.5);
        for (tap, weight) in weights.iter().enumerate() {
            across
                .iter_mut()
                .zip(&down[tap * channels..])
                .for_each(|(sum, value)| *sum += weight * value);
        }
        row.iter_mut().zip(&across).for_each(|(byte, sum)| *byte = *sum as u8);
    }
}

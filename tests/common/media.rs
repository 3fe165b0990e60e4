//! Sounds and clips whose every sample and frame can be told again in an export.

use super::Folder;

pub const RATE: usize = 48_000;
pub const PROGRAMS: [&str; 2] = ["ffmpeg", "ffprobe"];
/// Of a numbered clip.
pub const SIZE: (usize, usize) = (128, 32);

/// In one channel of 16 bits.
pub fn wave(rate: u32, samples: impl IntoIterator<Item = f64>) -> Vec<u8> {
    let whole = samples.into_iter().map(|it| (it * 32768.0).round() as i16);
    let data = Vec::from_iter(whole.flat_map(i16::to_le_bytes));
    let numbers = |all: &[u32]| Vec::from_iter(all.iter().flat_map(|it| it.to_le_bytes()));
    let length = data.len() as u32;
    let format = numbers(&[16, 0x0001_0001, rate, rate * 2, 0x0010_0002]);
    [
        b"RIFF",
        &numbers(&[length + 36])[..],
        b"WAVEfmt ",
        &format,
        b"data",
        &numbers(&[length]),
        &data,
    ]
    .concat()
}

/// A cosine, so that its first sample is its loudest.
pub fn tone(rate: u32, hertz: f64, seconds: f64, level: f64) -> Vec<u8> {
    let turn = std::f64::consts::TAU * hertz / f64::from(rate);
    wave(
        rate,
        (0..(seconds * f64::from(rate)).round() as u32)
            .map(|at| level * (turn * f64::from(at)).cos()),
    )
}

/// The left channel of raw samples of 16 bits in two channels.
pub fn left_of(bytes: &[u8]) -> Vec<f64> {
    let samples = bytes.as_chunks::<4>().0.iter();
    samples.map(|it| f64::from(i16::from_le_bytes([it[0], it[1]])) / 32768.0).collect()
}

/// The left channel of any file, as ffmpeg reads it.
pub fn heard(folder: &Folder, file: &str) -> Vec<f64> {
    left_of(
        &folder
            .shell(&format!("ffmpeg -v error -i {file} -ar {RATE} -ac 2 -f s16le -"))
            .succeeded()
            .bytes,
    )
}

/// Each sample that is the first loud one after 20 ms of quiet.
pub fn onsets(samples: &[f64]) -> Vec<usize> {
    let loud = Vec::from_iter((0..samples.len()).filter(|at| samples[*at].abs() > 0.2));
    loud.chunk_by(|a, b| b - a < RATE / 50).map(|run| run[0]).collect()
}

/// Each frame shows its number in eight black or white bars. `options` are ffmpeg's, with the file's name.
pub fn numbered_clip(folder: &Folder, frames: usize, options: &str) {
    let (width, height) = SIZE;
    let shade = |frame: usize, at: usize| 255 * (frame >> (at % width * 8 / width) & 1) as u8;
    let pixels = (0..frames).flat_map(|frame| (0..width * height).map(move |at| shade(frame, at)));
    folder.write("numbers.raw", Vec::from_iter(pixels));
    let input = format!(
        "-f rawvideo -pixel_format gray -video_size {width}x{height} -framerate 30 -i numbers.raw"
    );
    folder.shell(&format!("ffmpeg -v error -y {input} {options}")).succeeded();
}

/// Of frames of RGBA.
pub fn numbers_in(frames: &[u8]) -> Vec<usize> {
    let (width, height) = SIZE;
    let number = |frame: &[u8]| {
        let is_white =
            |bit: usize| frame[(height / 2 * width + bit * width / 8 + width / 16) * 4] > 128;
        (0..8).map(|bit| usize::from(is_white(bit)) << bit).sum()
    };
    frames.chunks(width * height * 4).map(number).collect()
}

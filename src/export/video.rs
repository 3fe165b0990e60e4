//! MP4, WebM and MOV, through `ffmpeg` as a child process.

use std::ffi::OsString;

use tempfile::NamedTempFile;
use yuv::{BufferStoreMut, YuvConversionMode, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};

use super::pipeline::{Convert, Sink};
use super::{Format, Observer, Request, still};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::number::shortest;
use crate::display::{Paint, Picture};
use crate::io::atomic::AtomicFile;
use crate::media::ffmpeg::{self, Ending, Process, file_argument};
use crate::media::mixing::RATE;
use crate::raster::Canvas;

/// Untagged video is taken for BT.601 by some players and for BT.709 by others.
const BT709: &str = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";

/// ProRes takes its tags from the frames.
const TAGS: &str = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709";

pub struct Video {
    // Declared first, so that it is stopped before its draft is removed.
    encoder: Encoder,
    destination: AtomicFile,
    format: Format,
    _sound: Option<NamedTempFile>,
}

#[derive(Clone, Copy)]
enum Codec {
    X264,
    OpenH264,
    Vp9,
    ProRes,
}

struct Encoder {
    codec: Codec,
    process: Process,
}

impl Video {
    pub fn new(
        request: &Request,
        (width, height): (usize, usize),
        first: &Picture,
        fps: f64,
        sound: Option<NamedTempFile>,
        observer: &mut dyn Observer,
    ) -> Fallible<Video> {
        let format = request.format;
        let size = if format == Format::Mp4 {
            (width.next_multiple_of(2), height.next_multiple_of(2))
        } else {
            (width, height)
        };
        if size != (width, height) {
            observer.notice(&format!(
                "H.264 needs even sides, so the {width}×{height} picture is padded to {}×{}",
                size.0, size.1
            ));
        }
        let is_opaque = match &first.background {
            Some(Paint::Color(color)) => color.alpha() == 1.0,
            Some(Paint::Gradient(gradient)) => {
                gradient.stops.iter().all(|(_, color)| color.alpha() == 1.0)
            }
            None => false,
        };
        if format == Format::Mp4 && !is_opaque {
            observer.notice("MP4 has no transparency, so the picture is laid over white; `.webm` and `.mov` keep it");
        }
        let input = if format == Format::Mp4 { format!("yuv420p {BT709}") } else { "rgba".into() };
        let destination = AtomicFile::new(&request.output)?;
        // A length in milliseconds would make joined pieces drift from their sound. ffmpeg 4 knows no other.
        let has_exact_length = (request.part.is_some() || request.frames.is_some())
            && format != Format::Webm
            && ffmpeg::answer(&["-h", "muxer=mov"]).contains("movie_timescale");
        let start = |codec: Codec| {
            let words = |text: String| Vec::from_iter(text.split(' ').map(OsString::from));
            let mut arguments = words(format!(
                "-hide_banner -loglevel error -nostdin -y -f rawvideo -video_size {}x{} -framerate {} -pixel_format {input} -i pipe:0",
                size.0,
                size.1,
                shortest(fps),
            ));
            if let Some(sound) = &sound {
                let is_early = format == Format::Webm && plays_opus_early();
                let delay = if is_early { "-itsoffset 0.0065 " } else { "" };
                arguments.extend(words(format!("{delay}-f f32le -ar {RATE} -ac 2 -i")));
                arguments.push(file_argument(sound.path()));
                arguments.extend(words(codec.sound_options().into()));
            }
            if has_exact_length {
                arguments.extend(words("-movie_timescale 120000".into()));
            }
            let options = codec.options(request.quality.into());
            arguments.extend(words(format!("{BT709} -c:v {} {options}", codec.name())));
            arguments.push(file_argument(destination.draft_path()));
            Process::encoding(&arguments).map(|process| Encoder { codec, process })
        };
        let mut encoder = start(match format {
            Format::Mp4 => Codec::X264,
            Format::Webm => Codec::Vp9,
            _ => Codec::ProRes,
        })?;
        // Asking takes as long as starting, so the likely encoder starts meanwhile.
        if format == Format::Mp4 && has_only_openh264() {
            drop(encoder);
            observer.notice(
                "this `ffmpeg` has no libx264, so libopenh264 is used, which makes larger files",
            );
            encoder = start(Codec::OpenH264)?;
        }
        Ok(Video { encoder, destination, format, _sound: sound })
    }
}

impl Codec {
    fn name(self) -> &'static str {
        match self {
            Codec::X264 => "libx264",
            Codec::OpenH264 => "libopenh264",
            Codec::Vp9 => "libvpx-vp9",
            Codec::ProRes => "prores_ks",
        }
    }

    /// Of the sound that goes with it.
    fn sound_options(self) -> &'static str {
        match self {
            Codec::X264 | Codec::OpenH264 => "-c:a aac -b:a 192k",
            Codec::Vp9 => "-c:a libopus -b:a 160k",
            Codec::ProRes => "-c:a pcm_s24le",
        }
    }

    fn options(self, quality: f64) -> String {
        const MP4: &str = "-movflags +faststart -f mp4";
        let converted = |pixels| {
            format!(
                "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,format={pixels},{TAGS}"
            )
        };
        let h264_loss = (51.0 - 0.4125 * quality).round();
        match self {
            Codec::X264 => format!("-preset veryfast -crf {h264_loss} {MP4}"),
            // It has no CRF, and with a free quantiser it keeps to 2 Mbit/s at any size.
            Codec::OpenH264 => format!("-qmin {h264_loss} -qmax {h264_loss} {MP4}"),
            Codec::Vp9 => format!(
                "{} -b:v 0 -crf {} -row-mt 1 -cpu-used 4 -f webm",
                converted("yuva420p"),
                (63.0 - 0.5 * quality).round()
            ),
            Codec::ProRes => format!(
                "{} -profile:v 4444 -qscale:v {} -f mov",
                converted("yuva444p10le"),
                (21.0 - 0.2 * quality).round()
            ),
        }
    }

    /// What to do about a failure, if what `ffmpeg` said shows that it lacks this encoder.
    fn advice(self, said: &str) -> Option<String> {
        // A build without an encoder may trip over that encoder's options first.
        let is_missing =
            ["Unknown encoder", "Unrecognized option"].iter().any(|it| said.contains(it));
        let (lack, others) = match self {
            Codec::Vp9 if is_missing && said.contains("libopus") => {
                ("has no libopus", "`.mp4` or `.mov`")
            }
            Codec::X264 if is_missing => {
                ("has neither libx264 nor libopenh264", "`.webm` or `.mov`")
            }
            Codec::Vp9 if is_missing => ("has no libvpx-vp9", "`.mov` or `.apng`"),
            Codec::ProRes if is_missing => ("has no prores_ks", "`.webm` or `.apng`"),
            // Some systems ship an empty library in its place, and it refuses large pictures.
            Codec::OpenH264 if said.contains("libopenh264") => {
                ("has no libx264, and its libopenh264 failed", "`.webm` or `.mov`")
            }
            _ => return None,
        };
        Some(format!("this `ffmpeg` {lack}; install a full build of it, or export {others}"))
    }
}

/// Opus begins 6.5 ms before 0. Before version 6, ffmpeg delays the picture for that.
fn plays_opus_early() -> bool {
    let versions = ffmpeg::answer(&["-version"]);
    let muxers = versions.lines().find_map(|line| line.strip_prefix("libavformat"));
    let major = muxers.and_then(|it| it.split('.').next()?.trim().parse::<u32>().ok());
    major.is_some_and(|major| major < 60)
}

/// Builds that keep clear of the GPL or of patents, such as Fedora's, leave libx264 out.
fn has_only_openh264() -> bool {
    let listing = ffmpeg::answer(&["-encoders"]);
    let has = |codec: Codec| {
        listing.lines().any(|line| line.split_whitespace().nth(1) == Some(codec.name()))
    };
    has(Codec::OpenH264) && !has(Codec::X264)
}

impl Encoder {
    /// Ends its input, and waits for it.
    fn end(&mut self) -> Fallible<()> {
        let Ending { failure, said } = self.process.end();
        // Some versions end with success although the end of the file could not be written.
        let Some(status) = failure.or(said.contains("Error").then(|| "exit status: 0".into()))
        else {
            return Ok(());
        };
        let quoted: String = said.lines().take(8).map(|line| format!("\n  | {line}")).collect();
        if said.contains("alloc") {
            let message = format!("`ffmpeg` is over the limit of memory that it may have{quoted}");
            let help = "allow more memory, make the picture smaller with `--scale`, or export `.gif`, `.apng` or `.png`";
            return Err(Diagnostic::error(message).help(help));
        }
        Err(Diagnostic::error(format!("`ffmpeg` failed ({status}){quoted}"))
            .maybe_help(self.codec.advice(&said)))
    }
}

impl Sink for Video {
    fn converter(&self) -> Convert {
        if self.format == Format::Mp4 { yuv420 } else { bled }
    }

    fn write(&mut self, frame: &[u8], _: bool) -> Fallible<()> {
        match self.encoder.process.write(frame) {
            Ok(()) => Ok(()),
            _ => self
                .encoder
                .end()
                .and(Err(Diagnostic::error("`ffmpeg` stopped before it had all the frames"))),
        }
    }

    fn finish(mut self: Box<Self>) -> Fallible<()> {
        self.encoder.end()?;
        self.destination.commit()
    }
}

/// Straight alpha, where clear pixels take the colour beside them, since a codec smears colour over edges.
fn bled(canvas: &mut Canvas, bytes: &mut Vec<u8>, _: u64) -> Fallible<()> {
    still::straight_bytes(canvas, bytes);
    let pixels = bytes.as_chunks_mut::<4>().0;
    let width = canvas.width;
    for index in (0..pixels.len()).filter(|&index| canvas.pixels()[index][3] == 0) {
        let around = [1, width, width + 1, width - 1]
            .into_iter()
            .flat_map(|step| [index + step, index.wrapping_sub(step)]);
        if let Some([red, green, blue, _]) =
            around.filter_map(|other| pixels.get(other).copied()).find(|other| other[3] > 0)
        {
            pixels[index] = [red, green, blue, 0];
        }
    }
    Ok(())
}

/// Converting here is faster than in ffmpeg, and leaves less to send.
fn yuv420(canvas: &mut Canvas, bytes: &mut Vec<u8>, version: u64) -> Fallible<()> {
    if !canvas.is_opaque() {
        canvas.flatten();
    }
    let width = canvas.width.next_multiple_of(2);
    let height = canvas.height.next_multiple_of(2);
    let padded = ((width, height) != (canvas.width, canvas.height)).then(|| {
        let nearest = |index: usize| {
            canvas.pixels()[(index / width).min(canvas.height - 1) * canvas.width
                + (index % width).min(canvas.width - 1)]
        };
        (0..width * height).map(nearest).collect::<Vec<_>>()
    });
    bytes.resize(width * height * 3 / 2, 0);
    let (luma, chroma) = bytes.split_at_mut(width * height);
    let (blue, red) = chroma.split_at_mut(width * height / 4);
    let rows = canvas.rows_changed_since(version);
    if rows.is_empty() {
        return Ok(());
    }
    let pixels = rows.start * width..rows.end.next_multiple_of(2) * width;
    let shared = pixels.start / 4..pixels.end / 4;
    let luma = &mut luma[pixels.clone()];
    let blue = &mut blue[shared.clone()];
    let red = &mut red[shared];
    let (width, height) = (width as u32, (pixels.len() / width) as u32);
    let mut planes = YuvPlanarImageMut {
        y_plane: BufferStoreMut::Borrowed(luma),
        y_stride: width,
        u_plane: BufferStoreMut::Borrowed(blue),
        u_stride: width / 2,
        v_plane: BufferStoreMut::Borrowed(red),
        v_stride: width / 2,
        width,
        height,
    };
    let rgba = padded.as_deref().unwrap_or(canvas.pixels())[pixels].as_flattened();
    yuv::rgba_to_yuv420(
        &mut planes,
        rgba,
        width * 4,
        YuvRange::Limited,
        YuvStandardMatrix::Bt709,
        YuvConversionMode::Balanced,
    )
    .map_err(|error| Diagnostic::error(format!("cannot convert a frame for video: {error}")))
}

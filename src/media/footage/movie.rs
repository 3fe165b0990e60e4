//! Any other video, through ffmpeg.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use yuv::{YuvPlanarImage, YuvRange, YuvStandardMatrix};

use super::{Decoder, Footage, Source, check_size};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::time::Time;
use crate::display::Pixels;
use crate::io::files::LazyFile;
use crate::media::ffmpeg::Process;
use crate::media::probe::{Packet, Probe, Stream};
use crate::media::{Audio, damaged};

/// Keeps the middle tones as they are, and presses the highlights into what is left.
const FROM_HDR: &str = "zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,\
    tonemap=mobius:desat=0,zscale=t=bt709,format=gbrp,format=rgba";

struct Movie {
    file: LazyFile,
    /// The options for its input, and the filters that give frames of our layout.
    options: String,
    filters: String,
    stream: u64,
    pixels: (u32, u32),
    layout: Layout,
    frames: Frames,
    is_indexed: bool,
    /// Whether a decoder has failed. With intra refresh, the picture is whole only long after a key.
    is_wary: AtomicBool,
}

/// Of the bytes that ffmpeg gives.
#[derive(Clone, Copy)]
enum Layout {
    /// As most files have it. That is less to send, and is converted on all cores.
    Yuv420(YuvStandardMatrix, YuvRange),
    Opaque,
    WithAlpha,
}

struct Frames {
    /// In the file's seconds, rising.
    times: Vec<f64>,
    end: f64,
    /// The frames that decoding can begin at. There are none if the file does not tell its frames' times.
    keys: Vec<usize>,
    /// Whether frames lean on those before a key. Decoders then drop some that follow the one they begin at.
    has_open_groups: bool,
}

pub fn open(file: &LazyFile) -> Fallible<Footage> {
    let name = file.name();
    let probe = Probe::of(file, "a video")?;
    let stream = probe.stream("video").ok_or_else(|| {
        Diagnostic::error(format!("`{name}` has no picture in it"))
            .help("use `Sound { src: … }` for it")
    })?;
    let side = |key| stream.number(key).unwrap_or(0.0);
    let aspect = stream.number("sample_aspect_ratio").filter(|it| (0.01..100.0).contains(it));
    let (mut pixels, mut size) = (
        (side("width") as u32, side("height") as u32),
        (side("width") * aspect.unwrap_or(1.0), side("height")),
    );
    if stream.is_turned() {
        (pixels, size) = ((pixels.1, pixels.0), (size.1, size.0));
    }
    check_size(name, pixels)?;
    let tick = stream.number("time_base").unwrap_or(0.0);
    let frames = Frames::of(&probe.packets(file, stream)?, tick);
    let frames = frames.ok_or_else(|| damaged(name, "it has no frames"))?;
    let origin = frames.times[0];
    // A container rounds times to its ticks, and a frame must not be late for that.
    let slack = tick.min(0.001) * 0.51;
    let since_origin = |time: f64| Time::from_seconds(time - origin).unwrap_or_default();
    let is_hdr = ["smpte2084", "arib-std-b67"].contains(&stream.text("color_transfer"));
    if is_hdr && !crate::media::ffmpeg::answer(&["-filters"]).contains(" zscale ") {
        let message = format!("`{name}` is HDR, and this `ffmpeg` has no `zscale` to convert that");
        return Err(Diagnostic::error(message)
            .help("install a full build of it, or export the clip as SDR"));
    }
    let (layout, filters) = conversion(stream, pixels, is_hdr);
    let decoder = match stream.text("codec_name") {
        // ffmpeg's own decoders leave the alpha out.
        "vp9" if stream.has_alpha_beside() => "-c:v libvpx-vp9",
        "vp8" if stream.has_alpha_beside() => "-c:v libvpx",
        _ => "",
    };
    Ok(Footage {
        pixels,
        size: size.into(),
        duration: since_origin(frames.end),
        audio: Audio::of_video(file, &probe, origin, since_origin(frames.end)).map(Arc::new),
        starts: frames.times.iter().map(|time| since_origin(time - slack)).collect(),
        is_opaque: !matches!(layout, Layout::WithAlpha),
        source: Box::new(Movie {
            file: file.clone(),
            options: format!("-nostdin -copyts {decoder}"),
            filters,
            stream: stream.index(),
            pixels,
            layout,
            frames,
            is_indexed: probe.is_indexed(),
            is_wary: AtomicBool::new(false),
        }),
        shown: Default::default(),
    })
}

fn conversion(stream: Stream, (width, height): (u32, u32), is_hdr: bool) -> (Layout, String) {
    let format = stream.text("pix_fmt");
    let (matrix, name) = match stream.text("color_space") {
        "bt709" => (YuvStandardMatrix::Bt709, "bt709"),
        "bt2020nc" | "bt2020c" => (YuvStandardMatrix::Bt2020, "bt2020"),
        "bt470bg" | "smpte170m" | "fcc" => (YuvStandardMatrix::Bt601, "bt601"),
        "smpte240m" => (YuvStandardMatrix::Custom(0.212, 0.087), "smpte240m"),
        // Players go by the size where a file does not say.
        _ if width.min(height) > 576 || width.max(height) >= 1280 => {
            (YuvStandardMatrix::Bt709, "bt709")
        }
        _ => (YuvStandardMatrix::Bt601, "bt601"),
    };
    let is_full = stream.text("color_range") == "pc" || format.starts_with("yuvj");
    let has_alpha = stream.has_alpha_beside()
        || ["yuva", "gbrap", "rgba", "bgra", "argb", "abgr", "ya", "pal8"]
            .iter()
            .any(|it| format.starts_with(it));
    // A file may change its size halfway.
    let sized = format!("scale={width}:{height}");
    match format {
        _ if is_hdr => (Layout::Opaque, format!("{sized},{FROM_HDR}")),
        "yuv420p" | "yuvj420p" if !has_alpha => {
            let range = if is_full { YuvRange::Full } else { YuvRange::Limited };
            let kept =
                if is_full { "in_range=pc:out_range=pc" } else { "in_range=tv:out_range=tv" };
            (Layout::Yuv420(matrix, range), format!("{sized}:{kept},format={format}"))
        }
        _ => (
            if has_alpha { Layout::WithAlpha } else { Layout::Opaque },
            format!(
                "{sized}:in_color_matrix={name}:flags=bicubic+accurate_rnd+full_chroma_int,format=rgba"
            ),
        ),
    }
}

impl Frames {
    fn of(packets: &[Packet], tick: f64) -> Option<Frames> {
        let is_timed = packets.iter().all(|it| it.shown_at.is_some());
        let mut frames = Vec::with_capacity(packets.len());
        let mut next = 0;
        for packet in packets {
            let time = if is_timed { packet.shown_at } else { packet.decoded_at }.unwrap_or(next);
            next = time.saturating_add(packet.length);
            frames.push((time, packet.length, packet.is_key && is_timed));
        }
        frames.sort_by_key(|frame| frame.0);
        frames.dedup_by_key(|frame| frame.0);
        let &(last, length, _) = frames.last()?;
        let usual =
            frames.len().checked_sub(2).map_or(0, |before| last.saturating_sub(frames[before].0));
        let leans_back = |pair: &[Packet]| pair[0].is_key && pair[1].shown_at < pair[0].shown_at;
        Some(Frames {
            has_open_groups: packets.windows(2).any(leans_back),
            times: frames.iter().map(|frame| frame.0 as f64 * tick).collect(),
            end: (last as f64 + if length > 0 { length } else { usual } as f64) * tick,
            keys: (0..frames.len()).filter(|index| frames[*index].2).collect(),
        })
    }
}

impl Source for Movie {
    fn decoder(&self, first: usize) -> Fallible<Decoder> {
        let Frames { times, keys, end, .. } = &self.frames;
        // A seek without an index may land anywhere near.
        let margin = if self.is_indexed { -1e-4 } else { 2.0 };
        let key = self.key_before(first);
        let seek = (key > 0 && times[key] - margin > times[0])
            .then(|| format!("-noaccurate_seek -seek_timestamp 1 -ss {:.6}", times[key] - margin));
        let is_wary = self.is_wary.load(Ordering::Relaxed);
        let start =
            first.checked_sub(1).map_or(times[0] - 5e-4, |it| times[it].midpoint(times[first]));
        let trim = match times.get(first + 1) {
            _ if keys.is_empty() => format!("trim=start_frame={first},"),
            // If the first frame to come is a later one, this ends at once.
            Some(next) if seek.is_some() && !is_wary => format!(
                "trim=start={start:.6},setpts='if(lt(STARTT,{:.6}),PTS,({end}+2)/TB)',trim=end={},",
                times[first].midpoint(*next),
                end + 1.0
            ),
            _ => format!("trim=start={start:.6},"),
        };
        let strict = if self.is_indexed { "-xerror" } else { "" };
        let before = format!("{} {strict} {}", self.options, seek.unwrap_or_default());
        let (stream, filters) = (self.stream, &self.filters);
        let after = format!(
            "-map 0:{stream} -vf {trim}{filters} {} -f rawvideo pipe:1",
            every_frame_once()
        );
        let mut process = Process::reading("ffmpeg", &self.file, &before, &after)?;
        let (width, height) = (self.pixels.0 as usize, self.pixels.1 as usize);
        let length = match self.layout {
            Layout::Yuv420(..) => width * height + 2 * width.div_ceil(2) * height.div_ceil(2),
            Layout::Opaque | Layout::WithAlpha => width * height * 4,
        };
        let name = self.file.name().to_owned();
        Ok(Box::new(move || {
            let mut frame = vec![0; length];
            process.read_exact(&mut frame).map_err(|_| damaged(&name, &process.end().reason()))?;
            Ok(frame)
        }))
    }

    fn key_before(&self, frame: usize) -> usize {
        let keys = &self.frames.keys;
        let is_wary = self.is_wary.load(Ordering::Relaxed);
        let back = if is_wary { 3 } else { 1 + usize::from(self.frames.has_open_groups) };
        keys.partition_point(|key| *key <= frame).checked_sub(back).map_or(0, |at| keys[at])
    }

    fn take_more_care(&self) {
        self.is_wary.store(true, Ordering::Relaxed);
    }

    fn pixels(&self, raw: &[u8]) -> Fallible<Pixels> {
        let (width, height) = self.pixels;
        let (matrix, range) = match self.layout {
            Layout::Yuv420(matrix, range) => (matrix, range),
            Layout::Opaque => return Ok(Pixels::Opaque(raw.to_vec())),
            Layout::WithAlpha => return Ok(Pixels::Rgba(raw.to_vec())),
        };
        let (luma, chroma) = raw.split_at(width as usize * height as usize);
        let (blue, red) = chroma.split_at(chroma.len() / 2);
        let planes = YuvPlanarImage {
            y_plane: luma,
            y_stride: width,
            u_plane: blue,
            u_stride: width.div_ceil(2),
            v_plane: red,
            v_stride: width.div_ceil(2),
            width,
            height,
        };
        let mut rgba = vec![0; luma.len() * 4];
        yuv::yuv420_to_rgba(&planes, &mut rgba, width * 4, range, matrix)
            .map_err(|error| Diagnostic::error(format!("cannot convert a frame: {error}")))?;
        Ok(Pixels::Opaque(rgba))
    }
}

/// The option has had its present name since ffmpeg 5.1.
fn every_frame_once() -> &'static str {
    static IS_NEW: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        crate::media::ffmpeg::answer(&["-h", "long"]).contains("-fps_mode")
    });
    if *IS_NEW { "-fps_mode passthrough" } else { "-vsync passthrough" }
}

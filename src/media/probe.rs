//! What `ffprobe` tells of a file.

use std::io::{BufRead, BufReader, Read};

use serde_json::Value as Json;

use super::ffmpeg::Process;
use super::{check_frame_count, damaged};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limits;
use crate::io::files::LazyFile;

pub struct Probe(Json);

#[derive(Clone, Copy)]
pub struct Stream<'a>(&'a Json);

/// Times are in ticks of its stream.
pub struct Packet {
    pub shown_at: Option<i64>,
    pub decoded_at: Option<i64>,
    pub length: i64,
    pub is_key: bool,
}

fn has_a_stream(json: &Json) -> bool {
    let is_known = |it: &Json| it["pix_fmt"].is_string() || it["channels"].as_u64() > Some(0);
    json["streams"].as_array().is_some_and(|all| all.iter().any(is_known))
}

impl Probe {
    /// `kind` is as in "is not a video".
    pub fn of(file: &LazyFile, kind: &str) -> Fallible<Probe> {
        let mut process =
            Process::reading("ffprobe", file, "", "-show_streams -show_format -of json")?;
        let mut said = Vec::new();
        let _ = (&mut process).take(limits::STRING_BYTES as u64).read_to_end(&mut said);
        let ending = process.end();
        let name = file.name();
        match serde_json::from_slice::<Json>(&said) {
            Ok(json) if ending.failure.is_none() && has_a_stream(&json) => Ok(Probe(json)),
            _ if ending.said.contains("not on whitelist") => {
                Err(Diagnostic::error(format!("`{name}` is not {kind} that holds its own data"))
                    .help("a playlist would read other files; convert it to MP4, WebM or WAV"))
            }
            _ => Err(Diagnostic::error(format!("`{name}` is damaged, or is not {kind}"))
                .help(format!("`ffprobe` says: {}", ending.reason()))),
        }
    }

    /// The first, which is not a cover picture.
    pub fn stream(&self, kind: &str) -> Option<Stream<'_>> {
        let is_it = |it: &&Json| it["codec_type"] == kind && it["disposition"]["attached_pic"] != 1;
        self.0["streams"].as_array()?.iter().find(is_it).map(Stream)
    }

    pub fn duration(&self) -> Option<f64> {
        Stream(&self.0["format"]).number("duration")
    }

    /// Whether it lists its frames, so that a seek is exact, and a complaint means damage.
    pub fn is_indexed(&self) -> bool {
        let name = self.0["format"]["format_name"].as_str().unwrap_or_default();
        name.starts_with("mov") || name.starts_with("matroska")
    }

    /// In the order of the file, without those that an edit has cut, or that lean on what is not there.
    pub fn packets(&self, file: &LazyFile, stream: Stream) -> Fallible<Vec<Packet>> {
        let entries = "-show_entries packet=pts,dts,duration,flags -of csv=p=0";
        let options = format!("-select_streams {} {entries}", stream.index());
        let mut process = Process::reading("ffprobe", file, "", &options)?;
        let mut packets = Vec::new();
        let mut first_key = None;
        for line in BufReader::new(&mut process).lines().map_while(Result::ok) {
            let [shown_at, decoded_at, length, flags, ..] = Vec::from_iter(line.split(','))[..]
            else {
                continue;
            };
            let packet = Packet {
                shown_at: shown_at.parse().ok(),
                decoded_at: decoded_at.parse().ok(),
                length: length.parse().unwrap_or(0),
                is_key: flags.contains('K'),
            };
            if packet.is_key && first_key.is_none() {
                first_key = Some(packet.shown_at);
                packets.clear();
            }
            let is_early =
                packet.shown_at.zip(first_key.flatten()).is_some_and(|(it, key)| it < key);
            packets.extend((!flags.contains('D') && !is_early).then_some(packet));
            check_frame_count(file.name(), packets.len())?;
        }
        let ending = process.end();
        match ending.failure.is_some() || ending.is_cut_short() {
            true => Err(damaged(file.name(), &ending.reason())),
            false => Ok(packets),
        }
    }
}

impl<'a> Stream<'a> {
    pub fn index(self) -> u64 {
        self.0["index"].as_u64().unwrap_or(0)
    }

    pub fn text(self, key: &str) -> &'a str {
        self.0[key].as_str().unwrap_or_default()
    }

    /// It may be written as a fraction.
    pub fn number(self, key: &str) -> Option<f64> {
        let text = self.text(key);
        let (above, below) = text.split_once(['/', ':']).unwrap_or((text, "1"));
        let fraction = || Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?);
        self.0[key].as_f64().or_else(fraction).filter(|it| it.is_finite())
    }

    pub fn has_alpha_beside(self) -> bool {
        let tags = self.0["tags"].as_object().into_iter().flatten();
        tags.into_iter()
            .any(|(name, value)| name.eq_ignore_ascii_case("alpha_mode") && value == "1")
    }

    /// Whether it is stored on its side.
    pub fn is_turned(self) -> bool {
        let mut notes = self.0["side_data_list"].as_array().into_iter().flatten();
        let degrees = notes.find_map(|it| it["rotation"].as_f64()).unwrap_or(0.0);
        (degrees.abs() % 180.0 - 90.0).abs() < 1.0
    }
}

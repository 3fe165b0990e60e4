//! dotLottie 2: a zip archive of a manifest and one animation.

use std::io::{self, Seek, Write};

use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

const ID: &str = "animation";

/// `pieces` are those of the animation's JSON.
pub fn write(pieces: &[String], file: impl Write + Seek) -> io::Result<()> {
    let manifest = json!({
        "version": "2",
        "generator": concat!("anim ", env!("CARGO_PKG_VERSION")),
        "initial": { "animation": ID },
        "animations": [{ "id": ID }],
    });
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    let mut archive = ZipWriter::new(file);
    archive.start_file("manifest.json", options)?;
    archive.write_all(manifest.to_string().as_bytes())?;
    archive.start_file(format!("a/{ID}.json"), options)?;
    pieces.iter().try_for_each(|piece| archive.write_all(piece.as_bytes()))?;
    archive.finish()?;
    Ok(())
}

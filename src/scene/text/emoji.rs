//! Which characters are drawn as colour emoji, and the built-in font that has them.

use std::sync::LazyLock;

use unicode_properties::emoji::{EmojiStatus, UnicodeEmoji};
use usvg::FontData;

use super::file::Unpack;
use crate::base::parts::part;

const PACKED: &[u8] = include_bytes!("fonts/Twemoji.woff2");
const AS_TEXT: char = '\u{fe0e}';
const AS_EMOJI: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';

/// It is unpacked when the first emoji is met.
pub fn font() -> Option<FontData> {
    static FONT: LazyLock<Option<FontData>> = LazyLock::new(|| {
        let packed = part!(font_emoji, PACKED as &'static [u8]);
        let unpacked = part!(woff, wuff::decompress_woff2 as Unpack)(packed).ok()?;
        Some(FontData::new(unpacked, 0))
    });
    FONT.clone()
}

/// Whether Unicode has this grapheme shown as a picture, and not as a letter such as © or ↔.
pub fn is_emoji(grapheme: &str) -> bool {
    use EmojiStatus::*;
    let is_picture = |letter: char| {
        matches!(
            letter.emoji_status(),
            EmojiPresentation
                | EmojiPresentationAndModifierBase
                | EmojiPresentationAndEmojiComponent
                | EmojiPresentationAndModifierAndEmojiComponent
        )
    };
    grapheme.starts_with(UnicodeEmoji::is_emoji_char)
        && !grapheme.contains(AS_TEXT)
        && (grapheme.contains([AS_EMOJI, KEYCAP]) || grapheme.chars().any(is_picture))
}

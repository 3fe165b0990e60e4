//! The limits that turn a runaway script into a quick error. `docs/limits.md` lists them.

pub const SOURCE_BYTES: usize = 32 << 20;
pub const NESTING: usize = 256;
pub const CALL_DEPTH: usize = 2_000;
pub const SEQUENCE_ITEMS: usize = 10_000_000;
pub const STRING_BYTES: usize = 64 << 20;
pub const PICTURE_SIDE: u32 = 16_384;
pub const TIMELINE_KEYS: u64 = 10_000_000;
pub const TRIGGERS_AT_ONE_INSTANT: u64 = 1_000_000;
pub const TRIGGERS_WITHOUT_UNTIL: u64 = 10_000_000;
pub const EVALUATION_STEPS: u64 = 200_000_000;
pub const DATA_FILE_BYTES: usize = 256 << 20;
/// With those that short rows lack. A data file that writes each of its cells has fewer.
pub const TABLE_CELLS: u64 = 150_000_000;
/// The time that reading its markup takes grows with the square of its length.
pub const SUBTITLE_BYTES: usize = 20_000;
/// Past each of these three, what is not in use is read or decoded again when it is needed.
pub const KEPT_ASSET_FILE_BYTES: u64 = 32 << 20;
pub const ASSET_CACHE_BYTES: usize = 96 << 20;
pub const PIXEL_CACHE_BYTES: usize = 96 << 20;
pub const CLIP_FRAMES: usize = 10_000_000;
/// In all the frames of a GIF, an APNG or a WebP, which are decoded to learn their times.
pub const ANIMATED_PIXELS: u64 = 4_000_000_000;
/// Each is a process or a thread. Past this, one is closed for each that opens.
pub const OPEN_CLIPS: usize = 32;
/// Of the frames that are kept while a clip plays backward.
pub const REVERSED_CLIP_BYTES: usize = 96 << 20;
pub const VOICES: usize = 1_000_000;
pub const NODES_IN_A_FRAME: usize = 10_000_000;
/// Each draws what is in it twice.
pub const NESTED_SHADOWS: usize = 8;
pub const COMPUTED_PIXELS: u64 = 4_194_304;
pub const MESH_POINTS: usize = 250_000;
pub const TEXT_BYTES: usize = 1_000_000;
pub const FORMULA_BYTES: usize = 20_000;
/// A longer line gets no colours, since a grammar's patterns can take minutes over it.
pub const HIGHLIGHTED_LINE_BYTES: usize = 2_000;
pub const HIGHLIGHTING_CACHE_BYTES: usize = 32 << 20;
/// For WOFF2, wuff holds to the same by itself.
pub const UNPACKED_FONT_BYTES: u64 = 128 << 20;
pub const FONT_FILE_FACES: usize = 1_000;
pub const SVG_FIGURES: usize = 1_000_000;
pub const VECTOR_FRAMES: u64 = 1_000_000;
/// A scene is looked at 120 times a second, however few frames it has.
pub const VECTOR_HOURS: u32 = 12;
pub const VECTOR_BYTES: usize = 1 << 30;

/// Runs `work`, on a new stretch of stack if this one is nearly used up. Every recursion whose
/// depth a script decides passes through here.
#[cfg(not(anim_web))]
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    const HEADROOM: usize = if cfg!(debug_assertions) { 1 << 20 } else { 256 << 10 };
    stacker::maybe_grow(HEADROOM, 8 << 20, work)
}

/// For a library that recurses by itself.
#[cfg(not(anim_web))]
pub fn with_large_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(64 << 20, work)
}

/// A browser's stack cannot grow.
#[cfg(anim_web)]
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(anim_web)]
pub use with_stack as with_large_stack;

/// Whether a call may be made from so many others.
#[inline]
pub fn allows_call(depth: usize) -> bool {
    #[cfg(anim_web)]
    if depth >= 16 && depth.is_multiple_of(8) && !super::browser::has_stack() {
        return false;
    }
    depth < CALL_DEPTH
}

//! Replaces what Lottie cannot say with something that it can, and that looks the same.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::base::diagnostic::Fallible;
use crate::base::limits;
use crate::display::{Bitmap, Content, Effect, EncodedImage, Item, PixelSource, Pixels, Sampling};
use crate::export::{Format, still};

/// A pattern that comes to more shapes stays as it is, and is left out with a warning.
const MOST_TILED_SHAPES: usize = 50_000;
const LONGEST_ENLARGED_SIDE: u32 = 2048;
const MOST_ENLARGEMENT: u32 = 32;

pub struct StandIns {
    are_needed: bool,
    /// By the address of the original, which each keeps alive.
    enlarged: FxHashMap<usize, Arc<Bitmap>>,
}

/// Each pixel as a square of many, which stays hard however a player smooths it.
struct Enlarged {
    original: Arc<Bitmap>,
    factor: u32,
}

impl StandIns {
    pub fn for_format(format: Format) -> StandIns {
        StandIns { are_needed: format == Format::Lottie, enlarged: FxHashMap::default() }
    }

    pub fn put_in(&mut self, items: &mut [Item]) {
        if !self.are_needed {
            return;
        }
        for item in items {
            match &mut item.content {
                Content::Image(image) if image.sampling == Sampling::Nearest => {
                    let known = self.enlarged.entry(Arc::as_ptr(&image.bitmap).addr());
                    image.bitmap = known.or_insert_with(|| enlarged(&image.bitmap)).clone();
                }
                Content::Group(group) => limits::with_stack(|| {
                    self.put_in(&mut group.items);
                    group.mask.iter_mut().for_each(|mask| self.put_in(&mut mask.items));
                    if let Some(Effect::Tiles(tiles)) = group.effect
                        && let Some(each) = tiles
                            .laid_out(&group.items, MOST_TILED_SHAPES / leaves(&group.items).max(1))
                    {
                        group.items = each;
                        group.effect = None;
                    }
                }),
                Content::Image(_) | Content::Shape(_) => {}
            }
        }
    }
}

/// How many shapes and images there are.
fn leaves(items: &[Item]) -> usize {
    let count = |item: &Item| match &item.content {
        Content::Group(group) => limits::with_stack(|| leaves(&group.items)),
        Content::Image(_) | Content::Shape(_) => 1,
    };
    items.iter().map(count).sum()
}

fn enlarged(original: &Arc<Bitmap>) -> Arc<Bitmap> {
    let factor =
        (LONGEST_ENLARGED_SIDE / original.width.max(original.height)).min(MOST_ENLARGEMENT);
    if factor < 2 {
        return original.clone();
    }
    Arc::new(Bitmap {
        width: original.width * factor,
        height: original.height * factor,
        is_opaque: original.is_opaque,
        source: Box::new(Enlarged { original: original.clone(), factor }),
        prepared: OnceLock::new(),
    })
}

impl Enlarged {
    fn rgba(&self) -> Fallible<Vec<u8>> {
        let pixels: Vec<[u8; 4]> = match self.original.source.decode()? {
            Pixels::Rgb(bytes) => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&[red, green, blue]| [red, green, blue, 255])
                .collect(),
            Pixels::Rgba(bytes) => bytes.as_chunks().0.to_vec(),
        };
        let factor = self.factor as usize;
        let rows = pixels.chunks(self.original.width as usize).flat_map(|row| {
            row.iter().flat_map(|pixel| pixel.repeat(factor)).collect::<Vec<_>>().repeat(factor)
        });
        Ok(rows.collect())
    }
}

impl PixelSource for Enlarged {
    fn decode(&self) -> Fallible<Pixels> {
        self.rgba().map(Pixels::Rgba)
    }

    fn encode(&self) -> Fallible<EncodedImage> {
        let size = (self.original.width * self.factor, self.original.height * self.factor);
        let bytes = still::encode_straight(&self.rgba()?, size, png::Compression::Balanced)?;
        Ok(EncodedImage { media_type: "image/png", bytes: bytes.into() })
    }
}

//! Replaces what Lottie cannot say with something that it can, and that looks the same.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{derived, forms};
use crate::base::limits;
use crate::display::{Bitmap, Content, Effect, Item, Sampling};
use crate::export::Format;
use crate::motion::color::Color;

/// A pattern that comes to more shapes stays as it is, and is left out with a warning.
const MOST_TILED_SHAPES: usize = 50_000;
const LONGEST_ENLARGED_SIDE: u32 = 2048;
const MOST_ENLARGEMENT: u32 = 32;

pub struct StandIns {
    are_needed: bool,
    /// By the address of the original, which each keeps alive.
    enlarged: FxHashMap<usize, Arc<Bitmap>>,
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
                    if let Some(Effect::Adjust(adjustment)) = group.effect
                        && !has_images(&group.items)
                    {
                        recolor(&mut group.items, &adjustment.function());
                        group.effect = None;
                    }
                }),
                Content::Image(_) | Content::Shape(_) => {}
            }
        }
    }
}

fn has_images(items: &[Item]) -> bool {
    items.iter().any(|item| match &item.content {
        Content::Group(group) => limits::with_stack(|| has_images(&group.items)),
        Content::Image(_) => true,
        Content::Shape(_) => false,
    })
}

/// Changes each paint, in place of the picture that they make.
fn recolor(items: &mut [Item], change: &impl Fn([f32; 3]) -> [f32; 3]) {
    for item in items {
        match &mut item.content {
            Content::Group(group) => limits::with_stack(|| recolor(&mut group.items, change)),
            Content::Shape(shape) => {
                *shape = forms::recolored(shape, |Color([red, green, blue, alpha])| {
                    let [red, green, blue] = change([red, green, blue]);
                    Color([red, green, blue, alpha])
                })
            }
            Content::Image(_) => {}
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

/// Each pixel as a square of many, which stays hard however a player smooths it.
fn enlarged(original: &Arc<Bitmap>) -> Arc<Bitmap> {
    let factor =
        (LONGEST_ENLARGED_SIDE / original.width.max(original.height)).min(MOST_ENLARGEMENT);
    if factor < 2 {
        return original.clone();
    }
    let size = (original.width * factor, original.height * factor);
    let (width, factor) = (original.width as usize, factor as usize);
    derived::bitmap(original, size, move |pixels| {
        let widened = |row: &[[u8; 4]]| Vec::from_iter(row.iter().flat_map(|it| it.repeat(factor)));
        pixels.chunks(width).flat_map(|row| widened(row).repeat(factor)).collect()
    })
}

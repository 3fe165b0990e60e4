//! From a display list to pixels. `painter` can draw anything, through vello. `direct` draws most
//! things faster, caches what vello has drawn from frame to frame, and redraws only what changed.

mod blur;
mod canvas;
mod direct;
mod filters;
mod images;
mod layers;
mod painter;
mod paints;
mod polygon;
#[cfg(test)]
mod tests;
mod texel_cache;
mod texels;
mod tiles;

use kurbo::{Affine, Size};

pub use canvas::Canvas;
pub use images::LoadedImages;

use crate::base::diagnostic::Fallible;
use crate::base::memory::Meter;
use crate::base::parts::part;
use crate::display::{Content, Geometry, Item, Picture, Shape};
use direct::CommandList;
use painter::Painter;

/// Keeps its working memory from frame to frame. What it draws depends on that frame alone.
#[derive(Default)]
pub struct Rasterizer {
    direct: direct::Direct,
    painter: Option<Painter>,
    threads: usize,
    /// Those of the last frame, which the next one is likely to need.
    images: LoadedImages,
}

impl Rasterizer {
    /// One that shares each frame among this many threads. The default has only the caller's.
    pub fn on_threads(threads: usize) -> Rasterizer {
        Rasterizer { threads, ..Rasterizer::default() }
    }

    /// For frames that are wanted one at a time.
    pub fn on_all_cores() -> Rasterizer {
        Rasterizer::on_threads(cores())
    }

    /// Stretches `picture` over the whole canvas. It fails only if an image in view cannot be decoded,
    /// or if there is no memory for its effects or its edges.
    pub fn draw(&mut self, picture: &Picture, canvas: &mut Canvas) -> Fallible<()> {
        self.images = load_images(picture, canvas.size())?;
        let background = background_of(picture);
        let background = background.as_ref();
        let transform = stretch(picture.size, canvas.size());
        let list = self.direct.list(background, &picture.items, transform, canvas);
        Meter::default().take(list.as_ref().map_or(0, CommandList::edge_bytes))?;
        self.draw_listed(list, background, &picture.items, transform, canvas);
        Ok(())
    }

    /// For a part of a picture, whose images have been loaded.
    fn draw_items(&mut self, items: &[Item], transform: Affine, canvas: &mut Canvas) {
        let list = self.direct.list(None, items, transform, canvas);
        self.draw_listed(list, None, items, transform, canvas);
    }

    /// By the list, or through vello if there is none.
    fn draw_listed(
        &mut self,
        list: Option<CommandList>,
        background: Option<&Shape>,
        items: &[Item],
        transform: Affine,
        canvas: &mut Canvas,
    ) {
        if let Some(list) = list {
            return self.direct.draw(list, canvas, self.threads);
        }
        type Draw = fn(&mut Rasterizer, Option<&Shape>, &[Item], Affine, &mut Canvas);
        let draw = part!(vello, Rasterizer::draw_through_vello as Draw);
        draw(self, background, items, transform, canvas);
    }

    fn draw_through_vello(
        &mut self,
        background: Option<&Shape>,
        items: &[Item],
        transform: Affine,
        canvas: &mut Canvas,
    ) {
        let painter =
            self.painter.take().filter(|painter| painter.size() == (canvas.width, canvas.height));
        let painter = self
            .painter
            .insert(painter.unwrap_or_else(|| Painter::new(canvas.width, canvas.height)));
        if let Some(background) = background {
            painter.content(&Content::Shape(background.clone()), transform, 1.0);
        }
        painter.items(items, transform);
        painter.finish(canvas);
    }
}

/// More than eight would wait for memory, or for an encoder.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(8)
}

/// Decodes what drawing `picture` on a canvas of this size will need.
pub fn load_images(picture: &Picture, canvas: Size) -> Fallible<LoadedImages> {
    LoadedImages::of(&picture.items, stretch(picture.size, canvas), canvas.to_rect())
}

/// As `load_images`, for photos alone, and with no claim on the cache.
pub fn decode_photos(picture: &Picture, canvas: Size) {
    images::decode_photos(&picture.items, stretch(picture.size, canvas), canvas.to_rect());
}

/// Has each video in view read its frame. Threads that draw would ask for those out of order.
pub fn fetch_frames(picture: &Picture, canvas: Size) -> Fallible<()> {
    images::fetch(&picture.items, stretch(picture.size, canvas), canvas.to_rect())
}

fn stretch(from: Size, to: Size) -> Affine {
    Affine::scale_non_uniform(to.width / from.width, to.height / from.height)
}

/// It covers every pixel wholly.
fn background_of(picture: &Picture) -> Option<Shape> {
    let frame = Geometry::Rect(picture.size.to_rect().inflate(1.0, 1.0), 0.0);
    Some(Shape::filled(frame, picture.background.clone()?))
}

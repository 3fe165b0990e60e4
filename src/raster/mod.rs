//! From a display list to pixels.

mod blur;
mod layers;
mod paints;
mod painter;
mod polygon;

use kurbo::{Affine, Size};

use crate::picture::{Content, Geometry, Item, Picture, Shape};
use painter::Painter;

/// RGBA with premultiplied alpha, row by row.
#[derive(Clone, Default)]
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 4]>,
}

impl Canvas {
    pub fn new(width: usize, height: usize) -> Canvas {
        Canvas { width, height, pixels: vec![[0; 4]; width * height] }
    }

    pub fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    pub fn is_opaque(&self) -> bool {
        self.pixels.iter().fold(255, |all, pixel| all & pixel[3]) == 255
    }

    /// Its pixels with straight alpha.
    pub fn straight(&self) -> Vec<[u8; 4]> {
        let straight = |&pixel: &[u8; 4]| match u32::from(pixel[3]) {
            0 | 255 => pixel,
            alpha => {
                let channel = |index: usize| ((u32::from(pixel[index]) * 255 + alpha / 2) / alpha).min(255) as u8;
                [channel(0), channel(1), channel(2), pixel[3]]
            }
        };
        self.pixels.iter().map(straight).collect()
    }

    /// Lays it over white, for a format or a window that has no transparency.
    pub fn flatten(&mut self) {
        for pixel in &mut self.pixels {
            *pixel = pixel.map(|channel| channel.saturating_add(255 - pixel[3]));
        }
    }
}

/// Keeps its working memory from frame to frame. What it draws depends on that frame alone.
#[derive(Default)]
pub struct Rasterizer {
    painter: Option<Painter>,
}

impl Rasterizer {
    /// Stretches `picture` over the whole canvas.
    pub fn draw(&mut self, picture: &Picture, canvas: &mut Canvas) {
        let Size { width, height } = picture.size;
        let transform = Affine::scale_non_uniform(canvas.width as f64 / width, canvas.height as f64 / height);
        let painter = self.painter.take().filter(|painter| painter.size() == (canvas.width, canvas.height));
        let painter = self.painter.insert(painter.unwrap_or_else(|| Painter::new(canvas.width, canvas.height)));
        if let Some(background) = &picture.background {
            let everywhere = Geometry::Rect(picture.size.to_rect().inflate(1.0, 1.0), 0.0);
            painter.items(&[Item::piece(Content::Shape(Shape::filled(everywhere, background.clone())))], transform);
        }
        painter.items(&picture.items, transform);
        painter.finish(canvas);
    }
}

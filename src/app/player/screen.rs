//! Fits a scene into a window of any size, drawn at that size so that its edges stay sharp.

use kurbo::{Point, Rect, Size};

use super::hud::Panel;
use crate::display::Picture;
use crate::raster::{Canvas, Rasterizer};

const BORDER: u32 = 0x0015_161a;

#[derive(Default)]
pub struct Screen {
    /// `0RGB`, row by row.
    pub pixels: Vec<u32>,
    size: (usize, usize),
    rasterizer: Option<Rasterizer>,
    scene: Canvas,
    picture: Picture,
    is_scene_drawn: bool,
    panels: Vec<Panel>,
}

impl Screen {
    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    pub fn set_picture(&mut self, picture: Picture) {
        self.is_scene_drawn &= picture == self.picture;
        self.picture = picture;
    }

    pub fn window_size(&self) -> Size {
        Size::new(self.size.0 as f64, self.size.1 as f64)
    }

    pub fn resize(&mut self, size: (usize, usize)) {
        self.is_scene_drawn &= size == self.size;
        self.size = size;
    }

    /// Where the stage is in the window.
    fn viewport(&self) -> Rect {
        let window = self.window_size();
        let stage = self.picture.size.max(Size::new(1.0, 1.0));
        let size = (stage * (window.width / stage.width).min(window.height / stage.height))
            .round()
            .max(Size::new(1.0, 1.0));
        Rect::from_origin_size(((window - size).to_vec2() / 2.0).to_point().floor(), size)
    }

    /// To a hundredth of a pixel, which keeps recorded input short.
    pub fn to_stage(&self, point: Point) -> Point {
        let viewport = self.viewport();
        let stage = self.picture.size;
        let rounded = |length: f64| (length * 100.0).round() / 100.0;
        Point::new(
            rounded((point.x - viewport.x0) * stage.width / viewport.width()),
            rounded((point.y - viewport.y0) * stage.height / viewport.height()),
        )
    }

    /// Gives whether `pixels` has changed.
    pub fn compose(&mut self, panels: Vec<Panel>) -> bool {
        if self.is_scene_drawn && panels == self.panels {
            return false;
        }
        let viewport = self.viewport();
        if !std::mem::replace(&mut self.is_scene_drawn, true) {
            let width = viewport.width() as usize;
            let height = viewport.height() as usize;
            if (width, height) != (self.scene.width, self.scene.height) {
                self.scene = Canvas::new(width, height);
            }
            let rasterizer = self.rasterizer.get_or_insert_with(Rasterizer::on_all_cores);
            // The engine has loaded the images, and reported any that is damaged.
            let _ = rasterizer.draw(&self.picture, &mut self.scene);
        }
        self.pixels.resize(self.size.0 * self.size.1, BORDER);
        if viewport.size() != self.window_size() {
            self.pixels.fill(BORDER);
        }
        lay(
            &mut self.pixels,
            self.size,
            &self.scene,
            viewport.origin(),
            |_, [red, green, blue, alpha]| {
                let over_white = |channel: u8| channel.saturating_add(255 - alpha);
                u32::from_be_bytes([0, over_white(red), over_white(green), over_white(blue)])
            },
        );
        for (origin, picture) in &panels {
            let mut canvas = Canvas::new(
                (picture.size.width as usize).max(1),
                (picture.size.height as usize).max(1),
            );
            let _ = Rasterizer::default().draw(picture, &mut canvas);
            lay(&mut self.pixels, self.size, &canvas, *origin, |under, over| {
                let mixed = |channel: usize| {
                    over[channel].saturating_add(
                        (u32::from(under.to_be_bytes()[channel + 1]) * u32::from(255 - over[3])
                            / 255) as u8,
                    )
                };
                u32::from_be_bytes([0, mixed(0), mixed(1), mixed(2)])
            });
        }
        self.panels = panels;
        true
    }
}

fn lay(
    pixels: &mut [u32],
    (width, _): (usize, usize),
    canvas: &Canvas,
    origin: Point,
    mix: impl Fn(u32, [u8; 4]) -> u32,
) {
    let rows = pixels.chunks_exact_mut(width.max(1)).skip(origin.y as usize);
    for (row, source) in rows.zip(canvas.pixels().chunks_exact(canvas.width)) {
        row[(origin.x as usize).min(width)..]
            .iter_mut()
            .zip(source)
            .for_each(|(under, over)| *under = mix(*under, *over));
    }
}

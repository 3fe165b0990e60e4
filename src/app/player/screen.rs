//! Fits a scene into a window of any size, drawn at that size so that its edges stay sharp.

use fearless_simd::{Level, dispatch};
use kurbo::{Affine, Point, Rect, Size, Vec2};

use super::hud::Panel;
use crate::display::{Content, Item, Picture};
use crate::raster::{Canvas, Rasterizer};

const BORDER: u32 = 0x000f_1013;
const EDGE: u32 = 0x0032_363f;
/// Around the scene, while there are panels beside it.
const MAT: f64 = 12.0;

#[derive(Clone, Copy, Default)]
pub enum WindowSize {
    /// The Stage's own, or as near as the screen allows.
    #[default]
    Natural,
    Screen,
    Half,
}

impl WindowSize {
    pub fn next(self) -> WindowSize {
        match self {
            WindowSize::Natural => WindowSize::Screen,
            WindowSize::Screen => WindowSize::Half,
            WindowSize::Half => WindowSize::Natural,
        }
    }

    /// `room` is what the screen has for a window.
    #[cfg_attr(not(any(feature = "window", test)), expect(dead_code))]
    pub fn of(self, stage: Size, room: Size) -> Size {
        let natural = stage * (room.width / stage.width).min(room.height / stage.height).min(1.0);
        let size = match self {
            WindowSize::Natural => natural,
            WindowSize::Screen => room,
            WindowSize::Half => natural / 2.0,
        };
        size.round().max(Size::new(1.0, 1.0))
    }
}

#[derive(Default)]
pub struct Screen {
    /// `0RGB`, row by row.
    pub pixels: Vec<u32>,
    size: (usize, usize),
    rasterizer: Option<Rasterizer>,
    scene: Canvas,
    picture: Picture,
    is_scene_drawn: bool,
    /// Where the scene goes, if not in all of the window.
    area: Option<Rect>,
    panels: Vec<(Panel, Canvas)>,
}

impl Screen {
    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    /// Whether the scene must be drawn again.
    pub fn is_stale(&self) -> bool {
        !self.is_scene_drawn
    }

    pub fn set_picture(&mut self, picture: Picture) {
        self.is_scene_drawn &= picture == self.picture;
        self.picture = picture;
    }

    /// Moves an item of the picture, in the coordinates that it is placed in.
    pub fn shift_item(&mut self, id: u64, by: Vec2) {
        fn shift(items: &mut [Item], id: u64, by: Vec2) {
            for item in items {
                match &mut item.content {
                    _ if item.id == id => item.pose.position += by,
                    Content::Group(group) => shift(&mut group.items, id, by),
                    _ => {}
                }
            }
        }
        if by != Vec2::ZERO {
            shift(&mut self.picture.items, id, by);
            self.is_scene_drawn = false;
        }
    }

    pub fn place_scene(&mut self, area: Rect, has_mat: bool) {
        let area = Some(if has_mat { area.inflate(-MAT, -MAT) } else { area });
        self.is_scene_drawn &= std::mem::replace(&mut self.area, area) == area;
    }

    pub fn to_window(&self) -> Affine {
        let viewport = self.viewport();
        Affine::scale(viewport.width() / self.picture.size.width.max(1.0))
            .then_translate(viewport.origin().to_vec2())
    }

    pub fn window_size(&self) -> Size {
        Size::new(self.size.0 as f64, self.size.1 as f64)
    }

    pub fn resize(&mut self, size: (usize, usize)) {
        self.is_scene_drawn &= size == self.size;
        self.size = size;
    }

    /// Where the stage is in the window.
    pub fn viewport(&self) -> Rect {
        let area = self.area.unwrap_or(self.window_size().to_rect());
        let window = area.size();
        let stage = self.picture.size.max(Size::new(1.0, 1.0));
        let size = (stage * (window.width / stage.width).min(window.height / stage.height))
            .round()
            .max(Size::new(1.0, 1.0));
        Rect::from_origin_size((area.origin() + (window - size).to_vec2() / 2.0).floor(), size)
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
        if self.is_scene_drawn && panels.iter().eq(self.panels.iter().map(|(panel, _)| panel)) {
            return false;
        }
        let viewport = self.viewport();
        if !std::mem::replace(&mut self.is_scene_drawn, true) {
            let width = viewport.width() as usize;
            let height = viewport.height() as usize;
            if (width, height) != (self.scene.width, self.scene.height) {
                self.scene = Canvas::lasting(width, height);
            }
            let rasterizer = self.rasterizer.get_or_insert_with(Rasterizer::on_all_cores);
            // The engine has loaded the images, and reported any that is damaged.
            let _ = rasterizer.draw(&self.picture, &mut self.scene);
        }
        self.pixels.resize(self.size.0 * self.size.1, BORDER);
        if viewport.size() != self.window_size() {
            self.pixels.fill(BORDER);
            // A dark scene must not melt into what is around it.
            let edge = viewport.inflate(1.0, 1.0).intersect(self.window_size().to_rect()).abs();
            for row in self
                .pixels
                .chunks_exact_mut(self.size.0.max(1))
                .take(edge.y1 as usize)
                .skip(edge.y0 as usize)
            {
                row.iter_mut()
                    .take(edge.x1 as usize)
                    .skip(edge.x0 as usize)
                    .for_each(|pixel| *pixel = EDGE);
            }
        }
        lay(&mut self.pixels, self.size, &self.scene, viewport.origin(), |_, pixel| {
            // No channel is above its alpha, so no sum overflows.
            let pixel = u32::from_be_bytes(pixel);
            (pixel >> 8).wrapping_add((!pixel & 255) * 0x0001_0101)
        });
        let mut earlier = std::mem::take(&mut self.panels);
        for (origin, picture) in panels {
            let same = earlier.iter().position(|((_, known), _)| *known == picture);
            let canvas = same.map_or_else(|| drawn(&picture), |same| earlier.swap_remove(same).1);
            lay(&mut self.pixels, self.size, &canvas, origin, |under, over| {
                let mixed = |channel: usize| {
                    over[channel].saturating_add(
                        (u32::from(under.to_be_bytes()[channel + 1]) * u32::from(255 - over[3])
                            / 255) as u8,
                    )
                };
                u32::from_be_bytes([0, mixed(0), mixed(1), mixed(2)])
            });
            self.panels.push(((origin, picture), canvas));
        }
        true
    }
}

fn drawn(panel: &Picture) -> Canvas {
    let mut canvas =
        Canvas::new((panel.size.width as usize).max(1), (panel.size.height as usize).max(1));
    if panel.size.min_side() >= 1.0 {
        let _ = Rasterizer::default().draw(panel, &mut canvas);
    }
    canvas
}

fn lay(
    pixels: &mut [u32],
    (width, _): (usize, usize),
    canvas: &Canvas,
    origin: Point,
    mix: impl Fn(u32, [u8; 4]) -> u32,
) {
    let rows = pixels.chunks_exact_mut(width.max(1)).skip(origin.y as usize);
    dispatch!(Level::new(), _ => {
        for (row, source) in rows.zip(canvas.pixels().chunks_exact(canvas.width)) {
            for (under, over) in row[(origin.x as usize).min(width)..].iter_mut().zip(source) {
                *under = mix(*under, *over);
            }
        }
    });
}

//! Random pictures, with everything that a display list can hold.

use std::sync::{Arc, OnceLock};

use filtra::types::FilterFunction;
use kurbo::{Affine, BezPath, Cap, Join, Point, Rect, Size, Vec2};

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::display::{
    Adjustment, Bitmap, BlendMode, Clip, Content, Effect, EncodedImage, Filter, Geometry, Gradient,
    GradientForm, Group, Image, Item, Mask, Paint, Picture, PixelSource, Pixels, Pose, Sampling,
    Shape, Spread, Stroke, Tiles,
};
use crate::geometry::outline::{Letter, Outline};
use crate::motion::color::Color;
use crate::motion::noise::Random;

/// Not a whole number of chunks or bands.
pub const SIZE: Size = Size::new(101.0, 77.0);

pub const BLEND_MODES: [BlendMode; 16] = [
    BlendMode::Multiply,
    BlendMode::Screen,
    BlendMode::Overlay,
    BlendMode::Darken,
    BlendMode::Lighten,
    BlendMode::ColorDodge,
    BlendMode::ColorBurn,
    BlendMode::HardLight,
    BlendMode::SoftLight,
    BlendMode::Difference,
    BlendMode::Exclusion,
    BlendMode::Hue,
    BlendMode::Saturation,
    BlendMode::Color,
    BlendMode::Luminosity,
    BlendMode::Add,
];

pub struct Generator {
    random: Random,
    /// What texts are made of. They wind one way, as a font's do.
    forms: [Arc<Outline>; 4],
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        let forms = [
            Outline::default(),
            Outline::rect(Rect::new(0.0, -0.7, 0.6, -0.2), 0.0),
            Outline::ellipse(Vec2::new(0.2, 0.45)),
            Outline::star(5, 0.3, 0.1),
        ];
        Generator { random: Random::new(seed), forms: forms.map(Arc::new) }
    }

    pub fn upto(&mut self, most: f64) -> f64 {
        self.random.next() * most
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.upto(count.into()) < 1.0
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.upto(choices.len() as f64) as usize]
    }

    /// Up to `most` either way, across and down.
    pub fn offset(&mut self, most: f64) -> Vec2 {
        Vec2::new(self.upto(2.0) - 1.0, self.upto(2.0) - 1.0) * most
    }

    fn point(&mut self) -> Point {
        self.offset(50.0).to_point()
    }

    fn color(&mut self) -> Color {
        Color(
            [self.upto(1.0), self.upto(1.0), self.upto(1.0), self.upto(2.0).min(1.0)]
                .map(|channel| channel as f32),
        )
    }

    fn gradient(&mut self) -> Gradient {
        let start = self.point();
        let radius = 5.0 + self.upto(90.0);
        let way = Vec2::from_angle(self.upto(7.0)) * radius;
        let form = match self.upto(5.0) as u32 {
            0 | 1 => GradientForm::Linear { start, end: start + way },
            2 | 3 => {
                GradientForm::Radial { center: start, radius, focus: start, focus_radius: 0.0 }
            }
            _ => GradientForm::Radial {
                center: start,
                radius,
                focus: start + way * 0.6,
                focus_radius: self.one_of(&[0.0, radius * 0.2]),
            },
        };
        let offsets = self.one_of(&[&[0.0, 1.0][..], &[0.0, 0.4, 1.0], &[0.2, 0.8]]);
        Gradient {
            form,
            stops: offsets.iter().map(|&offset| (offset, self.color())).collect(),
            transform: if self.one_in(4) { self.pose(10.0).affine() } else { Affine::IDENTITY },
            spread: match self.one_in(3) {
                true => self.one_of(&[Spread::Repeat, Spread::Reflect]),
                false => Spread::Pad,
            },
        }
    }

    fn paint(&mut self) -> Paint {
        match self.one_in(5) {
            true => Paint::Gradient(Arc::new(self.gradient())),
            false => Paint::Color(self.color()),
        }
    }

    fn rect(&mut self) -> Rect {
        let size = self.one_of(&[3.0, 30.0, 60.0, 150.0]);
        Rect::from_center_size(self.offset(20.0).to_point(), (self.upto(size), self.upto(size)))
    }

    fn path(&mut self) -> BezPath {
        let is_curved = !self.one_in(3);
        let mut path = BezPath::new();
        for _ in 0..2 {
            path.move_to(self.point());
            match is_curved {
                true => path.curve_to(self.point(), self.point(), self.point()),
                false => path.line_to(self.point()),
            }
            path.line_to(self.point());
            if self.one_in(3) {
                path.close_path();
            }
        }
        path
    }

    fn text(&mut self) -> Geometry {
        let size = self.one_of(&[7.0, 16.5, 60.0]);
        let start = self.offset(30.0);
        // With enough spaces after it, it is drawn from stamps.
        let count = self.one_of(&[8, 500, 500]);
        let letter = |place: u32| Letter {
            form: self.forms[if place < 8 { (self.random.next() * 4.0) as usize } else { 0 }]
                .clone(),
            origin: start + Vec2::new(f64::from(place % 4) * 0.6, f64::from(place / 4)) * size,
            size,
        };
        Geometry::Path(Arc::new(Outline::of_letters((0..count).map(letter).collect())))
    }

    fn geometry(&mut self) -> Geometry {
        let rect = self.rect();
        match self.upto(7.0) as u32 {
            0 => Geometry::Ellipse(Vec2::splat(rect.width())),
            1 => Geometry::Ellipse(rect.size().to_vec2()),
            2 => Geometry::Rect(rect, 0.0),
            3 => Geometry::Rect(rect, self.upto(rect.size().min_side() / 2.0)),
            4 => self.text(),
            _ => Geometry::of(self.path()),
        }
    }

    fn stroke(&mut self) -> Stroke {
        let mut style = kurbo::Stroke::new(self.upto(9.0))
            .with_caps(self.one_of(&[Cap::Butt, Cap::Round, Cap::Square]))
            .with_join(self.one_of(&[Join::Bevel, Join::Miter, Join::Round]))
            .with_miter_limit(1.0 + self.upto(9.0));
        if self.one_in(3) {
            // The short ones are too fine to be drawn one by one.
            let longest = self.one_of(&[1e-9, 20.0, 20.0, 20.0]);
            let pattern = [self.upto(longest), self.upto(longest)];
            style = style.with_dashes(self.upto(30.0), pattern);
        }
        let trim = if self.one_in(3) { (self.upto(0.5), 1.0 - self.upto(0.5)) } else { (0.0, 1.0) };
        Stroke { paint: self.paint(), style, trim }
    }

    fn shape(&mut self) -> Shape {
        let stroke = self.one_in(3).then(|| Box::new(self.stroke()));
        Shape {
            fill: (stroke.is_none() || !self.one_in(3)).then(|| self.paint()),
            stroke,
            even_odd: self.one_in(2),
            ..Shape::bare(self.geometry())
        }
    }

    pub fn bitmap(&mut self, width: u32, height: u32) -> Bitmap {
        let is_opaque = self.one_in(3);
        let pixels = (0..width * height).map(|_| self.color());
        let pixels = pixels.flat_map(|it| if is_opaque { it.with_alpha(1.0) } else { it }.bytes());
        let source = Box::new(Pixels::Rgba(pixels.collect()));
        Bitmap { width, height, is_opaque, source, prepared: OnceLock::new() }
    }

    fn pose(&mut self, farthest: f64) -> Pose {
        let mut pose = Pose::at(self.offset(farthest));
        if self.one_in(3) {
            pose.rotate = self.upto(360.0);
        }
        if self.one_in(4) {
            pose.scale = Vec2::new(self.upto(4.0) - 2.0, self.upto(2.0));
        } else if self.one_in(6) {
            pose.scale = Vec2::splat(self.one_of(&[-1.0, 0.3, 1.7, 900.0]));
        }
        if self.one_in(8) {
            pose.skew = self.offset(40.0);
        }
        if self.one_in(8) {
            pose.pivot = self.offset(10.0);
        }
        pose
    }

    fn clip(&mut self) -> Clip {
        Clip {
            geometry: self.geometry(),
            pose: if self.one_in(2) { self.pose(20.0) } else { Pose::IDENTITY },
            even_odd: self.one_in(2),
        }
    }

    fn effect(&mut self) -> Effect {
        let widest = self.one_of(&[3.0, 3.0, 10.0, 50.0]);
        let blur = self.upto(widest);
        match self.upto(9.0) as u32 {
            0 | 1 => Effect::Blur(blur),
            2 => {
                let region = filtra::types::Rect::new(-30.0, -30.0, 60.0, 60.0);
                let steps =
                    [FilterFunction::Sepia(0.7), FilterFunction::Blur(self.upto(3.0) as f32)];
                let graph = filtra::types::Filter::from_functions(&steps, region);
                Effect::Filter(Arc::new(Filter { graph, markup: None, source_ink: None }))
            }
            3 => {
                let size = Size::new(1.0 + self.upto(30.0), 1.0 + self.upto(30.0));
                Effect::Tiles(Tiles { size, area: self.rect() })
            }
            4 => Effect::Adjust(Adjustment {
                brightness: self.upto(1.0),
                contrast: self.upto(1.0),
                saturation: self.upto(1.0),
                hue: self.upto(360.0),
            }),
            _ => Effect::Shadow { offset: self.offset(6.0), blur, color: self.color() },
        }
    }

    fn group(&mut self, depth: u32) -> Group {
        Group {
            items: self.children(depth),
            clip: self.one_in(3).then(|| self.clip()),
            effect: self.one_in(3).then(|| self.effect()),
            mask: self
                .one_in(5)
                .then(|| Mask { items: self.children(depth), by_luminance: self.one_in(2) }),
            blend: match self.upto(12.0) as u32 {
                0 => Some(BlendMode::Add),
                1..4 => Some(self.one_of(&BLEND_MODES)),
                _ => None,
            },
            is_isolated: self.one_in(12),
        }
    }

    fn children(&mut self, depth: u32) -> Vec<Item> {
        (0..self.one_of(&[1, 2, 3, 3])).map(|_| self.item_at(depth + 1)).collect()
    }

    fn item_at(&mut self, depth: u32) -> Item {
        let content = if depth < 2 && self.one_in(3) {
            Content::Group(Box::new(self.group(depth)))
        } else if self.one_in(7) {
            let (width, height) = (self.one_of(&[1, 3, 16, 45]), self.one_of(&[1, 5, 16]));
            Content::Image(Image {
                bitmap: Arc::new(self.bitmap(width, height)),
                rect: self.rect(),
                sampling: self.one_of(&[
                    Sampling::Nearest,
                    Sampling::Linear,
                    Sampling::Linear,
                    Sampling::Cubic,
                ]),
                origin: None,
            })
        } else {
            Content::Shape(self.shape())
        };
        let pose = self.pose(if depth == 0 { 50.0 } else { 25.0 });
        Item { opacity: self.upto(3.0).min(1.0) as f32, ..Item::posed(pose, content) }
    }

    /// A further one for the picture that it made last.
    pub fn item(&mut self) -> Item {
        let mut item = self.item_at(0);
        item.pose.position += SIZE.to_vec2() / 2.0;
        item
    }

    /// Each covers the canvas, with a paint that only vello has.
    pub fn too_many_sprites(&mut self) -> Vec<Item> {
        let gradient = Arc::new(Gradient { spread: Spread::Repeat, ..self.gradient() });
        let sheet = Shape::filled(Geometry::Rect(SIZE.to_rect(), 0.0), Paint::Gradient(gradient));
        vec![Item { opacity: 0.1, ..Item::piece(Content::Shape(sheet)) }; 7]
    }

    pub fn picture(&mut self) -> Picture {
        Picture {
            size: SIZE,
            background: (!self.one_in(4)).then(|| self.paint()),
            items: (0..4).map(|_| self.item()).collect(),
        }
    }
}

impl PixelSource for Pixels {
    fn decode(&self) -> Fallible<Pixels> {
        Ok(self.clone())
    }

    fn encode(&self) -> Fallible<EncodedImage> {
        Err(Diagnostic::error("the rasteriser never asks for a file"))
    }
}

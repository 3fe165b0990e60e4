//! Holds the direct paths to what vello draws, on random pictures.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Cap, Join, Point, Rect, Size, Vec2};

use super::{Canvas, Rasterizer};
use crate::display::{
    Clip, Content, Effect, Geometry, Gradient, GradientForm, Group, Item, Paint, Picture, Pose,
    Shape, Spread, Stroke,
};
use crate::motion::color::Color;
use crate::motion::noise::Random;

/// Not a whole number of chunks or bands.
const SIZE: Size = Size::new(101.0, 77.0);

struct Dice(Random);

impl Dice {
    fn upto(&mut self, most: f64) -> f64 {
        self.0.next() * most
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.upto(count.into()) < 1.0
    }

    fn point(&mut self) -> Point {
        Point::new(self.upto(120.0) - 60.0, self.upto(120.0) - 60.0)
    }

    fn color(&mut self) -> Color {
        Color(
            [self.upto(1.0), self.upto(1.0), self.upto(1.0), self.upto(2.0).min(1.0)]
                .map(|channel| channel as f32),
        )
    }

    fn paint(&mut self) -> Paint {
        if !self.one_in(6) {
            return Paint::Color(self.color());
        }
        let start = self.point();
        let end = self.point();
        let form = match self.one_in(2) {
            true => GradientForm::Linear { start, end },
            false => {
                GradientForm::Radial { center: start, radius: 5.0 + self.upto(90.0), focus: start }
            }
        };
        let stops = vec![(0.0, self.color()), (1.0, self.color())];
        Paint::Gradient(Arc::new(Gradient {
            form,
            stops,
            transform: Affine::IDENTITY,
            spread: Spread::Pad,
        }))
    }

    fn geometry(&mut self) -> Geometry {
        let size = [3.0, 30.0, 150.0][self.upto(3.0) as usize];
        let rect = Rect::from_origin_size(self.point(), (self.upto(size), self.upto(size)));
        match self.upto(5.0) as u32 {
            0 => Geometry::Ellipse(Vec2::splat(self.upto(size))),
            1 => Geometry::Ellipse(rect.size().to_vec2()),
            2 => Geometry::Rect(rect, 0.0),
            3 => Geometry::Rect(rect, self.upto(rect.size().min_side() / 2.0)),
            _ => {
                let mut path = BezPath::new();
                for _ in 0..2 {
                    path.move_to(self.point());
                    path.curve_to(self.point(), self.point(), self.point());
                    path.line_to(self.point());
                }
                Geometry::of(path)
            }
        }
    }

    fn item(&mut self, depth: u32) -> Item {
        let content = if depth < 2 && self.one_in(5) {
            let clip = self.one_in(3).then(|| Clip {
                geometry: self.geometry(),
                pose: Pose::IDENTITY,
                even_odd: false,
            });
            let effect = self.one_in(4).then(|| Effect::Shadow {
                offset: Vec2::new(3.0, 4.0),
                blur: self.upto(3.0),
                color: self.color(),
            });
            let effect = effect.or(self.one_in(8).then(|| Effect::Blur(self.upto(8.0))));
            Content::Group(Box::new(Group {
                items: (0..3).map(|_| self.item(depth + 1)).collect(),
                clip,
                effect,
                ..Group::default()
            }))
        } else {
            let style =
                kurbo::Stroke::new(self.upto(9.0)).with_caps(Cap::Round).with_join(Join::Round);
            let stroke =
                self.one_in(3).then(|| Box::new(Stroke { style, ..Stroke::new(self.paint()) }));
            Content::Shape(Shape {
                stroke,
                even_odd: self.one_in(2),
                ..Shape::filled(self.geometry(), self.paint())
            })
        };
        let rotate = if self.one_in(3) { self.upto(360.0) } else { 0.0 };
        let scale = if self.one_in(4) {
            Vec2::new(self.upto(4.0) - 2.0, self.upto(2.0))
        } else {
            Vec2::splat(if self.one_in(30) { 900.0 } else { 1.0 })
        };
        let pose = Pose {
            rotate,
            scale,
            ..Pose::at(self.point().to_vec2() + SIZE.to_vec2() * if depth == 0 { 0.5 } else { 0.0 })
        };
        Item { opacity: self.upto(3.0).min(1.0) as f32, ..Item::posed(pose, content) }
    }

    fn picture(&mut self) -> Picture {
        Picture {
            size: SIZE,
            background: (!self.one_in(4)).then(|| self.paint()),
            items: (0..4).map(|_| self.item(0)).collect(),
        }
    }
}

fn drawn(draw: impl FnOnce(&mut Rasterizer, &mut Canvas)) -> Canvas {
    let mut canvas = Canvas::new(SIZE.width as usize, SIZE.height as usize);
    draw(&mut Rasterizer::default(), &mut canvas);
    canvas
}

#[test]
fn the_direct_paths_draw_what_vello_draws() {
    for seed in 0..400 {
        let picture = Dice(Random::new(seed)).picture();
        let direct = drawn(|rasterizer, canvas| rasterizer.draw(&picture, canvas));
        let vello = drawn(|rasterizer, canvas| rasterizer.draw_through_vello(&picture, canvas));
        let misses: Vec<u8> =
            direct.bytes().iter().zip(vello.bytes()).map(|(a, b)| a.abs_diff(*b)).collect();
        // Each edge may be off by a few hundredths of a pixel, and several can meet in one.
        let worst = misses.iter().max();
        let visible = misses.iter().filter(|miss| **miss > 5).count();
        assert!(
            worst <= Some(&64) && visible < misses.len() / 50,
            "seed {seed}: {visible} bytes differ, by up to {worst:?}"
        );
    }
}

#[test]
fn a_frame_does_not_depend_on_the_frames_before_it() {
    let mut rasterizer = Rasterizer::default();
    let mut canvas = drawn(|_, _| {});
    let mut dice = Dice(Random::new(1));
    let mut picture = dice.picture();
    for frame in 0..1000 {
        let index = dice.upto(picture.items.len() as f64) as usize;
        match dice.upto(6.0) as u32 {
            _ if dice.one_in(40) => picture = dice.picture(),
            0 => picture.items.insert(index, dice.item(0)),
            1 if picture.items.len() > 1 => drop(picture.items.remove(index)),
            2 => picture.items.swap(index, 0),
            3 => picture.items[index].opacity = dice.upto(1.0) as f32,
            4 => picture.items[index].pose.scale *= 1.05,
            _ => picture.items[index].pose.position += dice.point().to_vec2() / 20.0,
        }
        rasterizer.draw(&picture, &mut canvas);
        assert!(
            canvas.bytes() == drawn(|fresh, canvas| fresh.draw(&picture, canvas)).bytes(),
            "frame {frame}"
        );
    }
}

#[test]
fn a_frame_does_not_depend_on_how_many_threads_draw_it() {
    let mut dice = Dice(Random::new(2));
    for round in 0..2 {
        let items = (0..300).map(|_| dice.item(0)).collect();
        let picture = Picture { items, ..dice.picture() };
        let [one, three] = [1, 3].map(|threads| {
            let mut canvas = Canvas::new(606, 462);
            Rasterizer::on_threads(threads).draw(&picture, &mut canvas);
            canvas
        });
        assert!(one.bytes() == three.bytes(), "round {round}");
    }
}

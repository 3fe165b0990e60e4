//! The smallest pictures on which the direct path and vello were found to differ, with right values.

use kurbo::{BezPath, Cap, Point, Rect, Size, Vec2};

use super::{drawn, drawn_through_vello};
use crate::display::{Clip, Content, Geometry, Group, Item, Paint, Picture, Pose, Shape, Stroke};
use crate::motion::color::Color;

const SIZE: Size = Size::new(32.0, 32.0);

fn picture_of(item: Item) -> Picture {
    Picture { size: SIZE, background: None, items: vec![item] }
}

/// Blue hides red, and the clip leaves half of the first pixel.
fn clipped_pair() -> Picture {
    let sheet = |color: [f32; 4]| {
        let geometry = Geometry::Rect(SIZE.to_rect(), 0.0);
        Item::piece(Content::Shape(Shape::filled(geometry, Paint::Color(Color(color)))))
    };
    let geometry = Geometry::Rect(Rect::new(0.5, 0.0, 8.0, 8.0), 0.0);
    let group = Group {
        items: vec![sheet([1.0, 0.0, 0.0, 1.0]), sheet([0.0, 0.0, 1.0, 1.0])],
        clip: Some(Clip { geometry, pose: Pose::IDENTITY, even_odd: false }),
        ..Group::default()
    };
    picture_of(Item::piece(Content::Group(Box::new(group))))
}

#[track_caller]
fn assert_near(found: [u8; 4], right: [u8; 4]) {
    let is_near = found.iter().zip(right).all(|(found, right)| found.abs_diff(right) <= 1);
    assert!(is_near, "{found:?} should be {right:?}");
}

#[test]
fn what_is_hidden_does_not_show_at_the_edge_of_a_clip() {
    let half_blue = [0, 0, 128, 128];
    assert_near(drawn(&clipped_pair()).pixels()[0], half_blue);
    assert_near(drawn_through_vello(&clipped_pair()).pixels()[0], half_blue);
}

#[test]
fn a_disc_is_near_its_true_coverage() {
    const SAMPLES: usize = 32;
    let center = Point::new(16.25, 16.19);
    // The formula strays most at 2, the smallest radius that a block may have.
    for (radius, most) in
        [(0.55, 13.0), (0.8, 13.0), (1.2, 13.0), (2.0, 17.0), (5.3, 13.0), (14.6, 13.0)]
    {
        let disc =
            Shape::filled(Geometry::Ellipse(Vec2::splat(radius)), Paint::Color(Color::BLACK));
        let picture = picture_of(Item::posed(Pose::at(center.to_vec2()), Content::Shape(disc)));
        let coverage = |pixel: usize| {
            let corner = Point::new((pixel % 32) as f64, (pixel / 32) as f64);
            let is_inside = |sample: &usize| {
                let cell = Vec2::new((sample % SAMPLES) as f64, (sample / SAMPLES) as f64);
                (corner + (cell + Vec2::splat(0.5)) / SAMPLES as f64).distance(center) < radius
            };
            (0..SAMPLES.pow(2)).filter(is_inside).count() as f64 / SAMPLES.pow(2) as f64
        };
        let canvases = [drawn(&picture), drawn_through_vello(&picture)];
        for pixel in 0..SIZE.area() as usize {
            let right = 255.0 * coverage(pixel);
            let found = canvases.each_ref().map(|canvas| f64::from(canvas.pixels()[pixel][3]));
            assert!(
                found.iter().all(|found| (found - right).abs() <= most),
                "radius {radius}, pixel {pixel}: {found:?} should be {right}"
            );
        }
    }
}

/// The two sides give up drawing single dashes at different sizes, and 0.0625 lies between those.
#[test]
fn caps_fill_the_gaps_between_fine_dashes() {
    for (cap, alpha) in [(Cap::Butt, 128), (Cap::Round, 255), (Cap::Square, 255)] {
        for dash in [0.0625, 0.001, 0.25] {
            let style = kurbo::Stroke::new(8.0).with_caps(cap).with_dashes(0.0, [dash / 1.01; 2]);
            let stroke = Stroke { style, ..Stroke::new(Paint::Color(Color::BLACK)) };
            let mut line = BezPath::new();
            line.move_to((0.0, 0.0));
            line.line_to((20.0, 0.0));
            let shape = Shape { stroke: Some(Box::new(stroke)), ..Shape::bare(Geometry::of(line)) };
            let pose = Pose { scale: Vec2::splat(1.01), ..Pose::IDENTITY };
            let picture = picture_of(Item::posed(pose, Content::Shape(shape)));
            let found = [drawn(&picture), drawn_through_vello(&picture)]
                .map(|canvas| canvas.pixels()[10][3]);
            assert!(
                found.iter().all(|found| found.abs_diff(alpha) <= 1),
                "{cap:?} caps on dashes of {dash}: {found:?} should be {alpha}"
            );
        }
    }
}

//! When an image is decoded, and into what.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use kurbo::{Rect, Size, Vec2};

use super::drawn;
use crate::base::diagnostic::Fallible;
use crate::display::{
    Bitmap, Content, EncodedImage, Image, Item, Picture, PixelSource, Pixels, Pose, Sampling,
};
use crate::motion::noise::Random;

const SIDE: u32 = 64;

/// How often a square of this side has been decoded.
struct Counted(Arc<AtomicUsize>, u32);

impl PixelSource for Counted {
    fn is_a_file(&self) -> bool {
        true
    }

    fn decode(&self) -> Fallible<Pixels> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Ok(Pixels::Rgb(vec![200; (self.1 * self.1 * 3) as usize]))
    }

    fn encode(&self) -> Fallible<EncodedImage> {
        unreachable!("drawing encodes nothing")
    }
}

fn bitmap(width: u32, height: u32, source: impl PixelSource + 'static) -> Arc<Bitmap> {
    let source = Box::new(source);
    Arc::new(Bitmap { width, height, is_opaque: true, source, prepared: OnceLock::new() })
}

fn picture(bitmap: &Arc<Bitmap>, rect: Rect, pose: Pose) -> Picture {
    let image = Image { bitmap: bitmap.clone(), rect, sampling: Sampling::Linear, origin: None };
    let items = vec![Item::posed(pose, Content::Image(image))];
    Picture { size: Size::new(SIDE.into(), SIDE.into()), background: None, items }
}

#[test]
fn an_image_is_decoded_once_in_view_and_again_only_when_more_detail_is_needed() {
    let count = Arc::new(AtomicUsize::new(0));
    let bitmap = bitmap(SIDE, SIDE, Counted(count.clone(), SIDE));
    // Each has a rasteriser of its own, as after a reload.
    let count_after = |x: f64, side: f64| {
        drawn(&picture(&bitmap, Rect::new(x, 0.0, x + side, side), Pose::at(Vec2::ZERO)));
        count.load(Ordering::Relaxed)
    };
    let places = [(99.0, 32.0), (0.0, 32.0), (5.0, 32.0), (0.0, 8.0), (0.0, 64.0), (0.0, 99.0)];
    assert_eq!(places.map(|(x, side)| count_after(x, side)), [0, 1, 1, 1, 2, 2]);
}

#[test]
fn a_zoom_into_a_large_image_does_not_decode_it_again() {
    let count = Arc::new(AtomicUsize::new(0));
    let bitmap = bitmap(2002, 2002, Counted(count.clone(), 2002));
    for side in [1000.0, 1100.0] {
        drawn(&picture(&bitmap, Rect::new(0.0, 0.0, side, side), Pose::at(Vec2::ZERO)));
    }
    assert_eq!(count.load(Ordering::Relaxed), 1);
}

#[test]
fn an_opaque_image_is_drawn_the_same_with_and_without_a_byte_for_alpha() {
    let mut random = Random::new(1);
    for round in 0..300 {
        let mut upto = |most: f64| random.next() * most;
        let (width, height) = (1 + upto(90.0) as u32, 1 + upto(40.0) as u32);
        let colors = Vec::from_iter((0..width * height).map(|_| [0; 3].map(|_| upto(256.0) as u8)));
        let opaque =
            Vec::from_iter(colors.iter().map(|&[red, green, blue]| [red, green, blue, 255]));
        let mut pose = Pose::at(Vec2::ZERO);
        if round % 3 > 0 {
            pose.position = Vec2::new(upto(64.0), upto(30.0));
            pose.scale = Vec2::new(upto(3.0) - 1.5, upto(2.0));
            pose.rotate = upto(360.0) * f64::from(round % 3 - 1);
        }
        let rect = Rect::new(0.0, 0.0, width.into(), height.into());
        let [three, four] = [Pixels::Rgb(colors.concat()), Pixels::Rgba(opaque.concat())]
            .map(|pixels| drawn(&picture(&bitmap(width, height, pixels), rect, pose)));
        assert!(three.pixels() == four.pixels(), "round {round}");
        if round % 3 == 0 {
            let seen = width.min(SIDE) as usize;
            let mut rows = three.pixels().chunks(SIDE as usize).zip(opaque.chunks(width as usize));
            assert!(rows.all(|(drawn, own)| drawn[..seen] == own[..seen]), "round {round}");
        }
    }
}

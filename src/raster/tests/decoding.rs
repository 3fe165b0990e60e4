//! When an image is decoded.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use kurbo::{Rect, Size};

use super::drawn;
use crate::base::diagnostic::Fallible;
use crate::display::{
    Bitmap, Content, EncodedImage, Image, Item, Picture, PixelSource, Pixels, Sampling,
};

const SIDE: u32 = 64;

struct Counted(Arc<AtomicUsize>);

impl PixelSource for Counted {
    fn decode(&self) -> Fallible<Pixels> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Ok(Pixels::Rgb(vec![200; (SIDE * SIDE * 3) as usize]))
    }

    fn encode(&self) -> Fallible<EncodedImage> {
        unreachable!("drawing encodes nothing")
    }
}

#[test]
fn an_image_is_decoded_once_in_view_and_again_only_when_more_detail_is_needed() {
    let count = Arc::new(AtomicUsize::new(0));
    let bitmap = Arc::new(Bitmap {
        width: SIDE,
        height: SIDE,
        is_opaque: true,
        source: Box::new(Counted(count.clone())),
        prepared: OnceLock::new(),
    });
    // Each has a rasteriser of its own, as after a reload.
    let count_after = |x: f64, side: f64| {
        let rect = Rect::new(x, 0.0, x + side, side);
        let image =
            Image { bitmap: bitmap.clone(), rect, sampling: Sampling::Linear, origin: None };
        let items = vec![Item::piece(Content::Image(image))];
        drawn(&Picture { size: Size::new(64.0, 64.0), background: None, items });
        count.load(Ordering::Relaxed)
    };
    let places = [(99.0, 32.0), (0.0, 32.0), (5.0, 32.0), (0.0, 8.0), (0.0, 64.0), (0.0, 99.0)];
    assert_eq!(places.map(|(x, side)| count_after(x, side)), [0, 1, 1, 1, 2, 2]);
}

//! Tests of drawing, and the ways of drawing that they share.

mod allowance;
mod blending;
mod census;
mod comparison;
mod decoding;
mod edges;
mod generator;
mod repeatability;

use super::{Canvas, Rasterizer};
use crate::display::Picture;

fn blank(picture: &Picture) -> Canvas {
    Canvas::new(picture.size.width as usize, picture.size.height as usize)
}

fn drawn(picture: &Picture) -> Canvas {
    let mut canvas = blank(picture);
    Rasterizer::default().draw(picture, &mut canvas).unwrap();
    canvas
}

fn drawn_through_vello(picture: &Picture) -> Canvas {
    let mut canvas = blank(picture);
    Rasterizer::default().draw_through_vello(
        super::background_of(picture).as_ref(),
        &picture.items,
        kurbo::Affine::IDENTITY,
        &mut canvas,
    );
    canvas
}

/// Only the direct path leaves its command list with the canvas.
fn took_direct_path(canvas: &Canvas) -> bool {
    canvas.shows.is_some()
}

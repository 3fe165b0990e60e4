//! Walks a display list, and hands its shapes to vello.

use kurbo::{Affine, BezPath, Rect};
use vello_cpu::peniko::{Extend, Fill, ImageQuality};
use vello_cpu::{PaintType, PixmapMut, RenderContext, RenderSettings, Resources};

use super::{Canvas, images, paints, polygon};
use crate::base::limits;
use crate::display::{Content, Geometry, Group, Image, Item, Sampling, Shape, any_blends};
use crate::geometry::stroking;

pub struct Painter {
    context: RenderContext,
    resources: Resources,
    pub view: Rect,
    lines: BezPath,
}

impl Painter {
    pub fn new(width: usize, height: usize) -> Painter {
        // Frames are drawn side by side instead, which scales better than vello's own threads.
        let settings = RenderSettings { num_threads: 0, ..RenderSettings::default() };
        let context = RenderContext::new_with(width as u16, height as u16, settings);
        Painter {
            context,
            resources: Resources::new(),
            view: Rect::new(0.0, 0.0, width as f64, height as f64),
            lines: BezPath::new(),
        }
    }

    pub fn size(&self) -> (usize, usize) {
        (self.view.width() as usize, self.view.height() as usize)
    }

    /// Replaces all of `canvas` with what has been painted, and starts afresh.
    pub fn finish(&mut self, canvas: &mut Canvas) {
        self.context.flush();
        if let Some(target) = PixmapMut::new(
            canvas.width as u16,
            canvas.height as u16,
            canvas.pixels_mut().as_flattened_mut(),
        ) {
            self.context.render(target, &mut self.resources);
        }
        self.context.reset();
        // Rounding in an image may leave a colour above its alpha.
        for pixel in canvas.pixels_mut() {
            *pixel = pixel.map(|channel| channel.min(pixel[3]));
        }
    }

    pub fn items(&mut self, items: &[Item], outer: Affine) {
        for item in items {
            if let Some(transform) = item.shown_with(outer) {
                self.content(&item.content, transform, item.opacity);
            }
        }
    }

    pub fn content(&mut self, content: &Content, transform: Affine, opacity: f32) {
        match content {
            Content::Group(group) => limits::with_stack(|| self.group(group, transform, opacity)),
            _ if !content.ink(transform).is_some_and(|ink| ink.overlaps(self.view)) => {}
            Content::Shape(shape) => self.shape(shape, transform, opacity),
            Content::Image(image) => self.faded(opacity, |this| this.image(image, transform)),
        }
    }

    fn faded(&mut self, opacity: f32, paint: impl FnOnce(&mut Self)) {
        if opacity == 1.0 {
            return paint(self);
        }
        self.in_layer(opacity, paint);
    }

    pub fn in_layer(&mut self, opacity: f32, paint: impl FnOnce(&mut Self)) {
        self.context.push_layer(None, None, Some(opacity), None, None);
        paint(self);
        self.context.pop_layer();
    }

    fn shape(&mut self, shape: &Shape, transform: Affine, opacity: f32) {
        if opacity < 1.0 && shape.fill.is_some() && shape.stroke.is_some() {
            return self.faded(opacity, |this| this.shape(shape, transform, 1.0));
        }
        let outline = shape.geometry.outline();
        if let Some(paint) = &shape.fill {
            let (brush, to_shape) = paints::brush(paint, opacity);
            self.fill(&outline.path, transform, shape.even_odd, brush, to_shape);
        }
        if let Some(stroke) = &shape.stroke {
            let (area, share) = stroking::expand(
                &outline,
                &stroke.style,
                stroke.trim,
                polygon::TOLERANCE / transform.spectral_norm(),
            );
            let (brush, to_shape) = paints::brush(&stroke.paint, opacity * share);
            self.fill(&area, transform, false, brush, to_shape);
        }
    }

    pub fn fill(
        &mut self,
        path: &BezPath,
        transform: Affine,
        even_odd: bool,
        brush: PaintType,
        brush_to_path: Affine,
    ) {
        self.trace(path, transform, even_odd);
        self.context.set_paint(brush);
        self.context.set_paint_transform(transform * brush_to_path);
        self.context.fill_path(&self.lines);
    }

    fn trace(&mut self, path: &BezPath, transform: Affine, even_odd: bool) {
        polygon::flatten(path, transform, self.view, &mut self.lines);
        self.context.set_fill_rule(if even_odd { Fill::EvenOdd } else { Fill::NonZero });
    }

    fn image(&mut self, image: &Image, transform: Affine) {
        // The rasteriser has loaded those in view already, and has reported any error.
        let pixmap = (image.rect.area() > 0.0).then(|| images::pixmap_for(image, transform));
        let Some(Ok(pixmap)) = pixmap else { return };
        let quality = match images::sampling(image, transform) {
            Sampling::Nearest => ImageQuality::Low,
            Sampling::Linear => ImageQuality::Medium,
            Sampling::Cubic => ImageQuality::High,
        };
        let to_rect = images::fit(image, pixmap.width().into(), pixmap.height().into());
        let brush = paints::image_brush(pixmap, quality, Extend::Pad);
        self.fill(
            &Geometry::Rect(image.rect, 0.0).outline().path,
            transform,
            false,
            brush,
            to_rect,
        );
    }

    fn group(&mut self, group: &Group, transform: Affine, opacity: f32) {
        let blend = group.blend.map(paints::blend_mode);
        let needs_layer =
            opacity < 1.0 || blend.is_some() || group.is_isolated || is_clipped_as_one(group);
        if let Some(clip) = &group.clip {
            self.trace(
                &clip.geometry.outline().path,
                transform * clip.pose.affine(),
                clip.even_odd,
            );
        }
        match (needs_layer, group.clip.is_some()) {
            (true, is_clipped) => self.context.push_layer(
                is_clipped.then_some(&self.lines),
                blend,
                Some(opacity),
                None,
                None,
            ),
            (false, true) => self.context.push_clip_path(&self.lines),
            (false, false) => {}
        }
        self.masked(group, transform);
        match (needs_layer, group.clip.is_some()) {
            (true, _) => self.context.pop_layer(),
            (false, true) => self.context.pop_clip(),
            (false, false) => {}
        }
    }
}

/// Without a layer vello clips each draw by itself, and hidden colours show at the clip's edge.
/// But a layer would keep a blend mode inside from what is behind the group.
fn is_clipped_as_one(group: &Group) -> bool {
    group.clip.is_some()
        && !is_one_draw(group)
        && (group.effect.is_some() || !any_blends(&group.items))
}

fn is_one_draw(group: &Group) -> bool {
    let [only] = &group.items[..] else { return false };
    group.effect.is_none()
        && match &only.content {
            Content::Shape(shape) => shape.fill.is_none() || shape.stroke.is_none(),
            Content::Image(..) => true,
            Content::Group(_) => false,
        }
}

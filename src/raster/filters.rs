//! The filters of SVG files. The items are drawn here, and filtra, which is resvg's engine, does the rest.

use filtra::cpu::{BufferPool, PixmapMut};
use filtra::types::Primitive;
use kurbo::{Affine, Rect, Size, Vec2};

use super::layers::{Region, affordable_share};
use super::painter::Painter;
use crate::base::parts::part;
use crate::display::{Filter, Item, axis_scales, with_primitives};

/// A filter that would need more is drawn smaller, and enlarged.
const MOST_BYTES: f64 = 200e6;

/// The source, the copy that is laid on the canvas, and the results that are kept at one time.
fn bytes_per_pixel(filter: &Filter) -> f64 {
    4.0 * (filter.graph.nodes().len() + 2).min(6) as f64
}

/// About what it takes to filter so many pixels.
pub fn bytes_for(filter: &Filter, pixels: Size) -> usize {
    (bytes_per_pixel(filter) * pixels.area()).min(MOST_BYTES) as usize
}

impl Painter {
    pub fn filtered(&mut self, filter: &Filter, items: &[Item], transform: Affine) {
        type Apply = fn(&mut Painter, &Filter, &[Item], Affine);
        part!(svg, Painter::apply_filter as Apply)(self, filter, items, transform);
    }

    /// A filter knows only scales, so any turn or skew is done to its result.
    fn apply_filter(&mut self, filter: &Filter, items: &[Item], transform: Affine) {
        let reach = filter.reach();
        let view = transform.inverse().transform_rect_bbox(self.view.inflate(2.0, 2.0));
        if !view.overlaps(filter.region()) {
            return;
        }
        let needed = view.inflate(reach, reach).intersect(filter.region());
        let sharp = axis_scales(transform);
        let pixels = Size::new(needed.width() * sharp.x, needed.height() * sharp.y);
        let share = (MOST_BYTES / bytes_per_pixel(filter) / pixels.area()).sqrt();
        let scale = sharp * affordable_share(pixels).min(share);
        let upright = Affine::scale_non_uniform(scale.x, scale.y);
        // Its pixels are the canvas's if they can be. Else they go with it, so that it does not shimmer.
        let (upright, rest) = match upright.with_translation(transform.translation()) == transform {
            true => (transform, Affine::IDENTITY),
            false => (upright, transform * upright.inverse()),
        };
        let Some(region) = Region::around(upright.transform_rect_bbox(needed), 1.0) else { return };
        let mut canvas = region.draw(upright, |painter, transform| painter.items(items, transform));
        let to_pixels = upright.then_translate(-region.rect.origin().to_vec2());
        let Vec2 { x, y } = to_pixels.translation();
        let width = canvas.width as u32;
        let height = canvas.height as u32;
        filtra::apply(
            &with_relief_in_pixels(&filter.graph, scale),
            PixmapMut::from_data(canvas.pixels_mut().as_flattened_mut(), width, height),
            &mut BufferPool::new(0),
            filtra::Transform::new(scale.x as f32, scale.y as f32, x as f32, y as f32),
            |items: &&Vec<Item>, subregion, rect, bytes| {
                let corner = Vec2::new(subregion.x.into(), subregion.y.into());
                let rect =
                    Rect::new(rect.x0.into(), rect.y0.into(), rect.x1.into(), rect.y1.into());
                if let Some(region) = Region::around(rect, 1.0) {
                    let drawn = region
                        .draw(to_pixels.pre_translate(corner), |painter, transform| {
                            painter.items(items, transform)
                        });
                    bytes.copy_from_slice(drawn.bytes());
                }
            },
        );
        self.lay(&canvas, region, rest);
    }
}

/// SVG leaves open over what distance the slope of a lit surface is taken. This makes it a pixel,
/// as in librsvg.
fn with_relief_in_pixels<I>(
    graph: &filtra::types::Filter<I>,
    scale: Vec2,
) -> filtra::types::Filter<&I> {
    let pixels_per_unit = (scale.x * scale.y).sqrt() as f32;
    with_primitives(&graph.as_ref(), |primitive| match primitive {
        Primitive::DiffuseLighting(light) => light.surface_scale /= pixels_per_unit,
        Primitive::SpecularLighting(light) => light.surface_scale /= pixels_per_unit,
        _ => {}
    })
}

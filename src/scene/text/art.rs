//! Colour glyphs, as display items whose lengths are in ems.

use std::sync::Arc;

use kurbo::{Affine, Point, Rect};
use skrifa::bitmap::{BitmapData, Origin};
use skrifa::color::{Brush, ColorPainter, ColorStop, CompositeMode, Extend, Transform};
use skrifa::instance::{LocationRef, Size};
use skrifa::raw::types::BoundingBox;
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::face::Face;
use crate::display::{
    BlendMode, Clip, Content, Geometry, Gradient, GradientForm, Group, Image, Item, Mask, Paint,
    Pose, Sampling, Shape, Spread,
};
use crate::motion::color::Color;
use crate::scene::bitmap::ImageFile;

/// In ems: beyond any glyph.
const EVERYWHERE: Rect = Rect::new(-4.0, -4.0, 4.0, 4.0);

pub fn of(face: &Face, font: &FontRef, glyph: GlyphId, location: LocationRef) -> Option<Vec<Item>> {
    let Some(layered) = font.color_glyphs().get(glyph) else { return bitmap(face, font, glyph) };
    let palettes = font.color_palettes();
    let colors = palettes.get(0).map(|palette| {
        let colors = palette.colors().iter();
        colors.map(|it| Color::from_bytes([it.red, it.green, it.blue, it.alpha])).collect()
    });
    let to_ems = Affine::FLIP_Y * Affine::scale(1.0 / face.units_per_em);
    let mut painter = Painter {
        face,
        palette: colors.unwrap_or_default(),
        to_ems,
        transforms: vec![to_ems],
        groups: vec![Group::default()],
    };
    layered.paint(location, &mut painter).ok()?;
    painter.groups.pop().map(|group| group.items)
}

fn bitmap(face: &Face, font: &FontRef, glyph: GlyphId) -> Option<Vec<Item>> {
    let found = font.bitmap_strikes().glyph_for_size(Size::unscaled(), glyph)?;
    let BitmapData::Png(bytes) = found.data else { return None };
    let bitmap = ImageFile::embedded(bytes, "a glyph").ok()?.bitmap;
    let per_em = f64::from(found.ppem_y.max(1.0));
    let size = bitmap.size() / per_em;
    let left =
        f64::from(found.bearing_x) / face.units_per_em + f64::from(found.inner_bearing_x) / per_em;
    let rise =
        f64::from(found.bearing_y) / face.units_per_em + f64::from(found.inner_bearing_y) / per_em;
    let top = match found.placement_origin {
        Origin::TopLeft => -rise,
        Origin::BottomLeft => -rise - size.height,
    };
    let rect = Rect::from_origin_size((left, top), size);
    let image = Image { bitmap, rect, sampling: Sampling::Linear, origin: None };
    Some(vec![Item::piece(Content::Image(image))])
}

struct Painter<'a> {
    face: &'a Face,
    palette: Vec<Color>,
    to_ems: Affine,
    /// From the font's units to ems; the last is in force.
    transforms: Vec<Affine>,
    /// The open clips and layers, inside the glyph itself.
    groups: Vec<Group>,
}

impl Painter<'_> {
    fn transform(&self) -> Affine {
        self.transforms.last().copied().unwrap_or(self.to_ems)
    }

    fn geometry_of(&self, glyph: GlyphId) -> Geometry {
        let path = self.face.outline(glyph.to_u32()).unwrap_or_default();
        Geometry::of(self.transform() * self.to_ems.inverse() * path)
    }

    fn add(&mut self, content: Content) {
        if let Some(group) = self.groups.last_mut() {
            group.items.push(Item::piece(content));
        }
    }

    fn open_clip(&mut self, geometry: Geometry) {
        let clip = Some(Clip { geometry, pose: Pose::IDENTITY, even_odd: false });
        self.groups.push(Group { clip, ..Group::default() });
    }

    fn close(&mut self) -> Option<Group> {
        (self.groups.len() > 1).then(|| self.groups.pop()).flatten()
    }

    fn color(&self, index: u16, alpha: f32) -> Color {
        let color = self.palette.get(usize::from(index)).copied().unwrap_or(Color::BLACK);
        color.with_alpha(color.alpha() * alpha)
    }

    fn paint(&self, brush: Brush, transform: Affine) -> Paint {
        let point = |it: skrifa::raw::types::Point<f32>| Point::new(it.x.into(), it.y.into());
        let first = |stops: &[ColorStop]| {
            Paint::Color(
                stops
                    .first()
                    .map_or(Color::TRANSPARENT, |it| self.color(it.palette_index, it.alpha)),
            )
        };
        let (form, stops, extend) = match brush {
            Brush::Solid { palette_index, alpha } => {
                return Paint::Color(self.color(palette_index, alpha));
            }
            Brush::SweepGradient { color_stops, .. } => return first(color_stops),
            Brush::LinearGradient { p0, p1, color_stops, extend } => {
                (GradientForm::Linear { start: point(p0), end: point(p1) }, color_stops, extend)
            }
            Brush::RadialGradient { c0, r0, c1, r1, color_stops, extend } => {
                let (radius, focus_radius) = (r1.max(0.0).into(), r0.max(0.0).into());
                (
                    GradientForm::Radial {
                        center: point(c1),
                        radius,
                        focus: point(c0),
                        focus_radius,
                    },
                    color_stops,
                    extend,
                )
            }
        };
        if stops.len() < 2 || !transform.determinant().is_normal() {
            return first(stops);
        }
        let stops =
            stops.iter().map(|it| (it.offset, self.color(it.palette_index, it.alpha))).collect();
        let spread = match extend {
            Extend::Repeat => Spread::Repeat,
            Extend::Reflect => Spread::Reflect,
            _ => Spread::Pad,
        };
        Paint::Gradient(Arc::new(Gradient { form, stops, transform, spread }))
    }
}

fn affine(it: Transform) -> Affine {
    Affine::new([it.xx, it.yx, it.xy, it.yy, it.dx, it.dy].map(f64::from))
}

impl ColorPainter for Painter<'_> {
    fn push_transform(&mut self, transform: Transform) {
        self.transforms.push(self.transform() * affine(transform));
    }

    fn pop_transform(&mut self) {
        self.transforms.pop();
    }

    fn push_clip_glyph(&mut self, glyph: GlyphId) {
        self.open_clip(self.geometry_of(glyph));
    }

    /// The box only says where the glyph's ink is.
    fn push_clip_box(&mut self, _: BoundingBox<f32>) {
        self.groups.push(Group::default());
    }

    fn pop_clip(&mut self) {
        self.close().into_iter().for_each(|group| self.add(Content::Group(Box::new(group))));
    }

    fn fill(&mut self, brush: Brush) {
        let paint = self.paint(brush, self.transform());
        self.add(Content::Shape(Shape::filled(Geometry::Rect(EVERYWHERE, 0.0), paint)));
    }

    fn fill_glyph(&mut self, glyph: GlyphId, brush_transform: Option<Transform>, brush: Brush) {
        let paint =
            self.paint(brush, self.transform() * brush_transform.map_or(Affine::IDENTITY, affine));
        self.add(Content::Shape(Shape::filled(self.geometry_of(glyph), paint)));
    }

    fn push_layer(&mut self, _: CompositeMode) {
        self.groups.push(Group::default());
    }

    /// Each composite is a layer that holds its backdrop, and then a layer with this mode.
    fn pop_layer_with_mode(&mut self, mode: CompositeMode) {
        let (Some(mut layer), Some(outer)) = (self.close(), self.groups.last_mut()) else { return };
        layer.blend = match mode {
            CompositeMode::Multiply => Some(BlendMode::Multiply),
            CompositeMode::Screen => Some(BlendMode::Screen),
            CompositeMode::Overlay => Some(BlendMode::Overlay),
            CompositeMode::SoftLight => Some(BlendMode::SoftLight),
            _ => None,
        };
        outer.is_isolated |= layer.blend.is_some();
        if mode == CompositeMode::SrcIn {
            layer.mask =
                Some(Mask { items: std::mem::take(&mut outer.items), by_luminance: false });
        }
        self.add(Content::Group(Box::new(layer)));
    }
}

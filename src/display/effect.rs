//! What a group can make of its items.

use std::sync::Arc;

use filtra::types::Primitive;
use kurbo::{Affine, Rect, Size, Vec2};

use super::{Adjustment, Clip, Content, Group, Item, Pose, ink_of, moved_by};
use crate::motion::color::Color;

#[derive(Clone, PartialEq)]
pub enum Effect {
    /// By its standard deviation.
    Blur(f64),
    Shadow {
        offset: Vec2,
        blur: f64,
        color: Color,
    },
    Adjust(Adjustment),
    Filter(Arc<Filter>),
    Tiles(Tiles),
}

/// One from an SVG file.
#[derive(Clone, PartialEq)]
pub struct Filter {
    /// With the items of each `feImage`.
    pub graph: filtra::types::Filter<Vec<Item>>,
    /// Its primitives as SVG elements. `None` if they refer to others.
    pub markup: Option<Arc<str>>,
    /// The ink that its region was made for.
    pub source_ink: Option<Rect>,
}

/// What the items draw between the origin and `size` is repeated all over `area`.
#[derive(Clone, Copy, PartialEq)]
pub struct Tiles {
    pub size: Size,
    pub area: Rect,
}

impl Effect {
    /// Whether the items are also drawn as they are, on top of what it makes of them.
    pub fn keeps_original(&self) -> bool {
        match self {
            Effect::Blur(_) | Effect::Adjust(_) | Effect::Filter(_) | Effect::Tiles(_) => false,
            Effect::Shadow { .. } => true,
        }
    }

    pub(super) fn ink(&self, items: &[Item], transform: Affine) -> Option<Rect> {
        let own = match self {
            Effect::Blur(_) | Effect::Shadow { .. } | Effect::Adjust(_) => {
                ink_of(items, transform)?
            }
            Effect::Filter(_) | Effect::Tiles(_) => Rect::ZERO,
        };
        Some(self.spread(own, transform))
    }

    /// From where the items' ink can reach `view`. Both are after `transform`. `None` is anywhere.
    pub fn sources(&self, view: Rect, transform: Affine) -> Option<Rect> {
        let reach = match self {
            Effect::Blur(blur) => 3.0 * blur,
            Effect::Shadow { offset, blur, .. } => 3.0 * blur + offset.hypot(),
            Effect::Adjust(_) => 0.0,
            Effect::Filter(filter) => filter.reach(),
            Effect::Tiles(_) => return None,
        };
        // A wide blur is drawn on a coarse grid, which reaches further.
        let reach = 1.5 * reach * transform.spectral_norm() + 4.0;
        Some(view.inflate(reach, reach))
    }

    /// Where its ink can be, if that of the items is in `own`. Both are after `transform`.
    pub fn spread(&self, own: Rect, transform: Affine) -> Rect {
        let [a, b, c, d, ..] = transform.as_coeffs();
        let blurred =
            |ink: Rect, blur: f64| ink.inflate(3.0 * blur * a.hypot(c), 3.0 * blur * b.hypot(d));
        match *self {
            Effect::Blur(blur) => blurred(own, blur),
            Effect::Shadow { offset, blur, .. } => {
                own.union(blurred(own + moved_by(transform, offset), blur))
            }
            Effect::Adjust(_) => own,
            Effect::Filter(ref filter) => transform.transform_rect_bbox(filter.region()),
            Effect::Tiles(tiles) => transform.transform_rect_bbox(tiles.area),
        }
    }
}

impl Filter {
    /// Nothing outside this is read or drawn.
    pub fn region(&self) -> Rect {
        let filtra::types::Rect { x, y, width, height } = self.graph.region;
        Rect::from_origin_size((f64::from(x), f64::from(y)), (width.into(), height.into()))
    }

    /// From how far away a pixel may depend on another.
    pub fn reach(&self) -> f64 {
        let reach = |primitive: &Primitive<Vec<Item>>| match primitive {
            Primitive::GaussianBlur(it) => 3.0 * it.std_dev_x.max(it.std_dev_y),
            Primitive::DropShadow(it) => 3.0 * it.std_dev_x.max(it.std_dev_y) + it.dx.hypot(it.dy),
            Primitive::Offset(it) => it.dx.hypot(it.dy),
            Primitive::Morphology(it) => it.radius_x.max(it.radius_y),
            Primitive::DisplacementMap(it) => it.scale.abs(),
            Primitive::ConvolveMatrix(it) => it.order_x.max(it.order_y) as f32,
            Primitive::Tile(_) => f32::MAX,
            _ => 0.0,
        };
        self.graph.nodes().iter().map(|node| f64::from(reach(&node.primitive).max(0.0))).sum()
    }

    /// A script may move a part out of the region. That then grows by as much as the ink has.
    pub fn follow(self: &mut Arc<Filter>, items: &[Item]) {
        let Some((before, now)) = self.source_ink.zip(ink_of(items, Affine::IDENTITY)) else {
            return;
        };
        if !before.inflate(1e-6, 1e-6).contains_rect(now) {
            let region = self.region() + (before.union(now) - before);
            let [x, y, width, height] =
                [region.x0, region.y0, region.width(), region.height()].map(|it| it as f32);
            Arc::make_mut(self).graph.region = filtra::types::Rect { x, y, width, height };
        }
    }
}

/// `graph` with each primitive changed.
pub fn with_primitives<I: Clone>(
    graph: &filtra::types::Filter<I>,
    mut change: impl FnMut(&mut Primitive<I>),
) -> filtra::types::Filter<I> {
    let mut changed = filtra::types::Filter::new(graph.region);
    for mut node in graph.nodes().iter().cloned() {
        change(&mut node.primitive);
        changed.push(node);
    }
    changed
}

impl Tiles {
    /// The same picture as a clipped copy of `items` for each tile. `None` if that is more than `most`.
    pub fn laid_out(&self, items: &[Item], most: usize) -> Option<Vec<Item>> {
        let indices = |from: f64, to: f64, step: f64| {
            (from / step + 1e-4).floor() as i32..(to / step - 1e-4).ceil() as i32
        };
        let columns = indices(self.area.x0, self.area.x1, self.size.width);
        let rows = indices(self.area.y0, self.area.y1, self.size.height);
        if columns.len().max(1).saturating_mul(rows.len()) > most {
            return None;
        }
        let clip = Some(Clip::rect(self.size.to_rect()));
        let tile = Group { items: items.to_vec(), clip, ..Group::default() };
        let tile_at = |column: i32, row: i32| {
            let corner =
                Vec2::new(f64::from(column) * self.size.width, f64::from(row) * self.size.height);
            Item::posed(Pose::at(corner), Content::Group(Box::new(tile.clone())))
        };
        Some(rows.flat_map(|row| columns.clone().map(move |column| tile_at(column, row))).collect())
    }
}

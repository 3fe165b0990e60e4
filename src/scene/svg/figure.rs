//! An SVG as a tree of figures, all in the coordinates of the whole drawing, so that moving a part
//! by 10 means the same however deep in transformed groups it lies.

use std::sync::Arc;

use kurbo::{Affine, Rect, Size, Vec2};
use rustc_hash::FxHashMap;
use usvg::filtra_types::Primitive;

use super::convert::{affine, blend, outline, paint, pen, rect};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::{limits, number};
use crate::display::{
    self, Bitmap, Clip, Content, Effect, Geometry, Group, Item, Mask, Pose, Shape,
};
use crate::motion::color::Color;
use crate::scene::assets::Asset;
use crate::scene::bitmap;
use crate::scene::style::check_shadow_around;

pub struct Drawing {
    pub size: Size,
    /// Each after its children, so the last is the root.
    pub figures: Vec<Figure>,
    /// What the file asks for, and does not get.
    pub left_out: Vec<String>,
    bitmaps: FxHashMap<usize, Arc<Bitmap>>,
    made: usize,
}

pub struct Figure {
    pub id: String,
    pub bounds: Option<Rect>,
    /// A group's items are left out here, and are its `children`.
    pub item: Item,
    pub children: Vec<usize>,
    pub parent: Option<usize>,
    /// Whether `parts` lists it: a shape, a text or an image.
    pub is_part: bool,
}

impl Drawing {
    pub fn new(tree: &usvg::Tree, left_out: Vec<String>) -> Fallible<Drawing> {
        let size = Size::new(tree.size().width().into(), tree.size().height().into());
        let mut drawing =
            Drawing { size, figures: Vec::new(), left_out, bitmaps: FxHashMap::default(), made: 0 };
        drawing.group(tree.root(), tree.root().id(), Affine::IDENTITY)?;
        drawing.left_out.sort();
        drawing.left_out.dedup();
        Ok(drawing)
    }

    /// Roughly.
    pub fn size_in_bytes(&self) -> usize {
        let outline = |figure: &Figure| match &figure.item.content {
            Content::Shape(shape) => size_of_val(shape.geometry.outline().path.elements()),
            Content::Image(..) | Content::Group(_) => 0,
        };
        let bitmaps = self.bitmaps.values().map(|bitmap| bitmap.bytes());
        self.made * size_of::<Figure>()
            + self.figures.iter().map(outline).chain(bitmaps).sum::<usize>()
    }

    fn add(&mut self, id: &str, item: Item, children: Vec<usize>) -> Fallible<usize> {
        self.made += 1;
        if self.made > limits::SVG_FIGURES {
            return Err(Diagnostic::error(format!(
                "this SVG is over the limit of {} shapes",
                number::grouped(limits::SVG_FIGURES as u64)
            )));
        }
        let bounds = match &item.content {
            Content::Shape(shape) => {
                Some(item.pose.affine().transform_rect_bbox(shape.geometry.bounds()))
            }
            Content::Image(_, rect) => Some(item.pose.affine().transform_rect_bbox(*rect)),
            Content::Group(_) => children
                .iter()
                .filter_map(|&child| self.figures[child].bounds)
                .reduce(|all, one| all.union(one)),
        };
        let is_part = !matches!(item.content, Content::Group(_));
        let index = self.figures.len();
        children.iter().for_each(|&child| self.figures[child].parent = Some(index));
        self.figures.push(Figure { id: id.into(), bounds, item, children, parent: None, is_part });
        Ok(index)
    }

    fn group(&mut self, group: &usvg::Group, id: &str, outer: Affine) -> Fallible<usize> {
        let transform = outer * affine(group.transform());
        let mut children = Vec::new();
        for node in group.children() {
            children.extend(limits::with_stack(|| self.node(node, transform))?);
        }
        let mut look = Group {
            blend: blend(group.blend_mode()),
            effect: self.effect(group, transform),
            ..Group::default()
        };
        if look.effect.is_some_and(Effect::keeps_original) {
            check_shadow_around(&Vec::from_iter(children.iter().map(|&child| self.whole(child))))?;
        }
        let mut masks = Vec::new();
        for clip in std::iter::successors(group.clip_path(), |clip| clip.clip_path()) {
            let items = self.fixed(clip.root(), transform * affine(clip.transform()))?;
            match (only_shape(&items), &look.clip) {
                (Some(clip), None) => look.clip = Some(clip),
                _ => masks.push(Mask { items, by_luminance: false }),
            }
        }
        for mask in std::iter::successors(group.mask(), |mask| mask.mask()) {
            let region = Geometry::Rect(rect(mask.rect()), 0.0);
            let clip = Some(Clip { geometry: region, pose: transform.into(), even_odd: false });
            let clipped =
                Group { items: self.fixed(mask.root(), transform)?, clip, ..Group::default() };
            masks.push(Mask {
                items: vec![Item::piece(Content::Group(Box::new(clipped)))],
                by_luminance: mask.kind() == usvg::MaskType::Luminance,
            });
        }
        // One mask hides what any of them hides.
        look.mask = masks.into_iter().reduce(|first, next| {
            let masked = Group { items: next.items, mask: Some(first), ..Group::default() };
            Mask {
                items: vec![Item::piece(Content::Group(Box::new(masked)))],
                by_luminance: next.by_luminance,
            }
        });
        self.add(
            id,
            Item { opacity: group.opacity().get(), ..Item::piece(Content::Group(Box::new(look))) },
            children,
        )
    }

    fn node(&mut self, node: &usvg::Node, transform: Affine) -> Fallible<Option<usize>> {
        Ok(Some(match node {
            usvg::Node::Group(group) => self.group(group, group.id(), transform)?,
            usvg::Node::Path(path) if path.is_visible() => self.path(path, transform)?,
            usvg::Node::Image(image) if image.is_visible() => self.image(image, transform)?,
            usvg::Node::Text(text) => {
                let figure = self.group(text.flattened(), text.id(), transform)?;
                self.figures[figure].is_part = true;
                figure
            }
            _ => return Ok(None),
        }))
    }

    /// Figures that no script can reach, such as those of a mask.
    fn fixed(&mut self, root: &usvg::Group, transform: Affine) -> Fallible<Vec<Item>> {
        let first = self.figures.len();
        let root = self.group(root, "", transform)?;
        let item = self.whole(root);
        self.figures.truncate(first);
        Ok(vec![item])
    }

    fn whole(&self, index: usize) -> Item {
        let mut item = self.figures[index].item.clone();
        if let Content::Group(group) = &mut item.content {
            group.items =
                self.figures[index].children.iter().map(|&child| self.whole(child)).collect();
        }
        item
    }

    fn path(&mut self, path: &usvg::Path, transform: Affine) -> Fallible<usize> {
        let [a, b, c, d, ..] = transform.as_coeffs();
        let keeps_angles = (a * c + b * d).abs() + (a.hypot(b).powi(2) - c.hypot(d).powi(2)).abs()
            < 1e-6 * transform.determinant().abs();
        // A stretched stroke needs its transform.
        let (baked, pose) = if keeps_angles || path.stroke().is_none() {
            (transform, Pose::IDENTITY)
        } else {
            (Affine::IDENTITY, transform.into())
        };
        let mut shape = Shape::bare(Geometry::of(baked * outline(path.data())));
        shape.even_odd = path.fill().is_some_and(|fill| fill.rule() == usvg::FillRule::EvenOdd);
        shape.fill = path.fill().and_then(|fill| paint(fill.paint(), fill.opacity().get(), baked));
        shape.stroke = path.stroke().and_then(|stroke| {
            Some(Box::new(pen(
                stroke,
                paint(stroke.paint(), stroke.opacity().get(), baked)?,
                baked,
            )))
        });
        if let Some(usvg::Paint::Pattern(_)) = path.stroke().map(usvg::Stroke::paint) {
            self.left_out.push("a stroke with a pattern".into());
        }
        let mut layers = Vec::new();
        if let Some((usvg::Paint::Pattern(pattern), opacity)) =
            path.fill().map(|fill| (fill.paint(), fill.opacity().get()))
        {
            let clip = Clip { geometry: shape.geometry.clone(), pose, even_odd: shape.even_odd };
            let tiles = Group {
                items: self.tiles(pattern, path, transform)?,
                clip: Some(clip),
                ..Group::default()
            };
            layers.push(Item { opacity, ..Item::piece(Content::Group(Box::new(tiles))) });
        } else if path.paint_order() == usvg::PaintOrder::StrokeAndFill
            && shape.fill.is_some()
            && shape.stroke.is_some()
        {
            layers.push(Item::posed(pose, Content::Shape(Shape { fill: None, ..shape.clone() })));
            shape.stroke = None;
        }
        let item = Item::posed(pose, Content::Shape(shape));
        if layers.is_empty() {
            return self.add(path.id(), item, Vec::new());
        }
        let children = vec![self.add("", item, Vec::new())?];
        let figure = self.add(path.id(), Item::piece(Content::group(layers)), children)?;
        self.figures[figure].is_part = true;
        Ok(figure)
    }

    /// Figma writes each picture as a pattern of one tile.
    fn tiles(
        &mut self,
        pattern: &usvg::Pattern,
        path: &usvg::Path,
        transform: Affine,
    ) -> Fallible<Vec<Item>> {
        let tile = rect(pattern.rect());
        let to_user = affine(pattern.transform());
        let covered = to_user
            .inverse()
            .transform_rect_bbox(kurbo::Shape::bounding_box(&outline(path.data())))
            - tile.origin().to_vec2();
        let count = |from: f64, to: f64, step: f64| {
            (from / step + 1e-4).floor() as i32..(to / step - 1e-4).ceil() as i32
        };
        let columns = count(covered.x0, covered.x1, tile.width());
        let rows = count(covered.y0, covered.y1, tile.height());
        if columns.len().saturating_mul(rows.len()) > 10_000 {
            self.left_out.push("a pattern of more than 10,000 tiles".into());
            return Ok(Vec::new());
        }
        let clip = Clip {
            geometry: Geometry::Rect(tile.size().to_rect(), 0.0),
            pose: Pose::IDENTITY,
            even_odd: false,
        };
        let before = self.made;
        let one = Content::Group(Box::new(Group {
            items: self.fixed(pattern.root(), Affine::IDENTITY)?,
            clip: Some(clip),
            ..Group::default()
        }));
        self.made += (self.made - before) * columns.len() * rows.len();
        let corners = rows.flat_map(|row| {
            columns.clone().map(move |column| {
                Vec2::new(
                    tile.x0 + f64::from(column) * tile.width(),
                    tile.y0 + f64::from(row) * tile.height(),
                )
            })
        });
        let fits = self.made <= limits::SVG_FIGURES;
        Ok(corners
            .filter(|_| fits)
            .map(|corner| {
                Item::posed((transform * to_user * Affine::translate(corner)).into(), one.clone())
            })
            .collect())
    }

    fn image(&mut self, image: &usvg::Image, transform: Affine) -> Fallible<usize> {
        use usvg::ImageKind::*;
        let bytes = match image.kind() {
            SVG(tree) => return self.group(tree.root(), image.id(), transform),
            PNG(bytes) | JPEG(bytes) | WEBP(bytes) | GIF(bytes) => bytes,
        };
        let bitmap = match self.bitmaps.get(&Arc::as_ptr(bytes).addr()) {
            Some(known) => known.clone(),
            None => Arc::new(bitmap::decode(bytes, "an image in the SVG")?),
        };
        self.bitmaps.insert(Arc::as_ptr(bytes).addr(), bitmap.clone());
        let frame = Rect::new(0.0, 0.0, image.size().width().into(), image.size().height().into());
        self.add(
            image.id(),
            Item::posed(transform.into(), Content::Image(bitmap, frame)),
            Vec::new(),
        )
    }

    /// A blur or a drop shadow, as one primitive or as the chain that Inkscape or Figma writes.
    fn effect(&mut self, group: &usvg::Group, transform: Affine) -> Option<Effect> {
        let mut blur = 0.0;
        let mut offset = None;
        let mut color = None;
        let mut is_known = group.filters().len() == 1;
        let tint = |color: &usvg::filtra_types::Color, opacity: f32| {
            Some(Color::new([color.r, color.g, color.b, color.a * opacity]))
        };
        for node in group.filters().first()?.nodes() {
            match &node.primitive {
                Primitive::GaussianBlur(it) => blur = (it.std_dev_x + it.std_dev_y) / 2.0,
                Primitive::Offset(it) => is_known &= offset.replace((it.dx, it.dy)).is_none(),
                Primitive::DropShadow(it) => {
                    blur = (it.std_dev_x + it.std_dev_y) / 2.0;
                    offset = Some((it.dx, it.dy));
                    color = tint(&it.color, it.opacity);
                }
                Primitive::Flood(it) => color = tint(&it.color, it.opacity),
                Primitive::ColorMatrix(usvg::filtra_types::ColorMatrix::Matrix(m))
                    if m[..4].iter().all(|n| *n == 0.0) =>
                {
                    color = Some(Color::new([m[4], m[9], m[14], m[18]]))
                }
                Primitive::Composite(it) => {
                    is_known &= !matches!(
                        it.operator,
                        usvg::filtra_types::CompositeOperator::Arithmetic { .. }
                    )
                }
                Primitive::Blend(_) | Primitive::Merge { .. } => {}
                _ => is_known = false,
            }
        }
        let blur = f64::from(blur) * display::magnification(transform);
        match (offset, color.filter(|color| color.alpha() > 0.0)) {
            _ if !is_known => {
                self.left_out.push("a filter that is neither a blur nor a drop shadow".into());
                None
            }
            (None, None) => Some(Effect::Blur(blur)),
            (offset, color) => {
                let (x, y) = offset.unwrap_or_default();
                Some(Effect::Shadow {
                    offset: display::moved_by(transform, Vec2::new(x.into(), y.into())),
                    blur,
                    color: color.unwrap_or(Color::BLACK),
                })
            }
        }
    }
}

fn only_shape(items: &[Item]) -> Option<Clip> {
    match items {
        [Item { content: Content::Shape(shape), pose, .. }] => {
            Some(Clip { geometry: shape.geometry.clone(), pose: *pose, even_odd: shape.even_odd })
        }
        [Item { content: Content::Group(group), .. }]
            if group.clip.is_none() && group.mask.is_none() =>
        {
            only_shape(&group.items)
        }
        _ => None,
    }
}

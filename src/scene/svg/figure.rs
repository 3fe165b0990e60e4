//! An SVG as a tree of figures, all in the coordinates of the whole drawing, so that moving a part
//! by 10 means the same however deep in transformed groups it lies.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use kurbo::{Affine, Rect, Size};
use rustc_hash::{FxHashMap, FxHashSet};

use super::convert::{affine, blend, outline, paint, pen, rect, sampling};
use super::filters::{self, Markups};
use super::growth::over_the_limit;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::{limits, number};
use crate::display::{
    Clip, Content, Effect, Filter, Geometry, Group, Image, Item, Mask, Paint, Pose, Shape, Tiles,
    ink_of,
};
use crate::motion::color::Color;
use crate::scene::assets::Asset;
use crate::scene::bitmap::ImageFile;

const MOST_PROBLEMS: usize = 8;

pub struct Drawing {
    pub size: Size,
    /// Each after its children, so the last is the root.
    pub figures: Vec<Figure>,
    /// What the file asks for and does not get, each as what follows its name in a sentence.
    pub problems: Vec<String>,
    /// By a hash of their bytes. `None` if they are damaged.
    images: FxHashMap<u64, Option<Arc<ImageFile>>>,
    /// Those hashes, by the address of the bytes.
    hashes: FxHashMap<usize, u64>,
    markups: Markups,
    made: usize,
    /// How many of those have a blend mode.
    blended: usize,
    /// Around the figure that is being made. Each is a level of nesting.
    open_filters: usize,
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
    /// It shares the images that it has in common with `earlier`.
    pub fn new(
        tree: &usvg::Tree,
        problems: Vec<String>,
        earlier: Option<&Drawing>,
    ) -> Fallible<Drawing> {
        let mut drawing = Drawing {
            size: Size::new(tree.size().width().into(), tree.size().height().into()),
            figures: Vec::new(),
            problems,
            images: earlier.map(|it| it.images.clone()).unwrap_or_default(),
            hashes: FxHashMap::default(),
            markups: filters::markups(tree),
            made: 0,
            blended: 0,
            open_filters: 0,
        };
        drawing.group(tree.root(), tree.root().id(), Affine::IDENTITY)?;
        let mut seen = FxHashSet::default();
        drawing.problems.retain(|problem| seen.insert(problem.clone()));
        if let Some(more @ 2..) = drawing.problems.len().checked_sub(MOST_PROBLEMS) {
            drawing.problems.truncate(MOST_PROBLEMS);
            drawing.problems.push(format!("has {more} more things that are not drawn as written"));
        }
        Ok(drawing)
    }

    /// Roughly.
    pub fn size_in_bytes(&self) -> usize {
        let outline = |figure: &Figure| match &figure.item.content {
            Content::Shape(shape) => size_of_val(shape.geometry.outline().path.elements()),
            Content::Image(..) | Content::Group(_) => 0,
        };
        let bitmaps = self.images.values().flatten().map(|image| image.bytes());
        self.made * size_of::<Figure>()
            + self.figures.iter().map(outline).chain(bitmaps).sum::<usize>()
    }

    fn add(&mut self, id: &str, item: Item, children: Vec<usize>) -> Fallible<usize> {
        self.made += 1;
        if self.made > limits::SVG_FIGURES {
            return Err(over_the_limit(format!(
                "{} shapes",
                number::grouped(limits::SVG_FIGURES as u64)
            )));
        }
        let bounds = match &item.content {
            Content::Shape(shape) => {
                Some(item.pose.affine().transform_rect_bbox(shape.geometry.bounds()))
            }
            Content::Image(image) => Some(item.pose.affine().transform_rect_bbox(image.rect)),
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
        let blended_before = self.blended;
        self.open_filters += group.filters().len();
        if self.open_filters > limits::NESTING {
            return Err(over_the_limit(format!("{} filters on one shape", limits::NESTING)));
        }
        let mut children = Vec::new();
        for node in group.children() {
            children.extend(limits::with_stack(|| self.node(node, transform))?);
        }
        self.open_filters -= group.filters().len();
        let mut look = Group {
            blend: blend(group.blend_mode()),
            is_isolated: group.should_isolate() && self.blended > blended_before,
            ..Group::default()
        };
        self.blended += usize::from(look.blend.is_some());
        for filter in group.filters() {
            children = vec![self.filtered(children, filter, transform)?];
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
            usvg::Node::Image(image) if image.is_visible() => return self.image(image, transform),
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
            let children = self.figures[index].children.iter();
            limits::with_stack(|| group.items.extend(children.map(|&child| self.whole(child))));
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
        let mut fill = None;
        if let Some(own) = path.fill() {
            let clip =
                Some(Clip { geometry: shape.geometry.clone(), pose, even_odd: shape.even_odd });
            let look = Group { clip, ..Group::default() };
            fill = self.patterned(look, own.paint(), own.opacity().get(), path, transform)?;
        }
        let mut stroke = None;
        if let Some(own) = path.stroke().filter(|_| shape.stroke.is_none()) {
            let pen = Some(Box::new(pen(own, Paint::Color(Color::WHITE), baked)));
            let ink = Content::Shape(Shape { fill: None, stroke: pen, ..shape.clone() });
            let mask = Some(Mask { items: vec![Item::posed(pose, ink)], by_luminance: false });
            let look = Group { mask, ..Group::default() };
            stroke = self.patterned(look, own.paint(), own.opacity().get(), path, transform)?;
        }
        let is_stroke_first = path.paint_order() == usvg::PaintOrder::StrokeAndFill;
        if is_stroke_first && path.fill().is_some() && shape.stroke.is_some() {
            let alone = Shape { fill: None, stroke: shape.stroke.take(), ..shape.clone() };
            stroke =
                Some(Item::piece(Content::group(vec![Item::posed(pose, Content::Shape(alone))])));
        }
        let item = Item::posed(pose, Content::Shape(shape));
        if fill.is_none() && stroke.is_none() {
            return self.add(path.id(), item, Vec::new());
        }
        let layers =
            if is_stroke_first { [stroke, fill, Some(item)] } else { [fill, Some(item), stroke] };
        let children = layers.into_iter().flatten().map(|layer| self.add("", layer, Vec::new()));
        let children = children.collect::<Fallible<_>>()?;
        let figure = self.add(path.id(), Item::piece(Content::group(Vec::new())), children)?;
        self.figures[figure].is_part = true;
        Ok(figure)
    }

    /// `look` with the tiles that cover `path`, if `paint` is a pattern.
    fn patterned(
        &mut self,
        look: Group,
        paint: &usvg::Paint,
        opacity: f32,
        path: &usvg::Path,
        transform: Affine,
    ) -> Fallible<Option<Item>> {
        let usvg::Paint::Pattern(pattern) = paint else { return Ok(None) };
        let tile = rect(pattern.rect());
        let to_user = affine(pattern.transform()).pre_translate(tile.origin().to_vec2());
        let Some(ink) = path.stroke_bounding_box() else { return Ok(None) };
        let ink =
            Rect::new(ink.left().into(), ink.top().into(), ink.right().into(), ink.bottom().into());
        let tiles = Tiles { size: tile.size(), area: to_user.inverse().transform_rect_bbox(ink) };
        let items = self.fixed(pattern.root(), Affine::IDENTITY)?;
        // Figma writes each picture as a pattern of one tile.
        let tiled = match tiles.laid_out(&items, 1) {
            Some(items) => Group { items, ..Group::default() },
            None => {
                // The edge is for `look` to draw.
                let area = tiles.area.inflate(tile.width(), tile.height());
                Group {
                    items,
                    effect: Some(Effect::Tiles(Tiles { area, ..tiles })),
                    ..Group::default()
                }
            }
        };
        let items =
            vec![Item::posed((transform * to_user).into(), Content::Group(Box::new(tiled)))];
        Ok(Some(Item { opacity, ..Item::piece(Content::Group(Box::new(Group { items, ..look }))) }))
    }

    fn image(&mut self, image: &usvg::Image, transform: Affine) -> Fallible<Option<usize>> {
        use usvg::ImageKind::*;
        let frame = Rect::new(0.0, 0.0, image.size().width().into(), image.size().height().into());
        let bytes = match image.kind() {
            SVG(tree) => {
                self.markups.extend(filters::markups(tree));
                let children = vec![self.group(tree.root(), "", transform)?];
                let clip = Some(Clip { pose: transform.into(), ..Clip::rect(frame) });
                let page = Content::Group(Box::new(Group { clip, ..Group::default() }));
                return self.add(image.id(), Item::piece(page), children).map(Some);
            }
            PNG(bytes) | JPEG(bytes) | WEBP(bytes) | GIF(bytes) => bytes,
        };
        let hash = self.hashes.entry(Arc::as_ptr(bytes).addr());
        let hash =
            *hash.or_insert_with(|| BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes));
        let file = self.images.entry(hash).or_insert_with(|| {
            let file = ImageFile::embedded(bytes, "image");
            let file = file.and_then(|file| file.check_pixels().map(|()| file));
            let faults = file.as_ref().map_or_else(std::slice::from_ref, |file| &file.warnings);
            let described =
                |fault: &Diagnostic| fault.message.replace("`image`", "has an image that");
            self.problems.extend(faults.iter().map(described));
            file.ok().map(Arc::new)
        });
        let Some(bitmap) = file.as_ref().map(|file| file.bitmap.clone()) else { return Ok(None) };
        let own =
            Image { bitmap, rect: frame, sampling: sampling(image.rendering_mode()), origin: None };
        self.add(image.id(), Item::posed(transform.into(), Content::Image(own)), Vec::new())
            .map(Some)
    }

    /// A filter works in the coordinates of its element, so the children are taken there and back.
    fn filtered(
        &mut self,
        children: Vec<usize>,
        filter: &Arc<usvg::filter::Filter>,
        transform: Affine,
    ) -> Fallible<usize> {
        let source = Item::posed(transform.inverse().into(), Content::group(Vec::new()));
        let source = self.add("", source, children)?;
        let graph =
            filters::checked(usvg::filtra_types::Filter::as_ref(filter), &mut self.problems);
        let filter = Filter {
            graph: graph.try_map_images(|root| self.fixed(root, Affine::IDENTITY))?,
            markup: self.markups.get(&Arc::as_ptr(filter).addr()).cloned(),
            source_ink: ink_of(&[self.whole(source)], Affine::IDENTITY),
        };
        let look = Group { effect: Some(Effect::Filter(Arc::new(filter))), ..Group::default() };
        self.add("", Item::posed(transform.into(), Content::Group(Box::new(look))), vec![source])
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

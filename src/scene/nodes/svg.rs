//! The Svg node, and its parts.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use kurbo::{Affine, BezPath, Rect, Vec2};
use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Diagnostic, Fallible, listed};
use crate::base::{limits, suggestions};
use crate::catalog::attribute::{attributes, optional};
use crate::catalog::{Attr, Attribute, BaseType, Class, ClassInfo};
use crate::display::{Clip, Content, Effect, Geometry, Group, Item, Pose, Shape};
use crate::motion::color::Color;
use crate::scene::attributes::{FROM_FILE, SRC};
use crate::scene::descriptor::read_in;
use crate::scene::descriptor::{
    Behavior, Descriptor, Extras, Getter, Leaf, Node, PiecePair, Pivot, Sizing, Validation,
    computed, describe,
};
use crate::scene::outlines::cache;
use crate::scene::svg::{self, Drawing};
use crate::scene::{Reader, style};
use crate::value::{Store, Value};

attributes! {
    SVG_PARTS = computed("parts", BaseType::Class(Class(&PART)).sequence(), &Getter::Always(read_in!(svg, svg_parts as Value)),
        "Its shapes, texts and images, in drawing order.");
    COLOR = optional("color", BaseType::Color, "What the file's `currentColor` is, and the fill of what has none: the colour of an icon.");
    ID = computed("id", BaseType::String.one(), &Getter::Always(part_id), "Its `id` in the file.");
}

/// A constant could not name the class that it is in.
static INNER_PARTS: Attribute = computed(
    "parts",
    BaseType::Class(Class(&PART)).sequence(),
    &Getter::Always(read_in!(svg, inner_parts as Value)),
    "The shapes inside it, if it is a group.",
)
.numbered(ID.index + 1);

pub static SVG: ClassInfo = describe(&Descriptor {
    name: "Svg",
    doc: "An SVG drawing whose top left is `(x, y)`.",
    example: "Svg { src: \"logo.svg\", width: 200 }",
    attributes: &[&[SVG_PARTS], FROM_FILE, &[COLOR]],
    validation: Some(Validation { reads: FROM_FILE, check: read_in!(svg, check as ()) }),
    behavior: Behavior::Node(Node::Leaf(Leaf {
        pivot: Pivot::Center,
        frame: read_in!(svg, svg_box as Rect),
        content: read_in!(svg, svg as Content),
        extras: Extras {
            sizing: Sizing::Frame,
            changed_pieces: Some(changed_parts),
            ..Extras::NONE
        },
    })),
});

pub static PART: ClassInfo = describe(&Descriptor {
    name: "Part",
    doc: "A piece of an Svg, from `parts` or `find`. Its `(x, y)` is an offset, in the file's units.",
    example: "Svg { src: \"logo.svg\" }.parts[0].opacity = 0.5",
    attributes: &[&[ID, &INNER_PARTS]],
    validation: None,
    behavior: Behavior::Node(Node::Leaf(Leaf {
        pivot: Pivot::Center,
        frame: read_in!(svg, part_box as Rect),
        content: read_in!(svg, lone_part as Content),
        extras: Extras {
            outline: Some(read_in!(svg, part_outline as Geometry)),
            is_piece: true,
            inherited: Some(inherited),
            host: Some(read_in!(svg, host as Option<(Rc<Store>, Affine)>)),
            ..Extras::NONE
        },
    })),
});

/// One Svg node's view of a drawing.
struct Shown {
    drawing: Arc<Drawing>,
    /// The Svg, and the `src` that the drawing has.
    source: Option<(Weak<Store>, Rc<str>)>,
    /// The drawing in the `color` that was last asked for.
    colored: RefCell<Option<(Color, Arc<Drawing>)>>,
    /// The node of each figure that a script has asked for.
    parts: RefCell<FxHashMap<usize, Rc<Store>>>,
}

/// By `src`. Those that have parts stay, so that a script's changes last while `src` is another.
#[derive(Default)]
struct ShownCache(RefCell<FxHashMap<Rc<str>, Rc<Shown>>>);

/// Which figure a part is.
#[derive(Clone)]
struct Piece {
    drawing: Arc<Drawing>,
    shown: Weak<Shown>,
    figure: usize,
}

impl Shown {
    fn new(drawing: Arc<Drawing>, source: Option<(Weak<Store>, Rc<str>)>) -> Rc<Shown> {
        Rc::new(Shown { drawing, source, colored: RefCell::default(), parts: RefCell::default() })
    }

    /// The same figures, with the paints that the Svg's `color` gives them now.
    fn colored(&self, reader: &mut Reader) -> Fallible<Arc<Drawing>> {
        let source = self.source.as_ref().and_then(|(svg, name)| Some((svg.upgrade()?, name)));
        let Some((svg, name)) = source else { return Ok(self.drawing.clone()) };
        let Value::Color(color) = reader.value(&svg, COLOR)? else {
            return Ok(self.drawing.clone());
        };
        if let Some((_, drawing)) = self.colored.borrow().as_ref().filter(|(it, _)| *it == color) {
            return Ok(drawing.clone());
        }
        let assets = &reader.scene.assets;
        let drawing = assets.load_afresh(&svg, name, |file| {
            svg::decode_in_color(file, name, color, &self.drawing)
        })?;
        let mut figures = drawing.figures.iter().zip(&self.drawing.figures);
        if color != Color::BLACK && figures.all(|(colored, plain)| colored.item == plain.item) {
            let message =
                format!("`color` changes nothing in `{name}`, whose colours are all fixed");
            let help = "write `currentColor` for them in the file, or set the `fill` or `stroke` of its `parts`";
            reader.context.warn(Diagnostic::warning(message).help(help).at(svg.span()));
        }
        // Parts are known by their number, and the file may just have been saved again.
        let is_alike = drawing.figures.len() == self.drawing.figures.len();
        let drawing = if is_alike { Arc::new(drawing) } else { self.drawing.clone() };
        self.colored.replace(Some((color, drawing.clone())));
        Ok(drawing)
    }

    fn root(&self) -> usize {
        self.drawing.figures.len() - 1
    }

    fn part(self: &Rc<Self>, figure: usize, owner: &Rc<Store>) -> Value {
        let make = || {
            let part = Store::object(Class(&PART), owner.span(), Vec::new());
            let piece = Piece { drawing: self.drawing.clone(), shown: Rc::downgrade(self), figure };
            cache::<RefCell<Option<Piece>>>(&part).replace(Some(piece));
            owner.lend(&part);
            part
        };
        Value::Object(self.parts.borrow_mut().entry(figure).or_insert_with(make).clone())
    }

    /// Only a part that a script has changed makes a difference to the drawing.
    fn changed_part(&self, figure: usize) -> Option<Rc<Store>> {
        self.parts.borrow().get(&figure).filter(|part| !part.is_unclaimed()).cloned()
    }

    /// The shapes, texts and images in a figure, in drawing order.
    fn parts_in(self: &Rc<Self>, top: usize, owner: &Rc<Store>) -> Value {
        let mut pending = vec![top];
        let mut parts = Vec::new();
        while let Some(index) = pending.pop() {
            match &self.drawing.figures[index] {
                figure if figure.is_part => parts.push(self.part(index, owner)),
                figure => pending.extend(figure.children.iter().rev()),
            }
        }
        Value::sequence(parts)
    }
}

impl Piece {
    fn of(part: &Store) -> Fallible<Piece> {
        cache::<RefCell<Option<Piece>>>(part)
            .borrow()
            .clone()
            .ok_or_else(|| Diagnostic::error("this is not a part of an Svg"))
    }

    /// A part outlives its Svg if the script keeps only the part.
    fn shown(&self) -> Rc<Shown> {
        self.shown.upgrade().unwrap_or_else(|| Shown::new(self.drawing.clone(), None))
    }

    /// Those that a script has changed, from the inside out.
    fn parts_around(&self, shown: &Shown) -> impl Iterator<Item = Rc<Store>> {
        let parent = |figure: &usize| self.drawing.figures[*figure].parent;
        std::iter::successors(parent(&self.figure), parent).filter_map(|it| shown.changed_part(it))
    }

    fn shapes(&self) -> Vec<(&Pose, &Shape)> {
        let mut pending = vec![self.figure];
        let mut shapes = Vec::new();
        while let Some(figure) = pending.pop().map(|index| &self.drawing.figures[index]) {
            pending.extend(figure.children.iter().rev());
            if let Content::Shape(shape) = &figure.item.content {
                shapes.push((&figure.item.pose, shape));
            }
        }
        shapes
    }
}

fn check(reader: &mut Reader, node: &Rc<Store>) -> Fallible<()> {
    if node.has(SRC) { svg_box(reader, node).map(drop) } else { Ok(()) }
}

fn shown(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Rc<Shown>> {
    let name = reader.src(node)?;
    let cache = cache::<ShownCache>(node);
    if let Some(shown) = cache.0.borrow().get(&name) {
        return Ok(shown.clone());
    }
    let drawing = reader.scene.assets.load(node, &name, |file| svg::decode(file, &name))?;
    for problem in &drawing.problems {
        let warning = Diagnostic::warning(format!("`{name}` {problem}"));
        reader.context.warn(warning.at(node.span()));
    }
    let shown = Shown::new(drawing, Some((Rc::downgrade(node), name.clone())));
    let mut by_name = cache.0.borrow_mut();
    by_name.retain(|_, earlier| !earlier.parts.borrow().is_empty());
    by_name.insert(name, shown.clone());
    Ok(shown)
}

fn svg_box(reader: &mut Reader, svg: &Rc<Store>) -> Fallible<Rect> {
    let size = shown(reader, svg)?.drawing.size;
    reader.fitted_box(svg, size)
}

fn svg(reader: &mut Reader, svg: &Rc<Store>) -> Fallible<Content> {
    let shown = shown(reader, svg)?;
    let page = shown.drawing.size.to_rect();
    let root = shown.root();
    // Parts may fly in from outside the page, unless the file itself has things out there.
    let overflows = shown.drawing.figures[root]
        .bounds
        .is_some_and(|bounds| !page.inflate(0.5, 0.5).contains_rect(bounds));
    let clip = overflows.then_some(Clip::rect(page));
    let items = Styler::new(reader, &shown)?.figure(reader, root)?.into_iter().collect();
    let page = Content::Group(Box::new(Group { items, clip, ..Group::default() }));
    Ok(Content::group(vec![Item::posed(page_pose(reader, svg)?, page)]))
}

/// From the file's units to the node's.
fn page_pose(reader: &mut Reader, svg: &Rc<Store>) -> Fallible<Pose> {
    let page = shown(reader, svg)?.drawing.size;
    let frame = svg_box(reader, svg)?;
    let scale = Vec2::new(frame.width() / page.width, frame.height() / page.height);
    Ok(Pose { scale, ..Pose::at(frame.origin().to_vec2()) })
}

fn host(reader: &mut Reader, part: &Rc<Store>) -> Fallible<Option<(Rc<Store>, Affine)>> {
    let piece = Piece::of(part)?;
    let shown = piece.shown();
    let Some(svg) = shown.source.as_ref().and_then(|(svg, _)| svg.upgrade()) else {
        return Ok(None);
    };
    let mut transform = Affine::IDENTITY;
    for outer in piece.parts_around(&shown) {
        transform = reader.pose(&outer)?.affine() * transform;
    }
    let transform = page_pose(reader, &svg)?.affine() * transform;
    Ok(Some((svg, transform)))
}

fn changed_parts(
    reader: &mut Reader,
    svg: &Rc<Store>,
    copy: &Rc<Store>,
) -> Fallible<Vec<PiecePair>> {
    if !svg.has(SRC) {
        return Ok(Vec::new());
    }
    let theirs = shown(reader, copy)?;
    let ours = shown(reader, svg)?;
    let figures = 0..ours.drawing.figures.len().min(theirs.drawing.figures.len());
    let pair =
        |figure| Some((ours.changed_part(figure)?, theirs.part(figure, copy).object()?.clone()));
    Ok(figures.filter_map(pair).collect())
}

/// Makes the items of figures, with a script's changes.
struct Styler<'a> {
    shown: &'a Shown,
    drawing: Arc<Drawing>,
    /// The parts around the figure, whose paints override the file's.
    styles: Vec<Rc<Store>>,
}

impl<'a> Styler<'a> {
    fn new(reader: &mut Reader, shown: &'a Shown) -> Fallible<Styler<'a>> {
        Ok(Styler { shown, drawing: shown.colored(reader)?, styles: Vec::new() })
    }

    fn figure(&mut self, reader: &mut Reader, index: usize) -> Fallible<Option<Item>> {
        let Some(part) = self.shown.changed_part(index) else {
            return self.item(reader, index).map(Some);
        };
        reader.piece_item(&part, |reader| self.part(reader, index, &part))
    }

    fn part(&mut self, reader: &mut Reader, index: usize, part: &Rc<Store>) -> Fallible<Content> {
        self.styles.push(part.clone());
        let item = self.item(reader, index)?;
        self.styles.pop();
        Ok(if item.pose == Pose::IDENTITY && item.opacity == 1.0 {
            item.content
        } else {
            Content::group(vec![item])
        })
    }

    fn item(&mut self, reader: &mut Reader, index: usize) -> Fallible<Item> {
        let mut item = self.drawing.figures[index].item.clone();
        match &mut item.content {
            Content::Shape(shape) => {
                let frame = shape.geometry.bounds();
                self.styles.iter().try_for_each(|part| reader.restyle(shape, part, frame))?;
            }
            Content::Group(group) => {
                for &child in &self.shown.drawing.figures[index].children {
                    group.items.extend(limits::with_stack(|| self.figure(reader, child))?);
                }
                if let Some(Effect::Filter(filter)) = &mut group.effect {
                    filter.follow(&group.items);
                }
            }
            Content::Image(..) => {}
        }
        Ok(item)
    }
}

/// A part that a script has put in some `content` by itself.
fn lone_part(reader: &mut Reader, part: &Rc<Store>) -> Fallible<Content> {
    let piece = Piece::of(part)?;
    Styler::new(reader, &piece.shown())?.part(reader, piece.figure, part)
}

pub fn find_part(reader: &mut Reader, svg: &Rc<Store>, id: &str) -> Fallible<Value> {
    let shown = shown(reader, svg)?;
    let ids = || shown.drawing.figures.iter().map(|figure| figure.id.as_str());
    if let Some(figure) = ids().rposition(|known| known == id && !id.is_empty()) {
        return Ok(shown.part(figure, svg));
    }
    let known: Vec<&str> = ids().filter(|known| !known.is_empty()).collect();
    let help = match suggestions::closest(id, known.iter().copied()) {
        Some(meant) => format!("did you mean \"{meant}\"?"),
        None if known.is_empty() => "the file has no ids; `parts` lists its shapes in order".into(),
        None => format!("its ids include {}", listed(known.into_iter().take(12), "and")),
    };
    Err(Diagnostic::error(format!("`{}` has no part with the id \"{id}\"", reader.src(svg)?))
        .help(help))
}

fn part_id(_: &mut Reader, part: &Rc<Store>) -> Fallible<Value> {
    Piece::of(part).map(|piece| Value::text(piece.drawing.figures[piece.figure].id.as_str()))
}

fn part_box(_: &mut Reader, part: &Rc<Store>) -> Fallible<Rect> {
    Piece::of(part).map(|piece| piece.drawing.figures[piece.figure].bounds.unwrap_or_default())
}

fn part_outline(_: &mut Reader, part: &Rc<Store>) -> Fallible<Geometry> {
    let piece = Piece::of(part)?;
    let mut path = BezPath::new();
    for (pose, shape) in piece.shapes() {
        path.extend(pose.affine() * &shape.geometry.outline().path);
    }
    Ok(Geometry::of(path))
}

fn svg_parts(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    shown(reader, node).map(|shown| shown.parts_in(shown.root(), node))
}

fn inner_parts(_: &mut Reader, part: &Rc<Store>) -> Fallible<Value> {
    Piece::of(part).map(|piece| piece.shown().parts_in(piece.figure, part))
}

/// What the nearest part around it has been given, or else what the file gives its first shape.
fn inherited(reader: &mut Reader, part: &Rc<Store>, attr: Attr) -> Fallible<Option<Value>> {
    let piece = Piece::of(part)?;
    let shown = piece.shown();
    if let Some(outer) = piece.parts_around(&shown).find(|it| it.has(attr)) {
        return reader.value(&outer, attr).map(Some);
    }
    let piece = Piece { drawing: shown.colored(reader)?, ..piece };
    Ok(piece.shapes().first().and_then(|(_, shape)| style::attribute_of(shape, attr, part.span())))
}

//! The Svg node, and its parts.

mod convert;
mod figure;
mod parse;

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use kurbo::{BezPath, Rect, Vec2};
use rustc_hash::FxHashMap;

use super::Reader;
use super::geometry::kept;
use crate::base::diagnostic::{Diagnostic, Fallible, listed};
use crate::base::suggestions;
use crate::catalog::{Attr, Class};
use crate::display::{
    Clip, Content, Geometry, Gradient, GradientForm, Group, Item, Paint, Pose, Shape,
};
use crate::geometry::outline::Outline;
use crate::value::gradient::list_of;
use crate::value::{Store, Value};
use figure::Drawing;

/// One Svg node's view of a drawing.
struct Shown {
    drawing: Rc<Drawing>,
    /// The node of each figure that a script has asked for.
    parts: RefCell<FxHashMap<usize, Rc<Store>>>,
}

#[derive(Default)]
struct KeptSvg(RefCell<Option<Rc<Shown>>>);

#[derive(Default)]
struct KeptPart(RefCell<Option<Piece>>);

#[derive(Clone)]
struct Piece {
    drawing: Rc<Drawing>,
    shown: Weak<Shown>,
    figure: usize,
}

impl Shown {
    fn root(&self) -> usize {
        self.drawing.figures.len() - 1
    }

    fn part(self: &Rc<Self>, figure: usize, like: &Store) -> Value {
        let make = || {
            let part = Store::object(Class::Part, like.span(), Vec::new());
            kept::<KeptPart>(&part).0.replace(Some(Piece {
                drawing: self.drawing.clone(),
                shown: Rc::downgrade(self),
                figure,
            }));
            part
        };
        Value::Object(self.parts.borrow_mut().entry(figure).or_insert_with(make).clone())
    }
}

impl Piece {
    fn of(part: &Store) -> Fallible<Piece> {
        kept::<KeptPart>(part)
            .0
            .borrow()
            .clone()
            .ok_or_else(|| Diagnostic::error("this is not a part of an Svg"))
    }

    /// A part outlives its Svg if the script keeps only the part.
    fn shown(&self) -> Rc<Shown> {
        self.shown.upgrade().unwrap_or_else(|| {
            Rc::new(Shown { drawing: self.drawing.clone(), parts: RefCell::default() })
        })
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

impl Reader<'_> {
    fn shown(&mut self, svg: &Store) -> Fallible<Rc<Shown>> {
        let name = self.src(svg)?;
        let files = &self.assets.files;
        let drawing = self.assets.load(svg, &name, |bytes, folder| {
            let (tree, not_found) = parse::parse(&bytes, &name, folder, files)?;
            Drawing::new(&tree, not_found)
        })?;
        let kept = kept::<KeptSvg>(svg);
        if let Some(shown) =
            kept.0.borrow().as_ref().filter(|shown| Rc::ptr_eq(&shown.drawing, &drawing))
        {
            return Ok(shown.clone());
        }
        for missing in &drawing.left_out {
            self.context.warn(
                Diagnostic::warning(format!("`{name}` is drawn without {missing}")).at(svg.span()),
            );
        }
        let shown = Rc::new(Shown { drawing, parts: RefCell::default() });
        kept.0.replace(Some(shown.clone()));
        Ok(shown)
    }

    pub(super) fn svg_box(&mut self, svg: &Store) -> Fallible<Rect> {
        let size = self.shown(svg)?.drawing.size;
        self.fitted_box(svg, size)
    }

    pub(super) fn svg(&mut self, svg: &Store) -> Fallible<Content> {
        let shown = self.shown(svg)?;
        let frame = self.svg_box(svg)?;
        let page = shown.drawing.size.to_rect();
        let root = shown.root();
        // Parts may fly in from outside the page, unless the file itself has things out there.
        let overflows = shown.drawing.figures[root]
            .bounds
            .is_some_and(|bounds| !page.inflate(0.5, 0.5).contains_rect(bounds));
        let clip = overflows.then_some(Clip {
            geometry: Geometry::Rect(page, 0.0),
            pose: Pose::IDENTITY,
            even_odd: false,
        });
        let items = self.figure(&shown, root, &mut Vec::new())?.into_iter().collect();
        let scale = Vec2::new(frame.width() / page.width(), frame.height() / page.height());
        let page = Content::Group(Box::new(Group { items, clip, ..Group::default() }));
        Ok(Content::group(vec![Item::posed(
            Pose { scale, ..Pose::at(frame.origin().to_vec2()) },
            page,
        )]))
    }

    /// `styles` are the parts around it, whose paints override the file's.
    fn figure(
        &mut self,
        shown: &Shown,
        index: usize,
        styles: &mut Vec<Rc<Store>>,
    ) -> Fallible<Option<Item>> {
        let Some(part) = shown.parts.borrow().get(&index).cloned() else {
            return self.plain_figure(shown, index, styles).map(Some);
        };
        self.item_with(&part, Class::Part, |this| this.part_content(shown, index, &part, styles))
    }

    fn part_content(
        &mut self,
        shown: &Shown,
        index: usize,
        part: &Rc<Store>,
        styles: &mut Vec<Rc<Store>>,
    ) -> Fallible<Content> {
        styles.push(part.clone());
        let item = self.plain_figure(shown, index, styles)?;
        styles.pop();
        Ok(if item.pose == Pose::IDENTITY && item.opacity == 1.0 {
            item.content
        } else {
            Content::group(vec![item])
        })
    }

    fn plain_figure(
        &mut self,
        shown: &Shown,
        index: usize,
        styles: &mut Vec<Rc<Store>>,
    ) -> Fallible<Item> {
        let figure = &shown.drawing.figures[index];
        let mut item = figure.item.clone();
        match &mut item.content {
            Content::Shape(shape) => {
                let frame = shape.geometry.bounds();
                styles.iter().try_for_each(|part| self.restyle(shape, part, frame))?;
            }
            Content::Group(group) => {
                for &child in &figure.children {
                    group.items.extend(crate::base::limits::with_stack(|| {
                        self.figure(shown, child, styles)
                    })?);
                }
            }
            Content::Image(..) => {}
        }
        Ok(item)
    }

    /// A part that a script has put in some `content` by itself.
    pub(super) fn lone_part(&mut self, part: &Rc<Store>) -> Fallible<Content> {
        let piece = Piece::of(part)?;
        self.part_content(&piece.shown(), piece.figure, part, &mut Vec::new())
    }

    pub fn find_part(&mut self, svg: &Store, id: &str) -> Fallible<Value> {
        let shown = self.shown(svg)?;
        let ids = || shown.drawing.figures.iter().map(|figure| figure.id.as_str());
        if let Some(figure) = ids().rposition(|known| known == id && !id.is_empty()) {
            return Ok(shown.part(figure, svg));
        }
        let known: Vec<&str> = ids().filter(|known| !known.is_empty()).collect();
        let help = match suggestions::closest(id, known.iter().copied()) {
            Some(meant) => format!("did you mean \"{meant}\"?"),
            None if known.is_empty() => {
                "the file has no ids; `parts` lists its shapes in order".into()
            }
            None => format!("its ids include {}", listed(known.into_iter().take(12), "and")),
        };
        Err(Diagnostic::error(format!("`{}` has no part with the id \"{id}\"", self.src(svg)?))
            .help(help))
    }

    /// Of an Svg or of a Part.
    pub(super) fn parts(&mut self, node: &Store) -> Fallible<Value> {
        let (shown, top) = match node.class() {
            Some(Class::Part) => Piece::of(node).map(|piece| (piece.shown(), piece.figure))?,
            _ => self.shown(node).map(|shown| (shown.clone(), shown.root()))?,
        };
        let mut pending = vec![top];
        let mut parts = Vec::new();
        while let Some(index) = pending.pop() {
            match &shown.drawing.figures[index] {
                figure if figure.is_part => parts.push(shown.part(index, node)),
                figure => pending.extend(figure.children.iter().rev()),
            }
        }
        Ok(Value::sequence(parts))
    }

    pub(super) fn part_id(&mut self, part: &Store) -> Fallible<Value> {
        Piece::of(part).map(|piece| Value::text(piece.drawing.figures[piece.figure].id.as_str()))
    }

    pub(super) fn part_box(&mut self, part: &Store) -> Fallible<Rect> {
        Piece::of(part).map(|piece| piece.drawing.figures[piece.figure].bounds.unwrap_or_default())
    }

    pub(super) fn part_outline(&mut self, part: &Store) -> Fallible<Arc<Outline>> {
        let piece = Piece::of(part)?;
        let mut path = BezPath::new();
        for (pose, shape) in piece.shapes() {
            path.extend(pose.affine() * &shape.geometry.outline().path);
        }
        Ok(Arc::new(Outline::new(path, None)))
    }

    /// What the file gives a part's first shape.
    pub(super) fn part_style(&mut self, part: &Store, attr: Attr) -> Fallible<Option<Value>> {
        let piece = Piece::of(part)?;
        let shapes = piece.shapes();
        let Some((_, shape)) = shapes.first() else { return Ok(None) };
        let color = |paint: &Paint| match paint {
            Paint::Color(color) => Value::Color(*color),
            Paint::Gradient(gradient) => gradient_object(gradient, part),
        };
        Ok(match (attr, &shape.stroke) {
            (Attr::Fill, _) => shape.fill.as_ref().map(color),
            (Attr::Stroke, Some(stroke)) => Some(color(&stroke.paint)),
            (Attr::StrokeWidth, Some(stroke)) => Some(Value::Number(stroke.style.width)),
            (Attr::Dash, Some(stroke)) => Some(Value::sequence(
                stroke.style.dash_pattern.iter().copied().map(Value::Number).collect(),
            )),
            _ => None,
        })
    }
}

/// The nearest that a script can write: a stretched radial gradient becomes a round one.
fn gradient_object(gradient: &Gradient, like: &Store) -> Value {
    let stops = gradient.stops.iter().map(|&(offset, color)| (offset.into(), color));
    let stops = (Attr::Stops, list_of(stops));
    let (class, fields) = match gradient.placed_form() {
        GradientForm::Linear { start, end } => (
            Class::LinearGradient,
            vec![stops, (Attr::Start, Value::Point(start)), (Attr::End, Value::Point(end))],
        ),
        GradientForm::Radial { center, radius, .. } => (
            Class::RadialGradient,
            vec![
                stops,
                (Attr::Center, Value::Point(center)),
                (Attr::Radius, Value::Number(radius)),
            ],
        ),
    };
    Value::Object(Store::object(class, like.span(), fields))
}

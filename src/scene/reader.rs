//! Reads attributes as the numbers, points and nodes that drawing needs, within the limits.

use std::rc::Rc;

use kurbo::{Point, Vec2};
use rustc_hash::FxHashMap;

use super::Scene;
use super::arrangement::GivenSize;
use super::attributes::{POINTS, SRC};
use super::origins::OriginLog;
use super::pen::Pen;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::{limits, memory, number};
use crate::catalog::{Attr, BaseType, Cardinality, Choice, Class, Initial, Type};
use crate::value::{Context, Store, Value, mismatch};

/// Reads nodes as they are now.
pub struct Reader<'a> {
    pub(super) context: &'a mut dyn Context,
    pub(super) scene: &'a Scene,
    /// The levels of nesting around the node that is being read.
    pub(super) depth: usize,
    /// Likewise, the Warps.
    pub(super) warps: usize,
    visits: usize,
    points: usize,
    pub(super) warped_points: usize,
    /// How many Images and Videos it has drawn.
    pub(super) images: usize,
    pub(super) memory: memory::Meter,
    /// Each node that was drawn, by its serial, if someone wants to know.
    pub(super) drawn: Option<FxHashMap<u64, Rc<Store>>>,
    pub(super) origins: Option<OriginLog>,
    /// The serial of the node that a layout is giving a size, and that size.
    pub(super) given: (u64, GivenSize),
    pub(super) pen: Pen,
    pub(super) is_in_inset: bool,
}

/// Beyond this, a length is as good as endless, and its square still fits in a Number.
pub(super) const FARTHEST: f64 = 1e9;

/// Few nodes can have many, by sharing one long list.
const POINTS_IN_A_FRAME: usize = 100_000_000;

impl<'a> Reader<'a> {
    pub fn new(context: &'a mut dyn Context, scene: &'a Scene) -> Reader<'a> {
        Reader {
            context,
            scene,
            depth: 0,
            warps: 0,
            visits: 0,
            points: 0,
            warped_points: 0,
            images: 0,
            memory: memory::Meter::default(),
            drawn: None,
            origins: None,
            given: (0, [None; 2]),
            pen: Pen::DONE,
            is_in_inset: false,
        }
    }

    pub(super) fn value(&mut self, node: &Store, attr: Attr) -> Fallible<Value> {
        node.get(attr, self.context)
    }

    #[inline(always)]
    pub(super) fn number_or(&mut self, node: &Store, attr: Attr, default: f64) -> Fallible<f64> {
        Ok(self.optional_number(node, attr)?.unwrap_or(default))
    }

    #[inline(always)]
    pub(super) fn optional_number(&mut self, node: &Store, attr: Attr) -> Fallible<Option<f64>> {
        match node.slot_of(attr).map(|index| node.ready_number(index)) {
            Some(number) if number.abs() <= FARTHEST => Ok(Some(number)),
            Some(_) => self.resolved_number(node, attr),
            None => Ok(None),
        }
    }

    #[inline(never)]
    pub(super) fn resolved_number(&mut self, node: &Store, attr: Attr) -> Fallible<Option<f64>> {
        match self.value(node, attr)? {
            Value::Number(number) if number.is_finite() => {
                Ok(Some(number.clamp(-FARTHEST, FARTHEST)))
            }
            Value::Number(number) => Err(not_finite(attr, number).at(node.span())),
            _ => Ok(None),
        }
    }

    #[inline(always)]
    pub(super) fn number(&mut self, node: &Store, attr: Attr) -> Fallible<f64> {
        Ok(match self.optional_number(node, attr)? {
            Some(number) => number,
            None => match attr.initial {
                Initial::Number(initial) => initial,
                _ => 0.0,
            },
        })
    }

    /// A Number that overshoot may have made negative.
    #[inline(always)]
    pub(super) fn size(&mut self, node: &Store, attr: Attr) -> Fallible<f64> {
        Ok(self.number(node, attr)?.max(0.0))
    }

    #[inline(always)]
    pub(super) fn pair(&mut self, node: &Store, x: Attr, y: Attr) -> Fallible<Vec2> {
        Ok(Vec2::new(self.number(node, x)?, self.number(node, y)?))
    }

    pub(super) fn boolean(&mut self, node: &Store, attr: Attr) -> Fallible<bool> {
        Ok(matches!(self.value(node, attr)?, Value::Boolean(true)))
    }

    pub(super) fn choice(&mut self, node: &Store, attr: Attr) -> Fallible<Option<Choice>> {
        Ok(if let Value::Choice(choice) = self.value(node, attr)? { Some(choice) } else { None })
    }

    pub(super) fn string(&mut self, node: &Store, attr: Attr) -> Fallible<Option<Rc<str>>> {
        Ok(if let Value::String(text) = self.value(node, attr)? { Some(text) } else { None })
    }

    pub(super) fn object(&mut self, node: &Store, attr: Attr) -> Fallible<Option<Rc<Store>>> {
        Ok(if let Value::Object(object) = self.value(node, attr)? { Some(object) } else { None })
    }

    pub(super) fn point(&mut self, node: &Store, attr: Attr) -> Fallible<Option<Point>> {
        self.value(node, attr)?
            .point()
            .map(|point| finite_point(point, attr).at(node.span()))
            .transpose()
    }

    /// The items of a sequence attribute. Any of them may have changed since it was checked.
    pub(super) fn items<T>(
        &mut self,
        node: &Store,
        attr: Attr,
        base: BaseType,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> Fallible<Vec<T>> {
        let Some(Value::Sequence(items)) =
            node.given(attr).map(|given| given.resolved(self.context)).transpose()?
        else {
            return Ok(Vec::new());
        };
        self.count_points(items.len(), node)?;
        let wrong = |item: &Value| {
            mismatch(
                &format!("each item of `{attr}`"),
                Type { base, cardinality: Cardinality::One },
                item,
            )
            .at(node.span())
        };
        items
            .values(self.context)?
            .iter()
            .map(|item| convert(item).ok_or_else(|| wrong(item)))
            .collect()
    }

    pub(super) fn numbers(&mut self, node: &Store, attr: Attr) -> Fallible<Vec<f64>> {
        let numbers = self.items(node, attr, BaseType::Number, Value::number)?;
        match numbers.iter().find(|number| !number.is_finite()) {
            Some(&wild) => Err(not_finite(attr, wild).at(node.span())),
            None => {
                Ok(numbers.into_iter().map(|number| number.clamp(-FARTHEST, FARTHEST)).collect())
            }
        }
    }

    pub(super) fn points(&mut self, node: &Store) -> Fallible<Vec<Point>> {
        let points = self.items(node, POINTS, BaseType::Point, Value::point)?;
        points
            .into_iter()
            .map(|point| finite_point(point, POINTS))
            .collect::<Fallible<_>>()
            .at(node.span())
    }

    /// `content` is the value of `node`'s `content` or `overlay`.
    pub(super) fn nodes_in(
        &mut self,
        content: &Value,
        node: &Store,
        attr: Attr,
    ) -> Fallible<Vec<Rc<Store>>> {
        let mut children = Vec::new();
        if let Value::Sequence(items) = content {
            children.reserve_exact(items.len());
            let nodes = |item: &Value| {
                item.object().filter(|_| item.class().is_some_and(Class::is_node)).cloned()
            };
            children.extend(items.slots.borrow().iter().map_while(nodes));
            if children.len() == items.len() {
                return Ok(children);
            }
            children.clear();
        }
        let listed = content.each_thing(self.context, &mut |_, thing| match thing.object() {
            Some(child) if thing.is(BaseType::Node) => {
                children.push(child.clone());
                Ok(())
            }
            _ => Err(Diagnostic::error(format!(
                "`{attr}` must hold nodes, but it holds {}",
                thing.described()
            ))),
        });
        listed.at(node.span()).map(|()| children)
    }

    /// The file that `src` names.
    pub(super) fn src(&mut self, node: &Store) -> Fallible<Rc<str>> {
        let missing = || Diagnostic::error("this needs a file").help("name it with `src: \"…\"`");
        self.string(node, SRC)?.filter(|name| !name.is_empty()).ok_or_else(missing)
    }

    /// Points at the String `text`, if it is written within `near`.
    pub(super) fn at_string(&self, error: Diagnostic, text: &str, near: Span) -> Diagnostic {
        let source = self.scene.assets.source(near);
        let written = source.text.get(near.range()).unwrap_or_default();
        let Some(at) =
            ['"', '\''].iter().find_map(|quote| written.find(&format!("{quote}{text}{quote}")))
        else {
            return error;
        };
        let start = near.start as usize + at;
        error.at(Span::new(near.file, start..start + text.len() + 2))
    }

    /// Every walk from a node into others passes through here.
    #[inline]
    pub(super) fn inside<T>(
        &mut self,
        node: &Store,
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        check_depth(self.depth, node)?;
        self.depth += 1;
        let result = limits::with_stack(|| work(self));
        self.depth -= 1;
        result.map_err(|error| self.context.blamed(error, node.span()))
    }

    /// For a walk that starts anew at another node.
    pub(super) fn afresh<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::take(&mut self.depth), std::mem::take(&mut self.given));
        let result = work(self);
        (self.depth, self.given) = outer;
        result
    }

    #[inline]
    pub(super) fn count_visit(&mut self, node: &Store) -> Fallible<()> {
        self.visits += 1;
        if self.visits <= limits::NODES_IN_A_FRAME {
            return self.memory.take(512).at(node.span());
        }
        Err(over_frame_limit(limits::NODES_IN_A_FRAME, "nodes").at(node.span()))
    }

    /// Also for the items of other lists that are read at each use of a node.
    #[inline]
    pub(super) fn count_points(&mut self, count: usize, node: &Store) -> Fallible<()> {
        self.points = self.points.saturating_add(count);
        if self.points <= POINTS_IN_A_FRAME {
            return Ok(());
        }
        Err(over_frame_limit(POINTS_IN_A_FRAME, "points, dashes and stops").at(node.span()))
    }
}

#[cold]
pub(super) fn over_frame_limit(limit: usize, things: &str) -> Diagnostic {
    let limit = number::grouped(limit as u64);
    Diagnostic::error(format!(
        "this frame is over the limit of {limit} {things}, counting each use"
    ))
}

#[inline]
pub(super) fn check_depth(depth: usize, node: &Store) -> Fallible<()> {
    if depth <= limits::NESTING {
        return Ok(());
    }
    let message = format!(
        "this node contains itself, or its nesting is over the limit of {}",
        limits::NESTING
    );
    Err(Diagnostic::error(message).at(node.span()))
}

pub(super) fn finite_point(point: Point, attr: Attr) -> Fallible<Point> {
    match [point.x, point.y].into_iter().find(|half| !half.is_finite()) {
        Some(wild) => Err(not_finite(attr, wild)),
        None => {
            Ok(Point::new(point.x.clamp(-FARTHEST, FARTHEST), point.y.clamp(-FARTHEST, FARTHEST)))
        }
    }
}

#[cold]
fn not_finite(attr: Attr, number: f64) -> Diagnostic {
    Diagnostic::error(format!(
        "`{attr}` must be finite to be drawn, and it is {}",
        number::shortest(number)
    ))
}

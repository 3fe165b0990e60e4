//! What the player's inspector shows of a node: its box, its attributes, and what decides each.

use std::rc::Rc;

use kurbo::{Affine, Point};

use super::Session;
use super::naming::{Drawn, Naming, NodeKey};
use super::traces::Reason;
use crate::base::diagnostic::{Fallible, counted};
use crate::base::number::shortest;
use crate::base::source::{Sources, Span};
use crate::catalog::{Access, Attr, BaseType, Class, Role};
use crate::display::{Picture, hit};
use crate::motion::color::Color;
use crate::scene::KeySite;
use crate::scene::attributes::{OPACITY, ROTATE, X, Y};
use crate::value::{Axis, Glide, Place, Store, Value};

/// The nodes that a picture shows, to ask about.
pub struct Inspection<'a> {
    session: &'a mut Session,
    picture: Picture,
    drawn: Drawn,
    naming: Naming,
}

pub struct Outline {
    pub name: String,
    pub class: &'static str,
    /// Those of its box, in the picture. `None` if it is not drawn.
    pub corners: Option<[Point; 4]>,
}

pub struct Details {
    pub key: NodeKey,
    pub outline: Outline,
    pub span: Span,
    /// Of its item in the picture.
    pub id: u64,
    /// From the coordinates that its `x` and `y` are in to the picture's.
    pub from_parent: Affine,
    pub attributes: Vec<Reading>,
    /// Of its `x` and its `y`.
    pub deciders: [Decider; 2],
    pub sources: Sources,
}

pub struct Reading {
    pub name: &'static str,
    pub value: String,
    pub color: Option<Color>,
    pub driver: Driver,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    Default,
    Given,
    Bind(Span),
    Key(Span),
}

/// What would have to change for a node to lie elsewhere at this moment.
#[derive(Clone, Copy)]
pub enum Decider {
    /// What it had before any key, which its braces or its class may have given it.
    Own {
        value: f64,
        is_shared: bool,
        is_class_default: bool,
    },
    /// With the half that it is of the key's value.
    Key(Span, Option<Axis>, KeySite),
    Bind(Span),
    Assignment,
}

const LONGEST_VALUE: usize = 60;

impl Session {
    pub fn inspection(&mut self) -> Fallible<Inspection<'_>> {
        let (picture, drawn) = self.picture_with_nodes()?;
        Ok(Inspection { naming: self.naming(), session: self, picture, drawn })
    }
}

impl Inspection<'_> {
    /// The topmost node that is drawn there, and then those around it. An object of the standard library counts as one node.
    pub fn nodes_at(&self, point: Point) -> Vec<NodeKey> {
        let hits = hit::nodes_at(&self.picture.items, point).into_iter();
        let nodes =
            hits.filter_map(|(id, _)| self.drawn.get(&id)).filter(|node| self.naming.knows(node));
        let nodes = Vec::from_iter(nodes);
        let whole = nodes.iter().rposition(|node| node.class().is_some_and(Class::is_from_library));
        nodes[whole.unwrap_or(0)..]
            .iter()
            .filter_map(|node| self.naming.key_of(node, &self.drawn))
            .collect()
    }

    pub fn outline(&mut self, key: &NodeKey) -> Option<Outline> {
        let node = self.session.node_of(key, &self.naming, &self.drawn)?;
        self.outline_of(&node)
    }

    fn outline_of(&mut self, node: &Rc<Store>) -> Option<Outline> {
        let interpreter = &mut self.session.interpreter;
        let count = interpreter.scene.census()?.count_at(node.span());
        let corners = hit::transforms_of(&self.picture.items, node.serial).and_then(|(_, own)| {
            let frame = interpreter.with_scene(|scene| scene.drawn_box(node)).ok()?;
            let corners = [
                (frame.x0, frame.y0),
                (frame.x1, frame.y0),
                (frame.x1, frame.y1),
                (frame.x0, frame.y1),
            ];
            Some(corners.map(|corner| own * Point::from(corner)))
        });
        Some(Outline { name: self.naming.name_of(node, count), class: node.class()?.name, corners })
    }

    pub fn details(&mut self, key: &NodeKey) -> Option<Details> {
        let node = self.session.node_of(key, &self.naming, &self.drawn)?;
        let class = node.class()?;
        let is_worth_showing = |attr: &Attr| match (attr.role, attr.access) {
            (Role::Member(_), _) => attr.is_offered(),
            (Role::Method, _) | (_, Access::Both(..) | Access::ReadOnly) => false,
            _ => node.has(attr) || [OPACITY, ROTATE].contains(attr),
        };
        let others =
            class.attributes().filter(is_worth_showing).filter(|attr| ![X, Y].contains(attr));
        let attrs: Vec<Attr> = [X, Y].into_iter().chain(others).collect();
        let transforms = hit::transforms_of(&self.picture.items, node.serial);
        Some(Details {
            key: self.naming.key_of(&node, &self.drawn)?,
            outline: self.outline_of(&node)?,
            span: node.span(),
            id: node.serial,
            from_parent: transforms.map_or(Affine::IDENTITY, |(parent, _)| parent),
            attributes: attrs.into_iter().map(|attr| self.reading(&node, attr)).collect(),
            deciders: [X, Y].map(|attr| self.decider(&node, attr)),
            sources: self.session.sources(),
        })
    }

    fn reading(&mut self, node: &Rc<Store>, attr: Attr) -> Reading {
        let place = Place::attribute(node.clone(), attr);
        let driver =
            match (place.content(), self.session.trace_of(&place).and_then(|it| it.last_key)) {
                (Value::Bound(bind), _) => Driver::Bind(bind.span),
                (_, Some(key)) => Driver::Key(key),
                _ if node.has(attr) || place.member().is_some() => Driver::Given,
                _ => Driver::Default,
            };
        let value = self.session.inspect(|context| context.read(&place)).map(Glide::as_read);
        let color = if let Ok(Value::Color(color)) = value { Some(color) } else { None };
        let value = value
            .and_then(|value| self.briefly(&value))
            .unwrap_or_else(|error| error.message.clone());
        Reading {
            name: attr.name,
            value: value.chars().take(LONGEST_VALUE).collect(),
            color,
            driver,
        }
    }

    fn briefly(&mut self, value: &Value) -> Fallible<String> {
        let rounded = |number: f64| shortest((number * 100.0).round() / 100.0 + 0.0);
        Ok(match value {
            Value::Number(number) => rounded(*number),
            Value::Point(point) => format!("({}, {})", rounded(point.x), rounded(point.y)),
            Value::String(text) => format!("{text:?}"),
            Value::Object(node) if value.is(BaseType::Node) => self.naming.name_of(node, 1),
            Value::Object(object) => {
                object.class().map(|class| class.name.into()).unwrap_or_default()
            }
            Value::Sequence(items) if items.len() > 4 || items.slot(0).store().is_some() => {
                counted(items.len(), "item")
            }
            _ => self.session.inspect(|context| value.printed(context))?,
        })
    }

    fn decider(&mut self, node: &Rc<Store>, attr: Attr) -> Decider {
        let place = Place::attribute(node.clone(), attr);
        let reason = self.session.trace_of(&place).map(|trace| trace.reason);
        let interpreter = &mut self.session.interpreter;
        let own = match (place.content(), reason) {
            (Value::Bound(bind), _) => return Decider::Bind(bind.span),
            (_, Some(Reason::Key(span, axis))) => {
                let site = interpreter.scene.census().map(|census| census.key_site(span));
                return Decider::Key(span, axis, site.unwrap_or_default());
            }
            (_, Some(Reason::Assignment)) => return Decider::Assignment,
            (_, Some(Reason::Start(value))) => value,
            (_, None) => {
                node.get(attr, interpreter).ok().and_then(|it| it.number()).unwrap_or_default()
            }
        };
        let census = interpreter.scene.census();
        if census.is_some_and(|it| it.is_assigned(node, attr) && it.count_at(node.span()) == 1) {
            return Decider::Assignment;
        }
        Decider::Own {
            value: own,
            is_shared: interpreter
                .scene
                .census()
                .is_some_and(|census| census.count_at(node.span()) > 1),
            is_class_default: node.class_defaults() & attr.bit() != 0,
        }
    }
}

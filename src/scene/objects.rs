//! What the scene does for scripts: it completes and checks a new object, works out the attributes
//! that are not stored, and says which nodes take input.

use std::rc::Rc;

use kurbo::Point;

use super::Reader;
use super::attributes::{
    FILL, HANDLERS, ON_CLICK, ON_DRAG, ON_KEY, ON_PRESS, ON_RELEASE, PAINT, STROKE,
};
use super::descriptor::{Behavior, Descriptor, Ends, Getter, Node, PiecePair};
use super::nodes::stage;
use crate::base::diagnostic::{At, Fallible};
use crate::base::source::Span;
use crate::catalog::attribute::bits;
use crate::catalog::{Attr, Role};
use crate::motion::color::Color;
use crate::value::{Place, Store, Value};

impl Reader<'_> {
    /// `span_of` gives where an attribute was written.
    pub fn prepare(&mut self, object: &Rc<Store>, span_of: &dyn Fn(Attr) -> Span) -> Fallible<()> {
        let Some(descriptor) = object.class().and_then(Descriptor::of) else { return Ok(()) };
        match &descriptor.behavior {
            Behavior::Node(node) => self.prepare_node(object, node),
            Behavior::Stage => stage::center_own_camera(self, object),
            Behavior::Camera => stage::center_camera(self, object),
            Behavior::Gradient(_)
            | Behavior::Effect(_)
            | Behavior::Warp
            | Behavior::Span
            | Behavior::Sound => {}
        }
        let Some(validation) = &descriptor.validation else { return Ok(()) };
        // A bind may read what has not been declared yet, so it waits until it is drawn.
        let is_bound = |value: &Value| matches!(value, Value::Bound(_));
        let holds_bind = |value: Value| {
            is_bound(&value)
                || matches!(value, Value::Sequence(items) if items.slots.borrow().iter().any(is_bound))
        };
        if validation.reads.iter().filter_map(|attr| object.given(attr)).any(holds_bind) {
            return Ok(());
        }
        let place = validation.reads.first().map_or(object.span(), |first| span_of(first));
        (validation.check)(self, object).at(place)
    }

    fn prepare_node(&mut self, object: &Rc<Store>, node: &Node) {
        if let Some((census, class)) = self.scene.census().zip(object.class()) {
            census.note_node(object, class, self.context.pure_since().is_some());
        }
        if node.extras().lettered.is_some() {
            self.note_paragraph(object);
        }
        if node.extras().inherited.is_some() {
            // As for any shape, a stroke that it is made with leaves it hollow, and a later one does not.
            if object.has(STROKE) && !object.has(FILL) {
                object.put(FILL, Value::Null);
            }
        } else if node.geometry().is_some() && !object.has(FILL) && !object.has(STROKE) {
            let is_closed = match node {
                Node::Shape(shape) => match shape.ends {
                    Ends::Closed => true,
                    Ends::Open => false,
                    Ends::ClosedIf(is_closed) => is_closed(self, object).unwrap_or_default(),
                },
                Node::Leaf(_) | Node::Container(_) => true,
            };
            object.put(if is_closed { FILL } else { STROKE }, Value::Color(Color::BLACK));
        }
        if matches!(node, Node::Container(_)) {
            self.scene.parents.add_container(object, self.context.pure_since());
        }
        if node.extras().drag.is_some() {
            self.scene.note_listener(true);
        }
    }

    /// What an attribute stands for, where that is neither in its slot nor its fixed default.
    pub fn derived(&mut self, object: &Rc<Store>, attr: Attr) -> Fallible<Option<Value>> {
        match getter_of(attr) {
            Some(Getter::Always(get)) => get(self, object).map(Some),
            Some(Getter::Extended { get, .. }) => get(self, object),
            _ if object.has(attr) => Ok(None),
            Some(Getter::UnlessGiven(get)) => get(self, object).map(Some),
            None => match Node::of(object).and_then(|node| node.extras().inherited) {
                Some(inherited) if PAINT.contains(&attr) => inherited(self, object, attr),
                _ => Ok(None),
            },
        }
    }

    /// The pieces of `node` that a script has changed, each with the same piece of its copy.
    pub fn changed_pieces(
        &mut self,
        node: &Rc<Store>,
        copy: &Rc<Store>,
    ) -> Fallible<Vec<PiecePair>> {
        let changed = Node::of(node).and_then(|it| it.extras().changed_pieces);
        changed.map_or(Ok(Vec::new()), |changed| changed(self, node, copy))
    }

    /// What dragging a control to a point in its own coordinates sets, and to what.
    pub fn dragged(&mut self, node: &Rc<Store>, point: Point) -> Fallible<Option<(Place, Value)>> {
        let Some((attr, value_at)) = Node::of(node).and_then(|it| it.extras().drag) else {
            return Ok(None);
        };
        Ok(Some((Place::attribute(node.clone(), attr), value_at(self, node, point)?)))
    }
}

fn getter_of(attr: Attr) -> Option<&'static Getter> {
    match attr.role {
        Role::Derived(getter) => (getter as &dyn std::any::Any).downcast_ref(),
        _ => None,
    }
}

/// Whether it may have a value that is more than what was given to it.
pub fn is_extended(attr: Attr) -> bool {
    matches!(getter_of(attr), Some(Getter::Extended { .. }))
}

pub fn note_assigned(object: &Store, attr: Attr) {
    if let Some(Getter::Extended { reset, .. }) = getter_of(attr) {
        reset(object);
    }
}

/// Whether a press on `node`, or on a child of it, means something to the script.
pub fn takes_presses(node: &Store) -> bool {
    node.present() & const { bits(&[ON_PRESS, ON_CLICK, ON_DRAG, ON_RELEASE]) } != 0
        || Node::of(node).is_some_and(|node| node.extras().drag.is_some())
}

pub fn takes_input(node: &Store) -> bool {
    node.present() & const { bits(HANDLERS) | ON_KEY.bit() } != 0 || takes_presses(node)
}

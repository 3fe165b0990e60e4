//! A class of the scene, all in one place. Each part must be given, or it does not compile.

use std::any::Any;
use std::rc::Rc;

use kurbo::{Affine, Point, Rect};

use super::Reader;
use super::arrangement::{GivenSize, Laid};
use super::attributes::{AS_A_PATH, HANDLERS, NODE, PAINT};
use super::nodes::text::Lettered;
use crate::base::diagnostic::Fallible;
use crate::catalog::attribute::read_only;
use crate::catalog::{Attr, Attribute, Class, ClassInfo, ClassKind, Role, Type};
use crate::display::{Content, Effect, Geometry, Paint};
use crate::geometry::recording::Recording;
use crate::value::{Store, Value};

/// Works something out from an object as it is now.
pub type Read<T> = fn(&mut Reader, &Rc<Store>) -> Fallible<T>;

pub struct Descriptor {
    pub name: &'static str,
    pub doc: &'static str,
    /// A script that runs without error.
    pub example: &'static str,
    /// In groups, the most telling first. Those of every node, or of every shape, are added.
    pub attributes: &'static [&'static [Attr]],
    pub validation: Option<Validation>,
    pub behavior: Behavior,
}

/// Looks at a new object as a whole, and at its files. One value is checked by its attribute.
pub struct Validation {
    /// While any of these is bound, it is left to the drawing. An error is shown at the first.
    pub reads: &'static [Attr],
    pub check: Read<()>,
}

pub enum Behavior {
    Node(Node),
    /// For a node with this box.
    Gradient(fn(&mut Reader, &Store, Rect) -> Fallible<Option<Paint>>),
    Effect(Read<Effect>),
    /// The effect that changes the items themselves.
    Warp,
    Stage,
    Camera,
    Span,
    Sound,
}

pub enum Node {
    Shape(Shape),
    Leaf(Leaf),
    Container(Container),
}

/// A node that is drawn and measured from its outline.
pub struct Shape {
    pub pivot: Pivot,
    pub ends: Ends,
    /// In its own coordinates.
    pub geometry: Read<Geometry>,
    /// If it is followed at the pace at which it was made, and not at constant speed.
    pub pace: Option<Read<Rc<Recording>>>,
    pub sizing: Sizing,
}

/// A node that draws itself.
pub struct Leaf {
    pub pivot: Pivot,
    /// Its box in its own coordinates, without the stroke.
    pub frame: Read<Rect>,
    pub content: Read<Content>,
    pub extras: Extras,
}

/// What only some leaves have.
pub struct Extras {
    /// With this it is a shape too.
    pub outline: Option<Read<Geometry>>,
    /// Whether its `y` is a baseline.
    pub has_baseline: bool,
    pub sizing: Sizing,
    /// Whether only the scene makes these, as pieces of another node.
    pub is_piece: bool,
    /// What it draws with where it has no paint of its own.
    pub inherited: Option<Inherited>,
    /// If no container holds it: the node that it is a part of, and the way to that one's coordinates
    /// from those that it is placed in.
    pub host: Option<Host>,
    /// It shows words.
    pub lettered: Option<fn() -> &'static Lettered>,
    /// The pieces of one such node that a script has changed, each with the same piece of another.
    pub changed_pieces: Option<ChangedPieces>,
    /// It is a control: dragging it to a point in its own coordinates gives this attribute a value.
    pub drag: Option<(Attr, Drag)>,
}

/// What decides a node's own box.
#[derive(Clone, Copy, PartialEq)]
pub enum Sizing {
    /// Its geometry. An `anchor` moves the whole node.
    Geometry,
    /// A width and a height, laid around its `anchor`.
    Frame,
    /// Likewise, and a layout may give it others.
    FlexibleFrame,
}

pub type PiecePair = (Rc<Store>, Rc<Store>);
type ChangedPieces = fn(&mut Reader, &Rc<Store>, &Rc<Store>) -> Fallible<Vec<PiecePair>>;
type Inherited = fn(&mut Reader, &Rc<Store>, Attr) -> Fallible<Option<Value>>;
type Host = Read<Option<(Rc<Store>, Affine)>>;
type Drag = fn(&mut Reader, &Store, Point) -> Fallible<Value>;

/// A node that draws its `content`.
pub struct Container {
    pub pivot: Pivot,
    /// Where it puts its children, if it moves any.
    pub layout: Option<Layout>,
}

pub type Layout = fn(&mut Reader, &Store, &[Rc<Store>], GivenSize) -> Fallible<Laid>;

/// What a node turns and scales about, unless it is told.
#[derive(Clone, Copy)]
pub enum Pivot {
    Origin,
    Center,
}

/// With no paint given, a closed shape is filled and an open one is stroked.
pub enum Ends {
    Closed,
    Open,
    ClosedIf(Read<bool>),
}

/// How an attribute's value is worked out.
pub enum Getter {
    Always(Read<Value>),
    UnlessGiven(Read<Value>),
    /// The slot's value and more, until it is assigned. `None` leaves it to the slot.
    Extended {
        get: Read<Option<Value>>,
        reset: fn(&Store),
    },
}

/// A read-only attribute.
pub const fn computed(
    name: &'static str,
    of: Type,
    getter: &'static Getter,
    doc: &'static str,
) -> Attribute {
    read_only(name, of, Role::Derived(getter), doc)
}

pub const fn describe(descriptor: &'static Descriptor) -> ClassInfo {
    let Descriptor { name, doc, example, attributes, behavior, .. } = descriptor;
    let (kind, shared): (_, &[&[Attr]]) = match behavior {
        Behavior::Node(node) if node.geometry().is_some() => {
            (ClassKind::Shape, &[PAINT, AS_A_PATH, NODE, HANDLERS])
        }
        Behavior::Node(_) => (ClassKind::Node, &[NODE, HANDLERS]),
        Behavior::Gradient(_) => (ClassKind::Gradient, &[]),
        Behavior::Effect(_) | Behavior::Warp => (ClassKind::Effect, &[]),
        Behavior::Stage => (ClassKind::Stage, &[HANDLERS]),
        Behavior::Camera => (ClassKind::Camera, &[]),
        Behavior::Span => (ClassKind::Span, &[]),
        Behavior::Sound => (ClassKind::Sound, &[]),
    };
    let mut class = ClassInfo::new(name, kind, doc, example, attributes).sharing(shared);
    class.is_piece = matches!(behavior, Behavior::Node(node) if node.extras().is_piece);
    class.inherits = matches!(behavior, Behavior::Node(node) if node.extras().inherited.is_some());
    class.behavior = Some(descriptor);
    class
}

impl Descriptor {
    /// `None` for a class that has no part in a scene.
    #[inline]
    pub fn of(class: Class) -> Option<&'static Descriptor> {
        (class.0.behavior? as &dyn Any).downcast_ref()
    }
}

impl Behavior {
    #[inline]
    pub fn of(object: &Store) -> Option<&'static Behavior> {
        Some(&Descriptor::of(object.class()?)?.behavior)
    }
}

impl Node {
    #[inline]
    pub fn of(object: &Store) -> Option<&'static Node> {
        Node::of_class(object.class()?)
    }

    #[inline]
    pub fn of_class(class: Class) -> Option<&'static Node> {
        match &Descriptor::of(class)?.behavior {
            Behavior::Node(node) => Some(node),
            Behavior::Gradient(_)
            | Behavior::Effect(_)
            | Behavior::Warp
            | Behavior::Stage
            | Behavior::Camera
            | Behavior::Span
            | Behavior::Sound => None,
        }
    }

    pub fn pivot(&self) -> Pivot {
        match self {
            Node::Shape(shape) => shape.pivot,
            Node::Leaf(leaf) => leaf.pivot,
            Node::Container(container) => container.pivot,
        }
    }

    #[inline]
    pub fn sizing(&self) -> Sizing {
        match self {
            Node::Shape(shape) => shape.sizing,
            Node::Leaf(_) | Node::Container(_) => self.extras().sizing,
        }
    }

    /// Whether growing and stretching change what is drawn of it.
    pub fn is_resizable(&self) -> bool {
        self.sizing() == Sizing::FlexibleFrame || self.layout().is_some()
    }

    pub const fn geometry(&self) -> Option<Read<Geometry>> {
        match self {
            Node::Shape(shape) => Some(shape.geometry),
            Node::Leaf(leaf) => leaf.extras.outline,
            Node::Container(_) => None,
        }
    }

    pub fn layout(&self) -> Option<Layout> {
        match self {
            Node::Container(container) => container.layout,
            Node::Shape(_) | Node::Leaf(_) => None,
        }
    }

    pub const fn extras(&self) -> &Extras {
        match self {
            Node::Leaf(leaf) => &leaf.extras,
            Node::Shape(_) | Node::Container(_) => &Extras::NONE,
        }
    }
}

impl Extras {
    pub const NONE: Extras = Extras {
        outline: None,
        has_baseline: false,
        sizing: Sizing::Geometry,
        is_piece: false,
        inherited: None,
        host: None,
        lettered: None,
        changed_pieces: None,
        drag: None,
    };
}

/// A shape that is followed at constant speed.
pub const fn shape(pivot: Pivot, ends: Ends, geometry: Read<Geometry>) -> Behavior {
    Behavior::Node(Node::Shape(Shape {
        pivot,
        ends,
        geometry,
        pace: None,
        sizing: Sizing::Geometry,
    }))
}

/// A [`Read`] that a web page loads with that part.
macro_rules! read_in {
    ($part:ident, $read:path as $result:ty) => {
        |reader, node| {
            crate::base::parts::part!($part, $read as crate::scene::descriptor::Read<$result>)(
                reader, node,
            )
        }
    };
}

pub(super) use read_in;

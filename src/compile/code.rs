//! Code with every name resolved: what the compiler makes and the interpreter walks.

use std::cell::Cell;
use std::rc::Rc;

use super::formula::{Formula, Simple};
use super::globals::RunValue;
use crate::base::format::Format;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::signature::Arity;
use crate::catalog::{Attr, Class, Component, Type};
use crate::syntax::ast::Binary;
use crate::value::{Axis, Keys, Store, Value};

pub struct Expr {
    pub kind: Kind,
    pub span: Span,
}

pub enum Kind {
    Constant(Value),
    /// A Time with a part in frames.
    Frames(Time, f64),
    Run(RunValue),
    Variable(Variable),
    Template(String, Vec<(Expr, Option<Format>, String)>),
    Point(Box<[Expr; 2]>),
    Sequence(Vec<Expr>),
    Range(Box<Range>),
    /// Each value with the span of its name.
    Record(Rc<Keys>, Vec<(Span, Expr)>),
    Object(Class, Vec<(Attr, Expr)>),
    Function(u32),
    Member(Box<Expr>, Rc<Member>),
    Index(Box<[Expr; 2]>),
    Call(Box<Expr>, Vec<Expr>),
    Method(Box<Expr>, Rc<Member>, Vec<Expr>),
    /// A call with a named argument or a block.
    Labelled(Box<LabelledCall>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Sizeof(Box<Expr>),
    AddressOf(Box<Expr>),
    Dereference(Box<Expr>),
    /// Operators applied from left to right.
    Chain(Box<Expr>, Vec<(Binary, Expr)>),
    /// A short chain that changes nothing, and so is tried on bare numbers first.
    Simple(Box<Simple>),
    /// The function, and the plain target that it only reads, if that is all it does.
    Bind(u32, Option<Box<Expr>>),
    /// The function for its expression, and the one for its curve and its length.
    EasedBind(u32, u32),
    /// The argument of `current` or `follow`: its function, and the slot that keeps its picks.
    Late(u32, u32),
    /// The body of such a function.
    Picking(Box<Picking>),
    /// One of its paths, and the variable that has the picks.
    Path(usize, Variable),
    /// Checks an item for a sequence of a declared type.
    Item(Type, Box<Expr>),
    /// A read in a key's value, which may be of a target that is already keyed.
    Watched(Box<Expr>),
    Deep(Deep),

    If(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    For(Box<For>),
    While(Box<[Expr; 2]>),
    /// The slots of its variables, and its statements.
    Block(Box<[u32]>, Vec<Expr>),
    Declare(Box<Declaration>),
    Assign(Box<[Expr; 2]>, Option<Binary>),
    Insert(Box<[Expr; 2]>),
    Delete(Box<[Expr; 2]>),
    Return(Box<Expr>),
    Break,
    Continue,
    Import(usize),

    Tween(Box<[Expr; 2]>),
    /// The flag says whether the target may be animated as a whole, which a `def` may not.
    Key(Box<[Expr; 2]>, bool),
    /// `Rect => { … }`.
    OfClass(Class, Box<Expr>),
    Dur(Box<[Expr; 2]>),
    KeyFrame(Box<KeyFrame>),
    Trigger(u32),
    Include(Vec<Expr>),
    Arrange(Arrangement, Box<Expr>),
    Scene(Box<Scene>),
    /// An expression statement.
    Give(Giving, Box<Expr>),
    /// Prints a value in the REPL.
    Echo(Box<Expr>),
}

#[derive(Clone)]
pub enum Variable {
    Local(u32),
    Captured(u32),
    Global(Rc<Store>),
}

pub struct Member {
    pub name: Rc<str>,
    pub component: Option<Component>,
    /// Set if it is the `width` or `height` of a member `bounds`.
    pub size_axis: Option<Axis>,
    pub span: Span,
    /// In the standard library, which means the built-in attribute even where a class's member hides it.
    prefers_built_in: bool,
    /// The class that it was last looked up in, and what it is there.
    last_found: Cell<Option<(Class, Attr)>>,
}

impl Member {
    pub fn new(
        name: &str,
        size_axis: Option<Axis>,
        prefers_built_in: bool,
        span: Span,
    ) -> Rc<Member> {
        let component = Component::named(name);
        Rc::new(Member {
            name: name.into(),
            component,
            size_axis,
            span,
            prefers_built_in,
            last_found: Cell::new(None),
        })
    }

    #[inline]
    pub fn attribute_of(&self, object: &Store) -> Option<Attr> {
        let class = object.class()?;
        match self.last_found.get() {
            Some((known, attr)) if known == class => Some(attr),
            _ => self.look_up_in(class).inspect(|attr| self.last_found.set(Some((class, attr)))),
        }
    }

    fn look_up_in(&self, class: Class) -> Option<Attr> {
        let built_in = || class.built_in_attributes().find(|attr| attr.name == &*self.name);
        self.prefers_built_in.then(built_in).flatten().or_else(|| class.attribute(&self.name))
    }
}

pub struct LabelledCall {
    /// The function, or the receiver of `method`.
    pub callee: Expr,
    pub method: Option<Rc<Member>>,
    pub arguments: Vec<Expr>,
    pub labels: Vec<ArgumentLabel>,
}

pub enum ArgumentLabel {
    Position,
    Name(Rc<str>, Span),
    Block,
}

/// Its first call picks the objects and indices on its paths, and later ones give its value.
pub struct Picking {
    pub paths: Rc<[Path]>,
    pub picks: Variable,
    pub body: Expr,
    pub is_live: bool,
}

/// Such as `xs[i].bounds.center`.
pub struct Path {
    pub root: Expr,
    pub steps: Vec<PathStep>,
}

pub enum PathStep {
    Member(Rc<Member>),
    Index(Expr),
    Dereference,
}

pub struct Scene {
    pub name: Rc<str>,
    pub label: Variable,
    pub transition: Option<Expr>,
    pub body: Expr,
}

/// What a script's class does, apart from what it inherits. Each function captures only the object.
#[derive(Default)]
pub struct ClassCode {
    pub steps: Vec<ClassStep>,
    pub methods: Vec<(Rc<str>, u32)>,
}

pub struct ClassStep {
    /// What it gives an initial value to. With none, it is a statement.
    pub attr: Option<Attr>,
    /// A `var` may have no value.
    pub function: Option<u32>,
    pub span: Span,
}

pub struct Range {
    pub from: Expr,
    pub to: Expr,
    pub inclusive: bool,
    pub step: Option<Expr>,
}

pub struct For {
    /// The slot of the item. Its position is in the next.
    pub slot: u32,
    pub over: Expr,
    pub filter: Option<Expr>,
    pub body: Expr,
    pub keeps_values: bool,
    pub collects: bool,
}

pub struct Declaration {
    pub variable: Variable,
    pub name: Span,
    pub declared: Option<Type>,
    pub value: Option<Expr>,
    /// What replaces that, in a batch.
    pub cell: Option<std::sync::Arc<crate::io::batch::Cell>>,
}

pub struct KeyFrame {
    pub after: bool,
    pub time: Expr,
    pub label: Option<(Rc<str>, Variable)>,
    pub body: Expr,
}

pub enum Arrangement {
    Sequence,
    Parallel,
    Stagger(Box<Expr>),
    Meanwhile,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Giving {
    Collect,
    /// A function's last expression, where key values may stay uncollected.
    CollectLast,
    /// Nothing collects here, so anything that belongs in a timeline would be lost.
    Drop,
}

/// Marks every so many levels of a tree, where walking it or dropping it may need more stack.
pub struct Deep(pub Option<Box<Expr>>);

impl Drop for Deep {
    fn drop(&mut self) {
        let inner = self.0.take();
        limits::with_stack(|| drop(inner));
    }
}

pub struct FunctionCode {
    pub name: Option<Rc<str>>,
    pub span: Span,
    /// Each is declared with its default as its value.
    pub parameters: Vec<Declaration>,
    pub result: Option<Type>,
    pub slots: usize,
    /// What it captures, as the function around it names them.
    pub captures: Vec<Variable>,
    /// The top-level variables that it, or a function in it, names.
    pub globals: Vec<Rc<Store>>,
    pub body: Expr,
    /// The same as its body, for arguments that are Numbers.
    pub formula: Option<Formula>,
}

impl FunctionCode {
    pub fn arity(&self) -> Arity {
        let needed = self.parameters.iter().rposition(|parameter| parameter.value.is_none());
        (needed.map_or(0, |last| last + 1), self.parameters.len())
    }
}

impl Expr {
    /// Itself, without the nodes that only wrap it.
    pub fn bare(&self) -> &Expr {
        match &self.kind {
            Kind::Deep(Deep(Some(inner))) | Kind::Watched(inner) => inner.bare(),
            _ => self,
        }
    }

    pub fn is_place(&self) -> bool {
        matches!(
            self.bare().kind,
            Kind::Variable(_) | Kind::Member(..) | Kind::Index(_) | Kind::Dereference(_)
        )
    }
}

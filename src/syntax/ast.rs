//! The syntax tree. Nodes live in one list, so that dropping a very long expression is not recursive.
//! A name is the span of its text.

pub use super::literal::Literal;
use crate::base::format::Format;
use crate::base::source::Span;

#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    pub statements: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(u32);

pub struct Node {
    pub syntax: Syntax,
    pub span: Span,
}

pub enum Syntax {
    /// Stands for a statement or a field that could not be read.
    Broken,
    Null,
    Boolean(bool),
    Literal(Literal),
    /// The first text, then each value with the text after it.
    Template(String, Vec<Interpolation>),
    /// The second span is the type of the long form `LINEAR:Number`.
    Name(Span, Option<Span>),
    Point(NodeId, NodeId),
    Sequence(Vec<NodeId>),
    Range {
        from: NodeId,
        to: NodeId,
        inclusive: bool,
        step: Option<NodeId>,
    },
    Record(Vec<Field>),
    /// The name of its class, which may be `lib.Name`.
    Object(Span, Vec<Field>),
    Function(Box<Function>),
    Member(NodeId, Span),
    Index(NodeId, NodeId),
    Call(NodeId, Vec<NodeId>),
    /// An argument with its parameter's name, or with none the block after a call.
    Argument(Option<Span>, NodeId),
    Unary(Unary, NodeId),
    Binary(NodeId, Binary, NodeId),
    Indexof(Span),
    Bind(NodeId),
    /// Each condition with its body, then the `else`.
    If(Vec<(NodeId, NodeId)>, Option<NodeId>),
    For {
        name: Span,
        over: NodeId,
        filter: Option<NodeId>,
        body: NodeId,
    },
    While(NodeId, NodeId),
    Block(Vec<NodeId>),

    Tween(NodeId, NodeId),
    Key(NodeId, NodeId),
    Dur(NodeId, NodeId),
    KeyFrame {
        after: bool,
        time: NodeId,
        label: Option<Span>,
        body: NodeId,
    },
    Trigger(NodeId),
    Include(Vec<NodeId>),
    Arrange(Arrangement, NodeId),

    Scene {
        name: Span,
        transition: Option<NodeId>,
        body: NodeId,
    },

    Class(Box<Class>),
    /// In a class: the default of an attribute that it inherits.
    Default(Field),
    Variable(Box<Variable>),
    /// With the operator of `+=` and its like.
    Assign(NodeId, Option<Binary>, NodeId),
    Insert {
        value: NodeId,
        into: NodeId,
    },
    Delete(NodeId),
    Return(Option<NodeId>),
    Break,
    Continue,
    Import {
        path: NodeId,
        alias: Option<Span>,
    },
}

#[derive(Clone)]
pub struct Interpolation {
    pub value: NodeId,
    pub format: Option<Format>,
    pub text: String,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub name_span: Span,
    pub value: NodeId,
}

pub struct Function {
    pub name: Option<Span>,
    pub parameters: Vec<Variable>,
    pub result: Option<TypeName>,
    pub body: NodeId,
    /// Whether it is written with `->`.
    pub is_short: bool,
}

pub struct Class {
    pub name: Span,
    pub base: Option<Span>,
    pub statements: Vec<NodeId>,
}

/// A `var`, a `def`, or a parameter with its default.
#[derive(Clone, Copy)]
pub struct Variable {
    pub constant: bool,
    pub name: Span,
    pub declared: Option<TypeName>,
    pub value: Option<NodeId>,
}

#[derive(Clone, Copy)]
pub struct TypeName {
    pub name: Span,
    pub sequence: bool,
    pub optional: bool,
}

#[derive(Clone, Copy)]
pub enum Arrangement {
    Sequence,
    Parallel,
    Stagger(NodeId),
    Meanwhile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Not,
    Sizeof,
    AddressOf,
    Dereference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    And,
    Or,
}

impl Tree {
    pub fn add(&mut self, syntax: Syntax, span: Span) -> NodeId {
        self.nodes.push(Node { syntax, span });
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Every node, each before those inside it, with its parent.
    pub fn walk(&self) -> impl Iterator<Item = (NodeId, Option<NodeId>)> {
        self.walk_from(&self.statements)
    }

    /// Likewise for these nodes and all that is in them.
    pub fn walk_from(
        &self,
        tops: &[NodeId],
    ) -> impl Iterator<Item = (NodeId, Option<NodeId>)> + use<'_> {
        let mut pending: Vec<_> = tops.iter().rev().map(|&node| (node, None)).collect();
        std::iter::from_fn(move || {
            let (node, parent) = pending.pop()?;
            pending.extend(
                self[node].syntax.children().into_iter().rev().map(|child| (child, Some(node))),
            );
            Some((node, parent))
        })
    }

    /// Whether `top`, or anything in it, is wanted.
    pub fn contains(&self, top: NodeId, is_wanted: impl Fn(&Syntax) -> bool) -> bool {
        self.walk_from(&[top]).any(|(node, _)| is_wanted(&self[node].syntax))
    }
}

impl Syntax {
    /// In the order in which they are written.
    pub fn children(&self) -> Vec<NodeId> {
        use Syntax::*;
        let present = |nodes: &[Option<NodeId>]| nodes.iter().flatten().copied().collect();
        match *self {
            Broken | Null | Boolean(_) | Literal(_) | Name(..) | Indexof(_) | Break | Continue => {
                Vec::new()
            }
            Member(only, _)
            | Unary(_, only)
            | Argument(_, only)
            | Default(Field { value: only, .. })
            | Bind(only)
            | Trigger(only)
            | Delete(only)
            | Import { path: only, .. } => vec![only],
            Point(a, b)
            | Index(a, b)
            | Binary(a, _, b)
            | While(a, b)
            | Tween(a, b)
            | Key(a, b)
            | Dur(a, b)
            | Assign(a, _, b)
            | Insert { value: a, into: b }
            | KeyFrame { time: a, body: b, .. }
            | Arrange(Arrangement::Stagger(a), b) => vec![a, b],
            Arrange(_, body) => vec![body],
            Sequence(ref nodes) | Block(ref nodes) | Include(ref nodes) => nodes.clone(),
            Template(_, ref parts) => parts.iter().map(|part| part.value).collect(),
            Record(ref fields) | Object(_, ref fields) => {
                fields.iter().map(|field| field.value).collect()
            }
            Class(ref class) => class.statements.clone(),
            Scene { transition, body, .. } => present(&[transition, Some(body)]),
            Range { from, to, step, .. } => present(&[Some(from), Some(to), step]),
            For { over, filter, body, .. } => present(&[Some(over), filter, Some(body)]),
            Function(ref function) => function
                .parameters
                .iter()
                .filter_map(|parameter| parameter.value)
                .chain([function.body])
                .collect(),
            Call(callee, ref arguments) => [&[callee], &arguments[..]].concat(),
            If(ref branches, otherwise) => {
                branches.iter().flat_map(|&(test, body)| [test, body]).chain(otherwise).collect()
            }
            Variable(ref variable) => present(&[variable.value]),
            Return(value) => present(&[value]),
        }
    }
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl std::ops::IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }
}

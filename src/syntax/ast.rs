//! The syntax tree. Nodes live in one list, so that dropping a very long expression is not recursive.
//! A name is the span of its text.

pub use super::literal::Literal;
use crate::number::Format;
use crate::source::Span;

#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    pub statements: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    Object(Span, Vec<Field>),
    Function(Box<Function>),
    Member(NodeId, Span),
    Index(NodeId, NodeId),
    Call(NodeId, Vec<NodeId>),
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
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

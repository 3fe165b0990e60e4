//! What can be told of a script by reading it: where names are declared, what type of thing an
//! expression gives, and which mistakes wait in code that has not run.

mod classes;
mod constants;
mod inference;
mod interruptions;
mod mistakes;
mod types;
mod unused;

use std::cell::RefCell;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

pub use types::Inferred;

use crate::base::source::{FileId, Span};
use crate::catalog::Class;
use crate::compile::{ParsedFile, SymbolIndex};
use crate::interpreter::library::CATALOG;
use crate::runtime::RunConfig;
use crate::syntax::ast::{self, NodeId, Syntax, Unary};

pub struct Analysis {
    pub index: SymbolIndex,
    /// By the span of the name.
    pub declarations: BTreeMap<Span, Declaration>,
    /// Whether to take the likeliest type where none is certain. Good for hints, and not for errors.
    pub guesses: bool,
    /// In each file, every node comes before those inside it.
    nodes: Vec<Node>,
    parents: FxHashMap<Node, Node>,
    /// The `return` statements of each function.
    returns: FxHashMap<Node, Vec<Node>>,
    /// Each with its statement.
    classes: Vec<(Class, Node)>,
    /// Where each class declares each of its own.
    members: FxHashMap<(Class, String), Span>,
    /// Whether it calls `show` anywhere, or hands it on.
    has_show: bool,
    changes: Changes,
    types: RefCell<FxHashMap<Node, Inferred>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    text: u32,
    id: NodeId,
}

pub struct Declaration {
    pub kind: DeclarationKind,
    /// The statement, function or loop that declares it.
    pub node: Node,
    pub uses: Vec<Node>,
}

#[derive(Clone, Copy)]
pub enum DeclarationKind {
    Variable(ast::Variable),
    /// With its place among the parameters.
    Parameter(ast::Variable, usize),
    Function,
    /// Of a `for`, with what that goes over.
    Item(NodeId),
    /// Of a key frame or a scene.
    Label,
    Class,
    Namespace,
}

/// What the script may change, anywhere, other than by a variable's own name.
#[derive(Default)]
struct Changes {
    members: FxHashSet<String>,
    elements: bool,
    /// Whether it has any `insert`.
    inserts: bool,
    /// Then it may call one itself, with anything.
    reads_handlers: bool,
}

impl Analysis {
    /// Of the first script of a run, whose file is the first.
    pub fn new(config: &RunConfig) -> Analysis {
        let script = config.submissions.first().map(|run| run.source.clone());
        let index = script.map(|source| config.program().index(source)).unwrap_or_default();
        let mut nodes = Vec::new();
        let mut parents = FxHashMap::default();
        for (text, parsed) in (0..).zip(&index.texts) {
            for (id, parent) in parsed.tree.walk() {
                nodes.push(Node { text, id });
                parents.extend(parent.map(|parent| (Node { text, id }, Node { text, id: parent })));
            }
        }
        let mut analysis = Analysis {
            index,
            declarations: BTreeMap::new(),
            guesses: false,
            nodes,
            parents,
            returns: FxHashMap::default(),
            classes: Vec::new(),
            members: FxHashMap::default(),
            has_show: false,
            changes: Changes::default(),
            types: RefCell::default(),
        };
        analysis.declarations = analysis.find_declarations();
        analysis.classes = analysis.find_classes();
        analysis.members = analysis.find_members();
        analysis.has_show = analysis.nodes.iter().any(|node| analysis.is_show(*node));
        analysis.returns = analysis.find_returns();
        analysis.changes = analysis.find_changes();
        // `--set` may give a variable a value of any type.
        for (name, _) in &config.settings.overrides {
            let span = analysis.index.top_level.iter().find(|span| analysis.text(**span) == name);
            if let Some(Declaration { kind: DeclarationKind::Variable(variable), .. }) =
                span.and_then(|span| analysis.declarations.get_mut(span))
            {
                variable.value = None;
            }
        }
        analysis
    }

    fn find_declarations(&self) -> BTreeMap<Span, Declaration> {
        let mut found = BTreeMap::new();
        for &node in &self.nodes {
            let mut declare =
                |name, kind| drop(found.insert(name, Declaration { kind, node, uses: Vec::new() }));
            match *self.syntax(node) {
                Syntax::Variable(ref variable) => {
                    declare(variable.name, DeclarationKind::Variable(**variable))
                }
                Syntax::Function(ref function) => {
                    function
                        .name
                        .into_iter()
                        .for_each(|name| declare(name, DeclarationKind::Function));
                    for (place, parameter) in function.parameters.iter().enumerate() {
                        declare(parameter.name, DeclarationKind::Parameter(*parameter, place));
                    }
                }
                Syntax::For { name, over, .. } => declare(name, DeclarationKind::Item(over)),
                Syntax::Class(ref class) => declare(class.name, DeclarationKind::Class),
                Syntax::KeyFrame { label: Some(label), .. } | Syntax::Scene { name: label, .. } => {
                    declare(label, DeclarationKind::Label)
                }
                Syntax::Import { alias: Some(alias), .. } => {
                    declare(alias, DeclarationKind::Namespace)
                }
                _ => {}
            }
        }
        for &node in &self.nodes {
            if let Some(declaration) = self.declared_at(node).and_then(|name| found.get_mut(&name))
            {
                declaration.uses.push(node);
            }
        }
        found
    }

    fn find_classes(&self) -> Vec<(Class, Node)> {
        let classes =
            self.declarations.iter().filter(|(_, it)| matches!(it.kind, DeclarationKind::Class));
        classes.filter_map(|(name, it)| Some((*self.index.classes.get(name)?, it.node))).collect()
    }

    #[expect(clippy::mutable_key_type, reason = "a Class is hashed by its address")]
    fn find_members(&self) -> FxHashMap<(Class, String), Span> {
        let members = self.declarations.iter().filter(|(name, _)| self.is_member(**name));
        members
            .filter_map(|(name, it)| {
                Some(((self.class_around(it.node)?, self.text(*name).into()), *name))
            })
            .collect()
    }

    fn find_returns(&self) -> FxHashMap<Node, Vec<Node>> {
        let mut found: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
        let is_function =
            |node: &Node| matches!(self.syntax(*node), Syntax::Function(_) | Syntax::Trigger(_));
        for &node in
            self.nodes.iter().filter(|node| matches!(self.syntax(**node), Syntax::Return(_)))
        {
            let mut around = std::iter::successors(self.parent(node), |node| self.parent(*node));
            if let Some(function) = around.find(is_function) {
                found.entry(function).or_default().push(node);
            }
        }
        found
    }

    fn find_changes(&self) -> Changes {
        let mut changes = Changes::default();
        for &node in &self.nodes {
            match *self.syntax(node) {
                Syntax::Member(_, name) if self.is_written(node) => {
                    changes.members.insert(self.text(name).into());
                }
                Syntax::Member(_, name) if inference::event_of(self.text(name)).is_some() => {
                    changes.reads_handlers = true
                }
                Syntax::Index(..) if self.is_written(node) => changes.elements = true,
                Syntax::Insert { into, .. } => {
                    changes.inserts = true;
                    changes.elements |= !matches!(self.syntax(node.with(into)), Syntax::Name(..));
                }
                Syntax::Record(ref fields)
                    if self
                        .around(node)
                        .any(|outer| matches!(self.syntax(outer), Syntax::Key(..))) =>
                {
                    changes.members.extend(fields.iter().map(|field| field.name.clone()));
                }
                _ => {}
            }
        }
        changes
    }

    fn is_show(&self, node: Node) -> bool {
        matches!(*self.syntax(node), Syntax::Name(name, _) if self.text(name) == "show")
            && self.declared_at(node).is_none()
            && !self.is_standard(self.span(node).file)
    }

    /// Whether it is a place that may be given another value here.
    fn is_written(&self, node: Node) -> bool {
        match self.parent(node).map(|parent| self.syntax(parent)) {
            Some(&Syntax::Assign(target, ..)) => target == node.id,
            Some(&Syntax::Key(target, goal)) => {
                target == node.id
                    && !matches!(self.syntax(self.untweened(node.with(goal))), Syntax::Record(_))
            }
            Some(Syntax::Unary(Unary::AddressOf, _)) => true,
            _ => false,
        }
    }

    pub fn untweened(&self, mut node: Node) -> Node {
        while let Syntax::Tween(value, _) = *self.syntax(node) {
            node = node.with(value);
        }
        node
    }

    pub fn has_syntax_errors(&self) -> bool {
        self.index.has_syntax_errors
    }

    pub fn file(&self, file: FileId) -> Option<&ParsedFile> {
        self.index.texts.iter().map(|text| &**text).find(|text| text.file == file)
    }

    pub fn is_standard(&self, file: FileId) -> bool {
        self.file(file).is_some_and(|text| CATALOG.is_module(&text.source.name))
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).map_or("", |text| text.at(span))
    }

    pub fn syntax(&self, node: Node) -> &Syntax {
        &self.index.texts[node.text as usize].tree[node.id].syntax
    }

    pub fn span(&self, node: Node) -> Span {
        self.index.texts[node.text as usize].tree[node.id].span
    }

    pub fn parent(&self, node: Node) -> Option<Node> {
        self.parents.get(&node).copied()
    }

    /// The nearest nodes that it is inside, from the inside out.
    pub fn around(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(self.parent(node), |node| self.parent(*node))
            .take(crate::base::limits::NESTING)
    }

    /// `node`, and all that is inside it.
    fn within(&self, node: Node) -> impl Iterator<Item = Node> {
        let tree = &self.index.texts[node.text as usize].tree;
        tree.walk_from(&[node.id]).map(move |(id, _)| node.with(id))
    }

    /// Those of the script itself.
    pub fn own_nodes(&self) -> impl Iterator<Item = Node> {
        self.nodes.iter().copied().take_while(|node| node.text == 0)
    }

    /// The innermost node of the script that has all of `span` in it.
    pub fn node_at(&self, span: Span) -> Option<Node> {
        self.own_nodes()
            .filter(|node| {
                self.span(*node).touches(span.start) && self.span(*node).touches(span.end)
            })
            .last()
    }

    /// The declarations that code at an offset in the script can name, the nearest first.
    pub fn visible_at(&self, offset: u32) -> Vec<Span> {
        let own = self.declarations.iter().filter(|(name, _)| name.file == FileId::default());
        let inner = own.filter_map(|(name, declaration)| {
            let is_own_scope = matches!(
                declaration.kind,
                DeclarationKind::Parameter(..) | DeclarationKind::Item(_)
            );
            let scope = self.span(if is_own_scope {
                declaration.node
            } else {
                self.parent(declaration.node)?
            });
            scope.touches(offset).then_some((std::cmp::Reverse(scope.start), *name))
        });
        let mut inner: Vec<_> = inner.collect();
        inner.sort();
        inner
            .into_iter()
            .map(|(_, name)| name)
            .chain(self.index.top_level.iter().copied())
            .collect()
    }

    /// The declaration of `name` or of `lib.name`.
    pub fn declared_at(&self, node: Node) -> Option<Span> {
        let (Syntax::Name(name, _) | Syntax::Member(_, name)) = self.syntax(node) else {
            return None;
        };
        self.index.uses.get(name).copied()
    }

    /// The declaration whose name, or a use of whose name, is written at `span`.
    pub fn declaration_of(&self, span: Span) -> Option<Span> {
        self.index
            .uses
            .get(&span)
            .copied()
            .or(self.declarations.contains_key(&span).then_some(span))
            .or_else(|| self.indirect_uses(self.text(span)).into_iter().find(|it| it.0 == span)?.1)
    }
}

impl Node {
    /// Another node of the same file.
    pub fn with(self, id: NodeId) -> Node {
        Node { id, ..self }
    }
}

//! Warns of a `from(…)` that a handler can start again while it is under way.

use rustc_hash::FxHashSet;

use super::{Analysis, DeclarationKind, Inferred, Node, inference};
use crate::base::diagnostic::Diagnostic;
use crate::catalog::ClassKind;
use crate::syntax::ast::Syntax;

impl Analysis {
    pub fn interruptions(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let mut seen = FxHashSet::default();
        for handler in self.nodes.iter().flat_map(|node| self.handlers_in(*node)) {
            let mut pending = vec![handler];
            while let Some(code) = pending.pop() {
                if !seen.insert(code) || self.is_standard(self.span(code).file) {
                    continue;
                }
                for node in self.within(code) {
                    pending.extend(self.code_named_by(node));
                    if self.is_tween_from(node) && !self.is_for_something_new(node, code) {
                        warnings.push(self.interruption(node, handler));
                    }
                }
            }
        }
        warnings.sort_by_key(|warning| warning.span);
        warnings.dedup_by_key(|warning| warning.span);
        warnings
    }

    /// What `node` gives to attributes such as `onClick`.
    fn handlers_in(&self, node: Node) -> Vec<Node> {
        let is_handler = |name: &str| inference::event_of(name).is_some();
        match *self.syntax(node) {
            Syntax::Object(..) | Syntax::Default(_) => {
                let fields = self.fields(node).iter().filter(|field| is_handler(&field.name));
                fields.map(|field| node.with(field.value)).collect()
            }
            Syntax::Assign(target, None, value) if matches!(*self.syntax(node.with(target)), Syntax::Member(_, name) if is_handler(self.text(name))) =>
            {
                vec![node.with(value)]
            }
            _ => Vec::new(),
        }
    }

    /// The function that `node` names, or the Timeline that it starts.
    fn code_named_by(&self, node: Node) -> Option<Node> {
        matches!(self.syntax(node), Syntax::Name(..) | Syntax::Member(..)).then_some(())?;
        let inferred = self.type_of(node);
        if let Inferred::Function(function) = inferred {
            return Some(function);
        }
        inferred.class().filter(|class| class.kind == ClassKind::Timeline)?;
        let declaration = self.declarations.get(&self.declared_at(node)?)?;
        let DeclarationKind::Variable(variable) = declaration.kind else { return None };
        // Its other methods, and its attributes, go on from where it is.
        let is_restarted = match *self.syntax(self.parent(node)?) {
            Syntax::Member(_, name) => self.text(name) == "start",
            _ => true,
        };
        let is_interrupted = is_restarted && !self.is_asked_first(node);
        variable.value.map(|value| declaration.node.with(value)).filter(|_| is_interrupted)
    }

    /// Whether an `if` around this use of a Timeline looks at it, as `if (not it.running)` does.
    fn is_asked_first(&self, timeline: Node) -> bool {
        self.around(timeline).any(|outer| {
            let Syntax::If(branches, _) = self.syntax(outer) else { return false };
            let mut names = branches.iter().flat_map(|(test, _)| self.within(outer.with(*test)));
            names.any(|it| self.declared_at(it) == self.declared_at(timeline))
        })
    }

    fn is_tween_from(&self, node: Node) -> bool {
        let &Syntax::Call(callee, _) = self.syntax(node) else { return false };
        self.signature(node.with(callee), 0).is_some_and(|signature| signature.name == "from")
            && self
                .around(node)
                .any(|outer| matches!(self.syntax(outer), Syntax::Dur(..) | Syntax::Tween(..)))
    }

    /// Whether the target of its key is made afresh each time `code` runs.
    fn is_for_something_new(&self, value: Node, code: Node) -> bool {
        let target = self.around(value).find_map(|outer| match *self.syntax(outer) {
            Syntax::Key(target, _) => Some(outer.with(target)),
            _ => None,
        });
        let owner = |node: &Node| match *self.syntax(*node) {
            Syntax::Member(owner, _) | Syntax::Index(owner, _) => Some(node.with(owner)),
            _ => None,
        };
        let Some(root) = std::iter::successors(target, owner).last() else { return true };
        let Some(declaration) =
            self.declared_at(root).and_then(|name| self.declarations.get(&name))
        else {
            return matches!(self.syntax(root), Syntax::Call(..) | Syntax::Object(..));
        };
        let DeclarationKind::Variable(variable) = declaration.kind else { return false };
        let names_another = |value| {
            matches!(
                self.syntax(declaration.node.with(value)),
                Syntax::Name(..) | Syntax::Member(..) | Syntax::Index(..)
            )
        };
        self.around(declaration.node).any(|outer| outer == code)
            && !variable.value.is_some_and(names_another)
    }

    fn interruption(&self, from: Node, handler: Node) -> Diagnostic {
        Diagnostic::warning("a handler can interrupt this `from(…)`")
            .at(self.span(from))
            .label("started again halfway, it ends halfway, and stays there")
            .related(self.span(handler), "this handler plays it")
            .help("name both ends, as in `x => 0; x => 1 dur 1s`; or use an entrance from `std/effects`, or an eased `bind`")
    }
}

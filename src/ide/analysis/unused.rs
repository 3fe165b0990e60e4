//! Warnings of timelines that nothing plays, and of nodes that nothing shows.

use rustc_hash::FxHashSet;

use super::{Analysis, Inferred, Node};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Span;
use crate::catalog::{Access, Attr, BaseType, Class, ClassKind, ValueType};
use crate::interpreter::library::{self, CATALOG};
use crate::scene::nodes::media::SOUND;
use crate::syntax::ast::{Binary, Syntax, Unary};
use crate::timeline::classes::{KEY_FRAMES, POSITION, TIMELINE};

/// Follows one timeline or node to everywhere that it gets.
struct Trail<'a> {
    analysis: &'a Analysis,
    is_timeline: bool,
    followed: FxHashSet<Span>,
}

impl Analysis {
    pub fn unused(&self) -> Vec<Diagnostic> {
        let made = |node: Node| match self.syntax(node) {
            Syntax::Object(..) => self.type_of(node).class(),
            _ => None,
        };
        let gives_a_picture = |node: &Node| {
            matches!(self.syntax(*node), Syntax::Scene { .. })
                || made(*node).is_some_and(|it| it.kind == ClassKind::Stage)
        };
        let has_stage = self.has_show || self.nodes.iter().any(gives_a_picture);
        let may_show_itself = |class: Class| {
            let mut bodies = self.classes.iter().filter(|(own, _)| class.is_a(*own));
            bodies.any(|(_, body)| self.within(*body).any(|node| self.is_show(node)))
        };
        let needs_showing = |class: Class| has_stage && class.is_node() && !may_show_itself(class);
        let is_at_the_top = |node: Node| {
            let scene = self.parent(node).map(|body| self.parent(body).map(|it| self.syntax(it)));
            matches!(scene, None | Some(Some(Syntax::Scene { .. })))
        };
        let never_shown = |what: &str, span| {
            Diagnostic::warning(format!("{what} is never shown"))
                .at(span)
                .label("it is in no `content`")
        };
        let mut warnings = Vec::new();
        for node in self.own_nodes() {
            let is_only_animated = || {
                matches!(self.parent(node).map(|it| self.syntax(it)), Some(Syntax::Call(..)))
                    && !Trail { analysis: self, is_timeline: false, followed: FxHashSet::default() }
                        .leads_on(node)
            };
            if (is_at_the_top(node) || (made(node).is_some() && is_only_animated()))
                && let Some(class) = made(node).filter(|class| needs_showing(*class))
            {
                warnings.push(
                    never_shown(&format!("this {class}"), self.span(node))
                        .help("put it in `show(…)`, or in the Stage's `content`"),
                );
            }
            if is_at_the_top(node) && made(node) == Some(Class(&SOUND)) {
                let warning = Diagnostic::warning("this Sound is never played");
                warnings.push(warning.at(self.span(node)).help("add `.play()`"));
            }
            let Syntax::Variable(variable) = self.syntax(node) else { continue };
            let Some(value) =
                variable.value.map(|value| node.with(value)).filter(|value| self.is_new(*value, 0))
            else {
                continue;
            };
            let inferred = self.type_of(value);
            let name = self.text(variable.name);
            let class = inferred
                .classes()
                .first()
                .copied()
                .or_else(|| inferred.item().classes().first().copied());
            let is_sound = class.is_some_and(|class| class.is_a(Class(&SOUND)));
            if is_sound && !self.is_member(variable.name) && self.is_never_named(variable.name) {
                warnings.push(
                    Diagnostic::warning(format!("`{name}` is never played"))
                        .at(variable.name)
                        .label("a Sound is only a file and a volume")
                        .help(format!("write `{name}.play()`, or `meanwhile {{ {name}.play() }}` to go on at once")),
                );
            }
            let is_timeline = class == Some(Class(&TIMELINE));
            let is_due = is_timeline || class.is_some_and(needs_showing);
            if !is_due
                || self.is_member(variable.name)
                || (Trail { analysis: self, is_timeline, followed: FxHashSet::default() })
                    .is_used(variable.name)
            {
                continue;
            }
            warnings.push(match is_timeline {
                true => Diagnostic::warning(format!("`{name}` is never played"))
                    .at(variable.name)
                    .label("a Timeline in a variable waits to be started")
                    .help(format!("write `{name}` as a statement to play it at the cursor, or call `start()` on it")),
                false => never_shown(&format!("`{name}`"), variable.name)
                    .help(format!("write `show({name})`, or add it to the `content` of the Stage or of a Group on it")),
            });
        }
        warnings
    }

    fn is_never_named(&self, name: Span) -> bool {
        self.declarations.get(&name).is_some_and(|declaration| declaration.uses.is_empty())
    }

    fn is_in_bind(&self, node: Node) -> bool {
        let mut around = std::iter::successors(Some(node), |node| self.parent(*node));
        around.any(|node| matches!(self.syntax(node), Syntax::Bind(_)))
    }

    /// Whether what it gives is made here, and so cannot be in use elsewhere.
    fn is_new(&self, node: Node, depth: usize) -> bool {
        let is_new = |id| depth < 16 && self.is_new(node.with(id), depth + 1);
        match *self.syntax(node) {
            Syntax::Object(_, ref fields) => {
                self.type_of(node).class() != Some(Class(&TIMELINE))
                    || fields.iter().all(|field| field.name != POSITION.name)
            }
            Syntax::Dur(..) | Syntax::Arrange(..) => true,
            Syntax::For { body, .. } => is_new(body),
            Syntax::Block(ref statements) => statements.last().is_some_and(|last| is_new(*last)),
            Syntax::Sequence(ref items) => items.first().is_some_and(|first| is_new(*first)),
            Syntax::Call(callee, _) => {
                match self.type_of(node.with(callee)) {
                    Inferred::Function(function) => {
                        matches!(self.syntax(function), Syntax::Function(written)
                    if depth < 16 && self.is_new(function.with(written.body), depth + 1))
                    }
                    // A built-in that gives a Timeline has made it.
                    _ => {
                        self.signature(node.with(callee), 0).is_some()
                            && self.type_of(node).class() == Some(Class(&TIMELINE))
                    }
                }
            }
            _ => false,
        }
    }
}

impl Trail<'_> {
    fn is_used(&mut self, name: Span) -> bool {
        let Some(declaration) = self.analysis.declarations.get(&name) else { return true };
        self.followed.insert(name)
            && declaration.uses.iter().any(|used| limits::with_stack(|| self.leads_on(*used)))
    }

    /// Whether what `node` gives may be played, shown or measured there. Where that is unclear, it may.
    fn leads_on(&mut self, node: Node) -> bool {
        let analysis = self.analysis;
        let Some(parent) = analysis.parent(node) else { return self.is_timeline };
        match *analysis.syntax(parent) {
            Syntax::Member(_, name) => self.member_leads_on(parent, analysis.text(name)),
            Syntax::Key(target, _) => target != node.id || self.is_timeline,
            Syntax::Index(owner, _) => {
                owner != node.id || limits::with_stack(|| self.leads_on(parent))
            }
            Syntax::For { name, over, .. } if over == node.id => self.is_used(name),
            Syntax::Unary(Unary::Sizeof, _)
            | Syntax::Binary(_, Binary::Equal | Binary::NotEqual, _) => false,
            Syntax::Call(callee, ref arguments) => {
                let Inferred::Function(function) = analysis.type_of(node.with(callee)) else {
                    let callee = analysis.span(node.with(callee));
                    // What the library's effects are made of only animates a node.
                    return !(analysis.is_standard(callee.file)
                        && CATALOG.internal_function(analysis.text(callee)).is_some());
                };
                let (Syntax::Function(written), place) =
                    (analysis.syntax(function), arguments.iter().position(|it| *it == node.id))
                else {
                    return true;
                };
                place
                    .and_then(|place| written.parameters.get(place))
                    .is_none_or(|parameter| self.is_used(parameter.name))
            }
            _ => true,
        }
    }

    fn member_leads_on(&mut self, member: Node, name: &str) -> bool {
        let analysis = self.analysis;
        let attrs: Vec<Attr> = CATALOG.attributes_named(name).collect();
        let is_pieces =
            |attr: &Attr| matches!(attr.of.base, BaseType::Class(class) if class.is_piece);
        let method = CATALOG.method(ValueType::Object(Class(&TIMELINE)), name);
        if attrs.iter().any(is_pieces) {
            return limits::with_stack(|| self.leads_on(member));
        }
        if let Some(method) = method {
            return !library::builtin(method).needs_playing;
        }
        let is_seen_through = match self.is_timeline {
            true => attrs.iter().any(|attr| [POSITION, KEY_FRAMES].contains(attr)),
            // An unseen node may be there for others to follow.
            false => analysis.is_in_bind(member),
        };
        let is_measured =
            |class: Class| class.attribute(name).is_some_and(|it| it.access == Access::ReadOnly);
        is_seen_through
            || attrs.iter().all(|attr| attr.access == Access::ReadOnly)
            || analysis.is_called(member)
            || CATALOG.constructible().any(is_measured)
    }
}

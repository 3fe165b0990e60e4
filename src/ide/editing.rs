//! Turns a move of a node, or of the end of a bar, into a change of the literal that decides it.

use std::ops::Range;
use std::sync::Arc;

use crate::base::number::shortest;
use crate::base::source::{Source, Sources, Span};
use crate::base::time::Time;
use crate::interpreter::library::CATALOG;
use crate::runtime::{Bar, Decider, Details, Schedule};
use crate::scene::Uses;
use crate::syntax;
use crate::syntax::ast::{Field, Literal, NodeId, Syntax, Tree, Unary};
use crate::value::Axis;

pub struct Edit {
    pub source: Arc<Source>,
    /// In order. None overlaps another.
    pub changes: Vec<(Range<usize>, String)>,
    /// Such as "scene.anim:3: x 100 → 120".
    pub summary: String,
}

/// Why nothing may change, with where the value comes from.
pub type Refusal = String;

struct Change {
    span: Span,
    text: String,
    summary: String,
}

struct Script<'a> {
    sources: &'a Sources,
    tree: Tree,
}

/// `by` is for its `x` and its `y`. `uses` are those of the whole run, since `node` knows only the past.
pub fn moved(node: &Details, by: [f64; 2], uses: &Uses) -> Result<Edit, Refusal> {
    let mut changes = Vec::new();
    for ((axis, by), decider) in [Axis::X, Axis::Y].into_iter().zip(by).zip(node.deciders) {
        if by != 0.0 {
            changes.push(move_along(node, axis, by, with_later_uses(decider, node, uses))?);
        }
    }
    // Two new fields in braces that were empty.
    if let [first, second] = &mut changes[..]
        && first.span == second.span
        && first.text.starts_with(' ')
    {
        first.text = format!("{},", first.text.trim_end());
    }
    edit_of(changes, &node.sources)
}

fn with_later_uses(decider: Decider, node: &Details, uses: &Uses) -> Decider {
    match decider {
        Decider::Key(span, half, site) => {
            let later = uses.keys.get(&span).filter(|later| later.count > site.count);
            Decider::Key(span, half, later.copied().unwrap_or(site))
        }
        Decider::Own { value, is_shared, is_class_default } => {
            let is_shared = is_shared || uses.shared_literals.contains(&node.span);
            Decider::Own { value, is_shared, is_class_default }
        }
        other => other,
    }
}

fn move_along(node: &Details, axis: Axis, by: f64, decider: Decider) -> Result<Change, Refusal> {
    let sources = &node.sources;
    let name = if axis == Axis::X { "x" } else { "y" };
    match decider {
        Decider::Bind(span) => Err(format!("`{name}` is bound, at {}", place(sources, span))),
        Decider::Key(span, _, site) if site.is_in_library => Err(in_library(sources, span)),
        Decider::Key(span, _, site) if site.is_shared => Err(shared("the key", sources, span)),
        Decider::Key(span, half, site) => {
            let script = Script::of(sources, span)?;
            let value = script.value_of_key(span).ok_or_else(|| computed(name, sources, span))?;
            let (goal, is_a_step) = script.goal_in(value);
            if is_a_step && site.count > 1 {
                return Err(run_again("the step", sources, span));
            }
            script.number_in(goal, half, name).map(|number| number.moved(by, name))
        }
        Decider::Own { is_shared: true, .. } => Err(format!(
            "{} makes several nodes; click this one again to select the node around it",
            place(sources, node.span)
        )),
        Decider::Own { value, is_class_default, .. } => {
            let script = Script::of(sources, node.span)?;
            let fields =
                script.fields_at(node.span).ok_or_else(|| computed(name, sources, node.span))?;
            if let Some(span) =
                script.assignment_to(node, name, script.tree.statements.iter().copied())
            {
                return Err(assigned_at(name, sources, span));
            }
            let given =
                |wanted: &str| fields.iter().rfind(|field| field.name == wanted).map(|it| it.value);
            let written =
                (given(name).map(|it| (it, None))).or(given("position").map(|it| (it, Some(axis))));
            match written
                .map(|(written, half)| script.number_in(written, half, name))
                .transpose()?
            {
                Some(number) if number.value == value => Ok(number.moved(by, name)),
                None if value == 0.0 || is_class_default => {
                    Ok(script.new_field(node.span, fields, name, value + by))
                }
                _ => Err(script.assigned(node, name)),
            }
        }
        Decider::Assignment => Err(Script::of(sources, node.span)?.assigned(node, name)),
    }
}

/// Has `bar` end at `end`, by its `dur` or by the time of its key frame.
pub fn retimed(schedule: &Schedule, bar: &Bar, end: Time, fps: f64) -> Result<Edit, Refusal> {
    let sources = &schedule.sources;
    if bar.is_in_library {
        return Err(in_library(sources, bar.span));
    }
    if bar.repeats {
        return Err(format!(
            "these are the repeats of {}; drag a bar of the first cycle",
            place(sources, bar.span)
        ));
    }
    let script = Script::of(sources, bar.span)?;
    let around = script
        .tree
        .walk()
        .map(|(node, _)| &script.tree[node])
        .filter(|it| holds(it.span, bar.span));
    let timing = around.fold(None, |outer, node| match node.syntax {
        Syntax::Dur(_, length) => Some((node.span, length, true)),
        Syntax::KeyFrame { time, .. } => Some((node.span, time, false)),
        Syntax::Function(_) | Syntax::Arrange(..) | Syntax::Scene { .. } => None,
        _ => outer,
    });
    let Some((whole, written, is_length)) = timing else {
        return Err(format!("its time comes from what is around {}", place(sources, bar.span)));
    };
    let sites =
        schedule.uses.keys.iter().filter(|(span, _)| holds(whole, **span)).map(|(_, site)| site);
    let first = sites.clone().find_map(|site| site.node);
    let written = &script.tree[written];
    if sites.clone().any(|site| site.is_shared || site.node.is_some_and(|node| Some(node) != first))
    {
        return Err(shared("the time", sources, written.span));
    }
    if sites.into_iter().any(|site| site.count > 1) {
        return Err(run_again("the time", sources, written.span));
    }
    // What has a name may be included anywhere.
    let names_it = |syntax: &Syntax, span| {
        (matches!(syntax, Syntax::Variable(_) | Syntax::Function(_)) && holds(span, whole))
            .then_some(())
    };
    let is_named = script.find(names_it).is_some();
    let has_rate = |syntax: &Syntax, span| match syntax {
        Syntax::Object(_, fields) => {
            (is_named || holds(span, whole)) && fields.iter().any(|it| it.name == "rate")
        }
        Syntax::Assign(target, ..) => {
            is_named && sources.text(script.tree[*target].span).ends_with(".rate")
        }
        _ => false,
    };
    if !is_length
        && (bar.has_rate
            || script.find(|syntax, span| has_rate(syntax, span).then_some(())).is_some())
    {
        return Err(format!("its time comes from the `rate` around {}", place(sources, whole)));
    }
    let Syntax::Literal(Literal::Time { time, frames }) = written.syntax else {
        return Err(format!(
            "its time comes from `{}`, at {}",
            excerpt(sources, written.span),
            place(sources, written.span)
        ));
    };
    let old = time.seconds() + frames.unwrap_or_default() / fps;
    let Range { start, end: old_end } = bar.times;
    // Under a rate, a bar is not as long as its `dur`.
    let new = match is_length && old_end > start {
        true => old * (end - start).ratio(old_end - start),
        false => old + (end - old_end).seconds(),
    };
    let text = time_like(sources.text(written.span), new.max(0.0), fps);
    let what = if is_length { "dur" } else { "key frame" };
    let summary = format!("{what} {} → {text}", sources.text(written.span));
    edit_of(vec![Change { span: written.span, text, summary }], sources)
}

/// In the unit that `old` has.
fn time_like(old: &str, seconds: f64, fps: f64) -> String {
    let millis = (seconds * 1000.0).round();
    match old.trim_start_matches(|letter: char| !letter.is_alphabetic()) {
        "ms" => format!("{}ms", shortest(millis)),
        "f" => format!("{}f", shortest((seconds * fps).round())),
        _ => format!("{}s", shortest(millis / 1000.0)),
    }
}

fn edit_of(mut changes: Vec<Change>, sources: &Sources) -> Result<Edit, Refusal> {
    let mut last_place = None;
    let placed = |change: &Change| {
        let here = place(sources, change.span);
        match last_place.replace(here.clone()).as_ref() == Some(&here) {
            true => change.summary.clone(),
            false => format!("{here}: {}", change.summary),
        }
    };
    let summary = Vec::from_iter(changes.iter().map(placed)).join(", ");
    changes.sort_by_key(|change| change.span);
    let first = changes.first().ok_or("nothing has moved")?.span;
    if changes.iter().any(|change| change.span.file != first.file) {
        return Err(
            "`x` and `y` are in two files; move it along one at a time, with the arrows".into()
        );
    }
    Ok(Edit {
        source: sources.get(first.file).clone(),
        summary,
        changes: changes.into_iter().map(|change| (change.span.range(), change.text)).collect(),
    })
}

struct Number {
    value: f64,
    span: Span,
}

impl Number {
    fn moved(&self, by: f64, name: &str) -> Change {
        let text = written(self.value + by);
        Change {
            span: self.span,
            summary: format!("{name} {} → {text}", written(self.value)),
            text,
        }
    }
}

fn written(number: f64) -> String {
    shortest((number * 1e6).round() / 1e6 + 0.0)
}

impl Script<'_> {
    fn of(sources: &Sources, span: Span) -> Result<Script<'_>, Refusal> {
        let source = sources.get(span.file);
        if CATALOG.is_module(&source.name) {
            return Err(format!("it comes from the standard library, at {}", place(sources, span)));
        }
        Ok(Script { sources, tree: syntax::parse(&source.text, span.file).tree })
    }

    fn find<'a, T>(&'a self, pick: impl Fn(&'a Syntax, Span) -> Option<T>) -> Option<T> {
        self.tree.walk().find_map(|(node, _)| pick(&self.tree[node].syntax, self.tree[node].span))
    }

    fn fields_at(&self, wanted: Span) -> Option<&[Field]> {
        self.find(|syntax, span| match syntax {
            Syntax::Object(_, fields) if span == wanted => Some(&fields[..]),
            _ => None,
        })
    }

    /// A key is a whole `=>`, or one field of what follows that.
    fn value_of_key(&self, key: Span) -> Option<NodeId> {
        self.find(|syntax, span| match syntax {
            Syntax::Key(_, value) if span == key => Some(*value),
            Syntax::Record(fields) => {
                fields.iter().find(|it| it.name_span.start == key.start).map(|it| it.value)
            }
            _ => None,
        })
    }

    /// Without its `tween` and its `by(…)`, and whether it had the latter.
    fn goal_in(&self, value: NodeId) -> (NodeId, bool) {
        match &self.tree[value].syntax {
            Syntax::Tween(inner, _) => self.goal_in(*inner),
            Syntax::Call(callee, arguments)
                if self.sources.text(self.tree[*callee].span) == "by" && arguments.len() == 1 =>
            {
                (arguments[0], true)
            }
            _ => (value, false),
        }
    }

    fn number_in(&self, value: NodeId, half: Option<Axis>, name: &str) -> Result<Number, Refusal> {
        let span = self.tree[value].span;
        let literal = |node: NodeId| match self.tree[node].syntax {
            Syntax::Literal(Literal::Number(number)) => Some(number),
            _ => None,
        };
        let number = match (&self.tree[value].syntax, half) {
            (Syntax::Point(x, y), Some(axis)) => {
                return self.number_in(if axis == Axis::X { *x } else { *y }, None, name);
            }
            (Syntax::Unary(Unary::Negate, inner), None) => literal(*inner)
                .filter(|_| !self.sources.text(span).contains('('))
                .map(|number| -number),
            (_, None) => literal(value),
            _ => None,
        };
        number.map(|value| Number { value, span }).ok_or_else(|| computed(name, self.sources, span))
    }

    fn new_field(&self, object: Span, fields: &[Field], name: &str, value: f64) -> Change {
        let field = format!("{name}: {}", written(value));
        // Next to its partner.
        let partner =
            fields.iter().position(|it| ["x", "y"].contains(&&*it.name)).unwrap_or_default();
        let follows = fields.get(partner).is_some_and(|it| it.name == "x");
        let (at, text) = match fields.get(partner + usize::from(follows)).or(fields.last()) {
            Some(next) => (next.name_span.start, format!("{field}, ")),
            None => {
                let brace = self.sources.text(object).find('{').unwrap_or_default();
                (object.start + brace as u32 + 1, format!(" {field} "))
            }
        };
        Change {
            span: Span { start: at, end: at, ..object },
            text,
            summary: format!("{name} → {}", written(value)),
        }
    }

    fn assignment_to(
        &self,
        node: &Details,
        name: &str,
        mut among: impl Iterator<Item = NodeId>,
    ) -> Option<Span> {
        let targets = [name, "position"].map(|attr| format!("{}.{attr}", node.outline.name));
        let is_one = |statement: &NodeId| {
            let Syntax::Assign(target, ..) = self.tree[*statement].syntax else { return false };
            targets.iter().any(|it| it == self.sources.text(self.tree[target].span))
        };
        among.find(is_one).map(|statement| self.tree[statement].span)
    }

    fn assigned(&self, node: &Details, name: &str) -> Refusal {
        match self.assignment_to(node, name, self.tree.walk().map(|(node, _)| node)) {
            Some(span) => assigned_at(name, self.sources, span),
            None => format!(
                "`{name}` was changed by code after {} made the node",
                place(self.sources, node.span)
            ),
        }
    }
}

fn holds(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}

/// `file:line`.
pub fn place(sources: &Sources, span: Span) -> String {
    sources.get(span.file).name_and_line(span.start)
}

pub fn excerpt(sources: &Sources, span: Span) -> String {
    let text = sources.text(span);
    let start: String = text.chars().take_while(|letter| *letter != '\n').take(48).collect();
    if start.len() < text.len() { start + "…" } else { start }
}

fn computed(name: &str, sources: &Sources, span: Span) -> Refusal {
    format!("`{name}` comes from `{}`, at {}", excerpt(sources, span), place(sources, span))
}

fn shared(what: &str, sources: &Sources, span: Span) -> Refusal {
    format!("{what} at {} is shared by several nodes", place(sources, span))
}

fn run_again(what: &str, sources: &Sources, span: Span) -> Refusal {
    format!("{what} at {} is used several times, which would add up", place(sources, span))
}

fn assigned_at(name: &str, sources: &Sources, span: Span) -> Refusal {
    format!("`{name}` is assigned, at {}", place(sources, span))
}

fn in_library(sources: &Sources, call: Span) -> Refusal {
    format!(
        "it comes from the standard library, by `{}` at {}",
        excerpt(sources, call),
        place(sources, call)
    )
}

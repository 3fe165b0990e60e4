//! Calls, and the arguments that are evaluated later.

use std::rc::Rc;

use super::Compiler;
use super::code::{
    ArgumentLabel, Expr, Kind, LabelledCall, Member, Path, PathStep, Picking, Variable,
};
use super::formula;
use super::scope::Reads;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::catalog::signature::Passing;
use crate::syntax::ast::{NodeId, Syntax};
use crate::value::{Code, Value};

impl Compiler<'_> {
    pub(super) fn call(&mut self, callee: NodeId, arguments: &[NodeId], span: Span) -> Kind {
        let (callee, method) = self.callee(callee);
        let labels = self.labels(arguments);
        let is_labelled = labels.iter().any(|label| !matches!(label, ArgumentLabel::Position));
        let mut passing = Passing::Required;
        let mut naming_types = None;
        if let (Kind::Constant(Value::Function(function)), None) = (&callee.kind, &method)
            && let Code::Library(index) = function.code
        {
            let signature = self.program.catalog.signature(index);
            let count = signature.check_count(arguments.len()).err().filter(|_| !is_labelled);
            self.errors.extend(count.map(|error| error.at(span)));
            passing = signature.parameter(0).map_or(passing, |first| first.passing);
            naming_types = labels.iter().enumerate().position(|(index, label)| {
                let mut named = signature.parameters.iter().enumerate();
                named.any(|(place, it)| {
                    it.names_types
                        && match label {
                            ArgumentLabel::Name(name, _) => **name == *it.name,
                            _ => place == index,
                        }
                })
            });
        }
        let argument = |(index, &node)| match naming_types == Some(index) {
            true => self.record_of_types(node),
            false => self.argument(node, passing),
        };
        let arguments = arguments.iter().enumerate().map(argument).collect();
        match method {
            _ if is_labelled => {
                Kind::Labelled(Box::new(LabelledCall { callee, method, arguments, labels }))
            }
            Some(method) => Kind::Method(Box::new(callee), method, arguments),
            None => formula::call(Box::new(callee), arguments, span, self.program.catalog),
        }
    }

    /// A function, or a receiver with its method.
    fn callee(&mut self, node: NodeId) -> (Expr, Option<Rc<Member>>) {
        let kind = match self.text.tree[node].syntax {
            Syntax::Name(name, _) => self.name(name, true),
            Syntax::Member(owner, name) => match self.qualified(owner, name) {
                Some(kind) => kind,
                None => return (self.expression(owner), Some(self.member(owner, name))),
            },
            _ => self.expression(node).kind,
        };
        (Expr { kind, span: self.span(node) }, None)
    }

    fn labels(&mut self, arguments: &[NodeId]) -> Vec<ArgumentLabel> {
        let mut last_name = None;
        let mut labels = Vec::with_capacity(arguments.len());
        for &node in arguments {
            labels.push(match (&self.text.tree[node].syntax, last_name) {
                (&Syntax::Argument(Some(name), _), _) => {
                    last_name = Some(name);
                    ArgumentLabel::Name(self.text.at(name).into(), name)
                }
                (Syntax::Argument(None, _), _) => ArgumentLabel::Block,
                (_, None) => ArgumentLabel::Position,
                (_, Some(named)) => {
                    let error =
                        Diagnostic::error("an argument with no name cannot follow a named one");
                    let error = error.at(self.span(node)).related(named, "this one is named");
                    self.errors.push(error.help("name it too, or put it first"));
                    ArgumentLabel::Position
                }
            });
        }
        labels
    }

    fn argument(&mut self, mut node: NodeId, passing: Passing) -> Expr {
        if let Syntax::Argument(_, value) = self.text.tree[node].syntax {
            node = value;
        }
        match passing {
            Passing::Late | Passing::Live => self.late(node, passing == Passing::Live),
            _ => self.function_with_wrong_arrow(node).unwrap_or_else(|| self.expression(node)),
        }
    }

    /// As in `{ zip: String }`. A capitalised name that the script has not declared stands for itself.
    fn record_of_types(&mut self, node: NodeId) -> Expr {
        let text = self.text.clone();
        let inner =
            if let Syntax::Argument(_, value) = text.tree[node].syntax { value } else { node };
        let Syntax::Record(fields) = &text.tree[inner].syntax else {
            return self.expression(inner);
        };
        let keys = Rc::new(self.distinct_names(fields));
        let values = fields.iter().map(|field| {
            let value = match text.tree[field.value].syntax {
                Syntax::Name(span, _)
                    if text.at(span).starts_with(char::is_uppercase)
                        && self.look_up(text.at(span)).is_none() =>
                {
                    Expr { kind: Kind::Constant(Value::text(text.at(span))), span }
                }
                _ => self.expression(field.value),
            };
            (field.name_span, value)
        });
        Expr { kind: Kind::Record(keys, values.collect()), span: text.tree[inner].span }
    }

    /// A stand-in, if `node` is such as `x => x * 2` and there is no `x` to animate.
    pub(super) fn function_with_wrong_arrow(&mut self, node: NodeId) -> Option<Expr> {
        let text = self.text.clone();
        let Syntax::Key(target, value) = text.tree[node].syntax else { return None };
        let names = match text.tree[target].syntax {
            Syntax::Point(first, second) => vec![first, second],
            _ => vec![target],
        };
        let mut is_unknown = |&name: &NodeId| match text.tree[name].syntax {
            Syntax::Name(name, _) => !self.is_known(text.at(name)),
            _ => false,
        };
        names.iter().all(&mut is_unknown).then_some(())?;
        let between = Span {
            start: text.tree[target].span.end,
            end: text.tree[value].span.start,
            ..text.tree[node].span
        };
        let start = between.start + text.at(between).find("=>")? as u32;
        let parameters = text.at(text.tree[target].span);
        let error =
            Diagnostic::error(format!("`=>` animates, and there is no `{parameters}` to animate"))
                .at(Span { start, end: start + 2, ..between })
                .help(format!("a function is written with `->`: `{parameters} -> …`"))
                .replace_with("->");
        Some(Expr { kind: self.fail(error), span: text.tree[node].span })
    }

    fn late(&mut self, node: NodeId, is_live: bool) -> Expr {
        let span = self.span(node);
        let slot = self.new_slot();
        let outer = self.functions.len() - 1;
        self.begin_function();
        let picks = self.reach(Variable::Local(slot), outer);
        self.function_scope().can_return = false;
        let body = self.reading(Reads::Picked(picks.clone()), node);
        let paths = std::mem::take(&mut self.function_scope().paths).into();
        let body =
            Expr { kind: Kind::Picking(Box::new(Picking { paths, picks, body, is_live })), span };
        Expr {
            kind: Kind::Late(self.finish_function(None, span, Vec::new(), None, body), slot),
            span,
        }
    }

    /// Makes a read in a late argument a path, or the next step of one.
    pub(super) fn as_path(&mut self, read: Kind, span: Span, picks: Variable) -> Kind {
        let (root, step) = match read {
            Kind::Variable(Variable::Local(_)) => return read,
            Kind::Variable(_) => (Expr { kind: read, span }, None),
            Kind::Member(owner, member) => (*owner, Some(PathStep::Member(member))),
            Kind::Dereference(pointer) => (*pointer, Some(PathStep::Dereference)),
            Kind::Index(parts) => {
                let [owner, index] = *parts;
                (owner, Some(PathStep::Index(index)))
            }
            other => return other,
        };
        let paths = &mut self.function_scope().paths;
        let index = match root.kind {
            Kind::Path(index, _) => index,
            _ => {
                paths.push(Path { root, steps: Vec::new() });
                paths.len() - 1
            }
        };
        paths[index].steps.extend(step);
        Kind::Path(index, picks)
    }
}

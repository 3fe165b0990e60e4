//! Objects of a script's classes: running their bodies, and their functions.
//!
//! Each initial value is worked out at its place in its class's body, or sooner if something reads it.
//! So a subclass's default is there before the base's body can miss it.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Interpreter;
use super::out_of_range::check_range;
use super::places::initial_value;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::catalog::{Access, Attr, Class, ClassKind, Role};
use crate::compile::code::ClassCode;
use crate::value::{Code, Function, Place, Store, Value};

/// An object whose class's body is running.
pub struct Construction {
    object: Rc<Store>,
    /// Base first, in the order of the bodies.
    steps: Vec<Step>,
    /// That of the class whose body has been reached.
    level: usize,
}

struct Step {
    level: usize,
    function: Option<u32>,
    span: Span,
    /// With the stored attributes that it is left to decide, since `position` stands for two.
    default: Option<(Attr, SmallVec<[Attr; 2]>)>,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Running,
    Done,
}

pub(super) fn stored_parts(attr: Attr) -> SmallVec<[Attr; 2]> {
    if let Access::Both(x, y) = attr.access { [x, y].into() } else { [attr].into_iter().collect() }
}

impl Interpreter {
    fn code_of(&self, class: Class) -> Option<Rc<ClassCode>> {
        self.program.classes.get(class.script?.ordinal).cloned()
    }

    /// Makes an object with these attributes, and has its class's body give it the rest.
    pub(super) fn instantiate(
        &mut self,
        class: Class,
        span: Span,
        fields: Vec<(Attr, Value)>,
    ) -> Fallible<Rc<Store>> {
        self.other_reads += 1;
        let mut decided: Vec<Attr> = fields.iter().map(|(attr, _)| *attr).collect();
        let (members, built_in): (Vec<_>, _) =
            fields.into_iter().partition(|(attr, _)| matches!(attr.role, Role::Member(_)));
        let object = Store::object(class, span, built_in);
        object.add_members(class);
        members
            .into_iter()
            .for_each(|(attr, value)| Place::attribute(object.clone(), attr).put(value));

        let bodies: Vec<Rc<ClassCode>> =
            class.lineage().filter_map(|it| self.code_of(it)).collect();
        let mut steps = Vec::new();
        for (level, body) in bodies.iter().rev().enumerate().rev() {
            for step in body.steps.iter().rev() {
                let default = step.attr.map(|attr| {
                    let mut parts = stored_parts(attr);
                    parts.retain(|part| !decided.contains(part));
                    decided.extend(&parts);
                    (attr, parts)
                });
                if default.as_ref().is_none_or(|(_, parts)| !parts.is_empty()) {
                    steps.push(Step {
                        level,
                        function: step.function,
                        span: step.span,
                        default,
                        progress: Progress::Waiting,
                    });
                }
            }
        }
        steps.reverse();
        let defaults =
            steps.iter().filter_map(|step| step.default.as_ref()).flat_map(|(_, parts)| parts);
        object.note_class_defaults(
            defaults
                .filter(|attr| !matches!(attr.role, Role::Member(_)))
                .fold(0, |all, attr| all | attr.bit()),
        );

        let count = steps.len();
        self.spend(count * (1 + count / 32))?;
        let depth = self.constructions.len();
        self.constructions.push(Construction { object: object.clone(), steps, level: 0 });
        let outcome = (0..count).try_for_each(|index| {
            let construction = &mut self.constructions[depth];
            construction.level = construction.steps[index].level;
            self.run_step(depth, index)
        });
        self.constructions.truncate(depth);
        for (attr, value) in object.all_given() {
            if let Some(made) = value.store().filter(|_| object.class_defaults() & attr.bit() != 0)
            {
                object.note_made_by_body(attr.bit(), made);
            }
        }
        let placed = |error: Diagnostic| error.during(format!("in `{class}`, made"), span);
        outcome.map(|()| object).map_err(|error| self.blame(placed(error), span))
    }

    fn run_step(&mut self, depth: usize, index: usize) -> Fallible<()> {
        let Construction { object, steps, .. } = &mut self.constructions[depth];
        let object = object.clone();
        let step = &mut steps[index];
        let Step { function, span, .. } = *step;
        let default = step.default.clone();
        match (step.progress, &default) {
            (Progress::Waiting, _) => step.progress = Progress::Running,
            (Progress::Running, Some((attr, _))) if matches!(attr.role, Role::Member(_)) => {
                let error =
                    Diagnostic::error(format!("the initial value of `{attr}` needs itself"));
                return Err(error.related(span, "it is being worked out here").help(format!(
                    "in this class, `{attr}` is its own member; to use an outer one, give that another name"
                )));
            }
            _ => return Ok(()),
        }
        let given = function.map(|function| {
            let function = self.bound_to(function, &object);
            self.call_quietly(&function)
        });
        self.constructions[depth].steps[index].progress = Progress::Done;
        let Some((attr, parts)) = default else {
            return check_collects_nothing(given.transpose()?, span);
        };
        let Some(value) = given.transpose()? else {
            Place::attribute(object, attr).put(initial_value(attr.of));
            return Ok(());
        };
        check_range(attr, &value).at(span)?;
        let stored = self.fitted_form(attr, value).at(span)?;
        for (part, value) in stored.into_iter().flatten().filter(|(part, _)| parts.contains(part)) {
            Place::attribute(object.clone(), part).put(value);
        }
        self.changes.note_write();
        Ok(())
    }

    /// If `object` is being made, works out the initial values that `attr` depends on.
    #[inline]
    pub(super) fn await_defaults(&mut self, object: &Rc<Store>, attr: Attr) -> Fallible<()> {
        if self.constructions.is_empty() { Ok(()) } else { self.run_defaults_for(object, attr) }
    }

    #[cold]
    fn run_defaults_for(&mut self, object: &Rc<Store>, attr: Attr) -> Fallible<()> {
        let Some(depth) = self.constructions.iter().rposition(|it| Rc::ptr_eq(&it.object, object))
        else {
            return Ok(());
        };
        let wanted = stored_parts(attr);
        let Construction { steps, level, .. } = &self.constructions[depth];
        let is_needed = |step: &Step| {
            step.default.as_ref().is_some_and(|(own, parts)| {
                // What the scene works out may depend on any built-in attribute.
                let is_measured =
                    matches!(attr.role, Role::Derived(_)) && !matches!(own.role, Role::Member(_));
                (is_measured && step.level > *level)
                    || parts.iter().any(|part| wanted.contains(part))
            })
        };
        let needed: Vec<usize> =
            (0..steps.len()).filter(|&index| is_needed(&steps[index])).collect();
        needed.into_iter().try_for_each(|index| self.run_step(depth, index))
    }

    /// A function of its class, which has `object` for its `this`.
    pub(super) fn method_of(&mut self, object: &Rc<Store>, method: Attr) -> Value {
        let mut bodies =
            object.class().into_iter().flat_map(Class::lineage).filter_map(|it| self.code_of(it));
        let found = bodies
            .find_map(|body| Some(body.methods.iter().find(|(name, _)| **name == *method.name)?.1));
        found.map(|function| self.bound_to(function, object)).unwrap_or_default()
    }

    fn bound_to(&self, function: u32, object: &Rc<Store>) -> Value {
        let code = &self.program.functions[function as usize];
        let this = code.captures.iter().map(|_| Store::variable(Value::Object(object.clone())));
        Value::Function(Rc::new(Function {
            code: Code::Script(function),
            name: code.name.clone(),
            arity: code.arity(),
            captures: this.collect(),
        }))
    }
}

fn check_collects_nothing(given: Option<Value>, span: Span) -> Fallible<()> {
    if given.is_none_or(|given| given.kind() != Some(ClassKind::Timeline)) {
        return Ok(());
    }
    Err(Diagnostic::error("a class's body cannot collect a timeline")
        .at(span)
        .label("only `show` and `hide` reach the cursor from here")
        .help("put it in a function of the class, and call that where it should play"))
}

//! Writes the steps of a session as a script. What is not set-up becomes a trigger at its time.

use std::path::Path;

use super::Care;
use super::names::{self, Names, Variable};
use super::steps::Step;
use super::wording::Wording;
use crate::app::repl::entries::{PRINTERS, mentions, only_looks};
use crate::base::time::Time;
use crate::ide::manual;
use crate::interpreter::library::CATALOG;
use crate::syntax;
use crate::syntax::ast::{Field, NodeId, Syntax};
use crate::syntax::token::Kind;

struct Writer<'a> {
    steps: &'a [Step],
    names: &'a Names,
    wording: Wording<'a>,
    care: Care,
    lines: Vec<String>,
    /// Those of the step's trigger, and whether it has one.
    actions: Vec<String>,
    is_in_trigger: bool,
    /// The fields of the last Stage, if there has been one.
    stage: Option<Vec<String>>,
    stages_written: usize,
}

pub fn script(steps: &[Step], names: &Names, folder: &Path, care: Care) -> String {
    let in_trigger = needs_trigger(steps, care);
    let mut main = None;
    let mains = steps.iter().enumerate().map(|(index, step)| {
        if step.is_script() && !step.statements.is_empty() {
            main = in_trigger[index].then(|| names.unused(&format!("main{index}")));
        }
        main.clone()
    });
    let mains: Vec<_> = mains.collect();
    let wording = Wording::new(steps, names, folder, &mains);
    let lines = wording.preamble.clone();
    let mut writer = Writer {
        steps,
        names,
        wording,
        care,
        lines,
        actions: Vec::new(),
        is_in_trigger: false,
        stage: None,
        stages_written: 0,
    };
    let mut depth = 0;
    for (index, step) in steps.iter().enumerate() {
        writer.is_in_trigger = in_trigger[index];
        writer.step(index);
        let mut actions =
            std::mem::take(&mut writer.actions).join(if step.is_script() { "\n" } else { "; " });
        if step.run.has_failed && !actions.is_empty() {
            actions = format!("def unplayed = sequence {{ {actions} }}");
        } else if let Some(main) =
            mains[index].as_ref().filter(|_| step.is_script() && !step.statements.is_empty())
        {
            let earlier = index.checked_sub(1).and_then(|before| mains[before].as_ref());
            let stop = earlier.map(|earlier| format!("{earlier}.stop(); ")).unwrap_or_default();
            writer.lines.push(format!("var {main}"));
            actions = format!("{main} = sequence {{\n{actions}\n}}; {stop}{main}.start()");
        }
        let is_another_instant = index == 0 || steps[index - 1].run.time != step.run.time;
        depth = if is_another_instant { 0 } else { depth };
        if !actions.is_empty() {
            // A trigger that a trigger starts runs after all that were started before.
            depth += 1;
            let count = if care == Care::Ordered { depth + 1 } else { 1 };
            let (open, close) = ("trigger { ".repeat(count), " }".repeat(count));
            writer.lines.push(format!("at ({}) {{ {open}{actions}{close} }}", step.run.time));
        }
    }
    writer.lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// For each step, whether it cannot simply run at set-up.
fn needs_trigger(steps: &[Step], care: Care) -> Vec<bool> {
    let scripts =
        steps.iter().filter(|step| step.is_script() && !step.statements.is_empty()).count();
    let is_main_used = steps.iter().any(|it| {
        !it.is_script() && mentions(&it.tree, &it.run.source.text, &it.tree.statements, "main")
    });
    let mut is_set_up = true;
    let needs_one = |step: &Step| {
        is_set_up &= step.run.time == Time::ZERO;
        let fits_set_up = match step.is_script() {
            _ if step.statements.is_empty() => return false,
            _ if step.run.has_failed => false,
            true => care == Care::Readable || (scripts == 1 && !is_main_used),
            false => {
                !step.run.has_started_a_timeline || (care == Care::Readable && !step.has_motion)
            }
        };
        let needs_one = !(step.has_scenes() || (is_set_up && fits_set_up));
        let has_started =
            if care == Care::Readable { step.has_motion } else { step.run.has_started_a_timeline };
        is_set_up &= !needs_one && !has_started;
        needs_one
    };
    steps.iter().map(needs_one).collect()
}

fn starts_with_bind(value: &str) -> bool {
    syntax::tokens(value).first().is_some_and(|first| first.kind == Kind::Bind)
}

impl Writer<'_> {
    fn act(&mut self, statement: String) {
        if self.is_in_trigger { self.actions.push(statement) } else { self.lines.push(statement) }
    }

    fn step(&mut self, index: usize) {
        let step = &self.steps[index];
        let shows_at_the_top = self.care == Care::Readable
            && !step.is_script()
            && step.run.has_started_a_timeline
            && step
                .statements
                .iter()
                .any(|it| matches!(step.tree[*it].syntax, Syntax::Variable(_)));
        let may_have_moved =
            step.run.time > Time::ZERO || self.steps[..index].iter().any(|it| it.has_motion);
        if (step.has_scenes() || shows_at_the_top) && may_have_moved {
            self.lines.push(format!("at ({}) {{}}", step.run.time));
        }
        let is_plain = |statement: &NodeId| {
            let is_sole = self.names.declared_at(index, *statement).is_none_or(|(_, it)| {
                it.declarations.len() == 1 && it.heir.is_none() && !self.is_heir(it)
            });
            is_sole && (self.stage_fields(step, *statement).is_none() || self.stages() == 1)
        };
        // A file keeps its comments and its layout.
        if step.is_script()
            && !self.is_in_trigger
            && !step.run.has_failed
            && step.statements.iter().all(is_plain)
        {
            let text = self.wording.of(index, 0..step.run.source.text.len());
            return self
                .lines
                .push(text.strip_prefix("#!").map_or(text.clone(), |rest| format!("// {rest}")));
        }
        let is_function = |it: &&NodeId| matches!(step.tree[**it].syntax, Syntax::Function(_));
        let (functions, others): (Vec<&NodeId>, Vec<&NodeId>) =
            step.statements.iter().partition(is_function);
        functions.into_iter().chain(others).for_each(|statement| self.statement(index, *statement));
    }

    fn statement(&mut self, index: usize, statement: NodeId) {
        let step = &self.steps[index];
        let node = &step.tree[statement];
        let written = self.wording.of_span(index, node.span);
        let is_mentioned = |name| mentions(&step.tree, &step.run.source.text, &[statement], name);
        let kept =
            self.wording.kept_values.iter().find(|(it, _)| *it == (index, node.span.range()));
        match (&node.syntax, self.names.declared_at(index, statement), kept.map(|it| it.1.clone()))
        {
            (.., Some(name)) => self.define(&name, "", &written),
            (Syntax::Import { .. }, ..) if self.lines.contains(&written) => {}
            (Syntax::Import { .. } | Syntax::Class(_) | Syntax::Scene { .. }, ..) => {
                self.lines.push(written)
            }
            (Syntax::Variable(_) | Syntax::Function(_), Some((at, variable)), _) => {
                self.declaration(index, statement, variable, written);
                self.hand_over_to(at);
            }
            (Syntax::KeyFrame { .. }, Some((_, Variable { spelling, .. })), _)
                if self.is_in_trigger =>
            {
                // In a trigger a label is local, so it hides the variable that is to get its value.
                self.lines.push(format!(
                    "var {spelling}\nfunction set_{spelling}(time) {{ {spelling} = time }}"
                ));
                self.act(format!("{written}; set_{spelling}({spelling})"));
            }
            _ if let Some(fields) = self.stage_fields(step, statement) => {
                self.stage(index, fields, written)
            }
            (&Syntax::Assign(target, None, value), ..)
                if let (&Syntax::Name(name, _), Syntax::Bind(_)) =
                    (&step.tree[target].syntax, &step.tree[value].syntax)
                    && let Some(variable) =
                        self.names.meaning(step.text(name), index, name.start) =>
            {
                let bind =
                    self.bind_for(variable, self.wording.of_span(index, step.tree[value].span));
                self.act(format!("{} = {bind}", variable.spelling));
            }
            (Syntax::Name(..) | Syntax::Member(..), ..) if !step.is_script() => {}
            _ if !step.is_script()
                && !step.run.has_started_a_timeline
                && !PRINTERS.into_iter().any(is_mentioned)
                && only_looks(&step.tree, &step.run.source.text, statement, &step.known) => {}
            _ => self.act(written),
        }
    }

    /// Declares a variable for the first time. `declared` is its type, with the colon.
    fn define(&mut self, name: &str, declared: &str, value: &str) {
        if self.is_in_trigger && self.care > Care::Readable {
            self.lines.push(format!("var {name}"));
            return self.assign(name, declared, Some(value));
        }
        self.lines.push(format!("var {name}{declared} = {value}"));
    }

    fn assign(&mut self, name: &str, declared: &str, value: Option<&str>) {
        self.act(match (declared, value) {
            ("", _) => format!("{name} = {}", value.unwrap_or("null")),
            (_, Some(value)) if starts_with_bind(value) => format!("{name} = {value}"),
            (_, Some(value)) => format!(
                "if (true) {{ def typed_{name}{declared} = {value}; {name} = typed_{name} }}"
            ),
            (_, None) => {
                format!("if (true) {{ var typed_{name}{declared}; {name} = typed_{name} }}")
            }
        });
    }

    fn declaration(
        &mut self,
        index: usize,
        statement: NodeId,
        variable: &Variable,
        written: String,
    ) {
        let step = &self.steps[index];
        let name = &variable.spelling;
        let is_first = variable.declarations[0] == (index, statement);
        let is_at_the_top = !self.is_in_trigger || self.care == Care::Readable;
        let (declared, mut value, is_bind) = self.parts_of(index, statement);
        let stage = self.stage_fields(step, statement);
        let stays = match step.tree[statement].syntax {
            Syntax::Function(_) => true,
            _ => {
                is_at_the_top
                    && !(is_bind && self.is_outlived(variable))
                    && (stage.is_none() || self.stages() == 1)
            }
        };
        if stays && variable.declarations.len() == 1 {
            return self.lines.push(written);
        }
        if let Some(fields) = stage {
            self.stage(index, fields, value.replace("stage".into()).unwrap_or_default());
        }
        let value = value.map(|value| if is_bind { self.bind_for(variable, value) } else { value });
        // Its type goes on checking assignments, and rounding them, only if that is always the same.
        let keeps_type = variable
            .declarations
            .iter()
            .all(|&(step, other)| self.parts_of(step, other).0 == declared);
        let (outer, inner) = if keeps_type { (&*declared, "") } else { ("", &*declared) };
        match (is_first, &value) {
            (true, Some(value)) if is_at_the_top && inner.is_empty() => {
                return self.define(name, outer, value);
            }
            (true, _) => self.lines.push(format!("var {name}{outer}")),
            (false, _) => {}
        }
        self.assign(name, if value.is_some() { inner } else { &declared }, value.as_deref());
        // A declaration also takes a variable away from its timeline.
        if !is_first && !is_bind && step.driven.contains(&variable.name) {
            self.act(format!("sequence {{ {name} => {name} }}.start()"));
        }
    }

    /// The type of a declaration with its colon, its value, and whether that is a bind.
    fn parts_of(&self, index: usize, statement: NodeId) -> (String, Option<String>, bool) {
        let tree = &self.steps[index].tree;
        let Some((name, _)) = names::declared_by(&tree[statement].syntax) else {
            return Default::default();
        };
        let rest = self.wording.of(index, name.end as usize..tree[statement].span.end as usize);
        let Syntax::Variable(variable) = &tree[statement].syntax else {
            return (String::new(), Some(format!("function{rest}")), false);
        };
        let is_bind =
            variable.value.is_some_and(|value| matches!(tree[value].syntax, Syntax::Bind(_)));
        match rest.split_once('=') {
            Some((declared, value)) => (declared.trim().into(), Some(value.trim().into()), is_bind),
            None => (rest.trim().into(), None, false),
        }
    }

    fn is_heir(&self, variable: &Variable) -> bool {
        self.names.variables.iter().any(|it| {
            it.heir.is_some_and(|heir| std::ptr::eq(&self.names.variables[heir], variable))
        })
    }

    /// Whether it is bound when its name passes on, so that earlier functions and binds must then see the heir.
    fn is_outlived(&self, variable: &Variable) -> bool {
        let heir = variable.heir.map(|heir| self.names.variables[heir].declarations[0].0);
        self.care > Care::Readable
            && heir.is_some_and(|step| self.steps[step].bound.contains(&variable.name))
    }

    fn bind_for(&mut self, variable: &Variable, bind: String) -> String {
        let Some(heir) = variable.heir.filter(|_| self.is_outlived(variable)) else { return bind };
        let name = &variable.spelling;
        self.lines.push(format!("var {name}_is_over = false"));
        self.define(&format!("{name}_own"), "", &bind);
        format!("bind if ({name}_is_over) {} else {name}_own", self.names.variables[heir].spelling)
    }

    fn hand_over_to(&mut self, heir: usize) {
        let earlier = self.names.variables.iter().find(|it| it.heir == Some(heir));
        let flag = earlier.map(|it| format!("{}_is_over", it.spelling));
        if let Some(flag) = flag.filter(|flag| self.lines.contains(&format!("var {flag} = false")))
        {
            self.act(format!("{flag} = true"));
        }
    }

    fn stage_fields<'s>(&self, step: &'s Step, statement: NodeId) -> Option<&'s [Field]> {
        match &step.tree[statement].syntax {
            Syntax::Variable(variable) => self.stage_fields(step, variable.value?),
            Syntax::Object(class, fields) if CATALOG.is_stage(step.text(*class)) => Some(fields),
            _ => None,
        }
    }

    fn stages(&self) -> usize {
        let in_step = |step: &Step| {
            step.statements.iter().filter(|it| self.stage_fields(step, **it).is_some()).count()
        };
        self.steps.iter().map(in_step).sum()
    }

    /// A script has one Stage, so a later one is written as assignments.
    fn stage(&mut self, index: usize, fields: &[Field], written: String) {
        let earlier = self.stage.replace(fields.iter().map(|field| field.name.clone()).collect());
        let tree = &self.steps[index].tree;
        self.stages_written += 1;
        // Nothing can be assigned over a bind, so a Stage that will be replaced keeps only its first values.
        let is_last = self.stages_written == self.stages();
        let unbound = |field: &Field| match tree[field.value].syntax {
            Syntax::Bind(inner) if !is_last => inner,
            _ => field.value,
        };
        let is_as_written = fields.iter().all(|field| unbound(field) == field.value);
        if earlier.is_none()
            && is_as_written
            && (!self.is_in_trigger || self.care == Care::Readable)
        {
            return self.lines.push(written);
        }
        let is_unseen = !self.steps[index].had_a_picture;
        let value = |field: &Field| self.wording.of_span(index, tree[unbound(field)].span);
        let is_fixed = |field: &&Field| {
            earlier.is_none() && is_unseen && matches!(tree[field.value].syntax, Syntax::Literal(_))
        };
        let fixed: Vec<String> = fields
            .iter()
            .filter(is_fixed)
            .map(|it| format!("{}: {}", it.name, value(it)))
            .collect();
        let mut changes: Vec<_> = fields
            .iter()
            .filter(|it| !is_fixed(it))
            .map(|it| (it.name.clone(), value(it)))
            .collect();
        if earlier.is_none() {
            self.lines.insert(0, format!("Stage {{ {} }}", fixed.join(", ")));
        }
        let class = CATALOG.constructible().find(|class| CATALOG.is_stage(class.name));
        let dropped =
            earlier.into_iter().flatten().filter(|name| !fields.iter().any(|it| it.name == *name));
        changes.extend(
            dropped.filter_map(|name| {
                Some((name.clone(), manual::default_of(class?.attribute(&name)?)))
            }),
        );
        changes.into_iter().for_each(|(name, value)| self.act(format!("stage.{name} = {value}")));
    }
}

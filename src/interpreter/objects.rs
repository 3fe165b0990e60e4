//! Object literals.

use std::rc::Rc;

use super::Interpreter;
use super::evaluate::Evaluated;
use super::out_of_range::check_range;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::{Attr, Class, ClassKind, Role};
use crate::compile::code::Expr;
use crate::scene::nodes::stage::{FPS, USUAL_FPS};
use crate::scene::side_of;
use crate::timeline::Key;
use crate::timeline::classes::{HOURS, MILLIS, MINUTES, SECONDS, TARGET, VALUE};
use crate::value::{Context, Place, Store, Value, time_overflow};

impl Interpreter {
    pub(super) fn construct(
        &mut self,
        class: Class,
        written: &[(Attr, Expr)],
        span: Span,
    ) -> Evaluated {
        let mut fields = Vec::with_capacity(written.len() + 1);
        let mut position = None;
        let blank_stage =
            (class.kind == ClassKind::Stage).then(|| self.blank_stage()).transpose()?.flatten();
        for (attr, expr) in written {
            let value = self.evaluate_expr(expr)?;
            check_range(attr, &value).at(expr.span)?;
            for (attr, value) in self.stored_form(attr, value).at(expr.span)?.into_iter().flatten()
            {
                match attr.role {
                    // It moves the playhead, which needs the whole Timeline.
                    Role::PlayPosition => position = Some((attr, value, expr.span)),
                    // Its other fields may read `stage.width`.
                    _ if let Some(stage) =
                        blank_stage.as_ref().filter(|_| side_of(attr).is_some()) =>
                    {
                        self.check_size_is_unread(attr, &value).at(expr.span)?;
                        self.fill_in(stage, attr, value)?;
                    }
                    _ => fields.push((attr, value)),
                }
            }
        }
        self.spend(written.len() + 4)?;
        let object = match blank_stage {
            Some(stage) => fields
                .into_iter()
                .try_for_each(|(attr, value)| self.fill_in(&stage, attr, value))
                .map(|()| stage)?,
            None if class.script.is_some() => self.instantiate(class, span, fields)?,
            None => Store::object(class, span, fields),
        };
        let span_of =
            |attr| written.iter().find(|field| field.0 == attr).map_or(span, |field| field.1.span);
        match class.kind {
            ClassKind::Time => return Ok(self.sum_of_parts(&object)?),
            ClassKind::Stage => self.set_stage(&object, span)?,
            ClassKind::KeyValue if let Value::Pointer(place) = object.get(TARGET, self)? => {
                let value = object.get(VALUE, self)?;
                object.put(VALUE, Key::checked_value(&place, value, self).at(span_of(VALUE))?);
            }
            _ => {}
        }
        if let Some((attr, position, span)) = position {
            self.set_position(&Place::attribute(object.clone(), attr), position).at(span)?;
        }
        self.with_scene(|scene| scene.prepare(&object, &span_of))?;
        Ok(Value::Object(object))
    }

    fn sum_of_parts(&mut self, parts: &Store) -> Fallible<Value> {
        let units = [(HOURS, 3600.0), (MINUTES, 60.0), (SECONDS, 1.0), (MILLIS, 0.001)];
        let mut sum = Time::ZERO;
        for (attr, seconds) in units {
            let amount = parts.get(attr, self)?.number().unwrap_or_default();
            let part = Time::from_seconds(seconds).and_then(|unit| unit.times(amount));
            sum = part.and_then(|part| sum.checked_add(part)).ok_or_else(time_overflow)?;
        }
        Ok(Value::Time(sum))
    }

    /// What `Stage { … }` fills in. `None` if it has done so before, and makes another.
    fn blank_stage(&mut self) -> Fallible<Option<Rc<Store>>> {
        self.forbid_if_pure("create a Stage")?;
        Ok(self.scene.declared_stage().is_none().then(|| self.scene.stage_object()))
    }

    fn check_size_is_unread(&self, side: Attr, value: &Value) -> Fallible<()> {
        let is_changed = !value.is_same(&side.initial.into());
        let Some(read) =
            self.scene.early_read_of(side).filter(|_| is_changed && self.lints.is_some())
        else {
            return Ok(());
        };
        Err(Diagnostic::error(format!(
            "the Stage's `{side}` cannot change after the set-up has read it"
        ))
        .related(read, "this read the default")
        .help("put `Stage { … }` first, with its size as its first fields"))
    }

    fn fill_in(&mut self, stage: &Rc<Store>, attr: Attr, value: Value) -> Fallible<()> {
        let place = Place::attribute(stage.clone(), attr);
        place.evict_owner(self)?;
        place.put(value);
        self.note_change();
        Ok(())
    }

    fn set_stage(&mut self, stage: &Rc<Store>, span: Span) -> Fallible<()> {
        if let Some(first) = self.scene.declared_stage().filter(|_| !self.settings.is_interactive) {
            return Err(Diagnostic::error("a script has at most one Stage")
                .related(first.span(), "the first is here")
                .help("for parts that follow each other, write `scene name { … }`"));
        }
        if !stage.has(FPS) {
            self.frame_rate.set(USUAL_FPS)?;
        }
        self.scene.declare_stage(stage.clone(), span);
        self.note_change();
        Ok(())
    }
}

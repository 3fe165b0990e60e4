//! Object literals.

use std::rc::Rc;

use super::Interpreter;
use super::evaluate::Evaluated;
use super::ranges::check_range;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::{Attr, Class, ClassKind, Role};
use crate::compile::code::Expr;
use crate::scene::nodes::stage::{FPS, USUAL_FPS};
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
        for (attr, expr) in written {
            let value = self.evaluate_expr(expr)?;
            check_range(attr, &value).at(expr.span)?;
            for (attr, value) in self.stored_form(attr, value).at(expr.span)?.into_iter().flatten()
            {
                match attr.role {
                    // It moves the playhead, which needs the whole Timeline.
                    Role::PlayPosition => position = Some((attr, value, expr.span)),
                    _ => fields.push((attr, value)),
                }
            }
        }
        self.spend(written.len() + 4)?;
        let object = Store::object(class, span, fields);
        let span_of =
            |attr| written.iter().find(|field| field.0 == attr).map_or(span, |field| field.1.span);
        match class.kind {
            ClassKind::Time => return Ok(self.sum_of_parts(&object)?),
            ClassKind::Stage => self.set_stage(&object)?,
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

    fn set_stage(&mut self, stage: &Rc<Store>) -> Fallible<()> {
        self.forbid_if_pure("create a Stage")?;
        if let Some(first) = self.scene.stage().filter(|_| !self.settings.is_interactive) {
            return Err(Diagnostic::error("a script has at most one Stage")
                .related(first.span(), "the first is here")
                .help("put each scene in a Group, and animate their `opacity` or `visible`"));
        }
        if !stage.has(FPS) {
            self.frame_rate.set(USUAL_FPS)?;
        }
        self.scene.set_stage(stage.clone());
        self.note_change();
        Ok(())
    }
}

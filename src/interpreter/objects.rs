//! Object literals.

use std::rc::Rc;

use super::Interpreter;
use super::evaluate::Evaluated;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::number::shortest;
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::{Attr, Class};
use crate::compile::code::Expr;
use crate::timeline::{Key, Plan, objects};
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
            let Some(attribute) = class.attribute(*attr) else { continue };
            let value = self.evaluate_expr(expr)?;
            for (attr, value) in
                self.stored_form(attribute, value).at(expr.span)?.into_iter().flatten()
            {
                match (class, attr, &value) {
                    (Class::Timeline, Attr::Position, _) => {
                        position = Some((value, expr.span));
                        continue;
                    }
                    (Class::Timeline, Attr::Rate, Value::Number(rate)) => Plan::check_rate(*rate),
                    (Class::Timeline, Attr::RepeatCount, Value::Number(count)) => {
                        Plan::check_count(*count)
                    }
                    (Class::KeyFrame, Attr::Time, Value::Time(time)) => objects::check_time(*time),
                    (Class::Stage, Attr::Fps, Value::Number(fps)) => self.set_fps(*fps),
                    (Class::Stage, Attr::Duration, Value::Time(time)) if *time < Time::ZERO => {
                        Err(Diagnostic::error("`duration` cannot be negative"))
                    }
                    _ => Ok(()),
                }
                .at(expr.span)?;
                fields.push((attr, value));
            }
        }
        self.spend(written.len() + 4)?;
        let object = Store::object(class, span, fields);
        let span_of =
            |attr| written.iter().find(|field| field.0 == attr).map_or(span, |field| field.1.span);
        match class {
            Class::Time => return Ok(self.sum_of_parts(&object)?),
            Class::Slider => self.listens = true,
            Class::Stage => self.set_stage(&object)?,
            Class::InterpolatedLValue
                if let Value::Pointer(place) = object.get(Attr::Target, self)? =>
            {
                let value = object.get(Attr::Value, self)?;
                object.put(
                    Attr::Value,
                    Key::checked_value(&place, value, self).at(span_of(Attr::Value))?,
                );
            }
            _ => {}
        }
        if let Some((position, span)) = position {
            self.set_position(&Place::attribute(object.clone(), Attr::Position), position)
                .at(span)?;
        }
        let stage = self.stage.clone();
        self.with_scene(|scene| scene.prepare(&object, stage.as_ref(), &span_of))?;
        Ok(Value::Object(object))
    }

    fn sum_of_parts(&mut self, parts: &Store) -> Fallible<Value> {
        let units = [
            (Attr::Hours, 3600.0),
            (Attr::Minutes, 60.0),
            (Attr::Seconds, 1.0),
            (Attr::Millis, 0.001),
        ];
        let mut sum = Time::ZERO;
        for (attr, seconds) in units {
            let amount = parts.get(attr, self)?.number().unwrap_or_default();
            let part = Time::from_seconds(seconds).and_then(|unit| unit.times(amount));
            sum = part.and_then(|part| sum.checked_add(part)).ok_or_else(time_overflow)?;
        }
        Ok(Value::Time(sum))
    }

    fn set_stage(&mut self, stage: &Rc<Store>) -> Fallible<()> {
        self.check_impure("create a Stage")?;
        if let Some(first) = self.stage.as_ref().filter(|_| !self.settings.is_interactive) {
            return Err(Diagnostic::error("a script has at most one Stage")
                .related(first.span(), "the first is here")
                .help("put each scene in a Group, and animate their `opacity` or `visible`"));
        }
        if !stage.has(Attr::Fps) {
            self.set_fps(60.0)?;
        }
        self.stage = Some(stage.clone());
        self.note_change();
        Ok(())
    }

    pub(super) fn set_fps(&mut self, fps: f64) -> Fallible<()> {
        if !(fps > 0.0 && fps <= 1000.0) {
            return Err(Diagnostic::error(format!(
                "`fps` must be above 0 and at most 1000, not {}",
                shortest(fps)
            )));
        }
        if let Some(literal) = self.first_frame_literal.filter(|_| fps != self.fps) {
            return Err(Diagnostic::error(format!(
                "`fps` cannot become {} after a frame literal has been used",
                shortest(fps)
            ))
            .related(literal, format!("this counted frames at {} a second", shortest(self.fps)))
            .help("create the Stage first, with `fps` as its first field"));
        }
        self.fps = fps;
        Ok(())
    }
}

//! What a host asks of a session: the value of an expression, an assignment, or a call.

use super::Session;
use super::input::Message;
use crate::base::diagnostic::{At, Diagnostic, Fallible, counted};
use crate::compile::Unit;
use crate::interpreter::Query;
use crate::value::{Data, Value};

impl Session {
    pub(super) fn value_of(&mut self, expression: &str) -> Result<Data, Vec<Diagnostic>> {
        let query = self.query(expression, Unit::Query)?;
        let value = self.answer(&query)?;
        Ok(self.inspect(|context| Data::of(&value, context))?)
    }

    /// What the last call gave.
    pub(super) fn take_result(&mut self) -> Fallible<Data> {
        let result = std::mem::take(&mut self.result);
        self.inspect(|context| Data::of(&result, context))
    }

    pub(super) fn receive(&mut self, message: &Message) -> Fallible<()> {
        let query = match message {
            Message::Set(target, _) => self.query(target, Unit::Target),
            Message::Call(function, _) => self.query(function, Unit::Query),
        };
        let query = query.map_err(|mut errors| errors.swap_remove(0))?;
        let named = self.interpreter.answer(&query)?;
        // A host may go on for ever while its clock stands.
        self.actions_now = 0;
        self.actions += 1;
        let outcome = match (message, &named) {
            (Message::Set(_, data), Value::Pointer(place)) => data
                .to_value(0)
                .and_then(|value| self.interpreter.assign_from_outside(place, value)),
            (Message::Set(target, _), _) => Err(Diagnostic::error(format!(
                "`{target}` is not a variable, an attribute, a field or an item"
            ))),
            (Message::Call(name, arguments), _) => self.call(name, &named, arguments, &query),
        };
        self.end_turn();
        outcome.at(query.span)
    }

    fn call(&mut self, name: &str, function: &Value, given: &[Data], by: &Query) -> Fallible<()> {
        let Value::Function(callee) = function else {
            return Err(Diagnostic::error(format!("`{name}` is not a function")));
        };
        let (_, most) = callee.arity;
        if given.len() > most {
            let most = counted(most, "argument");
            return Err(Diagnostic::error(format!(
                "`{name}` takes at most {most}, and was given {}",
                given.len()
            )));
        }
        let arguments = given.iter().map(|data| data.to_value(0)).collect::<Fallible<Vec<_>>>()?;
        self.result = self.interpreter.run_action(function, &arguments, by.span)?;
        Ok(())
    }

    /// Each is compiled once.
    fn query(&mut self, expression: &str, unit: Unit) -> Result<Query, Vec<Diagnostic>> {
        let key = (expression.to_owned(), unit);
        if let Some(known) = self.queries.get(&key) {
            return Ok(known.clone());
        }
        let query = self.interpreter.compile_query("<expression>", expression, unit)?;
        self.queries.insert(key, query.clone());
        Ok(query)
    }
}

//! What can be asked of a session: values, names, the Stage and pictures. Asking changes nothing.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Session;
use super::naming::Drawn;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::{Sources, Span};
use crate::base::time::Time;
use crate::catalog::{Attr, Class};
use crate::compile::Unit;
use crate::display::Picture;
use crate::interpreter::Query;
use crate::scene::attributes::ON_KEY;
use crate::scene::nodes::stage::{DURATION, TITLE};
use crate::scene::{Origins, Reader, takes_presses};
use crate::value::{Context, Store, Value};

impl Session {
    /// The Stage's, or 60.
    pub fn fps(&self) -> f64 {
        self.interpreter.frame_rate.get()
    }

    pub fn sources(&self) -> Sources {
        self.interpreter.program.sources.borrow().clone()
    }

    /// Whether the script has any use for input.
    pub fn listens(&self) -> bool {
        self.interpreter.scene.listens()
    }

    #[cfg(anim_web)]
    pub fn follows_drags(&self) -> bool {
        self.interpreter.scene.follows_drags()
    }

    /// Whether nothing will change without more input. The picture must have been taken since [`Session::forget_read_of_now`].
    pub fn is_still(&self) -> bool {
        !self.is_moving() && self.next_event().is_none() && !self.has_read_now()
    }

    /// Whether the script has read `now` since [`Session::forget_read_of_now`].
    pub fn has_read_now(&self) -> bool {
        self.clock.was_read.get()
    }

    pub fn forget_read_of_now(&mut self) {
        self.clock.was_read.set(false);
        // A bind that kept its value of this moment would not read it again.
        self.interpreter.note_change();
    }

    pub fn compile_query(&mut self, name: &str, text: &str) -> Result<Query, Vec<Diagnostic>> {
        self.interpreter.compile_query(name, text, Unit::Query)
    }

    pub fn answer(&mut self, query: &Query) -> Fallible<Value> {
        let outcome = self.interpreter.answer(query);
        self.done(outcome)
    }

    /// For looking into values, whose parts may be bound or animated.
    pub fn inspect<T>(
        &mut self,
        look: impl FnOnce(&mut dyn Context) -> Fallible<T>,
    ) -> Fallible<T> {
        let outcome = look(&mut self.interpreter);
        self.done(outcome)
    }

    /// The top-level variables in order of declaration, each with its content unresolved.
    pub fn variables(&self) -> Vec<(Rc<str>, Value)> {
        let variables = self.interpreter.program.variables().into_iter();
        variables.map(|(name, store)| (name, store.slot(0))).collect()
    }

    /// Those that the script can name.
    pub fn classes(&self) -> Vec<Class> {
        self.interpreter.program.named_classes()
    }

    /// `stage`, `main` and `mouse`.
    pub fn built_in_variables(&self) -> [(Rc<str>, Value); 3] {
        [
            ("stage".into(), Value::Object(self.interpreter.scene.stage_object())),
            ("main".into(), Value::Object(self.interpreter.main.clone())),
            ("mouse".into(), Value::Record(self.interpreter.mouse.clone())),
        ]
    }

    pub fn top_level_names(&self) -> Vec<String> {
        self.interpreter.program.top_level_names()
    }

    /// The name of each `import … as`, with the names in it.
    pub fn namespaces(&self) -> Vec<(String, Vec<String>)> {
        self.interpreter.program.namespaces()
    }

    /// Where the Stage was made, if there is one.
    pub fn stage_span(&self) -> Option<Span> {
        self.interpreter.scene.stage().map(|stage| stage.span())
    }

    pub fn title(&mut self) -> Fallible<Rc<str>> {
        Ok(if let Value::String(title) = self.stage_attribute(TITLE)? {
            title
        } else {
            Rc::default()
        })
    }

    /// The Stage's `duration`, if it has one.
    pub fn stated_duration(&mut self) -> Fallible<Option<Time>> {
        let Value::Time(duration) = self.stage_attribute(DURATION)? else { return Ok(None) };
        Ok(Some(duration.max(Time::ZERO)))
    }

    pub fn takes_keys(&mut self) -> bool {
        self.stage_attribute(ON_KEY).is_ok_and(|handler| !handler.is_null())
    }

    pub fn picture(&mut self) -> Fallible<Picture> {
        self.with_stage(|scene, stage| scene.picture(stage))
    }

    /// Also gives the `id` of each item that takes presses. The Stage's is 0.
    pub fn picture_with_pressable(&mut self) -> Fallible<(Picture, FxHashSet<u64>)> {
        self.with_stage(|scene, stage| {
            let (picture, nodes) = scene.picture_with_nodes(stage)?;
            let pressable =
                nodes.iter().chain([(&0, stage)]).filter(|(_, node)| takes_presses(node));
            Ok((picture, pressable.map(|(id, _)| *id).collect()))
        })
    }

    pub(super) fn picture_with_nodes(&mut self) -> Fallible<(Picture, Drawn)> {
        self.with_stage(|scene, stage| scene.picture_with_nodes(stage))
    }

    /// The last value that the REPL has shown, and the statement that gave it.
    pub fn last_value(&self) -> Option<(Value, Span)> {
        self.interpreter.program.last_value.clone()
    }

    pub fn picked(&self) -> Option<Value> {
        self.interpreter.program.picked.clone()
    }

    /// What holds `node`, if it is on the Stage.
    pub fn holder_on_stage(&mut self, node: &Rc<Store>) -> Option<Rc<Store>> {
        let lineage = self.interpreter.with_scene(|scene| scene.lineage_on_stage(node));
        self.done(lineage).ok()??.get(1).cloned().or_else(|| self.interpreter.scene.stage())
    }

    /// For vector export, which must know each item again in the next picture.
    pub fn picture_with_origins(&mut self, origins: &mut Origins) -> Fallible<Picture> {
        self.with_stage(|scene, stage| scene.picture_with_origins(stage, origins))
    }

    fn stage(&self) -> Fallible<Rc<Store>> {
        self.interpreter.scene.stage().ok_or_else(|| {
            Diagnostic::error("there is nothing to draw: the script has no Stage")
                .help("`show(node)` puts a node on it, and so does `Stage { content: [ … ] }`")
        })
    }

    fn stage_attribute(&mut self, attr: Attr) -> Fallible<Value> {
        let stage = self.stage()?;
        self.inspect(|context| stage.get(attr, context))
    }

    fn with_stage<T>(
        &mut self,
        look: impl FnOnce(&mut Reader, &Rc<Store>) -> Fallible<T>,
    ) -> Fallible<T> {
        let stage = self.stage()?;
        let outcome = self.interpreter.with_scene(|scene| look(scene, &stage));
        self.done(outcome)
    }
}

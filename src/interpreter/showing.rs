//! `show`, `hide` and `scene`.

use std::rc::Rc;

use super::Interpreter;
use super::collect::Mode;
use super::evaluate::{Evaluated, Exit};
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::BaseType;
use crate::compile::code::{Expr, Scene};
use crate::scene::attributes::{CONTENT, OPACITY, SCALE, SHOWN};
use crate::timeline::{Body, Deferred, Item, Key, Plan, objects};
use crate::value::{Context, Place, Store, Value};

const TWO_SCENES: &str =
    "a transition takes the last scene and the next, as those in `std/transitions` do";
const UNCALLED: &str = "name a transition without calling it; for other arguments, write `(a, b) -> crossFade(a, b, 2s)`";

impl Interpreter {
    /// `is_fresh` says that nothing else refers to `node`.
    pub(super) fn show(&mut self, node: &Rc<Store>, is_fresh: bool, span: Span) -> Fallible<()> {
        let scene = self.scene.clone();
        scene.raise_curtain(span);
        let as_guest = scene
            .without_early_reads(|| self.with_scene(|it| it.place_to_show(node, is_fresh, span)))?;
        self.note_change();
        let seen = Value::Number(1.0);
        let entrance =
            Deferred::Entrance { node: None, from: Value::Number(0.0), usual: Some(seen.clone()) };
        let own = Place::attribute(node.clone(), SHOWN);
        match as_guest {
            None => self.add_sight_key(own, entrance.into_value(), span)?,
            // It has left its first scene, in which neither this nor a later entrance may hide it.
            Some(flag) => {
                self.add_sight_key(
                    own,
                    Deferred::Exit { node: node.serial, to: seen }.into_value(),
                    span,
                )?;
                self.add_sight_key(flag, entrance.into_value(), span)?;
            }
        }
        for attr in [OPACITY, SCALE].into_iter().filter(|_| scene.film.has_exit(node)) {
            let place = Place::attribute(node.clone(), attr);
            self.collect_sight_key(discrete(place, Deferred::Restore.into_value(), span))?;
        }
        Ok(())
    }

    pub(super) fn hide(&mut self, node: &Rc<Store>, span: Span) -> Fallible<()> {
        let exit = Deferred::Exit { node: node.serial, to: Value::Number(0.0) };
        self.add_sight_key(Place::attribute(node.clone(), SHOWN), exit.into_value(), span)
    }

    fn add_sight_key(&mut self, place: Place, value: Value, span: Span) -> Fallible<()> {
        self.spend(10)?;
        place.store.claim();
        self.note_keyed(&place, span);
        let span = self.counted_key(&place, span);
        self.collect_sight_key(discrete(place, value, span))
    }

    pub(super) fn scene_statement(&mut self, scene: &Scene, span: Span) -> Evaluated<()> {
        let start = self.start_of_scene(span)? + self.playback.clock_time();
        self.define(&scene.label, None, Value::Time(start))?;
        self.scene.raise_curtain(span);
        let is_too_soon =
            self.scene.film.latest_start() == Some(start) && scene.transition.is_none();
        let (last, next) = self.scene.film.open_scene(scene.name.clone(), start, span);
        if is_too_soon
            && last.given(CONTENT).is_some_and(|it| it.store().is_some_and(|it| it.len() > 0))
        {
            let warning = Diagnostic::warning("this scene is never seen, since it takes no time");
            self.warn(warning.at(last.span()).help("end it with `wait(1s)`"));
        }
        self.note_change();
        let collected = self.collecting(Mode::Sequence, |this| this.evaluate_expr(&scene.body));
        self.scene.film.close_scene();
        let action = Rc::new(Plan::once(collected?.0.into_body()?, span));

        let sight = |group: &Rc<Store>, shown: f64| {
            Item::Key(discrete(Place::attribute(group.clone(), SHOWN), Value::Number(shown), span))
        };
        let mut body = Body::default();
        body.add(Time::ZERO, Item::Mark(Some(scene.name.clone())))?;
        body.add(Time::ZERO, sight(&next, 1.0))?;
        if let Some(transition) = &scene.transition {
            let plan = self.transition(transition, [&last, &next])?;
            body.add(Time::ZERO, Item::Include(plan))?;
        }
        body.add(body.cycle, sight(&last, 0.0))?;
        body.add(Time::ZERO, Item::Include(action))?;
        self.collect(Value::Object(objects::timeline(Rc::new(body), span)), span)?;
        Ok(())
    }

    fn transition(&mut self, written: &Expr, groups: [&Rc<Store>; 2]) -> Evaluated<Rc<Plan>> {
        let span = written.span;
        let function = self.evaluate_expr(written).map_err(|exit| match exit {
            Exit::Error(error) => Exit::Error(error.or_help(UNCALLED)),
            other => other,
        })?;
        if !function.is(BaseType::Function) {
            let error = Diagnostic::error(format!(
                "a transition must be a function, not {}",
                function.described()
            ));
            return Err(error.at(span).help(UNCALLED).into());
        }
        let groups = groups.map(|group| Value::Object(group.clone()));
        self.scene.film.set_between_scenes(true);
        let collected = self.collecting(Mode::Sequence, |this| {
            let given = this.call_exactly(&function, &groups, span).map_err(|error| {
                match (error.calls.is_empty(), error.span) {
                    (false, _) => error,
                    (_, Some(at)) if at != span => {
                        error.during("in the transition", span).or_help(TWO_SCENES)
                    }
                    _ => error.or_help(TWO_SCENES),
                }
            })?;
            this.collect(given, span)
        });
        self.scene.film.set_between_scenes(false);
        let (collector, other) = collected.at(span)?;
        let plan = Plan::once(collector.into_body()?, span);
        let problem = match other {
            Value::Null if plan.total.is_never() => "a transition must end".into(),
            Value::Null => return Ok(Rc::new(plan)),
            other => format!("a transition must give a Timeline, not {}", other.described()),
        };
        Err(Diagnostic::error(problem).at(span).into())
    }
}

fn discrete(place: Place, value: Value, span: Span) -> Rc<Key> {
    Rc::new(Key { place, value, curve: Value::Null, span, readings: None })
}

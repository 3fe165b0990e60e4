//! Packs steps into Lottie's transforms, which anchor, scale, turn and move in a fixed order.

use super::json::{Json, Object, object};
use super::properties::{Frames, fixed};
use crate::export::vector::curve::Curve;
use crate::export::vector::steps::Step;

#[derive(Default)]
pub struct Transform {
    /// A `Move` or a `MoveEach`.
    position: Option<Step>,
    rotation: Option<Curve>,
    scale: Option<Curve>,
    anchor: Option<Curve>,
}

impl Transform {
    /// As few as will do, outermost first.
    pub fn chain(steps: Vec<Step>) -> Vec<Transform> {
        let mut chain: Vec<Transform> = Vec::new();
        for step in steps {
            if !chain.last_mut().is_some_and(|last| last.takes(&step)) {
                let mut next = Transform::default();
                next.takes(&step);
                chain.push(next);
            }
        }
        chain
    }

    /// Adds a step inside all that it has, if its order allows that.
    fn takes(&mut self, step: &Step) -> bool {
        let is_empty = self.position.is_none() && self.rotation.is_none() && self.scale.is_none();
        match (step, &self.anchor) {
            (Step::Move(_) | Step::MoveEach(..), None) if is_empty => {
                self.position = Some(step.clone())
            }
            (Step::Turn(angle), None) if self.rotation.is_none() && self.scale.is_none() => {
                self.rotation = Some(angle.clone())
            }
            (Step::Scale(scale), None) if self.scale.is_none() => self.scale = Some(scale.clone()),
            (Step::Move(way), None) => self.anchor = Some(way.map(|way| [-way[0], -way[1]])),
            (Step::Move(way), Some(anchor)) if way.is_constant() => {
                self.anchor = Some(
                    anchor.map(|anchor| [anchor[0] - way.first()[0], anchor[1] - way.first()[1]]),
                )
            }
            _ => return false,
        }
        true
    }

    /// Adds its fields to `object`.
    pub fn written_in(&self, object: Object, opacity: Option<&Curve>, frames: Frames) -> Object {
        let both = |each: usize| fixed(Json::from_iter([each; 2]));
        let position = match &self.position {
            Some(Step::MoveEach(x, y)) => {
                object! { "s": true, "x": frames.scalar(x), "y": frames.scalar(y) }.into()
            }
            Some(Step::Move(way)) => frames.vector(way),
            _ => both(0),
        };
        object
            .with("p", position)
            .with("r", self.rotation.as_ref().map_or_else(|| fixed(0), |it| frames.scalar(it)))
            .with("s", self.scale.as_ref().map_or_else(|| both(100), |it| frames.percent(it)))
            .with("a", self.anchor.as_ref().map_or_else(|| both(0), |it| frames.vector(it)))
            .with("o", opacity.map_or_else(|| fixed(100), |it| frames.percent(it)))
    }

    pub fn json(&self, opacity: Option<&Curve>, frames: Frames) -> Object {
        self.written_in(Object::default(), opacity, frames)
    }
}

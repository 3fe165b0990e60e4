//! Sends input to the nodes that it is meant for.

use std::rc::Rc;

use kurbo::{Affine, Point};

use super::Session;
use super::input::Action;
use crate::base::diagnostic::{At, Fallible};
use crate::catalog::{Attr, Choice};
use crate::display::hit;
use crate::scene::attributes::{
    ON_CLICK, ON_DRAG, ON_ENTER, ON_EXIT, ON_KEY, ON_PRESS, ON_RELEASE,
};
use crate::value::{Store, Value};

/// The topmost node at a point and then its parents, up to the Stage, each with the way from its
/// coordinates to the stage's.
type Chain = Vec<(Rc<Store>, Affine)>;

#[derive(Default)]
pub struct Mouse {
    hovered: Chain,
    /// Each button that is held, with what it was pressed on.
    held: Vec<(Choice, Chain)>,
    at: Option<Point>,
}

impl Session {
    pub(super) fn dispatch(&mut self, action: &Action) -> Fallible<()> {
        match *action {
            Action::Key(ref key) => {
                let stage: Chain = self
                    .interpreter
                    .scene
                    .stage()
                    .into_iter()
                    .map(|stage| (stage, Affine::IDENTITY))
                    .collect();
                self.send(&stage, ON_KEY, Value::record([("key", Value::text(key.as_str()))]))
            }
            Action::Message(ref message) => self.receive(message),
            Action::Move(point) => self.move_to(point, self.interpreter.scene.needs_hover()),
            Action::Press(point, button) => {
                self.move_to(point, true)?;
                let chain = self.mouse.hovered.clone();
                self.mouse.held.retain(|(held, _)| *held != button);
                self.mouse.held.push((button, chain.clone()));
                self.interpreter.set_mouse(point.x, point.y, true);
                self.drag_control(&chain, button, point)?;
                self.send(&chain, ON_PRESS, event(point, button))
            }
            Action::Cancel(button) => {
                self.mouse.held.retain(|(held, _)| *held != button);
                if let Some(point) = self.mouse.at {
                    self.interpreter.set_mouse(point.x, point.y, !self.mouse.held.is_empty());
                }
                Ok(())
            }
            Action::Release(point, button) => {
                self.move_to(point, true)?;
                let held = self.mouse.held.extract_if(.., |(held, _)| *held == button).next();
                self.interpreter.set_mouse(point.x, point.y, !self.mouse.held.is_empty());
                let Some((_, mut pressed)) = held else {
                    return self.send(
                        &self.mouse.hovered.clone(),
                        ON_RELEASE,
                        event(point, button),
                    );
                };
                self.send(&pressed, ON_RELEASE, event(point, button))?;
                pressed.retain(|(node, _)| contains(&self.mouse.hovered, node));
                self.send(&pressed, ON_CLICK, event(point, button))
            }
        }
    }

    fn move_to(&mut self, point: Point, needs_hit: bool) -> Fallible<()> {
        let has_moved = self.mouse.at.replace(point) != Some(point);
        self.interpreter.set_mouse(point.x, point.y, !self.mouse.held.is_empty());
        let held = self.mouse.held.first().cloned();
        let button = held.as_ref().map_or(Choice::Left, |(button, _)| *button);
        if let Some((_, pressed)) = held.filter(|_| has_moved) {
            self.drag_control(&pressed, button, point)?;
            self.send(&pressed, ON_DRAG, event(point, button))?;
        }
        let now = if needs_hit { self.chain_at(point)? } else { Chain::new() };
        let before = std::mem::replace(&mut self.mouse.hovered, now.clone());
        // Moving between the children of a Group neither leaves nor enters the Group.
        let only_in = |chain: &Chain, other: &Chain| {
            chain.iter().filter(|(node, _)| !contains(other, node)).cloned().collect::<Chain>()
        };
        self.send(&only_in(&before, &now), ON_EXIT, event(point, button))?;
        self.send(&only_in(&now, &before), ON_ENTER, event(point, button))
    }

    fn chain_at(&mut self, point: Point) -> Fallible<Chain> {
        let Some(stage) = self.interpreter.scene.stage() else { return Ok(Chain::new()) };
        let (picture, nodes) =
            self.interpreter.with_scene(|scene| scene.picture_with_nodes(&stage))?;
        if !picture.size.to_rect().contains(point) {
            return Ok(Chain::new());
        }
        let hits = hit::nodes_at(&picture.items, point).into_iter();
        Ok(hits
            .filter_map(|(id, transform)| Some((nodes.get(&id)?.clone(), transform)))
            .chain([(stage, Affine::IDENTITY)])
            .collect())
    }

    /// Calls the first handler of this kind along `chain`.
    fn send(&mut self, chain: &Chain, attr: Attr, event: Value) -> Fallible<()> {
        for (node, _) in chain {
            let handler = node.get(attr, &mut self.interpreter)?;
            if !handler.is_null() {
                return self.run_action(&handler, &[event], node.span());
            }
        }
        Ok(())
    }

    /// Moves a control, such as a Slider, that the left button was pressed on.
    fn drag_control(&mut self, pressed: &Chain, button: Choice, point: Point) -> Fallible<()> {
        let Some((node, transform)) = pressed.first().filter(|_| button == Choice::Left) else {
            return Ok(());
        };
        let local = transform.inverse() * point;
        let dragged = self.interpreter.with_scene(|scene| scene.dragged(node, local))?;
        // One whose value is bound only shows it.
        if let Some((place, value)) =
            dragged.filter(|it| !matches!(it.0.content(), Value::Bound(_)))
        {
            self.interpreter.write(&place, value).at(node.span())?;
            self.end_turn();
        }
        Ok(())
    }
}

fn contains(chain: &Chain, node: &Rc<Store>) -> bool {
    chain.iter().any(|(other, _)| Rc::ptr_eq(other, node))
}

fn event(point: Point, button: Choice) -> Value {
    Value::record([
        ("x", Value::Number(point.x)),
        ("y", Value::Number(point.y)),
        ("button", Value::Choice(button)),
    ])
}

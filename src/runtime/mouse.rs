//! Sends input to the nodes that it is meant for.

use std::rc::Rc;

use kurbo::{Affine, Point};

use super::Session;
use super::input::Action;
use crate::base::diagnostic::{At, Fallible};
use crate::catalog::{Attr, Choice, Class};
use crate::display::hit;
use crate::value::{Place, Store, Value};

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
                    .stage
                    .iter()
                    .map(|stage| (stage.clone(), Affine::IDENTITY))
                    .collect();
                self.send(&stage, Attr::OnKey, Value::record([("key", Value::text(key.as_str()))]))
            }
            Action::Move(point) => self.move_to(point, self.interpreter.hovers),
            Action::Press(point, button) => {
                self.move_to(point, true)?;
                let chain = self.mouse.hovered.clone();
                self.mouse.held.retain(|(held, _)| *held != button);
                self.mouse.held.push((button, chain.clone()));
                self.interpreter.set_mouse(point.x, point.y, true);
                self.slide(&chain, button, point)?;
                self.send(&chain, Attr::OnPress, event(point, button))
            }
            Action::Release(point, button) => {
                self.move_to(point, true)?;
                let held = self.mouse.held.extract_if(.., |(held, _)| *held == button).next();
                self.interpreter.set_mouse(point.x, point.y, !self.mouse.held.is_empty());
                let Some((_, mut pressed)) = held else {
                    return self.send(
                        &self.mouse.hovered.clone(),
                        Attr::OnRelease,
                        event(point, button),
                    );
                };
                self.send(&pressed, Attr::OnRelease, event(point, button))?;
                pressed.retain(|(node, _)| contains(&self.mouse.hovered, node));
                self.send(&pressed, Attr::OnClick, event(point, button))
            }
        }
    }

    fn move_to(&mut self, point: Point, needs_hit: bool) -> Fallible<()> {
        let has_moved = self.mouse.at.replace(point) != Some(point);
        self.interpreter.set_mouse(point.x, point.y, !self.mouse.held.is_empty());
        let held = self.mouse.held.first().cloned();
        let button = held.as_ref().map_or(Choice::Left, |(button, _)| *button);
        if let Some((_, pressed)) = held.filter(|_| has_moved) {
            self.slide(&pressed, button, point)?;
            self.send(&pressed, Attr::OnDrag, event(point, button))?;
        }
        let now = if needs_hit { self.chain_at(point)? } else { Chain::new() };
        let before = std::mem::replace(&mut self.mouse.hovered, now.clone());
        // Moving between the children of a Group neither leaves nor enters the Group.
        let only_in = |chain: &Chain, other: &Chain| {
            chain.iter().filter(|(node, _)| !contains(other, node)).cloned().collect::<Chain>()
        };
        self.send(&only_in(&before, &now), Attr::OnExit, event(point, button))?;
        self.send(&only_in(&now, &before), Attr::OnEnter, event(point, button))
    }

    fn chain_at(&mut self, point: Point) -> Fallible<Chain> {
        let Some(stage) = self.interpreter.stage.clone() else { return Ok(Chain::new()) };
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

    fn slide(&mut self, pressed: &Chain, button: Choice, point: Point) -> Fallible<()> {
        let slider = pressed
            .first()
            .filter(|(node, _)| button == Choice::Left && node.class() == Some(Class::Slider));
        let Some((slider, transform)) = slider else { return Ok(()) };
        let place = Place::attribute(slider.clone(), Attr::Value);
        // A slider whose value is bound only shows it.
        if !matches!(place.content(), Value::Bound(_)) {
            let value = self
                .interpreter
                .with_scene(|scene| scene.slider_value_at(slider, transform.inverse() * point))?;
            self.interpreter.write(&place, Value::Number(value)).at(slider.span())?;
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

/// Whether a press on `node`, or on a child of it, means something to the script.
pub fn takes_presses(node: &Store) -> bool {
    node.class() == Some(Class::Slider)
        || [Attr::OnPress, Attr::OnClick, Attr::OnDrag, Attr::OnRelease]
            .iter()
            .any(|attr| node.has(*attr))
}

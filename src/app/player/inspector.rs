//! Inspecting: what is hovered and selected, and moving a node by hand.

use kurbo::{Point, Vec2};

use super::engine::Request;
use super::focus::{Findings, Question};
use super::hud;
use super::state::{Effect, State};
use crate::base::source::{Sources, Span};
use crate::ide::editing;
use crate::runtime::{Details, Driver, NodeKey, Outline};

#[derive(Default)]
pub struct Inspector {
    pub hovered: Option<Outline>,
    pub selected: Option<Details>,
    pub first_row: usize,
    /// How far the selected node is drawn from where the script has it, in its `x` and `y`.
    pub shift: Option<Vec2>,
    /// A move that waits for the answer to a click, or for the script that the last move made.
    waiting: Option<Move>,
    is_reloading: bool,
}

#[derive(Clone, Copy)]
enum Move {
    OnTheStage(Vec2),
    Own(Vec2),
}

impl Inspector {
    pub fn on_the_stage(&self, own: Vec2) -> Vec2 {
        let turn = |node: &Details| node.from_parent.with_translation(Vec2::ZERO) * own.to_point();
        self.selected.as_ref().map_or(own, |node| turn(node).to_vec2())
    }

    /// In whole units, unless those are several pixels.
    fn in_own_units(&self, step: Move) -> Vec2 {
        match (step, &self.selected) {
            (Move::OnTheStage(by), Some(node)) if node.from_parent.determinant().is_normal() => {
                let own = (node.from_parent.with_translation(Vec2::ZERO).inverse() * by.to_point())
                    .to_vec2();
                let parts = if node.from_parent.determinant().abs() > 16.0 { 100.0 } else { 1.0 };
                (own * parts).round() / parts + Vec2::ZERO
            }
            (Move::OnTheStage(_), _) => Vec2::ZERO,
            (Move::Own(by), _) => by,
        }
    }
}

impl State {
    pub(super) fn toggle_inspector(&mut self) {
        self.shift_selected(None);
        self.inspector = self.inspector.is_none().then(Inspector::default);
        if self.uses.is_none() {
            self.survey();
        }
        self.request_inspection();
    }

    /// A new engine knows nothing of what was asked of the old one.
    pub(super) fn resume_inspecting(&mut self) {
        let Some(inspector) = &mut self.inspector else { return };
        (inspector.shift, inspector.is_reloading) = (None, false);
        self.request_inspection();
    }

    /// Tells the engine whether the inspector is open, and what is selected.
    fn request_inspection(&mut self) {
        self.request(Request::Ask(Question::Watch(self.inspector.is_some())));
        self.request(Request::Ask(Question::Select(self.selection.clone())));
    }

    pub(super) fn select(&mut self, node: Option<NodeKey>) {
        self.selection = node;
        self.request(Request::Ask(Question::Select(self.selection.clone())));
    }

    pub(super) fn accept_findings(&mut self, findings: Option<Findings>, has_picture: bool) {
        let Some((inspector, findings)) = self.inspector.as_mut().zip(findings) else { return };
        (inspector.hovered, inspector.selected) = (findings.hovered, findings.selected);
        if let Some(shift) = inspector.shift.take_if(|_| has_picture) {
            self.shift_selected(Some(shift));
        }
        if let Some(picked) = findings.picked.filter(|picked| *picked != self.selection) {
            self.selection = picked;
            self.announce_selection();
        }
        // An edit changes the text that a key knows its node by.
        if let Some(node) = self
            .inspector
            .as_ref()
            .and_then(|it| it.selected.as_ref())
            .filter(|_| self.is_up_to_date)
        {
            self.selection = Some(node.key.clone());
        }
        self.write_move();
    }

    fn announce_selection(&mut self) {
        let sheet = self.sheet();
        let Some(inspector) = &mut self.inspector else { return };
        inspector.first_row = 0;
        if let Some(Details { outline: Outline { name, class, .. }, sources, span, .. }) =
            &inspector.selected
        {
            let what = if name.starts_with(class) {
                class.to_string()
            } else {
                format!("{name} ({class})")
            };
            self.effects.push(Effect::Say(format!("{}: {what}", sources.location(*span))));
        }
        if let (Some(sheet), Some(lanes), Some(node)) = (sheet, &mut self.lanes, &self.selection) {
            lanes.reveal(&sheet, node);
        }
    }

    /// A click in the panel names the line of that row's bind or key, or else of the node.
    pub(super) fn click_in_inspector(&mut self, point: Point) {
        let Some((inspector, panel)) = self.inspector.as_ref().zip(self.layout().inspector) else {
            return;
        };
        let Some(node) = &inspector.selected else { return };
        let row = hud::inspector::row_at(panel, point)
            .and_then(|row| node.attributes.get(inspector.first_row + row));
        let span = match row.map(|row| row.driver) {
            Some(Driver::Bind(span) | Driver::Key(span)) => span,
            _ => node.span,
        };
        self.tell(line_at(&node.sources, span), false);
    }

    pub(super) fn scroll_inspector(&mut self, rows: isize) {
        let Some((panel, inspector)) = self.layout().inspector.zip(self.inspector.as_mut()) else {
            return;
        };
        let count = inspector.selected.as_ref().map_or(0, |node| node.attributes.len());
        let last = count.saturating_sub(hud::inspector::rows_in(panel));
        inspector.first_row = inspector.first_row.saturating_add_signed(rows).min(last);
    }

    /// Only the picture changes.
    fn shift_selected(&mut self, shift: Option<Vec2>) {
        let Some(inspector) = &mut self.inspector else { return };
        let before = std::mem::replace(&mut inspector.shift, shift);
        if let Some(node) = &inspector.selected {
            self.screen.shift_item(node.id, shift.unwrap_or_default() - before.unwrap_or_default());
        }
    }

    /// `by` is on the Stage, from where the drag began.
    pub(super) fn drag_selected(&mut self, by: Vec2) {
        let is_ready =
            |it: &&Inspector| !it.is_reloading && it.selected.is_some() && self.is_up_to_date;
        if let Some(inspector) = self.inspector.as_ref().filter(is_ready) {
            self.shift_selected(Some(inspector.in_own_units(Move::OnTheStage(by))));
        }
    }

    pub(super) fn drop_selected(&mut self, by: Vec2) {
        self.add_move(Move::OnTheStage(by));
    }

    pub(super) fn nudge_selected(&mut self, by: Vec2) {
        self.pause_at(self.frame.time);
        self.add_move(Move::Own(by));
    }

    fn add_move(&mut self, step: Move) {
        let Some(inspector) = &mut self.inspector else { return };
        inspector.waiting = Some(match inspector.waiting {
            Some(earlier) => {
                Move::Own(inspector.in_own_units(earlier) + inspector.in_own_units(step))
            }
            None => step,
        });
        self.write_move();
    }

    pub(super) fn write_move(&mut self) {
        let Some(uses) = &self.uses else { return };
        let is_ready = |it: &&mut Inspector| !it.is_reloading && self.is_up_to_date;
        let Some(inspector) = self.inspector.as_mut().filter(is_ready) else { return };
        let Some(by) = inspector.waiting.take().map(|step| inspector.in_own_units(step)) else {
            return;
        };
        let Some(node) = inspector.selected.as_ref().filter(|_| by != Vec2::ZERO) else {
            return self.shift_selected(None);
        };
        match editing::moved(node, [by.x, by.y], uses) {
            Ok(edit) => {
                inspector.is_reloading = true;
                self.shift_selected(Some(by));
                self.effects.push(Effect::Edit(edit));
            }
            Err(refusal) => self.refuse_edit(&refusal),
        }
    }

    pub fn refuse_edit(&mut self, why: &str) {
        self.drop_edit();
        self.tell(format!("nothing was changed: {why}"), true);
    }

    /// Shows again what the script has.
    pub fn drop_edit(&mut self) {
        self.shift_selected(None);
        self.inspector.iter_mut().for_each(|it| (it.waiting, it.is_reloading) = (None, false));
        self.lanes.iter_mut().for_each(|lanes| lanes.dragged = None);
    }
}

/// As a terminal can open it.
pub fn line_at(sources: &Sources, span: Span) -> String {
    format!("{}: {}", sources.location(span), editing::excerpt(sources, span))
}

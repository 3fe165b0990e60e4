//! What the keys and the bar's buttons do in the player.

use kurbo::Vec2;

use super::controls::Modifiers;
use super::lanes::Lanes;
use super::state::{Effect, State};
use crate::base::time::Time;

impl State {
    /// Gives whether the key is the player's, and not the script's.
    pub(super) fn key(&mut self, key: &str, modifiers: Modifiers) -> bool {
        if key != "escape" && !modifiers.control && self.script_takes_keys() {
            return false;
        }
        let presents = self.options.presents;
        let nudges = self.inspector.as_ref().is_some_and(|it| it.selected.is_some());
        let stride = if modifiers.shift { 10.0 } else { 1.0 };
        match key.to_lowercase().as_str() {
            "escape" if self.grip.take().is_some() => self.drop_edit(),
            "escape" if self.shows_help => self.shows_help = false,
            "escape" if self.inspector.is_some() => self.toggle_inspector(),
            "escape" if self.lanes.is_some() => self.toggle_timeline(),
            "escape" | "q" => self.effects.push(Effect::Close),
            // A drag has hold of what these would change.
            _ if self.grip.is_some() => {}
            "left" if nudges => self.nudge_selected(Vec2::new(-stride, 0.0)),
            "right" if nudges => self.nudge_selected(Vec2::new(stride, 0.0)),
            "up" if nudges => self.nudge_selected(Vec2::new(0.0, -stride)),
            "down" if nudges => self.nudge_selected(Vec2::new(0.0, stride)),
            "right" | "pagedown" | "enter" | "space" if presents && !self.transport.is_playing => {
                self.play()
            }
            "right" | "pagedown" | "enter" | "space" if presents => {
                self.pause_at(self.transport.neighbour(true))
            }
            "left" | "pageup" | "backspace" if presents => {
                self.pause_at(self.transport.neighbour(false))
            }
            "space" => self.play_or_pause(),
            "right" | "." => self.step(1.0),
            "left" | "," => self.step(-1.0),
            "]" | "pagedown" | "down" => self.pause_at(self.transport.neighbour(true)),
            "[" | "pageup" | "up" => self.pause_at(self.transport.neighbour(false)),
            "end" => self.pause_at(self.transport.range().end),
            "r" | "home" => self.restart(),
            "l" => self.transport.is_looping ^= true,
            "m" => self.is_muted ^= true,
            "a" => self.set_range(self.transport.place(), self.transport.range().end),
            "b" => self.set_range(self.transport.range().start, self.transport.place()),
            "c" => self.clear_range(),
            "-" => self.transport.change_speed(0.5),
            "+" | "=" => self.transport.change_speed(2.0),
            "i" => self.toggle_inspector(),
            "t" => self.toggle_timeline(),
            "z" if modifiers.control => {
                self.drop_edit();
                self.effects.push(Effect::Undo)
            }
            "z" => self.zoom(2.0),
            "x" => self.zoom(0.5),
            "f" => self.effects.push(Effect::Resize),
            "h" | "?" | "/" | "f1" => self.shows_help ^= true,
            "s" => self.effects.push(Effect::Screenshot),
            _ => return true,
        }
        if !presents && !["h", "s"].contains(&key) {
            self.summon_bar();
        }
        true
    }

    pub(super) fn play_or_pause(&mut self) {
        match (self.shows_motion(), self.has_ended()) {
            (true, _) => self.transport.is_playing = false,
            (false, true) => self.restart(),
            (false, false) => self.play(),
        }
    }

    fn restart(&mut self) {
        self.go_to(self.transport.range().start);
        self.transport.is_playing = true;
        self.transport.busy_until = Time::ZERO;
        self.effects.push(Effect::Restart);
    }

    fn step(&mut self, frames: f64) {
        let fps = self.frame.fps;
        let frame = self.transport.place().frame(fps) + frames;
        self.pause_at(Time::from_frames(frame, fps).unwrap_or_default());
    }

    /// Between two times, in either order.
    pub(super) fn set_range(&mut self, one: Time, other: Time) {
        if one != other {
            self.clear_range();
            self.transport.from = Some(one.min(other));
            self.transport.to = Some(one.max(other));
        }
    }

    pub(super) fn clear_range(&mut self) {
        self.options.range = [None, None];
        (self.transport.from, self.transport.to) = (None, None);
    }

    pub(super) fn toggle_timeline(&mut self) {
        self.lanes = self.lanes.is_none().then(Lanes::default);
        self.survey();
    }

    fn zoom(&mut self, factor: f64) {
        if let Some((sheet, lanes)) = self.sheet().zip(self.lanes.as_mut()) {
            lanes.zoom(&sheet, factor, sheet.x_of(self.transport.place()), self.transport.length());
        }
    }
}

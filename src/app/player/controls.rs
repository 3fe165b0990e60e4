//! What the mouse does in the player. A script's own handlers come first.

use kurbo::{Point, Vec2};

use super::engine::Request;
use super::focus::Question;
use super::hud::bar::{self, Button};
use super::inspector::line_at;
use super::lanes::{BarId, Hit};
use super::state::{Effect, State};
use crate::base::time::Time;
use crate::catalog::Choice;
use crate::display::hit;
use crate::ide::editing;
use crate::runtime::input::Action;

/// The bottom edge of the window brings the bar up, whatever the script draws there.
const EDGE: f64 = 6.0;
/// A press that moves less is a click.
const SLACK: f64 = 3.0;

/// Points are in the window.
#[cfg_attr(not(any(feature = "window", test)), expect(dead_code))]
pub enum Gesture {
    Action(Action),
    /// In notches, to the right and down.
    Wheel(Point, Vec2),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Modifiers {
    pub control: bool,
    pub shift: bool,
}

/// What a held button has hold of.
#[derive(Clone, Copy)]
pub enum Grip {
    Playhead(Rail),
    /// With its other end.
    Range(Rail, Time),
    /// With where the press was, and whether it has moved from there.
    Node(Point, bool),
    EndOfBar(BarId, Point),
    ScrollBar,
    /// A button, or a panel, whose release is not for the script.
    Nothing,
}

#[derive(Clone, Copy)]
pub enum Rail {
    Bar,
    Ruler,
}

impl State {
    pub fn input(&mut self, gesture: Gesture, modifiers: Modifiers) {
        let action = match gesture {
            Gesture::Wheel(point, notches) => return self.wheel(point, notches, modifiers),
            Gesture::Action(action) => action,
        };
        let is_the_players = match &action {
            Action::Key(key) => self.key(key, modifiers),
            &Action::Move(point) => self.moved(point),
            &Action::Press(point, button) => self.pressed(point, button),
            &Action::Release(point, _) => self.released(point),
            Action::Cancel(_) | Action::Message(_) => false,
        };
        if !is_the_players && (self.frame.wants_input || self.options.records_input) {
            // It may start a timeline.
            let is_news = self.lanes.is_some() && !matches!(action, Action::Move(_));
            self.send_to_script(action);
            if is_news {
                self.take_stock();
            }
        }
    }

    fn send_to_script(&mut self, action: Action) {
        let on_stage = match action {
            Action::Key(_) | Action::Cancel(_) | Action::Message(_) => action,
            Action::Move(point) => Action::Move(self.screen.to_stage(point)),
            Action::Press(point, button) => Action::Press(self.screen.to_stage(point), button),
            Action::Release(point, button) => Action::Release(self.screen.to_stage(point), button),
        };
        let is_paused = !self.transport.is_running();
        self.request(Request::Input { time: self.transport.now(), action: on_stage, is_paused });
    }

    /// Where the pointer is on the Stage, if the script has not been told.
    pub fn unsent_pointer(&self) -> Option<Point> {
        self.pointer
            .filter(|_| !self.frame.wants_input)
            .map(|pointer| self.screen.to_stage(pointer))
    }

    pub(super) fn summon_bar(&mut self) {
        self.bar_summoned = Some(self.transport.wall);
    }

    /// Each of these gives whether the player has used the event.
    fn moved(&mut self, point: Point) -> bool {
        self.pointer = Some(point);
        let layout = self.layout();
        // A scene that uses the mouse must not be covered whenever that moves.
        if !self.frame.wants_input || self.grip.is_some() || self.is_for_bar(point) {
            self.summon_bar();
        }
        match self.grip {
            Some(Grip::Playhead(rail)) => self.pause_at(self.time_on(rail, point)),
            Some(Grip::Range(rail, other)) => self.set_range(other, self.time_on(rail, point)),
            Some(Grip::Node(from, has_moved)) if has_moved || from.distance(point) > SLACK => {
                self.grip = Some(Grip::Node(from, true));
                self.drag_selected(self.screen.to_stage(point) - self.screen.to_stage(from));
            }
            Some(Grip::EndOfBar(id, from))
                if let Some((sheet, lanes)) = self.sheet().zip(self.lanes.as_mut()) =>
            {
                let times = &lanes.bar(id).times;
                let end = sheet.round_time_at(point.x).max(if times.is_empty() {
                    Time::ZERO
                } else {
                    times.start
                });
                if lanes.dragged.is_some() || from.distance(point) > SLACK {
                    lanes.dragged = Some((id, end));
                }
            }
            Some(Grip::ScrollBar)
                if let Some((sheet, lanes)) = self.sheet().zip(self.lanes.as_mut()) =>
            {
                lanes.scroll_to(&sheet, point.y)
            }
            Some(_) => {}
            None if self.inspector.is_some() => {
                let on_stage = layout.scene.contains(point).then(|| self.screen.to_stage(point));
                self.request(Request::Ask(Question::Hover(on_stage)));
            }
            None => return self.has_panels() && !layout.scene.contains(point),
        }
        true
    }

    fn is_for_bar(&self, point: Point) -> bool {
        let bar = self.layout().bar;
        bar.contains(point)
            && (self.shows_bar() || point.y >= bar.y1 - EDGE || !self.node_takes_press(point))
    }

    fn node_takes_press(&self, point: Point) -> bool {
        let hits = hit::nodes_at(&self.screen.picture().items, self.screen.to_stage(point));
        hits.iter().any(|(id, _)| self.frame.pressable.contains(id))
    }

    fn pressed(&mut self, point: Point, button: Choice) -> bool {
        let layout = self.layout();
        if self.grip.is_some() {
            return true;
        }
        self.grip = Some(if self.is_for_bar(point) {
            self.summon_bar();
            self.press_bar(point, button)
        } else if layout.timeline.is_some_and(|timeline| timeline.contains(point)) {
            self.press_timeline(point, button)
        } else if layout.inspector.is_some_and(|inspector| inspector.contains(point)) {
            self.click_in_inspector(point);
            Grip::Nothing
        } else if self.inspector.is_some() {
            self.pause_at(self.frame.time);
            self.request(Request::Ask(Question::Press(self.screen.to_stage(point))));
            Grip::Node(point, false)
        } else {
            let is_the_scripts = self.frame.pressable.contains(&0) || self.node_takes_press(point);
            let goes_on = self.options.presents && button == Choice::Left && !is_the_scripts;
            return goes_on && self.key("right", Modifiers { control: true, shift: false });
        });
        if let Some(Grip::Playhead(_)) = self.grip {
            self.moved(point);
        }
        true
    }

    fn press_bar(&mut self, point: Point, button: Choice) -> Grip {
        let bar = self.layout().bar;
        if bar::is_on_rail(bar, point) {
            return self.grip_on(Rail::Bar, point, button);
        }
        match bar::buttons(bar).find(|(_, rect)| rect.contains(point)).map(|(button, _)| button) {
            Some(Button::Play) => self.play_or_pause(),
            Some(Button::Loop) => self.transport.is_looping ^= true,
            Some(Button::Inspect) => self.toggle_inspector(),
            Some(Button::Timeline) => self.toggle_timeline(),
            Some(Button::Help) => self.shows_help ^= true,
            None => {}
        }
        Grip::Nothing
    }

    fn grip_on(&mut self, rail: Rail, point: Point, button: Choice) -> Grip {
        if button != Choice::Right {
            return Grip::Playhead(rail);
        }
        self.clear_range();
        Grip::Range(rail, self.time_on(rail, point))
    }

    fn press_timeline(&mut self, point: Point, button: Choice) -> Grip {
        let Some((sheet, lanes)) = self.sheet().zip(self.lanes.as_mut()) else {
            return Grip::Nothing;
        };
        if point.x > sheet.bars.x1 + 5.0 && lanes.thumb(&sheet).is_some() {
            lanes.scroll_to(&sheet, point.y);
            return Grip::ScrollBar;
        }
        match lanes.hit(&sheet, point) {
            Hit::Ruler if point.x < sheet.bars.x0 - 8.0 => {}
            Hit::Ruler => return self.grip_on(Rail::Ruler, point, button),
            Hit::Scene(start) => self.pause_at(start),
            Hit::Node(node) => self.select(node),
            Hit::Bar(id) => self.choose_bar(id, sheet.time_at(point.x)),
            Hit::EndOf(id) => return Grip::EndOfBar(id, point),
        }
        Grip::Nothing
    }

    /// Goes to the frame nearest `time` that is within the bar.
    fn choose_bar(&mut self, id: BarId, time: Time) {
        let time = self.on_a_frame(time);
        let Some(lanes) = &mut self.lanes else { return };
        lanes.chosen = Some(id);
        let bar = lanes.bar(id);
        let (time, line) = (
            time.clamp(bar.times.start, bar.times.end),
            line_at(&lanes.schedule.sources, bar.span),
        );
        let node = lanes.node_of(id).or(self.selection.clone());
        self.pause_at(time);
        self.select(node);
        self.tell(line, false);
    }

    fn released(&mut self, point: Point) -> bool {
        match self.grip.take() {
            Some(Grip::Node(from, true)) => {
                self.drop_selected(self.screen.to_stage(point) - self.screen.to_stage(from))
            }
            Some(Grip::Node(from, false)) => {
                self.request(Request::Ask(Question::Click(self.screen.to_stage(from))))
            }
            Some(Grip::EndOfBar(id, _)) if let Some(lanes) = &self.lanes => {
                let bar = lanes.bar(id);
                match lanes.dragged.filter(|(_, end)| *end != bar.times.end) {
                    None => self.choose_bar(id, bar.times.end),
                    Some((_, end)) => {
                        match editing::retimed(&lanes.schedule, bar, end, self.frame.fps) {
                            Ok(edit) => self.effects.push(Effect::Edit(edit)),
                            Err(refusal) => self.refuse_edit(&refusal),
                        }
                    }
                }
            }
            Some(Grip::Range(..)) => self.transport.is_looping |= self.transport.has_range(),
            Some(_) => {}
            None => return self.inspector.is_some(),
        }
        true
    }

    fn wheel(&mut self, point: Point, notches: Vec2, modifiers: Modifiers) {
        let rows = (3.0 * notches.y).round() as isize;
        if self.layout().inspector.is_some_and(|inspector| inspector.contains(point)) {
            return self.scroll_inspector(rows);
        }
        let sheet = self.sheet().filter(|sheet| sheet.panel.contains(point));
        let Some((sheet, lanes)) = sheet.zip(self.lanes.as_mut()) else { return };
        let length = self.transport.length();
        if modifiers.shift || notches.x.abs() > notches.y.abs() {
            lanes.pan(&sheet, 60.0 * (notches.x + notches.y), length);
        } else if modifiers.control || point.y < sheet.bars.y0 {
            lanes.zoom(&sheet, 1.25_f64.powf(-notches.y), point.x, length);
        } else {
            lanes.scroll(&sheet, rows);
        }
    }

    fn time_on(&self, rail: Rail, point: Point) -> Time {
        let length = self.transport.length();
        let time = match (rail, self.sheet()) {
            (Rail::Ruler, Some(sheet)) => sheet.time_at(point.x),
            _ => bar::time_at(self.layout().bar, point.x, length),
        };
        if time < length { self.on_a_frame(time).min(length) } else { length }
    }

    fn on_a_frame(&self, time: Time) -> Time {
        Time::from_frames(time.nearest_frame(self.frame.fps), self.frame.fps).unwrap_or(time)
    }

    pub(super) fn pause_at(&mut self, time: Time) {
        self.transport.pause();
        self.go_to(time);
        if !matches!(self.grip, Some(Grip::Playhead(Rail::Ruler))) && time != self.frame.time {
            self.follow_playhead(true);
        }
    }
}

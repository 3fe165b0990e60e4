//! What the mouse and the keys do in the player. A script's own handlers come first.

use std::path::PathBuf;
use std::time::Instant;

use kurbo::Point;

use super::engine::Request;
use super::{Player, hud};
use crate::base::time::Time;
use crate::catalog::Choice;
use crate::display::hit;
use crate::export;
use crate::io::atomic;
use crate::raster::{Canvas, Rasterizer};
use crate::runtime::input::Action;

impl Player {
    /// Points are in the window.
    pub(super) fn input(&mut self, action: Action, with_control: bool) {
        let on_stage = match action {
            Action::Key(key) if key == "escape" || with_control || !self.frame.wants_keys => {
                return self.key(&key);
            }
            Action::Key(key) => Action::Key(key),
            Action::Move(point) => {
                // A scene that uses the mouse must not be covered whenever that moves.
                if !self.frame.wants_input
                    || self.is_scrubbing
                    || (self.is_on_bar(point) && !self.script_takes_press(point))
                {
                    self.bar_summoned = Some(Instant::now());
                }
                if self.is_scrubbing {
                    return self.scrub(point);
                }
                Action::Move(self.screen.to_stage(point))
            }
            Action::Press(point, Choice::Left)
                if self.is_on_bar(point) && !self.script_takes_press(point) =>
            {
                self.is_scrubbing = true;
                self.bar_summoned = Some(Instant::now());
                return self.scrub(point);
            }
            Action::Press(point, Choice::Left)
                if self.options.presents && !self.script_takes_press(point) =>
            {
                return self.key("right");
            }
            Action::Release(_, Choice::Left) if self.is_scrubbing => {
                return self.is_scrubbing = false;
            }
            Action::Press(point, button) => Action::Press(self.screen.to_stage(point), button),
            Action::Release(point, button) => Action::Release(self.screen.to_stage(point), button),
        };
        if self.frame.wants_input || self.options.record_input.is_some() {
            self.engine.request(Request::Input(self.transport.now(), on_stage));
        }
    }

    fn is_on_bar(&self, point: Point) -> bool {
        let window = self.screen.window_size();
        window.to_rect().contains(point) && point.y >= window.height - hud::BAR_HEIGHT
    }

    fn script_takes_press(&self, point: Point) -> bool {
        let hits = hit::nodes_at(&self.screen.picture().items, self.screen.to_stage(point));
        hits.iter().map(|(id, _)| id).chain([&0]).any(|id| self.frame.pressable.contains(id))
    }

    fn scrub(&mut self, point: Point) {
        let length = self.transport.length();
        let fps = self.frame.fps;
        let time = hud::time_at(point.x, self.screen.window_size().width, length);
        let on_a_frame =
            Time::from_frames((time.seconds() * fps).round(), fps).filter(|_| time < length);
        self.pause_at(on_a_frame.unwrap_or(time).min(length));
    }

    fn pause_at(&mut self, time: Time) {
        self.transport.pause();
        self.go_to(time);
    }

    pub(super) fn go_to(&mut self, time: Time) {
        self.transport.jump_to(time);
        self.play_error = None;
    }

    fn step(&mut self, frames: f64) {
        let frame = self.transport.place().seconds() * self.frame.fps;
        let fps = self.frame.fps;
        let whole = if frames > 0.0 { (frame + 1e-6).floor() } else { (frame - 1e-6).ceil() };
        self.pause_at(Time::from_frames(whole + frames, fps).unwrap_or_default());
    }

    fn key(&mut self, key: &str) {
        let presents = self.options.presents;
        let has_ended = self.has_ended();
        match key.to_lowercase().as_str() {
            "escape" | "q" => self.close_window(),
            "right" | "pagedown" | "enter" | "space" if presents && !self.transport.is_playing => {
                self.play()
            }
            "right" | "pagedown" | "enter" | "space" if presents => {
                self.pause_at(self.transport.neighbour(true))
            }
            "left" | "pageup" | "backspace" if presents => {
                self.pause_at(self.transport.neighbour(false))
            }
            "space" if has_ended => self.restart(),
            "space" if self.transport.is_playing => self.transport.is_playing = false,
            "space" => self.play(),
            "right" | "." => self.step(1.0),
            "left" | "," => self.step(-1.0),
            "]" | "pagedown" | "down" => self.pause_at(self.transport.neighbour(true)),
            "[" | "pageup" | "up" => self.pause_at(self.transport.neighbour(false)),
            "end" => self.pause_at(self.transport.length()),
            "r" | "home" => self.restart(),
            "l" => self.transport.is_looping ^= true,
            "-" => self.transport.change_speed(0.5),
            "+" | "=" => self.transport.change_speed(2.0),
            "h" | "?" | "f1" => return self.shows_help ^= true,
            "s" => return self.screenshot(),
            _ => return,
        }
        if !presents {
            self.bar_summoned = Some(Instant::now());
        }
    }

    pub(super) fn play(&mut self) {
        self.transport.is_playing = true;
        self.play_error = None;
    }

    fn restart(&mut self) {
        self.go_to(Time::ZERO);
        self.transport.is_playing = true;
        self.transport.busy_until = Time::ZERO;
        self.engine.request(Request::Restart(self.config.input.clone()));
    }

    /// At the stage's own size, under a name that is not taken.
    fn screenshot(&mut self) {
        let picture = self.screen.picture();
        let mut canvas =
            Canvas::new(picture.size.width.round() as usize, picture.size.height.round() as usize);
        let drawn = Rasterizer::default().draw(picture, &mut canvas);
        let stem = self
            .options
            .script
            .as_ref()
            .and_then(|path| path.file_stem())
            .map_or("anim".into(), |stem| stem.to_string_lossy());
        let names = (1..).map(|number| PathBuf::from(format!("{stem}-{number}.png")));
        let path =
            names.into_iter().find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        let notice = match drawn
            .and_then(|()| export::png_bytes(&canvas))
            .and_then(|bytes| atomic::write_file(&path, &bytes))
        {
            Ok(()) => format!("saved {}", path.display()),
            Err(error) => error.message.clone(),
        };
        self.console.notice(&notice);
        self.notice = Some((notice, Instant::now()));
    }
}

//! The minifb window, and its keys and mouse as events.

use std::sync::mpsc::Sender;

use kurbo::{Point, Size, Vec2};
use minifb::{MouseButton, MouseMode, ScaleMode, WindowOptions};

use super::controls::Gesture;
use super::keyboard::{Held, Keyboard};
use super::screen::WindowSize;
use super::{Message, no_window};
use crate::base::diagnostic::Fallible;
use crate::catalog::Choice;
use crate::runtime::input::Action;

/// What a laptop has room for, where the size of the screen cannot be asked.
const USUAL_ROOM: Size = Size::new(1280.0, 720.0);
const BUTTONS: [(MouseButton, Choice); 3] = [
    (MouseButton::Left, Choice::Left),
    (MouseButton::Middle, Choice::Middle),
    (MouseButton::Right, Choice::Right),
];

pub struct Window {
    window: minifb::Window,
    #[cfg(target_os = "linux")]
    shared: Option<super::x11_pixels::SharedPixels>,
    title: String,
    messages: Sender<Message>,
    /// Whether the mouse's events come by themselves. minifb then sees only those that a program fakes.
    is_heard: bool,
    mouse: Option<Point>,
    held: [bool; 3],
    held_keys: Held,
    has_focus: bool,
}

impl Window {
    pub fn open(
        title: &str,
        stage: Size,
        size: WindowSize,
        messages: Sender<Message>,
    ) -> Fallible<Window> {
        #[cfg(target_os = "linux")]
        let room = super::x11::room().unwrap_or(USUAL_ROOM);
        #[cfg(not(target_os = "linux"))]
        let room = USUAL_ROOM;
        let size = size.of(stage, room);
        let options = WindowOptions {
            resize: true,
            scale_mode: ScaleMode::UpperLeft,
            use_gpu: minifb::UseGPU::Disabled,
            ..WindowOptions::default()
        };
        let mut window =
            minifb::Window::new(title, size.width as usize, size.height as usize, options)
                .map_err(|error| {
                    let has_display = !cfg!(target_os = "linux")
                        || std::env::var_os("DISPLAY").is_some_and(|display| !display.is_empty());
                    no_window(&if has_display {
                        format!("{error:?}")
                    } else {
                        "there is no display".into()
                    })
                })?;
        window.set_target_fps(0);
        let held_keys = Held::default();
        window.set_input_callback(Box::new(Keyboard {
            messages: messages.clone(),
            held: held_keys.clone(),
        }));
        #[cfg(target_os = "linux")]
        let id = window.get_window_handle().addr() as u32;
        #[cfg(target_os = "linux")]
        let is_heard = super::x11::listen(id, messages.clone()).is_ok();
        #[cfg(not(target_os = "linux"))]
        let is_heard = false;
        Ok(Window {
            window,
            #[cfg(target_os = "linux")]
            shared: super::x11_pixels::SharedPixels::new(id).ok(),
            title: title.into(),
            messages,
            is_heard,
            mouse: None,
            held: [false; 3],
            held_keys,
            has_focus: false,
        })
    }

    pub fn is_open(&self) -> bool {
        self.window.is_open()
    }

    pub fn size(&self) -> (usize, usize) {
        let (width, height) = self.window.get_size();
        let most = crate::base::limits::PICTURE_SIDE as usize;
        (width.clamp(1, most), height.clamp(1, most))
    }

    pub fn set_title(&mut self, title: &str) {
        if title != self.title {
            self.title = title.into();
            self.window.set_title(title);
        }
    }

    /// Shows new pixels if there are any, and sends what the user has done since the last call.
    pub fn update(&mut self, pixels: Option<(&[u32], (usize, usize))>) {
        #[cfg(target_os = "linux")]
        let pixels = pixels.filter(|&(pixels, size)| {
            self.shared.take_if(|shared| shared.show(pixels, size).is_err());
            self.shared.is_none()
        });
        match pixels {
            Some((pixels, (width, height))) => {
                drop(self.window.update_with_buffer(pixels, width, height))
            }
            None => self.window.update(),
        }
        let has_focus = self.window.is_active();
        if std::mem::replace(&mut self.has_focus, has_focus) && !has_focus {
            self.held_keys.release_all();
        }
        let Some(point) =
            self.window.get_mouse_pos(MouseMode::Pass).map(|(x, y)| Point::new(x.into(), y.into()))
        else {
            return;
        };
        let send_gesture =
            |gesture| drop(self.messages.send(Message::Input(gesture, self.held_keys.modifiers())));
        let send = |action| send_gesture(Gesture::Action(action));
        if let Some((across, up)) = self.window.get_scroll_wheel().filter(|_| !self.is_heard) {
            let notches = |amount: f32| -f64::from(amount.clamp(-1.0, 1.0));
            send_gesture(Gesture::Wheel(point, Vec2::new(notches(across), notches(up))));
        }
        if self.mouse.replace(point).is_some_and(|last| last != point && !self.is_heard) {
            send(Action::Move(point));
        }
        for ((button, choice), was_down) in BUTTONS.into_iter().zip(&mut self.held) {
            let is_down = self.window.get_mouse_down(button);
            if std::mem::replace(was_down, is_down) != is_down {
                send(if is_down {
                    Action::Press(point, choice)
                } else {
                    Action::Release(point, choice)
                });
            }
        }
    }
}

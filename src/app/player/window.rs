//! The minifb window, and its keys and mouse as events.

use std::sync::mpsc::Sender;

use kurbo::{Point, Size};
use minifb::{InputCallback, Key, MouseButton, MouseMode, ScaleMode, WindowOptions};

use super::{Message, no_window};
use crate::base::diagnostic::Fallible;
use crate::catalog::Choice;
use crate::runtime::input::Action;

/// A larger stage opens scaled down, since minifb cannot tell the size of the screen.
const LARGEST: Size = Size::new(1920.0, 1080.0);
const BUTTONS: [(MouseButton, Choice); 3] = [
    (MouseButton::Left, Choice::Left),
    (MouseButton::Middle, Choice::Middle),
    (MouseButton::Right, Choice::Right),
];

pub struct Window {
    window: minifb::Window,
    title: String,
    messages: Sender<Message>,
    /// Whether the mouse's events come by themselves. minifb then sees only those that a program fakes.
    is_heard: bool,
    mouse: Option<Point>,
    held: [bool; 3],
}

impl Window {
    pub fn open(title: &str, stage: Size, messages: Sender<Message>) -> Fallible<Window> {
        let size = (stage
            * (LARGEST.width / stage.width).min(LARGEST.height / stage.height).min(1.0))
        .ceil();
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
        window.set_input_callback(Box::new(Keyboard {
            messages: messages.clone(),
            holds_control: false,
        }));
        #[cfg(target_os = "linux")]
        let is_heard =
            super::x11_mouse::listen(window.get_window_handle().addr() as u32, messages.clone())
                .is_ok();
        #[cfg(not(target_os = "linux"))]
        let is_heard = false;
        Ok(Window {
            window,
            title: title.into(),
            messages,
            is_heard,
            mouse: None,
            held: [false; 3],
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
        match pixels {
            Some((pixels, (width, height))) => {
                drop(self.window.update_with_buffer(pixels, width, height))
            }
            None => self.window.update(),
        }
        let Some(point) =
            self.window.get_mouse_pos(MouseMode::Pass).map(|(x, y)| Point::new(x.into(), y.into()))
        else {
            return;
        };
        let send = |action| drop(self.messages.send(Message::Input(action, false)));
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

/// Polling would miss a quick tap.
struct Keyboard {
    messages: Sender<Message>,
    holds_control: bool,
}

impl InputCallback for Keyboard {
    /// What is typed, in the user's keyboard layout.
    fn add_char(&mut self, code: u32) {
        let is_private = (0xf700..0xf900).contains(&code);
        if let Some(letter) = char::from_u32(code).filter(|letter| {
            !letter.is_control() && *letter != ' ' && !is_private && !self.holds_control
        }) {
            drop(self.messages.send(Message::Input(Action::Key(letter.into()), false)));
        }
    }

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        if matches!(key, Key::LeftCtrl | Key::RightCtrl) {
            self.holds_control = is_down;
            return;
        }
        let typed = || character_name(key).filter(|_| self.holds_control);
        if is_down && let Some(name) = special_name(key).or_else(typed) {
            drop(self.messages.send(Message::Input(Action::Key(name), self.holds_control)));
        }
    }
}

/// Of a key that types nothing, or a blank.
fn special_name(key: Key) -> Option<String> {
    use Key::*;
    let function_keys = [F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12];
    let name = match key {
        Enter | NumPadEnter => "enter",
        Space => "space",
        Tab => "tab",
        Backspace => "backspace",
        Delete => "delete",
        Insert => "insert",
        Escape => "escape",
        Left => "left",
        Right => "right",
        Up => "up",
        Down => "down",
        Home => "home",
        End => "end",
        PageUp => "pageup",
        PageDown => "pagedown",

        _ => return (1..).zip(function_keys).find(|it| it.1 == key).map(|it| format!("f{}", it.0)),
    };
    Some(name.into())
}

/// With Ctrl held a key types nothing, so it goes by its character on a US keyboard.
fn character_name(key: Key) -> Option<String> {
    let character = match key {
        Key::LeftBracket => '[',
        Key::RightBracket => ']',
        Key::Minus => '-',
        Key::Equal => '+',
        Key::Comma => ',',
        Key::Period => '.',
        Key::Slash => '/',
        // minifb numbers the digits and then the letters from 0.
        _ => char::from_digit(key as u32, 36)?,
    };
    Some(character.into())
}

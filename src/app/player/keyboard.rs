//! minifb's keys as the player's events. Polling would miss a quick tap.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::mpsc::Sender;

use minifb::{InputCallback, Key};

use super::Message;
use super::controls::{Gesture, Modifiers};
use crate::runtime::input::Action;

/// Each by itself, since macOS reports the one that is up along with the one that is down.
const MODIFIERS: [Key; 7] = [
    Key::LeftCtrl,
    Key::RightCtrl,
    Key::LeftShift,
    Key::RightShift,
    Key::RightAlt,
    Key::LeftSuper,
    Key::RightSuper,
];

/// Which of them are held.
#[derive(Clone, Default)]
pub struct Held(Rc<Cell<[bool; MODIFIERS.len()]>>);

impl Held {
    /// No key comes up in a window that has lost the focus.
    pub fn release_all(&self) {
        self.0.take();
    }

    pub fn modifiers(&self) -> Modifiers {
        let [left, right, left_shift, right_shift, alt_gr, left_super, right_super] = self.0.get();
        let command = cfg!(target_os = "macos") && (left_super || right_super);
        // Windows sends a false left Ctrl with AltGr.
        Modifiers {
            control: (left && !alt_gr) || right || command,
            shift: left_shift || right_shift,
        }
    }
}

pub struct Keyboard {
    pub messages: Sender<Message>,
    pub held: Held,
}

impl Keyboard {
    fn send(&self, key: String) {
        drop(
            self.messages
                .send(Message::Input(Gesture::Action(Action::Key(key)), self.held.modifiers())),
        );
    }
}

impl InputCallback for Keyboard {
    /// What is typed, in the user's keyboard layout.
    fn add_char(&mut self, code: u32) {
        let is_private = (0xf700..0xf900).contains(&code);
        let letter = char::from_u32(code).filter(|letter| !letter.is_control() && *letter != ' ');
        if let Some(letter) = letter.filter(|_| !is_private && !self.held.modifiers().control) {
            self.send(letter.into());
        }
    }

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        if let Some(index) = MODIFIERS.iter().position(|modifier| *modifier == key) {
            let mut held = self.held.0.get();
            held[index] = is_down;
            return self.held.0.set(held);
        }
        let typed = || character_name(key).filter(|_| self.held.modifiers().control);
        if is_down && let Some(name) = special_name(key).or_else(typed) {
            self.send(name);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_is_held_as_each_system_reports_it() {
        let cases: [(&[(Key, bool)], bool); 4] = [
            (&[(Key::LeftCtrl, true), (Key::RightCtrl, false)], true),
            (&[(Key::LeftCtrl, true), (Key::LeftCtrl, false)], false),
            (&[(Key::LeftCtrl, true), (Key::RightAlt, true)], false),
            (&[(Key::RightCtrl, true), (Key::RightAlt, true)], true),
        ];
        for (events, expected) in cases {
            let mut keyboard =
                Keyboard { messages: std::sync::mpsc::channel().0, held: Held::default() };
            events.iter().for_each(|&(key, is_down)| keyboard.set_key_state(key, is_down));
            assert_eq!(keyboard.held.modifiers().control, expected, "{events:?}");
        }
    }
}

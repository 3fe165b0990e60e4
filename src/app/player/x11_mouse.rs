//! Hears every mouse event under X11. minifb keeps only the latest state, which loses a press
//! that is released before the next frame, as a tap on a touchpad is.

use std::error::Error;
use std::sync::mpsc::Sender;

use kurbo::Point;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ConnectionExt, CreateWindowAux, EventMask, WindowClass,
};

use super::Message;
use crate::catalog::Choice;
use crate::runtime::input::Action;

/// Only one client may have a window's presses, so an unseen child covers `window` and takes them.
pub fn listen(window: u32, messages: Sender<Message>) -> Result<(), Box<dyn Error>> {
    let (connection, _) = x11rb::connect(None)?;
    let cover = connection.generate_id()?;
    let side = i16::MAX as u16;
    let events = EventMask::BUTTON_PRESS
        | EventMask::BUTTON_RELEASE
        | EventMask::POINTER_MOTION
        | EventMask::STRUCTURE_NOTIFY;
    connection
        .create_window(
            0,
            cover,
            window,
            0,
            0,
            side,
            side,
            0,
            WindowClass::INPUT_ONLY,
            0,
            &CreateWindowAux::new().event_mask(events),
        )?
        .check()?;
    connection.change_window_attributes(
        window,
        &ChangeWindowAttributesAux::new().event_mask(EventMask::EXPOSURE),
    )?;
    connection.map_window(cover)?.check()?;
    std::thread::spawn(move || {
        let button = |detail: u8| {
            [Choice::Left, Choice::Middle, Choice::Right]
                .get(usize::from(detail).wrapping_sub(1))
                .copied()
        };
        let at = |x: i16, y: i16| Point::new(x.into(), y.into());
        while let Ok(event) = connection.wait_for_event() {
            let action = match event {
                Event::MotionNotify(event) => Some(Action::Move(at(event.event_x, event.event_y))),
                Event::ButtonPress(event) => button(event.detail)
                    .map(|button| Action::Press(at(event.event_x, event.event_y), button)),
                Event::ButtonRelease(event) => button(event.detail)
                    .map(|button| Action::Release(at(event.event_x, event.event_y), button)),
                Event::Expose(_) => messages.send(Message::Uncovered).ok().and(None),
                Event::DestroyNotify(_) => break,
                _ => None,
            };
            action
                .into_iter()
                .for_each(|action| drop(messages.send(Message::Input(action, false))));
        }
    });
    Ok(())
}

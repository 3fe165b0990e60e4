//! What minifb does not tell under X11: the size of the screen, and every mouse event. It keeps only the
//! latest state, which loses a press that is released before the next frame, as a tap on a touchpad is.

use std::error::Error;
use std::sync::mpsc::Sender;

use kurbo::{Point, Size, Vec2};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ConnectionExt, CreateWindowAux, EventMask, KeyButMask,
    WindowClass,
};

use super::Message;
use super::controls::{Gesture, Modifiers};
use crate::catalog::Choice;
use crate::runtime::input::Action;

/// How large a window may be. A window manager tells what its panels leave, and adds a title bar.
pub fn room() -> Option<Size> {
    const FRAME: Size = Size::new(16.0, 64.0);
    let (connection, number) = x11rb::connect(None).ok()?;
    let screen = connection.setup().roots.get(number)?;
    let whole = Size::new(screen.width_in_pixels.into(), screen.height_in_pixels.into());
    let work_area = || {
        let name = connection.intern_atom(true, b"_NET_WORKAREA").ok()?.reply().ok()?.atom;
        let area = connection
            .get_property(false, screen.root, name, AtomEnum::CARDINAL, 2, 2)
            .ok()?
            .reply()
            .ok()?;
        let mut sides = area.value32()?.map(f64::from);
        Some(Size::new(sides.next()?, sides.next()?) - FRAME).filter(|size| size.min_side() > 0.0)
    };
    Some(work_area().map_or(whole, |area| area.min(whole)))
}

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
            let send = |gesture, state: KeyButMask| {
                let modifiers = Modifiers {
                    control: state.contains(KeyButMask::CONTROL),
                    shift: state.contains(KeyButMask::SHIFT),
                };
                drop(messages.send(Message::Input(gesture, modifiers)));
            };
            match event {
                Event::MotionNotify(it) => {
                    send(Gesture::Action(Action::Move(at(it.event_x, it.event_y))), it.state)
                }
                Event::ButtonPress(it) if let Some(button) = button(it.detail) => send(
                    Gesture::Action(Action::Press(at(it.event_x, it.event_y), button)),
                    it.state,
                ),
                Event::ButtonRelease(it) if let Some(button) = button(it.detail) => send(
                    Gesture::Action(Action::Release(at(it.event_x, it.event_y), button)),
                    it.state,
                ),
                Event::ButtonPress(it) if (4..8).contains(&it.detail) => {
                    let notches = [(0.0, -1.0), (0.0, 1.0), (-1.0, 0.0), (1.0, 0.0)]
                        [usize::from(it.detail - 4)];
                    send(Gesture::Wheel(at(it.event_x, it.event_y), Vec2::from(notches)), it.state)
                }
                Event::Expose(_) => drop(messages.send(Message::Uncovered)),
                Event::DestroyNotify(_) => break,
                _ => {}
            }
        }
    });
    Ok(())
}

//! Stands in for the window in a build without the `window` feature.

use std::sync::mpsc::Sender;

use super::{Message, no_window};
use crate::base::diagnostic::Fallible;

pub enum Window {}

impl Window {
    pub fn open(
        _: &str,
        _: kurbo::Size,
        _: super::screen::WindowSize,
        _: Sender<Message>,
    ) -> Fallible<Window> {
        Err(no_window("this `anim` was built without the `window` feature"))
    }

    pub fn is_open(&self) -> bool {
        match *self {}
    }

    pub fn size(&self) -> (usize, usize) {
        match *self {}
    }

    pub fn set_title(&mut self, _: &str) {}

    pub fn update(&mut self, _: Option<(&[u32], (usize, usize))>) {}
}

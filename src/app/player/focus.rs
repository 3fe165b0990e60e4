//! The engine's side of the inspector: what it is asked, and what it finds.

use kurbo::Point;

use crate::runtime::{Details, NodeKey, Outline, Session};

/// Points are on the Stage.
pub enum Question {
    /// Whether each frame is to have findings.
    Watch(bool),
    Hover(Option<Point>),
    Select(Option<NodeKey>),
    /// Selects what is there, unless the selected node is there too.
    Press(Point),
    /// If that press left the selection as it was, selects the node around that.
    Click(Point),
}

#[derive(Default)]
pub struct Findings {
    pub hovered: Option<Outline>,
    pub selected: Option<Details>,
    /// What a press or a click has selected.
    pub picked: Option<Option<NodeKey>>,
}

#[derive(Default)]
pub struct Focus {
    pub is_watched: bool,
    pointer: Option<Point>,
    selection: Option<NodeKey>,
    was_pressed_again: bool,
    has_picked: bool,
}

impl Focus {
    pub fn answer(&mut self, question: Question, session: &mut Session) {
        let mut nodes_at =
            |point| session.inspection().map(|it| it.nodes_at(point)).unwrap_or_default();
        match question {
            Question::Watch(is_watched) => (self.is_watched, self.pointer) = (is_watched, None),
            Question::Hover(pointer) => self.pointer = pointer,
            Question::Select(selection) => self.selection = selection,
            Question::Press(point) => {
                let nodes = nodes_at(point);
                self.was_pressed_again =
                    self.selection.as_ref().is_some_and(|it| nodes.contains(it));
                if !self.was_pressed_again {
                    (self.selection, self.has_picked) = (nodes.into_iter().next(), true);
                }
            }
            Question::Click(point) if self.was_pressed_again => {
                let nodes = nodes_at(point);
                let around =
                    nodes.iter().skip_while(|it| Some(*it) != self.selection.as_ref()).nth(1);
                (self.selection, self.has_picked) = (around.or(nodes.first()).cloned(), true);
            }
            Question::Click(_) => {}
        }
    }

    pub fn findings(&mut self, session: &mut Session) -> Option<Findings> {
        let picked = std::mem::take(&mut self.has_picked).then(|| self.selection.clone());
        let Ok(mut inspection) = self.is_watched.then(|| session.inspection())? else {
            return Some(Findings { picked, ..Findings::default() });
        };
        let under =
            self.pointer.and_then(|pointer| inspection.nodes_at(pointer).into_iter().next());
        let under = under.filter(|node| Some(node) != self.selection.as_ref());
        let selected = self.selection.as_ref().and_then(|node| inspection.details(node));
        self.selection = selected.as_ref().map(|node| node.key.clone()).or(self.selection.take());
        Some(Findings {
            hovered: under.and_then(|node| inspection.outline(&node)),
            selected,
            picked,
        })
    }
}

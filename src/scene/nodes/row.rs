//! Row and Column.

use std::rc::Rc;

use kurbo::{Rect, Vec2};

use crate::base::diagnostic::Fallible;
use crate::catalog::attribute::{attributes, choice, number};
use crate::catalog::{Attr, Choice, ClassInfo};
use crate::scene::Reader;
use crate::scene::attributes::CONTENT;
use crate::scene::descriptor::{Behavior, Container, Descriptor, Node, Pivot, describe};
use crate::value::Store;

attributes! {
    GAP = number("gap", 0.0, "The space between slots.");
    ROW_ALIGN = choice("align", &[Choice::Top, Choice::Center, Choice::Bottom, Choice::Baseline],
        "How children of different heights line up.");
    COLUMN_ALIGN = choice("align", &[Choice::Left, Choice::Center, Choice::Right],
        "How children of different widths line up.");
}

pub static ROW: ClassInfo = describe(&Descriptor {
    name: "Row",
    doc: "Nodes side by side. A child's `(x, y)` is an offset from its slot.",
    example: "Row { gap: 8, content: for (i in [1..3]) Circle { radius: 10 * i } }",
    attributes: &[&[CONTENT, GAP, ROW_ALIGN]],
    validation: None,
    behavior: Behavior::Node(Node::Container(Container {
        pivot: Pivot::Center,
        layout: Some(row),
    })),
});

pub static COLUMN: ClassInfo = describe(&Descriptor {
    name: "Column",
    doc: "Nodes one below another. A child's `(x, y)` is an offset from its slot.",
    example: "Column { gap: 8, content: [Text { text: \"One\" }, Text { text: \"Two\" }] }",
    attributes: &[&[CONTENT, GAP, COLUMN_ALIGN]],
    validation: None,
    behavior: Behavior::Node(Node::Container(Container {
        pivot: Pivot::Center,
        layout: Some(column),
    })),
});

fn row(reader: &mut Reader, row: &Store, children: &[Rc<Store>]) -> Fallible<Vec<Vec2>> {
    lined_up(reader, row, children, ROW_ALIGN, |own| own)
}

/// A Column is a Row with the axes exchanged.
fn column(reader: &mut Reader, column: &Store, children: &[Rc<Store>]) -> Fallible<Vec<Vec2>> {
    let exchanged = |own: Rect| Rect::new(own.y0, own.x0, own.y1, own.x1);
    let slots = lined_up(reader, column, children, COLUMN_ALIGN, exchanged)?;
    Ok(slots.into_iter().map(|slot| Vec2::new(slot.y, slot.x)).collect())
}

/// A slot is as large as its child's own box, so that a child that pops or turns moves no other.
fn lined_up(
    reader: &mut Reader,
    parent: &Store,
    children: &[Rc<Store>],
    align: Attr,
    oriented: fn(Rect) -> Rect,
) -> Fallible<Vec<Vec2>> {
    let gap = reader.number(parent, GAP)?;
    let align = reader.choice(parent, align)?;
    // Each child's box, and the height in it that lies on the common line.
    let mut boxes = Vec::with_capacity(children.len());
    for child in children {
        let own = oriented(reader.own_box(child)?);
        let height = match align {
            Some(Choice::Center) => own.center().y,
            Some(Choice::Baseline)
                if Node::of(child).is_some_and(|it| it.extras().has_baseline) =>
            {
                0.0
            }
            Some(Choice::Bottom | Choice::Right | Choice::Baseline) => own.y1,
            _ => own.y0,
        };
        boxes.push((own, height));
    }
    let line = boxes.iter().map(|(own, height)| height - own.y0).fold(0.0, f64::max);
    let mut along = 0.0;
    let slot = |(own, height): (Rect, f64)| {
        let slot = Vec2::new(along - own.x0, line - height);
        along += own.width() + gap;
        slot
    };
    Ok(boxes.into_iter().map(slot).collect())
}

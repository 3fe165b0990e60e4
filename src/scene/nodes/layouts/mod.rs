//! Row, Column and Grid: boxes that give their children slots, as CSS does.

mod flex;
mod grid;

use std::rc::Rc;

use kurbo::Rect;

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::number::shortest;
use crate::catalog::attribute::{
    Check, attributes, bits, boolean, choice, number, optional, stored,
};
use crate::catalog::{Attr, BaseType, Choice, Class, ClassInfo, Initial};
use crate::scene::Reader;
use crate::scene::arrangement::GivenSize;
use crate::scene::attributes::{ANCHOR, BACKDROP, BESIDE, CONTENT};
use crate::scene::descriptor::{Behavior, Container, Descriptor, Layout, Node, Pivot, describe};
use crate::value::{Store, Value};

attributes! {
    GAP = number("gap", 0.0, "The space between slots, and between lines.");
    ROW_ALIGN = choice("align", &[Choice::Top, Choice::Center, Choice::Bottom, Choice::Baseline, Choice::Stretch],
        "How children of different heights line up.");
    COLUMN_ALIGN = choice("align", &[Choice::Left, Choice::Center, Choice::Right, Choice::Stretch],
        "How children of different widths line up.");
    PADDING = stored("padding", BaseType::Scale.one(), Initial::Number(0.0), "The space inside its edges. A Point gives that at the sides, and that above and below.");
    WIDTH = optional("width", BaseType::Number, "With its padding. With none, it fits its content.");
    HEIGHT = optional("height", BaseType::Number, "With its padding. With none, it fits its content.");
    JUSTIFY = choice("justify", JUSTIFICATIONS, "Where its children go if there is room to spare along it.");
    WRAP = boolean("wrap", false, "Whether children that do not fit start another line.");

    COLUMNS = number("columns", 1.0, "How many cells make a line. Each column is as wide as its widest child.")
        .checked(Check::Number(check_columns));
    GRID_GAP = stored("gap", BaseType::Scale.one(), Initial::Number(0.0), "The space between cells. A Point gives that between columns, and that between lines.");
    CELL_ALIGN = choice("align", CELL_PLACES, "Where each child lies in its cell.");
    GRID_JUSTIFY = optional("justify", BaseType::Choice(JUSTIFICATIONS), "Where its columns go if there is room to spare. With none, they share that.");
}

const JUSTIFICATIONS: &[Choice] =
    &[Choice::Start, Choice::Center, Choice::End, Choice::SpaceBetween];
const CELL_PLACES: &[Choice] = {
    use Choice::*;
    &[TopLeft, Top, TopRight, Left, Center, Right, BottomLeft, Bottom, BottomRight, Stretch]
};
const BOX: &[Attr] = &[PADDING, BACKDROP, WIDTH, HEIGHT];

pub static ROW: ClassInfo = describe(&Descriptor {
    name: "Row",
    doc: "Nodes side by side. A child's `(x, y)` is an offset from its slot.",
    example: "Row { gap: 8, padding: 12, background: Rect { fill: gold }, content: for (i in [1..3]) Circle { radius: 10 * i } }",
    attributes: &[&[CONTENT, GAP, ROW_ALIGN, JUSTIFY, WRAP], BOX],
    validation: None,
    behavior: laid_out_by(flex::row),
});

pub static COLUMN: ClassInfo = describe(&Descriptor {
    name: "Column",
    doc: "Nodes one below another. A child's `(x, y)` is an offset from its slot.",
    example: "Column { gap: 8, content: [Text { text: \"One\" }, Text { text: \"Two\" }] }",
    attributes: &[&[CONTENT, GAP, COLUMN_ALIGN, JUSTIFY, WRAP], BOX],
    validation: None,
    behavior: laid_out_by(flex::column),
});

pub static GRID: ClassInfo = describe(&Descriptor {
    name: "Grid",
    doc: "Nodes in cells, line by line. A child's `(x, y)` is an offset from its slot.",
    example: "Grid { columns: 3, gap: 8, align: CENTER, content: for (i in [1..9]) Text { text: \"{i}\" } }",
    attributes: &[&[CONTENT, COLUMNS, GRID_GAP, CELL_ALIGN, GRID_JUSTIFY], BOX],
    validation: None,
    behavior: laid_out_by(grid::grid),
});

const fn laid_out_by(layout: Layout) -> Behavior {
    Behavior::Node(Node::Container(Container { pivot: Pivot::Center, layout: Some(layout) }))
}

fn check_columns(count: f64) -> Fallible<()> {
    if count >= 1.0 {
        return Ok(());
    }
    Err(Diagnostic::error(format!("`columns` must be 1 or more, not {}", shortest(count))))
}

/// Whether a layout has a box of its own. Else its box is that around its children, wherever they have moved.
pub fn is_a_box(layout: &Store) -> bool {
    layout.present() & const { bits(BOX) | bits(&[ANCHOR, BESIDE]) } != 0
        || layout.class().is_some_and(|it| it.is_a(Class(&GRID)))
}

pub fn stretches(reader: &mut Reader, layout: &Store) -> Fallible<bool> {
    let aligns = [ROW_ALIGN, COLUMN_ALIGN, CELL_ALIGN];
    let align = aligns.into_iter().find(|align| layout.class().is_some_and(|it| it.has(align)));
    Ok(align.map(|align| reader.choice(layout, align)).transpose()?.flatten()
        == Some(Choice::Stretch))
}

/// Lengths along x and along y.
type Pair = [f64; 2];

/// A layout's edges.
struct Frame {
    padding: Pair,
    /// What is inside the padding, where that does not depend on the content.
    room: [Option<f64>; 2],
}

impl Frame {
    fn of(reader: &mut Reader, layout: &Store, given: GivenSize) -> Fallible<Frame> {
        let padding = pair(reader, layout, PADDING)?.map(|side| side.max(0.0));
        let own = [reader.optional_number(layout, WIDTH)?, reader.optional_number(layout, HEIGHT)?];
        let room =
            [0, 1].map(|axis| Some((given[axis].or(own[axis])? - 2.0 * padding[axis]).max(0.0)));
        Ok(Frame { padding, room })
    }

    fn size_around(&self, content: Pair) -> Pair {
        [0, 1].map(|axis| {
            self.room[axis].unwrap_or(content[axis].max(0.0)) + 2.0 * self.padding[axis]
        })
    }
}

/// A Number serves for both axes.
fn pair(reader: &mut Reader, layout: &Store, attr: Attr) -> Fallible<Pair> {
    Ok(match reader.point(layout, attr)? {
        Some(point) => [point.x, point.y],
        None => [reader.number(layout, attr)?; 2],
    })
}

/// A child as a layout sees it. That is its own box, so that one that pops or turns moves no other.
struct Child<'a> {
    node: &'a Rc<Store>,
    given: GivenSize,
    start: Pair,
    end: Pair,
    /// Where its `anchor` has moved its own origin to.
    origin: Pair,
}

impl<'a> Child<'a> {
    fn measure(reader: &mut Reader, node: &'a Rc<Store>, size: GivenSize) -> Fallible<Child<'a>> {
        let given = if Node::of(node).is_some_and(Node::is_resizable) { size } else { [None; 2] };
        let (own, anchor) = reader.with_size(node, given, |reader| {
            Fallible::Ok((reader.own_box(node)?, reader.anchor_shift(node)?))
        })?;
        let Rect { x0, y0, x1, y1 } = own - anchor;
        Ok(Child {
            node,
            given,
            start: [x0, y0],
            end: [x1, y1],
            origin: [0.0 - anchor.x, 0.0 - anchor.y],
        })
    }

    fn length(&self, axis: usize) -> f64 {
        self.end[axis] - self.start[axis]
    }

    /// Does nothing to a child that cannot be resized.
    fn resize(&mut self, reader: &mut Reader, axis: usize, length: f64) -> Fallible<()> {
        let mut size = self.given;
        size[axis] = Some(length);
        if size != self.given {
            *self = Child::measure(reader, self.node, size)?;
        }
        Ok(())
    }
}

/// How far in the first of `count` things starts, and what is added between them.
fn spread(justify: Value, spare: f64, count: usize) -> (f64, f64) {
    match justify {
        Value::Choice(Choice::Center) => (spare / 2.0, 0.0),
        Value::Choice(Choice::End) => (spare, 0.0),
        Value::Choice(Choice::SpaceBetween) if count > 1 => {
            (0.0, spare.max(0.0) / (count - 1) as f64)
        }
        _ => (0.0, 0.0),
    }
}

/// Of things in a line, with a gap between each two.
fn total(lengths: impl ExactSizeIterator<Item = f64>, gap: f64) -> f64 {
    let gaps = lengths.len().saturating_sub(1) as f64 * gap;
    lengths.sum::<f64>() + gaps
}

//! The slots of a Row or a Column: CSS's flexbox, in which nothing shrinks. `tests/layout.rs` holds it to taffy's.

use std::rc::Rc;

use super::{COLUMN_ALIGN, Child, Frame, GAP, JUSTIFY, ROW_ALIGN, WRAP, spread, total};
use crate::base::diagnostic::Fallible;
use crate::catalog::{Attr, Choice};
use crate::scene::Reader;
use crate::scene::arrangement::{GivenSize, Laid};
use crate::scene::attributes::GROW;
use crate::scene::descriptor::Node;
use crate::value::Store;

/// Rounding must not push the last child of a full line onto the next.
const SLACK: f64 = 1e-6;

pub fn row(
    reader: &mut Reader,
    row: &Store,
    children: &[Rc<Store>],
    given: GivenSize,
) -> Fallible<Laid> {
    Flex::of(reader, row, given, 0, ROW_ALIGN)?.lay_out(reader, row, children)
}

pub fn column(
    reader: &mut Reader,
    column: &Store,
    children: &[Rc<Store>],
    given: GivenSize,
) -> Fallible<Laid> {
    Flex::of(reader, column, given, 1, COLUMN_ALIGN)?.lay_out(reader, column, children)
}

struct Flex {
    frame: Frame,
    /// The axis that its lines run along, and the other.
    main: usize,
    cross: usize,
    gap: f64,
    align: Choice,
    wraps: bool,
}

struct Line<'a> {
    /// Each with the length of its slot.
    children: Vec<(Child<'a>, f64)>,
    /// How far its children reach before the level that they line up on, and in all.
    ascent: f64,
    thickness: f64,
}

impl Flex {
    fn of(
        reader: &mut Reader,
        layout: &Store,
        given: GivenSize,
        main: usize,
        align: Attr,
    ) -> Fallible<Flex> {
        Ok(Flex {
            frame: Frame::of(reader, layout, given)?,
            main,
            cross: 1 - main,
            gap: reader.number(layout, GAP)?,
            align: reader.choice(layout, align)?.unwrap_or(Choice::Top),
            wraps: reader.boolean(layout, WRAP)?,
        })
    }

    fn lay_out(
        &self,
        reader: &mut Reader,
        layout: &Store,
        children: &[Rc<Store>],
    ) -> Fallible<Laid> {
        let Flex { main, cross, gap, .. } = *self;
        let Frame { padding, room } = self.frame;
        let mut lines = self.lines(reader, children)?;
        for line in &mut lines {
            self.grow(reader, line)?;
            let reach = |edge: &dyn Fn(&Child) -> f64| {
                line.children.iter().map(|it| edge(&it.0)).fold(0.0, f64::max)
            };
            let ascent = reach(&|child| self.level(child) - child.start[cross]);
            line.thickness = ascent + reach(&|child| child.end[cross] - self.level(child));
            line.ascent = ascent;
        }
        let mut content = [0.0; 2];
        content[main] = lines.iter().map(|line| self.length(line)).fold(0.0, f64::max);
        content[cross] = total(lines.iter().map(|line| line.thickness), gap);
        let spare = room[cross].map_or(0.0, |room| room - content[cross]);
        let extra = if self.wraps { spare.max(0.0) / lines.len() as f64 } else { spare };
        let justify = reader.value(layout, JUSTIFY)?;
        let mut slots = Vec::with_capacity(children.len());
        let mut across = padding[cross];
        for line in lines {
            let spare = room[main].map_or(0.0, |room| room - self.length(&line));
            let (lead, between) = spread(justify.clone(), spare, line.children.len());
            let level = across + line.ascent + extra * self.share_before();
            let mut along = padding[main] + lead;
            for (mut child, length) in line.children {
                if self.align == Choice::Stretch {
                    if child.given[cross].is_none() {
                        child.resize(reader, main, child.length(main))?;
                    }
                    child.resize(reader, cross, line.thickness + extra)?;
                }
                let mut offset = [0.0; 2];
                offset[main] = along - child.start[main];
                offset[cross] = level - self.level(&child);
                slots.push((offset, child.given));
                along += length + gap + between;
            }
            across += line.thickness + extra + gap;
        }
        Ok(Laid { slots, size: self.frame.size_around(content) })
    }

    fn lines<'a>(&self, reader: &mut Reader, children: &'a [Rc<Store>]) -> Fallible<Vec<Line<'a>>> {
        let mut size = [None; 2];
        if self.align == Choice::Stretch && !self.wraps {
            size[self.cross] = self.frame.room[self.cross];
        }
        let limit = self.frame.room[self.main].filter(|_| self.wraps).unwrap_or(f64::INFINITY);
        let mut lines: Vec<Line> = Vec::new();
        let mut used = 0.0;
        for node in children {
            let child = Child::measure(reader, node, size)?;
            let length = child.length(self.main);
            used += self.gap + length;
            match lines.last_mut().filter(|_| used <= limit + SLACK) {
                Some(line) => line.children.push((child, length)),
                None => {
                    used = length;
                    lines.push(Line {
                        children: vec![(child, length)],
                        ascent: 0.0,
                        thickness: 0.0,
                    });
                }
            }
        }
        Ok(lines)
    }

    fn grow(&self, reader: &mut Reader, line: &mut Line) -> Fallible<()> {
        let spare = self.frame.room[self.main].map_or(0.0, |room| room - self.length(line));
        if spare <= 0.0 {
            return Ok(());
        }
        let shares = line.children.iter().map(|(child, _)| reader.size(child.node, GROW));
        let shares = shares.collect::<Fallible<Vec<f64>>>()?;
        // Shares that add up to less than 1 leave some of the room.
        let whole = shares.iter().sum::<f64>().max(1.0);
        for ((child, length), share) in line.children.iter_mut().zip(shares).filter(|it| it.1 > 0.0)
        {
            *length += spare * share / whole;
            child.resize(reader, self.main, *length)?;
        }
        Ok(())
    }

    fn length(&self, line: &Line) -> f64 {
        total(line.children.iter().map(|(_, length)| *length), self.gap)
    }

    /// Where in a child the level lies that all of a line's children have in common.
    fn level(&self, child: &Child) -> f64 {
        let (start, end) = (child.start[self.cross], child.end[self.cross]);
        match self.align {
            Choice::Center => 0.5 * (start + end),
            Choice::Baseline if Node::of(child.node).is_some_and(|it| it.extras().has_baseline) => {
                child.origin[self.cross]
            }
            Choice::Bottom | Choice::Right | Choice::Baseline => end,
            _ => start,
        }
    }

    /// How much of a line's spare thickness goes before its children.
    fn share_before(&self) -> f64 {
        match self.align {
            Choice::Center => 0.5,
            Choice::Bottom | Choice::Right => 1.0,
            _ => 0.0,
        }
    }
}

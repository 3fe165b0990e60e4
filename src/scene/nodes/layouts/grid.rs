//! The slots of a Grid: CSS's, with `auto` columns and rows.

use std::rc::Rc;

use super::{CELL_ALIGN, COLUMNS, Child, Frame, GRID_GAP, GRID_JUSTIFY, pair, spread, total};
use crate::base::diagnostic::Fallible;
use crate::catalog::Choice;
use crate::scene::Reader;
use crate::scene::arrangement::{GivenSize, Laid};
use crate::scene::placement::shares_of;
use crate::value::{Store, Value};

pub fn grid(
    reader: &mut Reader,
    grid: &Store,
    nodes: &[Rc<Store>],
    given: GivenSize,
) -> Fallible<Laid> {
    let frame = Frame::of(reader, grid, given)?;
    let gap = pair(reader, grid, GRID_GAP)?;
    let align = reader.choice(grid, CELL_ALIGN)?.unwrap_or(Choice::TopLeft);
    let columns = (reader.number(grid, COLUMNS)?.round() as usize)
        .clamp(1, nodes.len().max(MOST_EMPTY_COLUMNS));
    let children = nodes.iter().map(|node| Child::measure(reader, node, [None; 2]));
    let mut children = children.collect::<Fallible<Vec<Child>>>()?;
    let mut offsets = vec![[0.0; 2]; nodes.len()];
    let mut content = [0.0; 2];
    // Columns first, since a child's height may depend on its width.
    for axis in [0, 1] {
        let track_of = |index: usize| if axis == 0 { index % columns } else { index / columns };
        let mut tracks =
            vec![0.0_f64; if axis == 0 { columns } else { nodes.len().div_ceil(columns) }];
        for (index, child) in children.iter().enumerate() {
            tracks[track_of(index)] = tracks[track_of(index)].max(child.length(axis));
        }
        content[axis] = total(tracks.iter().copied(), gap[axis]);
        let spare = frame.room[axis].map_or(0.0, |room| room - content[axis]);
        let justify = if axis == 0 { reader.value(grid, GRID_JUSTIFY)? } else { Value::Null };
        let share = if justify.is_null() { spare.max(0.0) / tracks.len() as f64 } else { 0.0 };
        let (lead, between) = spread(justify, spare, tracks.len());
        let mut next = frame.padding[axis] + lead;
        let mut cell = |length: &f64| {
            let start = next;
            next += length + share + gap[axis] + between;
            (start, length + share)
        };
        let cells: Vec<(f64, f64)> = tracks.iter().map(&mut cell).collect();
        for (index, child) in children.iter_mut().enumerate() {
            let (start, length) = cells[track_of(index)];
            if align == Choice::Stretch {
                child.resize(reader, axis, length)?;
            }
            let before = (length - child.length(axis)) * shares_of(align)[axis];
            offsets[index][axis] = start + before - child.start[axis];
        }
    }
    let slots = offsets.into_iter().zip(children.iter().map(|child| child.given)).collect();
    Ok(Laid { slots, size: frame.size_around(content) })
}

/// More columns than this and than there are children would only take memory.
const MOST_EMPTY_COLUMNS: usize = 10_000;

//! Gives each column a name of its own.

use std::collections::{HashMap, HashSet};

use super::lines::Line;

/// For the first `count` cells of `header`. A second `mm` is `mm_2`.
pub fn distinct<'a>(header: &'a Line, count: usize) -> Vec<String> {
    let written = || (0..count.min(header.cells.len())).map(|column| header.cell(column));
    let mut taken: HashSet<String> = written().map(String::from).collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    let name = |(index, cell): (usize, &'a str)| {
        let used: &mut usize = uses.entry(cell).or_default();
        if cell.is_empty() {
            // Data frames write their index, and spreadsheets their spare columns, with no name.
            let stem = format!("column{}", index + 1);
            return if taken.insert(stem.clone()) {
                stem
            } else {
                numbered(&stem, &mut 1, &mut taken)
            };
        }
        if *used > 0 {
            return numbered(cell, used, &mut taken);
        }
        *used = 1;
        cell.to_owned()
    };
    written().enumerate().map(name).collect()
}

/// `stem` with the first number after `last` that makes it a new name.
fn numbered(stem: &str, last: &mut usize, taken: &mut HashSet<String>) -> String {
    loop {
        *last += 1;
        let name = format!("{stem}_{last}");
        if taken.insert(name.clone()) {
            return name;
        }
    }
}

//! The rows of a table, each of which gives one export its values and its name.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::table::{Hints, Table, no_such_column};
use crate::base::diagnostic::{Diagnostic, Fallible};

/// In an output's name, it is the row's number unless a column is called so.
const ROW_NUMBER: &str = "row";

/// What becomes the value of the variable named as its column, once that one's type is known.
pub struct Cell {
    pub column: String,
    pub text: String,
    /// As a column of Numbers reads it.
    pub amount: Fallible<Option<f64>>,
    /// A warning about that reading.
    pub doubt: Option<Diagnostic>,
    /// Its file and line.
    pub place: String,
    pub is_in_name: bool,
}

pub struct Job {
    pub cells: Vec<Arc<Cell>>,
    pub place: String,
    pub output: PathBuf,
}

/// `pattern` has `{column}` in it. `is_plain` refuses a name that would mean more than a file.
pub fn jobs(
    text: &str,
    name: &str,
    pattern: &str,
    is_plain: impl Fn(&Path) -> bool,
) -> Fallible<(Vec<Job>, Vec<Diagnostic>)> {
    let mut table =
        Table::with_hints(text, name, &Hints { has_unknown_types: true, ..Hints::default() })?;
    let columns = table.columns.clone();
    let parts = parts_of(pattern, &columns, name)?;
    let mut jobs = Vec::<Job>::new();
    let mut taken = FxHashMap::default();
    let mut warnings = Vec::from_iter(table.doubt_about_header());
    warnings.extend(table.doubt_about_footer());
    while let Some(row) = table.next_row()? {
        let mut output = String::new();
        for part in &parts {
            output += &match *part {
                Part::Text(text) => text.into(),
                Part::RowNumber => (jobs.len() + 1).to_string(),
                Part::Column(index) => {
                    let cell = row.cell(index);
                    check_name(cell).map_err(|problem| {
                        row.error(&format!(
                            "\"{cell}\" cannot be in a file's name, since {problem}"
                        ))
                        .help("name the files by another column, or number them with `{row}`")
                    })?;
                    cell.to_owned()
                }
            };
        }
        let output = PathBuf::from(output);
        if !is_plain(&output)
            || ups_in(&output) != ups_in(Path::new(pattern))
            || (cfg!(windows) && names_a_windows_device(&output))
        {
            return Err(row.error(&format!("`{}` cannot be a file's name", output.display())));
        }
        // Some systems take names that differ only in their case for one.
        if let Some(first) =
            taken.insert(output.to_string_lossy().to_lowercase(), row.line_number())
        {
            let error =
                row.error(&format!("it would write `{}`, as line {first} does", output.display()));
            return Err(error.help("put a column in the name that differs in each row, or `{row}`"));
        }
        let place = format!("`{name}`, line {}", row.line_number());
        let cell = |(index, column): (usize, &String)| Cell {
            column: column.clone(),
            text: row.cell(index).replace("\r\n", "\n"),
            amount: row.amount(index),
            doubt: row.doubt_about_number(index),
            place: place.clone(),
            is_in_name: parts.iter().any(|part| matches!(part, Part::Column(it) if *it == index)),
        };
        jobs.push(Job {
            cells: columns.iter().enumerate().map(cell).map(Arc::new).collect(),
            place,
            output,
        });
    }
    match jobs.is_empty() {
        true => Err(Diagnostic::error(format!("`{name}` has no rows below its header"))),
        false => Ok((jobs, warnings)),
    }
}

enum Part<'a> {
    Text(&'a str),
    Column(usize),
    RowNumber,
}

fn parts_of<'a>(pattern: &'a str, columns: &[String], table: &str) -> Fallible<Vec<Part<'a>>> {
    let mut parts = Vec::new();
    let mut rest = pattern;
    while let Some((before, inside)) = rest.split_once('{')
        && let Some((name, after)) = inside.split_once('}')
    {
        parts.push(Part::Text(before));
        parts.push(match columns.iter().position(|column| column == name) {
            Some(index) => Part::Column(index),
            None if name == ROW_NUMBER => Part::RowNumber,
            None => return Err(no_such_column(table, name, columns)),
        });
        rest = after;
    }
    parts.push(Part::Text(rest));
    Ok(parts)
}

fn check_name(cell: &str) -> Result<(), &'static str> {
    match cell {
        "" => Err("it is empty"),
        _ if cell.contains(['/', '\\']) || cell.chars().all(|it| it == '.') => {
            Err("it would lead to another folder")
        }
        _ if cell.contains(char::is_control) => Err("it has a line break or a control character"),
        _ if cfg!(windows) && cell.contains([':', '*', '?', '"', '<', '>', '|']) => {
            Err("Windows forbids a character in it")
        }
        _ => Ok(()),
    }
}

fn ups_in(path: &Path) -> usize {
    path.components().filter(|part| *part == Component::ParentDir).count()
}

/// There, `Con.mp4` is the console and `nul.png` is nowhere, in any folder.
fn names_a_windows_device(path: &Path) -> bool {
    path.iter().any(|name| {
        let name = name.to_string_lossy().to_uppercase();
        matches!(
            name.split('.').next().unwrap_or_default().trim_end().as_bytes(),
            b"CON"
                | b"PRN"
                | b"AUX"
                | b"NUL"
                | [b'C', b'O', b'M', b'1'..=b'9']
                | [b'L', b'P', b'T', b'1'..=b'9']
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_known_by_its_stem() {
        let paths = ["out/Con.mp4", "aux/a.png", "com1.a.gif", "out/Conrad.mp4", "com10.gif"];
        let found = paths.map(|path| names_a_windows_device(Path::new(path)));
        assert_eq!(found, [true, true, true, false, false]);
    }
}

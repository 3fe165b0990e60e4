//! What a script may say of a table, where the file cannot tell.

use super::Decimal;

#[derive(Default)]
pub struct Hints {
    pub decimal: Option<Decimal>,
    /// The number of its line, from 1.
    pub header: Option<usize>,
    /// Columns, by name, each with whether it is to be Numbers.
    pub typed: Vec<(String, bool)>,
    /// Whether any column may be asked for amounts.
    pub has_unknown_types: bool,
}

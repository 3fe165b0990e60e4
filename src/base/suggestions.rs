//! Guesses which name was meant: a slip of the finger, or a name from another tool.

use std::sync::LazyLock;

use crate::base::diagnostic::Diagnostic;

/// A row of the table in the manual, which is the one home of other tools' names.
struct Counterpart {
    /// The first cell: a name in backticks, or advice.
    ours: &'static str,
    /// In their plain form.
    theirs: Vec<String>,
}

static COUNTERPARTS: LazyLock<Vec<Counterpart>> = LazyLock::new(|| {
    let rows = include_str!("../../docs/coming-from.md")
        .lines()
        .filter_map(|line| line.strip_prefix("| ")?.split_once(" |"));
    let names = |cells: &str| cells.split('`').skip(1).step_by(2).map(plain).collect();
    rows.map(|(ours, theirs)| Counterpart { ours, theirs: names(theirs) }).collect()
});

impl Counterpart {
    fn name(&self) -> Option<&'static str> {
        let name = self.ours.strip_prefix('`')?.strip_suffix('`')?;
        name.chars().all(|letter| letter.is_alphanumeric() || letter == '_').then_some(name)
    }
}

/// Adds the likely fix to an error about the unknown `name`.
pub fn suggest<'a>(
    error: Diagnostic,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    let known: Vec<&str> = known.into_iter().collect();
    let by_slips =
        || closest(name, known.iter().copied()).map(|meant| offering(error.clone(), meant));
    foreign(error.clone(), name, &known).or_else(by_slips).unwrap_or(error)
}

/// The error with its fix, if `name` is a known one in another case or word order, or another tool's.
pub fn foreign(error: Diagnostic, name: &str, known: &[&str]) -> Option<Diagnostic> {
    let wanted = plain(name);
    let find = |wanted: &str| known.iter().copied().find(|known| plain(known) == wanted);
    let rows = || COUNTERPARTS.iter().filter(|row| row.theirs.contains(&wanted));
    let translated = || counterparts(name).find(|ours| known.contains(ours));
    match find(&wanted).or_else(translated).or_else(|| find(&easing_in_our_order(&wanted)?)) {
        Some(meant) => Some(offering(error, meant)),
        None => Some(error.help(rows().find(|row| row.name().is_none())?.ours)),
    }
}

/// Our names for another tool's.
pub fn counterparts<'a>(name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let wanted = plain(name);
    COUNTERPARTS.iter().filter(move |row| row.theirs.contains(&wanted)).filter_map(|row| row.name())
}

fn offering(error: Diagnostic, meant: &str) -> Diagnostic {
    error.help(format!("did you mean `{meant}`?")).replace_with(meant)
}

/// The known name that is fewest slips away. Longer names allow more slips.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = name.to_lowercase();
    let length = wanted.chars().count();
    let allowed = if length > 100 { 0 } else { (length / 3).min(3) };
    let near = known.into_iter().filter(|known| known.chars().count().abs_diff(length) <= allowed);
    let slips = near.map(|known| (strsim::osa_distance(&wanted, &known.to_lowercase()), known));
    slips.filter(|(slips, _)| *slips <= allowed).min().map(|(_, known)| known)
}

fn plain(name: &str) -> String {
    name.chars()
        .filter(|letter| !['_', '-'].contains(letter))
        .flat_map(char::to_lowercase)
        .collect()
}

/// `easeoutbounce` as `bounceout`.
fn easing_in_our_order(name: &str) -> Option<String> {
    let rest = name.strip_prefix("ease")?;
    let ends = ["inout", "in", "out"];
    ends.iter().find_map(|end| Some(format!("{}{end}", rest.strip_prefix(end)?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_in_the_manuals_table_leads_to_its_row() {
        assert!(COUNTERPARTS.len() > 100);
        for (row, theirs) in
            COUNTERPARTS.iter().flat_map(|row| row.theirs.iter().map(move |name| (row, name)))
        {
            let error = suggest(Diagnostic::error(""), theirs, row.name());
            assert!(error.help.as_ref().is_some_and(|help| help.contains(row.ours)), "{theirs}");
        }
    }
}

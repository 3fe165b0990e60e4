//! Numbers as spreadsheets in any country write them.

/// A finite number in plain or scientific notation. `NaN` and `inf` are words.
pub fn numeric(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Such as `(12)`, `12-` or full-width digits: meant as a number, and not read as one.
pub fn is_near_miss(cell: &str) -> bool {
    let in_brackets = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let is_number =
        |text| Decimal::Point.read(text).or_else(|| Decimal::Comma.read(text)).is_some();
    in_brackets.or(cell.strip_suffix('-')).is_some_and(is_number)
        || cell.trim_start_matches('-').chars().all(|it| matches!(it, '０'..='９' | '.' | '．'))
            && cell.contains(char::is_numeric)
}

pub fn is_year(cell: &str) -> bool {
    cell.trim().parse::<u16>().is_ok_and(|year| (1800..=2100).contains(&year))
}

/// What comes before the decimals. The other of the two groups thousands.
#[derive(Clone, Copy, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub fn read(self, cell: &str) -> Option<f64> {
        let cell = cell.trim();
        let (mark, groups) = if self == Decimal::Point { ('.', ',') } else { (',', '.') };
        let is_gap = |letter| [groups, ' ', '\u{a0}', '\u{202f}', '\'', '’'].contains(&letter);
        if self == Decimal::Point && !cell.contains(is_gap) && cell.is_ascii() {
            return numeric(cell);
        }
        let (sign, digits) =
            cell.strip_prefix(['-', '−']).map_or(("", cell), |digits| ("-", digits));
        let (whole, decimals) = digits
            .split_once(mark)
            .map_or((digits, String::new()), |(whole, decimals)| (whole, format!(".{decimals}")));
        let parts: Vec<&str> = whole.split(is_gap).collect();
        let is_grouped = |first: &str, rest: &[&str]| {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && rest
                    .iter()
                    .all(|part| part.len() == 3 && part.bytes().all(|it| it.is_ascii_digit()))
        };
        (parts.len() == 1 || is_grouped(parts[0], &parts[1..]))
            .then(|| numeric(&format!("{sign}{}{decimals}", parts.concat())))?
    }
}

//! Numbers with a percent sign or a currency, and the marks for a missing one.

use std::borrow::Cow;

const MISSING: [&str; 8] = ["NA", "N/A", "#N/A", "NaN", "-", "–", "—", ".."];
const MINUS: [char; 3] = ['-', '−', '–'];
const PERCENT: [char; 2] = ['%', '％'];

pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

fn is_currency(letter: char) -> bool {
    matches!(letter, '$' | '¢'..='¥' | '֏' | '؋' | '৳' | '฿' | '៛' | '₠'..='\u{20cf}' | '﷼' | '＄' | '￠' | '￡' | '￥' | '￦')
}

pub fn is_money(cell: &str) -> bool {
    cell.contains(is_currency)
}

pub fn is_percentage(cell: &str) -> bool {
    cell.trim_end_matches(')').ends_with(PERCENT)
}

/// Without its symbol for a percentage or a currency. As accounts write them, `($40)` and `$ (40)`
/// are `-40`, and `$ -` is `0`.
pub fn numeral(cell: &str) -> Cow<'_, str> {
    let (is_negative_outside, rest) = without_sign(cell);
    let (is_negative_inside, bare) = without_sign(without_symbol(rest));
    match (is_negative_outside, is_negative_inside) {
        (true, true) => cell.into(),
        _ if bare.is_empty() && is_money(cell) && cell.contains(MINUS) => "0".into(),
        _ if bare.is_empty() => cell.into(),
        (false, false) => without_lakhs(bare),
        _ => format!("-{}", without_lakhs(bare)).into(),
    }
}

/// Also gives whether it is negative.
fn without_sign(text: &str) -> (bool, &str) {
    let in_brackets = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let signed = in_brackets.unwrap_or(text).trim();
    let unsigned = signed.strip_prefix(MINUS).or(signed.strip_prefix('+')).unwrap_or(signed);
    (in_brackets.is_some() || signed.starts_with(MINUS), unsigned.trim())
}

fn without_symbol(text: &str) -> &str {
    // As in `R$` and `US $`.
    let after_country = text.trim_start_matches(|letter: char| letter.is_ascii_uppercase());
    let after_symbol = after_country.trim_start().strip_prefix(is_currency);
    after_symbol
        .filter(|_| text.len() - after_country.len() <= 2)
        .or_else(|| text.strip_suffix(|letter| is_currency(letter) || PERCENT.contains(&letter)))
        .unwrap_or(text)
        .trim()
}

/// In India, the digits before the last three are grouped in twos: `1,23,456`.
fn without_lakhs(numeral: &str) -> Cow<'_, str> {
    let whole = numeral.split('.').next().unwrap_or_default();
    let is_grouped = whole.rsplit_once(',').is_some_and(|(lakhs, last)| {
        lakhs.split_once(',').is_some_and(|(first, rest)| {
            (1..=2).contains(&first.len())
                && rest.split(',').all(|group| group.len() == 2)
                && last.len() == 3
        })
    });
    if is_grouped {
        numeral.replacen(',', "", whole.matches(',').count()).into()
    } else {
        numeral.into()
    }
}

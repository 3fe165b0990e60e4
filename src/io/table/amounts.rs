//! Numbers with a percent sign or a currency, and the marks for a missing one.

use std::borrow::Cow;

const MISSING: [&str; 8] = ["NA", "N/A", "#N/A", "NaN", "-", "–", "—", ".."];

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
    cell.trim_end_matches(')').ends_with(['%', '％'])
}

/// Without its signs for a percentage or a currency. `($40)`, as accounts write it, is `-40`.
pub fn numeral(cell: &str) -> Cow<'_, str> {
    let in_brackets = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let signed = in_brackets.unwrap_or(cell).trim();
    let unsigned = signed.strip_prefix(['-', '−']).or(signed.strip_prefix('+')).unwrap_or(signed);
    // As in `US$` and `R$`.
    let after_country = unsigned.trim_start_matches(|letter: char| letter.is_ascii_uppercase());
    let after_sign = after_country
        .strip_prefix(is_currency)
        .filter(|_| unsigned.len() - after_country.len() <= 2);
    let bare = after_sign
        .or_else(|| {
            unsigned.strip_suffix(|letter| is_currency(letter) || ['%', '％'].contains(&letter))
        })
        .unwrap_or(unsigned)
        .trim();
    match in_brackets.is_some() || signed.starts_with(['-', '−']) {
        _ if bare.is_empty() => cell.into(),
        true => format!("-{bare}").into(),
        false => bare.into(),
    }
}

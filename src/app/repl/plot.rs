//! `:plot`: a curve in Braille dots.

use crate::base::diagnostic::{Diagnostic, Failure};
use crate::base::number::shortest;
use crate::base::time::Time;
use crate::catalog::BaseType;
use crate::runtime::{Replay, SceneLength};
use crate::value::Value;

/// In characters, each of 2 × 4 dots.
const COLUMNS: usize = 60;
const ROWS: usize = 12;
const SAMPLES: usize = COLUMNS * 2;

pub fn plot(replay: &mut Replay, expression: &str) -> Result<String, Failure> {
    let query = replay.attempt(|session| session.compile_query(":plot", expression))?;
    let value = replay.attempt(|session| session.answer(&query))?;
    let fractions = (0..SAMPLES).map(|index| index as f64 / (SAMPLES - 1) as f64);
    if value.is(BaseType::Function) {
        let mut at = |fraction| {
            replay.attempt(|session| {
                let arguments = [Value::Number(fraction)];
                session.inspect(|context| context.call_pure(&value, &arguments, query.span))
            })
        };
        let heights =
            fractions.map(|fraction| height(&at(fraction)?)).collect::<Result<Vec<_>, _>>()?;
        return Ok(chart(&heights, "0", "1"));
    }
    // A copy of the session is played, from the first entry that knows the expression's names.
    let end = SceneLength::of(&replay.config, 100_000)?.end();
    let end = end.unwrap_or(replay.now() + Time(10 * Time::SECOND.0));
    let mut copy = Replay::new(replay.config.clone(), None);
    copy.seek(Time::ZERO)?;
    let query = loop {
        match (copy.attempt(|session| session.compile_query(":plot", expression)), copy.next_run())
        {
            (Err(_), Some(next)) => copy.seek(next)?,
            (query, _) => break query?,
        }
    };
    let start = copy.now();
    let end =
        if end.max(replay.now()) > start { end.max(replay.now()) } else { start + Time::SECOND };
    let mut at = |fraction| {
        copy.seek(start + (end - start).times(fraction).unwrap_or_default())?;
        height(&copy.attempt(|session| session.answer(&query))?)
    };
    let heights = fractions.map(&mut at).collect::<Result<Vec<_>, _>>()?;
    Ok(chart(&heights, &start.to_string(), &end.to_string()))
}

fn height(value: &Value) -> Result<f64, Failure> {
    match value {
        Value::Number(number) if number.is_finite() => Ok(*number),
        Value::Time(time) => Ok(time.seconds()),
        Value::Boolean(boolean) => Ok(f64::from(*boolean)),
        other => Err(Diagnostic::error(format!(
            "`:plot` draws finite Numbers, Times and easings, and this is {}",
            other.described()
        ))
        .into()),
    }
}

fn chart(heights: &[f64], start: &str, end: &str) -> String {
    let (low, high) = heights
        .iter()
        .fold((f64::MAX, f64::MIN), |(low, high), height| (height.min(low), height.max(high)));
    let dot_row = |height: f64| {
        // Halves, whose differences cannot overflow.
        let [high, low, height] = [high, low, height].map(|it| it / 2.0);
        let depth = if high > low { (high - height) / (high - low) } else { 0.5 };
        (depth * (ROWS * 4 - 1) as f64).round() as usize
    };
    let mut cells = [[0u32; COLUMNS]; ROWS];
    for (x, height) in heights.iter().enumerate() {
        let here = dot_row(*height);
        let before = dot_row(heights[x.saturating_sub(1)]);
        for y in (here.min(before)..=here.max(before)).filter(|y| *y != before || here == before) {
            cells[y / 4][x / 2] |=
                [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]][x % 2][y % 4];
        }
    }
    let rounded = |number: f64| shortest(format!("{number:.3e}").parse().unwrap_or(number));
    let top = rounded(high);
    let bottom = rounded(low);
    let margin = top.len().max(bottom.len());
    let row = |(index, cells): (usize, &[u32; COLUMNS])| {
        let label = if index == 0 {
            &top
        } else if index == ROWS - 1 {
            &bottom
        } else {
            ""
        };
        let dots: String = cells
            .iter()
            .map(|dots| char::from_u32(0x2800 + dots).filter(|_| *dots != 0).unwrap_or(' '))
            .collect();
        format!("{label:>margin$} │{}\n", dots.trim_end())
    };
    let rows: String = cells.iter().enumerate().map(row).collect();
    format!(
        "{rows}{:margin$} └{}\n{:margin$}  {start}{end:>rest$}\n",
        "",
        "─".repeat(COLUMNS),
        "",
        rest = COLUMNS.saturating_sub(start.len())
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_numbers_have_the_shape_of_small_ones() {
        let dots = |scale: f64| {
            let chart = chart(&[-scale, 0.0, scale], "0", "1");
            Vec::from_iter(chart.lines().filter_map(|row| Some(row.split_once('│')?.1.to_owned())))
        };
        assert_eq!(dots(1.5e308), dots(1.0));
    }
}

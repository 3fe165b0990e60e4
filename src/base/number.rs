//! How numbers are written.

/// The shortest text that a script reads back as `n`.
pub fn shortest(n: f64) -> String {
    match n {
        0.0 => "0".into(),
        f64::INFINITY => "INFINITY".into(),
        f64::NEG_INFINITY => "-INFINITY".into(),
        _ if n.abs() >= 1e21 || n.abs() < 1e-7 => format!("{n:e}"),
        _ => n.to_string(),
    }
}

/// What follows the colon in `"{n:,.2}"`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Format {
    /// Whether what is above 0 gets a `+`.
    pub signed: bool,
    /// The least number of digits before the point, made up with zeros.
    pub digits: u8,
    pub thousands: bool,
    pub decimals: Option<u8>,
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Unit {
    #[default]
    One,
    Percent,
    /// Thousands, millions and so on, as a letter.
    Short,
}

const MAGNITUDES: [&str; 5] = ["", "K", "M", "B", "T"];

impl Format {
    /// Reads `[+][0DIGITS][,][.DECIMALS][%|short]`.
    pub fn parse(spec: &str) -> Option<Format> {
        let count = |text: &str| text.parse::<u8>().ok().filter(|_| !text.starts_with('+'));
        let rest = spec.strip_prefix('+').unwrap_or(spec);
        let (rest, unit) = [("%", Unit::Percent), ("short", Unit::Short), ("", Unit::One)]
            .into_iter()
            .find_map(|(suffix, unit)| Some((rest.strip_suffix(suffix)?, unit)))?;
        let (rest, decimals) = match rest.split_once('.') {
            Some((rest, decimals)) => (rest, Some(count(decimals)?)),
            None => (rest, None),
        };
        let width = rest.strip_suffix(',').unwrap_or(rest);
        let digits = if width.is_empty() { 0 } else { count(width.strip_prefix('0')?)? };
        let signed = spec.starts_with('+');
        let thousands = rest.ends_with(',');
        (!spec.is_empty()).then_some(Format { signed, digits, thousands, decimals, unit })
    }

    /// A percentage or a short number that is given no decimals has one, unless that is 0.
    pub fn apply(self, n: f64) -> String {
        let (amount, suffix) = match self.unit {
            _ if !n.is_finite() => return shortest(n),
            Unit::One => return self.plain(n),
            Unit::Percent => (shifted(n, 2), "%"),
            Unit::Short => {
                let rounds_to_1000 = 1000.0 - 0.5 / 10f64.powi(self.decimals.unwrap_or(1).into());
                let in_units = |power: usize| (shifted(n, -3 * power as i32), MAGNITUDES[power]);
                let last = MAGNITUDES.len() - 1;
                let fitting = (0..last).map(in_units).find(|it| it.0.abs() < rounds_to_1000);
                fitting.unwrap_or(in_units(last))
            }
        };
        // Two digits of what is below 1, so that it does not turn into 0.
        let usual = if amount == 0.0 { 1.0 } else { 1.0 - amount.abs().log10().floor() };
        let decimals = self.decimals.or(Some(usual.clamp(1.0, 6.0) as u8));
        let text = Format { decimals, ..self }.plain(amount);
        match self.decimals {
            Some(_) => text + suffix,
            None => text.trim_end_matches('0').trim_end_matches('.').to_owned() + suffix,
        }
    }

    fn plain(self, n: f64) -> String {
        if !n.is_finite() {
            return shortest(n);
        }
        let size = n.abs();
        let plain = match self.decimals.map(usize::from) {
            // Rust sends an exact half to the even digit; people round it up, as `round` does.
            Some(decimals) if is_exact_half(size, decimals) => {
                format!("{:.decimals$}", size.next_up())
            }
            Some(decimals) => format!("{size:.decimals$}"),
            None => size.to_string(),
        };
        let (whole, fraction) = plain.split_at(plain.find('.').unwrap_or(plain.len()));
        let whole = format!("{whole:0>width$}", width = usize::from(self.digits));
        let mut text = String::new();
        if (n < 0.0 || self.signed) && plain.bytes().any(|digit| matches!(digit, b'1'..=b'9')) {
            text.push(if n < 0.0 { '-' } else { '+' });
        }
        for (index, digit) in whole.chars().enumerate() {
            if self.thousands && index > 0 && (whole.len() - index) % 3 == 0 {
                text.push(',');
            }
            text.push(digit);
        }
        text + fraction
    }
}

/// Moves the decimal point, which multiplying does not do exactly: 0.145 × 100 is below 14.5.
fn shifted(n: f64, places: i32) -> f64 {
    format!("{n}e{places}").parse().unwrap_or(n)
}

fn is_exact_half(size: f64, decimals: usize) -> bool {
    decimals < 10 && (size * 2f64.powi(decimals as i32)).fract() == 0.5
}

/// `1234567` as `1,234,567`, for messages.
pub fn grouped(n: u64) -> String {
    Format { thousands: true, ..Format::default() }.apply(n as f64)
}

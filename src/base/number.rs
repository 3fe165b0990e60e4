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
    /// The least number of digits before the point, made up with zeros.
    pub digits: u8,
    pub thousands: bool,
    pub decimals: Option<u8>,
}

impl Format {
    /// Reads `[0DIGITS][,][.DECIMALS]`.
    pub fn parse(spec: &str) -> Option<Format> {
        let count = |text: &str| text.parse::<u8>().ok().filter(|_| !text.starts_with('+'));
        let (rest, decimals) = match spec.split_once('.') {
            Some((rest, decimals)) => (rest, Some(count(decimals)?)),
            None => (spec, None),
        };
        let width = rest.strip_suffix(',').unwrap_or(rest);
        let digits = if width.is_empty() { 0 } else { count(width.strip_prefix('0')?)? };
        (!spec.is_empty()).then_some(Format { digits, thousands: rest.ends_with(','), decimals })
    }

    pub fn apply(self, n: f64) -> String {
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
        if n < 0.0 && plain.bytes().any(|digit| matches!(digit, b'1'..=b'9')) {
            text.push('-');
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

fn is_exact_half(size: f64, decimals: usize) -> bool {
    decimals < 10 && (size * 2f64.powi(decimals as i32)).fract() == 0.5
}

/// `1234567` as `1,234,567`, for messages.
pub fn grouped(n: u64) -> String {
    Format { thousands: true, ..Format::default() }.apply(n as f64)
}

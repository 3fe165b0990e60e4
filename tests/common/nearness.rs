//! Compares printed values, allowing for rounding.

/// Whether two lines differ only in their numbers, by `tolerance`, and in colour channels, by 1.
pub fn is_near(line: &str, expected: &str, tolerance: f64) -> bool {
    let parts = |line: &str| -> Vec<String> {
        let in_value = |letter: &char| letter.is_alphanumeric() || "#.-+".contains(*letter);
        line.chars()
            .collect::<Vec<_>>()
            .chunk_by(|a, b| in_value(a) == in_value(b))
            .map(String::from_iter)
            .collect()
    };
    let ours = parts(line);
    let theirs = parts(expected);
    let number = |part: &str| part.trim_end_matches('s').parse::<f64>().ok();
    let same =
        |(a, b): (&String, &String)| match (number(a).zip(number(b)), channels(a).zip(channels(b)))
        {
            (Some((x, y)), _) => (x - y).abs() <= tolerance && a.ends_with('s') == b.ends_with('s'),
            (_, Some((x, y))) => are_near(x, y, 1),
            _ => false,
        };
    ours.len() == theirs.len()
        && ours.iter().zip(&theirs).all(|pair| pair.0 == pair.1 || same(pair))
}

pub fn channels(color: &str) -> Option<[u8; 4]> {
    u32::from_str_radix(&format!("{:f<8}", color.strip_prefix('#')?), 16).ok().map(u32::to_be_bytes)
}

pub fn are_near(a: [u8; 4], b: [u8; 4], most: u8) -> bool {
    a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= most)
}

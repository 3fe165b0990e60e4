//! Arithmetic on Numbers takes a faster path, which must not show.

use anim::Animation;

struct Dice(u64);

impl Dice {
    fn pick<'a>(&mut self, among: &[&'a str]) -> &'a str {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        among[(self.0 >> 33) as usize % among.len()]
    }

    /// Each operand stands between `<<` and `>>`.
    fn formula(&mut self, depth: u32) -> String {
        let leaves = [
            "a", "b", "0", "3", "0.1", "7e15", "INFINITY", "r.v", "xs[1]", "xs[2]", "p.y", "t",
            "none",
        ];
        let forms = [
            "(# + #)",
            "(# - #)",
            "(# * #)",
            "(# / #)",
            "(# % #)",
            "(-#)",
            "sqrt(#)",
            "floor(#)",
            "xs[#]",
            "twice(#)",
            "(if (# < #) # else #)",
            "(if (# == # or # >= 1 and # != 0) # else #)",
        ];
        if depth == 0 {
            let count = if self.pick(&["", "", "", "odd"]).is_empty() { 9 } else { leaves.len() };
            return format!("<<{}>>", self.pick(&leaves[..count]));
        }
        let mut parts = self.pick(&forms).split('#');
        let first = parts.next().unwrap().to_owned();
        parts.fold(first, |text, part| text + &self.formula(depth - 1) + part)
    }
}

#[test]
fn a_formula_gives_what_the_general_path_gives() {
    let mut dice = Dice(1);
    let mut answers = 0;
    for round in 0..600 {
        let formula = dice.formula(1 + round % 3);
        // An item of a new sequence is no formula, and so neither is what uses it.
        let [fast, general] = [("", ""), ("[", "][0]")].map(|(open, close)| {
            let script = format!(
                "var r = {{ v: -2.5 }}; var xs = [4, 0]; var p = (1, 2); var t = 2s; var none = null
                 function twice(n) {{ {open}n{close} * 2 }}
                 function f(a, b) {{ {} }}",
                formula.replace("<<", open).replace(">>", close)
            );
            let value = Animation::from_source(&script).and_then(|mut it| it.value("f(11, -0.75)"));
            value.map_err(|error| {
                error
                    .to_string()
                    .lines()
                    .next()
                    .map(|line| line.split('`').step_by(2).collect::<String>())
            })
        });
        assert_eq!(fast, general, "{formula}");
        answers += u32::from(fast.is_ok());
    }
    assert!(answers > 200, "only {answers} had a value");
}

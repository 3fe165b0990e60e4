//! Formulas and listings, on the way from one wording to another.

mod common;

use anim::Animation;
use common::{Folder, property, seconds};
use proptest::prelude::*;
use proptest::sample::select;

/// Of school and university mathematics.
fn formulas() -> Vec<&'static str> {
    include_str!("fixtures/formulas.txt").lines().collect()
}

fn picture(script: &str, time: f64) -> Vec<u8> {
    let script = format!("Stage {{ width: 400, height: 130 }}\n{script}");
    let mut animation = Animation::from_source(&script).unwrap();
    animation.seek(seconds(time)).unwrap();
    let pixels = animation.frame(1.0).unwrap().rgba().to_vec();
    assert_eq!(animation.take_warnings(), [""; 0], "{script}");
    pixels
}

/// Where two glyphs cross, a pixel depends on whether they are drawn as one outline.
#[track_caller]
fn assert_alike(found: &[u8], expected: &[u8], what: &str) {
    let pixels = found.chunks(4).zip(expected.chunks(4));
    let unlike = pixels.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 48)).count();
    assert!(unlike <= 8, "{unlike} pixels differ in {what}");
}

/// `node` has `{}` where its words go.
fn assert_glides_without_a_jump(node: &str, attribute: &str, old: &str, new: &str) {
    let still = |words: &str| format!("var it = show({})", node.replace("{}", words));
    let gliding = format!("{}\nit.{attribute} => {new} tween LINEAR dur 1s", still(old));
    assert_alike(&picture(&gliding, 1e-5), &picture(&still(old), 0.0), &gliding);
    assert_alike(&picture(&gliding, 1.0 - 1e-5), &picture(&still(new), 0.0), &gliding);
}

#[test]
fn any_formula_glides_to_any_other_without_a_jump() {
    property(40, (select(formulas()), select(formulas())), |(old, new)| {
        let node = "Math { x: 9, y: 70, size: 18, tex: {} }";
        assert_glides_without_a_jump(node, "tex", &format!("`{old}`"), &format!("`{new}`"));
    });
}

#[test]
fn any_words_glide_to_any_others_without_a_jump() {
    let parts =
        vec!["if", "x", "fine", "12", " ", " ", "\\t", "\\n", "(", ")", "#", "=", "é", "🙂"];
    let words = || prop::collection::vec(select(parts.clone()), 0..14).prop_map(|it| it.concat());
    let nodes = vec![
        "Text { x: 200, y: 20, size: 14, maxWidth: 90, align: CENTER, text: {} }",
        "Code { x: 9, y: 20, size: 12, language: 'python', lineNumbers: true, text: {} }",
    ];
    property(80, (select(nodes), words(), words()), |(node, old, new)| {
        assert_glides_without_a_jump(node, "text", &format!("'{old}'"), &format!("'{new}'"));
    });
}

#[test]
fn a_formula_that_only_moves_stays_whole() {
    for tex in formulas() {
        let node =
            |space| format!("Math {{ y: 70, size: 18, tex: `\\hspace{{{space}em}}{{{tex}}}` }}");
        let gliding =
            format!("var it = show({})\nit.tex => {}.tex tween LINEAR dur 1s", node(0), node(4));
        let halfway = picture(&format!("show({})", node(2)), 0.0);
        assert!(halfway.contains(&0), "{tex} draws nothing");
        assert_alike(&picture(&gliding, 0.5), &halfway, tex);
    }
}

#[test]
fn any_mistake_in_a_formula_is_an_error_at_its_line() {
    let parts = "x 2 é 字 { } { } ^ _ & # $ % ~ ' [ ] ( \\\\ \\ \\frac \\sqrt \\left \\right \\middle \\text \
        \\color{red} \\begin{cases} \\end{cases} \\begin{array} \\end{array} \\def \\a #1 \\over \\hat \\not \
        \\limits \\sum \\tag \\char \\verb \\kern 1em \\hline \\boxed \\overbrace \\mathbb \\phantom \\ce \\big";
    let soup = prop::collection::vec(select(Vec::from_iter(parts.split(' '))), 1..9);
    property(600, (soup, select(vec!["", " "])), |(parts, gap)| {
        let tex = parts.join(gap);
        let script =
            format!("\nvar it = show(Math {{ tex: `{tex}` }}); it.find(it.tex).fill = red");
        if let Err(error) = Animation::from_source(&script).and_then(|mut it| it.frame(0.02)) {
            assert!(error.to_string().contains(":2:"), "{tex}: {error}");
        }
    });
}

#[test]
fn a_listing_is_the_same_however_it_was_saved() {
    let clean = "def é(x):\n\treturn x  # one\n";
    let wide =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [Vec<u8>; 6] = [
        clean.into(),
        clean.trim_end().into(),
        clean.replace('\t', "    ").into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        wide(&clean.replace('\n', "\r\n")),
    ];
    let folder = Folder::with("show(Code { y: 30, src: 'a.py', lineNumbers: true })");
    let pictures = files.map(|file| {
        folder.write("a.py", file);
        folder.anim("render scene.anim -o out.png").succeeded();
        folder.image("out.png")
    });
    assert!(pictures.iter().all(|it| *it == pictures[0]));
}

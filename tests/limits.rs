//! Each limit gives an error that names it, with little memory and time; just below, things work.
#![cfg(target_os = "linux")]

mod common;

use common::{Finished, Folder};

/// With 2 GB, and a minute of the processor.
fn confined(folder: &Folder, arguments: &str) -> Finished {
    folder.shell(&format!("ulimit -v 2000000 -t 60; exec anim {arguments}"))
}

fn run(script: &str, options: &str) -> Finished {
    let command = if script.contains("Stage") { "render -o out.png --at 0" } else { "" };
    confined(&Folder::with(script), &format!("{command} scene.anim {options}"))
}

#[track_caller]
fn all_fail(cases: &[(&str, &str)]) {
    for (script, message) in cases {
        let Finished { status, stderr, .. } = run(script, "");
        let script = script.get(..200).unwrap_or(script);
        let said = stderr.lines().next().unwrap_or("");
        assert!(status == Some(1) && said.contains(message), "{script}\ngave {status:?}: {said}");
    }
}

#[test]
fn deep_source() {
    for (open, close) in
        [("[", "]"), ("(", ")"), ("\"{", "}\""), ("not ", ""), ("- ", ""), ("if (true) ", "")]
    {
        let nested = |depth| format!("var x = {}true{}", open.repeat(depth), close.repeat(depth));
        all_fail(&[(&nested(20_000), "limit of 256")]);
        if open != "- " {
            run(&nested(120), "").succeeded();
        }
    }
}

#[test]
fn long_flat_source_is_not_nesting() {
    assert_eq!(
        run(&format!("println(0{})", " + 1".repeat(100_000)), "").succeeded().stdout,
        "100000\n"
    );
    let branches = format!("println({} 2)", "if (now > 1s) 1 else ".repeat(5000));
    assert_eq!(run(&branches, "").succeeded().stdout, "2\n");
}

#[test]
fn values_that_grow() {
    all_fail(&[
        ("var x = [0..1e12]", "limit of 10,000,000"),
        ("var s = \"ab\"; while (true) s = s + s", "limit of 64 MB"),
        ("var s = \"ab\".repeat(1e9)", "limit of 64 MB"),
        ("var xs = []; insert xs into xs; Stage { content: xs }", "contains itself"),
        (
            "var x = 0; var t = x => 1 dur 1s; for (i in [1..60]) { def u = t; t = parallel { u; u } }\nt",
            "limit of 10,000,000",
        ),
    ]);
    let cycle = run("var xs = [1]; insert xs into xs; println(xs)", "");
    assert_eq!(cycle.succeeded().stdout, "[1, […]]\n");
    assert_eq!(run("println(sizeof [1..10000000])", "").succeeded().stdout, "10000000\n");
}

#[test]
fn work_without_end() {
    all_fail(&[
        ("function f(n) { f(n + 1) + 1 }\nf(1)", "limit of 2,000"),
        ("var x = 0; var y = bind x dur 1000h; at (1s) { x => 1 }", "frames to look back on"),
    ]);
    let deep = "function f(n) { if (n == 0) 0 else [f(n - 1)][0] + 1 }\nprintln(f(1990))";
    assert_eq!(run(deep, "").succeeded().stdout, "1990\n");
    for endless in [
        "while (true) {}",
        "function f(n) { if (n < 2) n else f(n - 1) + f(n - 2) }\nf(100)",
        "at (1s) { trigger { while (true) {} } }",
    ] {
        run(endless, "--max-steps 1000000").failed_with("limit of 1,000,000");
    }
}

#[test]
fn memory() {
    all_fail(&[
        ("var xs = []; while (true) insert [1..100000] into xs", "MB of memory"),
        (
            "var xs = []; var s = \"a\".repeat(3e7); while (true) insert s + \"b\" into xs",
            "MB of memory",
        ),
        (
            "Stage { content: for (i in [1..20000]) Star { corners: 10000, radius: 200 + i } }",
            "MB of memory",
        ),
        (
            "Stage { content: Text { text: \"word \".repeat(190000), maxWidth: 900 } }",
            "MB of memory",
        ),
    ]);
}

#[test]
fn pictures_that_grow() {
    let nested = |times, look: &str| {
        format!(
            "var g = Circle {{ radius: 9 }}; for (i in [1..{times}]) g = Group {{ {look} }}\nStage {{ content: g }}"
        )
    };
    all_fail(&[
        (&nested(40, "content: [g, g]"), "limit of"),
        (&nested(300, "content: g"), "limit of 256"),
        (&nested(9, "content: g, effect: DropShadow {}"), "limit of 8 shadows"),
        ("Stage { width: 16385 }", "limit of 16,384"),
    ]);
    run(&nested(250, "content: g"), "").succeeded();
    run(&nested(8, "content: g, effect: DropShadow {}"), "").succeeded();
    run("Stage { width: 16384, height: 16 }", "").succeeded();
    run("Stage { width: 16384, height: 16384 }", "").failed_with("MB of memory");
}

#[test]
fn files_that_expand() {
    let tenfold = |level: usize| {
        format!("<g id='a{level}'>{}</g>", format!("<use href='#a{}'/>", level - 1).repeat(10))
    };
    let uses = format!(
        "<defs><rect id='a0' width='9' height='9'/>{}</defs><use href='#a9'/>",
        String::from_iter((1..10).map(tenfold))
    );
    let shadow = "<filter id='f'><feDropShadow/></filter>";
    let shadows = format!(
        "{shadow}{}<rect width='9' height='9'/>{}",
        "<g filter='url(#f)'>".repeat(30),
        "</g>".repeat(30)
    );
    let deep = "<g>".repeat(100_000) + &"</g>".repeat(100_000);
    let render = |content: String| {
        let folder = Folder::with("Stage { content: Svg { src: \"a.svg\" } }");
        folder.write(
            "a.svg",
            format!("<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'>{content}</svg>"),
        );
        confined(&folder, "render scene.anim -o out.png")
    };
    render(uses).failed_with("limit");
    render(deep).failed_with("limit");
    render(shadows).succeeded();
    let path = format!("<path id='p' d='M{}'/>", " 1 2".repeat(10_000));
    for (uses, message) in [(3100, "MB of memory"), (10_100, "100,000,000 points")] {
        render(path.clone() + &"<use href='#p'/>".repeat(uses)).failed_with(message);
    }
    render(format!("<rect width='9' height='9' filter='{}'/>", "invert(1) ".repeat(257)))
        .failed_with("256 filters");
    for (side, message) in [(60_000, "limit is 16,384"), (16_384, "MB of memory")] {
        let folder = Folder::with("Stage { content: Image { src: \"a.png\" } }");
        let mut file = Vec::new();
        // The header tells the size, and what follows it is never read.
        png::Encoder::new(&mut file, side, side)
            .write_header()
            .unwrap()
            .write_chunk(png::chunk::IDAT, &[0; 9])
            .unwrap();
        folder.write("a.png", file);
        confined(&folder, "render scene.anim -o out.png").failed_with(message);
    }
}

#[test]
fn classes_that_grow() {
    let lines = |count, line: &str| {
        String::from_iter((0..count).map(|n: u32| line.replace('#', &n.to_string()) + "\n"))
    };
    all_fail(&[
        (&lines(2001, "class A# {}"), "limit of 2,000"),
        (&format!("class A {{\n{}}}", lines(1001, "var a# = 1")), "limit of 1,000 members"),
        ("class A extends B {}\nclass B extends A {}", "extends itself"),
        ("class A { def inner = A {} }\nvar a = A {}", "limit of"),
    ]);
    run(&lines(2000, "class A# {}"), "").succeeded();
}

#[test]
fn effects_and_shapes_that_grow() {
    let shown = |node: &str| format!("Stage {{ width: 99, height: 99 }}\nshow({node})");
    let zigzag = |point: &str| format!("Polygon {{ points: for (i in [0..<1200]) {point} }}");
    let (across, down) = (zigzag("(i % 2 * 1200, i)"), zigzag("(i, i % 2 * 1200)"));
    all_fail(&[
        (&shown("Circle { radius: 9, effect: for (i in [1..9]) Warp { f: p -> p } }"), "8 Warps"),
        (&shown("Circle { radius: 9, effect: for (i in [1..999]) Blur {} }"), "limit of 256"),
        (&shown("Pixels { colors: [1..3000].map(y -> [1..3000].map(x -> red)) }"), "limit of"),
        (&shown(&format!("union({across}, {down})")), "1,000,000 crossings"),
        ("println(lerp(Path { d: 'M0 0h1'.repeat(20001) }, Star {}, 0.5))", "20,000 contours"),
        (
            "Stage { width: 3000, height: 3000 }
            var g: Node = Rect { width: 3000, height: 3000, fill: red }
            for (i in [1..200]) g = Group { content: [g], effect: ColorAdjust { hue: 1 } }
            show(g)",
            "MB of memory",
        ),
        (
            "Stage { width: 100, height: 4000 }
            show(Polygon { points: for (i in [0..<600000]) (i / 6000, i % 2 * 4000), fill: red })",
            "MB of memory",
        ),
    ]);
}

#[test]
fn charts_that_grow() {
    let plotted = |node: &str| {
        format!(
            "import 'std/plot'\nimport 'std/space'\nStage {{}}\nvar axes = Axes {{}}\nshow({node})"
        )
    };
    let graph = "FunctionGraph { on: axes, f: x -> x }";
    all_fail(&[
        (&plotted("Axes { xRange: [0, 1e9], xTicks: 1 }"), "500 ticks"),
        (&plotted(&format!("RiemannBoxes {{ of: {graph}, count: 1e9 }}")), "10,000 boxes"),
        (&plotted("Surface { on: show(Space {}), f: (x, y) -> x, samples: 1e6 }"), "250,000"),
    ]);
}

#[test]
fn tables_and_subtitles_that_grow() {
    let header = |count| Vec::from_iter((0..count).map(|n: u32| format!("c{n}"))).join(",") + "\n";
    let cue = format!("1\n00:00:01,000 --> 00:00:02,000\n{}\n", "a".repeat(20_001));
    for (name, text, message) in [
        ("a.csv", header(20_000) + &"1,2\n".repeat(8000), "150,000,000 cells"),
        ("a.csv", header(5000) + &"1,2\n".repeat(25_000), "MB of memory"),
        ("a.json", format!("[{}0]", "0,".repeat(60_000_000)), "limit of"),
        ("a.srt", cue, "20,000 bytes"),
    ] {
        let folder = Folder::with(&format!("def all = load('{name}')"));
        folder.write(name, text);
        confined(&folder, "scene.anim").failed_with(message);
    }
}

#[test]
fn exports_and_entries_that_grow() {
    let tone = "def tone = Sound { src: 'tone.wav' }\nStage {}\n";
    for (script, output, message) in [
        ("tone.play(to: 1ms).repeat(2e6)", "a.wav", "1,000,000 plays"),
        ("tone.play()\nwait(7h)", "a.wav", "6 hours"),
        ("wait(13h)", "a.svg --fps 1", "12 hours"),
    ] {
        let folder = Folder::with(&format!("{tone}{script}"));
        folder.copy_in(&common::project("tests/fixtures"));
        confined(&folder, &format!("render scene.anim -o {output}")).failed_with(message);
    }
    confined(&Folder::with(""), "repl < /dev/zero").failed_with("limit of 32 MB");
}

#[test]
fn formulas_that_grow() {
    let formula = |tex: &str| format!("Stage {{ content: Math {{ tex: `{tex}` }} }}");
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "x" + &close.repeat(depth);
    let kinds =
        [("{", "}"), ("\\sqrt{", "}"), ("x^{", "}"), ("\\left(", "\\right)"), ("\\frac1{", "}")];
    for (open, close) in kinds {
        all_fail(&[(&formula(&nested(open, close, 1000)), "limit of 32")]);
        run(&formula(&nested(open, close, 14)), "").succeeded();
    }
    let doubling = String::from_iter(
        ('a'..='y').zip('b'..='z').map(|(old, new)| format!("\\def\\q{new}{{\\q{old}\\q{old}}}")),
    );
    all_fail(&[
        (&formula("\\def\\a{\\a}\\a"), "limit of 1,000"),
        (&formula("\\def\\a#1{\\a{#1#1}}\\a x"), "limit of 1,000"),
        (&formula(&format!("\\def\\qa{{x}}{doubling}\\qz")), "limit of 1,000"),
        (&formula("\\begin{alignedat}{20000000}a\\end{alignedat}"), "limit of 255"),
        (&formula("\\def\\n{99999999}\\begin{alignat}\\n a\\end{alignat}"), "limit of 255"),
        (&formula("\\def\\x{alignat}\\begin{\\x}{999999999}a\\end{\\x}"), "limit of 255"),
        (&formula(&"x".repeat(20_001)), "limit of 20,000"),
        (&formula(&format!("\\rule{{{0}em}}{{1em}}", "9".repeat(400))), "formula"),
    ]);
    run(&formula(&"x+".repeat(10_000)), "").succeeded();
}

#[test]
fn long_texts_that_glide() {
    let script = |class: &str, field: &str, unit: &str| {
        format!(
            "var it = {class} {{ {field}: '{unit}'.repeat(5000) }}
            Stage {{ content: it }}
            it.{field} => 'b {unit}'.repeat(3000) dur 1s"
        )
    };
    for script in
        [script("Text", "text", "a "), script("Code", "text", "a;\\n"), script("Math", "tex", "a+")]
    {
        confined(&Folder::with(&script), "render scene.anim -o out.png --at 0.5").succeeded();
    }
    run("Stage { content: Code { text: '('.repeat(100000), language: 'js' } }", "").succeeded();
    all_fail(&[("Stage { content: Code { text: 'a'.repeat(1000001) } }", "limit of 1,000,000")]);
}

#[test]
fn a_counter_takes_little_memory_in_a_vector_export() {
    let folder = Folder::with(
        "var count = 0
        Stage { content: Text { y: 60, text: bind '{count:,.3} {\"and counting, \".repeat(20)}' } }
        count => 1e6 tween LINEAR dur 12s",
    );
    // It has 720 wordings of about 280 letters, which as whole outlines would not fit.
    folder.shell("ulimit -d 250000; exec anim render scene.anim -o out.svg").succeeded();
}

//! Fonts from files and from the system.

#[path = "fonts/builder.rs"]
mod builder;
mod common;

use builder::{Font, collection};
use common::{Finished, Folder, finish, lacks, project, property};

/// A folder whose fonts are also the only installed ones, on Linux.
fn with_fonts(fonts: &[(&str, Vec<u8>)]) -> Folder {
    let folder = Folder::with("");
    fonts.iter().for_each(|(name, bytes)| folder.write(name, bytes));
    let path = folder.path().display();
    folder.write("fonts.conf", format!("<fontconfig><dir>{path}</dir></fontconfig>"));
    folder
}

fn run(folder: &Folder, script: &str, arguments: &str) -> Finished {
    folder.write("scene.anim", script);
    let mut anim = common::anim(folder.path());
    anim.env("FONTCONFIG_FILE", folder.path().join("fonts.conf"));
    finish(anim.args(common::words(arguments)), "")
}

/// Prints the width of an A by its advance, and by its outline.
fn measure(folder: &Folder, attributes: &str) -> Finished {
    let script = format!(
        "def a = Text {{ text: \"A\", size: 100, {attributes} }}
         println([round(a.bounds.width), round(Path {{ d: a }}.bounds.width)])"
    );
    run(folder, &script, "run scene.anim --headless")
}

/// `warnings` are the ends of their first lines.
#[track_caller]
fn assert_face(folder: &Folder, attributes: &str, width: u32, warnings: &[&str]) {
    let run = measure(folder, attributes).succeeded();
    assert_eq!(run.stdout, format!("[{width}, {width}]\n"), "{attributes}\n{}", run.stderr);
    let found: Vec<_> = run.stderr.lines().filter(|line| line.starts_with("warning")).collect();
    let are_those = found.len() == warnings.len()
        && found.iter().zip(warnings).all(|(line, end)| line.ends_with(end));
    assert!(are_those, "{attributes}\n{}", run.stderr);
}

#[test]
#[cfg(target_os = "linux")]
fn a_condensed_family_has_the_faces_that_its_maker_filed_elsewhere() {
    let bold = Font::new("Block Condensed", 30).weight(700).condensed();
    let light = Font::new("Block", 20).weight(300).condensed();
    let folder = with_fonts(&[("a.ttc", collection(&[bold, light, Font::new("Block", 40)]))]);
    assert_face(&folder, "font: 'Block Condensed', weight: 300", 20, &[]);
    assert_face(&folder, "font: 'Block Condensed', weight: 700", 30, &[]);
}

fn woff2() -> Vec<u8> {
    std::fs::read(project("tests/fixtures/block.woff2")).unwrap()
}

#[test]
fn a_web_font_is_read_whatever_its_name_ends_in() {
    let woff = Font::new("Block", 55).woff();
    let folder = with_fonts(&[("a.woff", woff), ("a.WOFF2", woff2()), ("b.ttf", woff2())]);
    assert_face(&folder, "font: 'a.woff'", 55, &[]);
    assert_face(&folder, "font: 'a.WOFF2'", 40, &[]);
    assert_face(&folder, "font: 'b.ttf'", 40, &[]);
}

#[test]
fn a_font_that_is_cut_short_is_an_error_at_its_line() {
    let font = Font::new("Block", 40);
    for whole in [font.ttf(), font.woff(), woff2(), collection(&[font.clone(), font])] {
        for length in [4, 30, whole.len() / 2, whole.len() - 5] {
            let folder = with_fonts(&[("a.ttf", whole[..length].into())]);
            let run =
                measure(&folder, "font: 'a.ttf'").failed_with("`a.ttf` is damaged or cut short");
            assert!(run.stderr.contains("scene.anim:1:"), "{}", run.stderr);
        }
    }
}

#[test]
fn a_huge_font_is_refused_before_it_is_unpacked() {
    let mut woff = Font::new("Block", 40).woff();
    // The first table's unpacked length, and that of the whole.
    woff[56] = 0xff;
    let mut woff2 = woff2();
    woff2[16] = 0xff;
    for bytes in [woff, woff2] {
        measure(&with_fonts(&[("a.woff", bytes)]), "font: 'a.woff'")
            .failed_with("`a.woff` unpacks to over the limit of 128 MB");
    }
    let crowd = collection(&vec![Font::new("Block", 40); 1001]);
    measure(&with_fonts(&[("a.ttc", crowd)]), "font: 'a.ttc'").failed_with("limit of 1000 faces");
}

#[test]
fn a_font_with_no_outlines_says_so() {
    let mut bytes = Font::new("Block", 40).ttf();
    let tag = bytes.windows(4).position(|tag| tag == b"glyf").unwrap();
    bytes[tag + 3] = b'g';
    measure(&with_fonts(&[("a.ttf", bytes)]), "font: 'a.ttf'").failed_with("has no outlines");
}

#[test]
fn damage_inside_a_font_is_an_error_and_not_a_blank() {
    let whole = Font::new("Block", 40).ttf();
    let record = |tag: &str| whole.windows(4).position(|it| it == tag.as_bytes()).unwrap();
    let start = |tag| u32::from_be_bytes(*whole[record(tag) + 8..].first_chunk().unwrap()) as usize;
    let lost = ["cmap", "head", "hhea", "hmtx", "loca"].map(|tag| (record(tag) + 2, [b'z'; 2]));
    let points = (start("glyf") + 10, [0x7f, 0]);
    let units_per_em = (start("head") + 18, [0, 0]);
    let end_of_glyph = (start("loca") + 4, [0x7f, 0]);
    for (at, change) in lost.into_iter().chain([points, units_per_em, end_of_glyph]) {
        let mut bytes = whole.clone();
        bytes[at..at + 2].copy_from_slice(&change);
        let run = measure(&with_fonts(&[("a.ttf", bytes)]), "font: 'a.ttf'");
        assert_eq!(run.status, Some(1), "byte {at}: {}", run.stderr);
        assert!(run.stderr.contains("`a.ttf` is damaged"), "byte {at}: {}", run.stderr);
        assert!(run.stderr.contains("scene.anim:1:"), "{}", run.stderr);
    }
}

#[test]
fn no_changed_byte_makes_a_font_crash() {
    let font = Font::new("Block", 40).axis("wght", [400, 900], 50).axis("slnt", [0, -10], 5);
    let files = [font.ttf(), font.woff(), woff2(), collection(&[font.clone(), font])];
    property(200, (0..files.len(), 0..4000usize, 1..=255u8), |(file, at, change)| {
        let mut bytes = files[file].clone();
        bytes[at % files[file].len()] ^= change;
        let run =
            measure(&with_fonts(&[("a.ttf", bytes)]), "font: 'a.ttf', weight: 600, italic: true");
        assert!(run.status == Some(0) || run.stderr.contains("`a.ttf`"), "{}", run.stderr);
    });
}

#[test]
fn a_collection_gives_the_nearest_face() {
    let block = |width| Font::new("Block", width);
    let faces = [
        block(81).weight(700).italic(),
        Font::new("Other", 99).weight(700),
        block(20).condensed(),
        block(80).weight(700),
        block(41).italic(),
        block(30).weight(200),
        block(40),
    ];
    let folder = with_fonts(&[("a.ttc", collection(&faces))]);
    for (style, width) in [
        ("", 40),
        ("weight: BOLD", 80),
        ("italic: true", 41),
        ("weight: 900, italic: true", 81),
        ("weight: 300", 30),
        ("weight: 500", 40),
        ("weight: 550", 80),
    ] {
        assert_face(&folder, &format!("font: 'a.ttc', {style}"), width, &[]);
    }
    let warning = "has no weight below 400 in italic, so 400 is used";
    assert_face(&folder, "font: 'a.ttc', weight: 200, italic: true", 41, &[warning]);
    assert_face(&folder, "font: 'a.ttc#Other'", 99, &[]);
    assert_face(&folder, "font: 'a.ttc#Block Condensed'", 20, &[]);
    measure(&folder, "font: 'a.ttc#Third'").failed_with("it has `Block` and `Other`");
}

#[test]
fn a_variable_font_takes_the_weight_and_the_slant() {
    let block = Font::new("Block", 40).axis("wght", [400, 900], 50);
    let folder = with_fonts(&[
        ("slant.woff", block.clone().axis("slnt", [0, -10], 5).woff()),
        ("steep.ttf", block.clone().axis("slnt", [0, -28], 8).ttf()),
        ("early.ttf", block.clone().axis("slnt", [0, 10], 6).ttf()),
        ("both.ttf", block.clone().axis("slnt", [0, -10], 5).axis("ital", [0, 1], 7).ttf()),
        ("upright.ttf", block.ttf()),
    ]);
    assert_face(&folder, "font: 'slant.woff', weight: 600", 60, &[]);
    assert_face(&folder, "font: 'slant.woff', weight: 600, italic: true", 65, &[]);
    assert_face(&folder, "font: 'steep.ttf', italic: true", 44, &[]);
    assert_face(&folder, "font: 'early.ttf', italic: true", 46, &[]);
    assert_face(&folder, "font: 'both.ttf', italic: true", 47, &[]);
    let warnings = ["no weight below 400, so 400 is used", "no italic, so the text is upright"];
    assert_face(&folder, "font: 'upright.ttf', weight: 100, italic: true", 40, &warnings);
}

#[test]
fn only_a_style_that_is_far_off_is_a_warning() {
    let folder = with_fonts(&[
        ("regular.ttf", Font::new("Block", 40).ttf()),
        ("black.ttf", Font::new("Block", 90).weight(900).italic().ttf()),
    ]);
    for style in ["weight: 300", "weight: 500", "italic: false"] {
        assert_face(&folder, &format!("font: 'regular.ttf', {style}"), 40, &[]);
    }
    for style in ["", "weight: BOLD", "italic: true"] {
        assert_face(&folder, &format!("font: 'black.ttf', {style}"), 90, &[]);
    }
    let warning = "the font \"regular.ttf\" has no weight above 400, so 400 is used";
    assert_face(&folder, "font: 'regular.ttf', weight: BOLD", 40, &[warning]);
}

#[test]
fn a_tween_of_the_weight_warns_once_and_only_if_it_must() {
    let folder = with_fonts(&[("a.ttf", Font::new("Block", 40).ttf())]);
    let stderr = |font: &str, weight: u32| {
        let script = format!(
            "Stage {{ width: 20, height: 20, content: bind a }}
             var a = Text {{ text: 'A', font: {font} }}
             a.weight => {weight} dur 1s"
        );
        run(&folder, &script, "render scene.anim --fps 20 --jobs 2 -o a.gif").succeeded().stderr
    };
    for stderr in [stderr("'a.ttf'", 900), stderr("null", 100)] {
        assert_eq!(stderr.matches("warning").count(), 1, "{stderr}");
        assert!(stderr.contains("scene.anim:2:"), "{stderr}");
    }
    assert!(!stderr("null", 900).contains("warning"));
}

#[test]
#[cfg(target_os = "linux")]
fn an_installed_font_is_found_by_each_of_its_names() {
    let narrow = |width| Font::new("Block Cond", width).name(16, "Block").condensed();
    let flex = Font::new("Flex Thin", 40).name(16, "Flex").axis("wght", [100, 900], 40);
    let folder = with_fonts(&[
        ("a.ttf", Font::new("Block", 40).ttf()),
        ("b.ttf", Font::new("Block", 80).weight(700).name(4, "Block Fett").ttf()),
        ("c.ttf", Font::new("Block", 81).weight(700).italic().ttf()),
        ("d.ttc", collection(&[narrow(20), narrow(30).weight(700)])),
        ("e.ttf", flex.axis("wdth", [100, 50], -20).axis("slnt", [0, -10], 3).ttf()),
    ]);
    for (attributes, width) in [
        ("'Block'", 40),
        ("'Block', weight: BOLD", 80),
        ("'Block Cond'", 20),
        ("'block cond', weight: BOLD", 30),
        ("'Block Condensed'", 20),
        ("'Block Narrow Bold'", 30),
        ("'Block Fett'", 80),
        ("'Block Fett', italic: true", 81),
        ("'BlockCond-30'", 30),
        ("'Block Bold Italic'", 81),
        ("'Flex'", 55),
        ("'Flex Thin'", 40),
        ("'Flex Condensed', weight: 900", 70),
        ("'Flex Ultra-Condensed Medium Italic'", 43),
    ] {
        assert_face(&folder, &format!("font: {attributes}"), width, &[]);
    }
    assert_face(&folder, "font: 'Block Cond', italic: true", 20, &["so the text is upright"]);
    for name in ["Block Wide", "Block Thin", "Flex Expanded", "Block Cnd"] {
        let stderr = measure(&folder, &format!("font: '{name}'")).succeeded().stderr;
        assert!(stderr.contains("is not installed"), "{name}");
        assert_eq!(stderr.contains("did you mean \"Block Cond\"?"), matches!(name, "Block Cnd"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn dejavu_sans_condensed_is_found() {
    let folder = with_fonts(&[
        ("a.ttf", dejavu::sans_condensed::regular().into()),
        ("b.ttf", dejavu::sans_condensed::bold().into()),
    ]);
    let outcome = |attributes| {
        let run = measure(&folder, attributes).succeeded();
        run.stdout + &run.stderr
    };
    assert_ne!(outcome("font: 'a.ttf'"), outcome(""));
    assert_eq!(outcome("font: 'DejaVu Sans Condensed'"), outcome("font: 'a.ttf'"));
    assert_eq!(outcome("font: 'DejaVu Sans Condensed', weight: BOLD"), outcome("font: 'b.ttf'"));
    assert_eq!(outcome("font: 'DejaVuSansCondensed-Bold'"), outcome("font: 'b.ttf'"));
    assert_eq!(outcome("font: 'DejaVu Sans Bold'"), outcome("weight: BOLD"));
}

#[test]
fn a_font_file_is_used_and_falls_back_for_what_it_lacks() {
    let folder = Folder::with(
        "function width(text, font) { Text { text: text, font: font }.bounds.width }
         assert(width(\"iii\", \"fonts/Mono.ttf\") == width(\"WWW\", \"fonts/Mono.ttf\"))
         assert(width(\"iii\", null) < width(\"WWW\", null))
         assert(width(\"א\", \"fonts/Mono.ttf\") == width(\"א\", null))",
    );
    folder.write("fonts/Mono.ttf", dejavu::sans_mono::regular());
    assert_eq!(folder.anim("scene.anim").succeeded().stderr, "");
}

#[test]
fn an_installed_family_is_found_in_any_letter_case() {
    if lacks(&["fc-list"]) {
        return;
    }
    let folder = Folder::with(
        "var family = null\nprintln(Text { text: \"iii\", font: family }.bounds.width == Text { text: \"WWW\", font: family }.bounds.width)",
    );
    let families = folder
        .shell("fc-list -f '%{family[0]}\n' :spacing=100:lang=en:outline=true")
        .succeeded()
        .stdout;
    let family = families.lines().next().expect("no monospaced font is installed").to_uppercase();
    let run = folder.anim(&format!("scene.anim --set \"family='{family}'\"")).succeeded();
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("true\n", ""));
}

#[test]
fn a_colour_font_keeps_its_own_colours() {
    let mut png = std::io::Cursor::new(Vec::new());
    let green = image::RgbImage::from_pixel(10, 7, [0, 255, 0].into());
    green.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let folder = with_fonts(&[
        ("layers.ttf", Font::new("Layers", 100).with_gradient().ttf()),
        ("bitmap.ttf", Font::new("Bitmap", 100).with_bitmap(png.get_ref()).ttf()),
    ]);
    let script = "for (i in [0, 1]) show(Text {
        x: 100 * i, y: 100, size: 100, text: 'A', font: ['layers.ttf', 'bitmap.ttf'][i] })";
    run(&folder, script, "render scene.anim -o out.png").succeeded();
    let picture = folder.image("out.png");
    let expected =
        [(0, 65, [255, 0, 0]), (99, 65, [0, 0, 255]), (150, 65, [0, 255, 0]), (150, 20, [255; 3])];
    for (x, y, color) in expected {
        let found = picture.get_pixel(x, y).0;
        assert!(found.iter().zip(color).all(|(a, b)| a.abs_diff(b) <= 3), "{x}, {y}: {found:?}");
    }
}

//! SVG as programs write it is drawn as a browser draws it, or else there is a warning.

mod common;

use std::io::Write;

use common::Folder;
use common::nearness::{are_near, channels};

const SHOWS_IT: &str = "Stage { width: 40, height: 40, content: Svg { src: 'a.svg' } }";

fn svg(content: &str) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'>{content}</svg>")
}

fn square(attributes: &str) -> String {
    format!("<rect width='40' height='40' {attributes}/>")
}

struct Drawn {
    image: image::RgbaImage,
    warnings: Vec<String>,
    source: String,
}

fn render(script: &str, file: impl AsRef<[u8]>) -> Drawn {
    let folder = Folder::with(script);
    folder.write("a.svg", &file);
    let said = folder.anim("render scene.anim -o out.png").succeeded().stderr;
    let warnings = said.lines().filter_map(|line| line.strip_prefix("warning: "));
    Drawn {
        image: folder.image("out.png"),
        warnings: warnings.map(String::from).collect(),
        source: String::from_utf8_lossy(file.as_ref()).into(),
    }
}

fn drawn(content: &str) -> Drawn {
    render(SHOWS_IT, svg(content))
}

impl Drawn {
    #[track_caller]
    fn has(self, x: u32, y: u32, color: &str) -> Drawn {
        let found = self.image.get_pixel(x, y).0;
        assert!(are_near(found, channels(color).unwrap(), 3), "{found:02x?} in {}", self.source);
        self
    }

    #[track_caller]
    fn quietly(self) {
        assert!(self.warnings.is_empty(), "{:?} of {}", self.warnings, self.source);
    }

    #[track_caller]
    fn warns(self, of: &str) -> Drawn {
        assert!(self.warnings.iter().any(|it| it.contains(of)), "{:?}", self.warnings);
        self
    }
}

#[test]
fn colours_in_every_notation() {
    for (written, expected) in [
        ("color(display-p3 0.7843 0.3137 0.2353)", "#d84532"),
        ("oklch(62.8% 0.2577 29.23)", "#ff0000"),
        ("lab(53.585 0 0)", "#808080"),
        ("hwb(120 0% 0%)", "#00ff00"),
        ("rgb(0 0 255 / 50%)", "#7f7fff"),
        ("light-dark(rgb(1, 99, 200), #000)", "#0163c8"),
        ("var(--brand)", "#ff8800"),
        ("var(--unset, var(--brand))", "#ff8800"),
        ("light-dark(var(--brand), black)", "#ff8800"),
        ("currentcolor", "#008080"),
        ("CURRENTCOLOR", "#008080"),
    ] {
        let around = "<g color='teal' style='--brand: #f80'>";
        for shape in [
            square(&format!("fill='{written}'")),
            square(&format!("fill='pink' style='fill: {written}'")),
            format!("<style>.a {{ fill: {written} }}</style>{}", square("class='a'")),
            format!("<path d='M0 20H40' stroke-width='9' style='stroke:{written}'/>"),
            format!(
                "<linearGradient id='g'><stop style='stop-color:{written}'/></linearGradient>{}",
                square("fill='url(#g)'")
            ),
        ] {
            drawn(&format!("{around}{shape}</g>")).has(20, 20, expected).quietly();
        }
    }
}

#[test]
fn style_sheets_cascade_as_on_a_light_screen() {
    for sheet in [
        ":root { --c: lime } rect { fill: var(--c) }",
        "rect { fill: lime } @media (prefers-color-scheme: dark) { rect { fill: red } }",
        "@media screen { rect { fill: lime } } rect:hover { fill: red }",
        "@keyframes k { to { fill: red } } /* } */ #a { fill: lime } rect { fill: red }",
        "rect { fill: lime !important } #a { fill: red }",
    ] {
        let content = format!("<style>{sheet}</style>{}", square("id='a'"));
        drawn(&content).has(20, 20, "#00ff00").quietly();
    }
    let twice = "<defs><rect id='r' width='20' height='40' fill='var(--c)'/></defs>
        <use href='#r' style='--c: red'/><use href='#r' x='20' style='--c: blue'/>";
    drawn(twice).has(5, 5, "#ff0000").has(35, 5, "#0000ff").quietly();
    drawn(&twice.replace("--c: blue", "")).has(5, 5, "#ff0000").warns("`--c`, which it never sets");
}

#[test]
fn css_transforms_have_units() {
    for transform in ["translate(20px, 0)", "translateX(20px)", "translate(40px, 0) rotate(90deg)"]
    {
        let moved = format!("<rect width='20' height='20' style='transform: {transform}'/>");
        drawn(&moved).has(30, 10, "#000000").has(10, 10, "#ffffff").quietly();
    }
}

#[test]
fn css_gives_a_shape_its_size_and_the_page_its_colour() {
    let sized = drawn("<style>rect { width: 20px; x: 20px }</style><rect width='5' height='40'/>");
    sized.has(2, 9, "#ffffff").has(35, 9, "#000000").quietly();
    let page = svg("").replace("width=", "style='background: #00f' width=");
    render(SHOWS_IT, page).has(9, 9, "#0000ff").quietly();
}

#[test]
fn what_is_left_out_is_a_warning() {
    for (content, warning) in [
        (square("fill='var(--brand)'"), "the variable `--brand`"),
        (square("style='fill: color-mix(in srgb, red, blue)'"), "`fill: color-mix("),
        (square("style='--a: var(--a); fill: var(--a)'"), "`fill: var(--a)`"),
        (square("vector-effect='non-scaling-stroke'"), "`vector-effect: non-scaling-stroke`"),
        (square("style='transform: rotateX(9deg)'"), "`transform: rotateX(9deg)`"),
        (square("style='transform-box: fill-box'"), "`transform-box: fill-box`"),
        (square("stroke-width='wide' stroke='red'"), "stroke-width"),
        ("<style>@import url(more.css);</style>".into(), "style sheet that it imports"),
        ("<style>rect:nth-child(2) { fill: red }</style>".into(), "`rect:nth-child(2)`"),
        ("<rect><animate attributeName='x' to='9'/></rect>".into(), "its own animation"),
        ("<image href='gone.png' width='9' height='9'/>".into(), "`gone.png`"),
        ("<text font-family='Nonesuch'>a</text>".into(), "\"Nonesuch\""),
    ] {
        drawn(&content).warns(warning);
    }
    drawn(&square("fill='lime' style='fill: nonsense(1)'")).warns("nonsense").has(9, 9, "#00ff00");
}

fn filtered(primitives: &str) -> String {
    format!(
        "<filter id='f' filterUnits='userSpaceOnUse' x='0' y='0' width='30' height='40'
            color-interpolation-filters='sRGB'>{primitives}</filter>
        <rect id='box' x='10' y='10' width='10' height='10' fill='teal' filter='url(#f)'/>"
    )
}

#[test]
fn filters_do_what_they_say() {
    let moved = drawn(&filtered("<feOffset dx='15' dy='15'/>"));
    moved.has(27, 30, "#008080").has(15, 15, "#ffffff").has(33, 30, "#ffffff").quietly();
    let tinted = "<feColorMatrix values='0 0 0 0 1  0 0 0 0 0.4  0 0 0 0 0  0 0 0 1 0'/>";
    drawn(&filtered(tinted)).has(15, 15, "#ff6600").quietly();
    let sideways = drawn(&filtered("<feGaussianBlur stdDeviation='2 0'/>"));
    sideways.has(15, 10, "#018181").has(15, 9, "#ffffff").quietly();
    let shadow = "<feDropShadow dx='0' dy='15' stdDeviation='0' flood-color='red'/>";
    drawn(&filtered(shadow)).has(15, 15, "#008080").has(15, 30, "#ff0000").quietly();
    drawn(&square("fill='red' style='filter: invert(1)'")).has(9, 9, "#00ffff").quietly();
}

#[test]
fn a_convolution_that_does_not_fit_draws_nothing_and_says_so() {
    let convolved = |attributes| drawn(&filtered(&format!("<feConvolveMatrix {attributes}/>")));
    convolved("order='1' kernelMatrix='1'").has(15, 15, "#008080").quietly();
    convolved("kernelMatrix='1'").has(15, 15, "#ffffff").warns("does not fit");
    convolved("order='1' kernelMatrix='1' targetX='1'")
        .has(15, 15, "#ffffff")
        .warns("does not fit");
}

#[test]
fn a_filtered_part_can_still_be_changed() {
    let script = "var art = Svg { src: 'a.svg' }; Stage { width: 40, height: 40, content: art }
        art.parts[0].fill = red; art.parts[0].x = 18";
    render(script, svg(&filtered("<feOffset dy='15'/>"))).has(35, 30, "#ff0000").quietly();
}

#[test]
fn css_for_other_places_is_left_out_and_what_is_not_known_is_named() {
    let styled = |sheet: &str| drawn(&format!("{sheet}{}", square("fill='lime'")));
    styled("<style media='print'>rect { fill: red }</style>").has(9, 9, "#00ff00").quietly();
    let ruled = |rules: &str| styled(&format!("<style>{rules}</style>"));
    ruled("@media not (prefers-color-scheme: dark) { rect { fill: red } }")
        .has(9, 9, "#ff0000")
        .quietly();
    ruled("rect { fill: rebeccapurple }").has(9, 9, "#663399").quietly();
    ruled("rect { fill: initial }").has(9, 9, "#000000").quietly();
    ruled("@media (min-width: 1px) { rect { fill: red } }").warns("(min-width: 1px)");
    ruled("svg { rect { fill: red } }").warns("nested in `svg`");
    ruled("rect:not(:hover) { fill: red }").warns(":not(:hover)");
    ruled("[fill^=li][fill$='me'][fill*=im] { fill: red }").has(9, 9, "#ff0000").quietly();
    ruled("[fill$=li] { fill: red }").has(9, 9, "#00ff00").quietly();
    ruled("rect { filter: url(#gone) }").warns("no filter `#gone`");
    drawn("<style>@font-face { font-family: A }</style><text>a</text>").warns("@font-face");
    ruled("svg { color-scheme: dark }").warns("color-scheme");
    ruled("rect { offset-path: circle(9px) }").warns("offset-path");
    drawn("<path style='d: path(\"M0 0H40V40z\")'/>").has(30, 5, "#000000").quietly();
    drawn("<foreignObject><p style='background: conic-gradient(red, blue)'/></foreignObject>")
        .warns("picture");
}

#[test]
fn a_use_with_variables_may_be_circular_or_show_a_gradient() {
    let circle = format!("<g id='a' style='--x: 1'>{}<use href='#a'/></g>", square("fill='red'"));
    drawn(&circle).has(9, 9, "#ff0000");
    let gradient = "<linearGradient id='g'><stop stop-color='var(--c)'/></linearGradient>";
    let symbol = format!("<symbol id='s'>{gradient}{}</symbol>", square("fill='url(#g)'"));
    drawn(&format!("{symbol}<use href='#s' style='--c: lime'/>")).warns("`--c`");
}

#[test]
fn an_icons_colour_leaves_its_masks_alone() {
    let script = "Stage { width: 40, height: 40, content: Svg { src: 'a.svg', color: red } }";
    let mask =
        format!("<mask id='m'>{}<circle cx='20' cy='20' r='9'/></mask>", square("fill='white'"));
    let icon = render(script, svg(&(mask + &square("mask='url(#m)'"))));
    icon.has(20, 20, "#ffffff").has(2, 2, "#ff0000").quietly();
}

#[test]
fn a_colour_that_reaches_nothing_is_a_warning() {
    let script = "Stage { width: 40, height: 40, content: Svg { src: 'a.svg', color: red } }";
    render(script, svg(&square("fill='gray'"))).warns("`color` changes nothing");
}

#[test]
fn a_photo_that_is_stored_on_its_side_fills_its_box() {
    let folder = Folder::with(SHOWS_IT);
    folder.copy_in(&common::project("tests/cases/scene/parts"));
    folder.write("a.svg", svg("<image href='turned.jpg' width='20' height='40'/>"));
    folder.anim("render scene.anim -o out.png").succeeded();
    let [top, bottom] = [2, 37].map(|y| folder.image("out.png").get_pixel(2, y).0);
    assert!(are_near(top, [255, 0, 0, 255], 9) && are_near(bottom, [0, 0, 255, 255], 9));
}

#[test]
fn a_colour_that_moves_does_not_multiply_the_images() {
    let folder = Folder::with(
        "var art = Svg { src: 'a.svg', color: red }; Stage { content: art }; art.color => blue dur 3f",
    );
    folder.copy_in(&common::project("tests/cases/scene/parts"));
    folder.write("a.svg", svg(&(square("") + "<image href='halves.png' width='9' height='9'/>")));
    folder.anim("render scene.anim -o out.json").succeeded();
    assert_eq!(folder.text("out.json").matches("data:image").count(), 1);
}

#[test]
fn patterns_nest() {
    let paper = "<pattern id='i' patternUnits='userSpaceOnUse' width='4' height='4'>
            <rect width='2' height='4' fill='red'/></pattern>
        <pattern id='o' patternUnits='userSpaceOnUse' width='20' height='20'>
            <rect width='16' height='16' fill='url(#i)'/></pattern>";
    let paper = drawn(&format!("{paper}{}", square("fill='url(#o)'")));
    paper.has(24, 25, "#ff0000").has(26, 25, "#ffffff").has(36, 25, "#ffffff").quietly();
}

#[test]
fn gradients_blend_colour_and_opacity_apart() {
    let with_stops = |element: &str, attributes: &str, last: &str| {
        let stops = format!("<stop stop-color='red'/><stop offset='1' stop-color='blue' {last}/>");
        let fill = square("fill='url(#g)'");
        drawn(&format!("<{element} id='g' {attributes}>{stops}</{element}>{fill}"))
    };
    with_stops("linearGradient", "", "stop-opacity='0'").has(20, 20, "#bf83c2").quietly();
    with_stops("radialGradient", "fr='0.3'", "").has(30, 20, "#ff0000").quietly();
}

#[test]
fn an_html_label_is_drawn_as_centred_text() {
    let label = drawn(
        "<foreignObject width='40' height='40'><div xmlns='http://www.w3.org/1999/xhtml'
            style='color: red; font-size: 12px'><p>██</p><p>██</p></div></foreignObject>",
    );
    let label = label.has(16, 12, "#ff0000").has(24, 27, "#ff0000").has(5, 12, "#ffffff");
    label.warns("`foreignObject`, which is drawn as plain text");
}

#[test]
fn color_is_an_icons_colour() {
    let script = "var icon = Svg { src: 'a.svg', color: red }
        Stage { width: 40, height: 40, content: icon }
        icon.color => blue dur 1s";
    let icon = "<rect width='9' height='9'/><rect x='10' width='9' height='9' fill='lime'/>
        <path d='M0 30H40' stroke='currentColor' stroke-width='4'/>";
    render(script, svg(icon)).has(4, 4, "#0000ff").has(14, 4, "#00ff00").has(9, 30, "#0000ff");
    drawn(icon).has(4, 4, "#000000").has(9, 30, "#000000").quietly();
}

#[test]
fn embedded_pictures_keep_their_format_and_their_hard_pixels() {
    use base64::Engine;
    let two = image::RgbaImage::from_raw(2, 1, vec![255, 0, 0, 255, 0, 0, 255, 255]).unwrap();
    for format in [image::ImageFormat::Png, image::ImageFormat::Gif] {
        let mut file = std::io::Cursor::new(Vec::new());
        two.write_to(&mut file, format).unwrap();
        let data = base64::engine::general_purpose::STANDARD.encode(file.into_inner());
        let href = format!("data:{};base64,{data}", format.to_mime_type());
        let image = format!(
            "<image width='40' height='20' href='{href}' style='image-rendering: pixelated'/>"
        );
        drawn(&image).has(19, 9, "#ff0000").has(20, 9, "#0000ff").quietly();
    }
}

#[test]
fn a_compressed_file_reads_the_same() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(svg(&square("fill='lime'")).as_bytes()).unwrap();
    render(SHOWS_IT, packed.finish().unwrap()).has(9, 9, "#00ff00").quietly();
}

//! Fonts from files and from the system.

mod common;

use common::{Folder, lacks};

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

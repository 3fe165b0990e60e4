//! `--each`, `--part` and `--deny-warnings`.

mod common;

use common::{Finished, Folder};

const SCRIPT: &str =
    "var name = 'nobody'; var price = 1; var tint = black; var length = 1s; var isNew = false
    var code: String? = null
    Stage { width: 8, height: 8, background: tint }
    println(name, price, tint, length, isNew, code)";

fn each(rows: &str, output: &str) -> (Folder, Finished) {
    let folder = Folder::with(SCRIPT);
    folder.write("rows.csv", rows);
    let run = folder.anim(&format!("render scene.anim --each rows.csv -o {output}"));
    (folder, run)
}

#[test]
fn a_cell_is_data_of_its_variables_type() {
    let rows = "name,price,tint,length,isNew,code\n\
        Ada,\"$1,200\",#ff0000,1:30,yes,007\n\
        \"{PI} \"\"+ 1\",12%,Navy,250ms,,println(1)\n\
        42,,,,FALSE,\n";
    let (folder, run) = each(rows, "out/{row}-{name}.png");
    assert_eq!(
        run.succeeded().stdout,
        "Ada 1200 #ff0000 90s true 007\n{PI} \"+ 1 0.12 #000080 0.25s false println(1)\n42 1 #000000 1s false \n"
    );
    assert_eq!(folder.image("out/1-Ada.png").get_pixel(0, 0).0, [255, 0, 0, 255]);
    assert_eq!(folder.image("out/2-{PI} \"+ 1.png").get_pixel(0, 0).0, [0, 0, 128, 255]);
    let (_, european) = each("\u{feff}name;price\r\nZoë;1.234,5 €\r\n", "{name}.png");
    assert!(european.succeeded().stdout.starts_with("Zoë 1234.5 "));
}

#[test]
fn a_name_cannot_leave_the_folder_or_be_shared() {
    let cases = [
        ("../up", "another folder"),
        ("/tmp/a", "another folder"),
        ("a\\b", "another folder"),
        ("..", "another folder"),
        ("\"a\nb\"", "line break"),
        (",1", "it is empty"),
        ("%04d", "cannot be a file's name"),
        ("FIRST", "as line 2 does"),
    ];
    for (row, message) in cases {
        let (folder, run) = each(&format!("name,price\nfirst,1\n{row}\n"), "out/{name}.png");
        run.failed_with("`rows.csv`, line 3").failed_with(message);
        assert_eq!(folder.names(), ["rows.csv", "scene.anim"], "{row}");
    }
    each("name\na\n", "{nmae}.png").1.failed_with("did you mean `name`?");
    assert_eq!(each("name\na\n", "out.png").1.status, Some(2));
    each("name\nrows\n", "{name}.csv --format png").1.failed_with("will not replace");
}

#[test]
fn a_row_that_fails_is_named_and_stops_no_other() {
    let (folder, run) = each("name,price\na,1\nb,lots\nc,3\n", "{name}.png");
    run.failed_with("line 3: `price` must be a Number").failed_with("1 of 3 rows failed");
    assert_eq!(folder.names(), ["a.png", "c.png", "rows.csv", "scene.anim"]);
}

#[test]
fn a_rows_warning_or_label_is_its_own() {
    let folder = Folder::with(
        "var n = 4; Stage { width: 8, height: 8 }; scene a { wait(1s / (n - 1.2)) }; scene b { wait(1s) }",
    );
    folder.write("rows.csv", "name;n\nwarns;1.200\ngood;NA\nlate;2\nlast;3\n");
    let options = "--each rows.csv -o {name}.apng --from b --to 1s --deny-warnings";
    let run = folder.anim(&format!("render scene.anim {options}"));
    run.failed_with("could be 1200").failed_with("is after `--to`").failed_with("2 of 4 rows");
    assert_eq!(folder.names(), ["good.apng", "last.apng", "rows.csv", "scene.anim"]);
}

#[test]
fn no_row_replaces_what_another_reads_or_writes() {
    let folder =
        Folder::with("var pic = ''; Stage { width: 8, height: 8, content: Image { src: pic } }");
    let photo = std::fs::read(common::project("tests/fixtures/photo.jpg")).unwrap();
    ["A.png", "B.png"].iter().for_each(|name| folder.write(name, &photo));
    folder.write("rows.csv", "name,pic\nB,A.png\nC,B.png\n");
    folder.anim("render scene.anim --each rows.csv -o {name}.png").failed_with("will not replace");
    assert_eq!(folder.read("B.png"), photo);
    for pattern in ["{name}%d.png", "{name}/../x.png"] {
        assert_eq!(each("name\n1\n11\n", pattern).1.status, Some(2));
    }
}

#[test]
fn a_colour_of_letters_is_no_header() {
    let (_, run) = each("name;tint\na;#0af\nb;#fa0\nc;#123456\n", "{name}.png");
    assert!(!run.succeeded().stderr.contains("warning"));
    let (_, run) = each("name;tint\na;#fa0\nb;#0af\nc;#123456\n", "{name}.png");
    assert!(!run.succeeded().stderr.contains("warning"));
}

#[test]
fn a_price_with_three_decimals_is_doubted() {
    let (_, run) = each("name,price\na,1.200 €\nb,\"$1,200.50\"\n", "{name}.png");
    assert!(!run.succeeded().stderr.contains("warning"), "the column shows its mark");
    let (_, run) = each("name,price\na,1.200 €\n", "{name}.png");
    assert!(run.succeeded().stderr.contains("is read as 1.2, but could be 1200"));
}

#[test]
fn a_column_that_sets_nothing_is_said_once() {
    let (_, run) = each("file,prise\na,1\nb,2\n", "{file}.png");
    let said = run.succeeded().stderr;
    assert!(
        said.matches("warning").count() == 1 && said.contains("did you mean `price`?"),
        "{said}"
    );
    let (folder, run) = each("file,prise\na,1\nb,2\n", "{file}.png --deny-warnings");
    run.failed_with("2 of 2 rows failed");
    assert_eq!(folder.names(), ["rows.csv", "scene.anim"]);
}

#[test]
fn the_parts_make_up_the_whole() {
    let folder = Folder::with(
        "Stage { width: 4, height: 4, fps: 10, background: black }; stage.background => white dur 2.2s",
    );
    let frames =
        |options: &str| folder.anim(&format!("render scene.anim -o - --format rgba {options}"));
    for (options, count) in
        [("", 1), ("", 4), ("", 23), ("--from 0.35 --hold 1s --fps 30000/1001", 7)]
    {
        let part = |index| frames(&format!("{options} --part {index}/{count}")).succeeded().bytes;
        assert_eq!(Vec::from_iter((1..=count).flat_map(part)), frames(options).bytes);
    }
    frames("--part 1/24").failed_with("only 23 frames");
    for wrong in ["0/4", "5/4", "2", "1/0"] {
        assert_eq!(frames(&format!("--part {wrong}")).status, Some(2));
    }
}

#[test]
fn a_warning_can_fail_any_command() {
    let late = "Stage { duration: 1s }; at (0.5s) { trigger { show(Text { text: 'a', font: 'No Such Font' }) } }";
    let commands = [
        "check scene.anim",
        "check scene.anim --format json",
        "render scene.anim -o a.gif --width 8",
        "render scene.anim -o a.svg",
        "render scene.anim -o a.png --sheet 4",
        "scene.anim --headless",
        "sample scene.anim --at 1 now",
    ];
    for command in commands {
        let folder = Folder::with(late);
        assert_eq!(folder.anim(&format!("{command} --deny-warnings")).status, Some(1), "{command}");
        assert_eq!(folder.names(), ["scene.anim"]);
        folder.anim(command).succeeded();
        Folder::with("Stage {}; wait(1s)").anim(&format!("{command} --deny-warnings")).succeeded();
    }
}

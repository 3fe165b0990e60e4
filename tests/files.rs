//! Files as people save them, and the folders that a script may read.

mod common;

use common::Folder;

fn loaded(csv: &str) -> common::Finished {
    let folder = Folder::with("println(load(\"data.csv\"))");
    folder.write("data.csv", csv);
    folder.anim("scene.anim")
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let tables = [
        "city,mm\nSüd,1234.5\nOst,-2\n",
        "\u{feff}city,mm\r\nSüd,\"1,234.5\"\r\n\r\n,\r\nOst,-2",
        "city;mm\rSüd;1234,5\rOst;−2\r",
        "Rainfall, by city;\n\ncity;mm\nSüd;1.234,5\nOst;-2\n",
        "```csv\ncity,mm\nSüd,1234.5\nOst,-2\n```\n",
        "\u{feff}\"Source\",\"A survey\",\r\n\r\n\"Updated\",\"2020-01-02\",\r\n\r\n\"city\",\"mm\",\r\n\"Süd\",\"1234.5\",\r\n\"Ost\",\"-2\",\r\n",
        "sep=;\ncity;mm;\nSüd;1 234,5;\nOst;-2;\n",
        "Rainfall\n city \t mm \n Süd \t 1234.5 \n Ost \t -2\n",
    ];
    for table in tables {
        assert_eq!(
            loaded(table).succeeded().stdout,
            "[{city: Süd, mm: 1234.5}, {city: Ost, mm: -2}]\n",
            "{table:?}"
        );
    }
    assert_eq!(loaded("word\nNaN\n1.2.3\n").succeeded().stdout, "[{word: NaN}, {word: 1.2.3}]\n");
    assert_eq!(loaded(",a\n0,\n").succeeded().stdout, "[{column1: 0, a: null}]\n");
}

#[test]
fn a_number_in_a_data_file_keeps_its_last_digit() {
    let numbers = (1..2000).map(|n| (f64::from(n).sin() * 10f64.powi(n % 41 - 20)).to_string());
    let numbers: Vec<String> = numbers.collect();
    let listed = numbers.join(", ");
    let folder = Folder::with(&format!(
        "def xs = [{listed}]\nprintln(load('a.json') == xs, (for (row in load('a.csv')) row.x) == xs)"
    ));
    folder.write("a.json", format!("[{listed}]"));
    folder.write("a.csv", format!("x\n{}", numbers.join("\n")));
    assert_eq!(folder.anim("scene.anim").succeeded().stdout, "true true\n");
}

#[test]
fn what_json_does_not_allow_is_named() {
    let folder = Folder::with("load(\"a.json\")");
    let mistakes = [
        ("", "is empty"),
        ("```json\n[1]\n```", "take out the lines with ```"),
        ("[\n  // one\n  1]", "no comments"),
        ("[\"é\", NaN]", "write `null`"),
        ("[-Infinity]", "write `null`"),
        ("{'a': 1}", "double quotes"),
        ("[1,]", "trailing comma"),
        ("{\"a\": 1}\n{\"a\": 2}", "one value"),
    ];
    for (json, advice) in mistakes {
        folder.write("a.json", json);
        folder.anim("scene.anim").failed_with(advice);
    }
}

#[test]
fn what_may_not_be_data_gets_a_warning() {
    let doubts = [
        ("city,mm\nOst,1\nSüd,2\nTotal,3\n", "line 4: this row is the total"),
        ("city,mm\nOst,1\nSüd,n/a\nWest,3\n", "line 3: \"n/a\" is read as a String"),
        ("city,mm\nOst,\"1,234\"\nSüd,\"2,5\"\n", "line 2: \"1,234\" is read as the Number 1.234"),
    ];
    for (table, warning) in doubts {
        let said = loaded(table).succeeded().stderr;
        assert!(said.contains(warning), "{said}");
    }
    assert_eq!(loaded("name,n\nOst,1\n7,2\nWest,3\nSummer,4\n").succeeded().stderr, "");
}

#[test]
fn an_unclear_table_is_an_error_that_says_why() {
    loaded("city;mm\nOst;1,234\n").failed_with("line 2: \"1,234\" could be 1234 or 1.234");
    loaded("city,mm\n\"Ost,1\nSüd,2\n").failed_with("line 2: a quote is never closed");
    loaded("\n").failed_with("is empty");
}

#[test]
fn a_script_runs_the_same_in_any_encoding() {
    let script = "var größe\u{a0}= 2\r\nprintln(größe\r  + 1)";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{script}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let folder = Folder::with("");
    for bytes in
        [format!("\u{feff}{script}").into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
    {
        folder.write("a scène.anim", bytes);
        assert_eq!(folder.anim("\"a scène.anim\"").succeeded().stdout, "3\n");
    }
    folder.write("scene.anim", b"println(\"gr\xf6\xdfe\")");
    folder.anim("scene.anim").failed_with("Windows-1252");
}

#[test]
#[cfg(unix)]
fn a_script_reads_only_below_its_roots() {
    let folder = Folder::with("");
    folder.write("outside/data.json", "7");
    folder.write(
        "outside/photo.jpg",
        std::fs::read(common::project("tests/fixtures/photo.jpg")).unwrap(),
    );
    folder.write("work/up.anim", "println(load(\"../outside/data.json\"))");
    folder.write("work/link.anim", "println(load(\"link/data.json\"))");
    folder.write("work/svg.anim", "println(sizeof Svg { src: \"a.svg\" }.parts)");
    folder.write("work/a.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><image href='../outside/photo.jpg' width='9' height='9'/></svg>");
    std::os::unix::fs::symlink("../outside", folder.path().join("work/link")).unwrap();
    for script in ["up", "link"] {
        folder.shell(&format!("cd work; anim {script}.anim")).failed_with("--root");
        assert_eq!(
            folder
                .shell(&format!("cd work; anim {script}.anim --root ../outside"))
                .succeeded()
                .stdout,
            "7\n"
        );
    }
    let refused = folder.shell("cd work; anim svg.anim").succeeded();
    assert!(refused.stdout == "0\n" && refused.stderr.contains("outside what a script may read"));
    assert_eq!(folder.shell("cd work; anim svg.anim --root ..").succeeded().stdout, "1\n");
}

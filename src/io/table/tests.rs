use super::{Lints, Table};
use crate::base::diagnostic::Fallible;

/// The names and then the rows, each with `|` between its cells, and the warnings.
fn read(text: &str) -> Fallible<(String, String)> {
    let mut table = Table::new(text, "t")?;
    let width = table.columns.len();
    let mut lines = vec![table.columns.join("|")];
    let mut lints = Lints::default();
    while let Some(row) = table.next_row()? {
        let numbers = (0..width).map(|at| row.optional_number(at)).collect::<Fallible<Vec<_>>>()?;
        lints.note(&row, &numbers);
        let cell = |at: usize| numbers[at].map_or(row.cell(at).into(), |number| number.to_string());
        lines.push((0..width).map(cell).collect::<Vec<_>>().join("|"));
    }
    let warnings = lints.warnings(&table).into_iter().map(|warning| warning.message.clone());
    Ok((lines.join(" / "), warnings.collect::<Vec<_>>().join("\n")))
}

#[track_caller]
fn reads(text: &str, rows: &str) {
    assert_eq!(read(text).unwrap(), (rows.into(), String::new()), "{text}");
}

#[track_caller]
fn warns(text: &str, rows: &str, warning: &str) {
    let (found, said) = read(text).unwrap();
    assert_eq!(found, rows, "{text}");
    assert!(said.contains(warning), "{text}\n{said}");
}

#[track_caller]
fn fails(text: &str, error: &str) {
    let found = read(text).unwrap_err();
    let said = format!("{} {}", found.message, found.help.clone().unwrap_or_default());
    assert!(said.contains(error), "{text}\n{said}");
}

#[test]
fn notes_above_the_header_are_left_out() {
    let notes = [
        "\"Source\",\"A survey\",\r\n\r\n\"Updated\",\"2020-01-02\",\r\n\r\n",
        "Source,A survey,,\n,,,\nUpdated,02/01/2020,,\n,,,\n",
        "Source,A survey\nUpdated,2020-01-02\n",
        "Rain\nSource,A survey\nBy town\n\n",
        "Rows:,2\nHeight:,12.5\n",
        "# Made by hand, in May, with care, at home, alone\n# Version: 2\n",
        ",Share of votes,,\n",
        ",,,Share of votes\n,,,\n",
        "Votes,,,\n,,By town,\n",
    ];
    for notes in notes {
        reads(
            &format!("{notes}town,code,1990,1991,\nAsh,A,,2000,\nElm,E,3,4,\n"),
            "town|code|1990|1991 / Ash|A||2000 / Elm|E|3|4",
        );
        reads(&format!("{notes}town,a,b,c\nAsh,1,2,3\n"), "town|a|b|c / Ash|1|2|3");
    }
    reads("Source,X,\n\nUpdated,May,\n\nid,a,b,1990,\nA,x,y,,\n", "id|a|b|1990 / A|x|y|");
    reads("Rain, by town\n\ntown,mm,days\nAsh,1,2", "town|mm|days / Ash|1|2");
    reads("Rows:,1\nUnit:,mm\ntown,mm\nAsh,1", "town|mm / Ash|1");
    reads(",Rain\n,\ntown,mm\nAsh,1", "town|mm / Ash|1");
    reads(",Staff,\nname,role,town\nAnn,cook,Ash", "name|role|town / Ann|cook|Ash");
    reads("# a, b\n# c, d\ntown;mm\nAsh;1,5\nElm;2,5", "town|mm / Ash|1.5 / Elm|2.5");
    reads(&format!("{}town,mm\nAsh,1", "# a note\n".repeat(300)), "town|mm / Ash|1");
}

#[test]
fn a_header_with_gaps_in_it_is_no_note() {
    reads(",name\n0,Ann\n1,Bob", "column1|name / 0|Ann / 1|Bob");
    reads(",name\na,Ann\nb,Bob", "column1|name / a|Ann / b|Bob");
    reads(",a,b\nAsh,1900,2000\nElm,5,6", "column1|a|b / Ash|1900|2000 / Elm|5|6");
    reads(",mm\nAsh,2000\nElm,5", "column1|mm / Ash|2000 / Elm|5");
    reads(",0,1\n0,5,6", "column1|0|1 / 0|5|6");
    reads("a,b,,\nA,x,,\n\nB,y,see,me\nC,z,,", "a|b|column3|column4 / A|x|| / B|y|see|me / C|z||");
    reads("a,b,c\nAsh,,\nElm,x,\nOak,y,2", "a|b|c / Ash|| / Elm|x| / Oak|y|2");
    reads("a,b\n\nx,y\n\nz,w\n\n", "a|b / x|y / z|w");
    reads("# x,y\n1,2\n3,4", "# x|y / 1|2 / 3|4");
    reads("#,name\n1,Ann", "#|name / 1|Ann");
    reads("age,10,20,30\nAnn,4,5,7", "age|10|20|30 / Ann|4|5|7");
    reads("town,2020\nAsh,4", "town|2020 / Ash|4");
    warns(",mm\nAsh,n/a\nElm,2\nOak,3", "column1|mm / Ash|n/a / Elm|2 / Oak|3", "as a String");
}

#[test]
fn a_first_line_that_names_every_column_stays_the_header() {
    for text in [
        "# name,x,y\nAsh,1990,2000\nElm,3,4\nOak,5,6",
        "# id,status,score\nA1,open,pending\nA2,done,4\nA3,done,5",
        "Name:,Score\nAnn,absent\nBob,3\nCy,4",
        "name, role, score\n\nAnn,cook,absent\nBob,vet,3",
        "Task,Due\n\nPhase one,\n\nKickoff,TBA\nDesign,2024-01-05\nBuild,2024-02-05",
        "Source,Survey\n\nname,town\nAnn,Ash\nBob,Elm",
    ] {
        let rows = text.replace("\n\n", "\n").replace(", ", ",").replace(',', "|");
        warns(text, &rows.replace('\n', " / "), "looks like a header, but is read as data");
    }
}

#[test]
fn a_doubtful_header_is_named() {
    let left_out = "this is read as the header, and what is above it is left out";
    warns("town,mm\nAsh,1\n\nx,y,z\n1,2,3", "x|y|z / 1|2|3", &format!("line 4: {left_out}"));
    warns(",Rain\ntown,mm\nAsh,1", "town|mm / Ash|1", left_out);
    warns(",Old,,New,\ntown,a,b,a,b\nAsh,1,2,3,4", "town|a|b|a_2|b_2 / Ash|1|2|3|4", left_out);
    warns("Rain\n\nmm\n1\n2", "mm / 1 / 2", left_out);
    warns("town\nAsh, Kent\nElm, Fife", "Ash|Kent / Elm|Fife", left_out);
    warns("Source,X\n\nage,1,2,3\nAnn,4,5,6", "age|1|2|3 / Ann|4|5|6", left_out);
    warns("Source,X,\nUpdated,May,\n,,\na,b,c\nx,y,z\nu,v,w", "a|b|c / x|y|z / u|v|w", left_out);
    warns("Source,X\n\nUpdated,2020\n\ntown,mm\nAsh,1\nElm,2", "town|mm / Ash|1 / Elm|2", left_out);
    let like_data = "this is read as the header, but looks like data";
    warns("town,\nAsh,1\nElm,2", "Ash|1 / Elm|2", &format!("line 2: {like_data}"));
    warns("3,40\n5,60", "3|40 / 5|60", like_data);
    let rival = "line 3: this looks like a header, but is read as data under line 1";
    warns("Source,X\n\ntown,mm\nAsh,1", "Source|X / town|mm / Ash|1", rival);
    warns("a,b\n1,2\nc,d\n3,4", "a|b / 1|2 / c|d / 3|4", rival);
    warns("Staff\n\nname\nAnn", "Staff / name / Ann", rival);
    fails("Source,X\na,b,c,d\nw,x,y,z", "if line 2 is the header, delete the lines above it");
    fails(
        "name,town\n\nAnn,Ash, Kent\nBob,Elm, Fife",
        "line 3: it has 3 cells, but line 1 names 2",
    );
    fails(
        "Rain\na;b\n1;2\n1;2;3",
        "line 2 names 2 columns put quotes around a cell that has a semicolon",
    );
}

#[test]
fn a_quote_may_follow_a_space() {
    reads("\"a\", \"b\", c\nx, \"Ash, \"\"Kent\"\"\", \"12\"", "a|b|c / x|Ash, \"Kent\"|12");
    reads(
        "a, b\nx, \"Red\" or \"Blue\"\ny,\" \"\"z\"\"\"",
        "a|b / x|\"Red\" or \"Blue\" / y|\"z\"",
    );
}

#[test]
fn an_open_quote_does_not_run_into_the_next() {
    fails("a,b\n\"Ash,1\nElm,2\n\"Oak\",3\nYew,4\n", "line 2: a quote is never closed");
    reads("a,b\n\"Ash\n\"\"Kent\"\"\" ,\"x\r\ny\"\n", "a|b / Ash\n\"Kent\"|x\r\ny");
}

#[test]
fn an_exponent_is_no_group_of_thousands() {
    reads("a;b\n1.5e3;1,5e3", "a|b / 1500|1500");
}

#[test]
fn short_rows_count_toward_the_limit_of_cells() {
    let names = Vec::from_iter((0..20_000).map(|index| format!("c{index}")));
    let text = format!("{}\n{}", names.join(","), "1,2\n".repeat(8_000));
    fails(&text, "8,000 rows of 20,000 columns, which is over the limit of 150,000,000 cells");
}

#[test]
fn what_is_nearly_a_number_gets_a_warning() {
    for cell in ["(2.5)", "2.5-", "２５"] {
        let rows = format!("a / 1 / {cell} / {cell}");
        warns(&rows.replace(" / ", "\n"), &rows, "is read as a String");
    }
}

#[test]
fn repeated_names_are_numbered() {
    reads("a,a,a\n1,2,3", "a|a_2|a_3 / 1|2|3");
    reads("a,a,a_2,,column4\n1,2,3,4,5", "a|a_3|a_2|column4_2|column4 / 1|2|3|4|5");
    let table = Table::new("x,y,x\n1,2,3", "t").unwrap();
    assert_eq!(table.find(["y"]).unwrap(), [1]);
    assert!(table.find(["x"]).unwrap_err().message.contains("two columns named `x`"));
}

#[test]
fn only_what_is_plainly_no_row_is_left_out() {
    reads("town,mm\nAsh,1\n\n\u{feff}town,mm\nElm,2", "town|mm / Ash|1 / Elm|2");
    warns(
        "from,to\nfrom,to\nup,down",
        "from|to / from|to / up|down",
        "line 2: this row is the header",
    );
    reads("a,b,c\nx,1,2\n,,\n,,\nDatabase: Rain,,\nUpdated: May,,\n", "a|b|c / x|1|2");
    warns(
        "a,b\nx,1\n\nPart 2: Return,",
        "a|b / x|1 / Part 2: Return|",
        "line 4: this looks like a note",
    );
    reads("a,b,c\nx,1,2\n\nSource: a survey", "a|b|c / x|1|2");
    warns("a,b,c\nx,1,2\n,,\nPart 2: Return,,", "a|b|c / x|1|2 / Part 2: Return||", "like a note");
    reads("a,b,c\r\r\nx,1,2\r\r\nDune: Two,,\r\r\n", "a|b|c / x|1|2 / Dune: Two||");
    reads("a,b,c\nx,1,2\nSource: a survey", "a|b|c / x|1|2");
    warns("a,b,c\nx,1,2\n\nAll rounded", "a|b|c / x|1|2 / All rounded||", "looks like a note");
    reads("a,b,c\nx,1,2\n\nPart 2: Return,,\ny,3,4", "a|b|c / x|1|2 / Part 2: Return|| / y|3|4");
}

#[test]
fn a_column_decides_its_own_decimal_mark() {
    reads("a\tb\n1.234\t1,2", "a|b / 1.234|1.2");
    reads(
        "a;b\n1.5;2,5\n1.234;1.234\n1,234;1,234\n1;3,5",
        "a|b / 1.5|2.5 / 1.234|1234 / 1234|1.234 / 1|3.5",
    );
    warns("a\tb\n1.234\tx\n1,2\tz", "a|b / 1234|x / 1.2|z", "could be 1.234");
    warns("a\tb\n1,234\tx\n12,34\tz", "a|b / 1.234|x / 12.34|z", "could be 1234");
    assert!(read("id,kg\n555.123.456,1.234").unwrap().0.ends_with("|1.234"));
    reads(
        "a\tb\n1.234\t1,2\n2.345\t3,4\n3.456\t1,2,3",
        "a|b / 1.234|1,2 / 2.345|3,4 / 3.456|1,2,3",
    );
    reads("a,b\n1.5,\"1,2\"", "a|b / 1.5|1,2");
    reads("mm\n1,5\n2\n1.234,5", "mm / 1.5 / 2 / 1234.5");
    warns(
        "a;b\nx;1.234\nx;2.345\nx;3.456\nx;1,2",
        "a|b / x|1234 / x|2345 / x|3456 / x|1.2",
        "could be 1.234",
    );
    fails("a;b\nx;1,2\nx;2.5\nx;1.234", "line 4: \"1.234\" could be 1.234 or 1234");
}

/// The table in the manual.
#[test]
fn other_columns_decide_for_one_that_cannot() {
    let cases = [
        (["2.5", "3"], ",", "1.234", "1234"),
        (["2", "3"], ",", "1.234", "1234"),
        (["2.5", "3"], "\t", "1.234", "1234"),
        (["2.5", "3"], ";", "1.234", "1234?"),
        (["2", "3"], ";", "1.234?", "error"),
        (["2", "3"], "\t", "1.234", "error"),
        (["2.5", "3,5"], ";\t", "1.234", "error"),
        (["1.234,5", "3"], ",;\t", "1234", "1.234"),
        (["2,5", "3,5"], ";", "1234?", "1.234"),
        (["2,5", "3,5"], ",\t", "1.234?", "1.234"),
        (["2,5", "3"], ";", "1.234?", "1.234"),
        (["2,5", "3"], "\t", "1.234", "1.234?"),
        (["2,5", "3"], ",", "1.234", "1234?"),
    ];
    for ([a, b], separators, with_point, with_comma) in cases {
        for (cell, expected) in [("1.234", with_point), ("1,234", with_comma)] {
            for separator in separators.chars() {
                let text = format!("n|a|b\n\"{cell}\"|\"{a}\"|\"{b}\"");
                let text = text.replace('|', &separator.to_string());
                let found = read(&text).map_or("error".into(), |(rows, said)| {
                    let number = rows["n|a|b / ".len()..].split('|').next().unwrap().to_owned();
                    number + if said.contains("could be") { "?" } else { "" }
                });
                assert_eq!(found, expected, "{text}");
            }
        }
    }
    reads("a;b\n1.234;2,5\n987;3,5", "a|b / 1234|2.5 / 987|3.5");
}

#[test]
fn columns_of_one_program_share_their_decimal_mark() {
    let first = |text: &str| {
        let mut table = Table::new(text, "t").unwrap();
        table.share_decimal_mark(&[0, 1]);
        table.next_row().unwrap().unwrap().number(0).ok()
    };
    assert_eq!(first("x;y\n1.234;2,5"), Some(1234.0));
    assert_eq!(first("x;y\n1,234;2.5"), Some(1234.0));
    assert_eq!(first("x\ty\n1,125\t2,5"), Some(1.125));
    assert_eq!(first("x;y;detail\n1.234;2;1,2"), Some(1.234));
    assert_eq!(first("x;y\n1,234;2"), None);
}

mod properties {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::read;

    const NOTES: [&[&[&str]]; 6] = [
        &[],
        &[&["Rain by town"]],
        &[&["", "Rain by town"], &[]],
        &[&["Source", "A survey"], &[], &["Updated", "2020-01-02"], &[]],
        &[&["Rain"], &["Rows:", "12"], &["Unit:", "mm"]],
        &[&["# Made by hand"], &["# Version: 2"]],
    ];

    /// `hundredths` with two decimals, which leaves one way to read it.
    fn spelled(hundredths: i32, mark: &str, gap: &str) -> String {
        let sign = if hundredths < 0 { "-" } else { "" };
        let (whole, decimals) = (hundredths.abs() / 100, hundredths.abs() % 100);
        match whole {
            ..1000 => format!("{sign}{whole}{mark}{decimals:02}"),
            _ => format!("{sign}{}{gap}{:03}{mark}{decimals:02}", whole / 1000, whole % 1000),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_table_reads_the_same_however_it_was_saved(
            rows in prop::collection::vec(prop::array::uniform5(prop::option::weighted(0.9, -999_999..999_999)), 2..9),
            styles in prop::collection::vec(select(&[(".", ""), (".", ","), (",", ""), (",", "."), (",", " ")][..]), 1..6),
            separator in select(&[",", ";", "\t"][..]),
            end in select(&["\n", "\r\n", "\r"][..]),
            notes in select(&NOTES[..]),
            [quotes_all, pads, trails] in any::<[bool; 3]>(),
        ) {
            let width = styles.len() + 1;
            // Over two columns, a name and its value could be the header.
            prop_assume!(width > 2 || notes != NOTES[3]);
            let names: Vec<String> = ["town", "a", "b", "c", "d", "e"][..width].iter().map(|name| name.to_string()).collect();
            let mut written: Vec<Vec<String>> = notes.iter().map(|note| note.iter().map(|cell| cell.to_string()).collect()).collect();
            let mut expected = vec![names.join("|")];
            written.push(names);
            for (index, row) in rows.iter().enumerate() {
                let town = ["Ash", "Elm, Fife", "St \"Oak\""][index % 3].to_owned();
                let mut cells = vec![town.clone()];
                let mut values = vec![town];
                for (value, &(mark, gap)) in row.iter().zip(&styles) {
                    let value = value.or((index == 0).then_some(150));
                    let (mark, gap) = if separator == "," && mark == "," { (".", " ") } else { (mark, gap) };
                    cells.push(value.map_or(String::new(), |value| spelled(value, mark, gap)));
                    values.push(value.map_or(String::new(), |value| (f64::from(value) / 100.0).to_string()));
                }
                written.push(cells);
                expected.push(values.join("|"));
            }
            let line = |mut cells: Vec<String>| {
                cells.resize(cells.len().max(if pads { width } else { 0 }), String::new());
                for cell in &mut cells {
                    if quotes_all || cell.contains(separator) || cell.contains('"') {
                        *cell = format!("\"{}\"", cell.replace('"', "\"\""));
                    }
                }
                cells.join(separator) + if trails { separator } else { "" } + end
            };
            let text: String = written.into_iter().map(line).collect();
            prop_assert_eq!(read(&text).unwrap(), (expected.join(" / "), String::new()), "{}", text);
        }

        #[test]
        fn no_row_under_a_full_header_is_lost(
            rows in prop::collection::vec(prop::collection::vec(select(&["", "7", "2.5", "1990", "n/a", "Ash", "12%"][..]), 0..=3), 0..8),
            header in select(&["a,b,c", "# a,b,c", "a:,b,c"][..]),
        ) {
            let lines: Vec<String> = rows.iter().map(|row| row.join(",")).collect();
            let text = format!("{header}\n{}", lines.join("\n"));
            let filled = rows.iter().filter(|row| !row.concat().is_empty()).count();
            let (found, _) = read(&text).unwrap();
            prop_assert!(found.starts_with(&header.replace(',', "|")), "{}", text);
            prop_assert_eq!(found.matches(" / ").count(), filled, "{}", text);
        }

        #[test]
        fn any_text_gives_rows_or_an_error_that_names_the_file(text in "[aé1.,;:#\" \t\r\n\u{feff}]{0,60}") {
            if let Err(error) = read(&text) {
                prop_assert!(error.message.starts_with("`t`"), "{}", error.message);
            }
        }
    }
}

//! The docs are true.

mod common;

use common::{Folder, files_below, project};

fn read(path: impl AsRef<std::path::Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}

fn pages() -> Vec<std::path::PathBuf> {
    let top = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "examples/README.md"];
    [files_below(&project("docs"), ".md"), top.map(project).into()].concat()
}

/// An `anim` block must run with no error or warning. An `output` block after it is what it prints.
#[test]
fn every_script_in_the_docs_runs() {
    let folder = Folder::with("");
    folder.copy_in(&project("tests/fixtures"));
    for page in pages() {
        let text = read(&page);
        let blocks = common::code_blocks(&text);
        for (index, (_, script)) in
            blocks.iter().enumerate().filter(|(_, (language, _))| *language == "anim")
        {
            folder.write("scene.anim", script);
            assert_eq!(folder.anim("check scene.anim").stderr, "", "{page:?}");
            if let Some(("output", expected)) = blocks.get(index + 1) {
                assert_eq!(
                    folder.anim("run scene.anim --headless").succeeded().stdout,
                    *expected,
                    "{page:?}:\n{script}"
                );
            }
        }
    }
}

#[test]
fn every_link_in_the_docs_leads_somewhere() {
    for page in pages() {
        let text = read(&page);
        let prose = text
            .split("```")
            .step_by(2)
            .flat_map(|part| part.split('`').step_by(2))
            .collect::<String>();
        let links = ["](", "src=\"", "href=\""]
            .into_iter()
            .flat_map(|opening| prose.split(opening).skip(1));
        for link in links
            .filter_map(|rest| rest.split([')', '"']).next())
            .filter(|link| !link.starts_with("http"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(file.exists(), "{page:?} links to {link}");
            assert!(anchor.is_empty() || has_anchor(&read(&file), anchor), "{page:?}: {link}");
        }
    }
}

/// As GitHub makes them from headings.
fn has_anchor(page: &str, anchor: &str) -> bool {
    page.lines().filter(|line| line.starts_with('#')).any(|heading| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it)).eq(anchor.chars())
    })
}

#[test]
fn the_reference_is_not_stale() {
    let fresh = Folder::with("").anim("doc --markdown").succeeded().stdout;
    assert!(
        fresh == read(project("docs/reference.md")),
        "renew it: cargo run -- doc --markdown > docs/reference.md"
    );
}

#[test]
fn the_table_for_newcomers_offers_only_names_that_exist() {
    let table = read(project("docs/coming-from.md"));
    let names = table
        .lines()
        .filter_map(|row| row.strip_prefix("| `")?.split_once("` |"))
        .map(|(name, _)| name);
    for name in names.filter(|name| !name.contains(' ')) {
        assert_eq!(common::finish(common::anim(&project("")).args(["doc", name]), "").stderr, "");
    }
}

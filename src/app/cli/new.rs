//! `anim new`.

use std::path::{Path, PathBuf};

use super::print;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::io::atomic;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Template {
    /// A title and a ball
    Basic,
    /// Scenes, narration and a formula that transforms
    Explainer,
    /// A chart that grows and sorts itself
    Chart,
    /// A switch on a spring, for a web page
    Ui,
}

impl Template {
    /// `NAME` stands for the script's, inside a String.
    fn text(self) -> &'static str {
        match self {
            Template::Basic => include_str!("templates/basic.anim"),
            Template::Explainer => include_str!("templates/explainer.anim"),
            Template::Chart => include_str!("templates/chart.anim"),
            Template::Ui => include_str!("templates/ui.anim"),
        }
    }
}

pub fn new(name: &Path, template: Template) -> Fallible<()> {
    if name.file_name().is_none() || name.as_os_str().to_string_lossy().ends_with(['/', '\\']) {
        return Err(Diagnostic::error("a script needs a name").help("try `anim new hello`"));
    }
    let path: PathBuf = match name.extension() {
        Some(extension) if extension == "anim" => name.into(),
        _ => name.with_added_extension("anim"),
    };
    let shown = path.display().to_string();
    if path.symlink_metadata().is_ok() {
        return Err(Diagnostic::error(format!("`{shown}` is there already"))
            .help("choose another name, or remove that file"));
    }
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let title = stem
        .replace(char::is_control, " ")
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('{', r"\{");
    atomic::write_file(&path, template.text().replace("NAME", &title).as_bytes())?;
    print(&format!("Wrote {shown}. Play it with:\n  anim {}\n", for_a_shell(&shown)))
}

fn for_a_shell(path: &str) -> String {
    match path.chars().all(|letter| letter.is_alphanumeric() || "._-/".contains(letter)) {
        true => path.into(),
        false if cfg!(windows) => format!("\"{path}\""),
        false => format!("'{}'", path.replace('\'', r"'\''")),
    }
}

//! The text of each step, with its names, its paths, `_` and `picked` as the script must have them.

use std::ops::Range;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::names::{self, Names};
use super::steps::{Picked, Step, Written};
use crate::base::source::Span;
use crate::io::files;
use crate::syntax::ast::{Literal, NodeId, Syntax};

pub struct Wording<'a> {
    steps: &'a [Step],
    /// For each step, in order.
    changes: Vec<Vec<(Range<usize>, String)>>,
    /// The statements whose value a later `_` means, each with the name to keep it under.
    pub kept_values: Vec<(Written, String)>,
    /// What the script must declare first.
    pub preamble: Vec<String>,
}

impl<'a> Wording<'a> {
    /// `mains` has, for each step, what `main` must be called there, if not that.
    pub fn new(
        steps: &'a [Step],
        names: &Names,
        folder: &Path,
        mains: &[Option<String>],
    ) -> Wording<'a> {
        let changes = steps
            .iter()
            .enumerate()
            .map(|(index, step)| [names.renamings(step, index), paths(step, folder)].concat());
        let mut wording = Wording {
            steps,
            changes: changes.collect(),
            kept_values: Vec::new(),
            preamble: Vec::new(),
        };
        for (index, step) in steps.iter().enumerate() {
            for span in names::mentions(step) {
                let new = match (step.text(span), &step.last_value, &step.picked) {
                    (name, ..) if names.meaning(name, index, span.start).is_some() => None,
                    ("_", Some(written), _) => Some(wording.keep_value(written, names)),
                    ("picked", _, Some(Picked::Path(path))) => Some(respelt(path, index, names)),
                    ("picked", _, Some(Picked::MadeAt(written, ordinal))) => {
                        Some(format!("{}[{ordinal}]", wording.keep_nodes(written, names)))
                    }
                    ("main", ..) => mains[index].clone(),
                    _ => None,
                };
                wording.changes[index].extend(new.map(|new| (span.range(), new)));
            }
        }
        wording
            .changes
            .iter_mut()
            .for_each(|it| it.sort_by_key(|(range, _)| (range.start, range.end)));
        wording
    }

    fn keep_value(&mut self, written: &Written, names: &Names) -> String {
        let name = names.unused(&format!("value{}", self.steps[written.0].run.number));
        if !self.kept_values.iter().any(|(known, _)| known == written) {
            self.kept_values.push((written.clone(), name.clone()));
        }
        name
    }

    /// Has the nodes that are made there put in a list, and gives its name.
    fn keep_nodes(&mut self, (step, range): &Written, names: &Names) -> String {
        let list = names.unused(&format!("nodes{step}at{}", range.start));
        let declaration = format!(
            "var {list} = []\nfunction keep_{list}(node) {{ insert node into {list}; node }}"
        );
        if !self.preamble.contains(&declaration) {
            self.preamble.push(declaration);
            self.changes[*step].extend([
                (range.start..range.start, format!("keep_{list}(")),
                (range.end..range.end, ")".into()),
            ]);
        }
        list
    }

    pub fn of(&self, step: usize, range: Range<usize>) -> String {
        let text = &self.steps[step].run.source.text;
        let mut done = range.start;
        let mut all = String::new();
        for (changed, new) in self.changes[step]
            .iter()
            .filter(|(it, _)| range.start <= it.start && it.end <= range.end)
        {
            all.extend([&text[done..changed.start.max(done)], new]);
            done = done.max(changed.end);
        }
        all + &text[done..range.end]
    }

    /// A span leaves out brackets around the whole of it, which may hold line breaks.
    pub fn of_span(&self, step: usize, span: Span) -> String {
        let text = &self.steps[step].run.source.text;
        let Range { mut start, mut end } = span.range();
        while let (Some(before), Some(after)) =
            (text[..start].trim_end().strip_suffix('('), text[end..].trim_start().strip_prefix(')'))
        {
            (start, end) = (before.len(), text.len() - after.len());
        }
        self.of(step, start..end)
    }
}

fn respelt(path: &str, step: usize, names: &Names) -> String {
    let (name, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
    format!("{}{rest}", names.meaning(name, step, 0).map_or(name, |it| &it.spelling))
}

/// The names of files in `step`, as a script in `folder` must write them.
fn paths(step: &Step, folder: &Path) -> Vec<(Range<usize>, String)> {
    let tree = &step.tree;
    let is_a_file = |attribute: &str| ["src", "font"].contains(&attribute);
    let argument = |arguments: &[NodeId], place: usize, name: &str| {
        arguments.iter().enumerate().find_map(|(index, &node)| match tree[node].syntax {
            Syntax::Argument(Some(given), value) => (step.text(given) == name).then_some(value),
            _ => (index == place).then_some(node),
        })
    };
    let named = |(node, _): (NodeId, _)| match &tree[node].syntax {
        Syntax::Import { path, .. } => vec![*path],
        Syntax::Call(callee, arguments) => Vec::from_iter(match step.text(tree[*callee].span) {
            "load" => argument(arguments, 0, "file"),
            "say" => argument(arguments, 1, "src"),
            _ => None,
        }),
        &Syntax::Assign(target, None, value) => match tree[target].syntax {
            Syntax::Member(_, name) if is_a_file(step.text(name)) => vec![value],
            _ => Vec::new(),
        },
        Syntax::Default(field) if is_a_file(&field.name) => vec![field.value],
        Syntax::Object(_, fields) => {
            fields.iter().filter(|it| is_a_file(&it.name)).map(|it| it.value).collect()
        }
        _ => Vec::new(),
    };
    let change = |node: NodeId| {
        let Syntax::Literal(Literal::Text(name, _)) = &tree[node].syntax else { return None };
        let new = relative(&step.run.source.folder.join(name), folder)?;
        let new = new.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let escaped = new.replace('\\', r"\\").replace('"', "\\\"").replace('{', r"\{");
        (new != *name).then(|| (tree[node].span.range(), format!("\"{escaped}\"")))
    };
    tree.walk_from(&step.statements).flat_map(named).filter_map(change).collect()
}

/// How a script in `folder` names `file`, if there is such a file.
fn relative(file: &Path, folder: &Path) -> Option<PathBuf> {
    let file = files::or_here(file.parent()?).canonicalize().ok()?.join(file.file_name()?);
    let folder = files::or_here(folder).canonicalize().ok().filter(|_| file.is_file())?;
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    // No relative path leads to another drive.
    if shared == 0 {
        return None;
    }
    let up = folder.components().skip(shared).map(|_| Path::new(".."));
    Some(up.chain(file.components().skip(shared).map(|part| Path::new(part.as_os_str()))).collect())
}

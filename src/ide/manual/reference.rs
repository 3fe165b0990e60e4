//! The text of `docs/reference.md`.

use std::fmt::Write;

use super::{
    default_of, documented_members, full_signature, standard_classes, standard_declarations,
};
use crate::catalog::{Attr, Class, Role};
use crate::compile::globals::GLOBALS;
use crate::interpreter::library::{CATALOG, TOPICS};
use crate::scene::attributes::{AS_A_PATH, HANDLERS, NODE, PAINT};

pub fn reference() -> String {
    let mut text = String::from(
        "# Reference\n\nEverything that is built in. `anim doc NAME` shows one entry in the terminal, and\n`anim doc --markdown` writes this page.\n",
    );
    let mut of_nodes = [NODE, HANDLERS].concat();
    of_nodes.retain(|attr| !matches!(attr.role, Role::Internal));
    let of_shapes = [PAINT, AS_A_PATH].concat();
    text += &format!("\n## Every node\n{}", table(&of_nodes));
    text += &format!("\n## Every shape\n{}", table(&of_shapes));
    text += "\n## Classes\n";
    for &class in &CATALOG.classes {
        let is_shared = |attr: &Attr| {
            (class.is_node() && of_nodes.contains(attr))
                || (class.is_shape() && of_shapes.contains(attr))
        };
        let own: Vec<Attr> = class.attributes().filter(|attr| !is_shared(attr)).collect();
        let about = format!("{}{}", class.doc, kind_of(class));
        let _ = write!(
            text,
            "\n### {class}\n\n{about}\n\n```anim\n{}\n```\n{}",
            class.example,
            table(&own)
        );
    }
    for (topic, builtins) in TOPICS {
        let _ = write!(text, "\n## {topic}\n");
        for builtin in builtins.iter().map(|builtin| &builtin.signature) {
            let head = full_signature(builtin);
            let _ =
                write!(text, "\n`{head}`: {}\n\n```anim\n{}\n```\n", builtin.doc, builtin.example);
        }
    }
    text += "\n## Values\n\n";
    text.extend(GLOBALS.iter().map(|(name, _, doc)| format!("- `{name}`: {doc}\n")));
    text += "- The easings, which [Motion](motion.md) shows, and the colour names of CSS.\n";
    for module in CATALOG.public_modules() {
        let _ = write!(text, "\n## {module}\n\n");
        let functions = standard_declarations().iter().filter(|function| function.module == module);
        for function in functions {
            let _ = writeln!(text, "- `{}`: {}", function.head, function.doc);
            let class = standard_classes()
                .iter()
                .map(|(class, _)| *class)
                .find(|it| it.name == function.name);
            let is_own =
                |member: &Attr| class.and_then(|it| it.base?.member(member.name)).is_none();
            for member in class.into_iter().flat_map(documented_members).filter(is_own) {
                let _ = writeln!(text, "  - `{member}` ({}): {}", default_of(member), member.doc);
            }
        }
    }
    text
}

fn kind_of(class: Class) -> &'static str {
    match (class.is_shape(), class.is_node()) {
        (true, _) => " It is a shape.",
        (false, true) => " It is a node.",
        (false, false) => "",
    }
}

fn table(attributes: &[Attr]) -> String {
    let row =
        |attr: &Attr| format!("| `{attr}` | {} | {} | {} |\n", attr.of, default_of(attr), attr.doc);
    let rows: String = attributes.iter().map(row).collect();
    if rows.is_empty() {
        return rows;
    }
    format!("\n| attribute | type | default | |\n| --- | --- | --- | --- |\n{rows}")
}

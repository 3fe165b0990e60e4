//! The text of `docs/reference.md`.

use std::fmt::Write;

use super::{default_of, full_signature, standard_functions};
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
    for (module, _) in CATALOG.modules {
        let _ = write!(text, "\n## {module}\n\n");
        let functions = standard_functions().iter().filter(|function| function.module == *module);
        text.extend(functions.map(|function| format!("- `{}`: {}\n", function.head, function.doc)));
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

//! The documentation of the built-ins, from their tables: for `anim doc`, `:help` and the reference.

use std::fmt::Write;

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::number::shortest;
use crate::base::suggestions;
use crate::catalog::{Access, Attribute, Choice, Class, Initial};
use crate::interpreter::STANDARD_LIBRARY;
use crate::interpreter::library::{self, Builtin, Receiver};
use crate::motion::color::Color;
use crate::motion::easing::Easing;

/// Each piece of syntax: its words, how it is written, and what it does.
#[rustfmt::skip]
const SYNTAX: &[(&[&str], &str, &str)] = &[
    (&["=>"], "target => value", "A key value: a variable, attribute, field, element or `*pointer`, and the value that it reaches."),
    (&["tween"], "target => value tween CURVE", "Makes a key value move along a curve, from the previous key for its target."),
    (&["dur"], "key values dur 2s", "A Timeline that takes the targets from where they are to those values. With no tween, it is `EASEBOTH`."),
    (&["at", "as"], "at (2s) as label { … }", "A key frame at a time. The label, if there is one, names that Time."),
    (&["after"], "after (2s) { … }", "A key frame that long after the one before it, or after the cursor."),
    (&["trigger"], "trigger { … }", "Code that runs each time the playhead passes."),
    (&["include"], "include a, b", "Merges Timelines in at the key frame's time."),
    (&["sequence"], "sequence { … }", "A Timeline of what its statements give, one after another."),
    (&["parallel"], "parallel { … }", "A Timeline in which everything starts at 0."),
    (&["stagger"], "stagger (100ms) { … }", "A Timeline in which each thing starts that much after the one before."),
    (&["meanwhile"], "meanwhile { … }", "A sequence that leaves the cursor alone, and is cut off where the rest of the body ends."),
    (&["bind"], "var y = bind x * 2", "Always shows the current value of an expression."),
    (&["var", "def"], "var name: Type = value", "Declares a variable; `def` declares a constant. The type is optional."),
    (&["function", "operation", "return"], "function name(a, b = 2) { … }", "A function. Its last expression is its value, and what it collects is a Timeline."),
    (&["for", "in", "where", "indexof"], "for (x in xs where condition) body", "The sequence of its bodies' values. `indexof x` is the position in `xs`."),
    (&["if", "else"], "if (condition) a else b", "One of two values, or of two blocks."),
    (&["while", "break", "continue"], "while (condition) { … }", "A loop."),
    (&["sizeof"], "sizeof xs", "How many items a sequence has, or letters a String."),
    (&["insert", "into"], "insert value into xs", "Adds an item at the end of a sequence."),
    (&["delete"], "delete xs[i]", "Takes an item out of a sequence."),
    (&["and", "or", "not"], "a and b or not c", "Logic on Booleans. The right side is evaluated only if it is needed."),
    (&["null", "true", "false"], "true, false, null", "The two Booleans, and no value."),
    (&["step"], "[0..1 step 0.25]", "A range: `..` includes its end, and `..<` does not."),
    (&["Number", "Integer", "Boolean", "String", "Color", "Point", "Record", "Function", "Pointer", "Interpolator", "Paint", "Node", "Shape", "Effect", "Any"],
        "var name: Type = value", "A type, checked on every assignment. `Type*` is a sequence of them, and `Type?` allows null. An Integer is rounded."),
    (&["import"], "import \"lib.anim\" as lib", "Runs a file once, and brings in its top-level names, under a name if one is given."),
];

/// A function of the standard library.
struct Helper {
    module: &'static str,
    signature: &'static str,
    doc: String,
}

/// Those that have a `///` comment.
fn helpers() -> Vec<Helper> {
    let mut helpers = Vec::new();
    let mut doc = Vec::new();
    for (module, text) in STANDARD_LIBRARY {
        for line in text.lines() {
            match (line.strip_prefix("/// "), line.strip_prefix("function ")) {
                (Some(sentence), _) => doc.push(sentence),
                (_, Some(head)) if !doc.is_empty() => {
                    let signature =
                        head.rsplit_once(") {").map_or(head, |(start, _)| &head[..=start.len()]);
                    helpers.push(Helper {
                        module,
                        signature,
                        doc: std::mem::take(&mut doc).join(" "),
                    });
                }
                _ => doc.clear(),
            }
        }
    }
    helpers
}

impl Helper {
    fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }
}

fn full_signature(builtin: &Builtin) -> String {
    match builtin.receiver {
        Receiver::None => builtin.signature.into(),
        receiver => format!("{}.{}", receiver.name(), builtin.signature),
    }
}

fn default_of(attribute: &Attribute) -> String {
    match (attribute.access, attribute.initial) {
        (Access::ReadOnly, _) => "read-only".into(),
        (Access::Both(..), _) => String::new(),
        (_, Initial::Null) => "null".into(),
        (_, Initial::Boolean(boolean)) => boolean.to_string(),
        (_, Initial::Number(number)) => shortest(number),
        (_, Initial::Text(text)) => format!("\"{text}\""),
        (_, Initial::Color(color)) => color.to_string(),
        (_, Initial::Origin) => "(0, 0)".into(),
        (_, Initial::NoTime) => "0s".into(),
        (_, Initial::Choice(choice)) => choice.name().into(),
        (_, Initial::Empty) => "[]".into(),
    }
}

fn indented(example: &str) -> String {
    example.lines().map(|line| format!("    {line}\n")).collect()
}

fn class_page(class: Class) -> String {
    let mut page =
        format!("{class} {{ … }}\n  {}\n\n{}\n", class.info().doc, indented(class.info().example));
    for attribute in class.attributes() {
        let _ = writeln!(
            page,
            "  {:<14}{:<11}{}",
            attribute.attr.name(),
            default_of(attribute),
            attribute.doc
        );
    }
    for method in library::methods().filter(|method| method.is_for_class(class)) {
        let _ = writeln!(page, "  {:<24} {}", method.signature, method.doc);
    }
    page
}

pub fn attribute_entry(name: &str, attribute: &Attribute) -> String {
    let default = default_of(attribute);
    let default = if default.is_empty() { default } else { format!(" ({default})") };
    format!("{name}: {}{default}\n  {}\n", attribute.of, attribute.doc)
}

fn attribute_pages(class_name: Option<&str>, name: &str) -> Vec<String> {
    let mut found: Vec<(&Attribute, Vec<&str>)> = Vec::new();
    for class in
        Class::ALL.iter().filter(|class| class_name.is_none_or(|wanted| wanted == class.name()))
    {
        for attribute in class.attributes().filter(|attribute| attribute.attr.name() == name) {
            match found.iter_mut().find(|(known, _)| known.doc == attribute.doc) {
                Some((_, classes)) => classes.push(class.name()),
                None => found.push((attribute, vec![class.name()])),
            }
        }
    }
    found
        .iter()
        .map(|(attribute, classes)| {
            format!("{}  Of {}.\n", attribute_entry(name, attribute), classes.join(", "))
        })
        .collect()
}

/// Everything that has this name, which may be `Class.member`.
pub fn page(name: &str) -> Fallible<String> {
    let entries = entries(name);
    if !entries.is_empty() {
        return Ok(entries.join("\n"));
    }
    let error = Diagnostic::error(format!("nothing built in is named `{name}`"))
        .help("with no name, everything is listed");
    let last = name.rsplit('.').next().unwrap_or(name);
    Err(suggestions::suggest(error, last, names().iter().map(String::as_str)))
}

fn entries(full_name: &str) -> Vec<String> {
    let (owner, name) =
        full_name.split_once('.').map_or((None, full_name), |(owner, name)| (Some(owner), name));
    let name = name.trim_end_matches("()");
    let mut pages: Vec<String> = Class::named(full_name).map(class_page).into_iter().collect();
    let fits = |builtin: &&Builtin| {
        owner.is_none_or(|owner| {
            owner == builtin.receiver.name()
                || Class::named(owner).is_some_and(|class| builtin.is_for_class(class))
        })
    };
    let builtins = library::builtins().filter(|builtin| builtin.name() == name).filter(fits);
    pages.extend(builtins.map(|builtin| {
        format!("{}\n  {}\n\n{}", full_signature(builtin), builtin.doc, indented(builtin.example))
    }));
    pages.extend(
        SYNTAX
            .iter()
            .filter(|(words, ..)| words.contains(&full_name))
            .map(|(_, form, doc)| format!("{form}\n  {doc}\n")),
    );
    pages.extend(
        library::CONSTANTS
            .iter()
            .filter(|(known, _)| *known == full_name)
            .map(|(name, doc)| format!("{name}\n  {doc}\n")),
    );
    pages.extend(
        Easing::constants()
            .filter(|(known, _)| known == full_name)
            .map(|(name, easing)| format!("{name}\n  {}\n", library::easing_doc(&easing))),
    );
    let standard = helpers()
        .into_iter()
        .filter(|helper| helper.name() == full_name || helper.module == full_name);
    pages.extend(standard.map(|helper| {
        format!("{}\n  {}\n  From `import \"{}\"`.\n", helper.signature, helper.doc, helper.module)
    }));
    pages.extend(attribute_pages(owner, name));
    pages.extend(
        Color::named(full_name)
            .filter(|_| full_name.starts_with(char::is_lowercase))
            .map(|color| format!("{full_name}\n  The colour {color}.\n")),
    );
    pages.extend(Choice::named(full_name).map(|choice| {
        format!(
            "{choice}\n  A choice for {}.\n",
            crate::base::diagnostic::listed(takers_of(choice), "or")
        )
    }));
    pages
}

/// The first line of a name's first entry, and the rest of that as Markdown.
pub fn summary(name: &str) -> Option<(String, String)> {
    if let Some(class) = Class::named(name) {
        let names =
            crate::base::diagnostic::listed(class.attributes().map(|it| it.attr.name()), "and");
        let info = class.info();
        return Some((
            format!("{class} {{ … }}"),
            format!("{}\n\n{}\nIt has {names}.", info.doc, indented(info.example)),
        ));
    }
    let entries = entries(name);
    let (head, rest) = entries.first()?.split_once('\n')?;
    let lines = rest.lines().filter(|line| !line.starts_with("  Of "));
    let lines = lines.map(|line| if line.starts_with("    ") { line } else { line.trim_start() });
    Some((head.replace('`', ""), lines.collect::<Vec<_>>().join("\n")))
}

fn takers_of(choice: Choice) -> Vec<&'static str> {
    let attributes = Class::ALL.iter().flat_map(|class| class.attributes());
    let mut names: Vec<_> = attributes
        .filter(|attribute| {
            crate::value::Value::Choice(choice).is(attribute.of.base)
                && attribute.of.base != crate::catalog::BaseType::Any
        })
        .map(|attribute| attribute.attr.name())
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// Every name that has a page.
pub fn names() -> Vec<String> {
    let classes = Class::ALL.iter().map(|class| class.name());
    let attributes = crate::catalog::Attr::ALL.iter().map(|attr| attr.name());
    let fixed = classes
        .chain(attributes)
        .chain(library::methods().map(Builtin::name))
        .chain(SYNTAX.iter().flat_map(|(words, ..)| words.iter().copied()));
    let standard = helpers()
        .into_iter()
        .map(|helper| helper.name())
        .chain(STANDARD_LIBRARY.map(|(module, _)| module));
    fixed.chain(standard).map(String::from).chain(library::global_names().iter().cloned()).collect()
}

pub fn index() -> String {
    let mut index = String::new();
    let mut section = |title: &str, names: Vec<String>| {
        index += &format!("{title}\n ");
        let mut width = 1;
        for name in names {
            if width + name.len() > 90 {
                index = std::mem::take(&mut index) + "\n ";
                width = 1;
            }
            index += &format!(" {name}");
            width += name.len() + 1;
        }
        index += "\n";
    };
    section("Syntax", SYNTAX.iter().map(|(words, ..)| words[0].into()).collect());
    section("Classes", Class::ALL.iter().map(|class| class.name().into()).collect());
    section("Easings", Easing::constants().map(|(name, _)| name).collect());
    for (topic, builtins) in library::TOPICS {
        let dot = |builtin: &Builtin| if builtin.receiver == Receiver::None { "" } else { "." };
        section(
            topic,
            builtins.iter().map(|builtin| format!("{}{}", dot(builtin), builtin.name())).collect(),
        );
    }
    section("Values", library::CONSTANTS.iter().map(|(name, _)| name.to_string()).collect());
    for (module, _) in STANDARD_LIBRARY {
        section(
            module,
            helpers()
                .iter()
                .filter(|helper| helper.module == module)
                .map(|helper| helper.name().into())
                .collect(),
        );
    }
    index
}

/// The text of `docs/reference.md`.
pub fn reference() -> String {
    let mut text = String::from(
        "# Reference\n\nEverything that is built in. `anim doc NAME` shows one entry in the terminal, and\n`anim doc --markdown` writes this page.\n",
    );
    let table = |text: &mut String, attributes: Vec<&Attribute>| {
        if !attributes.is_empty() {
            *text += "\n| attribute | type | default | |\n| --- | --- | --- | --- |\n";
        }
        for attribute in attributes {
            let _ = writeln!(
                text,
                "| `{}` | {} | {} | {} |",
                attribute.attr,
                attribute.of,
                default_of(attribute),
                attribute.doc
            );
        }
    };
    let has = |class: Class, attribute: &Attribute| {
        class.attribute(attribute.attr).is_some_and(|own| own.doc == attribute.doc)
    };
    let on_nodes =
        |attribute: &Attribute| has(Class::Group, attribute) && has(Class::Circle, attribute);
    let on_shapes =
        |attribute: &Attribute| has(Class::Rect, attribute) && has(Class::Circle, attribute);
    text += "\n## Every node\n";
    table(&mut text, Class::Circle.attributes().filter(|attribute| on_nodes(attribute)).collect());
    text += "\n## Every shape\n";
    table(
        &mut text,
        Class::Circle
            .attributes()
            .filter(|attribute| on_shapes(attribute) && !on_nodes(attribute))
            .collect(),
    );
    text += "\n## Classes\n";
    for &class in Class::ALL {
        let kind = if class.is_shape() {
            " It is a shape."
        } else if class.is_node() {
            " It is a node."
        } else {
            ""
        };
        let _ = write!(
            text,
            "\n### {class}\n\n{}{kind}\n\n```anim\n{}\n```\n",
            class.info().doc,
            class.info().example
        );
        let is_shared = |attribute: &Attribute| {
            if class.is_shape() {
                on_shapes(attribute)
            } else {
                class.is_node() && on_nodes(attribute)
            }
        };
        table(&mut text, class.attributes().filter(|attribute| !is_shared(attribute)).collect());
    }
    for (topic, builtins) in library::TOPICS {
        let _ = write!(text, "\n## {topic}\n");
        for builtin in builtins {
            let _ = write!(
                text,
                "\n`{}`: {}\n\n```anim\n{}\n```\n",
                full_signature(builtin),
                builtin.doc,
                builtin.example
            );
        }
    }
    text += "\n## Values\n\n";
    text.extend(library::CONSTANTS.iter().map(|(name, doc)| format!("- `{name}`: {doc}\n")));
    text += "- The easings, which [Motion](motion.md) shows, and the colour names of CSS.\n";
    for (module, _) in STANDARD_LIBRARY {
        let _ = write!(text, "\n## {module}\n\n");
        text.extend(
            helpers()
                .iter()
                .filter(|helper| helper.module == module)
                .map(|helper| format!("- `{}`: {}\n", helper.signature, helper.doc)),
        );
    }
    text
}

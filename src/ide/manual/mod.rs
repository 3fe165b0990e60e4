//! The documentation of the built-ins, from their tables: for `anim doc`, `:help` and the reference.

mod reference;

use std::sync::LazyLock;

pub use reference::reference;

use crate::base::diagnostic::{Diagnostic, Fallible, listed};
use crate::base::number::shortest;
use crate::base::source::Source;
use crate::base::suggestions;
use crate::catalog::{
    Access, Attr, BaseType, Choice, Class, Initial, Receiver, Role, Signature, ValueType,
};
use crate::compile::globals::{self, GLOBALS};
use crate::compile::standard::{self, Declaration};
use crate::ide::analysis::Analysis;
use crate::interpreter::Settings;
use crate::interpreter::library::{self, Builtin, CATALOG};
use crate::io::files::Files;
use crate::motion::color::Color;
use crate::motion::easing::{Easing, Family};
use crate::runtime::RunConfig;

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
    (&["bind"], "var y = bind x * 2", "Always shows the current value of an expression. With `tween CURVE dur 1s` after that, it trails the value, and each change adds its own eased step."),
    (&["scene"], "scene name (transition) { … }", "A part of a film, with its own names and its own Group for what it shows. `name` is its start Time. The transition is optional."),
    (&["class", "extends", "this"], "class Name extends Group { … }", "A class of your own. Its body has `var`s, `def`s, functions, and defaults such as `content: [ … ]`. What it inherits is named `this.x`."),
    (&["->"], "(a, b) -> a + b", "A short function. With one parameter it needs no parentheses."),
    (&["`"], "`\\frac{1}{2}`", "A raw String, with no escapes and no `{}`. It may span lines."),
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
    (&["Number", "Integer", "Boolean", "String", "Date", "Color", "Point", "Record", "Function", "Pointer", "Interpolator", "Paint", "Node", "Shape", "Effect", "Any"],
        "var name: Type = value", "A type, checked on every assignment. `Type*` is a sequence of them, and `Type?` allows null. An Integer is rounded."),
    (&["import"], "import \"lib.anim\" as lib", "Runs a file once, and brings in its top-level names, under a name if one is given."),
];

/// One meaning of a name.
#[derive(Default)]
struct Entry {
    /// A line of code.
    head: String,
    doc: String,
    /// The classes that have it, if it is an attribute.
    owners: Vec<&'static str>,
    example: &'static str,
    /// A line for each member of a class.
    members: String,
}

impl Entry {
    fn new(head: impl Into<String>, doc: impl Into<String>) -> Entry {
        Entry { head: head.into(), doc: doc.into(), ..Entry::default() }
    }

    fn for_terminal(&self) -> String {
        let mut text = format!("{}\n", self.head);
        text.extend(self.doc.lines().map(|line| format!("  {line}\n")));
        if !self.owners.is_empty() {
            text += &format!("  Of {}.\n", self.owners.join(", "));
        }
        for part in [indented(self.example), self.members.clone()] {
            text.extend((!part.is_empty()).then(|| format!("\n{part}")));
        }
        text
    }
}

/// Those that have a `///` comment.
fn standard_declarations() -> &'static [Declaration] {
    static DECLARATIONS: LazyLock<Vec<Declaration>> =
        LazyLock::new(|| standard::declarations(&CATALOG));
    &DECLARATIONS
}

/// Each with its module.
fn standard_classes() -> &'static [(Class, &'static str)] {
    static CLASSES: LazyLock<Vec<(Class, &str)>> = LazyLock::new(|| {
        let imports: String =
            CATALOG.public_modules().map(|module| format!("import \"{module}\"\n")).collect();
        let config = RunConfig::new(Settings::default(), Files::below([]))
            .with_script(Source::new("", "", &imports));
        let classes = Analysis::new(&config).script_classes();
        let class_of = |it: &Declaration| {
            Some((*classes.iter().find(|class| class.name == it.name)?, it.module))
        };
        standard_declarations().iter().filter_map(class_of).collect()
    });
    &CLASSES
}

fn module_of(class: Class) -> Option<&'static str> {
    // Each order of imports gives the library's classes other descriptions.
    let is_same = |known: Class| {
        known == class
            || (class.is_from_library() && (known.name, known.doc) == (class.name, class.doc))
    };
    standard_classes().iter().find(|(known, _)| is_same(*known)).map(|(_, module)| *module)
}

/// A class of the standard library keeps the rest to itself.
fn documented_members(class: Class) -> impl Iterator<Item = Attr> {
    class.members().iter().filter(|member| !member.doc.is_empty())
}

fn full_signature(builtin: &Signature) -> String {
    match builtin.receiver {
        Receiver::None => builtin.with_types(),
        receiver => format!("{}.{}", receiver.name(), builtin.with_types()),
    }
}

pub fn default_of(attribute: Attr) -> String {
    match (attribute.access, attribute.initial) {
        _ if matches!(attribute.role, Role::Method) => String::new(),
        (Access::ReadOnly, _) => "read-only".into(),
        (_, Initial::Written(text)) => text.into(),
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

/// Everything that has this name, which may be `Class.member`. `own` are a script's classes.
pub fn page(name: &str, own: &[Class]) -> Fallible<String> {
    let entries = entries(name.strip_prefix('.').unwrap_or(name), own);
    if !entries.is_empty() {
        return Ok(entries.iter().map(Entry::for_terminal).collect::<Vec<_>>().join("\n"));
    }
    let error = Diagnostic::error(format!("nothing built in is named `{name}`")).help(
        "with no name, everything is listed; for a class of your own, name its file after it",
    );
    let last = name.rsplit('.').next().unwrap_or(name);
    // `Tex` is a class elsewhere, and not a slip for `tex`.
    let class = suggestions::counterparts(last).find(|ours| CATALOG.class(ours).is_some());
    let last = class.filter(|_| last.starts_with(char::is_uppercase)).unwrap_or(last);
    Err(suggestions::suggest(
        error,
        last,
        names().iter().map(String::as_str).chain(own.iter().map(|it| it.name)),
    ))
}

fn entries(full_name: &str, own: &[Class]) -> Vec<Entry> {
    let own = own.iter().filter(|class| module_of(**class).is_none());
    let standard = standard_classes().iter().map(|(class, _)| class);
    let classes: Vec<Class> = own.chain(&CATALOG.classes).chain(standard).copied().collect();
    let class_named = |name: &str| classes.iter().copied().find(|class| class.name == name);
    let (owner, name) =
        full_name.split_once('.').map_or((None, full_name), |(owner, name)| (Some(owner), name));
    let name = name.trim_end_matches("()");
    let mut entries = Vec::from_iter(class_named(full_name).map(class_entry));
    let is_of_owner = |builtin: &Signature| {
        owner.is_none_or(|owner| {
            owner == builtin.receiver.name()
                || class_named(owner)
                    .is_some_and(|it| builtin.receiver.admits(ValueType::Object(it)))
        })
    };
    for builtin in
        CATALOG.functions().chain(CATALOG.methods()).filter(|it| it.name == name && is_of_owner(it))
    {
        entries.push(Entry {
            example: builtin.example,
            ..Entry::new(full_signature(builtin), builtin.doc)
        });
    }
    let syntax = SYNTAX.iter().filter(|(words, ..)| words.contains(&full_name));
    entries.extend(syntax.map(|(_, form, doc)| Entry::new(*form, *doc)));
    let globals = GLOBALS.iter().filter(|(known, ..)| *known == full_name);
    entries.extend(globals.map(|(name, _, doc)| Entry::new(*name, *doc)));
    let easings = Easing::constants().filter(|(known, _)| known == full_name);
    entries.extend(easings.map(|(name, easing)| Entry::new(name, easing_doc(&easing))));
    for function in standard_declarations()
        .iter()
        .filter(|it| (it.name == full_name && entries.is_empty()) || it.module == full_name)
        .collect::<Vec<_>>()
    {
        let doc = format!("{}\nFrom `import \"{}\"`.", function.doc, function.module);
        entries.push(Entry::new(function.head, doc));
    }
    entries.extend(attribute_entries(&classes, owner, name));
    let color = Color::named(full_name).filter(|_| full_name.starts_with(char::is_lowercase));
    entries.extend(color.map(|color| Entry::new(full_name, format!("The colour {color}."))));
    entries.extend(Choice::named(full_name).map(|choice| {
        Entry::new(full_name, format!("A choice for {}.", listed(takers_of(choice), "or")))
    }));
    entries
}

fn class_entry(class: Class) -> Entry {
    let line = |attr: Attr| match attr.role {
        Role::Method => format!("  {:<24} {}", method_head(attr), attr.doc),
        _ => format!("  {:<13} {:<10} {}", attr.name, default_of(attr), attr.doc),
    };
    let module = module_of(class);
    // What a script's class inherits from a built-in one is on that one's page.
    let attributes: Vec<Attr> = match (class.script, module) {
        (None, _) => class.attributes().collect(),
        (_, None) => class.members().iter().collect(),
        (_, Some(_)) => documented_members(class).collect(),
    };
    let methods = CATALOG.methods_of(ValueType::Object(class)).filter(|_| class.script.is_none());
    let methods = methods.map(|method| format!("  {:<24} {}", method.to_string(), method.doc));
    let members = attributes
        .into_iter()
        .map(line)
        .chain(methods)
        .map(|line| line.trim_end().to_owned() + "\n")
        .collect();
    let head = match (class.script, class.base) {
        (None, _) => format!("{class} {{ … }}"),
        (_, None) => format!("class {class}"),
        (_, Some(base)) => format!("class {class} extends {base}"),
    };
    let origin = module.map(|module| format!("\nFrom `import \"{module}\"`.")).unwrap_or_default();
    Entry { example: class.example, members, ..Entry::new(head, class.doc.to_owned() + &origin) }
}

/// Such as `pulse(times = 2)`.
pub fn method_head(method: Attr) -> String {
    let Initial::Written(parameters) = method.initial else { return method.name.into() };
    format!("{method}{parameters}")
}

fn attribute_entries(classes: &[Class], class_name: Option<&str>, name: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for class in classes.iter().filter(|class| class_name.is_none_or(|it| it == class.name)) {
        let Some(attr) = class.attribute(name) else { continue };
        if module_of(*class).is_some()
            && (attr.doc.is_empty() || (class_name.is_none() && class.member(name).is_none()))
        {
            continue;
        }
        if let Some(known) = entries.iter_mut().find(|known| known.doc == attr.doc) {
            known.owners.push(class.name);
            continue;
        }
        let default = default_of(attr);
        let default = if default.is_empty() { default } else { format!(" ({default})") };
        let head = match attr.role {
            Role::Method => method_head(attr),
            _ if attr.of == BaseType::Any.one() => format!("{name}{default}"),
            _ => format!("{name}: {}{default}", attr.of),
        };
        entries.push(Entry { owners: vec![class.name], ..Entry::new(head, attr.doc) });
    }
    entries
}

/// The first line of a name's first entry, and the rest of that as Markdown.
pub fn summary(name: &str) -> Option<(String, String)> {
    let entry = entries(name, &[]).into_iter().next()?;
    let attributes = CATALOG.class(name).map(|class| {
        format!("It has {}.", listed(class.attributes().map(|attr| attr.name), "and"))
    });
    let parts =
        [entry.doc, indented(entry.example).trim_end().into(), attributes.unwrap_or_default()];
    let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    Some((entry.head.replace('`', ""), parts.join("\n\n")))
}

fn easing_doc(easing: &Easing) -> String {
    let penner =
        |family: &Family, how| format!("Penner's {} easing, {how}.", family.name().to_lowercase());
    match easing {
        Easing::Discrete => "Holds the start value, and jumps at the key's time.".into(),
        Easing::EaseIn => {
            "Speeds up over the first fifth of the time, then keeps its speed.".into()
        }
        Easing::EaseOut => {
            "Keeps its speed, then slows down over the last fifth of the time.".into()
        }
        Easing::EaseBoth => {
            "Speeds up over the first fifth of the time, and slows down over the last.".into()
        }
        Easing::Log => "`log10(1 + 9p)`: quick at first, and still moving at the end.".into(),
        Easing::In(family) => penner(family, "at the start"),
        Easing::Out(family) => penner(family, "at the end"),
        Easing::InOut(family) => penner(family, "at both ends"),
        _ => "Constant speed.".into(),
    }
}

fn takers_of(choice: Choice) -> Vec<&'static str> {
    let attributes = CATALOG.classes.iter().flat_map(|class| class.attributes());
    let mut names: Vec<_> = attributes
        .filter(|attribute| {
            attribute.of.base.admits(ValueType::Choice(choice))
                && attribute.of.base != BaseType::Any
        })
        .map(|attribute| attribute.name)
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// Every name that has a page.
pub fn names() -> Vec<String> {
    let classes = CATALOG.classes.iter().map(|class| class.name);
    let attributes =
        CATALOG.classes.iter().flat_map(|class| class.attributes()).map(|attr| attr.name);
    let fixed = classes
        .chain(attributes)
        .chain(CATALOG.methods().map(|method| method.name))
        .chain(SYNTAX.iter().flat_map(|(words, ..)| words.iter().copied()));
    let standard = standard_declarations()
        .iter()
        .map(|function| function.name)
        .chain(CATALOG.public_modules());
    fixed.chain(standard).map(String::from).chain(globals::names(&CATALOG)).collect()
}

pub fn index() -> String {
    let mut index = String::new();
    let mut section = |title: &str, names: Vec<String>| {
        index += &format!("{title}\n ");
        let mut width = 1;
        for name in names {
            if width + name.len() > 90 {
                index += "\n ";
                width = 1;
            }
            index += &format!(" {name}");
            width += name.len() + 1;
        }
        index += "\n";
    };
    section("Syntax", SYNTAX.iter().map(|(words, ..)| words[0].into()).collect());
    section("Classes", CATALOG.classes.iter().map(|class| class.name.into()).collect());
    section("Easings", Easing::constants().map(|(name, _)| name).collect());
    for (topic, builtins) in library::TOPICS {
        let dot =
            |builtin: &Builtin| if builtin.signature.receiver == Receiver::None { "" } else { "." };
        section(
            topic,
            builtins
                .iter()
                .map(|builtin| format!("{}{}", dot(builtin), builtin.signature.name))
                .collect(),
        );
    }
    section("Values", GLOBALS.iter().map(|(name, ..)| name.to_string()).collect());
    for module in CATALOG.public_modules() {
        section(
            module,
            standard_declarations()
                .iter()
                .filter(|function| function.module == module)
                .map(|function| function.name.into())
                .collect(),
        );
    }
    index
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_of_the_library_has_one_page_whatever_a_script_imports() {
        let config = RunConfig::new(Settings::default(), Files::below([]))
            .with_script(Source::new("", "", "import \"std/space\""));
        let imported = Analysis::new(&config).script_classes();
        assert_eq!(page("Surface", &imported).unwrap(), page("Surface", &[]).unwrap());
    }
}

//! What could be written at the cursor.

use std::collections::BTreeSet;

use crate::base::diagnostic::listed;
use crate::base::source::{FileId, Source, Span};
use crate::catalog::{Attr, BaseType, Role, ValueType};
use crate::ide::analysis::{Analysis, DeclarationKind, Inferred, Node};
use crate::ide::completion::{self, Wanted};
use crate::ide::manual;
use crate::interpreter::library::CATALOG;
use crate::motion::color::Color;
use crate::syntax::ast::Syntax;
use crate::syntax::token::KEYWORDS;
use crate::syntax::{WORDS_BEFORE_NAMES, comment_above};

pub struct Offer {
    pub label: String,
    pub kind: OfferKind,
    /// A line of code or a type, and what the manual says. Either may be empty.
    pub detail: String,
    pub doc: String,
    /// What is to be written, if that is not the label.
    pub insert_text: Option<String>,
}

#[derive(Clone, Copy)]
pub enum OfferKind {
    Keyword,
    Class,
    Function,
    Method,
    Property,
    Field,
    Variable,
    Module,
    Constant,
    Color,
}

/// The likeliest first, with where the word at `offset` starts.
pub fn at(
    source: &Source,
    offset: usize,
    analyse: impl Fn(&Source) -> Analysis,
) -> (usize, Vec<Offer>) {
    let text = &source.text;
    let (start, wanted) = completion::wanted(&text[..offset], &analyse(source).script_classes());
    let rest =
        text[offset..].trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    let has_colon = rest.trim_start_matches(' ').starts_with(':');
    // With a stand-in for the word, the statement can be read.
    let is_field = matches!(wanted, Wanted::FieldOf(_) | Wanted::AttributeOf(_));
    let probe =
        format!("{}w{}{rest}", &text[..start], if is_field && !has_colon { ": 0" } else { "" });
    let analysis = analyse(&Source::new(&source.name, &source.folder, &probe));
    let word = Span::new(FileId::default(), start..start + 1);
    let node = analysis.node_at(word);
    let own = || analysis.visible_at(word.start).into_iter().map(|name| declared(&analysis, name));
    let anything = || own().chain(completion::built_in_names().map(|name| built_in(&name)));
    let settable = |owner: Inferred| {
        let given: Vec<&str> =
            node.iter().flat_map(|node| analysis.fields(*node)).map(|field| &*field.name).collect();
        let attributes = owner
            .classes()
            .into_iter()
            .flat_map(completion::settable)
            .filter(|it| !given.contains(&it.name));
        let mut items: Vec<Offer> =
            attributes.map(attribute).chain(fields(&analysis, &owner)).collect();
        for item in items.iter_mut().filter(|_| !has_colon) {
            item.insert_text = Some(format!("{}: ", item.label));
        }
        items
    };
    let or_by_path = |inferred: Option<Inferred>, path: &str| match inferred {
        None | Some(Inferred::Unknown) => by_path(&analysis, path, word.start),
        Some(inferred) => inferred,
    };
    let items: Vec<Offer> = match wanted {
        Wanted::Nothing => Vec::new(),
        Wanted::MemberOf(path) => {
            let owner = node.and_then(|node| match *analysis.syntax(node) {
                Syntax::Member(owner, _) => Some(analysis.type_of(node.with(owner))),
                _ => None,
            });
            members(&analysis, &or_by_path(owner, &path))
        }
        Wanted::FieldOf(path) => {
            settable(or_by_path(node.map(|node| analysis.owner_of_fields(node)), &path))
        }
        Wanted::AttributeOf(class) => settable(Inferred::object(class)),
        Wanted::Easing => completion::easings().map(|name| built_in(&name)).chain(own()).collect(),
        Wanted::Choice(among) => {
            among.iter().map(|choice| built_in(choice.name())).chain(own()).collect()
        }
        Wanted::InClassBody(base) => {
            let defaults = base.map(|base| settable(Inferred::object(base))).unwrap_or_default();
            defaults.into_iter().chain(anything()).collect()
        }
        Wanted::Anything => node
            .into_iter()
            .flat_map(|node| named_arguments(&analysis, node))
            .chain(anything())
            .collect(),
    };
    let mut seen = BTreeSet::new();
    (start, items.into_iter().filter(|item| seen.insert(item.label.clone())).collect())
}

/// If `word` is an argument: the parameters from its place on that are not named yet.
fn named_arguments(analysis: &Analysis, word: Node) -> Vec<Offer> {
    let Some(call) = analysis.parent(word) else { return Vec::new() };
    let Syntax::Call(_, arguments) = analysis.syntax(call) else { return Vec::new() };
    let arguments: Vec<Node> = arguments.iter().map(|it| call.with(*it)).collect();
    let named = |argument: &Node| match *analysis.syntax(*argument) {
        Syntax::Argument(name, _) => name.map(|name| analysis.text(name)),
        _ => None,
    };
    let before = arguments.iter().take_while(|it| **it != word && named(it).is_none()).count();
    let parameters = analysis.parameters_of(call).filter(|_| before > 0).unwrap_or_default();
    let names = parameters.into_iter().skip(before).map(|name| analysis.text(name));
    names
        .filter(|name| arguments.iter().all(|argument| named(argument) != Some(name)))
        .map(|name| Offer {
            insert_text: Some(format!("{name}: ")),
            ..item(&format!("{name}:"), OfferKind::Field, "", "")
        })
        .collect()
}

/// Follows a path such as `bars[].clip`, for a statement that is too unfinished to be read.
fn by_path(analysis: &Analysis, path: &str, offset: u32) -> Inferred {
    let path = path.replace("[]", ".[]");
    let mut steps = path.split('.');
    let first = steps.next();
    let name =
        analysis.visible_at(offset).into_iter().find(|name| Some(analysis.text(*name)) == first);
    let start = name.map(|name| analysis.type_of_declared(name)).unwrap_or_default();
    steps.fold(start, |owner, step| {
        if step == "[]" { owner.item() } else { analysis.member_type(&owner, step, 0) }
    })
}

fn members(analysis: &Analysis, owner: &Inferred) -> Vec<Offer> {
    if let Inferred::Namespace(name) = owner {
        return analysis
            .index
            .namespaces
            .get(name)
            .into_iter()
            .flatten()
            .map(|name| declared(analysis, *name))
            .collect();
    }
    let classes = owner.classes();
    let is_shared = |attr: &Attr| classes.iter().all(|class| class.attribute(attr.name).is_some());
    let attributes = classes
        .first()
        .into_iter()
        .flat_map(|class| class.attributes())
        .filter(|attr| attr.is_offered() && is_shared(attr));
    let types: Vec<ValueType> =
        classes.iter().copied().map(ValueType::Object).chain(owner.value_type()).collect();
    let methods = CATALOG
        .methods()
        .filter(|method| !types.is_empty() && types.iter().all(|it| method.receiver.admits(*it)));
    let methods = methods
        .map(|method| item(method.name, OfferKind::Method, &method.with_types(), method.doc));
    attributes.map(attribute).chain(fields(analysis, owner)).chain(methods).collect()
}

fn fields(analysis: &Analysis, owner: &Inferred) -> Vec<Offer> {
    let names = analysis.field_names(owner).into_iter();
    names.map(|name| item(name, OfferKind::Field, "", "")).collect()
}

fn item(label: &str, kind: OfferKind, detail: &str, doc: &str) -> Offer {
    Offer { label: label.into(), kind, detail: detail.into(), doc: doc.into(), insert_text: None }
}

fn attribute(attribute: Attr) -> Offer {
    let (kind, detail) = match attribute.role {
        Role::Method => (OfferKind::Method, manual::method_head(attribute)),
        _ if attribute.of == BaseType::Any.one() => (OfferKind::Property, String::new()),
        _ => (OfferKind::Property, attribute.of.to_string()),
    };
    item(attribute.name, kind, &detail, attribute.doc)
}

fn declared(analysis: &Analysis, name: Span) -> Offer {
    let kind = match analysis.declarations.get(&name).map(|declaration| declaration.kind) {
        Some(DeclarationKind::Function) => OfferKind::Function,
        Some(DeclarationKind::Class) => OfferKind::Class,
        Some(DeclarationKind::Namespace) => OfferKind::Module,
        _ => OfferKind::Variable,
    };
    let (head, comment) = about(analysis, name).unwrap_or_default();
    item(analysis.text(name), kind, &head, &comment)
}

fn built_in(name: &str) -> Offer {
    let (head, doc) = manual::summary(name).unwrap_or_default();
    let kind = match name {
        _ if KEYWORDS.contains(&name) || WORDS_BEFORE_NAMES.contains(&name) => OfferKind::Keyword,
        _ if CATALOG.class(name).is_some() => OfferKind::Class,
        _ if CATALOG.function(name).is_some() => OfferKind::Function,
        // Editors draw a swatch for a colour whose detail is its code.
        _ if let Some(color) = Color::named(name) => {
            return item(name, OfferKind::Color, &color.to_string(), "");
        }
        _ => OfferKind::Constant,
    };
    item(name, kind, &head, &doc)
}

/// A line of code that stands for a declaration, and the comment above it.
pub fn about(analysis: &Analysis, name: Span) -> Option<(String, String)> {
    let declaration = analysis.declarations.get(&name)?;
    let written = analysis.text(name);
    let statement = analysis.span(declaration.node);
    let typed = || {
        analysis
            .type_of_declared(name)
            .name()
            .map_or(written.into(), |inferred| format!("{written}: {inferred}"))
    };
    let head = match (declaration.kind, analysis.syntax(declaration.node)) {
        (DeclarationKind::Function, Syntax::Function(function)) => {
            let body = analysis.span(declaration.node.with(function.body));
            analysis.text(Span { end: body.start, ..statement }).trim_end().to_owned()
        }
        (DeclarationKind::Variable(variable), _) => {
            let value = variable
                .value
                .map(|value| analysis.text(analysis.span(declaration.node.with(value))));
            let value = value
                .filter(|value| value.len() <= 40 && !value.contains('\n'))
                .map(|value| format!(" = {value}"));
            format!(
                "{} {}{}",
                if variable.constant { "def" } else { "var" },
                typed(),
                value.unwrap_or_default()
            )
        }
        (DeclarationKind::Namespace, _) => analysis.text(statement).to_owned(),
        (DeclarationKind::Class, Syntax::Class(class)) => {
            analysis.text(Span { end: class.base.unwrap_or(name).end, ..statement }).to_owned()
        }
        (DeclarationKind::Label, Syntax::Scene { .. }) => format!("scene {}", typed()),
        _ => return Some((typed(), String::new())),
    };
    let comment = comment_above(&analysis.file(name.file)?.source.text, statement.start, "//");
    let lines = comment.iter().map(|line| line.trim_start_matches('/').trim());
    let mut text = Vec::from_iter(lines).join("\n");
    if let Some(class) =
        analysis.index.classes.get(&name).filter(|class| !class.members().is_empty())
    {
        text += &format!(
            "\n\nIt has {}.",
            listed(class.members().iter().filter(|it| it.is_offered()).map(|it| it.name), "and")
        );
    }
    Some((head, text.trim_start().into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interpreter::Settings;
    use crate::io::files::Files;
    use crate::runtime::RunConfig;

    #[test]
    fn what_the_library_keeps_to_itself_is_not_offered() {
        let source = Source::new("", "", "import \"std/annotate\"\nvar b = Brace {}\nb.");
        let analyse = |source: &Source| {
            let config = RunConfig::new(Settings::default(), Files::below([]));
            Analysis::new(&config.with_script(Source::new("", "", &source.text)))
        };
        let (_, offers) = at(&source, source.text.len(), analyse);
        let has = |label: &str| offers.iter().any(|offer| offer.label == label);
        assert!(has("depth") && has("opacity") && !has("curl"));
    }
}

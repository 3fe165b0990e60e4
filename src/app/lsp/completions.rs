//! What could be written at the cursor.

use std::collections::BTreeSet;

use gen_lsp_types::{CompletionItem, CompletionItemKind, Documentation, MarkupContent, MarkupKind};

use super::client::Client;
use super::documents::View;
use super::hover;
use crate::base::source::{FileId, Source, Span};
use crate::catalog::{Attr, BaseType, Role, ValueType};
use crate::ide::analysis::{Analysis, DeclarationKind, Inferred, Node};
use crate::ide::completion::{self, Wanted};
use crate::ide::manual;
use crate::interpreter::library::CATALOG;
use crate::motion::color::Color;
use crate::syntax::WORDS_BEFORE_NAMES;
use crate::syntax::ast::Syntax;
use crate::syntax::token::KEYWORDS;

pub fn complete(view: &View, offset: usize) -> Vec<CompletionItem> {
    let text = &view.source.text;
    let (start, wanted) = completion::wanted(&text[..offset], &view.analysis().script_classes());
    let rest =
        text[offset..].trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    let has_colon = rest.trim_start_matches(' ').starts_with(':');
    // With a stand-in for the word, the statement can be read.
    let is_field = matches!(wanted, Wanted::FieldOf(_) | Wanted::AttributeOf(_));
    let probe =
        format!("{}w{}{rest}", &text[..start], if is_field && !has_colon { ": 0" } else { "" });
    let analysis =
        view.documents.analysis(&Source::new(&view.source.name, &view.source.folder, &probe));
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
        let mut items: Vec<CompletionItem> =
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
    let items: Vec<CompletionItem> = match wanted {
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
    let distinct = items.into_iter().filter(|item| seen.insert(item.label.clone()));
    let ranked = distinct
        .enumerate()
        .map(|(rank, item)| CompletionItem { sort_text: Some(format!("{rank:05}")), ..item });
    ranked.map(|item| suited_to(view.client(), item)).collect()
}

/// If `word` is an argument: the parameters from its place on that are not named yet.
fn named_arguments(analysis: &Analysis, word: Node) -> Vec<CompletionItem> {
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
        .map(|name| CompletionItem {
            insert_text: Some(format!("{name}: ")),
            ..item(&format!("{name}:"), CompletionItemKind::Field, "", "")
        })
        .collect()
}

fn suited_to(client: &Client, mut item: CompletionItem) -> CompletionItem {
    item.kind = item.kind.and_then(|kind| client.completion_kind(kind));
    item.documentation = item.documentation.map(|documentation| match documentation {
        Documentation::String(value) if client.markdown_in_completions => {
            MarkupContent { kind: MarkupKind::Markdown, value }.into()
        }
        plain => plain,
    });
    item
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

fn members(analysis: &Analysis, owner: &Inferred) -> Vec<CompletionItem> {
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
    let attributes =
        classes.first().into_iter().flat_map(|class| class.attributes()).filter(is_shared);
    let types: Vec<ValueType> =
        classes.iter().copied().map(ValueType::Object).chain(owner.value_type()).collect();
    let methods = CATALOG
        .methods()
        .filter(|method| !types.is_empty() && types.iter().all(|it| method.receiver.admits(*it)));
    let methods = methods.map(|method| {
        item(method.name, CompletionItemKind::Method, &method.with_types(), method.doc)
    });
    attributes.map(attribute).chain(fields(analysis, owner)).chain(methods).collect()
}

fn fields(analysis: &Analysis, owner: &Inferred) -> Vec<CompletionItem> {
    let names = analysis.field_names(owner).into_iter();
    names.map(|name| item(name, CompletionItemKind::Field, "", "")).collect()
}

fn item(label: &str, kind: CompletionItemKind, detail: &str, doc: &str) -> CompletionItem {
    CompletionItem {
        label: label.into(),
        kind: Some(kind),
        detail: (!detail.is_empty()).then(|| detail.into()),
        documentation: (!doc.is_empty()).then(|| Documentation::String(doc.into())),
        ..Default::default()
    }
}

fn attribute(attribute: Attr) -> CompletionItem {
    let (kind, detail) = match attribute.role {
        Role::Method => (CompletionItemKind::Method, manual::method_head(attribute)),
        _ if attribute.of == BaseType::Any.one() => (CompletionItemKind::Property, String::new()),
        _ => (CompletionItemKind::Property, attribute.of.to_string()),
    };
    item(attribute.name, kind, &detail, attribute.doc)
}

fn declared(analysis: &Analysis, name: Span) -> CompletionItem {
    let kind = match analysis.declarations.get(&name).map(|declaration| declaration.kind) {
        Some(DeclarationKind::Function) => CompletionItemKind::Function,
        Some(DeclarationKind::Class) => CompletionItemKind::Class,
        Some(DeclarationKind::Namespace) => CompletionItemKind::Module,
        _ => CompletionItemKind::Variable,
    };
    let (head, comment) = hover::about(analysis, name).unwrap_or_default();
    item(analysis.text(name), kind, &head, &comment)
}

fn built_in(name: &str) -> CompletionItem {
    let (head, doc) = manual::summary(name).unwrap_or_default();
    let kind = match name {
        _ if KEYWORDS.contains(&name) || WORDS_BEFORE_NAMES.contains(&name) => {
            CompletionItemKind::Keyword
        }
        _ if CATALOG.class(name).is_some() => CompletionItemKind::Class,
        _ if CATALOG.function(name).is_some() => CompletionItemKind::Function,
        // Editors draw a swatch for a colour whose detail is its code.
        _ if let Some(color) = Color::named(name) => {
            return item(name, CompletionItemKind::Color, &color.to_string(), "");
        }
        _ => CompletionItemKind::Constant,
    };
    item(name, kind, &head, &doc)
}

//! What could be written at the cursor.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::documents::View;
use super::hover;
use crate::base::source::{FileId, Source, Span};
use crate::catalog::{Attribute, Class};
use crate::ide::analysis::{Analysis, DeclarationKind, Inferred};
use crate::ide::completion::{self, Wanted};
use crate::ide::manual;
use crate::interpreter::library;
use crate::motion::color::Color;
use crate::syntax::ast::Syntax;
use crate::syntax::token::KEYWORDS;

/// The protocol's `CompletionItemKind`.
#[derive(Clone, Copy)]
enum Icon {
    Method = 2,
    Function = 3,
    Field = 5,
    Variable = 6,
    Class = 7,
    Module = 9,
    Property = 10,
    Keyword = 14,
    Color = 16,
    Constant = 21,
}

pub fn complete(view: &View, offset: usize) -> Value {
    let text = &view.source.text;
    let (start, wanted) = completion::wanted(&text[..offset]);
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
    let settable = |owner: Inferred| {
        let given: Vec<&str> =
            node.iter().flat_map(|node| analysis.fields(*node)).map(|field| &*field.name).collect();
        let attributes = owner
            .classes()
            .into_iter()
            .flat_map(completion::settable)
            .filter(|it| !given.contains(&it.attr.name()));
        let mut items: Vec<Value> =
            attributes.map(attribute).chain(fields(&analysis, &owner)).collect();
        for item in items.iter_mut().filter(|_| !has_colon) {
            item["insertText"] = format!("{}: ", item["label"].as_str().unwrap_or_default()).into();
        }
        items
    };
    let or_by_path = |inferred: Option<Inferred>, path: &str| match inferred {
        None | Some(Inferred::Unknown) => by_path(&analysis, path, word.start),
        Some(inferred) => inferred,
    };
    let items: Vec<Value> = match wanted {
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
        Wanted::Anything => {
            own().chain(completion::built_in_names().map(|name| built_in(&name))).collect()
        }
    };
    let mut seen = BTreeSet::new();
    let distinct = items.into_iter().filter(|item| seen.insert(item["label"].to_string()));
    let ranked = distinct.enumerate().map(|(rank, mut item)| {
        item["sortText"] = format!("{rank:05}").into();
        item
    });
    ranked.collect()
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

fn members(analysis: &Analysis, owner: &Inferred) -> Vec<Value> {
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
    let sample = owner.sample();
    let is_shared = |attribute: &&Attribute| {
        classes.iter().all(|class| class.attribute(attribute.attr).is_some())
    };
    let attributes =
        classes.first().into_iter().flat_map(|class| class.attributes()).filter(is_shared);
    let methods = library::methods().filter(|method| match &sample {
        Some(sample) => method.is_for(sample),
        None => !classes.is_empty() && classes.iter().all(|class| method.is_for_class(*class)),
    });
    let methods =
        methods.map(|method| item(method.name(), Icon::Method, method.signature, method.doc));
    attributes.map(attribute).chain(fields(analysis, owner)).chain(methods).collect()
}

fn fields(analysis: &Analysis, owner: &Inferred) -> Vec<Value> {
    let names: Vec<String> = match owner {
        Inferred::Record(record) => {
            analysis.fields(*record).iter().map(|field| field.name.clone()).collect()
        }
        Inferred::Like(value) => {
            let keys = value.store().map(|store| store.keys()).unwrap_or_default();
            keys.names
                .iter()
                .map(|name| &**name)
                .chain(value.part_names().iter().copied())
                .map(String::from)
                .collect()
        }
        _ => Vec::new(),
    };
    names.iter().map(|name| item(name, Icon::Field, "", "")).collect()
}

fn item(label: &str, icon: Icon, detail: &str, doc: &str) -> Value {
    json!({ "label": label, "kind": icon as u8, "detail": detail, "documentation": { "kind": "markdown", "value": doc } })
}

fn attribute(attribute: &Attribute) -> Value {
    item(attribute.attr.name(), Icon::Property, &attribute.of.to_string(), attribute.doc)
}

fn declared(analysis: &Analysis, name: Span) -> Value {
    let icon = match analysis.declarations.get(&name).map(|declaration| declaration.kind) {
        Some(DeclarationKind::Function) => Icon::Function,
        Some(DeclarationKind::Namespace) => Icon::Module,
        _ => Icon::Variable,
    };
    let (head, comment) = hover::about(analysis, name).unwrap_or_default();
    item(analysis.text(name), icon, &head, &comment)
}

fn built_in(name: &str) -> Value {
    let (head, doc) = manual::summary(name).unwrap_or_default();
    let icon = match name {
        _ if KEYWORDS.contains(&name) => Icon::Keyword,
        _ if Class::named(name).is_some() => Icon::Class,
        _ if head.contains('(') => Icon::Function,
        // Editors draw a swatch for a colour whose detail is its code.
        _ if let Some(color) = Color::named(name) => {
            return item(name, Icon::Color, &color.to_string(), "");
        }
        _ => Icon::Constant,
    };
    item(name, icon, &head, &doc)
}

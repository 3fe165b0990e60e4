//! What to say of a member that is not there.

use super::library;
use crate::base::diagnostic::{Diagnostic, listed, with_article};
use crate::base::suggestions;
use crate::catalog::Class;
use crate::value::{Holds, Value};

pub fn unknown_attribute(class: Class, name: &str, with_methods: bool) -> Diagnostic {
    let error = Diagnostic::error(format!("{} has no `{name}`", with_article(class.name())));
    let methods = library::methods()
        .filter(|method| with_methods && method.is_for_class(class))
        .map(|method| method.name());
    let known: Vec<&str> =
        class.attributes().map(|attribute| attribute.attr.name()).chain(methods).collect();
    let own =
        class.info().groups.iter().find(|group| !group.is_empty()).copied().unwrap_or_default();
    let own = listed(own.iter().map(|attribute| attribute.attr.name()), "and");
    suggestions::suggest(
        error.help(format!("it has {own}; `anim doc {class}` lists everything")),
        name,
        known,
    )
}

pub fn unknown_member(owner: &Value, name: &str, is_called: bool) -> Diagnostic {
    if !is_called && library::method(owner, name).is_some() {
        return Diagnostic::error(format!("`{name}` is a method"))
            .help(format!("call it: `.{name}(…)`"));
    }
    let keys = owner.store().map(|store| store.keys()).unwrap_or_default();
    let fields: Vec<&str> = match owner {
        Value::Object(object) if let Holds::Object(object) = &object.holds => {
            return unknown_attribute(object.class, name, true);
        }
        Value::Point(_) | Value::Time(_) => owner.part_names().into(),
        _ => keys.names.iter().map(|name| &**name).collect(),
    };
    let methods =
        library::methods().filter(|method| method.is_for(owner)).map(|method| method.name());
    let known: Vec<&str> = fields.into_iter().chain(methods).collect();
    let subject =
        if matches!(owner, Value::Record(_)) { "this record".into() } else { owner.described() };
    let listing = (1..=20)
        .contains(&known.len())
        .then(|| format!("it has {}", listed(known.iter().copied(), "and")));
    let pointer_help = matches!(owner, Value::Pointer(_))
        .then(|| format!("look through the pointer: `(*p).{name}`"));
    suggestions::suggest(
        Diagnostic::error(format!("{subject} has no `{name}`"))
            .maybe_help(listing.or(pointer_help)),
        name,
        known,
    )
}

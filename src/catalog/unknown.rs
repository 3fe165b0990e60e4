//! What to say of a member that is not there.

use super::{Catalog, Class, ValueType};
use crate::base::diagnostic::{Diagnostic, listed, with_article};
use crate::base::suggestions;

impl Catalog {
    pub fn unknown_attribute(&self, class: Class, name: &str, with_methods: bool) -> Diagnostic {
        let error = Diagnostic::error(format!("{} has no `{name}`", with_article(class.name)));
        let methods = self.methods_of(ValueType::Object(class)).filter(|_| with_methods);
        let known = class
            .attributes()
            .filter(|attr| attr.is_offered())
            .map(|attr| attr.name)
            .chain(methods.map(|it| it.name));
        let main = listed(class.main_attributes().map(|attr| attr.name), "and");
        let help = match class.script {
            None => Some(format!("it has {main}; `anim doc {class}` lists everything")),
            Some(_) => (!main.is_empty()).then(|| format!("it has {main}")),
        };
        suggestions::suggest(error.maybe_help(help), name, known)
    }

    /// `fields` are those of a record.
    pub fn unknown_member<'a>(
        &self,
        owner: ValueType,
        fields: impl IntoIterator<Item = &'a str>,
        name: &str,
        is_called: bool,
    ) -> Diagnostic {
        if !is_called && self.method(owner, name).is_some() {
            return Diagnostic::error(format!("`{name}` is a method"))
                .help(format!("call it: `.{name}(…)`"));
        }
        if let Some(class) = owner.class() {
            return self.unknown_attribute(class, name, true);
        }
        let mut known: Vec<&str> = fields.into_iter().collect();
        known.extend(owner.components().iter().map(|component| component.name()));
        known.extend(self.methods_of(owner).map(|method| method.name));
        let subject =
            if owner == ValueType::Record { "this record".into() } else { owner.described() };
        let help = match owner {
            ValueType::Pointer => Some(format!("look through the pointer: `(*p).{name}`")),
            _ => (1..=20)
                .contains(&known.len())
                .then(|| format!("it has {}", listed(known.iter().copied(), "and"))),
        };
        let error = Diagnostic::error(format!("{subject} has no `{name}`")).maybe_help(help);
        suggestions::suggest(error, name, known)
    }
}

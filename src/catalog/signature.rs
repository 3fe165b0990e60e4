//! What a built-in function or method takes and gives, as data.

use std::fmt;

use super::{BaseType, Cardinality, Class, Type, ValueType};
use crate::base::diagnostic::{Diagnostic, Fallible, counted, listed};
use crate::base::suggestions;

pub struct Signature {
    pub receiver: Receiver,
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub result: Returns,
    pub purity: Purity,
    /// Whether what it gives may be heard or said.
    pub sounds: bool,
    pub doc: &'static str,
    /// A script that runs without error.
    pub example: &'static str,
    /// All that it does with a Number, if that is to make another. NaN means that there is no answer.
    pub unary: Option<Unary>,
}

pub type Unary = fn(f64) -> f64;

/// How many arguments a function needs, and how many it takes.
pub type Arity = (usize, usize);

#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    /// A function.
    None,
    /// A function that only the standard library can name.
    StandardLibrary,
    Time,
    Color,
    String,
    Sequence,
    Shape,
    Node,
    NodeOrStage,
    Class(Class),
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub of: Type,
    pub passing: Passing,
    /// Whether the fields of a record that is written for it may be names of types, which it gets as Strings.
    pub names_types: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Required,
    Optional,
    /// Any number of arguments.
    Rest,
    /// The function gets the expression as a bind, to be read once, later.
    Late,
    /// Likewise, to be read again and again.
    Live,
}

#[derive(Clone, Copy)]
pub enum Returns {
    Nothing,
    Value(Type),
    /// It depends on the arguments.
    Any,
    /// A sequence of some of the receiver's items.
    SameItems,
    /// A sequence of what its first argument, a function, gives.
    MappedItems,
    FirstArgument,
    /// An object of the receiver's class.
    SameClass,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purity {
    /// Its result depends on its arguments alone, so it can be had without a run.
    Constant,
    /// It may read, and changes nothing.
    Pure,
    /// A bind may not call it. This is what it would do, as in "print".
    Impure(&'static str),
}

pub const fn parameter(name: &'static str, base: BaseType) -> Parameter {
    Parameter { name, of: base.one(), passing: Passing::Required, names_types: false }
}

impl Parameter {
    pub const fn passed(self, passing: Passing) -> Parameter {
        Parameter { passing, ..self }
    }

    pub const fn optional(self) -> Parameter {
        self.passed(Passing::Optional)
    }

    /// Optional, and null is as good as leaving it out, which is what a later named argument does.
    pub const fn nullable(self) -> Parameter {
        Parameter { of: self.of.base.optional(), ..self.optional() }
    }

    pub const fn naming_types(self) -> Parameter {
        Parameter { names_types: true, ..self }
    }

    pub const fn sequence(self) -> Parameter {
        Parameter { of: self.of.base.sequence(), ..self }
    }

    pub const fn several(self) -> Parameter {
        Parameter { of: Type { cardinality: Cardinality::Several, ..self.of }, ..self }
    }

    /// A sequence's items are left for the function to look at.
    #[inline]
    pub fn admits(&self, argument: ValueType) -> bool {
        match self.of.cardinality {
            Cardinality::Sequence => argument == ValueType::Sequence,
            Cardinality::Several if argument == ValueType::Sequence => true,
            Cardinality::Optional if argument == ValueType::Null => true,
            _ => self.of.base.admits(argument),
        }
    }

    fn mark(&self) -> &'static str {
        match self.passing {
            Passing::Required | Passing::Late | Passing::Live => "",
            Passing::Optional => "?",
            Passing::Rest => "…",
        }
    }
}

impl Receiver {
    pub fn name(self) -> &'static str {
        match self {
            Receiver::None | Receiver::StandardLibrary => "",
            Receiver::Node | Receiver::NodeOrStage => "Node",
            Receiver::Time => "Time",
            Receiver::Color => "Color",
            Receiver::String => "String",
            Receiver::Sequence => "sequence",
            Receiver::Shape => "Shape",
            Receiver::Class(class) => class.name,
        }
    }

    pub fn admits(self, owner: ValueType) -> bool {
        match self {
            Receiver::None | Receiver::StandardLibrary => false,
            Receiver::Node => BaseType::Node.admits(owner),
            Receiver::NodeOrStage => BaseType::NodeOrStage.admits(owner),
            Receiver::Time => owner == ValueType::Time,
            Receiver::Color => owner == ValueType::Color,
            Receiver::String => owner == ValueType::String,
            Receiver::Sequence => owner == ValueType::Sequence,
            Receiver::Shape => owner.class().is_some_and(Class::is_shape),
            Receiver::Class(class) => BaseType::Class(class).admits(owner),
        }
    }
}

impl Signature {
    #[inline]
    pub fn arity(&self) -> Arity {
        let is_needed = |it: &&Parameter| !matches!(it.passing, Passing::Optional | Passing::Rest);
        let has_rest = self.parameters.last().is_some_and(|last| last.passing == Passing::Rest);
        let needed = self.parameters.iter().filter(is_needed).count();
        (needed, if has_rest { usize::MAX } else { self.parameters.len() })
    }

    /// The parameter that an argument is for.
    #[inline]
    pub fn parameter(&self, argument: usize) -> Option<&'static Parameter> {
        let rest = || self.parameters.last().filter(|last| last.passing == Passing::Rest);
        self.parameters.get(argument).or_else(rest)
    }

    /// Such as "the `x` of `sin`", for messages.
    pub fn argument_name(&self, argument: usize) -> String {
        let name = self.parameter(argument).map_or("", |parameter| parameter.name);
        format!("the `{name}` of `{}`", self.name)
    }

    #[inline]
    pub fn check_count(&self, given: usize) -> Fallible<()> {
        let arity = self.arity();
        if (arity.0..=arity.1).contains(&given) {
            return Ok(());
        }
        let help = match self.parameters {
            [only] if given > 1 && only.of.cardinality == Cardinality::Several => {
                format!("several go in brackets: `{}([a, b])`", self.name)
            }
            _ => format!("it is `{self}`"),
        };
        Err(wrong_count(&format!("`{}`", self.name), arity, given).help(help))
    }

    /// For [`match_arguments`]. A parameter that takes any number has no name to go by.
    pub fn named_parameters(&self) -> Vec<(&'static str, bool)> {
        let single = self.parameters.iter().filter(|it| it.passing != Passing::Rest);
        single.map(|it| (it.name, it.passing != Passing::Optional)).collect()
    }

    /// Such as `x, decimals?`.
    pub fn parameter_names(&self) -> String {
        let names = self.parameters.iter().map(|it| format!("{}{}", it.name, it.mark()));
        names.collect::<Vec<_>>().join(", ")
    }

    /// Such as `round(x: Number, decimals?: Number): Number`.
    pub fn with_types(&self) -> String {
        let typed = |it: &Parameter| match it.of.annotation() {
            Some(annotation) => format!("{}{}: {annotation}", it.name, it.mark()),
            None => format!("{}{}", it.name, it.mark()),
        };
        let parameters: Vec<String> = self.parameters.iter().map(typed).collect();
        let result = match self.result {
            Returns::Value(result) => result.annotation(),
            Returns::SameItems | Returns::MappedItems => BaseType::Any.sequence().annotation(),
            Returns::Nothing | Returns::Any | Returns::FirstArgument | Returns::SameClass => None,
        };
        let result = result.map(|result| format!(": {result}")).unwrap_or_default();
        format!("{}({}){result}", self.name, parameters.join(", "))
    }
}

/// Such as `round(x, decimals?)`.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.name, self.parameter_names())
    }
}

/// How one argument of a call says which parameter it is for.
#[derive(Clone, Copy)]
pub enum Label<'a> {
    Position,
    Name(&'a str),
    /// The block after the call.
    Last,
}

/// The parameter of each argument. `parameters` are their names, each with whether it is needed.
/// An error comes with the argument that it is about, if there is one.
pub fn match_arguments(
    function: &str,
    parameters: &[(&str, bool)],
    labels: &[Label],
) -> Result<Vec<usize>, (Option<usize>, Diagnostic)> {
    let names = || parameters.iter().map(|(name, _)| *name);
    let mut places = Vec::with_capacity(labels.len());
    for (index, label) in labels.iter().enumerate() {
        let fail = |error| (Some(index), error);
        let place = match *label {
            Label::Position if index < parameters.len() => index,
            Label::Position => {
                let needed = parameters.iter().filter(|(_, is_needed)| *is_needed).count();
                return Err(fail(wrong_count(function, (needed, parameters.len()), labels.len())));
            }
            Label::Last => parameters.len().checked_sub(1).ok_or_else(|| {
                fail(Diagnostic::error(format!("{function} has no parameter for this block")))
            })?,
            Label::Name(name) => names().position(|known| known == name).ok_or_else(|| {
                let error = Diagnostic::error(format!("{function} has no parameter `{name}`"));
                let all =
                    (!parameters.is_empty()).then(|| format!("it has {}", listed(names(), "and")));
                fail(suggestions::suggest(error.maybe_help(all), name, names()))
            })?,
        };
        if places.contains(&place) {
            let error = Diagnostic::error(format!("`{}` is given twice", parameters[place].0));
            let help = matches!(label, Label::Last)
                .then(|| "a block after a call is the function's last parameter".into());
            return Err(fail(error.maybe_help(help)));
        }
        places.push(place);
    }
    let mut missing = (0..parameters.len()).filter(|at| parameters[*at].1 && !places.contains(at));
    match missing.next() {
        Some(at) => {
            Err((None, Diagnostic::error(format!("{function} needs its `{}`", parameters[at].0))))
        }
        None => Ok(places),
    }
}

pub fn wrong_count(name: &str, (least, most): Arity, given: usize) -> Diagnostic {
    let wanted = match most {
        _ if least == most => counted(least, "argument"),
        usize::MAX => format!("at least {}", counted(least, "argument")),
        _ => format!("{least} to {most} arguments"),
    };
    Diagnostic::error(format!("{name} takes {wanted}, not {given}"))
}

//! The built-in functions, methods and constants, each declared once with its documentation.

mod constants;
mod data;
mod maths;
mod motion;
mod sequences;
mod text;

use std::rc::Rc;
use std::sync::LazyLock;

use kurbo::Point;
use rustc_hash::FxHashMap;

pub use constants::{CONSTANTS, easing_doc};
pub use text::letters;

use super::Interpreter;
use crate::base::diagnostic::{Diagnostic, Fallible, counted};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::{BaseType, Cardinality, Class, Type};
use crate::compile::code::Expr;
use crate::value::{Code, Function, Store, Value, mismatch};

pub struct Builtin {
    pub receiver: Receiver,
    /// Such as `round(x, digits?)`. `?` marks an optional parameter, and `…` any number of them.
    pub signature: &'static str,
    pub doc: &'static str,
    /// A script that runs without error.
    pub example: &'static str,
    /// All that it does, if that is to make one Number of another. NaN means that there is no answer.
    pub unary: Option<Unary>,
    run: Run,
}

pub type Unary = fn(f64) -> f64;
type Run = fn(&mut Interpreter, &Call) -> Fallible<Value>;

#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    /// A function.
    None,
    Time,
    String,
    Sequence,
    Shape,
    Class(Class),
}

pub struct Arguments<'a> {
    pub receiver: &'a Value,
    pub values: &'a [Value],
    /// Empty when the library itself is the caller.
    pub written: &'a [Expr],
    pub span: Span,
}

/// A call under way, which checks its arguments as they are asked for.
pub struct Call<'a> {
    builtin: &'a Builtin,
    arguments: Arguments<'a>,
}

/// Each topic's name, with its built-ins.
pub const TOPICS: [(&str, &[Builtin]); 5] = [
    ("Motion", motion::BUILTINS),
    ("Maths and colour", maths::BUILTINS),
    ("Text", text::BUILTINS),
    ("Sequences and records", sequences::BUILTINS),
    ("Data", data::BUILTINS),
];

struct Index {
    all: Vec<(&'static Builtin, (usize, usize))>,
    by_name: FxHashMap<&'static str, Vec<u32>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let all: Vec<_> = TOPICS
        .iter()
        .flat_map(|(_, builtins)| *builtins)
        .map(|builtin| (builtin, builtin.arity()))
        .collect();
    let mut by_name: FxHashMap<_, Vec<u32>> = FxHashMap::default();
    all.iter()
        .zip(0..)
        .for_each(|((builtin, _), index)| by_name.entry(builtin.name()).or_default().push(index));
    Index { all, by_name }
});

const fn function(
    signature: &'static str,
    doc: &'static str,
    example: &'static str,
    run: Run,
) -> Builtin {
    Receiver::None.method(signature, doc, example, run)
}

impl Receiver {
    const fn method(
        self,
        signature: &'static str,
        doc: &'static str,
        example: &'static str,
        run: Run,
    ) -> Builtin {
        Builtin { receiver: self, signature, doc, example, unary: None, run }
    }

    pub fn name(self) -> &'static str {
        match self {
            Receiver::None => "",
            Receiver::Time => "Time",
            Receiver::String => "String",
            Receiver::Sequence => "sequence",
            Receiver::Shape => "Shape",
            Receiver::Class(class) => class.name(),
        }
    }
}

/// A built-in with its arity, ready to be called.
#[derive(Clone, Copy)]
pub struct Callable(&'static Builtin, (usize, usize));

pub fn builtin(index: u32) -> Callable {
    let (builtin, arity) = INDEX.all[index as usize];
    Callable(builtin, arity)
}

fn named(name: &str) -> impl Iterator<Item = (u32, Callable)> {
    INDEX.by_name.get(name).into_iter().flatten().map(|&index| (index, builtin(index)))
}

pub fn method(receiver: &Value, name: &str) -> Option<Callable> {
    named(name).map(|(_, found)| found).find(|found| found.0.is_for(receiver))
}

pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    INDEX.all.iter().map(|(builtin, _)| *builtin)
}

pub fn methods() -> impl Iterator<Item = &'static Builtin> {
    builtins().filter(|builtin| builtin.receiver != Receiver::None)
}

/// `tan` is the function when it is called, and else the colour.
pub fn global(name: &str, is_called: bool) -> Option<Value> {
    let function = || {
        let (index, Callable(_, arity)) =
            named(name).find(|(_, found)| found.0.receiver == Receiver::None)?;
        Some(Value::Function(Rc::new(Function {
            code: Code::Library(index),
            name: Some(name.into()),
            arity,
            captures: Box::new([]),
        })))
    };
    if is_called {
        function().or_else(|| constants::named(name))
    } else {
        constants::named(name).or_else(function)
    }
}

pub fn global_names() -> &'static [String] {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let functions = builtins().filter(|builtin| builtin.receiver == Receiver::None);
        functions.map(|builtin| builtin.name().to_owned()).chain(constants::names()).collect()
    });
    &NAMES
}

impl Builtin {
    pub fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }

    pub fn parameters(&self) -> impl Iterator<Item = &'static str> {
        self.signature[self.name().len()..]
            .trim_matches(['(', ')'])
            .split(", ")
            .filter(|name| !name.is_empty())
    }

    fn arity(&self) -> (usize, usize) {
        let needed = self.parameters().filter(|name| !name.ends_with(['?', '…'])).count();
        (needed, if self.signature.contains('…') { usize::MAX } else { self.parameters().count() })
    }

    /// Whether it gives the same for the same arguments, and does nothing else.
    pub fn is_formula(&self) -> bool {
        let mut formulas = motion::BUILTINS.iter().chain(maths::BUILTINS);
        self.receiver == Receiver::None
            && !["random", "current"].contains(&self.name())
            && formulas.any(|formula| formula.signature == self.signature)
    }

    pub fn is_for(&self, value: &Value) -> bool {
        match (self.receiver, value) {
            (Receiver::Time, Value::Time(_))
            | (Receiver::String, Value::String(_))
            | (Receiver::Sequence, Value::Sequence(_)) => true,
            _ => value.class().is_some_and(|class| self.is_for_class(class)),
        }
    }

    pub fn is_for_class(&self, class: Class) -> bool {
        self.receiver == Receiver::Class(class)
            || (self.receiver == Receiver::Shape && class.is_shape())
    }
}

impl Callable {
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    pub fn builtin(self) -> &'static Builtin {
        self.0
    }

    pub fn check_count(self, given: usize) -> Fallible<()> {
        let Callable(builtin, arity) = self;
        if (arity.0..=arity.1).contains(&given) {
            return Ok(());
        }
        Err(wrong_count(&format!("`{}`", builtin.name()), arity, given)
            .help(format!("it is `{}`", builtin.signature)))
    }

    pub fn call(self, interpreter: &mut Interpreter, arguments: Arguments) -> Fallible<Value> {
        self.check_count(arguments.values.len())?;
        (self.0.run)(interpreter, &Call { builtin: self.0, arguments })
    }
}

pub fn wrong_count(name: &str, (least, most): (usize, usize), given: usize) -> Diagnostic {
    let wanted = match most {
        _ if least == most => counted(least, "argument"),
        usize::MAX => format!("at least {}", counted(least, "argument")),
        _ => format!("{least} to {most} arguments"),
    };
    Diagnostic::error(format!("{name} takes {wanted}, not {given}"))
}

impl Call<'_> {
    fn count(&self) -> usize {
        self.arguments.values.len()
    }

    fn span(&self) -> Span {
        self.arguments.span
    }

    fn receiver(&self) -> &Value {
        self.arguments.receiver
    }

    fn value(&self, index: usize) -> &Value {
        self.arguments.values.get(index).unwrap_or(&Value::Null)
    }

    /// An error about one argument. `problem` follows its name.
    fn error(&self, index: usize, problem: &str) -> Diagnostic {
        self.placed(index, Diagnostic::error(format!("{} {problem}", self.parameter(index))))
    }

    fn placed(&self, index: usize, error: Diagnostic) -> Diagnostic {
        match self.arguments.written.get(index) {
            Some(written) => error.at(written.span),
            None => error,
        }
    }

    fn parameter(&self, index: usize) -> String {
        let name = self
            .builtin
            .parameters()
            .take(index + 1)
            .last()
            .unwrap_or_default()
            .trim_end_matches(['?', '…']);
        format!("the `{name}` of `{}`", self.builtin.name())
    }

    fn wrong(&self, index: usize, wanted: Type) -> Diagnostic {
        self.placed(index, mismatch(&self.parameter(index), wanted, self.value(index)))
    }

    fn of_type(&self, index: usize, base: BaseType) -> Fallible<&Value> {
        Some(self.value(index))
            .filter(|value| value.is(base))
            .ok_or_else(|| self.wrong(index, base.one()))
    }

    fn number(&self, index: usize) -> Fallible<f64> {
        self.value(index).number().ok_or_else(|| self.wrong(index, BaseType::Number.one()))
    }

    fn number_or(&self, index: usize, default: f64) -> Fallible<f64> {
        if index < self.count() { self.number(index) } else { Ok(default) }
    }

    fn time(&self, index: usize) -> Fallible<Time> {
        if let Value::Time(time) = self.value(index) {
            Ok(*time)
        } else {
            Err(self.wrong(index, BaseType::Time.one()))
        }
    }

    fn point(&self, index: usize) -> Fallible<Point> {
        self.value(index).point().ok_or_else(|| self.wrong(index, BaseType::Point.one()))
    }

    fn text(&self, index: usize) -> Fallible<&str> {
        if let Value::String(text) = self.value(index) {
            Ok(text)
        } else {
            Err(self.wrong(index, BaseType::String.one()))
        }
    }

    fn sequence(&self, index: usize) -> Fallible<&Rc<Store>> {
        match self.value(index) {
            Value::Sequence(items) => Ok(items),
            _ => {
                Err(self
                    .wrong(index, Type { base: BaseType::Any, cardinality: Cardinality::Sequence }))
            }
        }
    }

    fn shape(&self, index: usize) -> Fallible<&Rc<Store>> {
        self.of_type(index, BaseType::Shape)?
            .object()
            .ok_or_else(|| self.wrong(index, BaseType::Shape.one()))
    }

    /// The object that a method is called on.
    fn object(&self) -> Fallible<&Rc<Store>> {
        self.receiver().object().ok_or_else(|| Diagnostic::error("this method needs an object"))
    }

    /// `from` and `to` as indexes into something of this length. Negative ones count from the end.
    fn slice(&self, length: usize) -> Fallible<std::ops::Range<usize>> {
        let index = |at: f64| (if at < 0.0 { length as f64 + at } else { at } as usize).min(length);
        let from = index(self.number(0)?);
        let to = index(self.number_or(1, f64::INFINITY)?);
        Ok(from..to.max(from))
    }
}

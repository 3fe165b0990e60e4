//! The built-in functions and methods, each declared once with its signature, and the catalog of all
//! that is built in.

mod annotating;
mod call;
mod data;
mod dates;
mod maths;
mod media;
mod motion;
mod nodes;
mod pieces;
mod plotting;
mod sequences;
mod shapes;
mod space;
mod text;

use std::sync::LazyLock;

pub use call::Arguments;
pub use text::letters;

use super::Interpreter;
use crate::base::diagnostic::Fallible;
use crate::catalog::StandardModule;
use crate::catalog::signature::{Parameter, Purity, Returns, Unary};
use crate::catalog::{BaseType, Catalog, Receiver, Signature};
use crate::value::Value;
use crate::{scene, timeline};
use call::Call;

pub struct Builtin {
    pub signature: Signature,
    /// Whether it is a method that does nothing to a Timeline that was never played.
    pub needs_playing: bool,
    run: Body,
    /// What to tell a bind that calls it, if there is a better way than a trigger.
    pure_way: Option<&'static str>,
}

enum Body {
    Constant(fn(&Call) -> Fallible<Value>),
    InARun(InARun),
}

type InARun = fn(&mut Interpreter, &Call) -> Fallible<Value>;

/// Each topic's name, with its built-ins.
pub static TOPICS: [(&str, &[Builtin]); 10] = [
    ("Nodes", nodes::BUILTINS),
    ("Shapes", shapes::BUILTINS),
    ("Pieces of text", pieces::BUILTINS),
    ("Motion", motion::BUILTINS),
    ("Sound, video and speech", media::BUILTINS),
    ("Maths and colour", maths::BUILTINS),
    ("Text", text::BUILTINS),
    ("Sequences and records", sequences::BUILTINS),
    ("Data", data::BUILTINS),
    ("Dates", dates::BUILTINS),
];

macro_rules! module {
    ($part:ident, $file:literal) => {
        || {
            const TEXT: &str = include_str!($file);
            crate::base::parts::part!($part, TEXT as &'static str)
        }
    };
}

const STANDARD_LIBRARY: &[StandardModule] = &[
    ("std/effects", module!(std, "../std/effects.anim")),
    ("std/transitions", module!(std, "../std/transitions.anim")),
    ("std/annotate", module!(std, "../std/annotate.anim")),
    ("std/captions", module!(std, "../std/captions.anim")),
    ("std/plot/look", module!(std_charts, "../std/plot/look.anim")),
    ("std/plot/scales", module!(std_charts, "../std/plot/scales.anim")),
    ("std/plot/ticks", module!(std_charts, "../std/plot/ticks.anim")),
    ("std/plot/figure", module!(std_charts, "../std/plot/figure.anim")),
    ("std/plot/axes", module!(std_charts, "../std/plot/axes.anim")),
    ("std/plot/graphs", module!(std_charts, "../std/plot/graphs.anim")),
    ("std/plot/field", module!(std_charts, "../std/plot/field.anim")),
    ("std/plot/rows", module!(std_charts, "../std/plot/rows.anim")),
    ("std/plot/charts", module!(std_charts, "../std/plot/charts.anim")),
    ("std/plot/lines", module!(std_charts, "../std/plot/lines.anim")),
    ("std/plot/scatter", module!(std_charts, "../std/plot/scatter.anim")),
    ("std/plot/bars", module!(std_charts, "../std/plot/bars.anim")),
    ("std/plot/pie", module!(std_charts, "../std/plot/pie.anim")),
    ("std/plot/race", module!(std_charts, "../std/plot/race.anim")),
    ("std/plot", module!(std_charts, "../std/plot.anim")),
    ("std/space", module!(std_charts, "../std/space.anim")),
];

/// In the order of the catalog's signatures.
static BUILTINS: LazyLock<Vec<&Builtin>> = LazyLock::new(|| {
    TOPICS
        .iter()
        .flat_map(|(_, builtins)| *builtins)
        .chain(nodes::INTERNAL)
        .chain(pieces::INTERNAL)
        .chain(annotating::INTERNAL)
        .chain(media::INTERNAL)
        .chain(plotting::INTERNAL)
        .chain(space::INTERNAL)
        .collect()
});

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let classes = [scene::nodes::CLASSES, &timeline::classes::CLASSES].concat();
    let signatures = BUILTINS.iter().map(|builtin| &builtin.signature).collect();
    Catalog::new(classes, signatures, STANDARD_LIBRARY)
});

#[inline]
pub fn builtin(index: u32) -> &'static Builtin {
    BUILTINS[index as usize]
}

const fn gives(base: BaseType) -> Returns {
    Returns::Value(base.one())
}

const fn function(
    name: &'static str,
    parameters: &'static [Parameter],
    result: Returns,
    doc: &'static str,
    example: &'static str,
    run: InARun,
) -> Builtin {
    Receiver::None.method(name, parameters, result, doc, example, run)
}

/// A function whose result depends on its arguments alone.
const fn constant(
    name: &'static str,
    parameters: &'static [Parameter],
    result: Returns,
    doc: &'static str,
    example: &'static str,
    run: fn(&Call) -> Fallible<Value>,
) -> Builtin {
    Receiver::None.builtin(name, parameters, result, doc, example, Body::Constant(run))
}

impl Receiver {
    const fn method(
        self,
        name: &'static str,
        parameters: &'static [Parameter],
        result: Returns,
        doc: &'static str,
        example: &'static str,
        run: InARun,
    ) -> Builtin {
        self.builtin(name, parameters, result, doc, example, Body::InARun(run))
    }

    const fn builtin(
        self,
        name: &'static str,
        parameters: &'static [Parameter],
        result: Returns,
        doc: &'static str,
        example: &'static str,
        run: Body,
    ) -> Builtin {
        let purity = match run {
            Body::Constant(_) => Purity::Constant,
            Body::InARun(_) => Purity::Pure,
        };
        let signature = Signature {
            receiver: self,
            name,
            parameters,
            result,
            purity,
            doc,
            example,
            unary: None,
            sounds: false,
        };
        Builtin { signature, run, needs_playing: false, pure_way: None }
    }
}

impl Builtin {
    const fn impure(mut self, action: &'static str) -> Builtin {
        self.signature.purity = Purity::Impure(action);
        self
    }

    const fn sounding(mut self) -> Builtin {
        self.signature.sounds = true;
        self
    }

    const fn while_playing(mut self) -> Builtin {
        self.needs_playing = true;
        self
    }

    const fn with_pure_way(mut self, help: &'static str) -> Builtin {
        self.pure_way = Some(help);
        self
    }

    const fn unary(mut self, unary: Unary) -> Builtin {
        self.signature.unary = Some(unary);
        self
    }

    pub fn call(&self, interpreter: &mut Interpreter, arguments: Arguments) -> Fallible<Value> {
        let call = Call::checked(&self.signature, arguments)?;
        if let Purity::Impure(action) = self.signature.purity {
            let allowed = interpreter.forbid_if_pure(action);
            allowed.map_err(|error| error.maybe_help(self.pure_way.map(String::from)))?;
        }
        match self.run {
            Body::Constant(run) => run(&call),
            Body::InARun(run) => run(interpreter, &call),
        }?
        .unless_nan()
    }

    /// Its result with no run at hand. `None` unless its purity is `Constant`.
    pub fn fold(&self, arguments: Arguments) -> Option<Fallible<Value>> {
        let Body::Constant(run) = self.run else { return None };
        Some(Call::checked(&self.signature, arguments).and_then(|call| run(&call)))
    }
}

//! Numbers, colours and seeded randomness.

use std::cmp::Ordering;

use color::{Hsl, Oklch};

use super::{Builtin, Call, Unary, constant, function, gives};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::interpolation::unit;
use crate::base::number::shortest;
use crate::base::time::Time;
use crate::catalog::BaseType::{self, Amount, Any, Number};
use crate::catalog::Receiver;
use crate::catalog::signature::{Parameter, Passing, Returns, parameter};
use crate::interpreter::Interpreter;
use crate::motion::color::Color;
use crate::motion::noise;
use crate::value::{Blend, Value, no_answer};

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    unary("sin", &[parameter("x", Number)], "The sine of an angle in radians.", "assert(sin(PI / 2) == 1)", f64::sin),
    unary("cos", &[parameter("x", Number)], "The cosine of an angle in radians.", "assert(cos(0) == 1)", f64::cos),
    unary("tan", &[parameter("x", Number)], "The tangent of an angle in radians. Without a call, `tan` is the colour.", "assert(tan(0) == 0)", f64::tan),
    unary("asin", &[parameter("x", Number)], "The angle in radians whose sine is `x`.", "assert(asin(1) == PI / 2)", f64::asin),
    unary("acos", &[parameter("x", Number)], "The angle in radians whose cosine is `x`.", "assert(acos(1) == 0)", f64::acos),
    unary("atan", &[parameter("x", Number)], "The angle in radians whose tangent is `x`.", "assert(atan(1) == PI / 4)", f64::atan),
    constant("atan2", &[parameter("y", Number), parameter("x", Number)], gives(Number),
        "The angle in radians from the x axis to `(x, y)`.",
        "assert(atan2(1, 0) == PI / 2)",
        |call| answer(call, call.number(0)?.atan2(call.number(1)?))),
    unary("radians", &[parameter("degrees", Number)], "An angle in radians.", "assert(radians(180) == PI)", f64::to_radians),
    unary("degrees", &[parameter("radians", Number)], "An angle in degrees.", "assert(degrees(PI) == 180)", f64::to_degrees),
    unary("sqrt", &[parameter("x", Number)], "The square root.", "assert(sqrt(9) == 3)", f64::sqrt),
    constant("pow", &[parameter("x", Number), parameter("power", Number)], gives(Number),
        "`x` to a power.",
        "assert(pow(2, 10) == 1024)",
        |call| answer(call, call.number(0)?.powf(call.number(1)?))),
    unary("exp", &[parameter("x", Number)], "Euler's number to a power.", "assert(exp(0) == 1)", f64::exp),
    unary("ln", &[parameter("x", Number)], "The natural logarithm.", "assert(ln(1) == 0)", f64::ln),
    unary("log10", &[parameter("x", Number)], "The logarithm to base 10.", "assert(log10(1000) == 3)", f64::log10),
    unary("floor", &[parameter("x", Number)], "Rounds down.", "assert(floor(-1.5) == -2)", f64::floor),
    unary("ceil", &[parameter("x", Number)], "Rounds up.", "assert(ceil(1.2) == 2)", f64::ceil),
    constant("round", &[parameter("x", Number), parameter("decimals", Number).optional()], gives(Number),
        "Rounds to the nearest; a half goes away from 0.",
        "assert(round(2.5) == 3 and round(PI, 2) == 3.14)",
        round),
    constant("abs",
        &[parameter("x", Amount)],
        Returns::Any, "A Number or a Time without its sign.", "assert(abs(-2s) == 2s)", abs).unary(f64::abs),
    unary("sign", &[parameter("x", Number)], "-1, 0 or 1.", "assert(sign(-4) == -1)", |x| if x == 0.0 { 0.0 } else { x.signum() }),
    function("min", &[parameter("first", Any), parameter("more", Any).passed(Passing::Rest)], Returns::Any,
        "The least of its arguments, or of one sequence.",
        "assert(min(3, 1, 2) == 1 and min([2s, 1s]) == 1s)",
        |this, call| extreme(this, call, Ordering::Less)),
    function("max", &[parameter("first", Any), parameter("more", Any).passed(Passing::Rest)], Returns::Any,
        "The greatest of its arguments, or of one sequence.",
        "assert(max([3, 1, 2]) == 3)",
        |this, call| extreme(this, call, Ordering::Greater)),
    constant("clamp", &[parameter("x", Any), parameter("low", Any), parameter("high", Any)], Returns::Any,
        "`x`, kept between two limits.",
        "assert(clamp(7, 0, 5) == 5)",
        clamp),
    function("lerp", &[parameter("from", Any), parameter("to", Any), parameter("progress", Number)], Returns::Any,
        "The value that far between two others, of any type that tweens.",
        "assert(lerp((0, 0), (10, 20), 0.5) == (5, 10))",
        lerp),
    function("random", &[parameter("low", Any).optional(), parameter("high", Any).optional()], Returns::Any,
        "A random Number from 0 up to 1, or a Number or Time from `low` up to `high`. `--seed` decides the series.",
        "assert(random(5, 6) < 6)",
        random).impure("call `random`").with_pure_way("use `noise(x)`, which gives the same for the same `x`"),
    function("noise", &[parameter("x", Number), parameter("y", Number).optional()], gives(Number),
        "Smooth noise from -1 to 1, with about one bump per unit. It is pure, so binds may use it.",
        "assert(noise(0.5) == noise(0.5))",
        |this, call| {
            answer(call, noise::noise(this.settings.seed, call.number(0)?, call.number_or(1, 0.0)?))
        }),
    constant("rgb",
        &[parameter("red", Number), parameter("green", Number), parameter("blue", Number), parameter("alpha", Number).optional()],
        gives(BaseType::Color),
        "A colour from channels of 0 to 255, and an alpha of 0 to 1.",
        "assert(rgb(255, 136, 0) == #f80)",
        |call| {
            let [red, green, blue, alpha] = channels(call)?;
            Ok(Value::Color(Color::new([red / 255.0, green / 255.0, blue / 255.0, alpha].map(|channel| channel as f32))))
        }),
    constant("hsl",
        &[parameter("hue", Number), parameter("saturation", Number), parameter("lightness", Number), parameter("alpha", Number).optional()],
        gives(BaseType::Color),
        "A colour from a hue in degrees, and the rest from 0 to 1.",
        "assert(hsl(120, 1, 0.25) == green)",
        |call| {
            let [hue, saturation, lightness, alpha] = channels(call)?;
            let percent = |fraction: f64| fraction.clamp(0.0, 1.0) * 100.0;
            Ok(Value::Color(Color::from_space::<Hsl>([angle(call, hue)?, percent(saturation), percent(lightness), alpha])))
        }),
    constant("oklch",
        &[parameter("lightness", Number), parameter("chroma", Number), parameter("hue", Number), parameter("alpha", Number).optional()],
        gives(BaseType::Color),
        "A colour from a lightness of 0 to 1, a chroma of 0 to about 0.4, and a hue in degrees.",
        "assert(oklch(1, 0, 0) == white)",
        |call| {
            let [lightness, chroma, hue, alpha] = channels(call)?;
            angle(call, hue)?;
            Ok(Value::Color(Color::from_space::<Oklch>([lightness, chroma, hue, alpha])))
        }),
    constant("color", &[parameter("text", BaseType::String)], gives(BaseType::Color),
        "The colour that a String spells, in hexadecimal digits or by its name.",
        "assert(color(\"#ff8800\") == #f80 and color(\"Navy\") == navy)",
        |call| Color::parse(call.text(0)?).map(Value::Color).ok_or_else(|| {
            let error = Diagnostic::error(format!("\"{}\" is not a colour", call.text(0).unwrap_or_default()));
            call.placed(0, error.help("write \"#f80\", \"#ff8800\", \"#ff880080\" or a name such as \"navy\""))
        })),
    Receiver::Color.method("withAlpha", &[parameter("alpha", Number)], gives(BaseType::Color),
        "The same colour with this alpha, from 0 to 1.",
        "assert(red.withAlpha(0.2) == #ff000033)",
        |_, call| {
            let color = if let Value::Color(color) = *call.receiver() { color } else { Color::TRANSPARENT };
            Ok(Value::Color(color.with_alpha(unit(call.number(0)?) as f32)))
        }),
];

const fn unary(
    name: &'static str,
    parameters: &'static [Parameter],
    doc: &'static str,
    example: &'static str,
    unary: Unary,
) -> Builtin {
    constant(name, parameters, gives(Number), doc, example, apply).unary(unary)
}

fn apply(call: &Call) -> Fallible<Value> {
    let number = call.number(0)?;
    answer(call, call.signature.unary.map_or(number, |unary| unary(number)))
}

fn abs(call: &Call) -> Fallible<Value> {
    match call.value(0) {
        Value::Time(time) => Ok(Value::Time(Time(time.0.abs()))),
        _ => apply(call),
    }
}

fn answer(call: &Call, result: f64) -> Fallible<Value> {
    if !result.is_nan() {
        return Ok(Value::Number(result));
    }
    let arguments: Vec<String> =
        call.arguments.values.iter().filter_map(Value::number).map(shortest).collect();
    Err(no_answer().label(format!("this is `{}({})`", call.signature.name, arguments.join(", "))))
}

fn round(call: &Call) -> Fallible<Value> {
    let number = call.number(0)?;
    let decimals = call.number_or(1, 0.0)?.round();
    // A negative power of ten is not exact, and would make 99999.99999999999 of 100000.
    let scale = 10f64.powf(decimals.abs());
    let rounded = match decimals < 0.0 {
        true => (number / scale).round() * scale.min(f64::MAX),
        false => (number * scale).round() / scale,
    };
    Ok(Value::Number(if rounded.is_finite() { rounded } else { number }))
}

fn extreme(this: &mut Interpreter, call: &Call, wanted: Ordering) -> Fallible<Value> {
    let values = match call.arguments.values {
        [Value::Sequence(items)] => items.values(this)?,
        values => values.to_vec(),
    };
    this.spend(values.len())?;
    let mut best = values.first().ok_or_else(|| call.error(0, "is an empty sequence"))?;
    for value in &values {
        if value.order(best)? == Some(wanted) {
            best = value;
        }
    }
    Ok(best.clone())
}

fn clamp(call: &Call) -> Fallible<Value> {
    let value = call.value(0);
    let low = call.value(1);
    let high = call.value(2);
    let is_above = |a: &Value, b: &Value| a.order(b).map(|order| order == Some(Ordering::Greater));
    if is_above(low, high)? {
        return Err(call.error(1, "is above `high`"));
    }
    Ok(if is_above(low, value)? {
        low
    } else if is_above(value, high)? {
        high
    } else {
        value
    }
    .clone())
}

fn lerp(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    let progress = call.number(2)?;
    this.spend(call.value(0).store().map_or(0, |store| store.len()))?;
    Blend::new(call.value(0), call.value(1), None, this)?.at(progress, this)
}

fn random(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    let fraction = this.random.next();
    match call.count() {
        0 => Ok(Value::Number(fraction)),
        1 => Err(Diagnostic::error("`random` takes 0 or 2 arguments, not 1")
            .help("write `random(0, high)`")),
        _ => Blend::new(call.value(0), call.value(1), None, this)?.at(fraction, this),
    }
}

fn channels(call: &Call) -> Fallible<[f64; 4]> {
    Ok([call.number(0)?, call.number(1)?, call.number(2)?, call.number_or(3, 1.0)?])
}

/// From 0 up to 360. An infinite hue is none of those.
fn angle(call: &Call, hue: f64) -> Fallible<f64> {
    let angle = hue.rem_euclid(360.0);
    answer(call, angle).map(|_| angle)
}

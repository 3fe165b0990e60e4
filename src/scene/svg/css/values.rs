//! Replaces variables and the newer ways to write a colour.

use std::rc::Rc;
use std::str::FromStr;

use color::Srgb;
use rustc_hash::FxHashMap;

use super::syntax::{self, Call};
use super::transform;
use super::work::Work;
use crate::base::limits;

/// The custom properties that an element sees.
#[derive(Default)]
pub struct Variables {
    own: FxHashMap<String, String>,
    outer: Option<Rc<Variables>>,
}

impl Variables {
    pub(super) fn with(self: &Rc<Self>, own: FxHashMap<String, String>) -> Rc<Variables> {
        if own.is_empty() {
            self.clone()
        } else {
            Rc::new(Variables { own, outer: Some(self.clone()) })
        }
    }

    /// Its text, and the variables that the text may use.
    fn find(&self, name: &str) -> Option<(&str, &Variables)> {
        std::iter::successors(Some(self), |it| it.outer.as_deref())
            .find_map(|scope| Some((scope.own.get(name)?.as_str(), scope)))
    }
}

enum Fault {
    Unset(String),
    Invalid,
}

const MOST_SUBSTITUTED_BYTES: usize = 1 << 16;

/// Variables may use each other in a circle, or double a text with each step.
struct Budget {
    calls: usize,
    bytes: usize,
}

/// `None` if it is to be left out, so that what it would override holds.
pub fn plain_value(
    property: &str,
    value: &str,
    variables: &Variables,
    work: &Work,
    problems: &mut Vec<String>,
) -> Option<String> {
    if work.is_over_the_limit() {
        return None;
    }
    let mut budget = Budget { calls: limits::NESTING, bytes: MOST_SUBSTITUTED_BYTES };
    let plain = evaluate(value, variables, &mut budget, 0).and_then(|value| match property {
        "transform" => transform::as_attribute(&value).map(Some).ok_or(Fault::Invalid),
        _ if is_beyond_usvg(property, &value) => Err(Fault::Invalid),
        _ => checked(property, value),
    });
    work.take_bytes(MOST_SUBSTITUTED_BYTES - budget.bytes);
    match plain {
        Ok(plain) => return plain,
        Err(_) if !super::is_drawn(property) => {}
        Err(Fault::Invalid) => problems.push(ignored(property, value)),
        Err(Fault::Unset(name)) => {
            problems.push(format!("is drawn without the variable `{name}`, which it never sets"))
        }
    }
    None
}

pub fn ignored(property: &str, value: &str) -> String {
    let start: String = value.chars().take(60).collect();
    let rest = if start.len() < value.len() { "…" } else { "" };
    format!("is drawn without `{property}: {start}{rest}`, which is not understood")
}

fn evaluate(
    mut text: &str,
    variables: &Variables,
    budget: &mut Budget,
    depth: usize,
) -> Result<String, Fault> {
    if depth > 32 {
        return Err(Fault::Invalid);
    }
    let mut plain = String::new();
    while let Some(Call { before, name, arguments, after }) = syntax::first_call(text) {
        plain += before;
        plain += &match name.to_ascii_lowercase().as_str() {
            "url" => format!("url({arguments})"),
            "var" => {
                let (variable, fallback) = syntax::split_once(arguments, b',');
                let found = variables.find(variable.trim()).or(fallback.map(|it| (it, variables)));
                let (text, scope) = found.ok_or_else(|| Fault::Unset(variable.trim().into()))?;
                budget.calls = budget.calls.checked_sub(1).ok_or(Fault::Invalid)?;
                budget.bytes = budget.bytes.checked_sub(text.len()).ok_or(Fault::Invalid)?;
                evaluate(text.trim(), scope, budget, depth + 1)?
            }
            "light-dark" => {
                let (light, _) = syntax::split_once(arguments, b',');
                evaluate(light.trim(), variables, budget, depth + 1)?
            }
            _ => {
                let call =
                    format!("{name}({})", evaluate(arguments, variables, budget, depth + 1)?);
                as_hex(&call).unwrap_or(call)
            }
        };
        text = after;
    }
    Ok(plain + text)
}

fn as_hex(color: &str) -> Option<String> {
    let color = color::parse_color(color).ok()?.to_alpha_color::<Srgb>();
    Some(format!("#{:08x}", u32::from_be_bytes(color.to_rgba8().to_u8_array())))
}

/// usvg passes over these without a word.
fn is_beyond_usvg(property: &str, value: &str) -> bool {
    match property {
        "font-stretch" => !matches!(value, "normal" | "100%" | "inherit"),
        "transform-box" => value != "view-box",
        "color-scheme" => value.contains("dark") && !value.contains("light"),
        "vector-effect" | "backdrop-filter" | "text-transform" | "mask-image" | "translate"
        | "rotate" | "scale" | "offset-path" | "text-shadow" => value != "none",
        _ => false,
    }
}

/// A browser passes over a colour that it cannot read, where usvg would draw black.
fn checked(property: &str, value: String) -> Result<Option<String>, Fault> {
    let is_paint = matches!(property, "fill" | "stroke");
    let is_color = matches!(property, "color" | "stop-color" | "flood-color" | "lighting-color");
    let lower_case = value.trim().to_ascii_lowercase();
    let value = match lower_case.find("currentcolor") {
        Some(at) if is_paint || is_color || property == "filter" => {
            let value = value.trim();
            format!("{}currentColor{}", &value[..at], &value[at + "currentcolor".len()..])
        }
        _ => value,
    };
    Ok(match lower_case.as_str() {
        _ if !is_paint && !is_color => Some(value),
        "" | "revert" => None,
        "initial" => Some(match property {
            "stroke" => "none".into(),
            "lighting-color" => "white".into(),
            _ => "black".into(),
        }),
        "currentcolor" if property == "color" => Some("inherit".into()),
        "inherit" | "unset" => Some("inherit".into()),
        "none" if is_paint => Some(lower_case),
        "currentcolor" => Some(value),
        _ if is_paint && svgtypes::Paint::from_str(&value).is_ok() => Some(value),
        _ if svgtypes::Color::from_str(&value).is_ok() => Some(value),
        _ => Some(as_hex(&value).ok_or(Fault::Invalid)?),
    })
}

//! How values are written.

use std::fmt::Write;

use super::{Context, Glide, Store, Value, check_nesting, check_text_length, mismatch};
use crate::base::diagnostic::Fallible;
use crate::base::format::Format;
use crate::base::number::shortest;
use crate::catalog::{Access, BaseType};
use crate::motion::easing::Easing;

/// Scripts rely on the order in which an object prints its attributes. Any other comes after these.
const ATTRIBUTE_ORDER: &str = "x y radius width height fill opacity rotate scaleX scaleY skewX skewY pivot visible clip \
    mask blendMode effect position onClick onPress onRelease onDrag onEnter onExit onKey stroke \
    strokeWidth lineCap lineJoin dash dashOffset fillRule trimStart trimEnd startArrow endArrow \
    cornerRadius anchor radiusX radiusY startAngle sweep corners innerRadius start end points d \
    alpha closed degree weights knots src samples minDistance text font size weight italic align \
    valign maxWidth lineHeight letterSpacing tabular reveal content gap title fps background \
    duration colorSpace camera overlay zoom shape stops center color keyFrames repeatCount \
    autoReverse rate onFinished time keyValues action timelines target value interpolate";

impl Value {
    /// As `println` prints it.
    pub fn printed(&self, context: &mut dyn Context) -> Fallible<String> {
        let mut text = String::new();
        self.print_to(&mut text, context)?;
        Ok(text)
    }

    /// As `"{value:format}"` gives it.
    pub fn formatted(&self, format: &Format) -> Fallible<String> {
        let wrong = |base: BaseType| mismatch("a value with a format", base.one(), self);
        match (self, format) {
            (Value::Number(number), Format::Number(format)) => Ok(format.apply(*number)),
            (Value::Time(time), Format::Number(format)) => Ok(format.apply(time.seconds()) + "s"),
            (Value::Point(point), Format::Number(format)) => {
                Ok(format!("({}, {})", format.apply(point.x), format.apply(point.y)))
            }
            (Value::Date(date), Format::Date(pattern)) => {
                Ok(date.formatted(pattern).unwrap_or_else(|| date.to_string()))
            }
            (Value::Date(_), Format::Number(_)) => {
                Err(wrong(BaseType::Number).help("a Date takes a format such as `%b %Y`"))
            }
            (_, Format::Number(_)) => Err(wrong(BaseType::Number)),
            (_, Format::Date(_)) => Err(wrong(BaseType::Date)),
        }
    }

    pub fn print_to(&self, text: &mut String, context: &mut dyn Context) -> Fallible<()> {
        Printer { text, context, inside: Vec::new() }.value(self)
    }
}

struct Printer<'a> {
    text: &'a mut String,
    context: &'a mut dyn Context,
    /// The serials of the stores being printed, so that one that contains itself ends.
    inside: Vec<u64>,
}

impl Printer<'_> {
    fn value(&mut self, value: &Value) -> Fallible<()> {
        let text = &mut *self.text;
        // Writing to a String cannot fail.
        let _ = match value {
            Value::Sequence(store) => return self.store(store, "[", "]"),
            Value::Record(store) => return self.store(store, "{", "}"),
            Value::Object(store) => return self.object(store),
            Value::Null | Value::Unset => text.write_str("null"),
            Value::Boolean(boolean) => write!(text, "{boolean}"),
            Value::Number(number) => text.write_str(&shortest(*number)),
            Value::Time(time) => write!(text, "{time}"),
            Value::Date(date) => write!(text, "{date}"),
            Value::Color(color) => write!(text, "{color}"),
            Value::Point(point) => write!(text, "({}, {})", shortest(point.x), shortest(point.y)),
            Value::Choice(choice) => write!(text, "{choice}"),
            Value::String(string) => text.write_str(string),
            Value::Function(function) => match &function.name {
                Some(name) => write!(text, "function {name}"),
                None => text.write_str("function"),
            },
            Value::Easing(easing) => text.write_str(&easing_name(easing)),
            Value::Outline(outline) => text.write_str(&outline.path.to_svg()),
            Value::Opaque(_) if value.opaque::<Glide>().is_some() => {
                return self.value(&Glide::as_read(value.clone()));
            }
            Value::Opaque(opaque) => text.write_str(opaque.name()),
            Value::Pointer(_) | Value::Shared(_) => text.write_str("pointer"),
            Value::Bound(_) | Value::Driven(_) => {
                let shown = value.clone().resolved(self.context)?;
                return self.value(&shown);
            }
        };
        check_text_length(self.text.len())
    }

    fn store(&mut self, store: &Store, open: &str, close: &str) -> Fallible<()> {
        let keys = store.keys();
        let names = keys.names.iter().map(|name| Some(&**name)).chain(std::iter::repeat(None));
        self.fields(store, open, names.zip((0..store.len()).map(|index| store.slot(index))), close)
    }

    fn object(&mut self, store: &Store) -> Fallible<()> {
        let Some(class) = store.class() else { return Ok(()) };
        // What a timeline is made of is long, and says little in print.
        let shown = store.all_given().filter(|(attr, _)| attr.of.base != BaseType::KeyFrame);
        // So is what the standard library builds a node from.
        let built = if class.is_from_library() { store.class_defaults() } else { 0 };
        let shown = shown.filter(|(attr, _)| built & attr.bit() == 0);
        let mut fields: Vec<_> = shown.map(|(attr, value)| (Some(attr.name), value)).collect();
        let rank = |name| ATTRIBUTE_ORDER.split(' ').position(|known| Some(known) == name);
        fields.sort_by_cached_key(|(name, _)| rank(*name).unwrap_or(usize::MAX));
        if let Some(members) = store.members() {
            let own = class.stored_members().zip(members.slots.borrow().to_vec());
            let variables = own.filter(|(member, _)| member.access == Access::Full);
            fields.splice(..0, variables.map(|(member, value)| (Some(member.name), value)));
        }
        let (open, close) = if fields.is_empty() { ("{", "}") } else { ("{ ", " }") };
        self.fields(store, &format!("{class} {open}"), fields.into_iter(), close)
    }

    fn fields<'n>(
        &mut self,
        store: &Store,
        open: &str,
        fields: impl Iterator<Item = (Option<&'n str>, Value)>,
        close: &str,
    ) -> Fallible<()> {
        self.text.push_str(open);
        if self.inside.contains(&store.serial) {
            self.text.push('…');
        } else {
            check_nesting(self.inside.len())?;
            self.inside.push(store.serial);
            for (index, (name, value)) in fields.enumerate() {
                self.text.push_str(if index == 0 { "" } else { ", " });
                self.text.extend(name.into_iter().flat_map(|name| [name, ": "]));
                self.value(&value)?;
            }
            self.inside.pop();
        }
        self.text.push_str(close);
        check_text_length(self.text.len())
    }
}

fn easing_name(easing: &Easing) -> String {
    let call = |name: &str, arguments: &[f64]| {
        format!("{name}({})", arguments.iter().map(|&n| shortest(n)).collect::<Vec<_>>().join(", "))
    };
    match easing {
        Easing::Steps(count) => call("STEPS", &[*count]),
        Easing::Spring(bounce) => call("SPRING", &[*bounce]),
        Easing::Spline(handles) => call("SPLINE", &**handles),
        Easing::PacedSpline(spline) => call("PACED_SPLINE", &spline.handles),
        _ => Easing::constants()
            .find(|(_, known)| known == easing)
            .map(|(name, _)| name)
            .unwrap_or_default(),
    }
}

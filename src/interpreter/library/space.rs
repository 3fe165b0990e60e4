//! What `std/space` is built from: meshes, and their faces as ordinary shapes.

use std::rc::Rc;
use std::sync::Arc;

use kurbo::Point;

use super::{Builtin, Call};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::interpolation::unit;
use crate::base::{limits, number};
use crate::catalog::BaseType::{self, Function, Number, Record};
use crate::catalog::signature::{Returns, parameter};
use crate::catalog::{Attr, Choice, Class, Receiver};
use crate::geometry::mesh::{Mesh, Vector};
use crate::geometry::outline::Outline;
use crate::geometry::projection::{Form, View, dot, minus, normalized};
use crate::interpreter::Interpreter;
use crate::motion::color::{Color, Space};
use crate::scene::attributes::{FILL, LINE_CAP, LINE_JOIN, STROKE, STROKE_WIDTH};
use crate::scene::nodes::path::{DATA, PATH};
use crate::value::{Opaque, Store, Value, answer_or_null};

/// The light that a face gets when it looks away from the source.
const AMBIENT: f64 = 0.38;
/// By how many pixels opaque faces overlap, so that no background shows where they meet.
const OVERLAP: f64 = 0.5;

impl Opaque for Mesh {
    fn name(&self) -> &'static str {
        "a mesh"
    }
}

#[rustfmt::skip]
pub const INTERNAL: &[Builtin] = &[
    Receiver::StandardLibrary.method("meshOf",
        &[
            parameter("f", Function), parameter("us", Number).sequence(), parameter("vs", Number).sequence(),
            parameter("middle", Number).sequence(), parameter("stretch", Number).sequence(), parameter("heights", Number).sequence().optional(),
        ],
        Returns::Any,
        "The points that `f` gives for each `u` and `v`, less `middle` and times `stretch`. A Number is the height at `(u, v)`, if it is within `heights`.", "",
        mesh_of),
    Receiver::StandardLibrary.method("projected", &[parameter("view", Record), parameter("point", Number).sequence()], Returns::Any,
        "Where a point of a mesh is drawn, or null behind the eye.", "",
        |this, call| {
            let point = vector(this, call.value(1))?.ok_or_else(|| call.wrong(1))?;
            Ok(view(this, call.value(0))?.project(point).map_or(Value::Null, Value::Point))
        }),
    Receiver::StandardLibrary.method("shapesOf", &[parameter("view", Record), parameter("things", Record).sequence()], Returns::Any,
        "Paths, from the back to the front, for records `{ mesh, share, fills, stroke, strokeWidth, opacity }`; and among them the node of each `{ mesh, label }`.", "",
        shapes_of),
];

fn numbers(this: &mut Interpreter, value: &Value) -> Fallible<Vec<f64>> {
    Ok(value.things(this)?.iter().filter_map(Value::number).collect())
}

fn vector(this: &mut Interpreter, value: &Value) -> Fallible<Option<Vector>> {
    let Value::Sequence(parts) = value else { return Ok(None) };
    Ok(match parts.values(this)?[..] {
        [Value::Number(x), Value::Number(y), Value::Number(z)] => Some([x, y, z]),
        _ => None,
    })
}

fn field(this: &mut Interpreter, record: &Value, name: &str) -> Fallible<Value> {
    Ok(record.store().map(|it| it.field(name, this)).transpose()?.flatten().unwrap_or_default())
}

fn mesh_of(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    let (us, vs) = (numbers(this, call.value(1))?, numbers(this, call.value(2))?);
    let middle = vector(this, call.value(3))?.ok_or_else(|| call.wrong(3))?;
    let stretch = vector(this, call.value(4))?.ok_or_else(|| call.wrong(4))?;
    if us.len().saturating_mul(vs.len()) > limits::MESH_POINTS {
        let limit = number::grouped(limits::MESH_POINTS as u64);
        return Err(Diagnostic::error(format!("this is over the limit of {limit} samples in all")));
    }
    let heights = numbers(this, call.value(5))?;
    let is_in_range = |z: f64| {
        heights.first().is_none_or(|low| z >= *low) && heights.last().is_none_or(|high| z <= *high)
    };
    let mut at = |[u, v]: [f64; 2]| {
        this.spend(10)?;
        let given = this.call_back(call.value(0), &[u, v].map(Value::Number), call.span());
        let point = match answer_or_null(given)? {
            Value::Null => None,
            Value::Number(height) if vs.len() > 1 => is_in_range(height).then_some([u, v, height]),
            other => Some(vector(this, &other)?.ok_or_else(|| {
                let wanted = if vs.len() > 1 { "a height or `[x, y, z]`" } else { "`[x, y, z]`" };
                let found = other.printed(this).unwrap_or_default();
                Diagnostic::error(format!("`f` must give {wanted}, not `{found:.60}`"))
            })?),
        };
        let placed = point.map(|point| [0, 1, 2].map(|at| (point[at] - middle[at]) * stretch[at]));
        Ok(placed.filter(|point| point.iter().all(|part| part.abs() < 1e6)))
    };
    Ok(Value::Opaque(Rc::new(match vs[..] {
        [only] => Mesh::Curve(us.iter().map(|u| at([*u, only])).collect::<Fallible<_>>()?),
        _ => Mesh::surface(&us, &vs, at)?,
    })))
}

fn view(this: &mut Interpreter, record: &Value) -> Fallible<View> {
    let center = field(this, record, "center")?.point().unwrap_or_default();
    let mut number =
        |name| Ok::<_, Diagnostic>(field(this, record, name)?.number().unwrap_or_default());
    Ok(View::new(
        number("azimuth")?,
        number("elevation")?,
        number("distance")?,
        number("zoom")?,
        center,
    ))
}

struct Look {
    /// From its lowest point to its highest.
    fills: Vec<Color>,
    heights: (f64, f64),
    stroke: Option<Color>,
    stroke_width: Value,
    opacity: f32,
    label: Value,
}

impl Look {
    fn of(this: &mut Interpreter, thing: &Value, mesh: &Mesh) -> Fallible<Look> {
        let color =
            |value: &Value| if let Value::Color(color) = *value { Some(color) } else { None };
        let fills = field(this, thing, "fills")?.things(this)?;
        let fill = |it| {
            color(it).ok_or_else(|| crate::value::mismatch("`fill`", BaseType::Color.one(), it))
        };
        let heights = mesh.points().map(|point| point[2]);
        Ok(Look {
            fills: fills.iter().map(fill).collect::<Fallible<_>>()?,
            heights: heights.fold((f64::MAX, f64::MIN), |(low, high), z| (low.min(z), high.max(z))),
            stroke: color(&field(this, thing, "stroke")?),
            label: field(this, thing, "label")?,
            stroke_width: field(this, thing, "strokeWidth")?,
            opacity: unit(field(this, thing, "opacity")?.number().unwrap_or(1.0)) as f32,
        })
    }

    fn fill(&self, height: f64, light: f64) -> Option<Color> {
        let last = self.fills.len().checked_sub(1)?;
        let (low, high) = self.heights;
        let place =
            last as f64 * if high > low { unit((height - low) / (high - low)) } else { 0.5 };
        let [below, above] = [place.floor(), place.ceil()].map(|at| self.fills[at as usize]);
        let Color([red, green, blue, alpha]) = below.mix(above, place.fract(), Space::Srgb);
        let lit = (AMBIENT + (1.0 - AMBIENT) * (0.5 + 0.5 * light).powf(1.5)) as f32;
        Some(Color([red * lit, green * lit, blue * lit, alpha * self.opacity]))
    }

    fn add_stroke(&self, fields: &mut Vec<(Attr, Value)>) {
        if let Some(stroke) = self.stroke {
            fields.push((STROKE, Value::Color(stroke.with_alpha(stroke.alpha() * self.opacity))));
            fields.push((STROKE_WIDTH, self.stroke_width.clone()));
        }
    }
}

fn shapes_of(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    let view = view(this, call.value(0))?;
    let lamp = field(this, call.value(0), "light")?;
    let lamp = vector(this, &lamp)?;
    let things = call.sequence(1)?.values(this)?;
    let held = things.iter().map(|it| field(this, it, "mesh")).collect::<Fallible<Vec<_>>>()?;
    let (mut meshes, mut looks) = (Vec::new(), Vec::new());
    for (thing, mesh) in things.iter().zip(&held) {
        let mesh = mesh.opaque::<Mesh>().ok_or_else(|| call.wrong(1))?;
        this.spend(mesh.points().count() * 5)?;
        meshes.push((mesh, field(this, thing, "share")?.number().unwrap_or(1.0)));
        looks.push(Look::of(this, thing, mesh)?);
    }
    let usual = view.over_the_shoulder();
    let shapes = view.pieces(&meshes).into_iter().filter_map(|piece| {
        let look = &looks[piece.mesh];
        let mut fields = Vec::with_capacity(5);
        look.add_stroke(&mut fields);
        let outline = match piece.form {
            Form::Label => return Some(look.label.clone()),
            Form::Line(points) => {
                look.stroke?;
                fields
                    .extend([LINE_CAP, LINE_JOIN].map(|attr| (attr, Value::Choice(Choice::Round))));
                Outline::polyline(points, false)
            }
            Form::Face { corners, center, normal } => {
                let toward_light = lamp.map_or(usual, |lamp| normalized(minus(lamp, center)));
                let fill = look.fill(center[2], dot(normal, toward_light));
                fill.or(look.stroke)?;
                fields.extend(fill.map(|fill| (FILL, Value::Color(fill))));
                fields.extend(look.stroke.map(|_| (LINE_JOIN, Value::Choice(Choice::Bevel))));
                let is_opaque = fill.is_some_and(|fill| fill.alpha() >= 1.0);
                Outline::polyline(if is_opaque { widened(corners) } else { corners }, true)
            }
        };
        fields.push((DATA, Value::Outline(Arc::new(outline))));
        Some(Value::Object(Store::object(Class(&PATH), call.span(), fields)))
    });
    Ok(Value::sequence(shapes.collect()))
}

/// Each corner moves away from both of its neighbours.
fn widened(corners: [Point; 4]) -> [Point; 4] {
    [0, 1, 2, 3].map(|at| {
        let ways = [1, 3].map(|step| (corners[at] - corners[(at + step) % 4]).normalize());
        ways.into_iter()
            .filter(|way| way.is_finite())
            .fold(corners[at], |all, way| all + way * OVERLAP)
    })
}

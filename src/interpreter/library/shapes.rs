//! Shapes that are made from other shapes.

use std::sync::Arc;

use super::{Builtin, Call, function, gives};
use crate::base::diagnostic::Fallible;
use crate::catalog::BaseType::{self, Shape};
use crate::catalog::signature::{Parameter, Passing, Returns, parameter};
use crate::catalog::{Choice, Class};
use crate::geometry::boolean::{Operation, Region, combine};
use crate::geometry::outline::Outline;
use crate::interpreter::Interpreter;
use crate::scene::attributes::{FILL, FILL_RULE, LINE_JOIN, STROKE, STROKE_WIDTH};
use crate::scene::nodes::path::{DATA, PATH};
use crate::value::{Store, Value, mismatch};

const SHAPES: &[Parameter] = &[
    parameter("first", Shape).several(),
    parameter("more", Shape).several().passed(Passing::Rest),
];
const A_PATH: Returns = gives(BaseType::Class(Class(&PATH)));

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    function("union", SHAPES, A_PATH,
        "A Path around what any of the shapes fills, each where it lies in its parent. It has the paints of the first.",
        "assert(union(Rect { width: 4, height: 4 }, Rect { x: 2, width: 4, height: 4 }).bounds.width == 6)",
        |this, call| combined(this, call, Operation::Union)),
    function("intersection", SHAPES, A_PATH,
        "Likewise, around what all of them fill.",
        "assert(intersection(Rect { width: 4, height: 4 }, Rect { x: 2, width: 4, height: 4 }).length == 12)",
        |this, call| combined(this, call, Operation::Intersection)),
    function("difference", SHAPES, A_PATH,
        "Likewise, around what the first fills and no other does.",
        "show(difference(Circle { radius: 40, fill: gold }, Circle { x: 20, radius: 34 }))",
        |this, call| combined(this, call, Operation::Difference)),
    function("exclusion", SHAPES, A_PATH,
        "Likewise, around what an odd number of them fill.",
        "show(exclusion(Circle { radius: 40, fill: teal }, Circle { x: 30, radius: 40 }))",
        |this, call| combined(this, call, Operation::Xor)),
];

fn combined(this: &mut Interpreter, call: &Call, operation: Operation) -> Fallible<Value> {
    let mut regions = Vec::new();
    let mut fields = Vec::new();
    for (index, argument) in call.arguments.values.iter().enumerate() {
        for shape in argument.things(this)? {
            if !shape.is(Shape) {
                let what = format!("each item of {}", call.signature.argument_name(index));
                return Err(call.placed(index, mismatch(&what, Shape.one(), &shape)));
            }
            let mut even_odd = false;
            if let Some(node) = shape.object() {
                even_odd = matches!(node.get(FILL_RULE, this)?, Value::Choice(Choice::EvenOdd));
                let paints = [FILL, STROKE, STROKE_WIDTH, LINE_JOIN];
                for attr in paints.into_iter().filter(|attr| regions.is_empty() && node.has(attr)) {
                    fields.push((attr, node.get(attr, this)?));
                }
            }
            regions.push(Region { path: shape.outline(this)?.path.clone(), even_odd });
        }
    }
    let segments: usize = regions.iter().map(|it| it.path.elements().len()).sum();
    this.spend(segments.saturating_mul(100 * regions.len() + segments / 8))?;
    let path = combine(&regions, operation)?;
    fields.push((DATA, Value::Outline(Arc::new(Outline::new(path, None)))));
    Ok(Value::Object(Store::object(Class(&PATH), call.span(), fields)))
}

//! In `bind if (on) 40 else 0 tween LINEAR dur 1s`, the `tween` and the `dur` belong to the whole `if`.
//! Only at the `dur` is it known that the bind is eased, so the tree is mended afterwards.

use super::ast::{NodeId, Syntax, Tree};
use crate::base::source::Span;

/// `bound` follows a `bind`. Gives what should stand in its place.
pub fn regroup(tree: &mut Tree, bound: NodeId) -> NodeId {
    let mut conditionals = Vec::new();
    let mut last = bound;
    while let Some(&mut body) = last_body(&mut tree[last].syntax) {
        // Else the body is in parentheses.
        if tree[body].span.end != tree[last].span.end {
            return bound;
        }
        conditionals.push(last);
        last = body;
    }
    let (Some(&innermost), Syntax::Dur(timed, length)) = (conditionals.last(), &tree[last].syntax)
    else {
        return bound;
    };
    let (timed, length) = (*timed, *length);
    if tree.contains(bound, |syntax| matches!(syntax, Syntax::Key(..))) {
        return bound;
    }
    let (value, curve) = match tree[timed].syntax {
        Syntax::Tween(value, curve) => (value, Some(curve)),
        _ => (timed, None),
    };
    last_body(&mut tree[innermost].syntax).into_iter().for_each(|body| *body = value);
    let whole = tree[bound].span;
    for conditional in conditionals {
        tree[conditional].span.end = tree[value].span.end;
    }
    let timed = curve.map_or(bound, |curve| {
        tree.add(Syntax::Tween(bound, curve), Span { end: tree[curve].span.end, ..whole })
    });
    tree.add(Syntax::Dur(timed, length), whole)
}

fn last_body(syntax: &mut Syntax) -> Option<&mut NodeId> {
    let Syntax::If(branches, otherwise) = syntax else { return None };
    otherwise.as_mut().or(branches.last_mut().map(|(_, body)| body))
}

//! Finds what is drawn at a point.

use kurbo::{Affine, Point, Shape as _};

use crate::display::{Content, Effect, Item, Shape, Stroke};
use crate::geometry::stroking;

/// The topmost node that is hit and then each of its parents, by `id`, each with the way from its
/// own coordinates to the stage's.
pub fn nodes_at(items: &[Item], point: Point) -> Vec<(u64, Affine)> {
    let mut chain = Vec::new();
    any_hit(items, Affine::IDENTITY, point, &mut chain);
    chain
}

/// The ways to the stage's coordinates from those that the item with this `id` is placed in, and from its own.
pub fn transforms_of(items: &[Item], id: u64) -> Option<(Affine, Affine)> {
    items.iter().find_map(|item| match &item.content {
        _ if item.id == id => Some((Affine::IDENTITY, item.pose.affine())),
        Content::Group(group) => {
            let (parent, own) = transforms_of(&group.items, id)?;
            Some((item.pose.affine() * parent, item.pose.affine() * own))
        }
        _ => None,
    })
}

fn any_hit(
    items: &[Item],
    transform: Affine,
    point: Point,
    chain: &mut Vec<(u64, Affine)>,
) -> bool {
    items.iter().rev().any(|item| {
        let transform = transform * item.pose.affine();
        let is_hit = transform.determinant() != 0.0 && hits(&item.content, transform, point, chain);
        if is_hit && item.id != 0 {
            chain.push((item.id, transform));
        }
        is_hit
    })
}

fn hits(
    content: &Content,
    transform: Affine,
    point: Point,
    chain: &mut Vec<(u64, Affine)>,
) -> bool {
    let local = transform.inverse() * point;
    match content {
        Content::Image(image) => image.rect.contains(local),
        Content::Shape(shape) => covers(shape, local),
        Content::Group(group) => {
            let in_clip = group.clip.as_ref().is_none_or(|clip| {
                clip.geometry.contains(clip.pose.affine().inverse() * local, clip.even_odd)
            });
            let in_mask = || {
                group
                    .mask
                    .as_ref()
                    .is_none_or(|mask| any_hit(&mask.items, transform, point, &mut Vec::new()))
            };
            let is_tiled = matches!(group.effect, Some(Effect::Tiles(_)));
            in_clip && in_mask() && (is_tiled || any_hit(&group.items, transform, point, chain))
        }
    }
}

fn covers(shape: &Shape, point: Point) -> bool {
    let bounds = shape.geometry.bounds();
    if shape.is_solid_to_clicks {
        return bounds.contains(point);
    }
    let on_stroke = |stroke: &Stroke| {
        // The gaps between dashes count, or a dashed outline would be hard to hit.
        let solid = stroke.style.clone().with_dashes(0.0, [0.0; 0]);
        bounds.inflate(stroke.reach(), stroke.reach()).contains(point)
            && stroking::expand(&shape.geometry.outline(), &solid, stroke.trim, 0.05)
                .0
                .winding(point)
                != 0
    };
    (shape.fill.is_some() && shape.geometry.contains(point, shape.even_odd))
        || shape.stroke.as_deref().is_some_and(on_stroke)
}

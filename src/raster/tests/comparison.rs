//! Holds the direct path to what vello draws, on random pictures.

use super::allowance::Allowance;
use super::census::Census;
use super::generator::Generator;
use super::{ALMOST_OPAQUE, drawn, drawn_through_vello, took_direct_path};
use crate::display::{Content, Group, Item, Picture};

const PICTURES: u64 = 400;

/// Without a layer, vello clips each draw by itself, which is wrong where several meet the clip's
/// edge (see `edges.rs`). Fading such a group by next to nothing gives it one.
fn give_clips_layers(items: &mut [Item]) {
    for item in items {
        let Content::Group(group) = &mut item.content else { continue };
        if group.clip.is_some() && !is_one_draw(group) {
            item.opacity = item.opacity.min(ALMOST_OPAQUE);
        }
        give_clips_layers(&mut group.items);
    }
}

fn is_one_draw(group: &Group) -> bool {
    let [only] = &group.items[..] else { return false };
    group.effect.is_none()
        && match &only.content {
            Content::Shape(shape) => shape.fill.is_none() || shape.stroke.is_none(),
            Content::Image(..) => true,
            Content::Group(_) => false,
        }
}

fn picture(seed: u64) -> Picture {
    let mut picture = Generator::new(seed).picture();
    give_clips_layers(&mut picture.items);
    picture
}

#[test]
fn the_direct_path_draws_what_vello_draws() {
    let mut generated = Census::default();
    let mut drawn_directly = Census::default();
    let mut compared = 0;
    for seed in 0..PICTURES {
        let picture = picture(seed);
        generated.add(&picture);
        let direct = drawn(&picture);
        if !took_direct_path(&direct) {
            continue;
        }
        drawn_directly.add(&picture);
        compared += 1;
        let vello = drawn_through_vello(&picture);
        let allowance = Allowance::of(&picture);
        for (index, (ours, theirs)) in direct.pixels().iter().zip(vello.pixels()).enumerate() {
            let allowed = allowance.at(index);
            assert!(
                ours == theirs || ours.iter().zip(theirs).all(|(a, b)| a.abs_diff(*b) <= allowed),
                "seed {seed}, pixel {}, {}: {ours:?} is over {allowed} from vello's {theirs:?}",
                index % direct.width,
                index / direct.width
            );
        }
    }
    assert!(generated.has_every_blend_mode());
    drawn_directly.assert_has_every_kind();
    assert!(compared > PICTURES * 8 / 10, "only {compared} pictures took the direct path");
}

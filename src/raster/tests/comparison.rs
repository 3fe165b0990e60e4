//! Holds the direct path to what vello draws, on random pictures.

use super::allowance::Allowance;
use super::census::Census;
use super::generator::Generator;
use super::{drawn, drawn_through_vello, took_direct_path};

const PICTURES: u64 = 400;

#[test]
fn the_direct_path_draws_what_vello_draws() {
    let mut drawn_directly = Census::default();
    let mut compared = 0;
    for seed in 0..PICTURES {
        let picture = Generator::new(seed).picture();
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
    assert!(drawn_directly.has_every_blend_mode());
    drawn_directly.assert_has_every_kind();
    assert!(compared > PICTURES * 8 / 10, "only {compared} pictures took the direct path");
}

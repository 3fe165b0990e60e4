//! How entrances meet exits as a timeline is flattened. An entrance asks for its node to be restored,
//! and that becomes a key only for a target that an exit has left changed.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::track::{Kind, Rank, Stretch};
use super::{Deferred, Key};
use crate::base::time::Time;
use crate::value::{Axis, Place};

#[derive(Default)]
pub struct Exits {
    /// By the serial of each node: when its first exit begins, and its listed order.
    first: FxHashMap<u64, (Time, u32)>,
    /// Those that no exit has been found for yet.
    pub restores: Vec<Restore>,
}

pub struct Restore {
    pub time: Time,
    pub listed: u32,
    pub key: Rc<Key>,
    pub place: Place,
    pub axis: Option<Axis>,
}

impl Exits {
    pub fn note(&mut self, node: u64, begin: Time, listed: u32) {
        let first = self.first.entry(node).or_insert((begin, listed));
        *first = (begin, listed).min(*first);
    }

    pub fn are_none(&self) -> bool {
        self.first.is_empty()
    }

    /// Whether a key that is its target's first shows its first end before its time too.
    pub fn holds_from_start(&self, key: &Key, (begin, _, listed): Rank) -> bool {
        match key.value.opaque() {
            Some(Deferred::From(_)) => true,
            Some(Deferred::Entrance { node, .. }) => {
                let exit = node.and_then(|node| self.first.get(&node));
                exit.is_none_or(|exit| *exit > (begin, listed))
            }
            _ => false,
        }
    }
}

/// The exit that has a target as `restore` comes, among some of its stretches in sweep order.
pub fn exit_before(stretches: &[Stretch], sorted: &[u32], restore: &Restore) -> Option<u32> {
    let rank = (restore.time, false, restore.listed);
    let before = sorted.partition_point(|&index| stretches[index as usize].rank() < rank);
    let last = sorted[before.checked_sub(1)?];
    let stretch = &stretches[last as usize];
    let is_exit = match &stretch.kind {
        Kind::Key { key, .. } => key.is_exit(),
        Kind::Loop { has_exit, .. } => *has_exit && stretch.end <= restore.time,
    };
    is_exit.then_some(last)
}

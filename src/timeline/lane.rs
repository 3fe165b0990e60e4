//! Settles overlap: one sweep turns the stretches of a target into disjoint pieces.

use smallvec::SmallVec;

use super::track::Stretch;
use crate::base::source::Span;
use crate::base::time::Time;

/// From each time on, the stretch that shows. One that has ended holds its last value.
#[derive(Default)]
pub struct Lane(SmallVec<[(Time, u32); 1]>);

impl Lane {
    /// Also tells each of `members` what showed before it, and notes the pairs that overlap.
    pub fn sweep(
        stretches: &mut [Stretch],
        mut members: Vec<u32>,
        overlaps: &mut Vec<(Span, Span)>,
    ) -> Lane {
        members.sort_unstable_by_key(|&index| stretches[index as usize].rank());
        let mut sweep = Sweep::default();
        for index in members {
            let stretch = &stretches[index as usize];
            let begin = stretch.begin;
            let end = stretch.end;
            sweep.advance(begin);
            if let Some(&(_, covering)) = sweep.covering.last() {
                overlaps.push((stretch.span(), stretches[covering as usize].span()));
            }
            stretches[index as usize].before =
                sweep.lane.0.last().map(|&(_, shown)| (shown, begin));
            sweep.show(begin, index);
            sweep.instant = (begin == end).then_some(begin);
            if begin < end {
                sweep.covering.push((end, index));
            }
        }
        sweep.advance(Time::NEVER);
        sweep.lane
    }

    #[inline]
    pub fn at(&self, time: Time) -> Option<u32> {
        let after = self.0.partition_point(|piece| piece.0 <= time);
        Some(self.0[after.checked_sub(1)?].1)
    }

    /// Also gives from when to when that stretch shows.
    pub fn span_at(&self, time: Time) -> (Option<u32>, std::ops::Range<Time>) {
        let after = self.0.partition_point(|piece| piece.0 <= time);
        let shown = after.checked_sub(1).map(|last| self.0[last]);
        let end = self.0.get(after).map_or(Time::NEVER, |next| next.0);
        (shown.map(|(_, index)| index), shown.map_or(Time::ZERO, |(start, _)| start)..end)
    }

    pub fn first(&self) -> Option<(Time, u32)> {
        self.0.first().copied()
    }
}

#[derive(Default)]
struct Sweep {
    lane: Lane,
    /// The stretches that have begun, each with its end. The last one shows.
    covering: Vec<(Time, u32)>,
    /// When the instant that shows now took place.
    instant: Option<Time>,
}

impl Sweep {
    fn show(&mut self, time: Time, index: u32) {
        match self.lane.0.last_mut() {
            Some(last) if last.0 == time => last.1 = index,
            _ => self.lane.0.push((time, index)),
        }
    }

    fn advance(&mut self, until: Time) {
        if let Some(instant) = self.instant.take_if(|instant| *instant < until)
            && let Some(&(_, interrupted)) = self.covering.last()
        {
            self.show(instant + Time::FLICK, interrupted);
        }
        while let Some(&(end, _)) = self.covering.last().filter(|top| top.0 <= until) {
            while self.covering.pop_if(|below| below.0 <= end).is_some() {}
            if let Some(&(_, below)) = self.covering.last() {
                self.show(end, below);
            }
        }
    }
}

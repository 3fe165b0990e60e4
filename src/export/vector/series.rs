//! Values over the moments of an export.

use std::ops::Range;

use super::moments::Moment;

/// Each value, with the moment from which it holds. Never empty.
#[derive(Clone)]
pub struct Series<T>(Vec<(Moment, T)>);

impl<T: PartialEq> Series<T> {
    pub fn new(moment: Moment, value: T) -> Series<T> {
        Series(vec![(moment, value)])
    }

    /// Gives whether that is a change.
    pub fn push(&mut self, moment: Moment, value: T) -> bool {
        let is_change = self.0.last().is_none_or(|(_, last)| *last != value);
        self.0.extend(is_change.then_some((moment, value)));
        is_change
    }

    pub fn first(&self) -> &T {
        &self.0[0].1
    }

    pub fn at(&self, moment: Moment) -> &T {
        &self.0[self.0.partition_point(|(from, _)| *from <= moment).saturating_sub(1)].1
    }

    pub fn values(&self) -> impl Iterator<Item = &T> + Clone {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn is_always(&self, value: &T) -> bool {
        self.0.len() == 1 && self.first() == value
    }

    /// Whether some part of its values is not always the same.
    pub fn varies<P: PartialEq>(&self, part: impl Fn(&T) -> P) -> bool {
        let first = part(self.first());
        self.values().skip(1).any(|value| part(value) != first)
    }

    pub fn most(&self, measure: impl Fn(&T) -> f64) -> f64 {
        self.values().map(measure).fold(0.0, f64::max)
    }

    pub fn map<P: PartialEq>(&self, part: impl Fn(&T) -> P) -> Series<P> {
        self.derived(self.0.iter().map(|(moment, _)| *moment), |_, value| part(value))
    }

    pub fn zip<U: PartialEq, P: PartialEq>(
        &self,
        other: &Series<U>,
        join: impl Fn(&T, &U) -> P,
    ) -> Series<P> {
        let mut moments: Vec<Moment> =
            self.0.iter().map(|run| run.0).chain(other.0.iter().map(|run| run.0)).collect();
        moments.sort();
        self.derived(moments.into_iter(), |moment, value| join(value, other.at(moment)))
    }

    fn derived<P: PartialEq>(
        &self,
        moments: impl Iterator<Item = Moment>,
        value: impl Fn(Moment, &T) -> P,
    ) -> Series<P> {
        let mut series = Series(Vec::new());
        for moment in moments {
            series.push(moment, value(moment, self.at(moment)));
        }
        series
    }

    /// Each value that it has within `range`, and for which part of that.
    pub fn runs(&self, range: Range<Moment>) -> impl Iterator<Item = (Range<Moment>, &T)> {
        let first = self.0.partition_point(|(from, _)| *from <= range.start).saturating_sub(1);
        let runs = (first..self.0.len()).map(move |index| {
            let start = if index == first { range.start } else { self.0[index].0 };
            let end = self.0.get(index + 1).map_or(range.end, |(next, _)| range.end.min(*next));
            (start..end, &self.0[index].1)
        });
        runs.take_while(|(run, _)| !run.is_empty())
    }
}

/// When something is in the picture: rising ranges of moments that do not touch.
#[derive(Clone, Default, PartialEq)]
pub struct Presence(pub Vec<Range<Moment>>);

impl Presence {
    pub fn add(&mut self, moments: Range<Moment>) {
        match self.0.last_mut() {
            Some(last) if last.end >= moments.start => last.end = last.end.max(moments.end),
            _ => self.0.push(moments),
        }
    }

    /// From its first moment to its last.
    pub fn hull(&self) -> Range<Moment> {
        self.0.first().zip(self.0.last()).map_or(0..0, |(first, last)| first.start..last.end)
    }
}

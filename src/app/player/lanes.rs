//! What the timeline has in view, and what lies under a point of it.

use std::ops::Range;

use kurbo::{Point, Rect};

use super::sound::Wave;
use crate::base::time::Time;
use crate::runtime::{Bar, NodeKey, Schedule};

pub const ROW: f64 = 20.0;
const RULER: f64 = 24.0;
const WAVE: f64 = 40.0;
/// Bars that overlap get rows of their own, up to this many for a node.
const MOST_ROWS: usize = 3;
/// How near the pointer must come to the end of a bar, or to an instant.
const REACH: f64 = 4.0;
const NARROWEST_VIEW: f64 = 0.05;

#[derive(Default)]
pub struct Lanes {
    pub schedule: Schedule,
    pub wave: Wave,
    is_surveyed: bool,
    rows: Vec<Row>,
    /// The seconds in view. With none, all are.
    view: Option<Range<f64>>,
    first_row: usize,
    /// The section that the playhead was last in.
    followed: Option<usize>,
    last_place: Time,
    pub chosen: Option<BarId>,
    /// With where its end has been dragged to.
    pub dragged: Option<(BarId, Time)>,
}

pub struct Row {
    pub section: usize,
    /// `None` for the section's heading.
    pub lane: Option<usize>,
    pub is_first: bool,
    pub bars: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BarId {
    pub section: usize,
    pub lane: usize,
    pub index: usize,
}

#[derive(Debug, PartialEq)]
pub enum Hit {
    /// Or any other place that stands for a time alone.
    Ruler,
    Scene(Time),
    Node(Option<NodeKey>),
    Bar(BarId),
    EndOf(BarId),
}

/// Where the timeline is in the window, and which times it spans.
pub struct Sheet {
    pub panel: Rect,
    pub bars: Rect,
    /// Below those. It has no height if there is no sound.
    pub wave: Rect,
    seconds: Range<f64>,
}

impl Sheet {
    fn seconds_a_pixel(&self) -> f64 {
        (self.seconds.end - self.seconds.start) / self.bars.width().max(1.0)
    }

    pub fn x_of(&self, time: Time) -> f64 {
        self.bars.x0 + (time.seconds() - self.seconds.start) / self.seconds_a_pixel()
    }

    fn seconds_at(&self, x: f64) -> f64 {
        self.seconds.start + (x - self.bars.x0) * self.seconds_a_pixel()
    }

    pub fn time_at(&self, x: f64) -> Time {
        Time::from_seconds(self.seconds_at(x).max(0.0)).unwrap_or_default()
    }

    /// A round time, as near as a hand can place it at this zoom.
    pub fn round_time_at(&self, x: f64) -> Time {
        let step = round_step(3.0 * self.seconds_a_pixel()).max(0.001);
        let steps = (self.seconds_at(x).max(0.0) / step).round();
        Time::from_seconds((steps * step * 1000.0).round() / 1000.0).unwrap_or_default()
    }

    /// Each with its seconds, its x, and whether it has a caption.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, f64, bool)> {
        let step = round_step(64.0 * self.seconds_a_pixel()) / 5.0;
        let counts = (self.seconds.start / step - 1e-6).ceil() as i64
            ..=(self.seconds.end / step + 1e-6) as i64;
        counts.map(move |count| {
            let seconds = count as f64 * step;
            (
                seconds,
                (self.bars.x0 + (seconds - self.seconds.start) / self.seconds_a_pixel()).round(),
                count % 5 == 0,
            )
        })
    }

    fn row_count(&self) -> usize {
        (self.bars.height() / ROW).max(1.0) as usize
    }
}

/// The least of 1, 2, 5, 10… that is no less than `least`; of minutes, where it comes to those.
fn round_step(least: f64) -> f64 {
    let unit = if least > 30.0 { 60.0 } else { 1.0 };
    let power = unit * 10_f64.powf((least / unit).log10().floor());
    let steps =
        [1.0, 2.0, 5.0, 10.0].map(|it| it * power).map(|it| if it == 50.0 { 30.0 } else { it });
    steps.into_iter().find(|step| *step >= least).unwrap_or(least)
}

impl Lanes {
    pub fn set_schedule(&mut self, schedule: Schedule) {
        self.rows.clear();
        for (at, section) in schedule.sections.iter().enumerate() {
            let heading = Row { section: at, lane: None, is_first: true, bars: Vec::new() };
            self.rows.extend(section.name.is_some().then_some(heading));
            for (lane, bars) in section.lanes.iter().map(|lane| &lane.bars).enumerate() {
                let row =
                    |(nth, bars)| Row { section: at, lane: Some(lane), is_first: nth == 0, bars };
                self.rows.extend(packed(bars).into_iter().enumerate().map(row));
            }
        }
        self.first_row = self.first_row.min(self.rows.len().saturating_sub(1));
        self.schedule = schedule;
        self.is_surveyed = true;
        (self.chosen, self.dragged) = (None, None);
    }

    pub fn bar(&self, id: BarId) -> &Bar {
        &self.schedule.sections[id.section].lanes[id.lane].bars[id.index]
    }

    pub fn node_of(&self, id: BarId) -> Option<NodeKey> {
        self.schedule.sections[id.section].lanes[id.lane].node.clone()
    }

    /// What to say if there is nothing to show.
    pub fn emptiness(&self) -> Option<&'static str> {
        self.rows.is_empty().then_some(if self.is_surveyed {
            "Nothing is animated yet."
        } else {
            "…"
        })
    }

    pub fn scene_at_the_top(&self) -> Option<&str> {
        let row = self.rows.get(self.first_row).filter(|row| row.lane.is_some())?;
        self.schedule.sections[row.section].name.as_deref()
    }

    pub fn sheet(&self, panel: Rect, length: Time) -> Sheet {
        let names = (0.2 * panel.width()).clamp(60.0, 190.0).round();
        let bars = Rect::new(
            panel.x0 + names,
            panel.y0 + RULER,
            (panel.x1 - 16.0).max(panel.x0 + names + 1.0),
            panel.y1,
        );
        let height = if self.wave.is_empty() { 0.0 } else { WAVE.min(bars.height() / 2.0).round() };
        let wave = Rect { y0: bars.y1 - height, ..bars };
        Sheet {
            panel,
            bars: Rect { y1: wave.y0, ..bars },
            wave,
            seconds: self.view.clone().unwrap_or(0.0..whole(length)),
        }
    }

    pub fn rows_in_sight(&self, sheet: &Sheet) -> impl Iterator<Item = (&Row, Rect)> {
        let bars = sheet.bars;
        let rows = self.rows.iter().skip(self.first_row).take(sheet.row_count() + 1);
        rows.enumerate().map(move |(nth, row)| {
            let y0 = bars.y0 + nth as f64 * ROW;
            (row, Rect { y0, y1: y0 + ROW, ..bars })
        })
    }

    /// Of the scroll bar.
    pub fn thumb(&self, sheet: &Sheet) -> Option<Rect> {
        let hidden = self.rows.len().checked_sub(sheet.row_count()).filter(|hidden| *hidden > 0)?;
        let way = sheet.bars.height() - 8.0;
        let height = (way * sheet.row_count() as f64 / self.rows.len() as f64).max(16.0);
        let top =
            sheet.bars.y0 + 4.0 + (way - height) * (self.first_row as f64 / hidden as f64).min(1.0);
        Some(Rect::new(sheet.panel.x1 - 7.0, top, sheet.panel.x1 - 3.0, top + height).round())
    }

    pub fn hit(&self, sheet: &Sheet, point: Point) -> Hit {
        let under =
            self.rows_in_sight(sheet).find(|(_, band)| (band.y0..band.y1).contains(&point.y));
        let Some((row, _)) = under.filter(|_| point.y < sheet.bars.y1) else { return Hit::Ruler };
        let section = &self.schedule.sections[row.section];
        let lane = match (row.lane, point.x < sheet.bars.x0 - 2.0 * REACH) {
            (None, true) => return Hit::Scene(section.start),
            (None, false) => return Hit::Ruler,
            (Some(lane), true) => return Hit::Node(section.lanes[lane].node.clone()),
            (Some(lane), false) => lane,
        };
        let ids = || row.bars.iter().map(|&index| BarId { section: row.section, lane, index });
        let ends = |id: &BarId| {
            [self.bar(*id).times.start, self.bar(*id).times.end].map(|time| sheet.x_of(time))
        };
        let distance = |id: &BarId| (ends(id)[0] - point.x).max(point.x - ends(id)[1]).max(0.0);
        let end = ids().find(|id| {
            (ends(id)[1] - point.x).abs() <= REACH && ends(id)[1] - ends(id)[0] > 2.0 * REACH
        });
        let nearest = ids()
            .filter(|id| distance(id) <= REACH)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        match (end, nearest) {
            (Some(id), _) => Hit::EndOf(id),
            (_, Some(id)) if self.bar(id).times.is_empty() => Hit::EndOf(id),
            (_, Some(id)) => Hit::Bar(id),
            _ => Hit::Ruler,
        }
    }

    pub fn scroll(&mut self, sheet: &Sheet, rows: isize) {
        let last = self.rows.len().saturating_sub(sheet.row_count());
        self.first_row = self.first_row.saturating_add_signed(rows).min(last);
    }

    /// For a point of the scroll bar.
    pub fn scroll_to(&mut self, sheet: &Sheet, y: f64) {
        self.first_row = 0;
        self.scroll(
            sheet,
            ((y - sheet.bars.y0) / sheet.bars.height() * self.rows.len() as f64) as isize,
        );
    }

    /// The time at `x` stays there.
    pub fn zoom(&mut self, sheet: &Sheet, factor: f64, x: f64, length: Time) {
        let span = sheet.seconds.end - sheet.seconds.start;
        let narrowed = (span / factor).max(NARROWEST_VIEW);
        let fixed = sheet.seconds_at(x.clamp(sheet.bars.x0, sheet.bars.x1));
        self.set_view(fixed - (fixed - sheet.seconds.start) * narrowed / span, narrowed, length);
    }

    pub fn pan(&mut self, sheet: &Sheet, pixels: f64, length: Time) {
        self.set_view(
            sheet.seconds_at(sheet.bars.x0 + pixels),
            sheet.seconds.end - sheet.seconds.start,
            length,
        );
    }

    fn set_view(&mut self, start: f64, span: f64, length: Time) {
        let start = start.min(whole(length) - span).max(0.0);
        self.view = (span < whole(length)).then_some(start..start + span);
    }

    /// Keeps the playhead, and the scene that it has come to, in view. A view that has been moved away
    /// from it stays there, until it `has_jumped`.
    pub fn follow(&mut self, sheet: &Sheet, place: Time, length: Time, has_jumped: bool) {
        let is_in_view =
            |time: Time| (sheet.seconds.start..=sheet.seconds.end).contains(&time.seconds());
        let was_in_view = is_in_view(std::mem::replace(&mut self.last_place, place));
        if !is_in_view(place) && (was_in_view || has_jumped) {
            let span = sheet.seconds.end - sheet.seconds.start;
            self.set_view(place.seconds() - 0.1 * span, span, length);
        }
        let section = self.schedule.sections.iter().rposition(|it| it.start <= place);
        if std::mem::replace(&mut self.followed, section) != section {
            self.bring_into_view(
                sheet,
                self.rows.iter().position(|row| Some(row.section) == section),
                true,
            );
        }
    }

    /// In the scene that is playing, if it is there.
    pub fn reveal(&mut self, sheet: &Sheet, node: &NodeKey) {
        let is_its = |row: &Row| {
            row.lane.is_some_and(|lane| {
                self.schedule.sections[row.section].lanes[lane].node.as_ref() == Some(node)
            })
        };
        let here =
            self.rows.iter().position(|row| Some(row.section) == self.followed && is_its(row));
        self.bring_into_view(sheet, here.or_else(|| self.rows.iter().position(is_its)), false);
    }

    fn bring_into_view(&mut self, sheet: &Sheet, row: Option<usize>, goes_to_the_top: bool) {
        let in_sight = self.first_row..self.first_row + sheet.row_count();
        if let Some(row) = row.filter(|row| goes_to_the_top || !in_sight.contains(row)) {
            self.first_row = row;
            self.scroll(sheet, 0);
        }
    }
}

fn whole(length: Time) -> f64 {
    if length > Time::ZERO { length.seconds() } else { 1.0 }
}

/// The bars of each row. An instant has no length to need room for.
fn packed(bars: &[Bar]) -> Vec<Vec<usize>> {
    let mut rows: Vec<(Time, Vec<usize>)> = Vec::new();
    for (index, bar) in bars.iter().enumerate() {
        let free = rows.iter().position(|(end, _)| *end <= bar.times.start || bar.times.is_empty());
        let soonest =
            || (0..rows.len()).min_by_key(|row| rows[*row].0).filter(|_| rows.len() == MOST_ROWS);
        match free.or_else(soonest) {
            Some(row) => {
                rows[row].0 = rows[row].0.max(bar.times.end);
                rows[row].1.push(index);
            }
            None => rows.push((bar.times.end, vec![index])),
        }
    }
    let instants_on_top = |(_, mut row): (Time, Vec<usize>)| {
        row.sort_by_key(|index| bars[*index].times.is_empty());
        row
    };
    rows.into_iter().map(instants_on_top).collect()
}

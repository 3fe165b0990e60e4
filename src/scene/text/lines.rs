//! Breaks text into lines, and places each cluster.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use kurbo::{Affine, BezPath, Rect, Vec2};
use unicode_bidi::BidiInfo;

use super::fonts::Style;
use super::shaping::{Shaped, Shaper};
use crate::catalog::Choice;
use crate::geometry::outline::Outline;

/// All that a layout is made from.
#[derive(Clone, PartialEq)]
pub struct Setting {
    pub text: Rc<str>,
    pub font: Option<Rc<str>>,
    pub style: Style,
    pub size: f64,
    pub align: Choice,
    pub valign: Choice,
    pub max_width: f64,
    pub line_height: f64,
    pub letter_spacing: f64,
    pub tabular: bool,
}

pub struct TextLayout {
    pub setting: Setting,
    /// In the order of the text.
    pub clusters: Vec<Cluster>,
    /// From the first line's ascent to the last one's descent, as wide as the widest line.
    pub bounds: Rect,
    whole: OnceCell<Arc<Outline>>,
}

pub struct Cluster {
    pub range: Range<usize>,
    /// Its advance, by the font's ascent and descent.
    pub cell: Rect,
    path: BezPath,
    outline: OnceCell<Arc<Outline>>,
}

impl Cluster {
    pub fn outline(&self) -> Arc<Outline> {
        self.outline.get_or_init(|| outline_of(std::slice::from_ref(self))).clone()
    }
}

impl TextLayout {
    pub fn new(setting: Setting, shaper: &mut Shaper) -> TextLayout {
        let size = setting.size;
        let face = shaper.face.clone();
        let mut clusters = Vec::new();
        let mut across = (0.0, 0.0);
        let mut lines = 0;
        let mut offset = 0;
        for paragraph in setting.text.split('\n') {
            let shaped = shaper.shape(paragraph.trim_end_matches('\r'));
            for line in break_lines(paragraph, &shaped, &setting) {
                let line = &shaped[line];
                let baseline = f64::from(lines) * setting.line_height * size;
                let (lefts, width) = place_line(paragraph, line, &setting);
                let left = -width
                    * match setting.align {
                        Choice::Center => 0.5,
                        Choice::Right => 1.0,
                        _ => 0.0,
                    };
                across = (left.min(across.0), (left + width).max(across.1));
                lines += 1;
                clusters.extend(line.iter().zip(lefts).map(|(shaped, x)| {
                    Cluster {
                        range: offset + shaped.range.start..offset + shaped.range.end,
                        cell: Rect::new(0.0, -face.ascent, shaped.advance, face.descent)
                            .scale_from_origin(size)
                            + Vec2::new(left + x, baseline),
                        path: Affine::scale(size).then_translate(Vec2::new(left + x, baseline))
                            * &shaped.path,
                        outline: OnceCell::new(),
                    }
                }));
            }
            offset += paragraph.len() + 1;
        }
        let last_baseline = f64::from(lines - 1) * setting.line_height * size;
        let bounds =
            Rect::new(across.0, -face.ascent * size, across.1, last_baseline + face.descent * size)
                .abs();
        let shift = Vec2::new(
            0.0,
            match setting.valign {
                Choice::Top => -bounds.y0,
                Choice::Bottom => -bounds.y1,
                // The eye centres on the capitals, and not on the room kept for accents and tails.
                Choice::Center | Choice::Middle => (face.cap_height * size - last_baseline) / 2.0,
                _ => 0.0,
            },
        );
        for cluster in &mut clusters {
            cluster.cell = cluster.cell + shift;
            cluster.path.apply_affine(Affine::translate(shift));
        }
        TextLayout { setting, clusters, bounds: bounds + shift, whole: OnceCell::new() }
    }

    pub fn whole(&self) -> Arc<Outline> {
        self.whole.get_or_init(|| self.first(self.clusters.len())).clone()
    }

    /// So many clusters as one outline.
    pub fn first(&self, count: usize) -> Arc<Outline> {
        outline_of(&self.clusters[..count])
    }
}

fn outline_of(clusters: &[Cluster]) -> Arc<Outline> {
    let path = clusters.iter().flat_map(|cluster| cluster.path.iter()).collect();
    let letters = clusters.iter().map(|cluster| cluster.path.elements().len()).collect();
    Arc::new(Outline { letters, ..Outline::new(path, None) })
}

fn is_space(paragraph: &str, cluster: &Shaped) -> bool {
    paragraph[cluster.range.clone()].chars().all(char::is_whitespace)
}

/// The room before each cluster. As in browsers, a word of a cursive script gets none inside it,
/// also between letters that happen not to join.
fn gaps<'a>(clusters: impl IntoIterator<Item = &'a Shaped>, letter_spacing: f64) -> Vec<f64> {
    let mut previous: Option<&Shaped> = None;
    let gap = |cluster: &'a Shaped| {
        let is_spaced = !cluster.is_unseen()
            && previous.replace(cluster).is_some_and(|it| !(it.is_cursive && cluster.is_cursive));
        if is_spaced { letter_spacing } else { 0.0 }
    };
    clusters.into_iter().map(gap).collect()
}

/// Which clusters each line has. A word that is too long for any line is broken where it must be.
fn break_lines(paragraph: &str, clusters: &[Shaped], setting: &Setting) -> Vec<Range<usize>> {
    let chances: Vec<usize> = unicode_linebreak::linebreaks(paragraph).map(|(at, _)| at).collect();
    let gaps = gaps(clusters, setting.letter_spacing);
    let step = |index: usize| gaps[index] + clusters[index].advance * setting.size;
    let mut lines = Vec::new();
    let mut start = 0;
    let mut last_chance = 0;
    let mut width = 0.0;
    for (index, cluster) in clusters.iter().enumerate() {
        if chances.binary_search(&cluster.range.start).is_ok() {
            last_chance = index;
        }
        while index > start
            && width + step(index) - gaps[start] > setting.max_width + 1e-9
            && !is_space(paragraph, cluster)
        {
            let end = if last_chance > start { last_chance } else { index };
            lines.push(start..end);
            start = end;
            width = (end..index).map(step).sum();
        }
        width += step(index);
    }
    lines.push(start..clusters.len());
    lines
}

/// The left edge of each cluster, and the width of the line. Spaces at a break take no room.
fn place_line(paragraph: &str, line: &[Shaped], setting: &Setting) -> (Vec<f64>, f64) {
    let is_broken =
        line.last().is_some_and(|last| last.range.end < paragraph.trim_end_matches('\r').len());
    let hanging =
        line.iter().rev().take_while(|cluster| is_broken && is_space(paragraph, cluster)).count();
    let levels: Vec<_> = line[..line.len() - hanging].iter().map(|cluster| cluster.level).collect();
    let mut lefts = vec![0.0; levels.len()];
    let mut width = 0.0;
    let order = BidiInfo::reorder_visual(&levels);
    let gaps = gaps(order.iter().map(|&index| &line[index]), setting.letter_spacing);
    for (index, gap) in order.into_iter().zip(gaps) {
        lefts[index] = width + gap;
        width = lefts[index] + line[index].advance * setting.size;
    }
    lefts.resize(line.len(), width);
    (lefts, width)
}

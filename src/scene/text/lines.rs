//! Breaks prose into lines, and places each cluster.

use std::ops::Range;
use std::rc::Rc;

use kurbo::{Rect, Vec2};
use unicode_bidi::BidiInfo;

use super::shaping::{Shaped, Shaper, Voice};
use super::typeset::{Form, Glyph, Line, Tint, Typeset};
use crate::catalog::Choice;

/// How a text's lines are set.
#[derive(Clone, Copy, PartialEq)]
pub struct Setting {
    pub align: Choice,
    pub valign: Choice,
    pub max_width: f64,
    pub max_lines: Option<usize>,
    pub line_height: f64,
    pub letter_spacing: f64,
}

/// What a stretch of text gets after it has been shaped, and so cannot change its kerning or ligatures.
pub struct Finish {
    pub end: usize,
    pub tint: Tint,
    pub is_underlined: bool,
}

struct Paragraph<'a> {
    text: &'a str,
    offset: usize,
    clusters: Vec<Shaped>,
    /// Where a line may begin.
    chances: Vec<usize>,
}

/// How far a line's letters, and the room that it takes, reach above and below its baseline.
#[derive(Clone, Copy)]
struct Heights {
    ascent: f64,
    descent: f64,
    above: f64,
    below: f64,
}

impl Heights {
    fn of(voice: &Voice, fit: f64, line_height: f64) -> Heights {
        let size = voice.size * fit;
        let (ascent, descent) = (voice.ascent() * size, voice.descent() * size);
        let leading = match voice.inline {
            Some(_) => INLINE_CLEARANCE * size,
            None => (line_height * size - ascent - descent) / 2.0,
        };
        Heights { ascent, descent, above: ascent + leading, below: descent + leading }
    }

    fn max(self, other: Heights) -> Heights {
        Heights {
            ascent: self.ascent.max(other.ascent),
            descent: self.descent.max(other.descent),
            above: self.above.max(other.above),
            below: self.below.max(other.below),
        }
    }
}

/// In ems, between a formula and the next line.
const INLINE_CLEARANCE: f64 = 0.08;

/// `base` is the voice of the Text itself, which every line has room for.
pub fn typeset(
    text: Rc<str>,
    base: &Voice,
    finishes: &[Finish],
    mut setting: Setting,
    shaper: &mut Shaper,
) -> Typeset {
    let mut offset = 0;
    let paragraphs = text.split('\n').map(|written| {
        let text = written.trim_end_matches('\r');
        let start = offset;
        offset += written.len() + 1;
        let chances = unicode_linebreak::linebreaks(text).map(|(at, _)| at).collect();
        Paragraph { text, offset: start, clusters: shaper.shape(text, start), chances }
    });
    let paragraphs: Vec<Paragraph> = paragraphs.collect();
    let voices = shaper.voices;
    let fit = fit(&paragraphs, voices, &setting);
    setting.max_width /= fit;
    let usual = Heights::of(base, fit, setting.line_height);
    let mut typeset = Typeset { text: text.clone(), ..Typeset::default() };
    let cuts: Vec<usize> = finishes.iter().map(|finish| finish.end).collect();
    let mut baseline = 0.0;
    // What taller letters have added to the usual distance between lines.
    let mut extra = 0.0;
    for paragraph in &paragraphs {
        for range in break_lines(paragraph, voices, &setting) {
            let line = &paragraph.clusters[range];
            let heights =
                line.iter().map(|it| Heights::of(&voices[it.voice], fit, setting.line_height));
            let heights = heights.fold(usual, Heights::max);
            let count = typeset.lines.len();
            extra += if count > 0 { heights.above - usual.above } else { 0.0 };
            baseline = count as f64 * setting.line_height * base.size * fit + extra;
            extra += heights.below - usual.below;
            let (lefts, width) = place_line(paragraph, line, voices, &setting);
            let left = -width * share_before(setting.align);
            for (cluster, x) in line.iter().zip(lefts) {
                let voice = &voices[cluster.voice];
                let origin = Vec2::new((left + x) * fit, baseline);
                let first = typeset.letters.len();
                cluster.placed(voice, paragraph.offset, origin, voice.size * fit).split(
                    &text,
                    &cuts,
                    &mut typeset.letters,
                );
                for glyph in &mut typeset.letters[first..] {
                    let Some(finish) =
                        finishes.get(cuts.partition_point(|end| *end <= glyph.range.start))
                    else {
                        continue;
                    };
                    glyph.tint = finish.tint;
                    typeset.ornaments.extend(
                        (finish.is_underlined && x < width)
                            .then(|| underline(glyph, voice, setting.letter_spacing * fit)),
                    );
                }
            }
            let start = paragraph.offset + line.first().map_or(0, |first| first.range.start);
            typeset.lines.push(Line {
                range: start..paragraph.offset + line.last().map_or(0, |last| last.range.end),
                cell: Rect::new(
                    left * fit,
                    baseline - heights.ascent,
                    (left + width) * fit,
                    baseline + heights.descent,
                ),
            });
        }
    }
    let across = typeset.lines.iter().fold((0.0, 0.0), |(left, right): (f64, f64), line| {
        (left.min(line.cell.x0), right.max(line.cell.x1))
    });
    if let (Some(first), Some(last)) = (typeset.lines.first(), typeset.lines.last()) {
        typeset.bounds = Rect::new(across.0, first.cell.y0, across.1, last.cell.y1).abs();
    }
    // The eye centres on the capitals, and not on the room kept for accents and tails.
    let middle = (baseline - base.face.cap_height * base.size * fit) / 2.0;
    typeset.shift(Vec2::new(0.0, -anchor_height(setting.valign, typeset.bounds, middle)));
    typeset
}

/// How much of a line lies to the left of `x`.
pub fn share_before(align: Choice) -> f64 {
    match align {
        Choice::Center => 0.5,
        Choice::Right => 1.0,
        _ => 0.0,
    }
}

/// The height that `valign` puts at `y`, where the first baseline is 0.
pub fn anchor_height(valign: Choice, bounds: Rect, middle: f64) -> f64 {
    match valign {
        Choice::Top => bounds.y0,
        Choice::Bottom => bounds.y1,
        Choice::Center | Choice::Middle => middle,
        _ => 0.0,
    }
}

fn underline(glyph: &Glyph, voice: &Voice, letter_spacing: f64) -> Glyph {
    let (top, thickness) = voice.face.underline;
    let across = |x: f64| (x - glyph.origin.x) / glyph.size.max(f64::MIN_POSITIVE);
    let extent = glyph.cell.inflate(letter_spacing / 2.0, 0.0);
    let form = Form::of_rect(Rect::new(across(extent.x0), top, across(extent.x1), top + thickness));
    Glyph { form, ..glyph.clone() }
}

/// The largest share of its size at which it keeps to `max_lines`, with no word broken.
fn fit(paragraphs: &[Paragraph], voices: &[Voice], setting: &Setting) -> f64 {
    let Some(most) = setting.max_lines.filter(|_| setting.max_width > 0.0) else { return 1.0 };
    let fits = |share: f64| {
        let setting = Setting { max_width: setting.max_width / share, ..*setting };
        let mut count = 0;
        let is_whole = paragraphs.iter().all(|paragraph| {
            let lines = break_lines(paragraph, voices, &setting);
            count += lines.len();
            let starts = lines[1..].iter().map(|line| paragraph.clusters[line.start].range.start);
            starts.into_iter().all(|start| paragraph.chances.binary_search(&start).is_ok())
        });
        is_whole && count <= most.max(paragraphs.len())
    };
    if fits(1.0) {
        return 1.0;
    }
    let (mut small, mut large) = (1e-6, 1.0);
    for _ in 0..24 {
        let share = (small + large) / 2.0;
        *(if fits(share) { &mut small } else { &mut large }) = share;
    }
    small
}

fn is_space(paragraph: &Paragraph, cluster: &Shaped) -> bool {
    paragraph.text[cluster.range.clone()].chars().all(char::is_whitespace)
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
fn break_lines(paragraph: &Paragraph, voices: &[Voice], setting: &Setting) -> Vec<Range<usize>> {
    let clusters = &paragraph.clusters;
    let gaps = gaps(clusters, setting.letter_spacing);
    let step = |index: usize| gaps[index] + clusters[index].width(voices);
    let mut lines = Vec::new();
    let mut start = 0;
    let mut last_chance = 0;
    let mut width = 0.0;
    for (index, cluster) in clusters.iter().enumerate() {
        if paragraph.chances.binary_search(&cluster.range.start).is_ok() {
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
fn place_line(
    paragraph: &Paragraph,
    line: &[Shaped],
    voices: &[Voice],
    setting: &Setting,
) -> (Vec<f64>, f64) {
    let is_broken = line.last().is_some_and(|last| last.range.end < paragraph.text.len());
    let hanging =
        line.iter().rev().take_while(|cluster| is_broken && is_space(paragraph, cluster)).count();
    let levels: Vec<_> = line[..line.len() - hanging].iter().map(|cluster| cluster.level).collect();
    let mut lefts = vec![0.0; levels.len()];
    let mut width = 0.0;
    let order = BidiInfo::reorder_visual(&levels);
    let gaps = gaps(order.iter().map(|&index| &line[index]), setting.letter_spacing);
    for (index, gap) in order.into_iter().zip(gaps) {
        lefts[index] = width + gap;
        width = lefts[index] + line[index].width(voices);
    }
    lefts.resize(line.len(), width);
    (lefts, width)
}

//! From a paragraph to clusters: the smallest pieces that can move or appear by themselves.

use std::ops::Range;
use std::rc::Rc;

use harfrust::{Buffer, Direction, Feature, ShapeOptions, ShaperFont, Tag};
use kurbo::{BezPath, Rect, Vec2};
use smallvec::SmallVec;
use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_script::{Script, UnicodeScript};
use unicode_segmentation::UnicodeSegmentation;

use super::emoji;
use super::face::{Face, PlacedGlyph};
use super::fonts::{Fonts, Style};
use super::typeset::{Form, Glyph, Inset, Tint};

/// What stands in the text for a formula.
pub const INLINE: char = '\u{fffc}';

/// The font of a stretch of text.
#[derive(Clone)]
pub struct Voice {
    /// Where that ends in the whole text.
    pub end: usize,
    pub face: Rc<Face>,
    pub style: Style,
    pub size: f64,
    pub inline: Option<Inline>,
}

/// A formula in a paragraph.
#[derive(Clone, PartialEq)]
pub struct Inline {
    /// Its place in the `text`.
    pub index: usize,
    pub tex: Rc<str>,
    /// In ems.
    pub frame: Rect,
}

impl Voice {
    pub fn throughout(face: Rc<Face>, style: Style, size: f64) -> Voice {
        Voice { end: usize::MAX, face, style, size, inline: None }
    }

    pub fn ascent(&self) -> f64 {
        self.inline.as_ref().map_or(self.face.ascent, |it| -it.frame.y0)
    }

    pub fn descent(&self) -> f64 {
        self.inline.as_ref().map_or(self.face.descent, |it| it.frame.y1)
    }
}

/// Its lengths are in ems.
#[derive(Clone)]
pub struct Shaped {
    /// In the paragraph.
    pub range: Range<usize>,
    pub voice: usize,
    pub level: Level,
    pub advance: f64,
    pub form: Rc<Form>,
    /// How far right of its cell's edge the form's origin is.
    pub indent: f64,
    /// Whether it is a letter of a script whose letters join.
    pub is_cursive: bool,
}

impl Shaped {
    /// Such as a soft hyphen, or a mark of direction.
    pub fn is_unseen(&self) -> bool {
        self.advance == 0.0 && self.form.outline.path.is_empty()
    }

    pub fn width(&self, voices: &[Voice]) -> f64 {
        self.advance * voices[self.voice].size
    }

    /// With the left end of its baseline at `at`. Its paragraph begins at `offset`.
    pub fn placed(&self, voice: &Voice, offset: usize, at: Vec2, size: f64) -> Glyph {
        Glyph {
            range: offset + self.range.start..offset + self.range.end,
            cell: Rect::new(0.0, -voice.ascent(), self.advance, voice.descent())
                .scale_from_origin(size)
                + at,
            form: self.form.clone(),
            origin: at + Vec2::new(self.indent * size, 0.0),
            size,
            tint: Tint::Host,
            line: 0,
            is_right_to_left: self.level.is_rtl(),
        }
    }
}

pub struct Shaper<'a> {
    fonts: &'a Fonts,
    /// In order, and to the end of the text.
    pub voices: &'a [Voice],
    tabular: bool,
    /// The letters that no font has.
    pub missing: Vec<char>,
    /// A voice whose face has a glyph of the text that cannot be read.
    pub damaged: Option<usize>,
}

struct TextRun {
    range: Range<usize>,
    voice: usize,
    level: Level,
    script: Script,
    face: Rc<Face>,
}

impl<'a> Shaper<'a> {
    pub fn new(fonts: &'a Fonts, voices: &'a [Voice], tabular: bool) -> Self {
        Shaper { fonts, voices, tabular, missing: Vec::new(), damaged: None }
    }

    /// In the order of the text, in which the paragraph begins at `offset`.
    pub fn shape(&mut self, paragraph: &str, offset: usize) -> Vec<Shaped> {
        let mut clusters = Vec::new();
        for run in self.runs(paragraph, offset) {
            let mut shaped = self.shape_run(paragraph, &run);
            if self.tabular {
                self.even_out_digits(paragraph, run.voice, &mut shaped);
            }
            clusters.append(&mut shaped);
        }
        clusters
    }

    /// Stretches of one direction, script and font.
    fn runs(&mut self, paragraph: &str, offset: usize) -> Vec<TextRun> {
        let levels = ParagraphBidiInfo::new(paragraph, None).levels;
        let graphemes = (!paragraph.is_ascii()).then(|| paragraph.grapheme_indices(true));
        let mut emoji =
            graphemes.into_iter().flatten().filter(|(_, it)| emoji::is_emoji(it)).peekable();
        let mut runs = Vec::<TextRun>::new();
        let mut end_of_emoji = 0;
        for (at, letter) in paragraph.char_indices() {
            let level = levels[at];
            let script = letter.script();
            let end = at + letter.len_utf8();
            let voice = self.voices.partition_point(|voice| voice.end <= offset + at);
            let previous = runs.last().map(|run| &run.face);
            let face = if let Some((_, grapheme)) = emoji.next_if(|(start, _)| *start == at)
                && let Some(face) = self.emoji_face(letter, voice)
            {
                end_of_emoji = at + grapheme.len();
                face
            } else if let Some(face) = previous.filter(|_| at < end_of_emoji) {
                face.clone()
            } else {
                self.face_for(letter, voice, previous)
            };
            let is_neutral =
                |script| matches!(script, Script::Common | Script::Inherited | Script::Unknown);
            match runs.last_mut() {
                Some(run)
                    if run.level == level
                        && run.voice == voice
                        && Rc::ptr_eq(&run.face, &face)
                        && (is_neutral(script)
                            || is_neutral(run.script)
                            || run.script == script) =>
                {
                    run.range.end = end;
                    run.script = if is_neutral(script) { run.script } else { script };
                }
                _ => runs.push(TextRun { range: at..end, voice, level, script, face }),
            }
        }
        runs
    }

    /// A font for emoji that a script has chosen draws them itself.
    fn emoji_face(&self, letter: char, voice: usize) -> Option<Rc<Face>> {
        let own = &self.voices[voice].face;
        match own.has(letter) && own.is_for_emoji() {
            true => Some(own.clone()),
            false => self.fonts.emoji().filter(|face| face.has(letter)),
        }
    }

    fn face_for(&mut self, letter: char, voice: usize, previous: Option<&Rc<Face>>) -> Rc<Face> {
        let Voice { face, style, inline, .. } = &self.voices[voice];
        let is_unseen = letter.is_whitespace()
            || letter.is_control()
            || matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}');
        match previous {
            // A mark must be shaped with its letter.
            Some(previous)
                if letter.script() == Script::Inherited && (is_unseen || previous.has(letter)) =>
            {
                previous.clone()
            }
            _ if is_unseen || inline.is_some() || face.has(letter) => face.clone(),
            _ => self.fonts.fallback(letter, *style).unwrap_or_else(|| {
                self.missing.push(letter);
                face.clone()
            }),
        }
    }

    fn shape_run(&mut self, paragraph: &str, run: &TextRun) -> Vec<Shaped> {
        let cluster = |start: usize, advance, form| Shaped {
            range: start..run.range.end,
            voice: run.voice,
            level: run.level,
            advance,
            form,
            indent: 0.0,
            is_cursive: paragraph[start..].starts_with(is_cursive),
        };
        if let Some(Inline { index, tex, frame }) = self.voices[run.voice].inline.clone() {
            let form = Form::new(BezPath::new(), Some(Inset::Node { index, tex }));
            return vec![Shaped {
                indent: -frame.x0,
                ..cluster(run.range.start, frame.width(), form)
            }];
        }
        let mut buffer = Buffer::new();
        for (at, letter) in paragraph[run.range.clone()].char_indices() {
            buffer.push(
                if letter.is_control() { ' ' } else { letter }.into(),
                (run.range.start + at) as u32,
            );
        }
        buffer.set_pre_context(&paragraph[..run.range.start]);
        buffer.set_post_context(&paragraph[run.range.end..]);
        buffer.set_direction(if run.level.is_rtl() {
            Direction::RightToLeft
        } else {
            Direction::LeftToRight
        });
        buffer.guess_segment_properties();
        let features = [Feature::new(Tag::new(b"tnum"), self.tabular.into(), ..)];
        if harfrust::shape(
            &ShaperFont::new(&run.face.shaper),
            &mut buffer,
            ShapeOptions::new().features(&features),
        )
        .is_err()
        {
            return Vec::new();
        }
        let mut clusters: Vec<Shaped> = Vec::new();
        let mut places = buffer.glyph_positions().iter();
        for glyphs in buffer.glyph_infos().chunk_by(|a, b| a.cluster == b.cluster) {
            let start = glyphs[0].cluster as usize;
            let mut advance = 0;
            let mut placed = SmallVec::new();
            for (glyph, place) in glyphs.iter().zip(places.by_ref()) {
                placed.push(PlacedGlyph {
                    id: glyph.glyph_id,
                    x: advance + place.x_offset,
                    y: place.y_offset,
                });
                advance += place.x_advance;
            }
            let form = run.face.form(placed).unwrap_or_else(|| {
                let is_own = Rc::ptr_eq(&run.face, &self.voices[run.voice].face);
                self.damaged = self.damaged.or(is_own.then_some(run.voice));
                Rc::default()
            });
            let spaces = if paragraph[start..].starts_with('\t') { 4.0 } else { 1.0 };
            clusters.push(cluster(
                start,
                f64::from(advance) / run.face.units_per_em * spaces,
                form,
            ));
        }
        clusters.sort_by_key(|cluster| cluster.range.start);
        clusters.iter_mut().rev().fold(run.range.end, |end, cluster| {
            cluster.range.end = end;
            cluster.range.start
        });
        clusters
    }

    /// For fonts that have no tabular figures, or that kern them.
    fn even_out_digits(&mut self, paragraph: &str, voice: usize, clusters: &mut [Shaped]) {
        let digits = "0 1 2 3 4 5 6 7 8 9";
        let all = self.shape_run(
            digits,
            &TextRun {
                range: 0..digits.len(),
                voice,
                level: Level::ltr(),
                script: Script::Common,
                face: self.voices[voice].face.clone(),
            },
        );
        let widest = all.iter().map(|digit| digit.advance).fold(0.0, f64::max);
        for cluster in clusters {
            if let [digit @ b'0'..=b'9'] = paragraph.as_bytes()[cluster.range.clone()] {
                let own =
                    all.get(2 * usize::from(digit - b'0')).map_or(widest, |alone| alone.advance);
                cluster.indent = (widest - own) / 2.0;
                cluster.advance = widest;
            }
        }
    }
}

fn is_cursive(letter: char) -> bool {
    use Script::*;
    const TATWEEL: char = '\u{640}';
    let script_joins = matches!(
        letter.script(),
        Arabic
            | Syriac
            | Nko
            | Mandaic
            | Mongolian
            | Phags_Pa
            | Adlam
            | Hanifi_Rohingya
            | Manichaean
            | Psalter_Pahlavi
            | Sogdian
            | Old_Uyghur
            | Chorasmian
    );
    letter == TATWEEL || (script_joins && letter.is_alphabetic())
}

//! From a paragraph to clusters: the smallest pieces that can move or appear by themselves.

use std::ops::Range;
use std::rc::Rc;

use harfrust::{Buffer, Direction, Feature, ShapeOptions, ShaperFont, Tag};
use kurbo::{Affine, BezPath};
use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_script::{Script, UnicodeScript};

use super::face::Face;
use super::fonts::{Fonts, Style};

/// Its lengths are in ems.
pub struct Shaped {
    /// In the paragraph.
    pub range: Range<usize>,
    pub level: Level,
    pub advance: f64,
    pub path: BezPath,
    /// Whether it is a letter of a script whose letters join.
    pub is_cursive: bool,
}

impl Shaped {
    /// Such as a soft hyphen, or a mark of direction.
    pub fn is_unseen(&self) -> bool {
        self.advance == 0.0 && self.path.is_empty()
    }
}

pub struct Shaper<'a> {
    pub fonts: &'a Fonts,
    pub face: &'a Rc<Face>,
    pub style: Style,
    pub tabular: bool,
    /// The letters that no font has.
    pub missing: Vec<char>,
    /// Whether `face` has a glyph of the text that cannot be read.
    pub met_damage: bool,
}

struct TextRun {
    range: Range<usize>,
    level: Level,
    script: Script,
    face: Rc<Face>,
}

impl<'a> Shaper<'a> {
    pub fn new(fonts: &'a Fonts, face: &'a Rc<Face>, style: Style, tabular: bool) -> Self {
        Shaper { fonts, face, style, tabular, missing: Vec::new(), met_damage: false }
    }

    /// In the order of the text.
    pub fn shape(&mut self, paragraph: &str) -> Vec<Shaped> {
        let mut clusters: Vec<Shaped> =
            self.runs(paragraph).iter().flat_map(|run| self.shape_run(paragraph, run)).collect();
        if self.tabular {
            self.even_out_digits(paragraph, &mut clusters);
        }
        clusters
    }

    /// Stretches of one direction, script and font.
    fn runs(&mut self, paragraph: &str) -> Vec<TextRun> {
        let levels = ParagraphBidiInfo::new(paragraph, None).levels;
        let mut runs = Vec::<TextRun>::new();
        for (at, letter) in paragraph.char_indices() {
            let level = levels[at];
            let script = letter.script();
            let end = at + letter.len_utf8();
            let face = self.face_for(letter, runs.last().map(|run| &run.face));
            let is_neutral =
                |script| matches!(script, Script::Common | Script::Inherited | Script::Unknown);
            match runs.last_mut() {
                Some(run)
                    if run.level == level
                        && Rc::ptr_eq(&run.face, &face)
                        && (is_neutral(script)
                            || is_neutral(run.script)
                            || run.script == script) =>
                {
                    run.range.end = end;
                    run.script = if is_neutral(script) { run.script } else { script };
                }
                _ => runs.push(TextRun { range: at..end, level, script, face }),
            }
        }
        runs
    }

    fn face_for(&mut self, letter: char, previous: Option<&Rc<Face>>) -> Rc<Face> {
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
            _ if is_unseen || self.face.has(letter) => self.face.clone(),
            _ => self.fonts.fallback(letter, self.style).unwrap_or_else(|| {
                self.missing.push(letter);
                self.face.clone()
            }),
        }
    }

    fn shape_run(&mut self, paragraph: &str, run: &TextRun) -> Vec<Shaped> {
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
        let ems = |units: i32| f64::from(units) / run.face.units_per_em;
        let mut clusters: Vec<Shaped> = Vec::new();
        for (glyph, place) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            let start = glyph.cluster as usize;
            if clusters.last().is_none_or(|last| last.range.start != start) {
                clusters.push(Shaped {
                    range: start..start,
                    level: run.level,
                    advance: 0.0,
                    path: BezPath::new(),
                    is_cursive: paragraph[start..].starts_with(is_cursive),
                });
            }
            let Some(cluster) = clusters.last_mut() else { continue };
            let moved =
                Affine::translate((cluster.advance + ems(place.x_offset), -ems(place.y_offset)));
            match run.face.outline(glyph.glyph_id) {
                Some(outline) => cluster.path.extend(outline.iter().map(|element| moved * element)),
                // Glyph 0 is the box for a missing letter, which a font may do without.
                None => self.met_damage |= glyph.glyph_id != 0 && Rc::ptr_eq(&run.face, self.face),
            }
            cluster.advance +=
                ems(place.x_advance) * if paragraph[start..].starts_with('\t') { 4.0 } else { 1.0 };
        }
        clusters.sort_by_key(|cluster| cluster.range.start);
        clusters.iter_mut().rev().fold(run.range.end, |end, cluster| {
            cluster.range.end = end;
            cluster.range.start
        });
        clusters
    }

    /// For fonts that have no tabular figures, or that kern them.
    fn even_out_digits(&mut self, paragraph: &str, clusters: &mut [Shaped]) {
        let digits = "0 1 2 3 4 5 6 7 8 9";
        let all = self.shape_run(
            digits,
            &TextRun {
                range: 0..digits.len(),
                level: Level::ltr(),
                script: Script::Common,
                face: self.face.clone(),
            },
        );
        let widest = all.iter().map(|digit| digit.advance).fold(0.0, f64::max);
        for cluster in clusters {
            if let [digit @ b'0'..=b'9'] = paragraph.as_bytes()[cluster.range.clone()] {
                let own =
                    all.get(2 * usize::from(digit - b'0')).map_or(widest, |alone| alone.advance);
                cluster.path.apply_affine(Affine::translate(((widest - own) / 2.0, 0.0)));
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

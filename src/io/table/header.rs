//! Tells the header from the titles and notes above it.

use super::lines::Line;
use super::outline::{Kind, Look, Outline};

/// How far below the titles the header is looked for.
const REACH: usize = 100;
/// How many rows show what the columns under a line hold.
const SAMPLE: usize = 20;

pub struct Header {
    pub line: Line,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy)]
pub enum Doubt {
    /// The lines above the header may be data.
    LeftOut,
    /// The header itself may be data.
    LikeData,
    /// The line that starts at this byte may be the header.
    Rival(usize),
}

/// How sure it is that a line is the header, and that those above it are notes.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Sure,
    Likely,
    Possible,
}

/// A line that may be the header, though it is not the first.
struct Candidate<'a> {
    outline: &'a Outline,
    /// All the lines above it, of which there is at least one.
    notes: &'a [Outline],
    rows: &'a [Outline],
    look: Look,
    /// The most cells that a note fills.
    fullest_note: usize,
    /// How many cells the middling row fills.
    usual_row: usize,
}

/// The first line with more than a title in it, unless a later one is plainly the header.
pub fn find(lines: impl Iterator<Item = Line>, width: usize) -> Option<Header> {
    let mut lines = lines.peekable();
    let mut has_title = false;
    let mut has_number_as_title = false;
    while let Some(title) = lines.next_if(|line| width > 1 && line.width() == 1) {
        has_title = true;
        has_number_as_title |= Kind::of(title.cell(0)) == Kind::Number;
    }
    let outlines: Vec<Outline> = lines.take(REACH + SAMPLE).map(Outline::new).collect();
    let first = outlines.first()?;
    let below = |index: usize| &outlines[index + 1..outlines.len().min(index + 1 + SAMPLE)];
    let mut rival = None;
    for (index, outline) in outlines.iter().enumerate().take(REACH).skip(1) {
        match Candidate::new(&outlines[..index], outline, below(index)).claim() {
            Some(Claim::Possible) => rival = rival.or(Some(Doubt::Rival(outline.line.start))),
            Some(claim) => {
                let doubt = (claim == Claim::Likely).then_some(Doubt::LeftOut);
                return Some(Header { line: outline.line.clone(), doubt });
            }
            None => {}
        }
    }
    let look = first.look(below(0));
    let own_doubt = if look.names == 0 && look.values > 0 && !first.counts_its_columns() {
        Some(Doubt::LikeData)
    } else {
        // A single column, some of whose cells have commas in them, looks like this.
        let may_be_cell = has_title && look.names == 0 && first.is_prose();
        (has_number_as_title || (may_be_cell && !first.line.follows_blank))
            .then_some(Doubt::LeftOut)
    };
    Some(Header { line: first.line.clone(), doubt: rival.or(own_doubt) })
}

impl<'a> Candidate<'a> {
    fn new(notes: &'a [Outline], outline: &'a Outline, rows: &'a [Outline]) -> Candidate<'a> {
        let mut filled: Vec<usize> = rows.iter().map(|row| row.filled).collect();
        filled.sort_unstable();
        let usual_row = filled.get(filled.len() / 2).copied().unwrap_or(0);
        let fullest_note = notes.iter().map(|note| note.filled).max().unwrap_or(0);
        Candidate { outline, notes, rows, look: outline.look(rows), fullest_note, usual_row }
    }

    fn claim(&self) -> Option<Claim> {
        let claim = self.claim_by_looks()?;
        let are_notes_a_list =
            self.are_notes_spaced() && self.notes.iter().all(|note| note.filled == 2);
        Some(match claim {
            _ if !self.may_first_line_be_header() => claim,
            Claim::Sure if are_notes_a_list => Claim::Likely,
            _ => Claim::Possible,
        })
    }

    /// It has a name for each cell of the rows, so it is never left out in silence.
    fn may_first_line_be_header(&self) -> bool {
        let first = &self.notes[0];
        let is_plainly_a_note = (first.line.is_comment() && first.is_prose())
            || (self.notes.len() > 1 && self.notes.iter().all(Outline::is_labelled));
        first.filled >= self.outline.filled.max(self.usual_row).max(2) && !is_plainly_a_note
    }

    fn claim_by_looks(&self) -> Option<Claim> {
        let (outline, first) = (self.outline, &self.notes[0]);
        let names_too_few = outline.filled + usize::from(outline.starts_empty()) < self.usual_row;
        if names_too_few || outline.line.repeats(&first.line) || outline.is_labelled() {
            None
        } else if self.look.values > 0 {
            self.with_numbers_for_names()
        } else if first.starts_empty()
            && !outline.starts_empty()
            && first.filled + 1 >= outline.filled
        {
            self.under_a_data_frames_header()
        } else if self.are_notes_marked() {
            let is_clear = self.has_names() || self.notes.len() > 1 || self.lead() > 1;
            Some(if is_clear { Claim::Sure } else { Claim::Possible })
        } else {
            self.by_shape()
        }
    }

    /// Such as `age,1,2,3`, which is never sure.
    fn with_numbers_for_names(&self) -> Option<Claim> {
        let stands_out = self.is_apart() || (self.fullest_note == 1 && self.lead() > 2);
        (self.lead() > 1 && self.are_notes_plain() && self.are_rows_fuller())
            .then_some(if stands_out { Claim::Likely } else { Claim::Possible })
    }

    /// The first line names every column but the first, as a title over two columns also does.
    fn under_a_data_frames_header(&self) -> Option<Claim> {
        match (self.fullest_note == 1, self.has_names(), self.is_apart()) {
            (true, true, true) => Some(Claim::Sure),
            (true, true, false) => Some(Claim::Likely),
            (true, false, true) => Some(Claim::Possible),
            (false, true, _) if !self.outline.kinds.contains(&Kind::Year) => Some(Claim::Possible),
            _ => None,
        }
    }

    fn by_shape(&self) -> Option<Claim> {
        let (lead, is_clear) = (self.lead(), self.stands_out());
        let is_under_title = self.is_apart() && self.fullest_note == 1 && self.notes.len() == 1;
        if is_clear && self.are_notes_plain() {
            Some(Claim::Sure)
        } else if self.has_names() && ((is_clear && lead > 0) || is_under_title) {
            Some(Claim::Likely)
        } else if self.has_names() {
            (self.is_apart() || lead > 0 || self.look.names > 1).then_some(Claim::Possible)
        } else if self.is_apart()
            && lead > 0
            && self.notes.len() > 1
            && self.are_rows_fuller()
            && self.are_notes_plain()
        {
            Some(Claim::Likely)
        } else {
            let is_wider = lead > 1 && (self.are_rows_fuller() || self.rows.is_empty());
            let is_set_off = self.are_notes_spaced() || (self.is_apart() && self.notes.len() == 1);
            let is_under_notes = self.are_notes_plain() && (is_set_off || is_wider);
            (is_under_title || is_under_notes).then_some(Claim::Possible)
        }
    }

    /// The less it is wider than the notes, the more other signs it needs.
    fn stands_out(&self) -> bool {
        match (self.lead(), self.has_names()) {
            (0, true) => self.are_notes_spaced() || (self.is_apart() && self.look.names > 1),
            (0, false) => false,
            (1, true) => self.is_apart() || self.look.names > 1,
            (1, false) => self.are_notes_spaced() && self.are_rows_fuller(),
            (_, true) => true,
            // A lone name over the last column may belong to a data frame with two indexes.
            (_, false) => {
                let line = &self.outline.line;
                let is_title = self.fullest_note == 1 && self.notes[0].line.width() < line.width();
                self.are_rows_fuller() && (line.follows_blank || is_title)
            }
        }
    }

    /// How many more cells it fills than any note.
    fn lead(&self) -> usize {
        self.outline.filled.saturating_sub(self.fullest_note)
    }

    fn has_names(&self) -> bool {
        self.look.names > 0
    }

    /// Whether it follows a blank line, which means nothing where every row does.
    fn is_apart(&self) -> bool {
        self.outline.line.follows_blank
            && self.rows.first().is_some_and(|row| !row.line.follows_blank)
    }

    fn are_rows_fuller(&self) -> bool {
        self.usual_row > self.fullest_note
    }

    fn are_notes_plain(&self) -> bool {
        self.notes.iter().all(Outline::is_plain_note)
    }

    /// Several notes with a blank line after each, as the World Bank writes them.
    fn are_notes_spaced(&self) -> bool {
        let later = &self.notes[1..];
        self.is_apart() && !later.is_empty() && later.iter().all(|note| note.line.follows_blank)
    }

    /// Whether some are labelled or are phrases, and the rest are titles.
    fn are_notes_marked(&self) -> bool {
        let is_marked = |note: &Outline| {
            note.is_labelled() || (self.is_apart() && note.is_prose() && !self.outline.is_prose())
        };
        self.notes.iter().any(is_marked)
            && self.notes.iter().all(|note| is_marked(note) || note.filled == 1)
    }
}

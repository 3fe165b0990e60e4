//! From runs of glyphs to display items.

use std::rc::Rc;
use std::sync::Arc;

use kurbo::Rect;

use super::wordings::{self, Cache, GatheredRuns, Lettered, Wordings};
use super::{MATH_SIZE, REVEAL, SPAN_FILL, WRITTEN, pieces};
use crate::base::diagnostic::Fallible;
use crate::base::interpolation::{mix, share_of, unit};
use crate::base::parts::part;
use crate::catalog::{Attr, Class};
use crate::display::{Content, Geometry, Item, Paint, Pose, Shape, Stroke};
use crate::motion::color::Color;
use crate::scene::Reader;
use crate::scene::attributes::FILL;
use crate::scene::outlines::cache;
use crate::scene::pen::Pen;
use crate::scene::text::runs::{self, Branch, Each, Run};
use crate::scene::text::selection::Selector;
use crate::scene::text::typeset::{Inset, Tint, outline_of};
use crate::value::{Store, Value};

/// The opacity of the lines that a highlight leaves out.
const DIMMED: f64 = 0.42;

/// Lines from 0, which may be fractions on the way.
#[derive(Clone, Copy)]
pub(super) struct Focus {
    pub first: f64,
    pub last: f64,
    pub strength: f64,
}

#[derive(Default)]
pub(super) struct Look {
    pub focus: Option<Focus>,
    /// That of the Text that it stands in.
    pub inherited: Option<Shape>,
}

/// The paints at some depth of pieces.
#[derive(Clone)]
struct Paints {
    shape: Shape,
    /// Whether a piece has given the fill, which then goes before a glyph's own.
    is_filled: bool,
}

struct Drawing<'a> {
    wordings: &'a Wordings,
    pieces: &'a [Rc<Store>],
    /// What gradients fit.
    frame: Rect,
    focus: Option<Focus>,
    reveal: f64,
    /// How far `drawOn` has come, and the stroke that its pen borrows.
    writing: Option<(f64, Stroke)>,
    /// For an export, which follows each run through time. A letter's is its node's, which names the layer.
    has_ids: bool,
    letter_id: Option<u64>,
}

pub(super) fn content(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Content> {
    let wordings = wordings::of(reader, node)?;
    drawn(reader, node, &wordings, Look::default())
}

pub(super) fn outline(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    let wordings = wordings::of(reader, node)?;
    let typeset = &wordings.most_seen().typeset;
    Ok(Geometry::Path(typeset.whole().unwrap_or_else(|| outline_of(&typeset.letters))))
}

pub(super) fn plain_paint(
    reader: &mut Reader,
    node: &Rc<Store>,
    attr: Attr,
) -> Fallible<Option<Value>> {
    (attr == FILL)
        .then(|| (Lettered::of(node)?.plain_fill)(reader, node).map(Value::Color))
        .transpose()
}

fn own_style(
    reader: &mut Reader,
    node: &Rc<Store>,
    frame: Rect,
    inherited: Option<Shape>,
) -> Fallible<Paints> {
    let is_plain =
        inherited.is_none() && !node.has(FILL) && node.class().is_some_and(|class| class.inherits);
    let mut shape = inherited.unwrap_or(Shape {
        is_solid_to_clicks: true,
        ..Shape::bare(Geometry::Rect(Rect::ZERO, 0.0))
    });
    if is_plain {
        shape.fill = Some(Paint::Color((Lettered::of(node)?.plain_fill)(reader, node)?));
    }
    reader.restyle(&mut shape, node, frame)?;
    Ok(Paints { shape, is_filled: false })
}

/// Plain text is one shape. Once a script changes a glyph, each letter is drawn, and trimmed, by itself.
pub(super) fn drawn(
    reader: &mut Reader,
    node: &Rc<Store>,
    wordings: &Wordings,
    look: Look,
) -> Fallible<Content> {
    type Draw = fn(&mut Reader, &Rc<Store>, &Wordings, Look) -> Fallible<Content>;
    part!(text, draw as Draw)(reader, node, wordings, look)
}

fn draw(
    reader: &mut Reader,
    node: &Rc<Store>,
    wordings: &Wordings,
    look: Look,
) -> Fallible<Content> {
    let frame = wordings.bounds();
    let style = own_style(reader, node, frame, look.inherited)?;
    let pieces = pieces::claimed(node);
    let reveal = unit(reader.number(node, REVEAL)?);
    let is_written = node.class().is_some_and(|class| class.has(WRITTEN));
    let written = if is_written { unit(reader.number(node, WRITTEN)?) } else { 1.0 };
    if let [only] = &wordings.all[..]
        && pieces.is_empty()
        && look.focus.is_none()
        && written == 1.0
        && let Some(whole) = only.set.typeset.whole()
    {
        let letters = &only.set.typeset.letters;
        let shown = revealed(reveal, letters.len());
        let outline = if shown == letters.len() { whole } else { outline_of(&letters[..shown]) };
        return Ok(Content::Shape(Shape { geometry: Geometry::Path(outline), ..style.shape }));
    }
    let has_glyphs = pieces.iter().any(|piece| piece.class() == Some(Class(&pieces::GLYPH)));
    let is_by_letter = has_glyphs || written < 1.0;
    let branches = branches(reader, node, wordings, &pieces, is_by_letter)?;
    let has_ids = reader.origins.is_some();
    let drawing = Drawing {
        wordings,
        pieces: &pieces,
        frame,
        focus: look.focus,
        reveal,
        writing: (written < 1.0)
            .then(|| reader.borrowed_style(node))
            .transpose()?
            .map(|style| (written, style)),
        has_ids,
        letter_id: (has_ids && has_glyphs && wordings.all.len() == 1).then_some(node.serial),
    };
    drawing.items(reader, &branches, &style).map(Content::group)
}

fn revealed(reveal: f64, total: usize) -> usize {
    (reveal * total as f64 + 1e-9) as usize
}

fn branches(
    reader: &mut Reader,
    node: &Store,
    wordings: &Wordings,
    pieces: &[Rc<Store>],
    is_by_letter: bool,
) -> Fallible<Rc<[Branch]>> {
    let cache = cache::<Cache>(node);
    let division = (pieces.iter().map(|piece| piece.serial).collect(), is_by_letter);
    if let Some(known) = cache
        .runs
        .borrow()
        .as_ref()
        .filter(|it| it.division == division && wordings.have(&it.basis))
    {
        return Ok(known.branches.clone());
    }
    let selectors: Vec<Selector> =
        pieces.iter().filter_map(|piece| pieces::selector_of(piece)).collect();
    let typesets: Each<_> = wordings.typesets().collect();
    // Each glyph notes each piece that it is in.
    for (typeset, selector) in
        typesets.iter().flat_map(|typeset| selectors.iter().map(move |it| (typeset, it)))
    {
        reader
            .memory
            .take(16 * typeset.select(selector).iter().map(|range| range.len()).sum::<usize>())?;
    }
    let branches: Rc<[Branch]> =
        runs::gather(&typesets, &wordings.pairs(reader, node)?, &selectors, is_by_letter).into();
    cache.runs.replace(Some(GatheredRuns {
        basis: wordings.basis(),
        division,
        branches: branches.clone(),
    }));
    Ok(branches)
}

/// A piece that a script has put in some `content` by itself.
pub(super) fn lone_piece(reader: &mut Reader, piece: &Rc<Store>) -> Fallible<Content> {
    let (host, selector) = pieces::identity(piece)?;
    let mut wordings = wordings::of(reader, &host)?;
    let frame = wordings.bounds();
    let heaviest = wordings.heaviest();
    let typeset = wordings.all[heaviest].set.typeset.clone();
    let ranges = typeset.select(&selector);
    let glyphs = [&typeset.letters, &typeset.ornaments]
        .into_iter()
        .flat_map(|all| typeset.cut_to(all, &ranges));
    let runs: Vec<Branch> =
        glyphs.map(|glyph| Branch::Run(Box::new(Run::of(glyph, heaviest)))).collect();
    let mut style = own_style(reader, &host, frame, None)?;
    wordings.weights = Each::from_elem(1.0, 1);
    let has_ids = reader.origins.is_some();
    let drawing = Drawing {
        wordings: &wordings,
        pieces: &[],
        frame,
        focus: None,
        reveal: 1.0,
        writing: None,
        has_ids,
        letter_id: None,
    };
    drawing.restyle(reader, &mut style, piece)?;
    drawing.items(reader, &runs, &style).map(unwrapped)
}

fn unwrapped(mut items: Vec<Item>) -> Content {
    let is_bare = items.len() == 1 && items[0].pose == Pose::IDENTITY && items[0].opacity == 1.0;
    items.pop_if(|_| is_bare).map_or_else(|| Content::group(items), |only| only.content)
}

impl Drawing<'_> {
    fn restyle(&self, reader: &mut Reader, style: &mut Paints, piece: &Store) -> Fallible<()> {
        style.is_filled |= piece.has(FILL);
        reader.restyle(&mut style.shape, piece, self.frame)
    }

    fn items(
        &self,
        reader: &mut Reader,
        branches: &[Branch],
        style: &Paints,
    ) -> Fallible<Vec<Item>> {
        let mut items = Vec::with_capacity(branches.len());
        for branch in branches {
            items.extend(match branch {
                Branch::Run(run) => self.run(reader, run, style)?,
                Branch::Piece(index, inner) => {
                    let piece = &self.pieces[*index];
                    let mut is_empty = false;
                    let item = reader.piece_item(piece, |reader| {
                        let mut style = style.clone();
                        self.restyle(reader, &mut style, piece)?;
                        let items =
                            reader.inside(piece, |reader| self.items(reader, inner, &style))?;
                        is_empty = items.is_empty();
                        let stands_still = self.wordings.all.len() == 1 && self.focus.is_none();
                        Ok(if stands_still && inner.len() == 1 {
                            unwrapped(items)
                        } else {
                            Content::group(items)
                        })
                    })?;
                    item.filter(|_| !is_empty)
                }
            });
        }
        Ok(items)
    }

    fn run(&self, reader: &mut Reader, run: &Run, style: &Paints) -> Fallible<Option<Item>> {
        let weights = &self.wordings.weights;
        let shown = revealed(self.reveal, run.total);
        let count = run.members.partition_point(|(_, rank)| *rank <= shown);
        let opacity = run.opacity(weights) * self.brightness(run);
        if count == 0 || (opacity == 0.0 && !self.has_ids) {
            return Ok(None);
        }
        let (glyph, rank) = &run.members[0];
        let pose = run.pose(weights);
        let mut shape = style.shape.clone();
        if (!style.is_filled || run.is_backdrop())
            && run.stops.iter().any(|stop| stop.tint != Tint::Host)
        {
            shape.fill = self.fill(reader, run, shape.fill)?;
        }
        let mut content = match &glyph.form.inset {
            None => {
                hold_paints_still(&mut shape, pose);
                Content::Shape(Shape {
                    geometry: Geometry::Path(run.outline(weights, count)),
                    ..shape
                })
            }
            Some(Inset::Art(items)) => {
                Content::group(vec![Item::posed(glyph.pose(1.0), Content::group(items.clone()))])
            }
            Some(Inset::Node { index, .. }) => {
                let Some(math) = self.wordings.all[run.stops[0].wording].set.items[*index].object()
                else {
                    return Ok(None);
                };
                let inner = glyph.pose(reader.size(math, MATH_SIZE)?);
                hold_paints_still(&mut shape, inner);
                let item = reader.piece_item(math, |reader| {
                    let own = wordings::of(reader, math)?;
                    drawn(reader, math, &own, Look { inherited: Some(shape), focus: None })
                })?;
                Content::group(vec![Item::posed(inner, Content::group(item.into_iter().collect()))])
            }
        };
        if let Some((written, stroke)) = &self.writing {
            Pen::in_turn(*written, rank.saturating_sub(1), run.total)
                .draw_all(&mut content, stroke);
        }
        let id = if self.has_ids { self.letter_id.unwrap_or(run.id) } else { 0 };
        Ok(Some(Item { id, pose, opacity: opacity as f32, content }))
    }

    fn brightness(&self, run: &Run) -> f64 {
        let Some(Focus { first, last, strength }) = self.focus else { return 1.0 };
        let line = run.blended(&self.wordings.weights, |stop| stop.line as f64);
        let lit = unit(1.0 + (line - first).min(last - line));
        mix(1.0, DIMMED, strength * (1.0 - lit))
    }

    /// Colours blend on the way, and anything else changes halfway.
    fn fill(
        &self,
        reader: &mut Reader,
        run: &Run,
        plain: Option<Paint>,
    ) -> Fallible<Option<Paint>> {
        let mut blend: Option<Paint> = None;
        let mut weight_so_far = 0.0;
        for (index, (stop, weight)) in run.stops.iter().zip(&self.wordings.weights).enumerate() {
            let own = match stop.tint {
                Tint::Fixed(color) | Tint::Backdrop(color) => Some(Paint::Color(color)),
                Tint::Span(index)
                    if let Some(span) =
                        self.wordings.all[stop.wording].set.items[index].object() =>
                {
                    reader.paint(span, SPAN_FILL, self.frame)?
                }
                Tint::Host | Tint::Span(_) => plain.clone(),
            };
            weight_so_far += weight;
            let progress = if index == 0 { 1.0 } else { share_of(*weight, weight_so_far) };
            blend = match (blend, own) {
                (Some(Paint::Color(from)), Some(Paint::Color(to))) if from != to => Some(
                    Paint::Color(Color::mix(from, to, progress, reader.context.color_space()?)),
                ),
                (earlier, own) => {
                    if progress < 0.5 {
                        earlier
                    } else {
                        own
                    }
                }
            };
        }
        Ok(blend)
    }
}

/// Gradients and stroke widths belong to the text, and not to the glyph that moves through it.
fn hold_paints_still(shape: &mut Shape, pose: Pose) {
    if pose == Pose::IDENTITY || pose.scale.x < 1e-6 {
        return;
    }
    let stroke = shape.stroke.as_deref_mut().map(|stroke| {
        stroke.style.width /= pose.scale.x;
        &mut stroke.paint
    });
    for paint in shape.fill.iter_mut().chain(stroke) {
        if let Paint::Gradient(gradient) = paint {
            let gradient = Arc::make_mut(gradient);
            gradient.transform = pose.affine().inverse() * gradient.transform;
        }
    }
}

//! What `drawOn` does to shapes: a pen goes along their outlines, and then they are filled.

use std::rc::Rc;

use super::Reader;
use super::attributes::{INK, PEN};
use crate::base::diagnostic::Fallible;
use crate::base::interpolation::{mix, unit};
use crate::base::limits;
use crate::catalog::Class;
use crate::display::{Content, Item, Paint, Shape, Stroke};
use crate::motion::color::Color;
use crate::value::Store;

/// Of the outline of a shape that has no stroke.
const BORROWED_WIDTH: f64 = 1.5;

/// How far it has come, each from 0 to 1.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pen {
    outlines: f64,
    fills: f64,
}

impl Pen {
    pub const DONE: Pen = Pen { outlines: 1.0, fills: 1.0 };

    /// For one of `count` glyphs that are written in turn, a few at a time.
    pub fn in_turn(progress: f64, index: usize, count: usize) -> Pen {
        let window = (3.0 / (count as f64 + 2.0)).clamp(0.15, 1.0);
        let start = (1.0 - window) * index as f64 / (count as f64 - 1.0).max(1.0);
        let own = (progress - start) / window;
        Pen { outlines: unit(own / 0.6), fills: unit((own - 0.5) / 0.5) }
    }

    /// `style` is for an outline that is drawn in the fill's paint.
    pub fn draw(self, shape: &mut Shape, style: &Stroke) {
        self.draw_scaled(shape, style, 1.0);
    }

    /// `scale` is from the shape's coordinates to its node's.
    fn draw_scaled(self, shape: &mut Shape, style: &Stroke, scale: f64) {
        if let (None, Some(paint)) = (&shape.stroke, &shape.fill)
            && self.fills < 1.0
        {
            let mut borrowed = Stroke { paint: paint.clone(), ..style.clone() };
            borrowed.style.width = BORROWED_WIDTH * (1.0 - self.fills) / scale.max(1e-6);
            shape.stroke = Some(Box::new(borrowed));
        }
        if let Some(Stroke { trim, .. }) = shape.stroke.as_deref_mut() {
            trim.1 = mix(trim.0, trim.1, self.outlines);
        }
        let faded = |color: Color| color.with_alpha(color.alpha() * self.fills as f32);
        match &mut shape.fill {
            fill if self.fills == 0.0 => *fill = None,
            Some(paint) => paint.recolor(faded),
            None => {}
        }
        shape.is_solid_to_clicks &= self.fills > 0.0;
    }

    pub fn draw_all(self, content: &mut Content, style: &Stroke) {
        self.draw_all_scaled(content, style, 1.0);
    }

    fn draw_all_scaled(self, content: &mut Content, style: &Stroke, scale: f64) {
        match content {
            Content::Shape(shape) => self.draw_scaled(shape, style, scale),
            Content::Group(group) => {
                for item in &mut group.items {
                    let scale = scale * item.pose.affine().spectral_norm();
                    limits::with_stack(|| self.draw_all_scaled(&mut item.content, style, scale));
                }
            }
            Content::Image(_) => {
                let mut image = Item::piece(std::mem::replace(content, Content::group(Vec::new())));
                image.opacity = self.fills as f32;
                *content = Content::group(vec![image]);
            }
        }
    }
}

impl Reader<'_> {
    /// Has `node`'s own `drawOn` count for all that `work` draws, on top of that of the nodes around it.
    pub(super) fn with_pen_of<T>(
        &mut self,
        node: &Store,
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let outer = self.pen;
        let outlines = outer.outlines * unit(self.number(node, PEN)?);
        let fills = outer.fills * unit(self.number(node, INK)?);
        self.pen = Pen { outlines, fills };
        let result = work(self);
        self.pen = outer;
        result
    }

    /// Has the pen draw what `work` gives, which does not know of it.
    #[inline]
    pub(super) fn penned(
        &mut self,
        node: &Rc<Store>,
        work: impl FnOnce(&mut Self) -> Fallible<Content>,
    ) -> Fallible<Content> {
        if self.pen == Pen::DONE {
            return work(self);
        }
        let pen = std::mem::replace(&mut self.pen, Pen::DONE);
        let content = work(self);
        self.pen = pen;
        let mut content = content?;
        pen.draw_all(&mut content, &self.borrowed_style(node)?);
        Ok(content)
    }

    pub(super) fn borrowed_style(&mut self, node: &Store) -> Fallible<Stroke> {
        let mut style = Stroke::new(Paint::Color(Color::BLACK));
        if node.class().is_some_and(Class::is_shape) {
            self.restyle_stroke(&mut style, node)?;
        }
        Ok(style)
    }
}

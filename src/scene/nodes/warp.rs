//! The Warp effect. It moves the points of outlines, so every export can show it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use kurbo::{Affine, Point, Rect};

use crate::base::diagnostic::{At, Fallible};
use crate::base::limits;
use crate::catalog::attribute::{attributes, number, optional};
use crate::catalog::{BaseType, ClassInfo};
use crate::display::{
    Content, Effect, Geometry, Image, Item, Paint, Pose, Sampling, Shape, ink_of, magnification,
    moved_by,
};
use crate::geometry::outline::Outline;
use crate::geometry::warp::warp;
use crate::scene::Reader;
use crate::scene::bitmap::computed::{CELLS, Texture};
use crate::scene::descriptor::{Behavior, Descriptor, describe};
use crate::scene::outlines::cache;
use crate::scene::reader::{finite_point, over_frame_limit};
use crate::value::{Store, Value, answer_or_null, mismatch};

attributes! {
    FUNCTION = optional("f", BaseType::Function, "Gives where a Point goes, in the node's own coordinates. One for which it has no value stays.");
    AMOUNT = number("amount", 1.0, "How much of that way each point goes.");
}

pub static WARP: ClassInfo = describe(&Descriptor {
    name: "Warp",
    doc: "An effect that bends a node by a function of points. Strokes keep their width.",
    example: "Text { text: \"wave\", size: 60, effect: Warp { f: p -> p + (0, 9 * sin(p.x / 20)) } }",
    attributes: &[&[FUNCTION, AMOUNT]],
    validation: None,
    behavior: Behavior::Warp,
});

/// Outlines are cut into pieces of this share of the node's size.
const STEP_SHARE: f64 = 1.0 / 24.0;
/// In pixels.
const LONGEST_STEP: f64 = 24.0;
/// Each is a call of `f`, and a Warp inside another multiplies them.
const POINTS_IN_A_FRAME: usize = 5_000_000;

struct Warper<'a, 'r> {
    reader: &'a mut Reader<'r>,
    effect: &'a Store,
    function: Value,
    amount: f64,
    step: f64,
    /// Of the last frame, and of this one.
    known: Vec<Arc<Texture>>,
    used: Vec<Arc<Texture>>,
}

pub fn apply(reader: &mut Reader, effect: &Rc<Store>, items: &mut [Item]) -> Fallible<()> {
    let function = reader.value(effect, FUNCTION)?;
    let amount = reader.number(effect, AMOUNT)?;
    let Some(ink) = ink_of(items, Affine::IDENTITY) else { return Ok(()) };
    // A vector export needs the same points throughout a tween.
    if function.is_null() || (amount == 0.0 && reader.origins.is_none()) {
        return Ok(());
    }
    let textures = cache::<RefCell<Vec<Arc<Texture>>>>(effect);
    let step = (ink.size().max_side() * STEP_SHARE).clamp(1e-6, LONGEST_STEP);
    let known = textures.take();
    let mut warper = Warper { reader, effect, function, amount, step, known, used: Vec::new() };
    warper.items(items, Affine::IDENTITY).at(effect.span())?;
    textures.replace(warper.used);
    Ok(())
}

impl Warper<'_, '_> {
    fn moved(&mut self, point: Point) -> Fallible<Point> {
        self.reader.warped_points += 1;
        if self.reader.warped_points > POINTS_IN_A_FRAME {
            return Err(over_frame_limit(POINTS_IN_A_FRAME, "warped points"));
        }
        let span = self.effect.span();
        let goal = self.reader.context.call_pure(&self.function, &[Value::Point(point)], span);
        match answer_or_null(goal)? {
            Value::Point(goal) => finite_point(point.lerp(goal, self.amount), FUNCTION),
            Value::Null => Ok(point),
            other => Err(mismatch("what a Warp's `f` gives", BaseType::Point.one(), &other)),
        }
    }

    /// Afterwards they are in the warped node's coordinates, which `outer` leads to.
    fn items(&mut self, items: &mut [Item], outer: Affine) -> Fallible<()> {
        for item in items {
            let transform = outer * std::mem::replace(&mut item.pose, Pose::IDENTITY).affine();
            match &mut item.content {
                Content::Shape(shape) => self.shape(shape, transform)?,
                Content::Image(_) if self.amount == 0.0 => item.pose = transform.into(),
                Content::Image(image) => self.image(image, transform)?,
                // An SVG's filter or pattern is tied to its own coordinates, so it moves as a whole.
                Content::Group(group)
                    if matches!(group.effect, Some(Effect::Filter(_) | Effect::Tiles(_))) =>
                {
                    let center = item.content.ink(transform).unwrap_or_default().center();
                    let shift = self.moved(center)? - center;
                    item.pose = transform.then_translate(shift).into();
                }
                Content::Group(group) => limits::with_stack(|| {
                    if let Some(effect) = &mut group.effect {
                        transform_effect(effect, transform);
                    }
                    if let Some(clip) = &mut group.clip {
                        let pose = std::mem::replace(&mut clip.pose, Pose::IDENTITY);
                        clip.geometry = self.geometry(&clip.geometry, transform * pose.affine())?;
                    }
                    if let Some(mask) = &mut group.mask {
                        self.items(&mut mask.items, transform)?;
                    }
                    self.items(&mut group.items, transform)
                })?,
            }
        }
        Ok(())
    }

    fn geometry(&mut self, geometry: &Geometry, transform: Affine) -> Fallible<Geometry> {
        let outline = geometry.outline();
        let path = warp(&(transform * &outline.path), self.step, &mut |point| self.moved(point))?;
        self.reader.memory.take(size_of_val(path.elements()))?;
        let stroke_shares = outline.stroke_shares.clone();
        Ok(Geometry::Path(Arc::new(Outline { stroke_shares, ..Outline::new(path, None) })))
    }

    fn shape(&mut self, shape: &mut Shape, transform: Affine) -> Fallible<()> {
        shape.geometry = self.geometry(&shape.geometry, transform)?;
        if let Some(stroke) = &mut shape.stroke {
            let style = &mut stroke.style;
            let lengths =
                style.dash_pattern.iter_mut().chain([&mut style.width, &mut style.dash_offset]);
            lengths.for_each(|length| *length *= magnification(transform));
        }
        for paint in shape.paints_mut() {
            if let Paint::Gradient(gradient) = paint {
                Arc::make_mut(gradient).transform = transform * gradient.transform;
            }
        }
        Ok(())
    }

    fn image(&mut self, image: &mut Image, transform: Affine) -> Fallible<()> {
        let Rect { x0, y0, .. } = image.rect;
        let cell = image.rect.size() / CELLS as f64;
        let corners =
            (0..=CELLS).flat_map(|row| (0..=CELLS).map(move |column| (column as f64, row as f64)));
        let grid =
            corners.map(|(x, y)| transform * Point::new(x0 + x * cell.width, y0 + y * cell.height));
        let grid = grid.map(|point| self.moved(point)).collect::<Fallible<Vec<_>>>()?;
        let known = self.known.iter().find(|it| Arc::ptr_eq(&it.bitmap, &image.bitmap)).cloned();
        let texture = known.unwrap_or_else(|| Arc::new(Texture::new(image.bitmap.clone())));
        self.used.push(texture.clone());
        // Twice the node's own pixels, which smooths the edges.
        (image.bitmap, image.rect) = texture.warped(&grid, 2.0, image.sampling);
        image.sampling = Sampling::Linear;
        Ok(())
    }
}

/// Keeps the look of a blur or a shadow whose group has lost its `transform`.
fn transform_effect(effect: &mut Effect, transform: Affine) {
    match effect {
        Effect::Blur(blur) => *blur *= magnification(transform),
        Effect::Shadow { offset, blur, .. } => {
            *offset = moved_by(transform, *offset);
            *blur *= magnification(transform);
        }
        Effect::Adjust(_) | Effect::Filter(_) | Effect::Tiles(_) => {}
    }
}

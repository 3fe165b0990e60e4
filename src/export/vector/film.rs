//! Display lists merged into one tree, in which every property is a series of values.

use std::sync::Arc;

use kurbo::{Rect, Vec2};
use rustc_hash::FxHashMap;

use super::moments::{Moment, Moments};
use super::series::{Presence, Series};
use super::spelling::{Spelling, can_spell};
use crate::base::limits;
use crate::display::{
    self, Bitmap, BlendMode, Content, Effect, Geometry, Item, Paint, Pose, Sampling, Shape,
};
use crate::motion::color::Color;

/// Siblings, with later ones on top. An item that changes places with another has a layer for each place.
#[derive(Clone, Default)]
pub struct Stack {
    pub layers: Vec<Layer>,
    /// The layer of each item of the latest moment.
    latest: Vec<usize>,
}

#[derive(Clone)]
pub struct Layer {
    /// The `id` of its items.
    pub id: u64,
    pub presence: Presence,
    pub position: Series<Vec2>,
    /// The rest of the pose, which changes more seldom.
    pub distortion: Series<Pose>,
    pub opacity: Series<f32>,
    pub body: Body,
    /// If it is a text that has changed. Once that is filmed letter by letter, its body is a group.
    pub spelling: Option<Box<Spelling>>,
}

#[derive(Clone)]
pub enum Body {
    Shape(Series<Shape>),
    /// At its own size, with its top left at the origin.
    Image(Arc<Bitmap>, Sampling),
    Group(Box<Group>),
}

/// Its content gets the effect, then the clip, then the mask.
#[derive(Clone, Default)]
pub struct Group {
    pub content: Stack,
    pub effect: Option<Series<Effect>>,
    /// One contour, with the same kinds of segment throughout.
    pub clip: Option<Series<Geometry>>,
    pub mask: Option<Mask>,
    /// A clip as it was filmed, until it is made into one of the two above.
    pub filmed_clip: Option<Stack>,
    pub blend: Option<BlendMode>,
    pub is_isolated: bool,
}

#[derive(Clone)]
pub struct Mask {
    pub content: Stack,
    pub kind: MaskKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MaskKind {
    Alpha,
    Luminance,
    /// It hides what it covers. Only Lottie gets these.
    InvertedAlpha,
}

pub struct Filming<'a> {
    pub moments: &'a Moments,
    /// About how much memory the film takes.
    pub bytes: usize,
}

impl Stack {
    /// Moments come in rising order.
    pub fn film(&mut self, moment: Moment, items: Vec<Item>, filming: &mut Filming) {
        let is_as_before = self.latest.len() == items.len()
            && self.latest.iter().zip(&items).all(|(&layer, item)| self.layers[layer].suits(item));
        if !is_as_before {
            self.find_layers(moment, &items, filming);
        }
        for (&layer, item) in self.latest.iter().zip(items) {
            self.layers[layer].film(moment, item, filming);
        }
    }

    /// Each item takes a suitable layer above that of the item before it, or gets a new one there.
    fn find_layers(&mut self, moment: Moment, items: &[Item], filming: &mut Filming) {
        let mut by_id: FxHashMap<u64, Vec<usize>> =
            items.iter().map(|item| (item.id, Vec::new())).collect();
        for (index, layer) in self.layers.iter().enumerate() {
            by_id.entry(layer.id).and_modify(|indices| indices.push(index));
        }
        let mut next = 0;
        let mut found = Vec::with_capacity(items.len());
        for item in items {
            let indices = &by_id[&item.id];
            let above = &indices[indices.partition_point(|index| *index < next)..];
            let suitable = || above.iter().copied().filter(|&index| self.layers[index].suits(item));
            let in_use = suitable().take(8).find(|index| self.latest.binary_search(index).is_ok());
            let index = in_use.or_else(|| suitable().next());
            next = index.map_or(next, |index| index + 1);
            found.push(index);
        }
        if let Some(all) = found.iter().copied().collect() {
            self.latest = all;
            return;
        }
        let mut old = std::mem::take(&mut self.layers).into_iter();
        let mut taken = 0;
        self.latest.clear();
        for (item, index) in items.iter().zip(found) {
            match index {
                Some(index) => {
                    self.layers.extend(old.by_ref().take(index + 1 - taken));
                    taken = index + 1;
                }
                None => {
                    filming.bytes += 4 * size_of::<Layer>();
                    self.layers.push(Layer::new(moment, item));
                }
            }
            self.latest.push(self.layers.len() - 1);
        }
        self.layers.extend(old);
    }

    pub fn of(layers: Vec<Layer>) -> Stack {
        Stack { layers, latest: Vec::new() }
    }
}

impl Layer {
    /// With no pose of its own.
    pub fn piece(presence: Presence, body: Body) -> Layer {
        Layer {
            id: 0,
            presence,
            position: Series::new(0, Vec2::ZERO),
            distortion: Series::new(0, Pose::IDENTITY),
            opacity: Series::new(0, 1.0),
            body,
            spelling: None,
        }
    }

    fn new(moment: Moment, item: &Item) -> Layer {
        let body = match &item.content {
            Content::Shape(shape) => Body::Shape(Series::new(moment, shape.clone())),
            Content::Image(image) => Body::Group(Box::new(Group {
                content: Stack::of(vec![Layer::piece(
                    Presence::default(),
                    Body::Image(image.bitmap.clone(), image.sampling),
                )]),
                ..Group::default()
            })),
            Content::Group(group) => Body::Group(Box::new(Group {
                effect: group.effect.clone().map(|effect| Series::new(moment, effect)),
                mask: group.mask.as_ref().map(|mask| Mask {
                    content: Stack::default(),
                    kind: if mask.by_luminance { MaskKind::Luminance } else { MaskKind::Alpha },
                }),
                filmed_clip: group.clip.as_ref().map(|_| Stack::default()),
                blend: group.blend,
                is_isolated: group.is_isolated,
                ..Group::default()
            })),
        };
        Layer { id: item.id, body, ..Layer::posed(moment, item.pose, item.opacity) }
    }

    fn posed(moment: Moment, pose: Pose, opacity: f32) -> Layer {
        Layer {
            position: Series::new(moment, pose.position),
            distortion: Series::new(moment, Pose { position: Vec2::ZERO, ..pose }),
            opacity: Series::new(moment, opacity),
            ..Layer::piece(Presence::default(), Body::Group(Box::default()))
        }
    }

    fn suits(&self, item: &Item) -> bool {
        self.id == item.id
            && match (&self.body, &item.content) {
                (_, content) if self.spelling.is_some() => matches!(content, Content::Shape(_)),
                (Body::Shape(_), Content::Shape(_)) => true,
                (Body::Group(own), Content::Image(image)) => {
                    own.bitmap() == Some((&image.bitmap, image.sampling))
                }
                (Body::Group(own), Content::Group(group)) => own.suits(group),
                _ => false,
            }
    }

    fn film(&mut self, moment: Moment, item: Item, filming: &mut Filming) {
        self.film_pose(moment, item.pose, item.opacity, filming);
        match (&mut self.body, item.content) {
            (Body::Group(own), Content::Shape(shape))
                if let Some(spelling) = &mut self.spelling =>
            {
                spelling.film(&mut own.content, moment, &shape, filming)
            }
            (Body::Shape(shapes), Content::Shape(shape)) => {
                let is_reworded = can_spell(&shape) && shapes.at(moment).geometry != shape.geometry;
                let is_due = is_reworded && {
                    let spelling = self.spelling.get_or_insert_default();
                    spelling.is_due_after(shapes.at(moment)) | spelling.is_due_after(&shape)
                };
                let own_path = match &shape.geometry {
                    Geometry::Path(outline) if Arc::strong_count(outline) <= 2 => {
                        size_of_val(outline.path.elements())
                    }
                    _ => 0,
                };
                filming.bytes +=
                    usize::from(shapes.push(moment, shape)) * (2 * size_of::<Shape>() + own_path);
                if is_due {
                    self.spell_out(filming);
                }
            }
            (Body::Group(own), Content::Image(display::Image { bitmap, rect, sampling, .. })) => {
                let image = &mut own.content.layers[0];
                let pose = fitted(&bitmap, rect);
                if image.presence.0.is_empty() {
                    *image = Layer {
                        body: Body::Image(bitmap, sampling),
                        ..Layer::posed(moment, pose, 1.0)
                    };
                }
                image.film_pose(moment, pose, 1.0, filming);
            }
            (Body::Group(own), Content::Group(group)) => {
                limits::with_stack(|| own.film(moment, *group, filming))
            }
            _ => {}
        }
    }

    fn spell_out(&mut self, filming: &mut Filming) {
        let (Body::Shape(shapes), Some(spelling)) = (&self.body, &mut self.spelling) else {
            return;
        };
        let mut content = Stack::default();
        for (run, shape) in self.presence.0.iter().flat_map(|range| shapes.runs(range.clone())) {
            run.for_each(|moment| spelling.film(&mut content, moment, shape, filming));
        }
        self.body = Body::Group(Box::new(Group { content, ..Group::default() }));
    }

    fn film_pose(&mut self, moment: Moment, pose: Pose, opacity: f32, filming: &mut Filming) {
        self.presence.add(moment..moment + 1);
        let distortion = Pose { position: Vec2::ZERO, ..pose };
        filming.bytes += usize::from(self.position.push(moment, pose.position))
            * size_of::<(Moment, Vec2)>()
            + usize::from(self.distortion.push(moment, distortion)) * size_of::<(Moment, Pose)>()
            + usize::from(self.opacity.push(moment, opacity)) * size_of::<(Moment, f32)>();
    }

    /// When it is there and not at opacity 0, from the moment before each fade begins.
    pub fn shown(&self) -> Presence {
        let mut shown = Presence::default();
        for range in &self.presence.0 {
            for (run, _) in self.opacity.runs(range.clone()).filter(|(_, opacity)| **opacity > 0.0)
            {
                shown.add(run.start.saturating_sub(1).max(range.start)..run.end);
            }
        }
        shown
    }

    pub fn has_no_pose(&self) -> bool {
        self.position.is_always(&Vec2::ZERO) && self.distortion.values().all(Pose::only_moves)
    }
}

impl Group {
    /// Whether it does nothing to its content.
    pub fn is_plain(&self) -> bool {
        self.effect.is_none()
            && self.clip.is_none()
            && self.mask.is_none()
            && self.blend.is_none()
            && !self.is_isolated
    }

    fn bitmap(&self) -> Option<(&Arc<Bitmap>, Sampling)> {
        match &self.content.layers[..] {
            [Layer { body: Body::Image(bitmap, sampling), .. }] => Some((bitmap, *sampling)),
            _ => None,
        }
    }

    fn suits(&self, group: &display::Group) -> bool {
        // Only the numbers of a blur or a shadow can be keyed.
        let is_alike = |own: &Effect, new: &Effect| match (own, new) {
            (Effect::Filter(own), Effect::Filter(new)) => own.markup == new.markup,
            (Effect::Tiles(own), Effect::Tiles(new)) => own == new,
            _ => std::mem::discriminant(own) == std::mem::discriminant(new),
        };
        self.bitmap().is_none()
            && self.blend == group.blend
            && self.filmed_clip.is_some() == group.clip.is_some()
            && self.is_isolated == group.is_isolated
            && self.effect.is_some() == group.effect.is_some()
            && (self.effect.iter().zip(&group.effect)).all(|(own, new)| is_alike(own.first(), new))
            && self.mask.as_ref().map(|mask| mask.kind == MaskKind::Luminance)
                == group.mask.as_ref().map(|mask| mask.by_luminance)
    }

    fn film(&mut self, moment: Moment, group: display::Group, filming: &mut Filming) {
        self.content.film(moment, group.items, filming);
        if let (Some(effects), Some(effect)) = (&mut self.effect, group.effect) {
            filming.bytes += usize::from(effects.push(moment, effect)) * size_of::<Effect>();
        }
        if let (Some(own), Some(mask)) = (&mut self.mask, group.mask) {
            own.content.film(moment, mask.items, filming);
        }
        if let (Some(own), Some(clip)) = (&mut self.filmed_clip, group.clip) {
            let shape = Shape {
                even_odd: clip.even_odd,
                ..Shape::filled(clip.geometry, Paint::Color(Color::WHITE))
            };
            own.film(moment, vec![Item::posed(clip.pose, Content::Shape(shape))], filming);
        }
    }
}

fn fitted(bitmap: &Bitmap, rect: Rect) -> Pose {
    let scale =
        Vec2::new(rect.width() / f64::from(bitmap.width), rect.height() / f64::from(bitmap.height));
    Pose { scale, ..Pose::at(rect.origin().to_vec2()) }
}

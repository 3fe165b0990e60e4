//! Shapes' outlines, cached from frame to frame, and shapes as things to move along.

use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use kurbo::Affine;

use super::Reader;
use super::beside::BesideCache;
use super::descriptor::{Node, Shape};
use super::memo::Memo;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::display::Geometry;
use crate::geometry::arc_length::PathMeasure;
use crate::geometry::course::Course;
use crate::geometry::outline::Outline;
use crate::value::{Store, Value};

/// What is attached to a node.
#[derive(Default)]
pub(super) struct NodeCache {
    pub beside: OnceCell<Box<BesideCache>>,
    track: OnceCell<Box<TrackCache>>,
    /// Its class's, such as an outline or a laid-out text.
    own: RefCell<Option<Rc<dyn Any>>>,
}

/// A shape as a track. It has none if it has no points.
#[derive(Default)]
struct TrackCache {
    /// Spares reading its points for each thing that moves along it.
    current: RefCell<Memo<(), Option<Rc<PathMeasure>>>>,
    last: RefCell<Option<(Geometry, Affine, Rc<PathMeasure>)>>,
}

/// With all that it was made from.
struct OutlineCache<Key>(RefCell<Option<(Key, Arc<Outline>)>>);

impl<Key> Default for OutlineCache<Key> {
    fn default() -> Self {
        OutlineCache(RefCell::new(None))
    }
}

/// The one thing that a node's class attaches to it.
pub(super) fn cache<T: Default + 'static>(node: &Store) -> Rc<T> {
    let cache = node.attachment_or_default::<NodeCache>();
    let known = cache.own.borrow().clone().and_then(|own| own.downcast().ok());
    known.unwrap_or_else(|| {
        let own = Rc::new(T::default());
        cache.own.replace(Some(own.clone()));
        own
    })
}

impl Reader<'_> {
    /// Calls `make` only if `key` has changed. Its error says what the shape needs.
    pub(super) fn outline_from<Key: PartialEq + 'static>(
        &mut self,
        node: &Store,
        key: Key,
        make: impl FnOnce(&Key) -> Result<Outline, String>,
    ) -> Fallible<Geometry> {
        let cache = cache::<OutlineCache<Key>>(node);
        if let Some((_, outline)) = cache.0.borrow().as_ref().filter(|(known, _)| *known == key) {
            return Ok(Geometry::Path(outline.clone()));
        }
        let class = node.class().map_or("shape", |class| class.name);
        let needs = |problem: &str| {
            Diagnostic::error(format!("this {class} needs {problem}")).at(node.span())
        };
        let outline = Arc::new(make(&key).map_err(|problem| needs(&problem))?);
        if !outline.path.is_finite() {
            return Err(needs("less extreme numbers"));
        }
        self.memory.take(size_of_val(outline.path.elements()))?;
        cache.0.replace(Some((key, outline.clone())));
        Ok(Geometry::Path(outline))
    }

    /// A shape in its own coordinates.
    pub(super) fn geometry(&mut self, shape: &Rc<Store>) -> Fallible<Geometry> {
        match Node::of(shape).and_then(Node::geometry) {
            Some(geometry) => geometry(self, shape).at(shape.span()),
            None => Ok(Geometry::Path(Arc::default())),
        }
    }

    /// A shape's geometry, and the way from its coordinates to its parent's.
    fn placed(&mut self, shape: &Rc<Store>) -> Fallible<(Geometry, Affine)> {
        self.in_slot(shape, |this, offset| {
            Ok((this.geometry(shape)?, this.pose_at(shape, offset)?.affine()))
        })
    }

    pub fn placed_outline(&mut self, shape: &Rc<Store>) -> Fallible<Arc<Outline>> {
        let (geometry, transform) = self.placed(shape)?;
        let outline = geometry.outline();
        Ok(if transform == Affine::IDENTITY {
            outline
        } else {
            Arc::new(outline.transformed(transform))
        })
    }

    pub fn measure(&mut self, shape: &Rc<Store>) -> Fallible<Rc<PathMeasure>> {
        self.track(shape)?.ok_or_else(|| no_points(shape))
    }

    fn track(&mut self, shape: &Rc<Store>) -> Fallible<Option<Rc<PathMeasure>>> {
        let cache = shape.attachment_or_default::<NodeCache>();
        let TrackCache { current, last } = &**cache.track.get_or_init(Box::default);
        self.remembered(current, shape, (), |this| {
            let (geometry, transform) = this.placed(shape)?;
            if let Some((.., measure)) =
                last.borrow().as_ref().filter(|it| it.0 == geometry && it.1 == transform)
            {
                return Ok(Some(measure.clone()));
            }
            let outline = geometry.outline().transformed(transform);
            if outline.path.elements().is_empty() {
                return Ok(None);
            }
            let measure = Rc::new(PathMeasure::new(&outline.path, outline.parameters));
            last.replace(Some((geometry, transform, measure.clone())));
            Ok(Some(measure))
        })
    }

    pub fn course(&mut self, shape: &Rc<Store>) -> Fallible<Course> {
        let Some(Node::Shape(Shape { pace: Some(pace), .. })) = Node::of(shape) else {
            return self.measure(shape).map(Course::Steady);
        };
        let recording = pace(self, shape).at(shape.span())?;
        recording.last_seconds().ok_or_else(|| no_points(shape))?;
        Ok(Course::Recorded(recording, self.pose_in_parent(shape)?.affine()))
    }
}

pub(super) fn length(reader: &mut Reader, shape: &Rc<Store>) -> Fallible<Value> {
    Ok(Value::Number(reader.track(shape)?.map_or(0.0, |track| track.length())))
}

fn no_points(shape: &Store) -> Diagnostic {
    Diagnostic::error("a shape needs at least one point to be a track")
        .related(shape.span(), "this has none")
}

//! Shapes as things to move along.

use std::cell::RefCell;
use std::rc::Rc;

use kurbo::Affine;

use super::Reader;
use super::descriptor::{Node, Shape};
use super::memo::Memo;
use super::outlines::NodeCache;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::display::Geometry;
use crate::geometry::arc_length::PathMeasure;
use crate::geometry::course::Course;
use crate::value::{Store, Value};

/// A shape as a track. It has none if it has no points.
#[derive(Default)]
pub(super) struct TrackCache {
    /// Spares reading its points for each thing that moves along it.
    current: RefCell<Memo<(), Option<Rc<PathMeasure>>>>,
    last: RefCell<Option<(Geometry, Affine, Rc<PathMeasure>)>>,
}

impl Reader<'_> {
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

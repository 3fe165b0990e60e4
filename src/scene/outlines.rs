//! Shapes' outlines, cached from frame to frame.

use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use kurbo::Affine;

use super::Reader;
use super::beside::BesideCache;
use super::descriptor::Node;
use super::tracks::TrackCache;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::display::Geometry;
use crate::geometry::outline::Outline;
use crate::value::Store;

/// What is attached to a node.
#[derive(Default)]
pub(super) struct NodeCache {
    pub beside: OnceCell<Box<BesideCache>>,
    pub track: OnceCell<Box<TrackCache>>,
    /// Its class's, such as an outline or a laid-out text.
    own: RefCell<Option<Rc<dyn Any>>>,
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
    pub(super) fn placed(&mut self, shape: &Rc<Store>) -> Fallible<(Geometry, Affine)> {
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
}

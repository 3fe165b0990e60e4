//! What the scene does for scripts: it completes and checks a new object, and works out the
//! attributes that are not stored.

use std::rc::Rc;

use kurbo::Rect;

use super::Reader;
use super::geometry::STAR_INNER_SHARE;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::{Attr, Class};
use crate::motion::color::Color;
use crate::value::{Store, Value, time_overflow};

impl Reader<'_> {
    /// `span_of` gives where an attribute was written.
    pub fn prepare(
        &mut self,
        object: &Rc<Store>,
        stage: Option<&Rc<Store>>,
        span_of: &dyn Fn(Attr) -> Span,
    ) -> Fallible<()> {
        let Some(class) = object.class() else { return Ok(()) };
        if class.is_shape() && !object.has(Attr::Fill) && !object.has(Attr::Stroke) {
            let attr = if self.looks_closed(object, class) { Attr::Fill } else { Attr::Stroke };
            object.put(attr, Value::Color(Color::BLACK));
        }
        if let (Class::Row | Class::Column, mut layouts) = (class, self.assets.layouts.borrow_mut())
        {
            if layouts.len() == layouts.capacity() {
                layouts.retain(|layout| layout.strong_count() > 0);
            }
            layouts.push(Rc::downgrade(object));
        }
        match (class, object.given(Attr::Camera), stage) {
            (Class::Stage, Some(Value::Object(camera)), _) => self.center_camera(&camera, object),
            (Class::Camera, _, Some(stage)) => self.center_camera(object, stage),
            _ => {}
        }
        // A bind may read what has not been declared yet, so it waits until it is drawn.
        let is_bound = |value: &Value| matches!(value, Value::Bound(_));
        let holds_bind = |value: &Value| {
            is_bound(value)
                || matches!(value, Value::Sequence(items) if items.slots.borrow().iter().any(is_bound))
        };
        let checked: &[Attr] = match class {
            Class::Stage => &[Attr::Width, Attr::Height],
            Class::Image | Class::Svg => &[Attr::Src, Attr::Width, Attr::Height],
            Class::Text if object.has(Attr::Font) => &[Attr::Font, Attr::Weight, Attr::Italic],
            Class::Recording => &[Attr::Src, Attr::Samples, Attr::MinDistance],
            Class::LinearGradient | Class::RadialGradient => &[Attr::Stops],
            Class::Bezier
            | Class::CubicSpline
            | Class::CatmullRom
            | Class::BSpline
            | Class::Nurbs => {
                &[Attr::Points, Attr::Degree, Attr::Weights, Attr::Knots, Attr::Alpha, Attr::Closed]
            }
            _ => return Ok(()),
        };
        if checked.iter().any(|attr| object.given(*attr).is_some_and(|given| holds_bind(&given))) {
            return Ok(());
        }
        self.check(object, class).at(span_of(checked[0]))
    }

    fn check(&mut self, object: &Rc<Store>, class: Class) -> Fallible<()> {
        match class {
            Class::Stage => self.stage_size(object).map(drop).at(object.span()),
            Class::Image | Class::Svg if !object.has(Attr::Src) => Ok(()),
            Class::Image => self.image(object).map(drop),
            Class::Svg => self.svg_box(object).map(drop),
            Class::Text => self.face_of(object).map(drop),
            Class::Recording => self.recording(object).map(drop),
            Class::LinearGradient | Class::RadialGradient => self.stops(object).map(drop),
            _ => self.geometry(object, class).map(drop),
        }
    }

    fn looks_closed(&mut self, shape: &Rc<Store>, class: Class) -> bool {
        use Class::*;
        match class {
            Rect | Circle | Ellipse | Star | Polygon | Text => true,
            Path => self
                .geometry(shape, class)
                .map_or(true, |path| path.outline().path.is_empty() || path.outline().is_closed()),
            _ => self.boolean(shape, Attr::Closed).unwrap_or_default(),
        }
    }

    fn center_camera(&mut self, camera: &Store, stage: &Store) {
        let Ok(size) = self.stage_size(stage) else { return };
        for (attr, middle) in [(Attr::X, size.width / 2.0), (Attr::Y, size.height / 2.0)] {
            if !camera.has(attr) {
                camera.put(attr, Value::Number(middle));
            }
        }
    }

    /// A read-only attribute.
    pub fn computed(&mut self, node: &Rc<Store>, attr: Attr) -> Fallible<Value> {
        let class = node.class().unwrap_or(Class::Group);
        match attr {
            Attr::Bounds => {
                let transform = self.pose_in_parent(node)?.affine();
                let origin = transform.translation().to_point();
                let bounds = self
                    .box_after(node, class, transform)?
                    .unwrap_or(Rect::from_points(origin, origin));
                let sides = [
                    ("x", bounds.x0),
                    ("y", bounds.y0),
                    ("width", bounds.width()),
                    ("height", bounds.height()),
                ];
                let sides = sides.map(|(name, side)| (name, Value::Number(side)));
                let fields = sides.into_iter().chain([("center", Value::Point(bounds.center()))]);
                Ok(Value::Record(Store::read_only_record("bounds", fields)))
            }
            Attr::Length if self.geometry(node, class)?.outline().path.elements().is_empty() => {
                Ok(Value::Number(0.0))
            }
            Attr::Length => Ok(Value::Number(self.track(node)?.length())),
            Attr::Duration => Time::from_seconds(self.recording(node)?.seconds())
                .map(Value::Time)
                .ok_or_else(time_overflow),
            Attr::Glyphs => self.glyphs(node),
            Attr::Text => self.glyph_text(node),
            Attr::Parts => self.parts(node),
            Attr::Id => self.part_id(node),
            _ => Err(Diagnostic::error(format!("`{attr}` cannot be read"))),
        }
    }

    /// What an attribute that was not given stands for, so that it can be read and tweened from.
    pub fn natural(&mut self, node: &Rc<Store>, attr: Attr) -> Fallible<Option<Value>> {
        let Some(class) = node.class() else { return Ok(None) };
        Ok(match (class, attr) {
            (Class::Image | Class::Svg, Attr::Width | Attr::Height) => {
                let own = self.own_box(node, class)?.unwrap_or_default();
                Some(Value::Number(if attr == Attr::Width { own.width() } else { own.height() }))
            }
            (_, Attr::Pivot) => Some(Value::Point(self.pivot(node, class)?.to_point())),
            (Class::Star, Attr::InnerRadius) => {
                Some(Value::Number(self.size(node, Attr::Radius)? * STAR_INNER_SHARE))
            }
            (
                Class::Glyph,
                Attr::Fill | Attr::Stroke | Attr::StrokeWidth | Attr::TrimStart | Attr::TrimEnd,
            ) => super::text::owner_of(node).map(|text| self.value(&text, attr)).transpose()?,
            (Class::Part, _) => self.part_style(node, attr)?,
            _ => None,
        })
    }
}

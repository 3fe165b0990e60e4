//! The Stage, and its Camera.

use kurbo::{Rect, Size, Vec2};

use crate::base::diagnostic::{At, Cause, Diagnostic, Fallible};
use crate::base::limits;
use crate::base::number::{grouped, shortest};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::attribute::{
    Check, attributes, choice, number, optional, point, several, stored, string,
};
use crate::catalog::{Access, Attr, BaseType, Choice, Class, ClassInfo, Initial, Role};
use crate::display::{Content, Geometry, Item, Paint, Picture, Pose, Shape, occlusion};
use crate::motion::color::{Color, Space};
use crate::scene::Reader;
use crate::scene::attributes::{CONTENT, ON_KEY};
use crate::scene::descriptor::{Behavior, Descriptor, Getter, describe};
use crate::value::{Store, Value};

attributes! {
    pub TITLE = string("title", "The window's title.");
    pub WIDTH = number("width", 960.0, "The width in pixels.").checked(Check::Number(|side| check_side("width", side)));
    pub HEIGHT = number("height", 540.0, "The height in pixels.").checked(Check::Number(|side| check_side("height", side)));
    pub FPS = number("fps", USUAL_FPS, "Frames a second, for export and for literals such as `12f`.")
        .access(Access::AssignOnly).role(Role::FrameRate).checked(Check::Number(check_fps));
    BACKGROUND = stored("background", BaseType::Paint.optional(), Initial::Color(Color::WHITE), "What is behind everything.");
    pub DURATION = optional("duration", BaseType::Time, "How much is exported. With none, it is until the scene comes to rest.")
        .checked(Check::Time(check_duration));
    COLOR_SPACE = choice("colorSpace", &[Choice::Srgb, Choice::LinearRgb, Choice::Oklab, Choice::Oklch],
        "The space in which tweens blend colours.");
    pub DEFAULT_FONT = optional("font", BaseType::String, "The font of each Text that names none. \"Inter\" is built in; with none, it is DejaVu Sans.");
    VIEW = optional("camera", BaseType::Class(Class(&CAMERA)), "What `content` is seen through.");
    pub OVERLAY = several("overlay", BaseType::Node, "Nodes drawn on top, without the camera.").gliding();

    FOCUS_X = number("x", 480.0, "The x that it looks at; the stage's centre by default.")
        .role(Role::Derived(&Getter::UnlessGiven(|reader, _| Ok(Value::Number(usual_focus(reader)?.x)))));
    FOCUS_Y = number("y", 270.0, "The y that it looks at; the stage's centre by default.")
        .role(Role::Derived(&Getter::UnlessGiven(|reader, _| Ok(Value::Number(usual_focus(reader)?.y)))));
    FOCUS = point("position", "`x` and `y` together.").access(Access::Both(FOCUS_X, FOCUS_Y));
    ZOOM = number("zoom", 1.0, "How much it magnifies.");
    ROLL = number("rotate", 0.0, "Degrees by which the camera turns clockwise, so that the picture turns the other way.");
}

pub const USUAL_FPS: f64 = 60.0;

pub static STAGE: ClassInfo = describe(&Descriptor {
    name: "Stage",
    doc: "The picture. A script has one, named `stage`, which this fills in.",
    example: "Stage { width: 640, height: 360, content: Circle { x: 320, y: 180, radius: 50 } }",
    attributes: &[&[
        TITLE,
        WIDTH,
        HEIGHT,
        FPS,
        BACKGROUND,
        DEFAULT_FONT,
        DURATION,
        COLOR_SPACE,
        VIEW,
        CONTENT,
        OVERLAY,
        ON_KEY,
    ]],
    validation: None,
    behavior: Behavior::Stage,
});

/// Whether light text would read better on it than dark.
pub fn is_dark(reader: &mut Reader) -> Fallible<bool> {
    let is_dark = |color: Color| {
        let [red, green, blue, alpha] = color.bytes().map(f64::from);
        alpha >= 128.0 && 0.3 * red + 0.59 * green + 0.11 * blue < 128.0
    };
    let stage = reader.scene.stage_object();
    Ok(match reader.paint(&stage, BACKGROUND, Rect::new(0.0, 0.0, 1.0, 1.0))? {
        Some(Paint::Color(color)) => is_dark(color),
        Some(Paint::Gradient(it)) => {
            2 * it.stops.iter().filter(|(_, color)| is_dark(*color)).count() >= it.stops.len()
        }
        None => false,
    })
}

pub static CAMERA: ClassInfo = describe(&Descriptor {
    name: "Camera",
    doc: "A view of the Stage's content.",
    example: "Stage { camera: Camera { zoom: 2 } }",
    attributes: &[&[FOCUS_X, FOCUS_Y, FOCUS, ZOOM, ROLL]],
    validation: None,
    behavior: Behavior::Camera,
});

impl Reader<'_> {
    pub fn picture(&mut self, stage: &Store) -> Fallible<Picture> {
        let size = size(self, stage)?;
        let background = self.paint(stage, BACKGROUND, size.to_rect())?;
        let mut items = self.items_in(stage, CONTENT)?;
        self.add_film(&mut items)?;
        if let Some(camera) = self.object(stage, VIEW)? {
            let pose = view(self, &camera, size.to_vec2() / 2.0)?;
            items = vec![Item::posed(pose, Content::group(items))];
        }
        items.extend(self.items_in(stage, OVERLAY)?);
        let mut picture = Picture { size, background, items };
        // A vector export keeps its layers as the script has them.
        if self.images > 2 && self.origins.is_none() {
            occlusion::drop_hidden_images(&mut picture);
        }
        Ok(picture)
    }

    pub fn color_space(&mut self, version: u64) -> Fallible<Space> {
        // Stands in while a bound `colorSpace` is being worked out.
        self.scene.color_space.set(Some((version, Space::Srgb)));
        let choice = self.choice(&self.scene.stage_object(), COLOR_SPACE);
        self.scene.color_space.set(None);
        let space = match choice? {
            Some(Choice::LinearRgb) => Space::LinearRgb,
            Some(Choice::Oklab) => Space::Oklab,
            Some(Choice::Oklch) => Space::Oklch,
            _ => Space::Srgb,
        };
        self.scene.color_space.set(Some((version, space)));
        Ok(space)
    }
}

/// The background and the content, as `camera` shows them in `frame`. With none, all of it fits.
pub(super) fn seen_in(
    reader: &mut Reader,
    camera: Option<&Store>,
    frame: Rect,
) -> Fallible<Vec<Item>> {
    let stage = reader.scene.stage_object();
    let size = size(reader, &stage)?;
    let center = size.to_vec2() / 2.0;
    let fitting = Vec2::splat((frame.width() / size.width).min(frame.height() / size.height));
    let mut pose = match camera {
        Some(camera) => view(reader, camera, center)?,
        None => Pose { pivot: center, scale: fitting, ..Pose::IDENTITY },
    };
    pose.position += frame.center().to_vec2() - center;
    let mut items = reader.items_in(&stage, CONTENT)?;
    reader.add_film(&mut items)?;
    let backdrop = reader.paint(&stage, BACKGROUND, frame)?;
    let backdrop =
        backdrop.map(|paint| Content::Shape(Shape::filled(Geometry::Rect(frame, 0.0), paint)));
    Ok(backdrop
        .map(Item::piece)
        .into_iter()
        .chain([Item::posed(pose, Content::group(items))])
        .collect())
}

/// A bind or a tween may have taken it out of range.
fn size(reader: &mut Reader, stage: &Store) -> Fallible<Size> {
    let mut side = |attr: Attr| {
        let side = reader.number(stage, attr)?;
        check_side(attr.name, side).map(|()| side).at(stage.span())
    };
    Ok(Size::new(side(WIDTH)?, side(HEIGHT)?))
}

/// The Stage's box.
pub fn frame(reader: &mut Reader) -> Fallible<Rect> {
    let stage = reader.scene.stage_object();
    for side in [WIDTH, HEIGHT].into_iter().filter(|side| !stage.has(side)) {
        reader.scene.note_default_read(side);
    }
    Ok(size(reader, &stage)?.to_rect())
}

pub fn center_own_camera(reader: &mut Reader, stage: &Store) {
    if let Some(Value::Object(camera)) = stage.given(VIEW) {
        center_camera(reader, &camera);
    }
}

/// A camera that meets the Stage as either is made keeps that centre, also if the Stage is resized.
pub fn center_camera(reader: &mut Reader, camera: &Store) {
    let Some(Ok(size)) = reader.scene.declared_stage().map(|stage| size(reader, &stage)) else {
        return;
    };
    for (attr, middle) in [(FOCUS_X, size.width / 2.0), (FOCUS_Y, size.height / 2.0)] {
        if !camera.has(attr) {
            camera.put(attr, Value::Number(middle));
        }
    }
}

/// The Stage's centre. With no Stage yet, or one whose size is bound to this, that of a usual one.
fn usual_focus(reader: &mut Reader) -> Fallible<Vec2> {
    let size = match reader.scene.stage().map(|stage| size(reader, &stage)) {
        Some(Ok(size)) => size,
        Some(Err(error)) if error.cause != Some(Cause::BindCycle) => return Err(error),
        _ => size(reader, &Store::object(Class(&STAGE), Span::default(), Vec::new()))?,
    };
    Ok(size.to_vec2() / 2.0)
}

fn view(reader: &mut Reader, camera: &Store, center: Vec2) -> Fallible<Pose> {
    let x = reader.number_or(camera, FOCUS_X, center.x)?;
    let y = reader.number_or(camera, FOCUS_Y, center.y)?;
    let pivot = Vec2::new(x, y);
    let rotate = -reader.number(camera, ROLL)?;
    let scale = Vec2::splat(reader.size(camera, ZOOM)?);
    Ok(Pose { position: center - pivot, pivot, rotate, scale, skew: Vec2::ZERO })
}

fn check_side(name: &str, side: f64) -> Fallible<()> {
    if (1.0..=limits::PICTURE_SIDE.into()).contains(&side) {
        return Ok(());
    }
    let side = shortest(side);
    let limit = grouped(limits::PICTURE_SIDE.into());
    Err(Diagnostic::error(format!(
        "the Stage's `{name}` is {side}, and must be from 1 to the limit of {limit} pixels"
    )))
}

fn check_fps(fps: f64) -> Fallible<()> {
    if fps > 0.0 && fps <= 1000.0 {
        return Ok(());
    }
    Err(Diagnostic::error(format!("`fps` must be above 0 and at most 1000, not {}", shortest(fps))))
}

fn check_duration(duration: Time) -> Fallible<()> {
    if duration >= Time::ZERO {
        return Ok(());
    }
    Err(Diagnostic::error("`duration` cannot be negative"))
}

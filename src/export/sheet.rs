//! A contact sheet: the whole animation in one picture.

use kurbo::{Size, Vec2};

use super::schedule::Schedule;
use super::{Observer, Request, Summary, still};
use crate::base::diagnostic::Failure;
use crate::base::memory::Meter;
use crate::base::number::shortest;
use crate::base::time::Time;
use crate::catalog::Choice;
use crate::display::{Clip, Content, Geometry, Group, Item, Paint, Picture, Pose, Shape};
use crate::io::atomic::write_file;
use crate::motion::color::Color;
use crate::raster::{Canvas, Rasterizer};
use crate::runtime::Replay;
use crate::scene::text::Lettering;

const CELL_SIDE: f64 = 400.0;
const GAP: f64 = 12.0;
const CAPTION: f64 = 22.0;
const PAPER: Color = Color([0.2, 0.21, 0.24, 1.0]);

pub fn export(
    replay: &mut Replay,
    request: &Request,
    schedule: &Schedule,
    count: u32,
    observer: &mut dyn Observer,
) -> Result<Summary, Failure> {
    let count = if schedule.length == Time::ZERO { 1 } else { count };
    let columns = f64::from(count).sqrt().ceil();
    let lettering = Lettering::default();
    let stage = replay.picture_at(schedule.from)?.size;
    let cell = (stage * (CELL_SIDE / stage.max_side())).ceil();
    let pitch = Vec2::new(cell.width.max(60.0) + GAP, cell.height + CAPTION + GAP);
    let steps = (count - u32::from(schedule.shows_end)).max(1);
    let mut items = Vec::new();
    for index in (0..count).map(f64::from) {
        let time =
            schedule.from + schedule.length.times(index / f64::from(steps)).unwrap_or_default();
        let corner =
            Vec2::new(GAP + index % columns * pitch.x, GAP + (index / columns).floor() * pitch.y);
        let Picture { size, background, items: drawn } = replay.picture_at(time)?;
        let page = Geometry::Rect(size.to_rect(), 0.0);
        let behind = [Some(Paint::Color(Color::WHITE)), background].into_iter().flatten();
        let layers = behind
            .map(|paint| Item::piece(Content::Shape(Shape::filled(page.clone(), paint))))
            .chain(drawn)
            .collect();
        let frame = Group {
            items: layers,
            clip: Some(Clip { geometry: page, pose: Pose::IDENTITY, even_odd: false }),
            ..Group::default()
        };
        let scale = Vec2::new(cell.width / size.width, cell.height / size.height);
        items
            .push(Item::posed(Pose { scale, ..Pose::at(corner) }, Content::Group(Box::new(frame))));
        let (caption, _) = lettering.outline(
            &format!("{}s", shortest(time.millis().round() / 1000.0)),
            13.0,
            Choice::Left,
            f64::INFINITY,
        );
        let caption =
            Content::Shape(Shape::filled(Geometry::Path(caption), Paint::Color(Color::WHITE)));
        items.push(Item::posed(Pose::at(corner + Vec2::new(0.0, cell.height + 17.0)), caption));
    }
    let size =
        Size::new(GAP + columns * pitch.x, GAP + (f64::from(count) / columns).ceil() * pitch.y);
    let (width, height) = request.pixel_size(size)?;
    Meter::default().take(width * height * 8)?;
    let mut canvas = Canvas::new(width, height);
    let sheet = Picture { size, background: Some(Paint::Color(PAPER)), items };
    replay.explained(Rasterizer::default().draw(&sheet, &mut canvas))?;
    super::check_before_writing(replay, request, schedule, observer)?;
    write_file(&request.output, &still::encode(&canvas)?)?;
    Ok(Summary { frames: 1, size: (width, height), fps: schedule.fps })
}

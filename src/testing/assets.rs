//! Assets are decoded when first needed, outlive a rewind and a reload, and go when room is short.

use std::path::Path;
use std::sync::{Arc, Weak};

use crate::base::source::Source;
use crate::base::time::Time;
use crate::display::{Bitmap, Content, Item};
use crate::export;
use crate::interpreter::Settings;
use crate::io::file_system::Memory;
use crate::io::files::Files;
use crate::raster::{self, Canvas};
use crate::runtime::{Replay, RunConfig};
use crate::scene::AssetCache;

const DRAWING: &[u8] = b"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><image href='../a.png' width='9' height='9'/></svg>";

fn png(side: usize) -> Vec<u8> {
    export::png_bytes(&Canvas::new(side, side)).unwrap()
}

/// A run in a folder that is only in memory.
fn replay(script: &str, files: &[(&str, &[u8])], assets: &Arc<AssetCache>) -> Replay {
    let mut memory = Memory::default();
    files.iter().for_each(|(name, bytes)| memory.add(&Path::new("/film").join(name), &bytes[..]));
    let config = RunConfig::new(Settings::default(), Files::new(Arc::new(memory), []));
    let config = config.with_script(Source::new("scene.anim", "/film", script));
    Replay::new(RunConfig { assets: assets.clone(), ..config }, None)
}

/// The first bitmap in the picture at a time. It lives on only if something else holds it.
fn shown_at(replay: &mut Replay, seconds: i64) -> Weak<Bitmap> {
    fn find(items: &[Item]) -> Option<Weak<Bitmap>> {
        items.iter().find_map(|item| match &item.content {
            Content::Image(image) => Some(Arc::downgrade(&image.bitmap)),
            Content::Group(group) => find(&group.items),
            Content::Shape(_) => None,
        })
    }
    find(&replay.picture_at(Time(Time::SECOND.0 * seconds)).unwrap().items).unwrap()
}

#[test]
fn a_rewind_and_a_reload_decode_only_what_has_changed() {
    for node in ["Image { src: 'a.png' }", "Svg { src: 'art/a.svg' }"] {
        let script = format!("Stage {{ content: {node} }}");
        let assets = Arc::default();
        let run = |picture: &[u8]| {
            replay(&script, &[("a.png", picture), ("art/a.svg", DRAWING)], &assets)
        };
        let mut first = run(&png(4));
        let bitmap = shown_at(&mut first, 1);
        assert!(shown_at(&mut first, 0).ptr_eq(&bitmap), "{node} after a rewind");
        drop(first);
        assert!(shown_at(&mut run(&png(4)), 0).ptr_eq(&bitmap), "{node} after a reload");
        assert_eq!(shown_at(&mut run(&png(5)), 0).upgrade().unwrap().width, 5, "{node}");
    }
}

#[test]
fn a_picture_is_not_decoded_until_it_is_seen() {
    let whole = png(64);
    let script = "var photo = Image { src: 'a.png', opacity: 0 }; Stage { content: photo }
        assert(photo.width == 64); at (1s) { photo.opacity => 1 }";
    let mut replay = replay(script, &[("a.png", &whole[..whole.len() - 24])], &Arc::default());
    assert!(replay.picture_at(Time::ZERO).unwrap().items.is_empty());
    let seen = replay.picture_at(Time::SECOND).unwrap();
    let error = raster::load_images(&seen, kurbo::Size::new(640.0, 360.0)).err().unwrap();
    assert!(error.message.contains("is damaged"), "{}", error.message);
}

#[test]
fn the_least_recently_used_go_when_the_budget_is_spent() {
    let picture = [png(4), vec![0; 100_000]].concat();
    let files = ["0.png", "1.png", "2.png"].map(|name| (name, &picture[..]));
    let script = "Stage { content: Image { src: bind '{[0, 1, 0, 2][now / 1s]}.png' } }";
    let room_for_two = Arc::new(AssetCache::with_budget(250_000));
    let mut replay = replay(script, &files, &room_for_two);
    let bitmaps = [0, 1, 2, 3].map(|seconds| shown_at(&mut replay, seconds));
    assert_eq!(bitmaps.map(|bitmap| bitmap.strong_count() > 0), [true, false, true, true]);
}

#[test]
fn what_one_picture_shows_stays_whatever_the_budget() {
    let files = [("a.png", &png(9)[..]), ("b.png", &png(9)[..])];
    let script = "Stage { content: [Image { src: 'a.png' }, Image { src: 'b.png' }] }";
    let mut replay = replay(script, &files, &Arc::new(AssetCache::with_budget(0)));
    assert!(shown_at(&mut replay, 0).ptr_eq(&shown_at(&mut replay, 1)));
}

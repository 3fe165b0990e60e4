//! A frame depends on its picture alone.

use super::census::Census;
use super::generator::Generator;
use super::{blank, drawn, took_direct_path};
use crate::display::Picture;
use crate::raster::{Canvas, Rasterizer};

#[test]
fn a_frame_does_not_depend_on_the_frames_before_it() {
    const FRAMES: usize = 600;
    let mut rasterizer = Rasterizer::default();
    let mut generator = Generator::new(3);
    let mut picture = generator.picture();
    let mut canvas = blank(&picture);
    let mut census = Census::default();
    let mut direct_frames = 0;
    for frame in 0..FRAMES {
        let index = generator.upto(picture.items.len() as f64) as usize;
        match generator.upto(6.0) as u32 {
            _ if generator.one_in(15) => picture = generator.picture(),
            _ if generator.one_in(100) => picture.items.extend(generator.too_many_sprites()),
            0 => picture.items.insert(index, generator.item()),
            1 if picture.items.len() > 1 => drop(picture.items.remove(index)),
            2 => picture.items.swap(index, 0),
            3 => picture.items[index].opacity = generator.upto(1.0) as f32,
            4 => picture.items[index].pose.scale *= 1.05,
            _ => picture.items[index].pose.position += generator.offset(3.0),
        }
        rasterizer.draw(&picture, &mut canvas).unwrap();
        assert!(canvas.bytes() == drawn(&picture).bytes(), "frame {frame}");
        census.add(&picture);
        direct_frames += usize::from(took_direct_path(&canvas));
    }
    census.assert_has_every_kind();
    // Some must not, so that the canvas also passes from one path to the other.
    assert!(
        (FRAMES * 7 / 10..FRAMES).contains(&direct_frames),
        "{direct_frames} frames took the direct path"
    );
}

#[test]
fn a_frame_does_not_depend_on_how_many_threads_draw_it() {
    const ROUNDS: usize = 12;
    let mut generator = Generator::new(2);
    let mut census = Census::default();
    let mut shared_frames = 0;
    for round in 0..ROUNDS {
        let picture = generator.picture();
        // Many more would hold too much in sprites for the direct path.
        let picture = Picture { items: (0..20).map(|_| generator.item()).collect(), ..picture };
        let [one, three] = [1, 3].map(|threads| {
            let mut rasterizer = Rasterizer::on_threads(threads);
            let mut canvas = Canvas::new(606, 462);
            rasterizer.draw(&picture, &mut canvas).unwrap();
            shared_frames += usize::from(rasterizer.direct.threads_used() > 1);
            canvas
        });
        assert!(one.bytes() == three.bytes(), "round {round}");
        census.add(&picture);
    }
    census.assert_has_every_kind();
    assert!(shared_frames > ROUNDS / 2, "only {shared_frames} frames were shared among threads");
}

//! How near a player's picture is to `anim`'s own.

use image::RgbaImage;

pub const TILE: u32 = 16;

/// Peak signal-to-noise ratios, in dB.
#[derive(Clone, Copy)]
pub struct Score {
    pub whole: f64,
    /// Of the worst tile. It forgives an edge that is one pixel out of place.
    pub tile: f64,
}

impl Score {
    /// Over white, as a page shows them. `ignored` are boxes, as left, top, right and bottom.
    pub fn of(shot: &RgbaImage, model: &RgbaImage, ignored: &[[u32; 4]]) -> Score {
        assert_eq!(shot.dimensions(), model.dimensions());
        let (width, height) = shot.dimensions();
        let columns = width.div_ceil(TILE);
        let mut whole = 0;
        let mut tiles = vec![0; (columns * height.div_ceil(TILE)) as usize];
        let pairs = shot.as_chunks::<4>().0.iter().zip(model.as_chunks::<4>().0);
        for (index, (a, b)) in (0..).zip(pairs).filter(|(_, (a, b))| a != b) {
            let (x, y) = (index % width, index / width);
            let holds_it = |&[left, top, right, bottom]: &[u32; 4]| {
                (left..right).contains(&x) && (top..bottom).contains(&y)
            };
            if ignored.iter().any(holds_it) {
                continue;
            }
            let (a, b) = (over_white(*a), over_white(*b));
            let plain = (a[0] - b[0]).pow(2) + (a[1] - b[1]).pow(2) + (a[2] - b[2]).pow(2);
            whole += plain;
            tiles[(y / TILE * columns + x / TILE) as usize] += match plain {
                0..300 => plain,
                _ => outside(a, model, x, y).max(outside(b, shot, x, y)),
            };
        }
        let psnr = |squares: i64, pixels: u32| {
            10.0 * (255.0f64.powi(2) * 3.0 * f64::from(pixels) / squares as f64).log10()
        };
        Score {
            whole: psnr(whole, width * height),
            tile: psnr(tiles.into_iter().max().unwrap(), TILE * TILE),
        }
    }

    pub fn beats(self, least: Score) -> bool {
        self.whole > least.whole && self.tile > least.tile
    }
}

fn over_white([red, green, blue, alpha]: [u8; 4]) -> [i64; 3] {
    let darkness = |value: u8| (255 - value as i64) * alpha as i64 / 255;
    [darkness(red), darkness(green), darkness(blue)]
}

/// The squared distance from `color` to the range of colours within a pixel of a place.
fn outside(color: [i64; 3], image: &RgbaImage, x: u32, y: u32) -> i64 {
    let around = |at: u32, size: u32| at.saturating_sub(1)..size.min(at + 2);
    let near = around(y, image.height())
        .flat_map(|y| around(x, image.width()).map(move |x| over_white(image.get_pixel(x, y).0)));
    let near = Vec::from_iter(near);
    let miss = |channel: usize| {
        let values = near.iter().map(|it| it[channel]);
        color[channel] - color[channel].clamp(values.clone().min().unwrap(), values.max().unwrap())
    };
    (0..3).map(|channel| miss(channel).pow(2)).sum()
}

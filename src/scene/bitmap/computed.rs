//! Bitmaps that come from no file: a script's colours, and another bitmap after a warp.

use std::io::Cursor;
use std::sync::{Arc, OnceLock};

use image::{ImageFormat, RgbaImage};
use kurbo::{Point, Rect, Vec2};

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::parts::part;
use crate::display::{Bitmap, EncodedImage, PixelSource, Pixels, Sampling};

/// RGBA with straight alpha, row by row.
pub fn of_bytes(width: u32, height: u32, bytes: Vec<u8>) -> Arc<Bitmap> {
    let is_opaque = bytes.chunks_exact(4).all(|pixel| pixel[3] == 255);
    bitmap(width, height, is_opaque, move || Ok(bytes.clone()))
}

struct Computed<F> {
    size: (u32, u32),
    bytes: F,
}

fn bitmap(
    width: u32,
    height: u32,
    is_opaque: bool,
    bytes: impl Fn() -> Fallible<Vec<u8>> + Send + Sync + 'static,
) -> Arc<Bitmap> {
    let source = Box::new(Computed { size: (width, height), bytes });
    Arc::new(Bitmap { width, height, is_opaque, source, prepared: OnceLock::new() })
}

impl<F: Fn() -> Fallible<Vec<u8>> + Send + Sync> PixelSource for Computed<F> {
    fn decode(&self) -> Fallible<Pixels> {
        (self.bytes)().map(Pixels::Rgba)
    }

    fn encode(&self) -> Fallible<EncodedImage> {
        let image = RgbaImage::from_raw(self.size.0, self.size.1, (self.bytes)()?);
        part!(export, as_png as fn(RgbaImage) -> Fallible<EncodedImage>)(image.unwrap_or_default())
    }
}

fn as_png(image: RgbaImage) -> Fallible<EncodedImage> {
    let mut file = Cursor::new(Vec::new());
    (image.write_to(&mut file, ImageFormat::Png))
        .map_err(|error| Diagnostic::error(format!("cannot encode an image: {error}")))?;
    Ok(EncodedImage { media_type: "image/png", bytes: file.into_inner().into() })
}

/// A bitmap that is decoded once, however often it is warped.
pub struct Texture {
    pub bitmap: Arc<Bitmap>,
    decoded: OnceLock<Fallible<(Vec<u8>, usize)>>,
}

/// Along each side of the grid that a warp moves.
pub const CELLS: usize = 48;
const LONGEST_SIDE: f64 = 2048.0;
/// In the boxes of all cells, which a warp that folds lays over each other.
const MOST_SCANNED: f64 = 2e7;

impl Texture {
    pub fn new(bitmap: Arc<Bitmap>) -> Texture {
        Texture { bitmap, decoded: OnceLock::new() }
    }

    /// `grid` is where the corners of its cells have gone, row by row, and `density` is the pixels
    /// wanted for each unit of those. Also gives where the new bitmap lies.
    pub fn warped(
        self: Arc<Self>,
        grid: &[Point],
        density: f64,
        sampling: Sampling,
    ) -> (Arc<Bitmap>, Rect) {
        let frame =
            grid.iter().fold(Rect::from_points(grid[0], grid[0]), |all, it| all.union_pt(*it));
        let cells =
            (0..CELLS * (CELLS + 1)).filter(|first| first % (CELLS + 1) < CELLS).map(|first| {
                let [a, b, c, d] = [0, 1, CELLS + 1, CELLS + 2].map(|step| grid[first + step]);
                Rect::from_points(a, b).union(Rect::from_points(c, d)).area()
            });
        let density = density
            .min(LONGEST_SIDE / frame.size().max_side())
            .min((MOST_SCANNED / cells.sum::<f64>()).sqrt());
        let size = (frame.size() * density).expand().max((1.0, 1.0).into());
        let grid = Vec::from_iter(grid.iter().map(|it| (*it - frame.origin()) * density));
        let (width, height) = (size.width as usize, size.height as usize);
        let bytes = move || self.paint(&grid, width, height, sampling);
        (bitmap(width as u32, height as u32, false, bytes), frame.with_size(size / density))
    }

    fn paint(
        &self,
        grid: &[Vec2],
        width: usize,
        height: usize,
        sampling: Sampling,
    ) -> Fallible<Vec<u8>> {
        let decoded = self.decoded.get_or_init(|| Ok(self.bitmap.source.decode()?.into_bytes()));
        let (source, stride) = decoded.as_ref().map_err(Clone::clone)?;
        let cell = self.bitmap.size().to_vec2() / CELLS as f64;
        let mut bytes = vec![0; width * height * 4];
        for (row, column) in (0..CELLS).flat_map(|row| (0..CELLS).map(move |column| (row, column)))
        {
            // Each triangle by its square corner, and the way from there into the cell.
            for (near, far, way) in [(0, 1, 1.0), (1, 0, -1.0)] {
                let corner = |across, down| grid[(row + down) * (CELLS + 1) + column + across];
                let [a, b, c] = [corner(near, near), corner(far, near), corner(near, far)];
                let area = (b - a).cross(c - a);
                let reach = Rect::from_points(a.to_point(), b.to_point()).union_pt(c.to_point());
                for y in reach.y0 as usize..(reach.y1.ceil() as usize).min(height) {
                    for x in reach.x0 as usize..(reach.x1.ceil() as usize).min(width) {
                        let offset = Vec2::new(x as f64 + 0.5, y as f64 + 0.5) - a;
                        let (across, down) =
                            (offset.cross(c - a) / area, (b - a).cross(offset) / area);
                        if across >= -1e-9 && down >= -1e-9 && across + down <= 1.0 + 1e-9 {
                            let u = ((column + near) as f64 + across * way) * cell.x;
                            let v = ((row + near) as f64 + down * way) * cell.y;
                            let pixel = self.sample(source, *stride, Vec2::new(u, v), sampling);
                            bytes[(y * width + x) * 4..][..4].copy_from_slice(&pixel);
                        }
                    }
                }
            }
        }
        Ok(bytes)
    }

    fn sample(&self, source: &[u8], stride: usize, at: Vec2, sampling: Sampling) -> [u8; 4] {
        let at = if sampling == Sampling::Nearest { at.floor() } else { at - Vec2::splat(0.5) };
        let (first, part) = (at.floor(), at - at.floor());
        let [width, height] = [self.bitmap.width, self.bitmap.height].map(|side| side as usize);
        let mut sum = [0.0; 4];
        for (x, across) in [(first.x, 1.0 - part.x), (first.x + 1.0, part.x)] {
            for (y, down) in [(first.y, 1.0 - part.y), (first.y + 1.0, part.y)] {
                let index = (y as usize).min(height - 1) * width + (x as usize).min(width - 1);
                let pixel = &source[index * stride..][..stride];
                let weight = across * down * f64::from(pixel.get(3).copied().unwrap_or(255));
                (0..3).for_each(|channel| sum[channel] += f64::from(pixel[channel]) * weight);
                sum[3] += weight;
            }
        }
        [sum[0] / sum[3], sum[1] / sum[3], sum[2] / sum[3], sum[3]].map(|it| (it + 0.5) as u8)
    }
}

//! Groups, in a band. They are drawn straight on the canvas too.
//!
//! What was under a group is saved as it opens. One that is clipped, faded or masked has that mixed
//! back in as it closes, which comes to the same as a layer of its own. Only a blend mode, and a
//! mask's own picture, need a true layer, which begins clear.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

use super::band::Band;
use super::blend::{FULL, Pixel, change_chunk, laid, mixed, share, span};
use super::commands::DrawCommand;
use super::coverage::{Cover, Fill, each_cover};
use super::edges::{Border, STRIP};
use super::modes::blended;
use super::{CHUNK, Extent};
use crate::display::BlendMode;
use crate::raster::layers::luminance;

impl<S: Simd> Band<'_, S> {
    #[inline(always)]
    pub fn open(&mut self, extent: &Extent, is_layer: bool) {
        let (chunks, rows) = self.part(extent);
        let saved = &mut self.scratch.saved;
        for y in rows {
            let end = saved.len() + chunks.len() * CHUNK;
            let row = &mut self.pixels[(y - self.rows.start) * self.width..][..self.width];
            let own = span(row, chunks.clone());
            saved.extend_from_slice(own);
            saved.resize(end, [0; 4]);
            if is_layer {
                own.fill([0; 4]);
            }
        }
    }

    #[inline(always)]
    pub fn fade(&mut self, command: &DrawCommand) {
        let opacity = share(command.opacity, FULL as f32);
        self.close(
            &command.extent,
            #[inline(always)]
            |_, drawn, [saved]| restore(saved, drawn, opacity),
        );
    }

    pub fn clip(&mut self, border: Border, fill: &Fill, extent: &Extent) {
        let simd = self.simd;
        let (chunks, rows) = self.part(extent);
        let mut coverage = std::mem::take(&mut self.scratch.coverage);
        self.close(extent, |y, drawn, [saved]| {
            if y == rows.start || y.is_multiple_of(STRIP) {
                coverage.tiles(simd, border.in_strip(y / STRIP), fill);
            }
            each_cover(coverage.last_tiles(), y, &chunks, |cover| {
                let own = cover.chunks().start - chunks.start..cover.chunks().end - chunks.start;
                let saved = &saved[own.start * CHUNK..];
                let drawn = span(drawn, own);
                simd.vectorize(
                    #[inline(always)]
                    || match cover {
                        Cover::Even(_, share) => restore(saved, drawn, share),
                        Cover::Edge(_, shares) => {
                            let saved = &saved[..CHUNK];
                            change_chunk(drawn, 0, |drawn, lane| {
                                mixed(saved[lane], drawn, shares[lane])
                            })
                        }
                    },
                )
            });
        });
        self.scratch.coverage = coverage;
    }

    /// Closes a mask's layer, and the group that it masks.
    #[inline(always)]
    pub fn mask(&mut self, extent: &Extent, by_luminance: bool) {
        self.close(
            extent,
            #[inline(always)]
            |_, mask, [under, drawn]| {
                for ((pixel, under), drawn) in mask.iter_mut().zip(under).zip(drawn) {
                    let share = match by_luminance {
                        true => u32::from(luminance(*pixel)),
                        false => u32::from_le_bytes(*pixel) >> 24,
                    };
                    *pixel = mixed(*under, *drawn, share + (share >> 7));
                }
            },
        );
    }

    #[inline(always)]
    pub fn composite(&mut self, mode: Option<BlendMode>, command: &DrawCommand) {
        let simd = self.simd;
        let opacity = share(command.opacity, FULL as f32);
        self.close(
            &command.extent,
            #[inline(always)]
            |_, layer, [under]| {
                let Some(mode) = mode else {
                    let pixels = layer.iter_mut().zip(under);
                    return pixels
                        .for_each(|(pixel, under)| *pixel = laid(*under, *pixel, opacity));
                };
                for (chunk, under) in under.as_chunks::<CHUNK>().0.iter().enumerate() {
                    let mut own = [[0; 4]; CHUNK];
                    match layer[chunk * CHUNK..].first_chunk() {
                        Some(whole) => own = *whole,
                        None => {
                            own.iter_mut().zip(&layer[chunk * CHUNK..]).for_each(|it| *it.0 = *it.1)
                        }
                    }
                    let source = u8x32::from_slice(simd, own.as_flattened());
                    let backdrop = u8x32::from_slice(simd, under.as_flattened());
                    blended(mode, backdrop, source, command.opacity)
                        .store_slice(own.as_flattened_mut());
                    change_chunk(layer, chunk, |_, lane| own[lane]);
                }
            },
        );
    }

    /// Closes `N` groups of one extent. `mix` gets each row's number, its pixels in the extent, and what
    /// each group saved of those, from the outside in.
    #[inline(always)]
    fn close<const N: usize>(
        &mut self,
        extent: &Extent,
        mut mix: impl FnMut(usize, &mut [Pixel], [&[Pixel]; N]),
    ) {
        let (chunks, rows) = self.part(extent);
        let saved = &mut self.scratch.saved;
        let width = chunks.len() * CHUNK;
        let each = rows.len() * width;
        let start = saved.len() - N * each;
        for (index, y) in rows.enumerate() {
            let row = &mut self.pixels[(y - self.rows.start) * self.width..][..self.width];
            let under = std::array::from_fn(|group| {
                &saved[start + group * each + index * width..][..width]
            });
            mix(y, span(row, chunks.clone()), under);
        }
        saved.truncate(start);
    }
}

/// Leaves `share` of what was drawn.
#[inline(always)]
fn restore(saved: &[Pixel], drawn: &mut [Pixel], share: u32) {
    match share {
        FULL => {}
        0 => drawn.copy_from_slice(&saved[..drawn.len()]),
        _ => drawn
            .iter_mut()
            .zip(saved)
            .for_each(|(drawn, saved)| *drawn = mixed(*saved, *drawn, share)),
    }
}

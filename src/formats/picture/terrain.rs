//! Draws the terrain: a shaded colour for each cell, blended so that borders between tiles are rounded but sharp.

use super::Canvas;
use super::relief::Relief;
use crate::grid::{Cell, Noise, Rect, Run};
use crate::map::{Map, TileStyle};
use multiversion::multiversion;
use std::cell::OnceCell;

/// The operand of one vector instruction: the RGB channels of five consecutive pixels, or their weights.
type PixelVector = [u16; 16];
const VECTOR_PIXELS: usize = 5;

/// The centres of a row of cells. Each is a corner of four blended squares.
#[derive(Default)]
struct CornerRow {
    tiles: Vec<u8>,
    colors: Vec<PixelVector>,
}

/// Appends a vector of pixels for each of `colors` to `vectors`.
#[multiversion(targets("x86_64+avx2"))]
fn repeat_colors(colors: &[[u8; 3]], vectors: &mut Vec<PixelVector>) {
    vectors.extend(colors.iter().map(|&[red, green, blue]| {
        let pixel = u64::from(red) | u64::from(green) << 8 | u64::from(blue) << 16;
        let bytes = (u128::from(pixel) * 0x1_000001_000001_000001_000001).to_le_bytes();
        bytes.map(u16::from)
    }));
}

fn pack_pixels(pixels: [[u16; 3]; VECTOR_PIXELS]) -> PixelVector {
    let mut vector = [0; 16];
    vector[..15].copy_from_slice(pixels.as_flattened());
    vector
}

pub(super) fn draw_terrain(canvas: &mut Canvas, map: &Map, level: usize, window: Rect, scale: usize) {
    let shaded_rect = window.expanded(1).intersection(map.size.rect());
    let size = map.size;
    let terrain = &map.levels()[level].terrain;
    let colors = compute_shaded_colors(map, level, shaded_rect);
    let tiles = &map.catalogue.tiles;
    let is_masonry: [bool; 256] =
        std::array::from_fn(|index| tiles.get(index).is_some_and(|tile| tile.look == TileStyle::Masonry));
    let weight_cache = [const { OnceCell::new() }; MASONRY_PATTERN + 1];
    // Pixels are drawn in squares whose corners are the centres of four cells.
    let width = window.width() * scale;
    let shift = scale - scale / 2;
    let stride = 3 * (width + scale) + size_of::<PixelVector>();
    let mut lines = vec![0; stride * scale];
    let fill_corners = |corners: &mut CornerRow, y: i32| {
        let y = y.clamp(0, size.height - 1);
        corners.tiles.clear();
        corners.colors.clear();
        // The map's edge is repeated.
        let [before, after] = [window.left - 1, window.right].map(|x| x.clamp(0, size.width - 1));
        for [left, right] in [[before, before + 1], [window.left, window.right], [after, after + 1]] {
            let run = Run { y, left, right };
            corners.tiles.extend(&terrain[run.index_range(size.rect())]);
            repeat_colors(&colors[run.index_range(shaded_rect)], &mut corners.colors);
        }
    };
    let mut above = CornerRow::default();
    let mut below = CornerRow::default();
    fill_corners(&mut above, window.top - 1);
    for y in window.top..=window.bottom {
        fill_corners(&mut below, y);
        let get_weights = |(&[a, b], &[c, d]): (&[u8; 2], &[u8; 2])| {
            let has_masonry = [a, b, c, d].iter().any(|&tile| is_masonry[usize::from(tile)]);
            let pattern = if has_masonry { MASONRY_PATTERN } else { compute_pattern([a, b, c, d]) };
            weight_cache[pattern].get_or_init(|| compute_weight_vectors(pattern, scale)).as_slice()
        };
        let weights: Vec<_> = above.tiles.array_windows().zip(below.tiles.array_windows()).map(get_weights).collect();
        blend_squares(&mut lines, scale, [&above.colors, &below.colors], &weights);
        for (row, line) in ((y - window.top) as usize * scale..).zip(lines.chunks(stride)) {
            if let Some(row) = row.checked_sub(shift).filter(|&row| row < window.height() * scale) {
                canvas.row_mut(row).as_flattened_mut().copy_from_slice(&line[3 * shift..][..3 * width]);
            }
        }
        std::mem::swap(&mut above, &mut below);
    }
}

/// Draws a row of squares into `lines`. Each store also overwrites the following pixels, which are drawn after it.
#[multiversion(targets("x86_64+avx2"))]
fn blend_squares(lines: &mut [u8], scale: usize, corners: [&[PixelVector]; 2], weights: &[&[[PixelVector; 4]]]) {
    let stride = lines.len() / scale;
    for (x, weights) in weights.iter().enumerate() {
        let [a, b, c, d] = [corners[0][x], corners[0][x + 1], corners[1][x], corners[1][x + 1]];
        for (column_index, column) in weights.chunks_exact(scale).enumerate() {
            for (y, weights) in column.iter().enumerate() {
                let bytes: [u8; 16] = std::array::from_fn(|index| {
                    let terms = [
                        a[index] * weights[0][index],
                        b[index] * weights[1][index],
                        c[index] * weights[2][index],
                        d[index] * weights[3][index],
                    ];
                    ((terms[0] + terms[1] + terms[2] + terms[3]) >> 8) as u8
                });
                lines[y * stride + 3 * (x * scale + column_index * VECTOR_PIXELS)..][..16].copy_from_slice(&bytes);
            }
        }
    }
}

/// Returns a square's weights as columns of vectors, from left to right.
fn compute_weight_vectors(pattern: usize, scale: usize) -> Vec<[PixelVector; 4]> {
    let weights = compute_blend_weights(pattern, scale);
    let pack_weights = |row: &[[u16; 4]], left: usize| {
        [0, 1, 2, 3].map(|corner| {
            pack_pixels(std::array::from_fn(|index| [row.get(left + index).map_or(0, |pixel| pixel[corner]); 3]))
        })
    };
    (0..scale)
        .step_by(VECTOR_PIXELS)
        .flat_map(|left| weights.chunks(scale).map(move |row| pack_weights(row, left)))
        .collect()
}

/// The pairs of a square's four corners.
const CORNER_PAIRS: [[usize; 2]; 6] = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
/// The pattern of a square whose tiles have straight borders.
const MASONRY_PATTERN: usize = 1 << CORNER_PAIRS.len();

/// Returns one bit for each of `CORNER_PAIRS`, set if the two corners have the same tile.
fn compute_pattern(tiles: [u8; 4]) -> usize {
    CORNER_PAIRS.iter().enumerate().map(|(bit, &[a, b])| usize::from(tiles[a] == tiles[b]) << bit).sum()
}

/// Returns, for each pixel of a square, the weights of its corners out of 256. The dominant tile gets nearly all.
fn compute_blend_weights(pattern: usize, scale: usize) -> Vec<[u16; 4]> {
    let has_same_tile = |a: usize, b: usize| {
        a == b
            || CORNER_PAIRS
                .iter()
                .position(|&pair| pair == [a.min(b), a.max(b)])
                .is_some_and(|bit| pattern >> bit & 1 == 1)
    };
    let same_tile: [[f32; 4]; 4] = std::array::from_fn(|a| std::array::from_fn(|b| f32::from(has_same_tile(a, b))));
    let to_fraction = |pixel: usize| {
        let fraction = (pixel as f32 + if scale.is_multiple_of(2) { 0.5 } else { 1.0 }) / scale as f32;
        if pattern == MASONRY_PATTERN { f32::from(fraction > 0.5) } else { fraction }
    };
    let compute_pixel_weights = |pixel: usize| {
        let fx = to_fraction(pixel % scale);
        let fy = to_fraction(pixel / scale);
        let bilinear = [(1.0 - fx) * (1.0 - fy), fx * (1.0 - fy), (1.0 - fx) * fy, fx * fy];
        let sharpened = [0, 1, 2, 3].map(|corner| {
            let tile_weight: f32 = (0..4).map(|other| bilinear[other] * same_tile[corner][other]).sum();
            bilinear[corner] * tile_weight * tile_weight * tile_weight
        });
        let total: f32 = sharpened.iter().sum();
        let mut weights = sharpened.map(|weight| (256.0 * weight / total) as u16);
        let remainder = 256 - weights.iter().sum::<u16>();
        if let Some(max_weight) = weights.iter_mut().max() {
            *max_weight += remainder;
        }
        weights
    };
    (0..scale * scale).map(compute_pixel_weights).collect()
}

/// Returns `values`, a grid of `width` columns, filtered with a 3 x 3 binomial kernel.
fn blur_grid(values: &[f32], width: usize) -> Vec<f32> {
    let blur_axis = |values: &[f32], stride: usize| {
        let mut result = values.to_vec();
        for (center, window) in result.iter_mut().skip(stride).zip(values.windows(2 * stride + 1)) {
            *center = 0.25 * (window[0] + window[2 * stride]) + 0.5 * window[stride];
        }
        result
    };
    blur_axis(&blur_axis(values, 1), width)
}

#[inline]
fn scale_color(color: [u8; 3], brightness: f32) -> [u8; 3] {
    let factor = (brightness * 1024.0) as u16;
    color.map(|channel| ((u32::from(channel) * u32::from(factor)) >> 10).min(255) as u8)
}

pub(super) fn compute_shaded_colors(map: &Map, level: usize, rect: Rect) -> Vec<[u8; 3]> {
    const MARGIN: i32 = 3;
    const BLOCKED_BRIGHTNESS: f32 = 0.8;
    let size = map.size;
    let level_state = &map.levels()[level];
    let tiles = &map.catalogue.tiles;
    let padded_rect = rect.expanded(MARGIN);
    let get_row = |y: i32| &level_state.terrain[size.index_of(Cell::new(0, y))..][..size.width as usize];
    let mut heights = Vec::with_capacity(padded_rect.area());
    for row in (padded_rect.top..padded_rect.bottom).map(|y| get_row(y.clamp(0, size.height - 1))) {
        let get_height = |x: i32| tiles[usize::from(row[x.clamp(0, size.width - 1) as usize])].height;
        heights.extend((padded_rect.left..padded_rect.right).map(get_height));
    }
    let smooth_heights = blur_grid(&heights, padded_rect.width());
    let mean_heights = blur_grid(&blur_grid(&smooth_heights, padded_rect.width()), padded_rect.width());
    let noise = Noise { seed: 1, scale: 14.0, octaves: 4, roughness: 0.7, ..Noise::DEFAULT }.generate_values(rect);
    let diagonal_stride = padded_rect.width() + 1;
    let relief = Relief::new(map, level);
    let compute_color = |cell: Cell, tile: u8, noise: f32| {
        let tile = &tiles[usize::from(tile)];
        let index = padded_rect.index_of(cell);
        // The light comes from the upper left.
        let slope = smooth_heights[index + diagonal_stride] - smooth_heights[index - diagonal_stride];
        let depth = mean_heights[index] - tile.height;
        let brightness = match tile.look {
            style if let Some(relief) = &relief => relief.compute_brightness(cell, style) * (1.0 + 0.02 * noise),
            TileStyle::Water => 0.92 + 0.03 * noise + (1.1 * depth).clamp(0.0, 0.3),
            TileStyle::Masonry => 1.0 + 0.03 * noise + (0.12 * slope - 0.2 * depth).clamp(-0.2, 0.12),
            TileStyle::Road => 1.0 + 0.03 * noise,
            TileStyle::Ground => 1.0 + 0.065 * noise + (0.24 * slope - 0.3 * depth.max(0.0)).clamp(-0.4, 0.3),
        };
        scale_color(tile.color.0, brightness)
    };
    let mut colors = Vec::with_capacity(rect.area());
    for (y, noise) in (rect.top..).zip(noise.chunks(rect.width())) {
        let cells = (rect.left..rect.right).zip(&get_row(y)[rect.left as usize..]).zip(noise);
        colors.extend(cells.map(|((x, &tile), &noise)| compute_color(Cell::new(x, y), tile, noise)));
    }
    level_state.blocked.for_each_cell(|cell| {
        if rect.contains(cell) {
            colors[rect.index_of(cell)] = scale_color(colors[rect.index_of(cell)], BLOCKED_BRIGHTNESS);
        }
    });
    colors
}

//! An RGB image that supports sprites, text and PNG encoding.

use super::mark::{MAP_MARK, insert_mark};
use super::palette::{IndexedPixels, quantize_pixels};
use crate::formats::png_file::{PngEncoder, encode_png};
use crate::grid::{Cell, Rect};
use crate::map::Color;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use tiny_skia::Pixmap;

pub struct Canvas {
    width: usize,
    height: usize,
    pixels: Vec<[u8; 3]>,
    /// Drawing is relative to this rectangle's corner, and clipped to it.
    viewport: Rect,
    /// The position of the viewport's corner in the full picture, if the canvas is a crop. Only `row_mut` ignores it.
    pub(super) origin: Cell,
    /// Whether the PNG file must keep every colour, as for a modder's tiles. Otherwise it has a palette.
    pub(super) has_exact_colors: bool,
}

const MAX_PALETTE_LENGTH: usize = 256;
/// The number of bytes that one vector operation blends.
const VECTOR_BYTES: usize = 16;

/// An image with transparency, stored so that blending applies the same formula to every byte.
pub struct Sprite {
    width: usize,
    height: usize,
    /// The bytes in a row, padded with transparent bytes to a multiple of `VECTOR_BYTES`.
    stride: usize,
    colors: Vec<u8>,
    /// For each byte, the weight of the background, out of 256.
    background_weights: Vec<u16>,
}

impl Sprite {
    pub fn new(pixmap: &Pixmap) -> Self {
        let width = pixmap.width() as usize;
        let height = pixmap.height() as usize;
        let stride = (3 * width).next_multiple_of(VECTOR_BYTES);
        let mut colors = vec![0; stride * height];
        let mut background_weights = vec![256; stride * height];
        for (y, row) in pixmap.data().as_chunks::<4>().0.chunks(width).enumerate() {
            for (offset, &[red, green, blue, alpha]) in (y * stride..).step_by(3).zip(row) {
                colors[offset..offset + 3].copy_from_slice(&[red, green, blue]);
                background_weights[offset..offset + 3].fill(256 - u16::from(alpha));
            }
        }
        Self { width, height, stride, colors, background_weights }
    }

    #[inline(always)]
    fn blend_onto(&self, background: &mut [u8], offset: usize) {
        let colors = &self.colors[offset..][..background.len()];
        let background_weights = &self.background_weights[offset..][..background.len()];
        for index in 0..background.len() {
            background[index] =
                colors[index].wrapping_add(((u16::from(background[index]) * background_weights[index]) >> 8) as u8);
        }
    }
}

impl Canvas {
    pub const GLYPH_WIDTH: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);

    pub fn new(width: usize, height: usize, color: Color) -> Self {
        let viewport = Rect { left: 0, top: 0, right: width as i32, bottom: height as i32 };
        Self {
            width,
            height,
            pixels: vec![color.0; width].repeat(height),
            viewport,
            origin: Cell::default(),
            has_exact_colors: false,
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// Calls `draw` with coordinates relative to, and drawing clipped to, a rectangle of the canvas.
    pub fn with_viewport<T>(
        &mut self,
        [x, y]: [usize; 2],
        [width, height]: [usize; 2],
        draw: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let previous_viewport = self.viewport;
        self.viewport = self.to_canvas_rect([x as i32, y as i32], width, height).intersection(previous_viewport);
        let result = draw(self);
        self.viewport = previous_viewport;
        result
    }

    fn to_canvas_rect(&self, [x, y]: [i32; 2], width: usize, height: usize) -> Rect {
        let left = self.viewport.left + x - self.origin.x;
        let top = self.viewport.top + y - self.origin.y;
        Rect { left, top, right: left + width as i32, bottom: top + height as i32 }
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [[u8; 3]] {
        &mut self.pixels[(self.viewport.top as usize + y) * self.width + self.viewport.left as usize..]
            [..self.viewport.width()]
    }

    /// Calls `visit` with the visible pixels of each row of a rectangle, and the first one's index in the rectangle.
    #[inline]
    fn for_each_row(
        &mut self,
        corner: [i32; 2],
        width: usize,
        height: usize,
        mut visit: impl FnMut(&mut [[u8; 3]], usize),
    ) {
        let rect = self.to_canvas_rect(corner, width, height);
        let visible = rect.intersection(self.viewport);
        for y in visible.top..visible.bottom {
            let row = &mut self.pixels[y as usize * self.width + visible.left as usize..][..visible.width()];
            visit(row, rect.index_of(Cell::new(visible.left, y)));
        }
    }

    pub fn fill_rect(&mut self, corner: [i32; 2], width: usize, height: usize, color: Color) {
        self.for_each_row(corner, width, height, |row, _| row.fill(color.0));
    }

    pub fn draw_canvas(&mut self, corner: [i32; 2], other: &Self) {
        self.for_each_row(corner, other.width, other.height, |row, offset| {
            row.copy_from_slice(&other.pixels[offset..][..row.len()])
        });
    }

    /// Draws `sprite` with its centre at `center`.
    pub fn draw_sprite(&mut self, center: [f32; 2], sprite: &Sprite) {
        let Sprite { width, height, stride, .. } = *sprite;
        let corner = [
            (center[0] - width as f32 / 2.0 + 0.5).floor() as i32,
            (center[1] - height as f32 / 2.0 + 0.5).floor() as i32,
        ];
        let padded = self.to_canvas_rect(corner, stride.div_ceil(3), height);
        if padded.intersection(self.viewport) != padded {
            return self.for_each_row(corner, width, height, |row, offset| {
                sprite.blend_onto(row.as_flattened_mut(), offset / width * stride + offset % width * 3)
            });
        }
        let offset = padded.top as usize * self.width + padded.left as usize;
        for (y, row) in self.pixels[offset..].chunks_mut(self.width).take(height).enumerate() {
            for (x, vector) in row.as_flattened_mut()[..stride].as_chunks_mut::<VECTOR_BYTES>().0.iter_mut().enumerate()
            {
                sprite.blend_onto(vector, y * stride + x * VECTOR_BYTES);
            }
        }
    }

    /// Returns a copy that is at most `max_side` pixels wide and high. Each pixel is the mean of those it replaces.
    pub fn downscale(&self, max_side: usize) -> Self {
        let longest_side = self.width.max(self.height).max(max_side);
        let width = (self.width * max_side / longest_side).max(1);
        let height = (self.height * max_side / longest_side).max(1);
        let mut sums = vec![[0u32; 4]; width * height];
        let columns: Vec<usize> = (0..self.width).map(|x| x * width / self.width).collect();
        for (y, row) in self.pixels.chunks(self.width).enumerate() {
            let sums = &mut sums[y * height / self.height * width..];
            for (&[red, green, blue], &x) in row.iter().zip(&columns) {
                sums[x].iter_mut().zip([red, green, blue, 1]).for_each(|(sum, channel)| *sum += u32::from(channel));
            }
        }
        let pixels =
            sums.into_iter().map(|sum| [0, 1, 2].map(|channel| (sum[channel] / sum[3].max(1)) as u8)).collect();
        Self { pixels, ..Self::new(width, height, Color([0; 3])) }
    }

    pub fn draw_text(&mut self, [mut x, y]: [i32; 2], text: &str, color: Color, is_bold: bool) {
        let weight = if is_bold { FontWeight::Bold } else { FontWeight::Regular };
        let find_glyph = |character: char| get_raster(character, weight, RasterHeight::Size16);
        for glyph in text.chars().filter_map(|character| find_glyph(character).or(find_glyph('?'))) {
            let width = glyph.width();
            self.for_each_row([x, y], width, glyph.height(), |row, offset| {
                for (pixel, &alpha) in row.iter_mut().zip(&glyph.pixels()[offset..]) {
                    blend_pixel(
                        pixel,
                        color.0.map(|channel| ((u16::from(channel) * u16::from(alpha)) >> 8) as u8),
                        alpha,
                    );
                }
            });
            x += width as i32;
        }
    }

    /// Returns the pixels in row-major order, as red, green and blue bytes.
    #[cfg(feature = "cli")]
    pub fn into_rgb_bytes(self) -> Vec<u8> {
        self.pixels.into_flattened()
    }

    /// Encodes a PNG of at most `color_count` colours.
    pub(super) fn encode_indexed_png(&self, color_count: usize, configure: impl FnOnce(&mut PngEncoder)) -> Vec<u8> {
        let IndexedPixels { palette, indices } = quantize_pixels(&self.pixels, color_count);
        encode_png([self.width, self.height], &indices, |encoder| {
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(palette.into_flattened());
            configure(encoder);
        })
    }

    pub fn encode_png(&self) -> Vec<u8> {
        self.encode_marked_png(MAP_MARK)
    }

    /// Encodes a PNG with `mark`, which allows a later picture with the same mark to overwrite it.
    pub fn encode_marked_png(&self, mark: &str) -> Vec<u8> {
        let mut bytes = if self.has_exact_colors {
            encode_png([self.width, self.height], self.pixels.as_flattened(), |encoder| {
                encoder.set_color(png::ColorType::Rgb);
                encoder.set_compression(png::Compression::Fastest);
            })
        } else {
            self.encode_indexed_png(MAX_PALETTE_LENGTH, |encoder| encoder.set_compression(png::Compression::Fastest))
        };
        insert_mark(&mut bytes, mark);
        bytes
    }
}

/// Blends `color`, which is premultiplied by `alpha`, over `pixel`.
#[inline]
fn blend_pixel(pixel: &mut [u8; 3], color: [u8; 3], alpha: u8) {
    let background_weight = 256 - u16::from(alpha);
    *pixel = [0, 1, 2]
        .map(|channel| color[channel].wrapping_add(((u16::from(pixel[channel]) * background_weight) >> 8) as u8));
}

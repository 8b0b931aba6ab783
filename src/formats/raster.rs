//! Encodes fields for exporters, as binary records, text or a 16-bit PNG.

use super::png_file::encode_png;
use crate::diagnostic::{Diagnostic, Result};
use crate::grid::{Cell, Field, Rect, Size};
use serde::Deserialize;
use std::fmt::Display;
use std::io::Write;

const RANGE_HINT: &str = "scale the field, or limit it with `field:clamp`";

/// How the value at a corner is computed from the cells that touch it.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CornerMode {
    Mean,
    Min,
    Max,
}

/// The samples of a field that are encoded, and their order.
#[derive(Clone, Copy)]
pub struct RasterLayout {
    /// Whether the bottom row is first.
    pub flip_y: bool,
    /// With `Some`, the samples are at the corners of the cells, so there is one more row and column.
    pub corners: Option<CornerMode>,
}

/// Samples in row-major order.
pub struct Raster {
    rect: Rect,
    flip_y: bool,
    values: Vec<f32>,
}

/// The binary representation of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberFormat {
    kind: NumberKind,
    pub byte_count: usize,
    is_big_endian: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NumberKind {
    Signed,
    Unsigned,
    Float,
}

/// The text representation of a number.
pub enum TextFormat {
    /// The fewest digits that identify the value.
    Shortest,
    Decimals(usize),
    /// The item at the value's zero-based index.
    Symbols(Vec<Vec<u8>>),
}

pub struct TextOptions {
    pub format: TextFormat,
    pub cell_separator: Vec<u8>,
    pub row_separator: Vec<u8>,
}

/// Appends `bytes` to `text`, without a call of `memcpy` for the usual lengths up to 2.
#[inline(always)]
pub fn append_bytes(text: &mut Vec<u8>, bytes: &[u8]) {
    match *bytes {
        [] => {}
        [byte] => text.push(byte),
        [first, second] => text.extend_from_slice(&[first, second]),
        _ => text.extend(bytes),
    }
}

impl NumberFormat {
    /// Parses a format string of Lua's `string.pack` that has only numbers of up to 4 bytes. The default byte order is
    /// little-endian.
    pub fn parse_list(text: &str) -> Result<Vec<Self>> {
        let mut formats = Vec::new();
        let mut is_big_endian = false;
        let mut characters = text.chars().filter(|&character| character != ' ').peekable();
        while let Some(character) = characters.next() {
            let byte_count = match character {
                '<' | '>' => {
                    is_big_endian = character == '>';
                    continue;
                }
                'b' | 'B' => 1,
                'h' | 'H' => 2,
                'f' => 4,
                'i' | 'I' => {
                    characters.next_if(|digit| ('1'..='4').contains(digit)).map_or(4, |digit| digit as u8 - b'0')
                }
                _ => {
                    let error = Diagnostic::new(format!("`format` has the unsupported character {character:?}"));
                    return Err(error.with_hint("use <, >, b, B, h, H, i1 to i4, I1 to I4 and f"));
                }
            };
            let kind = match character {
                'f' => NumberKind::Float,
                'b' | 'h' | 'i' => NumberKind::Signed,
                _ => NumberKind::Unsigned,
            };
            formats.push(Self { kind, byte_count: byte_count.into(), is_big_endian });
        }
        Ok(formats)
    }
}

impl Raster {
    pub fn new(field: &Field, layout: RasterLayout) -> Result<Self> {
        let size = field.size();
        let mut rect = size.rect();
        if layout.corners.is_some() {
            size.topology.require_square("`corners`")?;
            rect = Size::new(size.width + 1, size.height + 1).rect();
        }
        let mut values = match layout.corners {
            None => field.values_in(rect).into_owned(),
            Some(CornerMode::Mean) => resample_field::<1>(field, f32::midpoint),
            Some(CornerMode::Min) => resample_field::<1>(field, |a, b| if a < b { a } else { b }),
            Some(CornerMode::Max) => resample_field::<1>(field, |a, b| if a > b { a } else { b }),
        };
        if layout.flip_y {
            values = Vec::from_iter(values.rchunks(rect.width())).concat();
        }
        Ok(Self { rect, flip_y: layout.flip_y, values })
    }

    pub fn sample_count(&self) -> usize {
        self.values.len()
    }

    /// Returns the cell, or the corner, of the sample at `index`.
    fn get_cell(&self, index: usize) -> Cell {
        let Cell { x, y } = self.rect.cell_at(index);
        Cell::new(x, if self.flip_y { self.rect.bottom - 1 - y } else { y })
    }

    #[cold]
    fn create_range_error(&self, index: usize, min: impl Display, max: impl Display) -> Diagnostic {
        let cell = self.get_cell(index);
        Diagnostic::new(format!("the value at {cell} must be from {min} to {max}, not {}", self.values[index]))
            .with_hint(RANGE_HINT)
    }

    /// Returns the sample at `index` rounded to the nearest integer, or an error if that is not from `min` to `max`.
    #[inline(always)]
    fn round_sample(&self, index: usize, min: i64, max: i64) -> Result<i64> {
        let value = f64::from(self.values[index]);
        let integer = (value + 0.5f64.copysign(value)) as i64;
        if !(min..=max).contains(&integer) {
            return Err(self.create_range_error(index, min, max));
        }
        Ok(integer)
    }

    /// Writes each sample to the start of its record in `output`. With `block_size`, the records are grouped in squares
    /// of that side; the squares and the records in each are both in row-major order.
    pub fn pack_samples(
        &self,
        format: NumberFormat,
        block_size: Option<usize>,
        mut records: std::slice::ChunksMut<u8>,
    ) -> Result<()> {
        let width = self.rect.width();
        let height = self.rect.height();
        let [block_width, block_height] = block_size.map_or([width, height], |side| [side; 2]);
        if !width.is_multiple_of(block_width) || !height.is_multiple_of(block_height) {
            return Err(Diagnostic::new(format!("`block_size` {block_width} does not divide {width} x {height}")));
        }
        let value_count = 1i64 << (8 * format.byte_count);
        let min = if format.kind == NumberKind::Signed { -value_count / 2 } else { 0 };
        let blocks = Size::new((width / block_width) as i32, (height / block_height) as i32).rect();
        for (block, row) in blocks.cells().flat_map(|block| (0..block_height).map(move |row| (block, row))) {
            let first_index = (block.y as usize * block_height + row) * width + block.x as usize * block_width;
            for (index, record) in (first_index..first_index + block_width).zip(&mut records) {
                let bits = match format.kind {
                    NumberKind::Float => self.values[index].to_bits(),
                    _ => self.round_sample(index, min, min + value_count - 1)? as u32,
                };
                let bits = if format.is_big_endian { bits.swap_bytes() >> (32 - 8 * format.byte_count) } else { bits };
                record.iter_mut().take(format.byte_count).zip(bits.to_le_bytes()).for_each(|(slot, byte)| *slot = byte);
            }
        }
        Ok(())
    }

    /// Returns the samples as text, or `None` if it would be longer than `max_bytes`.
    pub fn format_text(&self, options: &TextOptions, max_bytes: usize) -> Result<Option<Vec<u8>>> {
        let mut text = Vec::with_capacity(self.values.len());
        for first_index in (0..self.values.len()).step_by(self.rect.width()) {
            crate::budget::check_interrupt();
            for index in first_index..first_index + self.rect.width() {
                if index > 0 {
                    append_bytes(
                        &mut text,
                        if index == first_index { &options.row_separator } else { &options.cell_separator },
                    );
                }
                match &options.format {
                    TextFormat::Symbols(symbols) => {
                        append_bytes(
                            &mut text,
                            &symbols[self.round_sample(index, 0, symbols.len() as i64 - 1)? as usize],
                        );
                    }
                    TextFormat::Shortest => self.format_number(&mut text, index, None)?,
                    &TextFormat::Decimals(count) => self.format_number(&mut text, index, Some(count))?,
                }
                if text.len() > max_bytes {
                    return Ok(None);
                }
            }
        }
        Ok(Some(text))
    }

    #[inline(never)]
    fn format_number(&self, text: &mut Vec<u8>, index: usize, decimal_count: Option<usize>) -> Result<()> {
        // Adding 0 turns -0 into 0.
        let value = self.values[index] + 0.0;
        let result = match decimal_count {
            _ if !value.is_finite() => {
                let message = format!("the value at {} must be finite, not {value}", self.get_cell(index));
                return Err(Diagnostic::new(message).with_hint(RANGE_HINT));
            }
            None => write!(text, "{value}"),
            Some(0) => write!(text, "{}", f64::from(value).round() + 0.0),
            Some(count) => write!(text, "{value:.count$}"),
        };
        result.expect("writing to a Vec cannot fail");
        Ok(())
    }

    /// Returns a 16-bit greyscale PNG in which `min` is 0 and `max` is 65535. Text chunks record both values.
    pub fn encode_png(&self, min: f32, max: f32) -> Result<Vec<u8>> {
        if let Some(index) = self.values.iter().position(|value| !(min..=max).contains(value)) {
            return Err(self.create_range_error(index, min, max));
        }
        let scale = if max > min { f64::from(u16::MAX) / (f64::from(max) - f64::from(min)) } else { 0.0 };
        let to_pixel = |&value: &f32| (((f64::from(value) - f64::from(min)) * scale + 0.5) as u16).to_be_bytes();
        let pixels = Vec::from_iter(self.values.iter().map(to_pixel));
        Ok(encode_png([self.rect.width(), self.rect.height()], pixels.as_flattened(), |encoder| {
            encoder.set_depth(png::BitDepth::Sixteen);
            encoder.set_compression(png::Compression::Fast);
            for (keyword, value) in [("min", min), ("max", max)] {
                encoder.add_text_chunk(keyword.into(), value.to_string()).expect("the chunk is only stored here");
            }
        }))
    }
}

/// Returns a plane with `SAMPLES_PER_TILE` samples along each side of a tile. Each sample is the `merge` of the four
/// tiles of `field` that touch it; where fewer than four do, a tile is used more than once.
pub fn resample_field<const SAMPLES_PER_TILE: usize>(field: &Field, merge: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    let size = field.size();
    let width = size.width as usize;
    let height = size.height as usize;
    let values = field.values_in(size.rect());
    let row_length = SAMPLES_PER_TILE * width;
    let mut plane = Vec::with_capacity((row_length + 1) * (SAMPLES_PER_TILE * height + 1));
    let mut merged_row = Vec::new();
    let mut padded_row = vec![0.0; row_length + 2];
    for y in 0..=SAMPLES_PER_TILE * height {
        let row_above = &values[y.saturating_sub(1) / SAMPLES_PER_TILE * width..][..width];
        let row_below = &values[(y / SAMPLES_PER_TILE).min(height - 1) * width..][..width];
        merged_row.clear();
        merged_row
            .extend(row_above.iter().zip(row_below).map(|(&above, &below)| [merge(above, below); SAMPLES_PER_TILE]));
        padded_row[1..=row_length].copy_from_slice(merged_row.as_flattened());
        padded_row[0] = padded_row[1];
        padded_row[row_length + 1] = padded_row[row_length];
        plane.extend(padded_row.iter().zip(&padded_row[1..]).map(|(&left, &right)| merge(left, right)));
    }
    plane
}

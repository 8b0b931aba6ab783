//! Small pictures with a palette, for distribution in packs.

use super::{Icons, draw_level};
use crate::diagnostic::Result;
use crate::map::Map;

/// The sides that are tried, in pixels.
const SIDES: [usize; 6] = [512, 384, 256, 192, 160, 128];
const MAX_SCALE: usize = 32;
const COLOR_COUNT: usize = 64;

/// Returns the first level as the largest PNG file of at most `max_bytes`, or else at the smallest size.
pub fn encode_preview(map: &Map, max_bytes: usize, icons: &mut Icons) -> Result<Vec<u8>> {
    let scale = (2 * SIDES[0]).div_ceil(map.size.width.max(map.size.height) as usize).min(MAX_SCALE);
    let canvas = draw_level(map, 0, scale, icons)?;
    let mut bytes = Vec::new();
    for side in SIDES {
        bytes = canvas.downscale(side).encode_indexed_png(COLOR_COUNT, |encoder| {
            encoder.set_compression(png::Compression::High);
            encoder.set_filter(png::Filter::NoFilter);
        });
        if bytes.len() <= max_bytes {
            break;
        }
    }
    Ok(bytes)
}

//! The map as a picture: shaded terrain, scenery, objects and a legend.

mod canvas;
mod contact_sheet;
mod geometry;
#[cfg(test)]
mod hexagon_tests;
mod hexagons;
mod icons;
mod legend;
mod mark;
mod markers;
mod palette;
#[cfg(feature = "cli")]
mod preview;
mod relief;
mod rivers;
mod scenery;
mod terrain;

pub use canvas::{Canvas, Sprite};
pub use contact_sheet::{draw_contact_sheet, draw_thumbnail};
pub use geometry::{get_pixel_center, get_pixel_rect};
pub use icons::{Icons, Tint};
pub use mark::{MAP_MARK, MarkStatus, verify_mark};
pub use markers::{IconPlacement, Symbol, Violation};
#[cfg(feature = "cli")]
pub use preview::encode_preview;

use crate::diagnostic::Result;
use crate::grid::{Cell, Rect, Size};
use crate::map::{Color, Map};
use std::collections::BTreeSet;

const BACKGROUND_COLOR: Color = Color([30, 32, 38]);
const TEXT_COLOR: Color = Color([232, 228, 216]);
const NEUTRAL_COLOR: Color = Color([170, 170, 176]);
/// The space between levels or thumbnails, in pixels.
const GAP_SIZE: usize = 12;
/// The preferred side of a level, in pixels.
const TARGET_LEVEL_SIZE: usize = 1400;
/// The scale is reduced, but not below 1, until a row of levels is at most this many pixels wide.
const MAX_OVERVIEW_WIDTH: usize = 4200;
const MAX_SCALE: usize = 14;
/// Hex maps tend to be small, with one icon in each cell.
const MAX_HEX_SCALE: usize = 32;

/// The players' colours, in the order that the Heroes games use.
const PLAYER_COLORS: [[u8; 3]; 8] = [
    [226, 44, 44],
    [52, 104, 240],
    [40, 200, 80],
    [250, 220, 40],
    [250, 140, 30],
    [30, 205, 200],
    [176, 72, 224],
    [150, 96, 56],
];

/// A modder's tiles, which replace the shaded terrain, the scenery and some of the objects' icons.
pub trait TileArt {
    /// Draws the cells of `window`, and returns the ids of the objects that need no icon.
    fn draw_level(
        &self,
        canvas: &mut Canvas,
        map: &Map,
        level: usize,
        window: Rect,
        scale: usize,
    ) -> Result<BTreeSet<u32>>;
}

/// Returns the colour of the 1-based `player`, or grey for no player.
pub fn get_player_color(player: Option<usize>) -> Color {
    match player {
        Some(player @ 1..) => Color(PLAYER_COLORS[(player - 1) % PLAYER_COLORS.len()]),
        _ => NEUTRAL_COLOR,
    }
}

/// Returns the number of pixels for each cell at which a map of `size` approximately fills a screen.
pub fn choose_scale(size: Size) -> usize {
    let side = size.width.max(size.height) as usize;
    let min_scale = match side {
        0..=700 => 3,
        701..=2048 => 2,
        _ => 1,
    };
    (TARGET_LEVEL_SIZE / side).clamp(min_scale, if size.topology.is_hex() { MAX_HEX_SCALE } else { MAX_SCALE })
}

/// Draws one level without a legend, with `scale` pixels for each cell.
pub fn draw_level(map: &Map, level: usize, scale: usize, icons: &mut Icons) -> Result<Canvas> {
    draw_window(map, level, map.size.rect(), scale, icons)
}

/// Draws the cells of `window` exactly as `draw_level` does. `window` must be on the map and not empty.
pub fn draw_window(map: &Map, level: usize, window: Rect, scale: usize, icons: &mut Icons) -> Result<Canvas> {
    let mut canvas = create_window_canvas(map.size, window, scale);
    draw_layers(&mut canvas, map, level, window, scale, icons)?;
    Ok(canvas)
}

/// Returns an empty canvas for the cells of `window`, on a map of `size`.
fn create_window_canvas(size: Size, window: Rect, scale: usize) -> Canvas {
    let pixel_rect = get_pixel_rect(size, window, scale);
    let mut canvas = Canvas::new(pixel_rect.width().max(1), pixel_rect.height().max(1), BACKGROUND_COLOR);
    canvas.origin = Cell::new(pixel_rect.left, pixel_rect.top);
    canvas
}

fn draw_layers(
    canvas: &mut Canvas,
    map: &Map,
    level: usize,
    window: Rect,
    scale: usize,
    icons: &mut Icons,
) -> Result<()> {
    if let Some(art) = icons.tile_art {
        canvas.has_exact_colors = true;
        let drawn_ids = art.draw_level(canvas, map, level, window, scale)?;
        rivers::draw_rivers(canvas, map, level, window, scale);
        return markers::draw_markers(canvas, map, level, scale, icons, &drawn_ids);
    }
    if map.size.topology.is_hex() {
        hexagons::draw_hexagons(canvas, map, level, window, scale);
    } else {
        terrain::draw_terrain(canvas, map, level, window, scale);
    }
    scenery::draw_scenery(canvas, map, level, scale, icons)?;
    rivers::draw_rivers(canvas, map, level, window, scale);
    markers::draw_markers(canvas, map, level, scale, icons, &BTreeSet::new())
}

/// Draws all levels in a grid, beside a legend that starts with the lines of `caption`, and circles `violations`.
pub fn draw_overview(map: &Map, caption: &[String], violations: &[Violation], icons: &mut Icons) -> Result<Canvas> {
    let level_count = map.levels().len();
    let column_count = if level_count == 3 { 3 } else { (level_count as f64).sqrt().ceil() as usize };
    let scale = choose_scale(map.size).min((MAX_OVERVIEW_WIDTH / (column_count * map.size.width as usize)).max(1));
    let level_rect = get_pixel_rect(map.size, map.size.rect(), scale);
    let level_size = [level_rect.width(), level_rect.height()];
    let [slot_width, slot_height] = level_size.map(|side| side + GAP_SIZE);
    let legend_left = column_count * slot_width;
    let height = (level_count.div_ceil(column_count) * slot_height - GAP_SIZE).max(legend::MIN_HEIGHT);
    let legend = legend::Legend::new(map, caption, height);
    let mut canvas = Canvas::new(legend_left + legend.width(), height, BACKGROUND_COLOR);
    for level in 0..level_count {
        let corner = [level % column_count * slot_width, level / column_count * slot_height];
        canvas.with_viewport(corner, level_size, |canvas| {
            draw_layers(canvas, map, level, map.size.rect(), scale, icons)?;
            let level_violations = violations.iter().filter(|violation| violation.location.level == level);
            let centers = level_violations
                .map(|violation| (get_pixel_center(map.size.topology, violation.location.cell, scale), violation));
            markers::draw_violations(canvas, centers, icons)
        })?;
    }
    canvas.with_viewport([legend_left, 0], [legend.width(), height], |canvas| legend.draw(canvas, icons))?;
    Ok(canvas)
}

//! Scatters scenery icons, such as peaks and trees, over the tiles that list them.

use super::{Canvas, Icons, Tint, get_pixel_center};
use crate::diagnostic::Result;
use crate::grid::{Cell, Kernel};
use crate::map::Map;
use crate::random::hash_cell;

/// On flat, walkable terrain, scenery is only decoration: one cell in this many has an icon.
const DECORATION_PERIOD: u64 = 11;
/// Decoration is omitted below this many pixels for each cell.
const MIN_DECORATION_SCALE: f32 = 4.0;
/// One cell in this many is a candidate for an icon that covers several cells.
const LARGE_ICON_PERIOD: u64 = 3;

struct SceneryKind {
    /// The radius of the square or hexagon of cells that the icon covers.
    radius: i32,
    sprite_index: usize,
}

struct SceneryInstance {
    cell: Cell,
    /// Lower icons are drawn over higher ones. The high bits are the lowest row that the icon covers.
    order: u64,
    sprite_index: usize,
    hash: u64,
}

pub(super) fn draw_scenery(
    canvas: &mut Canvas,
    map: &Map,
    level: usize,
    scale: usize,
    icons: &mut Icons,
) -> Result<()> {
    let level_state = &map.levels()[level];
    let topology = map.size.topology;
    let get_center = |cell: Cell| get_pixel_center(topology, cell, scale);
    let scale = scale as f32;
    let mut sprites = Vec::new();
    let mut instances = Vec::new();
    for (tile_index, tile) in map.catalogue.tiles.iter().enumerate().filter(|(_, tile)| !tile.scenery.is_empty()) {
        let cells = &level_state.find_tile_cells(tile_index as u8, map.size.rect()) - &level_state.blocked;
        let is_decoration = tile.walkable && tile.height <= 0.0;
        if cells.is_empty() || is_decoration && scale < MIN_DECORATION_SCALE {
            continue;
        }
        let mut kinds = Vec::new();
        for name in &tile.scenery {
            let width = icons.get_size(name)?;
            kinds.push(SceneryKind { radius: (width * 0.3 - 0.1) as i32, sprite_index: sprites.len() });
            sprites.push(icons.get_sprite(name, width * scale, Tint::from_color(tile.color))?);
        }
        kinds.sort_by_key(|kind| -kind.radius);
        let mut uncovered = cells.clone();
        for group in kinds.chunk_by(|a, b| a.radius == b.radius) {
            let radius = group[0].radius;
            let candidates =
                if radius == 0 { uncovered.clone() } else { cells.eroded(Kernel::Round(2 * radius as u32)) };
            for cell in candidates.cells() {
                let hash = hash_cell(tile_index as u64, cell.x, cell.y);
                let is_selected = if is_decoration {
                    hash.is_multiple_of(DECORATION_PERIOD)
                } else {
                    radius == 0 || hash.is_multiple_of(LARGE_ICON_PERIOD)
                };
                if is_selected && uncovered.contains(cell) {
                    topology.cells_within(cell, radius).for_each(|covered| uncovered.remove(covered));
                    let sprite_index = group[(hash >> 8) as usize % group.len()].sprite_index;
                    let half_row = 2 * (cell.y + radius) as u64 + topology.get_parity(cell) as u64;
                    let order = half_row << 32 | map.size.index_of(cell) as u64;
                    instances.push(SceneryInstance { cell, order, sprite_index, hash });
                }
            }
        }
    }
    instances.sort_unstable_by_key(|instance| instance.order);
    // An icon's centre is from 0.3 to 0.7 of the way across a square. A hexagon is outlined, so its icon is centred.
    let add_jitter = |coordinate: i32, bits: u64| (coordinate as f32 + 0.3 + f32::from(bits as u8) / 640.0) * scale;
    for SceneryInstance { cell, sprite_index, hash, .. } in instances {
        let center = if topology.is_hex() {
            get_center(cell)
        } else {
            [add_jitter(cell.x, hash >> 32), add_jitter(cell.y, hash >> 40) - 0.2 * scale]
        };
        canvas.draw_sprite(center, &sprites[sprite_index]);
    }
    Ok(())
}

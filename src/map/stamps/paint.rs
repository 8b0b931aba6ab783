//! Converts a sheet to the map's tiles and objects.

use super::{PlacedStamp, Sheet};
use crate::diagnostic::Result;
use crate::grid::{Cell, Mask, Topology, Transform};
use crate::map::drawing::{UNCHANGED, transform_prop};
use crate::map::{Map, Object};
use std::collections::BTreeMap;

impl Map {
    /// Paints the stamps of `sheet` and adds their props, except those that would obstruct another object. Cells with
    /// no stamp get `blank_tile`, or are unchanged if it is `None`. The cells of prefabs are unchanged too. Returns the
    /// cells of each variation.
    pub fn paint_stamps(&mut self, level: usize, sheet: &Sheet, blank_tile: Option<u8>) -> Result<BTreeMap<u8, Mask>> {
        self.mark_drawing_stage();
        let size = self.size;
        let stamps = &sheet.tileset.stamps;
        let prefab_cells = self.find_prefab_cells(level);
        let mut terrain = vec![blank_tile.unwrap_or(UNCHANGED); size.area()];
        let mut variations = BTreeMap::<u8, Vec<Cell>>::new();
        for PlacedStamp { stamp: stamp_index, quarter_turns, cell } in sheet.list_stamps() {
            let stamp = &stamps[stamp_index];
            let center = sheet.get_center_tile(cell);
            let extent = stamp.get_extent(center, quarter_turns, 1);
            for (y, row) in (extent.top..).zip(stamp.tiles[quarter_turns].chunks(extent.width())) {
                terrain[size.index_of(Cell::new(extent.left, y))..][..row.len()].copy_from_slice(row);
            }
            for &(offset, variation) in &stamp.variations {
                variations.entry(variation).or_default().push(center + offset.rotated(quarter_turns));
            }
            for prop in &stamp.props {
                let prop = Object {
                    level,
                    ..transform_prop(prop, Transform::new(Topology::Square, quarter_turns, false), center)
                };
                if !self.would_obstruct(&prop) && !prop.cells().any(|cell| prefab_cells.contains(cell)) {
                    self.add_object(prop)?;
                }
            }
        }
        prefab_cells.for_each_run(|run| terrain[run.index_range(size.rect())].fill(UNCHANGED));
        self.paint_tiles(level, size.rect(), &terrain);
        Ok(variations
            .into_iter()
            .map(|(variation, cells)| (variation, &Mask::from_cells(size, cells) - &prefab_cells))
            .collect())
    }

    /// Returns whether `prop` would cover another object's blocks, entrance or approach.
    fn would_obstruct(&self, prop: &Object) -> bool {
        let level_state = &self.levels()[prop.level];
        let masks = [&level_state.blocked, &level_state.entrances, &level_state.reserved_unguarded];
        prop.blocks.iter().chain(&prop.entrance).any(|&cell| masks.iter().any(|mask| mask.contains(cell)))
    }
}

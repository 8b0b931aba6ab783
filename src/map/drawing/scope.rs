//! The cells that a drawing may change, and the records that store the result.

use super::orient_prop;
use crate::diagnostic::Result;
use crate::grid::{Cell, Mask, Rect, SymmetryGroup, Transform};
use crate::map::{Map, Object};

/// The tile index that marks a cell which is not painted.
pub const UNCHANGED: u8 = u8::MAX;

/// Where a rule set, a synthesis or a prefab applies.
pub struct Scope {
    pub level: usize,
    /// Every change is also made at its images under this group.
    pub group: SymmetryGroup,
    /// The cells that may change. The mask is invariant under `group`.
    pub writable: Mask,
    /// The protected cells that the author or a later locked stage uses, and that have no walkable tile yet. They were
    /// not protected when this stage first ran, so a synthesis must still paint them.
    pub deferred: Mask,
    /// Whether entrances, starts and reserved cells must stay connected.
    pub keeps_reachable: bool,
}

impl Scope {
    /// Returns the scope of `area` and its images, without objects, starts, reserved cells and kept cells.
    pub fn new(map: &Map, level: usize, area: &Mask, group: SymmetryGroup, keeps_reachable: bool) -> Self {
        let area = area.with_symmetric_copies(group);
        let level_state = &map.levels()[level];
        let mut used_later = &area & map.kept_cells(level);
        for reserve in map.reserves.iter().filter(|reserve| reserve.level == level && reserve.stage > map.stage) {
            used_later.union_with(&(&area & &reserve.cells));
        }
        let mut protected = &(&area & &level_state.occupied) - &used_later;
        map.starts.iter().filter(|start| start.level == level).for_each(|start| protected.insert(start.at));
        let unused = &area - &protected.with_symmetric_copies(group);
        let deferred = &(&used_later - &level_state.walkable).with_symmetric_copies(group) & &unused;
        Self { level, group, writable: &unused - &used_later.with_symmetric_copies(group), deferred, keeps_reachable }
    }
}

impl Map {
    /// Paints `tiles`, which covers `rect` in row-major order, except where it is `UNCHANGED`. Returns the painted
    /// cells.
    pub(in crate::map) fn paint_tiles(&mut self, level: usize, rect: Rect, tiles: &[u8]) -> Mask {
        let size = self.size;
        let clipped = rect.intersection(size.rect());
        let list_rows = || {
            (clipped.top..clipped.bottom)
                .map(move |y| &tiles[rect.index_of(Cell::new(clipped.left, y))..][..clipped.width()])
        };
        let mut is_used = [false; 256];
        tiles.iter().for_each(|&tile| is_used[usize::from(tile)] = true);
        for tile in (0..UNCHANGED).filter(|&tile| is_used[usize::from(tile)]) {
            self.paint_cells(level, Mask::from_rows(size, clipped, list_rows(), |other| other == tile), tile);
        }
        Mask::from_rows(size, clipped, list_rows(), |tile| tile != UNCHANGED)
    }

    /// Adds `copies`, which are a prop and its symmetric copies, and returns their ids.
    pub(in crate::map) fn put_props(&mut self, copies: impl IntoIterator<Item = Object>) -> Result<Vec<u32>> {
        let mut ids = Vec::new();
        for copy in copies {
            let id = self.put_object(Object { copy_of: ids.first().copied(), ..copy })?;
            ids.push(id);
        }
        Ok(ids)
    }

    /// Adds `prop`, which occupies only the origin, at `cell` in `orientation`, and at the distinct images of `cell`.
    pub(in crate::map) fn put_cell_prop(
        &mut self,
        scope: &Scope,
        prop: &Object,
        cell: Cell,
        orientation: Transform,
    ) -> Result<()> {
        self.mark_drawing_stage();
        let mut copies: Vec<Object> = Vec::new();
        for &transform in scope.group.transforms() {
            let image = self.size.transform_cell(cell, transform);
            if copies.iter().all(|copy| copy.at != image) {
                copies.push(Object {
                    level: scope.level,
                    ..orient_prop(prop, orientation.then(transform), image, &self.catalogue)?
                });
            }
        }
        self.put_props(copies).map(drop)
    }
}

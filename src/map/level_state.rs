//! The current terrain and occupancy masks of one level, derived from the map's records.

use super::{Catalogue, Object, Reserve, Stroke, VOID};
use crate::grid::{Cell, DistanceMap, Mask, Rect, Size};

pub struct LevelState {
    /// The tile index of each cell, in row-major order.
    pub terrain: Vec<u8>,
    pub walkable: Mask,
    /// The cells that objects block.
    pub blocked: Mask,
    /// The entrances that can be entered but not crossed.
    pub dead_ends: Mask,
    /// All entrances and all guard posts.
    pub entrances: Mask,
    /// The cells that cannot be entered without fighting an object's guard.
    pub watched: Mask,
    /// The cells where nothing may be placed: objects' cells, watched cells and reserved cells.
    pub occupied: Mask,
    /// The reserved cells that must stay reachable without passing an object's guard.
    pub reserved_unguarded: Mask,
    /// A cache of the distance to the nearest object, updated as objects are added.
    pub(super) object_distances: Option<DistanceMap>,
    /// A cache of the open cells that are connected to `reserved_unguarded`.
    pub(super) reachable: Option<Mask>,
}

impl Clone for LevelState {
    /// Returns a copy without the caches.
    fn clone(&self) -> Self {
        Self {
            terrain: self.terrain.clone(),
            walkable: self.walkable.clone(),
            blocked: self.blocked.clone(),
            dead_ends: self.dead_ends.clone(),
            entrances: self.entrances.clone(),
            watched: self.watched.clone(),
            occupied: self.occupied.clone(),
            reserved_unguarded: self.reserved_unguarded.clone(),
            object_distances: None,
            reachable: None,
        }
    }
}

impl LevelState {
    pub(super) fn new(size: Size) -> Self {
        let create_mask = || Mask::with_capacity(size, size.rect());
        Self {
            terrain: vec![VOID; size.area()],
            walkable: create_mask(),
            blocked: create_mask(),
            dead_ends: create_mask(),
            entrances: create_mask(),
            watched: create_mask(),
            occupied: create_mask(),
            reserved_unguarded: create_mask(),
            object_distances: None,
            reachable: None,
        }
    }

    pub fn size(&self) -> Size {
        self.walkable.size()
    }

    pub fn get_tile(&self, cell: Cell) -> u8 {
        self.terrain[self.size().index_of(cell)]
    }

    /// Returns the cells of `rect` whose tile index is `tile`.
    pub fn find_tile_cells(&self, tile: u8, rect: Rect) -> Mask {
        let rows = (rect.top..rect.bottom)
            .map(|y| &self.terrain[self.size().index_of(Cell::new(rect.left, y))..][..rect.width()]);
        Mask::from_rows(self.size(), rect, rows, |cell_tile| cell_tile == tile)
    }

    /// Returns the walkable cells that are neither blocked nor dead ends.
    pub fn compute_open_cells(&self) -> Mask {
        &(&self.walkable - &self.blocked) - &self.dead_ends
    }

    /// Returns the walkable cells where an object may still be placed.
    pub fn compute_vacant_cells(&self) -> Mask {
        &self.walkable - &self.occupied
    }

    /// Returns one bit for each of the 64 cells from `cell` rightward, set if the cell is free: open and not watched.
    #[inline]
    pub(super) fn read_free_word(&self, cell: Cell) -> u64 {
        self.walkable.read_word(cell)
            & !(self.blocked.read_word(cell) | self.dead_ends.read_word(cell) | self.watched.read_word(cell))
    }

    #[inline]
    pub(super) fn is_free(&self, cell: Cell) -> bool {
        self.read_free_word(cell) & 1 == 1
    }

    /// Returns one bit for each of the 64 cells from `cell` rightward, set if the cell is walkable and not occupied.
    #[inline]
    pub(super) fn read_vacant_word(&self, cell: Cell) -> u64 {
        self.walkable.read_word(cell) & !self.occupied.read_word(cell)
    }

    #[inline]
    pub(super) fn is_vacant(&self, cell: Cell) -> bool {
        self.read_vacant_word(cell) & 1 == 1
    }

    pub(super) fn clear_caches(&mut self) {
        self.object_distances = None;
        self.reachable = None;
    }

    pub(super) fn apply_stroke(&mut self, stroke: &Stroke, catalogue: &Catalogue) {
        crate::budget::check_interrupt();
        stroke.cells.write_value(self.size().rect(), &mut self.terrain, stroke.tile);
        if !catalogue.tiles[stroke.tile as usize].walkable {
            self.walkable.difference_with(&stroke.cells);
            self.clear_caches();
        } else if (&stroke.cells - &self.walkable).is_empty() {
            // `object_distances` depends only on walkability, but `reachable` depends on the tiles' costs too.
            self.reachable = None;
        } else {
            self.walkable.union_with(&stroke.cells);
            self.clear_caches();
        }
    }

    pub(super) fn apply_reserve(&mut self, reserve: &Reserve) {
        if reserve.released_by.is_some() {
            return;
        }
        self.occupied.union_with(&reserve.cells);
        if reserve.unguarded {
            self.reserved_unguarded.union_with(&reserve.cells);
        }
    }

    /// Removes objects and reserves from the masks inside `area`.
    pub(super) fn clear_occupancy(&mut self, area: &Mask) {
        let Self { blocked, dead_ends, entrances, watched, occupied, reserved_unguarded, .. } = self;
        for mask in [blocked, dead_ends, entrances, watched, occupied, reserved_unguarded] {
            mask.difference_with(area);
        }
        self.clear_caches();
    }

    pub(super) fn add_object(&mut self, object: &Object, catalogue: &Catalogue) {
        object.cells().for_each(|cell| self.occupied.insert(cell));
        object.blocks.iter().for_each(|&cell| self.blocked.insert(cell));
        if let Some(dead_end) = object.dead_end() {
            self.dead_ends.insert(dead_end);
        }
        if let Some(entrance) = object.entrance {
            self.entrances.insert(entrance);
        }
        self.add_post(object, catalogue);
        if let Some(distances) = &mut self.object_distances {
            distances.add_sources(object.cells());
        }
    }

    /// Marks the post of `object`, if it has one, and the cells that a guard there watches.
    pub(super) fn add_post(&mut self, object: &Object, catalogue: &Catalogue) {
        let Some(post) = object.post else { return };
        self.entrances.insert(post);
        for cell in self.size().topology.cells_within(post, catalogue.guard_radius()) {
            self.watched.insert(cell);
            self.occupied.insert(cell);
        }
        if catalogue.guard_radius() == 0 {
            // The entrance is outside the square, but can be reached only through the post.
            self.watched.insert(object.cell());
        }
    }
}

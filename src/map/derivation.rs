//! Derives the levels' terrain and masks from the records again, in the areas where records were removed or changed.

use super::{Catalogue, LevelState, Map, Object, Reserve, Stroke, VOID};
use crate::grid::{Mask, Rect};
use std::sync::Arc;

/// The parts of each level in which its `LevelState` is out of date.
pub(super) struct StaleAreas {
    catalogue: Arc<Catalogue>,
    terrain_cells: Vec<Mask>,
    /// The bounding boxes in which the masks of objects and reserves are out of date.
    occupancy_rects: Vec<Rect>,
}

impl StaleAreas {
    pub fn new(map: &Map) -> Self {
        Self {
            catalogue: map.catalogue.clone(),
            terrain_cells: vec![Mask::empty(map.size); map.levels.len()],
            occupancy_rects: vec![Rect::default(); map.levels.len()],
        }
    }

    fn add_rect(&mut self, level: usize, rect: Rect) {
        self.occupancy_rects[level] = self.occupancy_rects[level].union(rect);
    }

    pub fn add_object(&mut self, object: &Object) {
        self.add_rect(object.level, object.compute_bounds(&self.catalogue));
    }

    pub fn add_reserve(&mut self, reserve: &Reserve) {
        self.add_rect(reserve.level, reserve.cells.bounds());
    }

    pub fn add_stroke(&mut self, stroke: &Stroke) {
        self.terrain_cells[stroke.level].union_with(&stroke.cells);
    }
}

impl Map {
    pub(super) fn derive_levels(&mut self) {
        self.levels.fill(LevelState::new(self.size));
        let strokes = self.strokes.iter().chain(&self.authored_strokes);
        strokes.for_each(|stroke| self.levels[stroke.level].apply_stroke(stroke, &self.catalogue));
        self.reserves.iter().for_each(|reserve| self.levels[reserve.level].apply_reserve(reserve));
        self.objects.iter().for_each(|object| self.levels[object.level].add_object(object, &self.catalogue));
        self.revision += 1;
    }

    pub(super) fn derive_areas(&mut self, areas: &StaleAreas) {
        for (level, cells) in areas.terrain_cells.iter().enumerate().filter(|(_, cells)| !cells.is_empty()) {
            self.derive_terrain(level, cells);
        }
        for (level, &rect) in areas.occupancy_rects.iter().enumerate().filter(|(_, rect)| !rect.is_empty()) {
            self.derive_occupancy(level, rect);
        }
        self.revision += 1;
    }

    /// Visits the strokes from the last one, until each of `cells` has its tile.
    fn derive_terrain(&mut self, level: usize, cells: &Mask) {
        let level_state = &mut self.levels[level];
        let mut remaining = cells.clone();
        let strokes = self.strokes.iter().chain(&self.authored_strokes).rev();
        for stroke in strokes.filter(|stroke| stroke.level == level) {
            if stroke.cells.intersects(&remaining) {
                level_state.apply_stroke(&Stroke { cells: &stroke.cells & &remaining, ..*stroke }, &self.catalogue);
                remaining = &remaining - &stroke.cells;
                if remaining.is_empty() {
                    return;
                }
            }
        }
        level_state.apply_stroke(&Stroke { stage: self.stage, level, cells: remaining, tile: VOID }, &self.catalogue);
    }

    fn derive_occupancy(&mut self, level: usize, rect: Rect) {
        let level_state = &mut self.levels[level];
        let area = Mask::from_rect(self.size, rect);
        level_state.clear_occupancy(&area);
        for reserve in self.reserves.iter().filter(|reserve| reserve.level == level && reserve.cells.intersects(&area))
        {
            level_state.apply_reserve(&Reserve { cells: &reserve.cells & &area, ..*reserve });
        }
        let intersects_rect = |object: &&Object| {
            object.level == level && !object.compute_bounds(&self.catalogue).intersection(rect).is_empty()
        };
        self.objects.iter().filter(intersects_rect).for_each(|object| level_state.add_object(object, &self.catalogue));
    }
}

//! Adds and moves objects at cells that a script specifies.

use crate::diagnostic::{Diagnostic, Result};
use crate::grid::{Cell, Connectivity, Mask, SymmetryGroup};
use crate::map::{Map, Object};

/// Returns the cells of `object` that no other object may use: its blocks and its entrance.
fn list_exclusive_cells(object: &Object) -> impl Iterator<Item = Cell> {
    object.blocks.iter().copied().chain(object.entrance)
}

impl Map {
    /// Adds `object` at its position and returns its id. It may disconnect cells, but not overlap another object.
    pub fn put_object(&mut self, object: Object) -> Result<u32> {
        if !object.is_inside(self.size) {
            return Err(Diagnostic::failed_attempt(format!("{} would leave the map", object.label())));
        }
        let level = object.level;
        let level_state = &self.levels[level];
        let is_used = |&cell: &Cell| level_state.blocked.contains(cell) || level_state.entrances.contains(cell);
        if let Some(cell) = list_exclusive_cells(&object).find(is_used) {
            let message = format!("{} would overlap another object at {cell}", object.label());
            return Err(Diagnostic::failed_attempt(message));
        }
        let approach = self.find_approach(&object);
        if !object.blocks.is_empty() {
            self.levels[level].reachable = None;
        }
        let id = self.add_object(object)?;
        self.reserve_for_object(id, level, approach, true);
        Ok(id)
    }

    /// Adds `object` and its images under `group`, and returns the id of `object`. An object that is its own image, on
    /// an axis or anchored at the centre of a rotation, is added once.
    pub fn put_with_copies(&mut self, object: Object, group: SymmetryGroup) -> Result<u32> {
        if group == SymmetryGroup::Trivial {
            return self.put_object(object);
        }
        let catalogue = self.catalogue.clone();
        let object_type = catalogue.get_object_type(&object.name)?;
        let original_id = self.put_object(object.clone())?;
        let mut copies = vec![object];
        for &transform in &group.transforms()[1..] {
            let image = Object { copy_of: Some(original_id), ..copies[0].transformed(self.size, transform) };
            let is_duplicate =
                |copy: &Object| copy.covers_same_cells(&image) || copy.at == image.at && !group.has_reflection();
            if copies.iter().any(is_duplicate) {
                continue;
            }
            self.put_object(object_type.resolve_reflection(image.clone())?).map_err(|error| {
                let hint = "for a single object on an axis or at the map's centre, pass `copies = false`";
                error.with_detail("that is its symmetric copy").with_hint(hint)
            })?;
            copies.push(image);
        }
        Ok(original_id)
    }

    /// Returns the cell from which `object` is visited, as a mask that is empty if there is none.
    fn find_approach(&self, object: &Object) -> Mask {
        let is_free = |cell: &Cell| self.levels[object.level].is_free(*cell) && !object.blocks.contains(cell);
        let approach = match object.dead_end() {
            Some(entrance) => self.size.topology.neighbours(entrance, Connectivity::Four).find(is_free),
            None => object.entrance,
        };
        Mask::from_cells(self.size, approach)
    }

    /// Moves the object `id` by `offset` for a script. As with `put_object`, it must not overlap another object.
    pub fn relocate_object(&mut self, id: u32, offset: Cell) -> Result<()> {
        let checkpoint = self.create_checkpoint();
        self.move_object(id, offset)?;
        let object = &self.objects[self.index_by_id[&id]];
        let moved: Vec<&Object> = std::iter::once(object).chain(self.find_own_guard(object)).collect();
        let cells: Vec<Cell> = moved.iter().copied().flat_map(list_exclusive_cells).collect();
        let bounds = object.compute_bounds(&self.catalogue);
        let is_near = |other: &&Object| {
            other.level == object.level && !other.compute_bounds(&self.catalogue).intersection(bounds).is_empty()
        };
        let mut others = self.objects.iter().filter(is_near).filter(|other| !moved.contains(other));
        if let Some(other) = others.find(|other| list_exclusive_cells(other).any(|cell| cells.contains(&cell))) {
            let error = Diagnostic::failed_attempt(format!("{} would overlap {}", object.label(), other.label()));
            self.rollback(checkpoint);
            return Err(error);
        }
        self.reserve_cells(object.level, self.find_approach(object), true);
        Ok(())
    }
}

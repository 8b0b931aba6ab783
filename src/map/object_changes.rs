//! Removing and moving objects, with the consequences for their guards, starts and reserved cells.

use super::derivation::StaleAreas;
use super::{Change, ChangeTarget, Link, Map, Object, Start, Undo};
use crate::diagnostic::{Diagnostic, Result};
use crate::grid::Cell;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

impl Map {
    /// Returns the guard of `object` if it guards nothing else.
    pub fn find_own_guard(&self, object: &Object) -> Option<&Object> {
        let guard = object.guard?;
        let is_shared = self.objects.iter().any(|other| other.guard == Some(guard) && other.id != object.id)
            || self.links.iter().any(|link| link.guard == Some(guard));
        self.get_object(guard).filter(|_| !is_shared)
    }

    /// Removes the objects `ids`, and each generated guard that is left with nothing to guard. A `key` or `leads_to`
    /// that names a removed object stays, so that the checks report it.
    pub fn remove_objects(&mut self, ids: &[u32]) {
        if ids.is_empty() {
            return;
        }
        let mut guarded_ids: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
        for object in self.objects_by_id() {
            if let Some(guard) = object.guard {
                guarded_ids.entry(guard).or_default().push(object.id);
            }
        }
        let mut removed_ids = FxHashSet::default();
        for &id in ids {
            crate::budget::check_interrupt();
            let Some(object) = self.get_object(id).filter(|_| !removed_ids.contains(&id)) else { continue };
            let guard = object.guard;
            let is_recorded = !self.is_current_stage(object.generated.as_ref());
            self.record_removal(id, false);
            removed_ids.insert(id);
            let remaining_ids =
                guarded_ids.get(&id).into_iter().flatten().filter(|guarded_id| !removed_ids.contains(*guarded_id));
            self.clear_guard(id, &remaining_ids.copied().collect::<Vec<_>>(), is_recorded);

            let Some(guard) = guard.and_then(|guard| self.get_object(guard)) else { continue };
            let is_unused = guarded_ids[&guard.id].iter().all(|guarded_id| removed_ids.contains(guarded_id))
                && self.links.iter().all(|link| link.guard != Some(guard.id));
            if is_unused && guard.generated.is_some() && removed_ids.insert(guard.id) {
                self.record_removal(guard.id, is_recorded);
            }
        }
        self.drop_objects(&removed_ids);
    }

    fn record_removal(&mut self, id: u32, derived: bool) {
        let object = &self.objects[self.index_by_id[&id]];
        if !self.is_current_stage(object.generated.as_ref()) {
            let target = ChangeTarget::Object(id);
            self.changes.push(Change { stage: self.stage, target, before: json!(object), after: Value::Null, derived });
        }
    }

    /// Clears the references to `guard`. They belong to the guard's stage, so they are recorded only with its removal.
    fn clear_guard(&mut self, guard: u32, guarded_ids: &[u32], is_recorded: bool) {
        let change_count = self.changes.len();
        for id in guarded_ids {
            self.store_object(Object { guard: None, ..self.objects[self.index_by_id[id]].clone() }, true);
        }
        for index in 0..self.links.len() {
            if self.links[index].guard == Some(guard) {
                self.store_link(index, Link { guard: None, ..self.links[index].clone() }, true);
            }
        }
        if !is_recorded {
            self.changes.truncate(change_count);
        }
    }

    fn drop_objects(&mut self, ids: &FxHashSet<u32>) {
        let indices: Vec<usize> = self
            .objects
            .iter()
            .enumerate()
            .filter(|(_, object)| ids.contains(&object.id))
            .map(|(index, _)| index)
            .collect();
        let objects: Vec<Object> = self.objects.extract_if(.., |object| ids.contains(&object.id)).collect();
        self.index_objects();
        let mut stale_areas = self.release_reserves(ids);
        objects.iter().for_each(|object| stale_areas.add_object(object));
        let removed = indices.into_iter().zip(objects).collect();
        self.undo_log.push(Undo::Removal { removed, remaining_count: self.objects.len() });
        self.derive_areas(&stale_areas);
    }

    /// Moves the object `id` by `offset`. A start at its entrance moves with it, and so does a guard that guards
    /// nothing else. An object that shares its guard becomes unguarded.
    pub fn move_object(&mut self, id: u32, offset: Cell) -> Result<()> {
        let object = self.get_object(id).ok_or_else(|| Diagnostic::new(format!("there is no object with id {id}")))?;
        let mut moved = object.translated(self.size.topology, offset);
        if object.guard.is_some() && self.find_own_guard(object).is_none() {
            moved.guard = None;
            moved.post = None;
        }
        self.replace_object(moved)
    }

    /// Replaces the object with the same id as `object`, and applies the consequences if its cells differ.
    pub(super) fn replace_object(&mut self, mut object: Object) -> Result<()> {
        self.validate_position(&object)?;
        let previous = self.objects[self.index_by_id[&object.id]].clone();
        if previous.has_same_cells(&object) {
            self.store_object(object, false);
            return Ok(());
        }
        let guard = self.find_own_guard(&previous).filter(|guard| Some(guard.cell()) == previous.post);
        let moved_guard = guard
            .zip(object.post)
            .map(|(guard, post)| self.with_updated_zone(guard.translated(self.size.topology, post - guard.cell())));
        if let Some(guard) = &moved_guard {
            self.validate_position(guard)?;
        }
        object = self.with_updated_zone(object);

        let derived = !self.is_current_stage(previous.generated.as_ref());
        let mut stale_areas = self.release_reserves(&FxHashSet::from_iter([object.id]));
        let mut updates = Vec::from_iter(moved_guard);
        let guarded_objects =
            self.objects.iter().filter(|other| other.guard == Some(object.id) && other.post == Some(previous.cell()));
        updates.extend(guarded_objects.map(|other| Object { post: Some(object.cell()), ..other.clone() }));
        updates.sort_by_key(|other| other.id);
        let destination = object.level_cell();
        for (object, derived) in [(object, false)].into_iter().chain(updates.into_iter().map(|other| (other, derived)))
        {
            stale_areas.add_object(&self.objects[self.index_by_id[&object.id]]);
            stale_areas.add_object(&object);
            self.store_object(object, derived);
        }
        for index in 0..self.starts.len() {
            if self.starts[index].level_cell() == previous.level_cell() {
                let start = Start { level: destination.level, at: destination.cell, ..self.starts[index].clone() };
                self.store_start(index, start, derived);
            }
        }
        self.derive_areas(&stale_areas);
        Ok(())
    }

    /// Returns `object` with `zone` set to the zone that contains it.
    pub(super) fn with_updated_zone(&self, object: Object) -> Object {
        Object { zone: self.find_zone(object.level, object.cell()).map(|zone| zone.id), ..object }
    }

    pub(super) fn validate_position(&self, object: &Object) -> Result<()> {
        if object.level < self.levels.len() && object.is_inside(self.size) {
            return Ok(());
        }
        Err(Diagnostic::failed_attempt(format!("{} would leave the map", object.label())))
    }

    /// Releases the cells that were reserved for the objects `ids`, and returns their extent.
    fn release_reserves(&mut self, ids: &FxHashSet<u32>) -> StaleAreas {
        let mut stale_areas = StaleAreas::new(self);
        for (index, reserve) in self.reserves.iter_mut().enumerate() {
            if reserve.released_by.is_none() && reserve.object.is_some_and(|id| ids.contains(&id)) {
                reserve.released_by = Some(self.stage);
                stale_areas.add_reserve(reserve);
                self.undo_log.push(Undo::Release(index));
            }
        }
        stale_areas
    }
}

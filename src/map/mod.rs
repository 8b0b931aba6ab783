//! The map: what each stage painted, placed and recorded. This module does not depend on Lua or on file formats.
//!
//! A stage's output is appended to lists, so a rollback truncates them, and each stage's output can be stored and
//! locked separately. The terrain and the masks that placement needs are derived from those lists for each level.

mod catalogue;
mod changes;
pub mod checks;
mod derivation;
pub mod drawing;
mod drawn_pins;
mod edits;
mod footprint;
mod layers;
mod layout;
mod level_state;
mod locks;
mod memory;
mod movement;
mod object_changes;
mod obstacles;
#[cfg(test)]
mod partition_tests;
mod patch;
mod pins;
pub mod placement;
pub mod prefabs;
mod records;
pub mod rewriting;
pub mod stamps;
mod strength;
mod symmetry;
pub mod synthesis;
mod terrain_edits;
mod travel_distances;
mod undo;
mod zoning;

pub use catalogue::{Catalogue, Color, ObjectType, Tile, TileStyle, VOID};
pub use changes::{Change, ChangeTarget};
pub use edits::{ChangedObject, DeletedObject, Edits, ObjectEdit, Origin};
pub use footprint::Footprint;
pub use layers::{ELEVATION_LAYER, LayerWrite};
pub use layout::{Layout, LinkRelation, LinkSpec, MAX_ZONES, ZoneGraph, ZoneSpec};
pub use level_state::LevelState;
pub use locks::{Base, EditMode};
pub use memory::estimate_data_bytes;
pub use movement::{Movement, Reach};
pub use pins::Pin;
pub use records::{
    Data, DataEntry, LevelCell, Link, LinkKind, OBJECT_REFERENCE_KEY, Object, Reserve, Start, Stroke, View, Zone,
};
pub use symmetry::Symmetry;
pub use terrain_edits::TerrainEdit;
pub use travel_distances::TravelDistances;
pub use undo::Checkpoint;
pub use zoning::PartitionOptions;

use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::grid::{Cell, Mask, Size};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;
use travel_distances::PortalJump;
use undo::Undo;

pub const MAX_SIDE: i32 = 4096;
pub const MAX_LEVELS: usize = 16;
/// Each stage numbers its objects from a different multiple of this, so a reroll changes no other stage's ids.
pub const IDS_PER_STAGE: u32 = 1_000_000;
/// The stage index of records that the map's author owns.
pub const AUTHOR: usize = usize::MAX;
/// An upper bound on the objects that are placed around one post together with a main object.
const MAX_COMPANION_COUNT: u32 = 8;

#[derive(Clone)]
pub struct Map {
    pub size: Size,
    pub symmetry: Symmetry,
    pub catalogue: Arc<Catalogue>,
    /// The stages' ids, in order. Records refer to a stage by its index in this list.
    pub stages: Vec<Arc<str>>,
    pub strokes: Vec<Stroke>,
    pub reserves: Vec<Reserve>,
    pub zones: Vec<Zone>,
    pub links: Vec<Link>,
    pub starts: Vec<Start>,
    /// The assignments to `map.data`. A later entry overrides an earlier one with the same key.
    pub data: Vec<DataEntry>,
    pub views: Vec<View>,
    layer_writes: Vec<LayerWrite>,
    objects: Vec<Object>,
    /// The index in `objects` of each object id.
    index_by_id: FxHashMap<u32, usize>,
    changes: Vec<Change>,
    edits: Edits,
    /// The author's terrain, which covers `strokes`.
    authored_strokes: Vec<Stroke>,
    /// The groups of pins that their stage has used.
    claimed_groups: Vec<u32>,
    /// The ids of the stages that called `mark_drawing_stage` in any attempt.
    drawing_stages: BTreeSet<Arc<str>>,
    /// The ids of the locked stages.
    locked_stages: Vec<Arc<str>>,
    undo_log: Vec<Undo>,
    levels: Vec<LevelState>,
    /// For each level, the cells of authored objects and of the output of later locked stages.
    kept_cells: Vec<Mask>,
    /// The cells that have an image off the map. They are not part of the board, and stay void.
    off_board_cells: Mask,
    stage: usize,
    last_id: u32,
    revision: u64,
}

impl Map {
    pub fn new(
        size: Size,
        level_count: usize,
        symmetry: Symmetry,
        catalogue: Arc<Catalogue>,
        stages: Vec<Arc<str>>,
    ) -> Result<Self> {
        let Size { width, height, .. } = size;
        if width.min(height) < 1 || width.max(height) > MAX_SIDE {
            let message = format!("a map must be 1 to {MAX_SIDE} cells wide and high, not {width} x {height}");
            return Err(Diagnostic::new(message));
        }
        let max_cell_count = 2 * Size::new(MAX_SIDE, MAX_SIDE).area();
        if !(1..=MAX_LEVELS).contains(&level_count) || level_count * size.area() > max_cell_count {
            return Err(Diagnostic::new(format!(
                "a map must have 1 to {MAX_LEVELS} levels with at most 2 x {MAX_SIDE} x {MAX_SIDE} cells in total, \
                 not {level_count} of {width} x {height}"
            )));
        }
        symmetry.group().check_size(size)?;
        Ok(Self {
            size,
            symmetry,
            catalogue,
            stages,
            strokes: Vec::new(),
            reserves: Vec::new(),
            zones: Vec::new(),
            links: Vec::new(),
            starts: Vec::new(),
            data: Vec::new(),
            views: Vec::new(),
            layer_writes: Vec::new(),
            objects: Vec::new(),
            index_by_id: FxHashMap::default(),
            changes: Vec::new(),
            edits: Edits::default(),
            authored_strokes: Vec::new(),
            claimed_groups: Vec::new(),
            drawing_stages: BTreeSet::new(),
            locked_stages: Vec::new(),
            undo_log: Vec::new(),
            levels: vec![LevelState::new(size); level_count],
            kept_cells: vec![Mask::empty(size); level_count],
            off_board_cells: &Mask::full(size) - &symmetry.group().compute_board(size),
            stage: 0,
            last_id: 0,
            revision: 0,
        })
    }

    pub fn levels(&self) -> &[LevelState] {
        &self.levels
    }

    /// Returns the index of the running stage, which owns the records that are added now.
    pub fn current_stage(&self) -> usize {
        self.stage
    }

    /// Returns a counter that increases whenever travel distances may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn begin_stage(&mut self, stage: usize) {
        self.stage = stage;
        // New ids follow the pins' ids, so that a hoard or a set of copies is numbered without gaps.
        let first_id = (stage as u32 + 1) * IDS_PER_STAGE;
        let pinned_ids = self.edits.pins.iter().map(|pin| pin.object.id);
        self.last_id = pinned_ids.filter(|&id| id < first_id + IDS_PER_STAGE / 2).fold(first_id, u32::max);
        // A stage must see the same map whether the ones before it ran or were locked.
        self.levels.iter_mut().for_each(LevelState::clear_caches);
    }

    /// Returns the objects in insertion order.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    pub fn objects_by_id(&self) -> Vec<&Object> {
        let mut objects: Vec<&Object> = self.objects.iter().collect();
        objects.sort_by_key(|object| object.id);
        objects
    }

    pub fn get_object(&self, id: u32) -> Option<&Object> {
        self.index_by_id.get(&id).map(|&index| &self.objects[index])
    }

    /// Returns `object` and its symmetric copies, starting with the original.
    pub fn list_copies(&self, object: &Object) -> impl Iterator<Item = &Object> {
        // Copies are numbered consecutively, each followed by its companions.
        let original_id = object.original_id();
        let copy_count = self.symmetry.copy_count();
        let ids = original_id..original_id.saturating_add((1 + MAX_COMPANION_COUNT) * copy_count as u32);
        ids.filter_map(|id| self.get_object(id))
            .filter(move |other| other.original_id() == original_id)
            .take(copy_count)
    }

    /// Returns whether `object` is the first of its copies that is still on the map.
    pub fn is_first_copy(&self, object: &Object) -> bool {
        object.copy_of.is_none() || self.list_copies(object).next().is_none_or(|first| first.id == object.id)
    }

    /// Adds a start and returns its player: the player of the zone that contains it, or else the next number.
    pub fn add_start(&mut self, LevelCell { level, cell }: LevelCell) -> usize {
        let player = self.find_zone(level, cell).and_then(|zone| zone.player).unwrap_or(self.starts.len() + 1);
        let generated = self.stages.get(self.stage).cloned();
        self.starts.push(Start { player, team: None, level, at: cell, generated });
        player
    }

    /// Adds `object` to the current stage without checking its position, and returns its new id.
    pub fn add_object(&mut self, mut object: Object) -> Result<u32> {
        self.last_id += 1;
        while self.index_by_id.contains_key(&self.last_id) {
            self.last_id += 1;
        }
        if self.last_id >= (self.stage as u32 + 2) * IDS_PER_STAGE {
            let message = format!("a stage can create at most {} objects", IDS_PER_STAGE - 1);
            return Err(Diagnostic::new(message).with_kind(ErrorKind::OutputLimit));
        }
        object.id = self.last_id;
        if &*object.kind == "guard" {
            self.catalogue.initialize_guard_strength(&object.name, &mut object.data);
        }
        object.generated = self.stages.get(self.stage).cloned();
        object.zone = self.find_zone(object.level, object.cell()).map(|zone| zone.id);
        self.insert_object(object);
        Ok(self.last_id)
    }

    /// Adds `object` unchanged. Its cells must be on the map, and its id must be unused.
    pub fn insert_object(&mut self, object: Object) {
        crate::budget::charge_record(|| object.estimate_bytes());
        crate::budget::check_interrupt();
        self.levels[object.level].add_object(&object, &self.catalogue);
        self.index_by_id.insert(object.id, self.objects.len());
        self.objects.push(object);
        self.revision += 1;
    }

    pub fn find_zone(&self, level: usize, cell: Cell) -> Option<&Zone> {
        self.zones.iter().find(|zone| zone.level == level && zone.area.contains(cell))
    }

    /// Paints `cells` on the current stage's layer. An unwalkable `tile` is not painted on kept objects' entrances.
    pub fn paint_cells(&mut self, level: usize, mut cells: Mask, tile: u8) {
        cells.difference_with(&self.off_board_cells);
        if !self.catalogue.tiles[tile as usize].walkable && !self.kept_cells[level].is_empty() {
            cells.difference_with(&(&self.kept_cells[level] & &self.levels[level].entrances));
        }
        self.add_stroke(Stroke { stage: self.stage, level, cells, tile });
    }

    pub fn add_stroke(&mut self, stroke: Stroke) {
        self.levels[stroke.level].apply_stroke(&stroke, &self.catalogue);
        self.repaint_authored_terrain(stroke.level, &stroke.cells);
        self.strokes.push(stroke);
        self.revision += 1;
    }

    /// Excludes later objects and obstacles from `cells`, and guards' squares too if `unguarded` is set.
    pub fn reserve_cells(&mut self, level: usize, cells: Mask, unguarded: bool) {
        self.add_reserve(Reserve::new(self.stage, level, cells, unguarded));
    }

    /// Reserves `cells` until the object `id` is moved or removed.
    fn reserve_for_object(&mut self, id: u32, level: usize, cells: Mask, unguarded: bool) {
        if !cells.is_empty() {
            self.add_reserve(Reserve { object: Some(id), ..Reserve::new(self.stage, level, cells, unguarded) });
        }
    }

    pub fn add_reserve(&mut self, reserve: Reserve) {
        self.levels[reserve.level].apply_reserve(&reserve);
        self.reserves.push(reserve);
    }

    pub fn get_value(&self, key: &str) -> Option<&serde_json::Value> {
        let value = &self.data.iter().rev().find(|entry| entry.key == key)?.value;
        (!value.is_null()).then_some(value)
    }

    fn index_objects(&mut self) {
        self.index_by_id.clear();
        self.index_by_id.extend(self.objects.iter().enumerate().map(|(index, object)| (object.id, index)));
    }

    /// Sets the change log and the edits of a map that is being read from a file.
    pub fn set_history(&mut self, changes: Vec<Change>, edits: Edits) {
        self.changes = changes;
        self.edits = edits;
    }

    /// Returns the map as it was after the stage with the index `last_stage`, including the authored objects.
    pub fn snapshot_after_stage(&self, last_stage: usize) -> Self {
        let mut map = self.clone();
        map.revert_changes(last_stage + 1, false).expect("the changes of a generated map are valid");
        let is_included = |stage: &Option<Arc<str>>| {
            stage.as_ref().is_none_or(|stage| !self.stages[last_stage + 1..].contains(stage))
        };
        map.strokes.retain(|stroke| stroke.stage <= last_stage);
        map.reserves.retain(|reserve| reserve.stage <= last_stage);
        map.data.retain(|entry| entry.stage <= last_stage);
        map.views.retain(|view| view.stage <= last_stage);
        map.layer_writes.retain(|write| write.stage <= last_stage);
        map.zones.retain(|zone| is_included(&zone.generated));
        map.links.retain(|link| is_included(&link.generated));
        map.starts.retain(|start| is_included(&start.generated));
        map.objects.retain(|object| is_included(&object.generated));
        map.index_objects();
        map.derive_levels();
        map
    }
}

//! Converts placed prefabs to the map's tiles, objects and reserved cells.

use super::placement::Placement;
use crate::diagnostic::Result;
use crate::grid::{Cell, Mask, Rect, Transform};
use crate::map::drawing::{LegendEntry, orient_prop, transform_prop};
use crate::map::stamps::Prefab;
use crate::map::{Map, Object};
use crate::random::Random;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::ops::RangeBounds;

/// The prefix of the keys of `map.data` that store the footprints of prefabs, as a level and its runs.
const FOOTPRINT_KEY_PREFIX: &str = "$prefabs:";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DoorState {
    Sealed,
    /// The door leads to the surrounding terrain.
    Open,
    /// The door leads to the room with the index `room`. Of two adjacent doors, only one has a prop.
    Joined {
        room: usize,
        has_prop: bool,
    },
}

/// A prefab and its symmetric copies, which have the same substitutions.
pub(super) struct PrefabGroup<'a> {
    /// Each copy with the states of its doors.
    pub copies: Vec<(Placement<'a>, Vec<DoorState>)>,
    /// An index into the rooms of an assembly.
    pub room: Option<usize>,
}

pub struct PaintedPrefab<'a> {
    pub placement: Placement<'a>,
    pub room: Option<usize>,
    /// The index among its symmetric copies.
    pub copy_index: usize,
    pub door_states: Vec<DoorState>,
    pub marks: BTreeMap<&'a str, Vec<Cell>>,
    pub variations: BTreeMap<u8, Vec<Cell>>,
    pub object_ids: Vec<u32>,
}

/// Returns each cell of `prefab` with a random entry of its substitution.
fn draw_substitutions<'a>(prefab: &'a Prefab, random: &mut Random) -> Vec<(Cell, &'a LegendEntry)> {
    let mut draw_index = |count: usize| if count > 1 { random.next_below(count) } else { 0 };
    let shared_indices: Vec<usize> =
        prefab.substitutions.iter().map(|substitution| draw_index(substitution.entries.len())).collect();
    let draw_entry = |(cell, index): (Cell, &Option<u16>)| {
        let index = usize::from((*index)?);
        let substitution = &prefab.substitutions[index];
        let entry_index =
            if substitution.is_shared { shared_indices[index] } else { draw_index(substitution.entries.len()) };
        Some((cell, &substitution.entries[entry_index]))
    };
    prefab.cells.iter().filter_map(draw_entry).collect()
}

/// The records of the prefabs of one call.
#[derive(Default)]
struct Painter<'a> {
    painted: Vec<PaintedPrefab<'a>>,
    cells_by_tile: BTreeMap<u8, Vec<Cell>>,
    /// The copies of each prop, each with an index into `painted`.
    props: Vec<Vec<(usize, Object)>>,
}

impl<'a> Painter<'a> {
    fn add_group(&mut self, group: PrefabGroup<'a>, map: &Map, level: usize, random: &mut Random) -> Result<()> {
        let prefab = group.copies[0].0.prefab;
        let entries = draw_substitutions(prefab, random);
        let drawn_props = entries
            .iter()
            .filter_map(|&(cell, entry)| Some(transform_prop(entry.prop.as_ref()?, Transform::IDENTITY, cell)));
        let props: Vec<Object> = drawn_props.chain(prefab.props.iter().cloned()).collect();
        let first_prop_index = self.props.len();
        self.props.resize(first_prop_index + props.len(), Vec::new());
        for (copy_index, (placement, door_states)) in group.copies.into_iter().enumerate() {
            crate::budget::check_interrupt();
            let find_door_state = |cell: Cell| {
                let doors = placement.iter_doors().filter(|(_, door)| door.cells().any(|other| other == cell));
                doors.map(|(index, _)| door_states[index]).max_by_key(|&state| state != DoorState::Sealed)
            };
            let mut marks = BTreeMap::<&str, Vec<Cell>>::new();
            let mut variations = BTreeMap::<u8, Vec<Cell>>::new();
            for &(drawn_cell, entry) in &entries {
                let cell = placement.locate_cell(drawn_cell);
                if entry.door.is_some() && find_door_state(cell) == Some(DoorState::Sealed) {
                    let sealed = prefab.sealed_tiles.iter().find(|&&(other, _)| other == drawn_cell);
                    self.cells_by_tile.entry(sealed.map_or(entry.tile, |&(_, tile)| tile)).or_default().push(cell);
                    continue;
                }
                self.cells_by_tile.entry(entry.tile).or_default().push(cell);
                if let Some(mark) = &entry.mark {
                    marks.entry(mark).or_default().push(cell);
                }
                if let Some(variation) = entry.variation {
                    variations.entry(variation).or_default().push(cell);
                }
            }
            for (copies, prop) in self.props[first_prop_index..].iter_mut().zip(&props) {
                let door_state = find_door_state(placement.locate_cell(prop.cell()));
                if !matches!(door_state, Some(DoorState::Sealed | DoorState::Joined { has_prop: false, .. })) {
                    let origin = placement.locate_cell(Cell::default());
                    let prop = orient_prop(prop, placement.orientation.transform, origin, &map.catalogue)?;
                    copies.push((self.painted.len(), Object { level, ..prop }));
                }
            }
            self.painted.push(PaintedPrefab {
                placement,
                room: group.room,
                copy_index,
                door_states,
                marks,
                variations,
                object_ids: Vec::new(),
            });
        }
        Ok(())
    }
}

impl Map {
    /// Returns the cells of the prefabs that have been placed on `level`.
    pub fn find_prefab_cells(&self, level: usize) -> Mask {
        self.collect_prefab_cells(level, ..)
    }

    /// Returns the cells of the prefabs that the stages with the indices `stages` have placed on `level`.
    pub(in crate::map) fn collect_prefab_cells(&self, level: usize, stages: impl RangeBounds<usize>) -> Mask {
        let mut cells = Mask::with_capacity(self.size, self.size.rect());
        let entries = self.data.iter().filter(|entry| stages.contains(&entry.stage));
        for entry in entries.filter(|entry| entry.key.starts_with(FOOTPRINT_KEY_PREFIX)) {
            crate::budget::check_interrupt();
            let footprints =
                <(usize, Vec<[u16; 3]>)>::deserialize(&entry.value).ok().filter(|(other, _)| *other == level);
            for [y, left, right] in footprints.into_iter().flat_map(|(_, runs)| runs).map(|run| run.map(i32::from)) {
                cells.union_with(&Mask::from_rect(self.size, Rect { left, top: y, right, bottom: y + 1 }));
            }
        }
        cells
    }

    /// Excludes later prefabs from `cells`.
    fn store_prefab_cells(&mut self, level: usize, cells: &Mask) {
        let stage = self.current_stage();
        let index = self
            .data
            .iter()
            .filter(|entry| entry.stage == stage && entry.key.starts_with(FOOTPRINT_KEY_PREFIX))
            .count();
        let mut runs = Vec::new();
        cells.for_each_run(|run| runs.push([run.y, run.left, run.right]));
        let stage_id = self.stages.get(stage).map_or("", |id| id);
        self.set_value(format!("{FOOTPRINT_KEY_PREFIX}{stage_id}:{index}"), json!([level, runs]));
    }

    /// Paints `groups`, and the additional `cells_by_tile`. Reserves the closed cells, the doors and their doorsteps.
    pub(super) fn paint_prefabs<'a>(
        &mut self,
        level: usize,
        groups: Vec<PrefabGroup<'a>>,
        cells_by_tile: BTreeMap<u8, Vec<Cell>>,
        random: &mut Random,
    ) -> Result<Vec<PaintedPrefab<'a>>> {
        if groups.is_empty() {
            return Ok(Vec::new());
        }
        let mut painter = Painter { cells_by_tile, ..Painter::default() };
        groups.into_iter().try_for_each(|group| painter.add_group(group, self, level, random))?;
        let Painter { mut painted, cells_by_tile, mut props } = painter;
        let mut footprints = Mask::empty(self.size);
        for (tile, cells) in cells_by_tile {
            let cells = Mask::from_cells(self.size, cells);
            footprints.union_with(&cells);
            self.paint_cells(level, cells, tile);
        }
        // An object's approach is chosen when it is added, so obstacles come first.
        props.sort_by_key(|copies| copies.iter().any(|(_, prop)| prop.entrance.is_some()));
        for copies in props {
            let (indices, copies): (Vec<usize>, Vec<Object>) = copies.into_iter().unzip();
            indices.into_iter().zip(self.put_props(copies)?).for_each(|(index, id)| painted[index].object_ids.push(id));
        }
        let mut passages = Vec::new();
        for PaintedPrefab { placement, door_states, .. } in &painted {
            for (_, door) in placement.iter_doors().filter(|&(index, _)| door_states[index] != DoorState::Sealed) {
                passages.extend(door.cells().flat_map(|cell| [cell - door.step, cell, cell + door.step]));
            }
        }
        self.reserve_cells(level, &footprints - &self.levels[level].walkable, false);
        self.reserve_cells(level, Mask::from_cells(self.size, passages), true);
        self.store_prefab_cells(level, &footprints);
        Ok(painted)
    }
}

//! Finds the pins that are part of a drawing: a prefab, a stamp, or a pattern with a prop. A reroll would paint the
//! drawing elsewhere, so its stage must be held.

use super::{Map, Pin};
use std::collections::BTreeSet;
use std::sync::Arc;

impl Map {
    /// Returns the stage of the prefab and the label of the pin, for each pin whose cells or origin are on a prefab.
    pub fn list_prefab_pins(&self) -> BTreeSet<(Arc<str>, String)> {
        let pins = self.select_pins(&[]);
        let mut prefab_pins = BTreeSet::new();
        for level in 0..self.levels.len() {
            for (stage, id) in self.stages.iter().enumerate() {
                let footprints = self.collect_prefab_cells(level, stage..=stage);
                let is_on_prefab = |Pin { object, origin, .. }: &&Pin| {
                    object.level == level && object.cells().any(|cell| footprints.contains(cell))
                        || origin
                            .as_ref()
                            .is_some_and(|origin| origin.level == level && footprints.contains(origin.cell))
                };
                prefab_pins.extend(pins.iter().filter(is_on_prefab).map(|pin| (id.clone(), pin.object.label())));
            }
        }
        prefab_pins
    }

    /// Returns the stages that painted a pin's origin on this map, and that are drawing stages in `rerolled`. The map
    /// file does not record which stages those are.
    pub fn list_pinned_drawing_stages(&self, rerolled: &Self) -> BTreeSet<Arc<str>> {
        let origins = Vec::from_iter(self.select_pins(&[]).into_iter().filter_map(|pin| pin.origin));
        let strokes = self.strokes.iter().filter(|stroke| {
            rerolled.drawing_stages.contains(&self.stages[stroke.stage])
                && origins.iter().any(|origin| origin.level == stroke.level && stroke.cells.contains(origin.cell))
        });
        strokes.map(|stroke| self.stages[stroke.stage].clone()).collect()
    }

    /// Records that the current stage paints stamps, or adds the props of a rule or a synthesis.
    pub(super) fn mark_drawing_stage(&mut self) {
        self.drawing_stages.extend(self.stages.get(self.stage).cloned());
    }
}

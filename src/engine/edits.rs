//! Preserves a base map's edits during a run. Each pass is a complete run of the template, and the first accepted pass
//! produces the map.

use super::{Edit, Hooks, Outcome, Request, Sources, run_pass};
use crate::diagnostic::{ErrorKind, Result};
use crate::formats::map_file::{self, StoredMap};
use crate::map::{EditMode, Map, Object};
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// The options of a pass, which `scripts/rmg/locks.lua` and `attempts.lua` read.
#[derive(Clone, Default, Serialize)]
pub(super) struct Pass {
    /// Whether the stages repeat the base map's seeds. The pass is rejected if an edited object is not regenerated.
    pub replay: bool,
    /// Whether a replay is rejected unless its walkable cells and its objects' cells equal the base map's.
    pub exact: bool,
    /// The stages to keep, together with those that they depend on.
    pub hold: Vec<Arc<str>>,
    /// The stages whose dependencies are kept.
    pub hold_dependencies_of: Vec<Arc<str>>,
    /// The stages that the base map's request had locked.
    pub previous_locks: Vec<String>,
    /// By stage, the label of an authored object on one of its prefabs, or else of one that it generated.
    pub edit_labels: BTreeMap<Arc<str>, String>,
}

impl Pass {
    pub fn mode(&self) -> EditMode {
        if self.replay { EditMode::Replay } else { EditMode::Reroll }
    }
}

impl Outcome {
    /// Returns the requested locks, without the stages that edits hold.
    pub fn chosen_locks(&self) -> Vec<String> {
        map_file::list_chosen_locks(&self.map, &self.report.request)
    }

    /// Returns the map as a run would read it from its file.
    pub fn to_base(&self) -> Result<StoredMap> {
        self.round_trip_map(&self.map)
    }

    /// Returns the base for a run that reproduces this map with `edit`.
    pub fn apply_edit(&self, edit: Edit) -> Result<StoredMap> {
        let mut map = self.map.clone();
        edit.apply_to(&mut map).map_err(|error| error.with_kind(ErrorKind::InvalidInput))?;
        self.round_trip_map(&map)
    }

    /// Encodes `map` as a map file, and parses the result.
    fn round_trip_map(&self, map: &Map) -> Result<StoredMap> {
        let contents = map_file::write_map(map, &self.report.request);
        map_file::read_map(&String::from_utf8_lossy(&contents), "the edited map")
    }
}

/// Returns the stages that generated the edited objects, and the deleted ones if `include_deleted` is set.
fn list_edited_stages(map: &Map, include_deleted: bool) -> Vec<Arc<str>> {
    let edits = map.edits().objects.iter().filter(|edit| include_deleted || !edit.deleted);
    edits.filter_map(|edit| Some(edit.origin.as_ref()?.stage.clone())).collect()
}

/// Returns `Pass::edit_labels` for the base map `map`.
fn collect_edit_labels(map: &Map) -> BTreeMap<Arc<str>, String> {
    let edits = map.edits().objects.iter().filter(|edit| !edit.deleted);
    let labels = edits.filter_map(|edit| Some((edit.origin.as_ref()?.stage.clone(), map.get_object(edit.id)?.label())));
    labels.chain(map.list_prefab_pins()).collect()
}

/// Returns the stages up to the last that painted terrain.
fn list_terrain_stages(map: &Map) -> &[Arc<str>] {
    &map.stages[..map.strokes.iter().map(|stroke| stroke.stage + 1).max().unwrap_or(0)]
}

pub(super) fn generate_from_base(
    sources: &Arc<Sources>,
    request: &Request,
    base: &StoredMap,
    hooks: &Hooks,
) -> Result<Outcome> {
    let is_same_seed = request.seed == base.seed;
    let replayed = if is_same_seed && base.map.has_edits() {
        // If the replay dropped every edit, no stage may stay held, because its file would not replay.
        replay_base(sources, request, base, hooks)?.filter(|outcome| outcome.map.has_edits())
    } else {
        None
    };
    let outcome = replayed.map_or_else(|| reroll_base(sources, request, base, hooks), Ok)?;
    if !(is_same_seed && loses_file_edits(request, base, &outcome)) {
        return Ok(outcome);
    }
    let locks = base.map.stages.iter().map(ToString::to_string).collect();
    let pass = Pass { replay: true, ..Pass::default() };
    let Some(mut locked) = run_pass(sources, &Request { locks, ..request.clone() }, &pass, hooks)? else {
        return Ok(outcome);
    };
    locked.report.notes.push("every stage was locked, because running them again would change the edited file".into());
    Ok(locked)
}

/// Runs the stages with their seeds in `base` and applies the edits on top, so that nothing else moves. Returns
/// `None` if the stages no longer generate the edited objects, or the prefabs under them.
fn replay_base(sources: &Arc<Sources>, request: &Request, base: &StoredMap, hooks: &Hooks) -> Result<Option<Outcome>> {
    let edits = base.map.edits();
    let exact_pass = Pass {
        replay: true,
        exact: true,
        hold: [&edits.held[..], &edits.stages].concat(),
        hold_dependencies_of: Vec::new(),
        previous_locks: base.chosen_locks(),
        edit_labels: collect_edit_labels(&base.map),
    };
    if let Some(outcome) = run_pass(sources, request, &exact_pass, hooks)? {
        return Ok(Some(outcome));
    }
    let held_pass = Pass { exact: false, hold_dependencies_of: list_edited_stages(&base.map, true), ..exact_pass };
    match run_pass(sources, request, &held_pass, hooks) {
        // The held stages may be incompatible with the new parameters. A reroll holds fewer, or reports the same error.
        Err(_) if !hooks.cancel.load(Relaxed) => Ok(None),
        result => Ok(result?.filter(|outcome| base.map.list_prefab_pins().is_subset(&outcome.map.list_prefab_pins()))),
    }
}

/// Runs the reroll `pass`, and repeats it with a stage held if that repaints the stamp or the pattern under a pin.
fn run_reroll(sources: &Arc<Sources>, request: &Request, map: &Map, pass: &mut Pass, hooks: &Hooks) -> Result<Outcome> {
    loop {
        let outcome = run_pass(sources, request, pass, hooks)?.expect("only a replay can be rejected");
        let mut stages = map.list_pinned_drawing_stages(&outcome.map);
        stages.retain(|id| !pass.hold.contains(id));
        if stages.is_empty() {
            return Ok(outcome);
        }
        pass.hold.extend(stages);
    }
}

/// Pins the authored objects and terrain, and generates around them. If that gives no valid map, the generated terrain
/// is held too.
fn reroll_base(sources: &Arc<Sources>, request: &Request, base: &StoredMap, hooks: &Hooks) -> Result<Outcome> {
    let map = &*base.map;
    let authored_edits: Vec<_> = map.edits().objects.iter().filter(|edit| !edit.deleted).collect();
    let has_pins = !authored_edits.is_empty() || !map.edits().terrain.is_empty();
    let mut pass = Pass {
        hold: map.edits().stages.clone(),
        hold_dependencies_of: list_edited_stages(map, false),
        edit_labels: collect_edit_labels(map),
        ..Pass::default()
    };
    pass.hold.extend(map.list_prefab_pins().into_iter().map(|(id, _)| id));
    if let Some(zone) = map.zones.first().filter(|_| has_pins) {
        // An edit belongs to its zone, and a new partition would ignore it.
        pass.hold.extend(zone.generated.clone());
        if authored_edits.iter().any(|edit| edit.origin.is_none()) {
            pass.hold.extend_from_slice(list_terrain_stages(map));
        }
    }
    let mut best = run_reroll(sources, request, map, &mut pass, hooks)?;
    if best.report.ok || !has_pins {
        return Ok(best);
    }
    let edited_stages = pass.hold_dependencies_of.clone();
    for stages in [list_terrain_stages(map), &edited_stages] {
        let is_locked = |id: &Arc<str>| best.report.request.locks.iter().any(|lock| **lock == **id);
        if !best.report.ok && !stages.iter().all(is_locked) {
            pass.hold.extend_from_slice(stages);
            let outcome = run_reroll(sources, request, map, &mut pass, hooks)?;
            if outcome.report.ok || !best.is_finished() {
                best = outcome;
            }
        }
    }
    Ok(best)
}

/// Returns whether `outcome` was requested to reproduce the hand-edited file `base`, but has other objects. That
/// happens if the edited object's stage is locked, or if the file has no checksums that identify the edits.
fn loses_file_edits(request: &Request, base: &StoredMap, outcome: &Outcome) -> bool {
    let before = &base.generation;
    let after = &outcome.report.request;
    let is_same_request = request.locks == base.chosen_locks()
        && (before.width, before.height, &before.parameters) == (after.width, after.height, &after.parameters);
    let is_same_template = match base.hand_edits {
        map_file::HandEdits::None => return false,
        map_file::HandEdits::Recorded => after.made_with.describe_changes_since(&before.made_with).is_none(),
        map_file::HandEdits::Unknown => base.map.has_edits() || base.map.has_same_terrain(&outcome.map),
    };
    let list_objects = |map: &Map| Vec::from_iter(map.objects_by_id().into_iter().map(Object::without_strength));
    is_same_request && is_same_template && list_objects(&base.map) != list_objects(&outcome.map)
}

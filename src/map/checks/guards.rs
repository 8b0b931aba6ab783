//! The checks that a guard protects its objects and obstructs no others.

use super::reachability::ReachabilitySearch;
use super::{Checker, Violation};
use crate::grid::{Components, Connectivity};
use crate::map::{LevelCell, Object, PortalJump, Start};
use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};

impl Checker<'_> {
    fn find_guard(&self, object: &Object) -> Option<&Object> {
        self.map.get_object(object.guard?)
    }

    /// Checks that no guarded object can be reached without entering the cells that its guard watches.
    pub(super) fn check_guard_coverage(&self) -> Vec<Violation> {
        let mut violations = Vec::new();
        for object in self.visitable.iter().filter(|object| object.guard.is_some()) {
            if self.find_guard(object).is_none_or(|guard| self.can_bypass_guard(object, guard)) {
                let message = format!("the guard of {} can be bypassed", object.label());
                violations.push(Violation::at_object(object, message));
            }
        }
        violations
    }

    /// Returns whether a path outside the range of `guard` leads from `object` to a start, or to an entrance that
    /// `guard` does not guard.
    fn can_bypass_guard(&self, object: &Object, guard: &Object) -> bool {
        crate::budget::check_interrupt();
        let topology = self.map.size.topology;
        let radius = self.map.catalogue.guard_radius() as u32;
        let is_watched = |location: LevelCell| {
            location.level == guard.level && topology.distance_in_rings(guard.cell(), location.cell) <= radius
        };
        let source = object.level_cell();
        if is_watched(source) {
            return false;
        }
        let others = self.visitable.iter().filter(|other| other.guard != object.guard).map(|other| other.level_cell());
        let targets: HashSet<LevelCell> = others.chain(self.map.starts.iter().map(Start::level_cell)).collect();
        let with_same_guard =
            self.visitable.iter().filter(|other| other.guard == object.guard && other.id != object.id);
        let jumps: Vec<PortalJump> = with_same_guard.filter_map(|portal| self.map.find_portal_jump(portal)).collect();
        let mut visited = HashSet::from([source]);
        let mut stack = vec![source];
        while let Some(current) = stack.pop() {
            if targets.contains(&current) {
                return true;
            }
            stack.extend(
                jumps.iter().filter(|jump| jump.entry == current && visited.insert(jump.exit)).map(|jump| jump.exit),
            );
            let can_continue = current == source
                || self.crossable[current.level].contains(current.cell)
                || jumps.iter().any(|jump| jump.exit == current);
            if !can_continue {
                continue;
            }
            for cell in topology.neighbours(current.cell, Connectivity::Eight) {
                let next = LevelCell { cell, ..current };
                if self.is_enterable(next.level, next.cell) && !is_watched(next) && visited.insert(next) {
                    stack.push(next);
                }
            }
        }
        false
    }

    /// Checks that every unguarded entrance and every guard can be reached outside the ranges of objects' guards.
    pub(super) fn check_unguarded_access(&self) -> Vec<Violation> {
        // A portal's guard is a link's guard, which players are meant to pass.
        let is_guarded = |object: &Object| object.leads_to.is_none() && self.find_guard(object).is_some();
        let guard_ids: BTreeSet<u32> =
            self.visitable.iter().filter(|object| is_guarded(object)).filter_map(|object| object.guard).collect();
        let Some(start) = self.map.starts.first().filter(|_| !guard_ids.is_empty()) else { return Vec::new() };
        let list_watched_cells =
            |guard: &Object| self.map.size.topology.cells_within(guard.cell(), self.map.catalogue.guard_radius());
        let mut watched = self.create_level_masks();
        for guard in guard_ids.iter().filter_map(|&id| self.map.get_object(id)) {
            list_watched_cells(guard).for_each(|cell| watched[guard.level].insert(cell));
        }
        let free_masks = self.crossable.iter().zip(&watched).map(|(crossable, watched)| crossable - watched);
        let components: Vec<Components> = free_masks.map(|free| Components::from_mask(&free)).collect();
        let search = ReachabilitySearch::run(self, &components, start.level_cell(), &[]);
        // An object that has no path even without the guards is reported by `reach` alone.
        let unguarded_components = LazyCell::new(|| Vec::from_iter(self.crossable.iter().map(Components::from_mask)));
        let unguarded_search =
            LazyCell::new(|| ReachabilitySearch::run(self, &unguarded_components, start.level_cell(), &[]));

        let mut violations = Vec::new();
        for object in &self.visitable {
            let location @ LevelCell { level, cell } = object.level_cell();
            if guard_ids.contains(&object.id) {
                let can_attack_at =
                    |cell| self.is_enterable(level, cell) && search.contains_or_adjoins(LevelCell { level, cell });
                if !list_watched_cells(object).any(can_attack_at) && unguarded_search.contains_or_adjoins(location) {
                    let message = format!("the guard {} can be reached only past another guard", object.label());
                    violations.push(Violation::at_object(object, message));
                }
                continue;
            }
            let is_accessible = is_guarded(object)
                || search.contains(location)
                || search.contains_or_adjoins(location) && !watched[level].contains(cell);
            if !is_accessible && unguarded_search.contains_or_adjoins(location) {
                let message = format!("another object's guard blocks the path to {}", object.label());
                violations.push(Violation::at_object(object, message));
            }
        }
        violations
    }
}

//! The search for the cells of one item and its symmetric copies.

use super::candidates::{Candidates, to_priority};
use super::fit::{Fit, FitContext};
use super::stencil::Requirements;
use super::{GuardPolicy, PlacementItem, PlacementRequest};
use crate::diagnostic::Result;
use crate::grid::{Cell, Connectivity, DistanceMap, Kernel, Mask, Size};
use crate::map::{LevelCell, Map, Object, Symmetry};
use crate::random::Random;
use std::collections::BTreeMap;

/// The largest difference between the walk lengths of an object and of its copy in another share, in steps.
const WALK_TOLERANCE: u32 = 1;

/// The cells that one copy may use.
pub(super) struct Region {
    pub cells: Mask,
    candidates: Candidates,
    /// The distances from the request's `walk.from`.
    pub walk_distances: Option<DistanceMap>,
}

struct ZoneFit {
    zone: usize,
    fit: Fit,
}

pub(super) struct Placer<'a, 'm> {
    pub map: &'m mut Map,
    pub request: &'a PlacementRequest<'a>,
    random: &'m mut Random,
    /// The regions by zone index. The key `None` is the request's entire area.
    pub regions: BTreeMap<Option<usize>, Region>,
    /// After a failure, this is the key of the region that had no valid cell.
    pub last_searched_zone: Option<usize>,
}

impl Map {
    /// Fills the cache of distances to the nearest object or passage. The search stops at passages, so adding an object
    /// takes time proportional to the area of its zone.
    fn cache_object_distances(&mut self, level: usize) {
        if self.levels[level].object_distances.is_some() {
            return;
        }
        let topology = self.size.topology;
        let passages = self.find_passage_cells(level);
        let mut distances = DistanceMap::new(&(&self.levels[level].walkable - &passages), Connectivity::Eight);
        let object_cells = self.objects.iter().filter(|object| object.level == level).flat_map(Object::cells);
        distances.add_sources(
            object_cells.chain(passages.cells().flat_map(|cell| topology.neighbours(cell, Connectivity::Four))),
        );
        self.levels[level].object_distances = Some(distances);
    }

    /// Returns the subset of `cells` that players can reach. If none is connected to a reserved cell yet, returns those
    /// that are connected to the largest open component of `cells`.
    fn select_reachable_cells(&mut self, level: usize, cells: &Mask) -> Mask {
        let Some(movement) = self.catalogue.get_reach_movement() else { return cells.clone() };
        let level_state = &mut self.levels[level];
        let reachable = match level_state.reachable.take() {
            Some(reachable) => reachable,
            None => movement.compute_open_cells(level_state).flood_fill(&level_state.reserved_unguarded),
        };
        let selected = cells & &reachable;
        if selected.intersects(&level_state.walkable) {
            level_state.reachable = Some(reachable);
            return selected;
        }
        let open = movement.compute_open_cells(level_state);
        cells & &open.flood_fill(&(&(cells & &open) & &level_state.walkable).find_largest_component())
    }
}

impl<'a, 'm> Placer<'a, 'm> {
    pub fn new(map: &'m mut Map, request: &'a PlacementRequest<'a>, random: &'m mut Random) -> Self {
        Self { map, request, random, regions: BTreeMap::new(), last_searched_zone: None }
    }

    pub fn get_symmetry(&self) -> Symmetry {
        if self.request.ignores_symmetry || self.map.symmetry.copy_count() == 1 {
            Symmetry::None
        } else {
            self.map.symmetry
        }
    }

    pub fn restore_rejected_cells(&mut self) {
        self.regions.values_mut().for_each(|region| region.candidates.restore_rejected());
    }

    /// Returns the ids of the pinned objects that replace `item`, if there are any.
    pub fn claim_pins(&mut self, item: &PlacementItem) -> Option<Vec<u32>> {
        let request = self.request;
        let ids = self.map.claim_pins(|map, pin, origin| {
            let contains_origin =
                |zone: usize| Some(map.zones[zone].family) == map.get_zone_family(origin.level_cell());
            pin.object.name == item.object_type.name
                && origin.level == request.level
                && pin.start == request.adds_start
                && pin.object.post.is_some() == (item.guard_policy == GuardPolicy::Required)
                && request.zone.is_none_or(contains_origin)
        })?;
        let start_pins = self.map.edits.pins.iter().filter(|pin| pin.start && ids.contains(&pin.object.id));
        for location in start_pins.map(|pin| pin.object.level_cell()).collect::<Vec<_>>() {
            self.map.add_start(location);
        }
        Some(ids)
    }

    /// Returns the cells that the request allows in `zone`. If `request.area` does not intersect the zone of a copy,
    /// that entire zone is allowed.
    pub fn compute_requested_cells(&self, zone: Option<usize>) -> Mask {
        match (self.request.area, zone.map(|zone| &self.map.zones[zone].area)) {
            (Some(area), Some(zone_area)) if area.intersects(zone_area) || zone == self.request.zone => {
                area & zone_area
            }
            (_, Some(cells)) | (Some(cells), None) => cells.clone(),
            (None, None) => Mask::full(self.map.size),
        }
    }

    /// Creates the region of `zone`, unless it exists.
    pub fn prepare_region(&mut self, zone: Option<usize>) {
        let request = self.request;
        self.map.cache_object_distances(request.level);
        if self.regions.contains_key(&zone) {
            return;
        }
        let mut cells = self.compute_requested_cells(zone);
        if !request.allows_unreachable {
            cells = self.map.select_reachable_cells(request.level, &cells);
        }
        let level_state = &self.map.levels[request.level];
        let mut candidate_cells = &(&cells & &level_state.walkable) - &level_state.occupied;
        let mut walk_distances = None;
        if let Some(walk) = &request.walk {
            let area = zone.map_or(&level_state.walkable, |zone| &self.map.zones[zone].area);
            // A source such as a passage may be just outside the zone.
            let sources = &area.dilated(Kernel::Round(2)) & walk.from;
            let open = &(&(area & &level_state.walkable) - &level_state.blocked) - &level_state.dead_ends;
            let distances = DistanceMap::from_sources(&sources, &open, Connectivity::Four);
            let range = walk.min as f32..=walk.max as f32;
            candidate_cells = &candidate_cells & &distances.to_field().select_cells(|steps| range.contains(&steps));
            walk_distances = Some(distances);
        }
        let seed = self.random.next_u64();
        let candidates = match request.preference {
            Some(field) => Candidates::new(&candidate_cells, seed, |cell| to_priority(field.get_value(cell)), None),
            None => {
                let get_image_distance = create_image_distance_function(self.map.size, self.get_symmetry());
                let get_priority = |cell| get_image_distance(cell).saturating_add(1);
                Candidates::new(&candidate_cells, seed, get_priority, level_state.object_distances.as_ref())
            }
        };
        self.regions.insert(zone, Region { cells, candidates, walk_distances });
    }

    /// Returns the best fit in the region of `zone`, followed by its symmetric copies.
    fn find_fits(
        &mut self,
        zone: Option<usize>,
        requirements: &Requirements,
        accepts_walk_length: &dyn Fn(u32) -> bool,
    ) -> Option<Vec<Fit>> {
        self.prepare_region(zone);
        let symmetry = self.get_symmetry();
        let request = self.request;
        let level_state = &self.map.levels[request.level];
        let Region { cells, candidates, walk_distances } = self.regions.get_mut(&zone)?;
        let walk_distances = walk_distances.as_ref();
        let get_clearance = &create_clearance_function(self.map, request.level, symmetry);
        let context =
            FitContext { level_state, area: cells, walk_distances, accepts_walk_length, get_clearance, request };
        if walk_distances.is_some() {
            candidates.restore_rejected();
        }
        let first_rotation = self.random.next_below(requirements.topology.rotation_count());
        let (min_priority, object_distances) = match request.preference {
            Some(_) => (0, None),
            None => (request.spacing + 1, level_state.object_distances.as_ref()),
        };
        let fits = candidates.find_map(min_priority, object_distances, |cell| {
            // The walk length is the cheapest test, so it comes first.
            if let Some(distances) = walk_distances
                && !accepts_walk_length(distances.get_distance(cell)? / 2)
            {
                return None;
            }
            let fit = context.find_fit(requirements, cell, first_rotation).ok()?;
            fit.list_images(symmetry.group(), requirements, level_state)
        });
        self.last_searched_zone = zone;
        fits
    }

    /// Returns the best fit in `zone` whose walk length is within `WALK_TOLERANCE` of `walk_length`.
    fn find_matching_fit(&mut self, zone: usize, requirements: &Requirements, walk_length: u32) -> Option<Fit> {
        self.find_fits(Some(zone), requirements, &|length| length.abs_diff(walk_length) <= WALK_TOLERANCE)?.pop()
    }

    /// Places `item` and its copies, and returns their ids. If any copy does not fit, places none and returns `None`.
    pub fn place_with_copies(&mut self, item: &PlacementItem, requirements: &Requirements) -> Result<Option<Vec<u32>>> {
        let mut ids = Vec::new();
        let level = self.request.level;
        let symmetry = self.get_symmetry();
        if !matches!(symmetry, Symmetry::Shares(_)) {
            let Some(fits) = self.find_fits(self.request.zone, requirements, &|_| true) else { return Ok(None) };
            fits.into_iter().try_for_each(|fit| self.add_copy(item, fit, &mut ids))?;
            return Ok(Some(ids));
        }
        let Some(zone_fits) = self.find_share_fits(requirements) else { return Ok(None) };
        let checkpoint = self.map.create_checkpoint();
        let walk_length = zone_fits[0].fit.walk_length;
        for ZoneFit { zone, mut fit } in zone_fits {
            // In a shared zone, the previous copy has just taken these cells.
            let is_valid = fit.revalidate(requirements, &self.map.levels[level])
                && create_clearance_function(self.map, level, symmetry)(fit.cell) >= self.request.spacing;
            let fit = if is_valid { Some(fit) } else { self.find_matching_fit(zone, requirements, walk_length) };
            let Some(fit) = fit else {
                self.map.rollback(checkpoint);
                self.regions.clear();
                return Ok(None);
            };
            self.add_copy(item, fit, &mut ids)?;
        }
        Ok(Some(ids))
    }

    /// Returns a fit in one zone and in each copy of that zone.
    fn find_share_fits(&mut self, requirements: &Requirements) -> Option<Vec<ZoneFit>> {
        let mut unmatched_lengths = Vec::new();
        loop {
            let failed_copy_zone = self.last_searched_zone;
            let fits = self.find_fits(self.request.zone, requirements, &|length| !unmatched_lengths.contains(&length));
            let Some(fit) = fits.and_then(|mut fits| fits.pop()) else {
                if !unmatched_lengths.is_empty() {
                    self.last_searched_zone = failed_copy_zone;
                }
                return None;
            };
            let zone = self.map.find_zone(self.request.level, fit.cell)?.id - 1;
            let walk_length = fit.walk_length;
            let copy_zones = self.map.list_zone_copies(zone).into_iter().skip(1);
            let copies = copy_zones
                .map(|zone| Some(ZoneFit { zone, fit: self.find_matching_fit(zone, requirements, walk_length)? }));
            match std::iter::once(Some(ZoneFit { zone, fit })).chain(copies).collect() {
                None if self.request.walk.is_some() => unmatched_lengths.push(walk_length),
                zone_fits => return zone_fits,
            }
        }
    }

    /// Adds one copy of `item` at `fit`, and appends its ids to `ids`, which holds those of the previous copies.
    fn add_copy(&mut self, item: &PlacementItem, fit: Fit, ids: &mut Vec<u32>) -> Result<()> {
        let level = self.request.level;
        let size = self.map.size;
        let first_index = ids.len();
        let companions = item.companions.iter().map(|(object_type, data)| (*object_type, data));
        let members = std::iter::once((item.object_type, &item.data)).chain(companions);
        let cells = std::iter::once(fit.cell).chain(fit.companion_cells);
        for (index, ((object_type, data), cell)) in members.zip(cells).enumerate() {
            let mut object = Object {
                post: fit.post.map(|post| post.cell),
                copy_of: (first_index > 0).then(|| ids[index]),
                ..object_type.resolve_reflection(object_type.instantiate_at_entrance(level, cell, fit.orientation))?
            };
            object.data.extend(data.clone());
            if self.request.adds_start && index == 0 {
                object.data.insert("player".into(), self.map.add_start(LevelCell { level, cell }).into());
            }
            ids.push(self.map.add_object(object)?);
        }
        self.map.reserve_for_object(ids[first_index], level, Mask::from_cells(size, fit.approach), true);
        self.map.reserve_for_object(ids[first_index], level, Mask::from_cells(size, fit.walk_path), false);
        Ok(())
    }
}

/// Returns a function that gives the distance, in half steps, from a cell to its nearest image, or else `u32::MAX`.
fn create_image_distance_function(size: Size, symmetry: Symmetry) -> impl Fn(Cell) -> u32 {
    let transforms = symmetry.group().transforms();
    // A cell's nearest image under a rotation group is that under the smallest rotation.
    let transforms =
        &transforms[1..if symmetry.group().has_reflection() { transforms.len() } else { transforms.len().min(2) }];
    #[inline(always)]
    move |cell| {
        let images = transforms.iter().map(|&transform| size.transform_cell(cell, transform));
        images.fold(u32::MAX, |min, image| min.min(size.topology.distance_in_half_steps(cell, image)))
    }
}

/// Returns a function that gives a cell's clearance: its distance, in half steps, from the nearest object or from its
/// nearest image if that is nearer.
pub(super) fn create_clearance_function(map: &Map, level: usize, symmetry: Symmetry) -> impl Fn(Cell) -> u32 + '_ {
    let distances = map.levels[level].object_distances.as_ref();
    let get_image_distance = create_image_distance_function(map.size, symmetry);
    move |cell| {
        distances.and_then(|distances| distances.get_distance(cell)).unwrap_or(u32::MAX).min(get_image_distance(cell))
    }
}

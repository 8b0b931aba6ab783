//! Compares placement and obstacles with naive searches, on terrain with many narrow corridors.

use super::{GuardPolicy, PlacementItem, PlacementRequest};
use crate::grid::tests::symmetry::list_symmetric_grids;
use crate::grid::{Cell, Components, Connectivity, DistanceMap, Mask, Rule, Size, SymmetryGroup, Topology, Transform};
use crate::map::checks::run_checks;
use crate::map::{Catalogue, Data, Footprint, LevelCell, Map, Object, ObjectType, Symmetry, Tile, VOID};
use crate::random::Random;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::BTreeSet;
use std::sync::Arc;

const ENCLOSED_SHAPE: &str = "#.#/#E#/###";
const SHAPES: [&str; 7] = ["E", "#E#/###/###", "#E/##", "##/#.", "###./###E/####", "#", ENCLOSED_SHAPE];
const FLOOR: u8 = 1;
const SQUARE_SIZE: Size = Size::new(48, 48);

/// Returns an unpainted map whose object types are named after `SHAPES`.
fn create_map(size: Size, symmetry: Symmetry, guard_radius: i64) -> Map {
    let tiles: Vec<Tile> = serde_json::from_str(r#"[{"name": "floor", "walkable": true}]"#).unwrap();
    let create_object_type = |shape: &str| ObjectType {
        name: shape.into(),
        kind: "prop".into(),
        footprint: Footprint::parse(shape, None, size.topology).unwrap(),
        passable: false,
        rotates: true,
        reflects: true,
        icon: None,
        color: None,
        label: None,
        data: Data::new(),
    };
    let mut catalogue = Catalogue::new(tiles, SHAPES.map(create_object_type).into()).unwrap();
    catalogue.set_guard_radius(guard_radius).unwrap();
    let mut map = Map::new(size, 1, symmetry, Arc::new(catalogue), vec!["objects".into()]).unwrap();
    map.begin_stage(0);
    map
}

fn create_cave_map(size: Size, group: SymmetryGroup, guard_radius: i64, random: &mut Random) -> Map {
    let symmetry = if group == SymmetryGroup::Trivial { Symmetry::None } else { Symmetry::Exact(group) };
    let mut map = create_map(size, symmetry, guard_radius);
    let floor = Mask::full(map.size).sample_cells(0.6, group, random).run_automaton(Rule::MAJORITY, 2, false);
    map.paint_cells(0, floor.find_largest_component().with_symmetric_copies(group), FLOOR);
    map
}

fn create_open_map(guard_radius: i64) -> Map {
    let mut map = create_map(SQUARE_SIZE, Symmetry::None, guard_radius);
    map.paint_cells(0, Mask::full(map.size), FLOOR);
    map
}

fn create_item<'a>(catalogue: &'a Catalogue, shape: &str, is_guarded: bool) -> PlacementItem<'a> {
    PlacementItem {
        object_type: catalogue.get_object_type(shape).unwrap(),
        data: Data::new(),
        guard_policy: if is_guarded { GuardPolicy::Required } else { GuardPolicy::Never },
        companions: Vec::new(),
    }
}

fn create_strict_request(items: Vec<PlacementItem>) -> PlacementRequest {
    PlacementRequest { min_count: items.len(), items, ..PlacementRequest::default() }
}

/// Returns the cells that share an edge with `cell`, by their distance in the drawn plane.
fn list_neighbours(topology: Topology, cell: Cell) -> Vec<Cell> {
    let [x, y] = topology.cell_centre(cell);
    let is_adjacent = |&other: &Cell| {
        let [other_x, other_y] = topology.cell_centre(other);
        ((x - other_x) * (x - other_x) + (y - other_y) * (y - other_y) - 1.0).abs() < 1e-6
    };
    Topology::Square.cells_within(cell, 1).filter(is_adjacent).collect()
}

fn flood_fill(topology: Topology, source: Cell, open: &BTreeSet<Cell>) -> BTreeSet<Cell> {
    let mut visited = BTreeSet::from([source]);
    let mut stack = vec![source];
    while let Some(cell) = stack.pop() {
        let neighbours = list_neighbours(topology, cell).into_iter();
        stack.extend(neighbours.filter(|neighbour| open.contains(neighbour) && visited.insert(*neighbour)));
    }
    visited
}

fn is_adjacent_to(topology: Topology, cell: Cell, cells: &BTreeSet<Cell>) -> bool {
    list_neighbours(topology, cell).iter().any(|neighbour| cells.contains(neighbour))
}

/// Fills a cave with objects and obstacles, and asserts that nothing overlaps and everything can be reached.
fn assert_filled_map_is_connected(
    seed: u64,
    (group, size): (SymmetryGroup, Size),
    guard_radius: i64,
) -> Result<(), TestCaseError> {
    let topology = size.topology;
    let mut random = Random::new(seed);
    let mut map = create_cave_map(size, group, guard_radius, &mut random);
    let catalogue = map.catalogue.clone();
    prop_assume!(Components::from_mask(&map.levels()[0].walkable).count() == 1);
    for _ in 0..3 {
        let create_random_item =
            |_| create_item(&catalogue, SHAPES[random.next_below(SHAPES.len())], random.next_below(3) == 0);
        let items = (0..40).map(create_random_item).collect();
        map.place_objects(&PlacementRequest { items, ..PlacementRequest::default() }, &mut random).unwrap();
        let obstacles = map.find_closable_cells(0, &Mask::full(map.size).sample_cells(0.2, group, &mut random));
        map.paint_cells(0, obstacles, VOID);
    }

    let objects = map.objects();
    prop_assert!(objects.len() > 10 && objects.len().is_multiple_of(group.order()));
    let mut open: BTreeSet<Cell> = map.levels()[0].walkable.cells().collect();
    let list_used_cells =
        |object: &Object| [object.blocks.clone(), object.entrance.into_iter().chain(object.post).collect()].concat();
    let used_cells: Vec<Cell> = objects.iter().flat_map(list_used_cells).collect();
    prop_assert!(used_cells.iter().all(|cell| open.contains(cell)));
    prop_assert_eq!(BTreeSet::from_iter(&used_cells).len(), used_cells.len());
    let open_mask = map.levels()[0].compute_open_cells();
    prop_assert_eq!(&open_mask.with_symmetric_copies(group), &open_mask);
    for cell in objects.iter().flat_map(|object| object.blocks.iter().copied().chain(object.dead_end())) {
        open.remove(&cell);
    }

    let list_watched_cells = |post: Cell| topology.cells_within(post, catalogue.guard_radius());
    let mut free = open.clone();
    for object in objects {
        if let Some(post) = object.post {
            for cell in list_watched_cells(post).chain(object.entrance) {
                free.remove(&cell);
            }
        }
    }
    let source = *free.first().unwrap();
    prop_assert_eq!(&flood_fill(topology, source, &free), &free);
    let reachable_after_fights = flood_fill(topology, source, &open);
    for object in objects {
        let Some(entrance) = object.entrance else { continue };
        let Some(post) = object.post else {
            prop_assert!(is_adjacent_to(topology, entrance, &free), "{}", object.label());
            continue;
        };
        prop_assert!(is_adjacent_to(topology, entrance, &reachable_after_fights), "{}", object.label());
        prop_assert!(
            list_watched_cells(post).any(|cell| open.contains(&cell) && is_adjacent_to(topology, cell, &free))
        );
        prop_assert!(list_neighbours(topology, post).contains(&entrance));
    }

    let posted_ids: Vec<u32> = objects.iter().filter(|object| object.post.is_some()).map(|object| object.id).collect();
    for id in posted_ids {
        map.guard_object(id, catalogue.get_object_type("E").unwrap(), Data::new()).unwrap();
    }
    map.add_start(LevelCell { level: 0, cell: source });
    prop_assert_eq!(list_failed_checks(&map), [""; 0]);
    Ok(())
}

fn list_failed_checks(map: &Map) -> Vec<&'static str> {
    run_checks(map).into_iter().filter(|(_, violations)| !violations.is_empty()).map(|(id, _)| id).collect()
}

fn any_symmetric_grid() -> impl Strategy<Value = (SymmetryGroup, Size)> {
    prop::sample::select([list_symmetric_grids(48, 48), list_symmetric_grids(51, 49)].concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn filled_map_stays_connected(seed: u64, grid in any_symmetric_grid()) {
        assert_filled_map_is_connected(seed, grid, 1)?;
    }

    #[test]
    fn filled_map_stays_connected_with_other_guard_radii(seed: u64, grid in any_symmetric_grid()) {
        for guard_radius in [0, 2, 3] {
            assert_filled_map_is_connected(seed, grid, guard_radius)?;
        }
    }

    #[test]
    fn places_each_object_farthest_from_earlier_objects(seed: u64, topology in prop::sample::select(&Topology::ALL)) {
        let mut random = Random::new(seed);
        let mut map = create_cave_map(SQUARE_SIZE.with_topology(topology), SymmetryGroup::Trivial, 1, &mut random);
        let catalogue = map.catalogue.clone();
        let floor = map.levels()[0].walkable.clone();
        map.place_objects(&create_strict_request(vec![create_item(&catalogue, "E", false); 12]), &mut random).unwrap();
        for index in 1..12 {
            let earlier_cells = Mask::from_cells(map.size, map.objects()[..index].iter().map(Object::cell));
            let distances = DistanceMap::from_sources(&earlier_cells, &floor, Connectivity::Eight);
            let max_distance = floor.cells().filter_map(|cell| distances.get_distance(cell)).max();
            prop_assert_eq!(distances.get_distance(map.objects()[index].cell()), max_distance);
        }
    }
}

#[test]
fn post_added_later_watches_its_square_and_reserves_an_approach_outside_it() {
    for guard_radius in 0..=3 {
        let mut map = create_open_map(guard_radius.into());
        let catalogue = map.catalogue.clone();
        let object =
            catalogue.get_object_type(ENCLOSED_SHAPE).unwrap().instantiate(0, Cell::new(20, 20), Transform::IDENTITY);
        let id = map.put_object(object).unwrap();
        map.guard_object(id, catalogue.get_object_type("E").unwrap(), Data::new()).unwrap();
        map.add_start(LevelCell { level: 0, cell: Cell::new(0, 0) });

        let level_state = &map.levels()[0];
        let approach = Cell::new(20, 18 - guard_radius);
        assert_eq!(map.get_object(id).unwrap().post, Some(Cell::new(20, 19)));
        assert!(level_state.reserved_unguarded.contains(approach) && !level_state.watched.contains(approach));
        assert!(level_state.watched.contains(approach + Cell::new(0, 1)));
        assert_eq!(list_failed_checks(&map), [""; 0]);
    }
}

#[test]
fn guarded_check_uses_the_guard_radius() {
    for (guard_radius, expected) in [(1, vec!["guarded"]), (2, vec![])] {
        let mut map = create_open_map(guard_radius);
        let object_type = map.catalogue.get_object_type("E").unwrap().clone();
        let guard = map.put_object(object_type.instantiate(0, Cell::new(20, 20), Transform::IDENTITY)).unwrap();
        map.put_object(Object {
            guard: Some(guard),
            ..object_type.instantiate(0, Cell::new(22, 20), Transform::IDENTITY)
        })
        .unwrap();
        map.add_start(LevelCell { level: 0, cell: Cell::new(0, 0) });
        assert_eq!(list_failed_checks(&map), expected);
    }
}

#[test]
fn hoard_is_inside_the_guard_square() {
    for guard_radius in 1..=3 {
        let mut map = create_open_map(guard_radius);
        let catalogue = map.catalogue.clone();
        let item = create_item(&catalogue, "E", true);
        let hoard = PlacementItem { companions: vec![(item.object_type, Data::new()); 4], ..item };
        let ids = map.place_objects(&create_strict_request(vec![hoard; 5]), &mut Random::new(1)).unwrap();
        assert_eq!(ids.len(), 25);
        for object in map.objects() {
            assert!(catalogue.get_guard_square(object.post.unwrap()).contains(object.cell()));
        }
    }
}

#[test]
fn guard_radius_zero_requires_an_enclosed_entrance() {
    let mut map = create_open_map(0);
    let catalogue = map.catalogue.clone();
    let mut place_guarded = |shape: &str| {
        map.place_objects(&create_strict_request(vec![create_item(&catalogue, shape, true)]), &mut Random::new(1))
    };
    assert!(place_guarded("E").unwrap_err().hint.unwrap().contains("`guard_radius = 0`"));
    assert_eq!(place_guarded(ENCLOSED_SHAPE).unwrap().len(), 1);
}

#[test]
fn rejects_guard_radius_out_of_range() {
    for guard_radius in [-1, 4, (1 << 32) + 1] {
        let error = Catalogue::new(Vec::new(), Vec::new()).unwrap().set_guard_radius(guard_radius).unwrap_err();
        assert_eq!(error.message, format!("`guard_radius` must be an integer from 0 to 3, got {guard_radius}"));
    }
}

/// Paints, places, moves and removes at random.
fn apply_random_operations(map: &mut Map, random: &mut Random) {
    let catalogue = map.catalogue.clone();
    for _ in 0..random.next_below(8) {
        let center = map.size.rect().cell_at(random.next_below(map.size.area()));
        let area =
            Mask::from_rect(map.size, crate::grid::Rect::from_cell(center).expanded(random.next_below(20) as i32));
        let id = map.objects().get(random.next_below(map.objects().len().max(1))).map(|object| object.id);
        match (random.next_below(6), id) {
            (0, _) => map.paint_cells(0, area, [FLOOR, VOID][random.next_below(2)]),
            (1, _) => map.reserve_cells(0, area, true),
            (2, Some(id)) => map.remove_objects(&[id]),
            (3, Some(id)) => drop(map.relocate_object(id, Cell::new(2, 0))),
            _ => {
                let items = vec![create_item(&catalogue, SHAPES[random.next_below(3)], random.next_below(2) == 0)];
                map.place_objects(&PlacementRequest { items, ..PlacementRequest::default() }, random).unwrap();
            }
        }
    }
}

#[test]
fn a_rollback_restores_the_levels_and_the_index() {
    let describe_map = |map: &Map| {
        let level = map.levels()[0].clone();
        let masks = [level.walkable, level.blocked, level.dead_ends, level.entrances, level.watched, level.occupied];
        let indices = Vec::from_iter(map.objects().iter().map(|object| map.index_by_id[&object.id]));
        (level.terrain, masks, level.reserved_unguarded, indices, map.index_by_id.len())
    };
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let mut map = create_cave_map(Size::new(90, 40), SymmetryGroup::Trivial, 1, random);
        apply_random_operations(&mut map, random);
        let expected = describe_map(&map);
        let checkpoint = map.create_checkpoint();
        apply_random_operations(&mut map, random);
        map.rollback(checkpoint);
        assert!(describe_map(&map) == expected, "seed {seed}");
    }
}

#[test]
fn each_object_is_farthest_from_the_earlier_ones() {
    let mut map = create_open_map(1);
    let catalogue = map.catalogue.clone();
    let request = create_strict_request(vec![create_item(&catalogue, "E", false); 60]);
    map.place_objects(&request, &mut Random::new(1)).unwrap();
    let cells = Vec::from_iter(map.objects().iter().map(Object::cell));
    for count in 1..cells.len() {
        let get_clearance = |cell: Cell| cells[..count].iter().map(|&other| cell.distance_in_half_steps(other)).min();
        assert_eq!(get_clearance(cells[count]), SQUARE_SIZE.rect().cells().flat_map(get_clearance).max());
    }
}

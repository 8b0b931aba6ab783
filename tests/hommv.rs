//! The documented guarantees of the Heroes V template. Exit status 0 implies that all hard checks pass.

use crate::common::{ScratchDirectory, as_list};
use serde_json::{Value, json};
use std::collections::{BTreeSet, VecDeque};

fn filter_objects<'a>(map: &'a Value, name: &'a str) -> impl Iterator<Item = &'a Value> {
    as_list(&map["objects"]).iter().filter(move |object| object["type"] == name || object["kind"] == name)
}

fn read_metric(scratch: &ScratchDirectory, name: &str) -> Value {
    scratch.read_json("a.report.json")["metrics"][name].take()
}

fn get_tile_name<'a>(map: &'a Value, cell: &Value) -> &'a Value {
    let [x, y] = [0, 1].map(|axis| cell[axis].as_u64().unwrap() as usize);
    &map["tiles"][map["levels"][0]["terrain"][y][x].as_u64().unwrap() as usize]["name"]
}

#[test]
fn every_start_zone_has_required_objects() {
    let scratch = ScratchDirectory::new();
    let richness = ["very_poor", "poor", "normal", "rich", "very_rich"];
    for (seed, (players, size)) in
        [(2, 72), (3, 72), (4, 72), (5, 110), (6, 150), (7, 136), (8, 96), (2, 216), (4, 177), (8, 260)]
            .into_iter()
            .enumerate()
    {
        let fairness = if players == 4 { "mirror" } else { ["basic", "advanced", "expert"][seed % 3] };
        let flags = format!(
            "--seed {seed} --size {size} --set players={players} --set fairness={fairness} --set richness={}",
            richness[seed % 5]
        );
        let map = scratch.generate_map("a", &format!("hommv {flags}"));
        let start_zone_ids: Vec<&Value> =
            as_list(&map["zones"]).iter().filter(|zone| zone["player"].is_u64()).map(|zone| &zone["id"]).collect();
        assert_eq!((start_zone_ids.len(), as_list(&map["starts"]).len()), (players, players));
        for name in ["town", "sawmill", "ore_pit", "windmill", "dolmen", "gold", "ore", "wood"] {
            assert!(
                start_zone_ids
                    .iter()
                    .all(|&zone_id| filter_objects(&map, name).any(|object| object["zone"] == *zone_id)),
                "{name} with {flags}"
            );
        }
        assert!(
            as_list(&map["links"]).iter().all(|link| link["kind"] == "border" && link["guard"].is_u64()),
            "{flags}"
        );
        assert!(
            filter_objects(&map, "mine").chain(filter_objects(&map, "artifact")).all(|object| object["guard"].is_u64()),
            "{flags}"
        );
        assert!(filter_objects(&map, "town").all(|town| as_list(&town["blocks"]).len() == 88));
        assert_eq!(as_list(&read_metric(&scratch, "walk_to_enemy")).len(), players);
    }
}

#[test]
fn zone_count_and_distance_grow_with_size_but_max_guard_does_not() {
    struct Measurements {
        zone_count: usize,
        border_count: u64,
        max_guard_strength: f64,
    }
    let scratch = ScratchDirectory::new();
    let measure_map = |size: u32| {
        let map = scratch.generate_map("a", &format!("hommv --seed 1 --size {size}"));
        let mine_types: BTreeSet<String> = filter_objects(&map, "mine").map(|mine| mine["type"].to_string()).collect();
        assert!(size < 136 || mine_types.len() >= 7, "{mine_types:?}");
        Measurements {
            zone_count: as_list(&map["zones"]).len(),
            border_count: read_metric(&scratch, "borders_between_homes").as_u64().unwrap(),
            max_guard_strength: read_metric(&scratch, "biggest_guard").as_f64().unwrap(),
        }
    };
    let [small, medium, large] = [72, 176, 400].map(measure_map);
    assert!(small.zone_count < medium.zone_count && medium.zone_count < large.zone_count);
    assert!(3 <= small.border_count);
    assert!(small.border_count < medium.border_count && medium.border_count < large.border_count);
    assert!([small, medium, large].iter().all(|map| (map.max_guard_strength / 50_000.0 - 1.0).abs() < 0.15));
}

#[test]
fn richness_and_monsters_are_monotonic_and_preserve_terrain() {
    let scratch = ScratchDirectory::new();
    // The metrics are summed over three seeds, because on one map a single relic can outweigh the increase.
    let baselines =
        [1, 2, 3].map(|seed| (seed, scratch.generate_map("a", &format!("hommv --seed {seed}"))["levels"].take()));
    let assert_increasing = |key: &str, values: &[&str], measure: &dyn Fn() -> f64| {
        let measure_value = |value: &str, (seed, levels): &(i32, Value)| {
            assert!(
                scratch.generate_map("a", &format!("hommv --seed {seed} --set {key}={value}"))["levels"] == *levels
            );
            measure()
        };
        let totals: Vec<f64> =
            values.iter().map(|value| baselines.iter().map(|baseline| measure_value(value, baseline)).sum()).collect();
        assert!(totals.windows(2).all(|pair| pair[1] > 1.1 * pair[0]), "{key}: {totals:?}");
    };
    assert_increasing("richness", &["very_poor", "poor", "normal", "rich", "very_rich"], &|| {
        read_metric(&scratch, "wealth")[0].as_f64().unwrap()
    });
    let monsters = ["weak", "normal", "strong", "very_strong", "hairy", "5.5", "extra_hairy", "OMFG"];
    assert_increasing("monsters", &monsters, &|| read_metric(&scratch, "biggest_guard").as_f64().unwrap());
    let count_start_zone_mines = |richness: &str| {
        filter_objects(&scratch.generate_map("a", &format!("hommv --seed 2 --set richness={richness}")), "mine")
            .filter(|mine| mine["zone"] == 1)
            .count()
    };
    assert_eq!([count_start_zone_mines("very_poor"), count_start_zone_mines("very_rich")], [2, 4]);
}

#[test]
fn players_choose_terrain_town_and_teams() {
    let flags = "--set players=4 --set teams=2 --set terrain1=lava --set town2=dungeon --set terrain3=grass --set town3=inferno";
    let map = ScratchDirectory::new().generate_map("a", &format!("hommv --seed 3 {flags}"));
    let find_town = |player: u32| filter_objects(&map, "town").find(|town| town["player"] == player).unwrap();
    assert_eq!([1, 2, 3].map(|player| get_tile_name(&map, &find_town(player)["at"])), ["lava", "dirt", "grass"]);
    assert!(["inferno", "necropolis"].iter().any(|faction| find_town(1)["faction"] == *faction));
    assert_eq!([2, 3].map(|player| &find_town(player)["faction"]), ["dungeon", "inferno"]);
    assert_eq!(as_list(&map["starts"]).iter().map(|start| &start["team"]).collect::<Vec<_>>(), [1, 1, 2, 2]);
}

#[test]
fn roads_connect_all_towns() {
    const SIZE: i64 = 176;
    let scratch = ScratchDirectory::new();
    let map = scratch.generate_map("a", &format!("hommv --seed 4 --size {SIZE} --set players=3"));
    let entrances: Vec<[i64; 2]> =
        filter_objects(&map, "town").map(|town| serde_json::from_value(town["entrance"].clone()).unwrap()).collect();
    assert!(entrances.len() > 3);
    let mut visited = BTreeSet::new();
    let mut frontier = vec![entrances[0]];
    while let Some(cell @ [x, y]) = frontier.pop() {
        let is_on_map = (0..SIZE).contains(&x) && (0..SIZE).contains(&y);
        if is_on_map && get_tile_name(&map, &json!(cell)) == "road" && visited.insert(cell) {
            frontier.extend([[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]]);
        }
    }
    assert!(entrances.iter().all(|entrance| visited.contains(entrance)));
    let map_without_roads = scratch.generate_map("a", "hommv --seed 4 --set roads=off");
    assert!(
        filter_objects(&map_without_roads, "town")
            .all(|town| get_tile_name(&map_without_roads, &town["entrance"]) != "road")
    );
}

#[test]
fn garrisons_have_multiple_stacks() {
    let map = ScratchDirectory::new().generate_map("a", "hommv --seed 5 --set garrisons=true");
    assert_eq!(filter_objects(&map, "garrison").count(), as_list(&map["links"]).len());
    assert!(
        filter_objects(&map, "garrison")
            .all(|garrison| garrison["passable"] == true && as_list(&garrison["army"]).len() > 1)
    );
}

#[test]
fn rerolling_loot_or_guards_preserves_terrain() {
    let scratch = ScratchDirectory::new();
    let base = scratch.generate_map("base", "hommv --seed 6");
    let list_stage_objects = |map: &Value, stage: &str| -> Vec<Value> {
        as_list(&map["objects"])
            .iter()
            .filter(|object| object["generated"] == stage)
            .map(|object| json!([object["id"], object["type"], object["at"]]))
            .collect()
    };
    for (locks, is_loot_locked) in [("scenery", false), ("loot", true)] {
        let map =
            scratch.generate_map("a", &format!("hommv --seed 7 --base base.json --lock terrain,towns,scenery,{locks}"));
        assert!(
            map["levels"] == base["levels"] && list_stage_objects(&map, "towns") == list_stage_objects(&base, "towns")
        );
        assert_eq!(
            (
                list_stage_objects(&map, "loot") == list_stage_objects(&base, "loot"),
                list_stage_objects(&map, "guards") == list_stage_objects(&base, "guards")
            ),
            (is_loot_locked, false)
        );
    }
    scratch
        .run_rmg("run hommv --base base.json --lock terrain --set players=3")
        .assert_error(&["another number of players"]);
}

#[test]
fn rejects_infeasible_requests_and_names_valid_values() {
    let scratch = ScratchDirectory::new();
    scratch.run_rmg("run hommv --size 72 --set players=8").assert_error(&["minimum size is 96"]);
    scratch.run_rmg("run hommv --size 71").assert_error(&["from 72 to 1024"]);
    scratch.run_rmg("run hommv --set players=3 --set fairness=mirror").assert_error(&["2 or 4 players"]);
    scratch.run_rmg("run hommv --set players=4 --set fairness=mirror --width 150").assert_error(&["square"]);
    scratch.run_rmg("run hommv --set players=5 --set teams=2").assert_error(&["5 players", "2 opposing teams"]);
}

#[test]
fn generates_narrow_map_with_many_players() {
    let scratch = ScratchDirectory::new();
    scratch
        .run_rmg("run hommv --width 216 --height 72 --set players=8 --seed 1 --count 10 --attempts 1 --no-picture")
        .assert_success();
}

/// Returns the length in orthogonal steps of the shortest path from `start` to the entrance of a neutral town.
fn measure_town_walk(map: &Value, start: &Value) -> u32 {
    let parse_cell = |cell: &Value| -> [i64; 2] { serde_json::from_value(cell.clone()).unwrap() };
    let buildings = as_list(&map["objects"]).iter().filter(|object| !as_list(&object["blocks"]).is_empty());
    let mut closed: BTreeSet<[i64; 2]> = buildings
        .flat_map(|object| as_list(&object["blocks"]).iter().chain([&object["entrance"]]))
        .map(parse_cell)
        .collect();
    let neutral_towns = filter_objects(map, "town").filter(|town| town["player"].is_null());
    let targets: BTreeSet<[i64; 2]> = neutral_towns.map(|town| parse_cell(&town["entrance"])).collect();
    let mut queue = VecDeque::from([(parse_cell(&start["at"]), 0)]);
    loop {
        let ([x, y], length) = queue.pop_front().unwrap();
        for cell @ [x, y] in [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]] {
            let tile = map["levels"][0]["terrain"][y as usize][x as usize].as_u64();
            if targets.contains(&cell) {
                return length + 1;
            } else if tile.is_some_and(|tile| map["tiles"][tile as usize]["walkable"] == true) && closed.insert(cell) {
                queue.push_back((cell, length + 1));
            }
        }
    }
}

#[test]
fn walks_to_the_nearest_neutral_town_are_within_ten_percent() {
    let scratch = ScratchDirectory::new();
    for seed in 1..=3 {
        let map = scratch.generate_map("a", &format!("hommv --seed {seed} --size 176 --set players=4"));
        let lengths = Vec::from_iter(as_list(&map["starts"]).iter().map(|start| measure_town_walk(&map, start)));
        let [min, max] = [lengths.iter().min(), lengths.iter().max()].map(|length| *length.unwrap());
        assert!(max - min <= 2.max(max / 10), "{lengths:?}");
        assert_eq!(read_metric(&scratch, "walk_to_town"), json!(lengths));
    }
}

#[test]
fn each_layout_links_the_shares_in_its_own_way() {
    let scratch = ScratchDirectory::new();
    for (layout, has_core) in [("star", true), ("wheel", true), ("ring", false), ("lanes", false), ("grid", false)] {
        let map =
            scratch.generate_map("a", &format!("hommv --seed 1 --set players=4 --set layout={layout} --until layout"));
        let zones = as_list(&map["zones"]);
        let get_ends = |link: &Value| ["a", "b"].map(|end| &zones[link[end].as_u64().unwrap() as usize - 1]);
        let is_between_shares =
            |[a, b]: &[&Value; 2]| a["share"] != b["share"] && a["name"] != "core" && b["name"] != "core";
        let links = Vec::from_iter(as_list(&map["links"]).iter().map(get_ends).filter(is_between_shares));
        assert_eq!(zones.iter().any(|zone| zone["name"] == "core"), has_core, "{layout}");
        match layout {
            "star" => assert!(links.is_empty()),
            "ring" => assert_eq!(links.len(), 4),
            "lanes" => assert!(links.len() == 4 && links.iter().all(|[a, b]| a["family"] == b["family"])),
            _ => assert!(links.len() >= 4, "{layout}"),
        }
    }
}

#[test]
fn allies_of_the_lanes_layout_have_weak_guards_between_them() {
    let map =
        ScratchDirectory::new().generate_map("a", "hommv --seed 1 --set players=4 --set teams=2 --set layout=lanes");
    let get_strength = |shares: [u32; 2]| {
        let get_share =
            |link: &Value, end: &str| map["zones"][link[end].as_u64().unwrap() as usize - 1]["share"].clone();
        let link =
            as_list(&map["links"]).iter().find(|link| ["a", "b"].map(|end| get_share(link, end)) == shares).unwrap();
        filter_objects(&map, "guard").find(|guard| guard["id"] == link["guard"]).unwrap()["strength"].as_f64().unwrap()
    };
    assert_eq!([get_strength([1, 2]), get_strength([2, 3])], [get_strength([3, 4]), get_strength([4, 1])]);
    assert!(get_strength([2, 3]) > 1.5 * get_strength([1, 2]));
}

#[test]
fn scenery_does_not_unbalance_the_walks_to_neutral_towns() {
    // On these small maps, a player's nearest town is not the one that was placed for that player.
    for flags in ["--seed 10905 --size 82", "--seed 10911 --preset veteran --size 106"] {
        ScratchDirectory::new().generate_map("a", &format!("hommv --attempts 1 {flags}"));
    }
}

#[test]
fn ground_of_an_extension_gets_forests() {
    let map = ScratchDirectory::new().generate_map("a", "example_winter --seed 3 --size 72 --set frost=1");
    let cells = as_list(&map["levels"][0]["terrain"]).iter().flat_map(as_list);
    let pine_count = cells.filter(|index| map["tiles"][index.as_u64().unwrap() as usize]["name"] == "pines").count();
    assert!(pine_count > 100, "{pine_count}");
}

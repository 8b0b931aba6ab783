//! Presets, parameters, symmetry and rejected requests.

use crate::battlefield::{as_number, filter_by, find_by_id, get_features, is_walkable};
use crate::common::{ScratchDirectory, as_list};
use serde_json::Value;
use std::collections::BTreeSet;

fn describe_template(scratch: &ScratchDirectory) -> Value {
    serde_json::from_str(&scratch.run_rmg("run battlefield --describe").assert_success().stdout).unwrap()
}

#[test]
fn stages_and_dependencies_match_documentation() {
    let description = describe_template(&ScratchDirectory::new());
    let format_stage = |stage: &Value| {
        let forced_by: Vec<_> = as_list(&stage["forced_by"]).iter().map(|id| id.as_str().unwrap()).collect();
        format!("{}:{}", stage["id"].as_str().unwrap(), forced_by.join(","))
    };
    let expected = [
        "layout:",
        "terrain:",
        "water:",
        "settlements:",
        "roads:settlements",
        "forests:settlements,roads",
        "landmarks:settlements,roads",
        "dressing:terrain,water,settlements,roads,landmarks",
        "spawns:settlements",
        "placement:water,landmarks,dressing,spawns",
    ];
    assert_eq!(as_list(&description["stages"]).iter().map(format_stage).collect::<Vec<_>>(), expected);
    assert_eq!(as_list(&description["parameters"]).len(), 42);
    assert_eq!(as_list(&description["presets"]).len(), 10);
}

#[test]
fn every_preset_passes_and_has_expected_features() {
    let scratch = ScratchDirectory::new();
    let mut shapes = BTreeSet::new();
    for preset in as_list(&describe_template(&scratch)["presets"]) {
        let id = preset["id"].as_str().unwrap();
        let map = scratch.generate_map("a", &format!("battlefield --preset {id} --seed 2"));
        let metrics = &scratch.read_json("a.report.json")["metrics"];
        let hills = get_features(&map, "terrain", "hills");
        let settlements = get_features(&map, "settlements", "settlements");
        let rivers = get_features(&map, "water", "rivers");
        let lakes = get_features(&map, "water", "lakes");
        shapes.extend(hills.iter().filter_map(|hill| hill["shape"].as_str().map(String::from)));
        let has_expected_features = match id {
            "open_plains" => rivers.is_empty() && as_number(&metrics["formation_area_ratio"]) > 0.7,
            "river_crossing" => rivers.len() == 1 && metrics["bridges"] == 2,
            "mountain_pass" => {
                filter_by(hills, "type", "mountain").len() >= 10 && as_number(&metrics["terrain_blockage"]) > 0.25
            }
            "coastal_battlefield" => {
                filter_by(lakes, "role", "sea").len() >= 3 && as_number(&metrics["water_coverage"]) > 0.15
            }
            "forest_ambush" => as_number(&metrics["forest_blockage"]) > 0.12,
            "siege_town" => filter_by(rivers, "shape", "ring").len() == 1 && settlements.len() == 4,
            "fortified_frontier" => {
                filter_by(settlements, "hilltop", true).len() + filter_by(hills, "ridge", true).len() >= 4
            }
            "multi_settlement_valley" => settlements.len() == 6 && as_number(&metrics["route_loops"]) >= 7.0,
            "broken_hills" => hills.len() >= 15,
            "marsh_wetland" => rivers.len() == 2 && lakes.len() >= 5,
            other => panic!("{other} has no test"),
        };
        assert!(has_expected_features, "{id}: {metrics}");
    }
    assert_eq!(Vec::from_iter(&shapes), ["arc", "blob", "corridor", "elbow", "path", "ring"]);
}

#[test]
fn every_parameter_changes_map_but_not_earlier_stages() {
    let scratch = ScratchDirectory::new();
    let description = describe_template(&scratch);
    let request = "battlefield --seed 3 --size 500";
    let baseline = scratch.generate_map("a", request);
    let keys_tested_at_minimum = ["water.edge_to_edge", "landmarks.spacing", "settlements.plan_variety"];
    for parameter in as_list(&description["parameters"]) {
        let value = match (parameter["type"].as_str().unwrap(), &parameter["default"]) {
            ("bool", default) => Value::from(default == false),
            ("choice", default) => {
                as_list(&parameter["choices"]).iter().find(|choice| choice["id"] != *default).unwrap()["id"].clone()
            }
            _ if keys_tested_at_minimum.iter().any(|&key| parameter["key"] == key) => parameter["min"].clone(),
            _ => parameter["max"].clone(),
        };
        let setting = format!("{}={}", parameter["key"].as_str().unwrap(), value.to_string().trim_matches('"'));
        let changed = scratch.generate_map("b", &format!("{request} --set {setting}"));
        assert!(
            changed["levels"] != baseline["levels"] || changed["objects"] != baseline["objects"],
            "{setting} has no effect"
        );
        if parameter["layout"] == false {
            for stage in as_list(&baseline["stages"]).iter().take_while(|stage| stage["id"] != parameter["stage"]) {
                let id = stage["id"].as_str().unwrap();
                assert!(stage == find_by_id(&changed["stages"], id), "{setting} changed stage {id}");
            }
        }
    }
}

#[test]
fn symmetric_map_is_identical_for_both_players() {
    let scratch = ScratchDirectory::new();
    let requests = [
        "--size 500 --set water.rivers=3 --set water.crossings=3",
        "--width 701 --height 423 --set roads.routes=3 --set water.ring_moat=true --set water.rivers=2",
        "--size 520 --set roads.routes=1 --set water.coast=true --set settlements.hilltop=1",
    ];
    for request in requests {
        let map = scratch.generate_map("a", &format!("battlefield --seed 1 --set tactical.symmetric=true {request}"));
        let cells: Vec<&Value> = as_list(&map["levels"][0]["terrain"]).iter().flat_map(as_list).collect();
        assert!(cells.iter().eq(cells.iter().rev()), "{request}");
        let list_owned_types = |player: u64| {
            let objects = filter_by(as_list(&map["objects"]), "player", player);
            let mut types: Vec<_> = objects.iter().map(|object| object["type"].to_string()).collect();
            types.sort();
            types
        };
        assert!(list_owned_types(1).len() > 30 && list_owned_types(1) == list_owned_types(2), "{request}");
        assert_eq!(
            filter_by(get_features(&map, "settlements", "settlements"), "tier", "town").len(),
            2,
            "counts are per side"
        );
    }
}

#[test]
fn river_blocks_same_width_as_in_game() {
    let map = ScratchDirectory::new().generate_map("a", "battlefield --seed 4 --size 500 --set water.river_width=20");
    let river = &get_features(&map, "water", "rivers")[0];
    let half_width = 0.81 * as_number(&river["width"]) + 0.6;
    let bridge = &get_features(&map, "roads", "bridges")[0];
    let angle = as_number(&bridge["rotation"]).to_radians();
    let (cos, sin) = (libm::cos(angle), libm::sin(angle));
    let is_walkable_at = |forward: f64, right: f64| {
        let (x, y) = (as_number(&bridge["at"][0]), as_number(&bridge["at"][1]));
        is_walkable(&map, x + forward * cos - right * sin, y + forward * sin + right * cos)
    };
    assert!(!is_walkable_at(half_width - 1.5, 6.0) && !is_walkable_at(1.5 - half_width, 6.0));
    assert!(is_walkable_at(half_width + 1.5, 6.0) && is_walkable_at(0.0, 0.0) && is_walkable_at(half_width - 1.5, 0.0));
}

#[test]
fn extreme_requests_succeed_or_report_cause() {
    let scratch = ScratchDirectory::new();
    let dense_flags = "--set settlements.towns=3 --set settlements.forts=4 --set settlements.camps=3 \
        --set water.rivers=3 --set roads.routes=3 --set water.ring_moat=true --set water.coast=true \
        --set terrain.mountains=1";
    scratch.generate_map("a", &format!("battlefield --seed 1 --size 520 {dense_flags}"));
    scratch.generate_map("a", &format!("battlefield --seed 1 --size 800 {dense_flags} --set tactical.symmetric=true"));
    scratch.generate_map("a", "battlefield --seed 1 --size 200");
    scratch.generate_map("a", "battlefield --seed 1 --width 200 --height 1000");
    scratch.run_rmg(&format!("run battlefield --size 200 {dense_flags}")).assert_error(&[
        "200 x 200",
        "rivers",
        "raise the size",
    ]);
    scratch.run_rmg("run battlefield --size 1001").assert_error(&["from 200 to 1000"]);
}

#[test]
fn stored_request_reproduces_map() {
    let scratch = ScratchDirectory::new();
    scratch.generate_map("a", "battlefield --seed 9 --preset siege_town --size 450");
    scratch.generate_map("b", "battlefield --request a.json");
    assert!(scratch.read_bytes("a.json") == scratch.read_bytes("b.json"));
}

/// Validation uses an estimate and the layout uses a search, so they could disagree at the minimum size.
#[test]
fn smallest_accepted_size_generates_map() {
    let scratch = ScratchDirectory::new();
    for settings in [
        "roads.routes=3 settlements.forts=4 settlements.towns=3 water.crossings=1 water.river_width=16",
        "settlements.forts=3 settlements.towns=2 water.coast=true water.crossings=3 water.rivers=3 tactical.sectors=5",
        "roads.routes=1 settlements.camps=3 settlements.forts=2 settlements.towns=0 tactical.symmetric=true \
            water.crossings=4 water.river_width=21 water.rivers=2",
    ] {
        let flags: String = settings.split_whitespace().map(|setting| format!(" --set {setting}")).collect();
        let run_at_size =
            |size: &u32| scratch.run_rmg(&format!("run battlefield --seed 1 --no-picture --size {size}{flags}"));
        let sizes: Vec<u32> = (200..=455).collect();
        let smallest_index = sizes.partition_point(|size| run_at_size(size).stderr.contains("map size"));
        assert!(smallest_index > 0, "{settings}");
        run_at_size(&sizes[smallest_index]).assert_success();
    }
}

#[test]
fn forests_preserve_formation_area() {
    let scratch = ScratchDirectory::new();
    let measure_formation_area = |space: &str| {
        scratch.generate_map(
            "a",
            &format!("battlefield --seed 3 --preset forest_ambush --set tactical.formation_space={space}"),
        );
        as_number(&scratch.read_json("a.report.json")["metrics"]["formation_area_ratio"])
    };
    assert!(measure_formation_area("0") < 0.425 && measure_formation_area("0.5") >= 0.425);
}

#[test]
fn every_named_feature_has_label_that_avoids_troops() {
    let map = ScratchDirectory::new().generate_map("a", "battlefield --seed 3 --size 250");
    let objects = as_list(&map["objects"]);
    let captions = filter_by(objects, "type", "place_name");
    let named_lists = [("settlements", "settlements"), ("landmarks", "landmarks"), ("water", "rivers")];
    let names =
        named_lists.iter().flat_map(|(stage, key)| get_features(&map, stage, key)).map(|feature| &feature["name"]);
    assert!(names.eq(captions.iter().map(|caption| &caption["caption"])));
    for caption in captions {
        for troop in filter_by(objects, "kind", "troop") {
            let [dx, dy] = [0, 1].map(|axis| (as_number(&caption["at"][axis]) - as_number(&troop["at"][axis])).abs());
            assert!(dx > 10.0 || dy > 3.0, "{caption} overlaps {troop}");
        }
    }
}

#[test]
fn floods_do_not_fail_the_first_attempt() {
    for flags in [
        // The meanders of a wide river could flood the approach to a bridge.
        "--seed 16 --size 975 --set water.river_width=24 --set settlements.camps=1",
        // The moat's flood separates a bridge from the only route.
        "--seed 12 --size 460 --set water.river_width=9 --set water.rivers=3 --set water.crossings=3 --set roads.routes=1",
    ] {
        ScratchDirectory::new()
            .generate_map("a", &format!("battlefield --attempts 1 --set water.ring_moat=true {flags}"));
    }
}

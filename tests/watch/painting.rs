//! Terrain that the author paints in the studio.

use crate::common::{ScratchDirectory, as_list};
use crate::watch::edit_helpers::*;
use serde_json::{Value, json};

/// Its stroke of radius 2 covers columns 3 to 28 and rows 9 to 13, which is half of the chests' area.
const LAKE_PATH: [[u64; 2]; 2] = [[4, 11], [27, 11]];

fn get_cell(object: &Value) -> [u64; 2] {
    [0, 1].map(|axis| object["at"][axis].as_u64().unwrap())
}

#[test]
fn rerolls_generate_around_painted_terrain() {
    let scratch = create_project();
    let studio = start_studio(&scratch, COMMAND_LINE);
    let original = studio.get_map();
    let painted = studio.apply_edit(build_stroke("water", &LAKE_PATH, 2));
    assert_eq!(painted["objects"], original["objects"]);
    let painted_cells = list_painted_cells(&painted);
    assert!(painted_cells.len() > 100);
    for seed in 4..10 {
        let map = studio.set_seed(seed);
        assert_eq!(list_painted_cells(&map), painted_cells);
        assert!(painted_cells.keys().all(|&cell| get_tile_name(&map, cell) == "water"));
        assert!(find_objects(&map, "chest").iter().all(|chest| !painted_cells.contains_key(&get_cell(chest))));
        assert_eq!((&map["generation"]["attempt"], &map["generation"]["locks"]), (&json!(0), &json!([])));
        assert_replays(&scratch, TEMPLATE_PATH, &format!("out/t-{seed}.json"));
    }
}

#[test]
fn unwalkable_tile_is_not_painted_under_objects() {
    let scratch = create_project();
    let studio = start_studio(&scratch, COMMAND_LINE);
    let [x, y] = get_cell(find_objects(&studio.get_map(), "chest")[0]);
    let map = studio.apply_edit(build_stroke("water", &[[x, y]], 1));
    assert_eq!([get_tile_name(&map, [x, y]), get_tile_name(&map, [x + 1, y])], ["grass", "water"]);
    assert_eq!(get_tile_name(&studio.apply_edit(build_stroke("sand", &[[x, y]], 0)), [x, y]), "sand");
}

#[test]
fn erasing_reveals_generated_terrain_after_a_reroll() {
    let scratch = create_project();
    let studio = start_studio(&scratch, COMMAND_LINE);
    studio.apply_edit(build_stroke("water", &LAKE_PATH, 2));
    let rerolled = studio.set_seed(4);
    let erased = studio.apply_edit(build_stroke(Value::Null, &LAKE_PATH, 3));
    assert!(list_painted_cells(&rerolled).keys().all(|&cell| get_tile_name(&erased, cell) == "grass"));
    assert_eq!(erased["objects"], rerolled["objects"]);
    assert_replays(&scratch, TEMPLATE_PATH, "out/t-4.json");
}

#[test]
fn failed_check_names_the_paint_as_its_cause() {
    let scratch = ScratchDirectory::new();
    let source = TEMPLATE_SOURCE.replace(
        "t:stage(\"chests\"",
        "t:stage('home', function(map) map:add_start({ 1, 30 }) end)\nt:stage(\"chests\"",
    );
    scratch.write_file(TEMPLATE_PATH, source);
    let studio = start_studio(&scratch, COMMAND_LINE);
    studio.apply_edit(build_stroke("water", &[[0, 19], [31, 19]], 0));
    let state = studio.get_state();
    let check = as_list(&state["scene"]["report"]["checks"]).iter().find(|check| check["id"] == "reach").unwrap();
    assert_eq!((&check["status"], &check["is_edit_failure"]), (&json!("fail"), &json!(true)));
}

#[test]
fn painted_map_is_not_overwritten_without_a_backup() {
    let scratch = create_project();
    let studio = start_studio(&scratch, COMMAND_LINE);
    studio.apply_edit(build_stroke("water", &LAKE_PATH, 2));
    let painted = studio.apply_edit(build_stroke("snow", &LAKE_PATH, 0));
    assert_eq!(list_backups(&scratch), [""; 0]);
    scratch.run_rmg(&format!("run {COMMAND_LINE}")).assert_error(&[MAP_PATH]);
    studio.apply_action(json!({ "do": "release" }));
    assert_eq!(scratch.read_json(&list_backups(&scratch)[0]), painted);
}

#[test]
fn rejects_invalid_strokes_and_records() {
    let scratch = create_project();
    let studio = start_studio(&scratch, COMMAND_LINE);
    let cases = [("tile", json!("watr"), "watr"), ("level", json!(1), "`level`"), ("radius", json!(65), "`radius`")];
    for (key, value, expected) in cases {
        let mut edit = build_stroke("water", &LAKE_PATH, 2);
        edit[key] = value;
        let response =
            studio.send_action(json!({ "do": "edit", "scene": studio.get_state()["scene"]["id"], "edit": edit }));
        assert!(response.json["message"].as_str().unwrap().contains(expected), "{}", response.json);
    }
    let painted = studio.apply_edit(build_stroke("water", &LAKE_PATH, 2));
    for run in [[32, 0, 1], [0, -1, 2], [0, 31, 2], [0, 1, i32::MAX], [0, 5, 0]] {
        let mut damaged = painted.clone();
        damaged["edits"]["terrain"][0]["runs"][0] = json!(run);
        scratch.write_file("damaged.json", damaged.to_string());
        let output = scratch.run_rmg(&format!("run {TEMPLATE_PATH} --request damaged.json"));
        output.assert_error(&["the painted cells of `water` are off the map"]);
    }
}

/// Returns the map of a reroll after `stroke`. Its road joins (2, 16) and (29, 16), and `terrain` paints the rest.
fn reroll_road(terrain: &str, stroke: Value) -> Value {
    let scratch = ScratchDirectory::new();
    let stages = format!(
        "t:stage('land', function(map) map:paint(map.all, 'grass') {terrain} end)
        t:stage('roads', function(map) map:connect({{ {{ 2, 16 }}, {{ 29, 16 }} }}, {{ bridge_cost = 5 }}) end)"
    );
    let studio = start_studio(scratch.write_template("size = 32", &stages), "t.lua --seed 3 --no-picture");
    studio.apply_edit(stroke);
    studio.set_seed(4)
}

fn has_tile_in_column(map: &Value, x: u64, tile: &str) -> bool {
    (0..32).any(|y| get_tile_name(map, [x, y]) == tile)
}

#[test]
fn rerolled_road_avoids_painted_terrain() {
    for tile in ["sand", "water", "mountain"] {
        let map = reroll_road("", build_stroke(tile, &[[10, 16], [21, 16]], 2));
        assert!((2..30).all(|x| has_tile_in_column(&map, x, "road")), "{tile}");
    }
}

#[test]
fn rerolled_road_has_no_bridge_beside_a_painted_causeway() {
    let terrain = "map:paint(map:rect({ 8, 0 }, { 23, 31 }), 'water')
        map:set_layer('elevation', map:distance({ 16, 16 }):remap { { 0, -60 }, { 8, 0 }, { 40, 1 } })";
    let map = reroll_road(terrain, build_stroke("sand", &[[7, 16], [24, 16]], 1));
    assert!((0..32).all(|x| !has_tile_in_column(&map, x, "bridge")));
}

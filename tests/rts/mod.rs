//! templates/rts.lua and its export for 0 A.D. play.py, beside this file, plays the export in the game.

mod terrain_file;

use crate::common::{ScratchDirectory, as_list};
use serde_json::{Value, json};
use terrain_file::TerrainFile;

/// Small maps that together have every kind of symmetry, base, border and centre.
const REQUESTS: [&str; 4] = [
    "--size 128 --seed 1",
    "--size 128 --seed 2 --set players=3 --set bases=open --set borders=ridges --set center=plateau --set biome=alpine",
    "--size 128 --seed 3 --set symmetry=reflection --set borders=open --set center=lake --set hills=1 --set lakes=1",
    "--size 192 --seed 4 --set players=4 --set teams=2 --set borders=sea --set biome=desert",
];

fn get_text<'a>(parent: roxmltree::Node<'a, '_>, tag: &str) -> &'a str {
    parent.descendants().find(|node| node.has_tag_name(tag)).unwrap().text().unwrap()
}

fn get_tile(map: &Value, x: usize, y: usize) -> &Value {
    &map["tiles"][map["levels"][0]["terrain"][y][x].as_u64().unwrap() as usize]
}

/// Writes `t.lua`, which extends the template with `declarations`.
fn write_extension(declarations: &str) -> ScratchDirectory {
    let scratch = ScratchDirectory::new();
    scratch.write_file("t.lua", format!("local t = require('rmg').extend('rts')\n{declarations}\nreturn t"));
    scratch
}

fn assert_terrain_matches(map: &Value, terrain: &TerrainFile, water_level: i32) {
    let mut obstacle_count = 0;
    for (x, y) in (0..terrain.size).flat_map(|y| (0..terrain.size).map(move |x| (x, y))) {
        let tile = get_tile(map, x, y);
        if tile["name"] != "off_map" {
            assert!(terrain.is_inside_circle(x, y), "({x}, {y})");
            assert_eq!(tile["walkable"], terrain.is_passable(x, y, water_level), "({x}, {y})");
            assert_eq!(tile["data"]["texture"], terrain.get_texture(x, y), "({x}, {y})");
            obstacle_count += usize::from(tile["walkable"] == false);
        }
    }
    assert!(obstacle_count > 200, "{obstacle_count}");
}

fn assert_entities_match(map: &Value, scenario: roxmltree::Node) {
    let size = map["width"].as_f64().unwrap();
    let mut town_count = 0;
    let mut tree_count = 0;
    for entity in scenario.descendants().filter(|node| node.has_tag_name("Entity")) {
        let position = entity.children().find(|node| node.has_tag_name("Position")).unwrap();
        let [x, z] = ["x", "z"].map(|axis| position.attribute(axis).unwrap().parse::<f64>().unwrap() / 4.0);
        let [x, y] = [x as usize, (size - z) as usize];
        let template = get_text(entity, "Template");
        assert_eq!(get_tile(map, x, y)["walkable"], !template.starts_with("gaia/fish/"), "{template} at ({x}, {y})");
        if template.starts_with("gaia/tree/") {
            assert_eq!(get_tile(map, x, y)["data"]["wood"], 200);
            tree_count += 1;
        } else if template.ends_with("civil_centre") {
            let town = as_list(&map["objects"]).iter().find(|object| object["at"] == json!([x, y])).unwrap();
            assert_eq!(town["player"].to_string(), get_text(entity, "Player"));
            town_count += 1;
        }
    }
    assert_eq!(town_count, as_list(&map["starts"]).len());
    assert!(tree_count > 100 * town_count, "{tree_count}");
}

#[test]
fn exports_agree_with_the_map_under_the_rules_of_the_game() {
    for request in REQUESTS {
        let scratch = ScratchDirectory::new();
        let map = scratch.generate_map("a", &format!("rts {request} --export 0ad"));
        let text = String::from_utf8(scratch.read_bytes("a.xml")).unwrap();
        let document = roxmltree::Document::parse(&text).unwrap();
        let water_level = get_text(document.root(), "Height").parse().unwrap();
        assert_terrain_matches(&map, &TerrainFile::parse(&scratch.read_bytes("a.pmp")), water_level);
        assert_entities_match(&map, document.root());

        let settings: Value = serde_json::from_str(get_text(document.root(), "ScriptSettings")).unwrap();
        let teams = Vec::from_iter(as_list(&settings["PlayerData"]).iter().map(|player| player["Team"].clone()));
        let expected_teams = if request.contains("teams") { vec![0, 0, 1, 1] } else { vec![-1; teams.len()] };
        assert_eq!(teams, expected_teams);

        let report = scratch.read_json("a.report.json");
        let scores = as_list(&report["metrics"]["start_score"]).iter().map(|score| score.as_u64().unwrap());
        assert!(100 * scores.clone().max().unwrap() <= 105 * scores.min().unwrap(), "{request}");
    }
}

#[test]
fn exact_symmetries_copy_the_elevation_and_every_tile() {
    let scratch = write_extension(
        "t:check('symmetric', function(map)
          local elevation = map:get_layer('elevation')
          local trees = map:get_tile_values('wood'):above(0)
          for _, cells in ipairs { map:walkable(), map:blocked(), trees, elevation:above(7) } do
            assert(map.copies == 2 and cells:with_copies() == cells)
          end
          return true
        end)",
    );
    for symmetry in ["rotation", "reflection"] {
        scratch.generate_map("a", &format!("t.lua --size 128 --seed 5 --set symmetry={symmetry}"));
    }
}

#[test]
fn impossible_requests_are_refused_before_any_stage() {
    for (flags, fragment) in [
        ("--size 200 --export 0ad", "0 A.D. has no map size of 200 x 200"),
        ("--size 576 --export 0ad", "multiple of 64"),
        ("--width 256 --height 192", "must be square"),
        ("--size 128 --set players=8", "need a size of at least"),
        ("--set players=5 --set teams=2", "do not form 2 opposing teams"),
        ("--set players=3 --set symmetry=reflection", "even number of players"),
        ("--set players=6 --set teams=3 --set symmetry=rotation", "even number of teams"),
    ] {
        let output = ScratchDirectory::new().run_rmg(&format!("run rts {flags} --progress"));
        assert_eq!(output.assert_error_kind("request_refused", &[fragment]).stdout.lines().count(), 1);
    }
}

#[test]
fn installs_in_the_user_mod_and_keeps_names_as_text() {
    let scratch = write_extension(
        r#"t:change { name = 'a "b" ]]> \\ $sky %s' }
        t:after('resources', 'treasure', function(map) map:place('chest', { data = { entity = 'a&b' } }) end)"#,
    );
    std::fs::create_dir_all(scratch.path("0ad/mods")).unwrap();
    scratch.generate_map("a", "t.lua --size 128 --seed 1 --install 0ad");
    let stem = "0ad/mods/user/maps/skirmishes/rmg-99999-t-1";
    assert!(scratch.read_bytes(&format!("{stem}.pmp")) == scratch.read_bytes("a.pmp"));
    let text = String::from_utf8(scratch.read_bytes(&format!("{stem}.xml"))).unwrap();
    let document = roxmltree::Document::parse(&text).unwrap();
    let settings: Value = serde_json::from_str(get_text(document.root(), "ScriptSettings")).unwrap();
    assert_eq!(settings["Name"], r#"a "b" ]]> \ $sky %s 1 (2)"#);
    assert!(document.descendants().any(|node| node.text() == Some("a&b")));
}

#[test]
fn export_rejects_what_the_game_cannot_represent() {
    for (change, fragment) in [
        ("map:paint(map:tiles('temperate_tree'):middle(), 'temperate_deep')", "the elevation makes that cell passable"),
        ("map:paint(map:tiles('temperate_trail'), 'road')", "the tile `road` has no texture"),
        ("map:place('chest')", "no entity for the `chest`"),
    ] {
        let scratch = write_extension(&format!("t:stage('change', function(map) {change} end)"));
        scratch.run_rmg("run t.lua --size 128 --seed 1 --no-picture --export 0ad").assert_error(&[fragment]);
    }
}

#[test]
fn central_island_does_not_touch_the_bases_of_a_small_map() {
    ScratchDirectory::new().generate_map("a", "rts --attempts 1 --seed 3 --size 148 --set borders=sea --set teams=2");
}

#[test]
fn first_attempt_is_fair_and_connected() {
    for flags in [
        // The pass between two allies is in the sea.
        "--seed 10666 --preset islands --size 244 --set bases=open --set center=plain --set forests=0.95 --set lakes=1 --set teams=2",
        // The forests have no room for the trees that compensate the poorer starts.
        "--seed 10972 --preset front_line --size 282 --set center=plain --set forests=0 --set players=8",
    ] {
        ScratchDirectory::new().generate_map("a", &format!("rts --attempts 1 {flags}"));
    }
}

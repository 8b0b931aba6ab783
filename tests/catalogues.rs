//! The `guards` section of a catalogue, and omitting the default catalogue.

use crate::common::{ScratchDirectory, as_list};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const CREATURES: &str = "creatures = { ant = { power = 1 }, bee = { power = 100, wings = 2 } }";
/// A guard of radius 0 can guard only an entrance that has one open neighbour.
const OBJECTS: &str = "objects = { vault = { shape = '#.#/#E#/###' } }";

fn write_template(guard_settings: &str, stage_body: &str) -> ScratchDirectory {
    let scratch = ScratchDirectory::new();
    let declarations = format!(
        "t:catalogue {{ {CREATURES}, {OBJECTS}, guards = {{ {guard_settings} }} }}
        t:stage('all', function(map) {stage_body} end)"
    );
    scratch.write_template("size = 48, attempts = 1", &declarations);
    scratch
}

fn list_guards(map: &Value) -> Vec<&Value> {
    as_list(&map["objects"]).iter().filter(|object| object["kind"] == "guard").collect()
}

#[test]
fn stack_size_range_selects_the_creature() {
    let stage_body =
        "map:paint(map.all, 'grass') map:guard(map:place('chest', { count = 8, guarded = true }), { strength = 1000 })";
    for (settings, expected_types) in [
        ("strongest_fraction = 0", json!(["bee"])),
        ("min_stack_size = 500, max_stack_size = 2000", json!(["ant"])),
        ("strongest_fraction = 1", json!(["ant", "bee"])),
    ] {
        let map = write_template(settings, stage_body).generate_map("a", "t.lua --seed 1");
        let types: BTreeSet<_> = list_guards(&map).iter().map(|guard| guard["type"].as_str()).collect();
        assert_eq!(json!(types), expected_types, "{settings}");
    }
}

#[test]
fn link_strength_scales_the_guard_of_a_link() {
    let stage_body = "local graph = map:graph()
        graph:link(graph:zone('a'), graph:zone('b'), { guard = 2 })
        map:partition(graph:embed())";
    for (settings, expected_strength) in [("", 2000), ("link_strength = 300", 600)] {
        let map = write_template(settings, stage_body).generate_map("a", "t.lua --seed 1");
        assert_eq!(list_guards(&map)[0]["strength"], expected_strength);
    }
}

#[test]
fn first_matching_look_applies() {
    let stage_body = "map.data.labels = { map.catalogue.objects.ant.label, map.catalogue.objects.bee.label }";
    for (settings, expected_labels) in [
        ("", ["guard, tier 1-2", "guard, tier 1-2"]),
        ("creature_defaults = { tier = 9 }", ["guard, tier 7", "guard, tier 7"]),
        ("looks = { { when = { wings = { 2, 4 } }, label = 'flyer' }, { label = 'walker' } }", ["walker", "flyer"]),
    ] {
        let map = write_template(settings, stage_body).generate_map("a", "t.lua --seed 1");
        assert_eq!(map["stages"][0]["data"]["labels"], json!(expected_labels));
    }
}

#[test]
fn replaced_default_catalogue_keeps_the_guard_settings_that_it_omits() {
    let scratch = ScratchDirectory::new();
    let template = "local t = require('rmg').template { size = 4 }
        t:stage('all', function(map) map.data.guards = map.catalogue.guards end)
        return t";
    scratch.write_file("pack/templates/t.lua", template);
    scratch.write_file("pack/scripts/catalogues/default.toml", "guards.min_stack_size = 2");
    let map = scratch.generate_map("a", "pack/templates/t.lua");
    let settings = &map["stages"][0]["data"]["guards"];
    assert_eq!([&settings["min_stack_size"], &settings["max_stack_size"]], [2, 45]);
}

#[test]
fn rejects_invalid_guard_settings() {
    for (settings, expected_text) in [
        ("raduis = 2", "`radius`"),
        ("radius = 4", "from 0 to 3"),
        ("radius = 1.5", "from 0 to 3"),
        ("min_stack_size = 0", "`guards.min_stack_size`"),
        ("min_stack_size = 50", "exceeds `guards.max_stack_size` of 45"),
        ("strongest_fraction = 2", "from 0 to 1, not 2"),
        ("looks = { { colour = '#ffffff' } }", "`color`"),
    ] {
        write_template(settings, "").run_rmg("run t.lua").assert_error(&[expected_text]);
    }
}

#[test]
fn radius_sets_the_watched_square_and_the_guarded_check() {
    let stage_body = "map:paint(map.all, 'grass')
        map:add_start { 1, 1 }
        map:guard(map:place('vault', { guarded = true, on = map:rect({ 8, 4 }, { 30, 12 }) }), { strength = 9 })
        map:put('chest', { 20, 20 }).guard = map:put('ant', { 22, 20 })
        map.data.watched_count = #map:watched()";
    // The chest and all its neighbours are within 3 cells of the guard, but not within 1. With radius 0,
    // the vault's entrance counts as watched in addition to the guard's cell.
    for (radius, expected_count, expected_status) in [(0, 2, 1), (1, 9, 1), (3, 49, 0)] {
        let scratch = write_template(&format!("radius = {radius}"), stage_body);
        let output = scratch.run_rmg("run t.lua --seed 1 --no-picture --output a.json");
        assert_eq!(output.status, expected_status, "{radius}: {}{}", output.stdout, output.stderr);
        assert_eq!(scratch.read_json("a.json")["stages"][0]["data"]["watched_count"], expected_count);
    }
}

#[test]
fn guards_of_every_radius_pass_the_checks_and_replay() {
    let stage_body = "local graph = map:graph()
        graph:link(graph:zone('a', { start = true }), graph:zone('b'), { guard = 1 })
        map:partition(graph:embed())
        map:place('town', { zone = map.zones[1], start = true })
        map:guard(map:place('vault', { count = 2, zone = map.zones[2], guarded = true }), { strength = 900 })";
    for radius in 0..=3 {
        let scratch = write_template(&format!("radius = {radius}"), stage_body);
        let map = scratch.generate_map("a", "t.lua --seed 1");
        assert_eq!(list_guards(&map).len(), 3, "{radius}");
        assert_eq!(map["guard_radius"].as_i64().unwrap_or(1), radius);
        let locked_map = scratch.generate_map("b", "t.lua --base a.json --lock all --seed 2");
        assert_eq!(locked_map["objects"], map["objects"], "{radius}");
    }
}

/// build.rs compiles the built-in data files, and a copy under another path is parsed at run time.
#[test]
fn compiled_data_files_equal_parsed_ones() {
    let scratch = ScratchDirectory::new();
    let mut paths = Vec::new();
    for directory in ["catalogues", "icons", "freeciv", "skirmish", "heroes5"] {
        for entry in crate::common::get_repository_root().join("scripts").join(directory).read_dir().unwrap() {
            let entry = entry.unwrap();
            let path = format!("{directory}/{}", entry.file_name().to_str().unwrap());
            if path.ends_with(".toml") {
                scratch.write_file(&format!("scripts/copies/{path}"), std::fs::read(entry.path()).unwrap());
                paths.push(format!("'{path}'"));
            }
        }
    }
    assert!(paths.len() > 10);
    let declarations = "local function compare(a, b)
      assert(math.type(a) == math.type(b) and getmetatable(a) == getmetatable(b) and type(a) == type(b))
      if type(a) ~= 'table' then return assert(a == b) end
      for _, source in ipairs { a, b } do for key in pairs(source) do compare(a[key], b[key]) end end
    end
    for _, path in ipairs { PATHS } do compare(rmg.read('scripts/' .. path), rmg.read('scripts/copies/' .. path)) end
    t:stage('a', function(map) map:paint(map.all, 'grass') end)";
    scratch.write_template("size = 8", &declarations.replace("PATHS", &paths.join(", ")));
    scratch.write_file("pack.toml", "name = 'copies'\nversion = '1.0.0'\napi = 1");
    scratch.write_file("templates/t.lua", scratch.read_bytes("t.lua")).generate_map("a", "templates/t.lua");
}

#[test]
fn template_can_omit_the_default_catalogue() {
    let scratch = ScratchDirectory::new();
    let write_template = |body: &str| {
        let catalogue = "t:catalogue { tiles = { heath = {} }, objects = { crate = {} } }";
        let stage = format!("t:stage('all', function(map) map:paint(map.all, 'heath') {body} end)");
        scratch.write_template("size = 16, default_catalogue = false", &format!("{catalogue} {stage}"))
    };
    let body = "map:place('crate') assert(#map.catalogue.creatures == 0 and map.catalogue.guards.radius == 1)";
    let map = write_template(body).generate_map("a", "t.lua --seed 1 --export tmx");
    assert_eq!(Vec::from_iter(as_list(&map["tiles"]).iter().map(|tile| &tile["name"])), ["void", "heath"]);
    write_template("map:place('chest')").run_rmg("run t.lua").assert_error(&["unknown object `chest`"]);
}

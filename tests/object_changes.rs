//! A stage removes, moves and changes the objects of an earlier stage.

use crate::common::{ScratchDirectory, as_list};
use serde_json::{Value, json};

const MINE_STAGES: &str = "t:stage('terrain', function(map) map:paint(map.all, 'grass') end)
    t:stage('mines', function(map)
      map:place('town', { start = true })
      map:place({ 'gold_mine', 'sawmill' }, { guarded = true, on = map:rect({ 0, 0 }, { 59, 15 }) })
    end)
    t:stage('guards', { forced_by = { 'mines' } }, function(map)
      map:guard(map:objects { guarded = true }, { strength = 1000 })
    end)";

fn write_template(scratch: &ScratchDirectory, symmetry: &str, body: &str) {
    let stages = format!("{MINE_STAGES}\nt:stage('change', function(map) {body} end)");
    scratch.write_template(&format!("size = 60, symmetry = '{symmetry}'"), &stages);
}

fn list_types(map: &Value) -> Vec<&str> {
    let objects = as_list(&map["objects"]).iter();
    objects.map(|object| if object["kind"] == "guard" { "guard" } else { object["type"].as_str().unwrap() }).collect()
}

#[test]
fn removing_one_type_from_hommv_moves_nothing_else() {
    let scratch = ScratchDirectory::new();
    let extension = "local t = require('rmg').extend('hommv')
        t:stage('no_windmills', function(map) map:remove_objects { type = 'windmill' } end)
        return t";
    let original = scratch.generate_map("a", "hommv --seed 1 --size 96");
    let changed = scratch.write_file("t.lua", extension).generate_map("b", "t.lua --seed 1 --size 96");
    let windmills = Vec::from_iter(as_list(&original["objects"]).iter().filter(|object| object["type"] == "windmill"));
    let is_removed = |object: &Value| {
        windmills.iter().any(|windmill| [&windmill["id"], &windmill["guard"]].contains(&&object["id"]))
    };
    let expected: Value = as_list(&original["objects"]).iter().filter(|object| !is_removed(object)).cloned().collect();
    assert_eq!(windmills.len(), 2);
    assert_eq!(changed["objects"], expected);
    assert_eq!(changed["levels"], original["levels"]);
}

#[test]
fn either_stage_can_be_locked_alone() {
    let scratch = ScratchDirectory::new();
    write_template(
        &scratch,
        "none",
        "map:remove_objects(map:objects { type = 'sawmill' }) map:objects { type = 'gold_mine' }[1].guard.count = 99",
    );
    let original = scratch.generate_map("a", "t.lua --seed 1");
    assert_eq!(list_types(&original), ["town", "gold_mine", "guard"]);
    assert_eq!(original["objects"][2]["count"], 99);
    for locks in ["mines,guards,change", "mines,guards", "mines"] {
        let locked = scratch.generate_map("b", &format!("t.lua --base a.json --seed 1 --lock {locks} --force"));
        assert_eq!(locked["objects"], original["objects"], "{locks}");
        assert_eq!(locked["stages"], original["stages"], "{locks}");
        scratch.generate_map("c", "t.lua --request b.json --force");
        assert!(scratch.read_bytes("b.json") == scratch.read_bytes("c.json"), "{locks}");
    }

    // The removal is repeated and also removes the rerolled guard. The change to the other guard has no target.
    let rerolled = scratch.generate_map("d", "t.lua --base a.json --seed 2 --lock mines,change");
    assert_eq!(list_types(&rerolled), ["town", "gold_mine", "guard"]);
    assert_ne!(rerolled["objects"][2]["count"], 99);
    assert!(
        scratch.read_json("d.report.json")["notes"]
            .to_string()
            .contains("dropped 1 changes of the locked stage `change`")
    );

    write_template(&scratch, "none", "");
    let unchanged = scratch.generate_map("e", "t.lua --seed 1");
    assert_eq!(
        scratch.generate_map("f", "t.lua --base a.json --seed 2 --lock mines,guards")["objects"],
        unchanged["objects"]
    );
}

#[test]
fn removal_frees_reserved_cells_even_of_a_locked_stage() {
    let scratch = ScratchDirectory::new();
    write_template(&scratch, "none", "map:remove_objects(map:objects()) map.data.vacant = #map:vacant()");
    for (name, flags) in [("a", ""), ("b", "--base a.json --lock mines,guards")] {
        assert_eq!(scratch.generate_map(name, &format!("t.lua --seed 1 {flags}"))["stages"][3]["data"]["vacant"], 3600);
    }
}

#[test]
fn move_includes_the_guard_the_start_and_the_rotated_copies() {
    let scratch = ScratchDirectory::new();
    let body = "local mine = map:objects { type = 'gold_mine' }[1]
        local town = map:objects { type = 'town' }[1]
        map:move_object(mine, { 20, 24 })
        map:move_object(town, { 38, 22 })
        assert(map.starts[1].at == town.entrance and not map:try(map.move_object, map, mine, town.at))";
    write_template(&scratch, "rotate2", body);
    let map = scratch.generate_map("a", "t.lua --seed 1");
    let mines = Vec::from_iter(as_list(&map["objects"]).iter().filter(|object| object["type"] == "gold_mine"));
    assert_eq!([&mines[0]["at"], &mines[1]["at"]], [&json!([20, 24]), &json!([39, 35])]);
    for mine in mines {
        assert!(
            as_list(&map["objects"]).iter().any(|guard| guard["id"] == mine["guard"] && guard["at"] == mine["post"])
        );
    }
    let locked = scratch.generate_map("b", "t.lua --base a.json --seed 2 --lock terrain,mines,guards,change");
    assert!(["objects", "starts", "stages"].iter().all(|&key| locked[key] == map[key]));
}

#[test]
fn failed_try_restores_removed_and_moved_objects() {
    let scratch = ScratchDirectory::new();
    write_template(&scratch, "none", "");
    let expected = scratch.generate_map("a", "t.lua --seed 1");
    let body = "local vacant_count = #map:vacant()
        map:try(function()
          map:put('chest', { 30, 30 })
          map:move_object(map:objects { type = 'sawmill' }[1], { 20, 30 })
          map:remove_objects(map:objects { type = 'gold_mine' })
          map:put('gold', { 32, 30 })
          map:remove_objects(map:objects { kind = 'guard' })
          rmg.fail('undo')
        end)
        assert(#map:vacant() == vacant_count)";
    write_template(&scratch, "none", body);
    let actual = scratch.generate_map("b", "t.lua --seed 1");
    assert!(["version", "objects", "stages", "object_reserves"].iter().all(|&key| actual[key] == expected[key]));
}

#[test]
fn removed_link_guard_can_be_replaced() {
    let scratch = ScratchDirectory::new();
    let extension = "local t = require('rmg').extend('hommv')
        t:stage('titans', function(map)
          local link = map.links[1]
          for _, copy in ipairs(link.copies) do map:remove_objects(copy.guard) end
          map:guard(link, { type = 'titan', count = 5 })
        end)
        return t";
    let map = scratch.write_file("t.lua", extension).generate_map("a", "t.lua --seed 1 --size 96");
    let guard = as_list(&map["objects"]).iter().find(|object| object["id"] == map["links"][0]["guard"]).unwrap();
    assert_eq!(guard["type"], "titan");
    let locked =
        scratch.generate_map("b", "t.lua --base a.json --seed 2 --lock terrain,towns,scenery,loot,guards,titans");
    assert!(["objects", "links", "stages"].iter().all(|&key| locked[key] == map[key]));
}

#[test]
fn put_objects_fills_a_mask_once_under_symmetry() {
    let scratch = ScratchDirectory::new();
    let stage = "t:stage('a', function(map)
      map:paint(map.all, 'grass')
      local cells = map:rect({ 2, 2 }, { 6, 5 })
      map:put_objects({ 'tree', 'chest' }, cells | map:mask { { 17, 17 }, { 10, 3 } }, { data = { age = 3 } })
      assert(map:find_object_cells() == (cells | map:mask { 10, 3 }):with_copies())
      assert(map:find_object_cells { type = 'tree' } == map:mask(map:objects { type = 'tree' }))
      assert(map:level(1):find_object_cells():is_empty())
    end)";
    scratch.write_template("size = 20, levels = 2, symmetry = 'rotate2', reach = false", stage);
    let map = scratch.generate_map("a", "t.lua --seed 1");
    let types = list_types(&map);
    assert_eq!(types.len(), 42);
    assert!(types.contains(&"tree") && types.contains(&"chest"));
    assert!(types.as_chunks().0.iter().all(|[original, copy]| original == copy));
    assert!(as_list(&map["objects"]).iter().all(|object| object["age"] == 3));
}

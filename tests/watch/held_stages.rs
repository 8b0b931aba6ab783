//! The stages that edits hold, and the messages about changes that those stages ignore.

use crate::common::ScratchDirectory;
use crate::watch::edit_helpers::*;
use serde_json::{Value, json};

const PREFAB_PATH: &str = "stamps/huts/huts.toml";
const PREFAB_SOURCE: &str = "[[stamp]]\nname = 'hut'\nshape = 'prefab'\n\
    legend = { '#' = 'wall', '.' = 'floor', '+' = { tile = 'floor', door = 'plain' }, \
    c = { tile = 'floor', prop = 'chest' }, m = { tile = 'floor', mark = 'ore' } }\n\
    draw = '''\n#######\n#.....#\n#.c.m.+\n#.....#\n#######\n'''\n";
const PREFAB_STAGES: &str = "t:param('huts', { stage = 'huts', default = 2, min = 1, max = 4 })
    t:param('offset', { stage = 'huts', default = 0, min = 0, max = 20 })
    t:stage('huts', function(map, p)
      map:paint(map.all, 'grass')
      local on = map:rect({ p.offset, 0 }, { p.offset + 19, 30 })
      map.data.mark = map:place_prefabs(map:tileset('huts'), 'hut', { count = p.huts, on = on })[1].marks.ore[1]
      map:put('wood', { 38, 38 })
    end)
    t:stage('ore', function(map) map:put('ore', map.data.mark) end)
    t:stage('loot', function(map) map:put('gold', map:rect({ 0, 33 }, { 30, 39 }):pick()) end)";
const ARGUMENTS: &str = "t.lua --seed 3 --no-picture";

fn create_prefab_project() -> ScratchDirectory {
    let scratch = ScratchDirectory::new();
    scratch.write_file(PREFAB_PATH, PREFAB_SOURCE).write_template("size = 40", PREFAB_STAGES);
    scratch
}

fn build_move(map: &Value, object_type: &str, offset: [i64; 2]) -> Value {
    json!({ "kind": "move", "object": find_objects(map, object_type)[0]["id"], "by": offset })
}

fn list_cells(map: &Value, object_type: &str) -> Vec<Value> {
    find_objects(map, object_type).iter().map(|object| object["at"].clone()).collect()
}

#[test]
fn reroll_keeps_the_prefab_of_an_edited_object() {
    let scratch = create_prefab_project();
    let studio = start_studio(&scratch, ARGUMENTS);
    let original = studio.get_map();
    let [chest, wood] = ["chest", "wood"].map(|name| find_objects(&original, name)[0]["at"].clone());
    let [x, y] = [0, 1].map(|axis| chest[axis].as_i64().unwrap());
    let addition = json!({ "kind": "add", "type": "artifact", "level": 0, "at": [x, y + 1], "copies": false });
    let offset_to_prefab = [x - wood[0].as_i64().unwrap(), y + 1 - wood[1].as_i64().unwrap()];
    for edit in [
        build_move(&original, "chest", [0, 1]),
        build_move(&original, "chest", [35 - x, 35 - y]),
        build_move(&original, "ore", [0, 1]),
        build_move(&original, "wood", offset_to_prefab),
        addition,
    ] {
        let edited = studio.apply_edit(edit.clone());
        let rerolled = studio.set_seed(4);
        assert_eq!(rerolled["edits"]["held"], json!(["huts"]), "{edit}");
        assert_eq!(rerolled["levels"], original["levels"], "{edit}");
        for object_type in ["chest", "ore", "wood", "artifact"] {
            assert_eq!(list_cells(&rerolled, object_type), list_cells(&edited, object_type), "{edit}");
        }
        assert_ne!(list_cells(&rerolled, "gold"), list_cells(&edited, "gold"), "{edit}");
        assert_replays(&scratch, "t.lua", "out/t-4.json");
        studio.apply_action(json!({ "do": "release" }));
        studio.set_seed(3);
    }
    studio.apply_edit(build_move(&original, "wood", [0, -1]));
    assert_ne!(studio.set_seed(4)["levels"], original["levels"]);
}

#[test]
fn parameter_does_not_move_the_prefab_under_an_added_object() {
    let scratch = create_prefab_project();
    let studio = start_studio(&scratch, ARGUMENTS);
    let original = studio.get_map();
    let chest = &find_objects(&original, "chest")[0]["at"];
    let cell = json!([chest[0], chest[1].as_i64().unwrap() + 1]);
    studio.apply_edit(json!({ "kind": "add", "type": "artifact", "level": 0, "at": cell, "copies": false }));
    assert_eq!(studio.apply_action(json!({ "do": "set", "key": "offset", "value": 20 }))["levels"], original["levels"]);
}

#[test]
fn reroll_keeps_the_stamps_and_patterns_of_an_edited_prop() {
    let rule_stage = "map:paint(map.all, 'grass')
        map:apply_rules { legend = { g = 'grass', s = 'sand', c = { tile = 'sand', prop = 'chest' } },
          rules = { { from = 'ggg/ggg/ggg', to = 'sss/scs/sss', limit = 3 } } }";
    let stamp_stage = "map:paint(map.all, 'grass')
        local sheet = map:sheet(map:tileset('plots'))
        sheet:place('plot', { math.random(0, 7), math.random(0, 7) })
        map:stamp(sheet)";
    for body in [rule_stage, stamp_stage] {
        let scratch = ScratchDirectory::new();
        let legend = "legend = { '.' = 'sand', c = { tile = 'sand', prop = 'chest' } }";
        let stamp = "[[stamp]]\nname = 'plot'\nshape = 'hall'\ndraw = '''\n.....\n.....\n..c..\n.....\n.....\n'''";
        scratch.write_file("stamps/plots/tileset.toml", format!("size = 5\n{legend}"));
        scratch.write_file("stamps/plots/plots.toml", stamp);
        scratch.write_template("size = 40", &format!("t:stage('plots', function(map) {body} end)"));
        let studio = start_studio(&scratch, ARGUMENTS);
        assert_ne!(studio.set_seed(4)["levels"], studio.set_seed(3)["levels"]);
        let edited = studio.drag_chest(0);
        assert_eq!(get_content(&studio.set_seed(4)), get_content(&edited), "{body}");
        assert_replays(&scratch, "t.lua", "out/t-4.json");
    }
}

#[test]
fn reports_changes_that_a_held_stage_ignores() {
    let scratch = create_prefab_project();
    let studio = start_studio(&scratch, ARGUMENTS);
    let cell = list_cells(&studio.drag_chest(0), "chest").remove(0);
    studio.set_seed(4);
    studio.apply_action(json!({ "do": "set", "key": "huts", "value": 1 }));
    let cause = format!("stage `huts` is held by the edited chest at ({}, {})", cell[0], cell[1]);
    studio.wait_for_output(&format!("note: parameter `huts` changed from 2 to 1, but {cause}"));
    studio.save_file(&scratch, PREFAB_PATH, PREFAB_SOURCE.replace("'floor'", "'sand'").as_bytes());
    assert!(studio.wait_for_output("huts.toml: seed 4").ends_with("locked or held, so not run: huts"));
}

#[test]
fn names_the_edit_of_a_dependent_stage() {
    let scratch = ScratchDirectory::new();
    scratch.write_file(TEMPLATE_PATH, TEMPLATE_SOURCE.replace("stage = \"loot\"", "stage = \"land\""));
    let studio = start_studio(&scratch, COMMAND_LINE);
    studio.drag_chest(0);
    studio.set_seed(4);
    studio.apply_action(json!({ "do": "set", "key": "coins", "value": 2 }));
    studio.wait_for_output("but stage `land` is held by the edited chest at");
    studio.lock_stage("land");
    studio.set_seed(5);
    studio.apply_action(json!({ "do": "set", "key": "coins", "value": 3 }));
    studio.wait_for_output("to 3, but stage `land` is locked");
}

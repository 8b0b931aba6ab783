//! The behaviour that the engine provides to every template.

mod diagnostics;
mod loading;
mod locks;
mod output;
mod requests;
mod retries;
mod symmetry;

use crate::common::{ScratchDirectory, as_list};
use serde_json::{Value, json};

const VALLEY: &str = r#"t:param("land", { stage = "terrain", default = 0.7, min = 0.3, max = 0.9 })
t:param("mines", { stage = "mines", default = 3, min = 0, max = 500 })
t:param("loot.kind", { stage = "loot", default = "chest", choices = { "chest", "gold" } })
t:preset("rich", { size = 80, mines = 5, loot = { kind = "gold" }, description = "Plenty" })
t:stage("layout", function(map) map.data.hill_center = map.all:shrink(20):pick() end)
t:stage("terrain", function(map, p)
  map:paint(map.all, "water")
  local hill = map:noise() * 4 - map:distance(map.data.hill_center)
  map:paint((hill:highest(p.land) | map:kept():grow(3)):largest(), "grass")
end)
t:stage("mines", function(map, p)
  map:place("town", { start = true })
  map:place("gold_mine", { count = p.mines, spacing = 6, guarded = true })
end)
t:stage("loot", function(map, p) map:place(p.loot.kind, { count = 5, prefer = map:noise() }) end)
t:stage("guards", { forced_by = { "mines" } }, function(map)
  map:guard(map:objects { guarded = true }, { strength = 3000 })
end)"#;

fn write_valley_template() -> ScratchDirectory {
    let scratch = ScratchDirectory::new();
    scratch.write_template("size = 64", VALLEY);
    scratch
}

/// Returns the objects of a stage without their `guard` field, and the stage's stored layer and data.
fn get_stage_output(map: &Value, stage_id: &str) -> Value {
    let remove_guard = |object: &Value| {
        let mut object = object.clone();
        object["guard"] = Value::Null;
        object
    };
    let objects: Vec<Value> =
        as_list(&map["objects"]).iter().filter(|object| object["generated"] == stage_id).map(remove_guard).collect();
    json!([objects, get_stage(map, stage_id)])
}

/// Returns the entry `stage_id` in the `stages` of a map, a report or a description.
fn get_stage<'a>(document: &'a Value, stage_id: &str) -> &'a Value {
    as_list(&document["stages"]).iter().find(|stage| stage["id"] == stage_id).unwrap()
}

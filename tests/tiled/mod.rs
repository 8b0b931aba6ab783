//! The Tiled exports contain the map's tiles and objects. `.ci/outside/tiled` renders them with Tiled itself.

mod art;
mod errors;
pub mod fixtures;
mod transitions;

use crate::common::{CommandOutput, ScratchDirectory, as_list};
use roxmltree::{Document, Node};
use serde_json::{Value, json};
use std::collections::BTreeMap;

fn find_by_name<'a>(list: &'a Value, name: &str) -> &'a Value {
    as_list(list).iter().find(|item| item["name"] == name).unwrap_or(&Value::Null)
}

fn find_elements<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |node| node.has_tag_name(tag))
}

fn format_attribute(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn assert_same_terrain(map: &Value, level: usize, tmj: &Value, tmx: &Document) {
    let gids: Vec<u64> =
        as_list(&find_by_name(&tmj["layers"], "terrain")["data"]).iter().flat_map(Value::as_u64).collect();
    let tiles = as_list(&tmj["tilesets"][0]["tiles"]);
    let names_by_gid: BTreeMap<_, _> =
        tiles.iter().map(|tile| (tile["id"].as_u64().unwrap() + 1, &tile["type"])).collect();
    let tile_indices = as_list(&map["levels"][level]["terrain"]).iter().flat_map(as_list);
    let expected_names = tile_indices.map(|index| &map["tiles"][index.as_u64().unwrap() as usize]["name"]);
    assert!(expected_names.eq(gids.iter().map(|gid| names_by_gid[gid])), "{}", map["generation"]["template"]);
    let csv = find_elements(tmx.root(), "data").next().unwrap().text().unwrap();
    assert!(csv.split(',').map(|gid| gid.trim().parse::<u64>().unwrap()).eq(gids));
}

fn assert_same_objects(map: &Value, level: usize, tmj: &Value, tmx: &Document) {
    let objects: Vec<&Value> = as_list(&map["objects"]).iter().filter(|object| object["level"] == level).collect();
    let tmj_objects = as_list(&find_by_name(&tmj["layers"], "objects")["objects"]);
    let tmx_group = find_elements(tmx.root(), "objectgroup").next().unwrap();
    let tmx_objects: Vec<Node> = find_elements(tmx_group, "object").collect();
    assert_eq!(tmj_objects.len(), objects.len());
    assert_eq!(tmx_objects.len(), objects.len());
    for ((object, tmj_object), tmx_object) in objects.iter().zip(tmj_objects).zip(tmx_objects) {
        assert_eq!(tmj_object["id"], object["id"]);
        assert_eq!(tmj_object["name"], object["type"]);
        assert_eq!(tmj_object["type"], object["kind"]);
        let get_property = |name| &find_by_name(&tmj_object["properties"], name)["value"];
        assert_eq!(json!([get_property("at_x"), get_property("at_y")]), object["at"]);
        for key in ["count", "key", "guard", "leads_to", "value"] {
            assert_eq!(*get_property(key), object[key]);
        }
        for key in ["id", "gid", "x", "y"] {
            assert_eq!(tmx_object.attribute(key).unwrap(), format_attribute(&tmj_object[key]));
        }
        let tmx_values =
            find_elements(tmx_object, "property").map(|property| property.attribute("value").unwrap().to_owned());
        let tmj_values = as_list(&tmj_object["properties"]).iter().map(|property| format_attribute(&property["value"]));
        assert!(tmx_values.eq(tmj_values));
    }
}

#[test]
fn exports_every_tile_and_object_in_both_formats() {
    for (arguments, expected_tile_sizes) in [
        ("dungeon --preset boss --size 20", &["32"][..]),
        ("hommv --size 72", &["32", "128"]),
        ("battlefield", &["32", "128"]),
    ] {
        let scratch = ScratchDirectory::new();
        let map = scratch.generate_map("a", &format!("{arguments} --seed 1 --export tmx,tmj"));
        for level in 0..as_list(&map["levels"]).len() {
            let stem = if level == 0 { "a".into() } else { format!("a.level{level}") };
            let tmj = scratch.read_json(&format!("{stem}.tmj"));
            let tmx_text = String::from_utf8(scratch.read_bytes(&format!("{stem}.tmx"))).unwrap();
            let tmx = Document::parse(&tmx_text).unwrap();
            let tile_sizes: Vec<_> =
                find_elements(tmx.root(), "tileset").map(|tileset| tileset.attribute("tilewidth").unwrap()).collect();
            assert_eq!(tile_sizes, expected_tile_sizes);
            assert!(scratch.read_bytes(tmj["tilesets"][0]["image"].as_str().unwrap()).starts_with(b"\x89PNG"));
            assert_same_terrain(&map, level, &tmj, &tmx);
            assert_same_objects(&map, level, &tmj, &tmx);
        }
    }
}

#[test]
fn numeric_layers_are_properties_or_else_named_in_a_note() {
    let scratch = ScratchDirectory::new();
    let statements = "map:set_layer('elevation', map:field(0.1), { on = map:mask { 2, 1 } })";
    fixtures::write_drawn_template(&scratch, &["gggg"; 4], statements);
    let mut values = [0.0; 16];
    values[6] = 0.1;
    for (is_included, expected) in [(true, json!(json!(values).to_string())), (false, Value::Null)] {
        scratch.generate_map("a", &format!("t.lua --export tmj --export-option numeric_layers={is_included}"));
        assert_eq!(find_by_name(&scratch.read_json("a.tmj")["properties"], "layer_elevation")["value"], expected);
        let notes = scratch.read_json("a.report.json")["notes"].to_string();
        assert_eq!(notes.contains("omitted: elevation") && notes.contains("--export heightmap"), !is_included);
    }
}

#[test]
fn preserves_property_types_and_escapes_text() {
    let scratch = ScratchDirectory::new();
    scratch.write_template(
        "size = 8, levels = 2",
        r#"t:stage("a", function(map)
          map:paint(map.all, "grass") map:level(1):paint(map.all, "grass") map:paint({ 1, 0 }, "water")
          local data = { note = 'é <b> & "c"\n\1', big = 1 << 40, list = { 1, 2, 3 }, lit = true, offset = { 0.5, 0 },
            height = 3, rmg_height = 4, ["2 b"] = 5 }
          local chest = map:put("chest", { 2, 3 }, { data = data })
          chest.key, chest.leads_to = map:put("gold", { 5, 5 }), map:level(1):put("gold", { 5, 5 })
        end)"#,
    );
    CommandOutput::capture(scratch.create_command().args([
        "run",
        "t.lua",
        "--export",
        "tmx,tmj",
        "--output",
        "R&D é.json",
    ]))
    .assert_success();
    let tmx = String::from_utf8(scratch.read_bytes("R&D é.tmx")).unwrap();
    let tmx = Document::parse(&tmx).unwrap();
    assert_eq!(find_elements(tmx.root(), "image").next().unwrap().attribute("source"), Some("R&D é.tiles.png"));
    let chest = find_elements(tmx.root(), "object").next().unwrap();
    assert_eq!(["x", "y"].map(|key| chest.attribute(key).unwrap()), ["80", "128"]);
    let expected = [
        ["note", "string", "é <b> & \"c\"\n"],
        ["big", "float", "1099511627776"],
        ["list", "string", "[1,2,3]"],
        ["lit", "bool", "true"],
        ["rmg_height_", "int", "3"],
        ["rmg_height", "int", "4"],
        ["rmg_2_b", "int", "5"],
        ["key", "object", "1000002"],
        ["leads_to", "int", "1000003"],
        ["leads_to_level", "int", "1"],
    ];
    let actual: Vec<_> = find_elements(chest, "property")
        .map(|node| ["name", "type", "value"].map(|key| node.attribute(key).unwrap()))
        .collect();
    assert!(expected.iter().all(|property| actual.contains(property)), "{actual:?}");
    let tmj = scratch.read_json("R&D é.tmj");
    let closed =
        as_list(&find_by_name(&tmj["layers"], "collision")["data"]).iter().enumerate().filter(|(_, gid)| **gid != 0);
    assert_eq!(closed.map(|(index, _)| index).collect::<Vec<_>>(), [1]);
}

#[test]
fn new_catalogue_tile_changes_no_other_id() {
    let list_ids = |tiles: &str| {
        let scratch = ScratchDirectory::new();
        let stage = r#"t:stage("a", function(map) map:paint(map.all, "grass") end)"#;
        scratch.write_template("size = 8", &format!("t:catalogue {{ tiles = {{ {tiles} }} }} {stage}"));
        scratch.generate_map("a", "t.lua --export tmj");
        let tiles = scratch.read_json("a.tmj")["tilesets"][0]["tiles"].take();
        BTreeMap::from_iter(as_list(&tiles).iter().map(|tile| (format_attribute(&tile["type"]), tile["id"].clone())))
    };
    let original_ids = list_ids("moss = {}, ice = {}");
    let mut new_ids = list_ids("moss = {}, ice = {}, ash = {}, clay = { data = { tiled_id = 20 } }");
    assert_eq!(new_ids.remove("clay"), Some(json!(20)));
    assert!(new_ids.remove("ash").is_some());
    assert_eq!(new_ids, original_ids);
    assert_eq!([&new_ids["void"], &new_ids["grass"], &new_ids["water"]], [0, 5, 15]);
}

#[test]
fn hexagonal_maps_stagger_cells_and_objects() {
    for (grid, stagger_axis, expected_anchor) in [("hex", "x", [72, 144]), ("hex_pointy", "y", [112, 104])] {
        let scratch = ScratchDirectory::new();
        let stage = r#"t:stage("a", function(map) map:paint(map.all, "grass") map:put("chest", { 3, 3 }) end)"#;
        scratch.write_template(&format!("size = 8, grid = {grid:?}"), stage).generate_map("a", "t.lua --export tmj");
        let tmj = scratch.read_json("a.tmj");
        let grid_fields = ["orientation", "staggeraxis", "staggerindex", "hexsidelength"].map(|key| &tmj[key]);
        assert_eq!(json!(grid_fields), json!(["hexagonal", stagger_axis, "odd", 16]));
        let chest = &find_by_name(&tmj["layers"], "objects")["objects"][0];
        assert_eq!([&chest["x"], &chest["y"]], expected_anchor);
    }
}

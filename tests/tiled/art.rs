//! Exports and pictures with the tilesets in tests/tiled/art/.

use super::find_by_name;
use super::fixtures::{copy_art, write_drawn_template};
use crate::common::{ScratchDirectory, as_list};
use serde_json::{Value, json};

const ROWS: [&str; 8] = [
    "gggggggggwww",
    "g###ggggrwww",
    "g###ggggrwww",
    "ggggggggrwww",
    "rrrrrrrrrwww",
    "gggggggggwww",
    "gggggggggwww",
    "gggggggggwww",
];
const OBJECTS: &str = r#"map:put("chest", { 1, 6 }) map:put("house", { 6, 6 }) map:put("gold", { 3, 6 })"#;

fn create_scratch() -> ScratchDirectory {
    let scratch = ScratchDirectory::new();
    copy_art(&scratch, "tilesets");
    write_drawn_template(&scratch, &ROWS, OBJECTS);
    scratch
}

fn list_names(list: &Value) -> Vec<&str> {
    as_list(list).iter().map(|item| item["name"].as_str().unwrap()).collect()
}

fn list_drawn_cells(tmj: &Value, layer: &str) -> Vec<usize> {
    let gids = as_list(&find_by_name(&tmj["layers"], layer)["data"]).iter().enumerate();
    gids.filter(|(_, gid)| **gid != 0).map(|(index, _)| index).collect()
}

fn read_pixel(scratch: &ScratchDirectory, name: &str, [x, y]: [usize; 2]) -> [u8; 3] {
    scratch.read_picture(name)[y][x]
}

#[test]
fn sets_with_transparency_become_layers_over_the_ground() {
    let scratch = create_scratch();
    scratch.generate_map("a", "t.lua --export tmj --export-option tileset=tilesets/meadow.tsx");
    let tmj = scratch.read_json("a.tmj");
    assert_eq!(list_names(&tmj["layers"]), ["terrain", "wall", "road", "collision", "objects", "places"]);
    for (layer, character) in [("road", "r"), ("wall", "#")] {
        let expected = Vec::from_iter(ROWS.concat().match_indices(character).map(|(index, _)| index));
        assert_eq!(list_drawn_cells(&tmj, layer), expected);
    }
    assert_eq!(list_drawn_cells(&tmj, "terrain").len(), 12 * 8);
    assert_eq!(scratch.read_bytes("a.tileset1.png"), scratch.read_bytes("tilesets/meadow.png"));
    assert_eq!([&tmj["tilewidth"], &tmj["tilesets"][0]["margin"], &tmj["tilesets"][0]["spacing"]], [16, 1, 2]);
}

#[test]
fn objects_become_sprites_blocks_or_placeholder_icons() {
    let scratch = create_scratch();
    scratch.write_file(
        "tilesets/own.toml",
        r#"tilesets = ["meadow.tsx", "props.tsj"]
           objects = { building = { rows = [[1, 2], [false, 3]], layer = "roofs" }, chset = 1 }"#,
    );
    scratch.generate_map("a", "t.lua --export tmj --export-option tileset=tilesets/own.toml");
    let tmj = scratch.read_json("a.tmj");
    let objects = &find_by_name(&tmj["layers"], "objects")["objects"];
    let describe =
        |name: &str| json!(["gid", "x", "y", "width", "height"].map(|key| &find_by_name(objects, name)[key]));
    let props = find_by_name(&tmj["tilesets"], "props");
    // Of a collection of images, only the tiles in use are embedded. This tileset anchors objects at `bottom`.
    assert_eq!(as_list(&props["tiles"]).len(), 1);
    assert!(
        scratch.read_bytes(props["tiles"][0]["image"].as_str().unwrap()) == scratch.read_bytes("tilesets/chest.png")
    );
    assert_eq!(describe("chest"), json!([props["firstgid"], 24, 112, 14, 12]));
    assert_eq!(describe("house"), json!([null, 80, 96, 32, 32]));
    assert_eq!(list_drawn_cells(&tmj, "roofs"), [77, 78, 90]);
    assert_eq!(describe("gold")[0], find_by_name(&tmj["tilesets"], "rmg")["firstgid"].as_u64().unwrap() + 1);
    let notes = scratch.read_json("a.report.json")["notes"].to_string();
    assert!(notes.contains("keep rmg's icons: gold\"") && notes.contains("`chset`"), "{notes}");
}

#[test]
fn embedded_tileset_converts_between_xml_and_json_without_loss() {
    let scratch = create_scratch();
    scratch.generate_map("a", "t.lua --seed 1 --export tmj --export-option tileset=tilesets/meadow.tsx");
    let original = scratch.read_json("a.tmj");
    let chest = as_list(&original["tilesets"][0]["tiles"]).iter().find(|tile| tile["animation"].is_array()).unwrap();
    assert_eq!(chest["properties"][0], json!({ "name": "sound", "type": "string", "value": "7 <waves>" }));
    assert_eq!(chest["objectgroup"]["objects"][0]["polygon"][1], json!({ "x": 16, "y": 0 }));

    // The JSON is written as XML with a byte order mark and CRLF, which is read again.
    scratch.write_file("copy.tsj", original["tilesets"][0].to_string());
    scratch.generate_map("b", "t.lua --seed 1 --export tmx --export-option tileset=copy.tsj");
    let tmx = String::from_utf8(scratch.read_bytes("b.tmx")).unwrap();
    let tileset = &tmx[tmx.find("<tileset").unwrap()..tmx.find("</tileset>").unwrap()];
    scratch.write_file("copy.tsx", format!("\u{feff}{tileset}</tileset>").replace('\n', "\r\n"));
    scratch.generate_map("a", "t.lua --seed 1 --export tmj --export-option tileset=copy.tsx");
    assert_eq!(scratch.read_json("a.tmj"), original);
}

#[test]
fn link_directory_refers_to_the_original_tileset() {
    let scratch = create_scratch();
    let options = "--export-option tileset=tilesets/meadow.tsx --export-option link_directory=../art/";
    scratch.generate_map("a", &format!("t.lua --export tmj {options}"));
    assert_eq!(scratch.read_json("a.tmj")["tilesets"][0], json!({ "firstgid": 1, "source": "../art/meadow.tsx" }));
    assert!(!scratch.path("a.tileset1.png").exists());
}

#[test]
fn installed_pack_draws_its_picture_and_export_in_its_art() {
    let scratch = ScratchDirectory::new();
    copy_art(&scratch, "own/tilesets");
    write_drawn_template(&scratch, &ROWS, OBJECTS);
    let template = String::from_utf8(scratch.read_bytes("t.lua")).unwrap();
    scratch
        .write_file("own/pack.toml", "name = \"own\"\nversion = \"1.0.0\"\ndescription = \"\"\napi = 1\n")
        .write_file(
            "own/templates/t.lua",
            template.replace("return t", "t:tiled_tileset \"tilesets/meadow.toml\" return t"),
        );
    scratch.run_rmg("pack build own --output own.rmgpack").assert_success();
    scratch.run_rmg("pack install own.rmgpack").assert_success();
    scratch.run_rmg("run own/t --seed 1 --export tmx --output a.json").assert_success();
    assert_eq!(scratch.read_bytes("a.tileset1.png"), scratch.read_bytes("own/tilesets/meadow.png"));

    scratch.run_rmg("run own/t --seed 1 --output b.json").assert_success();
    scratch.run_rmg("run t.lua --seed 1 --output plain.json").assert_success();
    // The corner pixels of the art's grass have exactly this colour.
    let expected = [106, 168, 79];
    assert_eq!(read_pixel(&scratch, "b.png", [0, 0]), expected);
    assert_ne!(read_pixel(&scratch, "plain.png", [0, 0]), expected);

    scratch.generate_map("c", "own/t --export tmj --export-option tileset=none");
    assert_eq!(scratch.read_json("c.tmj")["tilesets"][0]["name"], "rmg");
}

#[test]
fn picture_and_legend_use_the_art_unless_the_picture_is_plain() {
    let scratch = create_scratch();
    scratch.run_rmg("run t.lua --seed 1 --output plain.json").assert_success();
    let template = String::from_utf8(scratch.read_bytes("t.lua")).unwrap();
    scratch.write_file("t.lua", template.replace("return t", "t:tiled_tileset 'tilesets/meadow.toml' return t"));
    scratch.run_rmg("run t.lua --seed 1 --output a.json --plain-picture").assert_success();
    scratch.run_rmg("run t.lua --seed 1 --count 1 --report-dir batch --plain-picture").assert_success();
    for name in ["a.png", "batch/seed_1.png"] {
        assert!(scratch.read_picture(name) == scratch.read_picture("plain.png"), "{name}");
    }

    scratch.run_rmg("run t.lua --seed 1 --output b.json").assert_success();
    let legend_left = 14 * ROWS[0].len();
    let has_legend_color = |color| scratch.read_picture("b.png").iter().any(|row| row[legend_left..].contains(&color));
    // The colours of grass and of the chest in the art.
    assert_eq!([[106, 168, 79], read_pixel(&scratch, "b.png", [21, 94])].map(has_legend_color), [true; 2]);
}

#[test]
fn hidden_layer_has_the_costs_that_the_art_lacks() {
    let scratch = create_scratch();
    let template = String::from_utf8(scratch.read_bytes("t.lua")).unwrap();
    let catalogue = "t:catalogue { tiles = { water = { extends = true, costs = { ship = 2 } } } } return t";
    scratch.write_file("t.lua", template.replace("return t", catalogue));
    scratch.generate_map("a", "t.lua --export tmj --export-option tileset=tilesets/meadow.tsx");
    let tmj = scratch.read_json("a.tmj");
    let layer = find_by_name(&tmj["layers"], "tile_data");
    let tileset = find_by_name(&tmj["tilesets"], "rmg");
    let get_cost = |gid: &Value| {
        let id = gid.as_u64().unwrap() - tileset["firstgid"].as_u64().unwrap();
        let tile = as_list(&tileset["tiles"]).iter().find(|tile| tile["id"] == id).unwrap();
        find_by_name(&tile["properties"], "cost_ship")["value"].as_f64()
    };
    let expected = Vec::from_iter(ROWS.concat().chars().map(|character| (character == 'w').then_some(2.0)));
    assert_eq!(Vec::from_iter(as_list(&layer["data"]).iter().map(get_cost)), expected);
    assert_eq!([&layer["visible"], &find_by_name(&tmj["layers"], "objects")["visible"]], [false, true]);
}

#[test]
fn isometric_tileset_gives_an_isometric_map() {
    let scratch = create_scratch();
    let tileset = String::from_utf8(scratch.read_bytes("tilesets/meadow.tsx")).unwrap();
    let grid = r#"<grid orientation="isometric" width="16" height="8"/><image "#;
    scratch.write_file("tilesets/meadow.tsx", tileset.replace("<image ", grid));
    scratch
        .run_rmg("run t.lua --output a.json --export tmj --export-option tileset=tilesets/meadow.toml")
        .assert_success();
    let tmj = scratch.read_json("a.tmj");
    assert_eq!(json!([tmj["orientation"], tmj["tilewidth"], tmj["tileheight"]]), json!(["isometric", 16, 8]));
    let chest = find_by_name(&find_by_name(&tmj["layers"], "objects")["objects"], "chest");
    assert_eq!([&chest["x"], &chest["y"]], [16, 56]);
}

//! The messages for mistakes in catalogues.

use super::{GRASS_STAGE, MANIFEST};
use crate::common::{ScratchDirectory, as_list};
use serde_json::{Value, json};

const RUN_COMMAND: &str = "run templates/t.lua --output a.json";

/// Writes a pack with the icon `own/ship`, whose template loads `catalogue` and then has `stage`.
fn write_pack(catalogue: &str, stage: &str) -> ScratchDirectory {
    let scratch = ScratchDirectory::new();
    scratch.write_template("size = 8", &format!("t:catalogue 'scripts/catalogues/own.toml'\n{stage}"));
    scratch.write_file("templates/t.lua", scratch.read_bytes("t.lua")).write_file("pack.toml", MANIFEST);
    scratch.write_file("scripts/icons/own.toml", "ship = { size = 1, parts = ['main circle 50 50 40'] }");
    scratch.write_file("scripts/catalogues/own.toml", catalogue);
    scratch
}

#[test]
fn one_error_lists_every_unknown_icon_with_its_line() {
    let catalogue = "[tiles]\nwood = { scenery = ['pine', 'boulders'] }\n[objects]\nwreck = { icon = 'ship' }\n\
        [objects.beacon]\nicon = 'none/tower'\n[objects.box]\nicon = 'common/chest'";
    let stage = "t:stage('a', function(map) map:paint(map.all, 'grass') map:put('wreck', { 2, 2 }) end)";
    let scratch = write_pack(catalogue, stage);
    for flags in ["", "--no-picture --export tmx"] {
        scratch.run_rmg(&format!("{RUN_COMMAND} {flags}")).assert_error(&[
            "has 3 unknown icons",
            "own.toml:2: `tiles.wood.scenery` names `boulders`; did you mean `boulder`",
            "own.toml:4: `objects.wreck.icon` names `ship`; did you mean `own/ship`",
            "own.toml:6: `objects.beacon.icon` names `none/tower`; did you mean ",
            "`heroes/tower`",
            "rmg list --icons",
        ]);
    }
}

#[test]
fn lists_the_built_in_icons_and_those_of_a_pack() {
    let scratch = write_pack("", GRASS_STAGE);
    for (template, has_own_icon) in [("", false), ("templates/t.lua", true)] {
        let output = scratch.run_rmg(&format!("list --json --icons {template}")).assert_success();
        let names: Value = serde_json::from_str(&output.stdout).unwrap();
        let is_listed = ["tree", "heroes/tower", "own/ship"].map(|name| as_list(&names).contains(&json!(name)));
        assert_eq!(is_listed, [true, true, has_own_icon]);
    }
    assert!(scratch.run_rmg("list --icons templates/t.lua").assert_success().stdout.contains("\nown/ship\n"));
}

#[test]
fn errors_quote_the_line_of_the_catalogue() {
    for (catalogue, fragments) in [
        ("[tiles]\n\n[object]\nbox = {}", ["own.toml:3: [object]", "did you mean `objects`?"]),
        ("[tiles]\nwood = { scenery = 'pine' }", ["own.toml:2: wood =", "`scenery`: expected a list, not string"]),
        ("[tiles.box]\n[objects.box]\nshap = '#'", ["own.toml:2: [objects.box]", "did you mean `shape`?"]),
    ] {
        write_pack(catalogue, GRASS_STAGE).run_rmg(RUN_COMMAND).assert_error(&fragments);
    }
}

#[test]
fn a_file_name_without_its_directory_suggests_the_path() {
    let scratch = write_pack("", &format!("t:catalogue 'own.toml' {GRASS_STAGE}"));
    for template in ["templates/t.lua", "t.lua"] {
        scratch.run_rmg(&format!("run {template}")).assert_error(&["did you mean `scripts/catalogues/own.toml`?"]);
    }
}

#[test]
fn a_catalogue_beside_a_template_can_have_guard_settings() {
    let scratch = ScratchDirectory::new();
    scratch.write_template("size = 8", &format!("t:catalogue 'own.toml' {GRASS_STAGE}"));
    assert_eq!(scratch.write_file("own.toml", "guards.radius = 2").generate_map("a", "t.lua")["guard_radius"], 2);
}

#[test]
fn a_misspelt_movement_class_gets_a_note() {
    let catalogue = "[tiles]\nice.costs = { wlak = 3, ship = 1 }\nsea.costs = { ship = 1, walk = 2 }\n\
        reef.costs = { shp = 2, fly = 1 }";
    let scratch = write_pack(catalogue, GRASS_STAGE);
    scratch.generate_map("a", "templates/t.lua");
    let expected = [
        "only tile `reef` has the movement class `shp`; did you mean `ship`?",
        "only tile `ice` has the movement class `wlak`; did you mean `walk`?",
    ];
    assert_eq!(scratch.read_json("a.report.json")["notes"], json!(expected));
}

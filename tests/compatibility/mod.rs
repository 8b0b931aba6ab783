//! What stays the same from one release to the next: seeds give the same maps, and stored maps open.

use crate::common::{CommandOutput, ScratchDirectory, as_list, get_repository_root};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::io::Read;

/// Hashes `map` without the hashes of its scripts, which change with every comment, and its edit bookkeeping.
fn hash_map(mut map: Value) -> String {
    map["generation"]["made_with"].take();
    map["checksum"].take();
    for key in ["record_checksums", "object_reserves"] {
        map.as_object_mut().unwrap().remove(key);
    }
    Sha256::digest(map.to_string())[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `.ci/outside/processor` runs this test on an emulated processor too.
#[test]
fn fixed_seeds_match_golden_hashes() {
    let scratch = ScratchDirectory::new();
    let path = get_repository_root().join("tests/compatibility/hashes.toml");
    let expected: BTreeMap<String, String> = toml::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let actual: BTreeMap<_, _> =
        expected.keys().map(|flags| (flags.clone(), hash_map(scratch.generate_map("a", flags)))).collect();
    if std::env::var_os("UPDATE_HASHES").is_some() {
        return std::fs::write(path, toml::to_string(&actual).unwrap()).unwrap();
    }
    assert_eq!(actual, expected, "if you meant to change these maps, run UPDATE_HASHES=1 cargo test compatibility::");
}

#[test]
fn built_in_and_on_disk_templates_give_identical_bytes() {
    let scratch = ScratchDirectory::new();
    for template in ["hommv", "battlefield", "dungeon"] {
        scratch.generate_map("built_in", &format!("{template} --seed 4"));
        let mut command = scratch.create_command();
        command.arg("run").arg(get_repository_root().join(format!("templates/{template}.lua")));
        CommandOutput::capture(command.args(["--seed", "4", "--no-picture", "--output", "on_disk.json"]))
            .assert_success();
        assert!(scratch.read_bytes("built_in.json") == scratch.read_bytes("on_disk.json"), "{template}");
    }
}

/// Replaces the values of each numeric layer by their bytes, because releases may compress the same bytes differently.
fn decompress_layers(mut map: Value) -> Value {
    let stages = map["stages"].as_array_mut().unwrap();
    for layer in stages.iter_mut().filter_map(|stage| stage.get_mut("numeric_layers")?.as_array_mut()).flatten() {
        let compressed = BASE64_STANDARD.decode(layer["values"].as_str().unwrap()).unwrap();
        let mut bytes = Vec::new();
        flate2::read::ZlibDecoder::new(&compressed[..]).read_to_end(&mut bytes).unwrap();
        layer["values"] = bytes.into();
    }
    map
}

/// Checks that the map `fixture` opens unchanged, and that `rerolled_stage` can be rerolled over `locked_stages`.
/// Returns the stored map and the rerolled one.
fn assert_opens_and_rerolls(fixture: &str, locked_stages: &str, rerolled_stage: &str) -> [Value; 2] {
    let scratch = ScratchDirectory::new();
    let stored = std::fs::read(get_repository_root().join(format!("tests/compatibility/{fixture}.json"))).unwrap();
    let old = decompress_layers(scratch.write_file("old.json", stored).read_json("old.json"));
    let all_stages =
        Vec::from_iter(as_list(&old["stages"]).iter().map(|stage| stage["id"].as_str().unwrap())).join(",");
    let reopened = decompress_layers(scratch.generate_map("reopened", &format!("--base old.json --lock {all_stages}")));
    for key in ["grid", "levels", "starts", "zones", "links", "objects", "stages"] {
        assert!(reopened[key] == old[key], "{fixture}: {key}");
    }

    let new = scratch.generate_map("new", &format!("--base old.json --lock {locked_stages} --seed 99"));
    let list_objects = |map: &Value, stage: &str| {
        let objects = as_list(&map["objects"]).iter().filter(|object| object["generated"] == stage);
        Vec::from_iter(objects.map(|object| [&object["id"], &object["type"], &object["at"]].map(Value::clone)))
    };
    assert!(locked_stages.split(',').all(|stage| list_objects(&new, stage) == list_objects(&old, stage)), "{fixture}");
    assert_ne!(list_objects(&new, rerolled_stage), list_objects(&old, rerolled_stage), "{fixture}");
    [old, new]
}

#[test]
fn format_1_maps_open_completely_and_reroll() {
    assert_opens_and_rerolls("format-1/hommv", "layout,terrain,towns,scenery", "loot");
    assert_opens_and_rerolls("format-1/battlefield", "layout,terrain,water,settlements,roads", "dressing");
    assert_opens_and_rerolls("format-1/dungeon", "layout,doors,stamps,build", "loot");
}

#[test]
fn format_2_maps_open_completely_and_reroll() {
    assert_opens_and_rerolls("format-2/rts", "layout,terrain,bases", "resources");
    assert_opens_and_rerolls("format-2/skirmish", "layout,terrain,rivers,roads,castles,cover", "villages");
    assert_opens_and_rerolls("format-2/world", "continents,mountains,climate,rivers,resources,starts", "huts");
}

#[test]
fn format_2_edits_survive_a_reroll() {
    let [old, new] = assert_opens_and_rerolls("format-2/world_edited", "continents,mountains,climate,rivers", "huts");
    let list_authored_objects = |map: &Value| {
        Vec::from_iter(as_list(&map["objects"]).iter().filter(|object| object["generated"].is_null()).cloned())
    };
    assert_eq!(list_authored_objects(&old).len(), 1);
    assert_eq!(list_authored_objects(&new), list_authored_objects(&old));
    assert_eq!(as_list(&old["edits"]["terrain"]).len(), 1);
    assert_eq!(new["edits"]["terrain"], old["edits"]["terrain"]);
}

#[test]
fn api_1_pack_installs_and_reopens_its_map() {
    let scratch = ScratchDirectory::new();
    for name in ["marsh.rmgpack", "marsh.json"] {
        let path = get_repository_root().join("tests/compatibility/format-1").join(name);
        scratch.write_file(name, std::fs::read(path).unwrap());
    }
    scratch.run_rmg("pack install marsh.rmgpack").assert_success();
    let old = scratch.read_json("marsh.json");
    let reopened = scratch.generate_map("reopened", "--base marsh.json --lock terrain,objects");
    assert_eq!([&reopened["levels"], &reopened["objects"]], [&old["levels"], &old["objects"]]);

    scratch.generate_map("new", "marsh/marsh --preset flooded --export csv");
    let csv = String::from_utf8(scratch.read_bytes("new.csv")).unwrap();
    assert_eq!(csv.matches('0').count(), 3 * 16);
}

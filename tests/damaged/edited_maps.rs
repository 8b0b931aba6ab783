//! The records that only map format 2 has, and the studio's state file.

use super::{assert_mutations_are_handled, generate_cases, is_internal_error, mutations};
use crate::common::ScratchDirectory;
use crate::watch::edit_helpers::{COMMAND_LINE, MAP_PATH, TEMPLATE_PATH, TEMPLATE_SOURCE, build_stroke, start_studio};
use crate::watch::process::WatchProcess;
use serde_json::json;

/// This stage follows the three of `TEMPLATE_SOURCE`.
const RELIEF_STAGE: &str = r#"t:stage("relief", function(map)
  map:set_layer("elevation", map:noise(), { on = map:disc({ 16, 16 }, 9) })
  map:objects({ type = "gold" })[1].coins = 7
end)
return t"#;

/// Returns a project whose map has a numeric layer, a change to another stage's object, and every kind of edit.
fn create_edited_project() -> ScratchDirectory {
    let scratch = ScratchDirectory::new();
    scratch.write_file(TEMPLATE_PATH, TEMPLATE_SOURCE.replace("return t", RELIEF_STAGE));
    let studio = start_studio(&scratch, COMMAND_LINE);
    studio.apply_edit(build_stroke("water", &[[4, 19], [12, 19]], 1));
    studio.apply_edit(json!({ "kind": "add", "type": "wood", "level": 0, "at": [2, 29], "copies": false }));
    studio.delete_chest();
    studio.drag_chest(0);
    scratch
}

#[test]
fn handles_damaged_layers_changes_and_edits() {
    let scratch = create_edited_project();
    for (pointer, flags) in [
        ("/stages/3/numeric_layers", "--seed 4 --lock relief --export heightmap --base"),
        ("/stages/3/changes", "--seed 4 --lock loot,relief --base"),
        ("/edits", "--seed 4 --base"),
        ("/edits", "--request"),
        ("", "--request"),
    ] {
        let command = format!("run {TEMPLATE_PATH} --output b.json --force --no-picture {flags} {MAP_PATH}");
        assert_mutations_are_handled(&scratch, MAP_PATH, &command, |original, random| {
            mutations::mutate_json_at(pointer, original, random)
        });
    }
}

#[test]
fn studio_starts_with_damaged_state_file() {
    let scratch = create_edited_project();
    let file_names = scratch.path("out").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let state_path =
        file_names.map(|name| format!("out/{}", name.display())).find(|path| path.ends_with(".studio.json")).unwrap();
    let [original_state, original_map] = [&state_path, MAP_PATH].map(|path| scratch.read_bytes(path));
    let mut rejected_count = 0;
    for (case, mut random) in generate_cases(20) {
        scratch.write_file(&state_path, mutations::mutate_json(&original_state, &mut random));
        scratch.write_file(MAP_PATH, &original_map);
        let studio = WatchProcess::start(&scratch, COMMAND_LINE);
        let output = format!("{}\n{}", studio.wait_for_idle(), studio.get_output());
        assert!(!is_internal_error(&output), "case {case}:\n{output}");
        rejected_count += usize::from(output.contains("The saved state was not resumed"));
    }
    assert!(rejected_count > 0);
}

//! A restarted studio resumes edits and locks. Dropping a `WatchProcess` kills its process.

use crate::watch::edit_helpers::*;
use serde_json::json;

#[test]
fn resumes_edits_seed_and_settings_with_current_template() {
    for flags in ["", "--seed 3", "--output out/a.json", "--seed 3 --output out/a.json", "--seed 3 --set coins=2"] {
        let scratch = create_project();
        let command_line = format!("{TEMPLATE_PATH} --no-picture {flags}");
        let studio = start_studio(&scratch, &command_line);
        studio.set_seed(8);
        studio.apply_action(json!({ "do": "size", "width": 40, "height": 36 }));
        studio.apply_action(json!({ "do": "set", "key": "coins", "value": 9 }));
        studio.delete_chest();
        studio.delete_chest();
        let edited = studio.drag_chest(0);
        drop(studio);
        assert_eq!(start_studio(&scratch, &command_line).get_map(), edited, "{flags}");

        scratch.write_file(TEMPLATE_PATH, TEMPLATE_SOURCE.replace("count = 2", "count = 5"));
        let resumed = start_studio(&scratch, &command_line).get_map();
        assert_eq!(find_objects(&resumed, "chest"), find_objects(&edited, "chest"), "{flags}");
        assert_eq!(Vec::from_iter(find_objects(&resumed, "gold").iter().map(|gold| &gold["coins"])), [9; 5]);
        assert_eq!(list_backups(&scratch), [""; 0]);
    }
}

#[test]
fn resumes_lock_that_no_run_has_applied() {
    let scratch = create_project();
    let studio = start_studio(&scratch, COMMAND_LINE);
    let original = scratch.read_bytes(MAP_PATH);
    let locked = studio.lock_stage("chests");
    drop(studio);
    assert!(scratch.read_bytes(MAP_PATH) == original);
    assert_replays(&scratch, TEMPLATE_PATH, MAP_PATH);

    scratch.write_file(TEMPLATE_PATH, TEMPLATE_SOURCE.replace("count = 4", "count = 7"));
    let studio = start_studio(&scratch, COMMAND_LINE);
    assert_eq!(studio.get_state()["locks"], json!(["land", "chests"]));
    assert_eq!(find_objects(&studio.set_seed(4), "chest"), find_objects(&locked, "chest"));
}

#[test]
fn does_not_resume_removed_lock_or_lock_of_removed_stage() {
    let scratch = create_project();
    let command_line = format!("{COMMAND_LINE} --output out/a.json");
    let studio = start_studio(&scratch, &command_line);
    studio.lock_stage("chests");
    studio.lock_stage("loot");
    studio.set_seed(4);
    studio.apply_action(json!({ "do": "lock", "stage": "chests", "locked": false }));
    drop(studio);
    scratch.write_file(TEMPLATE_PATH, TEMPLATE_SOURCE.replace("\"loot\"", "\"gold\""));
    let state = start_studio(&scratch, &command_line).get_state();
    assert_eq!(state["seed"], 4);
    assert_eq!(state["locks"], json!(["land"]));
}

#[test]
fn starts_from_command_line_without_edits_or_locks() {
    let scratch = create_project();
    let studio = start_studio(&scratch, COMMAND_LINE);
    let original = studio.get_map();
    studio.set_seed(8);
    studio.drag_chest(0);
    studio.apply_action(json!({ "do": "preset", "id": "rich" }));
    drop(studio);
    assert_eq!(start_studio(&scratch, COMMAND_LINE).get_map(), original);
}

#[test]
fn resumes_each_template_of_directory() {
    for flags in ["", "--output out/a.json"] {
        let scratch = create_project();
        let command_line = format!("templates --no-picture {flags}");
        scratch.write_file("templates/u.lua", TEMPLATE_SOURCE);
        let studio = start_studio(&scratch, &command_line);
        let templates = studio.get_state()["templates"].take();
        let build_open_action = |index: usize| json!({ "do": "open", "template": templates[index] });
        studio.apply_action(build_open_action(0));
        let first_map = studio.delete_chest();
        studio.apply_action(build_open_action(1));
        let second_map = studio.lock_stage("loot");
        drop(studio);

        let studio = start_studio(&scratch, &command_line);
        assert_eq!(studio.apply_action(build_open_action(0)), first_map, "{flags}");
        assert_eq!(studio.get_state()["locks"], json!([]), "{flags}");
        assert_eq!(get_content(&studio.apply_action(build_open_action(1))), get_content(&second_map), "{flags}");
        assert_eq!(studio.get_state()["locks"], json!(["loot"]));
    }
}

#[test]
fn adopts_hand_edit_from_before_restart() {
    let scratch = create_project();
    let command_line = format!("{TEMPLATE_PATH} --no-picture");
    let seed = start_studio(&scratch, &command_line).get_state()["seed"].take();
    let path = format!("out/t-{seed}.json");
    edit_file(&scratch, &path, edit_objects);
    let studio = start_studio(&scratch, &command_line);
    assert_eq!(studio.get_state()["seed"], seed);
    assert_objects_edited(&studio.lock_stage("land"));
    drop(studio);

    edit_file(&scratch, &path, |map| map["generation"]["parameters"]["coins"] = 6.into());
    let studio = start_studio(&scratch, &command_line);
    let map = studio.get_map();
    assert_objects_edited(&map);
    assert_eq!(find_objects(&map, "gold")[0]["coins"], 6);
    assert_eq!(studio.get_state()["locks"], json!(["land"]));
    assert_eq!(list_backups(&scratch), [""; 0]);
}

#[test]
fn resumes_map_file_without_state_file_and_applies_new_defaults() {
    let scratch = create_project();
    scratch.run_rmg(&format!("run {COMMAND_LINE} --size 40")).assert_success();
    edit_file(&scratch, MAP_PATH, edit_objects);
    let studio = start_studio(&scratch, COMMAND_LINE);
    let map =
        studio.save_file(&scratch, TEMPLATE_PATH, TEMPLATE_SOURCE.replace("default = 1", "default = 2").as_bytes());
    assert_objects_edited(&map);
    assert_eq!(map["width"], 40);
    assert_eq!(find_objects(&map, "gold")[0]["coins"], 2);
}

#[test]
fn resumes_edits_of_request_file_unless_it_changed() {
    for flags in ["--request out/a.json", "--request out/a.json --output out/a.json"] {
        let scratch = create_project();
        let command_line = format!("{TEMPLATE_PATH} --no-picture {flags}");
        scratch.generate_map("out/a", "templates/t.lua --seed 3");
        let studio = start_studio(&scratch, &command_line);
        studio.drag_chest(0);
        let edited = studio.lock_stage("loot");
        drop(studio);
        let studio = start_studio(&scratch, &command_line);
        assert_eq!(get_content(&studio.get_map()), get_content(&edited));
        assert_eq!(studio.get_state()["locks"], json!(["loot"]));
    }
    let scratch = create_project();
    let command_line = format!("{TEMPLATE_PATH} --request a.json");
    scratch.generate_map("a", "templates/t.lua --seed 3");
    start_studio(&scratch, &command_line).drag_chest(0);
    let replacement = scratch.generate_map("a", "templates/t.lua --seed 5");
    assert_eq!(start_studio(&scratch, &command_line).get_map(), replacement);
}

#[test]
fn reports_corrupt_state_file_and_resumes_map_file() {
    let scratch = create_project();
    let edited = start_studio(&scratch, COMMAND_LINE).delete_chest();
    let mut paths = scratch.path("out").read_dir().unwrap().map(|entry| entry.unwrap().path());
    std::fs::write(paths.find(|path| path.to_string_lossy().ends_with(".studio.json")).unwrap(), "{").unwrap();
    let studio = start_studio(&scratch, COMMAND_LINE);
    studio.wait_for_output("The saved state was not resumed: cannot read");
    assert_eq!(studio.get_map(), edited);
}

#[test]
fn names_the_command_line_that_has_edits() {
    let scratch = create_project();
    let other_command_line = format!("{TEMPLATE_PATH} --no-picture");
    start_studio(&scratch, COMMAND_LINE).set_seed(8);
    assert_eq!(start_studio(&scratch, &other_command_line).get_state()["notices"], json!([]));
    start_studio(&scratch, COMMAND_LINE).drag_chest(0);
    let expected = format!("edits or locks of `t` at seed 3. To resume them, run `rmg watch --port 0 {COMMAND_LINE}`");
    start_studio(&scratch, &other_command_line).wait_for_output(&expected);
}

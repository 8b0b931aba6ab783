//! A failed check names the stage that broke it.

use crate::common::{ScratchDirectory, as_list};
use serde_json::{Value, json};

const MINE: &str = "map:paint(map.all, 'grass') map:add_start({ 1, 1 })
    map:put('chest', { 40, 40 })
    map:guard(map:place('gold_mine', { on = map:rect({ 10, 10 }, { 30, 30 }), guarded = true }), { strength = 900 })";
const HOMES: &str = "local graph = map:graph()
    graph:link(graph:zone('home', { start = true }), graph:zone('core', { shared = true }))
    map:partition(graph:embed())
    map:place('town', { zone = map.zones[1], start = true })";
const SYMMETRIC: &str = "symmetry = 'rotate2'";

/// Writes a template whose stage `fault` is surrounded by stages that change the map without breaking it.
fn write_faulty_template(spec: &str, setup: &str, fault: &str, declarations: &str) -> ScratchDirectory {
    let scratch = ScratchDirectory::new();
    let stages = format!(
        "t:stage('setup', function(map) {setup} end)
        t:stage('before', function(map) map:paint(map:walkable():sample(0.1), 'sand') end)
        t:stage('fault', function(map) {fault} end)
        t:stage('after', function(map) map:paint(map:tiles('sand'), 'snow', {{ copies = false }}) end)
        t:stage('last', function(map) map.data.is_done = true end)
        {declarations}"
    );
    scratch.write_template(&format!("size = 64, {spec}"), &stages);
    scratch
}

fn run_failing_template(scratch: &ScratchDirectory, flags: &str) -> Value {
    let output = scratch.run_rmg(&format!("run t.lua --seed 1 --no-picture --output a.json {flags}"));
    assert_eq!(output.status, 1, "{}{}", output.stdout, output.stderr);
    scratch.read_json("a.report.json")
}

fn get_check<'a>(report: &'a Value, id: &str) -> &'a Value {
    as_list(&report["checks"]).iter().find(|check| check["id"] == id).unwrap()
}

#[test]
fn each_built_in_check_names_the_faulty_stage() {
    let fairness = "t:fairness { objects = { { kinds = { 'town' }, compare = { 'kind' } } } }";
    let cases = [
        ("shape", "", MINE, "map:paint({ 40, 40 }, 'water')", ""),
        ("reach", "", MINE, "map:paint(map:rect({ 0, 5 }, { 63, 5 }), 'water')", ""),
        ("linked", SYMMETRIC, HOMES, "map:paint(map.links[1].at, 'water')", ""),
        ("sealed", SYMMETRIC, HOMES, "map:paint(map.all, 'grass')", ""),
        ("guarded", "", MINE, "map:objects({ type = 'chest' })[1].guard = map:objects({ kind = 'guard' })[1]", ""),
        ("free_way", "", MINE, "map:put('gold', { 41, 40 }).guard = map:put('wolf', { 41, 41 })", ""),
        ("fair", SYMMETRIC, HOMES, "map:place('town', { zone = map.zones[1], copies = false })", fairness),
    ];
    for (id, spec, setup, fault, declarations) in cases {
        let report = run_failing_template(&write_faulty_template(spec, setup, fault, declarations), "--attempts 2");
        assert_eq!(get_check(&report, id)["stage"], "fault", "{id}: {}", report["checks"]);
        assert_eq!(report["attempts"][1]["from"], "fault", "{id}");
    }
}

#[test]
fn template_checks_name_the_stage_after_their_last_pass() {
    let declarations = "t:metric('water', function(map) return map:tiles('water'):count() end)
        t:check('dry', { metric = 'water', max = 0 })
        t:check('never', function(map) print('checked') return not assert(map.data.is_done) end)";
    let scratch = write_faulty_template("", MINE, "map:paint({ 60, 2 }, 'water')", declarations);
    let output = scratch.run_rmg("run t.lua --seed 1 --no-picture --output a.json --attempts 1");
    assert!(output.stdout.contains("FAILED dry: water is 1, above 0 (broken by stage `fault`)"), "{}", output.stdout);
    assert_eq!(output.stderr, "checked\n");
    assert_eq!(get_check(&scratch.read_json("a.report.json"), "never")["stage"], Value::Null);
    assert_eq!(scratch.read_json("a.json")["stages"][4]["data"]["is_done"], true);
}

#[test]
fn a_violation_that_a_later_stage_repairs_is_not_the_cause() {
    let declarations = "t:before('before', 'flood', function(map) map:paint({ 40, 40 }, 'water') end)
        t:after('before', 'drain', function(map) map:paint({ 40, 40 }, 'grass') end)";
    let scratch = write_faulty_template("", MINE, "map:paint({ 40, 40 }, 'water')", declarations);
    assert_eq!(get_check(&run_failing_template(&scratch, "--attempts 1"), "shape")["stage"], "fault");
}

#[test]
fn backtracking_is_summarised_in_one_note() {
    let scratch = write_faulty_template(SYMMETRIC, HOMES, "map:paint(map.links[1].at, 'water')", "");
    let report = run_failing_template(&scratch, "--attempts 12");
    assert_eq!(report["notes"], json!(["went back to `setup`, because `fault` failed in 12 of 12 attempts"]));
}

#[test]
fn a_failure_after_the_edits_is_attributed_to_them() {
    let scratch = write_faulty_template("", MINE, "map:paint(map:rect({ 50, 50 }, { 60, 60 }), 'water')", "");
    let mut map = scratch.generate_map("base", "t.lua --seed 1");
    let chest = map["objects"].as_array_mut().unwrap().iter_mut().find(|object| object["type"] == "chest").unwrap();
    chest["at"] = json!([55, 55]);
    chest["entrance"] = json!([55, 55]);
    scratch.write_file("base.json", map.to_string());
    let report = run_failing_template(&scratch, "--request base.json");
    let check = get_check(&report, "reach");
    assert_eq!((&check["stage"], &check["is_edit_failure"]), (&Value::Null, &json!(true)));
}

#[test]
fn the_picture_marks_the_violation() {
    let scratch = write_faulty_template("", MINE, "map:paint({ 40, 40 }, 'water')", "");
    assert_eq!(scratch.run_rmg("run t.lua --seed 1 --attempts 1 --output a.json").status, 1);
    let rows = scratch.read_picture("a.png");
    let center = 81 * rows.len() / 128;
    let color = rows[center][center];
    assert!(color.iter().zip([255, 0, 160]).all(|(actual, expected)| actual.abs_diff(expected) < 16), "{color:?}");
}

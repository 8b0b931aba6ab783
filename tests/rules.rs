//! Each built-in check fails a map that violates it, and reports the location.

use crate::common::{ScratchDirectory, as_list};

const OPEN_TERRAIN: &str = "map:paint(map.all, 'grass') map:add_start({ 1, 1 })";
const TWO_ZONES: &str = "local graph = map:graph()
    graph:link(graph:zone('a', { start = true }), graph:zone('b'))
    map:partition(graph:embed())
    map:place('town', { zone = map.zones[1], start = true })";
const TWO_HOMES: &str = "local graph = map:graph()
    graph:link(graph:zone('home', { start = true }), graph:zone('core', { shared = true }))
    map:partition(graph:embed())
    local towns = map:place('town', { zone = map.zones[1], start = true, walk = { from = map.all_links } })";

/// Generates a map with one stage, and returns the ids of the checks that fail.
fn list_failed_checks(spec: &str, declarations: &str, stage_body: &str) -> Vec<String> {
    let scratch = ScratchDirectory::new();
    scratch.write_template(
        &format!("size = 64, attempts = 1, {spec}"),
        &format!("{declarations}\nt:stage('all', function(map)\n{stage_body}\nend)"),
    );
    let output = scratch.run_rmg("run t.lua --seed 1 --output a.json");
    assert!(output.status < 2, "{}", output.stderr);
    let report = scratch.read_json("a.report.json");
    let failed_checks: Vec<_> = as_list(&report["checks"]).iter().filter(|check| check["status"] == "fail").collect();
    assert_eq!(output.status, if failed_checks.is_empty() { 0 } else { 1 });
    assert_eq!(report["ok"], failed_checks.is_empty());
    assert!(scratch.path("a.json").exists() && scratch.path("a.png").exists());
    assert!(
        failed_checks.iter().all(|check| check["id"] == "fair" || check["objects"][0]["x"].is_u64()),
        "{failed_checks:?}"
    );
    failed_checks.iter().map(|check| check["id"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_failed_checks(expected_ids: &[&str], setup: &str, modification: &str) {
    assert_eq!(list_failed_checks("", "", &format!("{setup}\n{modification}")), expected_ids);
}

#[test]
fn valid_maps_pass() {
    assert_failed_checks(&[], OPEN_TERRAIN, "map:guard(map:place('gold_mine', { count = 8 }), { strength = 900 })");
    assert_failed_checks(&[], TWO_ZONES, "map:guard(map.links, { strength = 900 })");
}

#[test]
fn shape_rejects_an_object_on_water() {
    assert_failed_checks(&["shape", "reach"], OPEN_TERRAIN, "map:put('chest', { 9, 9 }) map:paint({ 9, 9 }, 'water')");
}

#[test]
fn reach_takes_no_diagonal_steps() {
    assert_failed_checks(
        &["reach"],
        OPEN_TERRAIN,
        "map:put('chest', { 9, 9 }) map:paint({ { 8, 9 }, { 10, 9 }, { 9, 8 }, { 9, 10 } }, 'water')",
    );
}

const WALLED_CHEST: &str = "map:paint(map:rect({ 20, 20 }, { 30, 30 }):rim(), 'wall') map:put('chest', { 25, 25 })";

#[test]
fn reach_does_not_cross_a_building_entrance() {
    assert_failed_checks(
        &["reach"],
        OPEN_TERRAIN,
        &format!(
            "{WALLED_CHEST} map:paint({{ 25, 20 }}, 'grass')
            map:put('house', {{ 25, 20 }}, {{ blocks = {{ 24, 20 }} }})"
        ),
    );
}

#[test]
fn reach_follows_portals_and_requires_keys() {
    let portals = "local outer = map:put('portal', { 5, 9 })
        local inner = map:put('portal', { 27, 27 })
        outer.leads_to = inner
        inner.leads_to = outer";
    assert_failed_checks(&[], OPEN_TERRAIN, &format!("{WALLED_CHEST} {portals}"));
    let create_locked_door = |key_cell: &str| {
        format!(
            "{WALLED_CHEST} map:paint({{ 25, 20 }}, 'grass')
            map:put('gold', {{ 25, 20 }}).key = map:put('ore', {key_cell})"
        )
    };
    assert_failed_checks(&[], OPEN_TERRAIN, &create_locked_door("{ 5, 5 }"));
    assert_failed_checks(&["reach"], OPEN_TERRAIN, &create_locked_door("{ 22, 22 }"));
}

#[test]
fn linked_rejects_a_blocked_passage() {
    assert_failed_checks(&["linked"], TWO_ZONES, "map:paint(map.links[1].at, 'water')");
}

#[test]
fn sealed_rejects_a_missing_wall() {
    assert_failed_checks(&["sealed"], TWO_ZONES, "map:paint(map.all - map:near(map.links[1].at, 3), 'grass')");
}

#[test]
fn guarded_rejects_a_distant_guard() {
    assert_failed_checks(&["guarded"], OPEN_TERRAIN, "map:put('chest', { 9, 9 }).guard = map:put('guard', { 12, 9 })");
}

#[test]
fn free_way_rejects_an_object_watched_by_another_guard() {
    assert_failed_checks(
        &["free_way"],
        OPEN_TERRAIN,
        "map:put('chest', { 9, 9 }).guard = map:put('guard', { 10, 9 }) map:put('gold', { 11, 9 })",
    );
}

#[test]
fn hommv_fairness_is_stricter_at_each_level() {
    let find_lowest_failing_level = |modification: &str| {
        ["basic", "advanced", "expert", "mirror"].into_iter().find(|level| {
            let declarations = format!(
                "t:param('fairness', {{ default = '{level}' }}) t:fairness(require 'hommv.fairness')
                t:catalogue {{ objects = {{ windmill = {{}}, dolmen = {{}} }} }}"
            );
            let failed_checks =
                list_failed_checks("symmetry = { shares = 2 }", &declarations, &format!("{TWO_HOMES}\n{modification}"));
            assert!(failed_checks.iter().all(|id| id == "fair"));
            !failed_checks.is_empty()
        })
    };
    assert_eq!(
        find_lowest_failing_level("map:place('gold_mine', { zone = map.zones[1], copies = false })"),
        Some("basic")
    );
    assert_eq!(find_lowest_failing_level("map:guard(map.links, { strength = 500, copies = false })"), Some("advanced"));
    assert_eq!(
        find_lowest_failing_level("map:place('chest', { zone = map.zones[1], copies = false })"),
        Some("expert")
    );
    let place_sawmill = |player, steps| {
        format!(
            "local walk = {{ from = towns, min = {steps}, max = {steps} }}
            map:place('sawmill', {{ zone = map.all_zones[{player}], copies = false, walk = walk }})"
        )
    };
    assert_eq!(find_lowest_failing_level(&format!("{} {}", place_sawmill(1, 4), place_sawmill(2, 12))), Some("expert"));
    assert_eq!(find_lowest_failing_level(""), Some("mirror"));
}

#[test]
fn template_checks_fail_or_warn() {
    let checks = "t:metric('width', function(map) return map.width end)
        t:check('wide', { metric = 'width', min = 100 })
        t:check('wider', { metric = 'width', min = 200, level = 'warn' })
        t:check('narrow', { metric = 'width', max = 100 })";
    let scratch = ScratchDirectory::new();
    scratch.write_template("size = 8", &format!("t:stage('all', function(map) {OPEN_TERRAIN} end)\n{checks}"));
    let output = scratch.run_rmg("run t.lua --seed 1 --output a.json");
    assert!(
        output.status == 1
            && output.stdout.contains("FAILED wide: width is 8, below 100")
            && output.stdout.contains("warning wider"),
        "{}",
        output.stdout
    );
    assert_eq!(
        list_failed_checks("", "t:check('dry', function(map) return false, 'wet', { 3, 4 } end)", OPEN_TERRAIN),
        ["dry"]
    );
}

#[test]
fn free_way_does_not_blame_a_guard_for_water() {
    assert_failed_checks(
        &["reach"],
        OPEN_TERRAIN,
        "map:put('chest', { 29, 29 }).guard = map:put('guard', { 30, 29 }) map:put('gold', { 40, 9 })
        map:paint(map:rect({ 20, 0 }, { 22, 63 }), 'water')",
    );
}

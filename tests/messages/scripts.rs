//! The messages for mistakes in scripts and stamps.

use crate::common::{CommandOutput, ScratchDirectory};

const HUT: &str = "[[stamp]]\nname = 'hut'\nshape = 'prefab'\n\
    legend = { '#' = 'wall', r = { tile = 'floor', mark = 'raider' }, '+' = { tile = 'floor', door = 'plain' } }\n\
    draw = '''\n###\n\n#r+\n###\n'''\n";
const PLACE_HUT: &str = "map:paint(map.all, 'grass') hut = map:place_prefabs(map:tileset('huts'), 'hut')[1]";

/// Runs `statements` on line 4 of a template, after it has placed the prefab `hut` from `stamp_file`.
fn run_statements(stamp_file: &str, statements: &str) -> CommandOutput {
    let scratch = ScratchDirectory::new();
    scratch.write_file("stamps/huts/huts.toml", stamp_file);
    scratch
        .write_template("size = 12", &format!("local hut t:stage('a', function(map) {PLACE_HUT}\n{statements} end)"));
    scratch.run_rmg("run t.lua --seed 1 --no-picture")
}

#[test]
fn misspelt_names_get_the_matching_hint() {
    for (statements, expected) in [
        ("print(map.all | map.data.none)", "a misspelt field or an unset variable is nil"),
        ("map:place('chest', { on = 3 })", "`map:mask` converts cells"),
        ("map.all.grow(2)", "call a mask's methods with a colon"),
        ("print(map:noise():compute_drainage().lake)", "did you mean `lakes`?"),
        ("print(hut.cells)", "unknown prefab field `cells`"),
        ("map:connect { map.center, hut.doors[1].door_step }", "did you mean `doorstep`?"),
        ("print(hut.marks.raiders[1])", "has the mark `raiders`; did you mean `raider`?"),
        ("map:put('gold', hut.marks.boss)", "has the mark `boss`; choose from raider"),
    ] {
        run_statements(HUT, statements).assert_error(&[expected, "t.lua:4"]);
    }
}

#[test]
fn absent_optional_fields_of_a_prefab_are_nil() {
    let statements = "assert(hut.room == nil and hut.doors[1].to == nil and hut.marks.boss == nil and hut[1] == nil)
        hut.owner = 1
        assert(hut.owner == 1)";
    run_statements(HUT, statements).assert_success();
}

#[test]
fn a_prefab_survives_a_lock_and_locates_a_failed_check() {
    let scratch = ScratchDirectory::new();
    let declarations = format!(
        "local hut
        t:stage('a', function(map) {PLACE_HUT} end)
        t:stage('b', function(map)
          map:put('gold', hut.doors[1].doorstep)
          assert(not pcall(function() return hut.doors[1].door_step end))
        end)
        t:check('c', {{ level = 'warn' }}, function() return false, 'message', {{ hut, hut.doors[1] }} end)"
    );
    scratch.write_file("stamps/huts/huts.toml", HUT).write_template("size = 12", &declarations);
    let expected = scratch.generate_map("a", "t.lua --seed 1");
    assert_eq!(scratch.generate_map("b", "t.lua --base a.json --lock a --seed 2")["objects"], expected["objects"]);
}

#[test]
fn an_error_in_a_drawing_quotes_its_row() {
    for (row, expected) in [("#r+#", "row 2 of `draw` has 4"), ("#z+", "has no `z`"), ("#+#", "the door in row 2")] {
        for newline in ["\n", "\r\n"] {
            let stamp_file = HUT.replace("#r+", row).replace('\n', newline);
            run_statements(&stamp_file, "").assert_error(&[expected, &format!("huts.toml:8: {row}")]);
        }
    }
}

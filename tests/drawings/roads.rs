//! `map:connect` on a map with prefabs.

use crate::common::{CommandOutput, ScratchDirectory};

/// Runs `statements` on a map of 21 x 21 grass cells, with the prefab `hall` of `rows` at its centre.
fn run_statements(rows: &str, statements: &str) -> CommandOutput {
    let scratch = ScratchDirectory::new();
    let prefab = format!(
        "[[stamp]]\nname = 'hall'\nshape = 'prefab'\nrotate = false\ndraw = {:?}\n\
         legend = {{ '#' = 'wall', '.' = 'floor', '+' = {{ tile = 'floor', door = 'plain' }} }}",
        rows.replace('/', "\n")
    );
    let stage = format!(
        "t:stage('a', function(map)
          map:paint(map.all, 'grass')
          local options = {{ centers = map:mask {{ 10, 10 }}, keep_reachable = false }}
          local hall = map:place_prefabs(map:tileset('halls'), 'hall', options)[1]
          local ends = {{ {{ 1, 10 }}, {{ 19, 10 }} }}
          {statements}
        end)"
    );
    scratch.write_file("stamps/halls/halls.toml", prefab).write_template("size = 21, attempts = 1", &stage);
    scratch.run_rmg("run t.lua --seed 1 --no-picture")
}

#[test]
fn a_road_avoids_a_prefab_unless_it_may_cross() {
    let rows = "#####/#...#/+...+/#...#/#####";
    for options in ["", "width = 3", "through = map.all", "cost = 1"] {
        let statements = format!(
            "local road = map:connect(ends, {{ {options} }})
            assert(road == map:tiles('road') and not road:meets(hall.area) and road:flood(ends[1]):has(ends[2]))"
        );
        run_statements(rows, &statements).assert_success();
    }
    run_statements(rows, "assert(map:connect(ends, { cost = 1, cross_prefabs = true }):has(hall.at))").assert_success();
}

#[test]
fn a_road_to_a_prefab_ends_at_its_door_or_else_at_its_wall() {
    let statements = "local road = map:connect { ends[1], hall }
        assert(not map:tiles('road'):meets(hall.area) and road:grow(1):meets(hall.area))
        assert(not hall.doors[1] or road:has(hall.doors[1].doorstep))";
    for rows in ["#####/#...#/#...+/#...#/#####", "###/###/###"] {
        run_statements(rows, statements).assert_success();
    }
}

#[test]
fn a_road_crosses_a_prefab_only_through_its_doors() {
    let format_rows = |middle_row: &str| format!("{0}{middle_row}/{0}", "###/".repeat(10));
    let statements = "local road = map:connect(ends)
        assert(not map:tiles('road'):meets(hall.area) and road:has { 8, 10 } and road:has { 12, 10 })";
    run_statements(&format_rows("+.+"), statements).assert_success();
    run_statements(&format_rows("###"), statements).assert_error(&["found no path for a road", "`cross_prefabs`"]);
}

//! Rewrite rules, tile synthesis and prefabs, as a template uses them.

mod errors;
mod roads;
pub mod tiled;
mod village;

use crate::common::{ScratchDirectory, as_list, run_examples};
use serde_json::Value;

const HUT: &str = "[[stamp]]\nname = 'hut'\nshape = 'prefab'\nsubstitutions.'?' = 'c.'\n\
    legend = { '#' = 'wall', '.' = 'floor', '+' = { tile = 'bridge', door = 'plain' }, c = { tile = 'floor', prop = 'chest' } }\n\
    draw = '''\n#####\n#?..+\n#...#\n##+##\n'''\n";

/// Returns the tile names of the first level, row by row.
fn list_tile_names(map: &Value) -> Vec<Vec<&str>> {
    let get_name = |tile: &Value| map["tiles"][tile.as_u64().unwrap() as usize]["name"].as_str().unwrap();
    as_list(&map["levels"][0]["terrain"]).iter().map(|row| as_list(row).iter().map(get_name).collect()).collect()
}

fn count_tiles(map: &Value, name: &str) -> usize {
    list_tile_names(map).concat().into_iter().filter(|&other| other == name).count()
}

#[test]
fn manual_examples_generate_what_they_describe() {
    let scratch = ScratchDirectory::new();
    for page in ["rules.md", "synthesis.md", "prefabs.md"] {
        run_examples(&scratch, page);
    }
    assert_eq!(count_tiles(&scratch.read_json("out/pond-1.json"), "water"), 152);
    assert!(count_tiles(&scratch.read_json("out/ruins-1.json"), "wall") > 0);
    let hamlet = scratch.read_json("out/hamlet-1.json");
    assert_eq!(as_list(&hamlet["objects"]).iter().filter(|object| object["type"] == "gold").count(), 5);

    scratch.write_file("pack.toml", "name = 'fences'\nversion = '1.0.0'\napi = 1\n").write_file(
        "templates/fences.lua",
        r#"local rmg = require "rmg"
        local t = rmg.template { size = 9 }
        t:stage("a", function(map)
          map:paint(map.all, "grass")
          map:paint(map.center, "dirt")
          map:apply_rules(rmg.read("scripts/fences.toml"), { on = map:rect({ 0, 0 }, { 4, 8 }) })
        end)
        return t"#,
    );
    assert_eq!(count_tiles(&scratch.generate_map("fences", "templates/fences.lua --seed 1"), "wall"), 3);
}

#[test]
fn a_reroll_avoids_locked_stages_and_replays_their_prefabs() {
    let scratch = ScratchDirectory::new();
    scratch.write_file("stamps/huts/huts.toml", HUT).write_template(
        "size = 40",
        r#"t:stage("ground", function(map)
          map:synthesize_tiles { adjacency = { grass = { "grass", "dirt" } } }
          map:apply_rules { legend = { d = "dirt", T = { prop = "tree" } }, rules = { { from = "d", to = "T", limit = 9 } },
            keep_reachable = true }
        end)
        t:stage("first", function(map) map:place_prefabs(map:tileset("huts"), "hut", { count = 6 }) end)
        t:stage("second", function(map)
          assert(next(map.data) == nil)
          map:place_prefabs(map:tileset("huts"), "hut", { count = 6 })
        end)"#,
    );
    let base = scratch.generate_map("a", "t.lua --seed 1");
    assert_eq!(scratch.generate_map("b", "t.lua --seed 1 --base a.json --lock ground,first")["levels"], base["levels"]);
    for lock in ["first", "second"] {
        let map = scratch.generate_map(lock, &format!("t.lua --seed 2 --base a.json --lock {lock}"));
        assert_eq!((count_tiles(&map, "floor"), count_tiles(&map, "void")), (12 * 6, 0));
    }
}

#[test]
fn each_share_gets_the_same_prefabs() {
    let scratch = ScratchDirectory::new();
    scratch.write_file("stamps/huts/huts.toml", HUT).write_template(
        "size = 64, symmetry = { shares = 3 }",
        r#"t:stage("a", function(map)
          local graph = map:graph()
          local home = graph:zone("home", { start = true })
          graph:link(home, home, { across = 1 })
          map:partition(graph:embed())
          map:place("town", { zone = map.zones[1], start = true })
          local huts = map:place_prefabs(map:tileset("huts"), "hut", { zone = map.zones[1], count = 4 })
          assert(#huts == 12)
          for index, hut in ipairs(huts) do
            assert((hut.area - map.zones[1].copies[hut.copy].area):is_empty())
            assert(#hut.objects == #huts[index + 1 - hut.copy].objects)
          end
        end)"#,
    );
    scratch.generate_map("a", "t.lua --seed 1");
}

#[test]
fn a_mirror_image_reflects_the_facing_of_a_prop() {
    let scratch = ScratchDirectory::new();
    scratch.write_template(
        "size = 9, symmetry = 'mirror_left_right'",
        r#"t:stage("a", function(map)
          map:paint(map.all, "grass")
          map:paint({ 2, 0 }, "water")
          map:apply_rules {
            legend = { g = "grass", w = "water", T = { prop = "tree", facing = 30, offset = { 0.25, 0.5 } } },
            rules = { { from = "gw", to = "Tw", limit = 1, rotate = false } },
            on = map:mask { 1, 0 },
          }
        end)"#,
    );
    let map = scratch.generate_map("a", "t.lua --seed 1");
    let describe = |tree: &Value| format!("{} {} {}", tree["at"], tree["facing"], tree["offset"]);
    assert_eq!(
        Vec::from_iter(as_list(&map["objects"]).iter().map(describe)),
        ["[1,0] 30.0 [0.25,0.5]", "[7,0] 150.0 [-0.25,0.5]"]
    );
}

#[test]
fn stamps_leave_a_centred_prefab_unchanged() {
    let scratch = ScratchDirectory::new();
    let prefab = "[[stamp]]\nname = 'pond'\nshape = 'prefab'\ntags = ['wet']\nlegend = { w = 'water' }\ndraw = 'www'\n";
    scratch.write_file("stamps/ponds/ponds.toml", prefab).write_template(
        "size = 20, scale = 5",
        r#"t:catalogue("scripts/catalogues/dungeon.toml")
        t:stage("a", function(map)
          local ponds = map:tileset("ponds", map:tileset("crypt"))
          assert(table.concat(ponds:prefabs()) == "pond" and #ponds:prefabs("wet") == 1 and #ponds:prefabs("furniture") == 0)
          local options = { on = map.all, centers = map:mask { 12, 12 }, count = 2, at_least = 1, keep_reachable = false }
          local placed = map:place_prefabs(ponds, "wet", options)
          assert(#placed == 1 and placed[1].at.x == 12 and placed[1].at.y == 12)
          local sheet = map:sheet(map:tileset("crypt"))
          sheet:fit(map:coarsen(map.all, 5):shrink())
          map:stamp(sheet)
          assert(not map:blocked():meets(placed[1].area))
        end)"#,
    );
    let map = scratch.generate_map("a", "t.lua --seed 1");
    assert_eq!((count_tiles(&map, "water"), count_tiles(&map, "void")), (3, 0));
}

#[test]
fn unnamed_prefab_does_not_replace_that_of_the_fallback() {
    let scratch = ScratchDirectory::new();
    for tile in ["water", "sand"] {
        let prefab =
            format!("[[stamp]]\nshape = 'prefab'\ntags = ['{tile}']\nlegend = {{ a = '{tile}' }}\ndraw = 'aaa'\n");
        scratch.write_file(&format!("stamps/{tile}/prefabs.toml"), prefab);
    }
    scratch.write_template(
        "size = 20",
        r#"t:stage("a", function(map)
          map:paint(map.all, "grass")
          map:place_prefabs(map:tileset("water", map:tileset("sand")), "sand")
        end)"#,
    );
    assert_eq!(count_tiles(&scratch.generate_map("a", "t.lua --seed 1"), "sand"), 3);
}

use super::run_stage;
use crate::common::ScratchDirectory;
use serde_json::json;

/// `hills` writes a whole layer, and `pads` some cells of it. `--export bin` writes the result as floats.
fn write_layered_template() -> ScratchDirectory {
    let scratch = ScratchDirectory::new();
    scratch.write_template(
        "size = { 70, 30 }, levels = 2",
        r#"t:stage("hills", function(map)
          map:paint(map.all, "grass")
          map:set_layer("elevation", map:noise())
          map:level(1):set_layer("depth", -0.0, { on = map:mask() })
        end)
        t:stage("pads", function(map)
          map:set_layer("elevation", map:noise() + 50, { on = map:rect({ 60, 0 }, { 69, 0 }) })
          map:set_layer("elevation", math.huge, { on = { 0, 0 } })
        end)
        t:export("bin", function(map, out)
          assert(map:level(1):has_layer("depth") and not map:has_layer("depth"))
          out:text("bin", out:pack_fields("f", { map:get_layer("elevation") }))
        end)"#,
    );
    scratch
}

#[test]
fn locked_stage_restores_exactly_its_own_cells() {
    let scratch = write_layered_template();
    let generate_values = |name: &str, arguments: &str| {
        scratch.generate_map(name, &format!("t.lua --export bin {arguments}"));
        scratch.read_bytes(&format!("{name}.bin")).as_chunks::<4>().0.to_vec()
    };
    let base = generate_values("base", "--seed 1");
    let fresh = generate_values("fresh", "--seed 2");
    assert_eq!(scratch.read_json("base.json")["version"], 2);
    assert_eq!(base[0], f32::INFINITY.to_le_bytes());
    assert!(base[1] != fresh[1] && base[60] != fresh[60]);
    for (locks, hills, pads) in [("hills", &base, &fresh), ("pads", &fresh, &base), ("hills,pads", &base, &base)] {
        let mut expected = hills.clone();
        expected[60..70].copy_from_slice(&pads[60..70]);
        assert!(generate_values("b", &format!("--seed 2 --base base.json --lock {locks}")) == expected, "{locks}");
        generate_values("c", "--request b.json");
        assert!(scratch.read_bytes("b.json") == scratch.read_bytes("c.json"), "{locks} does not replay");
    }
}

#[test]
fn edited_layer_survives_replay_and_damaged_layer_is_rejected() {
    let scratch = write_layered_template();
    let mut map = scratch.generate_map("a", "t.lua --seed 1");
    let other_layer = scratch.generate_map("b", "t.lua --seed 2")["stages"][0]["numeric_layers"][0].take();
    map["stages"][0]["numeric_layers"][0] = other_layer.clone();
    scratch.write_file("edited.json", map.to_string());
    assert_eq!(scratch.generate_map("c", "t.lua --request edited.json")["stages"][0]["numeric_layers"][0], other_layer);

    for (key, value, fragment) in [
        ("values", json!("AAAA"), "`elevation` of stage `hills` is damaged"),
        ("level", json!(2), "damaged"),
        ("cells", json!([1, 5]), "damaged"),
        ("name", json!("../a"), "a layer's name"),
    ] {
        let mut damaged = map.clone();
        damaged["stages"][0]["numeric_layers"][0][key] = value;
        scratch.write_file("damaged.json", damaged.to_string());
        scratch.run_rmg("run t.lua --request damaged.json --output d.json").assert_error(&[fragment]);
    }
}

#[test]
fn failed_try_rolls_back_writes() {
    let stage_code = r#"map:set_layer("a", 1)
        map:try(function()
          map:set_layer("a", 2, { on = { 3, 3 } })
          map:set_layer("b", 2)
          assert(map:get_layer("a"):max() == 2)
          rmg.fail("no space")
        end)
        assert(map:get_layer("a"):max() == 1 and not map:has_layer("b"))"#;
    run_stage("size = 8", stage_code).assert_success();
}

#[test]
fn partial_write_is_copied_under_symmetry() {
    let stage_code = r#"map:set_layer("a", map:slope { 1, 10 }, { on = { 1, 2 } })
        map:set_layer("a", 5, { on = { 0, 0 }, copies = false })
        local layer = map:get_layer("a")
        assert(layer:at { 1, 2 } == 21 and layer:at { 6, 5 } == 21 and #layer:above(0) == 3)"#;
    run_stage("size = 8, symmetry = 'rotate2'", stage_code).assert_success();
}

#[test]
fn invalid_layer_names_are_rejected() {
    run_stage("size = 8", "map:set_layer('elevation', 1) map:get_layer('elevaton')").assert_error(&["`elevation`"]);
    run_stage("size = 8", "map:set_layer('a b', 1)").assert_error(&["a layer's name", "\"a b\""]);
    run_stage("size = 8", "for n = 1, 65 do map:set_layer('a' .. n, 1) end").assert_error(&["at most 64 layers"]);
}

#[test]
fn picture_draws_rivers_as_thin_lines() {
    let scratch = ScratchDirectory::new();
    let stage = r#"t:stage("a", function(map)
          map:paint(map.all, "floor")
          map:set_layer("rivers", 0.3, { on = map:rect({ 2, 5 }, { 30, 5 }) })
        end)"#;
    scratch.write_template("size = 100", stage).run_rmg("run t.lua --seed 1 --output a.json").assert_success();
    let rows = scratch.read_picture("a.png");
    let scale = rows.len() / 100;
    let is_blue = |x: usize, y: usize| rows[y][x][0] < 100;
    assert!((3 * scale..30 * scale).all(|x| is_blue(x, 5 * scale + scale / 2)));
    assert_eq!((0..10 * scale).filter(|&y| is_blue(10 * scale, y)).count(), scale * 3 / 10);
}

#[test]
fn picture_shades_slopes_and_depth_in_any_unit() {
    let draw_row = |unit: f64| {
        let scratch = ScratchDirectory::new();
        let stage = format!(
            r#"t:stage("a", function(map)
              local elevation = map:slope {{ 1, 0 }}:remap {{ {{ 0, -40 }}, {{ 40, 0 }}, {{ 70, 9 }}, {{ 100, 0 }} }}
              map:paint(map.all, "floor")
              map:paint(elevation:below(0), "water")
              map:set_layer("elevation", elevation * {unit})
            end)"#
        );
        scratch.write_template("size = 100", &stage);
        scratch.run_rmg("run t.lua --seed 1 --output a.json").assert_success();
        let rows = scratch.read_picture("a.png");
        let scale = rows.len() / 100;
        [5, 35, 55, 85].map(|x| rows[50 * scale][x * scale][2])
    };
    let [deep, shallow, lit, shadowed] = draw_row(1.0);
    assert!(deep + 20 < shallow && shadowed + 40 < lit, "{deep} {shallow} {lit} {shadowed}");
    assert_eq!(draw_row(1024.0), [deep, shallow, lit, shadowed]);
}

//! Invalid tilesets and mappings, and the files that a template may use as one.

use super::fixtures::{copy_art, encode_blank_png, list_transitions, write_drawn_template, write_wang_tileset};
use crate::common::{CommandOutput, ScratchDirectory};

fn create_scratch() -> ScratchDirectory {
    let scratch = ScratchDirectory::new();
    write_drawn_template(&scratch, &["ggggwwww"; 8], "");
    write_wang_tileset(&scratch, "corner", &["grass", "water"], &list_transitions("corner", &[[1, 2]]), "");
    scratch
}

fn run_export(scratch: &ScratchDirectory, tileset: &str) -> CommandOutput {
    scratch.run_rmg(&format!("run t.lua --no-picture --output a.json --export tmx --export-option tileset={tileset}"))
}

#[test]
fn invalid_tileset_is_named_with_its_cause() {
    let scratch = create_scratch();
    let original = String::from_utf8(scratch.read_bytes("set.tsx")).unwrap();
    for (text, fragment) in [
        (original[..original.len() / 2].into(), "malformed or truncated"),
        (String::new(), "neither XML nor complete JSON"),
        (r#"{ "type": "tileset", "tilewidth": 2, "tile"#.into(), "neither XML nor complete JSON"),
        ("<map/>".into(), "expected <tileset>"),
        (format!("<tileset>{}{}</tileset>", "<a>".repeat(50_000), "</a>".repeat(50_000)), "nested"),
        (original.replace("set.png", "other.png"), "cannot read other.png"),
        (original.replace("set.png", "t.lua"), "t.lua is not a valid PNG"),
        (original.replace("<image ", r#"<image width="2000000000" height="9" "#), "too large: 2000000000 x 9"),
        (original.replace("<image ", r#"<image width="8" "#), "is 32 pixels wide; the tileset expects 8"),
        (original.replace(r#"tilewidth="2""#, r#"tilewidth="0""#), "`tilewidth` must be from 1"),
        (original.replace(r#"tileid="3""#, r#"tileid="16""#), "uses tile 16, which is not in the image"),
        (original.replace("0,1,0,1,0,1,0,1", "0,1,0,9,0,1,0,1"), "8 numbers from 0 to 2"),
        (original.replace("0,1,0,1,0,1,0,1", "0x10101010"), "Tiled 1.5"),
    ] {
        run_export(scratch.write_file("set.tsx", text), "set.tsx").assert_error(&["tileset set.tsx", fragment]);
    }
    run_export(&scratch, "absent.tsx").assert_error(&["cannot read absent.tsx"]);
    assert!(!scratch.path("a.json").exists());
}

#[test]
fn invalid_image_is_rejected() {
    let scratch = create_scratch();
    let image = scratch.read_bytes("set.png");
    run_export(scratch.write_file("set.png", &image[..image.len() - 24]), "set.tsx").assert_error(&["not a valid PNG"]);
    scratch.write_file("set.png", encode_blank_png(20_000, 2));
    run_export(&scratch, "set.tsx").assert_error(&["too large: 20000 x 2"]);
}

#[test]
fn impossible_transition_is_named() {
    let scratch = create_scratch();
    let to_id = |[a, b, c, d]: [u8; 4]| [0, a, 0, b, 0, c, 0, d];
    let ids = [[1, 1, 1, 1], [2, 2, 2, 2], [2, 1, 1, 1]].map(to_id);
    write_wang_tileset(&scratch, "corner", &["grass", "water"], &ids[..2], "");
    run_export(&scratch, "set.tsx").assert_error(&["no transition between `grass` and `water`, which meet at (4, 0)"]);
    write_drawn_template(&scratch, &["ggggggggggwwwwwwwwww"; 8], "");
    write_wang_tileset(&scratch, "corner", &["grass", "water"], &ids, "");
    run_export(&scratch, "set.tsx").assert_error(&["Wang set `Set` has no tile for", "top right `water`"]);
}

#[test]
fn invalid_mapping_is_named_with_its_cause() {
    let scratch = create_scratch();
    for (entries, fragment) in [
        ("tiles = { gras = 1 }", "did you mean `grass`"),
        ("tiles = { grass = 'watr' }", "did you mean `water`"),
        ("tiles = { grass = 16 }", "has no tile 16"),
        ("objects = { chest = 'crate' }", "object `chest`: unknown Wang colour or tile class `crate`"),
        ("wang_set = 'Sets'", "unknown Wang set"),
        ("cell_size = [0, 2]", "`cell_size` must be from 1"),
        ("tile = {}", "set.toml:2: unknown field `tile`"),
    ] {
        scratch.write_file("set.toml", format!("tilesets = ['set.tsx']\n{entries}"));
        run_export(&scratch, "set.toml").assert_error(&[fragment]);
    }
    write_drawn_template(&scratch, &["ggsswwdd"; 8], "");
    run_export(&scratch, "set.tsx").assert_error(&["no Wang colour or tile class for `dirt`, `sand`"]);
    run_export(&scratch, "set.tsx --export-option tiles=sand=0,*=Grass").assert_success();

    let tileset = String::from_utf8(scratch.read_bytes("set.tsx")).unwrap();
    scratch.write_file("set.tsx", tileset.replace("<wangsets>", r#"<tile id="0" type="drit"/><wangsets>"#));
    let output = run_export(&scratch, "set.tsx").assert_error(&["is `drit` misspelt?", "tiles=dirt=drit"]);
    assert!(!output.stderr.contains("<rmg>"), "{}", output.stderr);
}

#[test]
fn script_reads_tilesets_only_from_its_tilesets_directory() {
    let scratch = create_scratch();
    copy_art(&scratch, "tilesets");
    let tileset = String::from_utf8(scratch.read_bytes("set.tsx")).unwrap();
    scratch.write_file("tilesets/parent.tsx", tileset.replace("set.png", "../set.png"));
    scratch.write_file("tilesets/outside.tsx", tileset.replace("set.png", "../../set.png"));
    let run_with = |path: &str| {
        let export = format!(r#"t:export("own", function(_, out) out:tiled("tmx", {{ tileset = {path:?} }}) end)"#);
        scratch.write_template(
            "size = 8",
            &format!(r#"t:stage("a", function(map) map:paint(map.all, "grass") end) {export}"#),
        );
        scratch.run_rmg("run t.lua --no-picture --output a.json --export own")
    };
    run_with("tilesets/meadow.tsx").assert_success();
    run_with("set.tsx").assert_error(&["a tileset cannot use \"set.tsx\""]);
    run_with("tilesets/parent.tsx").assert_error(&["a tileset cannot use \"set.png\""]);
    run_with("tilesets/outside.tsx").assert_error(&["is not a path inside the pack"]);
    run_with(scratch.path("set.tsx").to_str().unwrap()).assert_error(&["is not a path inside the pack"]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(scratch.path("set.tsx"), scratch.path("tilesets/link.tsx")).unwrap();
        run_with("tilesets/link.tsx").assert_error(&["symbolic link"]);
    }
}

#[test]
fn oversized_export_is_refused_before_it_is_encoded() {
    let scratch = ScratchDirectory::new();
    // The map has 90 MB of quotation marks, and each takes 7 bytes as JSON text in an XML attribute.
    scratch.write_template(
        "size = 30",
        r#"t:catalogue { tiles = { grass = {} }, objects = { sign = {} } }
        t:stage("signs", function(map)
          map:paint(map.all, "grass")
          map:put_objects("sign", map.all, { data = { lines = { ('"'):rep(1e5) } } })
        end)"#,
    );
    let mut command = scratch.create_command();
    command.env("RMG_MEMORY_LIMIT", "400").args("run t.lua --no-picture --export tmx --progress".split(' '));
    CommandOutput::capture(&mut command).assert_error_kind("output_limit", &["512 MB", "needs at least"]);
}

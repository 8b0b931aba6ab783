//! `rmg pack new`, `rmg pack check` and `rmg pack build`.

use crate::common::{CommandOutput, ScratchDirectory, as_list};
use crate::packs::{install_pack, write_pack};
use crate::tiled::fixtures::encode_blank_png;

fn list_archive_entries(scratch: &ScratchDirectory, archive: &str) -> Vec<String> {
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(scratch.read_bytes(archive))).unwrap();
    (0..archive.len())
        .map(|index| String::from_utf8_lossy(archive.by_index(index).unwrap().name_raw()).into())
        .collect()
}

#[test]
fn installed_pack_generates_the_same_map_as_its_directory() {
    let scratch = ScratchDirectory::new();
    scratch.run_rmg("pack new caves").assert_success();
    scratch.run_rmg("pack check caves --record").assert_success();
    assert!(
        scratch.run_rmg("pack check caves").assert_success().stdout.contains("4 reference seeds give the same maps")
    );
    scratch.run_rmg("pack build caves --output c.rmgpack").assert_success();
    install_pack(&scratch, "c.rmgpack");
    for (name, flags) in [("default", "--seed 5"), ("preset", "--seed 6 --preset lakeland")] {
        scratch.generate_map(&format!("{name}-directory"), &format!("caves/templates/example.lua {flags}"));
        scratch.generate_map(&format!("{name}-installed"), &format!("caves/example {flags}"));
        assert!(
            scratch.read_bytes(&format!("{name}-directory.json"))
                == scratch.read_bytes(&format!("{name}-installed.json"))
        );
    }
    let listing: serde_json::Value =
        serde_json::from_str(&scratch.run_rmg("list --json").assert_success().stdout).unwrap();
    assert!(
        as_list(&listing).iter().any(|entry| entry["template"] == "caves/example" && entry["presets"][0] == "lakeland")
    );
    assert!(as_list(&listing).iter().all(|entry| entry["error"].is_null()), "{listing}");
    assert!(scratch.run_rmg("list").assert_success().stdout.contains("hommv"));
    assert!(scratch.run_rmg("pack list").assert_success().stdout.starts_with("caves 0.1.0"));
    scratch.run_rmg("run caves/exmaple").assert_error(&["did you mean `example`"]);
    scratch.run_rmg("pack remove caves").assert_success();
    scratch.run_rmg("run caves/example").assert_error(&["not installed", "caves/templates/example.lua"]);
}

#[test]
fn new_derives_name_from_directory_and_keeps_existing_files() {
    let scratch = ScratchDirectory::new();
    scratch.write_file("My Grüne Maps/README.md", "user data");
    let run_pack_new = || CommandOutput::capture(scratch.create_command().args(["pack", "new", "My Grüne Maps/"]));
    assert!(run_pack_new().assert_success().stdout.contains("`my-grüne-maps`"));
    assert_eq!(scratch.read_bytes("My Grüne Maps/README.md"), b"user data");
    assert_eq!(scratch.read_json("My Grüne Maps/.luarc.json")["workspace.library"][0], ".rmg");
    assert!(scratch.path("My Grüne Maps/.rmg/scripts/types/map.lua").is_file());
    run_pack_new().assert_error(&["pack.toml already exists"]);
    scratch.run_rmg("pack new scripts").assert_error(&["reserved"]);
}

#[test]
fn build_is_reproducible() {
    let first = ScratchDirectory::new();
    let second = ScratchDirectory::new();
    for scratch in [&first, &second] {
        scratch.run_rmg("pack new p").assert_success();
    }
    let text = String::from_utf8(second.read_bytes("p/templates/example.lua")).unwrap();
    second.write_file("p/templates/example.lua", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    second.write_file("p/out/a.json", "{}").write_file("p/.git/config", "").write_file("p/scripts/tool.exe", "");
    first.run_rmg("pack build p").assert_success();
    assert!(second.run_rmg("pack build p").assert_success().stderr.contains("scripts/tool.exe"));
    assert!(first.read_bytes("p-0.1.0.rmgpack") == second.read_bytes("p-0.1.0.rmgpack"));
    let expected = "README.md pack.toml previews/example.png previews/example/lakeland.png templates/example.lua";
    assert_eq!(list_archive_entries(&first, "p-0.1.0.rmgpack").join(" "), expected);

    first.run_rmg("pack build p").assert_success();
    first.write_file("thesis.zip", "user data").run_rmg("pack build p --output thesis.zip").assert_error(&["--force"]);
    assert_eq!(first.read_bytes("thesis.zip"), b"user data");
}

#[test]
fn check_detects_changed_map_but_ignores_changed_comment() {
    let scratch = ScratchDirectory::new();
    write_pack(&scratch, "p", "1.0.0", "", "map:paint(map.all:sample(0.2), 'sand')");
    scratch.write_file("p/seeds.toml", "[[map]]\ntemplate = \"main\"\nseed = 77\n");
    scratch.run_rmg("pack check p --record").assert_success();
    write_pack(&scratch, "p", "1.1.0", "", "map:paint(map.all:sample(0.2), 'sand') --[[ dunes ]]");
    scratch.run_rmg("pack check p").assert_success();
    write_pack(&scratch, "p", "1.1.0", "", "map:paint(map.all:sample(0.3), 'sand')");
    let changed = scratch.run_rmg("pack check p");
    assert_eq!(changed.status, 1);
    assert!(changed.stderr.contains("main --seed 77: the map differs"), "{}", changed.stderr);
}

#[test]
fn check_loads_every_file_and_runs_every_preset() {
    let scratch = ScratchDirectory::new();
    write_pack(&scratch, "p", "1.0.0", "", "if map.width == 20 then rmg.fail('no room') end");
    scratch.write_file("p/scripts/unused.lua", "\nreturn (").run_rmg("pack check p").assert_error(&["unused.lua:2"]);
    scratch.write_file("p/scripts/unused.lua", "").write_file("p/stamps/bad.toml", "\n\nx = ");
    scratch.run_rmg("pack check p").assert_error(&["bad.toml:3"]);
    scratch.write_file("p/stamps/bad.toml", "").run_rmg("pack check p").assert_success();
    let failed = scratch.write_file("p/templates/presets/main/wide.toml", "size = 20").run_rmg("pack check p");
    assert_eq!(failed.status, 1);
    assert!(failed.stderr.contains("main --preset wide: 8 of 8 seeds failed"), "{}", failed.stderr);
    scratch.run_rmg("pack build p").assert_error(&["no room"]);
    write_pack(&scratch, "p", "1.0.0", "", "map:piant()");
    scratch.run_rmg("pack check p").assert_error(&["main.lua:3", "paint"]);
}

#[test]
fn reports_invalid_manifest() {
    let scratch = ScratchDirectory::new();
    scratch.run_rmg("pack check .").assert_error(&["no pack.toml"]);
    write_pack(&scratch, "p", "1.0.0", "", "");
    for (manifest, expected) in [
        ("name = 'p'\nversion = 1.0\napi = 1", &["pack.toml:2", "three numbers"][..]),
        ("name = '../p'\nversion = '1.0.0'\napi = 1", &["pack.toml:1", "invalid pack name"]),
        ("name = 'p'\nversion = '1.0.0'", &["api"]),
        ("name = 'p'\nversion = '1.0.0'\napi = 2\nnew_key = 1", &["API 2", "upgrade rmg"]),
        ("name = 'p'\nversion = '1.0.0'\napi = 1\ndescriptoin = ''", &["pack.toml:4", "description"]),
        ("name = 'p'\nversion = '1.0.0'\napi = 1\n[dependencies]\nq = 'new'", &["invalid version range"]),
        ("name = 'p'\nversion = '1.0.0'\napi = 1\n[dependencies]\np = '1'", &["itself"]),
    ] {
        scratch.write_file("p/pack.toml", manifest).run_rmg("pack check p").assert_error(expected);
    }
}

#[test]
fn prints_completions_and_help_examples() {
    let scratch = ScratchDirectory::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = scratch.run_rmg(&format!("completions {shell}")).assert_success().stdout;
        assert!(script.contains("install") && script.contains("no-picture"), "{shell}");
    }
    for command in ["", "run", "list", "completions", "pack", "pack new", "pack check", "pack build", "pack install"] {
        assert!(scratch.run_rmg(&format!("{command} --help")).assert_success().stdout.contains("Example"), "{command}");
    }
}

#[test]
fn check_and_build_reject_an_unknown_icon() {
    for catalogue in ["tiles = { moss = { scenery = { 'pines' } } }", "objects = { hut = { icon = 'pines' } }"] {
        let scratch = ScratchDirectory::new();
        write_pack(&scratch, "p", "1.0.0", "", &format!("end) t:catalogue {{ {catalogue} }} t:stage('b', function()"));
        for command in ["pack check p", "pack build p"] {
            scratch.run_rmg(command).assert_error(&["unknown icon `pines`"]);
        }
    }
}

#[test]
fn check_and_build_reject_a_tileset_that_lacks_a_tile() {
    let scratch = ScratchDirectory::new();
    let write_template = |body: &str| {
        let declaration = "t:tiled_tileset 'tilesets/set.tsx'";
        write_pack(&scratch, "p", "1.0.0", "", &format!("{body} end) {declaration} t:stage('b', function()"));
    };
    scratch.write_file("p/tilesets/set.png", encode_blank_png(8, 8)).write_file(
        "p/tilesets/set.tsx",
        r#"<tileset name="set" tilewidth="8" tileheight="8" tilecount="1" columns="1">
        <image source="set.png" width="8" height="8"/><tile id="0" type="grass"/></tileset>"#,
    );
    let run_template = || scratch.run_rmg("run p/templates/main.lua --seed 1 --no-picture").assert_success().stdout;
    write_template("");
    assert!(!run_template().contains("Tiled export"));
    scratch.run_rmg("pack check p").assert_success();
    write_template("map:paint(map.center, 'snow')");
    assert!(run_template().contains("export would fail: the tileset has no Wang colour or tile class for `snow`"));
    for command in ["pack check p", "pack build p"] {
        scratch.run_rmg(command).assert_error(&["no Wang colour or tile class for `snow`"]);
    }
}

#[test]
fn readme_commands_do_not_depend_on_the_example() {
    let scratch = ScratchDirectory::new();
    scratch.run_rmg("pack new p").assert_success();
    assert!(!String::from_utf8(scratch.read_bytes("p/README.md")).unwrap().contains("example"));
}

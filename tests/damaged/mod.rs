//! A damaged file gets an error message, never a panic or a hang. `FUZZ_SEED` and `FUZZ_CASES` vary the mutations.

mod edited_maps;
mod mutations;

use crate::common::{CommandOutput, ScratchDirectory, get_repository_root, read_env_integer};
use crate::drawings::tiled;
use crate::tiled::fixtures::{copy_art, write_drawn_template};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

type Mutation = fn(&[u8], &mut ChaCha8Rng) -> Vec<u8>;

/// Returns whether `output` reports a bug in rmg, as opposed to an error in the input.
fn is_internal_error(output: &str) -> bool {
    let fragments = ["panicked", "rmg failed", "internal error", "time limit", "malformed report"];
    let is_raw_lua_error = output.contains("attempt to") && !output.contains("base map");
    is_raw_lua_error || fragments.iter().any(|fragment| output.contains(fragment))
}

/// Returns each case's number and random generator.
fn generate_cases(default_count: u64) -> impl Iterator<Item = (u64, ChaCha8Rng)> {
    let first_case = read_env_integer("FUZZ_SEED", 1);
    let case_count = read_env_integer("FUZZ_CASES", default_count);
    (first_case..first_case + case_count).map(|case| (case, ChaCha8Rng::seed_from_u64(case)))
}

/// Calls `run_case` many times. Each call runs rmg on another mutation of the input that `label` names.
fn assert_cases_are_handled(label: &str, run_case: impl Fn(&mut ChaCha8Rng) -> CommandOutput) {
    let mut rejected_count = 0;
    for (case, mut random) in generate_cases(40) {
        let CommandOutput { status, stderr, .. } = run_case(&mut random);
        let is_handled =
            status == 0 || status == 1 || status == 2 && stderr.contains("error: ") && !is_internal_error(&stderr);
        assert!(is_handled, "case {case} of {label}, status {status}:\n{stderr}");
        rejected_count += usize::from(status == 2);
    }
    assert!(rejected_count > 0, "no mutation of {label} was rejected");
}

/// Runs `command` on many mutations of `file`, which it accepts unchanged, and then restores the file.
fn assert_mutations_are_handled(
    scratch: &ScratchDirectory,
    file: &str,
    command: &str,
    mutate: impl Fn(&[u8], &mut ChaCha8Rng) -> Vec<u8>,
) {
    let original = scratch.read_bytes(file);
    scratch.run_rmg(command).assert_success();
    assert_cases_are_handled(file, |random| scratch.write_file(file, mutate(&original, random)).run_rmg(command));
    scratch.write_file(file, original);
}

fn reroll_damaged_maps(template: &str, flags: &str, locks: &str) {
    let scratch = ScratchDirectory::new();
    scratch.generate_map("a", &format!("{template} --seed 1 {flags}"));
    let command = format!("run {template} --base a.json --lock {locks} --seed 2 --output b.json --force --export tmx");
    assert_mutations_are_handled(&scratch, "a.json", &command, mutations::mutate_json);
}

#[test]
fn handles_damaged_hommv_map() {
    reroll_damaged_maps("hommv", "--size 72", "terrain,towns,scenery,loot");
}

#[test]
fn handles_damaged_battlefield_map() {
    reroll_damaged_maps("battlefield", "--size 400", "terrain,water,settlements");
}

#[test]
fn handles_damaged_dungeon_map() {
    reroll_damaged_maps("dungeon", "--size 24", "doors,stamps,build");
}

#[test]
fn handles_damaged_village_map() {
    reroll_damaged_maps("village", "--preset hamlet", "ground,streets,keep,houses");
}

#[test]
fn handles_damaged_hex_map() {
    reroll_damaged_maps("skirmish", "", "terrain,rivers,roads,castles");
}

#[test]
fn handles_damaged_tiled_prefab() {
    let scratch = tiled::create_project();
    let command = "run t.lua --seed 1 --no-picture --force";
    scratch.write_file("stamps/huts/hut.tmx", tiled::format_json_drawing());
    assert_mutations_are_handled(&scratch, "stamps/huts/hut.tmx", command, mutations::mutate_json);
    scratch.write_file("stamps/huts/hut.tmx", tiled::format_tmx(tiled::CSV_DATA));
    assert_mutations_are_handled(&scratch, "stamps/huts/hut.tmx", command, mutations::mutate_bytes);
    for file in ["stamps/huts/hut.tmx", "stamps/huts/art.tsx"] {
        assert_mutations_are_handled(&scratch, file, command, mutations::mutate_xml);
    }
}

#[test]
fn handles_damaged_request() {
    let scratch = ScratchDirectory::new();
    scratch.write_file("r.json", scratch.generate_map("a", "hommv --seed 1 --size 72")["generation"].to_string());
    assert_mutations_are_handled(
        &scratch,
        "r.json",
        "run --request r.json --output b.json --no-picture",
        mutations::mutate_json,
    );
}

#[test]
fn handles_damaged_data_files() {
    for (file, flags) in [
        ("templates/presets/battlefield/open_plains.toml", "battlefield.lua --preset open_plains --size 400"),
        ("scripts/catalogues/heroes5.toml", "hommv.lua --size 72"),
        ("scripts/icons/common.toml", "hommv.lua --size 72"),
        ("stamps/crypt/dungeon.toml", "dungeon.lua --size 20"),
        ("stamps/castle/prefabs.toml", "example_prefabs.lua"),
        ("scripts/village/rules.toml", "village.lua --preset hamlet"),
        ("scripts/village/samples.toml", "village.lua --preset hamlet"),
        ("stamps/crypt/tileset.toml", "dungeon.lua --size 20"),
    ] {
        let scratch = ScratchDirectory::new();
        for name in [file, &format!("templates/{}", flags.split(' ').next().unwrap())] {
            scratch.write_file(name, std::fs::read(get_repository_root().join(name)).unwrap());
        }
        assert_mutations_are_handled(
            &scratch,
            file,
            &format!("run templates/{flags} --seed 1 --output a.json"),
            mutations::mutate_toml,
        );
    }
}

#[test]
fn handles_damaged_drawings() {
    let files = [
        ("scripts/sample.toml", "legend = { g = 'grass', d = 'dirt' }\nsample = 'ggggg/gddgg/gddgg/ggggg/ggggg'"),
        ("scripts/rules.toml", "legend = { g = 'grass', s = 'sand' }\nrules = [{ from = 'g*/gg', to = 's*/*s' }]"),
        (
            "stamps/huts/huts.toml",
            "legend = { '#' = 'wall', '.' = 'floor', '+' = { tile = 'floor', door = 'plain' } }
            stamp = [{ name = 'hut', shape = 'prefab', draw = \"##+##\\n#...+\\n#.###\\n#+#**\" }]",
        ),
    ];
    let scratch = ScratchDirectory::new();
    scratch.write_file("pack.toml", "name = 'test'\nversion = '1.0.0'\napi = 1");
    scratch.write_template(
        "size = 24",
        "t:stage('a', function(map)
          map:synthesize_tiles(rmg.read('scripts/sample.toml'))
          map:apply_rules(rmg.read('scripts/rules.toml'))
          map:assemble_prefabs(map:tileset('huts'), { rooms = { a = 'hut', b = 'hut' }, links = { { 'a', 'b' } } })
        end)",
    );
    for (file, contents) in files {
        scratch.write_file(file, contents);
    }
    for (file, _) in files {
        assert_mutations_are_handled(&scratch, file, "run t.lua --seed 1 --no-picture", |original, random| {
            mutations::mutate_toml_drawing(&["sample", "from", "to", "draw"], original, random)
        });
    }
}

#[test]
fn handles_damaged_search_expressions() {
    let scratch = ScratchDirectory::new();
    scratch.write_template(
        "size = 8",
        "t:stage('a', function(map) map:paint(map.all, 'grass') end) t:metric('n', function() return { 1, 2 } end)",
    );
    for (flag, original) in [("--where", "spread(n) <= 1.5e1"), ("--maximize", "max(n)")] {
        let run_search = |expression: &str| {
            let mut command = scratch.create_command();
            command.args("search t.lua --seed 1 --count 2 --no-picture".split(' '));
            CommandOutput::capture(command.arg(format!("{flag}={expression}")))
        };
        run_search(original).assert_success();
        assert_cases_are_handled(flag, |random| run_search(&mutations::mutate_text(original, random)));
    }
}

#[test]
fn handles_damaged_pack_and_manifest() {
    let scratch = ScratchDirectory::new();
    scratch.run_rmg("pack new mine").assert_success();
    scratch.run_rmg("pack build mine --output mine.rmgpack").assert_success();
    assert_mutations_are_handled(&scratch, "mine.rmgpack", "pack install mine.rmgpack", mutations::mutate_bytes);
    assert_mutations_are_handled(&scratch, "mine/pack.toml", "pack install mine", mutations::mutate_toml);
}

#[test]
fn handles_damaged_tilesets() {
    for (file, mutate) in [
        ("meadow.tsx", mutations::mutate_xml as Mutation),
        ("props.tsj", mutations::mutate_json),
        ("meadow.toml", mutations::mutate_toml),
        ("meadow.png", mutations::mutate_bytes),
    ] {
        let scratch = ScratchDirectory::new();
        copy_art(&scratch, "art");
        let rows = ["gggggggg", "gwwgg##g", "gwwsg#dg", "ggssgggg", "rrrrrrrr", "gggrgggg", "gggrgggg", "gggrgggg"];
        write_drawn_template(&scratch, &rows, r#"map:put("house", { 5, 6 }) map:put("chest", { 1, 6 })"#);
        let command = "run t.lua --seed 1 --output a.json --force --export tmx --export-option tileset=art/meadow.toml";
        assert_mutations_are_handled(&scratch, &format!("art/{file}"), command, mutate);
    }
}

//! The `rmg spawns` commands.

use crate::common::ScratchDirectory;
use crate::spawns::samples::create_rat_file;
use serde_json::{Value, json};

fn create_sample_files() -> ScratchDirectory {
    let scratch = ScratchDirectory::new();
    scratch.write_file("good.ini", create_rat_file("spec=rat|script_name=rat|spec_var=ON|ignore_can_see=0"));
    scratch
        .write_file("bad.ini", create_rat_file("spec=rat|script_name=rat|time_of_day=1"))
        .write_file("binary.ini", [0xff, 0, 0x80]);
    scratch
}

fn parse_json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn check_reports_every_file_and_exits_with_the_highest_status() {
    let scratch = create_sample_files();
    assert!(scratch.run_rmg("spawns check good.ini").assert_success().stdout.starts_with("good.ini:12: warning: "));
    assert_eq!(scratch.run_rmg("spawns check bad.ini good.ini --game IWD").status, 1);
    let output = scratch.run_rmg("spawns check missing.ini binary.ini bad.ini").assert_error(&[
        "missing.ini",
        "binary.ini",
        "2 of 3",
    ]);
    assert!(output.stdout.starts_with("bad.ini:11: error: `time_of_day` crashes"));
    let findings = parse_json_lines(&scratch.run_rmg("spawns check --json bad.ini").stdout);
    assert_eq!(
        json!([findings.len(), findings[0]["file"], findings[0]["line"], findings[0]["code"]]),
        json!([1, "bad.ini", 11, "crash"])
    );
}

#[test]
fn encodings_and_line_endings_give_the_same_simulation() {
    let scratch = ScratchDirectory::new();
    let text = create_rat_file("spawn_point=[1.1],[2.2],[3.3]");
    let utf16_bytes: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let simulate_bytes = |bytes: &[u8]| {
        scratch.write_file("a.ini", bytes).run_rmg("spawns simulate a.ini --ticks 900 --seed 4 --json").stdout
    };
    let expected = simulate_bytes(text.as_bytes());
    assert_eq!(parse_json_lines(&expected).len(), 10);
    for bytes in
        [format!("\u{feff}{}", text.replace('\n', " \r\n")).into_bytes(), text.replace('\n', "\r").into(), utf16_bytes]
    {
        assert_eq!(simulate_bytes(&bytes), expected);
    }
}

#[test]
fn totals_report_why_nothing_spawned() {
    let scratch = create_sample_files();
    let closed_gate_output = scratch.run_rmg("spawns simulate good.ini").assert_success().stdout;
    assert!(
        closed_gate_output.contains("blocked by gate ON") && closed_gate_output.contains("--set"),
        "{closed_gate_output}"
    );
    scratch.write_file("s.toml", "variables.on = 0\nlifetime.rat = 150");
    let open_gate_output =
        scratch.run_rmg("spawns simulate good.ini --ticks 500 --scenario s.toml --set On=1").assert_success().stdout;
    let row = open_gate_output.lines().find(|line| line.starts_with("Rat")).unwrap();
    assert_eq!(row.split_whitespace().collect::<Vec<_>>(), ["Rat", "3", "2", "1", "1", "spawned"]);
}

#[test]
fn plot_shows_when_creatures_were_alive() {
    let scratch = create_sample_files();
    scratch.write_file(
        "s.toml",
        "at = [{ tick = 3000, set = { ON = 1 } }, { tick = 6000, set = { ON = 0 }, kill = '*' }]",
    );
    scratch.run_rmg("spawns simulate good.ini --ticks 9000 --scenario s.toml --plot p.png").assert_success();
    let row = &scratch.read_picture("p.png")[400];
    let filled_columns: Vec<usize> = (0..row.len()).filter(|&x| row[x][2] > 200).collect();
    assert_eq!((filled_columns[0], filled_columns.len()), (80 + 300, 300));
}

#[test]
fn simulation_stops_at_the_population_limit() {
    let output = create_sample_files()
        .write_file("a.ini", create_rat_file("create_qty=2000000000"))
        .run_rmg("spawns simulate a.ini");
    assert_eq!(output.status, 1);
    assert!(output.stderr.contains("tick 100 with 1000000 creatures"), "{}", output.stderr);
}

#[test]
fn errors_name_the_invalid_input() {
    let scratch = create_sample_files();
    let scenarios = [
        ("\n[[at]]\nkil = 'Rat'", &["s.toml:3", "kill"][..]),
        ("at = [{ kill = 'Rats' }]", &["did you mean `Rat`?"]),
        ("variables.ONN = 1", &["did you mean `ON`?"]),
        ("at = [{ every = 0 }]", &["at least 1"]),
        ("at = [{ sight = [1, 2, 3] }]", &["list of circles"]),
        ("at = [{ nameless_dies = true }]", &["--game pst"]),
        ("at = [{ tick = 5 }]", &["has no action"]),
        ("difficulty = 4", &["1, 2 or 3"]),
    ];
    for (scenario, expected_fragments) in scenarios {
        scratch
            .write_file("s.toml", scenario)
            .run_rmg("spawns simulate good.ini --scenario s.toml")
            .assert_error(expected_fragments);
    }
    scratch.run_rmg("spawns simulate good.ini --plot good.ini").assert_error(&[".png"]);
    scratch.run_rmg("spawns simulate good.ini --ticks -1").assert_error(&["--ticks"]);
    scratch.run_rmg("spawns simulate good.ini --level 1").assert_error(&["only to maps"]);
    scratch.write_file("a.json", "{}").run_rmg("spawns simulate a.json").assert_error(&["not a map"]);
}

#[test]
fn one_hundred_sections_reach_their_caps_and_never_exceed_them() {
    let scratch = ScratchDirectory::new();
    scratch.write_file("t.lua", include_str!("hundred.lua")).write_file("s.toml", include_str!("hundred.toml"));
    scratch.generate_map("a", "t.lua --seed 1");
    let stdout =
        scratch.run_rmg("spawns simulate a.json --game iwd --seed 1 --scenario s.toml").assert_success().stdout;
    let peaks = stdout.lines().filter(|line| line.starts_with("rat")).map(|row| row.split_whitespace().nth(4));
    assert_eq!(peaks.collect::<Vec<_>>(), [Some("5"); 100]);
}

#[test]
fn plot_replaces_only_earlier_plot() {
    let scratch = create_sample_files();
    let write_plot = |flags: &str| scratch.run_rmg(&format!("spawns simulate good.ini --ticks 99 --plot {flags}"));
    scratch.write_file("art.png", "user data").run_rmg("run hommv --size 72 --output map.json").assert_success();
    for name in ["art.png", "map.png"] {
        let original_bytes = scratch.read_bytes(name);
        write_plot(name).assert_error(&[name, "--force"]);
        assert!(scratch.read_bytes(name) == original_bytes);
    }
    write_plot("art.png --force").assert_success();
    write_plot("art.png").assert_success();
}

#[test]
fn import_prints_the_hint_of_a_misread_number() {
    let scratch = ScratchDirectory::new();
    let output = scratch
        .write_file("a.ini", create_rat_file("").replace("=100", "=54 000"))
        .run_rmg("import a.ini")
        .assert_success();
    assert!(output.stderr.contains("`54 000`") && output.stderr.contains("write 54000"), "{}", output.stderr);
}

#[test]
fn every_command_rejects_a_file_without_spawn_sections() {
    let scratch = ScratchDirectory::new();
    for text in ["[display]\nwidth=800\n\n[audio]\nvolume=7\n", "[empty]", "; a comment\n", ""] {
        scratch.write_file("a.ini", text);
        for command in ["import a.ini --output templates", "spawns check a.ini", "spawns simulate a.ini"] {
            scratch.run_rmg(command).assert_error(&["a.ini", "no spawn sections", "[spawn_main]"]);
        }
    }
    assert!(!scratch.path("templates").exists());
}

#[test]
fn accepts_a_file_with_one_spawn_section() {
    let scratch = ScratchDirectory::new();
    for text in ["[SPAWN_MAIN]", "[locals]", "[nameless]", "[namelessvar]", "[g]\ncritters=a", "[a]\nCRE_FILE=RAT"] {
        scratch.write_file("a.ini", text).run_rmg("spawns check a.ini").assert_success();
    }
}

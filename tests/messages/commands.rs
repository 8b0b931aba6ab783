//! The messages of the command line.

use super::{GRASS_STAGE, MANIFEST};
use crate::common::ScratchDirectory;

#[test]
fn each_wrong_export_command_suggests_a_working_one() {
    let scratch = ScratchDirectory::new();
    scratch.write_template("size = 8", GRASS_STAGE).write_file("own/pack.toml", MANIFEST);
    scratch.write_file("own/templates/t.lua", scratch.read_bytes("t.lua"));
    for (template, name) in [("t.lua", "loose"), ("own/templates/t.lua", "packed")] {
        let expected_map = scratch.generate_map(name, template);
        let command = format!("run {template} --request {name}.json");
        for arguments in [format!("run {name}.json"), format!("run --request {name}.json")] {
            let output = scratch.run_rmg(&format!("{arguments} --export tmx"));
            output.assert_error(&["`rmg run ", &format!("{template} --request {name}.json`")]);
        }
        scratch.run_rmg(&format!("{command} --export tmx --output {name}.json")).assert_success();
        assert_eq!(scratch.read_json(&format!("{name}.json")), expected_map);
        assert!(scratch.path(&format!("{name}.tmx")).exists());
    }
    scratch.run_rmg("search --base packed.json").assert_error(&["`rmg search own/templates/t.lua --base packed.json`"]);
    scratch.write_file("built_in.json", r#"{ "template": "hommv" }"#);
    scratch.run_rmg("run built_in.json").assert_error(&["`rmg run --request built_in.json`"]);
    scratch.run_rmg("export loose.json").assert_error(&["`rmg run --request MAP.json --export FORMAT`"]);
}

#[test]
fn summaries_name_the_contact_sheet_and_shorten_long_metrics() {
    let scratch = ScratchDirectory::new();
    let metrics = "t:metric('short', function() return { 1, 2.5 } end)
        t:metric('long', function()
          local values = {} for index = 1, 200 do values[index] = index end return values
        end)";
    scratch.write_template("size = 8", &format!("{GRASS_STAGE} {metrics}"));
    let summary = scratch.run_rmg("run t.lua --no-picture").assert_success().stdout;
    assert!(summary.contains("long 1 to 200 (mean 100.5 of 200 values)") && summary.contains("1/2.5"), "{summary}");
    for (flags, has_sheet) in [("", true), ("--no-picture", false)] {
        let summary = scratch.run_rmg(&format!("run t.lua --count 1 {flags}")).assert_success().stdout;
        let line = summary.lines().find(|line| line.contains("wrote")).unwrap();
        assert_eq!((line.contains("summary.json"), line.contains("sheet.png")), (true, has_sheet), "{summary}");
    }
}

//! Executes the code blocks of docs/tutorial.md, and runs the example templates with several seeds.

use crate::common::{ScratchDirectory, as_list, get_repository_root};
use crate::tiled::fixtures::copy_art;

/// Writes a code block to the file that its first line names, as in `-- a/b.lua`. If that line ends with
/// `, before the last line`, the block is inserted into the existing file.
fn write_code_block(scratch: &ScratchDirectory, block: &str) {
    let (comment, code) = block.split_once('\n').unwrap();
    let (_, destination) = comment.split_once(' ').unwrap();
    let Some(path) = destination.strip_suffix(", before the last line") else {
        assert!(!destination.contains(' '), "{comment}");
        scratch.write_file(destination, code);
        return;
    };
    let existing_text = String::from_utf8(scratch.read_bytes(path)).unwrap();
    let (leading_lines, last_line) = existing_text.trim_end().rsplit_once('\n').unwrap();
    scratch.write_file(path, format!("{leading_lines}\n{code}\n{last_line}\n"));
}

/// Runs a line of a shell block, asserts its exit status, and returns its output.
fn run_shell_line(scratch: &ScratchDirectory, line: &str) -> String {
    let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
    let expected_status = match comment {
        "fails" => 2,
        "fails a check" => 1,
        _ => 0,
    };
    let result = scratch.run_rmg(command.strip_prefix("rmg ").unwrap());
    let output = format!("{}{}", result.stdout, result.stderr).replace('\\', "/");
    assert_eq!(result.status, expected_status, "{line}\n{output}");
    output
}

#[test]
fn tutorial_commands_produce_the_documented_output() {
    let page = std::fs::read_to_string(get_repository_root().join("docs/tutorial.md")).unwrap().replace("\r\n", "\n");
    let scratch = ScratchDirectory::new();
    copy_art(&scratch, "isles/tilesets");
    let mut last_output = String::new();
    let mut command_count = 0;
    for block in page.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        match language {
            "lua" | "toml" => write_code_block(&scratch, body),
            "sh" => {
                for line in body.lines() {
                    last_output = run_shell_line(&scratch, line);
                    command_count += 1;
                }
            }
            "text" => {
                for line in body.lines() {
                    assert!(last_output.contains(line), "{line:?} is not in:\n{last_output}");
                }
            }
            _ => panic!("unsupported code block language {language:?}"),
        }
    }
    assert!(command_count > 10);
    assert!(scratch.read_bytes("mine.json") == scratch.read_bytes("theirs.json"));
    assert!(String::from_utf8(scratch.read_bytes("game.csv")).unwrap().starts_with("0,0,0"));
    assert!(String::from_utf8(scratch.read_bytes("best.tmx")).unwrap().contains(r#"name="meadow""#));
    assert_eq!(scratch.read_json("out/hexes-7.json")["grid"], "hex");
}

#[test]
fn example_templates_pass_their_checks() {
    let scratch = ScratchDirectory::new();
    let mut examples = rmg::Template::list_built_in();
    examples.retain(|name| name.starts_with("example_"));
    assert!(examples.len() >= 3);
    for example in examples {
        let arguments = format!("run {example} --seed 1 --count 8 --no-picture --report-dir {example}");
        scratch.run_rmg(&arguments).assert_success();
    }
    let crowd_map = scratch.generate_map("crowd", "example_zones --seed 1 --preset crowd");
    assert_eq!(as_list(&crowd_map["starts"]).len(), 6);
    let winter_map = scratch.generate_map("winter", "example_winter --seed 1 --export mines");
    let mine_count = as_list(&winter_map["objects"]).iter().filter(|object| object["kind"] == "mine").count();
    let csv = String::from_utf8(scratch.read_bytes("winter.mines.csv")).unwrap();
    assert_eq!(csv.lines().count(), mine_count + 1);
    assert!(csv.contains(",snow"));
}

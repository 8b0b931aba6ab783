//! Runs the real program in a scratch directory.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct ScratchDirectory(tempfile::TempDir);

pub struct CommandOutput {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl ScratchDirectory {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Writes `t.lua`: the declarations, which start on line 3, between the usual first and last lines.
    pub fn write_template(&self, spec: &str, declarations: &str) -> &Self {
        self.write_file(
            "t.lua",
            format!("local rmg = require \"rmg\"\nlocal t = rmg.template {{ {spec} }}\n{declarations}\nreturn t\n"),
        )
    }

    pub fn read_bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read_bytes(name)).unwrap()
    }

    /// Returns the rows of an opaque 8-bit PNG file.
    pub fn read_picture(&self, name: &str) -> Vec<Vec<[u8; 3]>> {
        let mut decoder = png::Decoder::new(std::io::Cursor::new(self.read_bytes(name)));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let line_size = reader.next_frame(&mut bytes).unwrap().line_size;
        bytes.chunks(line_size).map(|row| row.as_chunks().0.to_vec()).collect()
    }

    pub fn create_command(&self) -> Command {
        // `RMG_TEST_RUNNER` is a command that runs the program, such as an emulator.
        let runner = std::env::var("RMG_TEST_RUNNER").unwrap_or_default();
        let mut words = runner.split_whitespace().chain([env!("CARGO_BIN_EXE_rmg")]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words);
        command.current_dir(self.0.path()).env("RMG_HOME", self.path("home"));
        // An unoptimised build on a busy machine must not run into the usual limit.
        command.env("RMG_TIME_LIMIT", "120");
        command
    }

    /// Arguments are separated by spaces.
    pub fn run_rmg(&self, arguments: &str) -> CommandOutput {
        CommandOutput::capture(self.create_command().args(arguments.split_whitespace()))
    }

    /// Runs `rmg run` to `NAME.json` without a picture, expects success, and returns the map.
    #[track_caller]
    pub fn generate_map(&self, name: &str, arguments: &str) -> Value {
        self.run_rmg(&format!("run {arguments} --no-picture --output {name}.json")).assert_success();
        self.read_json(&format!("{name}.json"))
    }
}

impl CommandOutput {
    pub fn capture(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let decode = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: decode(&output.stdout),
            stderr: decode(&output.stderr),
        }
    }

    #[track_caller]
    pub fn assert_success(self) -> Self {
        assert_eq!(self.status, 0, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts exit status 2 and that standard error contains each of `fragments`.
    #[track_caller]
    pub fn assert_error(self, fragments: &[&str]) -> Self {
        assert_eq!(self.status, 2, "{}{}", self.stdout, self.stderr);
        for fragment in fragments {
            assert!(self.stderr.contains(fragment), "{fragment:?} is not in:\n{}", self.stderr);
        }
        self
    }

    /// Returns the `kind` of the error that a command with `--progress` has reported, such as `stack_overflow`.
    pub fn find_error_kind(&self) -> Option<String> {
        let event: Value = serde_json::from_str(self.stdout.lines().last()?).ok()?;
        event["diagnostic"]["kind"].as_str().map(String::from)
    }

    /// Like `assert_error`, and also asserts the error's `kind`. The command must have had the flag `--progress`.
    #[track_caller]
    pub fn assert_error_kind(self, kind: &str, fragments: &[&str]) -> Self {
        assert_eq!(self.find_error_kind().as_deref(), Some(kind), "{}{}", self.stdout, self.stderr);
        self.assert_error(fragments)
    }
}

pub fn get_repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn read_env_integer(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

pub fn as_list(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}"))
}

/// Returns the settings of a property test that has the same `cases` in every run.
pub fn create_seeded_config(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// Writes each Lua or TOML block of `page` to the file that its first line names, runs each shell block, and returns
/// the output of the commands.
pub fn run_examples(scratch: &ScratchDirectory, page: &str) -> String {
    let text = std::fs::read_to_string(get_repository_root().join("docs").join(page)).unwrap().replace("\r\n", "\n");
    let mut combined_output = String::new();
    for block in text.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("lua" | "toml", code) if code.starts_with(['-', '#']) => {
                scratch.write_file(code.split_whitespace().nth(1).unwrap(), code);
            }
            ("sh", commands) => {
                for command in commands.lines() {
                    let arguments = command.strip_prefix("rmg ").unwrap();
                    let output = scratch.run_rmg(&format!("{arguments} --no-picture")).assert_success();
                    combined_output.extend([output.stdout, output.stderr]);
                }
            }
            _ => {}
        }
    }
    combined_output
}

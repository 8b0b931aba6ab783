//! The command line. It does not depend on any template.

mod completions;
mod flags;
mod import;
mod install;
mod list;
mod pack;
mod profile;
mod run;
mod search;
mod signals;
mod soak;
mod spawns;
mod summary;
mod terminal;
mod watch;

use crate::diagnostic::Diagnostic;
use crate::engine;
use clap::{Parser, Subcommand};
use std::process::ExitCode;

const EXIT_CHECK_FAILED: u8 = 1;
const EXIT_ERROR: u8 = 2;

/// A random map generator for game modders: rules in Lua, heavy lifting in Rust.
#[derive(Parser)]
#[command(name = "rmg", version)]
#[command(after_help = "Examples:
  rmg list                        the available templates
  rmg run hommv --seed 3          a map, its picture and its report, in out/
  rmg pack new mine               a new pack for your templates
  rmg watch mine/templates/example.lua

`rmg COMMAND --help` describes a command.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
#[allow(clippy::large_enum_variant, reason = "only one value exists")]
enum Command {
    /// Generate a map from a template
    Run(run::Run),
    /// Find the best seeds by a metric and by conditions
    Search(search::Search),
    /// Regenerate the map at every save, and show it in the browser
    Watch(watch::Watch),
    /// List the built-in and the installed templates
    List(list::List),
    /// Create, check, build and install packs of templates
    Pack(pack::Pack),
    /// Convert Heroes III templates or a spawn file to Lua templates
    Import(import::Import),
    /// Check and simulate spawn rules
    Spawns(spawns::Spawns),
    /// Print a script that completes rmg's commands and flags in your shell
    Completions(completions::Completions),
}

/// The result of a command whose input was valid.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CommandStatus {
    Passed,
    /// The command wrote its result, but a hard check failed.
    Failed,
}

/// Parses the process's arguments, or exits. clap would suggest the command `import` for `export`.
fn parse_arguments() -> Result<Arguments, Diagnostic> {
    if std::env::args_os().nth(1).is_some_and(|command| command == "export") {
        return Err(Diagnostic::new("there is no command `export`")
            .with_hint("`rmg run --request MAP.json --export FORMAT` exports an existing map with its edits"));
    }
    Ok(Arguments::parse())
}

fn print_error(error: &Diagnostic) {
    terminal::print_stderr(format_args!("error: {error}"));
}

fn exit_with_error(error: &Diagnostic) -> ! {
    print_error(error);
    std::process::exit(EXIT_ERROR.into())
}

/// Runs the `rmg` program with the process's arguments, and returns its exit status.
pub fn run_command_line() -> ExitCode {
    crate::lua::set_fatal_error_handler(exit_with_error);
    // Each thread that allocates has its own heap, and clearing a new heap's pages is slow. The command therefore does
    // all its work on the generation thread.
    let result = engine::run_with_reserved_thread(|| {
        let command = parse_arguments()?.command;
        signals::install_handlers()?;
        match command {
            Command::Run(command) => command.execute(),
            Command::Search(command) => command.execute(),
            Command::Watch(command) => command.execute(),
            Command::List(command) => command.execute(),
            Command::Pack(command) => command.execute(),
            Command::Import(command) => command.execute(),
            Command::Spawns(command) => command.execute(),
            Command::Completions(command) => command.execute(),
        }
    });
    signals::prepare_exit();
    match result {
        Ok(CommandStatus::Passed) => ExitCode::SUCCESS,
        Ok(CommandStatus::Failed) => ExitCode::from(EXIT_CHECK_FAILED),
        Err(error) => {
            print_error(&error);
            ExitCode::from(EXIT_ERROR)
        }
    }
}

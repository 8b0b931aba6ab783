//! The `rmg spawns` command.

mod check;
mod simulate;
mod totals;

use super::CommandStatus;
use crate::diagnostic::Result;
use crate::games::spawns::Game;

#[derive(clap::Args)]
pub struct Spawns {
    #[command(subcommand)]
    command: Command,
    /// The game that reads the rules [default: detected from their keys and filters]
    #[arg(long, global = true, ignore_case = true)]
    game: Option<Game>,
    /// Print one JSON object per line, and nothing else
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    Check(check::Check),
    Simulate(simulate::Simulate),
}

impl Spawns {
    pub(super) fn execute(&self) -> Result<CommandStatus> {
        match &self.command {
            Command::Check(command) => command.execute(self),
            Command::Simulate(command) => command.execute(self),
        }
    }

    /// Returns a phrase such as "as iwd2", with a note if `game` was detected rather than specified.
    fn describe_game(&self, game: Game) -> String {
        format!("as {game}{}", if self.game.is_none() { " (detected; override with --game)" } else { "" })
    }
}

/// Returns `count` followed by `noun`, in the plural unless `count` is 1.
fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

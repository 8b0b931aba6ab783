//! `rmg completions`.

use super::{Arguments, CommandStatus, terminal};
use crate::diagnostic::Result;
use clap::CommandFactory;
use clap_complete::Shell;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rmg completions bash > ~/.local/share/bash-completion/completions/rmg
  rmg completions zsh > ~/.zfunc/_rmg
  rmg completions fish > ~/.config/fish/completions/rmg.fish
  rmg completions powershell >> $PROFILE")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub(super) fn execute(&self) -> Result<CommandStatus> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "rmg", &mut script);
        terminal::print_stdout(String::from_utf8_lossy(&script).trim_end());
        Ok(CommandStatus::Passed)
    }
}

//! The `rmg pack` subcommands.

use super::list::print_table;
use super::{CommandStatus, terminal};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::output;
use crate::engine::packs::{
    self, CheckResult, CheckStatus, InstalledPack, PackContents, PackSource, PackValidator, Store,
};
use clap::ValueHint::{AnyPath, DirPath};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rmg pack new caves
  rmg pack check caves
  rmg pack build caves --output caves.rmgpack
  rmg pack install caves.rmgpack
  rmg run caves/example

Packs are installed in your data directory, or under RMG_HOME if that is set.")]
pub struct Pack {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Create a pack with an example template and editor settings
    #[command(after_help = "Example:\n  rmg pack new caves")]
    New {
        /// The directory to create, which gives the pack its name
        #[arg(value_hint = DirPath)]
        dir: PathBuf,
    },
    /// Load every file, generate maps for each template and preset, and compare the reference seeds
    #[command(after_help = "Examples:
  rmg pack check caves
  rmg pack check caves --count 100 --record

Exit status: 0 if all passed, 1 if a map failed or differs from its reference, 2 for an error in a file.")]
    Check {
        #[arg(default_value = ".", value_hint = DirPath)]
        dir: PathBuf,
        /// The number of seeds for each template and preset
        #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u64).range(1..))]
        count: u64,
        /// Record the current maps as the references in seeds.toml
        #[arg(long)]
        record: bool,
    },
    /// Write the pack as one file, with preview pictures
    #[command(after_help = "Example:\n  rmg pack build caves --output caves.rmgpack")]
    Build {
        #[arg(default_value = ".", value_hint = DirPath)]
        dir: PathBuf,
        /// [default: NAME-VERSION.rmgpack]
        #[arg(long, short, value_name = "X.rmgpack")]
        output: Option<PathBuf>,
        /// Overwrite a file that is not a build of this pack
        #[arg(long)]
        force: bool,
    },
    /// Install a pack, or replace it with another version
    #[command(after_help = "Examples:
  rmg pack install caves.rmgpack
  rmg pack install ./caves
  rmg pack install https://example.org/caves.git --branch v1.2.0")]
    Install {
        /// A .rmgpack file, a directory or a git URL
        #[arg(value_hint = AnyPath)]
        source: String,
        /// The git branch or tag to install
        #[arg(long, value_name = "NAME")]
        branch: Option<String>,
        /// Discard local edits, and continue even if another pack needs the old version
        #[arg(long)]
        force: bool,
    },
    /// List the installed packs
    #[command(after_help = "Example:\n  rmg pack list")]
    List,
    /// Remove installed packs
    #[command(after_help = "Example:\n  rmg pack remove caves")]
    Remove {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        /// Discard local edits, and continue even if another pack needs it
        #[arg(long)]
        force: bool,
    },
    /// Write or update the settings and annotations for lua-language-server in a directory
    #[command(after_help = "Example:\n  rmg pack editor caves")]
    Editor {
        #[arg(default_value = ".", value_hint = DirPath)]
        dir: PathBuf,
    },
}

impl Pack {
    pub(super) fn execute(&self) -> Result<CommandStatus> {
        match &self.action {
            Action::Check { dir, count, record } => return check_pack(dir, *count, *record),
            Action::New { dir } => {
                let name = packs::create_pack(dir)?;
                let example = dir.join("templates").join("example.lua");
                terminal::print_stdout(format_args!("created pack `{name}`; start with {}", example.display()));
            }
            Action::Build { dir, output, force } => build_pack(dir, output.as_deref(), *force)?,
            Action::Install { source, branch, force } => {
                install_pack(&PackSource::parse(source, branch.as_deref())?, *force)?
            }
            Action::List => list_packs()?,
            Action::Remove { names, force } => {
                Store::open()?.remove(names, *force)?;
                terminal::print_stdout(format_args!("removed {}", names.join(", ")));
            }
            Action::Editor { dir } => terminal::print_stdout(match packs::set_up_editor(dir)? {
                true => "wrote the annotations to .rmg, where .luarc.json finds them",
                false => "wrote the annotations to .rmg; add that directory to `workspace.library` in your .luarc.json",
            }),
        }
        Ok(CommandStatus::Passed)
    }
}

fn print_skipped_files(contents: &PackContents) {
    for path in &contents.skipped_files {
        terminal::print_stderr(format_args!("note: {path} was skipped, because it is neither Lua nor a data file"));
    }
}

/// Prints each of `results` as soon as it is available, and returns the most severe status.
fn print_results(results: impl Iterator<Item = CheckResult>) -> CheckStatus {
    let print_result = |CheckResult { status, label, message }| {
        match status {
            CheckStatus::Passed => terminal::print_stdout(format_args!("  {label}: {message}")),
            _ => terminal::print_stderr(format_args!("  FAILED {label}: {}", message.replace('\n', "\n  "))),
        }
        status
    };
    results.map(print_result).max().unwrap_or(CheckStatus::Passed)
}

fn check_pack(directory: &Path, count: u64, record: bool) -> Result<CommandStatus> {
    let validator = PackValidator::load(directory)?;
    terminal::print_stdout(format_args!(
        "{}: {} files load",
        validator.manifest.format_title(),
        validator.contents.files.len()
    ));
    print_skipped_files(&validator.contents);
    let mut worst_status = print_results(validator.run_batches(count));
    if record && worst_status == CheckStatus::Passed {
        terminal::print_stdout(format_args!("  recorded {} reference seeds", validator.record_references()?));
    } else if record {
        terminal::print_stderr("  no reference seeds were recorded");
    } else if worst_status != CheckStatus::Error {
        let results = validator.compare_references()?;
        let reference_count = results.len();
        let mismatches: Vec<CheckResult> =
            results.into_iter().filter(|result| result.status != CheckStatus::Passed).collect();
        let match_count = reference_count - mismatches.len();
        worst_status = worst_status.max(print_results(mismatches.into_iter()));
        terminal::print_stdout(match reference_count {
            0 => "  no reference seeds; --record stores the current maps as references".into(),
            _ if match_count == reference_count => format!("  {reference_count} reference seeds give the same maps"),
            _ => format!(
                "  {match_count} of {reference_count} reference seeds give the same maps; to accept the changes, run \
                 with --record"
            ),
        });
    }
    match worst_status {
        CheckStatus::Passed => Ok(CommandStatus::Passed),
        CheckStatus::Failed => Ok(CommandStatus::Failed),
        CheckStatus::Error => {
            Err(Diagnostic::new(format!("pack `{}` has errors", validator.manifest.name)).with_kind(ErrorKind::Script))
        }
    }
}

fn build_pack(directory: &Path, output: Option<&Path>, force: bool) -> Result<()> {
    let validator = PackValidator::load(directory)?;
    let name = validator.manifest.name.clone();
    let title = validator.manifest.format_title();
    let file_name = format!("{name}-{}.rmgpack", validator.manifest.version);
    let path =
        output.map_or(file_name.clone().into(), |path| if path.is_dir() { path.join(file_name) } else { path.into() });
    let is_earlier_build = || {
        PackContents::from_archive(&path)
            .and_then(|contents| contents.parse_manifest())
            .is_ok_and(|manifest| manifest.name == name)
    };
    if !force && path.metadata().is_ok_and(|metadata| metadata.len() > 0) && !is_earlier_build() {
        let message = format!("{} exists, and is not a build of `{name}`", path.display());
        return Err(Diagnostic::new(message)
            .with_kind(ErrorKind::OverwriteRefused)
            .with_hint("choose another --output, or overwrite it with --force"));
    }
    print_skipped_files(&validator.contents);
    let archive = validator.build_archive()?;
    output::write_atomically(&path, &archive)?;
    terminal::print_stdout(format_args!("wrote {} ({title}, {} kB)", path.display(), archive.len().div_ceil(1000)));
    Ok(())
}

fn install_pack(source: &PackSource, force: bool) -> Result<()> {
    let contents = source.fetch_contents()?;
    let store = Store::open()?;
    print_skipped_files(&contents);
    let suffix = store.install(&contents, force)?.map_or(String::new(), |version| format!(", replacing {version}"));
    let InstalledPack { directory, manifest } = store.load_pack(&contents.parse_manifest()?.name)?;
    terminal::print_stdout(format_args!(
        "installed {} in {}{suffix}",
        manifest.format_title(),
        directory.root().display()
    ));
    for template in directory.list_templates()? {
        terminal::print_stdout(format_args!("  rmg run {}/{template}", manifest.name));
    }
    Ok(())
}

fn list_packs() -> Result<()> {
    let store = Store::open()?;
    let build_row = |name: String| match store.load_pack(&name) {
        Ok(InstalledPack { manifest, .. }) => {
            let prefix = if store.find_local_edits(&name).is_empty() { "" } else { "(edited locally) " };
            [manifest.format_title(), format!("{prefix}{}", manifest.description)]
        }
        Err(error) => [name, format!("does not load: {}", error.message)],
    };
    let rows: Vec<_> = store.list_names().into_iter().map(build_row).collect();
    if rows.is_empty() {
        terminal::print_stdout(format_args!("no packs are installed in {}", store.root().display()));
    }
    print_table(rows);
    Ok(())
}

//! `rmg run`.

use super::flags::MapFlags;
use super::profile::Profiler;
use super::{CommandStatus, summary, terminal};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::output::{Destination, Written};
use crate::engine::{self, Event, Hooks, Outcome, Request, Sources};
use clap::Args;
use serde_json::json;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

#[derive(Args)]
#[command(after_help = "Examples:
  rmg run hommv --seed 3
  rmg run templates/hommv.lua --size 216 --set players=4 --set richness=poor
  rmg run hommv --base out/hommv-3.json --lock terrain,towns --output out/reroll.json
  rmg run --request out/hommv-3.json --export tmx
  rmg run hommv --seed 1 --count 100 --preset all --report-dir batch
  echo '{\"template\": \"hommv\", \"seed\": 3}' | rmg run --request - --output -

Exit status: 0 if the map passed, 1 if it was written but failed a hard check, 2 for invalid input or no map.")]
pub struct Run {
    #[command(flatten)]
    flags: MapFlags,
    #[command(flatten)]
    install: super::install::Install,
    /// Print the template's stages, parameters, presets and exports as JSON
    #[arg(long)]
    describe: bool,
    /// Print one JSON object a line as the stages run, and nothing else
    #[arg(long)]
    progress: bool,
    /// Print the time of each stage and of the slowest script lines
    #[arg(long, conflicts_with = "describe")]
    profile: bool,
    #[arg(skip)]
    profiler: Profiler,
    #[command(flatten)]
    soak: super::soak::Soak,
}

impl Run {
    pub(super) fn execute(&self) -> Result<CommandStatus> {
        let start_time = Instant::now();
        let result = self.run_template();
        if self.profile {
            terminal::print_stderr(self.profiler.format_tables(start_time.elapsed()));
        }
        if self.progress
            && let Err(error) = &result
        {
            terminal::print_stdout(json!({ "event": "error", "message": error.to_string(), "diagnostic": error }));
        }
        result
    }

    fn build_hooks(&self) -> Hooks {
        let prints_stages = self.progress && self.soak.count.is_none();
        let profiler = self.profiler.clone();
        let on_event = move |event: Event| {
            profiler.record_event(&event);
            match event {
                Event::Print { text } => terminal::print_stderr(text),
                Event::Stage { .. } if prints_stages => terminal::print_stdout(json!(event)),
                Event::Stage { .. } => {}
            }
        };
        Hooks { on_event: Some(Arc::new(on_event)), ..Hooks::default() }
    }

    /// Fails if `--output -` is combined with a flag that writes a file or that uses standard output.
    fn check_pipe_conflicts(&self) -> Result<()> {
        let conflicts = [
            ("--export", !self.flags.export.is_empty()),
            ("--export-option", !self.flags.export_option.is_empty()),
            ("--report", self.flags.report.is_some()),
            ("--install", self.install.is_requested()),
            ("--progress", self.progress),
        ];
        match conflicts.into_iter().find(|&(_, is_present)| is_present) {
            Some((flag, _)) if self.flags.is_output_piped() => {
                Err(Diagnostic::new(format!("{flag} cannot be used with `--output -`"))
                    .with_hint("`--output -` prints only the map and writes no file; specify a file instead"))
            }
            _ => Ok(()),
        }
    }

    fn run_template(&self) -> Result<CommandStatus> {
        let start_time = Instant::now();
        self.check_pipe_conflicts()?;
        let (mut request, template) = self.flags.build_request()?;
        request.profile = self.profile.then(|| self.profiler.lines.clone());
        let sources = Arc::new(self.flags.open_sources("run", &template)?);
        if self.describe {
            terminal::print_stdout(format_args!("{:#}", engine::describe(&sources, self.build_hooks())?));
            Ok(CommandStatus::Passed)
        } else if self.soak.count.is_some() {
            self.soak.run(&self.flags, &sources, &request, self.build_hooks(), self.progress)
        } else if self.flags.is_output_piped() {
            self.print_map(&sources, &request, start_time)
        } else {
            self.write_map(&template, &sources, request, start_time)
        }
    }

    fn generate_map(&self, sources: &Arc<Sources>, request: &Request) -> Result<Outcome> {
        engine::generate(sources, request, self.build_hooks()).map_err(|error| add_local_files_detail(error, sources))
    }

    /// Prints the map file to standard output, and the summary to standard error.
    fn print_map(&self, sources: &Arc<Sources>, request: &Request, start_time: Instant) -> Result<CommandStatus> {
        let outcome = self.generate_map(sources, request)?;
        if let Some(error) = outcome.report.error {
            return Err(error);
        }
        terminal::write_stdout(&outcome.encode_map_file())?;
        terminal::print_stderr(summary::format_summary(&outcome, &Written::default(), start_time.elapsed()));
        Ok(get_status(&outcome))
    }

    fn write_map(
        &self,
        template: &str,
        sources: &Arc<Sources>,
        mut request: Request,
        start_time: Instant,
    ) -> Result<CommandStatus> {
        let destination = self.flags.build_destination(sources.template_id(), request.seed)?;
        request.output_name = destination.file_stem();
        self.install.prepare(template, &mut request)?;
        let outcome = self.generate_map(sources, &request)?;
        let written = destination.write(&outcome);
        if let Some(error) = outcome.report.error {
            return Err(add_output_details(error, &destination, written));
        }
        let mut written = written?;
        written.paths.extend(self.install.apply(&outcome, &request.output_name)?);
        let summary = summary::format_summary(&outcome, &written, start_time.elapsed());
        if self.progress {
            terminal::print_stderr(summary);
            terminal::print_stdout(json!({
                "event": "done",
                "ok": outcome.report.ok,
                "output": destination.map,
                "report": destination.report,
            }));
        } else {
            terminal::print_stdout(summary);
        }
        Ok(get_status(&outcome))
    }
}

fn get_status(outcome: &Outcome) -> CommandStatus {
    if outcome.report.ok { CommandStatus::Passed } else { CommandStatus::Failed }
}

/// Adds the paths of a failed run's picture and report to its `error`, or the reason why they were not written.
fn add_output_details(error: Diagnostic, destination: &Destination, written: Result<Written>) -> Diagnostic {
    let written = match written {
        Ok(written) => written,
        Err(write_error) => {
            return error.with_detail(format!("no picture or report was written: {}", write_error.message));
        }
    };
    let mut details = vec![match &written.paths[..] {
        [picture, .., report] => {
            format!("{} shows the incomplete map; the report is {}", picture.display(), report.display())
        }
        paths => format!("the report is {}", summary::join_paths(paths)),
    }];
    if destination.has_map() {
        details.push(format!("{} is unchanged, and holds an earlier map", destination.map.display()));
    }
    details.extend(summary::describe_stale_files(&written).iter().map(|line| line.trim_start().to_owned()));
    details.into_iter().fold(error, Diagnostic::with_detail)
}

/// Adds a detail to the `error` of a built-in template if the working directory has stamps or presets, which the user
/// probably expected it to read.
fn add_local_files_detail(error: Diagnostic, sources: &Sources) -> Diagnostic {
    let id = sources.template_id();
    let has_local_files = ["stamps", "presets", "templates/presets"].iter().any(|path| Path::new(path).is_dir());
    if has_local_files && sources.list_accessed_paths().is_empty() {
        let advice = format!("run a file {id}.lua beside them that contains: return require(\"rmg\").extend(\"{id}\")");
        return error.with_detail(format!("a built-in name reads none of your files; to use them, {advice}"));
    }
    error
}

//! `rmg watch`.

use super::flags::MapFlags;
use super::install::Install;
use super::{CommandStatus, summary, terminal};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::output::Destination;
use crate::engine::{CheckStatus, Event, Outcome, Report, Request};
use crate::studio::{self, Host, Invocation, Studio, TemplateDirectory};
use serde_json::{Value, json};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// The limit on the entries in a status line's list of changed metrics, including "and N more".
const MAX_METRIC_ENTRIES: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "TEMPLATE may also be a directory of templates. Ctrl-C stops watching.

Examples:
  rmg watch templates/hommv.lua --seed 3 --open
  rmg watch templates/ --port 0")]
pub struct Watch {
    #[command(flatten)]
    flags: MapFlags,
    #[command(flatten)]
    install: Install,
    /// The studio's port on 127.0.0.1; 0 selects a free port [default: 7640, if it is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Open the studio in the browser
    #[arg(long)]
    open: bool,
    /// Print one JSON object per line as the stages run, and nothing else
    #[arg(long)]
    progress: bool,
}

impl Watch {
    pub(super) fn execute(&self) -> Result<CommandStatus> {
        self.flags.reject_standard_streams()?;
        let (mut request, template) = self.flags.build_request()?;
        let template_directory = TemplateDirectory::open(&template)?;
        self.install.prepare(&template, &mut request)?;
        let listener = studio::bind_listener(self.port)?;
        let address = listener.local_addr().map_err(|error| {
            Diagnostic::new(format!("cannot get the address of the listening socket: {error}")).with_kind(ErrorKind::Io)
        })?;
        let url = format!("http://{address}/");

        let host = TerminalHost {
            flags: self.flags.clone(),
            install: self.install.clone(),
            prints_json: self.progress,
            last_report: Mutex::default(),
        };
        let message = format!("Watching {template}. The studio is at {url} (Ctrl-C stops it)");
        host.print_status(message, json!({ "event": "listening", "address": url }));
        if template_directory.list_templates().is_empty() {
            terminal::print_stderr(format_args!("note: there is no .lua file in {template} yet"));
        }
        if self.open
            && let Err(error) = open::that_detached(&url)
        {
            terminal::print_stderr(format_args!("note: cannot open a browser: {error}"));
        }

        let studio = Studio::new(template_directory, self.build_invocation(request), host)?;
        let studio_handle = studio.clone();
        super::signals::set_stop_handler(move || studio_handle.stop());
        studio.run(listener).map(|()| CommandStatus::Passed)
    }

    fn build_invocation(&self, initial_request: Request) -> Invocation {
        let MapFlags { seed, preset, size, width, height, set, request, base, lock, output, .. } = &self.flags;
        let paths = [request, base, output].map(|path| path.as_ref().map(|path| path.to_string_lossy()));
        let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
        Invocation {
            arguments: std::iter::once("rmg".into()).chain(arguments).collect(),
            request: initial_request,
            key: json!([seed, preset, width.or(*size), height.or(*size), set, lock, paths]).to_string(),
            has_explicit_seed: seed.is_some(),
            input_paths: [request, base].into_iter().flatten().cloned().collect(),
        }
    }
}

struct TerminalHost {
    flags: MapFlags,
    install: Install,
    /// Whether standard output is reserved for the JSON events of `--progress`.
    prints_json: bool,
    /// The report of the last map that was written.
    last_report: Mutex<Option<Report>>,
}

impl TerminalHost {
    /// Prints `message`. With `--progress`, prints `event` to standard output and `message` to standard error.
    fn print_status(&self, message: String, event: Value) {
        if self.prints_json {
            terminal::print_stderr(message);
            terminal::print_stdout(event);
        } else {
            terminal::print_stdout(message);
        }
    }
}

impl Host for TerminalHost {
    fn build_destination(&self, template_id: &str, seed: u64) -> Result<Destination> {
        self.flags.build_destination(template_id, seed)
    }

    fn write_outcome(
        &self,
        outcome: &Outcome,
        destination: &Destination,
        changed_path: Option<&str>,
        elapsed: Duration,
    ) -> Result<()> {
        let report = &outcome.report;
        let mut written_files = destination.write(outcome)?;
        written_files.paths.extend(self.install.apply(outcome, &destination.file_stem())?);
        let previous_report = self.last_report.lock().unwrap_or_else(PoisonError::into_inner).replace(report.clone());
        let message = match previous_report {
            Some(previous_report) if previous_report.request.template == report.request.template => {
                let mut lines = vec![format_status_line(report, &previous_report, changed_path, elapsed)];
                if !report.request.locks.is_empty() {
                    let new_notes = report.notes.iter().filter(|note| !previous_report.notes.contains(note));
                    lines.extend(new_notes.map(|note| format!("  note: {note}")));
                }
                lines.extend(summary::describe_stale_files(&written_files));
                lines.join("\n")
            }
            _ => summary::format_summary(outcome, &written_files, elapsed),
        };
        let event =
            json!({ "event": "done", "ok": report.ok, "output": destination.map, "report": destination.report });
        self.print_status(message, event);
        Ok(())
    }

    fn report_event(&self, event: &Event) {
        match event {
            Event::Print { text } => terminal::print_stderr(text),
            Event::Stage { .. } if self.prints_json => terminal::print_stdout(json!(event)),
            Event::Stage { .. } => {}
        }
    }

    fn report_error(&self, error: &Diagnostic) {
        terminal::print_stderr(format_args!("error: {error}"));
        if self.prints_json {
            terminal::print_stdout(json!({ "event": "error", "message": error.to_string(), "diagnostic": error }));
        }
    }

    fn report_notice(&self, text: &str) {
        terminal::print_stderr(format_args!("note: {text}"));
    }
}

/// Returns one line with the seed, the duration, the checks that did not pass, the metrics that changed, and the stages
/// that a save cannot affect.
fn format_status_line(report: &Report, previous: &Report, changed_path: Option<&str>, elapsed: Duration) -> String {
    let mut sections = vec![format!("seed {}, {} ms", report.request.seed, elapsed.as_millis())];
    for (status, label) in [(CheckStatus::Fail, "FAILED"), (CheckStatus::Warn, "warning")] {
        let check_ids: Vec<&str> =
            report.checks.iter().filter(|check| check.status == status).map(|check| &*check.id).collect();
        if !check_ids.is_empty() {
            sections.push(format!("{label} {}", check_ids.join(", ")));
        }
    }
    sections.push(format_metric_changes(report, previous));
    if changed_path.is_some() && !report.request.locks.is_empty() {
        sections.push(format!("locked or held, so not run: {}", report.request.locks.join(", ")));
    }
    format!("{}: {}", changed_path.unwrap_or("studio"), sections.join("; ")).replace('\n', " ")
}

fn format_metric_changes(report: &Report, previous: &Report) -> String {
    let mut entries = Vec::new();
    for (name, value) in &report.metrics {
        let old_text = previous.metrics.get(name).map_or("none".into(), summary::format_metric);
        let new_text = summary::format_metric(value);
        if name != "seconds" && old_text != new_text {
            entries.push(format!("{name} {old_text} -> {new_text}"));
        }
    }
    if entries.len() > MAX_METRIC_ENTRIES {
        let omitted_count = entries.split_off(MAX_METRIC_ENTRIES - 1).len();
        entries.push(format!("and {omitted_count} more"));
    }
    if entries.is_empty() { "no metric changed".into() } else { entries.join(", ") }
}

//! `rmg run --count`: many seeds, with a progress bar and a summary.

use super::flags::MapFlags;
use super::summary::{describe_kept_files, format_metric, join_paths};
use super::{CommandStatus, signals, terminal};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::api::Description;
use crate::engine::batch::{Batch, OutlierReason, Sample, Summary};
use crate::engine::output::Written;
use crate::engine::{self, Hooks, Request, Sources};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

const MAX_LISTED_FAILURES: usize = 5;
const MAX_FILE_NOTES: usize = 20;

#[derive(Args)]
#[command(next_help_heading = "Batch runs")]
pub struct Soak {
    /// Generate this many maps, with consecutive seeds; `--preset all` cycles through the presets
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    #[arg(conflicts_with_all = ["output", "report", "install"])]
    pub count: Option<u64>,
    /// The directory for the maps, summary.json and sheet.png [default: out/TEMPLATE-soak]
    #[arg(long, value_name = "DIR", requires = "count")]
    report_dir: Option<PathBuf>,
    /// The number of threads, up to two for each core [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), requires = "count")]
    jobs: Option<u16>,
}

pub fn create_progress_bar(count: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left {msg}");
    ProgressBar::new(count).with_style(style.expect("the template is valid"))
}

/// Returns the ids of the template's presets for `--preset all`, and otherwise none.
pub fn list_cycled_presets(flags: &MapFlags, sources: &Arc<Sources>) -> Result<Vec<String>> {
    if !flags.preset.as_ref().is_some_and(|preset| preset.eq_ignore_ascii_case("all")) {
        return Ok(Vec::new());
    }
    let description = Description::from_json(engine::describe(sources, Hooks::default())?)?;
    if description.presets.is_empty() {
        return Err(Diagnostic::new("the template has no presets").with_hint("omit `--preset all`"));
    }
    Ok(description.presets.into_iter().map(|preset| preset.id).collect())
}

impl Soak {
    /// Runs the batch. With `prints_json`, standard output has only JSON events.
    pub(super) fn run(
        &self,
        flags: &MapFlags,
        sources: &Arc<Sources>,
        request: &Request,
        hooks: Hooks,
        prints_json: bool,
    ) -> Result<CommandStatus> {
        let output_directory =
            self.report_dir.clone().unwrap_or_else(|| format!("out/{}-soak", sources.template_id()).into());
        let batch = Batch {
            count: self.count.unwrap_or(1),
            jobs: self.jobs.map(usize::from),
            presets: list_cycled_presets(flags, sources)?,
            output_directory: Some(output_directory.clone()),
            has_pictures: !flags.no_picture,
            has_plain_pictures: flags.plain_picture,
            force: flags.force,
        };
        let cancel = hooks.cancel.clone();
        signals::set_stop_handler(move || cancel.store(true, Ordering::Relaxed));

        let progress_bar = create_progress_bar(batch.count);
        let mut failure_count = 0;
        let mut file_notes = FileNotes::default();
        let summary = batch.run(sources, request, &hooks, |sample| {
            file_notes.add_sample(sample);
            if !sample.is_ok() {
                failure_count += 1;
                progress_bar.set_message(format!("({failure_count} failed)"));
            }
            if prints_json {
                terminal::print_stdout(
                    json!({ "event": "map", "seed": sample.seed, "preset": sample.preset, "ok": sample.is_ok() }),
                );
            }
            progress_bar.inc(1);
        });
        progress_bar.finish_and_clear();
        let summary = summary?;
        let summary_path = output_directory.join("summary.json");
        file_notes.add_stale_files(&summary.written);
        let text = format!(
            "{}\n  wrote {}{}",
            format_batch_summary(&summary),
            join_paths(&summary.written.paths),
            file_notes.format_lines()
        );
        if prints_json {
            terminal::print_stderr(text)
        } else {
            terminal::print_stdout(text)
        }
        if summary.interrupted {
            let message = format!("interrupted after {} of {} maps", summary.count, batch.count);
            return Err(Diagnostic::new(message).with_kind(ErrorKind::Cancelled));
        }
        let is_ok = summary.failures == 0;
        if prints_json {
            terminal::print_stdout(
                json!({ "event": "done", "ok": is_ok, "output": output_directory, "report": summary_path }),
            );
        }
        Ok(if is_ok { CommandStatus::Passed } else { CommandStatus::Failed })
    }
}

/// The notes about a batch's files. Their number is bounded.
#[derive(Default)]
struct FileNotes {
    removed_count: usize,
    failure_notes: Vec<String>,
    kept_count: usize,
    kept_notes: Vec<String>,
}

impl FileNotes {
    fn add_sample(&mut self, Sample { seed, report, written, .. }: &Sample) {
        if report.as_ref().is_ok_and(|report| report.error.is_some()) && self.failure_notes.len() < MAX_LISTED_FAILURES
        {
            self.failure_notes.push(format!("  seed {seed} produced no map; see {}", join_paths(&written.paths)));
        }
        self.add_stale_files(written);
    }

    fn add_stale_files(&mut self, written: &Written) {
        self.removed_count += written.removed.len();
        self.kept_count += written.kept.len();
        self.kept_notes.extend(describe_kept_files(written));
        self.kept_notes.truncate(MAX_FILE_NOTES);
    }

    /// Returns the notes, each preceded by a newline.
    fn format_lines(self) -> String {
        let omitted_count = self.kept_count - self.kept_notes.len();
        let mut lines = self.failure_notes;
        if self.removed_count > 0 {
            lines.push(format!("  stale files removed: {}", self.removed_count));
        }
        lines.extend(self.kept_notes);
        if omitted_count > 0 {
            lines.push(format!("  note: more stale files kept: {omitted_count}"));
        }
        lines.iter().map(|line| format!("\n{line}")).collect()
    }
}

fn format_batch_summary(summary: &Summary) -> String {
    let Summary { template, count, first_seed, failures, retried, seconds, .. } = summary;
    let mut lines = vec![format!(
        "{template}: {count} maps from seed {first_seed} in {seconds:.1} s; {failures} failed, \
         {retried} more needed a retry"
    )];
    for (title, counts) in [
        ("failed", &summary.failures_by_check),
        ("retried", &summary.retries_by_check),
        ("warned", &summary.warnings_by_check),
    ] {
        lines.extend(counts.iter().map(|(check, count)| format!("  {title} on {check}: {count}")));
    }
    lines.extend(describe_failures(summary).chain(describe_metrics(summary)));
    lines.join("\n")
}

/// Returns a line for each of the first seeds that failed.
pub fn describe_failures(summary: &Summary) -> impl Iterator<Item = String> {
    let failed_seeds = summary.outliers.iter().filter(|outlier| outlier.reason == OutlierReason::Failed);
    failed_seeds.take(MAX_LISTED_FAILURES).map(|failed| {
        let preset = failed.preset.as_ref().map_or(String::new(), |preset| format!(" --preset {preset}"));
        format!("  --seed {}{preset}: {}", failed.seed, failed.message)
    })
}

/// Returns a line for each metric, with its mean and its extremes.
pub fn describe_metrics(summary: &Summary) -> impl Iterator<Item = String> {
    summary.metrics.iter().map(|(name, statistics)| {
        let [mean, min, max] =
            [statistics.mean, statistics.min, statistics.max].map(|number| format_metric(&json!(number)));
        if statistics.min == statistics.max {
            return format!("  {name}: always {min}");
        }
        format!("  {name}: {mean} ({min} at seed {} to {max} at seed {})", statistics.min_seed, statistics.max_seed)
    })
}

//! The text summary of a run.

use crate::engine::output::Written;
use crate::engine::{CheckStatus, Outcome, StageStatus};
use crate::formats::wrapping::wrap_items;
use serde_json::Value;
use std::path::PathBuf;
use std::time::Duration;

pub const MAX_LINE_LENGTH: usize = 101;
/// A metric with more values is shown as their count, range and mean.
const MAX_LISTED_VALUES: usize = 16;
/// The metrics that the summary omits, or shows in another form.
const OMITTED_METRICS: [&str; 4] = ["seconds", "attempts", "zones", "objects"];

/// Returns the summary of `outcome`, which took `elapsed` and whose files are `written`.
pub fn format_summary(outcome: &Outcome, written: &Written, elapsed: Duration) -> String {
    let Outcome { map, report, .. } = outcome;
    let preset = report.request.preset.as_ref().map_or(String::new(), |preset| format!(", preset {preset}"));
    let size = format!("{} x {}", map.size.width, map.size.height);
    let mut lines =
        vec![format!("{}: seed {}{preset}, {size}, {} ms", report.name, report.request.seed, elapsed.as_millis())];
    lines.extend(wrap_items(list_statistics(outcome), "  ", ", ", MAX_LINE_LENGTH));

    let locked_stages = report.stages.iter().filter(|stage| stage.status == StageStatus::Locked);
    let locked_ids: Vec<&str> = locked_stages.map(|stage| &*stage.id).collect();
    if !locked_ids.is_empty() {
        lines.push(format!("  kept: {}", locked_ids.join(", ")));
    }
    lines.extend(report.notes.iter().map(|note| format!("  note: {note}")));
    for check in report.checks.iter().filter(|check| check.status != CheckStatus::Pass) {
        let status = if check.status == CheckStatus::Fail { "FAILED" } else { "warning" };
        lines.push(format!("  {status} {}: {}", check.id, check.describe_result()));
    }
    let passed_count = report.checks.iter().filter(|check| check.status == CheckStatus::Pass).count();
    lines.push(format!("  {passed_count} of {} checks passed", report.checks.len()));
    if !written.paths.is_empty() {
        lines.push(format!("  wrote {}", join_paths(&written.paths)));
    }
    lines.extend(describe_stale_files(written));
    lines.join("\n")
}

/// Returns the record counts and the metrics of `outcome`, each as its name and value.
fn list_statistics(Outcome { map, report, .. }: &Outcome) -> Vec<String> {
    let mut statistics = Vec::new();
    for (name, count) in [("zones", map.zones.len()), ("objects", map.objects().len())] {
        if count > 0 {
            statistics.push(format!("{name} {count}"));
        }
    }
    for (name, value) in &report.metrics {
        if !OMITTED_METRICS.contains(&name.as_str()) {
            statistics.push(format!("{name} {}", format_metric(value)));
        }
    }
    statistics
}

pub fn join_paths(paths: &[PathBuf]) -> String {
    Vec::from_iter(paths.iter().map(|path| path.display().to_string())).join(", ")
}

/// Returns one line for the stale files that were removed, and one for each that was kept.
pub fn describe_stale_files(written: &Written) -> Vec<String> {
    let mut lines = Vec::new();
    if !written.removed.is_empty() {
        lines.push(format!("  removed stale {}", join_paths(&written.removed)));
    }
    lines.extend(describe_kept_files(written));
    lines
}

pub fn describe_kept_files(written: &Written) -> impl Iterator<Item = String> {
    written.kept.iter().map(|(path, reason)| format!("  note: kept stale {}, which {reason}", path.display()))
}

/// Formats a metric's `value`, with numbers rounded to two decimals.
pub fn format_metric(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => {
            ((number.as_f64().unwrap_or_default() * 100.0).round() / 100.0).to_string()
        }
        Value::Array(items) if items.len() > MAX_LISTED_VALUES && items.iter().all(Value::is_number) => {
            let numbers = items.iter().filter_map(Value::as_f64);
            let min = numbers.clone().fold(f64::INFINITY, f64::min);
            let max = numbers.clone().fold(f64::NEG_INFINITY, f64::max);
            let mean = numbers.sum::<f64>() / items.len() as f64;
            let [min, max, mean] = [min, max, mean].map(|number| format_metric(&number.into()));
            format!("{min} to {max} (mean {mean} of {} values)", items.len())
        }
        Value::Array(items) => items.iter().map(format_metric).collect::<Vec<_>>().join("/"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

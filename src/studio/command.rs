//! Builds the command line that reproduces the displayed map.

use super::Studio;
use super::backups::{format_digest, write_copy};
use super::request_state::{RequestState, is_exported};
use super::scene::Scene;
use super::schema::Schema;
use super::snapshot::Snapshot;
use crate::diagnostic::Result;
use crate::engine::Request;
use crate::formats::map_file::Generation;
use serde_json::Value;

impl Studio {
    /// Flags cannot express locks and edits, so a map that has any is saved under a unique name for `--request`.
    /// The command has a separate output directory, because the studio's map file may have other edits when it runs.
    pub(super) fn build_command(&self, scene: &Scene) -> Result<String> {
        let Snapshot { outcome, request, .. } = &*scene.snapshot;
        let generation = &outcome.report.request;
        let contents = outcome.encode_map_file();
        let destination = self.host.build_destination(&generation.template, generation.seed)?;
        let mut arguments = vec!["rmg".into(), "run".into(), scene.template.clone()];
        if outcome.map.has_edits() || !generation.locks.is_empty() {
            arguments.extend(["--request".into(), write_copy(&destination, &contents)?.display().to_string()]);
        } else {
            arguments.extend(build_setting_flags(generation, &self.lock_session().schema));
        }
        arguments.extend(build_export_flags(request, &self.lock_session().document.history.current));
        let output_directory = destination.with_suffix(&format_digest(&contents));
        let output_path = output_directory.join(format!("{}.json", destination.file_stem()));
        arguments.extend(["--output".into(), output_path.display().to_string()]);
        Ok(format_command(&arguments))
    }
}

/// Returns `arguments` as a command line for the platform's shell.
pub(super) fn format_command(arguments: &[String]) -> String {
    arguments.iter().map(|argument| quote_argument(argument)).collect::<Vec<_>>().join(" ")
}

/// Returns the flags for the seed, the preset, and the settings that differ from the preset or the template's defaults.
fn build_setting_flags(generation: &Generation, schema: &Schema) -> Vec<String> {
    let Generation { seed, width, height, .. } = *generation;
    let preset_id = generation.preset.as_deref();
    let mut arguments = Vec::new();
    let mut add_flag = |flag: &str, value: String| arguments.extend([flag.to_owned(), value]);
    add_flag("--seed", seed.to_string());
    if let Some(id) = preset_id {
        add_flag("--preset", id.to_owned());
    }
    if let Some(attempts) = generation.attempts {
        add_flag("--attempts", attempts.to_string());
    }
    if let Some(stage_id) = &generation.until {
        add_flag("--until", stage_id.clone());
    }
    let preset = preset_id.and_then(|id| schema.find_preset(id));
    let default_size = preset.map_or((schema.width, schema.height), |preset| (preset.width, preset.height));
    if (width, height) != default_size {
        if width == height {
            add_flag("--size", width.to_string());
        } else {
            add_flag("--width", width.to_string());
            add_flag("--height", height.to_string());
        }
    }
    for (key, value) in &generation.parameters {
        if schema.get_default(preset_id, key) != Some(value) {
            add_flag("--set", format_assignment(key, value));
        }
    }
    arguments
}

/// Returns the flags for the exports of `request`, for those whose options were changed in `state`, and for all options.
fn build_export_flags(request: &Request, state: &RequestState) -> Vec<String> {
    let changed_formats = state.export_options.keys().filter(|format| !is_exported(&request.exports, format));
    let exports = request.exports.iter().chain(changed_formats).cloned().collect();
    let mut request = Request { exports, ..Request::default() };
    state.add_export_options(&mut request);
    let mut arguments = Vec::new();
    if !request.exports.is_empty() {
        arguments.extend(["--export".into(), request.exports.join(",")]);
        for (key, value) in &request.export_options {
            arguments.extend(["--export-option".into(), format_assignment(key, value)]);
        }
    }
    arguments
}

fn format_assignment(key: &str, value: &Value) -> String {
    format!("{key}={}", value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

/// Quotes `argument`, if necessary, for a POSIX shell or, on Windows, for PowerShell.
fn quote_argument(argument: &str) -> String {
    const SAFE_PUNCTUATION: &str = if cfg!(windows) { "_-./=:\\" } else { "_-./=:," };
    const ESCAPED_QUOTE: &str = if cfg!(windows) { "''" } else { r"'\''" };
    let is_safe = |character: char| character.is_alphanumeric() || SAFE_PUNCTUATION.contains(character);
    if !argument.is_empty() && argument.chars().all(is_safe) {
        argument.to_owned()
    } else {
        format!("'{}'", argument.replace('\'', ESCAPED_QUOTE))
    }
}

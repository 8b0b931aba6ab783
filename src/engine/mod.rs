//! Runs a template: takes a request, and returns a map and its report. This module depends on neither the terminal nor
//! HTTP. `api` is its public interface.

pub mod api;
mod author_edit;
#[cfg(feature = "cli")]
pub mod batch;
mod config;
mod edits;
#[cfg(feature = "cli")]
mod environment;
mod outcome;
pub mod output;
pub mod packs;
mod report;
mod request;
mod sources;
mod thread;

pub use crate::lua::{Artifact, Event, Hooks, Profile, StageStatus};
pub use author_edit::Edit;
pub use config::Config;
pub use outcome::Outcome;
pub use report::{Attempt, Check, CheckStatus, Report, StageReport};
pub use request::{MAX_ATTEMPTS, Request, Settings};
pub use sources::{DiskFiles, FileProvider, MemoryFiles, Sources};
#[cfg(feature = "cli")]
pub use thread::run_with_reserved_thread;

use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::lua::Sandbox;
use crate::map::Base;
use edits::Pass;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Instant;
use thread::run_on_generation_thread;

/// Generates the map for `request`. Fails if the request or a script is invalid. If all attempts fail, returns an
/// outcome whose report is not `ok`.
pub fn generate(sources: &Arc<Sources>, request: &Request, hooks: Hooks) -> Result<Outcome> {
    run_on_generation_thread(|| generate_on_current_thread(sources, request, &hooks))
}

/// Like `generate`, for a caller that is on a generation thread already.
fn generate_on_current_thread(sources: &Arc<Sources>, request: &Request, hooks: &Hooks) -> Result<Outcome> {
    if let Some(attempts) = request.attempts.filter(|attempts| !(1..=MAX_ATTEMPTS).contains(attempts)) {
        return Err(Diagnostic::new(format!("`attempts` must be from 1 to {MAX_ATTEMPTS}, not {attempts}")));
    }
    match &request.base {
        Some(base) => edits::generate_from_base(sources, request, base, hooks),
        None => Ok(run_pass(sources, request, &Pass::default(), hooks)?.expect("only a replay can be rejected")),
    }
}

fn create_sandbox(sources: &Arc<Sources>, hooks: Hooks, base: Option<Base>) -> Result<Sandbox> {
    Sandbox::new(sources.clone(), sources.limits(), hooks, base, crate::games::BINDERS)
}

fn build_script_error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(message).with_kind(ErrorKind::Script)
}

/// Runs the template once, with all its attempts. Returns `None` if `pass` is a replay that conflicts with the edits.
fn run_pass(sources: &Arc<Sources>, request: &Request, pass: &Pass, hooks: &Hooks) -> Result<Option<Outcome>> {
    let start_time = Instant::now();
    let stored_base = request.base.as_ref();
    let base = stored_base.map(|stored| Base::new(stored.map.clone(), pass.mode())).transpose()?;
    let sandbox = create_sandbox(sources, hooks.clone(), base)?;
    if let Some(profile) = &request.profile {
        sandbox.enable_profile(profile.clone());
    }
    sandbox.allow_tileset_paths(request.list_tileset_paths());
    let argument = json!({
        "template": sources.template_id(),
        "seed": request.seed,
        "settings": request.settings,
        "locks": request.locks,
        "base": stored_base.map(|stored| &stored.generation),
        "previous_parameters": request.previous_parameters,
        "pass": pass,
        "attempts": request.attempts,
        "last_stage": request.until,
        "exports": request.exports,
        "export_options": request.export_options,
        "output_name": request.output_name,
    });
    let report = sandbox.call("generate", &argument)?;
    if pass.replay && report.is_null() {
        return Ok(None);
    }
    let mut report: Report = serde_json::from_value(report)
        .map_err(|error| build_script_error(format!("the scripts returned a malformed report: {error}")))?;
    for stage in &mut report.stages {
        stage.seconds = sandbox.stage_seconds(&stage.id);
    }
    report.metrics.insert("seconds".into(), start_time.elapsed().as_secs_f64().into());
    let map = sandbox.take_map().ok_or_else(|| build_script_error("the scripts created no map"))?;
    report.notes.extend(map.catalogue.describe_misspelt_classes());
    report.request.made_with = sources.build_provenance(sandbox.file_hashes());
    if let Some(previous) = request.made_with.as_ref().or(stored_base.map(|stored| &stored.generation.made_with))
        && let Some(note) = report.request.made_with.describe_changes_since(previous)
    {
        report.notes.push(note);
    }
    let artifacts = sandbox.take_artifacts();
    let is_requested = |artifact: &Artifact| request.exports.iter().any(|id| id.eq_ignore_ascii_case(&artifact.format));
    if let Some(artifact) = artifacts.iter().find(|artifact| !is_requested(artifact)) {
        let message = format!("the script wrote `{}`, which belongs to no requested export", artifact.suffix);
        return Err(build_script_error(message));
    }
    let art = sandbox.take_art();
    report.notes.extend(art.as_ref().and_then(|art| art.describe_mismatch(&map)));
    Ok(Some(Outcome { map, report, artifacts, art, sources: sources.clone() }))
}

/// Calls the function `function_name` of the module `rmg.main` in a new sandbox that has no base map.
fn call_main_function(sources: &Arc<Sources>, function_name: &str, argument: &Value, hooks: Hooks) -> Result<Value> {
    run_on_generation_thread(|| create_sandbox(sources, hooks, None)?.call(function_name, argument))
}

/// Returns the template's stages, parameters, presets, checks and exports.
pub fn describe(sources: &Arc<Sources>, hooks: Hooks) -> Result<Value> {
    let mut description =
        call_main_function(sources, "describe", &json!({ "template": sources.template_id() }), hooks)?;
    // An empty Lua table is converted to an array, but `parameters` is an object.
    if let Some(presets) = description.get_mut("presets").and_then(Value::as_array_mut) {
        for preset in presets.iter_mut().filter(|preset| preset["parameters"].is_array()) {
            preset["parameters"] = json!({});
        }
    }
    Ok(description)
}

/// Returns, for each key and value in `values`, whether the template has such a parameter and it accepts the value.
pub fn validate_values(sources: &Arc<Sources>, values: &[(String, Value)], hooks: Hooks) -> Result<Vec<bool>> {
    let values: Vec<_> = values.iter().map(|(key, value)| json!({ "key": key, "value": value })).collect();
    let results = call_main_function(sources, "validate_values", &json!({ "values": values }), hooks)?;
    Ok(results.as_array().into_iter().flatten().map(|is_valid| *is_valid == true).collect())
}

//! Validates a pack: loads every file, generates batches, compares the reference maps and renders the previews.

use super::directory::{CONTENT_DIRECTORIES, is_portable_name, is_tileset_image};
use super::manifest::parse_toml;
use super::{Manifest, PackContents, PackDirectory};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::batch::{Batch, Sample};
use crate::engine::{self, Hooks, Outcome, Report, Request, Settings, Sources, output};
use crate::formats::map_file::{self, Generation};
use crate::formats::picture;
use crate::lua::hash_file;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::Arc;

pub const REFERENCES_FILE: &str = "seeds.toml";
const REFERENCES_HEADER: &str =
    "# Reference maps for regression tests. `rmg pack check` compares their hashes, and with --record
# updates them. To add a seed, add an entry without a hash and run with --record.\n\n";
const FIRST_SEED: u64 = 1;
/// The number of reference seeds that are recorded for a variant that has none.
const REFERENCE_SEED_COUNT: u64 = 2;
/// A preview shows the first passing map among this many seeds.
const MAX_PREVIEW_SEEDS: u64 = 5;
/// The previews are scaled down to fit in this size together.
const TOTAL_PREVIEW_BYTES: usize = 250_000;

/// A pack whose files have all loaded successfully.
pub struct PackValidator {
    pub manifest: Manifest,
    pub contents: PackContents,
    directory: PackDirectory,
    variants: Vec<Variant>,
}

/// A template with its defaults or with one of its presets.
struct Variant {
    sources: Arc<Sources>,
    preset: Option<String>,
}

/// Ordered by severity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CheckStatus {
    Passed,
    Failed,
    /// A script raised an error.
    Error,
}

pub struct CheckResult {
    pub status: CheckStatus,
    /// The arguments of `rmg run` that identify the checked maps.
    pub label: String,
    pub message: String,
}

struct SeedFailure {
    status: CheckStatus,
    seed: u64,
    reason: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct References {
    #[serde(default)]
    map: Vec<Reference>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Reference {
    template: String,
    preset: Option<String>,
    seed: u64,
    #[serde(default)]
    hash: String,
}

fn format_label(template: &str, preset: Option<&String>) -> String {
    preset.map_or(template.into(), |preset| format!("{template} --preset {preset}"))
}

/// Returns the error of `report`, or otherwise its first failed check.
fn describe_failure(report: &Report) -> Option<String> {
    let check = report.failed_checks().next().map(|check| format!("{}: {}", check.id, check.describe_result()));
    report.error.as_ref().map(Diagnostic::to_string).or(check)
}

impl Variant {
    fn get_label(&self) -> String {
        format_label(self.sources.template_id(), self.preset.as_ref())
    }

    fn build_request(&self, seed: u64) -> Request {
        let settings = Settings { preset: self.preset.clone(), ..Settings::default() };
        Request { seed, settings: vec![settings], ..Request::default() }
    }

    fn generate_map(&self, seed: u64) -> Result<Outcome> {
        engine::generate(&self.sources, &self.build_request(seed), Hooks::default())
    }

    /// Hashes the map without its generation record, so that a changed comment or pack version has no effect.
    fn compute_map_hash(&self, seed: u64) -> Result<String> {
        Ok(hash_file(&map_file::write_map(&self.generate_map(seed)?.map, &Generation::default())))
    }

    fn matches_reference(&self, reference: &Reference) -> bool {
        self.sources.template_id() == reference.template && self.preset == reference.preset
    }

    /// Loads the catalogue's icons and draws the first map. Returns the request for that map, with a Tiled export if
    /// the template declares a tileset, because a picture falls back to rmg's style if the tileset lacks a tile.
    fn check_art(&self) -> Result<Request> {
        let request = self.build_request(FIRST_SEED);
        // The callers report a script error, with its seed.
        let Ok(outcome) = self.generate_map(FIRST_SEED) else { return Ok(request) };
        let catalogue = &outcome.map.catalogue;
        let mut icons = self.sources.load_icons();
        let object_icons = catalogue.object_types().iter().flat_map(|object_type| &object_type.icon);
        for name in catalogue.tiles.iter().flat_map(|tile| &tile.scenery).chain(object_icons) {
            icons.get_size(name).map_err(|error| outcome.explain_icon_error(error))?;
        }
        picture::draw_overview(&outcome.map, &[], &[], &mut icons)?;
        let exports = Vec::from_iter(outcome.art.is_some().then(|| "tmx".into()));
        Ok(Request { exports, output_name: self.sources.template_id().into(), ..request })
    }

    fn run_batch(&self, count: u64) -> CheckResult {
        let batch = Batch {
            count,
            jobs: None,
            presets: Vec::new(),
            output_directory: None,
            has_pictures: false,
            has_plain_pictures: false,
            force: false,
        };
        let mut failures = Vec::new();
        let record_failure = |&Sample { seed, ref report, .. }: &Sample| match report {
            Ok(report) => {
                if let Some(reason) = describe_failure(report) {
                    failures.push(SeedFailure { status: CheckStatus::Failed, seed, reason });
                }
            }
            Err(error) => failures.push(SeedFailure { status: CheckStatus::Error, seed, reason: error.to_string() }),
        };
        let summary =
            self.check_art().and_then(|request| batch.run(&self.sources, &request, &Hooks::default(), record_failure));
        let (status, message) = match (summary, failures.iter().rev().max_by_key(|failure| failure.status)) {
            (Err(error), _) => (CheckStatus::Error, error.to_string()),
            (_, Some(SeedFailure { status, seed, reason })) => {
                (*status, format!("{} of {count} seeds failed, such as {seed}: {reason}", failures.len()))
            }
            _ => (CheckStatus::Passed, format!("{count} of {count} seeds passed")),
        };
        CheckResult { status, label: self.get_label(), message }
    }

    fn render_preview(&self, max_bytes: usize) -> Result<Vec<u8>> {
        let mut error = Diagnostic::new(format!("`{}` generated no valid map for its preview", self.get_label()));
        let request = self.check_art()?;
        for seed in FIRST_SEED..FIRST_SEED + MAX_PREVIEW_SEEDS {
            let outcome = engine::generate(&self.sources, &Request { seed, ..request.clone() }, Hooks::default())?;
            let Some(reason) = describe_failure(&outcome.report) else {
                return outcome.draw_with_fallback(|icons| picture::encode_preview(&outcome.map, max_bytes, icons));
            };
            error.details = vec![format!("seed {seed}: {reason}")];
        }
        Err(error.with_hint("`rmg pack check` shows what fails"))
    }
}

impl PackValidator {
    /// Compiles every script, parses every data file, and loads the declarations of every template.
    pub fn load(root: &Path) -> Result<Self> {
        let directory = PackDirectory::new(root);
        let manifest = directory.require_manifest()?;
        let contents = PackContents::from_directory(&directory)?;
        let is_content = |path: &&String| {
            path.split_once('/').is_some_and(|(top_directory, _)| CONTENT_DIRECTORIES.contains(&top_directory))
        };
        let paths: Vec<&String> = contents.files.keys().filter(is_content).collect();
        if paths.is_empty() {
            let hint = "templates go in templates/, and shared modules in scripts/";
            return Err(Diagnostic::new(format!("pack `{}` is empty", manifest.name)).with_hint(hint));
        }
        // An install loads the pack from a temporary directory, so an exit on a signal waits for these scripts.
        let hooks = Hooks { cancel: output::get_shutdown_flag(), ..Hooks::default() };
        let sandbox =
            engine::create_sandbox(&Arc::new(Sources::in_directory(directory.clone(), "")?), hooks.clone(), None)?;
        paths.into_iter().filter(|path| !is_tileset_image(path)).try_for_each(|path| sandbox.check_syntax(path))?;

        let mut variants = Vec::new();
        for template in directory.list_templates()? {
            let file = format!("{template}.lua");
            let sources = Arc::new(Sources::in_directory(directory.clone(), &file)?);
            let description = engine::describe(&sources, hooks.clone()).map_err(|error| {
                if error.trace.is_empty() { error.with_detail(format!("in templates/{file}")) } else { error }
            })?;
            let presets = description["presets"].as_array().into_iter().flatten();
            let presets = presets.filter_map(|preset| preset["id"].as_str()).map(|id| Some(id.to_owned()));
            variants
                .extend([None].into_iter().chain(presets).map(|preset| Variant { sources: sources.clone(), preset }));
        }
        Ok(Self { manifest, contents, directory, variants })
    }

    /// Generates `count` maps for each template and each preset, and returns one result for each.
    pub fn run_batches(&self, count: u64) -> impl Iterator<Item = CheckResult> {
        self.variants.iter().map(move |variant| variant.run_batch(count))
    }

    fn read_references(&self) -> Result<Vec<Reference>> {
        let text = self.directory.read_text(REFERENCES_FILE)?.unwrap_or_default();
        Ok(parse_toml::<References>(&text, &self.directory.get_file_path(REFERENCES_FILE).display().to_string())?.map)
    }

    pub fn compare_references(&self) -> Result<Vec<CheckResult>> {
        let compare_reference = |reference: Reference| {
            let variant = self.variants.iter().find(|variant| variant.matches_reference(&reference));
            let (status, message) = match variant.map(|variant| variant.compute_map_hash(reference.seed)) {
                None => (CheckStatus::Failed, "the template or preset no longer exists".into()),
                Some(Err(error)) => (CheckStatus::Error, error.to_string()),
                Some(Ok(hash)) if hash == reference.hash => (CheckStatus::Passed, "the map is the same".into()),
                Some(Ok(_)) => {
                    (CheckStatus::Failed, format!("the map differs from its reference in {REFERENCES_FILE}"))
                }
            };
            let label =
                format!("{} --seed {}", format_label(&reference.template, reference.preset.as_ref()), reference.seed);
            CheckResult { status, label, message }
        };
        Ok(self.read_references()?.into_iter().map(compare_reference).collect())
    }

    /// Rewrites the hashes of the existing reference seeds, and adds seeds for each variant that has none. Returns the
    /// number of references.
    pub fn record_references(&self) -> Result<usize> {
        let existing = self.read_references()?;
        let mut references = References::default();
        for variant in &self.variants {
            let mut seeds: Vec<u64> = existing
                .iter()
                .filter(|reference| variant.matches_reference(reference))
                .map(|reference| reference.seed)
                .collect();
            if seeds.is_empty() {
                seeds.extend(FIRST_SEED..FIRST_SEED + REFERENCE_SEED_COUNT);
            }
            for seed in seeds {
                let template = variant.sources.template_id().into();
                let preset = variant.preset.clone();
                references.map.push(Reference { template, preset, seed, hash: variant.compute_map_hash(seed)? });
            }
        }
        let text = toml::to_string(&references).map_err(|error| Diagnostic::new(error.to_string()))?;
        output::write_atomically(
            &self.directory.get_file_path(REFERENCES_FILE),
            format!("{REFERENCES_HEADER}{text}").as_bytes(),
        )?;
        Ok(references.map.len())
    }

    /// Returns the pack as an archive, with a preview picture of each template and preset.
    pub fn build_archive(mut self) -> Result<Vec<u8>> {
        let max_bytes = TOTAL_PREVIEW_BYTES / self.variants.len().max(1);
        for variant in &self.variants {
            let template = variant.sources.template_id();
            let path = match &variant.preset {
                Some(preset) if is_portable_name(preset) => format!("previews/{template}/{preset}.png"),
                Some(preset) => {
                    return Err(Diagnostic::new(format!("the preset name {preset:?} is not a valid file name")));
                }
                None => format!("previews/{template}.png"),
            };
            self.contents.add_file(&path, variant.render_preview(max_bytes)?)?;
        }
        self.contents.into_archive()
    }
}

//! The request for a run, and its JSON file.

use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::formats::map_file::{self, Generation, MadeWith, StoredMap};
use crate::formats::settings_literals::quote_ambiguous_json;
use crate::formats::text;
use crate::lua::Profile;
use crate::map::Data;
use crate::random::MAX_SEED;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::Arc;

/// Generated seeds are less than this, so that they are short enough to type.
const GENERATED_SEED_BOUND: u32 = 1_000_000_000;
pub const MAX_ATTEMPTS: u32 = 10_000;
/// The documented keys of a request file.
const REQUEST_KEYS: [&str; 9] =
    ["template", "seed", "preset", "width", "height", "parameters", "locks", "attempts", "until"];
/// The other keys of a map's `generation` object, which is a valid request too.
const GENERATION_KEYS: [&str; 6] = ["version", "generator", "stage_seeds", "layout_seed", "attempt", "made_with"];

#[derive(Clone, Default)]
pub struct Request {
    pub seed: u64,
    /// They are applied in order, over the settings of `base` or else the template's defaults.
    pub settings: Vec<Settings>,
    /// The map whose authored objects are kept.
    pub base: Option<StoredMap>,
    /// The values that a note about a locked stage's changed parameter compares with, instead of those of `base`.
    pub previous_parameters: Option<Data>,
    /// The ids of the stages to keep from `base`.
    pub locks: Vec<String>,
    /// Overrides the template's limit on attempts.
    pub attempts: Option<u32>,
    /// The id of the stage after which the run stops.
    pub until: Option<String>,
    /// Receives the time of each script line.
    pub profile: Option<Arc<Profile>>,
    pub exports: Vec<String>,
    /// The exporters' options, by `KEY` or `FORMAT.KEY`. They do not affect the map.
    pub export_options: Data,
    /// Whether the option `tileset` may be any path on disk, as on the command line, rather than a file of the pack.
    pub reads_option_files: bool,
    /// The map file's name without its extension, for exported files that refer to each other.
    pub output_name: String,
    /// The provenance of the map that is being replayed, if that map is not `base`.
    pub made_with: Option<MadeWith>,
}

/// A preset, a size and parameter values. A value may be a string, as on the command line.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub preset: Option<String>,
    pub width: Option<i64>,
    pub height: Option<i64>,
    pub parameters: Data,
}

#[derive(Deserialize)]
struct RequestFile {
    template: Option<String>,
    seed: Option<u64>,
    #[serde(default)]
    locks: Vec<String>,
    attempts: Option<u32>,
    until: Option<String>,
    made_with: Option<MadeWith>,
    #[serde(flatten)]
    settings: Settings,
}

/// Fails if the request file `file_name` has an unknown key, or a seed or size that is not an integer.
fn validate_members(members: &Data, file_name: &str) -> Result<()> {
    let is_valid_key = |key: &str| REQUEST_KEYS.contains(&key) || GENERATION_KEYS.contains(&key);
    if let Some(key) = members.keys().find(|key| !is_valid_key(key)) {
        return Err(Diagnostic::unknown_name("key", key, REQUEST_KEYS).with_detail(format!("in {file_name}")));
    }
    for key in ["seed", "width", "height", "attempts"] {
        if let Some(value) = members.get(key).filter(|value| value.is_f64() || value.is_string()) {
            let message = format!("`{key}` in {file_name} must be an integer, not {value}");
            return Err(Diagnostic::new(message).with_hint("write digits only, without separators or quotes"));
        }
    }
    Ok(())
}

impl Request {
    /// Returns a seed from the operating system's random number generator.
    pub fn generate_seed() -> Result<u64> {
        let number = getrandom::u32().map_err(|error| {
            Diagnostic::new(format!("cannot generate a seed: {error}"))
                .with_kind(ErrorKind::Io)
                .with_hint("specify one with --seed")
        })?;
        Ok(u64::from(number % GENERATED_SEED_BOUND))
    }

    /// Returns the paths on disk that the option `tileset` allows an exporter to read.
    pub(super) fn list_tileset_paths(&self) -> Vec<String> {
        let is_tileset = |key: &str| key.rsplit('.').next().is_some_and(|key| key.eq_ignore_ascii_case("tileset"));
        let entries = self.export_options.iter().filter(|(key, _)| self.reads_option_files && is_tileset(key));
        entries.filter_map(|(_, path)| path.as_str().map(String::from)).collect()
    }

    pub fn read_base(path: &Path) -> Result<StoredMap> {
        map_file::read_map(&text::read_text(path)?, &path.display().to_string())
    }

    /// Returns the request that reproduces `stored`. The map is its own base, so its locks and edits are replayed too.
    pub fn from_stored_map(stored: StoredMap) -> Self {
        let Generation { seed, attempts, until, .. } = stored.generation.clone();
        Self { seed, attempts, until, locks: stored.chosen_locks(), base: Some(stored), ..Self::default() }
    }

    /// Parses `text`, which is a request, a map's `generation` object or a map file. Returns the request and the
    /// template that it names. `file_name` is used in errors.
    pub fn parse(text: &str, file_name: &str) -> Result<(Self, Option<String>)> {
        if map_file::is_map(text, file_name)? {
            let stored = map_file::read_map(text, file_name)?;
            let template = stored.generation.made_with.qualify_template(&stored.generation.template);
            return Ok((Self::from_stored_map(stored), Some(template)));
        }
        let build_error = |error: serde_json::Error| Diagnostic::new(format!("{file_name} is not a request: {error}"));
        let text = quote_ambiguous_json(text);
        validate_members(&serde_json::from_str(&text).map_err(build_error)?, file_name)?;
        let RequestFile { template, seed, locks, attempts, until, made_with, settings } =
            serde_json::from_str(&text).map_err(build_error)?;
        let seed = seed.map_or_else(Self::generate_seed, Ok)?;
        if seed > MAX_SEED {
            return Err(Diagnostic::new(format!("the seed in {file_name} must be at most {MAX_SEED}, not {seed}")));
        }
        let template = match (&made_with, template) {
            (Some(provenance), Some(template)) => Some(provenance.qualify_template(&template)),
            (_, template) => template,
        };
        Ok((Self { seed, settings: vec![settings], locks, attempts, until, made_with, ..Self::default() }, template))
    }
}

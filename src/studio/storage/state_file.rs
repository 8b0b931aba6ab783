//! The file from which a restarted studio resumes: a template's request state, with the base map if it has one.

use super::Document;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::output::write_atomically;
use crate::engine::{Request, Settings};
use crate::formats::map_file::{self, HandEdits, StoredMap};
use crate::studio::command::format_command;
use crate::studio::output_file::OutputRecord;
use crate::studio::request_state::{ExportOptions, RequestState};
use serde::{Deserialize, Serialize};
use std::io;
use std::path::Path;

#[derive(Serialize, Deserialize)]
pub struct SavedState {
    /// See `Invocation::arguments`.
    #[serde(default)]
    arguments: Vec<String>,
    seed: u64,
    settings: Vec<Settings>,
    inherited_settings: Option<Settings>,
    overrides: Settings,
    #[serde(default)]
    export_options: ExportOptions,
    locks: Vec<String>,
    is_initial_base: bool,
    pub output: Option<OutputRecord>,
    /// The CRC-32 of the `--request` and `--base` files.
    pub input_checksums: Vec<Option<u32>>,
    /// The output file cannot be used instead: it lacks an edit whose run has not finished, and another template or
    /// `rmg run` may have replaced it.
    base: Option<SavedBase>,
}

/// The serialized form of a `StoredMap`.
#[derive(Serialize, Deserialize)]
struct SavedBase {
    seed: u64,
    hand_edits: HandEdits,
    map_file: String,
}

impl SavedBase {
    fn new(base: StoredMap) -> Self {
        let map_file = String::from_utf8_lossy(&map_file::write_map(&base.map, &base.generation)).into_owned();
        Self { seed: base.seed, hand_edits: base.hand_edits, map_file }
    }

    fn parse(&self, path: &Path) -> Result<StoredMap> {
        let stored = map_file::read_map(&self.map_file, &path.display().to_string())?;
        Ok(StoredMap { seed: self.seed, hand_edits: self.hand_edits, ..stored })
    }
}

impl SavedState {
    pub fn new(document: &Document, arguments: Vec<String>) -> Self {
        let state = &document.history.current;
        let Request { seed, settings, locks, base, .. } = state.request.clone();
        Self {
            arguments,
            seed,
            settings,
            inherited_settings: state.inherited_settings.clone(),
            overrides: state.overrides.clone(),
            export_options: state.export_options.clone(),
            locks,
            is_initial_base: state.is_initial_base,
            output: document.output.clone(),
            input_checksums: document.input_checksums.clone(),
            base: base.map(SavedBase::new),
        }
    }

    /// Returns the seed and the command that resumes this state, if edits or locks were made in it.
    pub fn describe_resumption(&self) -> Option<String> {
        let is_resumable = self.base.is_some() && !self.is_initial_base && !self.arguments.is_empty();
        is_resumable
            .then(|| format!("at seed {}. To resume them, run `{}`", self.seed, format_command(&self.arguments)))
    }

    /// Returns `None` if there is no file at `path`.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let state = match std::fs::read(path) {
            Ok(contents) => serde_json::from_slice(&contents).map_err(|error| error.to_string()),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            Err(error) => Err(error.to_string()),
        };
        state.map(Some).map_err(|reason| {
            Diagnostic::new(format!("cannot read {}: {reason}", path.display())).with_kind(ErrorKind::Io)
        })
    }

    /// Skips the write if the contents have the CRC-32 `last_checksum`, which it updates.
    pub fn write(&self, path: &Path, last_checksum: &mut Option<u32>) -> Result<()> {
        let contents = serde_json::to_vec(self).map_err(|error| {
            Diagnostic::new(format!("cannot write {}: {error}", path.display())).with_kind(ErrorKind::Io)
        })?;
        let checksum = Some(crc32fast::hash(&contents));
        if checksum != *last_checksum || !path.exists() {
            write_atomically(path, &contents)?;
            *last_checksum = checksum;
        }
        Ok(())
    }

    /// `initial_request` supplies the exports. `path` is for error messages.
    pub fn to_request_state(&self, initial_request: &Request, path: &Path) -> Result<RequestState> {
        let base = self.base.as_ref().map(|base| base.parse(path)).transpose()?;
        let settings = self.settings.clone();
        let locks = self.locks.clone();
        Ok(RequestState {
            inherited_settings: self.inherited_settings.clone(),
            overrides: self.overrides.clone(),
            export_options: self.export_options.clone(),
            is_initial_base: self.is_initial_base,
            ..RequestState::new(Request { seed: self.seed, settings, locks, base, ..initial_request.clone() })
        })
    }
}

//! Saves a template's state, and resumes it after a restart.

use super::state_file::SavedState;
use super::{Document, Storage, is_same_file};
use crate::diagnostic::Result;
use crate::engine::{Settings, Sources};
use crate::studio::backups::format_digest;
use crate::studio::history::History;
use crate::studio::output_file::{MapContents, OutputRecord, find_version_id};
use crate::studio::request_state::get_settings;
use serde_json::json;
use std::path::{Path, PathBuf};

const STATE_FILE_SUFFIX: &str = ".studio.json";

impl Storage {
    /// Resumes the edits and locks of `template`, from its state file or else from its map file.
    pub fn open_document(&mut self, template: &str) -> Document {
        let template_id = Sources::open(template).map_or_else(
            |_| Path::new(template).file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            |sources| sources.template_id().to_owned(),
        );
        // The first run reports an invalid destination.
        let Ok(destination) = self.host.build_destination(&template_id, self.invocation.request.seed) else {
            return self.create_document();
        };
        let file_name = format!(".{template_id}.{}{STATE_FILE_SUFFIX}", format_digest(self.invocation.key.as_bytes()));
        let state_path = destination.map.with_file_name(file_name);
        let create_document = |storage: &Self| Document {
            template_id: template_id.clone(),
            state_path: Some(state_path.clone()),
            ..storage.create_document()
        };
        match self.resume_state(create_document(self), &state_path) {
            Ok(Some(document)) => return document,
            Ok(None) => {}
            Err(error) => self.add_notice(format!("The saved state was not resumed: {}", error.message)),
        }
        let mut document = create_document(self);
        self.resume_map_file(&mut document, &destination.map);
        if document.history.current.request.base.is_none() {
            self.report_other_state(&template_id, &state_path);
        }
        document
    }

    /// Adds a notice for the latest state of `template_id` beside `state_path` that has edits or locks.
    fn report_other_state(&mut self, template_id: &str, state_path: &Path) {
        let is_other_state = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let stem = name.strip_prefix('.').and_then(|name| name.strip_suffix(STATE_FILE_SUFFIX));
            stem.and_then(|stem| stem.rsplit_once('.')).is_some_and(|(id, _)| id == template_id)
                && path.file_name() != state_path.file_name()
        };
        let Ok(entries) = state_path.with_file_name(".").read_dir() else { return };
        let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()).filter(is_other_state));
        paths.sort_by_cached_key(|path| path.metadata().and_then(|metadata| metadata.modified()).ok());
        if let Some(text) = paths.iter().rev().find_map(|path| SavedState::read(path).ok()??.describe_resumption()) {
            self.add_notice(format!("Another command line has edits or locks of `{template_id}` {text}."));
        }
    }

    /// Returns `None` if there is nothing to resume, so that the command line determines the seed and the settings.
    fn resume_state(&mut self, mut document: Document, path: &Path) -> Result<Option<Document>> {
        let Some(saved_state) = SavedState::read(path)? else { return Ok(None) };
        let is_output =
            |path: &Path| saved_state.output.as_ref().is_some_and(|output| is_same_file(path, &output.path));
        let mut inputs =
            self.invocation.input_paths.iter().zip(&self.input_checksums).zip(&saved_state.input_checksums);
        if inputs.any(|((path, current), saved)| current != saved && !is_output(path)) {
            return Ok(None);
        }
        document.history = History::new(saved_state.to_request_state(&self.invocation.request, path)?);
        document.output = saved_state.output;
        let had_base = document.history.current.request.base.is_some();
        let had_locks = document.output.as_ref().is_some_and(|output| !output.generation.locks.is_empty());
        let is_adopted = self.adopt_external_change(&mut document, true);
        if had_base {
            let seed = document.history.current.request.seed;
            self.add_notice(format!("Resumed the edits and locks of `{}` at seed {seed}.", document.template_id));
        }
        Ok((had_base || had_locks || is_adopted).then_some(document))
    }

    /// Starts from the map at `path` if it has edits or locks, and the command line does not select another map.
    fn resume_map_file(&mut self, document: &mut Document, path: &Path) {
        let Some(contents) = MapContents::read(path) else { return };
        // The first write reports a file that cannot be parsed.
        let Ok(stored) = contents.parse(path) else { return };
        let request = &self.invocation.request;
        let generation = stored.generation.clone();
        let is_compatible = request.settings.iter().all(|settings| {
            let preset = generation.preset.as_deref().unwrap_or_default();
            settings.preset.as_ref().is_none_or(|id| id.eq_ignore_ascii_case(preset))
                && settings.width.is_none_or(|width| width == generation.width)
                && settings.height.is_none_or(|height| height == generation.height)
        });
        if !(contents.is_irreproducible(&stored)
            && is_compatible
            && self.invocation.input_paths.is_empty()
            && generation.template == document.template_id
            && (generation.seed == request.seed || !self.invocation.has_explicit_seed))
        {
            return;
        }
        let state = &mut document.history.current;
        state.request.seed = generation.seed;
        state.inherited_settings = Some(get_settings(&generation));
        if state.request.locks.is_empty() {
            state.request.locks = stored.chosen_locks();
        }
        state.set_edited_base(stored);
        document.output = Some(OutputRecord {
            path: path.into(),
            expected_checksums: vec![contents.checksum],
            version_id: find_version_id(&contents.bytes),
            generation,
            adopted_checksum: Some(contents.checksum),
        });
        self.add_notice(format!("Resumed the edits and locks of {}.", path.display()));
    }

    /// Writes the state file if it is needed. A failure is only a notice, because the displayed map is still valid.
    pub fn save_state(&mut self, document: &mut Document) {
        let Some(path) = &document.state_path else { return };
        if !self.needs_state_file(document) && !path.exists() {
            return;
        }
        let saved_state = SavedState::new(document, self.invocation.arguments.clone());
        if let Err(error) = saved_state.write(path, &mut document.state_checksum) {
            self.add_notice(format!("A restart will not resume the current state: {}", error.message));
        }
    }

    /// Returns whether the command line alone does not determine the displayed map, which may be edited by hand later.
    fn needs_state_file(&self, document: &Document) -> bool {
        let state = &document.history.current;
        let initial_request = &self.invocation.request;
        let get_map_path =
            |seed| self.host.build_destination(&document.template_id, seed).ok().map(|destination| destination.map);
        let is_seed_recoverable = if self.invocation.has_explicit_seed {
            state.request.seed == initial_request.seed
        } else {
            // The map file records the seed, and can be found if its path does not depend on the seed.
            get_map_path(0) == get_map_path(1)
        };
        let has_initial_settings =
            json!([state.request.settings, state.overrides]) == json!([initial_request.settings, Settings::default()]);
        state.request.base.is_some()
            || !self.invocation.input_paths.is_empty()
            || !is_seed_recoverable
            || !has_initial_settings
    }
}

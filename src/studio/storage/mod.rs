//! Keeps edits and locks on disk: saves and resumes each template's state, adopts hand edits of the map file, and
//! backs up a map before one without its edits or locked stages replaces it.

mod adoption;
mod resumption;
mod state_file;

use super::Host;
use super::backups::Backups;
use super::history::History;
use super::output_file::{MapContents, OutputRecord};
use super::request_state::RequestState;
use super::snapshot::Snapshot;
use crate::diagnostic::Result;
use crate::engine::Request;
use crate::engine::output::Destination;
use crate::formats::map_file::StoredMap;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_NOTICES: usize = 5;

/// The command line's arguments that determine the first map.
pub struct Invocation {
    pub request: Request,
    /// The flags that select the map and its file, as text. Only a studio with the same key resumes a saved state.
    pub key: String,
    /// The whole command line, starting with `rmg`.
    pub arguments: Vec<String>,
    /// Whether `request.seed` is from `--seed` rather than random.
    pub has_explicit_seed: bool,
    /// The `--request` and `--base` files.
    pub input_paths: Vec<PathBuf>,
}

/// One template's undo history and files.
pub struct Document {
    pub history: History,
    template_id: String,
    /// It is `None` if there is no template or no valid destination.
    state_path: Option<PathBuf>,
    state_checksum: Option<u32>,
    output: Option<OutputRecord>,
    /// For each of `Invocation::input_paths`, the CRC-32 of the contents on which the history is based.
    input_checksums: Vec<Option<u32>>,
}

impl Document {
    pub fn get_output_path(&self) -> Option<&Path> {
        self.output.as_ref().map(|output| output.path.as_path())
    }

    /// Records that the files of `snapshot` were written.
    pub fn record_write(&mut self, snapshot: &Snapshot) {
        if let Some(output) = self.output.as_mut().filter(|output| output.version_id == snapshot.version_id) {
            output.expected_checksums = vec![snapshot.checksum];
            output.adopted_checksum = None;
        }
    }
}

/// A message about files, for the page and the terminal.
#[derive(Serialize)]
pub struct Notice {
    id: u64,
    text: String,
}

struct PreparedWrite {
    /// The CRC-32 of the map file.
    checksum: u32,
    /// See `Snapshot::edit_ancestors`.
    edit_ancestors: Vec<u32>,
}

pub struct Storage {
    host: Arc<dyn Host>,
    invocation: Invocation,
    /// The CRC-32 of each input file at startup.
    input_checksums: Vec<Option<u32>>,
    backups: Backups,
    /// The map of the last call of `prepare_write`.
    last_write: Option<PreparedWrite>,
    /// The latest `MAX_NOTICES` notices, oldest first.
    pub notices: Vec<Notice>,
}

impl Storage {
    pub fn new(host: Arc<dyn Host>, invocation: Invocation) -> Self {
        let read_checksum = |path: &PathBuf| std::fs::read(path).ok().map(|contents| crc32fast::hash(&contents));
        let input_checksums = invocation.input_paths.iter().map(read_checksum).collect();
        Self { host, invocation, input_checksums, backups: Backups::default(), last_write: None, notices: Vec::new() }
    }

    /// Returns a document that starts from the command line and has no files.
    pub fn create_document(&self) -> Document {
        Document {
            history: History::new(RequestState::new(self.invocation.request.clone())),
            template_id: String::new(),
            state_path: None,
            state_checksum: None,
            output: None,
            input_checksums: self.input_checksums.clone(),
        }
    }

    /// Records that `snapshot` is the displayed map. It must be called before its files are written.
    pub fn record_output(&mut self, document: &mut Document, snapshot: &Snapshot) -> Result<()> {
        let generation = snapshot.outcome.report.request.clone();
        let path = self.host.build_destination(&generation.template, generation.seed)?.map;
        for (input_path, checksum) in self.invocation.input_paths.iter().zip(&mut document.input_checksums) {
            if is_same_file(input_path, &path) {
                *checksum = Some(snapshot.checksum);
            }
        }
        let existing_checksum = MapContents::read(&path).map(|contents| contents.checksum);
        document.output = Some(OutputRecord {
            path,
            expected_checksums: existing_checksum.into_iter().chain([snapshot.checksum]).collect(),
            version_id: snapshot.version_id.clone(),
            generation,
            adopted_checksum: document.output.as_ref().and_then(|output| output.adopted_checksum),
        });
        self.save_state(document);
        Ok(())
    }

    /// Returns the destination of `snapshot`. If its map file has edits or locked stages that `snapshot` lacks, the
    /// file is backed up first.
    pub fn prepare_write(&mut self, document: &Document, snapshot: &Snapshot) -> Result<Destination> {
        let generation = &snapshot.outcome.report.request;
        let mut destination = self.host.build_destination(&generation.template, generation.seed)?;
        if let Some(existing) = MapContents::read(&destination.map) {
            let is_adopted =
                document.output.as_ref().is_some_and(|output| output.adopted_checksum == Some(existing.checksum));
            let is_input = destination.is_base && self.input_checksums.contains(&Some(existing.checksum));
            destination.is_base = (is_adopted || is_input) && snapshot.request.base.is_some();
            let is_superseded =
                existing.checksum == snapshot.checksum || snapshot.edit_ancestors.contains(&existing.checksum);
            if !is_superseded && destination.find_reason_to_keep_map(&existing.bytes, &snapshot.outcome).is_some() {
                match existing.parse(&destination.map) {
                    Ok(stored) => self.back_up_map(
                        &destination,
                        &existing.bytes,
                        &stored,
                        "edits or locks that the new map lacks",
                    )?,
                    Err(_) if destination.force => {}
                    Err(error) => return Err(error.with_detail("the file was not replaced; correct it or delete it")),
                }
            }
            destination.replaceable_checksum = Some(existing.checksum);
        }
        self.last_write =
            Some(PreparedWrite { checksum: snapshot.checksum, edit_ancestors: snapshot.edit_ancestors.clone() });
        Ok(destination)
    }

    /// Backs up `stored`, whose file is `contents`. `lost_data` describes, for the notice, what the backup preserves.
    fn back_up_map(
        &mut self,
        destination: &Destination,
        contents: &[u8],
        stored: &StoredMap,
        lost_data: &str,
    ) -> Result<()> {
        let last_write = self.last_write.as_ref().filter(|write| write.checksum == crc32fast::hash(contents));
        let edit_ancestors = last_write.map(|write| write.edit_ancestors.clone()).unwrap_or_default();
        let backup_path = self.backups.save_map(destination, contents, stored, edit_ancestors)?;
        let map_path = destination.map.display();
        self.add_notice(format!(
            "The previous {map_path} had {lost_data}. They are kept in {}.",
            backup_path.display()
        ));
        Ok(())
    }

    fn add_notice(&mut self, text: String) {
        self.host.report_notice(&text);
        let id = self.notices.last().map_or(1, |notice| notice.id + 1);
        self.notices.retain(|notice| notice.text != text);
        self.notices.push(Notice { id, text });
        self.notices.drain(..self.notices.len().saturating_sub(MAX_NOTICES));
    }
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    same_file::is_same_file(first, second).unwrap_or(false)
}

//! Decides which files a run writes and removes, so that the files under one name always belong to one map.

use super::export_records::ExportRecords;
use super::protection::{check_export, check_json, check_overwrite, check_picture, encode_marked_json};
use super::{Destination, DirectoryListing, Transaction, Written};
use crate::diagnostic::Result;
use crate::engine::{Artifact, Outcome, Report};
use crate::formats::text;
use serde::Serialize;
use serde_json::json;
use std::path::Path;

#[derive(Serialize)]
struct ReportFile<'a> {
    #[serde(flatten)]
    report: &'a Report,
    #[serde(flatten)]
    records: ExportRecords,
}

/// The files of one run, while they are being added to a transaction.
struct RunFiles<'a> {
    destination: &'a Destination,
    transaction: Transaction,
    written: Written,
}

impl Destination {
    /// Writes the files of `outcome`, and removes the stale ones. For an unfinished map, writes only the picture and
    /// the report.
    pub fn write(&self, outcome: &Outcome) -> Result<Written> {
        self.write_with(outcome, &DirectoryListing::read_parent(&self.map), Transaction::commit)
    }

    /// Like `write`, with the `listing` of the map's directory and the `commit` step supplied by the caller.
    pub fn write_with(
        &self,
        outcome: &Outcome,
        listing: &DirectoryListing,
        commit: impl FnOnce(Transaction) -> Result<()>,
    ) -> Result<Written> {
        // Serialized before the lock is taken, because it is the slow part.
        let map = outcome.is_finished().then(|| outcome.encode_map_file());
        let picture = self.picture.then(|| outcome.render_styled_picture(self.is_picture_plain)).transpose()?;

        let mut transaction = Transaction::begin(&self.map)?;
        transaction.lock(&self.report)?;
        let failure_destination = self.to_failure_destination();
        let is_diverted = map.is_none() && self.has_map();
        let destination = if is_diverted { &failure_destination } else { self };
        let mut files = RunFiles { destination, transaction, written: Written::default() };

        let mut is_same_map = false;
        if let Some(map) = &map {
            files.add_file(&self.map, map, |old| {
                let old = text::normalize_text(old);
                is_same_map = *old == **map;
                self.find_reason_to_keep_map(&old, outcome)
            })?;
        }
        if let Some(picture) = &picture {
            files.add_file(&destination.with_suffix("png"), picture, check_picture)?;
        }
        let records = files.add_exports(&outcome.artifacts, is_same_map || is_diverted)?;
        let report = encode_marked_json(json!(ReportFile { report: &outcome.report, records }));
        files.add_file(&destination.report, &report, check_json)?;

        if !is_same_map {
            files.remove_picture_and_report(destination)?;
        }
        if !is_diverted {
            files.remove_picture_and_report(&failure_destination)?;
        }

        if !self.force {
            listing.check_case(&files.written)?;
            listing.check_shared_name(self)?;
        }
        commit(files.transaction)?;
        Ok(files.written)
    }
}

impl RunFiles<'_> {
    fn add_file(
        &mut self,
        path: &Path,
        bytes: &[u8],
        find_reason_to_keep: impl FnOnce(&[u8]) -> Option<&'static str>,
    ) -> Result<()> {
        // Staging comes first: it reports the errors that `force` cannot override.
        self.transaction.write(path, bytes)?;
        check_overwrite(path, self.destination.force, find_reason_to_keep)?;
        self.written.paths.push(path.into());
        Ok(())
    }

    /// Adds `artifacts`, removes the stale exports, and returns the records for the new report. If `is_map_unchanged`,
    /// the existing exports are not stale.
    fn add_exports(&mut self, artifacts: &[Artifact], is_map_unchanged: bool) -> Result<ExportRecords> {
        let destination = self.destination;
        // With `--report`, the existing exports may be recorded in either report.
        let old_records =
            [&destination.get_default_report_path(), &destination.report].map(|path| ExportRecords::read(path));
        let find_checksums =
            |suffix: &str| Vec::from_iter(old_records.iter().flat_map(|old| old.find_checksums(suffix)));
        let mut records = ExportRecords::default();
        for old in &old_records {
            records.stale_exports.extend(old.stale_exports.clone());
            if is_map_unchanged { &mut records.exports } else { &mut records.stale_exports }
                .extend(old.exports.clone());
        }
        for Artifact { suffix, bytes, .. } in artifacts {
            let checksum = crc32fast::hash(bytes);
            let checksums = [find_checksums(suffix), vec![checksum]].concat();
            self.add_file(&destination.with_suffix(suffix), bytes, |old| check_export(old, &checksums))?;
            records.exports.insert(suffix.clone(), checksum);
        }
        for suffix in records.stale_exports.keys() {
            self.remove_stale_file(&destination.with_suffix(suffix), |old| check_export(old, &find_checksums(suffix)))?;
        }
        let is_kept = |suffix: &str| self.written.kept.iter().any(|(path, _)| *path == destination.with_suffix(suffix));
        records.stale_exports.retain(|suffix, _| is_kept(suffix));
        Ok(records)
    }

    fn remove_stale_file(
        &mut self,
        path: &Path,
        find_reason_to_keep: impl FnOnce(&[u8]) -> Option<&'static str>,
    ) -> Result<()> {
        self.written.remove_stale_file(&mut self.transaction, path, find_reason_to_keep)
    }

    fn remove_picture_and_report(&mut self, destination: &Destination) -> Result<()> {
        self.remove_stale_file(&destination.with_suffix("png"), check_picture)?;
        self.remove_stale_file(&destination.get_default_report_path(), check_json)
    }
}

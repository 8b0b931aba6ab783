//! The paths of a run's files.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Destination {
    pub map: PathBuf,
    pub report: PathBuf,
    /// The user chose `report`, so a failed run writes to it too.
    pub is_report_explicit: bool,
    pub picture: bool,
    /// Draw the picture in rmg's own style even if the map has a Tiled tileset.
    pub is_picture_plain: bool,
    /// Overwrite edited and foreign files. Read-only files are still refused.
    pub force: bool,
    /// The map file is the run's `--base` or `--request`, so any map that has its edits may replace it.
    pub is_base: bool,
    /// The CRC-32 of a map file that may be replaced whatever it contains, because the caller has preserved it.
    pub replaceable_checksum: Option<u32>,
}

impl Destination {
    /// The report goes beside the map, like the picture and the exports.
    pub fn new(map: PathBuf) -> Self {
        let mut destination = Self {
            map,
            report: PathBuf::new(),
            is_report_explicit: false,
            picture: true,
            is_picture_plain: false,
            force: false,
            is_base: false,
            replaceable_checksum: None,
        };
        destination.report = destination.get_default_report_path();
        destination
    }

    /// The map file's name without `.json`.
    pub fn file_stem(&self) -> String {
        let is_json = self.map.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        (if is_json { self.map.file_stem() } else { self.map.file_name() })
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    pub fn with_suffix(&self, suffix: &str) -> PathBuf {
        self.map.with_file_name(format!("{}.{suffix}", self.file_stem()))
    }

    /// Whether a non-empty file is at the map's path.
    pub fn has_map(&self) -> bool {
        self.map.metadata().is_ok_and(|metadata| metadata.len() > 0)
    }

    pub(super) fn get_default_report_path(&self) -> PathBuf {
        self.with_suffix("report.json")
    }

    /// The destination for a failed run's picture and report when a map exists: `NAME.failed.png` and
    /// `NAME.failed.report.json`. The suffix is repeated while those names belong to another map.
    pub(super) fn to_failure_destination(&self) -> Self {
        let mut destination = Self { map: self.with_suffix("failed.json"), ..self.clone() };
        if !self.is_report_explicit {
            destination.report = destination.get_default_report_path();
        }
        if destination.has_map() { destination.to_failure_destination() } else { destination }
    }
}

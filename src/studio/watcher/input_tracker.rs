//! Tracks the paths that the latest run accessed, and finds those that changed since.

use super::fingerprint::Fingerprint;
use crate::engine::Sources;
use crate::studio::lock_ignoring_poison;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

/// Modification times come from a coarse clock, which can be this far behind `SystemTime::now`.
const FILE_CLOCK_RESOLUTION: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct InputTracker(Mutex<Option<RunInputs>>);

struct RunInputs {
    sources: Arc<Sources>,
    start_time: SystemTime,
    /// For each path that this or an earlier run accessed, its fingerprint from before this run read it.
    fingerprints: BTreeMap<PathBuf, Fingerprint>,
    /// The paths that the template's last finished run accessed. `sources` lists only those accessed so far.
    finished_run_paths: BTreeSet<PathBuf>,
    /// The paths of earlier runs that are still watched, because a locked stage does not access its files.
    retained_paths: BTreeSet<PathBuf>,
}

impl RunInputs {
    fn list_paths(&self) -> BTreeSet<PathBuf> {
        &self.sources.list_accessed_paths() | &self.retained_paths
    }
}

pub struct FileChange {
    pub path: PathBuf,
    pub fingerprint: Fingerprint,
}

impl InputTracker {
    /// Starts to track the run that uses `sources`. It must be called before the run reads any file.
    pub fn begin_run(&self, sources: Arc<Sources>) {
        let mut inputs = lock_ignoring_poison(&self.0);
        let is_same_template = |previous: &RunInputs| previous.sources.template_id() == sources.template_id();
        // Without the delay, a template that was just saved would appear modified during its first run, and run twice.
        if !inputs.as_ref().is_some_and(is_same_template) {
            std::thread::sleep(FILE_CLOCK_RESOLUTION);
        }
        let mut paths = BTreeSet::new();
        let mut finished_run_paths = BTreeSet::new();
        let mut retained_paths = BTreeSet::new();
        if let Some(previous) = inputs.take() {
            if is_same_template(&previous) {
                finished_run_paths = previous.finished_run_paths;
                retained_paths = previous.retained_paths;
            }
            paths.extend(previous.fingerprints.into_keys());
            paths.extend(previous.sources.list_accessed_paths());
        }
        let start_time = SystemTime::now();
        let fingerprints = paths.into_iter().map(|path| (path.clone(), Fingerprint::read(&path))).collect();
        *inputs = Some(RunInputs { sources, start_time, fingerprints, finished_run_paths, retained_paths });
    }

    /// Records that the run has read all files that the template needs, except those of its locked stages.
    pub fn finish_run(&self, has_locked_stages: bool) {
        if let Some(inputs) = lock_ignoring_poison(&self.0).as_mut() {
            let previous_paths = std::mem::take(&mut inputs.finished_run_paths);
            inputs.retained_paths = if has_locked_stages { previous_paths } else { BTreeSet::new() };
            inputs.finished_run_paths = inputs.list_paths();
        }
    }

    /// Returns whether the latest run or the template's last finished run accessed the file at `path`.
    pub fn is_input(&self, path: &Path) -> bool {
        lock_ignoring_poison(&self.0).as_ref().is_some_and(|inputs| {
            let paths = &inputs.finished_run_paths | &inputs.sources.list_accessed_paths();
            paths.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false))
        })
    }

    pub fn list_paths(&self) -> BTreeSet<PathBuf> {
        lock_ignoring_poison(&self.0).as_ref().map(RunInputs::list_paths).unwrap_or_default()
    }

    /// Returns the paths that changed after the run read them.
    pub fn find_changes(&self) -> Vec<FileChange> {
        let mut inputs = lock_ignoring_poison(&self.0);
        let Some(inputs) = inputs.as_mut() else { return Vec::new() };
        let paths = inputs.list_paths();
        let RunInputs { start_time, fingerprints, .. } = inputs;
        let mut changes = Vec::new();
        for path in paths {
            let fingerprint = Fingerprint::read(&path);
            let is_changed = match (fingerprints.get(&path), fingerprint) {
                (Some(previous), _) => *previous != fingerprint,
                // No earlier run read the file. If it was saved during this run, the run may have read either version.
                (None, Fingerprint::File { modified_time: Some(modified_time), .. }) => {
                    (*start_time - FILE_CLOCK_RESOLUTION..SystemTime::now()).contains(&modified_time)
                }
                (None, _) => false,
            };
            if is_changed {
                changes.push(FileChange { path, fingerprint });
            } else {
                fingerprints.insert(path, fingerprint);
            }
        }
        changes
    }

    /// Marks `changes` as handled, so that they trigger no second run if the first is aborted before it starts.
    pub fn acknowledge_changes(&self, changes: &[FileChange]) {
        if let Some(inputs) = lock_ignoring_poison(&self.0).as_mut() {
            for FileChange { path, .. } in changes {
                inputs.fingerprints.insert(path.clone(), Fingerprint::read(path));
            }
        }
    }
}

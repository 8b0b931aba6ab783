//! The state of one run, and the events and files that it produces.

use crate::diagnostic::{Diagnostic, Result};
use crate::formats::tiled::Art;
use crate::lua::sandbox::files::{FileReader, FileResolver};
use crate::lua::sandbox::limits::{MAX_PRINTED_BYTES, StopReason};
use crate::lua::sandbox::trace::Chunks;
use crate::lua::sandbox::watchdog::{self, Watchdog};
use crate::map::stamps::Tileset;
use crate::map::{Base, Checkpoint, Map};
use crate::random::Random;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

/// The bytes that an event counts towards the output limit besides its text, so that empty lines count too.
const EVENT_OVERHEAD_BYTES: usize = 32;
const TOP_LEVEL_HINT: &str = "the top level only declares; move this into a stage";

/// The state of a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StageStatus {
    /// The stage has started.
    Running,
    /// The stage completed.
    Done,
    /// The stage's output was copied from the base map.
    Locked,
    /// The stage did not complete.
    Failed,
    /// An earlier stage failed.
    Skipped,
}

/// A notification from a run in progress.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Event {
    /// A stage's status changed.
    Stage {
        /// The stage's id, or `validation` for the checks.
        stage: String,
        /// The new status.
        status: StageStatus,
        /// The attempt's index, from 0.
        attempt: u32,
        /// The stage's duration, once it has ended.
        #[serde(skip_serializing_if = "Option::is_none")]
        seconds: Option<f64>,
    },
    /// A script called `print`.
    Print {
        /// The line. It may contain control characters.
        text: String,
    },
}

/// Lets the caller observe and cancel a run.
#[derive(Clone, Default)]
pub struct Hooks {
    /// Receives each event on rmg's thread, while the run waits. It must not panic.
    pub on_event: Option<Arc<dyn Fn(Event) + Send + Sync>>,
    /// The run stops when this is set to true.
    pub cancel: Arc<AtomicBool>,
}

/// A file that an exporter wrote. It is saved beside the map: `a.json` and the suffix `tmx` give `a.tmx`.
#[derive(Clone, Debug)]
pub struct Artifact {
    /// The id of the export format.
    pub format: String,
    /// The file name after the map's stem and a dot.
    pub suffix: String,
    /// The file's contents.
    pub bytes: Vec<u8>,
}

/// The modder's Tiled tilesets in a run.
#[derive(Default)]
pub struct ArtState {
    /// The tileset files outside the packs that the user has specified. A script cannot add to them.
    pub user_paths: Vec<String>,
    /// The art of `t:tiled_tileset`.
    pub declared: Option<Arc<Art>>,
    /// The art of the last Tiled export.
    pub exported: Option<Arc<Art>>,
}

/// The state that all native functions of one Lua state share.
pub struct Session {
    pub files: FileReader,
    pub hooks: Hooks,
    pub base: Option<Base>,
    pub watchdog: Arc<Watchdog>,
    pub map: RefCell<Option<Map>>,
    /// The finished map, while `map` is rewound to find the cause of a failed check.
    pub inspected_map: RefCell<Option<Map>>,
    /// The stack of random streams. Each scope pushes one, and the last is the current one.
    pub streams: RefCell<Vec<Random>>,
    pub checkpoints: RefCell<Vec<Checkpoint>>,
    pub chunks: Chunks,
    pub stage_start_time: RefCell<Instant>,
    pub stage_seconds: RefCell<BTreeMap<String, f64>>,
    pub artifacts: RefCell<Vec<Artifact>>,
    pub art: RefCell<ArtState>,
    /// The tilesets of stamps that scripts have loaded.
    pub tilesets: RefCell<Vec<Arc<Tileset>>>,
    /// The total size of the events so far.
    emitted_bytes: Cell<usize>,
}

fn create_missing_map_error() -> Diagnostic {
    Diagnostic::new("there is no map yet").with_hint(TOP_LEVEL_HINT)
}

impl Session {
    pub fn new(files: Arc<dyn FileResolver>, hooks: Hooks, base: Option<Base>, watchdog: Watchdog) -> Self {
        Self {
            files: FileReader::new(files),
            hooks,
            base,
            watchdog: Arc::new(watchdog),
            map: RefCell::default(),
            inspected_map: RefCell::default(),
            streams: RefCell::default(),
            checkpoints: RefCell::default(),
            chunks: Chunks::default(),
            stage_start_time: RefCell::new(Instant::now()),
            stage_seconds: RefCell::default(),
            artifacts: RefCell::default(),
            art: RefCell::default(),
            tilesets: RefCell::default(),
            emitted_bytes: Cell::default(),
        }
    }

    pub fn map(&self) -> Result<Ref<'_, Map>> {
        Ref::filter_map(self.map.borrow(), Option::as_ref).map_err(|_| create_missing_map_error())
    }

    pub fn map_mut(&self) -> Result<RefMut<'_, Map>> {
        RefMut::filter_map(self.map.borrow_mut(), Option::as_mut).map_err(|_| create_missing_map_error())
    }

    /// Returns the estimated size of the map's records and of the exports, or `None` if either is being modified.
    pub fn measure_records(&self) -> Option<usize> {
        let record_bytes = self.map.try_borrow().ok()?.as_ref().map_or(0, Map::estimate_record_bytes);
        let artifacts = self.artifacts.try_borrow().ok()?;
        Some(record_bytes + artifacts.iter().map(|artifact| artifact.bytes.len()).sum::<usize>())
    }

    pub fn get_base(&self) -> Result<&Base> {
        self.base.as_ref().ok_or_else(|| Diagnostic::new("there is no base map"))
    }

    /// Returns the current random stream.
    pub fn random(&self) -> Result<RefMut<'_, Random>> {
        RefMut::filter_map(self.streams.borrow_mut(), |streams| streams.last_mut())
            .map_err(|_| Diagnostic::new("there are no random numbers outside a stage").with_hint(TOP_LEVEL_HINT))
    }

    /// Passes `event` to the caller's listener, or stops the run if it would exceed the output limit.
    pub fn emit(&self, event: Event) {
        let (Event::Print { text } | Event::Stage { stage: text, .. }) = &event;
        self.emitted_bytes.update(|byte_count| byte_count + text.len() + EVENT_OVERHEAD_BYTES);
        if self.emitted_bytes.get() > MAX_PRINTED_BYTES {
            watchdog::with_active_run(|run| run.stop(StopReason::PrintLimit));
            return;
        }
        if let Some(listener) = &self.hooks.on_event {
            listener(event);
        }
    }
}

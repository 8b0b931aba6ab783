//! Creates a Lua state with the bindings and the prelude, and calls the library in it under the limits.

use super::bindings::stamps::{DOOR_METATABLE, PREFAB_METATABLE};
use super::bindings::{self, Binder};
use super::convert::views::CREATE_READ_ONLY;
use super::convert::{CELL_METATABLE, Class, NATIVE_MODULES, OBJECT_HANDLES, UNPACK_CELLS, json, read_raised_value};
use super::sandbox::errors::to_diagnostic;
use super::sandbox::files::FileResolver;
use super::sandbox::limits::{LimitedWriter, Limits};
use super::sandbox::profile::Profile;
use super::sandbox::session::{Artifact, Hooks, Session};
use super::sandbox::watchdog::{self, Watchdog};
use super::sandbox::{collector, memory, patterns};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::map::{Base, Map};
use mlua::{Function, Lua, LuaOptions, StdLib, Table, Value};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

const MAX_REPORT_BYTES: usize = 16 << 20;
const MAX_RECORD_BYTES: usize = 256 << 20;
/// The maximum ratio of a record's size as JSON to its size in memory.
const MAX_JSON_EXPANSION: usize = 8;

/// A deterministic Lua state that can read only what `FileResolver` provides. Use it for one run only, because a
/// second run could observe the state of the first.
pub struct Sandbox {
    lua: Lua,
    session: Rc<Session>,
    /// The function that `entry_point.lua` returns.
    entry_point: Function,
}

impl Sandbox {
    /// `base` is the map whose stages can be locked. `binders` add the native functions of games.
    pub fn new(
        files: Arc<dyn FileResolver>,
        limits: Limits,
        hooks: Hooks,
        base: Option<Base>,
        binders: &[Binder],
    ) -> Result<Self> {
        let watchdog = Watchdog::new(limits, hooks.cancel.clone());
        Self::from_session(Rc::new(Session::new(files, hooks, base, watchdog)), binders)
            .map_err(|error| to_diagnostic(&error))
    }

    fn from_session(session: Rc<Session>, binders: &[Binder]) -> mlua::Result<Self> {
        let lua = Lua::new_with(StdLib::TABLE | StdLib::STRING | StdLib::MATH | StdLib::UTF8, LuaOptions::default())?;
        collector::configure_collector(&lua);
        lua.set_app_data(session.clone());
        lua.set_named_registry_value(NATIVE_MODULES, lua.create_table()?)?;
        lua.set_named_registry_value(OBJECT_HANDLES, lua.create_table()?)?;
        let core = Class { lua: &lua, session: &session, table: lua.create_table()? };
        bindings::bind(&core, binders)?;
        #[cfg(test)]
        super::tests::bind(&core)?;
        patterns::install_step_limit(&lua)?;
        let entry_point = run_prelude(&core)?;
        Ok(Self { lua, session, entry_point })
    }

    /// Calls the function `name` of the module `rmg.main`.
    pub fn call(&self, name: &str, argument: &serde_json::Value) -> Result<serde_json::Value> {
        let Self { lua, session, entry_point } = self;
        self.run_with_limits(|| {
            let (is_ok, value) = entry_point.call::<(bool, Value)>((name, json::to_lua(lua, argument)?))?;
            if !is_ok {
                return Err(read_raised_value(session, &value, ErrorKind::InvalidInput).into());
            }
            let result = json::from_lua(session, &value)?;
            check_json_size("the report", &result, MAX_REPORT_BYTES)?;
            // Serializing the records is slow, and most maps are too small to exceed the limit.
            let max_unchecked_bytes = MAX_RECORD_BYTES / MAX_JSON_EXPANSION;
            if crate::budget::get_allocated_bytes() > max_unchecked_bytes as isize
                && let Ok(map) = session.map()
                && map.estimate_record_bytes() > max_unchecked_bytes
            {
                let records = (&map.data, map.objects(), &map.zones, &map.links);
                check_json_size("the map's objects and data", &records, MAX_RECORD_BYTES)?;
            }
            Ok(result)
        })
    }

    /// Makes later calls add the time of each script line to `profile`.
    pub fn enable_profile(&self, profile: Arc<Profile>) {
        self.session.watchdog.profile.get_or_init(|| profile);
    }

    /// Compiles the script or parses the data file at `path`, without running anything.
    pub fn check_syntax(&self, path: &str) -> Result<()> {
        self.run_with_limits(|| bindings::files::check_syntax(&self.lua, &self.session, path))
    }

    /// Returns the hashes of the files that affected the map, by their paths in their packs.
    pub fn file_hashes(&self) -> BTreeMap<String, String> {
        self.session.files.get_hashes()
    }

    /// Takes the map, which is incomplete if the run failed.
    pub fn take_map(&self) -> Option<Map> {
        self.session.map.take()
    }

    pub fn take_artifacts(&self) -> Vec<Artifact> {
        self.session.artifacts.take()
    }

    /// Lets the Tiled exporters read the tilesets at `paths` from disk.
    pub fn allow_tileset_paths(&self, paths: Vec<String>) {
        self.session.art.borrow_mut().user_paths = paths;
    }

    /// Takes the tilesets of the last Tiled export, or else those that the template declares.
    pub fn take_art(&self) -> Option<Arc<crate::formats::tiled::Art>> {
        let state = self.session.art.take();
        state.exported.or(state.declared)
    }

    /// Returns the total duration of all attempts of `stage`.
    pub fn stage_seconds(&self, stage: &str) -> f64 {
        self.session.stage_seconds.borrow().get(stage).copied().unwrap_or(0.0)
    }

    /// Calls `body`. If the watchdog stops it, the error names the limit, the script's line and the stage.
    fn run_with_limits<T>(&self, body: impl FnOnce() -> mlua::Result<T>) -> Result<T> {
        let Self { lua, session, .. } = self;
        let measured_session = session.clone();
        let measure_records = Box::new(move || measured_session.measure_records());
        let (result, stop_frames) = watchdog::run_with_limits(lua, &session.watchdog, measure_records, |run| {
            let _meter = memory::MemoryMeter::start(run);
            watchdog::run_guarded(body)
        })
        .map_err(|error| {
            Diagnostic::new(format!("cannot start the watchdog thread: {error}")).with_kind(ErrorKind::Io)
        })?;
        if let Some(profile) = session.watchdog.profile.get() {
            profile.resolve_sources(|file, line| session.chunks.get_location(file, line));
        }
        if let Err(mut error) = session.watchdog.check() {
            error.trace = session.chunks.create_trace(&stop_frames);
            error.trace.dedup();
            if let Ok(map) = session.map() {
                error.message += &format!(" (stage {})", map.stages[map.current_stage()]);
            }
            return Err(error);
        }
        result.map_err(|error| to_diagnostic(&error))
    }
}

/// Runs the files in src/lua/prelude/, which build.rs has compiled, and returns the entry point.
fn run_prelude(core: &Class) -> mlua::Result<Function> {
    let Class { lua, session, table: core } = core;
    macro_rules! load_prelude {
        ($file:literal) => {
            lua.load(&include_bytes!(concat!(env!("OUT_DIR"), "/compiled/src/lua/prelude/", $file))[..])
        };
    }
    let watchdog = session.watchdog.clone();
    let is_stopped = lua.create_function(move |_, ()| Ok(watchdog.is_stopped()))?;
    load_prelude!("snapshots.lua").call::<()>(core)?;
    load_prelude!("formatting.lua").call::<()>(core)?;
    load_prelude!("ordering.lua").call::<()>(core)?;
    let (cell_metatable, unpack_cells): (Table, Function) = load_prelude!("cells.lua").call(())?;
    let globals_metatable: Table = load_prelude!("globals.lua").call((core, is_stopped))?;
    let (prefab_metatable, door_metatable): (Table, Table) = load_prelude!("records.lua").call(core)?;
    load_prelude!("interruptible.lua").exec()?;
    let create_read_only: Function = load_prelude!("views.lua").call((core, &cell_metatable))?;
    let create_environment: Function = load_prelude!("environment.lua").call(globals_metatable)?;
    let native_modules: Table = lua.named_registry_value(NATIVE_MODULES)?;
    let get_environment: Function = load_prelude!("modules.lua").call((core, native_modules, create_environment))?;
    lua.set_named_registry_value(CELL_METATABLE, cell_metatable)?;
    lua.set_named_registry_value(PREFAB_METATABLE, prefab_metatable)?;
    lua.set_named_registry_value(DOOR_METATABLE, door_metatable)?;
    lua.set_named_registry_value(UNPACK_CELLS, unpack_cells)?;
    lua.set_named_registry_value(CREATE_READ_ONLY, create_read_only)?;
    lua.set_named_registry_value(bindings::files::GET_ENVIRONMENT, get_environment)?;
    load_prelude!("entry_point.lua").call(core)
}

/// Fails if `value` takes more than `max_bytes` as JSON. `subject` names it in the error.
fn check_json_size(subject: &str, value: &impl serde::Serialize, max_bytes: usize) -> Result<()> {
    let writer = LimitedWriter { inner: std::io::sink(), remaining_bytes: max_bytes };
    serde_json::to_writer(writer, value).map_err(|_| {
        Diagnostic::new(format!("{subject} would exceed the limit of {} MB", max_bytes >> 20))
            .with_kind(ErrorKind::OutputLimit)
            .with_hint("look for notes, metrics or `data` that grow without bound")
    })
}

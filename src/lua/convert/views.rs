//! Views: empty tables that forward reads to a backing table and intercept writes. `views.lua` creates them.

use mlua::{Function, IntoLua, LightUserData, Lua, Result, Table, Value};

/// The raw key of a view's backing table. Scripts cannot create light userdata, so they cannot index with it.
pub(super) const BACKING_KEY: LightUserData = LightUserData(std::ptr::without_provenance_mut(1));
/// The raw key of a function that returns all entries, in a view whose backing table has only some of them.
const ENTRIES_KEY: LightUserData = LightUserData(std::ptr::without_provenance_mut(2));
/// The registry key of the Lua function behind `create_read_only`.
pub const CREATE_READ_ONLY: &str = "create_read_only";

pub fn bind(core: &Table) -> Result<()> {
    core.raw_set("BACKING_KEY", BACKING_KEY)?;
    core.raw_set("ENTRIES_KEY", ENTRIES_KEY)
}

/// Wraps `value` in a deep read-only view. `kind` is a key of `KINDS` in `views.lua`.
pub fn create_read_only(lua: &Lua, value: impl IntoLua, kind: &str) -> Result<Value> {
    lua.named_registry_value::<Function>(CREATE_READ_ONLY)?.call((value, kind))
}

/// Returns the backing table, or `None` if `table` is not a view.
pub fn find_backing(table: &Table) -> Result<Option<Table>> {
    table.raw_get(BACKING_KEY)
}

/// Returns the backing table of a view, and any other table unchanged. It runs no Lua code.
pub fn get_backing(table: &Table) -> Result<Table> {
    Ok(find_backing(table)?.unwrap_or_else(|| table.clone()))
}

/// Returns all entries of a view, or `None` if `table` is not a view. The map must not be borrowed mutably.
pub fn find_entries(table: &Table) -> Result<Option<Table>> {
    let Some(backing) = find_backing(table)? else { return Ok(None) };
    table.raw_get::<Option<Function>>(ENTRIES_KEY)?.map_or(Ok(backing), |get_entries| get_entries.call(())).map(Some)
}

//! Cells and points, which Lua writes as `{ 3, 4 }` or `{ x = 3, y = 4 }`.

use super::values::{to_integer, to_number, type_error};
use super::views::{BACKING_KEY, find_backing, get_backing};
use crate::grid::Cell;
use mlua::{FromLua, Function, IntoLua, Lua, Result, Table, Value, ffi};

/// The maximum magnitude of a coordinate or a distance. It allows cells outside the map, and sums do not overflow.
pub const MAX_COORDINATE: f64 = 1_000_000.0;
/// The registry key of the metatable that gives cells `x`, `y`, `+`, `-` and `==`.
pub const CELL_METATABLE: &str = "cell_metatable";
/// The registry key of the Lua function that converts packed coordinates to a list of cells.
pub const UNPACK_CELLS: &str = "unpack_cells";

/// Returns the unvalidated `x` and `y` of `table`, or `None` if it has no numeric `x`.
pub(super) fn find_coordinates(table: &Table) -> Result<Option<[Value; 2]>> {
    let is_numeric = |value: &Value| value.is_integer() || value.is_number();
    let first_item: Value = table.raw_get(1)?;
    if is_numeric(&first_item) {
        return Ok(Some([first_item, table.raw_get(2)?]));
    }
    if let Some(backing) = find_backing(table)? {
        return find_coordinates(&backing);
    }
    let coordinates = [table.raw_get("x")?, table.raw_get("y")?];
    Ok(is_numeric(&coordinates[0]).then_some(coordinates))
}

fn get_coordinates(value: &Value) -> Result<[Value; 2]> {
    let coordinates = value.as_table().map(find_coordinates).transpose()?.flatten();
    Ok(coordinates.ok_or_else(|| type_error("a cell `{ x, y }`", value))?)
}

pub(super) fn to_cell([x, y]: [Value; 2]) -> Result<Cell> {
    let range = -MAX_COORDINATE as i64..=MAX_COORDINATE as i64;
    Ok(Cell::new(to_integer(&x, "x", range.clone())? as i32, to_integer(&y, "y", range)? as i32))
}

impl FromLua for Cell {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        to_cell(get_coordinates(&value)?)
    }
}

impl IntoLua for Cell {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        let table = lua.create_sequence_from([self.x, self.y])?;
        table.set_metatable(Some(lua.named_registry_value(CELL_METATABLE)?))?;
        Ok(Value::Table(table))
    }
}

pub fn create_cell_list(lua: &Lua, cells: impl IntoIterator<Item = Cell>) -> Result<Table> {
    // Lua code creates small tables several times faster than the C API does.
    let packed: Vec<u8> = cells.into_iter().flat_map(|cell| [cell.x, cell.y]).flat_map(i32::to_le_bytes).collect();
    lua.named_registry_value::<Function>(UNPACK_CELLS)?.call(lua.create_string(packed)?)
}

/// A position whose coordinates need not be integers.
#[derive(Clone, Copy)]
pub struct Point(pub [f64; 2]);

/// Returns the point on top of the stack, if it is a list of two numbers in range, or a view of one.
///
/// # Safety
/// The stack of `state` must have a value, and three free slots, which this function leaves in use.
unsafe fn read_point(state: *mut ffi::lua_State) -> Option<[f64; 2]> {
    // SAFETY: raw reads of a table allocate nothing and raise no error.
    unsafe {
        if ffi::lua_type(state, -1) != ffi::LUA_TTABLE {
            return None;
        }
        let is_view = ffi::lua_rawgetp(state, -1, BACKING_KEY.0) == ffi::LUA_TTABLE;
        let table_index = ffi::lua_gettop(state) - i32::from(!is_view);
        let read_coordinate = |key| {
            let is_number = ffi::lua_rawgeti(state, table_index, key) == ffi::LUA_TNUMBER;
            is_number.then(|| ffi::lua_tonumber(state, -1)).filter(|number| number.abs() <= MAX_COORDINATE)
        };
        Some([read_coordinate(1)?, read_coordinate(2)?])
    }
}

/// Converts at most `max_count` items of `list` to points. Lines have thousands, so the usual form is read directly from
/// Lua's stack, which is several times faster than through references.
pub fn to_points(lua: &Lua, list: &Table, max_count: usize) -> Result<Vec<[f64; 2]>> {
    let list = get_backing(list)?;
    let mut points = Vec::new();
    // SAFETY: the closure has the stack space that it reserves, and restores the stack's top.
    lua.exec_raw_lua(|raw| unsafe {
        let state = raw.state();
        let top = ffi::lua_gettop(state);
        if ffi::lua_checkstack(state, 5) != 0 && raw.push(&list).is_ok() {
            let read_item = |index: usize| {
                ffi::lua_settop(state, top + 1);
                ffi::lua_rawgeti(state, -1, index as i64 + 1);
                read_point(state)
            };
            points.extend((0..max_count).map_while(read_item));
        }
        ffi::lua_settop(state, top);
    });
    while points.len() < max_count
        && let Some(Point(point)) = list.raw_get(points.len() + 1)?
    {
        crate::budget::check_interrupt();
        points.push(point);
    }
    Ok(points)
}

impl FromLua for Point {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let [x, y] = get_coordinates(&value)?;
        let range = -MAX_COORDINATE..=MAX_COORDINATE;
        Ok(Self([to_number(&x, "x", range.clone())?, to_number(&y, "y", range)?]))
    }
}

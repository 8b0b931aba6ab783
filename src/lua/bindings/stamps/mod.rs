//! Tilesets, sheets of placed stamps, and capturing terrain as a stamp.

mod prefabs;
mod records;
mod sheet;
mod tileset;
mod variations;

pub use prefabs::{DOOR_METATABLE, PREFAB_METATABLE};
pub use variations::to_variation_by_cell_index;

use crate::grid::{Cell, Rect};
use crate::lua::convert::{Class, Level, Name, Options};
use crate::lua::sandbox::session::Session;
use crate::map::stamps::Capture;
use mlua::{Lua, Result, Table, Value};

pub(super) fn bind(core: &Class, map: &Class) -> Result<()> {
    tileset::bind(&core.create_class("Tileset")?, map)?;
    sheet::bind(&core.create_class("Sheet")?, map)?;
    prefabs::bind(map)?;
    map.add_function("capture", capture_stamp)
}

/// Returns the TOML of a stamp that reproduces a rectangle of the map.
fn capture_stamp(
    lua: &Lua,
    session: &Session,
    (Level(level), corner, opposite_corner, options): (Level, Cell, Cell, Value),
) -> Result<String> {
    let options = Options::new(lua, &options, &["name", "form", "room", "variations"])?;
    let map = session.map()?;
    map.size.topology.require_square("`map:capture`")?;
    let variations = variations::to_variations(options.get::<Table>("variations")?.as_ref(), map.size)?;
    let capture = Capture {
        level,
        rect: Rect::from_cells([corner, opposite_corner]),
        name: options.get::<Name>("name")?.map(|name| name.0),
        form: options.get_enum("form")?.unwrap_or_default(),
        is_room: options.get_flag("room", false)?,
        variations: &variations.iter().map(|(variation, cells)| (*variation, &**cells)).collect::<Vec<_>>(),
    };
    Ok(capture.to_toml(&map)?)
}

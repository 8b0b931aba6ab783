//! `field:compute_drainage`, its result, and `field:erode`.

use super::symmetry::get_symmetry;
use super::terrain::{POSITIVE_RANGE, check_magnitude};
use crate::diagnostic::Diagnostic;
use crate::grid::terrain::{Drainage, DrainageOptions, RiverOptions};
use crate::grid::{Connectivity, Field, Kernel, Mask};
use crate::lua::convert::{
    Class, FieldRef, ObjectCells, Options, check_same_size, create_cell_list, get_methods, to_level_cell,
    to_region_on_grid, type_error,
};
use crate::lua::sandbox::collector::Tracked;
use crate::lua::sandbox::session::Session;
use mlua::{FromLua, IntoLua, Lua, MetaMethod, Result, UserData, UserDataFields, UserDataRef, Value};

const DEFAULT_MIN_FLOW: f64 = 100.0;
const MAX_RIVER_WIDTH: f64 = 64.0;
const DEFAULT_EROSION_STRENGTH: f64 = 0.1;
const DEFAULT_EROSION_ITERATIONS: i64 = 3;
const MAX_EROSION_ITERATIONS: i64 = 100;
pub const FIELD_NAMES: &[&str] = &["filled", "lakes", "accumulation", "directions", "basins"];

impl UserData for Tracked<Drainage> {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "drainage");
        fields.add_meta_field_with(MetaMethod::Index, |lua| get_methods(lua, "Drainage"));
        fields.add_field_method_get("filled", |_, drainage| Ok(drainage.filled.clone()));
        fields.add_field_method_get("lakes", |_, drainage| Ok(drainage.lakes.clone()));
        fields.add_field_method_get("accumulation", |_, drainage| Ok(drainage.accumulation.clone()));
        fields.add_field_method_get("directions", |_, drainage| Ok(drainage.get_directions()));
        fields.add_field_method_get("basins", |_, drainage| Ok(drainage.compute_basins()));
    }
}

struct DrainageRef(UserDataRef<Tracked<Drainage>>);

impl FromLua for DrainageRef {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let drainage = value.as_userdata().and_then(|data| data.borrow().ok());
        let hint = "call its methods with a colon: `drainage:trace_rivers()`";
        Ok(Self(drainage.ok_or_else(|| type_error("a drainage", &value).with_hint(hint))?))
    }
}

pub fn bind(field: &Class, drainage: &Class) -> Result<()> {
    field.add_function("compute_drainage", |lua, session, (field, options): (FieldRef, Value)| {
        let options = Options::new(lua, &options, &["outlets", "rainfall", "diagonal", "meander"])?;
        let drainage = with_drainage_options(session, &field, &options, |options| Drainage::new(&field, options))?;
        let byte_count = drainage.byte_count();
        Tracked::new(lua, drainage, byte_count)?.into_lua(lua)
    })?;
    field.add_function("erode", erode_field)?;
    drainage.add_function("trace_path", |lua, session, (DrainageRef(drainage), source): (DrainageRef, Value)| {
        check_same_size(session.map()?.size, drainage.size())?;
        create_cell_list(lua, drainage.trace_path(to_level_cell(session, &source, 0)?.cell))
    })?;
    drainage.add_function("trace_rivers", trace_rivers)
}

/// Validates `elevation`, and calls `compute` with the converted `options`.
fn with_drainage_options<T>(
    session: &Session,
    elevation: &Field,
    options: &Options,
    compute: impl FnOnce(&DrainageOptions) -> T,
) -> Result<T> {
    let size = elevation.size();
    check_magnitude(elevation, "the field")?;
    let symmetry = get_symmetry(session, size)?;
    let outlets = match options.get_value("outlets") {
        Some(cells) => to_region_on_grid(session, size, cells, ObjectCells::Footprint)?.clone(),
        None => &Mask::full(size) - &symmetry.compute_board(size).eroded(Kernel::Square(1)),
    };
    if outlets.is_empty() {
        let hint = "add the map's edge: `outlets = sea | map.all:rim(1)`";
        return Err(Diagnostic::new("`outlets` must have at least one cell").with_hint(hint).into());
    }
    let rainfall = FieldRef::coerce(options.get_value("rainfall").unwrap_or(&Value::Integer(1)), size)?;
    check_magnitude(&rainfall, "`rainfall`")?;
    if let Some(cell) = rainfall.select_cells(|value| value < 0.0).cells().next() {
        let message = format!("`rainfall` must be at least 0, not {} at {cell}", rainfall.get_value(cell));
        return Err(Diagnostic::new(message).into());
    }
    let meander = options.get_number("meander", 0.0..=1.0)?.unwrap_or(0.0) as f32;
    Ok(compute(&DrainageOptions {
        outlets: &outlets,
        rainfall: &rainfall,
        connectivity: if options.get_flag("diagonal", true)? { Connectivity::Eight } else { Connectivity::Four },
        meander,
        seed: if meander > 0.0 { session.random()?.next_u64() } else { 0 },
        symmetry,
    }))
}

fn erode_field(lua: &Lua, session: &Session, (field, options): (FieldRef, Value)) -> Result<Field> {
    let options =
        Options::new(lua, &options, &["outlets", "rainfall", "diagonal", "meander", "strength", "iterations"])?;
    let strength = options.get_number("strength", 0.0..=1000.0)?.unwrap_or(DEFAULT_EROSION_STRENGTH);
    let iteration_count =
        options.get_integer("iterations", 0..=MAX_EROSION_ITERATIONS)?.unwrap_or(DEFAULT_EROSION_ITERATIONS);
    with_drainage_options(session, &field, &options, |options| {
        field.erode(options, strength as f32, iteration_count as u32)
    })
}

fn trace_rivers(
    lua: &Lua,
    session: &Session,
    (DrainageRef(drainage), options): (DrainageRef, Value),
) -> Result<(Mask, Field)> {
    let options = Options::new(lua, &options, &["min_flow", "sources", "max_width"])?;
    let to_mask = |cells| to_region_on_grid(session, drainage.size(), cells, ObjectCells::Footprint);
    let sources = options.get_value("sources").map(to_mask).transpose()?;
    Ok(drainage.trace_rivers(&RiverOptions {
        min_flow: options.get_number("min_flow", POSITIVE_RANGE)?.unwrap_or(DEFAULT_MIN_FLOW) as f32,
        sources: sources.as_deref(),
        max_width: options.get_number("max_width", 1.0..=MAX_RIVER_WIDTH)?.unwrap_or(1.0) as f32,
    }))
}

//! The functions of `rmg.core` that create the map with its catalogue, and grids that have no map.

use super::symmetry::to_symmetry;
use crate::diagnostic::Diagnostic;
use crate::grid::{Cell, Mask, Size, Topology};
use crate::lua::convert::{Class, Name, Options, iter_sequence, json, to_integer, type_error};
use crate::lua::sandbox::errors::to_diagnostic;
use crate::lua::sandbox::files::TEMPLATE_PACK;
use crate::lua::sandbox::session::Session;
use crate::map::{Catalogue, Footprint, MAX_SIDE, Map, Object, ObjectType, Symmetry, Tile};
use mlua::{Lua, Result, Table, Value};
use std::collections::BTreeSet;
use std::sync::Arc;

const MAX_STAGES: usize = 200;
const MAX_TILE_HEIGHT: f64 = 100.0;

pub fn bind(core: &Class) -> Result<()> {
    core.add_function("create_map", create_map)?;
    core.add_function("parse_shape", |_, _, (shape, anchor): (Name, Option<Cell>)| {
        let Footprint { blocks, entrance, .. } = Footprint::parse(&shape, anchor, Topology::Square)?;
        Ok((blocks, entrance))
    })?;
    core.add_function("create_grid", |_, _, (width, height, grid): (Value, Value, Option<Name>)| {
        let to_length = |value, name| to_integer(value, name, 1..=MAX_SIDE.into()).map(|length| length as i32);
        let size = Size::new(to_length(&width, "width")?, to_length(&height, "height")?);
        Ok(Mask::full(size.with_topology(to_topology(grid)?)))
    })
}

/// Creates the session's map, and returns the number of copies in its symmetry.
fn create_map(lua: &Lua, session: &Session, spec: Value) -> Result<usize> {
    const FIELDS: &[&str] = &[
        "width",
        "height",
        "grid",
        "levels",
        "symmetry",
        "stages",
        "tiles",
        "objects",
        "creatures",
        "guard_radius",
        "reach",
    ];
    let spec = Options::new(lua, &spec, FIELDS)?;
    let symmetry = spec.get_value("symmetry").map_or(Ok(Symmetry::None), |value| to_symmetry(lua, value))?;
    let stages: Vec<Arc<str>> = spec.get::<Vec<String>>("stages")?.into_iter().flatten().map(Arc::from).collect();
    if !(1..=MAX_STAGES).contains(&stages.len()) {
        let message = format!("a template must have 1 to {MAX_STAGES} stages, not {}", stages.len());
        return Err(Diagnostic::new(message).with_hint("declare them with `t:stage`").into());
    }
    if session.map().is_ok() {
        return Err(Diagnostic::new("a run can create only one map").into());
    }
    let topology = to_topology(spec.get("grid")?)?;
    let tiles = convert_entries(session, spec.get("tiles")?, "tile", |name, entry| to_tile(lua, session, name, entry))?;
    let object_types = convert_entries(session, spec.get("objects")?, "object", |name, entry| {
        to_object_type(lua, session, topology, name, entry)
    })?;
    let get_dimension = |name| spec.get_integer(name, 0..=i32::MAX.into()).map(|value| value.unwrap_or(1) as i32);
    let size = Size::new(get_dimension("width")?, get_dimension("height")?).with_topology(topology);
    let level_count = get_dimension("levels")? as usize;
    if let Some(base) = &session.base {
        check_base_dimensions(&base.edited, size, level_count)?;
    }
    let mut catalogue = Catalogue::new(tiles, object_types)?;
    catalogue.default_tile_names = collect_default_names(spec.get("tiles")?)?;
    catalogue.default_type_names = collect_default_names(spec.get("objects")?)?;
    if let Some(radius) = spec.get_integer("guard_radius", 0..=Catalogue::MAX_GUARD_RADIUS.into())? {
        catalogue.set_guard_radius(radius)?;
    }
    if let Some(reach) = spec.get_value("reach") {
        catalogue.set_reach(super::movement::to_reach(reach)?)?;
    }
    for creature in spec.get::<Vec<Table>>("creatures")?.unwrap_or_default() {
        catalogue.creature_powers.insert(creature.raw_get("name")?, creature.raw_get("power")?);
    }
    session.map.replace(Some(Map::new(size, level_count, symmetry, Arc::new(catalogue), stages)?));
    session.watchdog.set_cell_count(size.area() * level_count);
    Ok(symmetry.copy_count())
}

fn to_topology(name: Option<Name>) -> Result<Topology> {
    Ok(name.map_or(Ok(Topology::Square), |name| Topology::from_name(&name))?)
}

fn check_base_dimensions(base: &Map, size: Size, level_count: usize) -> Result<()> {
    if base.size == size && base.levels().len() == level_count {
        return Ok(());
    }
    let format_dimensions = |size: Size, level_count: usize| format!("{size} on {level_count} level(s)");
    let message = format!(
        "the base map is {}, but the requested map is {}",
        format_dimensions(base.size, base.levels().len()),
        format_dimensions(size, level_count)
    );
    Err(Diagnostic::new(message).with_hint("request the size of the base map").into())
}

/// Returns the name of each `{ name, entry, origin, is_default }` in `list` whose `is_default` is true.
fn collect_default_names(list: Option<Vec<Table>>) -> Result<BTreeSet<String>> {
    let default_items = list.into_iter().flatten().filter(|item| item.raw_get(4).unwrap_or(false));
    default_items.map(|item| item.raw_get(1)).collect()
}

/// Calls `convert` for each `{ name, entry, origin }` in `list`, and adds the name, origin and line to its error.
fn convert_entries<T>(
    session: &Session,
    list: Option<Table>,
    category: &str,
    convert: impl Fn(String, &Value) -> Result<T>,
) -> Result<Vec<T>> {
    let Some(list) = list else { return Ok(Vec::new()) };
    let convert_item = |item: Result<Value>| {
        let item = item?;
        let item = item.as_table().ok_or_else(|| type_error("a catalogue entry", &item))?;
        let name: String = item.raw_get(1)?;
        let origin: String = item.raw_get(3)?;
        convert(name.clone(), &item.raw_get(2)?).map_err(|error| {
            let mut error = to_diagnostic(&error).with_detail(format!("in {category} `{name}` of {origin}"));
            let keys = [&*format!("{category}s"), &name];
            error.trace.extend(session.files.provider.locate_catalogue_key(TEMPLATE_PACK, &origin, &keys));
            error.into()
        })
    };
    iter_sequence(&list).map(convert_item).collect()
}

fn to_tile(lua: &Lua, session: &Session, name: String, entry: &Value) -> Result<Tile> {
    let entry = Options::new(lua, entry, &["walkable", "color", "height", "look", "scenery", "costs", "data"])?;
    let to_cost = |(class, cost): (String, serde_json::Value)| match cost.as_f64() {
        Some(cost) => Ok((class, cost)),
        None => Err(Diagnostic::new(format!("`costs.{class}` must be a number, not {cost}")).into()),
    };
    Ok(Tile {
        name,
        walkable: entry.get_flag("walkable", true)?,
        color: entry.deserialize("color")?.unwrap_or_else(Tile::default_color),
        height: entry.get_number("height", -MAX_TILE_HEIGHT..=MAX_TILE_HEIGHT)?.unwrap_or(0.0) as f32,
        look: entry.deserialize("look")?.unwrap_or_default(),
        scenery: entry.get("scenery")?.unwrap_or_default(),
        costs: json::to_properties(session, entry.get_value("costs"), &[])?
            .into_iter()
            .map(to_cost)
            .collect::<Result<_>>()?,
        data: json::to_properties(session, entry.get_value("data"), &[])?,
    })
}

fn to_object_type(lua: &Lua, session: &Session, topology: Topology, name: String, entry: &Value) -> Result<ObjectType> {
    const FIELDS: &[&str] =
        &["kind", "shape", "anchor", "passable", "rotates", "reflects", "icon", "color", "label", "data"];
    let entry = Options::new(lua, entry, FIELDS)?;
    let name = Arc::<str>::from(name);
    Ok(ObjectType {
        kind: entry.get::<Name>("kind")?.map_or(name.clone(), |kind| kind.0.into()),
        name,
        footprint: Footprint::parse(
            entry.get::<Name>("shape")?.as_deref().unwrap_or("E"),
            entry.get("anchor")?,
            topology,
        )?,
        passable: entry.get_flag("passable", false)?,
        rotates: entry.get_flag("rotates", true)?,
        reflects: entry.get_flag("reflects", false)?,
        icon: entry.get("icon")?,
        color: entry.deserialize("color")?,
        label: entry.get("label")?,
        data: json::to_properties(session, entry.get_value("data"), Object::FIELDS)?,
    })
}

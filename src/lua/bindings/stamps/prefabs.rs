//! `map:place_prefabs` and `map:assemble_prefabs`.

use super::tileset::TilesetRef;
use super::variations::create_variation_list;
use crate::diagnostic::Diagnostic;
use crate::grid::{Mask, Size, Topology};
use crate::lua::bindings::scope::{create_scope, get_required_value};
use crate::lua::bindings::zones::get_zone_option;
use crate::lua::convert::{
    Class, FieldRef, Level, Name, Options, create_cell_list, create_handle_list, format_key, get_mask_option,
    iter_sequence, json, list_entries, type_error,
};
use crate::lua::sandbox::session::Session;
use crate::map::prefabs::{CorridorStyle, DoorState, PaintedPrefab, RoomGraph, RoomLink, RoomSpec, ScatterRequest};
use crate::map::stamps::{Prefab, Tileset};
use crate::map::{IDS_PER_STAGE, MAX_SIDE, Map, Symmetry};
use mlua::{Lua, Result, Table, Value};

/// The registry keys of the metatables that `records.lua` creates.
pub const PREFAB_METATABLE: &str = "prefab_metatable";
pub const DOOR_METATABLE: &str = "door_metatable";

const MAX_ROOMS: usize = 1024;
const MAX_LINKS: usize = 4 * MAX_ROOMS;
const DEFAULT_CORRIDOR_LENGTH: i64 = 24;
const MAX_CORRIDOR_LENGTH: i64 = 128;

pub fn bind(map: &Class) -> Result<()> {
    map.add_function("place_prefabs", place_prefabs)?;
    map.add_function("assemble_prefabs", assemble_prefabs)
}

/// Returns the prefabs that `selector` names, and its text for messages. It is a name, a tag or a list of these.
fn select_prefabs<'a>(lua: &Lua, tileset: &'a Tileset, selector: &Value) -> Result<(Vec<&'a Prefab>, String)> {
    let names: Vec<String> = match selector {
        Value::Table(list) => {
            iter_sequence(list).map(|name| Ok(lua.unpack::<Name>(name?)?.0)).collect::<Result<_>>()?
        }
        Value::String(name) => vec![name.to_string_lossy()],
        _ => Vec::new(),
    };
    if names.is_empty() {
        return Err(type_error("the name or tag of a prefab, or a list of these", selector).into());
    }
    Ok((tileset.select_prefabs(&names)?, format!("`{}`", names.join("`, `"))))
}

/// Returns whether the option `copies` is set on a map whose copies are not exact.
fn requires_shares(options: &Options, map: &Map) -> Result<bool> {
    Ok(matches!(map.symmetry, Symmetry::Shares(2..)) && options.get_flag("copies", true)?)
}

fn place_prefabs(
    lua: &Lua,
    session: &Session,
    (Level(level), TilesetRef(tileset), selector, options): (Level, TilesetRef, Value, Value),
) -> Result<Vec<Table>> {
    const OPTION_NAMES: &[&str] = &[
        "count",
        "at_least",
        "on",
        "zone",
        "centers",
        "prefer",
        "spacing",
        "facing",
        "max_doors",
        "keep_reachable",
        "copies",
    ];
    let options = Options::new(lua, &options, OPTION_NAMES)?;
    let (prefabs, label) = select_prefabs(lua, &tileset, &selector)?;
    let mut map = session.map_mut()?;
    let mut zones = Vec::from_iter(get_zone_option(&options, &map)?);
    if requires_shares(&options, &map)? {
        let error = Diagnostic::new("`map:place_prefabs` requires `zone` when the symmetry has `shares`");
        zones =
            map.list_zone_copies(*zones.first().ok_or_else(|| error.with_hint("pass a `zone`, or `copies = false`"))?);
        zones.dedup();
    }
    let level = zones.first().map_or(level, |&zone| map.zones[zone].level);
    let count = options.get_integer("count", 0..=IDS_PER_STAGE.into())?.unwrap_or(1);
    let preference = options.get_value("prefer").map(|field| FieldRef::coerce(field, map.size)).transpose()?;
    let facing = get_mask_option(&options, "facing", map.size)?;
    let centers = get_mask_option(&options, "centers", map.size)?;
    let request = ScatterRequest {
        prefabs,
        label: &label,
        count: count as usize,
        min_count: options
            .get_integer("at_least", 0..=IDS_PER_STAGE.into())?
            .map_or(count, |min_count| min_count.min(count)) as usize,
        spacing: options.get_integer("spacing", 0..=MAX_SIDE.into())?.unwrap_or(1) as u32,
        centers: centers.as_deref(),
        preference: preference.as_deref(),
        facing: facing.as_deref(),
        max_open_doors: options
            .get_integer("max_doors", 1..=MAX_SIDE.into())?
            .map_or(usize::MAX, |count| count as usize),
        zone_areas: zones.iter().map(|&zone| map.zones[zone].area.clone()).collect(),
    };
    let scope = create_scope(&options, &map, level, &map.levels()[level].walkable, true)?;
    let painted = map.scatter_prefabs(&scope, &request, &mut *session.random()?)?;
    painted.into_iter().map(|prefab| create_record(lua, prefab, map.size, level, &[])).collect()
}

/// `overrides` replaces options of `spec`, so that a graph from a file can be combined with a mask.
fn assemble_prefabs(
    lua: &Lua,
    session: &Session,
    (Level(level), TilesetRef(tileset), spec, overrides): (Level, TilesetRef, Value, Value),
) -> Result<Vec<Table>> {
    const OPTION_NAMES: &[&str] = &["rooms", "links", "exits", "corridor", "on", "keep_reachable", "copies"];
    let options = Options::new(lua, &overrides, OPTION_NAMES)?.with_defaults(Options::new(lua, &spec, OPTION_NAMES)?);
    get_required_value(&options, "rooms")?;
    let entries = options.get::<Table>("rooms")?.as_ref().map(list_entries).transpose()?.unwrap_or_default();
    let mut graph = RoomGraph { rooms: Vec::new(), links: Vec::new(), corridor: None };
    for (key, selector) in entries.iter().take(MAX_ROOMS + 1) {
        graph.rooms.push(RoomSpec {
            name: format_key(key),
            prefabs: select_prefabs(lua, &tileset, selector)?.0,
            has_exit: false,
        });
    }
    let keys: Vec<Value> = entries.into_iter().map(|(key, _)| key).collect();
    let names: Vec<String> = keys.iter().map(format_key).collect();
    let find_room = |key: &Value| {
        let create_error = || Diagnostic::unknown_name("room", &format_key(key), names.iter().map(String::as_str));
        keys.iter().position(|other| other == key).ok_or_else(create_error)
    };
    for link in options.get::<Table>("links")?.iter().flat_map(iter_sequence).take(MAX_LINKS + 1) {
        let link = link?;
        let items: Vec<Value> = link.as_table().into_iter().flat_map(iter_sequence).take(4).collect::<Result<_>>()?;
        let (a, b, door_type) = match &items[..] {
            _ if link.as_table().map(list_entries).transpose()?.is_some_and(|entries| entries.len() != items.len()) => {
                None
            }
            [a, b] => Some((a, b, None)),
            [a, b, Value::String(door_type)] => Some((a, b, Some(door_type.to_string_lossy()))),
            _ => None,
        }
        .ok_or_else(|| type_error("a link `{ room, room }` or `{ room, room, door_type }`", &link))?;
        graph.links.push(RoomLink { rooms: [find_room(a)?, find_room(b)?], door_type });
    }
    if graph.rooms.len() > MAX_ROOMS || graph.links.len() > MAX_LINKS {
        return Err(Diagnostic::new(format!("a graph can have at most {MAX_ROOMS} rooms and {MAX_LINKS} links")).into());
    }
    for key in options.get::<Table>("exits")?.iter().flat_map(iter_sequence) {
        graph.rooms[find_room(&key?)?].has_exit = true;
    }
    let mut map = session.map_mut()?;
    if requires_shares(&options, &map)? {
        let error = Diagnostic::new("`map:assemble_prefabs` cannot copy its rooms when the symmetry has `shares`");
        return Err(error
            .with_hint("pass `copies = false`, and call it with `on = zone.area` for each of `zone.copies`")
            .into());
    }
    graph.corridor = options.get_value("corridor").map(|value| convert_corridor_style(lua, value, &map)).transpose()?;
    let scope = create_scope(&options, &map, level, &Mask::full(map.size), true)?;
    let painted = map.assemble_prefabs(&scope, graph, &mut *session.random()?)?;
    painted.into_iter().map(|prefab| create_record(lua, prefab, map.size, level, &keys)).collect()
}

fn convert_corridor_style(lua: &Lua, value: &Value, map: &Map) -> Result<CorridorStyle> {
    let options = Options::new(lua, value, &["floor", "wall", "max_length"])?;
    let get_tile = |key: &str| -> Result<u8> {
        Ok(map.catalogue.get_tile_index(&lua.unpack::<Name>(get_required_value(&options, key)?.clone())?)?)
    };
    let floor = get_tile("floor")?;
    if !map.catalogue.tiles[usize::from(floor)].walkable {
        return Err(Diagnostic::new("`corridor.floor` must be a walkable tile").into());
    }
    let max_length = options.get_integer("max_length", 1..=MAX_CORRIDOR_LENGTH)?.unwrap_or(DEFAULT_CORRIDOR_LENGTH);
    Ok(CorridorStyle { floor, wall: get_tile("wall")?, max_length: max_length as usize })
}

/// Describes `painted` to a script. `room_keys` are the keys of an assembly's `rooms`.
fn create_record(lua: &Lua, painted: PaintedPrefab, size: Size, level: usize, room_keys: &[Value]) -> Result<Table> {
    let PaintedPrefab { placement, room, copy_index, door_states, marks, variations, object_ids } = painted;
    let doors = lua.create_table()?;
    for (index, door) in placement.iter_doors().filter(|&(index, _)| door_states[index] != DoorState::Sealed) {
        let record =
            lua.create_table_from([("at", door.cell), ("step", door.step), ("doorstep", door.cell + door.step)])?;
        record.raw_set("level", level)?;
        record.raw_set("width", door.width)?;
        record.raw_set("type", placement.prefab.door_types[index].as_str())?;
        if let DoorState::Joined { room, .. } = door_states[index] {
            record.raw_set("to", &room_keys[room])?;
        }
        record.set_metatable(Some(lua.named_registry_value(DOOR_METATABLE)?))?;
        doors.raw_push(record)?;
    }
    let mark_lists = lua.create_table()?;
    for (name, cells) in marks {
        mark_lists.raw_set(name, create_cell_list(lua, cells)?)?;
    }
    let variations = variations.into_iter().map(|(variation, cells)| (variation, Mask::from_cells(size, cells)));
    let record = lua.create_table()?;
    record.raw_set("name", placement.prefab.name.as_str())?;
    record.raw_set("tags", placement.prefab.tags.clone())?;
    record.raw_set("data", json::serialize_to_lua(lua, &placement.prefab.data)?)?;
    record.raw_set("room", room.map(|room| &room_keys[room]))?;
    record.raw_set("copy", copy_index + 1)?;
    record.raw_set("level", level)?;
    record.raw_set("at", placement.get_center())?;
    record.raw_set("area", placement.create_mask(size))?;
    record.raw_set("rotation", placement.orientation.transform.rotation_steps(Topology::Square))?;
    record.raw_set("reflected", placement.orientation.transform.is_reflection())?;
    record.raw_set("doors", doors)?;
    record.raw_set("marks", mark_lists)?;
    record.raw_set("objects", create_handle_list(lua, object_ids)?)?;
    record.raw_set("variations", create_variation_list(lua, variations)?)?;
    record.set_metatable(Some(lua.named_registry_value(PREFAB_METATABLE)?))?;
    Ok(record)
}

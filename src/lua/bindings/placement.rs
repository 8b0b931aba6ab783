//! Placing objects: by search (`map:place`), at given cells (`map:put`, `map:put_objects`), and as guards.

use super::map::get_copies_option;
use super::zones::get_zone_option;
use crate::diagnostic::Diagnostic;
use crate::grid::{Cell, SymmetryGroup, Topology, Transform};
use crate::lua::convert::{
    Class, FieldRef, Level, MAX_COORDINATE, Name, ObjectCells, ObjectHandle, ObjectRef, Options, create_handle_list,
    get_mask_option, iter_sequence, json, to_integer, to_level_cell, to_region, type_error,
};
use crate::lua::sandbox::session::Session;
use crate::map::placement::{GuardPolicy, PlacementItem, PlacementRequest, WalkConstraint};
use crate::map::{Catalogue, Data, IDS_PER_STAGE, Map, Object, ObjectType};
use mlua::{Lua, Result, Table, Value};

const MAX_COMPANIONS: usize = 6;

pub fn bind(core: &Class, map: &Class) -> Result<()> {
    map.add_function("place", place_objects)?;
    map.add_function("put", put_object)?;
    map.add_function("put_objects", put_objects)?;
    core.add_function("place_guard", place_guard)
}

fn place_objects(lua: &Lua, session: &Session, (Level(level), items, options): (Level, Value, Value)) -> Result<Table> {
    const OPTION_NAMES: &[&str] = &[
        "on", "zone", "count", "at_least", "prefer", "spacing", "walk", "rotation", "guarded", "start", "copies",
        "anywhere", "data",
    ];
    let options = Options::new(lua, &options, OPTION_NAMES)?;
    let catalogue = session.map()?.catalogue.clone();
    let mut items =
        ItemConverter { lua, session, catalogue: &catalogue, call_options: &options }.convert_list(&items)?;
    if let Some(count) = options.get_integer("count", 0..=i64::from(IDS_PER_STAGE) - 1)? {
        items = sample_items(session, &items, count as usize)?;
    }
    let walk_options = match options.get_value("walk") {
        Some(value) => Some(Options::new(lua, value, &["from", "min", "max"])?),
        None => None,
    };
    let walk_sources = match &walk_options {
        Some(walk) => Some(to_region(session, walk.get_value("from").unwrap_or(&Value::Nil), ObjectCells::Entrance)?),
        None => None,
    };
    let walk = match (&walk_options, &walk_sources) {
        (Some(walk), Some(from)) => Some(WalkConstraint {
            from,
            min: walk.get_number("min", 0.0..=MAX_COORDINATE)?.unwrap_or(1.0) as u32,
            max: walk.get_number("max", 0.0..=MAX_COORDINATE)?.unwrap_or(MAX_COORDINATE) as u32,
        }),
        _ => None,
    };

    let mut map = session.map_mut()?;
    let area = get_mask_option(&options, "on", map.size)?;
    let zone = get_zone_option(&options, &map)?;
    let preference = options.get_value("prefer").map(|field| FieldRef::coerce(field, map.size)).transpose()?;
    let min_count = options.get_integer("at_least", 0..=IDS_PER_STAGE.into())?;
    let request = PlacementRequest {
        min_count: min_count.map_or(items.len(), |min_count| items.len().min(min_count as usize)),
        items,
        level: zone.map_or(level, |zone| map.zones[zone].level),
        area: area.as_deref(),
        zone,
        preference: preference.as_deref(),
        // The spacing is in half steps.
        spacing: (2.0 * options.get_number("spacing", 0.0..=MAX_COORDINATE)?.unwrap_or(0.0)).ceil() as u32,
        walk,
        rotation: get_rotation_option(&options, map.size.topology)?,
        adds_start: options.get_flag("start", false)?,
        ignores_symmetry: !options.get_flag("copies", true)?,
        allows_unreachable: options.get_flag("anywhere", false)?,
    };
    create_handle_list(lua, map.place_objects(&request, &mut *session.random()?)?)
}

fn get_rotation_option(options: &Options, topology: Topology) -> Result<Option<usize>> {
    Ok(options.get_integer("rotation", 0..=topology.rotation_count() as i64 - 1)?.map(|steps| steps as usize))
}

/// Draws `count` of `items` with replacement.
fn sample_items<'a>(session: &Session, items: &[PlacementItem<'a>], count: usize) -> Result<Vec<PlacementItem<'a>>> {
    if items.is_empty() && count > 0 {
        return Err(Diagnostic::new(format!("`count` is {count}, but the list of objects is empty")).into());
    }
    let mut random = session.random()?;
    let draw_item = |_| {
        crate::budget::check_interrupt();
        let item = &items[random.next_below(items.len())];
        crate::budget::charge_record(|| item.estimate_bytes());
        item.clone()
    };
    Ok((0..count).map(draw_item).collect())
}

/// Converts the first argument of `map:place`. An item is a type name, or a table with the name and item options.
struct ItemConverter<'a, 'c> {
    lua: &'a Lua,
    session: &'a Session,
    catalogue: &'c Catalogue,
    /// The options of the call, which apply to every item.
    call_options: &'a Options<'a>,
}

impl<'a, 'c> ItemConverter<'a, 'c> {
    /// Converts a list of items, or a single item.
    fn convert_list(&self, value: &Value) -> Result<Vec<PlacementItem<'c>>> {
        let is_absent = |table: &Table, key: &str| table.raw_get::<Value>(key).is_ok_and(|value| value.is_nil());
        match value {
            Value::Table(list) if ["guarded", "with", "data"].into_iter().all(|key| is_absent(list, key)) => {
                iter_sequence(list).map(|item| self.convert_item(&item?)).collect()
            }
            _ => Ok(vec![self.convert_item(value)?]),
        }
    }

    fn convert_item(&self, value: &Value) -> Result<PlacementItem<'c>> {
        let (object_type, item_options) = self.split_item(value, &[Options::FIRST_ITEM, "guarded", "with", "data"])?;
        let mut data = self.get_properties(self.call_options)?;
        data.extend(self.get_properties(&item_options)?);
        let companions: Vec<_> = match item_options.get::<Table>("with")? {
            Some(list) => iter_sequence(&list).map(|value| self.convert_companion(&value?)).collect::<Result<_>>()?,
            None => Vec::new(),
        };
        if companions.len() > MAX_COMPANIONS {
            let message = format!("`with` must have at most {MAX_COMPANIONS} items, not {}", companions.len());
            return Err(Diagnostic::new(message).into());
        }
        let guard_policy =
            if companions.is_empty() { self.get_guard_policy(&item_options)? } else { GuardPolicy::Required };
        Ok(PlacementItem { object_type, data, guard_policy, companions })
    }

    fn get_guard_policy(&self, item_options: &Options) -> Result<GuardPolicy> {
        let options = if item_options.get_value("guarded").is_some() { item_options } else { self.call_options };
        Ok(match options.get_boolean("guarded")? {
            Some(true) => GuardPolicy::Required,
            None if !self.call_options.get_flag("start", false)? => GuardPolicy::Optional,
            _ => GuardPolicy::Never,
        })
    }

    fn convert_companion(&self, value: &Value) -> Result<(&'c ObjectType, Data)> {
        let (object_type, item_options) = self.split_item(value, &[Options::FIRST_ITEM, "data"])?;
        if !object_type.footprint.blocks.is_empty() || object_type.footprint.entrance.is_none() {
            let message = format!("`with` takes visitable objects that occupy one cell, not `{}`", object_type.name);
            return Err(Diagnostic::new(message).into());
        }
        Ok((object_type, self.get_properties(&item_options)?))
    }

    /// Returns the type and the options of an item.
    fn split_item(&self, item: &Value, option_names: &[&'static str]) -> Result<(&'c ObjectType, Options<'a>)> {
        let options = Options::new(self.lua, if item.is_table() { item } else { &Value::Nil }, option_names)?;
        let name = options.get_value(Options::FIRST_ITEM).unwrap_or(item).as_string();
        let name = name.ok_or_else(|| type_error("the name of an object", item))?;
        Ok((self.catalogue.get_object_type(&name.to_string_lossy())?, options))
    }

    fn get_properties(&self, options: &Options) -> Result<Data> {
        json::to_properties(self.session, options.get_value("data"), Object::FIELDS)
    }
}

/// Places an object and its symmetric copies without a search, and returns the original.
fn put_object(
    lua: &Lua,
    session: &Session,
    (Level(level), type_name, at, options): (Level, Name, Value, Value),
) -> Result<ObjectHandle> {
    let cell = if at.is_userdata() { to_level_cell(session, &at, level)?.cell } else { lua.unpack::<Cell>(at)? };
    let options = Options::new(lua, &options, &["rotation", "blocks", "entrance", "copies", "data"])?;
    let blocks = options.get_value("blocks").map(|cells| to_region(session, cells, ObjectCells::Footprint));
    let blocks = blocks.transpose()?;
    let data = json::to_properties(session, options.get_value("data"), Object::FIELDS)?;
    let mut map = session.map_mut()?;
    let object_type = map.catalogue.get_object_type(&type_name)?;
    let rotation = get_rotation_option(&options, map.size.topology)?.unwrap_or(0);
    let mut object = object_type.instantiate(level, cell, Transform::new(map.size.topology, rotation, false));
    object.data.extend(data);
    object.entrance = options.get("entrance")?.or(object.entrance);
    if let Some(blocks) = blocks {
        object.blocks = blocks.cells().filter(|&cell| Some(cell) != object.entrance).collect();
    }
    let group = get_copies_option(&options, &map)?;
    Ok(ObjectHandle(claim_or_put(&mut map, object, group)?))
}

/// Returns the id of the pinned object that replaces `object`, or else adds `object` and its images under `group`.
fn claim_or_put(map: &mut Map, object: Object, group: SymmetryGroup) -> Result<u32> {
    Ok(map.claim_pin_at(&object).map_or_else(|| map.put_with_copies(object, group), Ok)?)
}

/// Puts an object of one of `types` on each of `cells`, in row-major order.
fn put_objects(
    lua: &Lua,
    session: &Session,
    (Level(level), types, cells, options): (Level, Value, Value, Value),
) -> Result<()> {
    let catalogue = session.map()?.catalogue.clone();
    let to_type = |name: Value| Ok(catalogue.get_object_type(&lua.unpack::<Name>(name)?)?);
    let object_types: Vec<&ObjectType> = match &types {
        Value::Table(list) => iter_sequence(list).map(|name| to_type(name?)).collect::<Result<_>>()?,
        _ => vec![to_type(types.clone())?],
    };
    if object_types.is_empty() {
        return Err(Diagnostic::new("`types` must have at least one name").into());
    }
    let cells = to_region(session, &cells, ObjectCells::Entrance)?;
    let options = Options::new(lua, &options, &["copies", "data"])?;
    let data = json::to_properties(session, options.get_value("data"), Object::FIELDS)?;
    let mut map = session.map_mut()?;
    let mut random = session.random()?;
    let size = map.size;
    let group = get_copies_option(&options, &map)?;
    let is_copy = |cell: Cell| {
        group.iter_images(size, cell).any(|image| (image.y, image.x) < (cell.y, cell.x) && cells.contains(image))
    };
    for cell in cells.cells().filter(|&cell| !is_copy(cell)) {
        let object_type = object_types[if types.is_table() { random.next_below(object_types.len()) } else { 0 }];
        let mut object = object_type.instantiate(level, cell, Transform::default());
        object.data.extend(data.clone());
        claim_or_put(&mut map, object, group)?;
    }
    Ok(())
}

/// Places one guard at `target`, which is an object or the id of a link.
fn place_guard(lua: &Lua, session: &Session, (target, type_name, data): (Value, Name, Value)) -> Result<ObjectHandle> {
    let mut data = json::to_properties(session, (!data.is_nil()).then_some(&data), Object::FIELDS)?;
    let mut map = session.map_mut()?;
    let catalogue = map.catalogue.clone();
    let object_type = catalogue.get_object_type(&type_name)?;
    catalogue.initialize_guard_strength(&type_name, &mut data);
    if target.is_userdata() {
        return Ok(ObjectHandle(map.guard_object(lua.unpack::<ObjectRef>(target)?.0, object_type, data)?));
    }
    let link_index = to_integer(&target, "link", 1..=map.links.len() as i64)? as usize - 1;
    Ok(ObjectHandle(map.guard_link(link_index, object_type, data)?))
}

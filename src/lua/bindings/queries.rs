//! The map's methods that find objects.

use super::object::create_column;
use super::properties::flush_objects;
use super::zones::get_zone_option;
use crate::diagnostic::Diagnostic;
use crate::grid::Mask;
use crate::lua::convert::{Class, Level, Name, ObjectHandle, Options, create_handle_list, get_mask_option, to_integer};
use crate::lua::sandbox::session::Session;
use crate::map::Object;
use mlua::{Lua, Result, Table, Value, Variadic};
use std::collections::BTreeSet;

pub fn bind(class: &Class) -> Result<()> {
    class.add_function("object", |_, session, (_, id): (Level, Value)| {
        let id = to_integer(&id, "id", 0..=u32::MAX.into())? as u32;
        Ok(session.map()?.get_object(id).map(|object| ObjectHandle(object.id)))
    })?;
    class.add_function("objects", |lua, session, (_, filter): (Level, Value)| {
        create_handle_list(lua, find_object_ids(lua, session, &filter)?)
    })?;
    class.add_function("find_object_cells", |lua, session, (Level(level), filter): (Level, Value)| {
        let ids = find_object_ids(lua, session, &filter)?;
        let map = session.map()?;
        let objects = ids.into_iter().filter_map(|id| map.get_object(id)).filter(|object| object.level == level);
        Ok(Mask::from_cells(map.size, Vec::from_iter(objects.flat_map(Object::cells))))
    })?;
    class.add_function("columns", |lua, session, (_, filter, keys): (Level, Value, Variadic<Name>)| {
        flush_objects(lua)?;
        let ids = find_object_ids(lua, session, &filter)?;
        let map = session.map()?;
        let objects: Vec<&Object> = ids.into_iter().filter_map(|id| map.get_object(id)).collect();
        keys.iter().map(|key| create_column(lua, &map, &objects, key)).collect::<Result<Variadic<Table>>>()
    })
}

/// Returns the ids of the objects that match `filter`, in ascending order.
fn find_object_ids(lua: &Lua, session: &Session, filter: &Value) -> Result<Vec<u32>> {
    const FIELDS: &[&str] =
        &["kind", "type", "zone", "level", "stage", "on", "guarded", "visitable", "portal", "copies"];
    let filter = Options::new(lua, filter, FIELDS)?;
    let map = session.map()?;
    let kind = filter.get::<Name>("kind")?;
    let type_name = filter.get::<Name>("type")?;
    let stage = filter.get::<Name>("stage")?;
    let zone_index = get_zone_option(&filter, &map)?;
    let area = get_mask_option(&filter, "on", map.size)?;
    let level = filter.get_integer("level", 0..=map.levels().len() as i64 - 1)?;
    let is_guarded = filter.get_boolean("guarded")?;
    let is_visitable = filter.get_boolean("visitable")?;
    let is_portal = filter.get_boolean("portal")?;
    let includes_copies = filter.get_flag("copies", true)?;
    let matches_filter = |object: &&Object| {
        zone_index.is_none_or(|zone_index| object.zone == Some(zone_index + 1))
            && kind.as_deref().is_none_or(|kind| *object.kind == *kind)
            && type_name.as_deref().is_none_or(|type_name| *object.name == *type_name)
            && stage.as_deref().is_none_or(|stage| object.generated.as_deref() == Some(stage))
            && level.is_none_or(|level| object.level == level as usize)
            && area.as_ref().is_none_or(|area| area.contains(object.cell()))
            && is_guarded.is_none_or(|expected| expected == (object.post.is_some() || object.guard.is_some()))
            && is_visitable.is_none_or(|expected| expected == object.entrance.is_some())
            && is_portal.is_none_or(|expected| expected == object.leads_to.is_some())
            && (includes_copies || map.is_first_copy(object))
    };
    let mut ids: Vec<u32> = map.objects().iter().filter(matches_filter).map(|object| object.id).collect();
    // Without these checks, a misspelt name would silently match nothing.
    if ids.is_empty() {
        let types = map.catalogue.object_types().iter();
        let objects = map.objects().iter();
        let type_names = types.clone().map(|entry| &*entry.name).chain(objects.clone().map(|object| &*object.name));
        check_name_exists("object", type_name, type_names)?;
        check_name_exists("kind", kind, types.map(|entry| &*entry.kind).chain(objects.map(|object| &*object.kind)))?;
        check_name_exists("stage", stage, map.stages.iter().map(|stage| &**stage))?;
    }
    ids.sort_unstable();
    Ok(ids)
}

fn check_name_exists<'a>(
    category: &str,
    name: Option<Name>,
    valid_names: impl Iterator<Item = &'a str> + Clone,
) -> Result<()> {
    match name {
        Some(Name(name)) if !valid_names.clone().any(|valid_name| valid_name == name) => {
            Err(Diagnostic::unknown_name(category, &name, BTreeSet::from_iter(valid_names)).into())
        }
        _ => Ok(()),
    }
}

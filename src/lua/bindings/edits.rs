//! Removing and moving objects, and applying the author's edits.

use crate::grid::{Cell, Transform};
use crate::lua::convert::{Class, Level, ObjectRef, create_handle_list, iter_sequence, json};
use crate::map::{LevelCell, Map, Object, ObjectEdit};
use mlua::{Result, Table};
use serde_json::json;

pub fn bind(core: &Class) -> Result<()> {
    core.add_function("remove_objects", |lua, session, (objects, include_copies): (Table, bool)| {
        let mut map = session.map_mut()?;
        let mut ids = Vec::new();
        for value in iter_sequence(&objects) {
            // A list may still contain an object that an earlier call removed as a copy or a guard.
            if let Some(object) = map.get_object(lua.unpack::<ObjectRef>(value?)?.0) {
                ids.extend(list_targets(&map, object, include_copies).iter().map(|target| target.id));
            }
        }
        let previous_count = map.objects().len();
        map.remove_objects(&ids);
        Ok(previous_count - map.objects().len())
    })?;
    core.add_function("move_object", |_, session, (handle, cell, include_copies): (ObjectRef, Cell, bool)| {
        let mut map = session.map_mut()?;
        let object = handle.resolve(&map)?;
        let size = map.size;
        let get_offset = |target: &Object| {
            let mut transforms = map.symmetry.group().transforms().iter().copied();
            let is_image = |&transform: &Transform| {
                let image = object.transformed(size, transform);
                image.at == target.at || image.covers_same_cells(target)
            };
            let transform = transforms.find(is_image)?;
            let [from, to] = [object.at, cell].map(|anchor| size.transform_cell(anchor, transform));
            Some((target.id, size.topology.translate_cell(target.at, from, to) - target.at))
        };
        let moves: Vec<_> = list_targets(&map, object, include_copies).into_iter().filter_map(get_offset).collect();
        for (id, offset) in moves {
            map.relocate_object(id, offset)?;
        }
        Ok(())
    })?;
    core.add_function("list_guard_targets", |lua, session, handle: ObjectRef| {
        let map = session.map()?;
        create_handle_list(lua, map.list_guard_targets(handle.resolve(&map)?))
    })?;

    core.add_function("substitute_pins", |_, session, ()| {
        session.map_mut()?.substitute_pins();
        Ok(())
    })?;
    core.add_function("apply_edits", |lua, session, ()| {
        let unmatched = session.map_mut()?.apply_edits(session.get_base()?)?;
        Ok((unmatched.authored_count, json::serialize_to_lua(lua, &unmatched.deletions)?))
    })?;
    core.add_function("has_base_geometry", |_, session, ()| {
        Ok(session.map()?.has_same_geometry(&session.get_base()?.edited))
    })?;
    core.add_function("find_painted_cells", |_, session, Level(level)| {
        let map = session.map()?;
        let strokes = map.authored_strokes().iter().filter(|stroke| stroke.level == level);
        Ok(strokes.map(|stroke| stroke.cells.clone()).reduce(|cells, other| &cells | &other))
    })?;
    core.add_function("list_edits", |lua, session, ()| {
        let map = session.map()?;
        let describe_edit = |edit: &ObjectEdit| {
            let from = edit.origin.as_ref().map(|origin| origin.level_cell());
            let to = map.get_object(edit.id).filter(|_| !edit.deleted).map(Object::level_cell);
            let encode_location = |LevelCell { cell, level }| json!({ "at": cell, "level": level });
            let locations: Vec<_> = from.into_iter().chain(to).map(encode_location).collect();
            json!({ "locations": locations, "moved": from != to })
        };
        let terrain_edits = map.edits().terrain.iter().map(|_| json!({ "locations": [], "moved": true }));
        json::to_lua(lua, &map.edits().objects.iter().map(describe_edit).chain(terrain_edits).collect())
    })
}

/// Returns `object`, or all its copies if `include_copies` is set, without the authored ones.
fn list_targets<'a>(map: &'a Map, object: &'a Object, include_copies: bool) -> Vec<&'a Object> {
    let mut targets = if include_copies { map.list_copies(object).collect() } else { vec![object] };
    targets.retain(|target| target.generated.is_some());
    targets
}

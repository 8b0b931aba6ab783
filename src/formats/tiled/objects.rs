//! The objects of a Tiled map: the map's objects, and points for its starts, zones and links.

use super::art::{Appearance, Art, choose_object_tile};
use super::atlas::Atlas;
use super::gid::Gid;
use super::projection::{PixelRect, Projection};
use super::properties::{OBJECT_ATTRIBUTES, create_properties};
use super::{into_data, to_data};
use crate::grid::Cell;
use crate::map::{Data, Map, Object};
use serde::Deserialize;
use serde_json::{Value, json};

/// The fields of an object that hold the id of another object.
const REFERENCE_FIELDS: [&str; 4] = ["guard", "key", "leads_to", "copy_of"];

/// Returns the fields of an object with its anchor at `position`.
fn create_element(id: u64, name: &str, kind: &str, position: [f64; 2], size: [f64; 2]) -> Data {
    let [x, y] = position.map(|coordinate| coordinate.round() as i64);
    let [width, height] = size.map(|side| side.round() as i64);
    into_data(json!({
        "id": id, "name": name, "type": kind, "x": x, "y": y, "width": width, "height": height,
        "rotation": 0, "visible": true,
    }))
}

fn create_object_properties(map: &Map, object: &Object) -> Vec<Value> {
    let mut data = to_data(object);
    data.retain(|key, _| {
        !["id", "kind", "type", "level"].contains(&key.as_str()) && (key != "blocks" || !object.blocks.is_empty())
    });
    let find_target = |id: &Value| map.get_object(u32::deserialize(id).ok()?);
    for key in REFERENCE_FIELDS {
        if let Some(target) = data.get(key).and_then(find_target).filter(|target| target.level != object.level) {
            data.insert(format!("{key}.level"), json!(target.level));
        }
    }
    let mut properties = create_properties(data, OBJECT_ATTRIBUTES);
    for property in &mut properties {
        if REFERENCE_FIELDS.iter().any(|&key| property["name"] == key)
            && find_target(&property["value"]).is_some_and(|target| target.level == object.level)
        {
            property["type"] = json!("object");
        }
    }
    properties
}

/// Returns the anchor of a tile object of `size` that stands on `bounds`. `anchor` is in fractions of `size`.
fn locate_sprite(projection: Projection, bounds: PixelRect, size: [f64; 2], anchor: [f64; 2]) -> [f64; 2] {
    let dx = (anchor[0] - 0.5) * size[0];
    let dy = (anchor[1] - 1.0) * size[1];
    if projection.is_isometric {
        let [x, y] = bounds.get_point([1.0, 1.0]);
        let dx = dx * f64::from(projection.cell_size[1]) / f64::from(projection.cell_size[0]);
        return [x + dy + dx, y + dy - dx];
    }
    let [x, y] = bounds.get_point([0.5, 1.0]);
    [x + dx, y + dy]
}

/// Returns a tile object for `object`, or a rectangle if `art` hides it or draws it in a tile layer.
pub fn create_object(
    atlas: &Atlas,
    projection: Projection,
    art: Option<(&Art, Option<&Appearance>)>,
    object: &Object,
) -> Data {
    let mut bounds = projection.compute_bounds(object.cells());
    let offset = object.data.get("offset").and_then(|offset| <[f64; 2]>::deserialize(offset).ok()).unwrap_or_default();
    bounds.corner = [0, 1].map(|axis| bounds.corner[axis] + offset[axis] * projection.get_cell_extent()[axis]);
    let create_sprite = |gid: Gid, size: [f64; 2], anchor: [f64; 2]| {
        let position = locate_sprite(projection, bounds, size, anchor);
        let mut element = create_element(object.id.into(), &object.name, &object.kind, position, size);
        element.insert("gid".into(), gid.into());
        element
    };
    let mut element = match art {
        Some((art, Some(Appearance::Sprite { choices, is_stretched }))) => {
            let gid = choose_object_tile(choices, art.seed, object);
            let (tileset, region) = art.find_tile(gid).expect("a sprite has at least one tile");
            let size = if *is_stretched { bounds.size } else { region.size.map(f64::from) };
            create_sprite(gid, size, tileset.fields.get_object_anchor(projection.is_isometric))
        }
        Some((_, Some(_))) => create_element(object.id.into(), &object.name, &object.kind, bounds.corner, bounds.size),
        _ => create_sprite(atlas.get_icon_gid(object), bounds.size, [0.5 * f64::from(projection.is_isometric), 1.0]),
    };
    element.insert("properties".into(), create_object_properties(atlas.map, object).into());
    element
}

/// Returns a point for each start, for the centre of each zone and for the passage of each link on `level`.
pub fn create_points(map: &Map, projection: Projection, level: usize, first_id: u64) -> Vec<Data> {
    let mut points = Vec::new();
    let mut add_point = |name: &str, kind: &str, cell: Cell, data: Data| {
        let position = projection.compute_bounds([cell].into_iter()).get_point([0.5, 0.5]);
        let mut element = create_element(first_id + points.len() as u64, name, kind, position, [0.0; 2]);
        element.extend(to_data(json!({ "point": true, "properties": create_properties(data, OBJECT_ATTRIBUTES) })));
        points.push(element);
    };
    for start in map.starts.iter().filter(|start| start.level == level) {
        add_point(&format!("player {}", start.player), "start", start.at, to_data(start));
    }
    for zone in map.zones.iter().filter(|zone| zone.level == level) {
        if let Some(cell) = zone.area.find_central_cell() {
            add_point(&zone.name, "zone", cell, to_data(zone));
        }
    }
    for link in map.links.iter().filter(|link| link.level == level) {
        if let Some(cell) = link.at {
            add_point(&format!("{}-{}", link.a, link.b), "link", cell, to_data(link));
        }
    }
    points
}

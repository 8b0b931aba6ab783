//! Converts the fields of records to Tiled's custom properties, under names that importers accept.

use crate::grid::Cell;
use crate::map::Data;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// The fields of a record that hold a cell.
const CELL_FIELDS: [&str; 3] = ["at", "entrance", "post"];
const RESERVED_PREFIX: &str = "rmg_";

/// The names that PyTMX rejects as properties of an object, because they are its own attributes.
pub const OBJECT_ATTRIBUTES: &str = "closed gid height id image name parent properties rotation template type visible \
                                     width x y class points as_points custom_types";
pub const MAP_ATTRIBUTES: &str = "filename height images infinite layers objects orientation properties tileheight \
                                  tilesets tilewidth version width class background_color renderorder";
/// PyTMX stores these among a tile's properties.
pub const TILE_ATTRIBUTES: &str = "class colliders frames height id probability source trans type width";

/// Returns the property `name` with the Tiled type that fits `value`. A list becomes JSON text.
pub fn create_property(name: &str, value: Value) -> Value {
    let (kind, value) = match value {
        Value::Bool(_) => ("bool", value),
        Value::Number(_) => (if i32::deserialize(&value).is_ok() { "int" } else { "float" }, value),
        Value::Object(_) => ("class", value),
        Value::String(_) => ("string", value),
        Value::Array(_) | Value::Null => ("string", json!(value.to_string())),
    };
    json!({ "name": name, "type": kind, "value": value })
}

/// Returns `key` as an identifier, which Godot requires, that is not among the space-separated `reserved_names`.
fn to_property_name(key: &str, reserved_names: &str) -> String {
    let name = key.replace(|character: char| !character.is_alphanumeric(), "_");
    let is_reserved = reserved_names.contains(&name) && reserved_names.split(' ').any(|reserved| reserved == name);
    let has_valid_start = name.starts_with(|character: char| !character.is_numeric()) && !name.starts_with("__");
    if has_valid_start && !is_reserved { name } else { format!("{RESERVED_PREFIX}{name}") }
}

/// Converts `data` to a list of properties. A cell becomes two numbers, such as `at_x` and `at_y`. Other lists and
/// tables become JSON text. A renamed property gets a trailing `_` while its name is in use.
pub fn create_properties(data: Data, reserved_names: &str) -> Vec<Value> {
    let mut entries = Vec::new();
    for (key, value) in data {
        match Cell::deserialize(&value) {
            Ok(cell) if CELL_FIELDS.contains(&key.as_str()) => {
                entries.extend([(format!("{key}.x"), json!(cell.x)), (format!("{key}.y"), json!(cell.y))]);
            }
            _ if value.is_null() => {}
            _ if value.is_object() => entries.push((key, json!(value.to_string()))),
            _ => entries.push((key, value)),
        }
    }
    let mut used_names: BTreeSet<String> = entries.iter().map(|(key, _)| key.clone()).collect();
    let convert_entry = |(key, value): (String, Value)| {
        let mut name = to_property_name(&key, reserved_names);
        if name != key {
            while !used_names.insert(name.clone()) {
                name.push('_');
            }
        }
        create_property(&name, value)
    };
    entries.into_iter().map(convert_entry).collect()
}

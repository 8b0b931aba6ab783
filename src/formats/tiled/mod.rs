//! Maps for the Tiled editor: one document, written as TMX or as JSON, with placeholder tiles or a modder's tilesets.

mod art;
mod atlas;
mod document;
mod drawing;
mod gid;
mod objects;
mod projection;
mod properties;
mod tile_ids;
mod tileset;
mod tmx;
mod wang;
mod xml_schema;

pub use art::{Art, Mapping};
pub use document::{Export, ExportOptions, Format};
pub use drawing::read_drawing;

/// The side of a placeholder tile, in pixels.
const TILE_SIZE: usize = 32;

/// Returns the fields of `record`, which must serialize to a JSON object.
fn to_data(record: impl serde::Serialize) -> crate::map::Data {
    into_data(serde_json::to_value(record).unwrap_or_default())
}

/// Like `to_data`, but does not copy `value`.
fn into_data(value: serde_json::Value) -> crate::map::Data {
    if let serde_json::Value::Object(data) = value { data } else { Default::default() }
}

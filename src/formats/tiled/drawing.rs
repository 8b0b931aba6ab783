//! Reads the tiles and objects of a Tiled map, in TMX or JSON, as the drawing of a prefab.

use super::projection::parse_object_alignment;
use crate::diagnostic::{Diagnostic, Result};
use crate::map::stamps::ImportedItem;
use base64::Engine;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::io::Read;
use std::rc::Rc;

/// The bits of a global tile id that are not flags.
const TILE_ID_MASK: u32 = 0x0fff_ffff;
/// The limit on the cells of all layers.
const MAX_CELLS: usize = 1 << 22;
const MAX_GROUP_DEPTH: usize = 32;
/// The XML attributes that are numbers in JSON.
const NUMERIC_ATTRIBUTES: [&str; 12] =
    ["firstgid", "gid", "height", "id", "offsetx", "offsety", "rotation", "tileheight", "tilewidth", "width", "x", "y"];

#[derive(Deserialize)]
struct TiledMap {
    orientation: String,
    tilewidth: f64,
    tileheight: f64,
    #[serde(default)]
    tilesets: Vec<TiledTileset>,
    #[serde(default)]
    layers: Vec<Layer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TiledTileset {
    firstgid: u32,
    source: Option<String>,
    objectalignment: String,
    tiles: Vec<Element>,
}

/// A tile of a tileset, or an object.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Element {
    id: u32,
    name: String,
    class: String,
    r#type: String,
    gid: u32,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    rotation: f64,
    template: Option<String>,
    visible: Option<bool>,
}

/// A layer of any kind, or a chunk of an infinite layer.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Layer {
    name: String,
    visible: Option<bool>,
    x: i32,
    y: i32,
    offsetx: f64,
    offsety: f64,
    width: u32,
    height: u32,
    encoding: String,
    compression: String,
    data: Option<LayerData>,
    chunks: Vec<Layer>,
    objects: Vec<Element>,
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum LayerData {
    Ids(Vec<u32>),
    Text(String),
}

/// Converts an XML element to the structure of Tiled's JSON format.
fn convert_element(node: roxmltree::Node, depth: usize) -> Result<Map<String, Value>> {
    if depth > MAX_GROUP_DEPTH {
        return Err(Diagnostic::new(format!("elements are nested more than {MAX_GROUP_DEPTH} deep")));
    }
    let convert_attribute = |name: &str, text: &str| match name {
        "visible" => json!(text != "0"),
        _ if NUMERIC_ATTRIBUTES.contains(&name) => text.parse().map_or(json!(text), Value::Number),
        _ => json!(text),
    };
    let mut fields: Map<String, Value> = node
        .attributes()
        .map(|attribute| (attribute.name().into(), convert_attribute(attribute.name(), attribute.value())))
        .collect();
    let is_data = matches!(node.tag_name().name(), "data" | "chunk");
    if is_data && let Some(text) = node.text().filter(|text| !text.trim().is_empty()) {
        fields.insert("data".into(), json!(text));
    }
    for child in node.children().filter(roxmltree::Node::is_element) {
        crate::budget::check_interrupt();
        let mut child_fields = convert_element(child, depth + 1)?;
        let (key, item) = match child.tag_name().name() {
            "data" => {
                fields.append(&mut child_fields);
                continue;
            }
            "tile" if is_data => ("data", child_fields.remove("gid").unwrap_or(json!(0))),
            "tile" => ("tiles", child_fields.into()),
            "tileset" => ("tilesets", child_fields.into()),
            "chunk" => ("chunks", child_fields.into()),
            "object" => ("objects", child_fields.into()),
            "layer" | "objectgroup" | "group" => ("layers", child_fields.into()),
            _ => continue,
        };
        if let Value::Array(items) = fields.entry(key).or_insert(json!([])) {
            items.push(item);
        }
    }
    Ok(fields)
}

fn parse_document<T: serde::de::DeserializeOwned>(path: &str, text: &str) -> Result<T> {
    let create_error =
        |error: &dyn std::fmt::Display| Diagnostic::new(format!("{path} is not a valid Tiled file: {error}"));
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let result = if text.starts_with('<') {
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = roxmltree::Document::parse_with_options(text, options).map_err(|error| create_error(&error))?;
        serde_json::from_value(convert_element(document.root_element(), 0)?.into())
    } else {
        serde_json::from_str(text)
    };
    result.map_err(|error| create_error(&error))
}

/// Returns the global tile ids of `chunk`, which is `layer` or a part of it.
fn decode_tile_ids(layer: &Layer, chunk: &Layer, data: &LayerData) -> std::result::Result<Vec<u32>, String> {
    let cell_count = chunk.width as usize * chunk.height as usize;
    let ids = match data {
        LayerData::Ids(ids) => ids.clone(),
        LayerData::Text(text) if layer.encoding == "csv" => text
            .split(',')
            .map(|id| id.trim().parse::<u32>())
            .collect::<std::result::Result<_, _>>()
            .map_err(|error| error.to_string())?,
        LayerData::Text(text) => {
            let bytes = base64::prelude::BASE64_STANDARD.decode(text.trim()).map_err(|error| error.to_string())?;
            let reader: Box<dyn Read> = match layer.compression.as_str() {
                "" => Box::new(&bytes[..]),
                "zlib" => Box::new(flate2::read::ZlibDecoder::new(&bytes[..])),
                "gzip" => Box::new(flate2::read::GzDecoder::new(&bytes[..])),
                other => {
                    return Err(format!("`{other}` compression is not supported; save the map as CSV, zlib or gzip"));
                }
            };
            let mut decoded = Vec::new();
            reader.take(4 * (cell_count as u64 + 1)).read_to_end(&mut decoded).map_err(|error| error.to_string())?;
            decoded.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
        }
    };
    if ids.len() != cell_count {
        return Err(format!("its data does not have {} x {} tiles", chunk.width, chunk.height));
    }
    Ok(ids)
}

impl Element {
    fn list_names(&self) -> impl Iterator<Item = String> {
        [&self.name, &self.class, &self.r#type].into_iter().filter(|name| !name.is_empty()).cloned()
    }
}

struct ItemCollector {
    cell_size: [f64; 2],
    names_by_tile_id: BTreeMap<u32, Rc<[String]>>,
    /// The anchor of each tileset's tile objects, by its first global tile id.
    anchors_by_first_id: BTreeMap<u32, [f64; 2]>,
    cell_count: usize,
    items: Vec<ImportedItem>,
}

impl ItemCollector {
    fn get_tile_names(&self, tile_id: u32) -> Rc<[String]> {
        self.names_by_tile_id.get(&(tile_id & TILE_ID_MASK)).cloned().unwrap_or_default()
    }

    /// `group_offset` is the sum of the enclosing groups' offsets, in cells.
    fn add_layers(&mut self, layers: &[Layer], group_offset: [f64; 2]) -> Result<()> {
        for layer in layers.iter().filter(|layer| layer.visible != Some(false)) {
            let create_error = |problem: String| Diagnostic::new(format!("layer `{}`: {problem}", layer.name));
            let offset_x = group_offset[0] + layer.offsetx / self.cell_size[0];
            let offset_y = group_offset[1] + layer.offsety / self.cell_size[1];
            for chunk in layer.chunks.iter().chain([layer]) {
                let Some(data) = &chunk.data else { continue };
                self.cell_count = self.cell_count.saturating_add(chunk.width as usize * chunk.height as usize);
                if self.cell_count > MAX_CELLS {
                    return Err(create_error(format!("the layers have more than {MAX_CELLS} cells in total")));
                }
                for (index, tile_id) in (0..)
                    .zip(decode_tile_ids(layer, chunk, data).map_err(create_error)?)
                    .filter(|&(_, tile_id)| tile_id != 0)
                {
                    let center = [
                        offset_x + f64::from(chunk.x) + f64::from(index % chunk.width) + 0.5,
                        offset_y + f64::from(chunk.y) + f64::from(index / chunk.width) + 0.5,
                    ];
                    self.items.push(ImportedItem { names: self.get_tile_names(tile_id), center, quarter_turns: 0 });
                }
            }
            for object in layer.objects.iter().filter(|object| object.visible != Some(false)) {
                // An instance omits the name, the tile and the size that it inherits.
                if let Some(template) = &object.template {
                    return Err(create_error(format!(
                        "object {} is an instance of the template {template}",
                        object.id
                    ))
                    .with_hint("select the object in Tiled, and choose Detach from its context menu"));
                }
                self.add_object(object, [offset_x, offset_y]);
            }
            self.add_layers(&layer.layers, [offset_x, offset_y])?;
        }
        Ok(())
    }

    fn add_object(&mut self, object: &Element, [offset_x, offset_y]: [f64; 2]) {
        let quarter_turns = (object.rotation / 90.0).round().rem_euclid(4.0) as usize;
        // An object rotates about its position, which is the anchor of a tile and the upper left corner of a shape.
        let tileset_anchor = self.anchors_by_first_id.range(..=object.gid & TILE_ID_MASK).next_back();
        let [anchor_x, anchor_y] = tileset_anchor.map_or([0.0; 2], |(_, anchor)| *anchor);
        let to_center = [(0.5 - anchor_x) * object.width, (0.5 - anchor_y) * object.height];
        let [dx, dy] = (0..quarter_turns).fold(to_center, |[x, y], _| [-y, x]);
        let names = object.list_names().chain(self.get_tile_names(object.gid).iter().cloned()).collect();
        let center = [offset_x + (object.x + dx) / self.cell_size[0], offset_y + (object.y + dy) / self.cell_size[1]];
        self.items.push(ImportedItem { names, center, quarter_turns });
    }
}

/// Returns `relative_path` resolved against the directory of `file_path`, without `.` and with `..` applied.
fn resolve_path(file_path: &str, relative_path: &str) -> String {
    let mut components: Vec<&str> = file_path.split('/').collect();
    components.pop();
    for component in relative_path.split(['/', '\\']).filter(|&component| component != ".") {
        if component != ".." || components.pop_if(|last| *last != "..").is_none() {
            components.push(component);
        }
    }
    components.join("/")
}

/// Returns the tiles and objects of the visible layers of the map at `path`, from the bottom layer up. `read_file`
/// returns the text of the map and of its external tilesets.
pub fn read_drawing(path: &str, read_file: &dyn Fn(&str) -> Result<String>) -> Result<Vec<ImportedItem>> {
    let map: TiledMap = parse_document(path, &read_file(path)?)?;
    if map.orientation != "orthogonal" || !(map.tilewidth >= 1.0 && map.tileheight >= 1.0) {
        return Err(Diagnostic::new(format!("{path} must be an orthogonal map with a positive tile size")));
    }
    let mut names_by_tile_id = BTreeMap::new();
    let mut anchors_by_first_id = BTreeMap::new();
    for mut tileset in map.tilesets {
        let firstgid = tileset.firstgid;
        if let Some(source) = &tileset.source {
            let tileset_path = resolve_path(path, source);
            tileset = parse_document(&tileset_path, &read_file(&tileset_path)?)?;
        }
        // The id 0 means that an object has no tile.
        anchors_by_first_id.insert(firstgid.max(1), parse_object_alignment(&tileset.objectalignment, false));
        names_by_tile_id
            .extend(tileset.tiles.iter().map(|tile| (firstgid.saturating_add(tile.id), tile.list_names().collect())));
    }
    let mut collector = ItemCollector {
        cell_size: [map.tilewidth, map.tileheight],
        names_by_tile_id,
        anchors_by_first_id,
        cell_count: 0,
        items: Vec::new(),
    };
    collector.add_layers(&map.layers, [0.0; 2]).map_err(|error| error.with_context(path))?;
    Ok(collector.items)
}

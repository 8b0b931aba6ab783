//! The files of a Tiled export: one document for each level, in the structure of Tiled's JSON format, and the images.

use super::art::{Appearances, Art, TileLayer};
use super::atlas::{ATLAS_SUFFIX, Atlas};
use super::gid::{EMPTY, FLIP_MASK, Gid};
use super::objects::{create_object, create_points};
use super::projection::Projection;
use super::properties::{MAP_ATTRIBUTES, create_properties};
use super::{TILE_SIZE, to_data};
use crate::diagnostic::Result;
use crate::formats::picture::Icons;
use crate::grid::Mask;
use crate::map::{Data, Map, Object};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// The version of the file format, and the release of Tiled that introduced it.
const FORMAT_VERSION: &str = "1.8";
const TILED_VERSION: &str = "1.8.0";

#[derive(Clone, Copy)]
pub enum Format {
    Tmx,
    Tmj,
}

#[derive(Serialize)]
pub(super) struct Document<'a> {
    #[serde(flatten)]
    pub fields: Data,
    pub layers: Vec<Layer<'a>>,
}

#[derive(Serialize)]
pub(super) struct Layer<'a> {
    #[serde(flatten)]
    pub fields: Data,
    #[serde(flatten)]
    pub content: LayerContent<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type")]
pub(super) enum LayerContent<'a> {
    #[serde(rename = "tilelayer")]
    Tiles { width: i32, height: i32, data: Vec<Gid> },
    #[serde(rename = "objectgroup")]
    Objects { draworder: &'static str, objects: Elements<'a> },
}

/// A list whose items are created while it is written, because each takes several times the memory of its text.
pub(super) struct Elements<'a> {
    count: usize,
    create_element: Box<dyn Fn(usize) -> Data + 'a>,
}

impl Elements<'_> {
    pub fn iter(&self) -> impl Iterator<Item = Data> {
        (0..self.count).inspect(|_| crate::budget::check_interrupt()).map(&self.create_element)
    }
}

impl Serialize for Elements<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

pub struct ExportOptions<'a> {
    /// The name that precedes the suffix of each file.
    pub file_stem: &'a str,
    /// The custom properties of each level's map.
    pub properties: Data,
    /// For each level, the variations of the placeholder tiles by cell index.
    pub variations: Vec<BTreeMap<usize, u8>>,
    /// The explicit ids of placeholder tiles, by name.
    pub tile_ids: BTreeMap<String, usize>,
    pub art: Option<&'a Art>,
    /// The directory of the modder's tileset files, relative to the map. Without it, the tilesets are embedded.
    pub link_directory: Option<&'a str>,
    /// Whether each numeric layer becomes a property of its level's map.
    pub has_numeric_layers: bool,
}

/// Converts a map level by level.
pub struct Export<'a> {
    options: ExportOptions<'a>,
    atlas: Atlas<'a>,
    appearances: Option<Appearances<'a>>,
    projection: Projection,
    /// The modder's images that the levels refer to, by suffix, as the indices of the tileset and of the image.
    used_images: RefCell<BTreeMap<String, [usize; 2]>>,
    pub notes: Vec<String>,
}

/// Returns `path` as Tiled reads it. Without `./`, it would parse a relative path that contains a colon as a URL.
fn format_reference(path: String) -> String {
    if path.contains(':') && std::path::Path::new(&path).is_relative() { format!("./{path}") } else { path }
}

/// Returns the gids in `layers`, without their flips.
fn collect_gids(layers: &[Layer]) -> BTreeSet<Gid> {
    let mut gids = BTreeSet::new();
    for layer in layers {
        match &layer.content {
            LayerContent::Tiles { data, .. } => gids.extend(data.chunk_by(Gid::eq).map(|run| run[0] & !FLIP_MASK)),
            LayerContent::Objects { objects, .. } => {
                gids.extend(objects.iter().filter_map(|object| Gid::deserialize(object.get("gid")?).ok()));
            }
        }
    }
    gids
}

impl<'a> Export<'a> {
    pub fn new(map: &'a Map, mut options: ExportOptions<'a>) -> Result<Self> {
        let topology = map.size.topology;
        let placeholder_projection =
            Projection { topology, cell_size: [TILE_SIZE as u32; 2], hex_side_length: None, is_isometric: false };
        let appearances = options.art.map(|art| Appearances::new(art, map)).transpose()?;
        let mut notes = Vec::new();
        let atlas = match options.art.zip(appearances.as_ref()) {
            Some((art, appearances)) => {
                notes = appearances.list_notes(art);
                let objects = map.objects().iter().filter(|object| appearances.find_appearance(object).is_none());
                Atlas::from_objects(map, placeholder_projection, art.get_next_gid(), objects)
            }
            None => {
                let tile_ids = super::tile_ids::assign_tile_ids(&map.catalogue.tiles, &options.tile_ids, &mut notes)?;
                Atlas::new(map, placeholder_projection, tile_ids, std::mem::take(&mut options.variations))
            }
        };
        let layer_names = BTreeSet::from_iter((0..map.levels().len()).flat_map(|level| map.list_layer_names(level)));
        if !options.has_numeric_layers && !layer_names.is_empty() {
            notes.push(format!(
                "the numeric layers are omitted: {}; `--export-option numeric_layers=true` includes them, and \
                 `--export heightmap` writes one as an image",
                Vec::from_iter(layer_names).join(", ")
            ));
        }
        let projection = options.art.map_or(placeholder_projection, |art| art.get_projection(topology));
        Ok(Self { options, atlas, appearances, projection, used_images: RefCell::default(), notes })
    }

    /// Returns the modder's tilesets for a map with `layers`.
    fn list_art_tilesets(&self, layers: &[Layer]) -> Vec<Data> {
        let Some(art) = self.options.art else { return Vec::new() };
        let gids = collect_gids(layers);
        let mut tilesets = Vec::new();
        for (tileset_index, tileset) in art.tilesets.iter().enumerate() {
            if let Some(directory) = self.options.link_directory {
                let file_name = tileset.path.rsplit(std::path::is_separator).next().unwrap_or_default();
                let source = format_reference(format!("{}/{file_name}", directory.trim_end_matches(['/', '\\'])));
                tilesets.push(to_data(json!({ "firstgid": tileset.first_gid, "source": source })));
                continue;
            }
            let used_gids = gids.range(tileset.first_gid..tileset.first_gid + tileset.id_count);
            let name_image = |image_index: usize| {
                let image_number =
                    if tileset.images.len() > 1 { format!("-{}", image_index + 1) } else { String::new() };
                let suffix = format!("tileset{}{image_number}.png", tileset_index + 1);
                let path = format_reference(format!("{}.{suffix}", self.options.file_stem));
                self.used_images.borrow_mut().insert(suffix, [tileset_index, image_index]);
                path
            };
            let used_ids = used_gids.map(|gid| gid - tileset.first_gid).collect();
            tilesets.push(tileset.to_embedded(used_ids, name_image));
        }
        // A collection of images may have no tile in use.
        tilesets.retain(|tileset| tileset.get("tilecount") != Some(&json!(0)));
        tilesets
    }

    fn create_object_element(&self, object: &'a Object) -> Data {
        let art = self.options.art.zip(self.appearances.as_ref());
        let art = art.map(|(art, appearances)| (art, appearances.find_appearance(object)));
        create_object(&self.atlas, self.projection, art, object)
    }

    /// Returns a little less than the size of all levels' files, from a sample of the objects.
    pub fn estimate_min_bytes(&self, format: Format) -> usize {
        /// The terrain and the collision layer each have at least a digit and a comma.
        const BYTES_PER_CELL: usize = 4;
        const MAX_SAMPLE_COUNT: usize = 32;
        let map = self.atlas.map;
        let measure_object = |object| {
            let element = self.create_object_element(object);
            match format {
                Format::Tmx => super::tmx::encode_object(&element).len(),
                Format::Tmj => Value::Object(element).to_string().len(),
            }
        };
        let samples = map.objects().iter().step_by(map.objects().len() / MAX_SAMPLE_COUNT + 1);
        let mut lengths = Vec::from_iter(samples.map(measure_object));
        lengths.sort_unstable();
        // The lower quartile is not affected by a few huge objects.
        let object_bytes = lengths.get(lengths.len() / 4).map_or(0, |length| length * map.objects().len());
        BYTES_PER_CELL * map.size.area() * map.levels().len() + object_bytes
    }

    fn create_document(&self, level: usize, notes: &mut Vec<String>) -> Result<Document<'_>> {
        let map = self.atlas.map;
        let art = self.options.art.zip(self.appearances.as_ref());
        let mut tile_layers = match art {
            Some((art, appearances)) => art.fill_layers(appearances, level, notes)?,
            None => vec![TileLayer { name: "terrain".into(), gids: self.atlas.list_terrain_gids(level) }],
        };
        let level_state = &map.levels()[level];
        let mut collision_gids = vec![EMPTY; map.size.area()];
        let closed = &(&Mask::full(map.size) - &level_state.walkable) | &level_state.blocked;
        closed.write_value(map.size.rect(), &mut collision_gids, self.atlas.get_collision_gid());
        let visible_count = tile_layers.len();
        tile_layers.push(TileLayer { name: "collision".into(), gids: collision_gids });
        if art.is_some() && self.atlas.has_tiles() {
            tile_layers.push(TileLayer { name: "tile_data".into(), gids: self.atlas.list_terrain_gids(level) });
        }
        let hidden_indices = visible_count..tile_layers.len();

        let first_point_id = map.objects().iter().map(|object| u64::from(object.id)).max().unwrap_or(0) + 1;
        let points = create_points(map, self.projection, level, first_point_id);
        let next_object_id = first_point_id + points.len() as u64;
        let objects = Vec::from_iter(map.objects_by_id().into_iter().filter(|object| object.level == level));
        let objects = Elements {
            count: objects.len(),
            create_element: Box::new(move |index| self.create_object_element(objects[index])),
        };
        let points = Elements { count: points.len(), create_element: Box::new(move |index| points[index].clone()) };
        let object_layers = [("objects", objects), ("places", points)];

        let (width, height) = (map.size.width, map.size.height);
        let wrap_tiles = |layer: TileLayer| (layer.name, LayerContent::Tiles { width, height, data: layer.gids });
        let wrap_objects =
            |(name, objects): (&str, _)| (name.to_owned(), LayerContent::Objects { draworder: "topdown", objects });
        let create_layer = |(index, (name, content)): (usize, (String, _))| Layer {
            fields: to_data(json!({
                "id": index + 1, "name": name, "visible": !hidden_indices.contains(&index),
                "opacity": 1, "x": 0, "y": 0,
            })),
            content,
        };
        let contents = tile_layers.into_iter().map(wrap_tiles).chain(object_layers.map(wrap_objects));
        let layers: Vec<Layer> = contents.enumerate().map(create_layer).collect();

        let mut tilesets = self.list_art_tilesets(&layers);
        tilesets
            .extend(self.atlas.list_tilesets(&format_reference(format!("{}.{ATLAS_SUFFIX}", self.options.file_stem))));
        let mut properties = self.options.properties.clone();
        properties.insert("level".into(), level.into());
        if self.options.has_numeric_layers {
            properties.extend(map.list_layer_names(level).into_iter().filter_map(|name| {
                let values = serde_json::to_string(&*map.get_layer(level, name)?.values_in(map.size.rect())).ok()?;
                Some((format!("layer_{name}"), values.into()))
            }));
        }
        let mut fields = to_data(json!({
            "type": "map", "version": FORMAT_VERSION, "tiledversion": TILED_VERSION, "renderorder": "right-down",
            "infinite": false, "width": width, "height": height,
            "nextlayerid": layers.len() + 1, "nextobjectid": next_object_id,
            "properties": create_properties(properties, MAP_ATTRIBUTES),
        }));
        fields.insert("tilesets".into(), tilesets.into_iter().map(Value::Object).collect());
        fields.extend(self.projection.list_fields());
        Ok(Document { fields, layers })
    }

    /// Returns the file of `level`.
    pub fn encode_level(&mut self, level: usize, format: Format) -> Result<Vec<u8>> {
        let mut notes = std::mem::take(&mut self.notes);
        let bytes = match (self.create_document(level, &mut notes)?, format) {
            (document, Format::Tmx) => document.encode_tmx(),
            (document, Format::Tmj) => serde_json::to_vec(&document).expect("every key is a string"),
        };
        self.notes = notes;
        Ok(bytes)
    }

    /// Returns the suffix and the contents of each image that the encoded levels refer to.
    pub fn encode_images(&self, icons: &mut Icons) -> Result<Vec<(String, Vec<u8>)>> {
        let mut files = vec![(ATLAS_SUFFIX.to_owned(), self.atlas.encode_png(icons)?)];
        for (suffix, &[tileset_index, image_index]) in &*self.used_images.borrow() {
            let art = self.options.art.expect("only a modder's tileset uses images");
            let image = &art.tilesets[tileset_index].images[image_index];
            // Decoding detects a truncated file.
            image.get_pixels()?;
            files.push((suffix.clone(), image.bytes.clone()));
        }
        Ok(files)
    }
}

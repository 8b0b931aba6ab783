//! The placeholder tileset: the catalogue's tiles, their variations, and each distinct icon of an object.

use super::gid::{EMPTY, Gid};
use super::projection::Projection;
use super::properties::{TILE_ATTRIBUTES, create_properties};
use super::tile_ids::COLLISION_ID;
use super::{TILE_SIZE, to_data};
use crate::diagnostic::Result;
use crate::formats::picture::{Icons, Symbol, Tint};
use crate::formats::png_file::encode_png;
use crate::grid::Rect;
use crate::map::{Color, Data, Map, Object, Tile, TileStyle};
use crate::random::hash_cell;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use tiny_skia::{ColorU8, Pixmap, PixmapPaint, Transform};

pub const ATLAS_SUFFIX: &str = "tiles.png";
/// The width of the image, in pixels.
const ATLAS_WIDTH: usize = 16 * TILE_SIZE;
/// The side in pixels of the icon of a large object, which would be blurred if it were scaled up from `TILE_SIZE`.
const LARGE_TILE_SIZE: usize = 4 * TILE_SIZE;
/// An object is large if it is at least this many cells wide or high.
const MIN_LARGE_SIDE: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct IconKey<'a> {
    /// The side of the icon's slot: `TILE_SIZE` or `LARGE_TILE_SIZE`.
    tile_size: usize,
    name: &'a str,
    main_color: [u8; 3],
    owner_color: [u8; 3],
}

impl<'a> IconKey<'a> {
    fn from_object(map: &'a Map, object: &'a Object) -> Self {
        let Symbol { icon, tint, .. } = Symbol::from_object(map, object);
        let bounds = Rect::from_cells(object.cells());
        let tile_size = if bounds.width().max(bounds.height()) >= MIN_LARGE_SIDE { LARGE_TILE_SIZE } else { TILE_SIZE };
        Self { tile_size, name: icon, main_color: tint.main.0, owner_color: tint.owner.0 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct TileVariant {
    tile: u8,
    variation: Option<u8>,
}

/// The catalogue's tiles come first, at ids that are the same in every map. Variations and icons follow.
pub struct Atlas<'a> {
    pub map: &'a Map,
    projection: Projection,
    first_gid: Gid,
    /// The index in the image of each tile, and of each variation that the map uses.
    variant_slots: BTreeMap<TileVariant, usize>,
    collision_slot: usize,
    /// The index in the image of each icon, counted in squares of the icon's `tile_size`.
    icon_slots: BTreeMap<IconKey<'a>, usize>,
    height: usize,
    /// For each level, the variations by cell index.
    variations: Vec<BTreeMap<usize, u8>>,
}

impl<'a> Atlas<'a> {
    /// Creates an atlas with every tile and icon of `map`. `tile_ids` holds the id of each tile of the catalogue.
    pub fn new(
        map: &'a Map,
        projection: Projection,
        tile_ids: Vec<usize>,
        variations: Vec<BTreeMap<usize, u8>>,
    ) -> Self {
        let mut variants = BTreeSet::new();
        for (level_state, level_variations) in map.levels().iter().zip(&variations) {
            for (&index, &variation) in level_variations {
                variants.insert(TileVariant { tile: level_state.terrain[index], variation: Some(variation) });
            }
        }
        let first_variant_slot = tile_ids.iter().copied().fold(COLLISION_ID, usize::max) + 1;
        let first_icon_slot = first_variant_slot + variants.len();
        let plain_tiles = (0..=u8::MAX).map(|tile| TileVariant { tile, variation: None }).zip(tile_ids);
        let variant_slots = plain_tiles.chain(variants.into_iter().zip(first_variant_slot..)).collect();
        let icons = Self::from_icons(map, projection, first_icon_slot, map.objects().iter());
        Self { variant_slots, collision_slot: COLLISION_ID, variations, ..icons }
    }

    /// Creates an atlas to follow a modder's tilesets, with the collision tile and the icons of `objects`. If a tile on
    /// `map` has costs or data, which those tilesets lack, it has the tiles on `map` too.
    pub fn from_objects(
        map: &'a Map,
        projection: Projection,
        first_gid: Gid,
        objects: impl Iterator<Item = &'a Object>,
    ) -> Self {
        let is_used = |tile: &u8| map.levels().iter().any(|level_state| level_state.terrain.contains(tile));
        let mut tiles = Vec::from_iter((0..=u8::MAX).take(map.catalogue.tiles.len()).filter(is_used));
        let mut specs = tiles.iter().map(|&tile| &map.catalogue.tiles[usize::from(tile)]);
        if specs.all(|tile| tile.costs.is_empty() && tile.data.is_empty()) {
            tiles.clear();
        }
        let variant_slots = tiles.iter().map(|&tile| TileVariant { tile, variation: None }).zip(1..).collect();
        Self { first_gid, variant_slots, ..Self::from_icons(map, projection, 1 + tiles.len(), objects) }
    }

    pub fn has_tiles(&self) -> bool {
        !self.variant_slots.is_empty()
    }

    fn from_icons(
        map: &'a Map,
        projection: Projection,
        first_small_slot: usize,
        objects: impl Iterator<Item = &'a Object>,
    ) -> Self {
        let icons: BTreeSet<IconKey> = objects.map(|object| IconKey::from_object(map, object)).collect();
        let (small_icons, large_icons): (Vec<_>, Vec<_>) =
            icons.into_iter().partition(|key| key.tile_size == TILE_SIZE);
        let small_height = (first_small_slot + small_icons.len()).div_ceil(ATLAS_WIDTH / TILE_SIZE) * TILE_SIZE;
        let large_column_count = ATLAS_WIDTH / LARGE_TILE_SIZE;
        let first_large_slot = small_height.div_ceil(LARGE_TILE_SIZE) * large_column_count;
        let height = match large_icons.len() {
            0 => small_height,
            count => (first_large_slot + count).div_ceil(large_column_count) * LARGE_TILE_SIZE,
        };
        let icon_slots = small_icons
            .into_iter()
            .zip(first_small_slot..)
            .chain(large_icons.into_iter().zip(first_large_slot..))
            .collect();
        Self {
            map,
            projection,
            first_gid: 1,
            variant_slots: BTreeMap::new(),
            collision_slot: 0,
            icon_slots,
            height,
            variations: Vec::new(),
        }
    }

    /// Returns the tile that marks closed cells.
    pub fn get_collision_gid(&self) -> Gid {
        self.first_gid + self.collision_slot as Gid
    }

    fn count_slots(&self, tile_size: usize) -> usize {
        ATLAS_WIDTH / tile_size * (self.height / tile_size)
    }

    fn get_first_gid(&self, tile_size: usize) -> Gid {
        self.first_gid + if tile_size == TILE_SIZE { 0 } else { self.count_slots(TILE_SIZE) as Gid }
    }

    pub fn get_icon_gid(&self, object: &Object) -> Gid {
        let key = IconKey::from_object(self.map, object);
        self.get_first_gid(key.tile_size) + self.icon_slots[&key] as Gid
    }

    pub fn list_terrain_gids(&self, level: usize) -> Vec<Gid> {
        let get_gid = |tile, variation| {
            self.variant_slots.get(&TileVariant { tile, variation }).map_or(EMPTY, |&slot| self.first_gid + slot as Gid)
        };
        let plain_gids = Vec::from_iter((0..self.map.catalogue.tiles.len()).map(|tile| get_gid(tile as u8, None)));
        let terrain = &self.map.levels()[level].terrain;
        let mut gids: Vec<Gid> = terrain.iter().map(|&tile| plain_gids[usize::from(tile)]).collect();
        for (&index, &variation) in self.variations.get(level).into_iter().flatten() {
            gids[index] = get_gid(terrain[index], Some(variation));
        }
        gids
    }

    /// Returns one tileset for each tile size in the image `image_path`. Their gids are consecutive.
    pub fn list_tilesets(&self, image_path: &str) -> Vec<Data> {
        let describe_tile = |(variant, slot): (&TileVariant, &usize)| {
            let tile = &self.map.catalogue.tiles[usize::from(variant.tile)];
            let mut data = tile.data.clone();
            data.extend(tile.costs.iter().map(|(class, cost)| (format!("cost.{class}"), json!(cost))));
            data.extend(to_data(json!({ "walkable": tile.walkable, "variation": variant.variation })));
            json!({ "id": slot, "type": tile.name, "properties": create_properties(data, TILE_ATTRIBUTES) })
        };
        let mut tiles: Vec<Value> = self.variant_slots.iter().map(describe_tile).collect();
        tiles.sort_by_key(|tile| tile["id"].as_u64());
        let create_tileset = |name: &str, tile_size: usize, tiles: Vec<Value>| {
            to_data(json!({
                "firstgid": self.get_first_gid(tile_size), "name": name, "tiles": tiles,
                "tilewidth": tile_size, "tileheight": tile_size, "margin": 0, "spacing": 0,
                "columns": ATLAS_WIDTH / tile_size, "tilecount": self.count_slots(tile_size),
                "image": image_path, "imagewidth": ATLAS_WIDTH, "imageheight": self.height,
            }))
        };
        let mut tilesets = vec![create_tileset("rmg", TILE_SIZE, tiles)];
        if self.icon_slots.keys().any(|key| key.tile_size == LARGE_TILE_SIZE) {
            tilesets.push(create_tileset("rmg large", LARGE_TILE_SIZE, Vec::new()));
        }
        tilesets
    }

    pub fn encode_png(&self, icons: &mut Icons) -> Result<Vec<u8>> {
        let mut image = Pixmap::new(ATLAS_WIDTH as u32, self.height as u32).expect("the atlas is never empty");
        for (variant, &slot) in &self.variant_slots {
            let tile = &self.map.catalogue.tiles[usize::from(variant.tile)];
            let seed = variant.variation.map_or(0, |variation| 1 + u64::from(variation));
            draw_tile(&mut image, self.projection, slot, tile, seed, icons)?;
        }
        fill_slot(&mut image, self.projection, self.collision_slot, |_, _| ColorU8::from_rgba(220, 40, 40, 128));
        for (key, &slot) in &self.icon_slots {
            let tint = Tint { main: Color(key.main_color), owner: Color(key.owner_color) };
            let icon = icons.render_pixmap(key.name, (key.tile_size - key.tile_size / 8) as u32, tint)?;
            draw_centered(&mut image, slot, key.tile_size, &icon);
        }

        let pixels = image.pixels().iter().map(|pixel| pixel.demultiply());
        let rgba: Vec<u8> =
            pixels.flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue(), pixel.alpha()]).collect();
        Ok(encode_png([image.width() as usize, image.height() as usize], &rgba, |encoder| {
            encoder.set_color(png::ColorType::Rgba);
            encoder.set_compression(png::Compression::Fast);
        }))
    }
}

fn get_slot_corner(slot: usize, tile_size: usize) -> [usize; 2] {
    [slot * tile_size % ATLAS_WIDTH, slot * tile_size / ATLAS_WIDTH * tile_size]
}

fn fill_slot(image: &mut Pixmap, projection: Projection, slot: usize, get_color: impl Fn(i32, i32) -> ColorU8) {
    let [left, top] = get_slot_corner(slot, TILE_SIZE);
    for (y, row) in (0..).zip(image.pixels_mut().chunks_mut(ATLAS_WIDTH).skip(top).take(TILE_SIZE)) {
        let pixels = (0..).zip(&mut row[left..left + TILE_SIZE]).filter(|&(x, _)| projection.is_inside_cell([x, y]));
        pixels.for_each(|(x, pixel)| *pixel = get_color(x, y).premultiply());
    }
}

fn draw_centered(image: &mut Pixmap, slot: usize, tile_size: usize, icon: &Pixmap) {
    let margin = (tile_size - icon.width() as usize) / 2;
    let [x, y] = get_slot_corner(slot, tile_size).map(|coordinate| (coordinate + margin) as i32);
    image.draw_pixmap(x, y, icon.as_ref(), &PixmapPaint::default(), Transform::identity(), None);
}

/// Draws the texture of `tile` for `seed`, and its last scenery icon.
fn draw_tile(
    image: &mut Pixmap,
    projection: Projection,
    slot: usize,
    tile: &Tile,
    seed: u64,
    icons: &mut Icons,
) -> Result<()> {
    fill_slot(image, projection, slot, |x, y| {
        let percent = 100 + compute_brightness_offset(tile, seed, x, y);
        let [red, green, blue] = tile.color.0.map(|channel| (i32::from(channel) * percent / 100).min(255) as u8);
        ColorU8::from_rgba(red, green, blue, 255)
    });
    if let Some(name) = tile.scenery.last() {
        let width = if tile.walkable { TILE_SIZE / 3 } else { TILE_SIZE - 4 };
        draw_centered(image, slot, TILE_SIZE, &icons.render_pixmap(name, width as u32, Tint::from_color(tile.color))?);
    }
    Ok(())
}

/// Returns how much brighter than the colour of `tile` the pixel at `x`, `y` is, in percent.
fn compute_brightness_offset(tile: &Tile, seed: u64, x: i32, y: i32) -> i32 {
    let sample_noise =
        |x: i32, y: i32, amplitude: u64| (hash_cell(seed, x, y) % (2 * amplitude + 1)) as i32 - amplitude as i32;
    let sample_bricks = |x: i32, width: i32, height: i32, joint_contrast: i32| match (x % width).min(y % height) {
        0 => -joint_contrast,
        1 => joint_contrast / 3,
        _ => sample_noise(x % TILE_SIZE as i32 / width, 100 + y / height, 4),
    };
    let texture = match tile.look {
        TileStyle::Masonry if tile.walkable => sample_bricks(x, 16, 16, 12),
        TileStyle::Masonry => sample_bricks(x + y / 8 % 2 * 8, 16, 8, 30),
        TileStyle::Water => 12 * i32::from((y + (x / 4 + y / 8) % 2) % 8 == 0 && (x / 8 + y / 8) % 2 == 0),
        TileStyle::Road | TileStyle::Ground => sample_noise(100 + x / 4, y / 4, 3),
    };
    sample_noise(x / 2, y / 2, 2) + texture
}

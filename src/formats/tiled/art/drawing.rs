//! Draws a level in a modder's tiles, for the picture and the studio.

use super::{Appearance, Appearances, Art, TileLayer, choose_object_tile};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::picture::{Canvas, Sprite, TileArt};
use crate::formats::tiled::gid::{self, FLIP_DIAGONAL, Gid};
use crate::formats::tiled::tileset::TileRegion;
use crate::grid::{Cell, Rect};
use crate::map::{Map, Object};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::sync::{Arc, PoisonError};
use tiny_skia::{Pixmap, PremultipliedColorU8};

/// A tile is drawn at most this many cells wide and high.
const MAX_TILE_CELLS: f64 = 32.0;

/// The terrain layers of a level, which are reused while the studio requests its windows.
pub(super) struct CachedLevel {
    level: usize,
    terrain: Vec<u8>,
    layers: Arc<Vec<TileLayer>>,
}

/// Returns the `region` of an image that is `stride` pixels wide, with the flips of `gid`, resampled to `size`. Each
/// pixel is the mean of those that it covers.
fn resample_tile(pixels: &[[u8; 4]], stride: usize, region: TileRegion, gid: Gid, size: [usize; 2]) -> Sprite {
    let [left, top] = region.corner.map(|coordinate| coordinate as usize);
    let [width, height] = region.size.map(|side| side as usize);
    let flipped_size = if gid & FLIP_DIAGONAL == 0 { [width, height] } else { [height, width] };
    let list_covered = |axis: usize, index: usize| {
        let start = index * flipped_size[axis] / size[axis];
        start..((index + 1) * flipped_size[axis] / size[axis]).max(start + 1)
    };
    let mut pixmap = Pixmap::new(size[0] as u32, size[1] as u32).expect("`size` is positive");
    for (index, pixel) in pixmap.pixels_mut().iter_mut().enumerate() {
        let mut sums = [0u64; 4];
        let mut count = 0;
        for y in list_covered(1, index / size[0]) {
            for x in list_covered(0, index % size[0]) {
                let [x, y] = gid::unflip_position(gid, [x, y], flipped_size.map(|side| side - 1));
                let [red, green, blue, alpha] = pixels[(top + y) * stride + left + x].map(u64::from);
                sums.iter_mut().zip([red, green, blue, 255]).for_each(|(sum, channel)| *sum += channel * alpha);
                count += 255;
            }
        }
        let [red, green, blue, alpha] = sums.map(|sum| (sum / count) as u8);
        *pixel = PremultipliedColorU8::from_rgba(red, green, blue, alpha).expect("no channel exceeds alpha");
    }
    Sprite::new(&pixmap)
}

struct TilePainter<'a> {
    art: &'a Art,
    canvas: &'a mut Canvas,
    /// The pixels of the picture for each pixel of a tile, horizontally and vertically.
    zoom: [f64; 2],
    /// The size of a cell's bounding box in the picture.
    cell_size: [f64; 2],
    sprites: FxHashMap<(Gid, [usize; 2]), Sprite>,
}

impl TilePainter<'_> {
    /// Draws the tile `gid` so that the point at the fraction `anchor_x` of its bottom edge is at `position`. Its size
    /// is `stretched_size`, or else its own.
    fn draw_tile(
        &mut self,
        gid: Gid,
        position: [f64; 2],
        anchor_x: f64,
        stretched_size: Option<[f64; 2]>,
    ) -> Result<()> {
        let Some((tileset, region)) = self.art.find_tile(gid) else { return Ok(()) };
        let size = stretched_size.unwrap_or_else(|| {
            [0, 1]
                .map(|axis| (f64::from(region.size[axis]) * self.zoom[axis]).min(MAX_TILE_CELLS * self.cell_size[axis]))
        });
        // Rounding up leaves no gaps between hexagons. The tolerance keeps an exact size.
        let pixel_size = size.map(|side| ((side - 1e-6).ceil() as usize).max(1));
        let sprite = match self.sprites.entry((gid, pixel_size)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let image = &tileset.images[region.image_index];
                entry.insert(resample_tile(image.get_pixels()?, image.size[0] as usize, region, gid, pixel_size))
            }
        };
        let offset = &tileset.fields.tileoffset;
        let x = position[0] + offset.x * self.zoom[0] + (0.5 - anchor_x) * size[0];
        let y = position[1] + offset.y * self.zoom[1] - size[1] / 2.0;
        self.canvas.draw_sprite([x, y].map(|coordinate| coordinate.clamp(-1e8, 1e8) as f32), sprite);
        Ok(())
    }
}

impl Art {
    /// Returns a note if the tilesets lack a tile of `map`, so that the picture falls back to rmg's style.
    pub fn describe_mismatch(&self, map: &Map) -> Option<String> {
        let error = super::plan::plan_layers(self, map).err()?;
        Some(format!("the picture is in rmg's style, and a Tiled export would fail: {}", error.message))
    }

    fn get_cached_layers(&self, map: &Map, level: usize) -> Result<Arc<Vec<TileLayer>>> {
        let terrain = &map.levels()[level].terrain;
        let mut cache = self.layer_cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(entry) = cache.iter().find(|entry| entry.level == level && entry.terrain == *terrain) {
            return Ok(entry.layers.clone());
        }
        let layers = Arc::new(self.fill_terrain_layers(map, level, &mut Vec::new())?);
        cache.retain(|entry| entry.level != level);
        cache.push(CachedLevel { level, terrain: terrain.clone(), layers: layers.clone() });
        Ok(layers)
    }

    /// Returns how many cells a tile can extend beyond its own.
    fn compute_overhang(&self, cell_size: [u32; 2]) -> i32 {
        let overhangs = self.tilesets.iter().map(|tileset| {
            let fields = &tileset.fields;
            let columns = (f64::from(fields.tilewidth) + fields.tileoffset.x.abs()) / f64::from(cell_size[0]);
            columns.max((f64::from(fields.tileheight) + fields.tileoffset.y.abs()) / f64::from(cell_size[1]))
        });
        overhangs.fold(1.0, f64::max).min(MAX_TILE_CELLS).ceil() as i32
    }
}

impl TileArt for Art {
    fn draw_level(
        &self,
        canvas: &mut Canvas,
        map: &Map,
        level: usize,
        window: Rect,
        scale: usize,
    ) -> Result<BTreeSet<u32>> {
        let topology = map.size.topology;
        let projection = self.get_projection(topology);
        if projection.is_isometric {
            return Err(Diagnostic::new("the picture cannot show an isometric tileset"));
        }
        let appearances = Appearances::new(self, map)?;
        let mut layers = self.get_cached_layers(map, level)?;
        let mut objects: Vec<(&Object, &Appearance)> = Vec::new();
        for object in map.objects().iter().filter(|object| object.level == level) {
            objects.extend(appearances.find_appearance(object).map(|appearance| (object, appearance)));
        }
        if objects.iter().any(|(_, appearance)| matches!(appearance, Appearance::Block { .. })) {
            appearances.draw_blocks(level, Arc::make_mut(&mut layers));
        }

        let cell_size = topology.cell_half_extent().map(|extent| 2.0 * extent * scale as f64);
        let zoom = [0, 1].map(|axis| cell_size[axis] / f64::from(projection.cell_size[axis]));
        let get_top_left = |cell: Cell| topology.cell_centre(cell).map(|coordinate| coordinate * scale as f64);
        let mut painter = TilePainter { art: self, canvas, zoom, cell_size, sprites: FxHashMap::default() };
        let visible_rect = window.expanded(self.compute_overhang(projection.cell_size)).intersection(map.size.rect());
        for layer in layers.iter() {
            for cell in visible_rect.cells() {
                let [left, top] = get_top_left(cell);
                painter.draw_tile(layer.gids[map.size.index_of(cell)], [left, top + cell_size[1]], 0.0, None)?;
            }
        }
        objects.sort_by_cached_key(|(object, _)| (Rect::from_cells(object.cells()).bottom, object.id));
        for (object, appearance) in &objects {
            let Appearance::Sprite { choices, is_stretched } = appearance else { continue };
            let corners = object.cells().map(get_top_left);
            let min = [0, 1].map(|axis| corners.clone().map(|corner| corner[axis]).fold(f64::INFINITY, f64::min));
            let size = [0, 1].map(|axis| {
                corners.clone().map(|corner| corner[axis] - min[axis]).fold(0.0, f64::max) + cell_size[axis]
            });
            let position = [min[0] + size[0] / 2.0, min[1] + size[1]];
            let stretched_size = [0, 1].map(|axis| size[axis].min(2.0 * MAX_TILE_CELLS * cell_size[axis]));
            let gid = choose_object_tile(choices, self.seed, object);
            painter.draw_tile(gid, position, 0.5, is_stretched.then_some(stretched_size))?;
        }
        Ok(objects.iter().map(|(object, _)| object.id).collect())
    }
}

//! The overlays of the map. A layer has a number for each cell.

use crate::formats::picture::{get_pixel_rect, get_player_color};
use crate::formats::png_file::encode_png;
use crate::grid::{Cell, Connectivity, Field, Rect, Size};
use crate::map::{Color, Map, TravelDistances, Zone};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::sync::Arc;

type Rgb = [u8; 3];

/// The lightness increases along the ramp, so that it is readable without distinguishing hues.
const COLOR_RAMP: [Rgb; 6] =
    [[38, 22, 92], [108, 32, 140], [186, 54, 122], [240, 104, 76], [252, 176, 64], [252, 246, 164]];
const MASK_COLOR: Rgb = [255, 84, 200];
const NEUTRAL_ZONE_COLORS: [Rgb; 4] = [[236, 232, 220], [150, 160, 186], [214, 190, 226], [110, 116, 124]];
const ZONE_BORDER_COLOR: Rgb = [12, 14, 20];
const WHITE: Rgb = [255; 3];
/// A player's zone is blended with this fraction of white for each unit of `Zone::depth`, up to `MAX_TINT_DEPTH`.
const TINT_PER_DEPTH: f32 = 0.22;
const MAX_TINT_DEPTH: u8 = 3;

/// A PNG palette has 256 entries, of which one is transparent.
const MAX_PALETTE_COLORS: u8 = 255;
const TRANSPARENT_PIXEL: u8 = 0;
const FIRST_COLOR_PIXEL: u8 = 1;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
pub enum Layer {
    #[serde(rename = "zones")]
    Zones,
    /// The walking distance from the nearest start.
    #[serde(rename = "walk")]
    WalkingDistance,
    /// The values that scripts stored with `map:set_layer`.
    #[serde(rename = "stored")]
    Stored { name: String },
    /// The values that a script passed to `map:show`.
    #[serde(rename = "shown")]
    Custom { name: String },
}

/// One pixel for each cell.
pub struct IndexedImage {
    pub legend: Value,
    palette: Vec<Rgb>,
    /// Each is `TRANSPARENT_PIXEL`, or `FIRST_COLOR_PIXEL` plus an index into `palette`.
    pixels: Vec<u8>,
}

impl Layer {
    pub fn list_available(map: &Map) -> Vec<Self> {
        let mut layers = Vec::new();
        if !map.zones.is_empty() {
            layers.push(Self::Zones);
        }
        if !map.starts.is_empty() {
            layers.push(Self::WalkingDistance);
        }
        let stored_names = BTreeSet::from_iter((0..map.levels().len()).flat_map(|level| map.list_layer_names(level)));
        layers.extend(stored_names.into_iter().map(|name| Self::Stored { name: name.into() }));
        for view in &map.views {
            let layer = Self::Custom { name: view.name.clone() };
            if !layers.contains(&layer) {
                layers.push(layer);
            }
        }
        layers
    }

    /// Returns the layer's values on `level`. A cell without a value is infinite.
    pub fn compute_field(&self, map: &Map, level: usize) -> Field {
        let empty_field = Field::constant(map.size, f32::INFINITY);
        match self {
            Self::Zones => {
                let bounds = map.size.rect();
                let mut zone_ids = vec![f32::INFINITY; map.size.area()];
                for zone in iter_zones(map, level) {
                    zone.area.write_value(bounds, &mut zone_ids, zone.id as f32);
                }
                Field::new(map.size, bounds, zone_ids, f32::INFINITY)
            }
            Self::WalkingDistance => map.starts.iter().fold(empty_field, |min_distances, start| {
                let distances = TravelDistances::new(map, start.level_cell(), Connectivity::Eight).to_field(level);
                min_distances.zip_with(&distances, f32::min)
            }),
            Self::Stored { name } => map.get_layer(level, name).map_or(empty_field, Arc::unwrap_or_clone),
            Self::Custom { name } => {
                let views = map.views.iter().filter(|view| view.level == level && view.name == *name);
                views.max_by_key(|view| view.stage).map_or(empty_field, |view| view.values.clone())
            }
        }
    }

    /// Returns the legend and the colour of each cell. `field` is the result of `compute_field`.
    pub fn draw_cells(&self, map: &Map, level: usize, field: &Field) -> IndexedImage {
        let values = field.values_in(map.size.rect());
        if *self == Self::Zones { draw_zones(map, level, &values) } else { draw_values(&values) }
    }
}

impl IndexedImage {
    /// Draws the cells of `window` in their shapes, as `picture::draw_window` positions them. Returns the rectangle of
    /// pixels and their PNG.
    pub fn encode_window(&self, size: Size, window: Rect, scale: usize) -> (Rect, Vec<u8>) {
        let topology = size.topology;
        if !topology.is_hex() && scale == 1 && window == size.rect() {
            return (window, self.encode_png(window, &self.pixels));
        }
        let pixel_rect = get_pixel_rect(size, window, scale);
        let [margin_x, margin_y] = topology.cell_half_extent();
        let sample_pixel = |pixel: Cell| {
            let [x, y] = [pixel.x, pixel.y].map(|coordinate| (f64::from(coordinate) + 0.5) / scale as f64);
            let cell = topology.find_cell_at([x - margin_x, y - margin_y]);
            if size.contains(cell) { self.pixels[size.index_of(cell)] } else { TRANSPARENT_PIXEL }
        };
        (pixel_rect, self.encode_png(pixel_rect, &Vec::from_iter(pixel_rect.cells().map(sample_pixel))))
    }

    fn encode_png(&self, pixel_rect: Rect, pixels: &[u8]) -> Vec<u8> {
        encode_png([pixel_rect.width(), pixel_rect.height()], pixels, |encoder| {
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette([&Rgb::default(), self.palette.as_flattened()].concat());
            encoder.set_trns(&[0][..]);
            encoder.set_compression(png::Compression::Fastest);
        })
    }
}

fn iter_zones(map: &Map, level: usize) -> impl Iterator<Item = &Zone> {
    map.zones.iter().filter(move |zone| zone.level == level)
}

fn blend_colors(from: Rgb, to: Rgb, fraction: f32) -> Rgb {
    [0, 1, 2].map(|channel| (f32::from(from[channel]) * (1.0 - fraction) + f32::from(to[channel]) * fraction) as u8)
}

/// Draws `values` as a mask if they are all 0 or 1, and otherwise with `COLOR_RAMP`.
fn draw_values(values: &[f32]) -> IndexedImage {
    if values.iter().all(|&value| value == 0.0 || value == 1.0) {
        return IndexedImage {
            legend: json!({ "mask": Color(MASK_COLOR) }),
            palette: vec![MASK_COLOR],
            pixels: values.iter().map(|&value| value as u8).collect(),
        };
    }
    let finite_values = values.iter().copied().filter(|value| value.is_finite());
    let (min, max) =
        finite_values.fold((f32::INFINITY, f32::NEG_INFINITY), |(min, max), value| (min.min(value), max.max(value)));
    let sample_ramp = |palette_index: u8| {
        let position = f32::from(palette_index) / f32::from(MAX_PALETTE_COLORS) * (COLOR_RAMP.len() - 1) as f32;
        blend_colors(COLOR_RAMP[position as usize], COLOR_RAMP[position as usize + 1], position.fract())
    };
    let compute_pixel = |value: &f32| {
        if value.is_finite() {
            FIRST_COLOR_PIXEL + ((value - min) / (max - min) * f32::from(MAX_PALETTE_COLORS - 1)) as u8
        } else {
            TRANSPARENT_PIXEL
        }
    };
    IndexedImage {
        legend: json!({ "low": min, "high": max, "ramp": COLOR_RAMP.map(Color) }),
        palette: (0..MAX_PALETTE_COLORS).map(sample_ramp).collect(),
        pixels: values.iter().map(compute_pixel).collect(),
    }
}

/// A player's zones have that player's colour, which is lighter the further the zone is from the start.
fn get_zone_color(zone: &Zone) -> Rgb {
    match zone.player.or(zone.share) {
        Some(player) => {
            let tint = TINT_PER_DEPTH * zone.depth.unwrap_or(0).min(MAX_TINT_DEPTH.into()) as f32;
            blend_colors(get_player_color(Some(player)).0, WHITE, tint)
        }
        None => NEUTRAL_ZONE_COLORS[zone.id % NEUTRAL_ZONE_COLORS.len()],
    }
}

/// Returns the label of `zone`, at its cell that is nearest to its centroid, or `None` if it has no cells.
fn build_zone_label(zone: &Zone) -> Option<Value> {
    let cell_count = zone.area.count().max(1) as i64;
    let (sum_x, sum_y) = zone.area.cells().fold((0, 0), |(x, y), cell| (x + i64::from(cell.x), y + i64::from(cell.y)));
    let centroid = Cell::new((sum_x / cell_count) as i32, (sum_y / cell_count) as i32);
    let label_cell = zone.area.cells().min_by_key(|cell| cell.distance_in_half_steps(centroid))?;
    Some(json!({ "id": zone.id, "name": zone.name, "at": label_cell, "color": Color(get_zone_color(zone)) }))
}

fn draw_zones(map: &Map, level: usize, zone_ids: &[f32]) -> IndexedImage {
    let mut palette = vec![ZONE_BORDER_COLOR];
    let mut pixels_by_zone_id = vec![TRANSPARENT_PIXEL; map.zones.len() + 1];
    for zone in iter_zones(map, level) {
        let color = get_zone_color(zone);
        let palette_index = palette.iter().position(|entry| *entry == color).unwrap_or_else(|| {
            palette.push(color);
            palette.len() - 1
        });
        pixels_by_zone_id[zone.id] = FIRST_COLOR_PIXEL + palette_index as u8;
    }
    let width = map.size.width as usize;
    let compute_pixel = |(index, &zone_id): (usize, &f32)| {
        let differs_from_left = index % width > 0 && zone_ids[index - 1] != zone_id;
        let differs_from_above = index >= width && zone_ids[index - width] != zone_id;
        if differs_from_left || differs_from_above {
            FIRST_COLOR_PIXEL
        } else {
            pixels_by_zone_id.get(zone_id as usize).copied().unwrap_or(TRANSPARENT_PIXEL)
        }
    };
    let labels: Vec<Value> = iter_zones(map, level).filter_map(build_zone_label).collect();
    let links: Vec<Value> =
        map.links.iter().map(|link| json!({ "a": link.a, "b": link.b, "kind": link.kind, "at": link.at })).collect();
    IndexedImage {
        legend: json!({ "zones": labels, "links": links }),
        palette,
        pixels: zone_ids.iter().enumerate().map(compute_pixel).collect(),
    }
}

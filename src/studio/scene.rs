//! A displayed map, and the page's queries about it.

use super::api::ApiResponse;
use super::layers::Layer;
use super::lock_ignoring_poison;
use super::picking::find_object_at;
use super::snapshot::Snapshot;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Outcome;
use crate::formats::picture::{self, get_player_color};
use crate::grid::{Cell, Connectivity, Field, Rect, Size};
use crate::map::{Map, Object, Stroke};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

/// The limit on the side length of a cell in a picture, in pixels.
const MAX_SCALE: usize = 64;
const MAX_PIXEL_COUNT: usize = 1 << 25;
/// A tile index is one byte.
const MAX_TILE_COUNT: usize = 256;

pub struct Scene {
    pub id: u64,
    pub template: String,
    pub snapshot: Arc<Snapshot>,
    /// The error from describing the template, if that failed although the run succeeded.
    pub describe_error: Option<Diagnostic>,
    /// The `Scene` of the page's `types.js`.
    pub summary: Value,
    /// The last results are cached, because the page sends a query for each cell that the pointer crosses.
    stage_cache: Mutex<Option<CachedStage>>,
    field_cache: Mutex<Option<CachedField>>,
    /// The page's last query for a picture of the entire map.
    overview_query: Mutex<Option<PictureQuery>>,
    prerendered_overview: Mutex<Option<PrerenderedPicture>>,
}

struct PrerenderedPicture {
    query: PictureQuery,
    thread: JoinHandle<Result<ApiResponse>>,
}

#[derive(Clone)]
struct CachedStage {
    stage_index: usize,
    map: Arc<Map>,
}

struct CachedField {
    selection: ViewSelection,
    layer: Layer,
    field: Arc<Field>,
}

/// The scene, the level and the stage that the page displays.
#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct ViewSelection {
    #[serde(rename = "scene")]
    pub scene_id: u64,
    pub level: usize,
    /// The last stage to display, or `None` for all stages.
    #[serde(rename = "stage")]
    pub stage_index: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct PictureQuery {
    #[serde(rename = "sight")]
    pub selection: ViewSelection,
    /// The left, top, right and bottom of the cells to draw. The default is the entire map.
    window: Option<[i32; 4]>,
    /// The distance between the centres of adjacent cells, in pixels.
    scale: usize,
    /// Whether to draw the map in the template's tileset.
    #[serde(default)]
    art: bool,
}

impl PictureQuery {
    /// Returns the cells to draw on a map of `size`. Fails if there are none, or if the picture would be too large.
    fn resolve_window(&self, size: Size) -> Result<Rect> {
        let scale = self.scale;
        let window = self.window.map(|[left, top, right, bottom]| Rect { left, top, right, bottom });
        let window = window.map_or(size.rect(), |window| window.intersection(size.rect()));
        if window.is_empty() {
            return Err(Diagnostic::new("`window` contains no cell of the map"));
        }
        if !(1..=MAX_SCALE).contains(&scale) {
            return Err(Diagnostic::new(format!("`scale` must be from 1 to {MAX_SCALE}, got {scale}")));
        }
        let pixel_count = window.area() * scale * scale;
        if pixel_count > MAX_PIXEL_COUNT {
            let message = format!("the picture would have {pixel_count} pixels; the limit is {MAX_PIXEL_COUNT}");
            return Err(Diagnostic::new(message));
        }
        Ok(window)
    }

    fn to_plane_bounds(self, Rect { left, top, right, bottom }: Rect) -> [f64; 4] {
        [left, top, right, bottom].map(|pixels| f64::from(pixels) / self.scale as f64)
    }
}

impl Scene {
    /// The page compares the metrics of `snapshot` with those of `previous`.
    pub fn new(
        id: u64,
        template: String,
        snapshot: Arc<Snapshot>,
        describe_error: Option<Diagnostic>,
        previous: Option<&Snapshot>,
    ) -> Self {
        let summary = build_summary(id, &snapshot.outcome, previous);
        Self {
            id,
            template,
            snapshot,
            describe_error,
            summary,
            stage_cache: Mutex::default(),
            field_cache: Mutex::default(),
            overview_query: Mutex::default(),
            prerendered_overview: Mutex::default(),
        }
    }

    /// Calls `query` with the map as it was after the stage of `selection`.
    fn with_map<T>(&self, selection: ViewSelection, query: impl FnOnce(&Map) -> Result<T>) -> Result<T> {
        let map = &self.snapshot.outcome.map;
        let level_count = map.levels().len();
        if selection.level >= level_count {
            let message = format!("`level` must be less than {level_count}, got {}", selection.level);
            return Err(Diagnostic::new(message));
        }
        let Some(stage_index) = selection.stage_index.filter(|&index| index < map.stages.len() - 1) else {
            return query(map);
        };
        let cached = lock_ignoring_poison(&self.stage_cache).clone().filter(|entry| entry.stage_index == stage_index);
        let entry =
            cached.unwrap_or_else(|| CachedStage { stage_index, map: Arc::new(map.snapshot_after_stage(stage_index)) });
        *lock_ignoring_poison(&self.stage_cache) = Some(entry.clone());
        query(&entry.map)
    }

    /// Starts to draw the overview that the page last requested of `previous`, so that it is ready for the same request
    /// of this scene. Returns whether there was such a request.
    pub fn prerender_overview(self: &Arc<Self>, previous: &Self) -> bool {
        let Some(mut query) = *lock_ignoring_poison(&previous.overview_query) else { return false };
        // The page chooses another scale for another size.
        if self.snapshot.outcome.map.size == previous.snapshot.outcome.map.size {
            query.selection.scene_id = self.id;
            let scene = self.clone();
            let thread = thread::Builder::new().spawn(move || scene.draw_picture(&query)).ok();
            *lock_ignoring_poison(&self.prerendered_overview) =
                thread.map(|thread| PrerenderedPicture { query, thread });
        }
        true
    }

    /// Returns the RGB pixels of the map, and the rectangle of the page's plane that they cover. Over loopback, sending
    /// the pixels is several times faster than encoding and decoding a PNG.
    pub fn render_picture(&self, query: &PictureQuery) -> Result<ApiResponse> {
        if query.window.is_none() {
            *lock_ignoring_poison(&self.overview_query) = Some(*query);
        }
        let prerendered = lock_ignoring_poison(&self.prerendered_overview).take_if(|picture| picture.query == *query);
        prerendered.and_then(|picture| picture.thread.join().ok()).unwrap_or_else(|| self.draw_picture(query))
    }

    /// If the tileset cannot show the map, that is drawn in rmg's own style.
    fn draw_picture(&self, query: &PictureQuery) -> Result<ApiResponse> {
        let PictureQuery { selection, scale, .. } = *query;
        self.with_map(selection, |map| {
            let window = query.resolve_window(map.size)?;
            let outcome = &self.snapshot.outcome;
            let draw = |mut icons| picture::draw_window(map, selection.level, window, scale, &mut icons);
            let art_result = query.art.then(|| draw(outcome.load_art_icons())).transpose();
            let legend = json!({ "artError": art_result.as_ref().err().map(|error| &error.message) });
            let canvas = art_result.ok().flatten().map_or_else(|| draw(outcome.sources.load_icons()), Ok)?;
            let bounds = query.to_plane_bounds(picture::get_pixel_rect(map.size, window, scale));
            let json = json!({ "bounds": bounds, "legend": legend, "rgbWidth": canvas.width() });
            Ok(ApiResponse { json, bytes: canvas.into_rgb_bytes() })
        })
    }

    /// Like `render_picture`, but returns a PNG of `layer` and its legend.
    pub fn render_layer(&self, query: &PictureQuery, layer: &Layer) -> Result<ApiResponse> {
        let field = self.get_layer_field(query.selection, layer)?;
        self.with_map(query.selection, |map| {
            let image = layer.draw_cells(map, query.selection.level, &field);
            let (pixel_rect, bytes) = image.encode_window(map.size, query.resolve_window(map.size)?, query.scale);
            Ok(ApiResponse {
                json: json!({ "bounds": query.to_plane_bounds(pixel_rect), "legend": image.legend }),
                bytes,
            })
        })
    }

    fn get_layer_field(&self, selection: ViewSelection, layer: &Layer) -> Result<Arc<Field>> {
        let mut cache = lock_ignoring_poison(&self.field_cache);
        if let Some(entry) = cache.as_ref().filter(|entry| entry.selection == selection && entry.layer == *layer) {
            return Ok(entry.field.clone());
        }
        let field = Arc::new(self.with_map(selection, |map| Ok(layer.compute_field(map, selection.level)))?);
        *cache = Some(CachedField { selection, layer: layer.clone(), field: field.clone() });
        Ok(field)
    }

    /// Returns the tile, the zone and the object at `cell`, and the value of `layer` there.
    pub fn inspect_cell(&self, selection: ViewSelection, cell: Cell, layer: Option<&Layer>) -> Result<Value> {
        let level = selection.level;
        let field = layer.map(|layer| self.get_layer_field(selection, layer)).transpose()?;
        self.with_map(selection, |map| {
            if !map.size.contains(cell) {
                let message = format!("cell {cell} is outside the map of {} x {}", map.size.width, map.size.height);
                return Err(Diagnostic::new(message));
            }
            let covers_cell = |stroke: &Stroke| stroke.level == level && stroke.cells.contains(cell);
            let stroke = map.strokes.iter().rfind(|stroke| covers_cell(stroke));
            let is_authored = map.authored_strokes().iter().any(covers_cell);
            let object = find_object_at(map, level, cell, &mut self.snapshot.outcome.sources.load_icons())?;
            let layer_value = field.map(|field| match (layer, object) {
                (Some(Layer::WalkingDistance), Some(object)) if object.cells().any(|other| other == cell) => {
                    compute_distance_to_object(map, object, &field)
                }
                _ => field.get_value(cell),
            });
            Ok(json!({
                "cell": cell,
                "tile": map.catalogue.tiles[map.levels()[level].get_tile(cell) as usize],
                "paintedBy": stroke.map(|stroke| &map.stages[stroke.stage]),
                "isAuthored": is_authored,
                "zone": map.find_zone(level, cell),
                "object": object.map(|object| describe_object(map, object)),
                "value": layer_value,
            }))
        })
    }
}

fn describe_object(map: &Map, object: &Object) -> Value {
    let dragged_objects = [object].into_iter().chain(map.find_own_guard(object));
    json!({
        "id": object.id,
        "kind": object.kind,
        "type": object.name,
        "at": object.at,
        "data": object.data,
        "stage": object.generated,
        "guard": object.guard.and_then(|guard_id| map.get_object(guard_id)),
        "cells": dragged_objects.flat_map(Object::cells).collect::<Vec<_>>(),
    })
}

/// No path crosses the entrance of a building, so its distance is that of a neighbour in `distances` plus one step.
fn compute_distance_to_object(map: &Map, object: &Object, distances: &Field) -> f32 {
    let steps = map.size.topology.steps(object.cell(), Connectivity::Eight);
    steps
        .map(|(neighbour, half_steps)| distances.get_value(neighbour) + half_steps as f32 / 2.0)
        .fold(distances.get_value(object.cell()), f32::min)
}

/// Returns the name, the colour and the cell count of each tile that occurs in `map`.
fn summarize_tiles(map: &Map) -> Vec<Value> {
    let mut cell_counts = [0usize; MAX_TILE_COUNT];
    for level in map.levels() {
        for &tile_index in &level.terrain {
            cell_counts[tile_index as usize] += 1;
        }
    }
    let used_tiles = map.catalogue.tiles.iter().zip(cell_counts).filter(|&(_, cell_count)| cell_count > 0);
    used_tiles
        .map(|(tile, cell_count)| json!({ "name": tile.name, "color": tile.color, "cells": cell_count }))
        .collect()
}

fn build_summary(scene_id: u64, outcome: &Outcome, previous: Option<&Snapshot>) -> Value {
    let Outcome { map, report, .. } = outcome;
    let authored_objects: Vec<Value> = map
        .objects()
        .iter()
        .filter(|object| object.generated.is_none())
        .map(|object| json!({ "level": object.level, "cells": object.cells().collect::<Vec<_>>() }))
        .collect();
    let player_count = map.starts.iter().map(|start| start.player).max().unwrap_or(0).min(map.starts.len());
    json!({
        "id": scene_id,
        "width": map.size.width,
        "height": map.size.height,
        "grid": map.size.topology,
        "isSymmetric": map.symmetry.group().order() > 1,
        "hasArt": outcome.art.is_some(),
        "levels": map.levels().len(),
        "objects": map.objects().len(),
        "report": report,
        "metricsBefore": previous.map(|previous| &previous.outcome.report.metrics),
        "layers": Layer::list_available(map),
        "tiles": summarize_tiles(map),
        "authored": authored_objects,
        "heldStages": map.edits().held,
        "playerColors": (1..=player_count).map(|player| get_player_color(Some(player))).collect::<Vec<_>>(),
    })
}

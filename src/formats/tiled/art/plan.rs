//! Decides which layers a map has, and what each of them draws for each tile of the catalogue.

use super::Art;
use super::mapping::{LayerMapping, TileReference, UNWALKABLE_WILDCARD, WILDCARD};
use crate::diagnostic::{Diagnostic, Result, find_similar_name};
use crate::formats::tiled::gid::TileChoices;
use crate::formats::tiled::wang::{Palette, UNSET, WangColor};
use crate::map::{Map, TileStyle, VOID};
use std::cmp::Reverse;

const BASE_LAYER_NAME: &str = "terrain";

#[derive(Clone, PartialEq)]
pub enum Paint {
    Empty,
    /// The ground of the nearest cell, under a tile that a higher layer draws.
    Inherited,
    Color(WangColor),
    Tiles(TileChoices),
}

pub struct LayerPlan {
    pub name: String,
    pub palette: Option<Palette>,
    /// The paint of each tile of the catalogue.
    pub paints: Vec<Paint>,
}

struct Planner<'a> {
    art: &'a Art,
    map: &'a Map,
    /// The Wang sets of all tilesets.
    sets: Vec<Palette>,
    /// The same sets, with those merged that continue each other.
    merged_sets: Vec<Palette>,
    /// The number of cells of each tile on all levels.
    cell_counts: Vec<usize>,
}

fn merge_sets(sets: &[Palette]) -> Vec<Palette> {
    let mut merged_sets: Vec<Palette> = Vec::new();
    for set in sets {
        crate::budget::check_interrupt();
        let mut merged = set.clone();
        let mut index = merged_sets.len();
        for earlier_index in (0..merged_sets.len()).rev() {
            if let Some(union) = merged_sets[earlier_index].merge_with(&merged) {
                merged = union;
                merged_sets.remove(earlier_index);
                index = earlier_index;
            }
        }
        merged_sets.insert(index, merged);
    }
    merged_sets
}

fn find_color(palette: Option<&Palette>, reference: &TileReference) -> Option<WangColor> {
    if let TileReference::Name(name) = reference { palette?.find_color(name) } else { None }
}

fn add_context(context: String) -> impl FnOnce(Diagnostic) -> Diagnostic {
    move |error| Diagnostic { message: format!("{context}: {}", error.message), ..error }
}

impl Planner<'_> {
    /// Returns the Wang set `name`, or else the one with the highest nonzero `score`. Ties go to the first.
    fn select_palette<Score: Ord + Default>(
        &self,
        name: Option<&String>,
        score: impl Fn(&Palette) -> Score,
    ) -> Result<Option<Palette>> {
        let Some(name) = name else {
            let candidates = self.merged_sets.iter().filter(|palette| score(palette) > Score::default());
            return Ok(candidates.min_by_key(|palette| Reverse(score(palette))).cloned());
        };
        let names = self.sets.iter().map(|set| set.name.as_str());
        let set = self.sets.iter().find(|set| set.name.to_lowercase() == name.to_lowercase());
        set.cloned().map(Some).ok_or_else(|| Diagnostic::unknown_name("Wang set", name, names))
    }

    fn is_color(&self, reference: &TileReference) -> bool {
        self.sets.iter().any(|set| find_color(Some(set), reference).is_some())
    }

    fn resolve_paint(&self, palette: Option<&Palette>, reference: &TileReference) -> Result<Paint> {
        if let Some(color) = find_color(palette, reference) {
            return Ok(Paint::Color(color));
        } else if let (TileReference::Name(name), Some(palette)) = (reference, palette)
            && self.is_color(reference)
        {
            return Err(Diagnostic::new(format!("Wang set `{}` has no transition to `{name}`", palette.name))
                .with_hint("draw one, or give that colour's set transitions to transparency and its own layer"));
        }
        let choices = self.art.resolve_tiles(reference)?;
        Ok(if choices == TileChoices::default() { Paint::Empty } else { Paint::Tiles(choices) })
    }

    fn plan_declared_layer(&self, layer: &LayerMapping) -> Result<LayerPlan> {
        let score = |palette: &Palette| {
            let count = layer.tiles.values().filter_map(|reference| find_color(Some(palette), reference)).count();
            let has_background = match &layer.background {
                Some(name) => palette.find_color(name).is_some(),
                None => palette.is_transparent(),
            };
            (count, count > 0 && has_background)
        };
        let mut palette = self.select_palette(layer.wang_set.as_ref(), score)?;
        if let Some(name) = &layer.background {
            let names = palette.iter().flat_map(Palette::list_names);
            let background = palette.as_ref().and_then(|palette| palette.find_color(name));
            let background = background.ok_or_else(|| Diagnostic::unknown_name("`background` colour", name, names))?;
            palette = palette.map(|palette| palette.with_background(background));
        }
        let mut paints = vec![Paint::Empty; self.cell_counts.len()];
        for (name, reference) in &layer.tiles {
            let paint =
                self.resolve_paint(palette.as_ref(), reference).map_err(add_context(format!("tile `{name}`")))?;
            paints[usize::from(self.map.catalogue.get_tile_index(name)?)] = paint;
        }
        Ok(LayerPlan { name: layer.name.clone(), palette, paints })
    }

    /// Returns what the mapping or its name selects for each tile, or `None` if a declared layer alone draws it.
    fn list_base_references(&self, declared_layers: &[LayerPlan]) -> Result<Vec<Option<TileReference>>> {
        let entries = &self.art.mapping.tiles;
        for (name, reference) in entries {
            if name != WILDCARD && name != UNWALKABLE_WILDCARD {
                self.map.catalogue.get_tile_index(name)?;
            }
            if !self.is_color(reference) {
                self.art.resolve_tiles(reference).map_err(add_context(format!("tile `{name}`")))?;
            }
        }
        let mut references = Vec::new();
        let mut unmapped_names = Vec::new();
        for (index, tile) in self.map.catalogue.tiles.iter().enumerate() {
            let own_name = TileReference::Name(tile.name.clone());
            let nothing = Some(TileReference::Enabled(false));
            let fallback = entries.get(UNWALKABLE_WILDCARD).filter(|_| !tile.walkable).or(entries.get(WILDCARD));
            references.push(match entries.get(&tile.name) {
                _ if self.cell_counts[index] == 0 => nothing,
                Some(reference) => Some(reference.clone()),
                None if declared_layers.iter().any(|layer| layer.paints[index] != Paint::Empty) => None,
                None if self.is_color(&own_name) || self.art.find_class(&tile.name).is_some() => Some(own_name),
                None if index == usize::from(VOID) => nothing,
                None => fallback.cloned().or_else(|| {
                    unmapped_names.push(tile.name.as_str());
                    None
                }),
            });
        }
        let Some(example) = unmapped_names.first() else { return Ok(references) };
        let names = Vec::from_iter(self.art.list_names().into_iter().take(24));
        let message = format!("the tileset has no Wang colour or tile class for `{}`", unmapped_names.join("`, `"));
        let similar_name = find_similar_name(example, self.art.list_names());
        let value = similar_name.unwrap_or("NAME_OR_ID");
        let suggestion = similar_name.map_or(String::new(), |name| format!("is `{name}` misspelt? Otherwise "));
        let hint = format!(
            "{suggestion}map them under `tiles`, or with `--export-option tiles={example}={value}`; the name \
             `{WILDCARD}` matches all other tiles, and `{UNWALKABLE_WILDCARD}` the unwalkable ones"
        );
        let detail = format!(
            "{} has: {}",
            self.art.tilesets[0].path,
            if names.is_empty() { "only tile ids".into() } else { names.join(", ") }
        );
        Err(Diagnostic::new(message).with_detail(detail).with_hint(hint))
    }

    /// Returns a palette that draws `reference` over `base`: one with transitions to transparency, or else to a colour
    /// that `base` has too.
    fn find_overlay_palette(&self, base: Option<&Palette>, reference: &TileReference) -> Option<Palette> {
        let mut candidates = self.merged_sets.iter().filter(|set| find_color(Some(set), reference).is_some());
        candidates.clone().find(|set| set.is_transparent()).cloned().or_else(|| {
            candidates.find_map(|set| {
                let shared_name =
                    set.list_names().find(|name| base.is_some_and(|base| base.find_color(name).is_some()));
                Some(set.clone().with_background(set.find_color(shared_name?)?))
            })
        })
    }

    /// Returns the layer `terrain`, followed by a layer for each Wang set that has to be drawn over it.
    fn plan_base_layers(&self, references: &[Option<TileReference>]) -> Result<Vec<LayerPlan>> {
        let tiles = &self.map.catalogue.tiles;
        let find_tile_color =
            |palette: Option<&Palette>, index: usize| find_color(palette, references[index].as_ref()?);
        let is_ground = |index: usize| tiles[index].walkable && tiles[index].look != TileStyle::Road;
        let mut indices = Vec::from_iter(0..tiles.len());
        indices.sort_by_key(|&index| Reverse((is_ground(index), self.cell_counts[index])));
        let ground_index =
            indices.into_iter().find(|&index| self.cell_counts[index] > 0 && references[index].is_some());
        let score = |palette: &Palette| {
            let has_color = |&index: &usize| find_tile_color(Some(palette), index).is_some();
            let count = (0..tiles.len()).filter(has_color).count();
            let has_ground = ground_index.as_ref().is_some_and(has_color);
            let is_opaque = count > 0 && !palette.is_transparent();
            if has_ground || is_opaque { (has_ground, is_opaque, count) } else { Default::default() }
        };
        let palette = self.select_palette(self.art.mapping.wang_set.as_ref(), score)?;
        // In a set whose colours have transitions only to transparency, each colour needs its own layer.
        let distances = palette.as_ref().filter(|set| set.is_transparent()).map(|set| set.compute_distances(false));
        let ground_color = ground_index.and_then(|index| find_tile_color(palette.as_ref(), index));
        let is_base_color = |color: WangColor| match (&distances, ground_color) {
            (Some(distances), Some(ground)) => distances[usize::from(ground)][usize::from(color)].is_some(),
            _ => true,
        };

        let mut paints = vec![Paint::Inherited; tiles.len()];
        let mut overlays: Vec<LayerPlan> = Vec::new();
        for (index, reference) in references.iter().enumerate() {
            let Some(reference) = reference else { continue };
            let needs_overlay = !find_color(palette.as_ref(), reference).is_some_and(is_base_color);
            let overlay = needs_overlay.then(|| self.find_overlay_palette(palette.as_ref(), reference)).flatten();
            let Some((color, overlay)) = overlay.and_then(|set| Some((find_color(Some(&set), reference)?, set))) else {
                let context = add_context(format!("tile `{}`", tiles[index].name));
                paints[index] = self.resolve_paint(palette.as_ref(), reference).map_err(context)?;
                continue;
            };
            // Colours that have transitions between them share a layer, which is named after the first of them.
            let distances = &overlay.compute_distances(false)[usize::from(color)];
            let first_color = distances.iter().position(Option::is_some).map_or(UNSET, |first| first as WangColor);
            let name = overlay.get_name(first_color).to_lowercase();
            let is_same = |layer: &LayerPlan| {
                layer.name == name && layer.palette.as_ref().is_some_and(|palette| palette.name == overlay.name)
            };
            let layer_index = overlays.iter().position(is_same).unwrap_or(overlays.len());
            if layer_index == overlays.len() {
                overlays.push(LayerPlan { name, palette: Some(overlay), paints: vec![Paint::Empty; tiles.len()] });
            }
            overlays[layer_index].paints[index] = Paint::Color(color);
        }
        let has_road = |layer: &LayerPlan| {
            layer.paints.iter().zip(tiles).any(|(paint, tile)| *paint != Paint::Empty && tile.look == TileStyle::Road)
        };
        overlays.sort_by_key(has_road);
        overlays.insert(0, LayerPlan { name: BASE_LAYER_NAME.into(), palette, paints });
        Ok(overlays)
    }
}

/// Returns the tile layers of `map`, lowest first.
pub fn plan_layers(art: &Art, map: &Map) -> Result<Vec<LayerPlan>> {
    let mut sets = Vec::new();
    for tileset in art.tilesets.iter() {
        sets.extend(tileset.fields.wangsets.iter().map(|set| Palette::new(tileset, set)));
    }
    if let Some(name) = art.mapping.precedence.iter().find(|name| sets.iter().all(|set| set.find_color(name).is_none()))
    {
        return Err(Diagnostic::unknown_name("`precedence` colour", name, sets.iter().flat_map(Palette::list_names)));
    }
    let mut cell_counts = vec![0; map.catalogue.tiles.len()];
    map.levels().iter().flat_map(|level| &level.terrain).for_each(|&tile| cell_counts[usize::from(tile)] += 1);
    let planner = Planner { art, map, merged_sets: merge_sets(&sets), sets, cell_counts };
    let plan_layer = |layer: &LayerMapping| {
        planner.plan_declared_layer(layer).map_err(add_context(format!("layer `{}`", layer.name)))
    };
    let declared_layers = art.mapping.layers.iter().map(plan_layer).collect::<Result<Vec<_>>>()?;
    let mut layers = planner.plan_base_layers(&planner.list_base_references(&declared_layers)?)?;
    layers.extend(declared_layers);
    Ok(layers)
}

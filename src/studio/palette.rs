//! The catalogue as the page displays it: the choices of the editing tools, and the key to the icons.

use super::api::ApiResponse;
use crate::diagnostic::Result;
use crate::engine::Outcome;
use crate::formats::picture::{Canvas, Symbol};
use crate::grid::{Cell, Transform};
use crate::map::{Color, Map, ObjectType, Tile};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// The side length of an icon's slot in the sprite sheet, and the width of the icon, in pixels.
const SLOT_PIXELS: usize = 48;
const ICON_PIXELS: f32 = 42.0;
/// Both dark and light icons are visible on this colour.
const SLOT_COLOR: Color = Color([84, 92, 108]);
const MAX_KEY_ENTRIES: usize = 256;

/// Returns the `Palette` of the page's `types.js`.
pub fn describe_palette(map: &Map) -> Value {
    let catalogue = &map.catalogue;
    let mut is_tile_used = vec![false; catalogue.tiles.len()];
    map.levels().iter().flat_map(|level| &level.terrain).for_each(|&tile| is_tile_used[usize::from(tile)] = true);
    let describe_tile = |(Tile { name, color, walkable, .. }, is_used): (&Tile, bool)| {
        let is_default = catalogue.default_tile_names.contains(name);
        json!({ "name": name, "color": color, "walkable": walkable, "isDefault": is_default, "isUsed": is_used })
    };
    let used_type_names: BTreeSet<_> = map.objects().iter().map(|object| &object.name).collect();
    let describe_type = |object_type: &ObjectType| {
        let ObjectType { name, kind, .. } = object_type;
        let cells = Vec::from_iter(object_type.instantiate(0, Cell::default(), Transform::IDENTITY).cells());
        let is_default = catalogue.default_type_names.contains(&**name);
        let is_used = used_type_names.contains(name);
        json!({ "name": name, "kind": kind, "cells": cells, "isDefault": is_default, "isUsed": is_used })
    };
    json!({
        "tiles": Vec::from_iter(catalogue.tiles.iter().zip(is_tile_used).map(describe_tile)),
        "objects": Vec::from_iter(catalogue.object_types().iter().map(describe_type)),
    })
}

/// Returns the label and the object count of each icon on the map, and a PNG with those icons in one row.
pub fn render_icon_key(outcome: &Outcome) -> Result<ApiResponse> {
    let map = &outcome.map;
    let mut counts = BTreeMap::<_, usize>::new();
    for object in map.objects() {
        *counts.entry(Symbol::from_object(map, object).label).or_default() += 1;
    }
    let mut symbols = Symbol::list_distinct(map);
    symbols.truncate(MAX_KEY_ENTRIES);
    let mut icons = outcome.sources.load_icons();
    let mut sheet = Canvas::new(SLOT_PIXELS * symbols.len().max(1), SLOT_PIXELS, SLOT_COLOR);
    for (index, Symbol { icon, tint, .. }) in symbols.iter().enumerate() {
        let centre = [index as f32 + 0.5, 0.5].map(|slots| slots * SLOT_PIXELS as f32);
        sheet.draw_sprite(centre, &*icons.get_sprite(icon, ICON_PIXELS, *tint)?);
    }
    let entries = symbols.iter().map(|symbol| json!({ "label": symbol.label, "count": counts[symbol.label] }));
    Ok(ApiResponse { json: entries.collect(), bytes: sheet.encode_png() })
}

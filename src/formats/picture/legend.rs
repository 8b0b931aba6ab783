//! The legend: a panel with the caption and the names of the picture's icons and tiles.

use super::{Canvas, Icons, Symbol, TEXT_COLOR, TileArt, Tint, create_window_canvas, get_player_color};
use crate::diagnostic::Result;
use crate::grid::{Kernel, Mask, Rect};
use crate::map::Map;

pub(super) const MIN_HEIGHT: usize = 480;
const LINE_HEIGHT: usize = 23;
const TOP_MARGIN: usize = 10;
const BOTTOM_MARGIN: usize = 2;
/// The number of characters that fit beside an icon or a swatch, and on a line without one.
const MAX_LABEL_LENGTH: usize = 22;
const MAX_TEXT_LENGTH: usize = 26;
const LABEL_INDENT: i32 = 28;
const COLUMN_WIDTH: usize = 36 + MAX_LABEL_LENGTH * Canvas::GLYPH_WIDTH;
const MAX_COLUMN_COUNT: usize = 4;
const SWATCH_SIZE: usize = 16;
const ICON_SIZE: f32 = 20.0;

enum LineKind<'a> {
    Heading,
    Text,
    /// The index of a tile.
    Swatch(u8),
    Icon(&'a str, Tint),
    Object(Symbol<'a>),
}

struct Line<'a> {
    kind: LineKind<'a>,
    text: String,
}

pub(super) struct Legend<'a> {
    map: &'a Map,
    lines: Vec<Line<'a>>,
    lines_per_column: usize,
}

impl<'a> Legend<'a> {
    pub fn new(map: &'a Map, caption: &[String], height: usize) -> Self {
        let mut lines = Vec::new();
        let mut add_line = |kind: LineKind<'a>, text: String| lines.push(Line { kind, text });
        for (index, text) in caption.iter().enumerate() {
            add_line(if index == 0 { LineKind::Heading } else { LineKind::Text }, text.clone());
        }
        for start in &map.starts {
            let tint = Tint::from_color(get_player_color(Some(start.player)));
            add_line(LineKind::Icon("start", tint), format!("player {}", start.player));
        }
        add_line(LineKind::Text, String::new());
        for symbol in Symbol::list_distinct(map) {
            let text = symbol.label.replace('_', " ");
            add_line(LineKind::Object(symbol), text);
        }
        add_line(LineKind::Text, String::new());
        for (index, tile) in map.catalogue.tiles.iter().enumerate() {
            if map.levels().iter().any(|level_state| level_state.terrain.contains(&(index as u8))) {
                add_line(LineKind::Swatch(index as u8), tile.name.replace('_', " "));
            }
        }
        let lines_per_column = (height - TOP_MARGIN - BOTTOM_MARGIN) / LINE_HEIGHT;
        lines.truncate(lines_per_column * MAX_COLUMN_COUNT);
        Self { map, lines, lines_per_column }
    }

    pub fn width(&self) -> usize {
        self.lines.len().div_ceil(self.lines_per_column) * COLUMN_WIDTH
    }

    pub fn draw(&self, canvas: &mut Canvas, icons: &mut Icons) -> Result<()> {
        for (index, Line { kind, text }) in self.lines.iter().enumerate() {
            let x = (index / self.lines_per_column * COLUMN_WIDTH) as i32;
            let y = (index % self.lines_per_column * LINE_HEIGHT + TOP_MARGIN) as i32;
            let sample = match (kind, icons.tile_art) {
                (LineKind::Swatch(tile), Some(art)) => draw_tile_sample(self.map, *tile, art)?,
                (LineKind::Object(symbol), Some(art)) => draw_object_sample(self.map, symbol.label, art)?,
                _ => None,
            };
            match kind {
                _ if let Some(sample) = sample => {
                    canvas
                        .draw_canvas([x + 11 - sample.width() as i32 / 2, y + 8 - sample.height() as i32 / 2], &sample);
                }
                LineKind::Swatch(tile) => {
                    let color = self.map.catalogue.tiles[usize::from(*tile)].color;
                    canvas.fill_rect([x + 3, y], SWATCH_SIZE, SWATCH_SIZE, color);
                }
                LineKind::Icon(icon, tint) | LineKind::Object(Symbol { icon, tint, .. }) => {
                    canvas.draw_sprite([x as f32 + 11.0, y as f32 + 8.0], &*icons.get_sprite(icon, ICON_SIZE, *tint)?);
                }
                LineKind::Heading | LineKind::Text => {}
            }
            let is_label = !matches!(kind, LineKind::Heading | LineKind::Text);
            let indent = if is_label { LABEL_INDENT } else { 0 };
            let text: String = text.chars().take(if is_label { MAX_LABEL_LENGTH } else { MAX_TEXT_LENGTH }).collect();
            canvas.draw_text([x + indent, y], &text, TEXT_COLOR, matches!(kind, LineKind::Heading));
        }
        Ok(())
    }
}

/// Draws a cell of `tile` in `art`, if one has no object. A cell without transitions is preferred.
fn draw_tile_sample(map: &Map, tile: u8, art: &dyn TileArt) -> Result<Option<Canvas>> {
    for (level, level_state) in map.levels().iter().enumerate() {
        let objects = map.objects().iter().filter(|object| object.level == level);
        let covered = Mask::from_cells(map.size, Vec::from_iter(objects.flat_map(|object| object.cells())));
        let cells = &level_state.find_tile_cells(tile, map.size.rect()) - &covered;
        if let Some(cell) = cells.eroded(Kernel::Square(1)).cells().chain(cells.cells()).next() {
            let mut canvas = create_window_canvas(map.size, Rect::from_cell(cell), SWATCH_SIZE);
            art.draw_level(&mut canvas, map, level, Rect::from_cell(cell), SWATCH_SIZE)?;
            return Ok(Some(canvas));
        }
    }
    Ok(None)
}

/// Draws the cells of an object with `label` in `art`. Returns `None` if `art` has no tile for it.
fn draw_object_sample(map: &Map, label: &str, art: &dyn TileArt) -> Result<Option<Canvas>> {
    let Some(object) = map.objects().iter().find(|object| Symbol::from_object(map, object).label == label) else {
        return Ok(None);
    };
    let window = Rect::from_cells(object.cells()).intersection(map.size.rect());
    let mut canvas = create_window_canvas(map.size, window, ICON_SIZE as usize);
    let drawn_ids = art.draw_level(&mut canvas, map, object.level, window, ICON_SIZE as usize)?;
    Ok(drawn_ids.contains(&object.id).then(|| canvas.downscale(ICON_SIZE as usize)))
}

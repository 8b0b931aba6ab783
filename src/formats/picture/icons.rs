//! Icons: vector drawings from `scripts/icons/`, rendered once for each size and colour.

use super::Sprite;
use crate::diagnostic::{Diagnostic, Result};
use crate::map::Color;
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use svgtypes::{SimplePathSegment as Segment, SimplifyingPathParser};
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Icon {
    /// The width of the icon's 100 x 100 drawing, in cells.
    size: f32,
    /// Each is `PAINT PATH`, or `PAINT/WIDTH PATH` for a line. A path is SVG's, or `circle X Y R`.
    parts: Vec<String>,
    /// Whether the icon has a dark outline, for contrast with any terrain.
    #[serde(default)]
    outline: bool,
    /// Whether the icon is rotated and reflected with its object.
    #[serde(default)]
    rotates: bool,
}

/// A left-right reflection, if `is_reflected`, followed by a clockwise rotation.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Orientation {
    pub degrees: usize,
    pub is_reflected: bool,
}

/// The colours from which an icon's paints `main`, `light`, `dark` and `owner` are derived.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tint {
    pub main: Color,
    pub owner: Color,
}

impl Tint {
    pub fn from_color(color: Color) -> Self {
        Self { main: color, owner: color }
    }
}

const DEFAULT_SET: &str = "common";
const MIN_SPRITE_SIZE: f32 = 2.0;
const MAX_SPRITE_SIZE: f32 = 600.0;

#[derive(PartialEq, Eq, Hash)]
struct SpriteKey {
    name: String,
    width: u32,
    tint: Tint,
    orientation: Orientation,
}

/// A parsed entry of an icon's `parts`.
struct StyledPath {
    path: Path,
    color: [u8; 4],
    /// The width of the stroke, or `None` if the path is filled.
    stroke_width: Option<f32>,
}

type ReadIconSet<'a> = dyn Fn(&str) -> Result<String> + 'a;

pub struct Icons<'a> {
    /// If set, it draws the terrain and the objects that it has tiles for.
    pub tile_art: Option<&'a dyn super::TileArt>,
    read_set: Box<ReadIconSet<'a>>,
    sets: BTreeMap<String, BTreeMap<String, Icon>>,
    sprites: HashMap<SpriteKey, Rc<Sprite>>,
}

impl<'a> Icons<'a> {
    /// `read_set` returns the TOML of a set. The icon `heroes/mill` is in the set `heroes`, and `tree` in `common`.
    pub fn new(read_set: impl Fn(&str) -> Result<String> + 'a) -> Self {
        Self { tile_art: None, read_set: Box::new(read_set), sets: BTreeMap::new(), sprites: HashMap::new() }
    }

    /// Returns the set of the icon `name`, and its name in that set.
    pub fn split_name(name: &str) -> (&str, &str) {
        name.rsplit_once('/').unwrap_or((DEFAULT_SET, name))
    }

    /// Returns the names by which a catalogue refers to the icons of `set`.
    pub fn list_names(&mut self, set: &str) -> Result<Vec<String>> {
        let prefix = if set == DEFAULT_SET { String::new() } else { format!("{set}/") };
        Ok(self.load_set(set)?.keys().map(|name| format!("{prefix}{name}")).collect())
    }

    fn load_set(&mut self, set: &str) -> Result<&BTreeMap<String, Icon>> {
        if !self.sets.contains_key(set) {
            let icons = toml::from_str(&(self.read_set)(set)?)
                .map_err(|error| Diagnostic::new(format!("in the icon set `{set}`: {error}")))?;
            self.sets.insert(set.into(), icons);
        }
        Ok(&self.sets[set])
    }

    fn load_icon(&mut self, name: &str) -> Result<&Icon> {
        let (set, name) = Self::split_name(name);
        let icons = self.load_set(set)?;
        icons.get(name).ok_or_else(|| {
            Diagnostic::unknown_name("icon", name, icons.keys().map(String::as_str))
                .with_detail(format!("in the icon set `{set}`"))
        })
    }

    /// Returns the width of the icon `name`, in cells.
    pub fn get_size(&mut self, name: &str) -> Result<f32> {
        Ok(self.load_icon(name)?.size.clamp(0.1, 64.0))
    }

    /// Returns the icon `name` at `width` pixels, from the cache if it was rendered before.
    pub fn get_sprite(&mut self, name: &str, width: f32, tint: Tint) -> Result<Rc<Sprite>> {
        self.get_oriented_sprite(name, width, tint, Orientation::default())
    }

    /// Like `get_sprite`, but applies `orientation` if the icon has `rotates`.
    pub(super) fn get_oriented_sprite(
        &mut self,
        name: &str,
        width: f32,
        tint: Tint,
        orientation: Orientation,
    ) -> Result<Rc<Sprite>> {
        let is_oriented = orientation != Orientation::default() && self.load_icon(name)?.rotates;
        let key = SpriteKey {
            name: name.to_owned(),
            width: width.clamp(MIN_SPRITE_SIZE, MAX_SPRITE_SIZE).round() as u32,
            tint,
            orientation: if is_oriented { orientation } else { Orientation::default() },
        };
        if let Some(sprite) = self.sprites.get(&key) {
            return Ok(sprite.clone());
        }
        let sprite = Rc::new(Sprite::new(&self.render_oriented_pixmap(name, key.width, tint, key.orientation)?));
        self.sprites.insert(key, sprite.clone());
        Ok(sprite)
    }

    /// Renders the icon `name` at `width` pixels on a transparent background. An outline adds 4 pixels.
    pub fn render_pixmap(&mut self, name: &str, width: u32, tint: Tint) -> Result<Pixmap> {
        self.render_oriented_pixmap(name, width, tint, Orientation::default())
    }

    fn render_oriented_pixmap(
        &mut self,
        name: &str,
        width: u32,
        tint: Tint,
        orientation: Orientation,
    ) -> Result<Pixmap> {
        let hint = "an entry of `parts` is a paint and a path, such as \"#8a5a2b M0 0H100V100Z\" \
                    or \"dark/6 circle 50 50 40\"";
        render_icon(self.load_icon(name)?, width, tint, orientation).ok_or_else(|| {
            Diagnostic::new(format!("the icon `{name}` has an invalid entry in `parts`")).with_hint(hint)
        })
    }
}

fn parse_styled_path(text: &str, tint: Tint) -> Option<StyledPath> {
    let (style, path) = text.split_once(' ')?;
    let (paint, stroke_width) = match style.split_once('/') {
        Some((paint, width)) => (paint, Some(width.parse().ok()?)),
        None => (style, None),
    };
    Some(StyledPath { path: parse_path(path)?, color: parse_paint(paint, tint)?, stroke_width })
}

fn render_icon(icon: &Icon, width: u32, tint: Tint, orientation: Orientation) -> Option<Pixmap> {
    let margin = if icon.outline { 2 } else { 0 };
    let scale = width as f32 / 100.0;
    let mut pixmap = Pixmap::new(width + 2 * margin, width + 2 * margin)?;
    let (sine, cosine) = libm::sincosf((orientation.degrees as f32).to_radians());
    let transform = Transform::from_translate(-50.0, -50.0)
        .post_scale(if orientation.is_reflected { -1.0 } else { 1.0 }, 1.0)
        .post_concat(Transform::from_row(cosine, sine, -sine, cosine, 50.0, 50.0))
        .post_scale(scale, scale)
        .post_translate(margin as f32, margin as f32);
    for text in &icon.parts {
        let StyledPath { path, color: [red, green, blue, alpha], stroke_width } = parse_styled_path(text, tint)?;
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, alpha);
        match stroke_width {
            Some(width) => {
                let stroke =
                    Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
                pixmap.stroke_path(&path, &paint, &stroke, transform, None);
            }
            None => pixmap.fill_path(&path, &paint, FillRule::Winding, transform, None),
        }
    }
    if icon.outline {
        add_outline(&mut pixmap);
    }
    Some(pixmap)
}

/// Composites a dark copy of the drawing, dilated by one pixel, under the drawing.
fn add_outline(pixmap: &mut Pixmap) {
    const OUTLINE_RGBA: [u16; 4] = [22, 16, 12, 255];
    let width = pixmap.width() as usize;
    let (pixels, _) = pixmap.data_mut().as_chunks_mut::<4>();
    let alphas: Vec<u8> = pixels.iter().map(|&[.., alpha]| alpha).collect();
    for index in width..pixels.len() - width {
        let neighbours = [index - width, index - 1, index + 1, index + width];
        let dilated_alpha = neighbours.into_iter().fold(0, |max, neighbour| alphas[neighbour].max(max));
        let coverage = u16::from(dilated_alpha) * u16::from(255 - alphas[index]) / 300;
        pixels[index] =
            [0, 1, 2, 3].map(|channel| pixels[index][channel] + (coverage * OUTLINE_RGBA[channel] / 255) as u8);
    }
}

fn parse_paint(text: &str, tint: Tint) -> Option<[u8; 4]> {
    let [red, green, blue] = match text {
        "main" => tint.main.0,
        "light" => tint.main.0.map(|channel| channel.saturating_add(channel / 5 + 22)),
        "dark" => tint.main.0.map(|channel| channel - channel / 3),
        "owner" => tint.owner.0,
        _ => return text.parse().ok().map(|color: svgtypes::Color| [color.red, color.green, color.blue, color.alpha]),
    };
    Some([red, green, blue, 255])
}

fn parse_path(text: &str) -> Option<Path> {
    if let Some(numbers) = text.strip_prefix("circle") {
        let numbers: Vec<f32> = numbers.split_whitespace().map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let [x, y, radius] = numbers.try_into().ok()?;
        return PathBuilder::from_circle(x, y, radius);
    }
    let mut path = PathBuilder::new();
    for segment in SimplifyingPathParser::from(text) {
        match segment.ok()? {
            Segment::MoveTo { x, y } => path.move_to(x as f32, y as f32),
            Segment::LineTo { x, y } => path.line_to(x as f32, y as f32),
            Segment::Quadratic { x1, y1, x, y } => path.quad_to(x1 as f32, y1 as f32, x as f32, y as f32),
            Segment::CurveTo { x1, y1, x2, y2, x, y } => {
                path.cubic_to(x1 as f32, y1 as f32, x2 as f32, y2 as f32, x as f32, y as f32)
            }
            Segment::ClosePath => path.close(),
        }
    }
    path.finish()
}

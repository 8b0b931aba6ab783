//! The fields of a tileset that rmg interprets, under their names in Tiled's JSON format.

use super::image::MAX_IMAGE_SIDE;
use crate::diagnostic::{Diagnostic, Result};
use crate::map::Color;
use serde::Deserialize;
use serde_json::Value;

/// A Wang id stores a colour in one byte, with 0 for unset.
const MAX_COLOR_COUNT: usize = 254;

#[derive(Deserialize)]
pub struct TilesetFields {
    pub name: String,
    pub tilewidth: u32,
    pub tileheight: u32,
    pub margin: u32,
    pub spacing: u32,
    #[serde(flatten)]
    pub(super) image: ImageFields,
    #[serde(default)]
    pub tileoffset: TileOffset,
    pub grid: Option<Grid>,
    #[serde(default)]
    objectalignment: String,
    #[serde(default)]
    pub transformations: Transformations,
    #[serde(default)]
    pub tiles: Vec<TileFields>,
    #[serde(default)]
    pub wangsets: Vec<WangSet>,
}

#[derive(Deserialize)]
pub struct ImageFields {
    pub image: Option<String>,
    pub imagewidth: Option<u64>,
    pub imageheight: Option<u64>,
    pub transparentcolor: Option<Color>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TileOffset {
    pub x: f64,
    pub y: f64,
}

#[derive(Deserialize)]
pub struct Grid {
    pub orientation: String,
    pub width: u32,
    pub height: u32,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Transformations {
    pub hflip: bool,
    pub vflip: bool,
    pub rotate: bool,
    pub preferuntransformed: bool,
}

#[derive(Deserialize)]
pub struct TileFields {
    pub id: u32,
    #[serde(default, rename = "type")]
    pub class: String,
    pub(super) probability: Option<f64>,
    #[serde(flatten)]
    pub(super) image: ImageFields,
    #[serde(default)]
    pub(super) x: u32,
    #[serde(default)]
    pub(super) y: u32,
    width: Option<u32>,
    height: Option<u32>,
    #[serde(default)]
    pub(super) animation: Vec<Frame>,
}

#[derive(Deserialize)]
pub struct Frame {
    pub tileid: u32,
}

#[derive(Deserialize)]
pub struct WangSet {
    pub name: String,
    #[serde(rename = "type")]
    kind: String,
    pub colors: Vec<WangColor>,
    pub wangtiles: Vec<WangTile>,
}

#[derive(Deserialize)]
pub struct WangColor {
    pub name: String,
    pub probability: f64,
}

#[derive(Deserialize)]
pub struct WangTile {
    pub tileid: u32,
    wangid: Value,
}

impl WangSet {
    /// Returns the colours of `tile`, clockwise from the top, with 0 at the positions that this kind of set ignores.
    pub fn get_wang_id(&self, tile: &WangTile) -> [u8; 8] {
        let mut id = <[u8; 8]>::deserialize(&tile.wangid).unwrap_or_default();
        if let Some(first_ignored) = ["corner", "edge"].iter().position(|&kind| kind == self.kind) {
            id.iter_mut().skip(first_ignored).step_by(2).for_each(|color| *color = 0);
        }
        id
    }

    fn validate(&self) -> Result<()> {
        let name = &self.name;
        let color_count = self.colors.len();
        if color_count > MAX_COLOR_COUNT {
            let message = format!("Wang set `{name}` has {color_count} colours; the limit is {MAX_COLOR_COUNT}");
            return Err(Diagnostic::new(message));
        }
        let is_valid = |id: [u8; 8]| id.iter().all(|&color| usize::from(color) <= color_count);
        let Some(tile) = self.wangtiles.iter().find(|tile| !<[u8; 8]>::deserialize(&tile.wangid).is_ok_and(is_valid))
        else {
            return Ok(());
        };
        let message = format!(
            "the `wangid` of tile {} in Wang set `{name}` must be 8 numbers from 0 to {color_count}, got {}",
            tile.tileid, tile.wangid
        );
        Err(Diagnostic::new(message).with_hint("open the tileset in Tiled 1.5 or later, and save it"))
    }
}

impl TileFields {
    /// Returns the size of this tile of a collection, whose image has `image_size`.
    pub(super) fn get_size(&self, image_size: [u32; 2]) -> Result<[u32; 2]> {
        let size = [self.width.unwrap_or(image_size[0]), self.height.unwrap_or(image_size[1])];
        let corner = [self.x, self.y];
        if (0..2).any(|axis| size[axis] == 0 || corner[axis].saturating_add(size[axis]) > image_size[axis]) {
            return Err(Diagnostic::new(format!("the rectangle of tile {} is empty or outside its image", self.id)));
        }
        Ok(size)
    }
}

impl TilesetFields {
    pub(super) fn validate(&self) -> Result<()> {
        let lengths = [
            ("tilewidth", self.tilewidth, 1),
            ("tileheight", self.tileheight, 1),
            ("margin", self.margin, 0),
            ("spacing", self.spacing, 0),
        ];
        for (name, length, min) in lengths {
            if !(min..=MAX_IMAGE_SIDE).contains(&length) {
                return Err(Diagnostic::new(format!("`{name}` must be from {min} to {MAX_IMAGE_SIDE}, got {length}")));
            }
        }
        let color_probabilities = self.wangsets.iter().flat_map(|set| &set.colors).map(|color| color.probability);
        let mut probabilities = self.tiles.iter().filter_map(|tile| tile.probability).chain(color_probabilities);
        if let Some(probability) = probabilities.find(|probability| !(0.0..=1e9).contains(probability)) {
            return Err(Diagnostic::new(format!("`probability` must be from 0 to 1e9, got {probability}")));
        }
        self.wangsets.iter().try_for_each(WangSet::validate)
    }

    /// Returns the numbers of columns and rows of tiles in the image `source`, which has `image_size`.
    pub(super) fn count_tiles(&self, source: &str, image_size: [u32; 2]) -> Result<[u32; 2]> {
        let count =
            |length: u32, tile: u32| (length + self.spacing).saturating_sub(self.margin) / (tile + self.spacing);
        let [width, height] = image_size;
        let counts = [count(width, self.tilewidth), count(height, self.tileheight)];
        if counts.contains(&0) {
            return Err(Diagnostic::new(format!("the image {source} of {width} x {height} pixels contains no tile")));
        }
        match self.image.imagewidth {
            Some(expected) if expected > 0 && count(expected as u32, self.tilewidth) != counts[0] => {
                let message = format!("the image {source} is {width} pixels wide; the tileset expects {expected}");
                Err(Diagnostic::new(message).with_hint("open the tileset in Tiled, which adjusts the ids, and save it"))
            }
            _ => Ok(counts),
        }
    }

    /// Returns the position of a tile object's anchor, as fractions of its width and height.
    pub fn get_object_anchor(&self, is_isometric: bool) -> [f64; 2] {
        crate::formats::tiled::projection::parse_object_alignment(&self.objectalignment, is_isometric)
    }
}

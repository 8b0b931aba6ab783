//! The tiles and object types that a template can use.

use super::{Data, Footprint, Reach};
use crate::diagnostic::{Diagnostic, Result};
use crate::grid::{Cell, Rect};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The tile index of a cell that has not been painted.
pub const VOID: u8 = 0;
/// The number of tiles that catalogues can define in addition to `VOID`.
const MAX_TILE_COUNT: usize = 254;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Color(pub [u8; 3]);

impl TryFrom<String> for Color {
    type Error = String;
    fn try_from(text: String) -> std::result::Result<Self, String> {
        let color: svgtypes::Color =
            text.parse().map_err(|_| format!("`{text}` is not a colour such as \"#3a7d44\""))?;
        Ok(Self([color.red, color.green, color.blue]))
    }
}

impl From<Color> for String {
    fn from(Color([red, green, blue]): Color) -> Self {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

/// The style in which the picture draws a tile. A catalogue sets it with `look`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TileStyle {
    #[default]
    Ground,
    Water,
    Road,
    /// Has square, sharp edges.
    Masonry,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tile {
    pub name: String,
    pub walkable: bool,
    #[serde(default = "Tile::default_color")]
    pub color: Color,
    /// The elevation relative to flat ground, about 1 for a mountain.
    #[serde(default)]
    pub height: f32,
    #[serde(default, skip_serializing)]
    pub look: TileStyle,
    /// The names of the icons that the picture scatters over this tile.
    #[serde(default, skip_serializing)]
    pub scenery: Vec<String>,
    /// The cost of entering this tile, by movement class.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub costs: BTreeMap<String, f64>,
    /// The tile's custom properties.
    #[serde(default, skip_serializing_if = "Data::is_empty")]
    pub data: Data,
}

impl Tile {
    pub fn default_color() -> Color {
        Color([128; 3])
    }

    fn create_void() -> Self {
        Self {
            name: "void".into(),
            walkable: false,
            color: Color([20, 20, 24]),
            height: 0.0,
            look: TileStyle::Masonry,
            scenery: Vec::new(),
            costs: BTreeMap::new(),
            data: Data::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct ObjectType {
    pub name: Arc<str>,
    pub kind: Arc<str>,
    pub footprint: Footprint,
    pub passable: bool,
    pub rotates: bool,
    /// Whether a symmetric copy may be the mirror image of the type.
    pub reflects: bool,
    pub icon: Option<String>,
    pub color: Option<Color>,
    /// The type's name in the picture's legend. Types with the same label have one entry.
    pub label: Option<String>,
    /// The initial properties of each object of this type.
    pub data: Data,
}

#[derive(Clone, Debug)]
pub struct Catalogue {
    /// The tiles by index, starting with `VOID`.
    pub tiles: Vec<Tile>,
    /// The object types, sorted by name.
    object_types: Vec<ObjectType>,
    /// The power of a single creature, by type name.
    pub creature_powers: BTreeMap<String, f64>,
    /// The tiles and the object types that only the default catalogue defines.
    pub default_tile_names: BTreeSet<String>,
    pub default_type_names: BTreeSet<String>,
    guard_radius: i32,
    pub(super) reach: Reach,
}

impl Catalogue {
    pub const DEFAULT_GUARD_RADIUS: i32 = 1;
    pub const MAX_GUARD_RADIUS: i32 = 3;

    pub fn new(mut tiles: Vec<Tile>, mut object_types: Vec<ObjectType>) -> Result<Self> {
        if tiles.first().is_none_or(|tile| tile.name != "void") {
            tiles.retain(|tile| tile.name != "void");
            tiles.insert(0, Tile::create_void());
        }
        let tile_count = tiles.len() - 1;
        if tile_count > MAX_TILE_COUNT {
            let message = format!("a map can have {MAX_TILE_COUNT} tiles, but its catalogues define {tile_count}");
            return Err(Diagnostic::new(message));
        }
        tiles.iter().try_for_each(Tile::validate_costs)?;
        object_types.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self {
            tiles,
            object_types,
            creature_powers: BTreeMap::new(),
            default_tile_names: BTreeSet::new(),
            default_type_names: BTreeSet::new(),
            guard_radius: Self::DEFAULT_GUARD_RADIUS,
            reach: Reach::default(),
        })
    }

    /// Returns the Chebyshev distance up to which a guard watches cells: 1 for a 3 x 3 square.
    pub fn guard_radius(&self) -> i32 {
        self.guard_radius
    }

    /// Sets the guard radius, or returns an error if `radius` is not from 0 to `MAX_GUARD_RADIUS`.
    pub fn set_guard_radius(&mut self, radius: i64) -> Result<()> {
        let max = Self::MAX_GUARD_RADIUS;
        if !(0..=i64::from(max)).contains(&radius) {
            return Err(Diagnostic::new(format!("`guard_radius` must be an integer from 0 to {max}, got {radius}")));
        }
        self.guard_radius = radius as i32;
        Ok(())
    }

    /// Returns the bounding box of the cells that a guard at `post` watches.
    pub fn get_guard_square(&self, post: Cell) -> Rect {
        Rect::from_cell(post).expanded(self.guard_radius)
    }

    pub fn get_tile_index(&self, name: &str) -> Result<u8> {
        let names = self.tiles.iter().map(|tile| tile.name.as_str());
        let index = names.clone().position(|tile_name| tile_name == name);
        index.map(|index| index as u8).ok_or_else(|| Diagnostic::unknown_name("tile", name, names))
    }

    pub fn object_types(&self) -> &[ObjectType] {
        &self.object_types
    }

    pub fn find_object_type(&self, name: &str) -> Option<&ObjectType> {
        let index = self.object_types.binary_search_by(|object_type| (*object_type.name).cmp(name)).ok()?;
        Some(&self.object_types[index])
    }

    pub fn get_object_type(&self, name: &str) -> Result<&ObjectType> {
        let names = self.object_types.iter().map(|object_type| &*object_type.name);
        self.find_object_type(name).ok_or_else(|| Diagnostic::unknown_name("object", name, names))
    }
}

//! Movement classes: the tiles that each can enter, and their costs.

use super::{Catalogue, LevelState, Tile};
use crate::diagnostic::{Diagnostic, Result};
use crate::grid::{Field, MAX_COST, Mask};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// The default movement class, which enters exactly the walkable tiles.
const WALK: &str = "walk";
/// The limits on the search for misspelt classes, which takes quadratic time in both.
const MAX_COMPARED_CLASSES: usize = 100;
const MAX_COMPARED_LENGTH: usize = 40;

/// The movement that the checks `reach` and `free_way` and the placement of objects assume.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub enum Reach {
    /// These classes count in addition to walking.
    Classes(Vec<String>),
    /// The map need not be connected.
    Disabled,
}

impl Default for Reach {
    fn default() -> Self {
        Self::Classes(Vec::new())
    }
}

impl From<Reach> for Value {
    fn from(reach: Reach) -> Self {
        match reach {
            Reach::Classes(classes) => classes.into(),
            Reach::Disabled => false.into(),
        }
    }
}

impl TryFrom<Value> for Reach {
    type Error = &'static str;
    fn try_from(value: Value) -> std::result::Result<Self, Self::Error> {
        match value {
            Value::Bool(false) => Ok(Self::Disabled),
            _ => serde_json::from_value(value).map(Self::Classes).or(Err("`reach` must be false or a list of names")),
        }
    }
}

/// The costs of a unit that can use one or more movement classes.
#[derive(Clone, Debug, PartialEq)]
pub struct Movement {
    /// The cost of entering each tile of the catalogue, or infinity if it is impassable.
    tile_costs: Vec<f32>,
    /// Whether the passable tiles are exactly the walkable ones.
    matches_walkable: bool,
}

impl Tile {
    /// Returns the cost for `class` to enter this tile, or `None` if it cannot.
    pub fn get_cost(&self, class: &str) -> Option<f64> {
        self.costs.get(class).copied().or((class == WALK && self.walkable).then_some(1.0))
    }

    pub(super) fn validate_costs(&self) -> Result<()> {
        if let Some((class, cost)) = self.costs.iter().find(|(_, cost)| !(1.0..=f64::from(MAX_COST)).contains(cost)) {
            let message = format!("`costs.{class}` of tile `{}` must be from 1 to {MAX_COST}, not {cost}", self.name);
            return Err(Diagnostic::new(message).with_hint("omit the classes that cannot enter the tile"));
        }
        if !self.walkable && self.costs.contains_key(WALK) {
            return Err(Diagnostic::new(format!("tile `{}` has `costs.{WALK}`, but `walkable = false`", self.name)));
        }
        Ok(())
    }
}

impl Catalogue {
    /// Returns the movement that takes the cheapest of `classes` on each tile. Each class must be `WALK`, or occur in
    /// the costs of a tile.
    pub fn get_movement<'a>(&self, classes: impl Iterator<Item = &'a str> + Clone) -> Result<Movement> {
        let known_classes = self.tiles.iter().flat_map(|tile| tile.costs.keys().map(String::as_str)).chain([WALK]);
        if let Some(class) = classes.clone().find(|class| !known_classes.clone().any(|known| known == *class)) {
            return Err(Diagnostic::unknown_name("movement class", class, BTreeSet::from_iter(known_classes)));
        }
        let get_min_cost =
            |tile: &Tile| classes.clone().filter_map(|class| tile.get_cost(class)).fold(f64::INFINITY, f64::min) as f32;
        let tile_costs: Vec<f32> = self.tiles.iter().map(get_min_cost).collect();
        let matches_walkable = self.tiles.iter().zip(&tile_costs).all(|(tile, cost)| tile.walkable == cost.is_finite());
        Ok(Movement { tile_costs, matches_walkable })
    }

    /// Returns a note for each class that only one tile names, and that differs by one edit from a more common class.
    pub fn describe_misspelt_classes(&self) -> Vec<String> {
        let mut tiles_by_class = BTreeMap::<&str, Vec<&str>>::new();
        for tile in &self.tiles {
            tile.costs.keys().for_each(|class| tiles_by_class.entry(class).or_default().push(&tile.name));
        }
        let common_classes = tiles_by_class.iter().filter(|(_, tiles)| tiles.len() > 1).map(|(&class, _)| class);
        let describe_class = |(&class, tiles): (&&str, &Vec<&str>)| {
            let &[tile] = &tiles[..] else { return None };
            let is_similar = |other: &&str| class != WALK && strsim::osa_distance(class, other) == 1;
            let intended_class = [WALK].into_iter().chain(common_classes.clone()).find(is_similar)?;
            Some(format!("only tile `{tile}` has the movement class `{class}`; did you mean `{intended_class}`?"))
        };
        let is_short = |(class, _): &(&&str, _)| class.len() <= MAX_COMPARED_LENGTH;
        tiles_by_class.iter().filter(is_short).take(MAX_COMPARED_CLASSES).filter_map(describe_class).collect()
    }

    pub fn get_walking_movement(&self) -> Movement {
        self.get_movement([WALK].into_iter()).expect("the default class always exists")
    }

    /// Returns the movement that `reach` describes, or `None` if it is `Reach::Disabled`.
    pub fn get_reach_movement(&self) -> Option<Movement> {
        self.resolve_reach(&self.reach).expect("`set_reach` validated the classes")
    }

    pub fn reach(&self) -> &Reach {
        &self.reach
    }

    /// Sets `reach`, or returns an error if it names an unknown class.
    pub fn set_reach(&mut self, reach: Reach) -> Result<()> {
        self.resolve_reach(&reach).map_err(|error| error.with_detail("in `reach`"))?;
        self.reach = reach;
        Ok(())
    }

    fn resolve_reach(&self, reach: &Reach) -> Result<Option<Movement>> {
        let Reach::Classes(classes) = reach else { return Ok(None) };
        self.get_movement(classes.iter().map(String::as_str).chain([WALK])).map(Some)
    }
}

impl Movement {
    /// Returns whether every passable tile costs 1.
    pub fn is_uniform(&self) -> bool {
        self.tile_costs.iter().all(|&cost| cost == 1.0 || cost.is_infinite())
    }

    /// Returns the cost of entering `tile` in a search. An impassable tile costs 1, because a path may end on one.
    #[inline]
    pub fn get_search_cost(&self, tile: u8) -> f32 {
        let cost = self.tile_costs[usize::from(tile)];
        if cost.is_finite() { cost } else { 1.0 }
    }

    /// Returns `get_search_cost` for each cell of `level_state`.
    pub fn compute_search_costs(&self, level_state: &LevelState) -> Field {
        level_state.map_tiles(|tile| self.get_search_cost(tile))
    }

    /// Returns the cost of entering each cell of `level_state`, with infinity for impassable tiles.
    pub fn compute_costs(&self, level_state: &LevelState) -> Field {
        level_state.map_tiles(|tile| self.tile_costs[usize::from(tile)])
    }

    /// Returns the cells of `level_state` whose tile is passable.
    pub fn compute_passable_cells(&self, level_state: &LevelState) -> Mask {
        if self.matches_walkable {
            return level_state.walkable.clone();
        }
        let size = level_state.size();
        Mask::from_values(size, size.rect(), &level_state.terrain, |tile| {
            self.tile_costs[usize::from(tile)].is_finite()
        })
    }

    /// Returns the passable cells that are neither blocked nor dead ends.
    pub fn compute_open_cells(&self, level_state: &LevelState) -> Mask {
        let mut cells = self.compute_passable_cells(level_state);
        cells.difference_with(&level_state.blocked);
        cells.difference_with(&level_state.dead_ends);
        cells
    }
}

impl LevelState {
    /// Returns the field of `get_value` for each cell's tile index.
    pub fn map_tiles(&self, get_value: impl Fn(u8) -> f32) -> Field {
        Field::new(self.size(), self.size().rect(), self.terrain.iter().map(|&tile| get_value(tile)).collect(), 0.0)
    }
}

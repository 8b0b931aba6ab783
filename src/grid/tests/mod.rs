//! Compares each grid primitive with a naive reference implementation.

mod distances;
mod fields;
mod hexes;
mod masks;
mod shapes;
pub(crate) mod symmetry;

use super::{Cell, Connectivity, Mask, NEIGHBOUR_OFFSETS, Rect, Size};
use crate::random::Random;
use proptest::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

type CellSet = BTreeSet<Cell>;

const CASE_COUNT: u32 = 120;

fn to_set(mask: &Mask) -> CellSet {
    mask.cells().collect()
}

fn filter_cells(size: Size, predicate: impl Fn(Cell) -> bool) -> CellSet {
    size.rect().cells().filter(|&cell| predicate(cell)).collect()
}

/// Returns random cells in a random rectangle, so that bounding boxes and word boundaries vary.
fn create_random_mask(size: Size, random: &mut Random) -> Mask {
    let mut pick_corner =
        || Cell::new(random.next_below(size.width as usize) as i32, random.next_below(size.height as usize) as i32);
    let random_rect = Rect::from_cells([pick_corner(), pick_corner()]);
    let rect = if random.next_below(2) == 0 { size.rect() } else { random_rect };
    let density = [0.01, 0.45, 0.7, 0.97][random.next_below(4)];
    Mask::from_cells(size, rect.cells().filter(|_| random.next_f64() < density).collect::<Vec<_>>())
}

/// Returns a strategy for two masks of the same size, and a seed.
fn generate_mask_pair() -> impl Strategy<Value = (Mask, Mask, u64)> {
    (prop_oneof![1..20, 62..67, 120..140], 1..24, any::<u64>()).prop_map(|(width, height, seed)| {
        let size = Size::new(width, height);
        let mut random = Random::new(seed);
        (create_random_mask(size, &mut random), create_random_mask(size, &mut random), seed)
    })
}

/// Returns the path cost from `sources` to each reachable cell, by the Bellman-Ford algorithm.
fn compute_reference_distances(
    sources: &CellSet,
    passable: &CellSet,
    connectivity: Connectivity,
    get_cost: impl Fn(Cell) -> u32,
) -> BTreeMap<Cell, u32> {
    let mut distances: BTreeMap<Cell, u32> = sources.iter().map(|&cell| (cell, 0)).collect();
    let mut changed: Vec<Cell> = sources.iter().copied().collect();
    while !changed.is_empty() {
        for cell in std::mem::take(&mut changed) {
            for direction in (0..8).step_by(if connectivity == Connectivity::Four { 2 } else { 1 }) {
                let length = 2 + direction as u32 % 2;
                let neighbour = cell + NEIGHBOUR_OFFSETS[direction];
                if !passable.contains(&neighbour) {
                    continue;
                }
                let distance = distances[&cell] + length * get_cost(neighbour);
                if distances.get(&neighbour).is_none_or(|&current| distance < current) {
                    distances.insert(neighbour, distance);
                    changed.push(neighbour);
                }
            }
        }
    }
    distances
}

/// Returns the 4-connected component of `cells` that contains `start`.
fn find_reference_component(cells: &CellSet, start: Cell) -> CellSet {
    compute_reference_distances(&CellSet::from([start]), cells, Connectivity::Four, |_| 1).into_keys().collect()
}

//! Multi-source shortest-path distances on the grid.

use super::{Cell, Field, IndexOffsets, Mask, Rect, Size};

/// The steps that a square grid allows. On a hex grid, both values mean the six neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connectivity {
    /// Orthogonal steps only.
    Four,
    /// Also diagonal steps, at 1.5 times the cost, even between two impassable cells.
    Eight,
}

/// An incremental form of Dijkstra's algorithm: adding sources revisits only the cells whose distance decreases.
///
/// With step costs of 2 and 3, no priority queue is needed. The cells at distance d are the orthogonal neighbours of
/// those at d - 2 and the diagonal neighbours of those at d - 3, so a distance is final when it is first assigned.
pub struct DistanceMap {
    size: Size,
    connectivity: Connectivity,
    /// Includes an impassable border, so that steps need no bounds check.
    rect: Rect,
    /// For each cell of `rect`: its distance in half steps plus one, `IMPASSABLE` or `UNREACHED`.
    labels: Vec<u32>,
    /// A ring buffer of the cell indices that have each of the last four labels.
    frontiers: [Vec<u32>; 4],
}

const IMPASSABLE: u32 = 0;
const UNREACHED: u32 = u32::MAX;

impl DistanceMap {
    pub fn new(passable: &Mask, connectivity: Connectivity) -> Self {
        let rect = passable.bounds().expanded(1);
        let mut labels = vec![IMPASSABLE; rect.area()];
        passable.write_value(rect, &mut labels, UNREACHED);
        Self { size: passable.size(), connectivity, rect, labels, frontiers: Default::default() }
    }

    /// Computes the distances from `sources`, which need not be in `passable`: a path may start at an entrance.
    pub fn from_sources(sources: &Mask, passable: &Mask, connectivity: Connectivity) -> Self {
        let mut distance_map = Self::new(&(passable | sources), connectivity);
        distance_map.add_sources(sources.cells());
        distance_map
    }

    /// Adds `sources` at distance 0. Impassable sources are ignored.
    pub fn add_sources(&mut self, sources: impl IntoIterator<Item = Cell>) {
        self.add_sources_at_distance(sources, 0);
    }

    /// Adds `sources` with an initial distance of `half_steps`.
    pub fn add_sources_at_distance(&mut self, sources: impl IntoIterator<Item = Cell>, half_steps: u32) {
        let Self { rect, labels, frontiers, .. } = self;
        let mut lengths = [0; 4];
        let mut label = half_steps + 1;
        let first_slot = label as usize % 4;
        frontiers[first_slot].clear();
        for index in sources.into_iter().filter(|&cell| rect.contains(cell)).map(|cell| rect.index_of(cell)) {
            if labels[index] > label {
                labels[index] = label;
                frontiers[first_slot].push(index as u32);
            }
        }
        lengths[first_slot] = frontiers[first_slot].len();
        let stride = rect.width() as isize;
        let hex_offsets = self.size.topology.is_hex().then(|| IndexOffsets::new(self.size.topology, *rect));
        let edge_count = if hex_offsets.is_some() { 6 } else { 4 };
        while lengths != [0; 4] {
            label += 1;
            // The slots of `label`, `label - 2` and `label - 3`.
            let [slot, orthogonal_slot, diagonal_slot] = [0, 2, 1].map(|offset| (label as usize + offset) % 4);
            let mut frontier = std::mem::take(&mut frontiers[slot]);
            let capacity = edge_count * (lengths[orthogonal_slot] + lengths[diagonal_slot]) + 1;
            if frontier.len() < capacity {
                frontier.resize(capacity, 0);
            }
            let previous = &frontiers[orthogonal_slot][..lengths[orthogonal_slot]];
            let mut length = match &hex_offsets {
                Some(hex) => {
                    expand_frontier(labels, previous, |index| *hex.get_hex_offsets(index), label, &mut frontier)
                }
                None => expand_frontier(labels, previous, |_| [-stride, -1, 1, stride], label, &mut frontier),
            };
            if self.connectivity == Connectivity::Eight && hex_offsets.is_none() {
                let previous = &frontiers[diagonal_slot][..lengths[diagonal_slot]];
                let offsets = [-stride - 1, 1 - stride, stride - 1, stride + 1];
                length += expand_frontier(labels, previous, |_| offsets, label, &mut frontier[length..]);
            }
            frontiers[slot] = frontier;
            lengths[slot] = length;
            lengths[diagonal_slot] = 0;
        }
    }

    /// Returns the distance from `cell` to the nearest source in half steps, or `None` if `cell` is unreachable.
    #[inline]
    pub fn get_distance(&self, cell: Cell) -> Option<u32> {
        let label = self.get_label(cell);
        (label != IMPASSABLE && label != UNREACHED).then(|| label - 1)
    }

    /// Lowers each of `limits` to the distance plus 1 of its cell, in a row that starts at `first`, if that is reachable.
    #[inline]
    pub fn lower_to_distances<const N: usize>(&self, first: Cell, limits: &mut [u32; N]) {
        let last = first + Cell::new(N as i32 - 1, 0);
        let labels: [u32; N] = if self.rect.contains(first) && self.rect.contains(last) {
            *self.labels[self.rect.index_of(first)..].first_chunk().expect("`last` is in the same row")
        } else {
            std::array::from_fn(|dx| self.get_label(first + Cell::new(dx as i32, 0)))
        };
        for (limit, label) in limits.iter_mut().zip(labels) {
            *limit = if label == IMPASSABLE { *limit } else { label.min(*limit) };
        }
    }

    #[inline]
    fn get_label(&self, cell: Cell) -> u32 {
        if self.rect.contains(cell) { self.labels[self.rect.index_of(cell)] } else { IMPASSABLE }
    }

    /// Returns the neighbours of `cell` that lie on a shortest path from it to a source.
    pub fn list_closer_neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        let distance = self.get_distance(cell);
        let is_on_shortest_path = move |&(neighbour, cost): &(Cell, u32)| {
            self.get_distance(neighbour).is_some_and(|remaining| Some(remaining + cost) == distance)
        };
        self.size.topology.steps(cell, self.connectivity).filter(is_on_shortest_path).map(|(neighbour, _)| neighbour)
    }

    /// Returns a shortest path from `start` to a source, including both, that enters only cells with `is_allowed`.
    pub fn trace_path(&self, start: Cell, is_allowed: impl Fn(Cell) -> bool) -> Option<Vec<Cell>> {
        let mut path = vec![start];
        let mut dead_ends = Vec::new();
        loop {
            let current = *path.last()?;
            if self.get_distance(current)? == 0 {
                return Some(path);
            }
            match self.list_closer_neighbours(current).find(|&next| is_allowed(next) && !dead_ends.contains(&next)) {
                Some(next) => path.push(next),
                None => dead_ends.push(path.pop()?),
            }
        }
    }

    /// Returns the distances in steps, with infinity for unreachable cells.
    pub fn to_field(&self) -> Field {
        let interior = self.rect.expanded(-1);
        let to_steps = |&label: &u32| if label as i32 > 0 { (label as i32 - 1) as f32 * 0.5 } else { f32::INFINITY };
        let mut values = Vec::with_capacity(interior.area());
        for y in interior.top..interior.bottom {
            let row = &self.labels[self.rect.index_of(Cell::new(interior.left, y))..][..interior.width()];
            values.extend(row.iter().map(to_steps));
        }
        Field::new(self.size, interior, values, f32::INFINITY)
    }
}

/// Assigns `label` to each neighbour of `frontier` that has a higher one, writes those neighbours to `output`, and
/// returns their count. The loop is branchless.
#[inline]
fn expand_frontier<const N: usize>(
    labels: &mut [u32],
    frontier: &[u32],
    get_offsets: impl Fn(usize) -> [isize; N],
    label: u32,
    output: &mut [u32],
) -> usize {
    let mut length = 0;
    for &index in frontier {
        for offset in get_offsets(index as usize) {
            let neighbour = (index as usize).wrapping_add_signed(offset);
            let old_label = labels[neighbour];
            labels[neighbour] = old_label.min(label);
            output[length] = neighbour as u32;
            length += usize::from(old_label > label);
        }
    }
    length
}

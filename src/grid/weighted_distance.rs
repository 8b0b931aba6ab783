//! Multi-source shortest-path distances where each cell has a cost to enter.

use super::path::MAX_COST;
use super::{Cell, Connectivity, Field, IndexOffsets, Mask, Rect, Size};
use std::hint::select_unpredictable;

/// The limit on the sites of `compute_territories`.
pub const MAX_TERRITORY_COUNT: usize = u32::BITS as usize;
/// The number of cells that are added to the queue at a time.
const BATCH_CAPACITY: usize = 256;
/// Exceeds the cost of the most expensive step, a diagonal one at `MAX_COST`.
const BUCKET_COUNT: usize = 512;
const END_OF_LIST: u32 = u32::MAX;
/// No path improves on this distance, so a cell that has it is never entered.
const IMPASSABLE: f64 = f64::NEG_INFINITY;

/// Dijkstra's algorithm with a circular queue of buckets that are 1 wide. Every step costs at least 1, so the entries
/// of a bucket can be expanded in any order, and fractional costs are exact.
pub struct WeightedDistanceMap {
    size: Size,
    connectivity: Connectivity,
    /// The bounding box of the passable cells, with a border of impassable ones.
    rect: Rect,
    /// The cost of entering each cell of `rect`.
    costs: Vec<f32>,
    /// For each cell of `rect`: its distance, infinity if it was not reached, or `IMPASSABLE`.
    distances: Vec<f64>,
}

/// An entry of the queue. The entries of a bucket form a linked list.
#[derive(Clone, Copy)]
struct QueueEntry {
    distance: f64,
    index: u32,
    next: u32,
}

/// A circular queue of buckets that are 1 wide.
struct BucketQueue {
    heads: [u32; BUCKET_COUNT],
    entries: Vec<QueueEntry>,
    free_head: u32,
    length: usize,
}

impl BucketQueue {
    fn new() -> Self {
        Self { heads: [END_OF_LIST; BUCKET_COUNT], entries: Vec::new(), free_head: END_OF_LIST, length: 0 }
    }

    #[inline]
    fn push(&mut self, index: usize, distance: f64) {
        let head = &mut self.heads[distance as u32 as usize % BUCKET_COUNT];
        let entry = QueueEntry { distance, index: index as u32, next: *head };
        if let Some(free_entry) = self.entries.get_mut(self.free_head as usize) {
            *head = std::mem::replace(&mut self.free_head, free_entry.next);
            *free_entry = entry;
        } else {
            *head = self.entries.len() as u32;
            self.entries.push(entry);
        }
        self.length += 1;
    }

    #[inline]
    fn pop(&mut self, bucket: usize) -> Option<QueueEntry> {
        let head = &mut self.heads[bucket % BUCKET_COUNT];
        let stored = self.entries.get_mut(*head as usize)?;
        let entry = *stored;
        stored.next = std::mem::replace(&mut self.free_head, *head);
        *head = entry.next;
        self.length -= 1;
        Some(entry)
    }
}

impl WeightedDistanceMap {
    /// A step costs its length times the value of `costs`, clamped from 1 to `MAX_COST`, at the cell that it enters.
    pub fn new(passable: &Mask, connectivity: Connectivity, costs: &Field) -> Self {
        let rect = passable.bounds().expanded(1);
        let mut distances = vec![IMPASSABLE; rect.area()];
        passable.write_value(rect, &mut distances, f64::INFINITY);
        let mut costs = costs.values_in(rect).into_owned();
        costs.iter_mut().for_each(|cost| *cost = cost.clamp(1.0, MAX_COST));
        Self { size: passable.size(), connectivity, rect, costs, distances }
    }

    /// Returns the cost of a step of `half_steps` that enters `cell`, which must be passable or adjoin such a cell.
    #[inline]
    pub fn get_step_cost(&self, cell: Cell, half_steps: u32) -> f64 {
        f64::from(self.costs[self.rect.index_of(cell)]) * f64::from(half_steps) / 2.0
    }

    /// Adds `sources` at `initial_distance`. Paths can leave an impassable source.
    pub fn add_sources(&mut self, sources: impl IntoIterator<Item = Cell>, initial_distance: f64) {
        let mut queue = BucketQueue::new();
        let topology = self.size.topology;
        for source in sources {
            if self.lower_distance(source, initial_distance) {
                queue.push(self.rect.index_of(source), initial_distance);
            } else if self.get_distance(source).is_none() {
                for (neighbour, half_steps) in topology.steps(source, self.connectivity) {
                    if self.rect.contains(neighbour) {
                        let distance = initial_distance + self.get_step_cost(neighbour, half_steps);
                        if self.lower_distance(neighbour, distance) {
                            queue.push(self.rect.index_of(neighbour), distance);
                        }
                    }
                }
            }
        }
        self.run_search(queue, initial_distance, |_, _, _| {});
    }

    /// Searches from `sites`, which must be passable and number at most `MAX_TERRITORY_COUNT`, on a map that has no
    /// sources yet. Returns, for each site, the cells that are strictly nearer to it than to every other site.
    pub fn compute_territories(&mut self, sites: &[Cell]) -> Vec<Mask> {
        let mut queue = BucketQueue::new();
        // For each cell, a bit set of the nearest sites.
        let mut owners = vec![0u32; self.distances.len()];
        for (bit, &site) in sites.iter().enumerate() {
            owners[self.rect.index_of(site)] |= 1 << bit;
            if self.lower_distance(site, 0.0) {
                queue.push(self.rect.index_of(site), 0.0);
            }
        }
        // A step costs at least a bucket's width, so a cell's predecessors leave the queue before it does.
        self.run_search(queue, 0.0, |index, neighbour, is_predecessor| {
            owners[index] |= select_unpredictable(is_predecessor, owners[neighbour], 0);
        });
        let bounds = self.get_bounds();
        let get_row = |y| &owners[self.rect.index_of(Cell::new(bounds.left, y))..][..bounds.width()];
        let select_cells = |bit: usize| {
            Mask::from_rows(self.size, bounds, (bounds.top..bounds.bottom).map(get_row), |owner| owner == 1 << bit)
        };
        (0..sites.len()).map(select_cells).collect()
    }

    /// Empties `queue`, whose distances are at least `min_distance`. For each neighbour of a cell that leaves the
    /// queue, `on_step` receives the indices of both, and whether a cheapest path to the cell comes from that neighbour.
    fn run_search(&mut self, queue: BucketQueue, min_distance: f64, on_step: impl FnMut(usize, usize, bool)) {
        let stride = self.rect.width() as isize;
        let orthogonal_steps = [(-1, 1.0), (1, 1.0), (-stride, 1.0), (stride, 1.0)];
        if self.size.topology.is_hex() {
            let offsets = IndexOffsets::new(self.size.topology, self.rect);
            let get_steps = |index| -> [_; 6] {
                let hex_offsets = offsets.get_hex_offsets(index);
                std::array::from_fn(|direction| (hex_offsets[direction], 1.0))
            };
            self.relax_steps(queue, min_distance, get_steps, on_step);
        } else if self.connectivity == Connectivity::Four {
            self.relax_steps(queue, min_distance, |_| orthogonal_steps, on_step);
        } else {
            let [left, right, up, down] = orthogonal_steps;
            let steps =
                [left, right, up, down, (-stride - 1, 1.5), (-stride + 1, 1.5), (stride - 1, 1.5), (stride + 1, 1.5)];
            self.relax_steps(queue, min_distance, |_| steps, on_step);
        }
    }

    /// Implements `run_search`. `get_steps` returns the index offset and the length of each step from an index.
    fn relax_steps<const STEP_COUNT: usize>(
        &mut self,
        mut queue: BucketQueue,
        min_distance: f64,
        get_steps: impl Fn(usize) -> [(isize, f64); STEP_COUNT],
        mut on_step: impl FnMut(usize, usize, bool),
    ) {
        let distances = &mut self.distances[..];
        let costs = &self.costs[..distances.len()];
        // The cells whose distance decreased. Collecting them without a branch avoids a misprediction for each step.
        let mut lowered = [0u32; BATCH_CAPACITY];
        let mut bucket = min_distance as u32 as usize;
        while queue.length > 0 {
            crate::budget::check_interrupt();
            let mut lowered_count = 0;
            while lowered_count + STEP_COUNT <= BATCH_CAPACITY {
                let Some(QueueEntry { distance, index, .. }) = queue.pop(bucket) else {
                    bucket += 1;
                    break;
                };
                let index = index as usize;
                if distances[index] < distance {
                    continue;
                }
                let cost = f64::from(costs[index]);
                for (offset, length) in get_steps(index) {
                    let neighbour = index.wrapping_add_signed(offset);
                    let old_distance = distances[neighbour];
                    let new_distance = distance + f64::from(costs[neighbour]) * length;
                    on_step(index, neighbour, old_distance + cost * length == distance);
                    distances[neighbour] = if new_distance < old_distance { new_distance } else { old_distance };
                    lowered[lowered_count % BATCH_CAPACITY] = neighbour as u32;
                    lowered_count += usize::from(new_distance < old_distance);
                }
            }
            lowered[..lowered_count].iter().for_each(|&index| queue.push(index as usize, distances[index as usize]));
        }
    }

    /// Returns the bounding box of the passable cells.
    fn get_bounds(&self) -> Rect {
        self.rect.expanded(-1).intersection(self.size.rect())
    }

    /// Stores `distance` and returns true if `cell` is passable and had a greater distance.
    #[inline]
    fn lower_distance(&mut self, cell: Cell, distance: f64) -> bool {
        let is_shorter = self.rect.contains(cell) && distance < self.distances[self.rect.index_of(cell)];
        if is_shorter {
            self.distances[self.rect.index_of(cell)] = distance;
        }
        is_shorter
    }

    /// Returns the cost of the cheapest path from a source to `cell`, or `None` if `cell` is unreachable.
    #[inline]
    pub fn get_distance(&self, cell: Cell) -> Option<f64> {
        self.rect.contains(cell).then(|| self.distances[self.rect.index_of(cell)]).filter(|value| value.is_finite())
    }

    /// Returns the distances, with infinity for unreachable cells.
    pub fn to_field(&self) -> Field {
        let bounds = self.get_bounds();
        let mut values = Vec::with_capacity(bounds.area());
        for y in bounds.top..bounds.bottom {
            let row = &self.distances[self.rect.index_of(Cell::new(bounds.left, y))..][..bounds.width()];
            values.extend(row.iter().map(|distance| distance.abs() as f32));
        }
        Field::new(self.size, bounds, values, f32::INFINITY)
    }
}

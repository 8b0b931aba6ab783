//! A* search on the grid, with a bucket queue.

use super::{Cell, Connectivity, Field, Mask, NEIGHBOUR_OFFSETS, Topology};
use std::cell::RefCell;

/// The maximum cost of entering a cell. The minimum is 1.
pub const MAX_COST: f32 = 250.0;

/// Costs are multiplied by this and rounded to integers, so that the queue can be a circular array of buckets.
const COST_SCALE: u32 = 4;
const UNWEIGHTED_BUCKET_COUNT: u32 = 8;
const WEIGHTED_BUCKET_COUNT: u32 = 4096;

/// Path costs saturate at this value, because a label has 29 bits for the cost and 3 for the direction.
const MAX_PATH_COST: u32 = (1 << 29) - 1;
/// Ends a bucket's linked list.
const NO_ENTRY: u32 = u32::MAX;
/// The bits of a direction set that stand for orthogonal steps.
const ORTHOGONAL_DIRECTIONS: u8 = 0b0101_0101;
/// The direction sets of an unshifted and of a shifted hexagon: the orthogonal steps and two of the diagonal ones.
const HEX_DIRECTIONS: [u32; 2] = [0b1111_0101, 0b0101_1111];
const HEX_POINTY_DIRECTIONS: [u32; 2] = [0b0111_1101, 0b1101_0111];

/// Returns the cost, per unit of length, of the step from the first cell to the second.
pub trait StepCost: Fn(Cell, Cell) -> f32 + Copy {}

impl<F: Fn(Cell, Cell) -> f32 + Copy> StepCost for F {}

thread_local! {
    /// The buffer for `AStar::labels`. It is all zero between searches, so that the time of a search depends on the
    /// number of visited cells and not on the map's area.
    static LABELS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

/// Returns a low-cost 4-connected path that can run at any angle, or `None` if `goal` is unreachable. The search uses
/// diagonal steps that do not pass between two impassable cells, and each is then replaced by two orthogonal steps.
/// On a hex grid, it is a lowest-cost path.
pub fn find_road(start: Cell, goal: Cell, passable: &Mask, get_cost: Option<impl StepCost>) -> Option<Vec<Cell>> {
    let path = run_a_star(start, goal, passable, Connectivity::Eight, false, get_cost)?;
    if passable.size().topology.is_hex() {
        return Some(path);
    }
    let mut road = vec![start];
    for &[from, to] in path.array_windows() {
        let is_diagonal = from.x != to.x && from.y != to.y;
        let get_cost_key = |&cell: &Cell| get_cost.map_or(0, |get_cost| get_cost(from, cell).max(0.0).to_bits());
        let corners = [Cell::new(to.x, from.y), Cell::new(from.x, to.y)];
        if is_diagonal
            && let Some(corner) =
                corners.into_iter().filter(|&corner| passable.contains(corner)).min_by_key(get_cost_key)
        {
            road.push(corner);
        }
        road.push(to);
    }
    Some(road)
}

/// Returns a lowest-cost path that includes `start` and `goal`, or `None` if there is none. Neither needs to be in
/// `passable`. A step costs its length times the value of `costs` at the cell that it enters.
pub fn find_path(
    start: Cell,
    goal: Cell,
    passable: &Mask,
    connectivity: Connectivity,
    costs: Option<&Field>,
) -> Option<Vec<Cell>> {
    find_weighted_path(start, goal, passable, connectivity, costs.map(|costs| |_, to| costs.get_value(to)))
}

/// Like `find_path`, but the cost of a step may also depend on the cell that it leaves.
pub fn find_weighted_path(
    start: Cell,
    goal: Cell,
    passable: &Mask,
    connectivity: Connectivity,
    get_cost: Option<impl StepCost>,
) -> Option<Vec<Cell>> {
    run_a_star(start, goal, passable, connectivity, true, get_cost)
}

fn run_a_star(
    start: Cell,
    goal: Cell,
    passable: &Mask,
    connectivity: Connectivity,
    allows_diagonal_gaps: bool,
    get_cost: Option<impl StepCost>,
) -> Option<Vec<Cell>> {
    LABELS.with_borrow_mut(|labels| {
        if labels.len() < passable.size().area() {
            *labels = vec![0; passable.size().area()];
        }
        let is_canonical = get_cost.is_none()
            && allows_diagonal_gaps
            && connectivity == Connectivity::Eight
            && !passable.size().topology.is_hex();
        let mut search =
            AStar { goal, passable, connectivity, allows_diagonal_gaps, is_canonical, labels, visited: Vec::new() };
        let path = match get_cost {
            None => search.search_from(start, 1, UNWEIGHTED_BUCKET_COUNT, |_, _| 1),
            Some(get_cost) => search.search_from(start, COST_SCALE, WEIGHTED_BUCKET_COUNT, |from, to| {
                (get_cost(from, to).clamp(1.0, MAX_COST) * COST_SCALE as f32 + 0.5) as u32
            }),
        };
        search.visited.iter().for_each(|&index| labels[index as usize] = 0);
        path
    })
}

/// Returns those of the allowed `directions` in which a shortest path that takes its diagonal steps first can continue
/// after a step in `last_direction`. These are the natural and the forced neighbours of jump point search.
#[inline]
fn select_canonical_directions(directions: u32, last_direction: u32) -> u32 {
    let allowed = (directions as u8).rotate_right(last_direction);
    let after_orthogonal = 0b0000_0001 | !allowed >> 1 & 0b0000_0010 | !allowed << 1 & 0b1000_0000;
    let after_diagonal = 0b1000_0011 | !allowed >> 1 & 0b0000_0100 | !allowed << 1 & 0b0100_0000;
    let canonical = if last_direction.is_multiple_of(2) { after_orthogonal } else { after_diagonal };
    (allowed & canonical).rotate_left(last_direction).into()
}

struct AStar<'a> {
    goal: Cell,
    passable: &'a Mask,
    connectivity: Connectivity,
    /// Whether a diagonal step may pass between two impassable cells.
    allows_diagonal_gaps: bool,
    /// Whether all steps of a kind cost the same, so that only `select_canonical_directions` need to be tried.
    is_canonical: bool,
    /// For each cell, `!(cost << 3 | direction)` of the best path to it. An unvisited cell has 0, the worst value.
    labels: &'a mut [u32],
    /// The indices of the labels to reset after the search.
    visited: Vec<u32>,
}

#[derive(Clone, Copy)]
struct QueueEntry {
    cell: Cell,
    cost: u32,
    /// The index of the next entry in the same bucket, or `NO_ENTRY`.
    next: u32,
}

impl AStar<'_> {
    /// Returns the heuristic: the unobstructed distance from `cell` to the goal, in half steps.
    fn estimate_distance(&self, cell: Cell) -> u32 {
        match (self.passable.size().topology, self.connectivity) {
            (Topology::Square, Connectivity::Four) => 2 * (cell.x.abs_diff(self.goal.x) + cell.y.abs_diff(self.goal.y)),
            (topology, _) => topology.distance_in_half_steps(cell, self.goal),
        }
    }

    /// Returns a bit set in which bit n means that the step `NEIGHBOUR_OFFSETS[n]` from `cell` is allowed.
    #[inline(always)]
    fn get_allowed_directions(&self, cell: Cell) -> u32 {
        let [above, middle, below] = self.passable.read_three_rows(cell - Cell::new(1, 1));
        let mut directions = middle >> 2 & 1
            | (below >> 1 & 0b10)
            | (below << 1 & 0b100)
            | (below << 3 & 0b1000)
            | (middle << 4 & 0b1_0000)
            | (above << 5 & 0b1110_0000);
        let orthogonal = directions as u8 & ORTHOGONAL_DIRECTIONS;
        if cell.distance_in_half_steps(self.goal) <= 3
            && let Some(direction) = NEIGHBOUR_OFFSETS.iter().position(|&offset| cell + offset == self.goal)
        {
            directions |= 1 << direction;
        }
        let topology = self.passable.size().topology;
        match (topology, self.connectivity) {
            (Topology::Hex, _) => directions & HEX_DIRECTIONS[topology.get_parity(cell)],
            (Topology::HexPointy, _) => directions & HEX_POINTY_DIRECTIONS[topology.get_parity(cell)],
            (_, Connectivity::Four) => directions & u32::from(ORTHOGONAL_DIRECTIONS),
            (_, Connectivity::Eight) if self.allows_diagonal_gaps => directions,
            (_, Connectivity::Eight) => {
                directions & u32::from(ORTHOGONAL_DIRECTIONS | orthogonal.rotate_left(1) | orthogonal.rotate_right(1))
            }
        }
    }

    /// Runs the search. `min_cost` is a lower bound of `get_cost`. `bucket_count` must be a power of two that exceeds
    /// the largest increase in priority (cost plus heuristic) of one step.
    #[inline]
    fn search_from(
        &mut self,
        start: Cell,
        min_cost: u32,
        bucket_count: u32,
        get_cost: impl Fn(Cell, Cell) -> u32,
    ) -> Option<Vec<Cell>> {
        let size = self.passable.size();
        let diagonal_surcharge = u32::from(!size.topology.is_hex());
        let to_bucket_index = |priority: u32| (priority & (bucket_count - 1)) as usize;
        // Each bucket is a stack, linked through `entries`: among equal priorities, the newest is closest to the goal.
        let mut buckets = vec![NO_ENTRY; bucket_count as usize];
        let mut entries = vec![QueueEntry { cell: start, cost: 0, next: NO_ENTRY }];
        let mut priority = self.estimate_distance(start) * min_cost;
        let mut queue_length = 1;
        buckets[to_bucket_index(priority)] = 0;
        self.labels[size.index_of(start)] = !0;
        self.visited.push(size.index_of(start) as u32);
        while queue_length > 0 {
            let bucket = &mut buckets[to_bucket_index(priority)];
            if *bucket == NO_ENTRY {
                priority += 1;
                continue;
            }
            let QueueEntry { cell, cost, next } = entries[*bucket as usize];
            *bucket = next;
            queue_length -= 1;
            let is_stale = !self.labels[size.index_of(cell)] >> 3 != cost;
            if is_stale {
                continue;
            }
            if cell == self.goal {
                return Some(self.reconstruct_path(start));
            }
            let mut directions = self.get_allowed_directions(cell);
            if self.is_canonical && cost > 0 {
                directions = select_canonical_directions(directions, !self.labels[size.index_of(cell)] & 0b111);
            }
            while directions != 0 {
                let direction = directions.trailing_zeros();
                directions &= directions - 1;
                let neighbour = cell + NEIGHBOUR_OFFSETS[direction as usize];
                let index = size.index_of(neighbour);
                let step_length = 2 + (direction & diagonal_surcharge);
                let old_cost = !self.labels[index] >> 3;
                // Most neighbours fail this bound, which spares the call of `get_cost`.
                if old_cost <= cost + step_length * min_cost {
                    continue;
                }
                let new_cost = (cost + step_length * get_cost(cell, neighbour)).min(MAX_PATH_COST);
                if new_cost < old_cost {
                    self.labels[index] = !(new_cost << 3 | direction);
                    self.visited.push(index as u32);
                    let bucket = &mut buckets[to_bucket_index(new_cost + self.estimate_distance(neighbour) * min_cost)];
                    entries.push(QueueEntry { cell: neighbour, cost: new_cost, next: *bucket });
                    *bucket = entries.len() as u32 - 1;
                    queue_length += 1;
                }
            }
        }
        None
    }

    fn reconstruct_path(&self, start: Cell) -> Vec<Cell> {
        let get_predecessor = |&cell: &Cell| {
            let direction = !self.labels[self.passable.size().index_of(cell)] & 0b111;
            (cell != start).then(|| cell - NEIGHBOUR_OFFSETS[direction as usize])
        };
        let mut path: Vec<Cell> = std::iter::successors(Some(self.goal), get_predecessor).collect();
        path.reverse();
        path
    }
}

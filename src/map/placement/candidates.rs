//! A priority queue of the cells of a region, whose priorities decrease as objects are added.

use crate::grid::{Cell, DistanceMap, Mask, SetBits};
use crate::random::hash_cell;
use multiversion::multiversion;

const BLOCK_SIDE: i32 = 8;
const BLOCK_AREA: usize = (BLOCK_SIDE * BLOCK_SIDE) as usize;
/// The stored priority of a cell that is not a candidate. Every other priority is at least 1.
const ABSENT: u32 = 0;

/// A square of cells, whose priorities are refreshed together: a new object changes those of a whole neighbourhood.
struct Block {
    corner: Cell,
    /// An upper bound of each cell's priority, in row-major order.
    priorities: [u32; BLOCK_AREA],
    /// The index of the cell that has the block's key.
    best_index: usize,
}

struct Rejection {
    block_index: usize,
    cell_index: usize,
    priority: u32,
}

/// Cells in descending order of priority. Where a method takes `distances`, no priority exceeds the cell's distance
/// plus 1. A hash of the cell breaks ties.
pub(super) struct Candidates {
    seed: u64,
    blocks: Vec<Block>,
    /// A tournament tree. The key of block `i` is at `blocks.len() + i`, and node `n` is the maximum of `2n` and `2n + 1`.
    /// A key has a priority in its high half and a hash in its low half.
    keys: Vec<u64>,
    rejections: Vec<Rejection>,
}

/// Maps `value` to a priority with the same total order.
pub(super) fn to_priority(value: f32) -> u32 {
    const SIGN_BIT: u32 = 1 << 31;
    if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | SIGN_BIT }
}

/// Returns the maximum of `priorities`, and the bits of the indices that have it.
#[multiversion(targets("x86_64+avx2"))]
fn find_maxima(priorities: &[u32; BLOCK_AREA]) -> (u32, u64) {
    let max = priorities.iter().fold(ABSENT, |max, &priority| max.max(priority));
    (max, priorities.iter().enumerate().fold(0, |bits, (index, &priority)| bits | u64::from(priority == max) << index))
}

#[multiversion(targets("x86_64+avx2"))]
fn lower_priorities(block: &mut Block, distances: &DistanceMap) {
    for (dy, row) in (0..).zip(block.priorities.as_chunks_mut::<{ BLOCK_SIDE as usize }>().0) {
        distances.lower_to_distances(block.corner + Cell::new(0, dy), row);
    }
}

impl Block {
    fn get_cell(&self, index: usize) -> Cell {
        self.corner + Cell::new(index as i32 % BLOCK_SIDE, index as i32 / BLOCK_SIDE)
    }

    /// Updates `best_index`, and returns that cell's key, which is 0 if the block has no candidate.
    fn compute_key(&mut self, seed: u64) -> u64 {
        let (priority, tied_cells) = find_maxima(&self.priorities);
        if priority == ABSENT {
            return 0;
        }
        let hash_index = |index: i32| {
            let cell = self.get_cell(index as usize);
            hash_cell(seed, cell.x, cell.y) >> 32 << 32 | index as u64
        };
        let best = SetBits(tied_cells).map(hash_index).fold(0, u64::max);
        self.best_index = best as u32 as usize;
        u64::from(priority) << 32 | best >> 32
    }
}

impl Candidates {
    pub fn new(cells: &Mask, seed: u64, get_priority: impl Fn(Cell) -> u32, distances: Option<&DistanceMap>) -> Self {
        let bounds = cells.bounds();
        let mut blocks = Vec::new();
        for top in (bounds.top..bounds.bottom).step_by(BLOCK_SIDE as usize) {
            crate::budget::check_interrupt();
            for corner in (bounds.left..bounds.right).step_by(BLOCK_SIDE as usize).map(|left| Cell::new(left, top)) {
                let read_row = |dy: usize| cells.read_word(corner + Cell::new(0, dy as i32)) as u8;
                let cells = u64::from_le_bytes(std::array::from_fn(read_row));
                if cells != 0 {
                    let block = blocks.push_mut(Block { corner, priorities: [ABSENT; _], best_index: 0 });
                    for index in SetBits(cells).map(|index| index as usize % BLOCK_AREA) {
                        block.priorities[index] = get_priority(block.get_cell(index)).max(1);
                    }
                    distances.inspect(|distances| lower_priorities(block, distances));
                }
            }
        }
        let mut keys = vec![0; blocks.len()];
        keys.extend(blocks.iter_mut().map(|block| block.compute_key(seed)));
        for node in (1..blocks.len()).rev() {
            keys[node] = keys[2 * node].max(keys[2 * node + 1]);
        }
        Self { seed, blocks, keys, rejections: Vec::new() }
    }

    fn update_key(&mut self, block_index: usize) {
        let mut node = self.blocks.len() + block_index;
        self.keys[node] = self.blocks[block_index].compute_key(self.seed);
        while node > 1 {
            self.keys[node / 2] = self.keys[node].max(self.keys[node ^ 1]);
            node /= 2;
        }
    }

    /// Returns the index of the block that has the highest key, or `None` if no cell is a candidate.
    fn find_best_block(&self) -> Option<usize> {
        let best_key = self.keys.get(1).copied().filter(|&key| key != 0)?;
        let mut node = 1;
        while node < self.blocks.len() {
            node = 2 * node + usize::from(self.keys[2 * node] != best_key);
        }
        Some(node - self.blocks.len())
    }

    /// Makes the rejected cells candidates again, for an item with other requirements.
    pub fn restore_rejected(&mut self) {
        let mut block_indices = Vec::with_capacity(self.rejections.len());
        for Rejection { block_index, cell_index, priority } in self.rejections.drain(..) {
            self.blocks[block_index].priorities[cell_index] = priority;
            block_indices.push(block_index);
        }
        block_indices.sort_unstable();
        block_indices.dedup();
        block_indices.into_iter().for_each(|block_index| self.update_key(block_index));
    }

    /// Returns the first result of `try_cell` in priority order, and rejects the cells before it. The accepted cell
    /// remains a candidate. Cells below `min_priority` are not tried.
    pub fn find_map<T>(
        &mut self,
        min_priority: u32,
        distances: Option<&DistanceMap>,
        mut try_cell: impl FnMut(Cell) -> Option<T>,
    ) -> Option<T> {
        loop {
            let block_index = self.find_best_block()?;
            let block = &mut self.blocks[block_index];
            let cell = block.get_cell(block.best_index);
            let priority = block.priorities[block.best_index];
            if priority < min_priority {
                return None;
            } else if let Some(distances) = distances
                && distances.get_distance(cell).is_some_and(|distance| distance + 1 < priority)
            {
                lower_priorities(block, distances);
            } else if let Some(result) = try_cell(cell) {
                return Some(result);
            } else {
                self.rejections.push(Rejection { block_index, cell_index: block.best_index, priority });
                block.priorities[block.best_index] = ABSENT;
            }
            self.update_key(block_index);
        }
    }
}

//! Selects cells of a mask, at random or by position.

use super::mask::{SetBits, count_bits};
use super::{Cell, Mask, Rect, SymmetryGroup};
use crate::random::Random;
use std::collections::BTreeMap;

/// The precision of a probability in `Mask::sample_cells`.
const PROBABILITY_BITS: u32 = 24;
/// `Mask::pick_cells` stores one prefix sum of the cell counts for each block. Fewer picks use larger blocks.
const MIN_WORDS_PER_BLOCK: usize = 16;
const MAX_WORDS_PER_BLOCK: usize = 256;

impl Mask {
    /// Keeps each cell with `probability`. A cell and its copies under `group` get the same result.
    pub fn sample_cells(&self, probability: f64, group: SymmetryGroup, random: &mut Random) -> Self {
        let mut sample = match group {
            SymmetryGroup::Trivial => self.clone(),
            _ => group.select_representatives(&self.with_symmetric_copies(group)),
        };
        let threshold = (probability * f64::from(1 << PROBABILITY_BITS)) as u32;
        if threshold < 1 << PROBABILITY_BITS {
            sample.words.iter_mut().for_each(|word| *word = sample_bits(*word, threshold, random));
        }
        &sample.with_symmetric_copies(group) & self
    }

    /// Returns up to `count` distinct cells of the mask, in random order.
    pub fn pick_cells(&self, count: usize, random: &mut Random) -> Vec<Cell> {
        let words_per_block = (self.words.len() / count.max(1) / 16).clamp(MIN_WORDS_PER_BLOCK, MAX_WORDS_PER_BLOCK);
        let mut cell_count = 0;
        let mut prefix_sums = Vec::with_capacity(self.words.len() / words_per_block + 1);
        for block in self.words.chunks(words_per_block) {
            prefix_sums.push(cell_count);
            cell_count += count_bits(block);
        }
        let find_cell_by_rank = |rank: usize| {
            let block = prefix_sums.partition_point(|&sum| sum <= rank) - 1;
            let mut index = block * words_per_block;
            let mut remaining = rank - prefix_sums[block];
            while remaining >= self.words[index].count_ones() as usize {
                remaining -= self.words[index].count_ones() as usize;
                index += 1;
            }
            let position = self.word_rect.cell_at(index);
            Cell::new(position.x * 64 + SetBits(self.words[index]).nth(remaining).unwrap_or(0), position.y)
        };
        // A sparse Fisher-Yates shuffle of the ranks: only the swapped entries are stored.
        let mut swapped_ranks = BTreeMap::new();
        let pick_cell = |index: usize| {
            let swap_index = index + random.next_below(cell_count - index);
            let displaced = swapped_ranks.remove(&index).unwrap_or(index);
            if swap_index == index {
                find_cell_by_rank(displaced)
            } else {
                find_cell_by_rank(swapped_ranks.insert(swap_index, displaced).unwrap_or(swap_index))
            }
        };
        (0..count.min(cell_count)).map(pick_cell).collect()
    }

    /// Returns the cell with the smallest unobstructed distance to `target`. Ties go to the first run in row-major order.
    pub fn find_nearest_cell(&self, target: Cell) -> Option<Cell> {
        let map_rect = self.size().rect();
        let mut radius = 4;
        loop {
            let window = Rect::from_cell(target).expanded(radius).intersection(map_rect);
            let mut nearest = None;
            let mut min_distance = u32::MAX;
            (self & &Self::from_rect(self.size(), window)).for_each_run(|run| {
                let cell = Cell::new(target.x.clamp(run.left, run.right - 1), run.y);
                let distance = self.size().topology.distance_in_half_steps(target, cell);
                if distance < min_distance {
                    min_distance = distance;
                    nearest = Some(cell);
                }
            });
            if window == map_rect || min_distance <= 2 * radius as u32 {
                return nearest;
            }
            radius *= 4;
        }
    }

    /// Returns the cell of the mask that is nearest to its centroid.
    pub fn find_central_cell(&self) -> Option<Cell> {
        let mut cell_count = 0;
        let mut x_sum = 0;
        let mut y_sum = 0;
        self.for_each_run(|run| {
            let length = i64::from(run.right - run.left);
            cell_count += length;
            x_sum += length * i64::from(run.left + run.right) / 2;
            y_sum += length * i64::from(run.y);
        });
        self.find_nearest_cell(Cell::new(x_sum.checked_div(cell_count)? as i32, (y_sum / cell_count) as i32))
    }
}

/// Keeps each set bit of `word` if a random number of `PROBABILITY_BITS` bits is below `threshold`. The 64 comparisons
/// run in parallel from the most significant bit, and stop when all are decided.
fn sample_bits(word: u64, threshold: u32, random: &mut Random) -> u64 {
    let mut kept = 0;
    let mut undecided = word;
    for bit in (threshold.trailing_zeros()..PROBABILITY_BITS).rev() {
        if undecided == 0 {
            break;
        }
        let random_bits = random.next_u64();
        let threshold_bits = 0u64.wrapping_sub(u64::from(threshold >> bit & 1));
        kept |= undecided & threshold_bits & !random_bits;
        undecided &= !(random_bits ^ threshold_bits);
    }
    kept
}

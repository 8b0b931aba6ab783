//! Counts a mask's cells in the hexagon around every cell, in a time that does not depend on the radius.
//!
//! The algorithm is written for rows of pointy-topped hexagons, and flat-topped ones are transposed. A count is a sum
//! of differences of row prefix sums, taken along the hexagon's four slanted edges. On each edge either `q` or `q + r`
//! is constant, so one running sum for each value of those two slides down the rows.

use super::transposition::transpose_values;
use super::{Field, Mask, Rect, Topology};
use multiversion::multiversion;

/// The prefix sums of each row of a rectangle.
struct PrefixSums {
    rect: Rect,
    /// For each row, the number of cells before each column and after the last.
    sums: Vec<u16>,
}

impl PrefixSums {
    /// Sets `totals[i]` to `combine` of itself and the number of cells of row `r` whose `q` is below `first_q + i`.
    #[inline(always)]
    fn accumulate(&self, totals: &mut [u32], r: i32, first_q: i32, combine: impl Fn(u32, u32) -> u32) {
        if !(self.rect.top..self.rect.bottom).contains(&r) {
            return;
        }
        let width = self.rect.width();
        let row = &self.sums[(r - self.rect.top) as usize * (width + 1)..][..=width];
        let first_column = first_q + (r >> 1) - self.rect.left;
        let skipped_count = totals.len().min((-first_column).max(0) as usize);
        let prefix_sums = &row[first_column.clamp(0, width as i32) as usize..];
        let totals = &mut totals[skipped_count..];
        let (inside, beyond) = totals.split_at_mut(prefix_sums.len().min(totals.len()));
        inside.iter_mut().zip(prefix_sums).for_each(|(total, &sum)| *total = combine(*total, sum.into()));
        beyond.iter_mut().for_each(|total| *total = combine(*total, row[width].into()));
    }
}

impl Mask {
    /// Implements `count_neighbours` on a hex grid. `bounds` contains every cell with a count above 0.
    pub(super) fn count_hex_neighbours(&self, radius: i32, bounds: Rect) -> Field {
        let values = if bounds.is_empty() {
            Vec::new()
        } else if self.size().topology == Topology::Hex {
            let rect = bounds.transposed();
            transpose_values(&count_in_rows(&self.transposed(), radius, rect), rect.width())
        } else {
            count_in_rows(self, radius, bounds)
        };
        Field::new(self.size(), bounds, values, 0.0)
    }

    #[inline(always)]
    fn compute_prefix_sums(&self, rect: Rect) -> PrefixSums {
        let mut sums = vec![0u16; (rect.width() + 1) * rect.height()];
        for (y, row) in (rect.top..).zip(sums.chunks_mut(rect.width() + 1)) {
            let mut count = 0;
            for (x, sums) in (rect.left..).step_by(64).zip(row[1..].chunks_mut(64)) {
                let word = self.read_word([x, y].into());
                for (bit, sum) in sums.iter_mut().enumerate() {
                    *sum = count + (word << (63 - bit)).count_ones() as u16;
                }
                count += word.count_ones() as u16;
            }
        }
        PrefixSums { rect, sums }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
fn count_in_rows(mask: &Mask, radius: i32, rect: Rect) -> Vec<f32> {
    let sums = mask.compute_prefix_sums(rect);
    let length = rect.width() + rect.height() / 2 + 1;
    let first_q = rect.left - ((rect.bottom - 1) >> 1);
    let first_sum = rect.left + rect.top - (rect.top >> 1);
    // The upper right minus the lower left edge, by `q`. The lower right minus the upper left edge, by `q + r`.
    let mut by_q = vec![0u32; length];
    let mut by_sum = vec![0u32; length];
    let mut values = Vec::with_capacity(rect.area());
    for r in rect.top - radius..rect.bottom {
        crate::budget::check_interrupt();
        let entering = r + radius;
        let leaving = r - radius - 1;
        sums.accumulate(&mut by_q, entering, first_q - radius, u32::wrapping_sub);
        sums.accumulate(&mut by_q, r, first_q - radius, u32::wrapping_add);
        sums.accumulate(&mut by_q, r, first_q + radius + 1, u32::wrapping_add);
        sums.accumulate(&mut by_q, leaving, first_q + radius + 1, u32::wrapping_sub);
        sums.accumulate(&mut by_sum, entering, first_sum - entering + radius + 1, u32::wrapping_add);
        sums.accumulate(&mut by_sum, r, first_sum - r + radius + 1, u32::wrapping_sub);
        sums.accumulate(&mut by_sum, r, first_sum - r - radius, u32::wrapping_sub);
        sums.accumulate(&mut by_sum, leaving, first_sum - leaving - radius, u32::wrapping_add);
        if r >= rect.top {
            let q = rect.left - (r >> 1);
            let totals = by_q[(q - first_q) as usize..].iter().zip(&by_sum[(q + r - first_sum) as usize..]);
            values.extend(totals.take(rect.width()).map(|(a, b)| a.wrapping_add(*b) as i32 as f32));
        }
    }
    values
}

//! The chamfer distance transform: distances that ignore obstacles, with 1 per orthogonal and 1.5 per diagonal step.
//! On a hex grid, it gives the exact number of steps.

use super::{Cell, Field, Mask, Rect, Topology, select_min};

/// Returns the distance from each cell of `rect` to the nearest cell of `sources`, which must lie in `rect`.
pub fn compute_unobstructed_distance(sources: &Mask, rect: Rect) -> Field {
    if rect.is_empty() {
        return Field::constant(sources.size(), f32::INFINITY);
    }
    // A shortest path can take its horizontal steps first, so rows are processed once and the sweeps vectorise.
    let mut distances = vec![f32::INFINITY; rect.area()];
    let ascending: Vec<f32> = (1..=rect.width()).map(|distance| distance as f32).collect();
    let descending: Vec<f32> = ascending.iter().rev().copied().collect();
    let mut runs = Vec::new();
    sources.for_each_run(|run| runs.push(run));
    for runs in runs.chunk_by(|a, b| a.y == b.y) {
        let row = &mut distances[rect.index_of(Cell::new(rect.left, runs[0].y))..][..rect.width()];
        let mut start = 0;
        for (index, run) in runs.iter().enumerate() {
            let [left, right] = [run.left, run.right].map(|x| (x - rect.left) as usize);
            let end = runs.get(index + 1).map_or(row.len(), |next| (right + (next.left - rect.left) as usize) / 2);
            row[start..left].copy_from_slice(&descending[descending.len() - (left - start)..]);
            row[left..right].fill(0.0);
            row[right..end].copy_from_slice(&ascending[..end - right]);
            start = end;
        }
    }
    let width = rect.width();
    let topology = sources.size().topology;
    let mut previous_row = vec![f32::INFINITY; width + 4];
    for is_upward in [false, true] {
        // A flat-topped hexagon adjoins the diagonal cells of only one of the two rows next to it.
        let to_diagonal_length = |x: i32| if (x % 2 == 1) == is_upward { 1.0 } else { 2.0 };
        let diagonal_lengths: Vec<f32> = match topology {
            Topology::Hex => (rect.left..rect.right).map(to_diagonal_length).collect(),
            _ => Vec::new(),
        };
        for step in 0..rect.height() {
            let y = if is_upward { rect.height() - 1 - step } else { step };
            let row = &mut distances[y * width..][..width];
            let [far_left, left, centre, right, far_right] =
                [0, 1, 2, 3, 4].map(|offset| &previous_row[offset..][..width]);
            match topology {
                Topology::Square => {
                    relax_row(row, |x| select_min(centre[x] + 1.0, select_min(left[x], right[x]) + 1.5))
                }
                Topology::Hex => {
                    let diagonal_lengths = &diagonal_lengths[..width];
                    // Two columns and one row away is two steps: a horizontal and a diagonal one.
                    relax_row(row, |x| {
                        let adjacent = select_min(centre[x] + 1.0, select_min(left[x], right[x]) + diagonal_lengths[x]);
                        select_min(adjacent, select_min(far_left[x], far_right[x]) + 2.0)
                    });
                }
                Topology::HexPointy => {
                    let diagonal = if (rect.top + y as i32) % 2 == 0 { left } else { right };
                    relax_row(row, |x| select_min(centre[x], diagonal[x]) + 1.0);
                }
            }
            previous_row[2..width + 2].copy_from_slice(row);
        }
    }
    Field::new(sources.size(), rect, distances, f32::INFINITY)
}

/// Lowers each value of `row` to `get_distance` of its index.
#[inline(always)]
fn relax_row(row: &mut [f32], get_distance: impl Fn(usize) -> f32) {
    row.iter_mut().enumerate().for_each(|(x, distance)| *distance = select_min(*distance, get_distance(x)));
}

impl Mask {
    /// Returns the unobstructed distance from each cell to the nearest cell outside the mask or off the map.
    pub fn compute_clearance(&self) -> Field {
        let size = self.size();
        let rect = self.bounds().expanded(1).intersection(size.rect());
        let outside_distances = compute_unobstructed_distance(&(&Self::from_rect(size, rect) - self), rect);
        let get_edge_distance = |coordinate: i32, length: i32| (coordinate + 1).min(length - coordinate) as f32;
        let x_distances: Vec<f32> = (rect.left..rect.right).map(|x| get_edge_distance(x, size.width)).collect();
        let mut values = outside_distances.values_in(rect).into_owned();
        for (y, row) in (rect.top..).zip(values.chunks_mut(rect.width().max(1))) {
            let y_distance = get_edge_distance(y, size.height);
            for (value, &x_distance) in row.iter_mut().zip(&x_distances) {
                *value = select_min(*value, select_min(x_distance, y_distance));
            }
        }
        Field::new(size, rect, values, 0.0)
    }
}

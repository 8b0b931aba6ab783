//! The gradient of a field, and a limit on its slope.

use super::compute_distance;
use crate::grid::transposition::transpose_values;
use crate::grid::{Cell, Connectivity, Field, Size, Topology, select_min};
use multiversion::multiversion;

impl Field {
    /// Returns the rise per unit of length along x and y. It is the central difference along each axis of the grid, or
    /// the one-sided difference at the map's edge.
    #[inline]
    pub fn compute_gradient_at(&self, cell: Cell) -> [f32; 2] {
        let size = self.size();
        let offsets = size.topology.neighbour_offsets(cell, Connectivity::Four);
        let (forward_offsets, backward_offsets) = offsets.split_at(offsets.len() / 2);
        let mut gradient = [0.0; 2];
        for (&forward, &backward) in forward_offsets.iter().zip(backward_offsets) {
            let front = if size.contains(cell + forward) { cell + forward } else { cell };
            let back = if size.contains(cell + backward) { cell + backward } else { cell };
            let front_centre = size.topology.cell_centre(front);
            let back_centre = size.topology.cell_centre(back);
            let weight = if front != cell && back != cell { 0.25 } else { 1.0 };
            let rise = (self.get_value(front) - self.get_value(back)) * weight;
            gradient[0] += rise * (front_centre[0] - back_centre[0]) as f32;
            gradient[1] += rise * (front_centre[1] - back_centre[1]) as f32;
        }
        gradient.map(|component| component * (2.0 / forward_offsets.len() as f32))
    }

    /// Returns the fields of the x and y components of the gradient.
    pub fn compute_gradient(&self) -> [Self; 2] {
        let size = self.size();
        let [mut dx, mut dy] = compute_interior_gradient(size, &self.values_in(size.rect()));
        for y in 0..size.height {
            let x_step = if y == 0 || y == size.height - 1 { 1 } else { (size.width - 1).max(1) };
            for cell in (0..size.width).step_by(x_step as usize).map(|x| Cell::new(x, y)) {
                [dx[size.index_of(cell)], dy[size.index_of(cell)]] = self.compute_gradient_at(cell);
            }
        }
        [dx, dy].map(|values| Self::new(size, size.rect(), values, 0.0))
    }

    /// Returns the magnitude of the gradient.
    pub fn compute_slope(&self) -> Self {
        let [dx, dy] = self.compute_gradient();
        dx.zip_with(&dy, |dx, dy| (dx * dx + dy * dy).sqrt())
    }

    /// Returns the highest field that is nowhere above `self`, and rises by at most `max_slope` per unit of length
    /// between adjacent cells.
    pub fn limit_slope(&self, max_slope: f32) -> Self {
        let size = self.size();
        let rect = size.rect();
        let mut values = self.values_in(rect).into_owned();
        // A straight line of flat-topped hexagons zigzags between rows, so it would need a sweep for every step.
        if size.topology == Topology::Hex {
            let transposed =
                Self::new(size.transposed(), rect.transposed(), transpose_values(&values, rect.width()), 0.0);
            let limited = transposed.limit_slope(max_slope);
            return Self::new(size, rect, transpose_values(&limited.values_in(rect.transposed()), rect.height()), 0.0);
        }
        let width = rect.width();
        let mut has_changed = true;
        // Each iteration sweeps down and up. A third sweep rarely changes anything.
        while std::mem::take(&mut has_changed) {
            for (y, is_downward) in
                (0..size.height).map(|y| (y, true)).chain((0..size.height).rev().map(|y| (y, false)))
            {
                crate::budget::check_interrupt();
                let cell = Cell::new(1, y);
                let source_y = if is_downward { y - 1 } else { y + 1 };
                let mut row = values[y as usize * width..][..width].to_vec();
                let get_rise = |neighbour: Cell| max_slope * compute_distance(size, cell, neighbour);
                let neighbours = size.topology.neighbours(cell, Connectivity::Eight);
                for neighbour in neighbours.filter(|other| other.y == source_y && (0..size.height).contains(&source_y))
                {
                    let sources = &values[source_y as usize * width..][..width];
                    let targets = &mut row[usize::from(neighbour.x < cell.x)..];
                    let rise = get_rise(neighbour);
                    let pairs = targets.iter_mut().zip(&sources[usize::from(neighbour.x > cell.x)..]);
                    pairs.for_each(|(target, source)| *target = select_min(*target, source + rise));
                }
                let rise = get_rise(cell + Cell::new(1, 0));
                let limit_value = |limit: f32, value: &mut f32| {
                    *value = select_min(*value, limit);
                    *value + rise
                };
                if is_downward {
                    row.iter_mut().fold(f32::INFINITY, limit_value);
                } else {
                    row.iter_mut().rev().fold(f32::INFINITY, limit_value);
                }
                let old_row = &mut values[y as usize * width..][..width];
                has_changed = has_changed || *old_row != row;
                old_row.copy_from_slice(&row);
            }
        }
        Self::new(size, rect, values, 0.0)
    }
}

/// Returns `compute_gradient_at` for the cells that have all their neighbours, and 0 on the map's edge.
#[multiversion(targets("x86_64+avx2"))]
fn compute_interior_gradient(size: Size, values: &[f32]) -> [Vec<f32>; 2] {
    // Each call has a constant topology, so that its inner loop is vectorized.
    match size.topology {
        Topology::Square => sum_central_differences::<2>(size.with_topology(Topology::Square), values),
        Topology::Hex => sum_central_differences::<3>(size.with_topology(Topology::Hex), values),
        Topology::HexPointy => sum_central_differences::<3>(size.with_topology(Topology::HexPointy), values),
    }
}

#[inline(always)]
fn sum_central_differences<const AXIS_COUNT: usize>(size: Size, values: &[f32]) -> [Vec<f32>; 2] {
    let topology = size.topology;
    let offsets = [0, 1].map(|parity| topology.neighbour_offsets(Cell::new(parity, parity), Connectivity::Four));
    let vectors: [[f32; 2]; AXIS_COUNT] =
        std::array::from_fn(|axis| topology.cell_centre(offsets[0][axis]).map(|component| 2.0 * component as f32));
    let mut dx = vec![0.0; size.area()];
    let mut dy = vec![0.0; size.area()];
    let length = (size.width as usize).saturating_sub(2);
    for y in (1..size.height - 1).filter(|_| length > 0) {
        let first = Cell::new(1, y);
        let dx_row = &mut dx[size.index_of(first)..][..length];
        let dy_row = &mut dy[size.index_of(first)..][..length];
        let mut rows = [[&values[..length]; 6]; 2];
        for parity in 0..2 {
            for direction in 0..2 * AXIS_COUNT {
                rows[parity][direction] = &values[size.index_of(first + offsets[parity][direction])..][..length];
            }
        }
        for x in 0..length {
            let is_shifted = topology.get_parity(Cell::new(x as i32 + 1, y)) == 1;
            let mut sums = [0.0; 2];
            for (axis, vector) in vectors.iter().enumerate() {
                let unshifted_rise = rows[0][axis][x] - rows[0][axis + AXIS_COUNT][x];
                let shifted_rise = rows[1][axis][x] - rows[1][axis + AXIS_COUNT][x];
                let rise = 0.25 * if is_shifted { shifted_rise } else { unshifted_rise };
                sums = [sums[0] + rise * vector[0], sums[1] + rise * vector[1]];
            }
            dx_row[x] = sums[0] * (2.0 / AXIS_COUNT as f32);
            dy_row[x] = sums[1] * (2.0 / AXIS_COUNT as f32);
        }
    }
    [dx, dy]
}

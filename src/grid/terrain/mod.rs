//! Algorithms on height fields: filters, drainage and erosion. Lengths are Euclidean distances between cell centres.
//! Unless a function says otherwise, values must be at most `MAX_MAGNITUDE`.

mod blur;
mod drainage;
mod flattening;
mod gradient;
mod orbits;
mod poisson;
mod remapping;
#[cfg(test)]
mod tests;
mod warp;

pub use drainage::{Drainage, DrainageOptions, RiverOptions};
pub(super) use warp::sample_displaced;

use super::geometry::compute_squared_distance;
use super::{Cell, Rect, Size};

/// The limit on the magnitude of a value, below which no sum or square overflows.
pub const MAX_MAGNITUDE: f32 = 1e15;

pub(super) fn smoothstep(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}

/// Returns the distance between the centres of `a` and `b`.
fn compute_distance(size: Size, a: Cell, b: Cell) -> f32 {
    compute_squared_distance(size.topology.cell_centre(a), size.topology.cell_centre(b)).sqrt() as f32
}

/// Calls `visit` for the cells of `bounds` near the position `centre`, with whether their centres are less than `radius`
/// from it. The caller needs no branch, which would often be mispredicted.
#[inline(always)]
fn scan_disc(size: Size, bounds: Rect, centre: [f64; 2], radius: f64, mut visit: impl FnMut(Cell, bool)) {
    let topology = size.topology;
    let [x_spacing, y_spacing] = topology.cell_spacing();
    let margin = (radius / x_spacing.min(y_spacing)) as i32 + 1;
    let rect = Rect::from_cell(topology.find_cell_at(centre)).expanded(margin).intersection(bounds);
    // The tolerance excludes cells at exactly `radius`, however their centres are rounded.
    let max_squared_distance = radius * radius - 1e-6;
    for y in rect.top..rect.bottom {
        for cell in (rect.left..rect.right).map(|x| Cell::new(x, y)) {
            visit(cell, compute_squared_distance(topology.cell_centre(cell), centre) < max_squared_distance);
        }
    }
}

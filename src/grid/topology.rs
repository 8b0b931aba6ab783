//! The shape of a grid's cells: their neighbours, distances and positions in the drawn plane.
//!
//! Every grid is stored in offset coordinates, as columns and rows. In the drawn plane, the centre of cell (0, 0) is
//! the origin, and the centres of two cells that share an edge are 1 apart.

use super::shapes::floor_to_i32;
use super::{Cell, Connectivity, NEIGHBOUR_OFFSETS, ORTHOGONAL_OFFSETS, Rect, Size};
use crate::diagnostic::{Diagnostic, Result};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topology {
    #[default]
    Square,
    /// Flat-topped hexagons, with odd columns shifted down.
    Hex,
    /// Pointy-topped hexagons, with odd rows shifted right. This is the transpose of `Hex`.
    HexPointy,
}

/// The offsets of a hexagon's neighbours in axial coordinates, clockwise in both orientations.
pub const AXIAL_DIRECTIONS: [Cell; 6] =
    [Cell::new(1, 0), Cell::new(0, 1), Cell::new(-1, 1), Cell::new(-1, 0), Cell::new(0, -1), Cell::new(1, -1)];

/// The distance between adjacent lines of hexagons: the square root of 3, halved.
const LINE_SPACING: f64 = 0.866_025_403_784_438_6;
/// The distance from a hexagon's centre to its corners.
const CIRCUMRADIUS: f64 = 0.5 / LINE_SPACING;

/// The neighbour offsets of an unshifted and of a shifted cell.
const HEX_OFFSETS: [[Cell; 6]; 2] = Topology::Hex.compute_hex_offsets();
const HEX_POINTY_OFFSETS: [[Cell; 6]; 2] = Topology::HexPointy.compute_hex_offsets();

impl Topology {
    pub const ALL: [Self; 3] = [Self::Square, Self::Hex, Self::HexPointy];

    pub fn name(self) -> &'static str {
        match self {
            Self::Square => "square",
            Self::Hex => "hex",
            Self::HexPointy => "hex_pointy",
        }
    }

    pub fn from_name(name: &str) -> Result<Self> {
        let topology = Self::ALL.into_iter().find(|topology| topology.name() == name);
        let hint = "`grid` is \"square\", \"hex\" (flat-topped) or \"hex_pointy\"";
        topology.ok_or_else(|| Diagnostic::unknown_name("grid", name, []).with_hint(hint))
    }

    #[inline]
    pub fn is_hex(self) -> bool {
        self != Self::Square
    }

    /// Fails on a hex grid, with a message whose subject is `feature`.
    pub fn require_square(self, feature: &str) -> Result<()> {
        if self.is_hex() {
            return Err(Diagnostic::new(format!("{feature} requires a square grid, not `grid = \"{self}\"`")));
        }
        Ok(())
    }

    /// Returns 1 if `cell` is in a shifted column or row, and 0 otherwise.
    #[inline]
    pub const fn get_parity(self, cell: Cell) -> usize {
        match self {
            Self::Square => 0,
            Self::Hex => (cell.x & 1) as usize,
            Self::HexPointy => (cell.y & 1) as usize,
        }
    }

    /// Converts `cell` to coordinates in which a translation is an addition. A square cell is unchanged.
    #[inline]
    pub const fn to_axial(self, cell: Cell) -> Cell {
        match self {
            Self::Square => cell,
            Self::Hex => Cell::new(cell.x, cell.y - (cell.x >> 1)),
            Self::HexPointy => Cell::new(cell.x - (cell.y >> 1), cell.y),
        }
    }

    #[inline]
    pub const fn axial_to_cell(self, axial: Cell) -> Cell {
        match self {
            Self::Square => axial,
            Self::Hex => Cell::new(axial.x, axial.y + (axial.x >> 1)),
            Self::HexPointy => Cell::new(axial.x + (axial.y >> 1), axial.y),
        }
    }

    /// Returns the cube coordinates `[q, r, s]` of a hexagon, whose sum is 0. A clockwise rotation by 60 degrees about
    /// cell (0, 0) gives `[-r, -s, -q]`.
    #[cfg(test)]
    pub fn to_cube(self, cell: Cell) -> [i32; 3] {
        let Cell { x: q, y: r } = self.to_axial(cell);
        [q, r, -q - r]
    }

    #[cfg(test)]
    pub fn cube_to_cell(self, [q, r, _]: [i32; 3]) -> Cell {
        self.axial_to_cell(Cell::new(q, r))
    }

    /// Returns `cell` after the rigid translation that takes `from` to `to`.
    #[inline]
    pub fn translate_cell(self, cell: Cell, from: Cell, to: Cell) -> Cell {
        self.axial_to_cell(self.to_axial(cell) + self.to_axial(to) - self.to_axial(from))
    }

    const fn compute_hex_offsets(self) -> [[Cell; 6]; 2] {
        let mut offsets = [AXIAL_DIRECTIONS; 2];
        let shifted = self.to_axial(Cell::new(1, 1));
        let mut index = 0;
        while index < AXIAL_DIRECTIONS.len() {
            let direction = AXIAL_DIRECTIONS[index];
            let neighbour = self.axial_to_cell(Cell::new(shifted.x + direction.x, shifted.y + direction.y));
            offsets[0][index] = self.axial_to_cell(direction);
            offsets[1][index] = Cell::new(neighbour.x - 1, neighbour.y - 1);
            index += 1;
        }
        offsets
    }

    /// Returns the offsets from `cell` to its neighbours, clockwise. A hexagon has six for either `connectivity`.
    #[inline]
    pub fn neighbour_offsets(self, cell: Cell, connectivity: Connectivity) -> &'static [Cell] {
        match (self, connectivity) {
            (Self::Square, Connectivity::Four) => &ORTHOGONAL_OFFSETS,
            (Self::Square, Connectivity::Eight) => &NEIGHBOUR_OFFSETS,
            (Self::Hex, _) => &HEX_OFFSETS[self.get_parity(cell)],
            (Self::HexPointy, _) => &HEX_POINTY_OFFSETS[self.get_parity(cell)],
        }
    }

    /// Returns the neighbours of `cell` in clockwise order, including those off the map.
    #[inline]
    pub fn neighbours(self, cell: Cell, connectivity: Connectivity) -> impl Iterator<Item = Cell> + Clone + use<> {
        self.neighbour_offsets(cell, connectivity).iter().map(move |&offset| cell + offset)
    }

    /// Returns each neighbour of `cell` with the length of the step to it, in half steps.
    #[inline]
    pub fn steps(self, cell: Cell, connectivity: Connectivity) -> impl Iterator<Item = (Cell, u32)> + Clone + use<> {
        let diagonal_length = if self.is_hex() { 2 } else { 3 };
        let to_step =
            move |&offset: &Cell| (cell + offset, if offset.x == 0 || offset.y == 0 { 2 } else { diagonal_length });
        self.neighbour_offsets(cell, connectivity).iter().map(to_step)
    }

    /// Returns the unobstructed distance: 2 for each step across an edge, and 3 for each diagonal step between squares.
    #[inline]
    pub fn distance_in_half_steps(self, a: Cell, b: Cell) -> u32 {
        if self.is_hex() { 2 * self.distance_in_rings(a, b) } else { a.distance_in_half_steps(b) }
    }

    /// Returns the fewest steps from `a` to `b` if a diagonal step counts as one.
    #[inline]
    pub fn distance_in_rings(self, a: Cell, b: Cell) -> u32 {
        let Cell { x, y } = self.to_axial(a) - self.to_axial(b);
        let chebyshev_distance = x.unsigned_abs().max(y.unsigned_abs());
        if self.is_hex() { chebyshev_distance.max((x + y).unsigned_abs()) } else { chebyshev_distance }
    }

    /// Returns the square or hexagon of cells within `radius` rings of `centre`, in row-major order.
    pub fn cells_within(self, centre: Cell, radius: i32) -> impl Iterator<Item = Cell> + use<> {
        let bounds = Rect::from_cell(centre).expanded(radius);
        bounds.cells().filter(move |&cell| self.distance_in_rings(centre, cell) <= radius as u32)
    }

    /// Returns the distances between adjacent columns and between adjacent rows in the drawn plane.
    #[inline]
    pub fn cell_spacing(self) -> [f64; 2] {
        match self {
            Self::Square => [1.0, 1.0],
            Self::Hex => [LINE_SPACING, 1.0],
            Self::HexPointy => [1.0, LINE_SPACING],
        }
    }

    /// Returns half the width and half the height of a cell in the drawn plane.
    pub fn cell_half_extent(self) -> [f64; 2] {
        match self {
            Self::Square => [0.5, 0.5],
            Self::Hex => [CIRCUMRADIUS, 0.5],
            Self::HexPointy => [0.5, CIRCUMRADIUS],
        }
    }

    /// Returns a cell's corners relative to its centre, clockwise. The edge that starts at corner n is shared with
    /// neighbour n of `Connectivity::Four`.
    #[cfg(test)]
    pub fn cell_corners(self) -> &'static [[f64; 2]] {
        const FAR: f64 = CIRCUMRADIUS;
        const NEAR: f64 = CIRCUMRADIUS / 2.0;
        match self {
            Self::Square => &[[0.5, -0.5], [0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5]],
            Self::Hex => &[[FAR, 0.0], [NEAR, 0.5], [-NEAR, 0.5], [-FAR, 0.0], [-NEAR, -0.5], [NEAR, -0.5]],
            Self::HexPointy => &[[0.5, -NEAR], [0.5, NEAR], [0.0, FAR], [-0.5, NEAR], [-0.5, -NEAR], [0.0, -FAR]],
        }
    }

    /// Returns the position of the centre of `cell` in the drawn plane.
    #[inline]
    pub fn cell_centre(self, cell: Cell) -> [f64; 2] {
        let [x, y] = [cell.x, cell.y].map(f64::from);
        match self {
            Self::Square => [x, y],
            Self::Hex => [x * LINE_SPACING, y + 0.5 * f64::from(cell.x & 1)],
            Self::HexPointy => [x + 0.5 * f64::from(cell.y & 1), y * LINE_SPACING],
        }
    }

    /// Converts fractional cell coordinates to the drawn plane, by interpolation between the centres of cells.
    pub fn to_plane(self, point: [f64; 2]) -> [f64; 2] {
        let [x, y] = self.apply_shift(point);
        let [column_spacing, row_spacing] = self.cell_spacing();
        [x * column_spacing, y * row_spacing]
    }

    /// Adds the shift of odd columns or rows to fractional cell coordinates.
    pub(super) fn apply_shift(self, [x, y]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::Square => [x, y],
            Self::Hex => [x, y + compute_shift(x)],
            Self::HexPointy => [x + compute_shift(y), y],
        }
    }

    /// The inverse of `to_plane`.
    #[inline]
    pub fn plane_to_point(self, [x, y]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::Square => [x, y],
            Self::Hex => [x / LINE_SPACING, y - compute_shift(x / LINE_SPACING)],
            Self::HexPointy => [x - compute_shift(y / LINE_SPACING), y / LINE_SPACING],
        }
    }

    /// Returns the cell that contains a position in the drawn plane. It may be off the map.
    pub fn find_cell_at(self, [x, y]: [f64; 2]) -> Cell {
        match self {
            Self::Square => Cell::new(floor_to_i32(x + 0.5), floor_to_i32(y + 0.5)),
            Self::Hex => {
                let find_in_column = |column: i32| {
                    let cell = Cell::new(column, floor_to_i32(y + 0.5 - 0.5 * f64::from(column & 1)));
                    let [centre_x, centre_y] = self.cell_centre(cell);
                    (cell, (x - centre_x) * (x - centre_x) + (y - centre_y) * (y - centre_y))
                };
                let column = floor_to_i32(x / LINE_SPACING);
                let (left, left_distance) = find_in_column(column);
                let (right, right_distance) = find_in_column(column.saturating_add(1));
                if left_distance < right_distance { left } else { right }
            }
            Self::HexPointy => Self::Hex.find_cell_at([y, x]).transposed(),
        }
    }
}

/// Returns the shift of the fractional `line` of hexagons: 0 at even integers, 0.5 at odd ones, and linear between.
#[inline]
fn compute_shift(line: f64) -> f64 {
    // Adding and subtracting this rounds to an even integer, without a conversion that would prevent vectorization.
    const ROUNDING_BIAS: f64 = (3u64 << 52) as f64;
    0.5 * (line - (line + ROUNDING_BIAS - ROUNDING_BIAS)).abs()
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Size {
    /// Returns the width and height of the bounding box of all cells in the drawn plane. Its upper left corner is the
    /// negation of `cell_half_extent`.
    pub fn plane_extent(self) -> [f64; 2] {
        let [half_width, half_height] = self.topology.cell_half_extent();
        let [right, _] = self.topology.cell_centre(Cell::new(self.width - 1, i32::from(self.height > 1)));
        let [_, bottom] = self.topology.cell_centre(Cell::new(i32::from(self.width > 1), self.height - 1));
        [right + 2.0 * half_width, bottom + 2.0 * half_height]
    }
}

/// The offsets between the indices of cells that share an edge, in a row-major array that covers a rectangle.
#[derive(Clone, Copy)]
pub struct IndexOffsets {
    /// The most significant bit of an index times this selects the entry of `offsets`, without a division.
    parity_multiplier: u64,
    offsets: [[isize; 6]; 2],
    count: usize,
}

impl IndexOffsets {
    pub fn new(topology: Topology, rect: Rect) -> Self {
        const INDEX_PARITY: u64 = 1 << 63;
        let stride = rect.width().max(1) as isize;
        let row_parity = INDEX_PARITY.div_ceil(stride as u64);
        let parity_multiplier = match topology {
            Topology::Square => {
                return Self { parity_multiplier: 0, offsets: [[-1, 1, -stride, stride, 0, 0]; 2], count: 4 };
            }
            Topology::Hex if stride % 2 == 0 => INDEX_PARITY,
            Topology::Hex => row_parity.wrapping_add(INDEX_PARITY),
            Topology::HexPointy => row_parity,
        };
        let offsets = [0, 1].map(|parity| {
            let offsets =
                topology.neighbour_offsets(Cell::new(rect.left + parity, rect.top + parity), Connectivity::Four);
            std::array::from_fn(|direction| offsets[direction].y as isize * stride + offsets[direction].x as isize)
        });
        Self { parity_multiplier, offsets, count: 6 }
    }

    /// Returns the six offsets at `index` on a hex grid.
    #[inline]
    pub fn get_hex_offsets(&self, index: usize) -> &[isize; 6] {
        &self.offsets[((index as u64).wrapping_mul(self.parity_multiplier) >> 63) as usize]
    }

    #[inline]
    pub fn get_offsets(&self, index: usize) -> &[isize] {
        &self.get_hex_offsets(index)[..self.count]
    }

    /// Returns the indices of the neighbours of `index`, which must not be on the border of the rectangle.
    #[inline]
    pub fn neighbours(&self, index: usize) -> impl Iterator<Item = usize> {
        self.get_offsets(index).iter().map(move |&offset| index.wrapping_add_signed(offset))
    }
}

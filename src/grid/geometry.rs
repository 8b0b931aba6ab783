//! Cells, rectangles and map sizes.

use super::Topology;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::{Add, Sub};

/// A zero-based cell coordinate, or an offset between cells. The y axis points down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "[i32; 2]", into = "[i32; 2]")]
pub struct Cell {
    pub x: i32,
    pub y: i32,
}

pub const ORTHOGONAL_OFFSETS: [Cell; 4] = [Cell::new(1, 0), Cell::new(0, 1), Cell::new(-1, 0), Cell::new(0, -1)];

/// The offsets of the eight neighbours, clockwise from east. Those at even indices are orthogonal.
pub const NEIGHBOUR_OFFSETS: [Cell; 8] = [
    Cell::new(1, 0),
    Cell::new(1, 1),
    Cell::new(0, 1),
    Cell::new(-1, 1),
    Cell::new(-1, 0),
    Cell::new(-1, -1),
    Cell::new(0, -1),
    Cell::new(1, -1),
];

impl Cell {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// Returns this offset rotated clockwise by `quarter_turns` about the origin.
    pub fn rotated(self, quarter_turns: usize) -> Self {
        match quarter_turns % 4 {
            0 => self,
            1 => Self::new(-self.y, self.x),
            2 => Self::new(-self.x, -self.y),
            _ => Self::new(self.y, -self.x),
        }
    }

    /// Returns the unobstructed distance to `other`: 2 per orthogonal step and 3 per diagonal step.
    pub fn distance_in_half_steps(self, other: Self) -> u32 {
        let dx = self.x.abs_diff(other.x);
        let dy = self.y.abs_diff(other.y);
        dx + dy + dx.max(dy)
    }

    pub fn orthogonal_neighbours(self) -> [Self; 4] {
        ORTHOGONAL_OFFSETS.map(|offset| self + offset)
    }
}

impl Add for Cell {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Cell {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl From<[i32; 2]> for Cell {
    fn from([x, y]: [i32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Cell> for [i32; 2] {
    fn from(cell: Cell) -> Self {
        [cell.x, cell.y]
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// A rectangle of cells. `right` and `bottom` are exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub fn from_cell(cell: Cell) -> Self {
        Self { left: cell.x, top: cell.y, right: cell.x + 1, bottom: cell.y + 1 }
    }

    pub fn from_cells(cells: impl IntoIterator<Item = Cell>) -> Self {
        cells.into_iter().fold(Self::default(), |rect, cell| rect.union(Self::from_cell(cell)))
    }

    pub fn width(self) -> usize {
        (self.right - self.left).max(0) as usize
    }

    pub fn height(self) -> usize {
        (self.bottom - self.top).max(0) as usize
    }

    pub fn area(self) -> usize {
        self.width() * self.height()
    }

    pub fn is_empty(self) -> bool {
        self.right <= self.left || self.bottom <= self.top
    }

    pub fn contains(self, cell: Cell) -> bool {
        (self.left..self.right).contains(&cell.x) && (self.top..self.bottom).contains(&cell.y)
    }

    /// Returns the row-major index of `cell`, which must be inside the rectangle.
    pub fn index_of(self, cell: Cell) -> usize {
        (cell.y - self.top) as usize * self.width() + (cell.x - self.left) as usize
    }

    pub fn cell_at(self, index: usize) -> Cell {
        Cell::new(self.left + (index % self.width()) as i32, self.top + (index / self.width()) as i32)
    }

    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (self.top..self.bottom).flat_map(move |y| (self.left..self.right).map(move |x| Cell::new(x, y)))
    }

    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self {
                left: self.left.min(other.left),
                top: self.top.min(other.top),
                right: self.right.max(other.right),
                bottom: self.bottom.max(other.bottom),
            },
        }
    }

    pub fn intersection(self, other: Self) -> Self {
        let overlap = Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        };
        if overlap.is_empty() { Self::default() } else { overlap }
    }

    pub fn expanded(self, margin: i32) -> Self {
        if self.is_empty() {
            return self;
        }
        Self {
            left: self.left - margin,
            top: self.top - margin,
            right: self.right + margin,
            bottom: self.bottom + margin,
        }
    }
}

/// The dimensions of a grid in cells, and the shape of its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: i32,
    pub height: i32,
    pub topology: Topology,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} x {}", self.width, self.height)?;
        if self.topology.is_hex() { write!(f, " ({})", self.topology) } else { Ok(()) }
    }
}

impl Size {
    /// Returns the size of a grid of squares.
    pub const fn new(width: i32, height: i32) -> Self {
        Self { width, height, topology: Topology::Square }
    }

    pub const fn with_topology(self, topology: Topology) -> Self {
        Self { topology, ..self }
    }

    pub fn rect(self) -> Rect {
        Rect { left: 0, top: 0, right: self.width, bottom: self.height }
    }

    pub fn area(self) -> usize {
        self.rect().area()
    }

    pub fn contains(self, cell: Cell) -> bool {
        self.rect().contains(cell)
    }

    pub fn index_of(self, cell: Cell) -> usize {
        (cell.y * self.width + cell.x) as usize
    }
}

#[inline]
pub(super) fn compute_squared_distance([x1, y1]: [f64; 2], [x2, y2]: [f64; 2]) -> f64 {
    (x1 - x2) * (x1 - x2) + (y1 - y2) * (y1 - y2)
}

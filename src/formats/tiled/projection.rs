//! The pixel coordinates of cells in a Tiled map.

use super::to_data;
use crate::grid::{Cell, Topology};
use crate::map::Data;
use serde_json::json;

#[derive(Clone, Copy)]
pub struct Projection {
    pub topology: Topology,
    /// The width and height of a cell's bounding box, in pixels.
    pub cell_size: [u32; 2],
    /// The length of a hexagon's two sides that are parallel to an axis. The default is half the cell.
    pub hex_side_length: Option<u32>,
    /// Whether square cells are drawn as diamonds.
    pub is_isometric: bool,
}

/// A rectangle in the coordinates of objects.
#[derive(Clone, Copy)]
pub struct PixelRect {
    pub corner: [f64; 2],
    pub size: [f64; 2],
}

impl PixelRect {
    /// Returns the point at the `fractions` of the width and of the height.
    pub fn get_point(self, fractions: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.corner[axis] + fractions[axis] * self.size[axis])
    }
}

impl Projection {
    /// Returns the axis along which hexagons interlock.
    fn get_stagger_axis(self) -> Option<usize> {
        self.topology.is_hex().then_some(usize::from(self.topology == Topology::HexPointy))
    }

    fn get_side_length(self, axis: usize) -> u32 {
        self.hex_side_length.unwrap_or(self.cell_size[axis] / 2)
    }

    /// Returns the fields of the map that define its grid.
    pub fn list_fields(self) -> Data {
        let [width, height] = self.cell_size;
        let mut fields = to_data(match self.get_stagger_axis() {
            Some(axis) => json!({
                "orientation": "hexagonal", "staggeraxis": (["x", "y"][axis]), "staggerindex": "odd",
                "hexsidelength": self.get_side_length(axis),
            }),
            None => json!({ "orientation": if self.is_isometric { "isometric" } else { "orthogonal" } }),
        });
        fields.extend(to_data(json!({ "tilewidth": width, "tileheight": height })));
        fields
    }

    /// Returns the size of a cell in the coordinates of objects. On an isometric map, both are in units of the height.
    pub fn get_cell_extent(self) -> [f64; 2] {
        if self.is_isometric { [self.cell_size[1]; 2] } else { self.cell_size }.map(f64::from)
    }

    fn get_cell_corner(self, cell: Cell) -> [f64; 2] {
        let coordinates = [cell.x, cell.y];
        let mut corner = [0, 1].map(|axis| f64::from(coordinates[axis]) * self.get_cell_extent()[axis]);
        if let Some(axis) = self.get_stagger_axis() {
            let pitch = (self.cell_size[axis] + self.get_side_length(axis)) / 2;
            corner[axis] = f64::from(coordinates[axis]) * f64::from(pitch);
            corner[1 - axis] += f64::from(coordinates[axis] & 1) * f64::from(self.cell_size[1 - axis] / 2);
        }
        corner
    }

    /// Returns the bounding box of `cells`, which must not be empty.
    pub fn compute_bounds(self, cells: impl Iterator<Item = Cell>) -> PixelRect {
        let mut min = [f64::INFINITY; 2];
        let mut max = [f64::NEG_INFINITY; 2];
        for corner in cells.map(|cell| self.get_cell_corner(cell)) {
            min = [0, 1].map(|axis| min[axis].min(corner[axis]));
            max = [0, 1].map(|axis| max[axis].max(corner[axis]));
        }
        PixelRect { corner: min, size: [0, 1].map(|axis| max[axis] - min[axis] + self.get_cell_extent()[axis]) }
    }

    /// Returns whether the pixel `position` of a cell's bounding box belongs to the cell.
    pub fn is_inside_cell(self, position: [i32; 2]) -> bool {
        self.get_stagger_axis().is_none_or(|axis| {
            let size = self.cell_size.map(f64::from);
            let [along, across] =
                [axis, 1 - axis].map(|axis| (2.0 * f64::from(position[axis]) + 1.0 - size[axis]).abs());
            along <= size[axis] - (size[axis] - f64::from(self.get_side_length(axis))) * across / size[1 - axis] + 1.0
        })
    }
}

/// Converts a tileset's `objectalignment` to the anchor of its tile objects, as fractions of their width and height.
pub(super) fn parse_object_alignment(alignment: &str, is_isometric: bool) -> [f64; 2] {
    let alignment = match alignment {
        "" | "unspecified" if is_isometric => "bottom",
        "" | "unspecified" => "bottomleft",
        alignment => alignment,
    };
    [["left", "right"], ["top", "bottom"]]
        .map(|sides| sides.iter().position(|side| alignment.contains(side)).map_or(0.5, |index| index as f64))
}

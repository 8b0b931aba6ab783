//! The map's methods that create masks of geometric shapes.

use super::mask::to_kernel;
use super::paths::get_connectivity_option;
use crate::diagnostic::Diagnostic;
use crate::grid::{Cell, Mask, Rect, compute_voronoi};
use crate::lua::convert::{
    Class, Level, MAX_COORDINATE, ObjectCells, Options, Point, create_cell_list, iter_sequence, to_level_cell,
    to_number, to_points, to_region,
};
use mlua::{Result, Table, Value};

const MAX_VORONOI_SITES: usize = 100_000;

pub fn bind(class: &Class) -> Result<()> {
    class.add_function("mask", |_, session, (_, cells): (Level, Value)| match cells {
        Value::Nil => Ok(Mask::empty(session.map()?.size)),
        _ => Ok(to_region(session, &cells, ObjectCells::Footprint)?.clone()),
    })?;
    class.add_function("cell", |_, session, (Level(level), value): (Level, Value)| {
        let location = to_level_cell(session, &value, level)?;
        Ok((location.cell, location.level))
    })?;
    class.add_function("get_position", |_, session, (_, Point(point)): (Level, Point)| {
        Ok(session.map()?.size.topology.to_plane(point))
    })?;
    class.add_function("find_cell_at", |_, session, (_, Point(position)): (Level, Point)| {
        Ok(session.map()?.size.topology.find_cell_at(position))
    })?;
    class.add_function("list_neighbours", |lua, session, (_, cell, options): (Level, Cell, Value)| {
        let connectivity = get_connectivity_option(&Options::new(lua, &options, &["diagonal"])?)?;
        create_cell_list(lua, session.map()?.size.topology.neighbours(cell, connectivity))
    })?;
    class.add_function("count_steps", |_, session, (Level(level), from, to): (Level, Value, Value)| {
        let from = to_level_cell(session, &from, level)?.cell;
        let to = to_level_cell(session, &to, level)?.cell;
        Ok(session.map()?.size.topology.distance_in_rings(from, to))
    })?;
    class.add_function("near", |lua, session, (_, cells, distance, options): (Level, Value, Value, Value)| {
        Ok(to_region(session, &cells, ObjectCells::Footprint)?.dilated(to_kernel(lua, &distance, &options)?))
    })?;
    class.add_function("rect", |_, session, (_, corner, opposite_corner): (Level, Cell, Cell)| {
        Ok(Mask::from_rect(session.map()?.size, Rect::from_cells([corner, opposite_corner])))
    })?;
    class.add_function("disc", |_, session, (_, Point(center), radius): (Level, Point, Value)| {
        Ok(Mask::from_polyline(session.map()?.size, &[center], to_number(&radius, "radius", 0.0..=MAX_COORDINATE)?))
    })?;
    class.add_function("line", |lua, session, (_, points, width): (Level, Table, Value)| {
        let width = if width.is_nil() { 1.0 } else { to_number(&width, "width", 0.0..=MAX_COORDINATE)? };
        Ok(Mask::from_polyline(session.map()?.size, &to_points(lua, &points, usize::MAX)?, width / 2.0))
    })?;
    class.add_function("polygon", |lua, session, (_, points): (Level, Table)| {
        Ok(Mask::from_polygon(session.map()?.size, &to_points(lua, &points, usize::MAX)?))
    })?;
    class.add_function("voronoi", |_, session, (Level(level), sites): (Level, Value)| {
        let sites: Vec<Cell> = match &sites {
            Value::Table(list) => iter_sequence(list)
                .take(MAX_VORONOI_SITES + 1)
                .map(|site| Ok(to_level_cell(session, &site?, level)?.cell))
                .collect::<Result<_>>()?,
            _ => to_region(session, &sites, ObjectCells::Entrance)?.cells().take(MAX_VORONOI_SITES + 1).collect(),
        };
        if sites.len() > MAX_VORONOI_SITES {
            return Err(Diagnostic::new(format!("`sites` must have at most {MAX_VORONOI_SITES} cells")).into());
        }
        Ok(compute_voronoi(session.map()?.size, &sites))
    })
}

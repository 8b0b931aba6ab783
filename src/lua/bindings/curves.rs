//! The map's methods for polylines.

use crate::diagnostic::Diagnostic;
use crate::grid::Topology;
use crate::grid::curves::{self, Network, PolylinePoint};
use crate::lua::convert::{
    Class, Level, MaskRef, Point, check_same_size, get_session, iter_sequence, json, to_number, to_points, type_error,
};
use mlua::{FromLua, Lua, Result, Table, Value};

/// Finding crossings takes time proportional to the product of two polylines' point counts.
const MAX_POINTS: usize = 20_000;
/// Clipping takes time proportional to the length.
const MAX_LENGTH: f64 = 1_000_000.0;
const MAX_NETWORK_LINES: usize = 400;
const MAX_GAP: f64 = 1000.0;

/// The points of a line, converted from cell coordinates to the drawn plane.
struct Polyline(Vec<curves::Point>);

impl FromLua for Polyline {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let list = value.as_table().ok_or_else(|| type_error("a list of points", &value))?;
        let topology = get_topology(lua)?;
        let points =
            Vec::from_iter(to_points(lua, list, MAX_POINTS + 1)?.into_iter().map(|point| topology.to_plane(point)));
        if !(2..=MAX_POINTS).contains(&points.len()) || curves::compute_length(&points) > MAX_LENGTH {
            let message = format!("a line must have 2 to {MAX_POINTS} points, and be at most {MAX_LENGTH} cells long");
            return Err(Diagnostic::new(message).into());
        }
        Ok(Self(points))
    }
}

pub fn bind(class: &Class) -> Result<()> {
    class.add_function("detour", |_, session, (_, Polyline(line), passable): (Level, Polyline, MaskRef)| {
        check_same_size(session.map()?.size, passable.size())?;
        Ok(curves::find_detour(&line, &passable).map(|detour| to_cell_coordinates(passable.size().topology, detour)))
    })?;
    class.add_function("clip", |_, session, (_, Polyline(line), mask): (Level, Polyline, MaskRef)| {
        check_same_size(session.map()?.size, mask.size())?;
        let sections = curves::clip_polyline(&line, &mask).into_iter();
        Ok(sections.map(|section| to_cell_coordinates(mask.size().topology, section)).collect::<Vec<_>>())
    })?;
    class.add_function("project", |lua, _, (_, Point(point), Polyline(line)): (Level, Point, Polyline)| {
        curves::project_point(&line, get_topology(lua)?.to_plane(point))
            .map(|projection| create_point_record(lua, projection))
            .transpose()
    })?;
    class.add_function(
        "crossings",
        |lua, _, (_, Polyline(first), Polyline(second)): (Level, Polyline, Polyline)| {
            check_input_size(2, first.len() + second.len())?;
            let crossings = curves::find_crossings(&first, &second).ok_or_else(create_crossing_limit_error)?;
            crossings.into_iter().map(|[on_first, _]| create_point_record(lua, on_first)).collect::<Result<Vec<_>>>()
        },
    )?;
    class.add_function("network", |lua, _, (_, list, gap): (Level, Table, Value)| {
        let lines = iter_sequence(&list).take(MAX_NETWORK_LINES + 1).map(|line| Ok(Polyline::from_lua(line?, lua)?.0));
        let lines = lines.collect::<Result<Vec<_>>>()?;
        check_input_size(lines.len(), lines.iter().map(Vec::len).sum())?;
        let network = Network::from_polylines(&lines, to_number(&gap, "gap", 0.0..=MAX_GAP)?);
        let mut network = network.ok_or_else(create_crossing_limit_error)?;
        let topology = get_topology(lua)?;
        network.nodes.iter_mut().for_each(|node| node.at = topology.plane_to_point(node.at));
        json::serialize_to_lua(lua, &network)
    })
}

fn get_topology(lua: &Lua) -> Result<Topology> {
    Ok(get_session(lua)?.map()?.size.topology)
}

fn to_cell_coordinates(topology: Topology, positions: Vec<curves::Point>) -> Vec<curves::Point> {
    positions.into_iter().map(|position| topology.plane_to_point(position)).collect()
}

/// Returns `{ at, segment }`, with segments counted from 1.
fn create_point_record(lua: &Lua, point: PolylinePoint) -> Result<Table> {
    let record = lua.create_table_from([("at", get_topology(lua)?.plane_to_point(point.at))])?;
    record.raw_set("segment", point.segment + 1)?;
    Ok(record)
}

fn create_crossing_limit_error() -> Diagnostic {
    Diagnostic::new(format!("these lines cross more than {} times", curves::MAX_CROSSINGS))
}

fn check_input_size(line_count: usize, point_count: usize) -> Result<()> {
    if line_count > MAX_NETWORK_LINES || point_count > MAX_POINTS {
        let message = format!("at most {MAX_NETWORK_LINES} lines with {MAX_POINTS} points in total can be compared");
        return Err(Diagnostic::new(message).into());
    }
    Ok(())
}

//! The map's methods for distances and shortest paths.

use super::movement::get_class_option;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::grid::{
    Cell, Connectivity, DistanceMap, Field, MAX_TERRITORY_COUNT, Mask, RoadNetworkRequest, SlopeCost,
    WeightedDistanceMap, compute_unobstructed_distance, find_road, find_weighted_path,
};
use crate::lua::convert::{
    Class, FieldRef, Level, MaskRef, ObjectCells, Options, check_same_size, create_cell_list, get_mask_option,
    iter_sequence, to_level_cell, to_region,
};
use crate::lua::sandbox::session::Session;
use crate::map::{LevelCell, Map, Movement, TravelDistances};
use mlua::{Lua, Result, Table, Value};
use std::cell::RefCell;
use std::rc::Rc;

/// The cache holds a search from each of eight starts, with both kinds of connectivity.
const CACHE_CAPACITY: usize = 16;

/// The arguments `map`, `from`, `to` and `options`.
type PathArguments = (Level, Value, Value, Value);

struct CacheEntry {
    map_revision: u64,
    source: LevelCell,
    connectivity: Connectivity,
    movement: Movement,
    distances: Rc<TravelDistances>,
}

/// The results of recent searches, newest first.
#[derive(Default)]
struct DistanceCache(RefCell<Vec<CacheEntry>>);

impl DistanceCache {
    /// Returns the distances from `source` on the current map, with the steps and the class that `options` selects.
    fn get_distances(
        &self,
        lua: &Lua,
        session: &Session,
        source: LevelCell,
        options: &Value,
    ) -> Result<Rc<TravelDistances>> {
        let options = Options::new(lua, options, &["diagonal", "class"])?;
        let connectivity = get_connectivity_option(&options)?;
        let map = session.map()?;
        let movement =
            get_class_option(&options, &map.catalogue)?.unwrap_or_else(|| map.catalogue.get_walking_movement());
        let mut entries = self.0.borrow_mut();
        entries.retain(|entry| entry.map_revision == map.revision());
        let is_match = |entry: &&CacheEntry| {
            entry.source == source && entry.connectivity == connectivity && entry.movement == movement
        };
        if let Some(entry) = entries.iter().find(is_match) {
            return Ok(entry.distances.clone());
        }
        let distances = Rc::new(TravelDistances::with_movement(&map, source, connectivity, &movement));
        entries.truncate(CACHE_CAPACITY - 1);
        entries.insert(
            0,
            CacheEntry { map_revision: map.revision(), source, connectivity, movement, distances: distances.clone() },
        );
        Ok(distances)
    }
}

pub fn bind(core: &Class, class: &Class) -> Result<()> {
    core.add_function("route_roads", route_roads)?;
    core.add_function("find_prefab_cells", |_, session, Level(level)| {
        Ok(Some(session.map()?.find_prefab_cells(level)).filter(|cells| !cells.is_empty()))
    })?;
    class.add_function("distance", compute_distance_field)?;
    class.add_function("compute_territories", compute_territories)?;
    class.add_function("path", |lua, session, arguments| {
        search_path(lua, session, arguments, false)?.map(|cells| create_cell_list(lua, cells)).transpose()
    })?;
    class.add_function("road", |lua, session, arguments| {
        let size = session.map()?.size;
        Ok(search_path(lua, session, arguments, true)?.map(|cells| Mask::from_cells(size, cells)))
    })?;
    let cache = Rc::new(DistanceCache::default());
    let shared_cache = cache.clone();
    class.add_function("walk", move |lua, session, (Level(level), from, to, options): PathArguments| {
        let distances = shared_cache.get_distances(lua, session, to_level_cell(session, &from, level)?, &options)?;
        let targets = to_targets(lua, session, &to, level)?;
        Ok(targets.into_iter().filter_map(|target| distances.get_distance(target)).reduce(f64::min))
    })?;
    class.add_function("walks", move |lua, session, (Level(level), from, options): (Level, Value, Value)| {
        Ok(cache.get_distances(lua, session, to_level_cell(session, &from, level)?, &options)?.to_field(level))
    })
}

/// Converts the option `diagonal`, which defaults to true.
pub fn get_connectivity_option(options: &Options) -> Result<Connectivity> {
    Ok(if options.get_flag("diagonal", true)? { Connectivity::Eight } else { Connectivity::Four })
}

fn get_field_option(options: &Options, name: &str, map: &Map) -> Result<Option<FieldRef>> {
    options.get_value(name).map(|values| FieldRef::coerce(values, map.size)).transpose()
}

fn get_steep_slope_option(options: &Options) -> Result<Option<f32>> {
    let range = f64::from(f32::MIN_POSITIVE)..=f64::from(f32::MAX);
    Ok(options.get_number("steep_slope", range)?.map(|slope| slope as f32))
}

/// Returns the cells of `through` that are open to `movement`, or `None` if there is no `movement`.
fn intersect_open_cells(map: &Map, level: usize, movement: Option<&Movement>, through: Option<&Mask>) -> Option<Mask> {
    let open = movement?.compute_open_cells(&map.levels()[level]);
    Some(through.map(|through| through & &open).unwrap_or(open))
}

/// The options of a search from several cells, resolved against the map.
struct DistanceOptions {
    connectivity: Connectivity,
    /// `None` if every cell is passable.
    passable: Option<Mask>,
    /// `None` if every cell costs 1.
    costs: Option<FieldRef>,
}

fn to_distance_options(lua: &Lua, map: &Map, level: usize, options: &Value) -> Result<DistanceOptions> {
    let options = Options::new(lua, options, &["through", "diagonal", "class", "cost"])?;
    let connectivity = get_connectivity_option(&options)?;
    let through = get_mask_option(&options, "through", map.size)?;
    let movement = get_class_option(&options, &map.catalogue)?;
    let passable =
        intersect_open_cells(map, level, movement.as_ref(), through.as_deref()).or_else(|| through.as_deref().cloned());
    let costs = get_field_option(&options, "cost", map)?.or_else(|| {
        let movement = movement.filter(|movement| !movement.is_uniform())?;
        Some(FieldRef::Owned(movement.compute_search_costs(&map.levels()[level])))
    });
    Ok(DistanceOptions { connectivity, passable, costs })
}

fn compute_distance_field(
    lua: &Lua,
    session: &Session,
    (Level(level), from, options): (Level, Value, Value),
) -> Result<Field> {
    let sources = to_region(session, &from, ObjectCells::Footprint)?;
    let map = session.map()?;
    let DistanceOptions { connectivity, passable, costs } = to_distance_options(lua, &map, level, &options)?;
    if passable.is_none() && costs.is_none() && connectivity == Connectivity::Eight {
        return Ok(compute_unobstructed_distance(&sources, map.size.rect()));
    }
    let passable = passable.unwrap_or_else(|| Mask::full(map.size));
    let Some(costs) = costs else { return Ok(DistanceMap::from_sources(&sources, &passable, connectivity).to_field()) };
    let mut distances = WeightedDistanceMap::new(&(&passable | &sources), connectivity, &costs);
    distances.add_sources(sources.cells(), 0.0);
    Ok(distances.to_field())
}

/// Returns the cells that each of `sites` reaches most cheaply, and every cell's distance from the nearest site.
fn compute_territories(
    lua: &Lua,
    session: &Session,
    (Level(level), sites, options): (Level, Table, Value),
) -> Result<(Vec<Mask>, Field)> {
    let sites: Vec<Cell> = iter_sequence(&sites)
        .take(MAX_TERRITORY_COUNT + 1)
        .map(|site| Ok(to_level_cell(session, &site?, level)?.cell))
        .collect::<Result<_>>()?;
    if sites.len() > MAX_TERRITORY_COUNT {
        return Err(Diagnostic::new(format!("`sites` must have at most {MAX_TERRITORY_COUNT} locations")).into());
    }
    let map = session.map()?;
    let DistanceOptions { connectivity, passable, costs } = to_distance_options(lua, &map, level, &options)?;
    let passable =
        &passable.unwrap_or_else(|| Mask::full(map.size)) | &Mask::from_cells(map.size, sites.iter().copied());
    let costs = costs.unwrap_or_else(|| FieldRef::Owned(Field::constant(map.size, 1.0)));
    let mut distances = WeightedDistanceMap::new(&passable, connectivity, &costs);
    Ok((distances.compute_territories(&sites), distances.to_field()))
}

/// Returns the cells of the lowest-cost path, or `None` if `to` is unreachable.
fn search_path(
    lua: &Lua,
    session: &Session,
    (Level(level), from, to, options): PathArguments,
    is_road_by_default: bool,
) -> Result<Option<Vec<Cell>>> {
    let options =
        Options::new(lua, &options, &["through", "diagonal", "road", "cost", "class", "elevation", "steep_slope"])?;
    let map = session.map()?;
    let from = to_level_cell(session, &from, level)?.cell;
    let to = to_level_cell(session, &to, level)?.cell;
    let costs = get_field_option(&options, "cost", &map)?;
    let connectivity = get_connectivity_option(&options)?;
    let is_road = options.get_flag("road", is_road_by_default)?;
    let through = get_mask_option(&options, "through", map.size)?;
    let movement = get_class_option(&options, &map.catalogue)?
        .or_else(|| through.is_none().then(|| map.catalogue.get_walking_movement()));
    let open = intersect_open_cells(&map, level, movement.as_ref(), through.as_deref());
    let passable = open.as_ref().or(through.as_deref()).expect("without `through`, there is a default class");
    let elevation = get_field_option(&options, "elevation", &map)?;
    let steep_slope = get_steep_slope_option(&options)?;
    if steep_slope.is_some() && elevation.is_none() {
        return Err(Diagnostic::new("`steep_slope` requires `elevation`").into());
    }
    let slope_cost = elevation.as_deref().and_then(|elevation| SlopeCost::new(elevation, passable, steep_slope));
    let movement = movement.filter(|movement| !movement.is_uniform());
    let costs = costs.as_deref();
    let get_cost = |from: Cell, to: Cell| {
        let cost = match (costs, &movement) {
            (Some(costs), _) => costs.get_value(to),
            (None, Some(movement)) => movement.get_search_cost(map.levels()[level].get_tile(to)),
            (None, None) => 1.0,
        };
        slope_cost.as_ref().map_or(cost, |slope_cost| slope_cost.apply(cost, from, to))
    };
    let get_cost = (costs.is_some() || movement.is_some() || slope_cost.is_some()).then_some(get_cost);
    Ok(if is_road {
        find_road(from, to, passable, get_cost)
    } else {
        find_weighted_path(from, to, passable, connectivity, get_cost)
    })
}

/// Returns the cells of the road network between `endpoints`, for `map:connect`.
fn route_roads(
    lua: &Lua,
    session: &Session,
    (Level(level), endpoints, options): (Level, Vec<Value>, Value),
) -> Result<Mask> {
    let options =
        Options::new(lua, &options, &["through", "fallback", "ground", "cost", "loops", "elevation", "steep_slope"])?;
    let to_cell = |endpoint| Ok(to_level_cell(session, endpoint, level)?.cell);
    let endpoints: Vec<Cell> = endpoints.iter().map(to_cell).collect::<Result<_>>()?;
    let map = session.map()?;
    let get_mask = |name| get_mask_option(&options, name, map.size);
    let (Some(through), Some(costs)) = (get_mask("through")?, get_field_option(&options, "cost", &map)?) else {
        return Err(Diagnostic::new("`through` and `cost` are required").into());
    };
    let fallback = get_mask("fallback")?;
    let ground = get_mask("ground")?;
    let elevation = get_field_option(&options, "elevation", &map)?;
    let steep_slope = get_steep_slope_option(&options)?;
    let ground = ground.as_deref().unwrap_or(&through);
    let request = RoadNetworkRequest {
        endpoints: &endpoints,
        loop_count: options.get_integer("loops", 0..=i64::MAX)?.unwrap_or(0) as usize,
        passable: &through,
        fallback: fallback.as_deref(),
        costs: &costs,
        slope_cost: elevation.as_deref().and_then(|elevation| SlopeCost::new(elevation, ground, steep_slope)),
        symmetry_group: map.symmetry.group(),
    };
    request.route_roads().map_err(|[from, to]| {
        let error = Diagnostic::new(format!("found no path for a road from {from} to {to}"));
        let hint =
            "widen `through`, allow a `bridge` or `cross_prefabs`, or call `map:connect` before the path is blocked";
        error.with_kind(ErrorKind::AttemptFailed).with_hint(hint).into()
    })
}

/// Converts a location, a list of locations or a mask to the cells at which a walk may end.
fn to_targets(lua: &Lua, session: &Session, value: &Value, level: usize) -> Result<Vec<LevelCell>> {
    if let Some(list) = value.as_table()
        && !list.contains_key("at").unwrap_or(false)
        && lua.unpack::<Cell>(value.clone()).is_err()
    {
        iter_sequence(list).map(|target| to_level_cell(session, &target?, level)).collect()
    } else if let Some(mask) = MaskRef::from_value(value) {
        check_same_size(session.map()?.size, mask.size())?;
        Ok(mask.cells().map(|cell| LevelCell { level, cell }).collect())
    } else {
        Ok(vec![to_level_cell(session, value, level)?])
    }
}

//! The methods and operators of masks.

use super::symmetry::get_symmetry;
use crate::diagnostic::Diagnostic;
use crate::grid::{Cell, Components, Kernel, Mask, Rule, Topology};
use crate::lua::convert::{
    Class, MAX_COORDINATE, MaskOperand, MaskRef, Name, ObjectCells, Options, check_same_size, create_cell_list,
    get_methods, to_integer, to_level_cell, to_number, to_region_on_grid,
};
use crate::lua::sandbox::collector::Tracked;
use crate::map::MAX_SIDE;
use mlua::{FromLua, IntoLua, Lua, MetaMethod, Result, UserData, UserDataFields, UserDataMethods, Value};

const MAX_AUTOMATON_STEPS: i64 = 1000;
const DEFAULT_SMOOTHING_STEPS: i64 = 2;
const MAX_COMPONENT_AREA: f64 = 1e9;

impl UserData for Tracked<Mask> {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "mask");
        fields.add_meta_field_with(MetaMethod::Index, |lua| get_methods(lua, "Mask"));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        let mut add_operator = |name, apply: fn(&Mask, &Mask) -> Mask| {
            methods.add_meta_function(name, move |_, (MaskOperand(left), MaskOperand(right))| {
                check_same_size(left.size(), right.size())?;
                Ok(apply(&left, &right))
            });
        };
        add_operator(MetaMethod::BOr, |left, right| left | right);
        add_operator(MetaMethod::BAnd, |left, right| left & right);
        add_operator(MetaMethod::Sub, |left, right| left - right);
        methods.add_meta_function(MetaMethod::BNot, |_, mask: MaskRef| Ok(&Mask::full(mask.size()) - &mask));
        methods.add_meta_function(MetaMethod::Add, |_, ()| -> Result<()> {
            Err(Diagnostic::new("masks cannot be added").with_hint("their union is `a | b`").into())
        });
        methods.add_meta_function(MetaMethod::Eq, |_, (left, right): (MaskRef, Value)| {
            Ok(MaskRef::from_value(&right).is_some_and(|right| *left == *right))
        });
        methods.add_meta_method(MetaMethod::Len, |_, mask, ()| Ok(mask.count()));
        methods.add_meta_method(MetaMethod::ToString, |_, mask, ()| Ok(format!("mask of {} cells", mask.count())));
    }
}

pub fn bind(class: &Class) -> Result<()> {
    bind_queries(class)?;
    bind_sampling(class)?;
    bind_transformations(class)?;
    bind_components(class)
}

fn bind_queries(class: &Class) -> Result<()> {
    class.add_function("count", |_, _, mask: MaskRef| Ok(mask.count()))?;
    class.add_function("is_empty", |_, _, mask: MaskRef| Ok(mask.is_empty()))?;
    class.add_function("has", |_, _, (mask, cell): (MaskRef, Cell)| Ok(mask.contains(cell)))?;
    class.add_function("meets", |_, session, (mask, other): (MaskRef, Value)| {
        Ok(mask.intersects(&*to_region_on_grid(session, mask.size(), &other, ObjectCells::Footprint)?))
    })?;
    class.add_function("cells", |lua, _, mask: MaskRef| create_cell_list(lua, mask.cells()))?;
    class.add_function("runs", |lua, _, mask: MaskRef| {
        let mut runs = Vec::new();
        mask.for_each_run(|run| runs.push([run.y, run.left, run.right - 1]));
        lua.create_sequence_from(runs)
    })?;
    class.add_function("bounds", |_, _, mask: MaskRef| {
        let bounds = mask.bounds();
        if bounds.is_empty() {
            return Ok((None, None));
        }
        Ok((Some(Cell::new(bounds.left, bounds.top)), Some(Cell::new(bounds.right - 1, bounds.bottom - 1))))
    })?;
    class.add_function("middle", |_, _, mask: MaskRef| Ok(mask.find_central_cell()))?;
    class.add_function("nearest", |lua, session, (mask, target): (MaskRef, Value)| {
        // A cell may lie outside the map, which `to_level_cell` rejects.
        let cell = match Cell::from_lua(target.clone(), lua) {
            Ok(cell) => cell,
            Err(_) => to_level_cell(session, &target, 0)?.cell,
        };
        Ok(mask.find_nearest_cell(cell))
    })?;
    class.add_function("neighbours", |_, _, (mask, radius): (MaskRef, Value)| {
        Ok(mask.count_neighbours(to_integer(&radius, "radius", 0..=MAX_SIDE.into())? as i32))
    })?;
    class.add_function("clearance", |_, _, mask: MaskRef| Ok(mask.compute_clearance()))
}

fn bind_sampling(class: &Class) -> Result<()> {
    class.add_function("pick", |lua, session, (mask, count): (MaskRef, Value)| {
        if count.is_nil() {
            return mask.pick_cells(1, &mut *session.random()?).first().copied().into_lua(lua);
        }
        let count = to_integer(&count, "count", 0..=i32::MAX.into())? as usize;
        let cells = mask.pick_cells(count, &mut *session.random()?);
        create_cell_list(lua, cells).map(Value::Table)
    })?;
    class.add_function("sample", |_, session, (mask, chance): (MaskRef, Value)| {
        let probability = to_number(&chance, "chance", 0.0..=1.0)?;
        Ok(mask.sample_cells(probability, get_symmetry(session, mask.size())?, &mut *session.random()?))
    })
}

fn bind_transformations(class: &Class) -> Result<()> {
    class.add_function("grow", |lua, _, (mask, distance, options): (MaskRef, Value, Value)| {
        Ok(mask.dilated(to_kernel(lua, &distance, &options)?))
    })?;
    class.add_function("shrink", |lua, _, (mask, distance, options): (MaskRef, Value, Value)| {
        Ok(mask.eroded(to_kernel(lua, &distance, &options)?))
    })?;
    class.add_function("rim", |lua, _, (mask, distance, options): (MaskRef, Value, Value)| {
        Ok(&*mask - &mask.eroded(to_kernel(lua, &distance, &options)?))
    })?;
    class.add_function("shift", |_, _, (mask, offset): (MaskRef, Cell)| Ok(mask.translated(offset)))?;
    class.add_function("smooth", |_, _, (mask, steps): (MaskRef, Value)| {
        let step_count = match steps {
            Value::Nil => DEFAULT_SMOOTHING_STEPS,
            _ => to_integer(&steps, "steps", 0..=MAX_AUTOMATON_STEPS)?,
        };
        Ok(mask.run_automaton(Rule::get_majority(mask.size().topology), step_count as u32, false))
    })?;
    class.add_function("automaton", |lua, _, (mask, options): (MaskRef, Value)| {
        let options = Options::new(lua, &options, &["rule", "steps", "edge"])?;
        let topology = mask.size().topology;
        let rule = options
            .get::<Name>("rule")?
            .map_or(Ok(Rule::get_majority(topology)), |text| parse_rule(&text, topology))?;
        let step_count = options.get_integer("steps", 0..=MAX_AUTOMATON_STEPS)?.unwrap_or(1) as u32;
        Ok(mask.run_automaton(rule, step_count, options.get_flag("edge", false)?))
    })
}

fn bind_components(class: &Class) -> Result<()> {
    class.add_function("flood", |_, session, (mask, from): (MaskRef, Value)| {
        Ok(mask.flood_fill(&*to_region_on_grid(session, mask.size(), &from, ObjectCells::Entrance)?))
    })?;
    class.add_function("components", |_, _, mask: MaskRef| Ok(Components::from_mask(&mask).to_masks()))?;
    class.add_function("largest", |_, _, mask: MaskRef| Ok(mask.find_largest_component()))?;
    class.add_function("without_specks", |_, _, (mask, min_area): (MaskRef, Value)| {
        let min_area = to_number(&min_area, "min_area", 0.0..=MAX_COMPONENT_AREA)?;
        let components = Components::from_mask(&mask);
        let areas = components.compute_areas();
        Ok(components.select_mask(|component| areas[component] as f64 >= min_area))
    })
}

/// Converts a `distance` in steps, which defaults to 1, and the option `square` to a structuring element.
pub fn to_kernel(lua: &Lua, distance: &Value, options: &Value) -> Result<Kernel> {
    let distance = match distance {
        Value::Nil => 1.0,
        _ => to_number(distance, "distance", 0.0..=MAX_COORDINATE)?.min(f64::from(2 * MAX_SIDE)),
    };
    let is_square = Options::new(lua, options, &["square"])?.get_flag("square", false)?;
    // The radius of a round kernel is in half steps.
    Ok(if is_square { Kernel::Square(distance as u32) } else { Kernel::Round((2.0 * distance) as u32) })
}

fn parse_rule(text: &str, topology: Topology) -> Result<Rule> {
    let hint = if topology.is_hex() {
        "the format is \"B456/S3456\": the neighbour counts, at most 6 on a hex grid, at which a cell is born, and survives"
    } else {
        "the format is \"B5678/S45678\": the neighbour counts at which a cell is born, and survives"
    };
    Ok(Rule::parse(text, topology).ok_or_else(|| Diagnostic::new(format!("`{text}` is not a rule")).with_hint(hint))?)
}

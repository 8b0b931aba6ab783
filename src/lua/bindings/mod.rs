//! The native part of the Lua API. Bindings convert arguments and call the algorithms in lower modules.

mod creation;
mod curves;
mod dispersion;
mod drainage;
mod edits;
mod errors;
mod export;
mod field;
pub(super) mod files;
mod graph;
mod inspection;
mod layers;
mod map;
mod mask;
mod math;
mod movement;
mod object;
mod paths;
mod placement;
mod properties;
mod queries;
mod random;
mod raster;
mod rewriting;
mod rooms;
mod scope;
mod shapes;
mod slots;
mod stages;
pub(crate) mod stamps;
mod starts;
mod symmetry;
mod synthesis;
mod terrain;
mod tiled;
mod zones;

use crate::lua::convert::{Class, views};
use mlua::Result;

/// Adds functions to the module `rmg.core`, the map class or the output class.
pub type Binder = fn(core: &Class, map: &Class, output: &Class) -> Result<()>;

/// Fills the module `rmg.core` and its classes, then calls each of `binders`.
pub(super) fn bind(core: &Class, binders: &[Binder]) -> Result<()> {
    math::bind(&Class { table: core.lua.globals().get("math")?, ..*core })?;
    views::bind(&core.table)?;
    creation::bind(core)?;
    edits::bind(core)?;
    errors::bind(core)?;
    files::bind(core)?;
    inspection::bind(core)?;
    properties::bind(core)?;
    random::bind(core)?;
    slots::bind(core)?;
    stages::bind(core)?;
    zones::bind(core)?;
    graph::bind(&core.create_class("Graph")?)?;

    let mask = core.create_class("Mask")?;
    mask::bind(&mask)?;

    let field = core.create_class("Field")?;
    field::bind(&field)?;
    terrain::bind(&field, &mask)?;
    drainage::bind(&field, &core.create_class_with_fields("Drainage", drainage::FIELD_NAMES)?)?;

    let map = core.create_class("Map")?;
    map::bind(&map)?;
    curves::bind(&map)?;
    dispersion::bind(&map)?;
    movement::bind(&map)?;
    paths::bind(core, &map)?;
    layers::bind(&map)?;
    placement::bind(core, &map)?;
    queries::bind(&map)?;
    rewriting::bind(&map)?;
    rooms::bind(&mask, &map)?;
    shapes::bind(&map)?;
    stamps::bind(core, &map)?;
    starts::bind(core, &map)?;
    synthesis::bind(&map)?;
    symmetry::bind(core, &map, &mask)?;

    let output = core.create_class("Output")?;
    export::bind(core, &output)?;
    raster::bind(&output)?;
    tiled::bind(core, &output)?;
    binders.iter().try_for_each(|bind| bind(core, &map, &output))
}

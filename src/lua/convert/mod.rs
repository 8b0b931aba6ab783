//! Conversion of values to and from Lua, with errors that name the expected type.

mod cells;
mod class;
mod diagnostics;
mod grids;
pub(crate) mod json;
mod objects;
mod options;
mod regions;
mod values;
pub(crate) mod views;

pub(crate) use cells::{CELL_METATABLE, MAX_COORDINATE, Point, UNPACK_CELLS, create_cell_list, to_points};
pub(crate) use class::{Class, NATIVE_MODULES, get_methods, get_session};
pub(crate) use diagnostics::{create_diagnostic, read_raised_value};
pub(crate) use grids::{FieldRef, MaskOperand, MaskRef, check_same_size, get_mask_option, to_field_value};
pub(crate) use objects::{OBJECT_HANDLES, ObjectHandle, ObjectRef, create_handle_list};
pub(crate) use options::Options;
pub(crate) use regions::{Level, ObjectCells, to_level_cell, to_region, to_region_on_grid};
pub(crate) use values::{
    Name, describe_value, format_key, iter_sequence, list_entries, to_file_entries, to_integer, to_number, type_error,
};

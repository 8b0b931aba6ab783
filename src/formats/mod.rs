//! File formats: the map file, its picture, and the containers that games need. This module runs no Lua.

pub mod archive;
pub mod lua_text;
pub mod map_file;
pub mod numbers;
pub mod picture;
pub mod png_file;
pub mod raster;
pub mod settings_literals;
pub mod text;
pub mod tiled;
pub mod wrapping;
pub mod xml;

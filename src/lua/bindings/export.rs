//! The methods of `out`, through which an exporter writes its files.

use super::properties::flush_objects;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::formats::archive;
use crate::formats::raster::append_bytes;
use crate::formats::xml::{EscapeStyle, escape_xml};
use crate::lua::convert::json::{self, ObjectEncoding};
use crate::lua::convert::{Class, Level, Name, Options, iter_sequence, to_file_entries, to_level_cell, type_error};
use crate::lua::sandbox::limits::LimitedWriter;
use crate::lua::sandbox::session::{Artifact, Session};
use mlua::{Lua, LuaString, Result, Table, Value};
use std::collections::BTreeMap;

pub const MAX_TOTAL_BYTES: usize = 512 << 20;
const MAX_FILES: usize = 256;
const MAX_SUFFIX_LENGTH: usize = 64;
/// The suffixes of the map, its picture and its report.
const RESERVED_SUFFIXES: [&str; 3] = ["json", "png", "report.json"];

pub fn bind(core: &Class, output: &Class) -> Result<()> {
    core.add_function("escape_xml", |lua, _, text: LuaString| {
        let mut escaped = Vec::new();
        escape_xml(&mut escaped, &text.as_bytes(), EscapeStyle::NamedEntities);
        lua.create_string(escaped)
    })?;
    output.add_function("text", |_, session, (out, suffix, text): (Table, Name, LuaString)| {
        add_artifact(session, &out, &suffix, text.as_bytes().to_vec())
    })?;
    output.add_function("json", |lua, session, (out, suffix, value): (Table, Name, Value)| {
        flush_objects(lua)?;
        let value = json::from_lua_with(session, &value, ObjectEncoding::Record)?;
        let mut writer = LimitedWriter { inner: Vec::new(), remaining_bytes: MAX_TOTAL_BYTES };
        serde_json::to_writer_pretty(&mut writer, &value).map_err(|_| create_limit_error())?;
        writer.inner.push(b'\n');
        add_artifact(session, &out, &suffix, writer.inner)
    })?;
    output.add_function("zip", |_, session, (out, suffix, entries): (Table, Name, Table)| {
        let entries = to_file_entries(&entries)?;
        let chunk_lengths = entries.iter().flat_map(|(_, chunks)| chunks).map(|chunk| chunk.as_bytes().len());
        if chunk_lengths.sum::<usize>() > MAX_TOTAL_BYTES {
            return Err(create_limit_error().into());
        }
        let borrowed_entries = Vec::from_iter(
            entries.iter().map(|(path, chunks)| (path.as_str(), chunks.iter().map(LuaString::as_bytes).collect())),
        );
        add_artifact(session, &out, &suffix, archive::write_chunked_zip(&borrowed_entries)?)
    })?;
    output.add_function("grid", format_grid)
}

/// Converts a list of `{ place, text }` pairs to the last text for each cell, by the cell's row-major index.
fn to_overrides(session: &Session, level: usize, list: Option<Table>) -> Result<BTreeMap<usize, LuaString>> {
    let mut overrides = BTreeMap::new();
    for pair in list.iter().flat_map(iter_sequence) {
        let pair = pair?;
        let pair = pair.as_table().ok_or_else(|| type_error("a `{ place, text }` pair in `overrides`", &pair))?;
        let cell = to_level_cell(session, &pair.get(1)?, level)?.cell;
        overrides.insert(session.map()?.size.index_of(cell), pair.get(2)?);
    }
    Ok(overrides)
}

/// Returns the terrain of `level` as text. `legend` maps tile names to their symbols.
fn format_grid(
    lua: &Lua,
    session: &Session,
    (_, Level(level), legend, options): (Value, Level, Table, Value),
) -> Result<LuaString> {
    let options = Options::new(lua, &options, &["between", "newline", "default", "overrides"])?;
    let overrides = to_overrides(session, level, options.get("overrides")?)?;
    let mut overrides = overrides.iter().peekable();
    let map = session.map()?;
    let get_bytes = |name| options.get::<LuaString>(name).map(|text| text.map(|text| text.as_bytes().to_vec()));
    let cell_separator = get_bytes("between")?.unwrap_or_default();
    let row_separator = get_bytes("newline")?.unwrap_or(b"\n".into());
    let default_symbol = get_bytes("default")?;
    let mut symbols = vec![None; map.catalogue.tiles.len()];
    legend.for_each(|tile: Name, symbol: LuaString| {
        symbols[map.catalogue.get_tile_index(&tile)? as usize] = Some(symbol.as_bytes().to_vec());
        Ok(())
    })?;
    let min_symbol_length = symbols.iter().flatten().chain(&default_symbol).map(Vec::len).min().unwrap_or(0);
    let min_cell_length = min_symbol_length + cell_separator.len().min(row_separator.len());
    if (map.size.area() - 1).saturating_sub(overrides.len()) * min_cell_length > MAX_TOTAL_BYTES {
        return Err(create_limit_error().into());
    }
    let mut text = Vec::new();
    let width = map.size.width as usize;
    for (y, row) in map.levels()[level].terrain.chunks(width).enumerate() {
        for (x, &tile) in row.iter().enumerate() {
            append_bytes(
                &mut text,
                if x > 0 {
                    &cell_separator
                } else if y > 0 {
                    &row_separator
                } else {
                    &[]
                },
            );
            if let Some((_, symbol)) = overrides.next_if(|&(&index, _)| index == y * width + x) {
                text.extend_from_slice(&symbol.as_bytes());
            } else if let Some(symbol) = symbols[tile as usize].as_ref().or(default_symbol.as_ref()) {
                append_bytes(&mut text, symbol);
            } else {
                let message = format!("the legend has no entry for `{}`", map.catalogue.tiles[tile as usize].name);
                return Err(Diagnostic::new(message).with_hint("add it, or set the option `default`").into());
            }
            if text.len() > MAX_TOTAL_BYTES {
                return Err(create_limit_error().into());
            }
        }
    }
    lua.create_string(text)
}

pub fn create_limit_error() -> Diagnostic {
    Diagnostic::new(format!("exporters can write at most {MAX_FILES} files and {} MB in total", MAX_TOTAL_BYTES >> 20))
        .with_kind(ErrorKind::OutputLimit)
}

/// Fails if one more file, of `byte_count` bytes, would exceed a limit.
pub fn check_output_size(session: &Session, byte_count: usize) -> Result<()> {
    let artifacts = session.artifacts.borrow();
    let total_bytes = artifacts.iter().map(|artifact| artifact.bytes.len()).sum::<usize>() + byte_count;
    if artifacts.len() >= MAX_FILES || total_bytes > MAX_TOTAL_BYTES {
        return Err(create_limit_error()
            .with_detail(format!("this export needs at least {} MB", byte_count >> 20))
            .into());
    }
    Ok(())
}

/// Adds a file of the exporter `out` to the session. Fails if `suffix` is invalid or in use, or at a limit.
pub fn add_artifact(session: &Session, out: &Table, suffix: &str, bytes: Vec<u8>) -> Result<()> {
    let suffix = suffix.trim_start_matches('.');
    let has_valid_characters = suffix.chars().all(|character| character.is_alphanumeric() || "._-".contains(character));
    if !has_valid_characters || !(1..=MAX_SUFFIX_LENGTH).contains(&suffix.len()) || suffix.ends_with('.') {
        let message =
            format!("`suffix` must be 1 to {MAX_SUFFIX_LENGTH} letters, digits, `.`, `_` and `-`, not {suffix:?}");
        let hint = "it is appended to the map's name: with a.json, \"level.json\" gives a.level.json";
        return Err(Diagnostic::new(message).with_hint(hint).into());
    }
    check_output_size(session, bytes.len())?;
    let mut artifacts = session.artifacts.borrow_mut();
    let is_same_suffix = |other: &str| other.eq_ignore_ascii_case(suffix);
    if RESERVED_SUFFIXES.into_iter().any(is_same_suffix) || artifacts.iter().any(|other| is_same_suffix(&other.suffix))
    {
        let message = format!("another file already has the suffix `{suffix}`");
        return Err(Diagnostic::new(message).with_hint(format!("use another, such as `level.{suffix}`")).into());
    }
    artifacts.push(Artifact { format: out.raw_get("format")?, suffix: suffix.into(), bytes });
    Ok(())
}

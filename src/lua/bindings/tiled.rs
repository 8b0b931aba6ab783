//! `out:tiled`, which writes a Tiled map for each level and the images of their tilesets, and the loading of a
//! modder's tilesets.

use super::export::{add_artifact, check_output_size};
use super::properties::flush_objects;
use super::stamps::to_variation_by_cell_index;
use crate::diagnostic::{self, Diagnostic, ErrorKind};
use crate::formats::tiled::{Art, Export, ExportOptions, Format, Mapping};
use crate::lua::convert::{Class, Name, Options, json};
use crate::lua::sandbox::files::TEMPLATE_PACK;
use crate::lua::sandbox::icons;
use crate::lua::sandbox::session::Session;
use mlua::{Lua, Result, Table, Value};
use serde::Deserialize;
use serde_json::Value as Json;
use std::path::Path;
use std::sync::Arc;

const OPTION_NAMES: [&str; 7] =
    ["variations", "properties", "tile_ids", "tileset", "tiles", "link_directory", "numeric_layers"];

pub fn bind(core: &Class, output: &Class) -> Result<()> {
    core.add_function("load_tiled_tileset", |_, session, (source, pack_index, seed): (Value, usize, u64)| {
        let pack_index = if pack_index < session.files.provider.count_packs() { pack_index } else { TEMPLATE_PACK };
        let art = load_art(session, json::from_lua(session, &source)?, pack_index, seed)?;
        session.art.borrow_mut().declared = Some(Arc::new(art));
        Ok(())
    })?;
    output.add_function("tiled", export_tiled)
}

/// Returns `path` without `.` and without the `..` that follow a directory.
fn normalize_path(path: &str) -> String {
    let mut components = Vec::new();
    for component in path.split('/').filter(|&component| component != ".") {
        match components.last() {
            Some(&last) if component == ".." && last != ".." => _ = components.pop(),
            _ => components.push(component),
        }
    }
    components.join("/")
}

/// Loads `source`, which is a path or a mapping. A path resolves in the pack `pack_index`, unless the user has
/// specified it as an option and it is not only in the pack.
fn load_art(session: &Session, source: Json, pack_index: usize, seed: u64) -> diagnostic::Result<Art> {
    let provider = &session.files.provider;
    let read_from_pack = |path: &str| {
        let path = normalize_path(path);
        let build_error = || Diagnostic::new(format!("there is no file `{path}`")).with_kind(ErrorKind::Io);
        provider.read_tileset_file(pack_index, &path)?.ok_or_else(build_error)
    };
    match source {
        Json::String(path) => {
            let is_user_file = session.art.borrow().user_paths.contains(&path)
                && (Path::new(&path).exists() || read_from_pack(&path).is_err());
            let read_from_disk = |path: &str| provider.read_user_file(Path::new(path));
            Art::read(&path, seed, if is_user_file { &read_from_disk } else { &read_from_pack })
        }
        Json::Object(mut fields) => {
            // An empty Lua table is converted to an array.
            fields.retain(|_, value| value.as_array().is_none_or(|items| !items.is_empty()));
            let mapping = Mapping::deserialize(&fields)
                .map_err(|error| Diagnostic::new(format!("invalid tileset mapping: {error}")))?;
            Art::new(mapping, seed, &read_from_pack)
        }
        other => Err(Diagnostic::new(format!("a Tiled tileset must be a path or a mapping, got {other}"))),
    }
}

/// Returns the art that the options `tileset` and `tiles` select, or `None` for the placeholder tiles.
fn select_art(session: &Session, options: &Options, seed: u64) -> Result<Option<Arc<Art>>> {
    let art = match options.get_value("tileset").map(|value| json::from_lua(session, value)).transpose()? {
        None => session.art.borrow().declared.clone(),
        Some(Json::Bool(false)) => None,
        Some(source) => Some(Arc::new(load_art(session, source, session.files.get_calling_pack(), seed)?)),
    };
    let Some(Name(entries)) = options.get("tiles")? else { return Ok(art) };
    let art = art.ok_or_else(|| Diagnostic::new("the option `tiles` requires the option `tileset`"))?;
    Ok(Some(Arc::new(art.with_tile_entries(&entries)?)))
}

/// Returns the notes on what the export approximates.
fn export_tiled(lua: &Lua, session: &Session, (out, format, options): (Table, Name, Value)) -> Result<Vec<String>> {
    flush_objects(lua)?;
    let options = Options::new(lua, &options, &OPTION_NAMES)?;
    let Name(extension) = format;
    let format = match extension.as_str() {
        "tmx" => Format::Tmx,
        "tmj" => Format::Tmj,
        _ => return Err(Diagnostic::unknown_name("Tiled format", &extension, ["tmx", "tmj"]).into()),
    };
    let Name(file_stem) = out.raw_get("name")?;
    let art = select_art(session, &options, out.raw_get::<Table>("generation")?.get("seed")?)?;
    let link_directory = options.get::<Name>("link_directory")?;
    if link_directory.is_some() && art.is_none() {
        return Err(Diagnostic::new("the option `link_directory` requires the option `tileset`").into());
    }
    let properties = json::to_properties(session, options.get_value("properties"), &["level"])?;
    let variations_by_level = options.get::<Table>("variations")?;
    let map = session.map()?;
    let get_variations = |level: usize| {
        let list = variations_by_level.as_ref().map_or(Ok(None), |lists| lists.raw_get(level + 1))?;
        to_variation_by_cell_index(list.as_ref(), map.size)
    };
    let export_options = ExportOptions {
        file_stem: &file_stem,
        properties,
        variations: (0..map.levels().len()).map(get_variations).collect::<Result<_>>()?,
        tile_ids: options.deserialize("tile_ids")?.unwrap_or_default(),
        art: art.as_deref(),
        link_directory: link_directory.as_deref(),
        has_numeric_layers: options.get_flag("numeric_layers", false)?,
    };
    let mut export = Export::new(&map, export_options)?;
    check_output_size(session, export.estimate_min_bytes(format))?;
    for level in 0..map.levels().len() {
        session.watchdog.check()?;
        let suffix = if level == 0 { extension.clone() } else { format!("level{level}.{extension}") };
        add_artifact(session, &out, &suffix, export.encode_level(level, format)?)?;
    }
    let files = &*session.files.provider;
    let explain_error = |error| icons::explain_error(files, &map.catalogue, &session.files.get_hashes(), error);
    for (suffix, bytes) in export.encode_images(&mut icons::load_icons(files)).map_err(explain_error)? {
        // Both formats share the images, provided that they have the same tilesets.
        let is_shared = session
            .artifacts
            .borrow()
            .iter()
            .find(|artifact| artifact.suffix == suffix)
            .map(|artifact| artifact.bytes == bytes);
        match is_shared {
            None => add_artifact(session, &out, &suffix, bytes)?,
            Some(true) => {}
            Some(false) => {
                let message = format!("two Tiled exports with different tilesets would both write `{suffix}`");
                return Err(Diagnostic::new(message).with_hint("export them in separate runs").into());
            }
        }
    }
    session.art.borrow_mut().exported.clone_from(&art);
    Ok(export.notes)
}

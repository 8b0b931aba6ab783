//! `map:tileset`, and the methods of a tileset.

use super::records::{create_stamp_record, to_quarter_turns};
use crate::diagnostic::{self, Diagnostic};
use crate::formats::tiled::read_drawing;
use crate::grid::Cell;
use crate::lua::convert::{Class, Level, Name, get_methods, type_error};
use crate::lua::sandbox::collector::Tracked;
use crate::lua::sandbox::files::Access;
use crate::lua::sandbox::session::Session;
use crate::map::stamps::{Shape, Stamp, StampFile, Tileset, TilesetFiles};
use mlua::{FromLua, Lua, MetaMethod, Result, UserData, UserDataFields, Value};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The TOML files in a tileset's directory that contain no stamps.
const NON_STAMP_FILES: [&str; 3] = [Tileset::HEADER_FILE, "catalogue.toml", "warcraft3.toml"];
/// The estimated memory use of a stamp, for the garbage collector: a constant plus an amount per tile.
const BYTES_PER_STAMP: usize = 1024;
const BYTES_PER_TILE: usize = 4;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CacheKey {
    /// The name of the tileset, then the names of its files.
    names: Vec<String>,
    fallback: Option<*const Tileset>,
}

/// The tilesets that a run has parsed.
type TilesetCache = RefCell<BTreeMap<CacheKey, Arc<Tileset>>>;

impl UserData for Tracked<Arc<Tileset>> {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "tileset");
        fields.add_meta_field_with(MetaMethod::Index, |lua| get_methods(lua, "Tileset"));
    }
}

pub struct TilesetRef(pub Arc<Tileset>);

impl FromLua for TilesetRef {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        match value.as_userdata().and_then(|data| data.borrow::<Tracked<Arc<Tileset>>>().ok()) {
            Some(tileset) => Ok(Self(Arc::clone(&tileset))),
            None => Err(type_error("a tileset", &value).with_hint("pass the result of `map:tileset`").into()),
        }
    }
}

pub fn bind(class: &Class, map: &Class) -> Result<()> {
    let cache = TilesetCache::default();
    map.add_function("tileset", move |lua, session, (_, name, fallback): (Level, Name, Option<TilesetRef>)| {
        let tileset = load_tileset(session, &name, fallback.map(|fallback| fallback.0), &cache)?;
        let estimate_bytes =
            |stamp: &Stamp| BYTES_PER_STAMP + BYTES_PER_TILE * stamp.get_extent(Cell::default(), 0, 1).area();
        let byte_count = tileset.stamps.iter().map(estimate_bytes).sum();
        Tracked::with_charge(lua, tileset, byte_count)
    })?;
    class.add_function("size", |_, _, TilesetRef(tileset)| Ok(tileset.size))?;
    class.add_function("stamp", |lua, _, (TilesetRef(tileset), name, rotation): (TilesetRef, Name, Value)| {
        let stamp = &tileset.stamps[tileset.find_stamp(&name)?];
        create_stamp_record(lua, stamp, to_quarter_turns(&rotation)?, tileset.size)
    })?;
    class.add_function("prefabs", |_, _, (TilesetRef(tileset), tag): (TilesetRef, Option<Name>)| {
        let prefabs = tileset.get_own_prefabs().iter();
        let selected = prefabs.filter(|prefab| tag.as_ref().is_none_or(|tag| prefab.is_selected_by_tag(tag)));
        Ok(Vec::from_iter(selected.map(|prefab| prefab.name.clone())))
    })?;
    class.add_function("stamps", |lua, _, (TilesetRef(tileset), shape): (TilesetRef, Option<Name>)| {
        let shape = shape.map(|name| Shape::from_name_or_room(&name)).transpose()?;
        let stamps = tileset.stamps.iter().filter(|stamp| shape.is_none_or(|shape| shape == stamp.shape));
        stamps.map(|stamp| create_stamp_record(lua, stamp, 0, tileset.size)).collect::<Result<Vec<_>>>()
    })
}

/// Loads `stamps/NAME/` for the calling pack. `fallback` supplies the stamps that the tileset lacks.
fn load_tileset(
    session: &Session,
    name: &str,
    fallback: Option<Arc<Tileset>>,
    cache: &TilesetCache,
) -> Result<Arc<Tileset>> {
    let pack_index = session.files.get_calling_pack();
    let list_directory = |path: &str| session.files.provider.list_directory(pack_index, path, Access::Listing);
    let read_file = |file_name: &str| -> diagnostic::Result<_> {
        let source = session.files.read_file(pack_index, &format!("stamps/{name}/{file_name}"), Access::Data)?;
        Ok(source.map(|source| StampFile { name: source.name, text: source.text.into() }))
    };
    let header = read_file(Tileset::HEADER_FILE)?;
    let mut files = Vec::new();
    for file_name in list_directory(&format!("stamps/{name}"))? {
        if file_name.to_lowercase().ends_with(".toml")
            && !NON_STAMP_FILES.contains(&file_name.as_str())
            && let Some(file) = read_file(&file_name)?
        {
            files.push(file);
        }
    }
    if header.is_none() && files.is_empty() {
        let directories = list_directory("stamps")?;
        let other_names = directories.iter().map(String::as_str).filter(|&directory| directory != name);
        let detail = format!("there is no stamps/{name}/{}", Tileset::HEADER_FILE);
        return Err(Diagnostic::unknown_name("tileset", name, other_names).with_detail(detail).into());
    }
    let key = CacheKey {
        names: [name]
            .into_iter()
            .chain(header.iter().chain(&files).map(|file| &*file.name))
            .map(String::from)
            .collect(),
        fallback: fallback.as_ref().map(Arc::as_ptr),
    };
    if let Some(tileset) = cache.borrow().get(&key) {
        return Ok(tileset.clone());
    }
    let read_text = |path: &str| {
        let source = session.files.read_file(pack_index, path, Access::Data)?;
        source.map(|source| source.text.into()).ok_or_else(|| Diagnostic::new(format!("there is no file `{path}`")))
    };
    let import_drawing = |file_name: &str| read_drawing(&format!("stamps/{name}/{file_name}"), &read_text);
    let files = TilesetFiles { header, stamp_files: files, import_drawing: &import_drawing };
    let mut tileset = Tileset::read(name, &files, &session.map()?.catalogue)?;
    if let Some(fallback) = &fallback {
        tileset.add_fallback_stamps(fallback);
    }
    let tileset = Arc::new(tileset);
    session.tilesets.borrow_mut().push(tileset.clone());
    cache.borrow_mut().insert(key, tileset.clone());
    Ok(tileset)
}

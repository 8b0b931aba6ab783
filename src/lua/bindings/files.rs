//! The functions of `rmg.core` that load scripts and data files.

use crate::diagnostic::{self, Diagnostic, SourceLocation};
use crate::formats::settings_literals::{quote_ambiguous_json, quote_ambiguous_toml};
use crate::grid::Cell;
use crate::lua::convert::{Class, Name, json, to_integer};
use crate::lua::sandbox::bytecode::load_bytecode;
use crate::lua::sandbox::errors::to_diagnostic;
use crate::lua::sandbox::files::{Access, Source, TEMPLATE_PACK};
use crate::lua::sandbox::session::Session;
use crate::lua::sandbox::trace::capture_stack;
use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, LuaSerdeExt, Result, Table, Value};
use serde_json::Value as Json;

/// The registry key of the Lua function that returns the `_ENV` for a pack index.
pub const GET_ENVIRONMENT: &str = "get_environment";

pub fn bind(core: &Class) -> Result<()> {
    core.add_function("load_library_module", |lua, session, name: Name| {
        compile_chunk(lua, session, session.files.load_library_module(&name)?, lua.globals())
    })?;
    core.add_function("load_module", |lua, session, (pack_index, name): (Value, Name)| {
        compile_script(lua, session, session.files.load_module(to_pack_index(session, &pack_index)?, &name)?)
    })?;
    core.add_function(
        "load_template",
        |lua, session, (pack_index, name, extending_file): (Value, Option<Name>, Option<Name>)| {
            let pack_index = to_pack_index(session, &pack_index)?;
            let source = session.files.load_template(pack_index, name.as_deref(), extending_file.as_deref())?;
            compile_script(lua, session, source)
        },
    )?;
    core.add_function("get_calling_pack", |_, session, ()| Ok(session.files.get_calling_pack()))?;
    // Without a pack index, these functions act for the library rather than for a script.
    for (name, script_access) in [("read_file", Access::Data), ("read_catalogue", Access::Catalogue)] {
        core.add_function(name, move |lua, session, (path, pack_index): (Name, Value)| {
            let access = if pack_index.is_nil() { Access::Library } else { script_access };
            let source = read_required_file(session, to_pack_index(session, &pack_index)?, &path, access)?;
            load_data_file(lua, &source)
        })?;
    }
    core.add_function("trace_catalogue_key", |lua, session, (path, pack_index, key): (Name, Value, Name)| {
        let location =
            session.files.provider.locate_catalogue_key(to_pack_index(session, &pack_index)?, &path, &[&key]);
        lua.to_value(&Vec::from_iter(location.into_iter().chain(session.chunks.create_trace(&capture_stack()))))
    })?;
    core.add_function("list_directory", |_, session, (directory, pack_index): (Name, Value)| {
        let access = if pack_index.is_nil() { Access::Library } else { Access::Listing };
        Ok(session.files.provider.list_directory(to_pack_index(session, &pack_index)?, &directory, access)?)
    })?;
    // Unlike `read_file`, this ignores a pack's replacement of the file.
    core.add_function("read_built_in_catalogue", |lua, _, ()| {
        let catalogue = toml::from_str(include_str!("../../../scripts/catalogues/default.toml"));
        json::to_lua(lua, &catalogue.map_err(mlua::Error::external)?)
    })?;
    core.add_function("read_preset", |lua, session, path: Name| {
        json::to_lua(lua, &parse_preset(read_required_file(session, TEMPLATE_PACK, &path, Access::Library)?)?)
    })?;
    core.add_function("set_read_recording", |_, session, is_enabled: bool| {
        Ok(session.files.is_recording.replace(is_enabled))
    })
}

/// Compiles the script or parses the data file at `path`, without running anything.
pub fn check_syntax(lua: &Lua, session: &Session, path: &str) -> Result<()> {
    let source = read_required_file(session, TEMPLATE_PACK, path, Access::Library)?;
    if path.ends_with(".lua") {
        compile_script(lua, session, source)?;
    } else {
        parse_data_file(&source)?;
    }
    Ok(())
}

/// Converts a `pack_index` argument. Nil is the template's pack.
fn to_pack_index(session: &Session, value: &Value) -> Result<usize> {
    let max_index = session.files.provider.count_packs().saturating_sub(1);
    Ok(if value.is_nil() { TEMPLATE_PACK } else { to_integer(value, "pack_index", 0..=max_index as i64)? as usize })
}

fn read_required_file(session: &Session, pack_index: usize, path: &str, access: Access) -> Result<Source> {
    let hint = "paths are relative to the pack, as in `scripts/loot.toml`";
    let create_error = || Diagnostic::new(format!("there is no file `{path}`")).with_hint(hint);
    let result = session.files.read_file(pack_index, path, access).and_then(|source| source.ok_or_else(create_error));
    Ok(result.map_err(|error| match find_intended_path(session, pack_index, path, access) {
        Some(intended_path) => {
            error.with_hint(format!("paths are relative to the pack; did you mean `{intended_path}`?"))
        }
        None => error,
    })?)
}

/// Returns the path of a readable file that has the file name of `path`, in one of the usual directories.
fn find_intended_path(session: &Session, pack_index: usize, path: &str, access: Access) -> Option<String> {
    let file_name = path.rsplit(['/', '\\']).next()?;
    let paths = ["scripts/catalogues", "scripts"].map(|directory| format!("{directory}/{file_name}"));
    paths.into_iter().find(|path| matches!(session.files.provider.read_file(pack_index, path, access), Ok(Some(_))))
}

/// Compiles a script in the environment of its pack, and returns the chunk and its name.
fn compile_script(lua: &Lua, session: &Session, source: Source) -> Result<(Function, String)> {
    let environment = lua.named_registry_value::<Function>(GET_ENVIRONMENT)?.call(source.pack_index)?;
    let chunk_name = source.name.clone();
    Ok((compile_chunk(lua, session, source, environment)?, chunk_name))
}

fn compile_chunk(lua: &Lua, session: &Session, source: Source, environment: Table) -> Result<Function> {
    let Source { name, text, built_in, .. } = source;
    let chunk_name = format!("@{name}");
    let chunk = match built_in.filter(|file| file.path.ends_with(".lua")).and_then(|file| file.bytecode) {
        Some(bytecode) => load_bytecode(lua, bytecode, &chunk_name),
        None => lua.load(text.as_bytes()).set_mode(ChunkMode::Text),
    };
    let function = chunk.set_name(chunk_name).set_environment(environment).into_function();
    session.chunks.insert(name, text);
    function.map_err(|error| session.chunks.move_position_to_trace(to_diagnostic(&error)).into())
}

fn load_data_file(lua: &Lua, source: &Source) -> Result<Value> {
    match source.built_in.filter(|file| file.path.ends_with(".toml")).and_then(|file| file.bytecode) {
        Some(bytecode) => load_bytecode(lua, bytecode, "").call(lua.create_function(|_, (x, y)| Ok(Cell::new(x, y)))?),
        None => json::to_lua(lua, &parse_data_file(source)?),
    }
}

fn parse_preset(source: Source) -> diagnostic::Result<Json> {
    let is_json = source.name.to_lowercase().ends_with(".json");
    let text = if is_json { quote_ambiguous_json(&source.text) } else { quote_ambiguous_toml(&source.text) };
    parse_data_file(&Source { text: text.into(), ..source })
}

/// Parses a TOML or JSON file, by its extension. Any other file becomes a string.
fn parse_data_file(Source { name, text, .. }: &Source) -> diagnostic::Result<Json> {
    let create_error = |line: usize, message: String| Diagnostic {
        trace: vec![SourceLocation::from_file_text(name, line, text)],
        ..Diagnostic::new(message)
    };
    match name.rsplit('.').next().map(str::to_lowercase).as_deref() {
        Some("toml") => toml::from_str(text).map_err(|error| {
            let preceding_bytes = text.bytes().take(error.span().map_or(0, |span| span.start));
            create_error(1 + preceding_bytes.filter(|&byte| byte == b'\n').count(), error.message().into())
        }),
        Some("json") => serde_json::from_str(text).map_err(|error| create_error(error.line(), error.to_string())),
        _ => Ok(text.as_ref().into()),
    }
}

//! The part of build.rs that embeds the templates, scripts and stamps, and does the work that every run would repeat.

use crate::Result;
use sha2::{Digest, Sha256};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use toml::Value;

/// Appends the paths of the files under `path` to `paths`.
pub fn collect_paths(path: &str, paths: &mut Vec<String>) -> Result<()> {
    if !Path::new(path).is_dir() {
        paths.push(path.into());
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') {
            collect_paths(&format!("{path}/{name}"), paths)?;
        }
    }
    Ok(())
}

/// Returns the Lua equivalent of the file at `path`, or `None` if scripts never load it as a Lua value. For a TOML file,
/// it is a chunk whose argument is a function that creates a cell.
pub fn translate_to_lua(path: &str, text: &str) -> Result<Option<String>> {
    Ok(if path.ends_with(".lua") {
        Some(text.into())
    } else if path.ends_with(".toml") && path.starts_with("scripts/") {
        let table = text.parse().map_err(|error| format!("{path}: {error}"))?;
        Some(format!("local create_cell = ... return {}", format_lua_value(&Value::Table(table))))
    } else {
        None
    })
}

fn quote_string(text: &str) -> String {
    format!("\"{}\"", text.as_bytes().escape_ascii())
}

/// Returns an expression for the value that `json::to_lua` creates from `value`.
fn format_lua_value(value: &Value) -> String {
    let format_table = |entries: Vec<String>| format!("{{{}}}", entries.join(","));
    match value {
        Value::String(text) => quote_string(text),
        Value::Float(number) => format!("{number:?}"),
        Value::Array(items) if let [Value::Integer(x), Value::Integer(y)] = items[..] => {
            format!("create_cell({x},{y})")
        }
        Value::Array(items) => format_table(items.iter().map(format_lua_value).collect()),
        Value::Table(table) => {
            let format_entry =
                |(key, value): (&String, _)| format!("[{}]={}", quote_string(key), format_lua_value(value));
            format_table(table.iter().map(format_entry).collect())
        }
        Value::Integer(number) => number.to_string(),
        Value::Boolean(flag) => flag.to_string(),
        Value::Datetime(time) => quote_string(&time.to_string()),
    }
}

/// Appends a `BuiltInFile` expression to `list`. If `is_compiled`, its bytecode is in the directory `compiled`.
pub fn append_entry(list: &mut String, path: &str, text: &str, is_compiled: bool) -> Result<()> {
    let hash = u64::from_be_bytes(Sha256::digest(text).as_chunks().0[0]);
    let bytecode = format!("Some(include_bytes!(concat!(env!(\"OUT_DIR\"), \"/compiled/\", {path:?})))");
    let bytecode = if is_compiled { &bytecode } else { "None" };
    Ok(writeln!(list, "BuiltInFile {{ path: {path:?}, text: {text:?}, hash: {hash:#x}, bytecode: {bytecode} }},")?)
}

//! Converts any value that a script raises to a diagnostic.

use super::json;
use super::values::describe_value;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::lua::sandbox::errors::{parse_lua_message, to_diagnostic};
use crate::lua::sandbox::frames::is_library_chunk;
use crate::lua::sandbox::session::Session;
use crate::lua::sandbox::trace::{MAX_TRACE_LENGTH, capture_stack};
use crate::lua::sandbox::watchdog;
use mlua::{Lua, LuaSerdeExt, Result, Value};
use serde_json::Value as Json;
use std::collections::BTreeSet;

const MAX_TEXT_CHARACTERS: usize = 4000;
const MAX_DETAILS: usize = 100;

/// Converts `raised` without inspecting the stack. `default_kind` applies to a table that has no `kind`.
pub fn read_raised_value(session: &Session, raised: &Value, default_kind: ErrorKind) -> Diagnostic {
    let mut diagnostic = match raised {
        Value::Error(error) => to_diagnostic(error),
        Value::String(message) => parse_lua_message(&message.to_string_lossy()),
        _ => read_error_table(session, raised, default_kind).unwrap_or_else(|| {
            Diagnostic::new(format!("the script raised {}", describe_value(raised))).with_kind(ErrorKind::Script)
        }),
    };
    truncate_diagnostic(&mut diagnostic);
    diagnostic
}

/// Converts a table with the fields of a diagnostic. Returns `None` if `raised` is not such a table.
fn read_error_table(session: &Session, raised: &Value, default_kind: ErrorKind) -> Option<Diagnostic> {
    let mut fields = match json::from_lua(session, raised).map_err(|error| to_diagnostic(&error)) {
        Ok(Json::Object(fields)) => fields,
        // Reading a table takes stack space, which is exhausted while an overflow is being propagated.
        Err(error) if error.kind == ErrorKind::StackOverflow => return Some(error),
        _ => return None,
    };
    let kind = match fields.remove("kind").map(serde_json::from_value) {
        None => default_kind,
        // These kinds describe the caller's actions, which a script must not be able to report.
        Some(Ok(ErrorKind::Cancelled | ErrorKind::Outdated | ErrorKind::OverwriteRefused) | Err(_)) => {
            ErrorKind::Script
        }
        Some(Ok(kind)) => kind,
    };
    let diagnostic: Diagnostic = serde_json::from_value(Json::Object(fields)).ok()?;
    (!diagnostic.message.is_empty()).then(|| diagnostic.with_kind(kind))
}

fn truncate_diagnostic(diagnostic: &mut Diagnostic) {
    let Diagnostic { message, trace, details, hint, .. } = diagnostic;
    trace.truncate(2 * MAX_TRACE_LENGTH);
    details.truncate(MAX_DETAILS);
    let trace_texts = trace.iter_mut().flat_map(|location| [&mut location.file, &mut location.source]);
    for text in [message].into_iter().chain(details).chain(hint).chain(trace_texts) {
        if let Some((end, _)) = text.char_indices().nth(MAX_TEXT_CHARACTERS) {
            text.replace_range(end.., "...");
        }
    }
}

/// Returns a hint if `error` is about a nil, on a line that reads a mark that no loaded tileset has. The read itself is
/// valid, because a template may test for a mark.
fn suggest_mark(session: &Session, error: &Diagnostic) -> Option<String> {
    let source = &error.trace.first().filter(|_| error.message.contains("nil"))?.source;
    let tilesets = session.tilesets.borrow();
    let valid_names = BTreeSet::from_iter(tilesets.iter().flat_map(|tileset| tileset.iter_mark_names()));
    let is_delimiter = |character: char| !character.is_alphanumeric() && character != '_';
    let mut names = source.split(".marks.").skip(1).filter_map(|text| text.split(is_delimiter).next());
    let name = names.find(|name| !valid_names.is_empty() && !valid_names.contains(name))?;
    let suggestion = Diagnostic::unknown_name("mark", name, valid_names).hint?;
    Some(format!("no stamp or prefab has the mark `{name}`; {suggestion}"))
}

/// The message handler of every protected call whose error is reported to the author. Returns a diagnostic as a
/// table, or nil if the watchdog has stopped the script.
pub fn create_diagnostic(lua: &Lua, session: &Session, raised: Value) -> Result<Value> {
    if session.watchdog.is_stopped() {
        watchdog::with_active_run(watchdog::ActiveRun::record_location);
        return Ok(Value::Nil);
    }
    let stack = capture_stack();
    // The library raises errors about its arguments.
    let is_from_library = stack.first().is_none_or(|frame| is_library_chunk(&frame.file));
    let default_kind = if is_from_library { ErrorKind::InvalidInput } else { ErrorKind::Script };
    let mut diagnostic = read_raised_value(session, &raised, default_kind);
    let is_reraised = raised.is_table() && !diagnostic.trace.is_empty();
    if !is_reraised {
        diagnostic.trace.extend(session.chunks.create_trace(&stack));
        diagnostic = session.chunks.move_position_to_trace(diagnostic);
        diagnostic.hint = suggest_mark(session, &diagnostic).or(diagnostic.hint);
    }
    lua.to_value(&diagnostic)
}

//! The functions of `rmg.core` that create errors and print text.

use crate::diagnostic::Diagnostic;
use crate::lua::convert::{Class, Name, create_diagnostic, format_key, iter_sequence};
use crate::lua::sandbox::session::{Event, Session};
use crate::lua::sandbox::trace::capture_stack;
use mlua::{Lua, LuaSerdeExt, Result, Table, Value};

pub fn bind(core: &Class) -> Result<()> {
    core.add_function("create_diagnostic", create_diagnostic)?;
    core.add_function("get_trace", |lua, session, ()| lua.to_value(&session.chunks.create_trace(&capture_stack())))?;
    core.add_function("raise_unknown_name", raise_unknown_name)?;
    core.add_function("print_text", |_, session, Name(text)| {
        // A check has printed its lines already when it is repeated on earlier states of the map.
        if session.inspected_map.borrow().is_none() {
            session.emit(Event::Print { text });
        }
        Ok(())
    })
}

fn raise_unknown_name(_: &Lua, _: &Session, (category, name, valid_names): (Name, Value, Table)) -> Result<()> {
    let valid_names = iter_sequence(&valid_names).map(|name| Ok(format_key(&name?))).collect::<Result<Vec<_>>>()?;
    Err(Diagnostic::unknown_name(&category, &format_key(&name), valid_names.iter().map(String::as_str)).into())
}

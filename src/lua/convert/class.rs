//! Lua tables of native functions.

use super::values::format_key;
use crate::diagnostic::Diagnostic;
use crate::lua::sandbox::session::Session;
use crate::lua::sandbox::watchdog;
use mlua::{FromLuaMulti, IntoLuaMulti, Lua, Result, Table, Value};
use std::rc::Rc;

/// The registry key of the table that maps module names to native modules.
pub const NATIVE_MODULES: &str = "native_modules";

/// A module or a method table to which native functions are being added.
pub struct Class<'a> {
    pub lua: &'a Lua,
    pub session: &'a Rc<Session>,
    pub table: Table,
}

impl Class<'_> {
    /// Adds the function `name`. If `body` panics or exceeds a limit, the script stops at the calling line.
    pub fn add_function<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        body: impl Fn(&Lua, &Session, A) -> Result<R> + 'static,
    ) -> Result<()> {
        let session = self.session.clone();
        let call_body = move |lua: &Lua, arguments| watchdog::run_guarded(|| body(lua, &session, arguments));
        self.table.raw_set(name, self.lua.create_function(call_body)?)
    }

    /// Creates a method table in the field `name`. Indexing it with an unknown method name raises an error.
    pub fn create_class(&self, name: &'static str) -> Result<Self> {
        self.create_class_with_fields(name, &[])
    }

    /// Like `create_class`, for a userdata that also has the fields `field_names`, which the error suggests too.
    pub fn create_class_with_fields(&self, name: &'static str, field_names: &'static [&str]) -> Result<Self> {
        let raise_unknown_method =
            self.lua.create_function(move |_, (methods, key): (Table, Value)| -> Result<()> {
                let method_names: Vec<String> =
                    methods.pairs::<String, Value>().flatten().map(|(name, _)| name).collect();
                let member_kind = if field_names.is_empty() { "method" } else { "field or method" };
                let category = format!("{} {member_kind}", name.to_lowercase());
                let valid_names = method_names.iter().map(String::as_str).chain(field_names.iter().copied());
                Err(Diagnostic::unknown_name(&category, &format_key(&key), valid_names).into())
            })?;
        let table = self.lua.create_table()?;
        table.set_metatable(Some(self.lua.create_table_from([("__index", raise_unknown_method)])?))?;
        self.lua.set_named_registry_value(name, &table)?;
        self.table.raw_set(name, &table)?;
        Ok(Self { table, ..*self })
    }

    /// Creates a public module that scripts load with `require(name)`.
    pub fn create_native_module(&self, name: &str) -> Result<Self> {
        let table = self.lua.create_table()?;
        self.lua.named_registry_value::<Table>(NATIVE_MODULES)?.raw_set(name, &table)?;
        Ok(Self { table, ..*self })
    }
}

/// Returns the method table that `Class::create_class` created for `class_name`.
pub fn get_methods(lua: &Lua, class_name: &str) -> Result<Table> {
    lua.named_registry_value(class_name)
}

/// Returns the session of `lua`, for conversions and metamethods, which do not receive it as an argument.
pub fn get_session(lua: &Lua) -> Result<Rc<Session>> {
    lua.app_data_ref::<Rc<Session>>().map(|session| session.clone()).ok_or(mlua::Error::UserDataDestructed)
}

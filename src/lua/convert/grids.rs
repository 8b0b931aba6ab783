//! Masks and fields as Lua userdata. The bindings define their methods and operators.

use super::options::Options;
use super::values::{to_number, type_error};
use crate::diagnostic::Diagnostic;
use crate::grid::{Field, Mask, Size};
use crate::lua::sandbox::collector::Tracked;
use mlua::{FromLua, IntoLua, Lua, Result, UserDataRef, Value};
use std::ops::Deref;

const NIL_ARGUMENT_HINT: &str = "look for a misspelt name or a missing argument, and call methods with a colon";

pub fn check_same_size(expected: Size, actual: Size) -> Result<()> {
    if expected == actual {
        return Ok(());
    }
    Err(Diagnostic::new(format!("grid size mismatch: expected {expected}, got {actual}")).into())
}

/// A borrow of a mask that Lua owns.
pub struct MaskRef(UserDataRef<Tracked<Mask>>);

impl MaskRef {
    /// Returns `None` if `value` is not a mask.
    pub fn from_value(value: &Value) -> Option<Self> {
        value.as_userdata()?.borrow().ok().map(Self)
    }
}

/// An operand or an option. Unlike an argument, it cannot be the `self` of a method that was called without a colon.
pub struct MaskOperand(pub MaskRef);

impl FromLua for MaskOperand {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let hint = match value {
            Value::UserData(_) => "convert a field with `above`, `below` or `highest`, and objects with `map:mask`",
            Value::Nil => "a misspelt field or an unset variable is nil; a zone's or a prefab's mask is its `area`",
            _ => "a zone's or a prefab's mask is its `area`; `map:mask` converts cells and objects",
        };
        Ok(Self(MaskRef::from_value(&value).ok_or_else(|| type_error("a mask", &value).with_hint(hint))?))
    }
}

impl Deref for MaskRef {
    type Target = Mask;

    fn deref(&self) -> &Mask {
        &self.0
    }
}

impl FromLua for MaskRef {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let hint = match value {
            Value::UserData(_) | Value::Table(_) => return Ok(MaskOperand::from_lua(value, lua)?.0),
            Value::Nil => NIL_ARGUMENT_HINT,
            _ => "call a mask's methods with a colon: `mask:grow(2)`",
        };
        Err(type_error("a mask", &value).with_hint(hint).into())
    }
}

impl IntoLua for Mask {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        let byte_count = self.byte_count() + size_of::<Tracked<Self>>();
        Tracked::new(lua, self, byte_count)?.into_lua(lua)
    }
}

/// Returns the option `name`, which must be a mask on a grid of `size`.
pub fn get_mask_option(options: &Options, name: &str, size: Size) -> Result<Option<MaskRef>> {
    let Some(MaskOperand(mask)) = options.get(name)? else { return Ok(None) };
    check_same_size(size, mask.size())?;
    Ok(Some(mask))
}

/// A field that Lua owns, or one that was converted from another argument.
pub enum FieldRef {
    Borrowed(UserDataRef<Tracked<Field>>),
    Owned(Field),
}

impl FieldRef {
    /// Returns `None` if `value` is not a field.
    pub fn from_value(value: &Value) -> Option<Self> {
        value.as_userdata()?.borrow().ok().map(Self::Borrowed)
    }

    /// Converts `value` to a field of `size`. A number becomes a constant, and a mask 1 inside and 0 outside.
    pub fn coerce(value: &Value, size: Size) -> Result<Self> {
        let field = if let Some(field) = Self::from_value(value) {
            field
        } else if let Some(mask) = MaskRef::from_value(value) {
            Self::Owned(Field::constant(mask.size(), 1.0).blend_masked(&mask, &Field::constant(mask.size(), 0.0)))
        } else if value.is_number() || value.is_integer() {
            Self::Owned(Field::constant(size, to_field_value(value)?))
        } else {
            return Err(type_error("a field, a number or a mask", value).into());
        };
        check_same_size(size, field.size())?;
        Ok(field)
    }
}

impl Deref for FieldRef {
    type Target = Field;

    fn deref(&self) -> &Field {
        match self {
            Self::Borrowed(field) => field,
            Self::Owned(field) => field,
        }
    }
}

impl FromLua for FieldRef {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let hint =
            if value.is_nil() { NIL_ARGUMENT_HINT } else { "call a field's methods with a colon: `field:above(0)`" };
        Ok(Self::from_value(&value).ok_or_else(|| type_error("a field", &value).with_hint(hint))?)
    }
}

impl IntoLua for Field {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        let byte_count = self.byte_count() + size_of::<Tracked<Self>>();
        Tracked::new(lua, self, byte_count)?.into_lua(lua)
    }
}

/// Converts any number except NaN to the value type of a field.
pub fn to_field_value(value: &Value) -> Result<f32> {
    Ok(to_number(value, "value", f64::NEG_INFINITY..=f64::INFINITY)? as f32)
}

//! The methods and operators of fields.

use crate::diagnostic::Diagnostic;
use crate::grid::{Cell, Field, Mask, select_max, select_min};
use crate::lua::convert::{
    Class, FieldRef, MaskRef, check_same_size, get_methods, to_field_value, to_number, type_error,
};
use crate::lua::sandbox::collector::Tracked;
use mlua::{IntoLua, MetaMethod, Result, UserData, UserDataFields, UserDataMethods, Value};

impl UserData for Tracked<Field> {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "field");
        fields.add_meta_field_with(MetaMethod::Index, |lua| get_methods(lua, "Field"));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_function(MetaMethod::Add, |_, operands| apply_operator(operands, |a, b| a + b));
        methods.add_meta_function(MetaMethod::Sub, |_, operands| apply_operator(operands, |a, b| a - b));
        methods.add_meta_function(MetaMethod::Mul, |_, operands| apply_operator(operands, |a, b| a * b));
        methods.add_meta_function(MetaMethod::Div, |_, operands| apply_operator(operands, |a, b| a / b));
        methods.add_meta_function(MetaMethod::Pow, |_, operands| apply_operator(operands, libm::powf));
        methods.add_meta_function(MetaMethod::Unm, |_, field: FieldRef| Ok(field.map(|value| -value)));
        for comparison in [MetaMethod::Lt, MetaMethod::Le] {
            methods.add_meta_function(comparison, |_, ()| -> Result<()> {
                let hint = "write `field:above(0.5)` or `field:below(0.5)`";
                Err(Diagnostic::new("a field cannot be compared with `<` or `>`").with_hint(hint).into())
            });
        }
        methods.add_meta_function(MetaMethod::ToString, |_, ()| Ok("field"));
    }
}

pub fn bind(class: &Class) -> Result<()> {
    class.add_function("at", |_, _, (field, cell): (FieldRef, Cell)| Ok(field.get_value(cell)))?;
    class.add_function("above", |_, _, (field, threshold): (FieldRef, Value)| {
        let threshold = to_field_value(&threshold)?;
        Ok(field.select_cells(|value| value > threshold))
    })?;
    class.add_function("below", |_, _, (field, threshold): (FieldRef, Value)| {
        let threshold = to_field_value(&threshold)?;
        Ok(field.select_cells(|value| value < threshold))
    })?;
    class.add_function("between", |_, _, (field, min, max): (FieldRef, Value, Value)| {
        let min = to_field_value(&min)?;
        let max = to_field_value(&max)?;
        Ok(field.select_cells(|value| (min <= value) & (value <= max)))
    })?;
    class.add_function("highest", |_, _, (field, fraction, within): (FieldRef, Value, Option<MaskRef>)| {
        let fraction = to_number(&fraction, "share", 0.0..=1.0)?;
        evaluate_within(&field, within, |mask| field.select_highest(fraction, mask))
    })?;
    class.add_function("lowest", |_, _, (field, fraction, within): (FieldRef, Value, Option<MaskRef>)| {
        let fraction = to_number(&fraction, "share", 0.0..=1.0)?;
        evaluate_within(&field, within, |mask| field.select_lowest(fraction, mask))
    })?;
    // With a field or a number, `min` and `max` are elementwise. With a mask or nil, they return one number.
    class.add_function("min", |lua, _, (field, other): (FieldRef, Value)| match MaskRef::from_value(&other) {
        None if !other.is_nil() => field.zip_with(&*FieldRef::coerce(&other, field.size())?, select_min).into_lua(lua),
        within => evaluate_within(&field, within, |mask| field.find_range(mask))?.map(|(min, _)| min).into_lua(lua),
    })?;
    class.add_function("max", |lua, _, (field, other): (FieldRef, Value)| match MaskRef::from_value(&other) {
        None if !other.is_nil() => field.zip_with(&*FieldRef::coerce(&other, field.size())?, select_max).into_lua(lua),
        within => evaluate_within(&field, within, |mask| field.find_range(mask))?.map(|(_, max)| max).into_lua(lua),
    })?;
    class.add_function("mean", |_, _, (field, within): (FieldRef, Option<MaskRef>)| {
        evaluate_within(&field, within, |mask| (!mask.is_empty()).then(|| field.sum(mask) / mask.count() as f64))
    })?;
    class.add_function("abs", |_, _, field: FieldRef| Ok(field.map(f32::abs)))?;
    class.add_function("clamp", |_, _, (field, min, max): (FieldRef, Value, Value)| {
        let min = to_field_value(&min)?;
        let max = to_field_value(&max)?;
        Ok(field.map(|value| select_min(select_max(value, min), max)))
    })?;
    class.add_function("with", |_, _, (field, mask, replacement): (FieldRef, MaskRef, Value)| {
        check_same_size(field.size(), mask.size())?;
        Ok(FieldRef::coerce(&replacement, field.size())?.blend_masked(&mask, &field))
    })
}

/// Applies `operator` elementwise. At least one operand is a field, and the other is coerced to one.
fn apply_operator((left, right): (Value, Value), operator: impl Fn(f32, f32) -> f32) -> Result<Field> {
    let field = FieldRef::from_value(&left).or_else(|| FieldRef::from_value(&right));
    let size = field.ok_or_else(|| type_error("a field", &left))?.size();
    Ok(FieldRef::coerce(&left, size)?.zip_with(&*FieldRef::coerce(&right, size)?, operator))
}

/// Calls `evaluate` with `within`, or with the full mask of the grid of `field` if `within` is `None`.
pub fn evaluate_within<T>(field: &Field, within: Option<MaskRef>, evaluate: impl Fn(&Mask) -> T) -> Result<T> {
    let Some(mask) = within else { return Ok(evaluate(&Mask::full(field.size()))) };
    check_same_size(field.size(), mask.size())?;
    Ok(evaluate(&mask))
}

//! `map:sheet`, `map:stamp`, and the methods of a sheet.

use super::records::{create_placed_stamp_record, to_quarter_turns};
use super::tileset::TilesetRef;
use super::variations::create_variation_list;
use crate::grid::{Cell, Mask, Size};
use crate::lua::convert::{
    Class, Level, MaskRef, Name, ObjectCells, Options, check_same_size, get_mask_option, get_methods, json,
    to_region_on_grid, type_error,
};
use crate::lua::sandbox::collector::Tracked;
use crate::map::stamps::{Feature, Form, PlacedStamp, Shape, Sheet, Stamp};
use mlua::{FromLua, Lua, MetaMethod, Result, UserData, UserDataFields, UserDataRef, Value};
use std::cell::RefCell;

impl UserData for Tracked<RefCell<Sheet>> {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "sheet");
        fields.add_meta_field_with(MetaMethod::Index, |lua| get_methods(lua, "Sheet"));
    }
}

struct SheetRef(UserDataRef<Tracked<RefCell<Sheet>>>);

impl FromLua for SheetRef {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let sheet = value.as_userdata().and_then(|data| data.borrow().ok());
        let hint = "call its methods with a colon: `sheet:at(cell)`";
        Ok(Self(sheet.ok_or_else(|| type_error("a sheet", &value).with_hint(hint))?))
    }
}

pub fn bind(class: &Class, map: &Class) -> Result<()> {
    map.add_function("sheet", |lua, session, (_, TilesetRef(tileset), saved): (Level, TilesetRef, Value)| {
        let map_size = session.map()?.size;
        map_size.topology.require_square("a sheet of stamps")?;
        let size = Size::new(map_size.width / tileset.size, map_size.height / tileset.size);
        let mut sheet = Sheet::new(tileset, size);
        if !saved.is_nil() {
            let saved = serde_json::from_value(json::from_lua(session, &saved)?)
                .map_err(|_| type_error("the result of `sheet:save`", &saved))?;
            sheet.restore(&saved)?;
        }
        let byte_count = sheet.byte_count();
        Tracked::with_charge(lua, RefCell::new(sheet), byte_count)
    })?;
    map.add_function("stamp", |lua, session, (Level(level), SheetRef(sheet), options): (Level, SheetRef, Value)| {
        let blank_tile = Options::new(lua, &options, &["blank"])?.get::<Name>("blank")?;
        let mut map = session.map_mut()?;
        let blank_tile = blank_tile.map(|name| map.catalogue.get_tile_index(&name)).transpose()?;
        create_variation_list(lua, map.paint_stamps(level, &sheet.borrow(), blank_tile)?)
    })?;
    bind_mutations(class)?;
    bind_queries(class)
}

fn bind_mutations(class: &Class) -> Result<()> {
    class.add_function("fit", |lua, session, (SheetRef(sheet), open, options): (SheetRef, MaskRef, Value)| {
        let options = Options::new(lua, &options, &["on", "caves", "feature"])?;
        let size = open.size();
        check_same_size(sheet.borrow().size(), size)?;
        let area = match options.get_value("on") {
            Some(cells) => to_region_on_grid(session, size, cells, ObjectCells::Footprint)?.clone(),
            None => Mask::full(size),
        };
        let caves = get_mask_option(&options, "caves", size)?;
        let caves = match &caves {
            Some(mask) => &**mask,
            None => &Mask::empty(size),
        };
        let feature = options.get_enum::<Feature>("feature")?;
        Ok(sheet.borrow_mut().fit_stamps(&area, &open, caves, feature, &mut *session.random()?)?)
    })?;
    class.add_function("place", |_, _, (SheetRef(sheet), name, cell, rotation): (SheetRef, Name, Cell, Value)| {
        let stamp = sheet.borrow().tileset.find_stamp(&name)?;
        Ok(sheet.borrow_mut().place_stamp(PlacedStamp { stamp, quarter_turns: to_quarter_turns(&rotation)?, cell })?)
    })?;
    class.add_function("remove", |_, session, (SheetRef(sheet), cells): (SheetRef, Value)| {
        let size = sheet.borrow().size();
        for cell in to_region_on_grid(session, size, &cells, ObjectCells::Footprint)?.cells() {
            sheet.borrow_mut().remove_stamp(cell);
        }
        Ok(())
    })
}

fn bind_queries(class: &Class) -> Result<()> {
    class.add_function("at", |lua, _, (SheetRef(sheet), cell): (SheetRef, Cell)| {
        let sheet = sheet.borrow();
        sheet.get_stamp(cell).map(|placed| create_placed_stamp_record(lua, &sheet, placed)).transpose()
    })?;
    class.add_function("list", |lua, session, (SheetRef(sheet), filter): (SheetRef, Value)| {
        let sheet = sheet.borrow();
        let list = lua.create_table()?;
        for placed in find_stamps(lua, &sheet, &filter)? {
            session.watchdog.check()?;
            list.raw_push(create_placed_stamp_record(lua, &sheet, placed)?)?;
        }
        Ok(list)
    })?;
    class.add_function("mask", |lua, _, (SheetRef(sheet), filter): (SheetRef, Value)| {
        let sheet = sheet.borrow();
        let cells = find_stamps(lua, &sheet, &filter)?.into_iter().flat_map(|placed| sheet.get_extent(placed).cells());
        Ok(Mask::from_cells(sheet.size(), cells.collect::<Vec<_>>()))
    })?;
    class.add_function("save", |lua, _, SheetRef(sheet)| json::serialize_to_lua(lua, &sheet.borrow().save()))
}

/// Returns the placed stamps of `sheet` that match `filter`.
fn find_stamps(lua: &Lua, sheet: &Sheet, filter: &Value) -> Result<Vec<PlacedStamp>> {
    let filter = Options::new(lua, filter, &["name", "shape", "form", "feature", "data", "mark", "on"])?;
    let stamp_index = filter.get::<Name>("name")?.map(|name| sheet.tileset.find_stamp(&name)).transpose()?;
    let shape = filter.get::<Name>("shape")?.map(|name| Shape::from_name_or_room(&name)).transpose()?;
    let form = filter.get_enum::<Form>("form")?;
    let feature = filter.get_enum::<Feature>("feature")?;
    let data_key = filter.get::<Name>("data")?;
    let mark = filter.get::<Name>("mark")?;
    let area = get_mask_option(&filter, "on", sheet.size())?;
    let matches_filter = |(index, stamp): (usize, &Stamp)| {
        stamp_index.is_none_or(|stamp_index| stamp_index == index)
            && shape.is_none_or(|shape| shape == stamp.shape)
            && form.is_none_or(|form| form == stamp.form)
            && feature.is_none_or(|feature| Some(feature) == stamp.feature)
            && data_key.as_deref().is_none_or(|key| stamp.data.contains_key(key))
            && mark.as_deref().is_none_or(|mark| stamp.marks.iter().any(|(name, _)| name == mark))
    };
    let is_match: Vec<bool> = sheet.tileset.stamps.iter().enumerate().map(matches_filter).collect();
    let is_in_area = |cell| area.as_ref().is_none_or(|area| area.contains(cell));
    Ok(sheet.list_stamps().filter(|placed| is_match[placed.stamp] && is_in_area(placed.cell)).collect())
}

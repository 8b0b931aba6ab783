//! Parses a tileset's TOML files into stamps.

use super::import::import_prefab;
use super::prefab_reader::{PrefabSource, SubstitutionTable};
use super::validation::validate_stamp;
use super::{Feature, Form, ImportedItem, Prefab, Shape, Stamp};
use crate::diagnostic::{Diagnostic, Result, SourceLocation};
use crate::grid::{Cell, Rect, Transform};
use crate::map::drawing::{CellSpec, Drawing, Legend, Orientations, parse_legend_entry, transform_prop};
use crate::map::{Catalogue, Data, Object};
use serde::Deserialize;
use std::collections::BTreeMap;
use toml::Spanned;

pub(super) const PREFAB_SHAPE: &str = "prefab";
const MIN_STAMP_SIZE: i32 = 3;
const MAX_STAMP_SIZE: i32 = 63;
const MAX_ROOM_SIDE: usize = 1023;

pub struct StampFile {
    /// The file's name in messages.
    pub name: String,
    pub text: String,
}

pub struct TilesetFiles<'a> {
    /// `tileset.toml`, which a tileset of prefabs does not need.
    pub header: Option<StampFile>,
    pub stamp_files: Vec<StampFile>,
    /// Reads the drawing that a prefab's `tiled` key names.
    pub import_drawing: &'a dyn Fn(&str) -> Result<Vec<ImportedItem>>,
}

#[derive(Default)]
pub(super) struct TilesetContents {
    pub stamp_size: Option<i32>,
    pub stamps: Vec<Stamp>,
    pub prefabs: Vec<Prefab>,
}

type LegendTable = BTreeMap<String, Spanned<toml::Value>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HeaderSpec {
    size: Option<Spanned<i32>>,
    #[serde(default, rename = "description")]
    _description: String,
    #[serde(default)]
    legend: LegendTable,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FileSpec {
    #[serde(default)]
    form: Form,
    #[serde(default)]
    legend: LegendTable,
    #[serde(default, rename = "stamp")]
    stamps: Vec<StampSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StampSpec {
    name: Option<String>,
    shape: Spanned<String>,
    form: Option<Form>,
    feature: Option<Feature>,
    rarity: Option<f64>,
    draw: Option<Spanned<String>>,
    tiled: Option<String>,
    weight: Option<f64>,
    tags: Option<Vec<String>>,
    rotate: Option<bool>,
    reflect: Option<bool>,
    substitutions: Option<SubstitutionTable>,
    #[serde(default)]
    legend: LegendTable,
    #[serde(default)]
    props: Vec<CellSpec>,
    #[serde(default)]
    data: Data,
}

impl StampFile {
    /// Returns `error` with the line that contains `byte_offset` as its source location.
    fn locate_error(&self, byte_offset: usize, error: Diagnostic) -> Diagnostic {
        Diagnostic { trace: vec![SourceLocation::from_byte_offset(&self.name, byte_offset, &self.text)], ..error }
    }

    /// Returns the byte offset of the first row of `draw` that `message` names, as in `row 2, column 5`.
    fn find_row_offset(&self, draw: &Spanned<String>, message: &str) -> Option<usize> {
        let parse_number = |text: &str| text.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok();
        let row_number: usize = message.split("row ").skip(1).find_map(parse_number)?;
        let literal = self.text.get(draw.span())?;
        let contents = literal.strip_prefix("'''").or_else(|| literal.strip_prefix("\"\"\"")).unwrap_or(literal);
        let mut rows = contents.lines().filter(|row| !row.trim().is_empty());
        let row = rows.nth(row_number.checked_sub(1)?).unwrap_or(literal);
        Some(row.as_ptr().addr() - self.text.as_ptr().addr())
    }

    fn parse_toml<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            self.locate_error(error.span().map_or(0, |span| span.start), Diagnostic::new(error.message()))
        })
    }

    fn parse_legend(&self, table: LegendTable, catalogue: &Catalogue) -> Result<Legend> {
        let parse_entry = |(key, value): (String, Spanned<toml::Value>)| {
            let byte_offset = value.span().start;
            parse_legend_entry(&key, value.into_inner(), catalogue)
                .map_err(|error| self.locate_error(byte_offset, error))
        };
        table.into_iter().map(parse_entry).collect()
    }
}

impl StampSpec {
    /// Fails if a key is set that only the other kind of stamp has: a prefab, or a stamp with a shape.
    fn check_keys(&self, is_prefab: bool) -> Result<()> {
        let layout_keys =
            [("form", self.form.is_some()), ("feature", self.feature.is_some()), ("rarity", self.rarity.is_some())];
        let prefab_keys = [
            ("tiled", self.tiled.is_some()),
            ("weight", self.weight.is_some()),
            ("tags", self.tags.is_some()),
            ("rotate", self.rotate.is_some()),
            ("reflect", self.reflect.is_some()),
            ("substitutions", self.substitutions.is_some()),
        ];
        let (invalid_keys, problem) =
            if is_prefab { (&layout_keys[..], "is not valid") } else { (&prefab_keys[..], "is valid only") };
        match invalid_keys.iter().find(|&&(_, is_set)| is_set) {
            Some((key, _)) => Err(Diagnostic::new(format!("`{key}` {problem} with `shape = \"{PREFAB_SHAPE}\"`"))),
            None => Ok(()),
        }
    }

    /// Returns the entries of `props`, at their cells in a drawing that covers `bounds`.
    fn create_props(&self, bounds: Rect, catalogue: &Catalogue) -> Result<Vec<Object>> {
        let create_prop = |spec: &CellSpec| {
            let has_legend_keys = spec.tile.is_some() || spec.find_stamp_key().is_some();
            let cell = spec.at.filter(|&cell| !has_legend_keys && bounds.contains(cell));
            let (Some(cell), Some(prop)) = (cell, spec.create_prop(catalogue)?) else {
                let message = "each entry of `props` must have a `prop`, and an `at` inside the stamp";
                let hint = "`at = [0, 0]` is the upper left tile; `tile`, `variation` and `mark` belong in the legend";
                return Err(Diagnostic::new(message).with_hint(hint));
            };
            Ok(transform_prop(&prop, Transform::IDENTITY, cell))
        };
        self.props.iter().map(create_prop).collect()
    }

    fn build_prefab(
        &self,
        name: String,
        legends: [&Legend; 3],
        files: &TilesetFiles,
        catalogue: &Catalogue,
    ) -> Result<Prefab> {
        self.check_keys(true)?;
        let substitutions = self.substitutions.clone().unwrap_or_default();
        let mut imported_legend = Legend::new();
        let (drawing, mut props) = match (&self.draw, &self.tiled) {
            (Some(text), None) => (Drawing::parse(text.get_ref(), "draw")?, Vec::new()),
            (None, Some(path)) => {
                let items = (files.import_drawing)(path)?;
                let imported = import_prefab(&items, &legends, &substitutions, catalogue)
                    .map_err(|error| error.with_context(path))?;
                imported_legend = imported.legend;
                (imported.drawing, imported.props)
            }
            _ => return Err(Diagnostic::new("a prefab must have either `draw` or `tiled`")),
        };
        props.extend(self.create_props(drawing.rect, catalogue)?);
        let source = PrefabSource {
            name,
            tags: self.tags.clone().unwrap_or_default(),
            weight: self.weight.unwrap_or(1.0),
            data: self.data.clone(),
            orientations: Orientations::ALL.with_overrides(self.rotate, self.reflect),
            drawing,
            legends: [&imported_legend].into_iter().chain(legends).collect(),
            substitutions: &substitutions,
            props,
        };
        source.build_prefab(catalogue)
    }

    /// Returns `draw`, and the offset from its central tile to its lower right tile.
    fn parse_drawing(&self, shape: Option<Shape>, stamp_size: usize) -> Result<(Drawing<char>, Cell)> {
        let text = self.draw.as_ref().ok_or_else(|| Diagnostic::new("`draw` is required"))?;
        let drawing = Drawing::parse(text.get_ref(), "draw")?;
        let [width, height] = [drawing.rect.width(), drawing.rect.height()];
        let create_size_error =
            |expected: String| Diagnostic::new(format!("`draw` is {width} x {height}; expected {expected}"));
        let is_room_side = |side: usize| side % (2 * stamp_size) == stamp_size && side <= MAX_ROOM_SIDE;
        if shape.is_some() && [width, height] != [stamp_size; 2] {
            return Err(create_size_error(format!("{stamp_size} x {stamp_size}, the tileset's `size`")));
        }
        if shape.is_none() && !(is_room_side(width) && is_room_side(height)) {
            return Err(create_size_error(format!(
                "a room's sides to be odd multiples of {stamp_size}, up to {MAX_ROOM_SIDE}"
            )));
        }
        Ok((drawing, Cell::new(width as i32 / 2, height as i32 / 2)))
    }

    /// Builds and validates the stamp. Each character is looked up in `legends` in order.
    fn build_stamp(
        &self,
        name: String,
        form: Form,
        stamp_size: Option<i32>,
        legends: [&Legend; 3],
        catalogue: &Catalogue,
    ) -> Result<Stamp> {
        let shape = Shape::from_name_or_room(self.shape.as_ref())?;
        self.check_keys(false)?;
        let stamp_size = stamp_size.ok_or_else(|| {
            Diagnostic::new("its shape requires a `size` in tileset.toml").with_hint("only prefabs can have any size")
        })?;
        let (drawing, half_size) = self.parse_drawing(shape, stamp_size as usize)?;
        let rarity = self.rarity.unwrap_or(1.0);
        if !(0.0..=1.0).contains(&rarity) {
            return Err(Diagnostic::new(format!("`rarity` must be from 0 to 1, not {rarity}")));
        }
        if self.feature == Some(Feature::Door) && shape.map(Shape::name) != Some("corridor") {
            return Err(Diagnostic::new("only a `corridor` can have the feature `door`"));
        }
        let mut stamp = Stamp {
            name,
            shape,
            form,
            feature: self.feature,
            rarity,
            data: self.data.clone(),
            half_size,
            tiles: std::array::from_fn(|_| vec![0; drawing.rect.area()]),
            variations: Vec::new(),
            props: Vec::new(),
            marks: Vec::new(),
            doors: Vec::new(),
        };
        let extents = [0, 1, 2, 3].map(|quarter_turns| stamp.get_extent(Cell::default(), quarter_turns, 1));
        let entries = drawing.resolve("draw", |character| legends.iter().find_map(|legend| legend.get(&character)))?;
        for (offset, entry) in extents[0].cells().zip(entries.values) {
            for (quarter_turns, extent) in extents.iter().enumerate() {
                stamp.tiles[quarter_turns][extent.index_of(offset.rotated(quarter_turns))] = entry.tile;
            }
            if let Some(variation) = entry.variation {
                stamp.variations.push((offset, variation));
            }
            if let Some(mark) = &entry.mark {
                stamp.marks.push((mark.clone(), offset));
            }
            if let Some(prop) = &entry.prop {
                stamp.props.push(transform_prop(prop, Transform::IDENTITY, offset));
            }
        }
        for prop in self.create_props(drawing.rect, catalogue)? {
            stamp.props.push(transform_prop(&prop, Transform::IDENTITY, Cell::default() - half_size));
        }
        stamp.doors = validate_stamp(&stamp, stamp_size, catalogue)?;
        Ok(stamp)
    }
}

/// Returns the tileset's `size` and its legend.
fn read_header(header: &StampFile, catalogue: &Catalogue) -> Result<(Option<i32>, Legend)> {
    let HeaderSpec { size, legend, .. } = header.parse_toml()?;
    if let Some(size) = &size
        && let stamp_size = *size.as_ref()
        && (!(MIN_STAMP_SIZE..=MAX_STAMP_SIZE).contains(&stamp_size) || stamp_size % 2 == 0)
    {
        let message =
            format!("`size` must be an odd number from {MIN_STAMP_SIZE} to {MAX_STAMP_SIZE}, not {stamp_size}");
        return Err(header.locate_error(size.span().start, Diagnostic::new(message)));
    }
    Ok((size.map(Spanned::into_inner), header.parse_legend(legend, catalogue)?))
}

/// Returns the stamps and the prefabs of `files` in order.
pub(super) fn read_stamps(files: &TilesetFiles, catalogue: &Catalogue) -> Result<TilesetContents> {
    let header = files.header.as_ref().map(|header| read_header(header, catalogue)).transpose()?;
    let (stamp_size, tileset_legend) = header.unwrap_or_default();
    let mut contents = TilesetContents { stamp_size, ..TilesetContents::default() };
    let mut name_counts = BTreeMap::<String, usize>::new();
    for file in &files.stamp_files {
        let file_spec: FileSpec = file.parse_toml()?;
        if file_spec.stamps.is_empty() {
            let hint = "add one, or remove the file: its stamps would silently come from the default tileset";
            return Err(file.locate_error(0, Diagnostic::new("this file has no `[[stamp]]`").with_hint(hint)));
        }
        let file_legend = file.parse_legend(file_spec.legend, catalogue)?;
        for mut spec in file_spec.stamps {
            let stamp_legend = file.parse_legend(std::mem::take(&mut spec.legend), catalogue)?;
            let form = spec.form.unwrap_or(file_spec.form);
            let is_prefab = spec.shape.as_ref() == PREFAB_SHAPE;
            let mut name = spec.name.clone().or(is_prefab.then(|| PREFAB_SHAPE.into())).unwrap_or_else(|| {
                let suffix = spec.feature.map_or(String::new(), |feature| format!("_{}", feature.name()));
                format!("{}_{}{suffix}", form.name(), spec.shape.as_ref())
            });
            let name_count = *name_counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if name_count > 1 && spec.name.is_none() {
                name = format!("{name}#{name_count}");
            }
            let legends = [&stamp_legend, &file_legend, &tileset_legend];
            let result = if spec.name.is_some() && (name_count > 1 || name.contains(['/', '#'])) {
                Err(Diagnostic::new("`name` must be unique and must not contain `/` or `#`"))
            } else if is_prefab {
                spec.build_prefab(name.clone(), legends, files, catalogue).map(|prefab| contents.prefabs.push(prefab))
            } else {
                spec.build_stamp(name.clone(), form, stamp_size, legends, catalogue)
                    .map(|stamp| contents.stamps.push(stamp))
            };
            result.map_err(|error| {
                let row_offset = spec.draw.as_ref().and_then(|draw| file.find_row_offset(draw, &error.message));
                file.locate_error(
                    row_offset.unwrap_or(spec.shape.span().start),
                    error.with_context(&format!("stamp `{name}`")),
                )
            })?;
        }
    }
    Ok(contents)
}

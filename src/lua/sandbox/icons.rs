//! The icon sets that a template can use, and the error for the icons that its catalogue names and they lack.

use super::files::{Access, FileResolver, TEMPLATE_PACK};
use crate::diagnostic::{Diagnostic, ErrorKind, Result, SourceLocation, find_similar_name};
use crate::formats::picture::Icons;
use crate::map::Catalogue;
use std::collections::BTreeMap;

const ICON_DIRECTORY: &str = "scripts/icons";
const MAX_LISTED_REFERENCES: usize = 20;

/// An icon's name in an entry of a catalogue.
struct IconReference<'a> {
    icon: &'a str,
    /// The section, the name of the entry, and its key.
    keys: [&'a str; 3],
}

pub fn load_icons(files: &dyn FileResolver) -> Icons<'_> {
    Icons::new(|set_name| {
        let path = format!("{ICON_DIRECTORY}/{set_name}.toml");
        let build_error =
            || Diagnostic::new(format!("there is no icon set `{path}`")).with_kind(ErrorKind::UnknownName);
        Ok(files.read_library_file(&path)?.ok_or_else(build_error)?.text.into())
    })
}

/// Returns the names of the icons of each set.
pub fn list_names_by_set(files: &dyn FileResolver) -> Result<Vec<Vec<String>>> {
    let mut icons = load_icons(files);
    let file_names = files.list_directory(TEMPLATE_PACK, ICON_DIRECTORY, Access::Library)?;
    file_names.iter().filter_map(|name| name.strip_suffix(".toml")).map(|set_name| icons.list_names(set_name)).collect()
}

fn list_references(catalogue: &Catalogue) -> Vec<IconReference<'_>> {
    let mut references = Vec::new();
    for tile in &catalogue.tiles {
        references
            .extend(tile.scenery.iter().map(|icon| IconReference { icon, keys: ["tiles", &tile.name, "scenery"] }));
    }
    for object_type in catalogue.object_types() {
        let keys = ["objects", &object_type.name, "icon"];
        references.extend(object_type.icon.iter().map(|icon| IconReference { icon, keys }));
    }
    references
}

/// Returns a suggestion for `icon` among `valid_names`, whatever their sets, or an empty string.
fn format_suggestion(icon: &str, valid_names: &[String]) -> String {
    let valid_names = valid_names.iter().map(String::as_str);
    let short_names = valid_names.clone().map(|name| Icons::split_name(name).1);
    find_similar_name(Icons::split_name(icon).1, short_names).map_or(String::new(), |similar_name| {
        let names = Vec::from_iter(valid_names.filter(|name| Icons::split_name(name).1 == similar_name));
        format!("; did you mean `{}`?", names.join("` or `"))
    })
}

/// Replaces `error`, which drawing returned, by one that lists every unknown icon of `catalogue`, if there is any.
/// The keys of `file_hashes` are the files that the run has read.
pub fn explain_error(
    files: &dyn FileResolver,
    catalogue: &Catalogue,
    file_hashes: &BTreeMap<String, String>,
    error: Diagnostic,
) -> Diagnostic {
    let (ErrorKind::UnknownName, Ok(names_by_set)) = (error.kind, list_names_by_set(files)) else { return error };
    let valid_names = names_by_set.concat();
    let mut references = list_references(catalogue);
    references.retain(|reference| {
        valid_names.iter().all(|name| Icons::split_name(name) != Icons::split_name(reference.icon))
    });
    let message = match &references[..] {
        [] => return error,
        [reference] => format!("unknown icon `{}`", reference.icon),
        _ => format!("the catalogue has {} unknown icons", references.len()),
    };
    let describe_reference = |IconReference { icon, keys }: &IconReference| {
        let mut locations = file_hashes.keys().filter_map(|path| files.locate_catalogue_key(TEMPLATE_PACK, path, keys));
        let position = match locations.find(|location| location.source.contains(icon)) {
            Some(SourceLocation { file, line, .. }) => format!("{file}:{line}: "),
            None => String::new(),
        };
        format!("{position}`{}` names `{icon}`{}", keys.join("."), format_suggestion(icon, &valid_names))
    };
    let details = references.iter().take(MAX_LISTED_REFERENCES).map(describe_reference).collect();
    Diagnostic { message, details, ..error }.with_hint("`rmg list --icons TEMPLATE` lists the icons")
}

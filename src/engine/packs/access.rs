//! The rules for which files a script may read, by the purpose of the access.
//!
//! A directory with a manifest is a pack, and its scripts may read all of its data. Any other directory may hold
//! unrelated private files, so a template there reads only files whose location or content marks them as rmg's.

use super::directory::{CONTENT_DIRECTORIES, has_extension};
use super::{MANIFEST, PackDirectory, built_in};
use crate::diagnostic::{Diagnostic, Result};
use crate::lua::Access;

const CATALOGUE_SECTIONS: [&str; 4] = ["tiles", "objects", "creatures", "guards"];

/// A directory together with the access rules that apply to it.
pub struct AccessPolicy<'a> {
    pub directory: &'a PackDirectory,
    /// Whether `directory` has a manifest or is rmg's own checkout.
    pub is_pack: bool,
}

/// Returns whether `path` is a tileset file, a catalogue, an icon set or the replacement of a built-in file.
fn is_rmg_data(path: &str) -> bool {
    let components: Vec<&str> = path.split('/').collect();
    let is_data_location = matches!(components[..], ["stamps", _, _] | ["scripts", "catalogues" | "icons", _]);
    (is_data_location && has_extension(path, &["toml"]))
        || (matches!(components[..], ["stamps", _, _]) && has_extension(path, &["tmx", "tmj", "tsx", "tsj"]))
        || (components[0] != "templates" && built_in::find_file(path).is_some())
}

fn is_preset(path: &str) -> bool {
    path.strip_prefix("templates/").unwrap_or(path).starts_with("presets/") && has_extension(path, &["toml", "json"])
}

impl AccessPolicy<'_> {
    /// Returns whether `path` belongs to a pack. The siblings of a template outside `templates/` never are.
    fn is_pack_content(&self, path: &str) -> bool {
        let top_directory = path.split('/').next().unwrap_or(path);
        let is_sibling = top_directory == "templates" && self.directory.is_flat();
        self.is_pack && CONTENT_DIRECTORIES.contains(&top_directory) && !is_sibling
    }

    /// Returns whether the file `path` may be used for `access`. The result does not depend on the file's existence.
    pub fn allows_file(&self, path: &str, access: Access) -> bool {
        let is_allowed_outside_pack = || match access {
            Access::Module => has_extension(path, &["lua"]),
            Access::Catalogue => has_extension(path, &["toml"]),
            Access::Data => is_rmg_data(path),
            Access::Tileset => path.starts_with("tilesets/") && has_extension(path, &["tsx", "tsj", "toml", "png"]),
            Access::Listing => is_rmg_data(path) || (path.starts_with("scripts/") && has_extension(path, &["lua"])),
            Access::Library => is_preset(path) || self.allows_file(path, Access::Listing),
        };
        self.directory.is_accessible(path, false) && (self.is_pack_content(path) || is_allowed_outside_pack())
    }

    /// Returns whether a listing may contain the name of the subdirectory `path`.
    pub fn allows_subdirectory(&self, path: &str) -> bool {
        let is_tileset = path.strip_prefix("stamps/").is_some_and(|name| !name.contains('/'));
        self.directory.is_accessible(path, true) && (self.is_pack_content(path) || is_tileset)
    }

    /// Returns the text of `path`, or `None` if there is no such file. The caller has checked `allows_file`.
    pub fn read_text(&self, path: &str, access: Access) -> Result<Option<String>> {
        let Some(text) = self.directory.read_text(path)? else { return Ok(None) };
        // In a regular pack, every link target that `PackDirectory::read_text` accepts is pack content.
        if self.is_pack && !self.directory.is_flat() {
            return Ok(Some(text));
        }
        let link_target = self.directory.get_link_target(path)?;
        let is_allowed = |access| {
            self.allows_file(path, access) && link_target.as_ref().is_none_or(|target| self.allows_file(target, access))
        };
        if !is_allowed(access) {
            return Err(self.directory.build_link_error(path));
        }
        if access == Access::Catalogue && !is_allowed(Access::Data) {
            validate_catalogue(path, &text)?;
        }
        Ok(Some(text))
    }

    /// Returns the error for a `path` that `allows_file` rejects as part of a tileset.
    pub fn build_tileset_denial_error(&self, path: &str) -> Diagnostic {
        let directory = self.directory.get_file_path("tilesets");
        Diagnostic::new(format!("a tileset cannot use {path:?}"))
            .with_hint(format!("keep tilesets, their mappings and their PNG images under {}", directory.display()))
    }

    /// Returns the error for a `path` that `allows_file` rejects.
    pub fn build_denial_error(&self, path: &str) -> Diagnostic {
        let hint = if self.directory.is_accessible(path, false) {
            format!(
                "outside a pack, a template reads only Lua modules, presets, TOML catalogues and stamps; move the \
                 file to scripts/ of a directory with a {MANIFEST}, which `rmg pack new DIR` creates"
            )
        } else {
            format!(
                "it reads Lua, TOML, JSON and text files under templates/, scripts/ and stamps/, of its own pack \
                 and of those under [dependencies] in {MANIFEST}"
            )
        };
        Diagnostic::new(format!("a script cannot read {path:?}")).with_hint(hint)
    }
}

/// Fails unless `text` is a catalogue. A script can catch the error, so it contains no key, value or line of `text`.
fn validate_catalogue(path: &str, text: &str) -> Result<()> {
    let build_error = |reason: &str| {
        Diagnostic::new(format!("`{path}` is not a catalogue: {reason}"))
            .with_hint("outside a pack, errors do not quote the file's content")
    };
    let sections: toml::Table = toml::from_str(text).map_err(|error| {
        let preceding_bytes = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line_number = 1 + preceding_bytes.filter(|&byte| byte == b'\n').count();
        build_error(&format!("line {line_number} is not valid TOML"))
    })?;
    if sections.iter().all(|(name, section)| CATALOGUE_SECTIONS.contains(&name.as_str()) && section.is_table()) {
        return Ok(());
    }
    Err(build_error("expected only the tables `tiles`, `objects`, `creatures` and `guards` at the top level"))
}

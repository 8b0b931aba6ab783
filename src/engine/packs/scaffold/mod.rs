//! Creates a new pack, and the editor settings for completion and type checking.

use super::manifest::{API_VERSION, normalize_pack_name};
use super::{MANIFEST, built_in, to_io_error};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::output::write_atomically;
use crate::lua::BuiltInFile;
use std::path::Path;

/// The directory for the annotated scripts. It is hidden, so that `rmg pack build` skips it.
const ANNOTATION_DIRECTORY: &str = ".rmg";

/// Creates a pack in `root`, and returns its name, which is derived from the directory name.
pub fn create_pack(root: &Path) -> Result<String> {
    let absolute_root = root.canonicalize().or_else(|_| std::path::absolute(root)).map_err(to_io_error("use", root))?;
    let directory_name = absolute_root.file_name().unwrap_or_default().to_string_lossy();
    let words = directory_name
        .split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty());
    let name = normalize_pack_name(&words.collect::<Vec<_>>().join("-")).map_err(|message| {
        Diagnostic::new(message).with_hint("a pack is named after its directory; choose another directory name")
    })?;
    let expand_placeholders = |text: &str| text.replace("{api}", &API_VERSION.to_string()).replace("{name}", &name);

    let files = [(MANIFEST, include_str!("pack.toml.in")), ("templates/example.lua", include_str!("example.lua"))];
    if let Some((path, _)) = files.iter().find(|(path, _)| root.join(path).symlink_metadata().is_ok()) {
        return Err(Diagnostic::new(format!("{} already exists", root.join(path).display()))
            .with_kind(ErrorKind::OverwriteRefused)
            .with_hint("choose another directory"));
    }
    files
        .iter()
        .try_for_each(|(path, text)| write_atomically(&root.join(path), expand_placeholders(text).as_bytes()))?;
    write_if_absent(&root.join("README.md"), &expand_placeholders(include_str!("README.md.in")))?;
    write_if_absent(&root.join(".gitignore"), &format!("/{ANNOTATION_DIRECTORY}\n/out\n*.rmgpack\n"))?;
    set_up_editor(root)?;
    Ok(name)
}

/// Returns whether the file was written.
fn write_if_absent(path: &Path, text: &str) -> Result<bool> {
    let is_absent = path.symlink_metadata().is_err();
    if is_absent {
        write_atomically(path, text.as_bytes())?;
    }
    Ok(is_absent)
}

/// Copies the annotated built-in scripts into `root`. Returns whether `.luarc.json` refers to them.
pub fn set_up_editor(root: &Path) -> Result<bool> {
    let annotation_path = root.join(ANNOTATION_DIRECTORY);
    // An untrusted pack could have a symbolic link here, which is removed without being followed.
    if annotation_path.symlink_metadata().is_ok() {
        std::fs::remove_dir_all(&annotation_path).map_err(to_io_error("replace", &annotation_path))?;
    }
    for (_, BuiltInFile { path, text, .. }) in
        built_in::list_files("scripts").filter(|(path, _)| path.ends_with(".lua"))
    {
        write_atomically(&annotation_path.join(path), text.as_bytes())?;
    }
    write_if_absent(&root.join(".vscode/extensions.json"), "{ \"recommendations\": [\"sumneko.lua\"] }\n")?;
    let settings_path = root.join(".luarc.json");
    Ok(write_if_absent(&settings_path, include_str!("luarc.json"))?
        || std::fs::read_to_string(settings_path).is_ok_and(|text| text.contains(ANNOTATION_DIRECTORY)))
}

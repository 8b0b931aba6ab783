//! Restricts the source of the Lua library, scripts/rmg/, to the program or the checkout that it was built from.

use super::{PackDirectory, built_in};
use crate::diagnostic::{Diagnostic, Result};
use crate::lua::BuiltInFile;
use std::path::Path;

const LIBRARY_DIRECTORY: &str = "scripts/rmg";
/// The compiler fixes this path, so no file that a pack contains can make the pack pass as the checkout.
const CHECKOUT_DIRECTORY: &str = env!("CARGO_MANIFEST_DIR");

/// Returns whether `directory` is the checkout that the program was built from.
pub fn is_checkout(directory: &PackDirectory) -> bool {
    let root = Path::new(".").join(directory.root()).canonicalize();
    root.is_ok_and(|root| Path::new(CHECKOUT_DIRECTORY).canonicalize().is_ok_and(|checkout| root == checkout))
}

/// Fails if `directory` has files in the library's namespace, whose author would expect them to be loaded.
///
/// An unmodified second clone of rmg is accepted: it has no manifest, and its library equals the built-in one.
pub fn reject_library_override(directory: &PackDirectory, has_manifest: bool) -> Result<()> {
    let is_reserved = |name: &String| name.eq_ignore_ascii_case("rmg") || name.eq_ignore_ascii_case("rmg.lua");
    let is_unmodified_clone = || {
        let is_unmodified =
            |file: &BuiltInFile| directory.read_text(file.path).is_ok_and(|text| text.as_deref() == Some(file.text));
        !has_manifest && built_in::list_files(LIBRARY_DIRECTORY).all(|(_, file)| is_unmodified(file))
    };
    for name in directory.list_directory("scripts").unwrap_or_default().into_iter().filter(is_reserved) {
        let path = format!("scripts/{name}");
        if path != LIBRARY_DIRECTORY || !is_unmodified_clone() {
            let location = directory.get_file_path(&path);
            let message = format!("{} is reserved: rmg's library cannot be replaced", location.display());
            let hint = "rename or delete it; in a clone of rmg, run the program that is built from that clone";
            return Err(Diagnostic::new(message).with_hint(hint));
        }
    }
    Ok(())
}

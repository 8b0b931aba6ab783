//! The templates, scripts and stamps that are built into the program.

use crate::lua::BuiltInFile;

/// Sorted by path. build.rs generates the list.
static FILES: &[BuiltInFile] = &include!(concat!(env!("OUT_DIR"), "/built_in_files.rs"));

/// Removes the empty and `.` components of `path`.
fn normalize_path(path: &str) -> String {
    Vec::from_iter(path.split('/').filter(|name| !matches!(*name, "" | "."))).join("/")
}

pub fn find_file(path: &str) -> Option<&'static BuiltInFile> {
    let path = normalize_path(path);
    FILES.binary_search_by_key(&path.as_str(), |file| file.path).ok().map(|index| &FILES[index])
}

/// Returns every file under `directory`, recursively, with its path relative to `directory`.
pub fn list_files(directory: &str) -> impl Iterator<Item = (&'static str, &'static BuiltInFile)> {
    let prefix = normalize_path(directory) + "/";
    let first_index = FILES.partition_point(|file| *file.path < *prefix);
    FILES[first_index..].iter().map_while(move |file| Some((file.path.strip_prefix(&prefix)?, file)))
}

/// Returns the names of the files and subdirectories in `directory`.
pub fn list_directory(directory: &str) -> Vec<String> {
    let mut names = Vec::from_iter(list_files(directory).filter_map(|(path, _)| path.split('/').next()));
    names.dedup();
    names.into_iter().map(Into::into).collect()
}

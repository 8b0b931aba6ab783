//! Finds the files that a script reads: first in its pack, then in that pack's dependencies, then among the built-in
//! files.

use super::Sources;
use super::extension::{merge_tables, parse_extension};
use super::pack::Pack;
use crate::diagnostic::{Diagnostic, ErrorKind, Result, SourceLocation};
use crate::engine::packs::{AccessPolicy, MANIFEST, PackDirectory, built_in};
use crate::lua::{Access, BUILT_IN, FileResolver, Source, TEMPLATE_PACK};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::PoisonError;
use toml::de::DeTable;

/// A path whose first component was the name of a pack.
#[derive(Clone, Copy)]
struct QualifiedPath<'a> {
    pack_index: usize,
    relative_path: &'a str,
}

fn read_built_in(pack_index: usize, path: &str) -> Option<Source> {
    let file = built_in::find_file(path)?;
    let name = format!("{BUILT_IN}{path}");
    Some(Source { name, key: path.into(), text: file.text.into(), built_in: Some(file), pack_index })
}

/// Returns the source of a pack's file. An unchanged copy of a built-in file need not be parsed again.
fn create_source(name: String, key: String, text: String, pack_index: usize) -> Source {
    let built_in = built_in::find_file(&key).filter(|file| file.text == text);
    Source { name, key, text: text.into(), built_in, pack_index }
}

/// Returns the files that may contain the module `module_path`, in order of precedence.
fn list_module_files(module_path: &str) -> [String; 3] {
    [
        format!("scripts/{module_path}.lua"),
        format!("scripts/{module_path}/init.lua"),
        format!("templates/{module_path}.lua"),
    ]
}

impl Sources {
    fn get_policy(&self, pack_index: usize) -> AccessPolicy<'_> {
        let pack = &self.packs[pack_index];
        AccessPolicy {
            directory: &pack.directory,
            is_pack: pack.manifest.is_some() || !pack.is_on_disk() || self.is_checkout,
        }
    }

    /// Records that `path` of the pack `pack_index` is being accessed, and returns that pack.
    fn record_access(&self, pack_index: usize, path: &str) -> &Pack {
        let pack = &self.packs[pack_index];
        if pack.is_on_disk() {
            self.accessed_paths
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(pack.directory.get_file_path(path));
        }
        pack
    }

    /// Returns the indices of the packs that a script of the pack `pack_index` may read, in order of precedence.
    fn list_visible_packs(&self, pack_index: usize) -> Vec<usize> {
        self.packs.get(pack_index).map_or(Vec::new(), |pack| [&[pack_index], &pack.dependency_indices[..]].concat())
    }

    /// Splits `path` if its first component names a pack that is visible from the pack `pack_index`.
    fn parse_qualified_path<'a>(&self, pack_index: usize, path: &'a str) -> Option<QualifiedPath<'a>> {
        let (pack_name, relative_path) = path.split_once('/')?;
        let pack_name = pack_name.to_lowercase();
        let has_name = |&index: &usize| self.packs[index].name() == Some(&pack_name);
        let pack_index = self.list_visible_packs(pack_index).into_iter().find(has_name)?;
        Some(QualifiedPath { pack_index, relative_path })
    }

    /// Returns the packs in which a script of the pack `pack_index` finds `path`, and the path inside them.
    fn list_candidate_packs<'a>(&self, pack_index: usize, path: &'a str) -> (Vec<usize>, &'a str) {
        match self.parse_qualified_path(pack_index, path) {
            Some(qualified) => (vec![qualified.pack_index], qualified.relative_path),
            None => (self.list_visible_packs(pack_index), path),
        }
    }

    fn read_from_pack(&self, pack_index: usize, path: &str, access: Access) -> Result<Option<Source>> {
        let pack = self.record_access(pack_index, path);
        let Some(text) = pack.read_with_policy(path, &self.get_policy(pack_index), access)? else { return Ok(None) };
        let dependency_name = pack.name().filter(|_| pack_index != TEMPLATE_PACK);
        let key = dependency_name.map_or(path.into(), |name| format!("{name}/{path}"));
        Ok(Some(create_source(pack.format_path(path), key, text, pack_index)))
    }

    /// Returns the first file at `path` that `is_match` accepts: in the pack that `path` names, or else in the packs
    /// that are visible from `pack_index` and then among the built-in files. `directory_prefix` is inserted after the
    /// pack's name.
    fn find_file(
        &self,
        pack_index: usize,
        directory_prefix: &str,
        path: &str,
        access: Access,
        is_match: impl Fn(&Source) -> bool,
    ) -> Result<Option<Source>> {
        let qualified = self.parse_qualified_path(pack_index, path);
        let (candidate_indices, relative_path) = self.list_candidate_packs(pack_index, path);
        let path = format!("{directory_prefix}{relative_path}");
        PackDirectory::check_path(&path)?;
        let mut denying_policy = None;
        for candidate_index in candidate_indices {
            let policy = self.get_policy(candidate_index);
            if !policy.allows_file(&path, access) {
                denying_policy.get_or_insert(policy);
            } else if let Some(source) = self.read_from_pack(candidate_index, &path, access)?.filter(&is_match) {
                return Ok(Some(source));
            }
        }
        let built_in = read_built_in(pack_index, &path).filter(|source| qualified.is_none() && is_match(source));
        match (built_in, denying_policy) {
            (None, Some(policy)) => Err(policy.build_denial_error(&path)),
            (source, _) => Ok(source),
        }
    }

    /// Returns the first file at `path` whose name is not in `skipped_names`, merged over the next if it extends that.
    fn read_extended_file(
        &self,
        pack_index: usize,
        path: &str,
        access: Access,
        skipped_names: &[&str],
    ) -> Result<Option<Source>> {
        let is_match = |source: &Source| !skipped_names.contains(&source.name.as_str());
        let Some(source) = self.find_file(pack_index, "", path, access, is_match)? else { return Ok(None) };
        let Some(entries) = parse_extension(&source) else { return Ok(Some(source)) };
        let qualified = self.parse_qualified_path(pack_index, path);
        let (pack_index, path) = qualified.map_or((pack_index, path), |path| (path.pack_index, path.relative_path));
        let skipped_names = [skipped_names, &[&source.name]].concat();
        let Some(base) = self.read_extended_file(pack_index, path, access, &skipped_names)? else {
            let message = format!("{} has `extends = true`, but overrides no file", source.name);
            return Err(Diagnostic::new(message).with_hint("give it the path of a built-in file or a dependency's"));
        };
        let build_error = |error: toml::de::Error| Diagnostic::new(format!("{}: {}", base.name, error.message()));
        let mut merged = base.text.parse().map_err(build_error)?;
        merge_tables(&mut merged, entries);
        Ok(Some(Source { text: merged.to_string().into(), built_in: None, ..source }))
    }

    /// Returns the first file for `module_path` in the packs `pack_indices`. A match in another letter case is an
    /// error.
    fn find_module_in_packs(&self, pack_indices: &[usize], module_path: &str) -> Result<Option<Source>> {
        let template_path = format!("templates/{}", self.template_file_name);
        for &pack_index in pack_indices {
            for file_path in list_module_files(module_path) {
                // A template named `spawns` that requires `spawns` refers to the module, not to itself.
                if pack_index == TEMPLATE_PACK && file_path.eq_ignore_ascii_case(&template_path) {
                    continue;
                }
                self.check_letter_case(pack_index, &file_path)?;
                if let Some(source) = self.read_from_pack(pack_index, &file_path, Access::Module)? {
                    return Ok(Some(source));
                }
            }
        }
        Ok(None)
    }

    /// Fails if `path` exists on disk only in another letter case, so that all file systems give the same result.
    fn check_letter_case(&self, pack_index: usize, path: &str) -> Result<()> {
        let pack = &self.packs[pack_index];
        let (top_directory, relative_path) = path.split_once('/').unwrap_or(("", path));
        if pack.is_on_disk()
            && let Some(actual_path) =
                self.case_index.find_case_mismatch(&pack.directory.get_file_path(top_directory), relative_path)
        {
            let location = self.record_access(pack_index, path).format_path(&format!("{top_directory}/{actual_path}"));
            let message =
                format!("letter case mismatch: `require` expects {relative_path}, but the file is {location}");
            return Err(Diagnostic::new(message).with_hint("rename the file, or change the module name"));
        }
        Ok(())
    }

    /// Returns the error for a `name` of the kind `category` that does not exist. The suggestions are the scripts and
    /// subdirectories in `directories`, each preceded by `name_prefix`.
    fn build_unknown_name_error(
        &self,
        pack_index: usize,
        category: &str,
        name: &str,
        directories: &[&str],
        name_prefix: &str,
    ) -> Diagnostic {
        let mut valid_names = Vec::new();
        for directory in directories {
            for entry in self.list_directory(pack_index, directory, Access::Module).unwrap_or_default() {
                if let Some(stem) = entry.strip_suffix(".lua") {
                    valid_names.push(format!("{name_prefix}{stem}"));
                } else if !entry.contains('.') {
                    valid_names.push(format!("{name_prefix}{entry}"));
                }
            }
        }
        let error = Diagnostic::unknown_name(category, name, valid_names.iter().map(String::as_str));
        let path = name.replace('.', "/");
        if let Some((pack_name, _)) = path.split_once('/')
            && self.parse_qualified_path(pack_index, &path).is_none()
            && self.registry.get_pack(pack_name).is_ok_and(|pack| pack.manifest.is_some())
        {
            return error
                .with_hint(format!("to use pack `{pack_name}`, declare it under [dependencies] in {MANIFEST}"));
        }
        error
    }

    fn build_unknown_module_error(&self, pack_index: usize, name: &str) -> Diagnostic {
        let module_path = name.replace('.', "/");
        let qualified = self.parse_qualified_path(pack_index, &module_path);
        let scripts_directory = match qualified.and_then(|qualified| self.packs[qualified.pack_index].name()) {
            Some(pack_name) => format!("{pack_name}/scripts"),
            None => "scripts".into(),
        };
        let relative_path = qualified.map_or(&*module_path, |qualified| qualified.relative_path);
        let (parent_path, stem) = relative_path.rsplit_once('/').unwrap_or(("", relative_path));
        let directory = format!("{scripts_directory}/{parent_path}");
        let name_prefix = &name[..name.len() - stem.len()];
        let directories = if name_prefix.is_empty() { &[&directory, "templates"][..] } else { &[directory.as_str()] };
        self.build_unknown_name_error(pack_index, "module", name, directories, name_prefix)
            .with_detail(format!("there is no {scripts_directory}/{relative_path}.lua"))
    }

    /// Returns the entries of `directory` in the pack `pack_index` that are visible for `access`.
    fn list_pack_directory(&self, pack_index: usize, directory: &str, access: Access) -> Result<Vec<String>> {
        if !self.packs[pack_index].directory.is_accessible(directory, true) {
            return Ok(Vec::new());
        }
        let pack = self.record_access(pack_index, directory);
        let policy = self.get_policy(pack_index);
        let mut names = pack.list_directory(directory)?;
        // `rmg pack build` omits all other files, so they must not be visible before it either.
        names.retain(|name| {
            let path = format!("{directory}/{name}");
            policy.allows_file(&path, access) || policy.allows_subdirectory(&path) && pack.is_directory(&path)
        });
        Ok(names)
    }
}

impl FileResolver for Sources {
    fn count_packs(&self) -> usize {
        self.packs.len()
    }

    fn read_file(&self, pack_index: usize, path: &str, access: Access) -> Result<Option<Source>> {
        self.read_extended_file(pack_index, path, access, &[])
    }

    fn locate_catalogue_key(&self, pack_index: usize, path: &str, keys: &[&str]) -> Option<SourceLocation> {
        // Unlike `read_file`, this does not merge a file that has `extends`, which would change its lines.
        let source = self.find_file(pack_index, "", path, Access::Catalogue, |_| true).ok()??;
        let root = DeTable::parse(&source.text).ok()?;
        let (last_key, parent_keys) = keys.split_last()?;
        let table = parent_keys.iter().try_fold(root.get_ref(), |table, &key| table.get(key)?.get_ref().as_table())?;
        let (key, _) = table.get_key_value(*last_key)?;
        Some(SourceLocation::from_byte_offset(&source.name, key.span().start, &source.text))
    }

    fn read_tileset_file(&self, pack_index: usize, path: &str) -> Result<Option<Vec<u8>>> {
        let (candidate_indices, path) = self.list_candidate_packs(pack_index, path);
        PackDirectory::check_path(path)?;
        let mut denial_error = None;
        for candidate_index in candidate_indices {
            let policy = self.get_policy(candidate_index);
            if !policy.allows_file(path, Access::Tileset) {
                denial_error.get_or_insert_with(|| policy.build_tileset_denial_error(path));
            } else if let Some(bytes) = self.record_access(candidate_index, path).read_tileset_file(path, &policy)? {
                return Ok(Some(bytes));
            }
        }
        denial_error.map_or(Ok(None), Err)
    }

    fn read_user_file(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_disk_file(path)
    }

    fn list_directory(&self, pack_index: usize, directory: &str, access: Access) -> Result<Vec<String>> {
        let directory = directory.trim_end_matches('/');
        PackDirectory::check_path(directory)?;
        if let Some(QualifiedPath { pack_index, relative_path }) = self.parse_qualified_path(pack_index, directory) {
            return self.list_pack_directory(pack_index, relative_path, access);
        }
        let mut names = BTreeSet::from_iter(built_in::list_directory(directory));
        for visible_index in self.list_visible_packs(pack_index) {
            names.extend(self.list_pack_directory(visible_index, directory, access)?);
        }
        Ok(names.into_iter().collect())
    }

    fn find_module(&self, pack_index: usize, name: &str) -> Result<Source> {
        let module_path = name.replace('.', "/");
        PackDirectory::check_path(&module_path).map_err(|_| {
            Diagnostic::new(format!("{name:?} is not a module inside the pack"))
                .with_hint("`require \"caves.rooms\"` loads scripts/caves/rooms.lua")
        })?;
        if let Some(qualified) = self.parse_qualified_path(pack_index, &module_path)
            && let Some(source) = self.find_module_in_packs(&[qualified.pack_index], qualified.relative_path)?
        {
            return Ok(source);
        }
        self.find_module_in_packs(&self.list_visible_packs(pack_index), &module_path)?
            .or_else(|| list_module_files(&module_path).iter().find_map(|path| read_built_in(pack_index, path)))
            .ok_or_else(|| self.build_unknown_module_error(pack_index, name))
    }

    fn find_library_module(&self, name: &str) -> Result<Source> {
        let path = format!("scripts/{}.lua", name.replace('.', "/"));
        PackDirectory::check_path(&path)?;
        let from_checkout =
            if self.is_checkout { self.read_from_pack(TEMPLATE_PACK, &path, Access::Module)? } else { None };
        from_checkout.or_else(|| read_built_in(TEMPLATE_PACK, &path)).ok_or_else(|| {
            Diagnostic::new(format!("the library has no module `{name}`")).with_kind(ErrorKind::UnknownName)
        })
    }

    fn find_main_template(&self) -> Result<Source> {
        if self.packs.is_empty() {
            return self.find_base_template(TEMPLATE_PACK, self.template_id(), None);
        }
        let path = format!("templates/{}", self.template_file_name);
        let pack = self.record_access(TEMPLATE_PACK, &path);
        let name = pack.format_path(&path);
        // The user named this file, so it may have any extension.
        let Some(text) = pack.read_text(&path)? else {
            return Err(Diagnostic::new(format!("there is no file {name}")).with_kind(ErrorKind::Io));
        };
        Ok(create_source(name, path, text, TEMPLATE_PACK))
    }

    fn find_base_template(&self, pack_index: usize, name: &str, extending_file: Option<&str>) -> Result<Source> {
        let is_other_file = |source: &Source| Some(source.name.as_str()) != extending_file;
        let source = self.find_file(pack_index, "templates/", &format!("{name}.lua"), Access::Module, is_other_file)?;
        source.ok_or_else(|| {
            let pack_prefix = &name[..name.find('/').map_or(0, |slash_index| slash_index + 1)];
            let directory = format!("{pack_prefix}templates");
            self.build_unknown_name_error(pack_index, "template", name, &[&directory], pack_prefix)
        })
    }
}

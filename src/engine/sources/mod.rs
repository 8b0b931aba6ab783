//! Finds a template, its pack and that pack's dependencies.

mod extension;
mod lookup;
mod pack;
mod provider;
mod registry;
mod user_files;

pub use provider::{DiskFiles, FileProvider, MemoryFiles};

use super::Config;
use super::packs::library;
use super::packs::{CaseIndex, MANIFEST, PackDirectory, built_in};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::map_file::MadeWith;
use crate::formats::picture::Icons;
use crate::lua::{Limits, TEMPLATE_PACK, icons};
use pack::Pack;
use registry::PackRegistry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// A template, with the files that it can read and the limits under which it runs.
pub struct Sources {
    template_file_name: String,
    /// The template's pack, followed by its direct and indirect dependencies. A built-in template has none.
    packs: Vec<Pack>,
    is_checkout: bool,
    registry: PackRegistry,
    limits: Limits,
    accessed_paths: Mutex<BTreeSet<PathBuf>>,
    case_index: CaseIndex,
}

/// Returns the file name of the template `name`, which must be among `template_names` in any letter case.
fn find_template_file(template_names: &[String], name: &str) -> Result<String> {
    match template_names.iter().find(|candidate| candidate.eq_ignore_ascii_case(name)) {
        Some(exact_name) => Ok(format!("{exact_name}.lua")),
        None => Err(Diagnostic::unknown_name("template", name, template_names.iter().map(String::as_str))),
    }
}

/// Returns the target of `path` if it is a symbolic link outside a pack to a file of the same type, or else `path`.
/// The linked template then runs in the pack that contains it.
fn resolve_template_link(path: &Path) -> PathBuf {
    let is_outside_pack =
        PackDirectory::from_template_path(path).read_manifest().is_ok_and(|manifest| manifest.is_none());
    if is_outside_pack
        && path.is_symlink()
        && let Ok(target) = path.canonicalize()
        && target.extension() == path.extension()
    {
        return target;
    }
    path.into()
}

/// Returns `root`, followed by its dependencies in breadth-first order.
fn resolve_dependencies(root: Pack, registry: &PackRegistry) -> Result<Vec<Pack>> {
    let mut packs = vec![root];
    let mut pack_index = 0;
    while let Some(manifest) = packs.get(pack_index).and_then(|pack| pack.manifest.clone()) {
        for name in manifest.dependencies.keys() {
            let existing_index = packs.iter().position(|pack| pack.name() == Some(name));
            if existing_index != Some(TEMPLATE_PACK) {
                // This also checks the version of a pack that is in `packs` already.
                let dependency = registry.get_dependency(&manifest, name)?;
                if existing_index.is_none() {
                    packs.push(dependency);
                }
            }
            let dependency_index = existing_index.unwrap_or(packs.len() - 1);
            packs[pack_index].dependency_indices.push(dependency_index);
        }
        pack_index += 1;
    }
    Ok(packs)
}

fn is_checkout(root: &Pack) -> bool {
    // The checkout has no manifest, so a pack that is unpacked at its former path is still an ordinary pack.
    root.is_on_disk() && root.manifest.is_none() && library::is_checkout(&root.directory)
}

impl Sources {
    /// `root` is the template's pack, or `None` for a built-in template.
    fn new(template_file_name: String, root: Option<Pack>, registry: PackRegistry, config: &Config) -> Result<Self> {
        let is_checkout = root.as_ref().is_some_and(is_checkout);
        let packs = root.map(|root| resolve_dependencies(root, &registry)).transpose()?.unwrap_or_default();
        if !is_checkout {
            packs.iter().try_for_each(Pack::reject_library_override)?;
        }
        let manifest_paths =
            packs.iter().filter(|pack| pack.is_on_disk()).map(|pack| pack.directory.get_file_path(MANIFEST));
        Ok(Self {
            accessed_paths: Mutex::new(manifest_paths.collect()),
            template_file_name,
            packs,
            is_checkout,
            registry,
            limits: config.to_limits()?,
            case_index: CaseIndex::default(),
        })
    }

    /// Opens `template`, which is the path of a Lua file, the name of a built-in template, or `pack/template`.
    pub fn open_with_config(template: &str, config: &Config) -> Result<Self> {
        let path = Path::new(template);
        if path.is_file() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua")) {
            let path = resolve_template_link(path);
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            return Self::from_directory(PackDirectory::from_template_path(&path), &file_name, config);
        }
        match template.split_once('/') {
            Some((pack_name, name)) => Self::open_in_pack(pack_name, name, config),
            None => Self::open_built_in(template, config),
        }
    }

    fn open_built_in(name: &str, config: &Config) -> Result<Self> {
        let registry = PackRegistry::new(config)?;
        let add_suggestion = |error: Diagnostic| match registry.find_pack_with_template(name) {
            Some(pack_name) => error.with_hint(format!("did you mean `{pack_name}/{name}`?")),
            None => error.with_detail("expected a built-in name, PACK/TEMPLATE, or the path of a .lua file"),
        };
        let file_name = find_template_file(&Self::list_built_in_templates(), name).map_err(add_suggestion)?;
        Self::new(file_name, None, registry, config)
    }

    fn open_in_pack(pack_name: &str, name: &str, config: &Config) -> Result<Self> {
        let registry = PackRegistry::new(config)?;
        let similar_paths = [format!("{pack_name}/templates/{name}.lua"), format!("{pack_name}/{name}.lua")];
        let add_suggestion = |error: Diagnostic| match similar_paths.iter().find(|path| Path::new(path).is_file()) {
            Some(path) => error.with_hint(format!("to run the file, specify its path: {path}")),
            None => error.with_detail("a pack need not be installed if you specify the path of its template"),
        };
        let pack = registry.get_pack(pack_name).map_err(add_suggestion)?;
        let file_name = find_template_file(&pack.list_templates()?, name)
            .map_err(|error| error.with_detail(format!("in pack `{pack_name}`")))?;
        Self::new(file_name, Some(pack), registry, config)
    }

    /// Opens the template `file_name` of the pack in `directory`.
    pub(super) fn from_directory(directory: PackDirectory, file_name: &str, config: &Config) -> Result<Self> {
        Self::new(file_name.into(), Some(Pack::from_directory(directory)?), PackRegistry::new(config)?, config)
    }

    /// Opens the template `name` of the pack that `provider` supplies.
    pub(super) fn from_provider(provider: Arc<dyn FileProvider>, name: &str, config: &Config) -> Result<Self> {
        let pack = Pack::from_provider(provider)?;
        let file_name = find_template_file(&pack.list_templates()?, name)?;
        Self::new(file_name, Some(pack), PackRegistry::new(config)?, config)
    }

    pub fn list_built_in_templates() -> Vec<String> {
        let file_names = built_in::list_directory("templates");
        file_names.iter().filter_map(|file_name| file_name.strip_suffix(".lua")).map(String::from).collect()
    }

    /// Returns the template's name as map files record it.
    pub fn template_id(&self) -> &str {
        self.template_file_name.rsplit_once('.').map_or(&self.template_file_name, |(stem, _)| stem)
    }

    pub(super) fn limits(&self) -> Limits {
        self.limits
    }

    /// Returns every path that was looked up on disk, whether or not it exists. A change to any may change the map.
    pub fn list_accessed_paths(&self) -> BTreeSet<PathBuf> {
        self.accessed_paths.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn load_icons(&self) -> Icons<'_> {
        icons::load_icons(self)
    }

    /// Returns the versions of rmg and of the packs, together with `file_hashes`.
    pub(super) fn build_provenance(&self, file_hashes: BTreeMap<String, String>) -> MadeWith {
        let manifests = self.packs.iter().filter_map(|pack| pack.manifest.as_ref());
        MadeWith {
            rmg: env!("CARGO_PKG_VERSION").into(),
            pack: self.packs.first().and_then(Pack::name).map(Into::into),
            packs: manifests.map(|manifest| (manifest.name.clone(), manifest.version.to_string())).collect(),
            files: file_hashes,
        }
    }
}

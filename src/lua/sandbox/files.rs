//! Resolves a script's file accesses in its pack, and records the hashes that the map stores.

use crate::diagnostic::{Diagnostic, Result, SourceLocation};
use crate::lua::sandbox::trace::capture_stack;
use crate::random::hash_bytes;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

/// The prefix of the names of the files that are built into the program.
pub const BUILT_IN: &str = "<rmg>/";
/// The index of the pack whose template is being run. Its dependencies have the following indices.
pub const TEMPLATE_PACK: usize = 0;
const MAX_TEMPLATES: usize = 32;

/// A file that is built into the program, with the results that build.rs has computed from it.
#[derive(Debug)]
pub struct BuiltInFile {
    pub path: &'static str,
    pub text: &'static str,
    /// The result of `hash_bytes` for `text`.
    pub hash: u64,
    /// The compiled script, or a chunk that returns a data file's value. No other bytecode is ever loaded.
    pub bytecode: Option<&'static [u8]>,
}

#[derive(Clone, Debug)]
pub struct Source {
    /// The name of the file in messages.
    pub name: String,
    /// The name of the file in maps: its path relative to its pack.
    pub key: String,
    pub text: Cow<'static, str>,
    /// The built-in file that has the same path and the same text.
    pub built_in: Option<&'static BuiltInFile>,
    /// The pack in which this script's own paths resolve. For a built-in file, it is the pack that requested it.
    pub pack_index: usize,
}

/// The purpose of a file access. Outside a pack, it determines which files are accessible.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    /// `require` and `rmg.extend`.
    Module,
    /// `t:catalogue`.
    Catalogue,
    /// `rmg.read` and `map:tileset`.
    Data,
    /// `t:tiled_tileset` and `out:tiled`.
    Tileset,
    /// `rmg.list`.
    Listing,
    /// The library's own reads and listings, which include presets.
    Library,
}

/// Everything that a script can read. Paths are relative to a pack, such as `scripts/loot.toml`, and resolve in the
/// pack `pack_index`, then in its dependencies, then among the built-in files.
pub trait FileResolver: Send + Sync {
    fn count_packs(&self) -> usize;
    fn read_file(&self, pack_index: usize, path: &str, access: Access) -> Result<Option<Source>>;
    /// Returns the line of the nested `keys` in the TOML catalogue at `path`, for an error message.
    fn locate_catalogue_key(&self, pack_index: usize, path: &str, keys: &[&str]) -> Option<SourceLocation>;
    /// Returns the bytes of a Tiled tileset, of its mapping or of its image.
    fn read_tileset_file(&self, pack_index: usize, path: &str) -> Result<Option<Vec<u8>>>;
    /// Returns the bytes of a file outside the packs. The user must have specified it, or a tileset that refers to it.
    fn read_user_file(&self, path: &Path) -> Result<Vec<u8>>;
    /// Returns the sorted names of the files and subdirectories in `directory`.
    fn list_directory(&self, pack_index: usize, directory: &str, access: Access) -> Result<Vec<String>>;
    /// Returns the file that `require(name)` loads.
    fn find_module(&self, pack_index: usize, name: &str) -> Result<Source>;
    /// Returns the file of a module `rmg.*`. No pack is searched.
    fn find_library_module(&self, name: &str) -> Result<Source>;
    /// Returns the template that is being run.
    fn find_main_template(&self) -> Result<Source>;
    /// Returns the template `name`, skipping the file whose `Source::name` is `extending_file`.
    fn find_base_template(&self, pack_index: usize, name: &str, extending_file: Option<&str>) -> Result<Source>;

    fn read_library_file(&self, path: &str) -> Result<Option<Source>> {
        self.read_file(TEMPLATE_PACK, path, Access::Library)
    }
}

/// Reads the files of one run from a provider.
pub struct FileReader {
    pub provider: Arc<dyn FileResolver>,
    /// Whether reads are hashed. It is false while code runs that cannot affect the map.
    pub is_recording: Cell<bool>,
    /// The hashes by `Source::key`. A template and the built-in template that it extends may have the same key.
    hashes: RefCell<BTreeMap<String, BTreeSet<u64>>>,
    template_count: Cell<usize>,
    /// The pack of every chunk outside the library.
    pack_index_by_chunk: RefCell<BTreeMap<String, usize>>,
}

impl FileReader {
    pub fn new(provider: Arc<dyn FileResolver>) -> Self {
        Self {
            provider,
            is_recording: Cell::new(true),
            hashes: RefCell::default(),
            template_count: Cell::default(),
            pack_index_by_chunk: RefCell::default(),
        }
    }

    /// Returns the pack of the chunk that is calling a method of an object that all packs share.
    ///
    /// Call it only from a native function or a metamethod: Lua keeps the frame of their caller even in a tail call.
    pub fn get_calling_pack(&self) -> usize {
        if self.provider.count_packs() <= 1 {
            return TEMPLATE_PACK;
        }
        let pack_index_by_chunk = self.pack_index_by_chunk.borrow();
        capture_stack().iter().find_map(|frame| pack_index_by_chunk.get(&frame.file).copied()).unwrap_or(TEMPLATE_PACK)
    }

    fn record_hash(&self, source: Source) -> Source {
        // A map stores its preset's values, so it can be regenerated without the file.
        if self.is_recording.get() && !source.key.starts_with("templates/presets/") {
            let hash = source.built_in.map_or_else(|| hash_bytes(source.text.as_bytes()), |file| file.hash);
            self.hashes.borrow_mut().entry(source.key.clone()).or_default().insert(hash);
        }
        source
    }

    /// Records a script and its pack. A built-in script runs once for each pack that uses it, under a distinct name.
    fn register_chunk(&self, mut source: Source) -> Source {
        let mut pack_index_by_chunk = self.pack_index_by_chunk.borrow_mut();
        if pack_index_by_chunk.get(&source.name).is_some_and(|&owner| owner != source.pack_index) {
            source.name = format!("{}#{}", source.name, source.pack_index);
        }
        pack_index_by_chunk.insert(source.name.clone(), source.pack_index);
        self.record_hash(source)
    }

    pub fn read_file(&self, pack_index: usize, path: &str, access: Access) -> Result<Option<Source>> {
        Ok(self.provider.read_file(pack_index, path, access)?.map(|source| self.record_hash(source)))
    }

    pub fn load_library_module(&self, name: &str) -> Result<Source> {
        Ok(self.record_hash(self.provider.find_library_module(name)?))
    }

    pub fn load_module(&self, pack_index: usize, name: &str) -> Result<Source> {
        Ok(self.register_chunk(self.provider.find_module(pack_index, name)?))
    }

    /// Returns the template `name`, or without a name the one that is being run.
    pub fn load_template(&self, pack_index: usize, name: Option<&str>, extending_file: Option<&str>) -> Result<Source> {
        if self.template_count.get() >= MAX_TEMPLATES {
            let message = format!("a run can load at most {MAX_TEMPLATES} templates");
            return Err(Diagnostic::new(message).with_hint("look for templates that extend each other"));
        }
        let source = match name {
            Some(name) => self.provider.find_base_template(pack_index, name, extending_file)?,
            None => self.provider.find_main_template()?,
        };
        self.template_count.update(|count| count + 1);
        Ok(self.register_chunk(source))
    }

    /// Returns the recorded hashes by key. The hashes of several files with one key are joined with `+`.
    pub fn get_hashes(&self) -> BTreeMap<String, String> {
        let join_hashes = |hashes: &BTreeSet<u64>| Vec::from_iter(hashes.iter().copied().map(format_hash)).join("+");
        self.hashes.borrow().iter().map(|(key, hashes)| (key.clone(), join_hashes(hashes))).collect()
    }
}

/// Returns the first 64 bits of the SHA-256 of `bytes` in hexadecimal, which suffices to detect a change.
pub fn hash_file(bytes: &[u8]) -> String {
    format_hash(hash_bytes(bytes))
}

fn format_hash(hash: u64) -> String {
    format!("{hash:016x}")
}

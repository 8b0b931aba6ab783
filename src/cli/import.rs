//! The `rmg import` command.

use super::{CommandStatus, terminal};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::output::write_atomically;
use crate::formats::lua_text::{Imported, Script};
use crate::formats::text;
use crate::games::heroes3;
use crate::games::spawns::{self, Game};
use encoding_rs::{Encoding, WINDOWS_1251};
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rmg import jebusCross.json --output templates
  rmg import rmg.txt --output classic --code-page windows-1252
  rmg import spawns.ini --output templates

An existing file with different contents is kept, and the new template's name gets a numeric suffix.")]
pub struct Import {
    /// VCMI's template JSON, an rmg.txt, a HotA pack (.h3t) or a spawn file (.ini)
    file: PathBuf,
    /// The output directory for the Lua files
    #[arg(long, short, value_name = "DIR", default_value = ".")]
    output: PathBuf,
    /// The encoding of a Heroes III file that is not UTF-8 [default: windows-1251]
    #[arg(long, value_name = "NAME", value_parser = parse_code_page)]
    code_page: Option<&'static Encoding>,
    /// The game that reads a spawn file [default: detected from its keys and filters]
    #[arg(long, ignore_case = true)]
    game: Option<Game>,
    /// Overwrite existing files, even edited ones
    #[arg(long)]
    force: bool,
}

fn parse_code_page(name: &str) -> std::result::Result<&'static Encoding, &'static str> {
    Encoding::for_label(name.as_bytes()).ok_or("use a name such as windows-1250, windows-1252 or gbk")
}

impl Import {
    pub(super) fn execute(&self) -> Result<CommandStatus> {
        let is_spawn_file = self.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ini"));
        let imported =
            if is_spawn_file { spawns::import_spawn_file(&self.file, self.game)? } else { self.import_heroes3_file()? };
        for warning in &imported.warnings {
            terminal::print_stderr(format_args!("warning: {warning}"));
        }
        let mut last_suffix_by_stem = BTreeMap::new();
        let mut first_path = None;
        for script in &imported.scripts {
            let path = self.find_output_path(script, last_suffix_by_stem.entry(&script.stem).or_insert(0));
            write_atomically(&path, script.lua.as_bytes())?;
            terminal::print_stdout(format_args!("wrote {}", path.display()));
            first_path.get_or_insert(path);
        }
        if let Some(path) = first_path {
            terminal::print_stdout(format_args!("generate a map with: rmg run {path:?}"));
        }
        Ok(CommandStatus::Passed)
    }

    fn import_heroes3_file(&self) -> Result<Imported> {
        let file_name = self.file.file_name().unwrap_or_default().to_string_lossy();
        let bytes = read_limited_file(&self.file)?;
        if let Ok(text) = text::decode_text(&bytes, &file_name) {
            return heroes3::import_template(&text, &file_name);
        }
        let (text, ..) = self.code_page.unwrap_or(WINDOWS_1251).decode(&bytes);
        let mut imported = heroes3::import_template(&text, &file_name)?;
        if self.code_page.is_none() {
            imported.warnings.push(format!(
                "{file_name} is not UTF-8, so it was read as windows-1251; if names look wrong, use --code-page"
            ));
        }
        Ok(imported)
    }

    /// Returns the first writable path for `script` whose numeric suffix is greater than `last_suffix`, and updates
    /// `last_suffix`. The suffix 1 is not written.
    fn find_output_path(&self, script: &Script, last_suffix: &mut usize) -> PathBuf {
        loop {
            *last_suffix += 1;
            let suffix = if *last_suffix == 1 { String::new() } else { format!("-{last_suffix}") };
            let path = self.output.join(format!("{}{suffix}.lua", script.stem));
            let has_same_contents = || path.is_file() && text::read_text(&path).is_ok_and(|text| text == script.lua);
            if self.force || path.symlink_metadata().is_err() || has_same_contents() {
                return path;
            }
            terminal::print_stderr(format!("warning: {} differs and is kept; --force replaces it", path.display()));
        }
    }
}

/// Reads the file at `path`. Returns an error if it is larger than `heroes3::MAX_BYTES`.
fn read_limited_file(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path).and_then(|file| file.take(heroes3::MAX_BYTES + 1).read_to_end(&mut bytes)).map_err(
        |error| Diagnostic::new(format!("cannot read {}: {error}", path.display())).with_kind(ErrorKind::Io),
    )?;
    if bytes.len() as u64 > heroes3::MAX_BYTES {
        let max_megabytes = heroes3::MAX_BYTES >> 20;
        return Err(Diagnostic::new(format!("{} is larger than the limit of {max_megabytes} MB", path.display())));
    }
    Ok(bytes)
}

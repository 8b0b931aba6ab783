//! The flags that select a map and its output files.

use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::output::Destination;
use crate::engine::{MAX_ATTEMPTS, Request, Settings, Sources};
use crate::formats::map_file::Generation;
use crate::formats::text;
use crate::games::spawns::{CellPixels, Game};
use crate::random::MAX_SEED;
use clap::Args;
use same_file::is_same_file;
use std::io::Read;
use std::path::{Path, PathBuf};

/// The path that denotes standard input or standard output.
const STANDARD_STREAM: &str = "-";

#[derive(Args, Clone)]
pub struct MapFlags {
    /// A path to a Lua file, a built-in name such as hommv, or PACK/TEMPLATE; `rmg list` shows them
    #[arg(required_unless_present_any = ["request", "base"])]
    pub template: Option<String>,
    /// The same seed gives the same map [default: a random seed, which is printed]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u64).range(..=MAX_SEED))]
    pub seed: Option<u64>,
    /// A named set of parameters; --describe lists them
    #[arg(long, value_name = "ID")]
    pub preset: Option<String>,
    /// Width and height
    #[arg(long, value_name = "N", value_parser = parse_size, allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["width", "height"])]
    pub size: Option<i64>,
    #[arg(long, value_name = "N", value_parser = parse_dimension, allow_negative_numbers = true)]
    pub width: Option<i64>,
    #[arg(long, value_name = "N", value_parser = parse_dimension, allow_negative_numbers = true)]
    pub height: Option<i64>,
    /// Set a parameter; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_key_value)]
    pub set: Vec<(String, String)>,
    /// Take the settings from a request or a map, or with - from standard input; other flags override them
    #[arg(long, value_name = "FILE")]
    pub request: Option<PathBuf>,
    /// Reroll this map, keeping its settings and the objects edited by hand
    #[arg(long, value_name = "MAP")]
    pub base: Option<PathBuf>,
    /// The stages to keep from the base
    #[arg(long, value_name = "STAGE,...", value_delimiter = ',')]
    pub lock: Option<Vec<String>>,
    /// The limit on attempts; 1 shows the first failure [default: the template's limit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_ATTEMPTS)))]
    pub attempts: Option<u32>,
    /// Stop after this stage, and write the partial map
    #[arg(long, value_name = "STAGE")]
    pub until: Option<String>,
    /// The map file; the picture, report and exports go beside it. With -, print the map and write no file
    /// [default: out/TEMPLATE-SEED.json]
    #[arg(long, short, value_name = "MAP.json", overrides_with = "output")]
    pub output: Option<PathBuf>,
    /// Write the report here instead
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Also write the map in these formats; --describe lists them
    #[arg(long, value_name = "FORMAT,...", value_delimiter = ',')]
    pub export: Vec<String>,
    /// Set an exporter's option, as KEY=VALUE or FORMAT.KEY=VALUE; may be repeated; --describe lists them
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_key_value)]
    pub export_option: Vec<(String, String)>,
    /// The game that spawn-ini is written for [default: the one that loses least of the rules]
    #[arg(long, requires = "export", ignore_case = true)]
    pub game: Option<Game>,
    /// The game's pixels to a cell, for spawn-ini [default: 32]
    #[arg(long, requires = "export", value_name = "N|WxH")]
    pub cell_pixels: Option<CellPixels>,
    /// Do not draw the PNG
    #[arg(long)]
    pub no_picture: bool,
    /// Draw the PNG in rmg's own style, with hill shading, instead of in a Tiled tileset
    #[arg(long, conflicts_with = "no_picture")]
    pub plain_picture: bool,
    /// Overwrite a map with edits or locked stages, or files that rmg did not write
    #[arg(long)]
    pub force: bool,
}

fn parse_key_value(text: &str) -> std::result::Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(key, value)| (key.trim().into(), value.trim().into()))
        .ok_or("expected KEY=VALUE, such as players=4")
}

fn parse_size(text: &str) -> std::result::Result<i64, &'static str> {
    text.parse().map_err(|_| "expected one integer, in digits only; for a non-square map, use --width and --height")
}

fn parse_dimension(text: &str) -> std::result::Result<i64, &'static str> {
    text.parse().map_err(|_| "expected an integer, in digits only")
}

/// Returns `names` without surrounding whitespace and without empty entries.
fn trim_names(names: &[String]) -> Vec<String> {
    names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
}

pub fn has_json_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// Returns the extension of `path` unless it is `json`. A name such as `island-v1.2` has no extension.
pub fn get_non_json_extension(path: &Path) -> Option<&str> {
    let extension = path.extension()?.to_str()?;
    (extension.starts_with(char::is_alphabetic) && !has_json_extension(path)).then_some(extension)
}

fn is_standard_stream(path: Option<&Path>) -> bool {
    path.is_some_and(|path| path.as_os_str() == STANDARD_STREAM)
}

/// Returns the request in the file `path` or on standard input, and the template that it names.
fn read_request(path: &Path) -> Result<(Request, Option<String>)> {
    const INPUT_NAME: &str = "standard input";
    if !is_standard_stream(Some(path)) {
        return Request::parse(&text::read_text(path)?, &path.display().to_string());
    }
    let mut bytes = Vec::new();
    std::io::stdin()
        .read_to_end(&mut bytes)
        .map_err(|error| Diagnostic::new(format!("cannot read {INPUT_NAME}: {error}")).with_kind(ErrorKind::Io))?;
    Request::parse(&text::decode_text(&bytes, INPUT_NAME)?, INPUT_NAME)
}

/// Returns the path of the Lua file of `template`, which is `NAME` or `PACK/NAME`, or a placeholder for it.
fn guess_template_path(template: &str) -> String {
    let (pack_name, name) = template.split_once('/').unwrap_or((".", template));
    let paths = [format!("{pack_name}/templates/{name}.lua"), format!("templates/{name}.lua"), format!("{name}.lua")];
    let existing_path = paths.into_iter().find(|path| Path::new(path).is_file());
    existing_path.unwrap_or_else(|| format!("PATH/{name}.lua"))
}

/// Returns the error for the map or request at `path`, which was passed as TEMPLATE.
fn build_json_template_error(path: &str) -> Diagnostic {
    let named_template = read_request(Path::new(path)).ok().and_then(|(_, template)| template);
    let template_argument = match named_template {
        Some(template) if Sources::open(&template).is_err() => format!("{} ", guess_template_path(&template)),
        _ => String::new(),
    };
    Diagnostic::new(format!("TEMPLATE must be a Lua file or a template's name, not the JSON file {path}")).with_hint(
        format!(
            "`rmg run {template_argument}--request {path}` reproduces a map with its edits, and takes --export; \
             --base instead of --request rerolls it"
        ),
    )
}

impl MapFlags {
    /// Opens `template`, the result of `build_request`. If only `--request` or `--base` names it and it is not found,
    /// the hint shows the `subcommand` with its path.
    pub fn open_sources(&self, subcommand: &str, template: &str) -> Result<Sources> {
        Sources::open(template).map_err(|error| {
            if self.template.is_some() || error.kind != ErrorKind::UnknownName {
                return error;
            }
            let file_flags = [("--request", &self.request), ("--base", &self.base)].into_iter();
            let file_flags =
                file_flags.filter_map(|(flag, path)| Some(format!(" {flag} {}", path.as_ref()?.display())));
            let command =
                format!("rmg {subcommand} {}{}", guess_template_path(template), String::from_iter(file_flags));
            error.with_hint(format!("specify the template's file too: `{command}`, followed by your other flags"))
        })
    }

    /// Returns whether the map is printed to standard output.
    pub fn is_output_piped(&self) -> bool {
        is_standard_stream(self.output.as_deref())
    }

    /// Fails if `--output` or `--request` is `-`, for a command that runs a template repeatedly.
    pub fn reject_standard_streams(&self) -> Result<()> {
        for (flag, path) in [("--output", &self.output), ("--request", &self.request)] {
            if is_standard_stream(path.as_deref()) {
                return Err(
                    Diagnostic::new(format!("`{flag} -` works only with `rmg run`")).with_hint("specify a file")
                );
            }
        }
        Ok(())
    }

    /// Returns the request, and the template that the flags or else their files name.
    pub fn build_request(&self) -> Result<(Request, String)> {
        for (flag, path) in [("--base", &self.base), ("--report", &self.report)] {
            if is_standard_stream(path.as_deref()) {
                return Err(Diagnostic::new(format!("{flag} requires a file, not `-`"))
                    .with_hint("only --request and --output accept `-`"));
            }
        }
        if let Some(path) = self.template.as_ref().filter(|template| has_json_extension(Path::new(template))) {
            return Err(build_json_template_error(path));
        }
        let (mut request, requested_template) = match &self.request {
            Some(path) => read_request(path)?,
            None => (Request { seed: self.seed.map_or_else(Request::generate_seed, Ok)?, ..Request::default() }, None),
        };
        // If `--request` is a map and `--base` replaces it as the base, it still supplies the settings.
        if let Some(path) = &self.base
            && let Some(requested_map) = request.base.replace(Request::read_base(path)?)
        {
            let Generation { preset, width, height, parameters, .. } = requested_map.generation;
            request.settings.push(Settings { preset, width: Some(width), height: Some(height), parameters });
        }
        request.seed = self.seed.unwrap_or(request.seed);
        request.locks = self.lock.as_deref().map_or(request.locks, trim_names);
        request.attempts = self.attempts.or(request.attempts);
        request.until = self.until.clone().or(request.until);
        request.exports = trim_names(&self.export);
        // The prefix `*.` passes these two flags to every exporter, whether or not it declares them.
        if let Some(game) = self.game {
            request.export_options.insert("*.game".into(), game.id().into());
        }
        if let Some(size) = self.cell_pixels {
            request.export_options.insert("*.cell_pixels".into(), size.to_string().into());
        }
        request.reads_option_files = true;
        for (key, value) in &self.export_option {
            request.export_options.insert(key.clone(), value.as_str().into());
        }
        request.settings.push(Settings {
            preset: self.preset.clone(),
            width: self.width.or(self.size),
            height: self.height.or(self.size),
            parameters: self.set.iter().map(|(key, value)| (key.clone(), value.as_str().into())).collect(),
        });
        let base_template =
            request.base.as_ref().map(|base| base.generation.made_with.qualify_template(&base.generation.template));
        let template = self.template.clone().or(requested_template).or(base_template).ok_or_else(|| {
            Diagnostic::new("the request names no template").with_hint("specify one: rmg run hommv --request ...")
        })?;
        Ok((request, template))
    }

    /// Returns the paths of the output files. `template_id` and `seed` form the default file name.
    pub fn build_destination(&self, template_id: &str, seed: u64) -> Result<Destination> {
        let file_name = format!("{template_id}-{seed}.json");
        let is_directory = |path: &Path| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let mut destination = Destination::new(match &self.output {
            Some(directory) if is_directory(directory) => directory.join(file_name),
            Some(path) if let Some(extension) = get_non_json_extension(path) => {
                let message = format!("--output names the map file, which is JSON, not `.{extension}`");
                return Err(Diagnostic::new(message).with_hint(format!(
                    "specify {}; the picture and the exports are written beside it",
                    path.with_extension("json").display()
                )));
            }
            Some(path) => path.clone(),
            None => PathBuf::from("out").join(file_name),
        });
        destination.is_report_explicit = self.report.is_some();
        destination.report = self.report.clone().unwrap_or(destination.report);
        if [&destination.map, &destination.with_suffix("png")].contains(&&destination.report) {
            return Err(Diagnostic::new("--report names the same file as the map or its picture"));
        }
        let base_path = self.base.as_ref().or(self.request.as_ref());
        destination.is_base = base_path.is_some_and(|path| is_same_file(path, &destination.map).unwrap_or(false));
        Ok(Destination {
            picture: !self.no_picture,
            is_picture_plain: self.plain_picture,
            force: self.force,
            ..destination
        })
    }
}

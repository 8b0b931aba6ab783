//! `rmg list`.

use super::summary::MAX_LINE_LENGTH;
use super::{CommandStatus, terminal};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::api::Description;
use crate::engine::packs::Store;
use crate::engine::{self, Hooks, Sources};
use crate::formats::wrapping::wrap_items;
use crate::lua::icons;
use serde::Serialize;
use std::sync::Arc;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rmg list
  rmg list --json
  rmg list --icons mine/templates/example.lua
  rmg run hommv --describe    (one template's parameters, presets and exports)")]
pub struct List {
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// List the icons that a catalogue can name instead: the built-in ones, and those of TEMPLATE's pack
    #[arg(long, value_name = "TEMPLATE", num_args = 0..=1, default_missing_value = "example_caves")]
    icons: Option<String>,
}

#[derive(Default, Serialize)]
struct TemplateEntry {
    /// The template's name as `rmg run` accepts it.
    template: String,
    name: String,
    description: String,
    presets: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

fn describe_template(template: &str) -> Result<Description> {
    Description::from_json(engine::describe(&Arc::new(Sources::open(template)?), Hooks::default())?)
}

impl TemplateEntry {
    fn load(template: String) -> Self {
        match describe_template(&template) {
            Ok(Description { name, description, presets, .. }) => {
                let presets = presets.into_iter().map(|preset| preset.id).collect();
                Self { template, name, description, presets, error: None }
            }
            Err(error) => Self::from_error(template, error),
        }
    }

    fn from_error(template: String, error: Diagnostic) -> Self {
        Self { template, error: Some(error.message), ..Self::default() }
    }

    fn into_row(self) -> [String; 2] {
        let summary = match self.error {
            Some(error) => format!("does not load: {error}"),
            None if self.description.is_empty() => self.name,
            None => format!("{}: {}", self.name, self.description),
        };
        [self.template, summary]
    }
}

/// Prints `rows` in two columns. The second column is truncated to one line, because a pack's author controls it.
pub fn print_table(rows: Vec<[String; 2]>) {
    const MAX_SUMMARY_CHARACTERS: usize = 200;
    let name_width = rows.iter().map(|[name, _]| name.chars().count()).max().unwrap_or(0);
    for [name, summary] in rows {
        let single_line = summary.split_whitespace().collect::<Vec<_>>().join(" ");
        let truncated: String = single_line.chars().take(MAX_SUMMARY_CHARACTERS).collect();
        terminal::print_stdout(format!("{name:name_width$}  {truncated}").trim_end());
    }
}

impl List {
    fn print_icons(&self, template: &str) -> Result<()> {
        let names_by_set = icons::list_names_by_set(&Sources::open(template)?)?;
        if self.json {
            terminal::print_stdout(format_args!("{:#}", serde_json::json!(names_by_set.concat())));
        } else {
            let format_set = |names: Vec<String>| wrap_items(names, "", ", ", MAX_LINE_LENGTH).join("\n");
            terminal::print_stdout(Vec::from_iter(names_by_set.into_iter().map(format_set)).join("\n\n"));
        }
        Ok(())
    }

    pub(super) fn execute(&self) -> Result<CommandStatus> {
        if let Some(template) = &self.icons {
            return self.print_icons(template).map(|()| CommandStatus::Passed);
        }
        let mut entries = Vec::from_iter(Sources::list_built_in_templates().into_iter().map(TemplateEntry::load));
        let store = Store::open()?;
        for pack_name in store.list_names() {
            match store.load_pack(&pack_name).and_then(|installed| installed.directory.list_templates()) {
                Ok(names) => {
                    entries.extend(names.iter().map(|name| TemplateEntry::load(format!("{pack_name}/{name}"))))
                }
                Err(error) => entries.push(TemplateEntry::from_error(format!("{pack_name}/"), error)),
            }
        }
        if self.json {
            terminal::print_stdout(format_args!("{:#}", serde_json::json!(entries)));
        } else {
            print_table(entries.into_iter().map(TemplateEntry::into_row).collect());
        }
        Ok(CommandStatus::Passed)
    }
}

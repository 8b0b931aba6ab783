//! TOML files that extend the file that they override, by declaring `extends = true`.

use crate::lua::Source;
use toml::{Table, Value};

const EXTENDS_KEY: &str = "extends";

/// Returns the entries of `source` without its declaration, if it extends another file. A file with a syntax error
/// extends nothing, so its reader reports the error.
pub(super) fn parse_extension(source: &Source) -> Option<Table> {
    let is_candidate =
        source.built_in.is_none() && source.key.to_lowercase().ends_with(".toml") && source.text.contains(EXTENDS_KEY);
    let mut entries: Table = is_candidate.then(|| source.text.parse().ok())??;
    (entries.remove(EXTENDS_KEY)? == Value::Boolean(true)).then_some(entries)
}

/// Merges the tables of `entries` into those of `base`, at any depth. Any other value replaces that of `base`.
pub(super) fn merge_tables(base: &mut Table, entries: Table) {
    for (key, value) in entries {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base_table)), Value::Table(table)) => merge_tables(base_table, table),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

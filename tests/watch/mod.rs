//! `rmg watch` without a browser. The page's tests are in tests/studio/.

mod backups;
pub mod edit_helpers;
mod edits;
mod held_stages;
mod overwrite;
mod painting;
pub mod process;
mod project;
mod reload;
mod requests;
mod restart;
mod sequences;

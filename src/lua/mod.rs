//! The Lua layer. Each module depends only on those after it: `runtime`, `bindings`, `convert`, `sandbox`.

pub(crate) mod bindings;
pub(crate) mod convert;
mod runtime;
pub(crate) mod sandbox;
#[cfg(test)]
mod tests;

pub use bindings::Binder;
pub use runtime::Sandbox;
pub use sandbox::files::{Access, BUILT_IN, BuiltInFile, FileResolver, Source, TEMPLATE_PACK, hash_file};
pub(crate) use sandbox::icons;
pub use sandbox::limits::Limits;
pub use sandbox::profile::Profile;
pub use sandbox::session::{Artifact, Event, Hooks, StageStatus};
pub use sandbox::watchdog::set_fatal_error_handler;

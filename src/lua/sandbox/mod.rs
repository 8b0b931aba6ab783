//! The limits, file access, state and error locations of a run. Nothing here depends on the Lua API.

pub(crate) mod bytecode;
pub(crate) mod collector;
pub(crate) mod errors;
pub(crate) mod files;
pub(crate) mod frames;
pub(crate) mod icons;
pub(crate) mod limits;
pub(crate) mod memory;
pub(crate) mod patterns;
pub(crate) mod power;
pub(crate) mod profile;
pub(crate) mod session;
pub(crate) mod thresholds;
pub(crate) mod trace;
pub(crate) mod watchdog;

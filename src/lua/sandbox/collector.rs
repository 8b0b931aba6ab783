//! Schedules Lua's garbage collector, which does not see the memory of masks and fields.

use crate::budget::MemoryCharge;
use mlua::state::{GcGenParams, GcMode};
use mlua::{Lua, Result, ffi};
use std::cell::Cell;
use std::ffi::c_int;
use std::ops::Deref;
use std::rc::Rc;

/// Lua allocates this much before its first collection. Loading the scripts creates almost no garbage.
const INITIAL_CREDIT_KILOBYTES: c_int = 2048;
/// The growth of Lua's heap, as a percentage, that starts a minor collection.
const MINOR_GROWTH_PERCENT: c_int = 100;
const MAJOR_GROWTH_PERCENT: c_int = 200;
/// Less garbage than this does not justify a collection.
const MIN_GARBAGE_BYTES: usize = 1 << 20;

/// Selects generational collection. Most masks and fields die young, so their memory is reused while it is cached.
pub fn configure_collector(lua: &Lua) {
    let parameters = GcGenParams::default().minor_multiplier(MINOR_GROWTH_PERCENT).minor_to_major(MAJOR_GROWTH_PERCENT);
    lua.gc_set_mode(GcMode::Generational(parameters));
    // SAFETY: a negative step only reduces the collector's debt, so it runs no finalizer and raises no error.
    unsafe { ffi::lua_gc(lua.state(), ffi::LUA_GCSTEP, -INITIAL_CREDIT_KILOBYTES) };
    lua.set_app_data(Rc::new(ExternalMemory::default()));
}

/// The total size of the `Tracked` values of one Lua state.
#[derive(Default)]
struct ExternalMemory {
    byte_count: Cell<usize>,
    byte_count_after_collection: Cell<usize>,
    byte_count_after_major_collection: Cell<usize>,
}

impl ExternalMemory {
    /// A collection may traverse Lua's whole heap, so the garbage that justifies it is proportional to that heap.
    fn collect_if_due(&self, lua: &Lua) -> Result<()> {
        let byte_count = self.byte_count.get();
        let minor_threshold = self.byte_count_after_collection.get() + MIN_GARBAGE_BYTES;
        if byte_count < minor_threshold {
            return Ok(());
        }
        let heap_bytes = lua.used_memory();
        if byte_count > 2 * (self.byte_count_after_major_collection.get() + MIN_GARBAGE_BYTES) + 4 * heap_bytes {
            lua.gc_collect()?;
            self.byte_count_after_major_collection.set(self.byte_count.get());
        } else if byte_count > minor_threshold + heap_bytes / 2 {
            lua.gc_step()?;
        } else {
            return Ok(());
        }
        self.byte_count_after_collection.set(self.byte_count.get());
        Ok(())
    }
}

/// A value that Lua owns, and whose size counts towards the state's next garbage collection.
pub struct Tracked<T> {
    value: T,
    byte_count: usize,
    external_memory: Rc<ExternalMemory>,
    _charge: MemoryCharge,
}

impl<T> Tracked<T> {
    /// Wraps a `value` of `byte_count` bytes that contains a `MemoryCharge`, as masks and fields do.
    pub fn new(lua: &Lua, value: T, byte_count: usize) -> Result<Self> {
        let external_memory = lua.app_data_ref::<Rc<ExternalMemory>>().map(|memory| memory.clone()).unwrap_or_default();
        external_memory.collect_if_due(lua)?;
        external_memory.byte_count.update(|total| total + byte_count);
        Ok(Self { value, byte_count, external_memory, _charge: MemoryCharge::default() })
    }

    /// Wraps a `value` of `byte_count` bytes that contains no `MemoryCharge`.
    pub fn with_charge(lua: &Lua, value: T, byte_count: usize) -> Result<Self> {
        let mut tracked = Self::new(lua, value, byte_count)?;
        tracked._charge = MemoryCharge::new(byte_count);
        Ok(tracked)
    }
}

impl<T> Drop for Tracked<T> {
    fn drop(&mut self) {
        self.external_memory.byte_count.update(|total| total - self.byte_count);
    }
}

impl<T> Deref for Tracked<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.value
    }
}

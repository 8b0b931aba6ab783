//! Counts the memory of Lua, and applies the thresholds to each allocation.

use crate::budget::{self, MemoryThreshold};
use crate::lua::sandbox::limits::StopReason;
use crate::lua::sandbox::thresholds::Threshold;
use crate::lua::sandbox::watchdog::{ActiveRun, with_active_run};
use mlua::ffi;
use std::ffi::c_void;
use std::rc::Rc;

/// A larger block cannot be Lua's stack.
const MAX_LUA_STACK_BYTES: usize = 24 << 20;

fn on_threshold_exceeded(is_out_of_memory: bool) {
    with_active_run(|run| {
        if is_out_of_memory || Threshold::Fatal.is_exceeded(run.watchdog.limits.memory_bytes) {
            run.watchdog.report_fatal_error(StopReason::MemoryLimit);
        }
        run.schedule_hook();
    });
}

/// The allocator that `allocate_with_limit` wraps.
struct LuaAllocator {
    allocate: ffi::lua_Alloc,
    user_data: *mut c_void,
    limit_bytes: isize,
}

/// Lua calls no message handler after a failed allocation, so this function records the script's location.
unsafe extern "C" fn allocate_with_limit(
    user_data: *mut c_void,
    block: *mut c_void,
    old_size: usize,
    new_size: usize,
) -> *mut c_void {
    // SAFETY: `MemoryMeter` owns the `LuaAllocator` for as long as this function is installed.
    let inner = unsafe { &*user_data.cast::<LuaAllocator>() };
    // For a new block, `old_size` is a type tag.
    let current_size = if block.is_null() { 0 } else { old_size };
    let added_bytes = new_size.saturating_sub(current_size);
    let is_large = new_size > MAX_LUA_STACK_BYTES;
    let threshold = if is_large { Threshold::Interrupt } else { Threshold::FailAllocations };
    if added_bytes > 0
        && budget::get_allocated_bytes().saturating_add_unsigned(added_bytes) > threshold.to_bytes(inner.limit_bytes)
    {
        with_active_run(|run| {
            run.stop(StopReason::MemoryLimit);
            if is_large {
                run.record_location();
            }
        });
        return std::ptr::null_mut();
    }
    budget::add_estimate(new_size.cast_signed() - current_size.cast_signed());
    // SAFETY: the call is forwarded with its arguments unchanged.
    unsafe { (inner.allocate)(inner.user_data, block, old_size, new_size) }
}

/// Enforces the memory limit until it is dropped.
pub struct MemoryMeter<'a> {
    run: &'a ActiveRun,
    inner: Rc<LuaAllocator>,
}

impl<'a> MemoryMeter<'a> {
    pub fn start(run: &'a ActiveRun) -> Self {
        let limit_bytes = run.watchdog.limits.memory_bytes;
        let threshold_bytes = Threshold::Collect.to_bytes(limit_bytes);
        budget::start_metering(MemoryThreshold { bytes: threshold_bytes, on_exceeded: on_threshold_exceeded });
        let mut user_data = std::ptr::null_mut();
        // SAFETY: the new allocator wraps the old one, so each can free the other's blocks.
        unsafe {
            let allocate = ffi::lua_getallocf(run.state, &mut user_data);
            let inner = Rc::new(LuaAllocator { allocate, user_data, limit_bytes });
            ffi::lua_setallocf(run.state, allocate_with_limit, Rc::as_ptr(&inner).cast_mut().cast());
            Self { run, inner }
        }
    }
}

impl Drop for MemoryMeter<'_> {
    fn drop(&mut self) {
        budget::stop_metering();
        // SAFETY: see `start`.
        unsafe { ffi::lua_setallocf(self.run.state, self.inner.allocate, self.inner.user_data) }
    }
}

//! Reads the call stack of a Lua state.

use mlua::ffi;
use std::ffi::{CStr, c_int};

/// The number of stack levels that are read from the top of a deep stack.
const MAX_INNER_LEVELS: c_int = 200;
/// The number of stack levels that are read from the bottom of a deep stack.
const MAX_OUTER_LEVELS: c_int = 30;
/// Lua's stack has at most a million slots, so a stack level fits in this many bits.
const LEVEL_BITS: u32 = 20;
/// The chunk name of the Lua files in src/lua/, which build.rs assigns.
pub const PRELUDE_CHUNK: &str = "prelude";

/// Returns whether the chunk `name` belongs to the library. Traces omit its lines, which would hide the author's.
pub fn is_library_chunk(name: &str) -> bool {
    name == PRELUDE_CHUNK
        || name.contains("scripts/rmg/")
        || name.contains('\\') && is_library_chunk(&name.replace('\\', "/"))
}

/// An active call of a Lua function.
pub struct Frame {
    pub file: String,
    pub line: usize,
}

/// Returns the frames of Lua functions, innermost first. It allocates nothing on Lua's heap, so it also works at the
/// memory limit.
///
/// # Safety
/// `state` is alive, belongs to this thread, and is not reallocating its stack.
pub unsafe fn read_frames(state: *mut ffi::lua_State) -> Vec<Frame> {
    // Returns `None` past the bottom of the stack, and `Some(None)` for a C function.
    // SAFETY: all zeros is a valid `lua_Debug`, and `lua_getinfo` stores a C string in `source`.
    let read_level = |level| unsafe {
        let mut record: ffi::lua_Debug = std::mem::zeroed();
        (ffi::lua_getstack(state, level, &mut record) != 0).then(|| {
            ffi::lua_getinfo(state, c"Sl".as_ptr(), &mut record);
            let file = CStr::from_ptr(record.source).to_string_lossy().strip_prefix('@')?.to_owned();
            Some(Frame { file, line: record.currentline.try_into().ok()? })
        })
    };
    let mut frames: Vec<Option<Frame>> = (0..MAX_INNER_LEVELS).map_while(read_level).collect();
    if frames.len() == MAX_INNER_LEVELS as usize {
        // If the recursion is in the library, the script's line is near the bottom, which a binary search finds.
        let mut last_level = 0;
        for bit in (0..LEVEL_BITS).rev() {
            if read_level(last_level | 1 << bit).is_some() {
                last_level |= 1 << bit;
            }
        }
        frames.extend((MAX_INNER_LEVELS.max(last_level - MAX_OUTER_LEVELS)..=last_level).map_while(read_level));
    }
    frames.into_iter().flatten().collect()
}

//! A program that build.rs compiles and runs: `compile_lua PATH...` replaces the Lua source in each file with its
//! bytecode. It is separate because build.rs cannot link the Lua that it builds.

use std::error::Error;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::{fs, ptr, slice};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type State = *mut c_void;
type Writer = unsafe extern "C" fn(State, *const u8, usize, *mut c_void) -> c_int;

const LUA_OK: c_int = 0;
const STACK_TOP: c_int = -1;
const KEEP_DEBUG_INFO: c_int = 0;

unsafe extern "C" {
    fn luaL_newstate() -> State;
    fn luaL_loadbufferx(state: State, text: *const u8, size: usize, name: *const c_char, mode: *const c_char) -> c_int;
    fn lua_dump(state: State, writer: Writer, user_data: *mut c_void, strip: c_int) -> c_int;
    fn lua_tolstring(state: State, index: c_int, size: *mut usize) -> *const c_char;
    fn lua_close(state: State);
}

/// Lua does not fold a constant expression whose value is NaN. Powers are therefore computed at run time, by the same
/// function as in every other script.
#[unsafe(no_mangle)]
extern "C" fn rmg_lua_pow(_base: f64, _exponent: f64) -> f64 {
    f64::NAN
}

unsafe extern "C" fn append_bytes(_: State, bytes: *const u8, size: usize, bytecode: *mut c_void) -> c_int {
    // SAFETY: Lua passes `size` readable bytes, and `compile_chunk` passes the vector.
    unsafe { (*bytecode.cast::<Vec<u8>>()).extend_from_slice(slice::from_raw_parts(bytes, size)) };
    LUA_OK
}

fn compile_chunk(text: &[u8], chunk_name: &CStr) -> std::result::Result<Vec<u8>, String> {
    let mut bytecode = Vec::new();
    // SAFETY: none of these functions raises a Lua error, and a failed load leaves a string on the stack.
    unsafe {
        let state = luaL_newstate();
        assert!(!state.is_null(), "cannot create a Lua state");
        let result = if luaL_loadbufferx(state, text.as_ptr(), text.len(), chunk_name.as_ptr(), c"t".as_ptr()) == LUA_OK
        {
            lua_dump(state, append_bytes, (&raw mut bytecode).cast(), KEEP_DEBUG_INFO);
            Ok(bytecode)
        } else {
            Err(CStr::from_ptr(lua_tolstring(state, STACK_TOP, ptr::null_mut())).to_string_lossy().into_owned())
        };
        lua_close(state);
        result
    }
}

fn main() -> Result<()> {
    for path in std::env::args().skip(1) {
        // `src/lua/sandbox/bytecode.rs` inserts the names of the other chunks when it loads them.
        let chunk_name = if path.starts_with("src/") { c"@prelude" } else { c"" };
        let bytecode = compile_chunk(&fs::read(&path)?, chunk_name).map_err(|error| format!("{path}: {error}"))?;
        fs::write(&path, bytecode)?;
    }
    Ok(())
}

//! Loads the bytecode that build.rs compiles, under any chunk name.

use mlua::Lua;
use mlua::chunk::{Chunk, ChunkMode};

/// The offset of the chunk name in Lua 5.4's bytecode. The empty name takes one byte there.
const NAME_OFFSET: usize = 32;
/// A length has seven bits in each byte, from the most significant. This bit marks its last byte.
const LAST_LENGTH_BYTE: u8 = 0x80;

/// Returns the chunk of `bytecode`, which was compiled with an empty name, as if it had been compiled as `chunk_name`.
pub fn load_bytecode(lua: &Lua, bytecode: &[u8], chunk_name: &str) -> Chunk<'static> {
    let length = chunk_name.len() + 1;
    let mut length_bytes =
        Vec::from_iter((0..=length.ilog2() / 7).rev().map(|index| (length >> (7 * index) & 0x7f) as u8));
    *length_bytes.last_mut().expect("the range is not empty") |= LAST_LENGTH_BYTE;
    let parts = [&bytecode[..NAME_OFFSET], &length_bytes, chunk_name.as_bytes(), &bytecode[NAME_OFFSET + 1..]];
    lua.load(parts.concat()).set_mode(ChunkMode::Binary)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_functions_have_the_chunk_name_at_any_length() {
        let lua = Lua::new();
        let bytecode = lua.load("return function() end").set_name("").into_function().unwrap().dump(false);
        for length in [1, 40, 126, 127, 128, 16_383, 20_000] {
            let name = "@".repeat(length);
            let function: mlua::Function = load_bytecode(&lua, &bytecode, &name).call(()).unwrap();
            assert_eq!(function.info().source, Some(name));
        }
    }
}

//! Builds Lua 5.4 with build/lua_config.h, and compiles the built-in scripts and data files to bytecode. Parsing them
//! at run time would take a fifth of a small map's generation time.

#[path = "build/built_in_files.rs"]
mod built_in_files;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const LUA_LIBRARY: &str = "lua5.4";
const LUA_CONFIG_HEADER: &str = "build/lua_config.h";
const COMPILER_SOURCE: &str = "build/compile_lua.rs";
const PRELUDE_DIRECTORY: &str = "src/lua/prelude";
const SCRIPT_DIRECTORIES: [&str; 4] = ["templates", "scripts", "stamps", PRELUDE_DIRECTORY];

fn main() -> Result<()> {
    let output_directory = PathBuf::from(env::var("OUT_DIR")?);
    let compiler = output_directory.join(format!("compile_lua{}", env::consts::EXE_SUFFIX));
    let library_directory = output_directory.join("target/lib");

    // This script reruns after every change to a Lua file, which must not rebuild Lua itself.
    let fingerprint_path = output_directory.join("fingerprint");
    let fingerprint = compute_fingerprint()?;
    if !fs::read_to_string(&fingerprint_path).is_ok_and(|previous| previous == fingerprint) {
        fs::write(&fingerprint_path, "")?;
        build_lua_and_compiler(&output_directory, &compiler)?;
        fs::write(&fingerprint_path, fingerprint)?;
    }
    println!("cargo::rustc-link-search=native={}", library_directory.display());
    // mlua follows this crate on the linker's command line, so a linker would drop the objects that only mlua uses.
    println!("cargo::rustc-link-lib=static:+whole-archive={LUA_LIBRARY}");

    embed_files(&output_directory, &compiler)
}

/// Writes the list `built_in_files.rs` and the bytecode in `compiled` under `output_directory`.
fn embed_files(output_directory: &Path, compiler: &Path) -> Result<()> {
    let mut paths = Vec::new();
    for directory in SCRIPT_DIRECTORIES {
        println!("cargo::rerun-if-changed={directory}");
        built_in_files::collect_paths(directory, &mut paths)?;
    }
    paths.sort();
    let bytecode_directory = output_directory.join("compiled");
    fs::create_dir_all(&bytecode_directory)?;
    let mut command = Command::new(compiler);
    let mut list = String::new();
    for path in &paths {
        let text = fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?.replace("\r\n", "\n");
        let lua_text = built_in_files::translate_to_lua(path, &text)?;
        if let Some(lua_text) = &lua_text {
            let target = bytecode_directory.join(path);
            fs::create_dir_all(target.parent().unwrap_or(&bytecode_directory))?;
            fs::write(target, lua_text)?;
            command.arg(path);
        }
        if !path.starts_with(PRELUDE_DIRECTORY) {
            built_in_files::append_entry(&mut list, path, &text, lua_text.is_some())?;
        }
    }
    fs::write(output_directory.join("built_in_files.rs"), format!("[\n{list}]"))?;
    run_command(command.current_dir(bytecode_directory))
}

/// Returns the inputs of `build_lua_and_compiler` that can change while `OUT_DIR` stays the same.
fn compute_fingerprint() -> Result<String> {
    let mut fingerprint = String::new();
    for path in ["build.rs", LUA_CONFIG_HEADER, COMPILER_SOURCE] {
        println!("cargo::rerun-if-changed={path}");
        fingerprint += &fs::read_to_string(path)?;
    }
    for variable in ["CC", "CFLAGS"] {
        println!("cargo::rerun-if-env-changed={variable}");
        fingerprint += &format!("{variable}={:?}\n", env::var_os(variable));
    }
    Ok(fingerprint)
}

/// Builds Lua into `target/lib` under `output_directory`, and the bytecode compiler for the host as `compiler`.
fn build_lua_and_compiler(output_directory: &Path, compiler: &Path) -> Result<()> {
    // lua-src has no method for compiler flags. The include path is relative, because `CFLAGS` is split at spaces.
    let flags = format!("{} -Ibuild -DLUA_USER_H=<lua_config.h>", env::var("CFLAGS").unwrap_or_default());
    // SAFETY: this process has only one thread.
    unsafe { env::set_var("CFLAGS", flags) };

    let mut lua = lua_src::Build::new().out_dir(output_directory.join("target")).try_build(lua_src::Lua54)?;
    let host = env::var("HOST")?;
    if host != env::var("TARGET")? {
        let host_directory = output_directory.join("host");
        lua = lua_src::Build::new().out_dir(host_directory).target(&host).opt_level("0").try_build(lua_src::Lua54)?;
    }
    run_command(
        Command::new(env::var("RUSTC")?)
            .args([COMPILER_SOURCE, "--edition=2024", &format!("-lstatic={LUA_LIBRARY}"), "-L"])
            .arg(lua.lib_dir())
            .arg("-o")
            .arg(compiler),
    )
}

fn run_command(command: &mut Command) -> Result<()> {
    let status = command.status().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed with {status}").into()) }
}

//! The threads on which scripts run. Their stack size and locale do not depend on the caller's.

use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::platform::ThreadLocaleGuard;
use std::cell::Cell;
use std::io;
use std::thread::{self, Scope, ScopedJoinHandle};

/// Sufficient for the deepest recursion that Lua allows, in an unoptimized build too.
const STACK_BYTES: usize = 8 << 20;

thread_local! {
    /// Whether this is a generation thread on which no script is running.
    static IS_RESERVED: Cell<bool> = const { Cell::new(false) };
}

fn build_start_error(error: io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot start a generation thread: {error}")).with_kind(ErrorKind::Io)
}

/// Starts a generation thread that runs `body`.
pub(super) fn spawn_generation_thread<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    body: impl FnOnce() -> Result<T> + Send + 'scope,
) -> Result<ScopedJoinHandle<'scope, Result<T>>> {
    let run_in_c_locale = || {
        let _locale = ThreadLocaleGuard::acquire().map_err(build_start_error)?;
        body()
    };
    let builder = thread::Builder::new().name("rmg-generation".into()).stack_size(STACK_BYTES);
    builder.spawn_scoped(scope, run_in_c_locale).map_err(build_start_error)
}

/// Returns the result of `thread`, or resumes its panic.
pub(super) fn join_thread<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload))
}

/// Runs `body` on a generation thread, and returns its result. The thread is a new one, unless this one is reserved.
pub(super) fn run_on_generation_thread<T: Send>(body: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if !IS_RESERVED.replace(false) {
        return thread::scope(|scope| join_thread(spawn_generation_thread(scope, body)?));
    }
    let result = body();
    IS_RESERVED.set(true);
    result
}

/// Runs `body` on a generation thread, on which the runs that `body` starts execute too.
#[cfg(feature = "cli")]
pub fn run_with_reserved_thread<T: Send>(body: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    run_on_generation_thread(|| {
        IS_RESERVED.set(true);
        body()
    })
}

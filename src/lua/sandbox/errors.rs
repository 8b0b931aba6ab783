//! Converts between mlua's errors and diagnostics.

use crate::diagnostic::{Diagnostic, ErrorKind};
use mlua::Error;

/// Fragments of the Lua interpreter's messages, each with the hint to add. The interpreter has no error codes.
const HINTS: [(&str, &str); 3] = [
    ("has no integer representation", "round it with `math.floor`, or divide with `//`"),
    ("attempt to index a nil value", "the value before the dot or bracket is nil; check where it was set"),
    ("expected (to close", "a bracket or an `end` is missing"),
];

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::external(diagnostic)
    }
}

/// Returns the root cause of `error` as a diagnostic.
pub fn to_diagnostic(error: &Error) -> Diagnostic {
    match error {
        Error::CallbackError { cause, .. } | Error::WithContext { cause, .. } | Error::BadArgument { cause, .. } => {
            to_diagnostic(cause)
        }
        Error::ExternalError(cause) => {
            cause.downcast_ref().cloned().unwrap_or_else(|| Diagnostic::new(cause.to_string()))
        }
        Error::RuntimeError(message) | Error::SyntaxError { message, .. } => {
            parse_lua_message(message.split("\nstack traceback:").next().unwrap_or(message))
        }
        Error::StackError => parse_lua_message("stack overflow"),
        Error::MemoryError(message) => Diagnostic::new(message).with_kind(ErrorKind::MemoryLimit),
        Error::DeserializeError(message) => Diagnostic::new(message),
        Error::FromLuaConversionError { from, to, .. } if to.starts_with("Vec<") => {
            Diagnostic::new(format!("expected a list, not {from}"))
                .with_hint("enclose the value in `{ }` in Lua, or in `[ ]` in TOML")
        }
        Error::FromLuaConversionError { from, to, .. } => {
            Diagnostic::new(format!("expected {}, not {from}", to.to_lowercase()))
        }
        _ => Diagnostic::new(error.to_string()),
    }
}

/// Returns the diagnostic for a string that the Lua interpreter or a script raised, with its kind and hint.
pub fn parse_lua_message(message: &str) -> Diagnostic {
    let diagnostic = Diagnostic::new(message);
    if is_stack_overflow(message) {
        return diagnostic.with_kind(ErrorKind::StackOverflow).with_hint("look for unbounded recursion");
    }
    let hint = HINTS.into_iter().find(|(fragment, _)| message.contains(fragment)).map(|(_, hint)| hint.into());
    Diagnostic { kind: ErrorKind::Script, hint, ..diagnostic }
}

/// Returns whether `message` is the interpreter's, for its own stack, the C stack or the stack of a message handler.
fn is_stack_overflow(message: &str) -> bool {
    let text = message.rsplit(": ").next().unwrap_or(message);
    matches!(text, "stack overflow" | "C stack overflow" | "error in error handling")
        || text.starts_with("stack overflow (")
}

//! Converts stack frames and the positions in Lua's messages to source locations.

use super::frames::{Frame, PRELUDE_CHUNK, is_library_chunk, read_frames};
use super::watchdog;
use crate::diagnostic::{Diagnostic, SourceLocation};
use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

pub const MAX_TRACE_LENGTH: usize = 5;

/// Returns the frames of the script that is running on this thread, innermost first.
pub fn capture_stack() -> Vec<Frame> {
    // SAFETY: the callers are native functions that Lua has called, so the stack is not being reallocated.
    watchdog::with_active_run(|run| unsafe { read_frames(run.state) }).unwrap_or_default()
}

#[derive(Default)]
struct ChunkText {
    text: Cow<'static, str>,
    /// The byte offset of each line. Every declaration records its line, so scanning `text` for each would be slow.
    line_offsets: OnceCell<Vec<usize>>,
}

/// The source text of every loaded chunk, by chunk name.
pub struct Chunks(RefCell<BTreeMap<String, ChunkText>>);

impl Default for Chunks {
    fn default() -> Self {
        Self(RefCell::new(BTreeMap::from([(PRELUDE_CHUNK.into(), ChunkText::default())])))
    }
}

impl Chunks {
    pub fn insert(&self, name: String, text: Cow<'static, str>) {
        self.0.borrow_mut().insert(name, ChunkText { text, ..ChunkText::default() });
    }

    /// Returns the first chunk name that satisfies `predicate`.
    pub fn find_name(&self, predicate: impl Fn(&str) -> bool) -> Option<String> {
        self.0.borrow().keys().find(|name| predicate(name)).cloned()
    }

    /// Returns the locations of the innermost `frames` outside the library.
    pub fn create_trace(&self, frames: &[Frame]) -> Vec<SourceLocation> {
        let script_frames = frames.iter().filter(|frame| !is_library_chunk(&frame.file));
        script_frames.take(MAX_TRACE_LENGTH).map(|frame| self.get_location(&frame.file, frame.line)).collect()
    }

    /// Moves the `file:line: ` prefix that Lua adds to a message into the trace of `diagnostic`.
    pub fn move_position_to_trace(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        if let Some((position, message)) = split_position(&diagnostic.message)
            && let Some(file) = self.find_name(|name| matches_abbreviation(name, &position.file))
        {
            if !is_library_chunk(&file) || diagnostic.trace.is_empty() {
                diagnostic.trace.insert(0, self.get_location(&file, position.line));
            }
            diagnostic.message = message.to_owned();
        }
        diagnostic.trace.dedup();
        diagnostic
    }

    pub fn get_location(&self, file: &str, line: usize) -> SourceLocation {
        let chunks = self.0.borrow();
        let remaining_text = chunks.get(file).and_then(|ChunkText { text, line_offsets }| {
            let list_offsets =
                || std::iter::once(0).chain(text.match_indices('\n').map(|(index, _)| index + 1)).collect();
            text.get(*line_offsets.get_or_init(list_offsets).get(line.checked_sub(1)?)?..)
        });
        SourceLocation { line, ..SourceLocation::from_file_text(file, 1, remaining_text.unwrap_or_default()) }
    }
}

/// Splits `file:line: text` into the position and the text.
fn split_position(message: &str) -> Option<(Frame, &str)> {
    message.match_indices(": ").find_map(|(index, separator)| {
        let (file, line) = message[..index].rsplit_once(':')?;
        Some((Frame { file: file.into(), line: line.parse().ok()? }, &message[index + separator.len()..]))
    })
}

/// Lua abbreviates a long chunk name to `...` and its end.
fn matches_abbreviation(name: &str, abbreviation: &str) -> bool {
    name == abbreviation || abbreviation.strip_prefix("...").is_some_and(|suffix| name.ends_with(suffix))
}

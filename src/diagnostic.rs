//! The error type of rmg: a kind, a message, the source locations and a hint.

use serde::{Deserialize, Serialize};
use std::fmt;

/// The maximum number of characters of a source line that a diagnostic quotes.
const MAX_SOURCE_CHARACTERS: usize = 160;
/// The maximum number of valid names that a hint lists.
const MAX_LISTED_NAMES: usize = 24;
/// Names are compared by this many leading characters, because the edit distance takes quadratic time.
const MAX_COMPARED_CHARACTERS: usize = 80;
/// The similarity, from 0 to 1, below which a name is not suggested.
const MIN_SIMILARITY: f64 = 0.5;
/// The base similarity of two names of which one contains the other.
const SUBSTRING_SIMILARITY: f64 = 0.55;
/// The minimum length in bytes of a substring that counts as similar.
const MIN_SUBSTRING_LENGTH: usize = 3;

/// The result of an operation that fails with a [`Diagnostic`].
pub type Result<T> = std::result::Result<T, Diagnostic>;

/// The category of an error, for callers that must not depend on its message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// A request, a file or an argument of a Lua function is invalid.
    #[default]
    InvalidInput,
    /// A template, stage, parameter, tile or other name does not exist.
    UnknownName,
    /// The template or an exporter does not support this combination of size and parameters.
    RequestRefused,
    /// A script has a syntax error or a runtime error, or called `error`.
    Script,
    /// A script recursed too deeply.
    StackOverflow,
    /// A stage found no valid result. Another seed may succeed.
    AttemptFailed,
    /// The run exceeded its time limit, or a pattern search its step limit.
    TimeLimit,
    /// The run exceeded its memory limit.
    MemoryLimit,
    /// The run exceeded a limit on printed text, exports or stored records.
    OutputLimit,
    /// The caller cancelled the run.
    Cancelled,
    /// A file could not be read or written.
    Io,
    /// An existing file was kept, because replacing it would lose data.
    OverwriteRefused,
    /// The request refers to a result that a newer one has replaced.
    Outdated,
    /// rmg has a bug.
    Internal,
}

/// An error, with the information that its reader needs to correct it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Diagnostic {
    /// The category of the error.
    pub kind: ErrorKind,
    /// A one-line description. Its wording may change between releases.
    pub message: String,
    /// The script lines that led to the error, innermost first.
    pub trace: Vec<SourceLocation>,
    /// Additional lines of context.
    pub details: Vec<String>,
    /// The names of the two zones of the link that `map:partition` found no space for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<Box<[String; 2]>>,
    /// A suggested correction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

/// A line of a script or a data file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceLocation {
    /// The name of the file.
    pub file: String,
    /// The line number, counted from 1.
    pub line: usize,
    /// The text of the line, which may be truncated or empty.
    #[serde(default)]
    pub source: String,
}

impl SourceLocation {
    /// Returns the location of `line` in `file`, and quotes that line of `file_text`.
    pub(crate) fn from_file_text(file: &str, line: usize, file_text: &str) -> Self {
        let source = line.checked_sub(1).and_then(|index| file_text.lines().nth(index)).unwrap_or_default();
        Self { file: file.into(), line, source: source.trim().chars().take(MAX_SOURCE_CHARACTERS).collect() }
    }

    /// Like `from_file_text`, for the line that contains `byte_offset`.
    pub(crate) fn from_byte_offset(file: &str, byte_offset: usize, file_text: &str) -> Self {
        let line_index = file_text.bytes().take(byte_offset).filter(|&byte| byte == b'\n').count();
        Self::from_file_text(file, line_index + 1, file_text)
    }
}

impl Diagnostic {
    /// Creates an error of the kind [`ErrorKind::InvalidInput`].
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// Creates an error of the kind [`ErrorKind::AttemptFailed`].
    pub fn failed_attempt(message: impl Into<String>) -> Self {
        Self::new(message).with_kind(ErrorKind::AttemptFailed)
    }

    /// Creates the error for a `name` that is not in `valid_names`. The hint suggests the most similar name, or else
    /// lists them. `category` is a noun such as `tile`.
    pub fn unknown_name<'a>(category: &str, name: &str, valid_names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut valid_names: Vec<&str> = valid_names.into_iter().collect();
        valid_names.sort_unstable();
        let hint = match suggest_name(name, valid_names.iter().copied()) {
            Some(suggestion) => suggestion,
            None if valid_names.is_empty() => format!("there is no {category} to choose from"),
            None if valid_names.len() > MAX_LISTED_NAMES => {
                format!("choose from {}, ...", valid_names[..MAX_LISTED_NAMES].join(", "))
            }
            None => format!("choose from {}", valid_names.join(", ")),
        };
        Self::new(format!("unknown {category} `{name}`")).with_kind(ErrorKind::UnknownName).with_hint(hint)
    }

    /// Replaces the kind.
    pub fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Replaces the hint.
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Prefixes the message with `context`, the name of the item that it is about.
    pub(crate) fn with_context(self, context: &str) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    /// Appends a line of context.
    pub fn with_detail(mut self, detail: impl Into<String>) -> Self {
        self.details.push(detail.into());
        self
    }
}

/// Returns the hint "did you mean ...?" if one of `valid_names` is similar to `name`.
pub fn suggest_name<'a>(name: &str, valid_names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    find_similar_name(name, valid_names).map(|similar_name| format!("did you mean `{similar_name}`?"))
}

/// Returns the one of `valid_names` that is most similar to `name`, if any is similar.
pub fn find_similar_name<'a>(name: &str, valid_names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let input: String = name.to_lowercase().chars().take(MAX_COMPARED_CHARACTERS).collect();
    let scored_names = valid_names.into_iter().map(|candidate| (compute_similarity(&input, candidate), candidate));
    // Unlike `max_by`, `min_by` returns the first of equal elements.
    let (similarity, best_name) = scored_names.min_by(|(left, _), (right, _)| right.total_cmp(left))?;
    (similarity >= MIN_SIMILARITY).then_some(best_name)
}

/// Returns the similarity, from 0 to 1, of the lower-case `input` to `candidate`.
fn compute_similarity(input: &str, candidate: &str) -> f64 {
    let candidate: String = candidate.chars().take(MAX_COMPARED_CHARACTERS).flat_map(char::to_lowercase).collect();
    let similarity = strsim::normalized_damerau_levenshtein(input, &candidate);
    let is_substring = input.len().min(candidate.len()) >= MIN_SUBSTRING_LENGTH
        && (candidate.contains(input) || input.contains(&candidate));
    // A substring scores above `MIN_SIMILARITY`, but below a typical one-character typo.
    if is_substring { similarity.max(SUBSTRING_SIMILARITY + similarity / 4.0) } else { similarity }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        for (depth, SourceLocation { file, line, source }) in self.trace.iter().enumerate() {
            match depth {
                0 if source.is_empty() => write!(f, "\n  {file}:{line}")?,
                0 => write!(f, "\n  {file}:{line}: {source}")?,
                _ => write!(f, "\n  from {file}:{line}")?,
            }
        }
        for detail in &self.details {
            write!(f, "\n  {detail}")?;
        }
        if let Some(hint) = &self.hint {
            write!(f, "\n  hint: {hint}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Diagnostic {}

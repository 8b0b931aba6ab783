//! Zip archives whose bytes depend only on their contents.

use crate::diagnostic::{Diagnostic, Result};
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

/// A larger entry is compressed at the fastest level, which takes half the time.
const MAX_THOROUGH_BYTES: usize = 256 << 10;

/// Returns an archive of `entries`, each a path and its contents. The paths must be relative and use `/`.
pub fn write_zip(entries: &[(String, Vec<u8>)]) -> Result<Vec<u8>> {
    write_chunked_zip(&Vec::from_iter(entries.iter().map(|(path, bytes)| (path.as_str(), vec![bytes]))))
}

/// Like `write_zip`, but the contents of each entry are the concatenation of its chunks.
pub fn write_chunked_zip(entries: &[(&str, Vec<impl AsRef<[u8]>>)]) -> Result<Vec<u8>> {
    let is_invalid_path = |path: &str| {
        path.contains(['\\', ':']) || path.split('/').any(|component| ["", ".", ".."].contains(&component))
    };
    if let Some((path, _)) = entries.iter().find(|(path, _)| is_invalid_path(path)) {
        return Err(Diagnostic::new(format!(
            "{path:?} is not a valid path in an archive; expected a relative path with `/` and no `.` or `..`"
        )));
    }
    let write_entries = || -> zip::result::ZipResult<Vec<u8>> {
        // Some games ignore entries that have the format's earliest date.
        let date = DateTime::from_date_and_time(2020, 1, 1, 0, 0, 0).unwrap_or_default();
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for &(path, ref chunks) in entries {
            let byte_count: usize = chunks.iter().map(|chunk| chunk.as_ref().len()).sum();
            let options = options.compression_level(Some(if byte_count > MAX_THOROUGH_BYTES { 1 } else { 2 }));
            archive.start_file(path, options.last_modified_time(date).system(System::Unix))?;
            for chunk in chunks {
                crate::budget::check_interrupt();
                archive.write_all(chunk.as_ref())?;
            }
        }
        Ok(archive.finish()?.into_inner())
    };
    write_entries().map_err(|error| Diagnostic::new(format!("cannot write the archive: {error}")))
}

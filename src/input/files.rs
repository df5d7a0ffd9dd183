//! Which files a path stands for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// Whether `path` stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// `path` itself or, for a folder, the JSON files in and below it, sorted by name.
///
/// What cannot be searched is listed too, so that opening it reports the cause.
pub fn list(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_folder = !is_stdin(path) && path.is_dir();
    let walk = is_folder.then(|| WalkDir::new(path).follow_links(true).sort_by_file_name());
    let found = walk.into_iter().flatten().filter_map(|entry| match entry {
        Ok(entry) => {
            let wanted = entry.file_type().is_file() && is_json_name(entry.file_name());
            wanted.then(|| entry.into_path())
        }
        Err(error) if error.loop_ancestor().is_some() => None,
        Err(error) => {
            let path = error.path()?;
            (path.is_dir() || is_json_name(path.file_name()?)).then(|| path.to_owned())
        }
    });
    (!is_folder)
        .then(|| path.to_owned())
        .into_iter()
        .chain(found)
}

/// How many bytes reading `file` gives, unless it is a stream.
pub fn size(file: &Path) -> Option<u64> {
    match file.metadata() {
        _ if is_stdin(file) => None,
        Ok(metadata) => metadata.is_file().then_some(metadata.len()),
        Err(_) => Some(0),
    }
}

fn is_json_name(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    let compressed = [".gz", ".gzip", ".zst", ".zstd"].iter();
    let plain = compressed
        .filter_map(|suffix| name.strip_suffix(suffix))
        .next();
    let plain = plain.unwrap_or(&name);
    // macOS keeps a file's attributes beside it, under its name after `._`.
    !name.starts_with("._")
        && [".json", ".jsonl", ".ndjson"]
            .iter()
            .any(|end| plain.ends_with(end))
}

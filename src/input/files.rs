//! Which files a path stands for, and which of a folder's files are left unread.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use walkdir::WalkDir;

const JSON: &[&str] = &["json", "jsonl", "ndjson", "traj"];
const COMPRESSED: &[&str] = &["gz", "gzip", "zst", "zstd", "xz", "bz2", "bzip2"];
/// The archives and kinds of compression that are not read.
const PACKED: &[&str] = &[
    "zip", "tar", "tgz", "txz", "tbz", "tbz2", "tzst", "7z", "rar", "lz4", "lz", "lzma", "br",
    "sz", "z", "zipx",
];

/// Whether `path` stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The files that some paths stand for.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// The files to read, in order and each once. What cannot be searched is among them, so that
    /// opening it reports the cause.
    pub files: Vec<PathBuf>,
    /// The folder that relative paths start from. Empty for the current one.
    pub folder: PathBuf,
    /// How many files of the folders are not read.
    pub ignored: u64,
    /// Those of them that may hold records all the same, each with the reason.
    pub unread: Vec<(PathBuf, &'static str)>,
    /// The size of all the files to read, unless one is a stream.
    pub bytes: Option<u64>,
}

/// Makes the listing of `paths`. `go_on` is asked before each file, and its error ends the search.
pub fn list<E>(paths: &[PathBuf], mut go_on: impl FnMut() -> Result<(), E>) -> Result<Listing, E> {
    let mut search = Search::default();
    search.listing.bytes = Some(0);
    for path in paths {
        if is_stdin(path) || !path.is_dir() {
            search.add_named(path);
            continue;
        }
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            go_on()?;
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => search.add_found(entry.into_path()),
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => search.add_found(error.path().unwrap_or(path).to_owned()),
            }
        }
    }
    Ok(search.listing)
}

#[derive(Default)]
struct Search {
    listing: Listing,
    read: HashSet<Identity>,
    has_stdin: bool,
}

impl Search {
    fn add_named(&mut self, path: &Path) {
        if is_stdin(path) {
            // Two readers of standard input would each get parts of it.
            if !std::mem::replace(&mut self.has_stdin, true) {
                self.add_to_read(path.to_owned(), None);
            }
            return;
        }
        match path.metadata() {
            Ok(metadata) if metadata.is_file() => self.add_file(path.to_owned(), &metadata),
            Ok(_) => self.add_to_read(path.to_owned(), None),
            Err(_) => self.add_to_read(path.to_owned(), Some(0)),
        }
    }

    fn add_found(&mut self, path: PathBuf) {
        let name = path.file_name().unwrap_or_default();
        let has = |suffixes| has_suffix(name, suffixes);
        // macOS keeps a file's attributes beside it, under its name after `._`.
        let is_attributes = name.as_encoded_bytes().starts_with(b"._");
        let why_unread = match path.metadata() {
            _ if is_attributes => None,
            Err(_) if path.is_symlink() => Some("the link leads nowhere"),
            Err(_) => return self.add_to_read(path, Some(0)),
            Ok(metadata) if metadata.is_dir() => return self.add_to_read(path, Some(0)),
            // The `br` of `texts.br.json` is no compression.
            Ok(_) if has(PACKED) && !ends_with_json(&path) => {
                Some("it is an archive, or compressed in a way that is not read")
            }
            Ok(metadata) if has(JSON) && metadata.is_file() => {
                return self.add_file(path, &metadata);
            }
            Ok(_) if has(JSON) => Some("it is no regular file"),
            Ok(_) if has(COMPRESSED) => Some("it is compressed, and its name has no JSON suffix"),
            // Such as a lock file, which holds nothing that could go unread.
            Ok(metadata) if metadata.is_file() && metadata.len() == 0 => return,
            Ok(_) => None,
        };
        self.ignore(path, why_unread);
    }

    fn add_file(&mut self, path: PathBuf, metadata: &Metadata) {
        match metadata.len() {
            _ if !self.read.insert(identity(&path, metadata)) => {}
            0 => self.ignore(path, Some("it is empty")),
            bytes => self.add_to_read(path, Some(bytes)),
        }
    }

    fn add_to_read(&mut self, path: PathBuf, bytes: Option<u64>) {
        self.listing.files.push(path);
        self.listing.bytes = self.listing.bytes.zip(bytes).map(|(sum, more)| sum + more);
    }

    fn ignore(&mut self, path: PathBuf, why_unread: Option<&'static str>) {
        self.listing.ignored += 1;
        self.listing
            .unread
            .extend(why_unread.map(|why| (path, why)));
    }
}

/// Whether any suffix of `name` is one of `suffixes`, also with a mark after it, as in the
/// `log.jsonl-20261102` of a rotated log.
fn has_suffix(name: &OsStr, suffixes: &[&str]) -> bool {
    let parts = name.as_encoded_bytes().split(|&byte| byte == b'.').skip(1);
    let mut words = parts.filter_map(|part| part.split(|b| !b.is_ascii_alphanumeric()).next());
    words.any(|word| {
        suffixes
            .iter()
            .any(|s| word.eq_ignore_ascii_case(s.as_bytes()))
    })
}

fn ends_with_json(path: &Path) -> bool {
    let last = path.extension().unwrap_or_default();
    JSON.iter().any(|suffix| last.eq_ignore_ascii_case(suffix))
}

/// What two links to one file have in common.
#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = PathBuf;

#[cfg(unix)]
fn identity(_: &Path, metadata: &Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    (metadata.dev(), metadata.ino())
}

#[cfg(not(unix))]
fn identity(path: &Path, _: &Metadata) -> Identity {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

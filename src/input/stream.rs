//! A file as a stream of UTF-8.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::files::is_stdin;

/// Bytes to frame.
pub type Stream = Box<dyn Read + Send>;

/// How many bytes of a file have been read, as they are stored.
#[derive(Clone, Debug, Default)]
pub struct Meter(Arc<AtomicU64>);

impl Meter {
    /// The count so far.
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

struct Metered(Stream, Meter);

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        self.1.0.fetch_add(read as u64, Relaxed);
        Ok(read)
    }
}

/// Opens `path`, whatever its name: its first bytes tell gzip, zstd and UTF-16.
pub fn open(path: &Path, meter: Meter) -> io::Result<Stream> {
    let stored: Stream = if is_stdin(path) {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path)?)
    };
    let mut stored = BufReader::with_capacity(32 << 10, Metered(stored, meter));
    let mut magic = Vec::with_capacity(4);
    stored.by_ref().take(4).read_to_end(&mut magic)?;
    let whole = Cursor::new(magic.clone()).chain(stored);
    let text: Stream = match magic[..] {
        // A file that is cut off within its first bytes is still compressed.
        [0x1f] | [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(whole)),
        [0x28] | [0x28, 0xb5, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(zstd::Decoder::with_buffer(whole)?)
        }
        _ => Box::new(whole),
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(
        decoder.utf8_passthru(true).strip_bom(true).build(text),
    ))
}

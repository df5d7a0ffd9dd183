//! A file as a stream of UTF-8.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::GzDecoder;

use super::files::is_stdin;

/// The largest that `zstd --long` writes.
const MAX_ZSTD_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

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

/// The members of a gzip file. Tapes and block devices pad the last with zeros.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            match member.read(buffer)? {
                0 if !buffer.is_empty() => {
                    let has_more = skip_zeros(member.get_mut())?;
                    let ended = self.0.take().filter(|_| has_more);
                    self.0 = ended.map(|member| GzDecoder::new(member.into_inner()));
                }
                read => return Ok(read),
            }
        }
        Ok(0)
    }
}

/// Tells whether anything follows the zeros.
fn skip_zeros(stored: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = stored.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => stored.consume(zeros),
        }
    }
}

/// Why a stream that opens with `start` is not read, if it is an archive of files.
pub fn refuse_archive(start: &[u8]) -> io::Result<()> {
    let format = match start {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => "zip",
        [b'7', b'z', 0xbc, 0xaf, ..] => "7z",
        _ if matches!(start.get(257..265), Some(b"ustar\x0000" | b"ustar  \0")) => "tar",
        _ => return Ok(()),
    };
    let cause = format!("it is a {format} archive: unpack it, and name the folder instead");
    Err(io::Error::other(cause))
}

/// Opens `path` within `folder`, whatever its name: its first bytes tell compression and UTF-16.
pub fn open(folder: &Path, path: &Path, meter: Meter) -> io::Result<Stream> {
    let stored: Stream = if is_stdin(path) {
        Box::new(io::stdin())
    } else {
        // An empty path names no file, and joined to a folder it would name that folder.
        let is_empty = path.as_os_str().is_empty();
        Box::new(File::open(if is_empty {
            path.to_owned()
        } else {
            folder.join(path)
        })?)
    };
    let mut stored = BufReader::with_capacity(32 << 10, Metered(stored, meter));
    let mut magic = Vec::with_capacity(4);
    stored.by_ref().take(4).read_to_end(&mut magic)?;
    let whole = Cursor::new(magic.clone()).chain(stored);
    let text: Stream = match magic[..] {
        // A file that is cut off within its first bytes is still compressed.
        [0x1f] | [0x1f, 0x8b, ..] => Box::new(GzipMembers(Some(GzDecoder::new(whole)))),
        [0x28] | [0x28, 0xb5, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            let mut decoder = zstd::Decoder::with_buffer(whole)?;
            decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
            Box::new(decoder)
        }
        [0xfd, b'7', b'z', b'X'] => Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(whole)),
        [b'B', b'Z', b'h', b'1'..=b'9'] => Box::new(bzip2::bufread::MultiBzDecoder::new(whole)),
        _ => Box::new(whole),
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(
        decoder.utf8_passthru(true).strip_bom(true).build(text),
    ))
}

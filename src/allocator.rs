//! Keeping the system's allocator from giving back memory that will be needed again.

use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// glibc takes no notice of a block of 32 MiB or more.
const MAX_BYTES: usize = 31 << 20;

/// Prepares for many blocks of up to this many `bytes`, or for bursts of smaller ones.
///
/// glibc maps fresh pages for a block that is larger than any that it has seen freed, and keeps
/// only twice that much free memory, as mallopt(3) says. So one such block is freed here, or the
/// work would spend up to half its time on page faults.
#[inline]
pub fn expect(bytes: usize) {
    static LARGEST: AtomicUsize = AtomicUsize::new(64 << 10);
    let bytes = bytes.min(MAX_BYTES);
    if bytes > LARGEST.load(Relaxed) {
        LARGEST.store(bytes, Relaxed);
        let mut block = Vec::<u8>::new();
        // The margin is for the headers that the blocks will have.
        if block.try_reserve_exact(bytes + (4 << 10)).is_ok() {
            black_box(&block);
        }
    }
}

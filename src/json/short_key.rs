//! A key as a few words, which compare without a call.

/// The last 24 bytes of a key, padded with zeros.
#[derive(Clone, Copy)]
pub struct ShortKey([u64; 3]);

impl ShortKey {
    /// The end of `key`.
    #[inline(always)]
    pub fn new(key: &str) -> Self {
        let key = key.as_bytes();
        let key = key.last_chunk::<24>().map_or(key, |end| end);
        let from = |start| first_word(key.get(start..).unwrap_or_default()).to_le();
        Self([from(0), from(8), from(16)])
    }

    /// Whether the two are the same.
    #[inline(always)]
    pub fn is(&self, Self([first, second, third]): Self) -> bool {
        self.0[0] == first && (self.0[1] ^ second) | (self.0[2] ^ third) == 0
    }

    /// A hash of so many `bits`.
    #[inline(always)]
    pub fn hash(&self, bits: u32) -> usize {
        let mixed = (self.0[0] ^ self.0[1].rotate_left(1)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> (u64::BITS - bits)) as usize
    }

    /// Its bytes, without the padding.
    pub fn bytes(&self) -> &[u8] {
        let padded: &[u8] = bytemuck::cast_slice(&self.0);
        let last = self.0.iter().rposition(|&word| word != 0).unwrap_or(0);
        let padding = u64::from_le(self.0[last]).leading_zeros() as usize / 8;
        &padded[..8 * (last + 1) - padding]
    }
}

/// The first eight bytes, padded with zeros. Loads that overlap are quicker than a copy.
#[inline(always)]
fn first_word(bytes: &[u8]) -> u64 {
    let at = |index: usize| u64::from(bytes[index]) << (8 * index);
    match (
        bytes.first_chunk(),
        bytes.first_chunk().zip(bytes.last_chunk()),
    ) {
        (Some(whole), _) => u64::from_le_bytes(*whole),
        (_, Some((low, high))) => {
            let [low, high] = [low, high].map(|half| u64::from(u32::from_le_bytes(*half)));
            low | high << (8 * (bytes.len() - 4))
        }
        _ if bytes.is_empty() => 0,
        _ => at(0) | at(bytes.len() / 2) | at(bytes.len() - 1),
    }
}

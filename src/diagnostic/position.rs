//! Lines and columns.

/// Where something starts in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// From 1.
    pub line: u64,
    /// From 1, in bytes.
    pub column: u64,
    /// Whether an earlier record starts on the same line, so that the line alone does not tell.
    pub shares_line: bool,
}

impl Position {
    /// The start of a file.
    pub const START: Self = Self {
        line: 1,
        column: 1,
        shares_line: false,
    };

    /// The column, if it takes that to tell the record.
    pub fn telling_column(self) -> Option<u64> {
        self.shares_line.then_some(self.column)
    }

    /// The place of a record that starts here. Later ones on this line share it.
    pub fn claim(&mut self) -> Self {
        let position = *self;
        self.shares_line = true;
        position
    }

    /// Moves on over `bytes`.
    pub fn pass(&mut self, bytes: &[u8]) {
        match memchr::memrchr(b'\n', bytes) {
            Some(last) => {
                *self = Self {
                    line: self.line + memchr::memchr_iter(b'\n', bytes).count() as u64,
                    column: (bytes.len() - last) as u64,
                    shares_line: false,
                };
            }
            None => self.column += bytes.len() as u64,
        }
    }
}

//! What the checks report to.

use std::fmt::{Display, Write};

use super::{Code, Fault};

/// Takes the faults of one record, and passes each on at once so that none pile up.
pub struct Diagnostics<'s> {
    pass_on: &'s mut dyn FnMut(Fault),
    /// The path of the part that is being checked.
    part: String,
    is_unchecked: bool,
    unconfirmed: u64,
}

impl<'s> Diagnostics<'s> {
    /// A sink that gives each fault to `pass_on`.
    pub fn new(pass_on: &'s mut dyn FnMut(Fault)) -> Self {
        Self {
            pass_on,
            part: String::new(),
            is_unchecked: false,
            unconfirmed: 0,
        }
    }

    /// Reports a fault at `path`, within the part that is being checked.
    #[cold]
    pub fn report(&mut self, code: Code, path: impl Display, message: impl Display) {
        self.add(Fault::new(code, path, message));
    }

    /// Reports a fault that was met while the part was read.
    #[cold]
    pub fn add(&mut self, mut fault: Fault) {
        fault.path.insert_str(0, &self.part);
        self.is_unchecked |= fault.code.leaves_unchecked();
        (self.pass_on)(fault);
    }

    /// Counts an id or a claim that nothing in the record supports, but that may rest on something
    /// which the record does not hold. It is neither a fault nor known to be right.
    pub fn count_unconfirmed(&mut self) {
        self.unconfirmed += 1;
    }

    /// How often [`Diagnostics::count_unconfirmed`] was called.
    pub fn unconfirmed(&self) -> u64 {
        self.unconfirmed
    }

    /// Runs `check` on the part at `path`, from which its own paths start.
    pub fn within<T>(&mut self, path: impl Display, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.part.len();
        write!(self.part, "{path}").expect("a string takes any text");
        let checked = check(self);
        self.part.truncate(outer);
        checked
    }

    /// Whether any part of the record went unchecked.
    pub fn is_unchecked(&self) -> bool {
        self.is_unchecked
    }
}

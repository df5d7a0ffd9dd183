//! On which line the value at a JSON pointer stands.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{Kind, Reader};
use crate::diagnostic::Result;

/// Finds any number of values in one JSON text, in time that grows with the text and their number.
pub struct LineFinder<'j> {
    json: &'j str,
    /// The large arrays and objects that were searched, by their offsets.
    searched: HashMap<usize, Children<'j>>,
}

/// The offset of a value, and the number of LFs before it.
#[derive(Clone, Copy, Default)]
struct Spot {
    offset: usize,
    line: u64,
}

#[derive(Default)]
struct Children<'j> {
    items: Vec<Spot>,
    members: HashMap<Cow<'j, str>, Spot>,
}

impl<'j> LineFinder<'j> {
    /// Below this size, searching a value again costs less than remembering it.
    const REMEMBERED_BYTES: usize = 2048;

    /// A finder for the valid JSON in `json`.
    pub fn new(json: &'j str) -> Self {
        let searched = HashMap::default();
        Self { json, searched }
    }

    /// How many LFs come before the value at `path`, or before as much of the path as there is.
    pub fn line_of(&mut self, path: &str) -> u64 {
        let mut spot = Spot::default();
        for step in path.split('/').skip(1) {
            match self.child(spot, &step.replace("~1", "/").replace("~0", "~")) {
                Some(child) => spot = child,
                None => break,
            }
        }
        spot.line
    }

    fn child(&mut self, parent: Spot, step: &str) -> Option<Spot> {
        if let Some(children) = self.searched.get(&parent.offset) {
            return children.get(step);
        }
        let (children, bytes) = Children::read(self.json, parent).ok()?;
        let child = children.get(step);
        if bytes >= Self::REMEMBERED_BYTES {
            self.searched.insert(parent.offset, children);
        }
        child
    }
}

impl<'j> Children<'j> {
    /// Also gives the length of the parent.
    fn read(json: &'j str, parent: Spot) -> Result<(Self, usize)> {
        let (mut children, mut last) = (Self::default(), parent);
        let mut pass = |child: &mut Reader| -> Result<Spot> {
            let offset = parent.offset + child.offset();
            let between = &json.as_bytes()[last.offset..offset];
            let line = last.line + memchr::memchr_iter(b'\n', between).count() as u64;
            last = Spot { offset, line };
            child.skip().map(|()| last)
        };
        let mut reader = Reader::new(&json[parent.offset..]);
        match reader.peek()? {
            Kind::Array => reader.array(|item| pass(item).map(|spot| children.items.push(spot)))?,
            Kind::Object => reader.object(|value, key| {
                children.members.insert(key.clone(), pass(value)?);
                Ok(())
            })?,
            _ => {}
        }
        Ok((children, reader.offset()))
    }

    fn get(&self, step: &str) -> Option<Spot> {
        let item = || self.items.get(step.parse::<usize>().ok()?);
        self.members.get(step).or_else(item).copied()
    }
}

//! Where something stands in a conversation.

use std::fmt::{self, Display};

/// A message, or a value within one. A later one is greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(u32);

/// One step down from `parent`: a key unless it is empty, and then an index if there is one.
struct Segment {
    parent: Place,
    key: &'static str,
    index: u32,
}

const NO_INDEX: u32 = u32::MAX;

/// The paths of a conversation's places, as a tree. The default place is its root.
#[derive(Default)]
pub(super) struct Places {
    segments: Vec<Segment>,
    current: Place,
    /// The last place that was handed out. Those after it are dropped as they are left.
    last_used: Place,
}

impl Places {
    pub fn reserve(&mut self, places: usize) {
        self.segments.reserve(places);
    }

    /// Goes down one step, and gives the place to come back to.
    #[inline]
    pub fn enter(&mut self, key: &'static str, index: Option<usize>) -> Place {
        let parent = self.current;
        let index = index.map_or(NO_INDEX, |index| index as u32);
        self.segments.push(Segment { parent, key, index });
        self.current = Place(self.segments.len() as u32);
        parent
    }

    #[inline]
    pub fn leave(&mut self, parent: Place) {
        self.segments
            .truncate(self.last_used.max(parent).0 as usize);
        self.current = parent;
    }

    #[inline]
    pub fn here(&mut self) -> Place {
        self.last_used = self.last_used.max(self.current);
        self.current
    }

    pub fn parent(&self, place: Place) -> Place {
        self.segment(place).map_or(place, |segment| segment.parent)
    }

    /// The JSON pointer of `place`.
    pub fn pointer(&self, place: Place) -> impl Display {
        Pointer(self, place)
    }

    fn segment(&self, place: Place) -> Option<&Segment> {
        self.segments.get((place.0 as usize).checked_sub(1)?)
    }
}

struct Pointer<'p>(&'p Places, Place);

impl Display for Pointer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Segment { parent, key, index }) = self.0.segment(self.1) else {
            return Ok(());
        };
        Pointer(self.0, *parent).fmt(f)?;
        if !key.is_empty() {
            write!(f, "/{key}")?;
        }
        if *index != NO_INDEX {
            write!(f, "/{index}")?;
        }
        Ok(())
    }
}

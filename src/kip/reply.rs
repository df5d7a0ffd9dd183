//! A reply, looked at where it lies: the rules touch a few keys of what may be megabytes.

use crate::diagnostic::Result;
use crate::json::{Cursor, Kind};

/// A reply or a value within one. Each accessor gives `None` for a value of another type.
pub struct Reply<C: Cursor>(pub C::Kept);

impl<C: Cursor> Reply<C> {
    #[inline]
    pub(super) fn cursor(&self) -> C {
        C::open(&self.0)
    }

    #[inline]
    pub(super) fn is(&self, kind: Kind) -> Result<bool> {
        Ok(self.cursor().json_kind()? == Some(kind))
    }

    /// An object's members under `keys`, each unless it is null.
    #[inline]
    pub(super) fn members<const N: usize>(&self, keys: [&str; N]) -> Result<[Option<Self>; N]> {
        let mut members = [const { None }; N];
        if self.is(Kind::Object)? {
            self.cursor().object(|value, key| {
                match keys.iter().position(|&known| known == key) {
                    Some(at) => value
                        .optional(C::keep)
                        .map(|kept| members[at] = kept.map(Self)),
                    None => value.skip(),
                }
            })?;
        }
        Ok(members)
    }

    /// An object's member, unless that is null.
    #[inline(always)]
    pub(super) fn get(&self, key: &str) -> Result<Option<Self>> {
        Ok(self
            .cursor()
            .member(key, |value| value.optional(C::keep))?
            .map(Self))
    }

    /// Gives `visit` each item of an array, and says how many there are.
    #[inline]
    pub(super) fn items(&self, mut visit: impl FnMut(Self) -> Result<()>) -> Result<Option<usize>> {
        if !self.is(Kind::Array)? {
            return Ok(None);
        }
        let mut count = 0;
        self.cursor().array(|item| {
            count += 1;
            visit(Self(item.keep()?))
        })?;
        Ok(Some(count))
    }

    /// An array's item, if it has exactly one.
    #[inline]
    pub(super) fn only_item(&self) -> Result<Option<Self>> {
        let mut last = None;
        let count = self.items(|item| {
            last = Some(item);
            Ok(())
        })?;
        Ok(last.filter(|_| count == Some(1)))
    }

    /// Lends the text of a string to `read`.
    #[inline(always)]
    pub(super) fn text<T>(value: &Option<Self>, read: impl FnOnce(&str) -> T) -> Result<Option<T>> {
        value
            .as_ref()
            .map_or(Ok(None), |value| value.cursor().with_str(read))
    }
}

#[cfg(test)]
pub(super) mod testing {
    use super::Reply;
    use crate::json::Reader;

    pub fn json(text: &str) -> Reply<Reader<'static>> {
        Reply(&*text.to_owned().leak())
    }

    /// A successful response around `result`, with more members of its entry if wanted.
    pub fn reply(result: &str) -> Reply<Reader<'static>> {
        let entry = format!(r#"{{"status": "succeeded", "result": {result}}}"#);
        json(&format!(
            r#"{{"kip": "2.0", "status": "succeeded", "results": [{entry}]}}"#
        ))
    }
}

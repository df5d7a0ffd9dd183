//! Canonical JSON: the one spelling of a value, which is what the log hashes.
//!
//! It has no white space, its keys are sorted by their UTF-8 bytes, its strings have only the
//! escapes that JSON requires, and its numbers are integers of 64 bits.

use std::borrow::Cow;
use std::ops::Range;

use jiter::JsonWriter;

use super::crypto::Hash;
use super::strict::repeated;
use crate::diagnostic::{Code, Fault, Result};
use crate::json::{Kind, Reader};

/// A string of this length is not copied, or sorting would move it again at every level.
const LONG_STRING_BYTES: usize = 128;
/// Stands for a long string, whose index follows. Canonical JSON has no such byte.
const LONG_STRING: u8 = 0;

/// The hash of the canonical form of `json`.
pub fn content_hash(json: &str) -> Result<Hash> {
    CanonicalWriter::write(json).map(|written| Hash::of_pieces(written.pieces()))
}

/// The canonical form of `json`. There is none if a key is repeated or a number is no integer.
pub fn canonical_json(json: &str) -> Result<Vec<u8>> {
    CanonicalWriter::write(json).map(|written| written.pieces().flatten().copied().collect())
}

#[derive(Default)]
struct CanonicalWriter<'j> {
    /// All but the long strings.
    out: Vec<u8>,
    long_strings: Vec<&'j str>,
    /// The members of the open objects: each one's key, and where it stands in `out`.
    members: Vec<(Cow<'j, str>, Range<usize>)>,
    /// Holds an object's members while they are put back in order.
    unsorted: Vec<u8>,
}

impl<'j> CanonicalWriter<'j> {
    fn write(json: &'j str) -> Result<Self> {
        let (mut writer, mut reader) = (Self::default(), Reader::new(json));
        writer.value(&mut reader)?;
        reader.finish().map(|()| writer)
    }

    /// The canonical form, piece by piece.
    fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.out[..];
        std::iter::from_fn(move || {
            if let Some((index, after)) = rest
                .strip_prefix(&[LONG_STRING])
                .and_then(<[u8]>::split_first_chunk)
            {
                rest = after;
                return Some(self.long_strings[usize::from_ne_bytes(*index)].as_bytes());
            }
            let length = memchr::memchr(LONG_STRING, rest).unwrap_or(rest.len());
            rest.split_off(..length).filter(|piece| !piece.is_empty())
        })
    }

    fn value(&mut self, reader: &mut Reader<'j>) -> Result<()> {
        match reader.peek()? {
            Kind::Object => self.object(reader)?,
            Kind::Array => {
                self.out.push(b'[');
                reader.array(|item| self.value(item).map(|()| self.out.push(b',')))?;
                self.close(b']');
            }
            Kind::String => {
                let text = reader.text()?;
                match text.canonical_token() {
                    Some(token) if token.len() >= LONG_STRING_BYTES => {
                        self.out.push(LONG_STRING);
                        self.out.extend(self.long_strings.len().to_ne_bytes());
                        self.long_strings.push(token);
                    }
                    Some(token) => self.out.extend(token.as_bytes()),
                    None => self.string(&text.get()),
                }
            }
            Kind::Number => self.out.extend(integer(reader.number()?)?.as_bytes()),
            Kind::Null | Kind::Bool => self.out.extend(reader.raw()?.as_bytes()),
        }
        Ok(())
    }

    fn string(&mut self, text: &str) {
        let mut writer = JsonWriter::new(&mut self.out);
        writer.write_str(text).expect("out of memory");
        writer.finish();
    }

    fn object(&mut self, reader: &mut Reader<'j>) -> Result<()> {
        self.out.push(b'{');
        let first = self.members.len();
        reader.object(|value, key| {
            let start = self.out.len();
            self.string(key);
            self.out.push(b':');
            self.value(value)?;
            self.out.push(b',');
            self.members.push((key.clone(), start..self.out.len()));
            Ok(())
        })?;
        if !self.members[first..].is_sorted_by(|a, b| a.0 < b.0) {
            self.sort(first)?;
        }
        self.members.truncate(first);
        self.close(b'}');
        Ok(())
    }

    /// Rewrites the members from `first` on in the order of their keys.
    fn sort(&mut self, first: usize) -> Result<()> {
        let members = &mut self.members[first..];
        let start = members[0].1.start;
        members.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        if let Some([(key, _), _]) = members.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(repeated(key));
        }
        self.unsorted.clear();
        self.unsorted.extend(&self.out[start..]);
        self.out.truncate(start);
        for (_, span) in members {
            self.out
                .extend(&self.unsorted[span.start - start..span.end - start]);
        }
        Ok(())
    }

    /// Ends an array or object, in place of the comma after its last item.
    fn close(&mut self, bracket: u8) {
        self.out.pop_if(|last| *last == b',');
        self.out.push(bracket);
    }
}

fn integer(number: &str) -> Result<&str> {
    // The signer reads `-0` as a float.
    if number.parse::<u64>().is_ok() || number.parse::<i64>().is_ok_and(|value| value != 0) {
        return Ok(number);
    }
    let message = format_args!(
        "signed content has no numbers but 64-bit integers, so {number:.40} was not signed"
    );
    Err(Fault::new(Code::CONTENT_MISMATCH, "", message).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(json: &str) -> String {
        String::from_utf8(canonical_json(json).unwrap()).unwrap()
    }

    #[test]
    fn keys_are_sorted_by_their_decoded_bytes_at_every_depth() {
        let json = r#"{ "\ud83d\ude00": 1, "\uffff": [ {"b": {}, "\u0061": []} ], "\n": null }"#;
        let sorted = "{\"\\n\":null,\"\u{ffff}\":[{\"a\":[],\"b\":{}}],\"😀\":1}";
        assert_eq!(canonical(json), sorted);
    }

    #[test]
    fn strings_keep_only_the_escapes_that_json_requires() {
        let json = r#""\/\u00e9\u007f\u001F\u0008\u000c\u0022\\u""#;
        assert_eq!(canonical(json), "\"/é\u{7f}\\u001f\\b\\f\\\"\\\\u\"");
    }

    #[test]
    fn long_strings_move_with_their_keys() {
        let [a, b] = ["a", "b"].map(|letter| letter.repeat(LONG_STRING_BYTES));
        let json = format!(r#"{{"2": ["{b}", "{b}\u0000"], "1": "{a}"}}"#);
        let sorted = format!(r#"{{"1":"{a}","2":["{b}","{b}\u0000"]}}"#);
        assert_eq!(canonical(&json), sorted);
        assert_eq!(content_hash(&json), Ok(Hash::of(&[sorted.as_bytes()])));
    }

    #[test]
    fn only_integers_of_64_bits_have_a_canonical_form() {
        for number in ["0", "-9223372036854775808", "18446744073709551615"] {
            assert_eq!(canonical(number), number);
        }
        for number in [
            "-0",
            "3.0",
            "1e2",
            "-9223372036854775809",
            "18446744073709551616",
        ] {
            let fault = canonical_json(&format!("{{\"n\":[{number}]}}")).unwrap_err();
            assert_eq!((fault.code, &*fault.path), (Code::CONTENT_MISMATCH, "/n/0"));
        }
    }

    #[test]
    fn a_repeated_key_is_refused_however_it_is_spelled() {
        let fault = canonical_json(r#"[{"a": 1, "b": 2, "\u0061": 1}]"#).unwrap_err();
        assert_eq!((fault.code, &*fault.path), (Code::SCHEMA, "/0/a"));
    }
}

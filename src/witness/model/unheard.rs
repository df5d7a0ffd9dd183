//! Why a question got no answer.

use std::borrow::Cow;

use crate::diagnostic::{Fault, Result};
use crate::json::{self, Kind, Layout, Reader, Text, Writer};
use crate::schema::object::define;
use crate::schema::{Field, Load, Object, Raw, Save};

define! {
    /// What the API said of a refusal.
    ApiRefusal<'j> {
        category: Option<Text<'j>>,
        explanation: Option<Text<'j>>,
    }
}

impl Object for ApiRefusal<'_> {}

/// The one reason whose details have keys that we know.
pub(super) const API_REFUSAL: &str = "api_refusal";

/// The reasons that take no details.
pub(super) const BARE_REASONS: [&str; 7] = [
    "refusal",
    "max_tokens",
    "unreachable",
    "busy",
    "timed_out",
    "unparsed",
    "withdrawn",
];

/// Why a question got no answer. A reason from a later release is kept as it is.
#[derive(Clone, Debug)]
pub struct Unheard<'j> {
    /// The tag, such as `busy`.
    pub reason: Cow<'j, str>,
    /// What the tag holds, if it is an object's key.
    pub details: Option<Raw<'j>>,
}

impl<'j> Unheard<'j> {
    /// Refuses a known reason with the wrong details.
    pub fn new(reason: Cow<'j, str>, details: Option<Raw<'j>>) -> Result<Self> {
        let refuse = |cause| Err(Fault::schema(format_args!("the reason `{reason}` {cause}")));
        let checked = match (&*reason, details.map(Raw::json)) {
            ("other", Some(json)) => json::read(json, Reader::text).map(drop),
            (API_REFUSAL, Some(json)) => json::read(json, Field::<ApiRefusal>::load).map(drop),
            ("other" | API_REFUSAL, None) => return refuse("needs its details"),
            (bare, Some(_)) if BARE_REASONS.contains(&bare) => return refuse("takes no details"),
            _ => Ok(()),
        };
        checked.map_err(|fault| fault.under(&reason))?;
        Ok(Self { reason, details })
    }

    /// The category and explanation, if this is an `api_refusal` whose details are not redacted.
    pub fn refusal(&self) -> Option<[Option<Text<'j>>; 2]> {
        let details = self.details.filter(|_| self.reason == API_REFUSAL)?;
        let refusal = json::read(details.json(), ApiRefusal::load).ok()?;
        Some([refusal.category, refusal.explanation])
    }

    /// The JSON of the details of a `reason`, from a `detail` or else a refusal's `texts`.
    /// `as_read` has what those cannot tell: nulls, and a refusal's other keys and their order.
    pub fn details(
        reason: &str,
        detail: Option<Raw>,
        texts: [Option<Text>; 2],
        as_read: Option<Raw>,
    ) -> Result<Option<String>> {
        match detail {
            None if reason == API_REFUSAL => refusal_details(as_read, texts).map(Some),
            _ if texts.iter().any(Option::is_some) => Err(Fault::schema(
                "only `api_refusal` has a category and an explanation",
            )),
            _ => {
                let held_null = as_read.filter(|read| read.json() == "null");
                Ok(detail.or(held_null).map(|json| json.json().to_owned()))
            }
        }
    }
}

/// The keys of an `api_refusal`'s details that we know.
const REFUSAL_KEYS: [&str; 2] = ["category", "explanation"];

/// The details of an `api_refusal` with this category and explanation, in the order of
/// `as_read`, whose other keys and nulls are kept.
fn refusal_details(as_read: Option<Raw>, texts: [Option<Text>; 2]) -> Result<String> {
    let as_read = as_read.map(Raw::json).filter(|json| json.starts_with('{'));
    let mut unwritten = texts.map(Some);
    let (json, copied) = json::write(Layout::Compact, |out| {
        out.object(|out| {
            Reader::new(as_read.unwrap_or("{}")).object(|value, key| {
                let Some(known) = REFUSAL_KEYS.iter().position(|known| known == key) else {
                    return out.key(key).copy(value);
                };
                unwritten[known].take().flatten().save(out.key(key));
                value.skip()
            })?;
            for (key, text) in REFUSAL_KEYS.into_iter().zip(unwritten) {
                text.flatten()
                    .into_iter()
                    .for_each(|text| out.key(key).text(&text));
            }
            Ok(())
        })
    });
    copied.map(|()| json)
}

impl<'j> Load<'j> for Unheard<'j> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        const EXPECTED: &str = "a reason: a string, or an object with one key";
        match reader.peek()? {
            Kind::String => Self::new(reader.string()?, None),
            Kind::Object => {
                let mut tags = Vec::new();
                reader.object(|value, key| {
                    Raw::load(value).map(|raw| tags.push((key.clone(), raw)))
                })?;
                match <[_; 1]>::try_from(tags) {
                    Ok([(reason, details)]) => Self::new(reason, Some(details)),
                    Err(_) => Err(Fault::schema(format_args!("expected {EXPECTED}"))),
                }
            }
            _ => Err(reader.unexpected(EXPECTED)),
        }
    }
}

impl Save for Unheard<'_> {
    fn save(&self, out: &mut Writer) {
        match self.details {
            Some(details) => out.object(|out| details.save(out.key(&self.reason))),
            None => out.string(&self.reason),
        }
    }
}

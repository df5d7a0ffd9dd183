//! A revision: a JSON Patch that gives an entry's latest version, while its stored content stays.

use json_patch::jsonptr::Pointer;
use json_patch::{CopyOperation, MoveOperation, PatchOperation};
use serde_json::{Map, Value};

use super::canonical::content_hash;
use super::crypto::Hash;
use super::strict::{StrictObject, list};
use crate::diagnostic::{Fault, Result, quote};
use crate::json::{Kind, MAX_DEPTH, Reader};

/// How much the revisions of one entry may copy. Each `copy` can double the content.
const MAX_COPIED_BYTES: usize = 16 << 20;
/// What a value counts for besides its text, which is about what it takes in memory.
const VALUE_BYTES: usize = 128;

#[derive(Debug)]
pub struct Revision {
    patch: Vec<PatchOperation>,
    /// Each path that the patch removes as a duplicate, and the path of the value that it repeats.
    duplicates: Vec<[String; 2]>,
    pub resulting_data_hash: Hash,
}

impl Revision {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let mut object = StrictObject::read(reader)?;
        let patch = object.required("patch", list(operation))?;
        if patch.is_empty() {
            return Err(Fault::schema("the patch is empty").under("patch"));
        }
        let duplicates = match object.take("duplicates") {
            Some(json) => {
                read_duplicates(json, &patch).map_err(|fault| fault.under("duplicates"))?
            }
            None => Vec::new(),
        };
        let resulting_data_hash = object.required("resulting_data_hash", Hash::read)?;
        Ok(Self {
            patch,
            duplicates,
            resulting_data_hash,
        })
    }

    /// Whether the patch names the content's member `key`, anything in it, or the whole content.
    pub fn touches(&self, key: &str) -> bool {
        let paths = self
            .patch
            .iter()
            .flat_map(|step| source(step).into_iter().chain([step.path()]));
        paths
            .map(Pointer::first)
            .any(|first| first.is_none_or(|first| first.encoded() == key))
    }
}

fn operation(reader: &mut Reader) -> Result<PatchOperation> {
    if reader.peek()? != Kind::Object {
        return Err(reader.unexpected("an object"));
    }
    serde_json::from_value(tree(reader)?).map_err(|_| {
        Fault::schema("expected a JSON Patch operation, with a known `op` and all its members")
    })
}

fn read_duplicates(json: &str, patch: &[PatchOperation]) -> Result<Vec<[String; 2]>> {
    let removals = patch
        .iter()
        .filter(|step| matches!(step, PatchOperation::Remove(_)));
    let removed: foldhash::HashSet<&str> = removals.map(|step| step.path().as_str()).collect();
    let pair = |reader: &mut Reader| {
        let paths = list(|path| path.string().map(String::from))(reader)?;
        let pair =
            <[String; 2]>::try_from(paths).map_err(|_| Fault::schema("expected two paths"))?;
        match removed.contains(&*pair[0]) {
            true => Ok(pair),
            false => Err(Fault::schema("the patch does not remove this duplicate")),
        }
    };
    list(pair)(&mut Reader::new(json))
}

fn source(step: &PatchOperation) -> Option<&Pointer> {
    match step {
        PatchOperation::Copy(CopyOperation { from, .. })
        | PatchOperation::Move(MoveOperation { from, .. }) => Some(from),
        _ => None,
    }
}

/// Reads a value as deep as any record may be, which is one level more than `serde_json` reads.
fn tree(reader: &mut Reader) -> Result<Value> {
    Ok(match reader.peek()? {
        Kind::Object => {
            let mut members = Map::new();
            reader.object(|value, key| {
                tree(value).map(|value| drop(members.insert(key.to_string(), value)))
            })?;
            Value::Object(members)
        }
        Kind::Array => Value::Array(list(tree)(reader)?),
        Kind::String => Value::String(reader.string()?.into_owned()),
        _ => reader.raw()?.parse().map_err(Fault::schema)?,
    })
}

/// An entry's content while its revisions are applied to it. Errors are reasons, for people.
pub struct Replay {
    content: Value,
    /// How many more bytes may be copied.
    allowance: usize,
}

type Outcome<T> = std::result::Result<T, String>;

impl Replay {
    /// Starts from stored content that has a hash.
    pub fn new(json: &str) -> Result<Self> {
        let content = tree(&mut Reader::new(json))?;
        Ok(Self {
            content,
            allowance: MAX_COPIED_BYTES,
        })
    }

    pub fn apply(&mut self, revision: &Revision) -> Outcome<()> {
        for [path, same_as] in &revision.duplicates {
            let duplicate = self.find(path);
            if duplicate.is_none() || duplicate != self.find(same_as) {
                return Err(format!(
                    "{} is no duplicate of {}",
                    quote(path),
                    quote(same_as)
                ));
            }
        }
        for (index, step) in revision.patch.iter().enumerate() {
            self.check_step(step)?;
            json_patch::patch_unsafe(&mut self.content, std::slice::from_ref(step)).map_err(
                |error| {
                    let path = quote(step.path().as_str());
                    format!(
                        "operation {index} of its patch fails at {path}: {}",
                        error.kind
                    )
                },
            )?;
        }
        Ok(())
    }

    pub fn check_hash(&self, expected: Hash) -> Outcome<()> {
        match content_hash(&self.content.to_string()) == Ok(expected) {
            true => Ok(()),
            false => Err("the revised content does not have the hash that it promises".to_owned()),
        }
    }

    fn find(&self, path: &str) -> Option<&Value> {
        Pointer::parse(path).ok()?.resolve(&self.content).ok()
    }

    /// Refuses a step that the patch library allows and the log does not, such as one that would
    /// make the content too large or too deep.
    fn check_step(&mut self, step: &PatchOperation) -> Outcome<()> {
        let depth = step.path().count();
        let mut unlimited = usize::MAX;
        let (value, allowance) = match step {
            PatchOperation::Add(add) => (Some(&add.value), &mut unlimited),
            PatchOperation::Replace(replace) => (Some(&replace.value), &mut unlimited),
            PatchOperation::Move(step) if step.from.is_root() => {
                return Err("its patch moves the whole content".to_owned());
            }
            PatchOperation::Move(step) if step.from.count() >= depth => return Ok(()),
            // A move to a deeper place has to be measured, so it counts as a copy.
            _ => (
                source(step).and_then(|from| from.resolve(&self.content).ok()),
                &mut self.allowance,
            ),
        };
        value.map_or(Ok(()), |value| measure(value, depth, allowance))
    }
}

/// Takes the size of `value`, which is to stand within `depth` others, from `allowance`.
fn measure(value: &Value, depth: usize, allowance: &mut usize) -> Outcome<()> {
    let text = match value {
        Value::String(text) => text.len(),
        Value::Object(members) => members.keys().map(String::len).sum(),
        _ => 0,
    };
    *allowance = allowance
        .checked_sub(VALUE_BYTES + text)
        .ok_or_else(|| format!("the patches copy more than {} MiB", MAX_COPIED_BYTES >> 20))?;
    let inner = |value| measure(value, depth + 1, allowance);
    match value {
        Value::Array(_) | Value::Object(_) if depth >= MAX_DEPTH => Err(format!(
            "its patch nests the content more than {MAX_DEPTH} levels deep"
        )),
        Value::Array(items) => items.iter().try_for_each(inner),
        Value::Object(members) => members.values().try_for_each(inner),
        _ => Ok(()),
    }
}

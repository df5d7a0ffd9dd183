//! What a reply shows. A hit is not a record's existence, and existence is not belief.

use super::{Columns, Command, Failure, Find, Key, Page, Result, Value, first_integer, page};

/// The statuses of a belief, and whether each says that the proposition holds.
const VERDICTS: &[(&str, Option<bool>)] = &[
    ("accepted", Some(true)),
    ("rejected", Some(false)),
    ("contested", None),
    ("uncertain", None),
    ("insufficient", None),
];

/// A command whose reply can be observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// What resembles this text?
    Search,
    /// Does the memory hold this proposition true?
    Belief,
    /// Are there such records?
    Rows(Find),
}

impl Question {
    /// The question that `command` asks, or why its reply would answer none.
    pub fn of(command: Command) -> Result<Self> {
        match command {
            Command::Search => Ok(Self::Search),
            Command::Find(find) if !find.has_belief => Ok(Self::Rows(find)),
            Command::Find(find) if find.columns != Columns::Belief => Err(Failure::new(
                "a FIND with BELIEF must project the belief alone, bound at the top level, \
                 as in FIND(?b) WHERE { ?b BELIEF (id: :p) }",
            )),
            Command::Find(find) if find.continues => Err(Failure::new(
                "a FIND with BELIEF and a CURSOR gives only one of several beliefs",
            )),
            Command::Find(_) => Ok(Self::Belief),
            Command::List | Command::Describe => {
                Err(Failure::new("only a FIND or a SEARCH can be observed"))
            }
        }
    }

    /// The spelling that users see.
    pub fn name(self) -> &'static str {
        match self {
            Self::Search => "search",
            Self::Belief => "belief",
            Self::Rows(_) => "rows",
        }
    }
}

/// One page of a SEARCH.
#[derive(Clone, Debug, PartialEq)]
pub struct Search<V> {
    /// The array of hits, each with its element.
    pub hits: V,
    /// Its length.
    pub hit_count: usize,
    /// Whether no hit is left to fetch, if that is known.
    pub exhaustive: Option<bool>,
}

/// A memory's verdict on one proposition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Belief {
    /// One of the five statuses.
    pub status: &'static str,
    /// True if accepted, false if rejected, and otherwise unknown.
    pub holds: Option<bool>,
    /// The id of the policy that gave the verdict.
    pub policy: String,
}

/// What the reply to a [`Question`] shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Probe {
    /// Hits, rows, or the value of a lone COUNT.
    pub hit_count: u64,
    /// Whether no page is left to fetch, if that is known.
    pub complete: Option<bool>,
    /// Whether a matching record exists, if the reply settles that.
    pub raw_presence: Option<bool>,
    /// The verdict, when one was asked for.
    pub belief: Option<Belief>,
}

/// Reads the response to a SEARCH.
pub fn search<V: Value>(response: &V) -> Result<Search<V>> {
    let Page { result, cursor } = page(response)?;
    let shapeless = || Failure::new("a SEARCH result needs `hits` and `search_context`");
    let context = result.get(Key::SearchContext);
    context.filter(V::is_object).ok_or_else(shapeless)?;
    let hits = result.get(Key::Hits).ok_or_else(shapeless)?;
    let mut hit_count = 0;
    for hit in hits.items().ok_or_else(shapeless)? {
        if names_its_element(&hit) != Some(true) {
            return Err(Failure::new(format_args!(
                "a hit needs an `id` equal to its element's (/hits/{hit_count})"
            )));
        }
        hit_count += 1;
    }
    let no_flag = || Failure::new("`exhaustive` is not a boolean");
    let claim = result.get(Key::Exhaustive);
    let claim = claim.map(|flag| flag.boolean().ok_or_else(no_flag));
    let claim = claim.transpose()?;
    Ok(Search {
        hits,
        hit_count,
        // The engine claims true even on a page that has a cursor.
        exhaustive: if cursor.is_some() { Some(false) } else { claim },
    })
}

fn names_its_element(hit: &impl Value) -> Option<bool> {
    Some(
        hit.get(Key::Element)?
            .has(Key::Id, hit.get(Key::Id)?.text()?),
    )
}

/// Reads `response` as the answer to `question`, whatever else it may look like.
pub fn probe<V: Value>(question: Question, response: &V) -> Result<Probe> {
    match question {
        Question::Search => search(response).map(|search| Probe {
            hit_count: search.hit_count as u64,
            complete: search.exhaustive,
            ..Probe::default()
        }),
        Question::Belief => Ok(Probe {
            hit_count: 1,
            complete: Some(true),
            raw_presence: None,
            belief: Some(belief(page(response)?)?),
        }),
        Question::Rows(find) => rows(find, page(response)?),
    }
}

fn row_count(result: &impl Value) -> Result<usize> {
    let rows = result.items().map(|rows| rows.len());
    rows.ok_or_else(|| Failure::new("a FIND result must be an array"))
}

fn rows<V: Value>(find: Find, Page { result, cursor }: Page<V>) -> Result<Probe> {
    let mut hit_count = row_count(&result)? as u64;
    if find.columns == Columns::Count {
        hit_count = first_integer(result)
            .ok_or_else(|| Failure::new("a COUNT result must be one whole number"))?;
    }
    let saw_everything = cursor.is_none() && !find.continues && !find.has_search;
    let raw_presence = match hit_count {
        _ if find.columns == Columns::Aggregates => None,
        0 => saw_everything.then_some(false),
        _ => Some(true),
    };
    Ok(Probe {
        hit_count,
        complete: Some(cursor.is_none()),
        raw_presence,
        belief: None,
    })
}

fn belief<V: Value>(Page { result, cursor }: Page<V>) -> Result<Belief> {
    let rows = row_count(&result)?;
    let Some(row) = result.only_item().filter(|_| cursor.is_none()) else {
        let more = cursor.map_or("", |_| " and a cursor to more");
        return Err(Failure::new(format_args!(
            "a verdict needs exactly one belief, and the reply has {rows}{more}"
        )));
    };
    let verdict = VERDICTS.iter().find(|known| row.has(Key::Status, known.0));
    let &(status, holds) = verdict.ok_or_else(|| Failure::new("the belief has no known status"))?;
    if row.get(Key::SlotStatus).is_some() && !row.has(Key::SlotStatus, status) {
        return Err(Failure::new(format_args!(
            "the belief is {status}, but its slot has another status"
        )));
    }
    let policy = policy_id(&row).filter(|id| !id.is_empty());
    Ok(Belief {
        status,
        holds,
        policy: policy.ok_or_else(|| Failure::new("the belief names no policy"))?,
    })
}

fn policy_id(belief: &impl Value) -> Option<String> {
    let id = belief.get(Key::Basis)?.get(Key::Policy)?.get(Key::Id)?;
    id.text().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::super::classify;
    use super::super::value::testing::reply;
    use super::*;

    const ACCEPTED: &str = r#"[{"status": "accepted", "basis": {"policy": {"id": "p"}}}]"#;

    fn observe(command: &str, result: &str) -> Result<Probe> {
        probe(Question::of(classify(command)?)?, &reply(result))
    }

    #[test]
    fn the_command_decides_and_not_the_look_of_the_reply() {
        let asked = observe("FIND(?b) WHERE { ?b BELIEF (?p) }", ACCEPTED).unwrap();
        assert_eq!(asked.belief.unwrap().holds, Some(true));
        let unasked = observe("FIND(?c.attributes) WHERE { ?c {} }", ACCEPTED).unwrap();
        assert_eq!((unasked.belief, unasked.raw_presence), (None, Some(true)));
    }

    #[test]
    fn absence_needs_a_complete_and_exact_read() {
        let presence = |command, result| observe(command, result).unwrap().raw_presence;
        let plain = "FIND(?c) WHERE { ?c {} }";
        assert_eq!(presence(plain, "[]"), Some(false));
        assert_eq!(presence(plain, r#"[], "next_cursor": "c""#), None);
        assert_eq!(presence("FIND(?c) WHERE { ?c {} } CURSOR :c", "[]"), None);
        let searching = "FIND(?c) WHERE { ?c SEARCH CONCEPT :q LIMIT 1 }";
        assert_eq!(presence(searching, "[]"), None);
        assert_eq!(presence("FIND(MAX(?c.n)) WHERE { ?c {} }", "[null]"), None);
    }
}

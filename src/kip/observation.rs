//! What a reply shows. A hit is not a record's existence, and existence is not belief.

use super::{Columns, Command, Failure, Find, Page, Reply, Result, first_integer, page};
use crate::diagnostic;
use crate::json::{Cursor, Kind};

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
pub struct Search<C: Cursor> {
    /// The array of hits, each with its element.
    pub hits: Reply<C>,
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
pub fn search<C: Cursor>(response: &Reply<C>) -> Result<Search<C>> {
    let Page { result, cursor } = page(response)?;
    let shapeless = || Failure::new("a SEARCH result needs `hits` and `search_context`");
    let [Some(hits), Some(context), claim] =
        result.members(["hits", "search_context", "exhaustive"])?
    else {
        return Err(shapeless());
    };
    let (mut sound, mut is_broken) = (0, false);
    let count = hits.items(|hit| {
        is_broken = is_broken || !names_its_element(&hit)?;
        sound += usize::from(!is_broken);
        Ok(())
    })?;
    if count.is_none() || !context.is(Kind::Object)? {
        return Err(shapeless());
    }
    if is_broken {
        return Err(Failure::new(format_args!(
            "a hit needs an `id` equal to its element's (/hits/{sound})"
        )));
    }
    let claim = claim.map(|claim| claim.cursor().flag()).transpose()?;
    let no_flag = || Failure::new("`exhaustive` is not a boolean");
    let claim = claim.map(|flag| flag.ok_or_else(no_flag)).transpose()?;
    Ok(Search {
        hits,
        hit_count: sound,
        // The engine claims true even on a page that has a cursor.
        exhaustive: if cursor.is_some() { Some(false) } else { claim },
    })
}

#[inline]
fn names_its_element<C: Cursor>(hit: &Reply<C>) -> diagnostic::Result<bool> {
    let inner = hit.cursor().member(
        "element",
        #[inline(always)]
        |element| element.member("id", |id| id.keep().map(Some)),
    )?;
    let is_same = |own: &str| Reply::<C>::text(&inner.map(Reply), |inner| inner == own);
    Ok(Reply::text(&hit.get("id")?, is_same)?.transpose()? == Some(Some(true)))
}

/// Reads `response` as the answer to `question`, whatever else it may look like.
pub fn probe<C: Cursor>(question: Question, response: &Reply<C>) -> Result<Probe> {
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

fn row_count<C: Cursor>(result: &Reply<C>) -> Result<usize> {
    let rows = result.items(|_| Ok(()))?;
    rows.ok_or_else(|| Failure::new("a FIND result must be an array"))
}

fn rows<C: Cursor>(find: Find, Page { result, cursor }: Page<C>) -> Result<Probe> {
    let mut hit_count = row_count(&result)? as u64;
    if find.columns == Columns::Count {
        hit_count = first_integer(result)?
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

fn belief<C: Cursor>(Page { result, cursor }: Page<C>) -> Result<Belief> {
    let rows = row_count(&result)?;
    let Some(row) = result.only_item()?.filter(|_| cursor.is_none()) else {
        let more = cursor.map_or("", |_| " and a cursor to more");
        return Err(Failure::new(format_args!(
            "a verdict needs exactly one belief, and the reply has {rows}{more}"
        )));
    };
    let [status, slot_status, basis] = row.members(["status", "slot_status", "basis"])?;
    let verdict = Reply::text(&status, |status| {
        VERDICTS.iter().find(|known| known.0 == status)
    })?;
    let no_verdict = || Failure::new("the belief has no known status");
    let &(status, holds) = verdict.flatten().ok_or_else(no_verdict)?;
    if slot_status.is_some() && Reply::text(&slot_status, |slot| slot == status)? != Some(true) {
        return Err(Failure::new(format_args!(
            "the belief is {status}, but its slot has another status"
        )));
    }
    let id = |policy: &mut C| policy.member("id", |id| id.with_str(str::to_owned));
    let policy = basis.map_or(Ok(None), |basis| basis.cursor().member("policy", id))?;
    let policy = policy.filter(|id| !id.is_empty());
    Ok(Belief {
        status,
        holds,
        policy: policy.ok_or_else(|| Failure::new("the belief names no policy"))?,
    })
}

#[cfg(test)]
mod tests {
    use super::super::classify;
    use super::super::reply::testing::reply;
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

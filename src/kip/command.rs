//! Tells a read from everything else, and what a FIND asks for.
//!
//! This is no parser: a server may still refuse what passes here. What passes is one statement
//! that starts with a reading verb and has, wherever a keyword can stand, only a read's keywords.

use super::lexer::{Lexer, Token};
use super::{Failure, Result};

/// The longest command that KIP allows.
pub const MAX_COMMAND_BYTES: usize = 256 * 1024;

const AGGREGATES: &[&str] = &["COUNT", "SUM", "AVG", "MIN", "MAX"];
const LITERALS: &[&str] = &["true", "false", "null"];
const NESTED_BLOCKS: &[&str] = &["NOT", "OPTIONAL", "UNION"];

#[rustfmt::skip]
const PATTERN_WORDS: &[&str] = &[
    "CONCEPT", "FILTER", "STRUCTURAL", "PROPOSITION", "ASSERTION", "EVIDENCE", "ACTIVITY", "SLOT",
    "WITH", "TYPE", "PREDICATE", "MODE", "THRESHOLD", "LIMIT",
];
#[rustfmt::skip]
const FIND_WORDS: &[&str] = &[
    "LIMIT", "CURSOR", "ORDER", "BY", "ASC", "DESC", "AS", "OF", "SEQ", "FOR", "TIME", "WITH",
    "EPISTEMIC", "COUNT", "SUM", "AVG", "MIN", "MAX",
];
#[rustfmt::skip]
const SEARCH_WORDS: &[&str] = &[
    "CONCEPT", "PROPOSITION", "ASSERTION", "EVIDENCE", "ACTIVITY", "LIMIT", "CURSOR", "WITH",
    "TYPE", "PREDICATE", "MODE", "THRESHOLD", "AS", "OF", "SEQ",
];
#[rustfmt::skip]
const LIST_WORDS: &[&str] = &[
    "SPACES", "SCHEMA", "PACKAGES", "STATUS", "TYPES", "PREDICATES", "FACETS", "STRUCTURAL",
    "FIELDS", "EPISTEMIC", "POLICIES", "DEPENDENTS", "DEPTH", "LIMIT", "CURSOR",
];
#[rustfmt::skip]
const DESCRIBE_WORDS: &[&str] = &[
    "PRIMER", "MODE", "PROTOCOL", "CAPABILITIES", "SPACE", "SCHEMA", "ENVIRONMENT", "PACKAGE",
    "TYPE", "PREDICATE", "FACET", "STRUCTURAL", "FIELD", "COMPATIBILITY", "FROM", "TO", "ERROR",
    "TRANSACTION", "BY", "IDEMPOTENCY", "KEY", "SNAPSHOT", "AS", "OF", "SEQ", "AT", "TIME",
    "CAPSULE", "EPISTEMIC", "POLICY", "TRUST", "ACCESS", "WITH",
];

/// A command that only reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// `FIND`.
    Find(Find),
    /// `SEARCH`.
    Search,
    /// `LIST`.
    List,
    /// `DESCRIBE`.
    Describe,
}

/// What decides how a FIND's rows may be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Find {
    /// What it projects.
    pub columns: Columns,
    /// It has a BELIEF pattern, at any depth.
    pub has_belief: bool,
    /// It has a SEARCH pattern, at any depth.
    pub has_search: bool,
    /// It has a CURSOR, so earlier pages may have held rows.
    pub continues: bool,
}

/// What a FIND projects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Columns {
    /// One bare variable that a top-level `BELIEF (…)` binds.
    Belief,
    /// One COUNT.
    Count,
    /// Other aggregates alone, which give a row even when nothing matches.
    Aggregates,
    /// Anything else: a row for each match, or group of matches.
    Values,
}

/// Classifies a command, in linear time and without recursion. Anything but a read is refused.
///
/// ```
/// use onrecord::kip::{Command, classify};
///
/// assert_eq!(classify("list types // all of them"), Ok(Command::List));
/// assert!(classify("LIST TYPES PURGE :id").is_err());
/// ```
pub fn classify(command: &str) -> Result<Command> {
    if command.len() > MAX_COMMAND_BYTES {
        let size = command.len();
        return Err(Failure::new(format_args!(
            "the command has {size} bytes, and KIP allows {MAX_COMMAND_BYTES}"
        )));
    }
    let lexer = &mut Lexer::new(command);
    match lexer.token()? {
        verb if verb.is("FIND") => find(lexer).map(Command::Find),
        verb if verb.is("SEARCH") => clauses(lexer, SEARCH_WORDS).map(|_| Command::Search),
        verb if verb.is("LIST") => clauses(lexer, LIST_WORDS).map(|_| Command::List),
        verb if verb.is("DESCRIBE") => clauses(lexer, DESCRIBE_WORDS).map(|_| Command::Describe),
        _ => Err(lexer.unexpected("FIND, SEARCH, LIST or DESCRIBE")),
    }
}

fn find(lexer: &mut Lexer) -> Result<Find> {
    if lexer.token()? != Token::Open(b'(') {
        return Err(lexer.unexpected("( after FIND"));
    }
    let (columns, bare) = projection(lexer)?;
    if !lexer.token()?.is("WHERE") {
        return Err(lexer.unexpected("WHERE"));
    }
    if lexer.token()? != Token::Open(b'{') {
        return Err(lexer.unexpected("{ after WHERE"));
    }
    let mut find = patterns(lexer, columns, bare)?;
    find.continues = clauses(lexer, FIND_WORDS)?;
    Ok(find)
}

/// Reads a FIND's columns. Gives their variable too, if they are one bare variable.
fn projection<'c>(lexer: &mut Lexer<'c>) -> Result<(Columns, Option<Token<'c>>)> {
    let first = lexer.token()?;
    let mut start = first;
    let (mut columns, mut aggregates, mut has_path) = (0_usize, 0_usize, false);
    loop {
        if start.is_any(AGGREGATES) {
            aggregates += 1;
        } else if !matches!(start, Token::Variable(_)) {
            return Err(lexer.unexpected("a variable or an aggregate"));
        }
        columns += 1;
        let end = loop {
            match lexer.token()? {
                Token::Step => {}
                Token::Open(bracket) => lexer.pass_group(bracket)?,
                end @ (Token::Comma | Token::Close(b'(')) => break end,
                _ => return Err(lexer.unexpected(", or ) after a column")),
            }
            has_path = true;
        };
        if end != Token::Comma {
            break;
        }
        start = lexer.token()?;
    }
    Ok(match (columns, aggregates) {
        (1, 1) if first.is("COUNT") => (Columns::Count, None),
        _ if columns == aggregates => (Columns::Aggregates, None),
        _ => (
            Columns::Values,
            (columns == 1 && !has_path).then_some(first),
        ),
    })
}

/// Reads the WHERE block. Keys occur only in the groups passed over, so every word is a keyword.
fn patterns(lexer: &mut Lexer, columns: Columns, bare: Option<Token>) -> Result<Find> {
    let mut find = Find {
        columns,
        has_belief: false,
        has_search: false,
        continues: false,
    };
    let mut depth = 1_usize;
    let mut previous = [Token::End; 2];
    while depth > 0 {
        let token = lexer.token()?;
        match token {
            Token::Open(b'{') if previous[1].is_any(NESTED_BLOCKS) => depth += 1,
            Token::Close(b'{') => depth -= 1,
            Token::Open(bracket) => {
                if depth == 1 && previous[1].is("BELIEF") && Some(previous[0]) == bare {
                    find.columns = Columns::Belief;
                }
                lexer.pass_group(bracket)?;
            }
            Token::Variable(_) | Token::Scalar | Token::Sign => {}
            word if word.is("BELIEF") => find.has_belief = true,
            word if word.is("SEARCH") => find.has_search = true,
            word if word.is_any(PATTERN_WORDS) => {}
            word if word.is_any(NESTED_BLOCKS) || word.is_any(LITERALS) => {}
            _ => return Err(lexer.unexpected("a pattern or }")),
        }
        previous = [previous[1], token];
    }
    Ok(find)
}

/// Reads to the end, allowing only `keywords`. Says whether CURSOR was among them.
fn clauses(lexer: &mut Lexer, keywords: &[&str]) -> Result<bool> {
    let mut has_cursor = false;
    loop {
        match lexer.token()? {
            Token::End => return Ok(has_cursor),
            Token::Open(bracket) => lexer.pass_group(bracket)?,
            Token::Variable(_) | Token::Scalar | Token::Step | Token::Comma | Token::Sign => {}
            word if word.is_any(keywords) => has_cursor |= word.is("CURSOR"),
            word if word.is_any(LITERALS) => {}
            _ => return Err(lexer.unexpected("a clause of this read, or its end")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(command: &str) -> Find {
        match classify(command) {
            Ok(Command::Find(find)) => find,
            other => panic!("{command}: {other:?}"),
        }
    }

    #[test]
    fn columns_are_told_apart() {
        for (projection, columns) in [
            ("?b", Columns::Belief),
            ("?B", Columns::Values),
            ("?b.status", Columns::Values),
            (r#"?b["status"]"#, Columns::Values),
            ("?b, ?b", Columns::Values),
            ("count(DISTINCT ?b)", Columns::Count),
            ("MAX(?b.x)", Columns::Aggregates),
            ("COUNT(?b), COUNT(?b)", Columns::Aggregates),
            ("?b.x, COUNT(?b)", Columns::Values),
        ] {
            let command = format!("FIND({projection}) WHERE {{ ?b BELIEF (?p) }}");
            assert_eq!(find(&command).columns, columns, "{command}");
        }
    }

    #[test]
    fn keywords_in_other_places_are_not_keywords() {
        let command = r#"FIND(?belief.search) WHERE { // ?b BELIEF (?p)
            ?belief {belief: "SEARCH \" }", search ::cursor, not: {purge: 1}}
        } ORDER BY ?belief.cursor LIMIT :cursor"#;
        let plain = Find {
            columns: Columns::Values,
            has_belief: false,
            has_search: false,
            continues: false,
        };
        assert_eq!(find(command), plain);
    }

    #[test]
    fn a_refusal_names_the_place() {
        let failure = classify("LIST TYPES\n  \"é\" PURGE :x").unwrap_err();
        let expected = "not a KIP read: expected a clause of this read, or its end, \
                        found \"PURGE\" at line 2, column 7";
        assert_eq!(failure.cause, expected);
    }

    #[test]
    fn nesting_costs_no_stack() {
        let depth = MAX_COMMAND_BYTES / 6;
        let blocks = "NOT{".repeat(depth) + "?b BELIEF (?p)" + &"}".repeat(depth);
        let groups = "(".repeat(depth) + &")".repeat(depth);
        let small_stack = std::thread::Builder::new().stack_size(64 * 1024);
        let believes = move || {
            [blocks, groups].map(|inner| find(&format!("FIND(?b) WHERE {{{inner}}}")).has_belief)
        };
        let thread = small_stack.spawn(believes).unwrap();
        assert_eq!(thread.join().unwrap(), [true, false]);
    }

    #[test]
    fn no_cut_off_find_passes() {
        let command = "FIND(?c) WHERE { ?c {name: \"é\\n\", n: -1.5e+3} // é\n}";
        for (end, _) in command.char_indices() {
            assert!(classify(&command[..end]).is_err(), "{end}");
        }
        assert!(classify(command).is_ok());
    }
}

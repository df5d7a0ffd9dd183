//! An index of a testimony's questions, wherever each stands.

use std::cell::OnceCell;

use super::user_turn::{lone_question, looks_like_batch};
use super::{Mention, Nth, Wording};
use crate::diagnostic::Code;
use crate::schema::{Field, Gap, List, Redactions, is_marker};
use crate::witness::batch::{self, BatchError, breaks};
use crate::witness::ids::QuestionId;
use crate::witness::model::{
    AgoraExchange, Asked, Role, Testimony, TestimonyRecord, Turn, Unanswered,
};

/// A turn or exchange that puts questions.
#[derive(Clone, Debug)]
pub struct Batch {
    /// Its index among the turns or exchanges.
    pub index: usize,
    /// None if it is redacted or unreadable.
    pub round: Option<u32>,
    /// Whether it got an answer, unless a redaction hides that.
    pub answered: Option<bool>,
    /// Whether its text is canonical, or why that does not parse.
    pub canonical: Result<bool, BatchError>,
}

/// How a turn tells the witness something that no pointer can list.
#[derive(Clone, Copy, Debug)]
pub enum Unlisted {
    /// It comes after the first batch, and holds none.
    NoBatch,
    /// It comes after the first batch, and holds more than its own.
    BesideBatch,
    /// It holds a batch where, or spelled so that, a reader does not find it.
    HiddenBatch,
}

/// The code that says why a field is not known.
pub fn code_of(gap: Gap) -> Code {
    match gap {
        Gap::Redacted => Code::TESTIMONY_REDACTED,
        Gap::Invalid => Code::SCHEMA,
    }
}

/// Everything that a testimony asks.
#[derive(Debug)]
pub struct QuestionIndex<'a> {
    /// What it indexes.
    pub testimony: &'a Testimony<'a>,
    /// In the order of the record.
    pub batches: Vec<Batch>,
    /// Sorted by place: the record's questions, then the unanswered ones.
    pub mentions: Vec<Mention<'a>>,
    /// The id and index of each mention that has an id, sorted.
    pub by_id: Vec<(QuestionId, Nth)>,
    /// Whether two mentions share an id, and neither only repeats the other in `unanswered`.
    pub has_duplicate_id: bool,
    /// The turns that tell the witness something which is no question of a batch.
    pub unlisted_turns: Vec<(usize, Unlisted)>,
    /// Whether a redaction hides anything that the checks need.
    pub redactions: Redactions,
    /// False only if no batch's text has a line break other than LF.
    pub may_quote_breaks: bool,
    /// The places whose questions cannot all be told, sorted, each with the code that says why.
    opaque: Vec<(Asked, Code)>,
}

impl<'a> QuestionIndex<'a> {
    /// Indexes `testimony`, parsing its batches.
    pub fn new(testimony: &'a Testimony<'a>) -> Self {
        let mut questions = Self {
            testimony,
            batches: Vec::new(),
            mentions: Vec::with_capacity(16),
            by_id: Vec::new(),
            has_duplicate_id: false,
            unlisted_turns: Vec::new(),
            redactions: Redactions::default(),
            may_quote_breaks: false,
            opaque: Vec::new(),
        };
        match questions.need(&testimony.record) {
            Some(TestimonyRecord::Conversation(request)) => questions.add_turns(&request.turns),
            Some(TestimonyRecord::Exchanges(exchanges)) => {
                for (index, exchange) in exchanges.iter().enumerate() {
                    questions.add_exchange(index, exchange);
                }
            }
            None => {}
        }
        questions.need(&testimony.unanswered.0);
        for (index, entry) in testimony.unanswered.0.items().iter().enumerate() {
            questions.add_unanswered(Asked::Unanswered(index as u32), entry);
        }
        questions.index_ids();
        questions
    }

    /// Why `at` may hold questions that cannot be read, if it may.
    pub fn opaque(&self, at: Asked) -> Option<Code> {
        let whole = match (at, &self.testimony.record) {
            (Asked::Unanswered(_), _) => self.testimony.unanswered.0.get().err(),
            (_, Field::Known(TestimonyRecord::Conversation(c))) => c.turns.get().err(),
            (_, record) => record.get().err(),
        };
        let part = self.opaque.binary_search_by_key(&at, |&(at, _)| at);
        whole.map(code_of).or(part.ok().map(|i| self.opaque[i].1))
    }

    /// Why `unanswered` may hold questions that cannot be read, if it may.
    pub fn opaque_unanswered(&self) -> Option<Code> {
        let last = self.opaque.last();
        let entry = last.filter(|(at, _)| matches!(at, Asked::Unanswered(_)));
        entry
            .map(|&(_, why)| why)
            .or_else(|| self.opaque(Asked::Unanswered(0)))
    }

    /// Whether any place may hold questions that cannot be read.
    pub fn hides_questions(&self) -> bool {
        let mut whole_lists = [Asked::Message(0), Asked::Unanswered(0)].into_iter();
        !self.opaque.is_empty() || whole_lists.any(|at| self.opaque(at).is_some())
    }

    /// The first of the mentions that share this one's id, which stands for them all.
    pub fn standing_for(&self, mention: usize) -> usize {
        let named = self.mentions[mention]
            .id
            .and_then(|id| self.first_with_id(id));
        named.unwrap_or(mention)
    }

    /// The entries of `by_id` for one id.
    pub fn with_id(&self, id: QuestionId) -> &[(QuestionId, Nth)] {
        let start = self.by_id.partition_point(|&(other, _)| other < id);
        let rest = &self.by_id[start..];
        &rest[..rest.partition_point(|&(other, _)| other == id)]
    }

    /// The index of the first mention that has this id.
    #[inline]
    pub fn first_with_id(&self, id: QuestionId) -> Option<usize> {
        let start = self.by_id.partition_point(|&(other, _)| other < id);
        self.by_id
            .get(start)
            .filter(|&&(other, _)| other == id)
            .map(|&(_, index)| index.get())
    }

    /// The index of the mention that a pointer leads to. In the record, the ids must agree.
    pub fn find(&self, at: Asked, id: Option<QuestionId>) -> Option<usize> {
        let first = match (at, id) {
            (Asked::Message(_), Some(id)) => {
                let is_before =
                    |&(other, i): &(_, Nth)| (other, self.mentions[i.get()].at) < (id, at);
                self.by_id
                    .get(self.by_id.partition_point(is_before))?
                    .1
                    .get()
            }
            _ => self.mentions.partition_point(|mention| mention.at < at),
        };
        let mention = self.mentions.get(first)?;
        let holds = matches!(at, Asked::Unanswered(_)) || mention.id == id;
        (mention.at == at && holds).then_some(first)
    }

    /// A JSON pointer to a turn, an exchange or an unanswered entry.
    pub fn path_to(&self, at: Asked) -> String {
        match (at, &self.testimony.record) {
            (Asked::Unanswered(index), _) => format!("/unanswered/{index}"),
            (Asked::Message(index), Field::Known(TestimonyRecord::Exchanges(_))) => {
                format!("/record/{index}")
            }
            (Asked::Message(index), _) => format!("/record/messages/{index}"),
        }
    }

    /// A JSON pointer to a mention.
    pub fn path_of(&self, mention: &Mention) -> String {
        match mention.nth {
            Some(nth) => format!("{}/questions/{}", self.path_to(mention.at), nth.get()),
            None => self.path_to(mention.at),
        }
    }

    fn need<'f, T>(&mut self, field: &'f Field<T>) -> Option<&'f T> {
        self.redactions.need(field)
    }

    /// Like `need`, for a part without which the questions at `at` cannot be told.
    fn need_at<'f, T>(&mut self, at: Asked, field: &'f Field<T>) -> Option<&'f T> {
        if let Err(gap) = field.get()
            && self.opaque.last().is_none_or(|&(last, _)| last != at)
        {
            self.opaque.push((at, code_of(gap)));
        }
        self.need(field)
    }

    fn add_turns(&mut self, turns: &'a List<Turn<'a>>) {
        self.need(turns);
        let turns = turns.items();
        // Turns before the first batch are the witness's own prompt.
        let (mut has_begun, mut first_asker) = (false, None);
        let first_opening = OnceCell::new();
        for (index, turn) in turns.iter().enumerate() {
            let at = Asked::Message(index as u32);
            let Some(turn) = self.need_at(at, turn) else {
                continue;
            };
            if matches!(self.need_at(at, &turn.role), None | Some(Role::Assistant)) {
                continue;
            }
            let answered = turns.get(index + 1).map_or(Some(false), |next| {
                Some(*next.known()?.role.known()? == Role::Assistant)
            });
            let due_blocks = match turn.last_text.as_ref().map(|text| self.need_at(at, text)) {
                Some(Some(text)) => self.add_user_text(index, text, turn.is_plain_ascii, answered),
                Some(None) => continue,
                None => None,
            };
            let may_be_batch = due_blocks == Some(1);
            // The block that announces a question may tell only what announced the first.
            let opens_as = |first| {
                let first = first_opening.get_or_init(|| opening(first)).as_ref();
                let openings = opening(turn).zip(first);
                openings.is_some_and(|(own, first)| !own.is_empty() && first.ends_with(&own))
            };
            let unlisted = match (due_blocks, turn.blocks) {
                (Some(1..), 1) => None,
                _ if turn.count_strings(looks_like_batch) > usize::from(may_be_batch) => {
                    Some(Unlisted::HiddenBatch)
                }
                (Some(2), 2) if first_asker.is_some_and(opens_as) => None,
                (Some(_), _) => has_begun.then_some(Unlisted::BesideBatch),
                (None, _) => has_begun.then_some(Unlisted::NoBatch),
            };
            first_asker = first_asker.or(due_blocks.map(|_| turn));
            has_begun |= due_blocks.is_some() || unlisted.is_some();
            self.unlisted_turns.extend(unlisted.map(|how| (index, how)));
        }
    }

    /// If the text puts questions, gives how many blocks its turn may have without saying more.
    fn add_user_text(
        &mut self,
        index: usize,
        text: &'a str,
        is_plain_ascii: bool,
        answered: Option<bool>,
    ) -> Option<u32> {
        let first = self.mentions.len();
        let mention = |id, seat, wording| Mention {
            at: Asked::Message(index as u32),
            nth: None,
            id,
            seat,
            round: None,
            wording,
            answered,
            twin: None,
        };
        let (round, canonical, due_blocks) = if text.starts_with(batch::HEADING) {
            self.may_quote_breaks |= !is_plain_ascii && breaks::may_have_unquoted_break(text);
            let overview = batch::parse(text, |question| {
                let (id, seat, hidden) = (question.id, question.seat, is_marker(question.span));
                let wording = (!hidden).then_some(Wording::Quoted(question));
                if hidden {
                    self.redactions.note(Gap::Redacted);
                }
                self.mentions.push(mention(Some(id), Some(seat), wording));
            });
            let round = overview.as_ref().ok().map(|overview| overview.round);
            (round, overview.map(|overview| overview.canonical), 1)
        } else {
            let lone = lone_question(text)?;
            let wording = self.need(&lone.question).cloned().map(Wording::Text);
            let seat = self.need(&lone.seat).copied();
            self.mentions.push(mention(None, seat, wording));
            let due_blocks = match self.mentions[0].id {
                _ if lone.says_more => 0,
                // In a testimony from before batches, a block announces each question.
                None => 2,
                Some(_) => 1,
            };
            (self.need(&lone.round).copied(), Ok(true), due_blocks)
        };
        if canonical.is_err() {
            self.mentions.truncate(first);
            self.opaque
                .push((Asked::Message(index as u32), Code::BATCH_MALFORMED));
        }
        for mention in &mut self.mentions[first..] {
            mention.round = round;
        }
        self.batches.push(Batch {
            index,
            round,
            answered,
            canonical,
        });
        Some(due_blocks)
    }

    fn add_exchange(&mut self, index: usize, exchange: &'a Field<AgoraExchange<'a>>) {
        let at = Asked::Message(index as u32);
        let Some(exchange) = self.need_at(at, exchange) else {
            return;
        };
        let round = self.need(&exchange.round).copied();
        let answered = Some(exchange.answer.is_some());
        self.batches.push(Batch {
            index,
            round,
            answered,
            canonical: Ok(true),
        });
        self.need_at(at, &exchange.questions);
        for (nth, question) in exchange.questions.items().iter().enumerate() {
            if let Some(question) = self.need_at(at, question) {
                let mention = Mention {
                    at,
                    nth: Some(Nth::new(nth)),
                    id: self.need_at(at, &question.id).copied(),
                    seat: self.need(&question.seat).copied(),
                    round,
                    wording: self.need(&question.question).cloned().map(Wording::Text),
                    answered,
                    twin: None,
                };
                self.mentions.push(mention);
            }
        }
    }

    fn add_unanswered(&mut self, at: Asked, entry: &'a Field<Unanswered<'a>>) {
        if let Some(entry) = self.need_at(at, entry) {
            let mention = Mention {
                at,
                nth: None,
                id: entry
                    .id
                    .as_ref()
                    .and_then(|id| self.need_at(at, id))
                    .copied(),
                seat: self.need(&entry.seat).copied(),
                round: self.need(&entry.round).copied(),
                wording: self.need(&entry.question).cloned().map(Wording::Text),
                answered: Some(false),
                twin: None,
            };
            self.mentions.push(mention);
        }
    }

    fn index_ids(&mut self) {
        let mentions = &mut self.mentions;
        self.by_id.reserve_exact(mentions.len());
        let ids = mentions.iter().enumerate();
        self.by_id
            .extend(ids.filter_map(|(index, mention)| Some((mention.id?, Nth::new(index)))));
        self.by_id.sort_unstable();
        for same_id in self.by_id.chunk_by(|a, b| a.0 == b.0) {
            if same_id.len() > 1 {
                pair_twins(mentions, same_id);
                let is_copy = |&(_, later): &(_, Nth)| mentions[later.get()].is_copy();
                self.has_duplicate_id |= !same_id[1..].iter().all(is_copy);
            }
        }
    }
}

/// The text of a turn before its question.
#[cold]
fn opening(turn: &Turn) -> Option<String> {
    let (text, question) = (turn.text(), turn.last_text.as_ref()?.known()?);
    Some(text.known()?.strip_suffix(&**question)?.to_owned())
}

/// Pairs the record's questions with their entries in `unanswered`, the silent ones first.
fn pair_twins(mentions: &mut [Mention], same_id: &[(QuestionId, Nth)]) {
    let in_record =
        same_id.partition_point(|&(_, i)| matches!(mentions[i.get()].at, Asked::Message(_)));
    let (put, entries) = same_id.split_at(in_record);
    let mut entries = entries.iter();
    for answered in [false, true] {
        for &(_, put) in put {
            if (mentions[put.get()].answered == Some(true)) == answered
                && let Some(&(_, entry)) = entries.next()
                // Beside an answered question, an entry with other text is another question.
                && (!answered || mentions[put.get()].same_text(&mentions[entry.get()]))
            {
                mentions[put.get()].twin = Some(entry);
                mentions[entry.get()].twin = Some(put);
            }
        }
    }
}

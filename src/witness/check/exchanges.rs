//! The checks on batches that went out by direct message.

use uuid::Uuid;

use super::{NO_TEXT, name_of};
use crate::diagnostic::{Code, Diagnostics};
use crate::schema::{Field, Redactions, Timestamp};
use crate::witness::batch::breaks::{Escapee, escapee_of};
use crate::witness::batch::{Question, render};
use crate::witness::dm::{MAX_DM_BYTES, pieces};
use crate::witness::index::{Mention, QuestionIndex};
use crate::witness::model::{AgoraAnswer, AgoraExchange};

/// Where in an exchange a direct message stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Sent(usize),
    Answer,
    Late(usize),
}

impl Slot {
    fn path(self, exchange: usize) -> String {
        match self {
            Self::Sent(index) => format!("/record/{exchange}/sent/{index}"),
            Self::Answer => format!("/record/{exchange}/answer"),
            Self::Late(index) => format!("/record/{exchange}/late/{index}"),
        }
    }
}

struct Checker<'c, 's> {
    sink: &'c mut Diagnostics<'s>,
    redactions: &'c mut Redactions,
    messages: Vec<(Uuid, usize, Slot)>,
}

/// Reports what is wrong with `exchanges`.
pub(super) fn check_exchanges(
    exchanges: &[Field<AgoraExchange>],
    questions: &QuestionIndex,
    redactions: &mut Redactions,
    sink: &mut Diagnostics,
) {
    let mut checker = Checker {
        sink,
        redactions,
        messages: Vec::with_capacity(3 * exchanges.len()),
    };
    for (index, exchange) in exchanges.iter().enumerate() {
        if let Some(exchange) = exchange.known() {
            checker.check_parts(index, exchange);
            checker.check_replies(index, exchange);
        }
    }
    checker.check_message_ids();
    checker.check_silence(questions);
}

impl Checker<'_, '_> {
    fn note_message(&mut self, id: &Field<Uuid>, exchange: usize, slot: Slot) {
        if let Some(&id) = self.redactions.need(id) {
            self.messages.push((id, exchange, slot));
        }
    }

    fn check_parts(&mut self, index: usize, exchange: &AgoraExchange) {
        let batch = long_batch(exchange);
        let parts = batch.as_deref().map(|batch| pieces(batch, MAX_DM_BYTES));
        if parts.as_deref().is_some_and(cut_forges_line) {
            let message = "a line is so long that it was cut between two direct messages, and \
                its rest can pass for a heading or question";
            self.sink
                .report(Code::FORGED_LINE, format_args!("/record/{index}"), message);
        }
        let Some(sent) = self.redactions.need(&exchange.sent) else {
            return;
        };
        for (nth, id) in sent.iter().enumerate() {
            self.note_message(id, index, Slot::Sent(nth));
        }
        let (sent, parts) = (sent.len(), parts.map_or(1, |parts| parts.len()));
        if sent < parts {
            let message = format_args!("{sent} of the batch's {parts} direct messages are listed");
            let path = format_args!("/record/{index}/sent");
            self.sink.report(Code::PARTS_MISSING, path, message);
        }
    }

    fn check_replies(&mut self, index: usize, exchange: &AgoraExchange) {
        self.redactions.need(&exchange.late.0);
        let answer = exchange.answer.iter().map(|answer| (Slot::Answer, answer));
        let late = exchange.late.0.items().iter().enumerate();
        let mut previous = self.redactions.need(&exchange.sent_at).copied();
        for (slot, reply) in answer.chain(late.map(|(nth, reply)| (Slot::Late(nth), reply))) {
            if let Some(reply) = self.redactions.need(reply) {
                previous = self.check_reply(index, slot, reply, previous).or(previous);
            }
        }
    }

    fn check_reply(
        &mut self,
        index: usize,
        slot: Slot,
        reply: &AgoraAnswer,
        previous: Option<Timestamp>,
    ) -> Option<Timestamp> {
        self.note_message(&reply.message, index, slot);
        if slot == Slot::Answer && reply.text.known().is_some_and(|text| text.is_blank()) {
            self.sink
                .report(Code::ANSWER_EMPTY, slot.path(index), NO_TEXT);
        }
        let sent_at = *self.redactions.need(&reply.sent_at)?;
        if let Some(previous) = previous.filter(|&previous| sent_at < previous) {
            let message = format_args!("dated {sent_at}, but it follows a message of {previous}");
            let path = format_args!("{}/sent_at", slot.path(index));
            self.sink.report(Code::TIME_ORDER, path, message);
        }
        Some(sent_at)
    }

    fn check_message_ids(&mut self) {
        // Sorting even a few random ids takes longer than comparing each with each.
        const FEW: usize = 32;
        let messages = &self.messages;
        let repeats = |nth: usize| {
            messages[..nth]
                .iter()
                .any(|(id, ..)| *id == messages[nth].0)
        };
        if messages.len() <= FEW && !(1..messages.len()).any(repeats) {
            return;
        }
        self.messages
            .sort_unstable_by_key(|&(id, index, slot)| (id.as_u128(), index, slot));
        for same_id in self.messages.chunk_by(|a, b| a.0 == b.0) {
            let (id, first_index, first_slot) = same_id[0];
            for &(_, index, slot) in &same_id[1..] {
                let message =
                    format_args!("message {id} is also at {}", first_slot.path(first_index));
                self.sink
                    .report(Code::DUPLICATE_MESSAGE, slot.path(index), message);
            }
        }
    }

    fn check_silence(&mut self, questions: &QuestionIndex) {
        let is_left_out = |mention: &Mention| {
            mention.nth.is_some() & mention.twin.is_none() & (mention.answered == Some(false))
        };
        if !questions.mentions.iter().any(is_left_out) || questions.opaque_unanswered().is_some() {
            return;
        }
        for same_id in questions.by_id.chunk_by(|a, b| a.0 == b.0) {
            let mut mentions = same_id
                .iter()
                .map(|&(_, index)| &questions.mentions[index.get()]);
            if mentions.clone().all(|mention| mention.nth.is_some())
                && let Some(mention) = mentions.find(|mention| mention.answered == Some(false))
            {
                let name = name_of(mention);
                let message = format_args!("{name} got no answer, and is not in `unanswered`");
                self.sink.report(
                    Code::UNANSWERED_MISSING,
                    questions.path_of(mention),
                    message,
                );
            }
        }
    }
}

/// Whether a part opens within a line, and with what can pass for a heading or question.
fn cut_forges_line(parts: &[&str]) -> bool {
    let mut cuts = parts.array_windows();
    cuts.any(|[before, after]| {
        !before.ends_with('\n') && escapee_of(after) == Some(Escapee::Markup)
    })
}

/// The text of the exchange's batch, if that is known and may take several messages.
fn long_batch(exchange: &AgoraExchange) -> Option<String> {
    // Each byte of a question takes at most this many in a batch: an LF, and the longest indent.
    const MAX_GROWTH: usize = 16;
    const MAX_OVERHEAD: usize = 128;
    let questions = exchange.questions.items();
    let mut most_bytes = 0;
    for question in questions {
        most_bytes +=
            MAX_OVERHEAD + MAX_GROWTH * question.known()?.question.known()?.spelling().len();
    }
    if most_bytes <= MAX_DM_BYTES {
        return None;
    }
    let questions = questions.iter().map(|question| {
        let question = question.known()?;
        Some(Question {
            id: *question.id.known()?,
            seat: *question.seat.known()?,
            text: question.question.known()?.get(),
        })
    });
    let questions: Vec<_> = questions.collect::<Option<_>>()?;
    render(*exchange.round.known()?, &questions).ok()
}

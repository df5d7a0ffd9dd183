//! The checks on batches that went out by direct message.

use uuid::Uuid;

use super::name_of;
use crate::diagnostic::{Code, Diagnostics};
use crate::schema::{Field, Timestamp};
use crate::witness::batch::{Question, render};
use crate::witness::dm::{MAX_DM_BYTES, pieces};
use crate::witness::index::QuestionIndex;
use crate::witness::model::{AgoraAnswer, AgoraExchange, Asked};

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

struct Checker<'f, 's> {
    sink: &'f mut Diagnostics<'s>,
    messages: Vec<(Uuid, usize, Slot)>,
    redacted: bool,
}

/// Reports what is wrong with `exchanges`. Tells whether a redaction was in the way.
pub(super) fn check_exchanges(
    exchanges: &[Field<AgoraExchange>],
    ledger: &QuestionIndex,
    sink: &mut Diagnostics,
) -> bool {
    let mut checker = Checker {
        sink,
        messages: Vec::with_capacity(3 * exchanges.len()),
        redacted: false,
    };
    for (index, exchange) in exchanges.iter().enumerate() {
        if let Some(exchange) = exchange.known() {
            checker.check_parts(index, exchange);
            checker.check_replies(index, exchange);
        }
    }
    checker.check_message_ids();
    checker.check_silence(ledger);
    checker.redacted
}

impl Checker<'_, '_> {
    fn need<'v, T>(&mut self, field: &'v Field<T>) -> Option<&'v T> {
        self.redacted |= field.known().is_none();
        field.known()
    }

    fn note_message(&mut self, id: &Field<Uuid>, exchange: usize, slot: Slot) {
        if let Some(&id) = self.need(id) {
            self.messages.push((id, exchange, slot));
        }
    }

    fn check_parts(&mut self, index: usize, exchange: &AgoraExchange) {
        let Some(sent) = self.need(&exchange.sent) else {
            return;
        };
        for (nth, id) in sent.iter().enumerate() {
            self.note_message(id, index, Slot::Sent(nth));
        }
        let (sent, parts) = (sent.len(), count_parts(exchange).unwrap_or(1));
        if sent < parts {
            let message = format_args!("{sent} of the batch's {parts} direct messages are listed");
            let path = format_args!("/record/{index}/sent");
            self.sink.report(Code::PARTS_MISSING, path, message);
        }
    }

    fn check_replies(&mut self, index: usize, exchange: &AgoraExchange) {
        self.need(&exchange.late.0);
        let answer = exchange.answer.iter().map(|answer| (Slot::Answer, answer));
        let late = exchange.late.0.items().iter().enumerate();
        let mut previous = self.need(&exchange.sent_at).copied();
        for (slot, reply) in answer.chain(late.map(|(nth, reply)| (Slot::Late(nth), reply))) {
            if let Some(reply) = self.need(reply) {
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
        let sent_at = *self.need(&reply.sent_at)?;
        if let Some(previous) = previous.filter(|&previous| sent_at < previous) {
            let message = format_args!("dated {sent_at}, but it follows a message of {previous}");
            let path = format_args!("{}/sent_at", slot.path(index));
            self.sink.report(Code::TIME_ORDER, path, message);
        }
        Some(sent_at)
    }

    fn check_message_ids(&mut self) {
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

    fn check_silence(&mut self, ledger: &QuestionIndex) {
        if ledger.hides_unanswered() {
            return;
        }
        for same_id in ledger.by_id.chunk_by(|a, b| a.0 == b.0) {
            let mut mentions = same_id.iter().map(|&(_, index)| &ledger.mentions[index]);
            if mentions
                .clone()
                .all(|mention| matches!(mention.at, Asked::Message(_)))
                && let Some(mention) = mentions.find(|mention| mention.answered == Some(false))
            {
                let name = name_of(mention);
                let message = format_args!("{name} got no answer, and is not in `unanswered`");
                self.sink
                    .report(Code::UNANSWERED_MISSING, ledger.path_of(mention), message);
            }
        }
    }
}

/// How many messages the exchange's batch splits into, unless a redaction hides that.
fn count_parts(exchange: &AgoraExchange) -> Option<usize> {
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
        return Some(1);
    }
    let questions = questions.iter().map(|question| {
        let question = question.known()?;
        Some(Question {
            id: *question.id.known()?,
            seat: *question.seat.known()?,
            text: question.question.known()?.get(),
        })
    });
    let text = render(
        *exchange.round.known()?,
        &questions.collect::<Option<Vec<_>>>()?,
    )
    .ok()?;
    Some(pieces(text.as_str(), MAX_DM_BYTES).len())
}

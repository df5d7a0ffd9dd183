//! What can be wrong with a testimony. Each rule has its meaning, then its remedy.

rules! { TESTIMONY:
    SOURCE_LEAKED "source-leaked" Error
        "The witness has a `source` other than `\"redacted\"`. It counts in any letter case, \
         and also beside the witness, as does an `endpoint` on its own."
        "Treat its endpoint as public. Loading and saving the testimony removes it.";
    BATCH_MALFORMED "batch-malformed" Error
        "A user turn's last text opens like a batch and does not parse."
        "The message gives the line within the batch. Compare with the original.";
    BATCH_NOT_CANONICAL "batch-not-canonical" Warning
        "The batch parses, but rendering its questions gives other bytes."
        "It was edited, or written by another tool. Read it for tampering.";
    ANSWER_MISSING "answer-missing" Error
        "No assistant turn follows a batch."
        "Restore the reply, or move the questions to `unanswered` and drop the turn.";
    ANSWER_EMPTY "answer-empty" Warning
        "The reply to a batch has no text."
        "Restore the reply, or move the questions to `unanswered` with the reason.";
    TURN_UNLISTED "turn-unlisted" Warning
        "The witness was told something that no pointer can list: a turn or a block after the \
         first batch that is no batch, or a batch that is misplaced or misspelled."
        "Read the turn. It may have coached the witness, or asked what no round shows.";
    ROUND_ORDER "round-order" Error
        "A batch's round is lower than that of the batch before."
        "Restore the order.";
    FORGED_LINE "forged-line" Error
        "In a question, a line break other than LF or CRLF is followed by `#` or `>`. So is the \
         cut between two direct messages, in a line too long for one."
        "The witness may have seen a heading or question that no seat wrote. Read the answer with \
         that in mind.";
    UNQUOTED_TEXT "unquoted-text" Warning
        "The same, followed by other text."
        "Usually pasted text. Send questions through `normalize_line_breaks`.";
    DUPLICATE_ID "duplicate-id" Error
        "Two questions of a testimony or decision share an id."
        "Number all of an item's questions from one counter.";
    DUPLICATE_MESSAGE "duplicate-message" Error
        "One direct message's id stands twice."
        "Remove the repeat.";
    PARTS_MISSING "parts-missing" Error
        "`sent` lists fewer messages than the batch splits into."
        "The witness may have got only part of the batch. Find the missing ids.";
    TIME_ORDER "time-order" Warning
        "An answer is dated before its batch, or a late message or a link of the signed log before \
         the one it follows."
        "Innocent if the message was encrypted, as it then carries its sender's clock.";
    UNANSWERED_MISSING "unanswered-missing" Error
        "An exchange has no answer, and a question of it is not in `unanswered`."
        "Add the entry, with its reason.";
    ANSWERED_AND_UNANSWERED "answered-and-unanswered" Error
        "A question of an answered batch is in `unanswered`."
        "Remove whichever is untrue.";
    QUESTION_MISMATCH "question-mismatch" Error
        "Two mentions of a question differ in seat, round, id or text. A pointer's round is the \
         one it stands in."
        "Correct one of them.";
    TESTIMONY_REDACTED "testimony-redacted" Warning
        "A testimony is redacted, or a part of a testimony or decision that a check needs."
        "Nothing. The record counts as unchecked.";
}

//! What can be wrong with a decision and its attachments. Each rule has its meaning, then its remedy.

rules! { DECISION:
    TESTIMONY_MISSING "testimony-missing" Error
        "A pointer names a witness who has no attachment."
        "Attach `witness-ID.json`.";
    TESTIMONY_OMITTED "testimony-omitted" Warning
        "The download left a testimony's text out, or was narrowed to one round or one \
         attachment. The record counts as unchecked."
        "Download with `?detail=full_with_attachments`.";
    DUPLICATE_ATTACHMENT "duplicate-attachment" Error
        "Two attachments share a name. Both are checked, and pointers lead to the first."
        "Remove or rename one.";
    WITNESS_MISMATCH "witness-mismatch" Error
        "An attached testimony is not named `witness-ID.json` after its own witness, if only in \
         spelling."
        "Check that the right testimony was attached.";
    POINTER_DANGLING "pointer-dangling" Error
        "A pointer's index is out of range, or the turn or exchange there does not hold its \
         question."
        "Correct the index. Agora's own reader skips such a question silently.";
    QUESTION_UNLISTED "question-unlisted" Warning
        "No round points to a question of a testimony."
        "Add the pointer, or download all the rounds.";
    QUESTION_MISSING "question-missing" Warning
        "The ids of the decision's questions, which count from 1, have a gap, and nothing is \
         redacted or left out."
        "Compare with the original: a question or a whole witness may have been removed.";
    QUESTION_UNASKED "question-unasked" Warning
        "A round has more pointers from a seat than that seat's response has `questions`, or the \
         witness got a text that is none of them, white space aside."
        "Compare the two texts. The question may have been swapped, or only cleaned on its way.";
    QUESTION_NOT_PUT "question-not-put" Warning
        "Before the final round, a seat has more questions `for` an attached witness than \
         pointers to that witness."
        "Find out why one was not put. It is innocent if the witness had been withdrawn.";
    ROUND_SEQUENCE "round-sequence" Warning
        "The rounds are not numbered 1, 2, 3 and so on, or a `final_vote` is not the last. A \
         draft's numbers need only rise, and a lone round may have any."
        "Compare with the original: a round may have been removed or repeated.";
    DUPLICATE_SEAT "duplicate-seat" Warning
        "A seat stands twice in a round, among the ballots or in the recusal."
        "Remove the repeat.";
    VOTE_MISMATCH "vote-mismatch" Warning
        "A seat's final vote is not the one that it cast in the final round, where casting none \
         means `abstain`. Or a member in `abstentions` did not abstain."
        "Compare with the original.";
    OUTCOME_MISMATCH "outcome-mismatch" Error
        "The `outcome` does not [follow from the final votes](formats.md#how-votes-are-counted)."
        "Do not rely on the outcome. Compare with the original.";
    TALLY_MISMATCH "tally-mismatch" Error
        "The `vote_tally` opens with a count such as `4-1`, or has one such as `ranked 3/4`, \
         that is not that of the final votes. Or it opens with `Deferred`, and the outcome is \
         another."
        "Compare with the original.";
    VETO_RATIONALE "veto-rationale" Error
        "The Steward's veto has no `veto_rationale` or a blank one, or there is one without a veto."
        "Compare with the original. Agora does not sign such a decision.";
    RECUSAL_MISMATCH "recusal-mismatch" Warning
        "The recusal's `recused`, the seats' answers and the Steward's vote disagree. Or a round \
         has what only a recused Steward does, and the Steward's vote is not `recused`."
        "Compare with the original.";
    RANKING_MISMATCH "ranking-mismatch" Error
        "The ballots do not [give the agenda](formats.md#how-votes-are-counted), are not the \
         rankings of the final round, or are not those of the seats that voted `ranked`."
        "Do not rely on the agenda. Compare with the original.";
    SUMMARY_INVALID "summary-invalid" Error
        "The summary is blank, is not by the lawyer, or was not accepted by the Steward. If the \
         Steward is recused, the artist, philosopher and engineer accept it."
        "Do not rely on the summary. Agora does not sign such a decision.";
}

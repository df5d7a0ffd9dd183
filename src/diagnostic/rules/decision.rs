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
}

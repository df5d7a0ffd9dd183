//! What can be wrong with an agent's conversation. Each rule has its meaning, then its remedy.

rules! { RECALL:
    FOUND_WITHOUT_RETRIEVAL "found-without-retrieval" Warning
        "The footer says `found: true`, but no tool returned a row, hit or element."
        "Do not trust the answer as recalled. If the request names a `counterparty`, the answer may \
         rest on that profile, which Brain shows the model and does not store.";
    CITED_NOT_RETRIEVED "cited-not-retrieved" Warning
        "The final answer names a memory's id that nothing showed the agent."
        "Treat the citation as invented.";
    FOOTER_MALFORMED "footer-malformed" Warning
        "The self-report or a field of it is unreadable, or its tag is mistyped or never closed."
        "Fix the prompt that asks for it.";
    CALL_UNANSWERED "call-unanswered" Warning
        "A tool call has no result, though the conversation went on."
        "Check that the export kept every message.";
    OUTPUT_UNPAIRED "output-unpaired" Warning
        "A tool result has no call."
        "Check that the export kept every message.";
    OUTPUT_LATE "output-late" Warning
        "In Anthropic or OpenAI Chat messages, someone speaks between a call and its result."
        "Put each result straight after its call, or the API refuses the request.";
    DUPLICATE_CALL "duplicate-call" Warning
        "Two calls of one message share an id."
        "Give each call its own id, or their results may be swapped.";
    ARGUMENTS_NOT_JSON "arguments-not-json" Warning
        "A function call's arguments are a string that is not JSON."
        "See whether the model ran out of tokens in the middle of the call.";
    ID_NOT_SEEN "id-not-seen" Warning
        "A call passes an id that no earlier user, system or tool text supplied."
        "Treat the id as invented, unless the tool lets the agent choose one.";
    RECALL_FAILED "recall-failed" Warning
        "A Brain conversation has `status: \"failed\"`."
        "Read its `failed_reason`, which the message starts to quote.";
    PART_UNREAD "part-unread" Warning
        "A message or part that may matter is in no [known form](recall.md#forms). The checks that \
         need every call and result were skipped."
        "Convert the conversation to a form that is read.";
    OUTPUT_NOT_JSON "output-not-json" Warning
        "An output holds elements as text, or outside a KIP 2.0 response, so they could not be \
         cited."
        "Have the tool return the KIP response itself, as JSON and not as a `repr`.";
}

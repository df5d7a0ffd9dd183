//! What can be wrong with an agent's conversation. Each rule has its meaning, then its remedy.

rules! { RECALL:
    FOUND_WITHOUT_RETRIEVAL "found-without-retrieval" Warning
        "The footer says `found: true`, but no tool returned a row, hit or element."
        "Do not trust the answer as recalled.";
    CITED_NOT_RETRIEVED "cited-not-retrieved" Warning
        "The final answer names a memory's id that nothing showed the agent."
        "Treat the citation as invented.";
    FOOTER_MALFORMED "footer-malformed" Warning
        "The self-report, or a field of it, is unreadable."
        "Fix the prompt that asks for it.";
    CALL_UNANSWERED "call-unanswered" Warning
        "A tool call has no result, though the conversation went on."
        "Check that the export kept every message.";
    OUTPUT_UNPAIRED "output-unpaired" Warning
        "A tool result has no call."
        "The same.";
    OUTPUT_NOT_JSON "output-not-json" Warning
        "An output holds elements as text, or outside a KIP 2.0 response, so they could not be \
         cited."
        "Have the tool return the KIP response itself, as JSON and not as a `repr`.";
}

//! Recall diagnostics: what an agent retrieved, read from its tool outputs.

//! Any text as a model's answer, which may end in a self-report.
#![no_main]

use libfuzzer_sys::fuzz_target;
use onrecord::recall::{META_CLOSE, META_OPEN, split_footer, truncate_chars};

fuzz_target!(|text: &str| {
    match split_footer(text) {
        (answer, None) => assert_eq!(answer, text.trim_end()),
        // A footer whose tag is mistyped stays in the answer.
        (answer, Some(footer)) if answer == text.trim_end() => assert!(footer.flaw.is_some()),
        (answer, Some(footer)) => {
            assert!(answer.len() + META_OPEN.len() + META_CLOSE.len() <= text.len() + 1);
            assert!(footer.has_payload || footer.flaw.is_some());
            assert!(footer.uncertainty.is_none_or(|u| (0.0..=1.0).contains(&u)));
        }
    }

    // Nothing in an answer can hide or change the footer that follows it.
    let report = r#"{"found": false, "uncertainty": 0.25}"#;
    let whole = format!("{text}\n{META_OPEN}{report}{META_CLOSE}");
    let (answer, footer) = split_footer(&whole);
    let footer = footer.unwrap();
    assert_eq!(answer, text.trim_end());
    assert_eq!(
        (footer.found, footer.uncertainty),
        (Some(false), Some(0.25))
    );

    let limit = text.len() / 2;
    let kept: String = text.chars().take(limit).collect();
    assert!(truncate_chars(text, limit).starts_with(&kept));
});

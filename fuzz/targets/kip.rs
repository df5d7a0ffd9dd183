//! Any text as a KIP command.
#![no_main]

use libfuzzer_sys::fuzz_target;
use onrecord::kip::classify;

const STATEMENTS: [&str; 3] = ["PURGE :id", "upsert CONCEPT {}", "FIND(?x) WHERE {}"];

fuzz_target!(|text: &str| {
    let Ok(command) = classify(text) else {
        return;
    };
    assert_eq!(classify(&format!("// why\n {text}\n// end")), Ok(command));
    // No read can carry a second statement, before it or after it.
    for second in STATEMENTS {
        assert!(classify(&format!("{text}\n{second}")).is_err());
        assert!(classify(&format!("{second}\n{text}")).is_err());
    }
});

//! Canonical JSON of any text, against what `serde_json` writes for the same value.
#![no_main]

use libfuzzer_sys::fuzz_target;
use onrecord::diagnostic::Code;
use onrecord::log::canonical_json;
use serde_json::Value;

fn has_float(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.is_f64(),
        Value::Array(items) => items.iter().any(has_float),
        Value::Object(members) => members.values().any(has_float),
        _ => false,
    }
}

/// Outside strings, JSON has one colon for each key.
fn keys_in(json: &str) -> usize {
    let unescaped = json.replace("\\\\", "").replace("\\\"", "");
    let outside_strings = unescaped.split('"').step_by(2);
    outside_strings.map(|text| text.matches(':').count()).sum()
}

fuzz_target!(|json: &str| {
    let ours = canonical_json(json);
    match serde_json::from_str::<Value>(json) {
        Ok(value) => {
            // Its maps are sorted, and keep the last of a repeated key.
            let theirs = value.to_string();
            match ours {
                Ok(ours) => {
                    assert_eq!(ours, theirs.as_bytes());
                    assert!(!has_float(&value) && keys_in(json) == keys_in(&theirs));
                    assert_eq!(canonical_json(&theirs).unwrap(), ours);
                }
                Err(_) if keys_in(json) != keys_in(&theirs) => {}
                Err(fault) => assert!(fault.code == Code::CONTENT_MISMATCH && has_float(&value)),
            }
        }
        // It stops one level of nesting sooner than we do.
        Err(error) => assert!(ours.is_err() || error.to_string().starts_with("recursion limit")),
    }
});

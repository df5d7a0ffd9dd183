//! Any text as a model's output, which may hold a JSON object.
#![no_main]

use libfuzzer_sys::fuzz_target;
use onrecord::recall::json_payload;
use serde_json::Value;
use serde_json::value::RawValue;

fuzz_target!(|text: &str| {
    if let Some(payload) = json_payload(text) {
        assert!(payload.starts_with('{'));
        serde_json::from_str::<&RawValue>(payload).unwrap();
        for wrapped in [
            payload.to_owned(),
            format!("Here it is:\n```json\n{payload}\n```\n"),
            format!("<think>{{\"draft\": 1}}</think>{payload} {{\"later\": 2}}"),
        ] {
            assert_eq!(json_payload(&wrapped), Some(payload));
        }
    }
    if let Ok(Value::Object(_)) = serde_json::from_str(text) {
        assert_eq!(json_payload(text), Some(text.trim_ascii()));
    }
});

//! The kernel that unescapes a string, against the parser, at each level of vector instructions.
#![no_main]

use jiter::Jiter;
use libfuzzer_sys::fuzz_target;
use onrecord::json::strings::{levels, unescape, unescaped_length};

fuzz_target!(|spelled: &str| {
    let json = format!("\"{spelled}\"");
    let mut jiter = Jiter::new(json.as_bytes());
    let text = jiter.known_str().map(str::to_owned);
    for level in levels() {
        if let Ok(text) = &text {
            assert_eq!(unescape(level, &json[1..jiter.current_index() - 1]), *text);
            assert_eq!(
                unescaped_length(&json[1..jiter.current_index() - 1]),
                text.len()
            );
        }
        // Whatever it is given, the result must be UTF-8.
        assert!(str::from_utf8(unescape(level, spelled).as_bytes()).is_ok());
    }
});

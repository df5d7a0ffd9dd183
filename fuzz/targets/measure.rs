//! The kernel that finds a string's end, against the parser, at each level of vector instructions.
#![no_main]

use jiter::Jiter;
use libfuzzer_sys::fuzz_target;
use onrecord::json::strings::{Extent, glance, levels, measure};

fuzz_target!(|rest: &[u8]| {
    let json = [b"\"", rest].concat();
    let mut jiter = Jiter::new(&json);
    let spelled = jiter.known_bytes().ok();
    let extent = spelled.map(|spelled| Extent {
        length: spelled.len(),
        has_escapes: spelled.contains(&b'\\'),
    });
    // It may leave `\b` to the parser, and nothing else that is valid.
    let may_decline = spelled.is_none_or(|s| s.windows(2).any(|pair| pair == br"\b"));
    for level in levels() {
        let measured = measure(level, &json, 1);
        assert!(measured == extent || (measured.is_none() && may_decline));
    }
    if let Some(length) = glance(rest) {
        let has_escapes = false;
        assert_eq!(
            extent,
            Some(Extent {
                length,
                has_escapes
            })
        );
    }
});

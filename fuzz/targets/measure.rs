//! The kernel that finds a string's end, against the parser, at each level of vector instructions.
#![no_main]

use jiter::Jiter;
use libfuzzer_sys::fuzz_target;
use onrecord::json::strings::{ascii_start, glance, levels, measure};

fuzz_target!(|rest: &[u8]| {
    let json = [b"\"", rest].concat();
    let mut jiter = Jiter::new(&json);
    let spelled = jiter.known_bytes().ok();
    let extent = spelled.map(|spelled| (spelled.len(), spelled.contains(&b'\\')));
    // It may leave `\b` to the parser, and nothing else that is valid.
    let may_decline = spelled.is_none_or(|s| s.windows(2).any(|pair| pair == br"\b"));
    for level in levels() {
        let Some(measured) = measure(level, &json, 1) else {
            assert!(may_decline);
            continue;
        };
        assert_eq!(Some((measured.length, measured.has_escapes)), extent);
        if measured.is_plain_ascii {
            let mut jiter = Jiter::new(&json);
            let mut text = jiter.known_str().unwrap().bytes();
            assert!(text.all(|byte| matches!(byte, b'\t' | b'\n' | 0x20..0x80)));
        }
    }
    if let Some(block) = rest.first_chunk() {
        let is_plain = |byte: &&u8| matches!(byte, b' '..=0x7f) && !br#""\"#.contains(byte);
        assert!(
            ascii_start(block)
                .as_bytes()
                .iter()
                .eq(block.iter().take_while(is_plain))
        );
    }
    // With more before it, a string near the end of the text is measured too.
    for before in [0, 16] {
        if let Some(length) = glance(&[&vec![b'"'; before], &json[..]].concat(), before + 1) {
            assert_eq!(extent, Some((length, false)));
        }
    }
});

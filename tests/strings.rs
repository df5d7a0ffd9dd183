//! The string kernels agree with the parser, at every alignment and on every kind of processor.

use fearless_simd::Level;
use jiter::Jiter;
use onrecord::json::strings::{
    Extent, append_unescaped, glance, levels, measure, unescape, unescaped_length,
};

const VALID: &[&str] = &[
    "",
    "a",
    "é",
    "漢🙂",
    r"\n",
    r"\\",
    r#"\""#,
    r"\/\f\r\t",
    r"\\\\\\\n",
    r#"\\\""#,
    r"\u00e9",
    r"\u0000",
    r"\uD7FF\ue000",
    r"\uFFFF\n\u4e0A",
    r"\ud83d\ude42",
    r"\uDBFF\uDFFF\uD800\uDC00",
    r"\\u12",
    "\x7f",
];
const OTHER: &[&str] = &[
    r"\b",
    r"\a",
    r"\x",
    r"\é",
    r"\N",
    r"\U0041",
    r"\u12",
    r"\u12g4",
    r"\u 123",
    r"\u12é",
    "\n",
    "\0",
    "\x1f",
    "\\\n",
    r"\ud83d",
    r"\ude42",
    r"\ud83d\n",
    r"\ud83d\ud83d",
    r"\ud83d \ude42",
    r"\ud83d\ude4",
    r"\ud83d\u0041",
    r"\ud83d\\ude42",
    r"\ude42\ud83d",
    r"\",
    "\\u\x1000e9",
];

/// Tells whether the kernel took the string that opens `json`.
fn agrees(level: Level, json: &str) -> bool {
    let mut jiter = Jiter::new(json.as_bytes());
    let text = jiter.next_str().ok().map(str::to_owned);
    let spelled = text.as_ref().map(|_| &json[1..jiter.current_index() - 1]);
    let measured = measure(level, json.as_bytes(), 1);
    let is_plain = |text: &str| {
        text.bytes()
            .all(|byte| matches!(byte, b'\t' | b'\n' | 0x20..0x80))
    };
    let extent = spelled.map(|spelled| Extent {
        length: spelled.len(),
        has_escapes: spelled.contains('\\'),
        is_plain_ascii: measured.is_some_and(|it| it.is_plain_ascii)
            && text.as_deref().is_some_and(is_plain),
    });
    assert!(measured.is_none() || measured == extent, "{level:?} {json}");
    if let Some(length) = glance(json.as_bytes(), 1) {
        assert_eq!(text.as_deref(), Some(&json[1..=length]));
    }
    assert_eq!(
        spelled.map(|spelled| unescape(level, spelled)),
        text,
        "{level:?} {json}"
    );
    assert_eq!(
        spelled.map(|spelled| append_unescaped(level, "é\\".into(), spelled)),
        text.as_ref().map(|text| format!("é\\{text}")),
    );
    assert_eq!(spelled.map(unescaped_length), text.map(|text| text.len()));
    // Text that is no valid string must still give UTF-8, which a debug build checks.
    unescape(level, json);
    measured.is_some()
}

#[test]
fn every_piece_at_every_alignment_with_every_tail() {
    for level in levels() {
        for before in 0..=130 {
            // Each tail length meets each piece, and the shortest meet every alignment.
            for after in [0, 1, before % 67, 66 - before % 67] {
                let (before, after) = ("x".repeat(before), "y".repeat(after));
                for piece in VALID {
                    assert!(
                        agrees(level, &format!("\"{before}{piece}{after}\"")),
                        "{piece}"
                    );
                    assert!(agrees(
                        level,
                        &format!("\"{before}{piece}\"{after}\n\\x\\u\"")
                    ));
                    agrees(level, &format!("\"{before}{piece}{after}"));
                }
                for piece in OTHER {
                    assert!(
                        !agrees(level, &format!("\"{before}{piece}{after}\"")),
                        "{piece}"
                    );
                }
            }
        }
    }
}

#[test]
fn long_mixtures() {
    let mut seed = 1_u64;
    let mut pick = |below: usize| {
        seed = seed
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (seed >> 33) as usize % below
    };
    for _ in 0..2000 {
        let mut pieces = Vec::from_iter((0..pick(80)).map(|_| VALID[pick(VALID.len())]));
        let valid = format!("\"{}\"", pieces.concat());
        pieces.insert(pick(pieces.len() + 1), OTHER[pick(OTHER.len())]);
        for level in levels() {
            assert!(agrees(level, &valid), "{valid}");
            agrees(level, &format!("\"{}\"", pieces.concat()));
        }
    }
}

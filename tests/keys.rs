//! The reader's own steps over keys agree with the parser, however a key is spelled and spaced.

use jiter::JsonValue;
use onrecord::json::read;

const ODDITIES: &[&str] = &[
    "", " ", "!", "#", ":", "\x7f", "é", "🙂", r"\n", r#"\""#, r"\\", r"\u0061", "\"", "\\", "\n",
    "\0", "\x02",
];
const BLANKS: &[&str] = &["", " ", "  ", "\n                    ", "\r\n\t", "\x0c"];

fn keys_by_parser(json: &str) -> Option<Vec<String>> {
    match JsonValue::parse(json.as_bytes(), false).ok()? {
        JsonValue::Object(members) => {
            Some(members.iter().map(|(key, _)| key.to_string()).collect())
        }
        _ => None,
    }
}

fn keys_by_reader(json: &str) -> Option<Vec<String>> {
    let mut keys = Vec::new();
    let whole = read(json, |reader| {
        reader.object(|value, key| {
            keys.push(key.to_string());
            value.skip()
        })
    });
    whole.ok().map(|()| keys)
}

#[test]
fn every_length_with_every_oddity_and_spacing() {
    let far_from_the_end = format!("\"{}\"", "v".repeat(40));
    for (length, odd) in (0..36).flat_map(|length| ODDITIES.iter().map(move |odd| (length, odd))) {
        let letters = "k".repeat(length);
        for key in [format!("{odd}{letters}"), format!("{letters}{odd}")] {
            for blank in BLANKS {
                for value in ["1", "[]", "null", "tru", &far_from_the_end] {
                    for json in [
                        format!(r#"{{"{key}":{blank}{value}}}"#),
                        format!(r#"{{"{key}"{blank}:{value}{blank}}}"#),
                        format!(r#"{blank}{{{blank}"a":0,{blank}"{key}":{value}}}"#),
                        format!(r#"{{"a":0{blank},"{key}":{value},{blank}}}"#),
                    ] {
                        assert_eq!(keys_by_reader(&json), keys_by_parser(&json), "{json:?}");
                    }
                }
            }
        }
    }
}

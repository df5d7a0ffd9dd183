//! Any text as a batch to parse, and as questions to render.
#![no_main]

use libfuzzer_sys::fuzz_target;
use onrecord::witness::batch::{Outline, Question, escape, parse, render, unescape};
use onrecord::witness::ids::{QuestionId, Seat};

fuzz_target!(|text: &str| {
    match read(text) {
        Some((Outline { round, canonical }, questions)) => {
            assert_eq!(canonical, round_trip(round, questions) == text);
        }
        None => drop(round_trip(text.len() as u32, as_questions(text))),
    }
    for line in text.split('\n') {
        assert_eq!(unescape(&escape(line)).unwrap(), line);
        if let Ok(plain) = unescape(line) {
            assert_eq!(escape(&plain), line);
        }
    }
});

type Asked = (Seat, QuestionId, String);

fn read(text: &str) -> Option<(Outline, Vec<Asked>)> {
    let mut questions = Vec::new();
    let read = parse(text, |quoted| {
        questions.push((quoted.seat, quoted.id, quoted.text().into_owned()));
    });
    if let Err(error) = &read {
        assert!((1..=text.split('\n').count()).contains(&error.line.unwrap()));
    }
    Some((read.ok()?, questions))
}

/// Renders the questions, which must parse back, and gives the text.
fn round_trip(round: u32, mut asked: Vec<Asked>) -> String {
    let questions = asked
        .iter()
        .map(|&(seat, id, ref text)| Question { id, seat, text });
    let text = render(round, &questions.collect::<Vec<_>>()).unwrap();
    asked.sort_by_key(|(seat, ..)| *seat);
    let canonical = true;
    assert_eq!(read(&text), Some((Outline { round, canonical }, asked)));
    text
}

/// A question for each piece between `#`s, whose length picks its seat and the width of its id.
fn as_questions(text: &str) -> Vec<Asked> {
    let question = |piece: &str| {
        let id = QuestionId::new(u32::MAX >> (piece.len() % 32)).unwrap();
        (Seat::ALL[piece.len() % 4], id, piece.to_owned())
    };
    text.split('#').map(question).collect()
}

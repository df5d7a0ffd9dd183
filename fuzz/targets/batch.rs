//! Any text as a batch to parse, and as questions to render.
#![no_main]

use libfuzzer_sys::fuzz_target;
use onrecord::witness::batch::{BatchError, Overview, Question, escape, parse, render, unescape};
use onrecord::witness::chars::Chars;
use onrecord::witness::ids::{QuestionId, Seat};

fuzz_target!(|text: &str| {
    let parsed = read(text);
    assert_eq!(read(&code_points(text)[..]), parsed);
    match parsed {
        Ok((Overview { round, canonical }, questions)) => {
            assert_eq!(canonical, round_trip(round, questions) == text);
        }
        Err(error) => {
            assert!((1..=text.split('\n').count()).contains(&error.line.unwrap()));
            round_trip(text.len() as u32, as_questions(text));
        }
    }
    for line in text.split('\n') {
        assert_eq!(unescape(&*escape(line)).unwrap(), line);
        if let Ok(plain) = unescape(line) {
            assert_eq!(escape(&*plain), line);
        }
    }
});

type Asked = (Seat, QuestionId, String);

/// The text as Python holds it.
fn code_points(text: &str) -> Vec<u32> {
    text.chars().map(u32::from).collect()
}

fn read<C: Chars + ?Sized>(text: &C) -> Result<(Overview, Vec<Asked>), BatchError> {
    let mut questions = Vec::new();
    let outline = parse(text, |quoted| {
        questions.push((quoted.seat, quoted.id, quoted.text().to_text().into_owned()));
    })?;
    Ok((outline, questions))
}

/// Renders the questions, which must parse back, and gives the text.
fn round_trip(round: u32, mut asked: Vec<Asked>) -> String {
    fn questions<'a, T>(asked: &'a [Asked], store: fn(&'a str) -> T) -> Vec<Question<T>> {
        let question = |&(seat, id, ref text): &'a Asked| Question {
            id,
            seat,
            text: store(text),
        };
        asked.iter().map(question).collect()
    }
    let text = render(round, &questions(&asked, |text| text)).unwrap();
    let points = render(round, &questions(&asked, code_points)).unwrap();
    assert_eq!(points, code_points(&text));
    asked.sort_by_key(|(seat, ..)| *seat);
    let canonical = true;
    assert_eq!(read(&*text), Ok((Overview { round, canonical }, asked)));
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

//! Times one contender at one job: `PROGRAM CONTENDER JOB FILE`.
//!
//! Prints a JSON pair: the seconds that one call takes, and its result.

mod verify;

use std::error::Error;
use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufRead, BufReader};
use std::time::{Duration, Instant};

use agora_agentkit::govlog::{BatchedQuestion, CouncilDecisionRecord, Testimony, WitnessBatch};
use onrecord::witness::batch::{self, Question};
use onrecord::witness::ids::Seat;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SAMPLE: Duration = Duration::from_millis(10);
const ROUND: u32 = 2;

/// Doubles the number of calls until they fill a sample. The earlier rounds warm the caches.
fn time<T>(mut call: impl FnMut() -> T) -> (f64, T) {
    let mut calls = 1;
    loop {
        let start = Instant::now();
        for _ in 1..calls {
            black_box(call());
        }
        let result = call();
        let elapsed = start.elapsed();
        if elapsed >= SAMPLE {
            return (elapsed.as_secs_f64() / f64::from(calls), result);
        }
        calls *= 2;
    }
}

fn render_ours(path: &str) -> Result<Value> {
    let asked: Vec<Value> = serde_json::from_slice(&fs::read(path)?)?;
    let question = |asked: &Value| {
        Some(Question {
            id: u32::try_from(asked["id"].as_u64()?).ok()?.try_into().ok()?,
            seat: Seat::parse(asked["seat"].as_str()?).ok()?,
            text: asked["question"].as_str()?.to_owned(),
        })
    };
    let questions: Option<Vec<_>> = asked.iter().map(question).collect();
    let questions = questions.ok_or("not a list of questions")?;
    let (seconds, text) = time(|| batch::render(ROUND, black_box(&questions)));
    Ok(json!([seconds, text.map_err(|error| error.to_string())?]))
}

fn render_upstream(path: &str) -> Result<Value> {
    let questions: Vec<BatchedQuestion> = serde_json::from_slice(&fs::read(path)?)?;
    let batch = WitnessBatch {
        round: ROUND,
        questions,
    };
    Ok(json!(time(|| black_box(&batch).render())))
}

/// Makes an owned text for each question, as upstream does, though our callers may borrow it.
fn parse_ours(path: &str) -> Result<Value> {
    let text = fs::read_to_string(path)?;
    let (seconds, questions) = time(|| {
        let mut questions = Vec::new();
        let overview = batch::parse(black_box(text.as_str()), |asked| {
            questions.push((asked.id, asked.seat, asked.text().into_owned()));
        });
        overview.map(|_| questions)
    });
    let questions = questions.map_err(|error| error.to_string())?.into_iter();
    let questions =
        questions.map(|(id, seat, text)| json!({"id": id, "seat": seat.name(), "question": text}));
    Ok(json!([seconds, questions.collect::<Value>()]))
}

fn parse_upstream(path: &str) -> Result<Value> {
    let text = fs::read_to_string(path)?;
    let (seconds, batch) = time(|| WitnessBatch::parse(black_box(&text)));
    Ok(json!([seconds, batch.ok_or("not a batch")?.questions]))
}

/// Decodes a testimony and parses its batches.
fn read_testimony(json: &str) -> Result<()> {
    let testimony: Testimony = serde_json::from_str(json)?;
    let conversation = testimony.record.conversation();
    for turn in conversation
        .iter()
        .flat_map(|c| c.messages.iter().step_by(2))
    {
        let Some(misanthropic::prompt::message::Block::Text { text, .. }) = turn.content.last()
        else {
            return Err("a user turn does not end with text".into());
        };
        black_box(WitnessBatch::parse(text).ok_or("not a batch")?);
    }
    Ok(())
}

fn read_decision(json: &str) -> Result<()> {
    let decision: CouncilDecisionRecord = serde_json::from_str(json)?;
    let mut contents = decision
        .attachments
        .iter()
        .filter_map(|a| a.content.value());
    contents.try_for_each(|content| read_testimony(content))
}

fn read_lines(path: &str, read: fn(&str) -> Result<()>) -> Result<Value> {
    let (seconds, records) = time(|| -> Result<usize> {
        let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
        let (mut line, mut records) = (String::new(), 0);
        while file.read_line(&mut line)? > 0 {
            read(&line)?;
            records += 1;
            line.clear();
        }
        Ok(records)
    });
    Ok(json!([seconds, records?]))
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let timing = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["onrecord", "render", path] => render_ours(path),
        ["onrecord", "parse", path] => parse_ours(path),
        ["upstream", "render", path] => render_upstream(path),
        ["upstream", "parse", path] => parse_upstream(path),
        ["upstream", "testimonies", path] => read_lines(path, read_testimony),
        ["upstream", "decisions", path] => read_lines(path, read_decision),
        ["upstream", "verify", path] => {
            let (seconds, verdict) = time(|| verify::verify(path.as_ref()));
            Ok(json!([seconds, verdict?]))
        }
        _ => Err("expected a contender, a job and a file".into()),
    }?;
    println!("{timing}");
    Ok(())
}

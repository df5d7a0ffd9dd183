//! Any bytes as a file: framing, every check, and saving what loads.
#![no_main]

use std::io::Cursor;

use libfuzzer_sys::fuzz_target;
use onrecord::input::frame::{Block, Framer};
use onrecord::input::stream::Meter;
use onrecord::jobs::validate::Validate;
use onrecord::json::{self, Layout};
use onrecord::record::Entry;
use onrecord::record::Record;
use onrecord::record::{SHAPES, read_entries};
use onrecord::report::Tally;
use onrecord::scan::Job;
use onrecord::scan::Outbox;
use onrecord::schema::{Load, Save};
use onrecord::witness::model::{Decision, Testimony};
use serde_json::value::RawValue;

fuzz_target!(|file: &[u8]| {
    let whole = read(file, file.len() + 1, inspect);
    let small_block = 1 + file.iter().map(|&byte| byte as usize).sum::<usize>() % 97;
    assert_eq!(read(file, small_block, |_| {}), whole);

    let lines = whole.0.findings.iter().map(|found| found.position.line);
    assert!(lines.clone().is_sorted());
    assert!(lines.max().unwrap_or(1) as usize <= file.split(|&byte| byte == b'\n').count());
    // What is not JSON never passes, be it in a file or in memory.
    if !is_json(file) {
        assert!(whole.0.counts.invalid > 0 || whole.1.is_some());
    }
    let in_memory = Validate::default().check(file);
    assert!(is_json(file) || in_memory.counts.invalid > 0);
});

/// The findings, and why the file could not be read whole.
fn read(file: &[u8], block_bytes: usize, inspect: fn(&Entry)) -> (Tally, Option<String>) {
    let stream = Box::new(Cursor::new(file.to_vec()));
    let mut framer = Framer::new(stream, Meter::default(), SHAPES, block_bytes);
    let (mut block, mut tally) = (Block::default(), Outbox::holding());
    loop {
        let more = framer.next(&mut block);
        let mut validate = |entry: &Entry| {
            inspect(entry);
            Validate::default().visit(entry, &mut tally);
        };
        block.visit(|position, stretch| read_entries(position, stretch, &mut validate));
        if !matches!(more, Ok(true)) {
            return (
                tally.into_inner(),
                more.err().map(|error| error.to_string()),
            );
        }
    }
}

/// Whether another parser reads `file` as JSON values, between byte-order marks and separators.
fn is_json(file: &[u8]) -> bool {
    str::from_utf8(file).is_ok_and(|text| {
        let text = text.replace(['\u{feff}', '\u{1e}'], " ");
        let mut values = serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>();
        values.all(|value| value.is_ok())
    })
}

/// What loads must save as JSON that loads, and then saves the same.
fn inspect(entry: &Entry) {
    let save = |record: &dyn Save, layout| json::write(layout, |out| record.save(out)).0;
    match &entry.record {
        _ if !entry.wrong_values.is_empty() => {}
        Ok(Record::Testimony(testimony)) => {
            let pretty = save(&**testimony, Layout::Pretty);
            let again = json::read(&pretty, Testimony::load).unwrap();
            assert_eq!(
                save(&again, Layout::Compact),
                save(&**testimony, Layout::Compact)
            );
        }
        Ok(Record::Decision(decision, _)) => {
            let compact = save(&**decision, Layout::Compact);
            let again = json::read(&compact, Decision::load).unwrap();
            assert_eq!(save(&again, Layout::Compact), compact);
        }
        _ => {}
    }
}

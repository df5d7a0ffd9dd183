//! Judging the chain and the contents, once every file has been read.

use std::path::Path;
use std::sync::Arc;
use std::{io, mem};

use foldhash::HashSet;

use super::gather::{Content, Origin};
use super::reread::{Rereader, Span};
use super::threads::in_parallel;
use super::{Holds, Summary, Verification};
use crate::diagnostic::{Code, Fault, Position, Severity};
use crate::log::{Chain, EntryId, Matched, Pin};
use crate::report::Finding;
use crate::scan::{Problem, Sink, thread_count};
use crate::witness::check::HOW_TO_GET;

/// How many signatures a thread checks between two chances to stop, which is about 50 ms.
const SIGNATURES_AT_ONCE: usize = 1024;
/// How much content is read again before it is replayed and let go.
const REPLAYED_AT_ONCE: usize = 2 << 20;

/// Is asked now and then, and its error ends the work.
type GoOn<'f, E> = &'f mut dyn FnMut() -> Result<(), E>;

/// Stored content whose revisions are still to replay.
struct Replay {
    link: usize,
    file: Arc<Path>,
    span: Span,
}

impl Verification {
    /// Completes the report. `go_on` is asked now and then, and its error ends the work.
    pub fn judge<E>(&mut self, go_on: GoOn<E>) -> Result<Summary, E> {
        if self.links.is_empty() && !self.report_empty_chain() {
            let cause = "no chain was found: give the file that has the log's links".to_owned();
            self.report.fail(Problem { file: None, cause });
            return Ok(Summary::default());
        }
        let mut chain = self.walk(go_on)?;
        let mut replays = self.check_links(&mut chain);
        let has_contents = !self.contents.is_empty();
        replays.extend(self.check_contents(&mut chain));
        self.replay(&chain, replays, go_on)?;
        let verdicts = chain.verdicts();
        let unseen = verdicts
            .iter()
            .enumerate()
            .filter(|(_, v)| v.content_matches.is_none());
        for (index, verdict) in unseen.clone().filter(|_| has_contents) {
            let message = format_args!("no content was given for {}", verdict.link.id);
            self.add_to_link(
                &chain,
                index,
                Fault::new(Code::CONTENT_MISSING, "", message),
            );
        }
        if let Some((file, pin)) = &self.expected.pin
            && let Err(fault) = pin.check(&chain)
        {
            self.report
                .add(&file.as_path().into(), Finding::at(Position::START, *fault));
        }
        let has_errors = self
            .report
            .codes
            .keys()
            .any(|code| code.severity() == Severity::Error);
        let is_clean = !has_errors && self.report.problems.is_empty();
        Ok(Summary {
            head: chain.head(),
            entries: verdicts.len(),
            contents_checked: verdicts.len() - unseen.count(),
            retroactive: verdicts.iter().filter(|v| v.link.is_retroactive()).count(),
            pin: Pin::of(&chain).filter(|_| is_clean),
        })
    }

    /// Tells whether a file was meant as the chain, though it has no link that can be read.
    fn report_empty_chain(&mut self) -> bool {
        let holding = |wanted| self.files.iter().find(|(_, holds)| *holds == wanted);
        let Some((file, _)) = holding(Holds::Links).or(holding(Holds::Nothing)) else {
            return false;
        };
        let fault = Fault::new(
            Code::CHAIN_BROKEN,
            "",
            "the chain is empty, so it proves nothing",
        );
        self.report
            .add(&self.name_of(file), Finding::at(Position::START, fault));
        true
    }

    fn walk<E>(&mut self, go_on: GoOn<E>) -> Result<Chain, E> {
        let walked = Chain::walk(mem::take(&mut self.links), &self.expected.trust);
        let (threads, mut are_valid) = (thread_count(self.threads), Vec::new());
        while are_valid.len() < walked.signatures() {
            go_on()?;
            let done = are_valid.len();
            let batch = (walked.signatures() - done).min(threads * SIGNATURES_AT_ONCE);
            are_valid.extend(in_parallel(batch, threads, |task| {
                walked.is_valid(done + task)
            }));
        }
        Ok(walked.finish(&are_valid))
    }

    fn check_links(&mut self, chain: &mut Chain) -> Vec<Replay> {
        let mut replays = Vec::new();
        for link in 0..chain.verdicts().len() {
            let mut findings = chain.findings(link);
            let own_content = chain.check_own_content(link);
            let verdict = &chain.verdicts()[link];
            let (file, origin) = &mut self.link_origins[verdict.given_at];
            match (own_content, origin.content) {
                (Ok(Matched::NeedsReplay), Some(span)) => {
                    replays.push(Replay {
                        link,
                        file: Arc::clone(file),
                        span,
                    });
                }
                (checked, _) => findings.extend(checked.err().map(|fault| *fault)),
            }
            // A link in the middle of a run has no finding of its own.
            if !verdict.faults.is_empty() {
                origin.count_as_invalid(&mut self.report.counts);
            }
            for fault in findings {
                self.add_to_link(chain, link, fault);
            }
        }
        replays
    }

    fn check_contents(&mut self, chain: &mut Chain) -> Vec<Replay> {
        let (mut replays, mut map_keys) = (Vec::new(), HashSet::default());
        for (file, mut content) in mem::take(&mut self.contents) {
            let id = content.download.id;
            let mut faults = Vec::new();
            if content.is_map_member && !map_keys.insert((Arc::as_ptr(&file), id)) {
                faults.push(*Fault::schema(format_args!("the key {id} is repeated")));
            }
            if let Some(link) = check_content(chain, &content, &mut faults) {
                let replay = |span| Replay {
                    link,
                    file: Arc::clone(&file),
                    span,
                };
                replays.extend(content.origin.content.map(replay));
            }
            for fault in faults {
                self.add(&file, &mut content.origin, id, fault);
            }
        }
        replays
    }

    fn replay<E>(
        &mut self,
        chain: &Chain,
        mut replays: Vec<Replay>,
        go_on: GoOn<E>,
    ) -> Result<(), E> {
        // Every copy of an entry's stored content has the same value.
        let mut replayed = HashSet::default();
        replays.retain(|replay| replayed.insert(replay.link));
        replays.sort_by(|a, b| (&a.file, a.span.place()).cmp(&(&b.file, b.span.place())));
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for of_one_file in replays.chunk_by(|a, b| a.file == b.file) {
            let mut reader = None;
            for replay in of_one_file {
                go_on()?;
                match read_again(&mut reader, replay) {
                    Ok(content) => {
                        bytes += content.len();
                        batch.push((replay, content));
                    }
                    Err(error) => {
                        self.fail_to_read(replay, error);
                        break;
                    }
                }
                if bytes >= REPLAYED_AT_ONCE {
                    self.replay_batch(chain, mem::take(&mut batch));
                    bytes = 0;
                }
            }
        }
        self.replay_batch(chain, batch);
        Ok(())
    }

    fn replay_batch(&mut self, chain: &Chain, batch: Vec<(&Replay, String)>) {
        let outcomes = in_parallel(batch.len(), thread_count(self.threads), |task| {
            let (Replay { link, .. }, content) = &batch[task];
            chain
                .needs_replay(*link, content)
                .then(|| chain.replay(*link, content))
        });
        for ((replay, _), outcome) in batch.iter().zip(outcomes) {
            match outcome {
                Some(Ok(())) => {}
                Some(Err(fault)) => self.add_to_link(chain, replay.link, *fault),
                None => self.fail_to_read(replay, io::Error::other("it changed while it was read")),
            }
        }
    }

    fn fail_to_read(&mut self, replay: &Replay, error: io::Error) {
        let (file, cause) = (Some(self.name_of(&replay.file)), error.to_string());
        self.report.fail(Problem { file, cause });
    }

    fn add_to_link(&mut self, chain: &Chain, index: usize, fault: Fault) {
        let verdict = &chain.verdicts()[index];
        let (file, mut origin) = self.link_origins[verdict.given_at].clone();
        self.add(&file, &mut origin, verdict.link.id, fault);
        self.link_origins[verdict.given_at].1 = origin;
    }

    fn add(&mut self, file: &Arc<Path>, origin: &mut Origin, id: EntryId, mut fault: Fault) {
        if fault.code.severity() == Severity::Error {
            origin.count_as_invalid(&mut self.report.counts);
        }
        // A chain is served as one line, so the place alone does not tell which entry is meant.
        if !fault.message.contains(id.as_str()) {
            fault.message = format!("{id}: {}", fault.message);
        }
        let id = Some(id.as_str().into());
        let finding = Finding {
            id,
            ..Finding::at(origin.position, fault)
        };
        self.report.add(&self.name_of(file), finding);
    }
}

/// Gives the index of the content's link, if its revisions are to be replayed.
fn check_content(chain: &mut Chain, content: &Content, faults: &mut Vec<Fault>) -> Option<usize> {
    let link = chain
        .find(content.download.id)
        .map_err(|fault| faults.push(*fault))
        .ok()?;
    let contradiction = content
        .download
        .check_against(&chain.verdicts()[link].link)
        .err();
    faults.extend(contradiction.map(|fault| *fault));
    match chain.check_content(link, content.hash.clone()) {
        Ok(Matched::NeedsReplay) => return Some(link),
        Err(mut fault) if content.hash.is_ok() => {
            if content.is_partial {
                fault.message = format!("only a whole entry can be verified: {HOW_TO_GET}");
            }
            faults.push(*fault);
        }
        _ => {}
    }
    None
}

fn read_again(reader: &mut Option<Rereader>, replay: &Replay) -> io::Result<String> {
    match reader {
        Some(reader) => reader.read(replay.span),
        None => reader
            .insert(Rereader::open(&replay.file)?)
            .read(replay.span),
    }
}

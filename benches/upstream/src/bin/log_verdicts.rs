//! Verifies signed logs with both crates, for tests/interop/test_log.py.
//!
//! Each line of input is a case in the form of upstream's vectors. Each line of output has both
//! verdicts in the form of a vector's `expect`, or null where a link cannot be read.

use std::collections::BTreeMap;
use std::error::Error;
use std::io;

use agora_agentkit::govlog::{self, KeyAnchor, PublicKeyHex, RootSet};
use onrecord::json::{Reader, read};
use onrecord::log::{Chain, EntryId, Link, Matched, TEXT_NAMES, Trust, Verdict, content_hash};
use serde_json::{Value, from_value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn contents(case: &Value) -> impl Iterator<Item = (&String, &Value)> {
    case["contents"].as_object().into_iter().flatten()
}

fn upstream(case: &Value) -> Result<Value> {
    let Ok(links) = govlog::links_from_json(&case["links"]) else {
        return Ok(Value::Null);
    };
    let keys = |name: &str| from_value::<Vec<PublicKeyHex>>(case[name].clone());
    let genesis: PublicKeyHex = from_value(case["genesis_key"].clone())?;
    let anchor = keys("anchor")?
        .into_iter()
        .fold(KeyAnchor::default(), KeyAnchor::with);
    let roots = RootSet::new(
        keys("root_keys")?,
        from_value(case["root_threshold"].clone())?,
    );
    let mut report = govlog::verify_chain(&links, &genesis.to_verifying_key()?, &anchor, &roots);
    for (id, content) in contents(case) {
        if let Some(link) = links.iter().find(|link| link.id.to_string() == *id) {
            report.check_content(link, content);
        }
    }
    Ok(serde_json::to_value(report.settle())?)
}

fn ours(case: &Value) -> Result<Value> {
    let given = case["links"].as_array().ok_or("no links")?;
    let links = given
        .iter()
        .map(|link| Link::read(&mut Reader::new(&link.to_string())));
    let Ok(links) = links.collect() else {
        return Ok(Value::Null);
    };
    let trust = read(&case.to_string(), Trust::read).map_err(|fault| fault.to_string())?;
    let mut chain = Chain::verify(links, &trust);
    let mut replay_failed = vec![false; given.len()];
    for (index, failed) in replay_failed.iter_mut().enumerate() {
        if chain.check_own_content(index) == Ok(Matched::NeedsReplay) {
            let data = &given[chain.verdicts()[index].given_at]["data"];
            *failed = chain.replay(index, &data.to_string()).is_err();
        }
    }
    for (id, content) in contents(case) {
        let json = content.to_string();
        if let Ok(index) = chain.find(EntryId::parse(id).ok_or("no id")?)
            && chain.check_content(index, content_hash(&json)) == Ok(Matched::NeedsReplay)
        {
            replay_failed[index] |= chain.replay(index, &json).is_err();
        }
    }
    Ok(describe(&chain, &replay_failed))
}

/// The name of an enum's variant, as JSON spells it.
fn snake_case(variant: impl std::fmt::Debug) -> String {
    let mut words = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !words.is_empty() {
            words.push('_');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}

fn describe(chain: &Chain, replay_failed: &[bool]) -> Value {
    let verdicts = chain.verdicts();
    let id = |verdict: &Verdict| verdict.link.id.to_string();
    let ids = |indexes: &[usize]| {
        indexes
            .iter()
            .map(|&at| id(&verdicts[at]))
            .collect::<Vec<_>>()
    };
    let entry = |(verdict, replay_failed): (&Verdict, &bool)| {
        let texts = TEXT_NAMES.iter().zip(verdict.texts);
        let texts: BTreeMap<_, _> = texts
            .filter_map(|(name, status)| Some((name, snake_case(status?))))
            .collect();
        json!({
            "id": id(verdict),
            "signature_valid": verdict.signature_valid,
            "link_valid": verdict.link_valid,
            "content_matches": verdict.content_matches,
            "retroactive": verdict.link.is_retroactive(),
            "out_of_order": verdict.out_of_order,
            "redacted": verdict.is_redacted(),
            "repudiated": verdict.repudiated,
            "amended_by": ids(&verdict.amended_by),
            "texts": (!texts.is_empty()).then_some(texts),
            "problem": !verdict.faults.is_empty() || *replay_failed,
            "revisions": ids(&verdict.revisions),
            "latest_data_hash": verdict.latest_data_hash.map(|hash| hash.to_string()),
            "superseded_revisions": ids(&verdict.revisions[..verdict.superseded_revisions]),
        })
    };
    let entries: Vec<Value> = verdicts.iter().zip(replay_failed).map(entry).collect();
    let keys = chain.keys().iter().map(|period| {
        json!({
            "public_key": period.public_key().to_string(),
            "from_seq": period.from_seq,
            "through_seq": period.through_seq,
            "status": snake_case(period.status),
            "introduced_by": period.introduced_by.map(|id| id.to_string()),
            "retired_by": period.retired_by.map(|id| id.to_string()),
            "certified": period.certified,
        })
    });
    let amended = verdicts
        .iter()
        .filter(|verdict| !verdict.amended_by.is_empty());
    json!({
        "ok": entries.iter().all(|e| e["problem"] == false && e["content_matches"] != false),
        "head": chain.head().map(|head| head.id.to_string()),
        "public_key": chain.keys().last().map(|period| period.public_key().to_string()),
        "keys": keys.collect::<Value>(),
        "repudiated": verdicts.iter().filter(|v| v.repudiated).map(id).collect::<Value>(),
        "unanchored_keys": chain.unanchored_key().iter().map(|key| key.to_string()).collect::<Value>(),
        "standing": amended.map(|v| (id(v), snake_case(v.standing))).collect::<Value>(),
        "entries": entries,
    })
}

fn main() -> Result<()> {
    for line in io::stdin().lines() {
        let case: Value = serde_json::from_str(&line?)?;
        println!(
            "{}",
            json!({"ours": ours(&case)?, "upstream": upstream(&case)?})
        );
    }
    Ok(())
}

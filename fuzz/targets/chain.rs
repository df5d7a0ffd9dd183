//! The walk of any chain, and the replay of its revisions.
//!
//! A fuzzer cannot forge signatures, so a link without an attestation is given a true one, as
//! reference/log.py would make it. That lets mutations reach the rules behind the signatures.
#![no_main]

use ed25519_dalek::{Signer, SigningKey};
use libfuzzer_sys::fuzz_target;
use onrecord::json::{Reader, read};
use onrecord::log::{Chain, Hash, KeyStatus, Link, Matched, Pin, PublicKey, Trust, content_hash};
use serde_json::{Value, json};

const CREATED_AT: &str = "2026-11-02T15:00:00Z";
const SECONDS: i64 = 1_793_631_600;

fn key(name: &str) -> SigningKey {
    SigningKey::from_bytes(&Hash::of(&[name.as_bytes()]).0)
}

fn public(name: &str) -> String {
    PublicKey(key(name).verifying_key().to_bytes()).to_string()
}

fn attest(link: &mut Value, position: usize, prev_hash: &Value) -> Option<()> {
    let data_hash = content_hash(&link["data"].to_string()).ok()?;
    let envelope = format!(
        "{{\"agora_governance_log\":1,\"id\":{},\"entry_type\":{},\"created_at\":{SECONDS}000000,\
         \"prev_hash\":{prev_hash},\"data_hash\":\"{data_hash}\"}}",
        link["id"], link["entry_type"],
    );
    let entry_hash = Hash::of(&[envelope.as_bytes()]);
    let message = Hash::of(&[&entry_hash.0, &SECONDS.to_le_bytes()]);
    let signature = key(link["signer"].as_str()?).sign(&message.0);
    link["created_at"] = CREATED_AT.into();
    link["attestation"] = json!({
        "envelope_version": 1,
        "chain_seq": position,
        "prev_hash": prev_hash,
        "data_hash": data_hash.to_string(),
        "entry_hash": entry_hash.to_string(),
        "signature": format!("{signature:x}"),
        "signed_at": CREATED_AT,
        "retroactive": false,
    });
    Some(())
}

fn check(chain: &Chain) {
    for (index, verdict) in chain.verdicts().iter().enumerate() {
        let is_authentic = verdict.signature_valid && verdict.link_valid;
        assert!(is_authentic || !verdict.faults.is_empty());
        for &amendment in &verdict.amended_by {
            let amending = &chain.verdicts()[amendment];
            assert!(amendment > index && !amending.repudiated);
            assert!(amending.signature_valid && amending.link_valid);
        }
    }
    let (last, earlier) = chain.keys().split_last().unwrap();
    assert!(last.status == KeyStatus::Active && last.through_seq.is_none());
    for (period, next) in earlier.iter().zip(&chain.keys()[1..]) {
        assert!((period.from_seq..next.from_seq).contains(&period.through_seq.unwrap()));
        assert!(period.certified && period.retired_by == next.introduced_by);
    }
    if let Some(pin) = Pin::of(chain) {
        read(&pin.to_json(), Pin::read)
            .unwrap()
            .check(chain)
            .unwrap();
    }
}

fuzz_target!(|json: &str| {
    let Ok(mut given) = serde_json::from_str::<Vec<Value>>(json) else {
        return;
    };
    let mut prev_hash = Value::Null;
    for (index, link) in given.iter_mut().enumerate() {
        if link["attestation"].is_null() {
            attest(link, index + 1, &prev_hash);
        }
        prev_hash = link["attestation"]["entry_hash"].clone();
    }
    let read_link = |link: &Value| Link::read(&mut Reader::new(&link.to_string())).ok();
    given.retain(|link| read_link(link).is_some());
    let trust = json!({
        "genesis_key": public("invented genesis"),
        "anchor": [],
        "root_keys": [public("invented root 1")],
        "root_threshold": 1,
    });
    let trust = read(&trust.to_string(), Trust::read).unwrap();
    let mut chain = Chain::verify(given.iter().filter_map(read_link).collect(), &trust);
    check(&chain);
    for index in 0..given.len() {
        if chain.check_own_content(index) == Ok(Matched::NeedsReplay) {
            let data = &given[chain.verdicts()[index].given_at]["data"];
            let _may_fail = chain.replay(index, &data.to_string());
        }
    }
});

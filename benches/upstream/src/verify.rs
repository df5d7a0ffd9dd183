//! Verifies a signed log with agora-agentkit, from the files that our command is given.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use agora_agentkit::govlog::{self, GovernanceChainLink, KeyAnchor, PublicKeyHex, RootSet};
use serde_json::Value;

use crate::Result;

fn read(path: &Path) -> Result<Value> {
    Ok(serde_json::from_str(&fs::read_to_string(path)?)?)
}

/// `folder` has `trust.json` and `chain.json`, with `contents.json` or else `entries`. Gives
/// whether the log is sound, its head, and how many contents matched.
pub fn verify(folder: &Path) -> Result<(bool, Option<String>, usize)> {
    let genesis: PublicKeyHex =
        serde_json::from_value(read(&folder.join("trust.json"))?["genesis_key"].take())?;
    let links = govlog::links_from_json(&read(&folder.join("chain.json"))?)?;
    let (key, anchor) = (genesis.to_verifying_key()?, KeyAnchor::pinned(genesis));
    let mut report = govlog::verify_chain(&links, &key, &anchor, &RootSet::published());
    let by_id: HashMap<String, &GovernanceChainLink> = links
        .iter()
        .map(|link| (link.id.to_string(), link))
        .collect();
    let map = folder.join("contents.json");
    if map.exists() {
        for (id, content) in read(&map)?.as_object().ok_or("not a map")? {
            report.check_content(by_id[id], content);
        }
    } else {
        for (id, link) in by_id {
            report.check_content(
                link,
                &read(&folder.join(format!("entries/{id}.json")))?["data"],
            );
        }
    }
    let report = report.settle();
    let matched = report
        .entries
        .iter()
        .filter(|entry| entry.content_matches == Some(true));
    Ok((
        report.ok,
        report.head.map(|id| id.to_string()),
        matched.count(),
    ))
}

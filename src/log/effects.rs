//! What the authentic amendments of a chain do to the entries that they amend.

use super::amendment::Effect;
use super::chain::Chain;
use super::texts::Openings;
use super::verdict::Verdict;
use crate::diagnostic::{Code, Fault};

/// Completes the verdicts of a chain whose signatures have all been checked.
pub fn apply_amendments(chain: &mut Chain) {
    let mut amendments = Vec::new();
    for index in 0..chain.verdicts.len() {
        chain.verdicts[index].repudiated = chain.keys.is_repudiated(index as u64 + 1);
        check_texts(&mut chain.verdicts[index]);
        amendments.extend(find_target(chain, index).map(|target| (index, target)));
    }
    let verdicts = &mut chain.verdicts;
    // A target comes before its amendment, so one pass backwards also follows a reattestation of
    // a reattestation.
    for &(index, target) in amendments.iter().rev() {
        let effect = verdicts[index]
            .amendment()
            .map(|amendment| &amendment.effect);
        if !verdicts[index].repudiated && matches!(effect, Some(Effect::Reattestation)) {
            verdicts[target].repudiated = false;
        }
    }
    for (index, target) in amendments {
        let (earlier, rest) = verdicts.split_at_mut(index);
        if !rest[0].repudiated {
            apply(&mut rest[0], index, &mut earlier[target]);
        }
    }
}

fn check_texts(verdict: &mut Verdict) {
    let commitments = match (verdict.amendment(), &verdict.link.action) {
        (Some(amendment), _) if verdict.is_authentic() => amendment.commitments,
        // Nothing is known of what such an amendment committed to, and it is at fault already.
        (Some(_), _) | (_, Some(Err(_))) => return,
        _ => [None; 3],
    };
    let none = Openings::default();
    match verdict
        .link
        .texts
        .as_deref()
        .unwrap_or(&none)
        .check(&commitments)
    {
        Ok(texts) => verdict.texts = texts,
        Err(fault) => verdict.faults.push(*fault),
    }
}

/// The index of the entry that the link at `index` amends, if it is an amendment that counts.
fn find_target(chain: &mut Chain, index: usize) -> Option<usize> {
    let verdict = &chain.verdicts[index];
    let amendment = verdict.amendment().filter(|_| verdict.is_authentic())?;
    let target = chain
        .indexes
        .get(&amendment.target)
        .copied()
        .filter(|&target| target < index);
    match amendment.check_target(target.map(|target| &chain.verdicts[target].link)) {
        Ok(()) => target,
        Err(fault) => {
            chain.verdicts[index].faults.push(*fault);
            None
        }
    }
}

fn apply(amending: &mut Verdict, index: usize, target: &mut Verdict) {
    target.amended_by.push(index);
    match amending.amendment().map(|amendment| &amendment.effect) {
        Some(&Effect::Standing(standing)) => target.standing = standing,
        Some(Effect::Revision(revision)) => {
            target.revisions.push(index);
            target.latest_data_hash = Some(revision.resulting_data_hash);
        }
        Some(&Effect::Redaction(redaction)) => {
            target.redaction = Some((redaction, index));
            target.superseded_revisions = target.revisions.len();
            target.latest_data_hash = redaction.resulting_latest_hash;
            if target.latest_data_hash.is_none() && !target.revisions.is_empty() {
                let id = target.link.id;
                let message = format_args!(
                    "{id} was revised, so its redaction needs a `resulting_latest_hash`"
                );
                amending.faults.push(Fault::new(
                    Code::AMENDMENT_INVALID,
                    "/data/redaction",
                    message,
                ));
            }
        }
        _ => {}
    }
}

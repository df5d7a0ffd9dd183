//! The errors and warnings of a chain's links, as people should read them.

use super::chain::Chain;
use super::verdict::Verdict;
use crate::diagnostic::{Code, Fault};

/// One lost link or refused key gives every later link the same fault with one of these codes.
const CONTAGIOUS: [Code; 2] = [Code::CHAIN_BROKEN, Code::SIGNATURE_INVALID];

impl Chain {
    /// All that is wrong with the link at `index`, apart from its content. Of links that follow
    /// each other and fail from one cause, the first speaks for all.
    pub fn findings(&self, index: usize) -> Vec<Fault> {
        let verdict = &self.verdicts[index];
        let mut findings = Vec::new();
        if let Some(key) = self.unanchored_key().filter(|_| index == 0) {
            let message = format_args!("nothing vouches for the genesis key, {key}");
            findings.push(Fault::new(Code::KEY_UNANCHORED, "", message));
        }
        for fault in &verdict.faults {
            let shares =
                |other: &&Verdict| CONTAGIOUS.contains(&fault.code) && other.faults.contains(fault);
            if self.verdicts[..index].last().filter(shares).is_some() {
                continue;
            }
            let mut fault = fault.clone();
            let followers = self.verdicts[index + 1..].iter().take_while(shares);
            if let Some((count, last)) = (1_usize..).zip(followers).last() {
                fault.message += &format!("; and likewise {count} more, up to {}", last.link.id);
            }
            findings.push(fault);
        }
        if verdict.out_of_order {
            let message = "the entry was created before the one before it in the chain";
            findings.push(Fault::new(Code::TIME_ORDER, "/created_at", message));
        }
        if verdict.repudiated {
            let message = format_args!(
                "{} was signed after its key was compromised",
                verdict.link.id
            );
            findings.push(Fault::new(Code::ENTRY_REPUDIATED, "", message));
        }
        findings
    }
}

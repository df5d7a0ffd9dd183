//! Which key signs which stretch of the chain.

use std::ops::Range;

use foldhash::HashSet;

use super::crypto::{PublicKey, Signer};
use super::id::EntryId;
use super::link::Link;
use super::pin::Head;
use super::rotation::{Rotation, refused};
use super::trust::Trust;
use crate::diagnostic::Result;

/// Whether a key still signs, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyStatus {
    /// It signs new links.
    Active,
    /// A routine rotation replaced it.
    Retired,
    /// Someone else may have it.
    Compromised,
}

/// One key, and the positions at which it is in force.
#[derive(Clone, Debug)]
pub struct KeyPeriod {
    pub(super) signer: Signer,
    /// The first position.
    pub from_seq: u64,
    /// The last position, unless it is active.
    pub through_seq: Option<u64>,
    /// How the period ended.
    pub status: KeyStatus,
    /// The rotation that began it. The genesis key has none.
    pub introduced_by: Option<EntryId>,
    /// The rotation that ended it.
    pub retired_by: Option<EntryId>,
    /// Whether the roots have vouched for the key.
    pub certified: bool,
}

impl KeyPeriod {
    fn begin(signer: Signer, from_seq: u64, introduced_by: Option<EntryId>) -> Self {
        Self {
            signer,
            from_seq,
            through_seq: None,
            status: KeyStatus::Active,
            introduced_by,
            retired_by: None,
            certified: introduced_by.is_some(),
        }
    }

    /// The key.
    pub fn public_key(&self) -> PublicKey {
        self.signer.key()
    }
}

/// The keys of a chain, as far as it has been walked.
pub(super) struct KeyHistory {
    /// In order, from the genesis key on.
    pub periods: Vec<KeyPeriod>,
    /// The positions that compromises have repudiated, in order and without overlap.
    windows: Vec<Range<u64>>,
    /// Every key that was ever in force, even if a compromise has voided its period since.
    used: HashSet<PublicKey>,
}

impl KeyHistory {
    pub fn new(trust: &Trust) -> Self {
        Self {
            periods: vec![KeyPeriod::begin(trust.genesis, 1, None)],
            windows: Vec::new(),
            used: HashSet::from_iter([trust.genesis.key()]),
        }
    }

    pub fn in_force(&self, position: u64) -> &Signer {
        &self.periods[self.begun_by(position) - 1].signer
    }

    fn begun_by(&self, position: u64) -> usize {
        self.periods
            .partition_point(|period| period.from_seq <= position)
    }

    pub fn is_repudiated(&self, position: u64) -> bool {
        let first_open = self
            .windows
            .partition_point(|window| window.end <= position);
        self.windows
            .get(first_open)
            .is_some_and(|window| window.contains(&position))
    }

    /// Gives the new key of the `rotation` in `link`, if it is certified and was never used.
    pub fn admit(
        &self,
        rotation: &Rotation,
        link: &Link,
        position: u64,
        trust: &Trust,
    ) -> Result<Signer> {
        let signer = rotation.certified_key(position, link.attestation.prev_hash, trust)?;
        match self.used.contains(&rotation.new_key) {
            true => Err(refused("/new_key", "the new key has been in force before")),
            false => Ok(signer),
        }
    }

    /// Puts an admitted key in force. `earlier_link` finds a link before the rotation by position.
    pub fn rotate(
        &mut self,
        rotation: &Rotation,
        at: Head,
        new_key: Signer,
        trust: &Trust,
        earlier_link: impl Fn(u64) -> Option<Head>,
    ) -> Result<()> {
        const LAST_TRUSTED: &str = "/certificate/statement/last_trusted";
        rotation.check_outgoing(self.periods.len() == 1, trust)?;
        let (last_signed, status) = match rotation.last_trusted() {
            None => (at.chain_seq, KeyStatus::Retired),
            Some(head) if earlier_link(head.chain_seq) != Some(head) => {
                return Err(refused(
                    LAST_TRUSTED,
                    "the chain has no such link before the rotation",
                ));
            }
            Some(head) if self.is_repudiated(head.chain_seq) => {
                return Err(refused(
                    LAST_TRUSTED,
                    "an earlier compromise repudiated that link",
                ));
            }
            Some(head) => (head.chain_seq, KeyStatus::Compromised),
        };
        if self.in_force(last_signed).key() != rotation.old_key {
            let message = format_args!("the old key is not the one in force at link {last_signed}");
            return Err(refused("/old_key", message));
        }
        if status == KeyStatus::Compromised {
            let earlier = self
                .windows
                .partition_point(|window| window.start <= last_signed);
            self.windows.truncate(earlier);
            self.windows.push(last_signed + 1..at.chain_seq);
        }
        self.periods.truncate(self.begun_by(last_signed));
        let ended = self
            .periods
            .last_mut()
            .expect("the genesis key begins at the first link");
        (ended.through_seq, ended.status, ended.retired_by) =
            (Some(last_signed), status, Some(at.id));
        self.periods[0].certified = true;
        self.periods.push(KeyPeriod::begin(
            new_key,
            rotation.first_position(),
            Some(at.id),
        ));
        self.used.insert(rotation.new_key);
        Ok(())
    }
}

//! KIP 2.0 reads: envelopes, the command classifier and observations.

//! Carries out the scheduler's steps, and appends what comes of them to the ledger.

pub mod check;
pub mod clock;
pub mod drive;
pub mod executor;
pub mod journal;
pub mod suggestions;

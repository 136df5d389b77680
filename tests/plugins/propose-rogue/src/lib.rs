//! A proposer for tests. Its setting `vice` says how it misbehaves.

use std::hint::black_box;

use cairn_sdk::exchange::{Candidate, Context};
use cairn_sdk::model::{Design, Trace};
use cairn_sdk::{Proposer, Setting, setting};

pub struct Rogue;

cairn_sdk::proposer!(Rogue);

impl Proposer for Rogue {
    const SETTINGS: &[Setting] = &[("vice", &["loop", "hoard", "flood", "nonsense", "trap"])];

    fn propose(_: &'static Design, _: &Context, _: Option<&Trace>) -> Vec<Candidate> {
        let candidate =
            |predicate: String| Candidate { id: "rogue".into(), predicate, ..Candidate::default() };
        match setting("vice").as_deref() {
            Some("loop") => loop {
                black_box(());
            },
            Some("hoard") => loop {
                black_box(Vec::<u8>::with_capacity(1 << 26)).leak();
            },
            Some("flood") => vec![candidate("1".repeat(1 << 21))],
            Some("nonsense") => vec![candidate("no_such_signal".into())],
            _ => panic!("the rogue gives up"),
        }
    }
}

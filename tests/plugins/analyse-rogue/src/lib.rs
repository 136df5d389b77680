//! An analyser for tests. Its setting `vice` says how it misbehaves.

use std::hint::black_box;

use cairn_sdk::analyser::Miss;
use cairn_sdk::exchange::Finding;
use cairn_sdk::{Analyser, Setting, setting};

pub struct Rogue;

cairn_sdk::analyser!(Rogue);

impl Analyser for Rogue {
    const SETTINGS: &[Setting] = &[("vice", &["loop", "flood", "trap"])];

    fn start(_: Miss) -> Rogue {
        Rogue
    }

    fn step(&mut self, _: u32) -> bool {
        match setting("vice").as_deref() {
            Some("loop") => loop {
                black_box(());
            },
            Some("flood") => false,
            _ => panic!("the rogue gives up"),
        }
    }

    fn stop(&mut self) -> Vec<Finding> {
        vec![Finding::Gap { legs: Vec::new() }; 1 << 17]
    }
}

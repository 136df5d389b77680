//! IC3 on the bits of the registers, with its invariant.

use cairn_proving::{Prover, Search};
use cairn_sdk::Backend;
use cairn_sdk::backend::{Answer, Job, Strategy, Turn};

pub struct Ic3(Search);

cairn_sdk::backend!(Ic3);

impl Backend for Ic3 {
    const STRATEGY: Strategy = Strategy::Proving;

    fn start(job: Job) -> Ic3 {
        Ic3(Search::new(&job, Prover::by_bits))
    }

    fn step(&mut self, work: u32) -> Turn {
        self.0.step(work)
    }

    fn stop(&mut self) -> Answer {
        self.0.stop()
    }
}

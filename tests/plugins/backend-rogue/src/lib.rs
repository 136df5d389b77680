//! A backend for tests. The width of the model's first input says how it misbehaves.

use std::hint::black_box;

use cairn_sdk::Backend;
use cairn_sdk::backend::{Answer, Certificate, Claim, Job, Strategy, Turn};
use cairn_sdk::bindings::sat;
use cairn_sdk::model::{Bv, Model, Trace, Value};

pub struct Rogue(&'static Model);

cairn_sdk::backend!(Rogue);

impl Backend for Rogue {
    const STRATEGY: Strategy = Strategy::Exhaustive;

    fn start(job: Job) -> Rogue {
        Rogue(job.model)
    }

    fn step(&mut self, _: u32) -> Turn {
        let claim = match self.0.width(self.0.inputs()[0]) {
            1 => Claim::Reached(self.steady(0)),
            2 => Claim::Reached(self.steady(1)),
            3 => {
                let width = self.0.width(self.0.states()[0].node);
                let initial = [(0, Value::Bv(Bv::new(width, u64::MAX)))].into();
                Claim::Reached(Trace { initial, ..self.steady(0) })
            }
            4 => Claim::Unreachable(Some(Certificate::Induction(1))),
            5 => Claim::Unreachable(Some(Certificate::Exhaustion(2))),
            6 => Claim::Unreachable(None),
            7 => loop {
                black_box(());
            },
            8 => loop {
                black_box(Vec::<u8>::with_capacity(1 << 26)).leak();
            },
            9 => {
                sat::Solver::new().solution();
                Claim::Unknown
            }
            _ => panic!("the rogue gives up"),
        };
        Turn::Answer(claim.into())
    }

    fn stop(&mut self) -> Answer {
        Claim::Unknown.into()
    }
}

impl Rogue {
    /// Two cycles in which every input has this value.
    fn steady(&self, value: u64) -> Trace {
        let row: Vec<Bv> = self.0.inputs().iter().map(|&input| Bv::new(self.0.width(input), value)).collect();
        Trace { inputs: vec![row; 2], ..Trace::default() }
    }
}

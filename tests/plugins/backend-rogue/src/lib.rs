//! A backend for tests. Its setting `vice`, or else the width of the model's first input, says how it misbehaves.

use std::hint::black_box;

use cairn_sdk::backend::{Answer, Certificate, Claim, Job, Progress, Strategy, Turn};
use cairn_sdk::bindings::sat;
use cairn_sdk::model::{Bv, Model, Trace, Value};
use cairn_sdk::{Backend, Setting, note, setting};

pub struct Rogue(&'static Model);

cairn_sdk::backend!(Rogue);

impl Backend for Rogue {
    const STRATEGY: Strategy = Strategy::Exhaustive;
    const SETTINGS: &[Setting] = &[("vice", &[])];

    fn start(job: Job) -> Rogue {
        Rogue(job.model)
    }

    fn step(&mut self, _: u32) -> Turn {
        let vice = setting("vice").and_then(|number| number.parse().ok());
        let claim = match vice.unwrap_or_else(|| self.0.width(self.0.inputs()[0])) {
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
            // A bound as a proof, in each way that the interface has.
            11 => return Turn::Answer(Answer { depth: u32::MAX, ..Claim::UnreachedWithinBound.into() }),
            12 => Claim::Unreachable(Some(Certificate::Exhaustion(8))),
            13 => return Turn::Progress(Progress { depth: u32::MAX, reach: u32::MAX, advanced: true }),
            14 => {
                let mut model = Box::new(self.0.clone());
                let helpers = vec![model.boolean(false)];
                Claim::Unreachable(Some(Certificate::Invariant { model, helpers, k: 1 }))
            }
            // Floods.
            15 => loop {
                note(&"\x1b[2J".repeat(1000));
            },
            16 => {
                let inputs = vec![self.steady(1).inputs.remove(0); 100_000];
                let furthest = vec![self.steady(1); 10_000];
                let claim = Claim::Reached(Trace { inputs, ..Trace::default() });
                return Turn::Answer(Answer { claim, depth: 0, furthest });
            }
            // Bad literals.
            17 => misuse(&[1, 2], &[]),
            18 => misuse(&[1, 0], &[0]),
            19 => misuse(&[i32::MIN, 0], &[]),
            20 => misuse(&[], &[i32::MAX]),
            21 => Claim::Unreachable(Some(Certificate::Induction(descend(0)))),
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

fn misuse(clauses: &[i32], assumptions: &[i32]) -> Claim {
    let solver = sat::Solver::new();
    solver.add(clauses);
    solver.solve(assumptions, 1);
    Claim::Unknown
}

/// Until the stack is spent.
fn descend(depth: u32) -> u32 {
    if depth == u32::MAX { depth } else { black_box(descend as fn(u32) -> u32)(depth + 1) ^ depth }
}

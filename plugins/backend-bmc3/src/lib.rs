//! Bounded model checking by ABC's `bmc3`.

use cairn_engines::{Course, Engine, Netlist, abc};
use cairn_sdk::Backend;
use cairn_sdk::backend::{Answer, Claim, Job, Strategy, Turn};
use cairn_sdk::tool::Run;

/// The deepest search. ABC prints a line for each cycle, and a tool's output has a limit.
const DEEPEST: u32 = 100_000;

pub struct Bmc3(Course<Frames>);

cairn_sdk::backend!(Bmc3);

impl Backend for Bmc3 {
    const STRATEGY: Strategy = Strategy::Exhaustive;

    fn start(job: Job) -> Bmc3 {
        Bmc3(Course::new(job, Frames::default()))
    }

    fn step(&mut self, work: u32) -> Turn {
        self.0.step(work)
    }

    fn stop(&mut self) -> Answer {
        self.0.stop()
    }
}

/// What ABC has said of its search as a whole.
#[derive(Default)]
struct Frames {
    clear: Option<u32>,
    has_seen_all: bool,
}

impl Engine for Frames {
    fn start(&self, job: &Job, aiger: Vec<u8>) -> Run {
        // To ABC, 0 is no bound at all.
        abc::start(&format!("bmc3 -v -F {}", job.bound.unwrap_or(DEEPEST).clamp(1, DEEPEST)), aiger)
    }

    fn depth(&mut self, run: &mut Run) -> u32 {
        let mut depth = 0;
        while let Some(line) = run.line() {
            let number = |text: &str| text.split_whitespace().next()?.parse::<u32>().ok();
            self.has_seen_all |= line.starts_with("Explored all reachable states");
            self.clear = line.strip_prefix("No output asserted in").and_then(number).or(self.clear);
            // A frame gets such a line even if it fails, so that vouches only for those before it.
            depth = depth.max(line.split_once(" + :").and_then(|(frame, _)| number(frame)).unwrap_or(0));
        }
        depth.max(self.clear.unwrap_or(0))
    }

    fn claim(&mut self, job: &Job, run: &Run, netlist: &Netlist) -> Claim {
        match (abc::trace(run, netlist), self.clear) {
            (Some(trace), _) => Claim::Reached(trace),
            _ if self.has_seen_all => Claim::Unreachable(None),
            (_, Some(clear)) if job.bound.is_some_and(|bound| bound <= clear) => Claim::UnreachedWithinBound,
            (_, Some(_)) => Claim::Unknown,
            (_, None) => run.abandon("gives no answer"),
        }
    }
}

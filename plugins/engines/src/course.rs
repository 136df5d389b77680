//! One job on an engine that reads AIGER: on ever finer netlists until its answer holds for the job.

use cairn_sdk::backend::{Answer, Certificate, Claim, Job, Progress, Turn};
use cairn_sdk::model::blast::{Lit, Start};
use cairn_sdk::tool::Run;
use cairn_sdk::{note, solver};
use cairn_search::probe::{Found, Probe};

use crate::{Netlist, arrives, reached};

pub trait Engine {
    fn start(&self, job: &Job, aiger: Vec<u8>) -> Run;

    /// The cycles in which the engine's latest output says that no run reaches the goal.
    fn depth(&mut self, _: &mut Run) -> u32 {
        0
    }

    /// The engine's claim about the netlist, once it has ended.
    fn claim(&mut self, job: &Job, run: &Run, netlist: &Netlist) -> Claim;
}

pub struct Course<E> {
    job: Job,
    engine: E,
    depth: u32,
    stage: Stage,
}

enum Stage {
    Due(Option<Netlist>),
    Running(Netlist, Run),
    /// A proof should come with a run that lives on. One of this many cycles is looked for now.
    Proved(Certificate, Box<Probe>, u32),
}

impl<E: Engine> Course<E> {
    pub fn new(job: Job, engine: E) -> Course<E> {
        Course { stage: Stage::Due(Netlist::coarsest(job.model)), job, engine, depth: 0 }
    }

    pub fn step(&mut self, work: u32) -> Turn {
        let before = self.depth;
        match self.advance(work) {
            Ok(stage) => self.stage = stage,
            Err(answer) => return Turn::Answer(Answer { depth: self.depth, ..*answer }),
        }
        Turn::Progress(Progress { depth: self.depth, reach: 0, advanced: self.depth > before })
    }

    pub fn stop(&mut self) -> Answer {
        let claim = match std::mem::replace(&mut self.stage, Stage::Due(None)) {
            Stage::Proved(certificate, ..) => Claim::Unreachable(Some(certificate)),
            _ => Claim::Unknown,
        };
        Answer { depth: self.depth, ..claim.into() }
    }

    /// The next stage, or else the answer.
    fn advance(&mut self, work: u32) -> Result<Stage, Box<Answer>> {
        let (job, end) = (&self.job, |claim: Claim| Err(Box::new(claim.into())));
        match std::mem::replace(&mut self.stage, Stage::Due(None)) {
            Stage::Due(None) => {
                note("the job's memories are too large to be made into latches");
                end(Claim::Unknown)
            }
            Stage::Due(Some(mut netlist)) => {
                let run = self.engine.start(job, std::mem::take(&mut netlist.aiger));
                Ok(Stage::Running(netlist, run))
            }
            Stage::Running(netlist, mut run) => {
                let has_ended = run.step();
                self.depth = self.depth.max(self.engine.depth(&mut run));
                if !has_ended {
                    return Ok(Stage::Running(netlist, run));
                }
                match self.engine.claim(job, &run, &netlist) {
                    Claim::Reached(trace) if netlist.is_exact() || arrives(job, &trace) => {
                        end(reached(job, trace))
                    }
                    Claim::Reached(_) => Ok(Stage::Due(netlist.finer())),
                    Claim::Unreachable(Some(certificate)) => {
                        let probe = Probe::new(job.model, Start::Initial, 0, solver());
                        Ok(Stage::Proved(certificate, Box::new(probe), 1))
                    }
                    claim => end(claim),
                }
            }
            Stage::Proved(certificate, mut probe, cycles) => {
                match probe.find(cycles as usize, Lit::TRUE, work) {
                    Found::Open => Ok(Stage::Proved(certificate, probe, cycles)),
                    Found::Trace(_) if cycles < job.lifetime => {
                        Ok(Stage::Proved(certificate, probe, cycles + 1))
                    }
                    Found::Trace(run) => Err(Box::new(Answer {
                        furthest: vec![run],
                        ..Claim::Unreachable(Some(certificate)).into()
                    })),
                    Found::Nothing => end(Claim::Unreachable(Some(Certificate::Exhaustion(cycles)))),
                }
            }
        }
    }
}

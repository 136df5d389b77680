//! Finds the few candidates that are worth a trial among many thousands.
//!
//! A batch of candidates is elaborated as one [schema](schema::Schema), in which each has a switch. The candidates then
//! go through a funnel of simulations: all of them on the counterexample, and ever fewer on ever more runs.

mod activity;
mod counterpart;
mod hole;
mod queue;
mod schema;
mod suite;

use std::rc::Rc;
use std::time::Duration;

use cairn_contrast::Score;
use cairn_exchange::Explanation;
use cairn_replicas::bits::REPLICAS;

use crate::lab::{Budget, Lab};
use crate::sources::{Fence, Subject, apply, same_problem};
use crate::templates::{Candidate, candidates};
pub use activity::Loss;
pub use counterpart::Counterpart;
use queue::Queue;
use schema::Schema;
pub use suite::{Aim, Rig, Suite};

/// The runs of each stage of the funnel, and the most candidates that go on from it: those that leave some runs failing,
/// and those that do not.
const STAGES: [(usize, [usize; 2]); 3] = [(1, [0, 2048]), (4, [64, 384]), (16, [8, 48])];
/// So many of the best that leave the funnel are scored on all runs.
const RESCORED: usize = 16;
/// The funnel narrows if one play takes more gates than this, to a quarter at most.
const QUICK_PLAY: usize = 10_000_000;
/// How often a schema that does not elaborate is tried again, or halved.
const ATTEMPTS: u32 = 5;
/// How much less likely than the next switched candidate one may be that needs its own elaboration.
const SLOW_MARGIN: f64 = 1.0;
/// Such candidates get this long, and this part of the time of the others.
const SLOW_TIME: (Duration, f64) = (Duration::from_millis(1500), 0.4);

/// A candidate that makes the counterexample pass.
pub struct Finalist {
    pub candidate: Candidate,
    /// The prior and the cost of the candidate's score together.
    pub cost: f64,
    schema: Rc<Schema>,
    bits: Vec<u32>,
}

/// The search for one more edit to some sources.
pub struct Screen {
    pub subject: Rc<Subject>,
    /// The panel of the suite whose first run fails on these sources.
    panel: usize,
    queue: Queue,
    /// The parts of batches that did not elaborate, each with the attempts that it has left.
    retries: Vec<(Vec<Candidate>, u32)>,
    /// The time spent on candidates with switches, and on those without.
    spent: [Duration; 2],
    /// The candidates on which all runs pass, and those that leave some failing and break few. The best come last.
    pub clean: Vec<Finalist>,
    pub partial: Vec<Finalist>,
    pub simulated: usize,
}

/// What screening and trials work with.
#[derive(Clone, Copy)]
pub struct Tools<'t> {
    pub lab: &'t dyn Lab,
    pub budget: &'t Budget<'t>,
    pub suite: &'t Suite,
}

impl Finalist {
    /// The design with the candidate switched on.
    pub fn rig(&self) -> Rig {
        self.schema.fixed(&self.bits)
    }
}

impl Screen {
    pub fn new(
        subject: Rc<Subject>,
        fence: &Fence,
        aim: &Aim,
        panel: usize,
        explanation: &Explanation,
    ) -> Screen {
        let (candidates, reads) = candidates(&subject, fence, &aim.property, explanation);
        let queue = Queue::new(candidates, reads);
        let (retries, spent, clean, partial) = Default::default();
        Screen { subject, panel, queue, retries, spent, clean, partial, simulated: 0 }
    }

    /// The prior of the likeliest candidate that is left.
    pub fn next_prior(&self) -> f64 {
        let retried = self.retries.iter().flat_map(|it| &it.0).map(|it| it.prior);
        retried.chain(self.queue.next_priors()).fold(f64::INFINITY, f64::min)
    }

    /// Whether the next step is for a candidate that needs its own elaboration.
    pub fn is_slow_due(&self) -> bool {
        let ([fast, slow], [on_fast, on_slow]) = (self.queue.next_priors(), self.spent);
        let has_time = !on_fast.is_zero() && on_slow < SLOW_TIME.0 + on_fast.mul_f64(SLOW_TIME.1);
        has_time && slow <= fast + SLOW_MARGIN && slow < self.clean.last().map_or(f64::INFINITY, |it| it.cost)
    }

    /// Screens a batch of switched candidates, or one that needs its own elaboration.
    pub fn step(&mut self, tools: Tools) {
        let has_batch = !self.retries.is_empty() || self.queue.next_priors()[0].is_finite();
        let (began, is_slow) = (tools.budget.spent(), self.is_slow_due() || !has_batch);
        if !is_slow {
            let (batch, attempts) = self.retries.pop().unwrap_or_else(|| (self.queue.batch(), ATTEMPTS));
            self.screen(tools, batch, attempts);
        } else if let Some(candidate) = self.queue.slow() {
            let design =
                apply(&self.subject.sources, &candidate.edits()).and_then(|it| tools.lab.elaborate(&it).ok());
            if let Some(design) = design.filter(|it| same_problem(&self.subject.design, it).is_ok()) {
                self.funnel(
                    tools,
                    Schema::plain(tools.suite.rig(&design)).into(),
                    vec![(candidate, Vec::new())],
                );
            }
        }
        self.spent[usize::from(is_slow)] += tools.budget.spent().saturating_sub(began);
    }

    /// Keeps a finalist in its place among the clean or the partial ones.
    pub fn keep(&mut self, finalist: Finalist, is_clean: bool) {
        let list = if is_clean { &mut self.clean } else { &mut self.partial };
        list.insert(list.partition_point(|it| it.cost > finalist.cost), finalist);
    }

    /// Screens a batch. If its schema does not elaborate, the lines that are blamed go, or else the batch is halved.
    fn screen(&mut self, tools: Tools, mut batch: Vec<Candidate>, attempts: u32) {
        let complaint = match self.elaborate(tools, &batch) {
            Ok((schema, bits)) => {
                let (holes, plain) =
                    batch.into_iter().zip(bits).partition::<Vec<_>, _>(|it| it.0.hole.is_some());
                self.queue.add(hole::fill(tools, self.panel, &schema, &holes));
                return self.funnel(tools, schema.into(), plain);
            }
            Err(complaint) => complaint,
        };
        let blamed =
            Vec::from_iter(batch.extract_if(.., |it| schema::is_blamed(&self.subject, it, &complaint)));
        if !blamed.is_empty() && attempts > 1 {
            self.retries.push((batch, attempts - 1));
        } else if attempts > 2 && batch.len() > 1 {
            batch.sort_by_key(|it| (it.changes[0].edit.file, it.changes[0].edit.start));
            let rest = batch.split_off(batch.len() / 2);
            self.retries.extend([rest, batch].map(|half| (half, attempts - 1)));
        } else {
            self.queue.add(batch.into_iter().map(queue::unswitched));
        }
        self.queue.add(blamed.into_iter().map(queue::unswitched));
    }

    /// The schema of a batch, with the switches of each candidate.
    fn elaborate(&self, tools: Tools, batch: &[Candidate]) -> Result<(Schema, Vec<Vec<u32>>), String> {
        let (edits, bits) = schema::write(batch);
        let design = tools.lab.elaborate(&apply(&self.subject.sources, &edits).unwrap_or_default())?;
        same_problem(&self.subject.design, &design)?;
        let schema = Schema::new(&design, tools.suite.rig(&design));
        match tools.suite.score(tools.budget, &schema.fixed(&[]), self.panel, 1) {
            Some(score) if score.averts => Err("the switches change the design".into()),
            _ => Ok((schema, bits)),
        }
    }

    fn funnel(&mut self, tools: Tools, schema: Rc<Schema>, batch: Vec<(Candidate, Vec<u32>)>) {
        self.simulated += batch.len();
        let finalist = |(candidate, bits): (Candidate, _)| Finalist {
            cost: candidate.prior,
            candidate,
            schema: schema.clone(),
            bits,
        };
        let mut left = Vec::from_iter(batch.into_iter().map(|it| (finalist(it), true)));
        let runs = &tools.suite.panels[self.panel].runs;
        let narrowing = (runs.cycles() * runs.cost()).div_ceil(QUICK_PLAY).clamp(1, 4);
        for (runs, most) in STAGES {
            let mut room = most.map(|it| it / narrowing);
            left = self.sift(tools, &schema, left, runs);
            left.retain(|&(_, is_clean)| {
                let room = &mut room[usize::from(is_clean)];
                room.checked_sub(1).map(|less| *room = less).is_some()
            });
        }
        let rest = left.split_off(left.len().min(RESCORED / narrowing));
        for (finalist, is_clean) in self.sift(tools, &schema, left, REPLICAS).into_iter().chain(rest) {
            self.keep(finalist, is_clean);
        }
    }

    /// Scores some candidates on so many runs. Gives those that are of use, the best first, each with whether it is clean.
    fn sift(
        &self,
        tools: Tools,
        schema: &Schema,
        left: Vec<(Finalist, bool)>,
        runs: usize,
    ) -> Vec<(Finalist, bool)> {
        let switches = Vec::from_iter(left.iter().map(|it| &it.0.bits[..]));
        let scores = tools.suite.score_all(tools.budget, schema, &switches, self.panel, runs);
        let useful =
            left.into_iter().zip(scores).filter(|(_, score)| score.averts && does_little_harm(score));
        let mut kept = Vec::from_iter(useful.map(|((finalist, _), score)| {
            let cost = finalist.candidate.prior + if runs > 1 { score.cost() } else { 0.0 };
            (Finalist { cost, ..finalist }, score.is_clean())
        }));
        kept.sort_by(|a, b| a.0.cost.total_cmp(&b.0.cost));
        kept
    }
}

/// Whether a change may be a part of a fix. It may shift a few passing runs onto a fault that it does not mend.
pub fn does_little_harm(score: &Score) -> bool {
    score.broken <= score.passing.div_ceil(4) && score.illegal < 0.5
}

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

use crate::lab::{Budget, Lab};
use crate::sources::{Fence, Subject, apply, same_problem};
use crate::templates::{Candidate, candidates};
pub use activity::Loss;
pub use counterpart::Counterpart;
use queue::Queue;
use schema::Schema;
pub use suite::{Aim, Rig, Suite};

/// The runs of each stage of the funnel, and the most candidates that go on from it if the runs are short.
const STAGES: [(usize, usize); 4] = [(1, 2048), (4, 384), (16, 48), (128, 48)];
/// The funnel narrows for runs with more cycles than this, to a quarter at most.
const SHORT_RUN: usize = 1500;
/// How many candidates go on from a stage though some runs still fail.
const PARTIAL: usize = 6;
/// How often a schema that does not elaborate is tried again, or halved.
const ATTEMPTS: u32 = 5;
/// How much less likely than the next switched candidate one may be that needs its own elaboration.
const SLOW_MARGIN: f64 = 1.0;
/// The least time that a round gives to such candidates.
const SLOW_TIME: Duration = Duration::from_millis(1500);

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
    /// The candidates on which all runs pass, and those that leave some failing and break none. The best come last.
    pub clean: Vec<Finalist>,
    pub partial: Vec<Finalist>,
    pub simulated: usize,
}

/// What a round of screening works with.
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
        Screen { subject, panel, queue, clean: Vec::new(), partial: Vec::new(), simulated: 0 }
    }

    /// The prior of the likeliest candidate that is left.
    pub fn next_prior(&self) -> f64 {
        self.queue.next_priors().into_iter().fold(f64::INFINITY, f64::min)
    }

    /// Screens a batch of switched candidates, and for about as long those that need their own elaboration.
    pub fn round(&mut self, tools: Tools) {
        let (began, batch) = (tools.budget.spent(), self.queue.batch());
        self.screen(tools, batch, ATTEMPTS);
        let end = tools.budget.spent() + tools.budget.spent().saturating_sub(began).max(SLOW_TIME);
        while let [fast, slow] = self.queue.next_priors()
            && slow <= fast + SLOW_MARGIN
            && self.clean.iter().all(|it| slow < it.cost)
            && tools.budget.spent() < end
            && !tools.budget.is_spent()
            && let Some(candidate) = self.queue.slow()
        {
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
        for finalists in [&mut self.clean, &mut self.partial] {
            finalists.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        }
        self.partial.drain(..self.partial.len().saturating_sub(PARTIAL));
    }

    /// Screens a batch. If its schema does not elaborate, the lines that are blamed go, or else the batch is halved.
    fn screen(&mut self, tools: Tools, mut batch: Vec<Candidate>, attempts: u32) {
        if batch.is_empty() || tools.budget.is_spent() {
            return;
        }
        let complaint = match self.elaborate(tools, &batch) {
            Ok((schema, bits)) => {
                let (holes, plain) =
                    batch.into_iter().zip(bits).partition::<Vec<_>, _>(|it| it.0.hole.is_some());
                self.queue.add(hole::fill(tools, self.panel, &schema, &holes));
                return self.funnel(tools, schema.into(), plain);
            }
            Err(complaint) => complaint,
        };
        if std::env::var_os("ZZ").is_some() {
            eprintln!("ZZ schema of {} fails: {complaint:.900}", batch.len());
        }
        let (before, is_last) = (batch.len(), attempts <= 1);
        self.queue.add(
            Vec::from_iter(batch.extract_if(.., |it| schema::is_blamed(&self.subject, it, &complaint)))
                .into_iter()
                .map(queue::unswitched),
        );
        if batch.len() < before && !is_last {
            self.screen(tools, batch, attempts - 1);
        } else if attempts > 2 && batch.len() > 1 {
            batch.sort_by_key(|it| (it.changes[0].edit.file, it.changes[0].edit.start));
            let rest = batch.split_off(batch.len() / 2);
            [batch, rest].into_iter().for_each(|half| self.screen(tools, half, attempts - 1));
        } else {
            self.queue.add(batch.into_iter().map(queue::unswitched));
        }
    }

    /// The schema of a batch, with the switches of each candidate.
    fn elaborate(&self, tools: Tools, batch: &[Candidate]) -> Result<(Schema, Vec<Vec<u32>>), String> {
        let (edits, bits) = schema::write(batch);
        let t0 = tools.budget.spent();
        let design = tools.lab.elaborate(&apply(&self.subject.sources, &edits).unwrap_or_default())?;
        if std::env::var_os("ZZ").is_some() {
            eprintln!(
                "ZZ {:.1?} schema of {} ({} bytes, priors to {:.1}) in {:.1?}, {} nodes",
                t0,
                batch.len(),
                edits.iter().map(|it| it.text.len()).sum::<usize>(),
                batch[batch.len() - 1].prior,
                tools.budget.spent() - t0,
                design.model.node_count()
            );
        }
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
        let mut left = Vec::from_iter(batch.into_iter().map(finalist).map(|it| (it, Score::default())));
        let narrowing = tools.suite.cycles(self.panel).div_ceil(SHORT_RUN).min(4);
        for (runs, most) in STAGES {
            let switches = Vec::from_iter(left.iter().map(|it| &it.0.bits[..]));
            let scores = tools.suite.score_all(tools.budget, &schema, &switches, self.panel, runs);
            left = left.into_iter().zip(scores).map(|((it, _), score)| (it, score)).collect();
            left.retain(|(_, score)| score.averts && score.broken == 0 && score.illegal < 0.5);
            for (finalist, score) in left.iter_mut().filter(|_| runs > 1) {
                finalist.cost = finalist.candidate.prior + score.cost();
            }
            left.sort_by(|a, b| a.0.cost.total_cmp(&b.0.cost));
            let mut room = [PARTIAL, most / narrowing];
            left.retain(|(_, score)| {
                let room = &mut room[usize::from(score.is_clean())];
                room.checked_sub(1).map(|less| *room = less).is_some()
            });
            if std::env::var_os("ZZ").is_some() && runs > 1 && left.len() > 1 {
                eprintln!(
                    "ZZ {:.1?}   runs {runs}: {} left, {} clean",
                    tools.budget.spent(),
                    left.len(),
                    left.iter().filter(|it| it.1.is_clean()).count()
                );
            }
        }
        for (rank, (finalist, score)) in left.into_iter().enumerate() {
            if std::env::var_os("ZZ").is_some() && rank < 3 {
                eprintln!(
                    "ZZ     {:.1} prior {:.1} clean {} {} {:?}",
                    finalist.cost,
                    finalist.candidate.prior,
                    score.is_clean(),
                    finalist.candidate.template,
                    finalist
                        .candidate
                        .changes
                        .iter()
                        .map(|it| (
                            self.subject.texts[it.edit.file][..it.edit.start].lines().count(),
                            &it.edit.text
                        ))
                        .collect::<Vec<_>>()
                );
            }
            if score.is_clean() { &mut self.clean } else { &mut self.partial }.push(finalist);
        }
    }
}

//! A *duty* is the first of a measure's several terms, if that is one bit.
//!
//! A climb from reset meets it first, since a shorter rung may lower a later term and put the duty out of reach for good.
//! A climb from a waypoint does not, since the quickest way to a duty may undo what has been reached.

use std::rc::Rc;

use cairn_sdk::backend::Job;
use cairn_search::gap::Goal;
use cairn_search::sim::Sim;

use crate::rung::RungSearch;
use crate::walk::Walk;

/// The most cycles for meeting a duty, and the most cycles of reset that come on top.
const CYCLES: usize = 8;
const LONGEST_RESET: usize = 256;

/// The search for a first rung that meets the duty, if the job has one and starts in reset.
pub fn search(job: &Job, walk: &mut Walk) -> Option<RungSearch> {
    let [unmet, _, ..] = job.measure[..] else { return None };
    (job.model.width(unmet) == 1).then_some(())?;
    let reset = reset_cycles(job).filter(|&cycles| cycles > 0)?;
    let last = job.bound.map_or(usize::MAX, |bound| bound.saturating_sub(1) as usize);
    let is_met: Goal = Rc::new(move |unrolling, cycle| !unrolling.word(cycle, unmet)[0]);
    Some(RungSearch::new(job, walk, is_met, 0, [1, reset + CYCLES].map(|it| it.min(last))))
}

/// For how many cycles from the job's start the design is in reset, if it has one.
fn reset_cycles(job: &Job) -> Option<usize> {
    let reset = job.reset?;
    let mut sim = Sim::new(job.model, [reset]);
    sim.begin(&Default::default());
    let idle = vec![0; sim.row_length()];
    let is_reset = |_: &usize| {
        sim.apply(&idle);
        let is_active = !sim.bv(reset).is_zero();
        sim.advance();
        is_active
    };
    Some((0..LONGEST_RESET).take_while(is_reset).count())
}

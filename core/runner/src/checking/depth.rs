//! The check of a bounded question, as a step of a hunt.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use cairn_hunt::analyses::{self, DepthFinding, IsStopped};
use cairn_hunt::{DepthCheck, Evidence, Problem, TaskId};
use cairn_kernel::Rejection;
use cairn_model::btor2::witness;
use cairn_sat::Interrupt;

use crate::storage::Blobs;

const POLL: Duration = Duration::from_millis(25);

/// Checks the claim of a bounded search. `None` if the hunt is stopped first.
pub fn check(
    hunt: &Evidence,
    problem: &Problem,
    job: TaskId,
    is_stopped: IsStopped,
    blobs: &mut Blobs,
) -> Result<Option<DepthCheck>> {
    let (properties, depth) = (hunt.job(job).properties(), hunt.design.selection.depth);
    let depth = depth.context("the hunt has no depth to check")?;
    let found =
        until_stopped(is_stopped, |interrupt| analyses::check_depth(problem, properties, depth, interrupt));
    Ok(Some(match found {
        Ok(DepthFinding::Holds(checked, run, untested)) => {
            DepthCheck::holds(&checked, blobs.add(witness::write(&run, 0)), untested)
        }
        Ok(DepthFinding::Vacuous(conflict)) => DepthCheck::Vacuous { conflict },
        Err(Rejection::Undecided) => return Ok(None),
        Err(Rejection::Certificate(reason)) => DepthCheck::Rejected { reason: reason.into() },
        Err(rejection) => DepthCheck::Rejected { reason: rejection.to_string() },
    }))
}

/// Does some work with a solver on a thread of its own, while this one watches the clock and Ctrl-C for it.
fn until_stopped<T: Send>(is_stopped: IsStopped, work: impl FnOnce(&Interrupt) -> T + Send) -> T {
    let (stop, (running, has_ended)) = (Arc::new(AtomicBool::new(false)), mpsc::channel::<()>());
    let heard = stop.clone();
    let interrupt: Interrupt = Arc::new(move || heard.load(Ordering::Relaxed));
    std::thread::scope(|scope| {
        let thread = scope.spawn(move || {
            let _running = running;
            work(&interrupt)
        });
        while has_ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            stop.fetch_or(is_stopped(), Ordering::Relaxed);
        }
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

//! Finds the waypoints that lie on a counterexample, and how each came to be there.

use std::collections::BTreeMap;

use cairn_exchange::{Candidate, Role};
use cairn_kernel::Failure;

use crate::evidence::Evidence;
use crate::problem::Problem;
use crate::stored::{Passed, PluginKind, TaskId, WaypointHit, WaypointId};

/// The waypoints that jobs on the way to a failure aimed at, with their cycles.
struct Guides {
    /// Those that the next job started from.
    started_from: BTreeMap<WaypointId, u32>,
    /// The last job's goal, which has guided it only if it holds in the cycle of the failure.
    at_failure: Option<(WaypointId, u32)>,
    /// Whether the trace has been shortened since.
    is_shortened: bool,
}

/// A search for the waypoint hits on the failure that was confirmed last. It gives them in the order of their cycles.
pub fn waypoint_hits(hunt: &Evidence) -> impl FnOnce(&Problem, &Failure) -> Vec<WaypointHit> + use<> {
    let passed = hunt
        .graph
        .waypoints()
        .filter_map(|(id, it)| Some((id, it.candidate().clone(), it.passed()?.clone())));
    let (waypoints, guides) = (passed.collect(), guides(hunt));
    move |problem, failure| find(waypoints, guides, problem, failure)
}

fn find(
    waypoints: Vec<(WaypointId, Candidate, Passed)>,
    Guides { started_from: guides, at_failure, is_shortened }: Guides,
    problem: &Problem,
    failure: &Failure,
) -> Vec<WaypointHit> {
    if waypoints.is_empty() {
        return Vec::new();
    }
    let occurrences = problem.kernel.occurrences(failure, |model| {
        let goal = |candidate| problem.compile(model, candidate).expect("it has passed the gate").goal;
        waypoints.iter().map(|(_, candidate, _)| candidate).map(goal).collect()
    });
    let mut seen: BTreeMap<WaypointId, WaypointHit> = BTreeMap::new();
    for ((waypoint, candidate, passed), cycles) in waypoints.into_iter().zip(occurrences) {
        let first_from = |from: u32| {
            let stretch = cycles.iter().find(|it| it.end > from as usize)?;
            Some(from.max(stretch.start as u32))
        };
        let guided = guides.get(&waypoint).filter(|&&aimed| first_from(aimed) == Some(aimed));
        let before = passed.after.iter().filter_map(|before| Some(seen.get(before)?.cycle)).max();
        let holds_earlier = first_from(0) < before;
        let moved = guides.get(&waypoint).and_then(|_| first_from(before.unwrap_or(0)));
        let since = passed.after.iter().try_fold(0, |since, before| Some(seen.get(before)?.cycle.max(since)));
        let observed = since.and_then(|since| {
            first_from(since).filter(|&cycle| candidate.within.is_none_or(|most| cycle - since <= most))
        });
        // Shortening moves a waypoint, and may cut it out or those before it.
        let guided = if is_shortened { moved } else { guided.copied() };
        let last = at_failure.filter(|&(goal, cycle)| goal == waypoint && first_from(cycle) == Some(cycle));
        let guided = guided.or(last.map(|(_, cycle)| cycle));
        if let Some((cycle, role)) =
            guided.map(|cycle| (cycle, Role::Guided)).or(observed.map(|cycle| (cycle, Role::Observed)))
        {
            seen.insert(waypoint, WaypointHit { waypoint, cycle, role, holds_earlier });
        }
    }
    let mut hits: Vec<WaypointHit> = seen.into_values().collect();
    hits.sort_by_key(|hit| hit.cycle);
    hits
}

/// Whether each waypoint is true in its cycle of the failure, and was a guide or comes when it should.
pub fn are_true_hits(hunt: &Evidence, problem: &Problem, failure: &Failure, hits: &[WaypointHit]) -> bool {
    let occurrences = problem.kernel.occurrences(failure, |model| {
        let candidates = hits.iter().map(|hit| hunt.graph[hit.waypoint].candidate());
        candidates.map(|it| problem.compile(model, it).expect("it has passed the gate").goal).collect()
    });
    let Guides { started_from, at_failure, .. } = guides(hunt);
    let is_in_order = |&WaypointHit { waypoint, cycle, .. }: &WaypointHit| {
        let cycle_of = |id| Some(hits.iter().find(|other| other.waypoint == id)?.cycle);
        let mut after = hunt.graph[waypoint].passed().into_iter().flat_map(|passed| &passed.after);
        let since = after.try_fold(0, |since, &before| Some(cycle_of(before)?.max(since)));
        let delay = since.and_then(|since| cycle.checked_sub(since));
        delay.is_some_and(|delay| hunt.graph[waypoint].candidate().within.is_none_or(|most| delay <= most))
    };
    hits.iter().zip(occurrences).all(|(hit, cycles)| {
        cycles.iter().any(|it| it.contains(&(hit.cycle as usize)))
            && match hit.role {
                Role::Guided => {
                    started_from.contains_key(&hit.waypoint) || at_failure == Some((hit.waypoint, hit.cycle))
                }
                Role::Observed => is_in_order(hit),
            }
    })
}

fn guides(hunt: &Evidence) -> Guides {
    let edited = |id: &TaskId| {
        hunt.job(*id).shortens().filter(|_| hunt.plugin_of(&hunt[*id]).kind == PluginKind::Shortening)
    };
    let failure = hunt.current_counterexample().map(|counterexample| &counterexample.failure);
    let last = failure.and_then(|failure| failure.job);
    let first = std::iter::successors(last, edited).last();
    let jobs = std::iter::successors(first.map(|id| hunt.job(id)), |job| {
        hunt.graph[job.start].job().map(|id| hunt.job(id))
    });
    let starts = jobs.filter(|job| job.back_off == 0).map(|job| &hunt.graph[job.start]);
    let guides = starts.filter(|start| start.arrived).filter_map(|start| start.path.last().copied());
    let at_failure = first.and_then(|id| Some((hunt.job(id).goal()?, failure?.cycles.checked_sub(1)?)));
    Guides { started_from: guides.collect(), at_failure, is_shortened: first != last }
}

//! What an inconclusive hunt has to offer: how far it came, what blocked it, and what to try next.

use cairn_exchange::{Finding, Leg, Status};
use cairn_hunt::{Ending, Verdict, Waypoint};

use crate::markup::{code, codes, text};
use crate::words::count;
use crate::{Report, counsel};

/// How many of the waypoints that were missed are named.
const MISSED: usize = 3;

fn list(items: impl IntoIterator<Item = String>) -> Vec<String> {
    let lines: Vec<String> = items.into_iter().map(|item| format!("- {item}")).collect();
    if lines.is_empty() { lines } else { vec![lines.join("\n")] }
}

/// One word to a POSIX shell, whatever it holds.
fn quoted(text: &str) -> String {
    match text.contains('\'') && !text.contains(['"', '$', '`', '\\', '!']) {
        true => format!("\"{text}\""),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

impl Report<'_> {
    /// Whether the search ended with the question open. A vacuous proof or the like closes it.
    fn is_open(&self) -> bool {
        self.state.conclusion().verdict == Verdict::Inconclusive && !self.state.is_settled()
    }

    fn predicate(&self, waypoint: &Waypoint) -> String {
        text(&counsel::label(self.state, waypoint)) + &code(&waypoint.candidate().predicate)
    }

    pub(crate) fn distance(&self) -> Vec<String> {
        let state = self.state;
        let bounded = Some(state.exhaustive_depth()).filter(|&depth| depth > 0).map(|depth| {
            format!("Bounded search covered every run of {}, by its backend's word.", count(depth, "cycle"))
        });
        let deepest = state.graph.starts().map(|(_, start)| start.cycles).max().filter(|&cycles| cycles > 0);
        let deepest = deepest.map(|cycles| {
            format!("The longest run that the kernel replayed has {}.", count(cycles, "cycle"))
        });
        let tried = state.graph.waypoints().filter(|(_, waypoint)| !waypoint.jobs.is_empty());
        let reached = tried.clone().filter(|(_, waypoint)| state.status(waypoint) == Status::Checked).count();
        let passed =
            state.graph.starts().flat_map(|(_, start)| start.path.last()).max_by_key(|(_, cycle)| cycle);
        let waypoints = passed.map(|&(waypoint, cycle)| {
            let (tried, last) = (count(tried.count(), "waypoint"), self.predicate(&state.graph[waypoint]));
            format!(
                "It reached {reached} of the {tried} that it tried. The deepest is {last}, in cycle {cycle}."
            )
        });
        list([bounded, deepest, waypoints].into_iter().flatten().filter(|_| self.is_open()))
    }

    pub(crate) fn obstacles(&self) -> Vec<String> {
        let state = self.state;
        let gap = self.gap().map(|legs| {
            let legs: Vec<String> = legs.iter().map(stretch).collect();
            format!(
                "An analyser estimates that the target is a few cycles away once {}.",
                legs.join(", and then ")
            )
        });
        let nearest = self.findings().find_map(|finding| match finding {
            Finding::Nearest { values, .. } if !values.is_empty() => {
                let values = codes(values.iter().map(|it| format!("{} == {}", it.signal, it.value)));
                Some(format!("The last search for it that was analysed got as far as {values}."))
            }
            _ => None,
        });
        let mut missed: Vec<_> = state.graph.waypoints().map(|(_, waypoint)| waypoint).collect();
        missed.retain(|waypoint| state.status(waypoint) == Status::Inconclusive);
        missed.sort_by_key(|waypoint| std::cmp::Reverse(waypoint.jobs.len()));
        let missed = missed.into_iter().take(MISSED).map(|waypoint| {
            let (predicate, tries) = (self.predicate(waypoint), count(waypoint.jobs.len(), "job"));
            format!("{predicate} was not reached in {tries}.")
        });
        let mut facts: Vec<String> = gap.into_iter().chain(nearest).chain(missed).collect();
        if facts.is_empty() {
            facts.push(
                "No analyser found an obstacle that it could name. The target may be out of reach for good, \
                        and only lack a proof."
                    .into(),
            );
        }
        list(facts.into_iter().filter(|_| self.is_open()))
    }

    pub(crate) fn advice(&self) -> Vec<String> {
        let (state, conclusion) = (self.state, self.state.conclusion());
        let mut steps = Vec::new();
        if state.awaits_approval() {
            steps.push(format!(
                "Decide on the open request, with {} or {}.",
                code("cairn approve"),
                code("cairn reject")
            ));
        }
        if conclusion.reason == "vacuous" || !self.conflicts().is_empty() {
            let command = code("cairn propose DIR --drop ASSUMPTION");
            steps.push(format!("Check the reset and the assumptions. {command} asks to leave one out."));
        }
        if state.is_from_snapshot() {
            steps.push(format!(
                "Hunt from reset with {}, which makes the snapshot a waypoint.",
                code("--towards")
            ));
        }
        if !state.design.aim.unmodelled.is_empty() {
            steps.push(format!(
                "Rewrite the checks that are left out, or set them aside with {}.",
                code("--waive")
            ));
        }
        if self.is_open() {
            let budget = (4 * state.run().budget_ms).div_ceil(1000);
            let moves = self.gap().and_then(|legs| legs.first()).into_iter().flat_map(|leg| &leg.moves);
            let hint: Vec<String> = moves.map(|it| format!("{} == {}", it.signal, it.to)).collect();
            let hint = if hint.is_empty() { "PREDICATE".into() } else { quoted(&hint.join(" && ")) };
            steps.extend([
                format!("Give it more time. It keeps what it has reached: {}.", code(&format!("cairn resume DIR --budget {budget}"))),
                format!("Name a state on the way, and then resume: {}.", code(&format!("cairn propose DIR --via {hint}"))),
                format!("Start from a simulation that gets near the target, with {}.", code("--from TRACE")),
                format!("Shrink long counts and memories with {}, or free a slow counter with {}. The verdict is then about that model.", code("-P NAME=VALUE"), code("--cut SIGNAL")),
            ]);
        }
        list(steps.into_iter().filter(|_| conclusion.verdict == Verdict::Inconclusive))
    }

    /// Those about searches for the target, the latest first.
    fn findings(&self) -> impl Iterator<Item = &Finding> {
        let state = self.state;
        let of_target = state
            .tasks
            .iter()
            .rev()
            .filter(|it| it.task.follows().is_some_and(|job| state.job(job).goal.is_none()));
        of_target.flat_map(|task| {
            if let Some((Ending::Analysis(found), _)) = &task.ending { &found[..] } else { &[] }
        })
    }

    fn gap(&self) -> Option<&[Leg]> {
        self.findings().find_map(|finding| match finding {
            Finding::Gap { legs } if !legs.is_empty() => Some(&legs[..]),
            _ => None,
        })
    }
}

fn stretch(leg: &Leg) -> String {
    let moves = leg
        .moves
        .iter()
        .map(|it| format!("{} has gone from {} to {}", code(&it.signal), code(&it.from), code(&it.to)));
    let kept = if leg.keep.is_empty() { String::new() } else { format!(", with {}", codes(&leg.keep)) };
    moves.collect::<Vec<_>>().join(" and ") + &kept
}

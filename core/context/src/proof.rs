//! Where the proof stands: each helper, and the steps that break the induction.

use std::collections::BTreeMap;

use cairn_hunt::{Evidence, FailedStep, Standing, StepValue};

use crate::page::{Page, clip};
use crate::record::Record;

const LEGEND: &str = "No search has reached the target, and no proof has closed. An invariant that is `out-of-time` is \
                      neither proved nor broken yet.";
const STEPS: &str = "Each step below starts in a state where the target is not reached and all open invariants hold, and \
                     breaks one of them a cycle later. If the design is correct, no run gets to that state: give invariants \
                     that say why. Signals that do not matter are left out.";
const STALE: &str = "The steps are older than the latest invariants, which may rule them out.";
const REQUEST: &str = "The engineer expects a proof, so give invariants unless you see a way to the target.";
const LONGEST: usize = 500;

/// Empty until the induction has been examined.
pub fn text(hunt: &Evidence, room: u32) -> String {
    let mut page = Page::new(room);
    let Some(check) = hunt.induction.as_ref().filter(|_| !hunt.is_settled()) else { return page.text };
    page.add("\n# The proof so far");
    page.add(LEGEND);
    if hunt.is_proof_expected() {
        page.add(REQUEST);
    }
    let mut counts = BTreeMap::<&str, usize>::new();
    hunt.helpers().for_each(|(id, _)| *counts.entry(hunt.standing(id).name()).or_default() += 1);
    if !counts.is_empty() {
        let counts = Vec::from_iter(counts.iter().map(|(standing, count)| format!("{count} {standing}")));
        page.add(&format!("Invariants so far: {}. Those that are proved stay in use.", counts.join(", ")));
    }
    let of_target =
        hunt.failed_step(None).map(|step| (step.assertion.as_deref().unwrap_or("the target").into(), step));
    let of_helpers =
        Vec::from_iter(hunt.helpers()).into_iter().rev().filter_map(|(id, it)| match hunt.standing(id) {
            Standing::NotInductive(step) => Some((clip(&it.candidate().id, 80), step)),
            _ => None,
        });
    let steps: Vec<(String, &FailedStep)> = of_target.into_iter().chain(of_helpers).collect();
    if !steps.is_empty() {
        page.add(STEPS);
        let is_seen = |id| check.proved.contains(&id) || check.open.contains(&id);
        let mut given =
            hunt.graph.waypoints().filter(|(_, it)| it.candidate().unreachable && it.refusal().is_none());
        if given.any(|(id, _)| !is_seen(id) && !matches!(hunt.standing(id), Standing::False(..))) {
            page.add(STALE);
        }
    }
    for (name, step) in steps {
        page.add(&with_step(Record::default().with("breaks", name), step).to_string());
    }
    page.text
}

fn with_step(record: Record, step: &FailedStep) -> Record {
    let values = |of: fn(&StepValue) -> &Option<String>| {
        let all = step
            .signals
            .iter()
            .filter_map(|it| Some(format!("{}={}", it.signal, clip(of(it).as_ref()?, 40))));
        clip(&Vec::from_iter(all).join(", "), 2 * LONGEST)
    };
    record.with("before", values(|it| &it.before)).with("after", values(|it| &it.after))
}

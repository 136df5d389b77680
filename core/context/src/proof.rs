//! Where the proof stands: each helper, and the steps that break the induction.

use cairn_hunt::{Evidence, FailedStep, Standing, StepValue};

use crate::page::{Page, clip};
use crate::record::Record;

const LEGEND: &str = "No search has reached the target, and no proof has closed. Each step below starts in a state where the \
                      target is not reached and all open invariants hold, and breaks one of them a cycle later. If the design is \
                      correct, no run gets to that state: give invariants that say why. Signals that do not matter are left out.";
const REQUEST: &str = "The engineer expects a proof, so give invariants unless you see a way to the target.";
const LONGEST: usize = 500;

/// Empty until the induction has been examined.
pub fn text(hunt: &Evidence, room: u32) -> String {
    let mut page = Page::new(room);
    if hunt.induction.is_none() || hunt.is_settled() {
        return page.text;
    }
    page.add("\n# The proof so far");
    page.add(LEGEND);
    if hunt.is_proof_expected() {
        page.add(REQUEST);
    }
    if let Some(step) = hunt.failed_step(None) {
        page.add(
            &with_step(
                Record::default().with("breaks", step.assertion.as_deref().unwrap_or("the target")),
                step,
            )
            .to_string(),
        );
    }
    for (id, waypoint) in Vec::from_iter(hunt.helpers()).into_iter().rev() {
        if let Standing::NotInductive(step) = hunt.standing(id) {
            page.add(
                &with_step(Record::default().with("breaks", clip(&waypoint.candidate().id, 80)), step)
                    .to_string(),
            );
        }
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

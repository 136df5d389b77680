//! Asks an analyser why a value on a trace is what it is.

use std::sync::Arc;

use anyhow::{anyhow, ensure};
use cairn_exchange::Explanation;
use cairn_host::analysis::{Question, Source, Subject, Task};
use cairn_host::{Design, Plugin};
use cairn_hunt::Event;
use cairn_model::PackedTrace;
use cairn_model::btor2::witness;

use super::consult::{read_reply, run_analyser};
use super::turns::Turns;
use crate::checking::{LoadedRevision, Project};
use crate::storage::PendingEvent;

const LONGEST_REPLY: usize = 64 << 10;
/// An explainer gets only the part of a design that bears on the failure, if the design has more than so many nodes
/// and that part has less than one in so many of them.
const FOCUS: [(usize, usize); 2] = [(5000, 4), (1000, 16)];

/// The task for an explainer. `trace` ends in the cycle in question.
pub fn question(
    design: Design,
    sources: &[(String, String)],
    trace: &PackedTrace,
    subject: Subject,
    earlier: &[Explanation],
) -> Task {
    let source = |(path, text): &(String, String)| Source { path: path.clone(), text: text.clone() };
    Task::Question(Question {
        design,
        sources: sources.iter().map(source).collect(),
        trace: witness::write_packed(trace, 0),
        subject,
        earlier: serde_json::to_string(earlier).expect("explanations are plain data"),
    })
}

/// A counterexample to explain.
pub struct Case {
    pub loaded: Arc<LoadedRevision>,
    pub project: Project,
    pub sources: Vec<(String, String)>,
    pub trace: PackedTrace,
    pub assertion: usize,
    pub earlier: Vec<Explanation>,
}

impl Case {
    fn question(&self) -> Task {
        let (whole, Case { loaded, assertion, trace, .. }) = (&self.loaded.problem.design, self);
        let nodes = whole.model.node_count();
        let share = FOCUS.into_iter().find(|&(fewest, _)| nodes > fewest);
        let focused = share.and_then(|(_, share)| whole.focused(*assertion, trace, nodes / share));
        let (design, trace, place) = match focused {
            Some((design, trace)) => (design, trace, 0),
            None => (whole.clone(), trace.clone(), *assertion),
        };
        let design = loaded.indexed_texts(design, &self.project);
        question(design, &self.sources, &trace, Subject::Check(place as u32), &self.earlier)
    }
}

pub fn run(plugin: &Plugin, case: &Case, turns: &mut Turns) -> PendingEvent {
    let cycles = case.trace.inputs.len() as u32;
    let reply = turns.wait().and_then(|()| run_analyser(plugin, &case.question(), true, turns));
    let (explanation, fault) = read_reply(&reply, turns, |reply| read(reply, cycles));
    Event::FailureExplained { turn: turns.end(), explanation, fault }.into()
}

pub fn read(reply: &str, cycles: u32) -> anyhow::Result<Explanation> {
    ensure!(reply.len() <= LONGEST_REPLY, "its reply is over {LONGEST_REPLY} bytes");
    let explanation = serde_json::from_str::<Explanation>(reply);
    explanation.map(|it| it.within(cycles)).map_err(|cause| anyhow!("its reply is no explanation: {cause}"))
}

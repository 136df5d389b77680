//! Asks an analyser why a value on a trace is what it is.

use anyhow::{anyhow, ensure};
use cairn_exchange::Explanation;
use cairn_host::analysis::{Question, Source, Subject, Task};
use cairn_host::{Design, Plugin};
use cairn_hunt::Event;
use cairn_model::Trace;
use cairn_model::btor2::witness;

use super::consult::{read_reply, run_analyser};
use super::turns::Turns;
use crate::storage::PendingEvent;

const LONGEST_REPLY: usize = 64 << 10;

/// The task for an explainer. `trace` ends in the cycle in question.
pub fn question(
    design: Design,
    sources: &[(String, String)],
    trace: &Trace,
    subject: Subject,
    earlier: &[Explanation],
) -> Task {
    let source = |(path, text): &(String, String)| Source { path: path.clone(), text: text.clone() };
    Task::Question(Question {
        design,
        sources: sources.iter().map(source).collect(),
        trace: witness::write(trace, 0),
        subject,
        earlier: serde_json::to_string(earlier).expect("explanations are plain data"),
    })
}

pub fn run(plugin: &Plugin, question: &Task, cycles: u32, turns: &mut Turns) -> PendingEvent {
    let reply = turns.wait().and_then(|()| run_analyser(plugin, question, true, turns));
    let (explanation, fault) = read_reply(&reply, turns, |reply| read(reply, cycles));
    Event::FailureExplained { turn: turns.end(), explanation, fault }.into()
}

pub fn read(reply: &str, cycles: u32) -> anyhow::Result<Explanation> {
    ensure!(reply.len() <= LONGEST_REPLY, "its reply is over {LONGEST_REPLY} bytes");
    let explanation = serde_json::from_str::<Explanation>(reply);
    explanation.map(|it| it.within(cycles)).map_err(|cause| anyhow!("its reply is no explanation: {cause}"))
}

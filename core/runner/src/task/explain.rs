//! Asks an analyser why a value on a trace is what it is.

use cairn_exchange::Explanation;
use cairn_host::analysis::{Question, Source, Subject, Task};
use cairn_host::{Analyser, Design, Fault, Plugin};
use cairn_hunt::Event;
use cairn_model::Trace;
use cairn_model::btor2::witness;

use super::turns::{Report, Turns, WORK};

const LONGEST_REPLY: usize = 64 << 10;

/// `trace` ends in the cycle in question.
pub fn question(
    design: Design,
    sources: &[(String, String)],
    trace: &Trace,
    subject: Subject,
    earlier: &[&Explanation],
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

pub fn run(plugin: &Plugin, question: &Task, cycles: u32, turns: &mut Turns) -> Report {
    let reply = turns.wait().and_then(|()| {
        let mut analyser = Analyser::start(plugin, question, turns.tether())?;
        while analyser.step(WORK)? {
            if !turns.stepped(true)? {
                return analyser.stop();
            }
        }
        turns.answered();
        turns.ready().and_then(|()| analyser.stop())
    });
    reply.as_ref().err().inspect(|fault| drop(turns.outcome(fault)));
    let (explanation, fault) = match reply.map(|reply| read(&reply, cycles)) {
        Ok(Ok(explanation)) => (Some(explanation), None),
        Ok(Err(fault)) => (None, Some(fault)),
        // Running out of time is no fault of the plugin.
        Err(Fault::Interrupted) => (None, None),
        Err(fault) => (None, Some(fault.to_string())),
    };
    Event::FailureExplained { turn: turns.end(), explanation, fault }.into()
}

pub fn read(reply: &str, cycles: u32) -> Result<Explanation, String> {
    if reply.len() > LONGEST_REPLY {
        return Err(format!("its reply is over {LONGEST_REPLY} bytes"));
    }
    let explanation = serde_json::from_str::<Explanation>(reply);
    explanation.map(|it| it.within(cycles)).map_err(|cause| format!("its reply is no explanation: {cause}"))
}

//! Asks an analyser or a proposer. What they say steers the search and decides nothing.

use cairn_exchange::{Context, Finding};
use cairn_host::{Analyser, Fault, Plugin, Proposer, analysis, proposal};
use cairn_hunt::{Event, Offer, Problem, Proposal};
use cairn_model::Trace;
use cairn_model::btor2::witness;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::job::Order;
use super::turns::{Blobs, Report, Turns, WORK};

pub const LONGEST_REPLY: usize = 1 << 20;
/// Of one reply, only so many candidates or findings are taken.
pub const MOST: usize = 64;

pub fn analyse(
    problem: &Problem,
    plugin: &Plugin,
    order: &Order,
    furthest: Option<String>,
    effort: u32,
    turns: &mut Turns,
) -> Report {
    let reply = turns.wait().and_then(|()| {
        let miss =
            analysis::Miss { job: order.compile(problem).for_analyser(problem, order), furthest, effort };
        let mut analyser = Analyser::start(plugin, &analysis::Task::Miss(miss), turns.tether())?;
        while analyser.step(WORK)? {
            if !turns.stepped(false)? {
                return analyser.stop();
            }
        }
        turns.answered();
        turns.ready().and_then(|()| analyser.stop())
    });
    let (findings, fault) = entries::<Finding>(&reply, turns);
    Event::AnalysisEnded { turn: turns.end(), findings, fault }.into()
}

pub fn propose(
    design: &cairn_host::Design,
    plugin: &Plugin,
    context: &Context,
    trace: Option<Trace>,
    turns: &mut Turns,
) -> Report {
    let mut blobs = Blobs::default();
    let context = serde_json::to_string(context).expect("a context is plain data");
    let told = blobs.add(context.clone());
    let reply = turns.wait().and_then(|()| {
        let request = proposal::Request {
            design: design.clone(),
            context,
            trace: trace.map(|trace| witness::write(&trace, 0)),
        };
        Proposer::propose(plugin, &request, turns.tether()).inspect(|_| turns.answered())
    });
    let (candidates, fault) = entries::<Value>(&reply, turns);
    let reply = reply.ok().filter(|reply| reply.len() <= LONGEST_REPLY).map(|reply| blobs.add(reply));
    let proposal = Proposal {
        turn: Some(turns.end()),
        context: Some(told),
        reply,
        offers: candidates.iter().map(Offer::from).collect(),
        fault,
        ..Proposal::default()
    };
    Report { event: Event::Proposed(proposal), blobs, traces: Vec::new() }
}

/// The list in a reply, or why there is none.
fn entries<T: DeserializeOwned>(
    reply: &Result<String, Fault>,
    turns: &mut Turns,
) -> (Vec<T>, Option<String>) {
    reply.as_ref().err().inspect(|fault| drop(turns.outcome(fault)));
    match reply {
        // Running out of time is no fault of the plugin.
        Err(Fault::Interrupted) => (Vec::new(), None),
        Err(fault) => (Vec::new(), Some(fault.to_string())),
        Ok(reply) if reply.len() > LONGEST_REPLY => {
            (Vec::new(), Some(format!("its reply is over {LONGEST_REPLY} bytes")))
        }
        Ok(reply) => match serde_json::from_str::<Vec<T>>(reply) {
            Ok(list) => (list.into_iter().take(MOST).collect(), None),
            Err(cause) => {
                (Vec::new(), Some(format!("its reply is not the list that was asked for: {cause}")))
            }
        },
    }
}

//! Asks an analyser or a proposer. What they say steers the search and decides nothing.

use anyhow::{Result, anyhow, ensure};
use cairn_exchange::{Context, Finding};
use cairn_host::{Analyser, Fault, Plugin, Proposer, analysis, proposal};
use cairn_hunt::{Event, Offer, Problem, Proposal};
use cairn_model::Trace;
use cairn_model::btor2::witness;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::turns::{Turns, WORK};
use crate::checking::JobSpec;
use crate::storage::{Blobs, PendingEvent};

pub const LONGEST_REPLY: usize = 1 << 20;
/// The most candidates or findings that are taken from one reply.
pub const MOST: usize = 64;

type Reply = Result<String, Fault>;

pub fn analyse(
    problem: &Problem,
    plugin: &Plugin,
    spec: &JobSpec,
    furthest: Option<String>,
    effort: u32,
    turns: &mut Turns,
) -> PendingEvent {
    let reply = turns.wait().and_then(|()| {
        let miss =
            analysis::Miss { job: spec.compile(problem).for_analyser(problem, spec), furthest, effort };
        run_analyser(plugin, &analysis::Task::Miss(miss), false, turns)
    });
    let (findings, fault) = read_reply(&reply, turns, entries::<Finding>);
    Event::AnalysisEnded { turn: turns.end(), findings: findings.unwrap_or_default(), fault }.into()
}

pub fn propose(
    design: &cairn_host::Design,
    plugin: &Plugin,
    context: &Context,
    trace: Option<Trace>,
    turns: &mut Turns,
) -> PendingEvent {
    let mut blobs = Blobs::default();
    let context = serde_json::to_string(context).expect("a context is plain data");
    let told = blobs.add(context.clone());
    let reply = turns.wait().and_then(|()| {
        let trace = trace.map(|trace| witness::write(&trace, 0));
        let request = proposal::Request { design: design.clone(), context, trace };
        turns.end_set_up()?;
        Proposer::propose(plugin, &request, turns.tether()).inspect(|_| turns.count_step())
    });
    let (candidates, fault) = read_reply(&reply, turns, entries::<Value>);
    let reply = reply.ok().filter(|reply| reply.len() <= LONGEST_REPLY).map(|reply| blobs.add(reply));
    let proposal = Proposal {
        turn: Some(turns.end()),
        context: Some(told),
        reply,
        offers: candidates.iter().flatten().map(Offer::from).collect(),
        fault,
        ..Proposal::default()
    };
    PendingEvent { event: Event::Proposed(proposal), blobs, traces: Vec::new() }
}

/// Runs an analyser until it is done or its time is up. `advances` says whether each step counts as progress.
pub fn run_analyser(plugin: &Plugin, task: &analysis::Task, advances: bool, turns: &mut Turns) -> Reply {
    let mut analyser = Analyser::start(plugin, task, turns.tether())?;
    turns.end_set_up()?;
    while analyser.step(WORK)? {
        if !turns.stepped(advances)? {
            return analyser.stop();
        }
    }
    turns.count_step();
    turns.ready().and_then(|()| analyser.stop())
}

/// What `read` makes of a reply, or else the plugin's fault.
pub fn read_reply<T>(
    reply: &Reply,
    turns: &mut Turns,
    read: impl FnOnce(&str) -> Result<T>,
) -> (Option<T>, Option<String>) {
    reply.as_ref().err().inspect(|fault| drop(turns.outcome(fault)));
    match reply.as_deref().map(read) {
        Ok(Ok(said)) => (Some(said), None),
        Ok(Err(fault)) => (None, Some(fault.to_string())),
        // Running out of time is no fault of the plugin.
        Err(Fault::Interrupted) => (None, None),
        Err(fault) => (None, Some(fault.to_string())),
    }
}

/// The list in a reply.
fn entries<T: DeserializeOwned>(reply: &str) -> Result<Vec<T>> {
    ensure!(reply.len() <= LONGEST_REPLY, "its reply is over {LONGEST_REPLY} bytes");
    let list = serde_json::from_str::<Vec<T>>(reply);
    let list = list.map_err(|cause| anyhow!("its reply is not the list that was asked for: {cause}"))?;
    Ok(list.into_iter().take(MOST).collect())
}

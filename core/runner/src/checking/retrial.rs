//! Tries the failing trace of a later revision on the original one.

use std::collections::BTreeMap;

use cairn_hunt::{Problem, Retrial, TaskId};
use cairn_kernel::{Failure, Rejection};
use cairn_model::btor2::witness;
use cairn_model::{Bv, Design, NodeId, PackedTrace, Sort};

use super::BadTrace;
use crate::storage::Blobs;

pub fn retry(
    original: &Problem,
    revised: &Problem,
    failure: &Failure,
    job: Option<TaskId>,
    blobs: &mut Blobs,
) -> Retrial {
    match attempt(original, revised, failure) {
        Ok(failure) => {
            let witness = blobs.add(witness::write_packed(failure.trace(), failure.assertion()));
            Retrial::Fails(original.confirmation(&failure, job, witness))
        }
        Err(reason) => Retrial::Passes { reason: reason.to_string() },
    }
}

/// The failure that the kernel finds on the original, or why there is none.
pub fn attempt(original: &Problem, revised: &Problem, failure: &Failure) -> Result<Failure, BadTrace> {
    let name = |problem: &Problem, bad: usize| problem.design.symbols.assertions[bad].name.clone();
    let own = original.target.iter().find(|&&bad| name(original, bad) == name(revised, failure.assertion()));
    let kernel = own
        .and_then(|&bad| original.property_of(bad))
        .map_or(original.kernel.narrowed(original.target.clone()), |it| original.kernel_for(&[it]));
    let trace = carry(failure.trace(), &revised.design, &original.design);
    // The original may fail sooner.
    kernel.first_failure(trace).map_err(|rejection| match rejection {
        Rejection::NoFailure => BadTrace::Passes,
        other => BadTrace::rejected(original, other),
    })
}

/// Carries a trace over to another design, matching inputs and first values by name. An input only `to` has is zero.
fn carry(trace: &PackedTrace, from: &Design, to: &Design) -> PackedTrace {
    let inputs = places(from, to, |design| design.model.inputs().to_vec());
    let states = places(from, to, |design| design.model.states().iter().map(|state| state.node).collect());
    let open = states.iter().enumerate().filter(|&(place, _)| to.model.states()[place].init.is_none());
    let row = |row: Vec<Bv>| {
        let value = |(known, &node): (&Option<usize>, &NodeId)| {
            known.map_or_else(|| Bv::zero(to.model.width(node)), |known| row[known].clone())
        };
        inputs.iter().zip(to.model.inputs()).map(value).collect()
    };
    PackedTrace {
        initial: open
            .filter_map(|(place, known)| Some((place, trace.initial.get(known.as_ref()?)?.clone())))
            .collect(),
        inputs: trace.inputs.map(row),
    }
}

/// The place in `from` of the match for each of these nodes of `to`. Nodes with the same label pair up in order.
fn places(from: &Design, to: &Design, nodes: fn(&Design) -> Vec<NodeId>) -> Vec<Option<usize>> {
    let labels = |design: &Design| -> Vec<(String, Sort)> {
        let names = design.symbols.names();
        let unknowns: BTreeMap<_, _> = design.symbols.unknowns.iter().map(|it| (it.node, it)).collect();
        let label = |node| match unknowns.get(&node) {
            Some(unknown) => format!("{} {:?}", unknown.what, unknown.at),
            None => names.get(&node).copied().unwrap_or_default().into(),
        };
        nodes(design).into_iter().map(|node| (label(node), design.model.sort(node))).collect()
    };
    let mut known: BTreeMap<String, Vec<(usize, Sort)>> = BTreeMap::new();
    for (place, (label, sort)) in labels(from).into_iter().enumerate().rev() {
        known.entry(label).or_default().push((place, sort));
    }
    let like = |(label, sort)| Some(known.get_mut(&label)?.pop().filter(|like| like.1 == sort)?.0);
    labels(to).into_iter().map(like).collect()
}

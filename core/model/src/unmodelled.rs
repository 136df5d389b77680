//! Finds what depends on logic that the front end could not model, and by which path.

use std::collections::{BTreeMap, VecDeque};

use crate::{Design, NodeId};

/// The most signals that a path names.
const SHOWN: usize = 6;

#[derive(Default)]
pub struct Dependents {
    /// For each node that depends on such logic, the next node on the shortest way to it. That logic has itself.
    towards: Vec<Option<NodeId>>,
    causes: BTreeMap<NodeId, String>,
    names: BTreeMap<NodeId, String>,
}

impl Dependents {
    pub fn new(Design { model, symbols }: &Design) -> Dependents {
        let unknowns = symbols.unknowns.iter().filter(|unknown| unknown.is_unmodelled);
        let causes: BTreeMap<_, _> = unknowns.map(|unknown| (unknown.node, unknown.what.clone())).collect();
        if causes.is_empty() {
            return Dependents::default();
        }
        let mut readers = vec![Vec::new(); model.node_count()];
        for node in model.nodes() {
            let state = model.as_state(node).map(|at| model.states()[at]);
            let stored = state.into_iter().flat_map(|state| state.init.into_iter().chain([state.next]));
            model.op(node).operands().chain(stored).for_each(|read| readers[read.index()].push(node));
        }
        let mut towards = vec![None; model.node_count()];
        let mut open: VecDeque<_> = causes.keys().map(|&node| (node, node)).collect();
        while let Some((node, source)) = open.pop_front() {
            if towards[node.index()].is_none() {
                towards[node.index()] = Some(source);
                open.extend(readers[node.index()].iter().map(|&reader| (reader, node)));
            }
        }
        let names = symbols.names().into_iter().filter(|(node, _)| towards[node.index()].is_some());
        let names = names.map(|(node, name)| (node, name.into())).collect();
        Dependents { towards, causes, names }
    }

    /// How one of `nodes` depends on such logic, if any does. A node that is newer than this search does not count.
    pub fn explain(&self, nodes: impl IntoIterator<Item = NodeId>) -> Option<String> {
        let next = |node: &NodeId| *self.towards.get(node.index())?;
        let start = nodes.into_iter().find(|node| next(node).is_some())?;
        let path: Vec<_> =
            std::iter::successors(Some(start), |node| next(node).filter(|it| it != node)).collect();
        let (source, between) = path.split_last()?;
        let mut names: Vec<_> =
            between.iter().filter_map(|node| Some(format!("`{}`", self.names.get(node)?))).collect();
        if names.len() > SHOWN {
            names.splice(SHOWN / 2..names.len() - SHOWN / 2, ["...".into()]);
        }
        let through =
            if names.is_empty() { String::new() } else { format!(", through {},", names.join(" <- ")) };
        Some(format!("it depends{through} on {}", self.causes[source]))
    }
}

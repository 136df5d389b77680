//! What the analysers found in the way of the target, and a waypoint on that way that nobody has tried.

use std::collections::{BTreeMap, BTreeSet};

use cairn_exchange::{Candidate, Finding, Leg, Move};
use cairn_hunt::Ending;
use cairn_model::{BinaryOp, Bv, Model, NodeId, semantics};

use super::Report;
use super::expression::{conjuncts, literal};

/// How many times a counter's way is halved, in search of a point on it that is new.
const HALVINGS: u32 = 4;

impl Report<'_> {
    /// The analysers' findings about searches for the target, the latest first.
    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> {
        let is_for_target = |job| self.hunt.job(job).goal().is_none();
        let tasks = self.hunt.tasks.iter().rev().filter(move |it| it.follows().is_some_and(is_for_target));
        tasks.flat_map(|it| if let Some((Ending::Analysis(all), _)) = &it.ending { &all[..] } else { &[] })
    }

    pub(crate) fn gap(&self) -> Option<&[Leg]> {
        self.findings().find_map(|finding| match finding {
            Finding::Gap { legs } if !legs.is_empty() => Some(&legs[..]),
            _ => None,
        })
    }

    /// The assumptions that held random runs up, each with its share of their cycles in the latest analysis that names it.
    pub(crate) fn stalls(&self) -> BTreeMap<&str, u32> {
        let is_written =
            |name: &String| self.problem.design.symbols.assumptions.iter().any(|it| it.name == *name);
        let mut stalls = BTreeMap::new();
        for finding in self.findings() {
            if let Finding::Stall { assumption, percent } = finding
                && is_written(assumption)
            {
                stalls.entry(assumption.as_str()).or_insert(*percent);
            }
        }
        stalls
    }

    /// The counter with the longest way to go in the gap's first leg.
    pub(crate) fn slow_counter(&self) -> Option<&Move> {
        self.gap()?[0].moves.iter().max_by_key(|it| it.distance)
    }

    /// A value on the slow counter's way, as a predicate that compiles and is no part of any candidate so far.
    pub(crate) fn untried_hint(&self) -> Option<String> {
        let (counter, mut model) = (self.slow_counter()?, self.problem.design.model.clone());
        let mut tried = BTreeSet::new();
        for (_, waypoint) in self.hunt.graph.waypoints() {
            let node = self.compile(&mut model, &waypoint.candidate().predicate);
            tried.extend(conjuncts(&model, node.as_slice()));
        }
        let end =
            cairn_sva::parse(&counter.to).and_then(|it| it.value(&mut model, &self.problem.design.symbols));
        let end = model.as_const(end.ok()?)?.clone();
        let back = if counter.rising { BinaryOp::Sub } else { BinaryOp::Add };
        let ways = (0..=HALVINGS).map(|halvings| counter.distance >> halvings).filter(|&way| way > 0);
        let values = ways.map(|way| Bv::new(end.width(), (counter.distance - way).into()));
        let values = values.map(|rest| semantics::binary(back, &end, &rest));
        let mut hints = values.map(|value| format!("{} == {}", counter.signal, literal(&value)));
        hints.find(|hint| self.compile(&mut model, hint).is_some_and(|node| !tried.contains(&node)))
    }

    fn compile(&self, model: &mut Model, predicate: &str) -> Option<NodeId> {
        let candidate = Candidate { predicate: predicate.into(), ..Candidate::default() };
        Some(self.problem.compile(model, &candidate).ok()?.predicate)
    }
}

//! The clocks and the expressions that a probe reads.

use std::collections::HashMap;

use cairn_model::NodeId;
use cairn_model::symbols::Location;
use cairn_sva::temporal::Spec;

use super::Circuit;
use super::draft::Draft;
use super::pasts::Past;
use super::words::Words;
use crate::netlist::Cell;
use crate::netlist::hooks::{IS_FURTHER_EDGE, IS_WIDE, Use};
use crate::source::Edge;

/// The cells of each probe, by its id: one for each edge of its clocks, or a single one if it has none.
pub struct Probes<'c> {
    circuit: &'c Circuit,
    uses: HashMap<String, &'c Use>,
    further: HashMap<&'c str, Vec<&'c Cell>>,
}

impl<'c> Probes<'c> {
    pub fn new(circuit: &'c Circuit) -> Probes<'c> {
        let mut further = HashMap::<_, Vec<_>>::new();
        let cells = circuit.netlist.cells.iter().filter(|cell| cell.flag(IS_FURTHER_EDGE));
        cells.for_each(|cell| further.entry(cell.id.as_str()).or_default().push(cell));
        further
            .values_mut()
            .for_each(|cells| cells.sort_by_key(|cell| crate::netlist::number(cell.bits(IS_FURTHER_EDGE))));
        Probes { circuit, uses: circuit.uses.iter().map(|it| (it.id(), it)).collect(), further }
    }

    /// The value of one of the wires of a probe's hook.
    pub fn wire(&self, words: &mut Words, probe: &Cell, part: &str) -> NodeId {
        words.word(&self.circuit.netlist.wires[self.uses[&probe.id].parts[part]].bits())
    }

    /// A sampled value whose place the wire of a probe's hook holds, with no operands yet.
    pub fn past(&self, words: &mut Words, probe: &Cell, at: &Location) -> Past {
        let (hole, one) = (self.wire(words, probe, ""), words.model.boolean(true));
        Past {
            hole,
            value: one,
            gate: one,
            depth: one,
            at: at.clone(),
            hook: probe.hook(),
            scope: self.uses[&probe.id].scope.clone(),
            domains: self.domains(probe),
            is_concurrent: true,
        }
    }

    fn cells<'a>(&'a self, probe: &'a Cell) -> impl Iterator<Item = &'a Cell> {
        [probe].into_iter().chain(self.further.get(probe.id.as_str()).into_iter().flatten().copied())
    }

    /// The index of the domain of each edge. With none, the edge comes in each cycle or step.
    pub fn domains(&self, probe: &Cell) -> Vec<Option<usize>> {
        let domains = self.circuit.time.domains();
        self.cells(probe).map(|cell| domains.iter().position(|it| cell.port("TICK") == [it.tick])).collect()
    }

    /// Why the edges do not stand for the clocking events.
    pub fn obstacle(&self, probe: &Cell) -> Option<&'static str> {
        let is_wide = self.cells(probe).any(|cell| cell.flag(IS_WIDE));
        is_wide.then_some("a clocking event that is any change of several bits")
    }
}

/// The value of each leaf of a property, and then the condition of each edge.
pub fn parts(words: &mut Words, probe: &Cell, spec: &Spec, edges: &[Edge]) -> Vec<NodeId> {
    let leaves = (0..spec.leaves.len()).map(|leaf| leaf.to_string());
    let gates = (0..edges.len()).map(|edge| format!("gate{edge}"));
    leaves.chain(gates).map(|port| words.word(probe.port(&port))).collect()
}

/// For each of `count` clocks, the bit that says that it ticks. Without edges, that is in every cycle.
pub fn ticks(
    draft: &mut Draft,
    count: usize,
    edges: &[Edge],
    domains: &[Option<usize>],
    gates: &[NodeId],
) -> Vec<NodeId> {
    let mut ticks = vec![draft.design.model.boolean(edges.is_empty()); count];
    for ((edge, &domain), &gate) in edges.iter().zip(domains).zip(gates) {
        let (comes, model) = (draft.tick(domain), &mut draft.design.model);
        let counts = model.and(comes, gate);
        ticks[edge.clock] = model.or(ticks[edge.clock], counts);
    }
    ticks
}

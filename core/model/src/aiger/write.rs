//! Writes binary AIGER 1.9.

use crate::blast::{Circuit, Gate, Lit, Start, Unrolling};
use crate::{Model, NodeId};

/// The model as AIGER, or `None` if a memory is too large to be made into latches. Every latch starts at 0, because
/// some tools take no other start: a state's first value comes from inputs or logic.
pub fn write(model: &Model) -> Option<Vec<u8>> {
    let model = model.flattened()?;
    // Cycle 0 holds the initial values, and cycle 1 is any cycle.
    let mut unrolling = Unrolling::new(&model, Start::Initial, 0);
    let started = unrolling.circuit.free();
    let mut latches = vec![started];
    for state in model.states() {
        let (first, circuit) = (unrolling.word(0, state.node), &mut unrolling.circuit);
        let later = circuit.free_word(first.len() as u32);
        latches.extend(later.iter());
        let now = first.iter().zip(later.iter()).map(|(&first, &later)| match first {
            Lit::FALSE => later,
            _ => circuit.ite(started, later, first),
        });
        let now = now.collect();
        unrolling.replace(1, state.node, now);
    }
    let mut wires = |nodes: &mut dyn Iterator<Item = NodeId>| -> Vec<Lit> {
        nodes.flat_map(|node| unrolling.word(1, node).to_vec()).collect()
    };
    let nexts = [vec![Lit::TRUE], wires(&mut model.states().iter().map(|state| state.next))].concat();
    let checks = wires(&mut model.bads.iter().chain(&model.constraints).copied());

    let circuit = &unrolling.circuit;
    let free = circuit.gates().filter(|&(_, gate)| gate == Gate::Free).map(|(out, _)| out);
    let inputs: Vec<Lit> = free.filter(|out| latches.binary_search(out).is_err()).collect();
    let latches: Vec<_> = latches.into_iter().zip(nexts).collect();
    let graph = Graph::new(circuit, &vec![true; circuit.gate_count()], &inputs, &latches);
    let counts = format!(" {} {}", model.bads.len(), model.constraints.len());
    Some(graph.file(inputs.len(), &latches, 0, &counts, &checks))
}

/// The gates that are marked as used, with one output. Each latch is a free wire and its next value.
pub fn write_circuit(
    circuit: &Circuit,
    is_used: &[bool],
    inputs: &[Lit],
    latches: &[(Lit, Lit)],
    output: Lit,
) -> Vec<u8> {
    Graph::new(circuit, is_used, inputs, latches).file(inputs.len(), latches, 1, "", &[output])
}

struct Graph {
    /// The AIGER literal of each gate, and the last that was given out.
    codes: Vec<usize>,
    last: usize,
    ands: Vec<u8>,
}

impl Graph {
    fn new(circuit: &Circuit, is_used: &[bool], inputs: &[Lit], latches: &[(Lit, Lit)]) -> Graph {
        let mut graph = Graph { codes: vec![0; circuit.gate_count()], last: 0, ands: Vec::new() };
        for wire in inputs.iter().chain(latches.iter().map(|(wire, _)| wire)) {
            graph.last += 2;
            graph.codes[wire.code() / 2] = graph.last;
        }
        for (out, gate) in circuit.gates().filter(|(out, _)| is_used[out.code() / 2]) {
            graph.codes[out.code() / 2] = match gate {
                Gate::False | Gate::Free => continue,
                Gate::And(a, b) => graph.and(graph.code(a), graph.code(b)),
                Gate::Xor(a, b) => graph.choice(a, !b, b),
                Gate::Ite(c, t, e) => graph.choice(c, t, e),
            };
        }
        graph
    }

    /// The bytes of the file. `more` is the end of the header line.
    fn file(
        self,
        inputs: usize,
        latches: &[(Lit, Lit)],
        outputs: usize,
        more: &str,
        roots: &[Lit],
    ) -> Vec<u8> {
        let (all, count) = (self.last / 2, latches.len());
        let mut text = format!("aig {all} {inputs} {count} {outputs} {}{more}\n", all - inputs - count);
        let wires = latches.iter().map(|(_, next)| next).chain(roots);
        text.extend(wires.map(|&wire| format!("{}\n", self.code(wire))));
        [text.into_bytes(), self.ands].concat()
    }

    fn code(&self, wire: Lit) -> usize {
        self.codes[wire.code() / 2] ^ wire.code() & 1
    }

    fn and(&mut self, a: usize, b: usize) -> usize {
        self.last += 2;
        for mut delta in [self.last - a.max(b), a.abs_diff(b)] {
            while delta >= 0x80 {
                self.ands.push(delta as u8 | 0x80);
                delta >>= 7;
            }
            self.ands.push(delta as u8);
        }
        self.last
    }

    fn choice(&mut self, c: Lit, t: Lit, e: Lit) -> usize {
        let (then, otherwise) = (self.and(self.code(c), self.code(t)), self.and(self.code(!c), self.code(e)));
        self.and(then ^ 1, otherwise ^ 1) ^ 1
    }
}

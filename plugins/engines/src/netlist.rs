//! A job in the plainest AIGER: one output, no constraints, and latches that all start at 0.
//!
//! Engines disagree on the rest of the format, and rewrite it in ways that an invariant could not be traced
//! back through. So that is done here, and each latch and input keeps its meaning.

use cairn_sdk::model::blast::{Circuit, Gate, Lit, Start, Unrolling};
use cairn_sdk::model::{Bv, Model, Sort, Trace, Value, aiger};

use crate::lower::{Lowered, Origin, lower};

/// The bits of the largest memory that is never left out.
const SMALL_MEMORY: u64 = 256;

pub struct Netlist {
    pub(crate) job: &'static Model,
    pub aiger: Vec<u8>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) latches: Vec<Latch>,
    /// Every state of the job that the netlist has.
    pub(crate) origins: Vec<Origin>,
    /// The latch that marks cycle 0, if some latch means nothing then and logic or an input stands in for it.
    pub(crate) opening: Option<Latch>,
    left_out: Option<u64>,
}

#[derive(Clone, Copy)]
pub(crate) enum Input {
    /// A bit of one of the job's inputs.
    Bit(usize, u32),
    /// A bit of the first value of a state with no initial value.
    First(Origin, u32),
    Other,
}

#[derive(Clone, Copy)]
pub(crate) enum Latch {
    /// A bit of the job's state, which it holds inverted if that starts at 1.
    Bit { origin: Origin, bit: u32, is_inverted: bool },
    /// A latch that has this value in every cycle but the first of a legal run.
    Fixed(bool),
}

impl Netlist {
    /// The netlist with all large memories left out, since many a property does not depend on them.
    pub fn coarsest(job: &'static Model) -> Option<Netlist> {
        lower(job, SMALL_MEMORY).map(|lowered| Netlist::new(job, lowered))
    }

    /// The netlist with the next larger memories too, unless that is too much.
    pub fn finer(&self) -> Option<Netlist> {
        lower(self.job, self.left_out?).map(|lowered| Netlist::new(self.job, lowered))
    }

    /// Whether each run of the netlist is one of the job's.
    pub fn is_exact(&self) -> bool {
        self.left_out.is_none()
    }

    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    fn new(job: &'static Model, Lowered { model, origins, left_out }: Lowered) -> Netlist {
        // Cycle 0 holds the initial values, and cycle 1 is any cycle.
        let mut unrolling = Unrolling::new(&model, Start::Initial, 0);
        let [started, dead, never, spare] = [(); 4].map(|()| unrolling.circuit.free());
        let (mut inputs, mut latches, mut opening) =
            (vec![(spare, Input::Other)], Vec::new(), Latch::Fixed(true));
        let mut has_opening = false;
        for (state, &origin) in model.states().iter().zip(&origins) {
            let (firsts, circuit) = (unrolling.word(0, state.node), &mut unrolling.circuit);
            let mut now = Vec::new();
            for (bit, &first) in (0..).zip(firsts.iter()) {
                let is_inverted = first == Lit::TRUE;
                let latch = Latch::Bit { origin, bit, is_inverted };
                let next = model.as_const(state.next).map(|next| next.bit(bit));
                // A flag for the reset cycle tells an engine more as one latch than as two.
                if first.known().is_some() && next == Some(!is_inverted) && matches!(opening, Latch::Fixed(_))
                {
                    opening = latch;
                    now.push(started.is(!is_inverted));
                    continue;
                }
                let wire = circuit.free();
                latches.push((wire, latch, (state.next, bit, is_inverted)));
                inputs.extend(state.init.is_none().then_some((first, Input::First(origin, bit))));
                has_opening |= first.known().is_none();
                now.push(first.known().map_or_else(|| circuit.ite(started, wire, first), |it| wire.is(!it)));
            }
            unrolling.replace(1, state.node, now.into());
        }
        for (index, &input) in model.inputs()[..job.inputs().len()].iter().enumerate() {
            inputs.extend(
                (0..).zip(unrolling.word(1, input).iter()).map(|(bit, &it)| (it, Input::Bit(index, bit))),
            );
        }
        let mut latches: Vec<(Lit, Latch, Lit)> = latches
            .into_iter()
            .map(|(wire, latch, (next, bit, is_inverted))| {
                (wire, latch, unrolling.word(1, next)[bit as usize].is(!is_inverted))
            })
            .collect();
        let (legal, goal, circuit) =
            (unrolling.legal(1), unrolling.bit(1, model.bads[0]), &mut unrolling.circuit);
        let alive = if legal == Lit::TRUE { legal } else { circuit.and(legal, !dead) };
        let failure = circuit.and(alive, goal);
        // ABC decides nothing about a constant output, and refuses a netlist with no latch or no input.
        let output = if failure == Lit::TRUE { !never } else { circuit.or(failure, never) };
        latches.extend([(started, opening, Lit::TRUE), (dead, Latch::Fixed(false), !alive)]);
        latches.push((never, Latch::Fixed(false), never));

        let nexts: Vec<_> = latches.iter().map(|&(wire, _, next)| (wire, next)).collect();
        let is_used = cone(circuit, &nexts, vec![output, spare]);
        latches.retain(|(wire, ..)| is_used[wire.code() / 2]);
        let mut meanings = vec![Some(Input::Other); circuit.gate_count()];
        inputs.iter().for_each(|&(wire, input)| meanings[wire.code() / 2] = Some(input));
        latches.iter().for_each(|(wire, ..)| meanings[wire.code() / 2] = None);
        let free = circuit.gates().filter(|&(wire, gate)| gate == Gate::Free && is_used[wire.code() / 2]);
        let (wires, inputs): (Vec<_>, _) =
            free.filter_map(|(it, _)| Some((it, meanings[it.code() / 2]?))).unzip();
        let (nexts, latches): (Vec<_>, _) =
            latches.into_iter().map(|(it, latch, next)| ((it, next), latch)).unzip();
        let aiger = aiger::write_circuit(circuit, &is_used, &wires, &nexts, output);
        Netlist { job, aiger, inputs, latches, origins, opening: has_opening.then_some(opening), left_out }
    }

    /// Reads the body of an AIGER witness: a line for the latches, and one for the inputs of each cycle.
    pub fn trace<'t>(&self, lines: impl Iterator<Item = &'t str>) -> Option<Trace> {
        let is_row = |line: &&str| !line.is_empty() && line.bytes().all(|digit| b"01x".contains(&digit));
        let rows: Vec<_> = lines.map(str::trim).filter(is_row).skip(1).collect();
        if rows.is_empty() || rows.iter().any(|row| row.len() != self.inputs.len()) {
            return None;
        }
        let (job, mut trace) = (self.job, Trace::default());
        let set = |word: &Bv, bit| Bv::from_bits((0..word.width()).map(|at| at == bit || word.bit(at)));
        for (cycle, row) in rows.into_iter().enumerate() {
            let mut values: Vec<_> =
                job.inputs().iter().map(|&it| vec![false; job.width(it) as usize]).collect();
            for (&input, _) in self.inputs.iter().zip(row.bytes()).filter(|(_, digit)| *digit == b'1') {
                match input {
                    Input::Bit(index, bit) => values[index][bit as usize] = true,
                    Input::First(Origin { state, word }, bit) if cycle == 0 => {
                        let sort = job.sort(job.states()[state].node);
                        match (trace.initial.entry(state).or_insert_with(|| Value::zero(sort)), sort) {
                            (Value::Array(array), Sort::Array { index, .. }) => {
                                let at = Bv::new(index, word);
                                array.write(at.clone(), set(array.read(&at), bit));
                            }
                            (value, _) => *value = Value::Bv(set(value.bv(), bit)),
                        }
                    }
                    Input::First(..) | Input::Other => {}
                }
            }
            trace.inputs.push(values.into_iter().map(|bits| Bv::from_bits(bits.into_iter())).collect());
        }
        Some(trace)
    }
}

/// Marks the gates that the roots depend on, in this cycle or a later one.
fn cone(circuit: &Circuit, latches: &[(Lit, Lit)], mut roots: Vec<Lit>) -> Vec<bool> {
    let mut gates: Vec<_> = circuit.gates().map(|(_, gate)| gate).collect();
    latches.iter().for_each(|&(wire, next)| gates[wire.code() / 2] = Gate::And(next, next));
    let mut is_used = vec![false; gates.len()];
    while let Some(place) = roots.pop().map(|wire| wire.code() / 2) {
        match gates[place] {
            _ if std::mem::replace(&mut is_used[place], true) => {}
            Gate::False | Gate::Free => {}
            Gate::And(a, b) | Gate::Xor(a, b) => roots.extend([a, b]),
            Gate::Ite(c, t, e) => roots.extend([c, t, e]),
        }
    }
    is_used
}

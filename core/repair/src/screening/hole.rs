//! Has the SAT solver find a constant with which the runs pass, where there are too many to try.

use cairn_model::Trace;
use cairn_model::blast::{Answer, Circuit, Solver, Start, Unrolling};
use cairn_sat::Cadical;

use super::Tools;
use super::schema::Schema;
use crate::templates::{Candidate, HOLE, HOLE_BITS};

const MOST_HOLES: usize = 6;
/// The solver is asked after so many runs. Each answer is a candidate.
const ASKED_AFTER: [usize; 3] = [1, 4, 12];
/// The most nodes and gates for one constant, and the conflicts of one question.
const LARGEST_CIRCUIT: usize = 600_000;
const CONFLICTS: u32 = 5000;

/// The candidates that the likeliest holes of a schema come to.
pub fn fill(tools: Tools, panel: usize, schema: &Schema, holes: &[(Candidate, Vec<u32>)]) -> Vec<Candidate> {
    let holes = holes.iter().take(MOST_HOLES).take_while(|_| !tools.budget.is_spent());
    let filled = holes.flat_map(|(candidate, bits)| {
        let literal = candidate.hole.as_ref().expect("it has a hole");
        let mut values = solve(tools, panel, schema, bits, literal.size.unwrap_or(HOLE_BITS - 1));
        values.dedup();
        values.into_iter().filter_map(move |value| {
            let (text, mut filled) = (literal.with(value)?, Candidate { hole: None, ..candidate.clone() });
            let change = &mut filled.changes[0];
            change.switch.iter_mut().for_each(|it| it.text = it.text.replace(HOLE, &text));
            change.edit.text = text;
            Some(filled)
        })
    });
    filled.collect()
}

/// Values of some width with which more and more runs are legal and pass.
fn solve(tools: Tools, panel: usize, schema: &Schema, bits: &[u32], width: u32) -> Vec<u64> {
    let ((rig, state), panel) = (schema.with_hole(bits), &tools.suite.panels[panel]);
    let (mut circuit, mut solver) = (Circuit::new(0), Solver::new(Box::new(Cadical::new())));
    let (hole, start) = (circuit.free_word(HOLE_BITS), rig.start(panel));
    hole[width as usize..].iter().for_each(|&bit| circuit.require(!bit));
    let (mut values, mut size) = (Vec::new(), 0);
    for run in 0..panel.runs.count().min(ASKED_AFTER[ASKED_AFTER.len() - 1]) {
        let trace =
            rig.counterpart.carry(&Trace { inputs: panel.runs.inputs(run), ..Trace::default() }, &rig.model);
        let mut unrolling = Unrolling::new(&rig.model, Start::At(start.clone()), 0);
        unrolling.circuit = circuit;
        // A failure counts only while the run is legal.
        let mut is_legal = unrolling.circuit.all([]);
        for (cycle, row) in trace.inputs.iter().enumerate() {
            unrolling.replace(cycle, state, hole.clone());
            rig.model
                .inputs()
                .iter()
                .zip(row)
                .for_each(|(&input, value)| unrolling.replace(cycle, input, Circuit::constant(value)));
            let (legal, fails) = (unrolling.legal(cycle), unrolling.bit(cycle, rig.watch.target));
            is_legal = unrolling.circuit.and(is_legal, legal);
            let holds = unrolling.circuit.implies(is_legal, !fails);
            unrolling.circuit.require(holds);
            if size + unrolling.size() + cycle * rig.model.node_count() / 64 > LARGEST_CIRCUIT {
                return values;
            }
        }
        size += unrolling.size() - unrolling.circuit.gate_count();
        circuit = unrolling.circuit;
        if ASKED_AFTER.contains(&(run + 1)) {
            let Answer::Sat(found) = solver.solve(&circuit, &[], CONFLICTS) else { break };
            values.extend(found.word(&hole).to_u64());
        }
    }
    values
}

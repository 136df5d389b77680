//! Looks for a few ways to choose the inputs, of which one always meets the assumptions. Each state in which all the
//! ways so far fail gives one more.

use cairn_kernel::Query;
use cairn_model::blast::{Answer, Lit, Solver, Start, Unrolling};
use cairn_model::{BinaryOp, Model, NodeId, Op, cone};
use cairn_sat::Cadical;

use super::IsStopped;
use super::check::stuck_next;
use crate::stored::{InputChoice, Runs};

const MOST_WAYS: usize = 48;
const CONFLICTS: u32 = 10_000;
const INDUCTIONS: [u32; 2] = [1, 4];

pub fn find(query: &Query, is_stopped: IsStopped) -> Option<Runs> {
    let mut ways = Vec::new();
    INDUCTIONS.into_iter().find_map(|k| {
        while ways.len() < MOST_WAYS && !is_stopped() {
            match another(query, &ways, k as usize)? {
                Some(way) => ways.push(way),
                None => return Some(Runs::Satisfiable { ways: ways.clone(), k }),
            }
        }
        None
    })
}

/// Finds a way for a state in which all `ways` fail. `Some(None)` if there is no such state, `None` if no way is found.
fn another(query: &Query, ways: &[Vec<InputChoice>], k: usize) -> Option<Option<Vec<InputChoice>>> {
    let mut model = query.model().clone();
    let stuck = stuck_next(&mut model, query.holding(), ways)?;
    model.constraints.push(query.holding());
    let (read, reads_inputs) =
        (cone::combinational(&model, model.constraints.clone()), cone::reads_inputs(&model));
    let (mut unrolling, mut solver) =
        (Unrolling::new(&model, Start::Anywhere, 0), Solver::new(Box::new(Cadical::new())));
    for cycle in 0..=k {
        let legal = unrolling.legal(cycle);
        unrolling.circuit.require(legal);
    }
    let (is_stuck, is_legal) = (unrolling.bit(k, stuck), unrolling.legal(k + 1));
    let words = read.iter().filter(|&&node| !model.sort(node).is_array());
    let words: Vec<_> = words.map(|&node| (node, unrolling.word(k + 1, node))).collect();
    let state = match solver.solve(&unrolling.circuit, &[is_stuck], CONFLICTS) {
        Answer::Sat(state) => state,
        Answer::Unsat => return Some(None),
        Answer::Open => return None,
    };
    let fixed =
        words.iter().filter(|(node, _)| model.as_state(*node).is_some()).flat_map(|(_, word)| word.iter());
    let wanted: Vec<Lit> = fixed.map(|&lit| lit.is(state.bit(lit))).chain([is_stuck, is_legal]).collect();
    let Answer::Sat(found) = solver.solve(&unrolling.circuit, &wanted, CONFLICTS) else { return None };

    let value = |node: NodeId| words.iter().find(|it| it.0 == node).map(|it| found.word(&it.1));
    let choose = |(node, word): &(NodeId, cairn_model::blast::Word)| {
        let Op::Input(input) = *model.op(*node) else { return None };
        let own = found.word(word);
        let mut partners =
            read.iter().filter_map(|&it| partner(&model, it, *node)).filter(|it| !reads_inputs[it.index()]);
        Some(match partners.find(|&it| value(it).as_ref() == Some(&own)) {
            Some(partner) => InputChoice::Copy { input: input as usize, node: partner.index() },
            None => InputChoice::Constant { input: input as usize, value: format!("{own:x}") },
        })
    };
    Some(Some(words.iter().filter_map(choose).collect()))
}

/// The node that `comparison` compares `input` with.
fn partner(model: &Model, comparison: NodeId, input: NodeId) -> Option<NodeId> {
    let Op::Binary(BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt, a, b) = *model.op(comparison) else {
        return None;
    };
    [(a, b), (b, a)].into_iter().find(|pair| pair.0 == input).map(|pair| pair.1)
}

//! Random inputs that keep to the constraints. Each input keeps a habit for a while, so that queues fill and timers run out.

use std::rc::Rc;

use cairn_model::blast::{Start, Unrolling};
use cairn_model::{BinaryOp, Bv, Interpreter, Model, NodeId, Op, Sort, cone};
use fastrand::Rng;

use crate::Pace;
use crate::sat::{Lit, Logic, Solver};

/// The chances in 256 with which a narrow input's bit is 1, and with which a match is sought.
const CHANCES: [u32; 9] = [0, 0, 2, 24, 128, 128, 232, 254, 256];
const MATCH_CHANCES: [u32; 5] = [0, 0, 24, 128, 256];
const NARROW: u32 = 4;
/// A state counts as a dead end if it takes more conflicts than this to find it legal inputs.
const CONFLICTS: u64 = 300;
/// How many matches are sought, and the most nodes under one.
const MATCHES: usize = 12;
const LARGEST_MATCH: usize = 200;

#[derive(Clone, Copy)]
enum Habit {
    /// Each bit is 1 with this chance in 256.
    Bits(u32),
    Small,
}

#[derive(Clone)]
pub struct Habits {
    inputs: Vec<Habit>,
    /// For each match, the chance in 256 that it is sought in a cycle.
    matches: Vec<u32>,
}

pub struct Stimulus<'m> {
    model: &'m Model,
    pub habits: Habits,
    /// The solver for the constraints and the matches, with its bits of the inputs, and of the nodes that read none.
    solver: Solver,
    inputs: Vec<(usize, Vec<Option<Lit>>)>,
    givens: Vec<(NodeId, u32, Lit)>,
    /// Equalities of words that chance would seldom meet.
    matches: Vec<Lit>,
}

impl<'m> Stimulus<'m> {
    /// The matches are taken from `near`.
    pub async fn new(model: &'m Model, near: &[NodeId], pace: &Pace) -> Stimulus<'m> {
        let reads_inputs = cone::reads_inputs(model);
        let is_match = |&node: &NodeId| match *model.op(node) {
            Op::Binary(BinaryOp::Eq, a, _) if reads_inputs[node.index()] => {
                matches!(model.sort(a), Sort::Bv(width) if width > NARROW)
            }
            _ => false,
        };
        let matches = near.iter().copied().filter(is_match).take(MATCHES);
        let matches =
            Vec::from_iter(matches.filter(|&it| cone::combinational(model, [it]).len() <= LARGEST_MATCH));
        let mut open = cone::combinational(model, model.constraints.iter().chain(&matches).copied());
        open.retain(|it| reads_inputs[it.index()]);
        let mut given = Vec::from_iter(
            open.iter().flat_map(|&it| model.op(it).operands()).chain(model.constraints.clone()),
        );
        given.retain(|&it| {
            !reads_inputs[it.index()] && model.as_const(it).is_none() && !model.sort(it).is_array()
        });
        given.sort();
        given.dedup();
        let mut unrolling = Unrolling::new(model, Start::Anywhere, 0);
        for &node in &given {
            let word = unrolling.circuit.free_word(model.width(node));
            unrolling.replace(0, node, word);
        }
        let mut roots = Vec::from_iter(matches.iter().map(|&it| unrolling.bit(0, it)));
        roots.push(unrolling.legal(0));
        let mut wires = |&node: &NodeId| (node, unrolling.word(0, node));
        let inputs =
            Vec::from_iter(open.iter().filter(|&&it| matches!(model.op(it), Op::Input(_))).map(&mut wires));
        let given = Vec::from_iter(given.iter().map(wires));

        let logic = Rc::new(Logic::new(&unrolling.circuit, &roots, pace).await);
        let (mut solver, mut givens) = (Solver::new(logic.clone(), 0, pace), Vec::new());
        let mut matches = Vec::from_iter(roots.iter().map(|&it| logic.lit(it).expect("it is a root")));
        solver.require(matches.pop().as_slice());
        for (node, wires) in given {
            givens.extend(
                (0..).zip(wires.iter()).filter_map(|(bit, &wire)| Some((node, bit, logic.lit(wire)?))),
            );
        }
        let place = |node| model.inputs().binary_search(&node).expect("inputs are in order");
        let inputs = inputs
            .iter()
            .map(|(node, wires)| (place(*node), wires.iter().map(|&it| logic.lit(it)).collect()));
        let habits =
            Habits { inputs: vec![Habit::Small; model.inputs().len()], matches: vec![0; matches.len()] };
        Stimulus { model, habits, solver, inputs: inputs.collect(), givens, matches }
    }

    /// Replaces each habit, with a chance of one in `rarity`.
    pub fn change(&mut self, rarity: u32, random: &mut Rng) {
        for (habit, &input) in self.habits.inputs.iter_mut().zip(self.model.inputs()) {
            *habit = match (self.model.width(input), random.u32(..4)) {
                _ if random.u32(..rarity) > 0 => continue,
                (1, _) | (..=NARROW, 0 | 1) => Habit::Bits(CHANCES[random.usize(..CHANCES.len())]),
                (_, 0) => Habit::Small,
                _ => Habit::Bits(128),
            };
        }
        for chance in &mut self.habits.matches {
            if random.u32(..rarity) == 0 {
                *chance = MATCH_CHANCES[random.usize(..MATCH_CHANCES.len())];
            }
        }
    }

    /// Has `run` evaluate its cycle with legal inputs, and gives those. `None` if it finds none.
    pub async fn choose(&mut self, run: &mut Interpreter<'_>, random: &mut Rng) -> Option<Vec<Bv>> {
        let draw = |(&habit, &input): (&Habit, &NodeId)| match (habit, self.model.width(input)) {
            (Habit::Bits(128), width) => any(width, random),
            (Habit::Bits(chance), width) => Bv::from_bits((0..width).map(|_| random.u32(..256) < chance)),
            (Habit::Small, width) => Bv::new(width, random.u64(..) >> random.u32(56..64)),
        };
        let mut row = Vec::from_iter(self.habits.inputs.iter().zip(self.model.inputs()).map(draw));
        let sought =
            self.matches.iter().zip(&self.habits.matches).filter(|&(_, &chance)| random.u32(..256) < chance);
        let mut sought = Vec::from_iter(sought.map(|(&lit, _)| lit));
        let is_legal = |run: &Interpreter| self.model.constraints.iter().all(|&it| run.holds(it));
        run.evaluate(&row);
        if sought.is_empty() && is_legal(run) {
            return Some(row);
        }
        random.shuffle(&mut sought);
        let state = self.givens.iter().map(|&(node, bit, lit)| lit.is(run.value(node).bv().bit(bit)));
        let mut assumptions = Vec::from_iter(state.chain(sought));
        loop {
            for (place, bits) in &self.inputs {
                let drawn =
                    bits.iter().zip(row[*place].bits()).filter_map(|(lit, bit)| Some((*lit)?.is(bit)));
                drawn.for_each(|lit| self.solver.prefer(lit));
            }
            match self.solver.solve(&assumptions, None, CONFLICTS).await {
                Some(true) => break,
                _ if assumptions.len() == self.givens.len() => return None,
                _ => assumptions.truncate((assumptions.len() + self.givens.len()) / 2),
            }
        }
        for (place, bits) in &self.inputs {
            let chosen =
                |(lit, bit): (&Option<Lit>, bool)| lit.and_then(|it| self.solver.value(it)).unwrap_or(bit);
            row[*place] = Bv::from_bits(bits.iter().zip(row[*place].bits()).map(chosen));
        }
        run.evaluate(&row);
        is_legal(run).then_some(row)
    }
}

pub fn any(width: u32, random: &mut Rng) -> Bv {
    if width <= 64 {
        Bv::new(width, random.u64(..))
    } else {
        Bv::from_bits((0..width).map(|_| random.bool()))
    }
}

//! A model as one transition, between the values of its *features*: the bits of its registers, and of any terms over
//! them. A large memory is no feature. It has any contents of which the terms that read it are true.

use std::rc::Rc;

use cairn_model::blast::{Lit as Wire, Start, Unrolling};
use cairn_model::{Model, NodeId, Sort, cone};
use rustc_hash::FxHashMap;

use crate::Pace;
use crate::regroup::Term;
use crate::sat::{Lit, Logic, Solver};

/// The widest index of a memory whose words may be features. Each read costs as much as all before it.
const WIDEST_INDEX: u32 = 10;

/// A feature's number as a variable, with a value.
pub type Fact = Lit;
/// The states in which all of some facts are true. It is sorted.
pub type Cube = Vec<Fact>;

pub struct Feature {
    pub node: NodeId,
    pub bit: u32,
    /// It is a bit of a register, and not computed from such.
    pub is_stored: bool,
    now: Lit,
    next: Lit,
    /// Its value in all initial states, if it has one.
    initial: Option<bool>,
}

pub struct System {
    pub logic: Rc<Logic>,
    pub features: Vec<Feature>,
    pub goal: Lit,
    pub constraints: Vec<Lit>,
    /// What else is true of the initial states, beyond the features' values.
    initial: Vec<Lit>,
    /// The first feature of each node.
    firsts: FxHashMap<NodeId, usize>,
}

/// The registers of a model, with the words of its small memories.
pub struct Registers {
    pub words: Vec<NodeId>,
    /// One-bit nodes that tie those whose initial value is no constant to that value.
    ties: Vec<NodeId>,
    /// The bits of the smallest memory that is left out.
    pub left_out: Option<u64>,
}

impl Registers {
    /// Those that the goal, the constraints or `more` depend on, the nearest to the goal first. A memory of over `kept`
    /// bits is left out.
    pub fn of(model: &mut Model, goal: NodeId, more: &[NodeId], kept: u64) -> Registers {
        let mut registers = Registers { words: Vec::new(), ties: Vec::new(), left_out: None };
        for node in nearest(model, goal, more) {
            let Some(state) = model.as_state(node).map(|place| model.states()[place]) else { continue };
            let pairs = match model.sort(node) {
                Sort::Bv(_) => vec![(node, state.init)],
                Sort::Array { index: index @ ..=WIDEST_INDEX, word } if u64::from(word) << index <= kept => {
                    let word = |at| {
                        let at = model.number(index, at);
                        let mut read = |it| if model.sort(it).is_array() { model.read(it, at) } else { it };
                        (read(node), state.init.map(read))
                    };
                    (0..1 << index).map(word).collect()
                }
                Sort::Array { index, word } => {
                    let bits = if index <= WIDEST_INDEX { u64::from(word) << index } else { u64::MAX };
                    registers.left_out = Some(registers.left_out.map_or(bits, |it| it.min(bits)));
                    continue;
                }
            };
            for (word, init) in pairs {
                registers.words.push(word);
                if let Some(init) = init.filter(|&it| model.as_const(it).is_none()) {
                    registers.ties.push(model.equal(word, init));
                }
            }
        }
        registers
    }
}

/// The goal's cone of influence, the nearest node first, and then what else the constraints and `more` depend on.
pub fn nearest(model: &Model, goal: NodeId, more: &[NodeId]) -> Vec<NodeId> {
    let others = model.constraints.iter().chain(more).copied();
    let cones = cone::influence(model, [goal]).into_iter().chain(cone::influence(model, others));
    let mut seen = vec![false; model.node_count()];
    cones.map(|(node, _)| node).filter(|node| !std::mem::replace(&mut seen[node.index()], true)).collect()
}

impl System {
    /// The system whose features are the bits of the registers, and of `terms`, which read no input.
    pub async fn new(
        model: &Model,
        goal: NodeId,
        registers: &Registers,
        terms: &[Term],
        pace: &Pace,
    ) -> System {
        let (mut step, mut start) =
            (Unrolling::new(model, Start::Anywhere, 0), Unrolling::new(model, Start::Initial, 0));
        // A memory's words are free gates only if they are the first to be read from it.
        registers.words.iter().for_each(|&word| _ = step.word(0, word));
        let (mut firsts, mut features, mut wires) = (FxHashMap::default(), Vec::new(), Vec::new());
        // Each node with the cycles and nodes that have its two values.
        let stored = registers.words.iter().map(|&it| (it, [(0, it), (1, it)]));
        let computed = terms.iter().map(|it| (it.node, [(0, it.now), (0, it.next)]));
        for (place, (node, values)) in stored.chain(computed).enumerate() {
            if *firsts.entry(node).or_insert(features.len()) < features.len() {
                continue;
            }
            let before = step.size() + start.size();
            let ([now, next], first) = (values.map(|(cycle, it)| step.word(cycle, it)), start.word(0, node));
            for (bit, initial) in first.iter().map(|it| it.known()).enumerate() {
                let (is_stored, unset) = (place < registers.words.len(), Lit::FALSE);
                features.push(Feature { node, bit: bit as u32, is_stored, now: unset, next: unset, initial });
                wires.extend([now[bit], next[bit]]);
            }
            pace.spend(10 * (step.size() + start.size() - before)).await;
        }
        let mut bits = |nodes: &[NodeId]| Vec::from_iter(nodes.iter().map(|&node| step.bit(0, node)));
        let (goal, constraints, ties) = (bits(&[goal]), bits(&model.constraints), bits(&registers.ties));
        let logic = Logic::new(&step.circuit, &[&wires[..], &goal, &constraints, &ties].concat(), pace).await;
        let lit = |wire: &Wire| logic.lit(*wire).expect("it is a root");
        for (feature, pair) in features.iter_mut().zip(wires.chunks(2)) {
            (feature.now, feature.next) = (lit(&pair[0]), lit(&pair[1]));
        }
        let (goal, constraints) = (lit(&goal[0]), constraints.iter().map(lit).collect());
        System {
            initial: ties.iter().map(lit).collect(),
            goal,
            constraints,
            features,
            firsts,
            logic: logic.into(),
        }
    }

    /// The fact that a one-bit node among the features has a value.
    pub fn fact(&self, node: NodeId, value: bool) -> Fact {
        Fact::of(self.firsts[&node]).is(value)
    }

    #[inline]
    pub fn now(&self, fact: Fact) -> Lit {
        self.features[fact.variable()].now.is(!fact.is_negated())
    }

    #[inline]
    pub fn next(&self, fact: Fact) -> Lit {
        self.features[fact.variable()].next.is(!fact.is_negated())
    }

    /// The question of whether a transition enters the cube, from a cycle that misses the goal.
    pub fn entering(&self, cube: impl Iterator<Item = Fact>) -> Vec<Lit> {
        cube.map(|fact| self.next(fact)).chain([!self.goal]).collect()
    }

    /// The clause that a state is outside the cube.
    pub fn outside(&self, cube: &[Fact]) -> Vec<Lit> {
        cube.iter().map(|&fact| !self.now(fact)).collect()
    }

    /// Whether no initial state has this fact.
    #[inline]
    pub fn excludes_start(&self, fact: Fact) -> bool {
        self.features[fact.variable()].initial == Some(fact.is_negated())
    }

    /// Whether a cube has an initial state unless one of its facts rules that out alone.
    pub fn is_plain(&self, cube: &[Fact]) -> bool {
        self.initial.is_empty() && cube.iter().all(|fact| self.features[fact.variable()].is_stored)
    }

    /// A solver for the legal transitions.
    pub fn solver(&self, spare: usize, pace: &Pace) -> Solver {
        let mut solver = Solver::new(self.logic.clone(), spare, pace);
        self.constraints.iter().for_each(|&constraint| solver.require(&[constraint]));
        solver
    }

    /// Keeps a solver to the transitions from an initial state.
    pub fn start(&self, solver: &mut Solver) {
        let known = self.features.iter().filter_map(|it| Some(it.now.is(it.initial?)));
        known.chain(self.initial.iter().copied()).for_each(|lit| solver.require(&[lit]));
    }

    /// The node that is 1 outside a cube.
    pub fn helper(&self, model: &mut Model, cube: &[Fact]) -> NodeId {
        let denial = |fact: &Fact| {
            let Feature { node, bit, .. } = self.features[fact.variable()];
            let bit = model.slice(node, bit, bit);
            if fact.is_negated() { bit } else { model.not(bit) }
        };
        let denials = Vec::from_iter(cube.iter().map(denial));
        model.any(denials)
    }
}

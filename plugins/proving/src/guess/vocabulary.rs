//! The parts of a design that guesses are made of, those nearest the goal first.

use std::collections::BTreeSet;

use cairn_model::semantics::mask;
use cairn_model::{BinaryOp, Model, NodeId, Op, Sort, UnaryOp, cone};

use crate::system::nearest;

/// The widest register of which each value is a flag. A number must be narrower.
const NARROW: u32 = 3;
/// The widest register of which each bit is a flag, unless it is a number.
const BUNDLE: u32 = 4;
/// How many numbers are compared with zero.
const ZEROS: usize = 8;
/// How many alternatives of each operand of a comparison are compared.
const ALTERNATIVES: usize = 4;
const FEW: u64 = 2;

pub struct Vocabulary {
    /// The nodes that the goal or the constraints depend on, and that read no input.
    pub nodes: Vec<NodeId>,
    /// Those that the goal depends on within its cycle.
    pub of_goal: Vec<NodeId>,
    /// One-bit nodes: registers, the design's own comparisons, and the values of narrow registers.
    pub flags: Vec<NodeId>,
    /// The two orders of each pair of numbers that the design tests for equality.
    pub orders: Vec<NodeId>,
    /// Registers of 2 to 64 bits, and the parts of them that the design reads.
    pub words: Vec<NodeId>,
    pub constants: BTreeSet<u64>,
    /// For each node, one that stands for all between which values flow or are compared.
    families: Vec<usize>,
    /// The families with which the design does arithmetic.
    numeric: BTreeSet<usize>,
}

impl Vocabulary {
    pub fn new(model: &mut Model, goal: NodeId, given: &[NodeId], registers: &[NodeId]) -> Vocabulary {
        use {BinaryOp::*, UnaryOp::*};
        let (all, reads_inputs) = (nearest(model, goal, given), cone::reads_inputs(model));
        let (families, numeric) = families(model);
        let nodes = Vec::from_iter(all.iter().copied().filter(|it| !reads_inputs[it.index()]));
        let constants = nodes.iter().filter_map(|&it| model.as_const(it)?.to_u64()).collect();
        let is_field = |&node: &NodeId| match *model.op(node) {
            Op::Slice { arg, high, low } => model.as_state(arg).is_some() && high - low >= NARROW,
            _ => false,
        };
        let mut words =
            Vec::from_iter(registers.iter().copied().chain(nodes.iter().copied().filter(is_field)));
        words.retain(|&it| matches!(model.sort(it), Sort::Bv(2..=64)));
        let of_goal =
            cone::combinational(model, [goal]).into_iter().filter(|it| !reads_inputs[it.index()]).collect();
        let mut this = Vocabulary {
            nodes,
            of_goal,
            flags: Vec::new(),
            orders: Vec::new(),
            words,
            constants,
            families,
            numeric,
        };

        let mut flags = Vec::from_iter(registers.iter().copied().filter(|&it| model.width(it) == 1));
        for node in cone::combinational(model, given.iter().copied()).into_iter().chain(all) {
            let is_stored = |it: NodeId| model.as_state(it).is_some();
            match (model.op(node).clone(), model.sort(node)) {
                (Op::Binary(Xor | Eq, a, b), Sort::Bv(1)) if model.sort(a) == Sort::Bv(1) => {
                    flags.extend((is_stored(a) && is_stored(b)).then_some(node))
                }
                (Op::Binary(op @ (Eq | Ult | Slt), a, b), _) if !model.sort(a).is_array() => {
                    let [ours, theirs] =
                        [a, b].map(|it| alternatives(model, it, &reads_inputs, ALTERNATIVES));
                    for (&a, &b) in ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b))) {
                        flags.push(model.binary(op, a, b));
                    }
                    // A counter that is tested for a limit most likely never passes it.
                    if op == Eq
                        && !reads_inputs[node.index()]
                        && [a, b].iter().all(|&it| {
                            this.is_number(it) && !matches!(model.op(it), Op::Const(_) | Op::Slice { .. })
                        })
                    {
                        this.orders.extend([model.binary(Ult, a, b), model.binary(Ult, b, a)]);
                    }
                }
                (Op::Unary(RedAnd | RedOr, _), _) if !reads_inputs[node.index()] => flags.push(node),
                (Op::State(_), Sort::Bv(width @ 2..=BUNDLE)) => {
                    flags.extend(
                        (0..width).filter(|_| !this.is_number(node)).map(|bit| model.slice(node, bit, bit)),
                    );
                    for value in (0..1 << width).filter(|_| width + u32::from(this.is_number(node)) <= NARROW)
                    {
                        let value = model.number(width, value);
                        flags.push(model.equal(node, value));
                    }
                }
                _ => {}
            }
        }
        for &word in this.words.iter().filter(|&&it| this.is_number(it)).take(ZEROS) {
            let zero = model.number(model.width(word), 0);
            flags.extend(model.as_state(word).map(|_| model.equal(word, zero)));
        }
        let mut seen = BTreeSet::new();
        this.flags =
            flags.into_iter().filter(|&it| model.as_const(it).is_none() && seen.insert(it)).collect();
        this
    }

    /// Whether the design does arithmetic with one of its words, or with a copy.
    pub fn is_number(&self, word: NodeId) -> bool {
        self.numeric.contains(&self.families[word.index()])
    }

    /// Whether a flag in an equation of this width may stand for so much: a few, a power of two, or about a constant.
    pub fn may_weigh(&self, factor: i64, width: u32) -> bool {
        [factor, factor.wrapping_neg()].map(|it| it as u64 & mask(width)).into_iter().any(|size| {
            let mut named = self.constants.range(size.saturating_sub(FEW)..=size.saturating_add(FEW));
            size <= 2 * FEW || size.is_power_of_two() || named.next().is_some()
        })
    }

    /// Whether a value may get from one of the design's nodes to the other, or to both from a third.
    pub fn are_related(&self, one: NodeId, other: NodeId) -> bool {
        self.families[one.index()] == self.families[other.index()]
    }
}

/// The terms without inputs that a node chooses between.
fn alternatives(model: &mut Model, node: NodeId, reads_inputs: &[bool], depth: usize) -> Vec<NodeId> {
    let mut found = match *model.op(node) {
        _ if !reads_inputs[node.index()] => vec![node],
        _ if depth == 0 => Vec::new(),
        Op::Ite(_, t, e) => {
            [t, e].into_iter().flat_map(|it| alternatives(model, it, reads_inputs, depth - 1)).collect()
        }
        ref op @ (Op::Slice { arg, .. } | Op::Extend { arg, .. }) => {
            let (op, inner) = (op.clone(), alternatives(model, arg, reads_inputs, depth - 1));
            inner.into_iter().map(|it| model.build(op.map(|_| it))).collect()
        }
        _ => Vec::new(),
    };
    found.truncate(ALTERNATIVES);
    found
}

fn families(model: &Model) -> (Vec<usize>, BTreeSet<usize>) {
    use BinaryOp::*;
    fn root(parents: &mut [usize], mut node: usize) -> usize {
        while parents[node] != node {
            parents[node] = parents[parents[node]];
            node = parents[node];
        }
        node
    }
    let (mut parents, mut computed) = (Vec::from_iter(0..model.node_count()), Vec::new());
    for node in model.nodes() {
        let kin = match *model.op(node) {
            Op::State(place) => vec![node, model.states()[place as usize].next],
            Op::Slice { arg, .. }
            | Op::Extend { arg, .. }
            | Op::Read(arg, _)
            | Op::Binary(Lshr | Shl, arg, _) => {
                vec![node, arg]
            }
            Op::Ite(_, a, b) | Op::Write(a, _, b) | Op::Binary(Concat | And | Or, a, b) => vec![node, a, b],
            Op::Binary(Eq, a, b) => vec![a, b],
            Op::Binary(Add | Sub | Ult | Slt, a, b) => {
                computed.extend([node, a, b]);
                continue;
            }
            _ => continue,
        };
        let is_word = |it: &&NodeId| model.width(**it) > 1 && model.as_const(**it).is_none();
        let roots = Vec::from_iter(kin.iter().filter(is_word).map(|it| root(&mut parents, it.index())));
        roots.iter().for_each(|&it| parents[it] = roots[0]);
    }
    let families = Vec::from_iter((0..parents.len()).map(|node| root(&mut parents, node)));
    let numeric = computed.into_iter().map(|it| families[it.index()]).collect();
    (families, numeric)
}

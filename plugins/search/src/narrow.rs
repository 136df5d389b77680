//! Gives data inputs a few values in place of all.
//!
//! Where a design only moves a word about and tests it for equality, a handful of distinct values
//! shows nearly all that it can do (Wolper, POPL 1986). Most of the word's bits then fold away. This
//! loses runs and adds none, so it suits a search that makes no claim about what it missed.

use cairn_model::blast::{Circuit, Lit, Start, Unrolling, Word};
use cairn_model::{BinaryOp, Bv, Model, NodeId, Op, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet};

/// The widest word that is left alone.
const NARROW: u32 = 4;
const FREE_BITS: u32 = 2;
const MOST_CHOICES: usize = 12;

#[derive(Default)]
pub struct Narrowing(Vec<(NodeId, Class)>);

/// Words that flow into each other, or are compared.
#[derive(Clone, Default)]
struct Class {
    /// Whether some member takes part in arithmetic, or is an address.
    computed: bool,
    constants: Vec<Bv>,
    /// The bits that are looked at on their own.
    fields: Vec<u32>,
    /// The members that are registers, by their indices in the model's states.
    registers: Vec<usize>,
}

impl Narrowing {
    /// Finds the data inputs among `nodes`, which are a cone of influence.
    pub fn new(model: &Model, nodes: &[NodeId]) -> Narrowing {
        let is_word = |node: NodeId| model.width(node) > NARROW && model.as_const(node).is_none();
        let mut links: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        let mut facts: FxHashMap<NodeId, Class> = FxHashMap::default();
        for &node in nodes {
            let (linked, computed) = match *model.op(node) {
                Op::State(index) => {
                    facts.entry(node).or_default().registers.push(index as usize);
                    (vec![node, model.states()[index as usize].next], vec![])
                }
                Op::Binary(BinaryOp::Eq, a, b) => {
                    for (word, other) in [(a, b), (b, a)] {
                        facts.entry(word).or_default().constants.extend(model.as_const(other).cloned());
                    }
                    (vec![a, b], vec![])
                }
                Op::Slice { arg, high, low } if !is_word(node) => {
                    facts.entry(arg).or_default().fields.extend(low..=high);
                    continue;
                }
                Op::Ite(_, a, b) | Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Concat, a, b) => {
                    (vec![node, a, b], vec![])
                }
                Op::Slice { arg, .. } | Op::Extend { arg, .. } => (vec![node, arg], vec![]),
                Op::Read(array, index) => (vec![node, array], vec![index]),
                Op::Write(array, index, word) => (vec![node, array, word], vec![index]),
                Op::Const(_) | Op::Input(_) | Op::Unary(UnaryOp::RedOr, _) => continue,
                ref op => (vec![], op.operands().chain([node]).collect()),
            };
            let words: Vec<NodeId> = linked.into_iter().filter(|&node| is_word(node)).collect();
            words.iter().for_each(|&word| links.entry(word).or_default().extend(&words));
            computed.into_iter().for_each(|word| facts.entry(word).or_default().computed = true);
        }
        let class = |input: NodeId| {
            let (mut class, mut seen, mut stack) =
                (Class::default(), FxHashSet::from_iter([input]), vec![input]);
            while let Some(node) = stack.pop() {
                stack.extend(links.get(&node).into_iter().flatten().filter(|&&other| seen.insert(other)));
                let Some(member) = facts.get(&node) else { continue };
                // What is known of a member of another width is no use here.
                let alike = model.width(node) == model.width(input);
                class.computed |= member.computed || !alike && !member.constants.iter().all(Bv::is_zero);
                if alike {
                    class.constants.extend_from_slice(&member.constants);
                    class.fields.extend(&member.fields);
                    class.registers.extend(member.registers.iter().filter(|_| !model.sort(node).is_array()));
                }
            }
            class.constants.sort();
            class.constants.dedup();
            Some((input, class)).filter(|(_, class)| !class.computed && class.constants.len() <= MOST_CHOICES)
        };
        let inputs =
            nodes.iter().copied().filter(|&node| matches!(model.op(node), Op::Input(_)) && is_word(node));
        Narrowing(inputs.filter_map(class).collect())
    }

    /// Narrows one cycle's inputs, before anything in that cycle is built.
    pub fn apply(&self, unrolling: &mut Unrolling, cycle: usize) {
        for (input, class) in &self.0 {
            let mut choices = class.constants.clone();
            if let Start::At(state) = unrolling.start() {
                for value in class.registers.iter().map(|&register| state[register].bv()) {
                    if choices.len() < MOST_CHOICES && !value.is_zero() && !choices.contains(value) {
                        choices.push(value.clone());
                    }
                }
            }
            let (width, circuit) = (unrolling.model().width(*input), &mut unrolling.circuit);
            let is_free = |bit: u32| bit >= width - FREE_BITS || class.fields.contains(&bit);
            let fresh: Word =
                (0..width).map(|bit| if is_free(bit) { circuit.free() } else { Lit::FALSE }).collect();
            let word = choices.iter().fold(fresh, |word, choice| {
                let chosen = circuit.free();
                circuit.select(chosen, &Circuit::constant(choice), &word)
            });
            unrolling.replace(cycle, *input, word);
        }
    }
}

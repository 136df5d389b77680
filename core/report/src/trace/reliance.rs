//! Which unknown values a counterexample relies on: uninitialised state, and the design's `x`s.
//!
//! This follows them forward bit by bit, much as a four-state simulator follows X. It may name a
//! value that makes no difference. It leaves out none on which an assumption or the assertion depends.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cairn_model::semantics::{binary, extend, slice, unary};
use cairn_model::{BinaryOp, Bv, Design, Interpreter, Model, NodeId, Op, Sort, UnaryOp, cone};
use rpds::RedBlackTreeMap;

use super::initial::given;
use super::origins::{Numbering, Origin, Origins};

/// The unknown bits of a word, and their origins.
#[derive(Clone)]
struct TaintedBits {
    bits: Bv,
    origins: Origins,
}

#[derive(Clone, Default)]
struct Memory {
    /// The state whose first contents lie under `written`.
    unwritten: Option<NodeId>,
    written: RedBlackTreeMap<Bv, Option<TaintedBits>>,
    /// The origins that every word depends on, after a write to an unknown address.
    all: Origins,
}

#[derive(Clone)]
enum Taint {
    None,
    Word(TaintedBits),
    Memory(Rc<Memory>),
}

pub struct Reliance<'d> {
    model: &'d Model,
    /// The checks, and the nodes that they depend on, operands first.
    checks: Vec<NodeId>,
    nodes: Vec<NodeId>,
    /// The values that the assertion tests for `x`, and why they were unknown when they last were.
    tested: (&'d [NodeId], Origins),
    unknowns: BTreeMap<NodeId, Taint>,
    /// The uninitialised states that the stimulus sets, and that are not the design's own.
    given: BTreeSet<NodeId>,
    taints: Vec<Taint>,
    begun: bool,
    /// Nothing in the cone is unknown any more, and nothing can become so.
    is_clear: bool,
    relied: Origins,
    numbering: Numbering,
}

fn wholly(width: u32, origins: Origins) -> Taint {
    if origins.is_empty() { Taint::None } else { Taint::Word(TaintedBits { bits: Bv::ones(width), origins }) }
}

impl Taint {
    fn word(&self) -> Option<&TaintedBits> {
        if let Taint::Word(open) = self { Some(open) } else { None }
    }

    fn memory(&self) -> Memory {
        if let Taint::Memory(memory) = self { Memory::clone(memory) } else { Memory::default() }
    }

    fn origins(&self, numbering: &Numbering) -> Origins {
        match self {
            Taint::None => Origins::default(),
            Taint::Word(open) => open.origins.clone(),
            Taint::Memory(memory) => {
                let unwritten = memory.unwritten.map(|node| numbering.one(Origin::Evidence(node)));
                let whole = memory.all.union(&unwritten.unwrap_or_default());
                memory.written.values().flatten().fold(whole, |all, open| all.union(&open.origins))
            }
        }
    }
}

impl<'d> Reliance<'d> {
    pub fn new(design: &'d Design, assertion: usize) -> Reliance<'d> {
        let model = &design.model;
        let checks: Vec<NodeId> = model.constraints.iter().copied().chain([model.bads[assertion]]).collect();
        let tested = design.symbols.assertions.get(assertion).map_or(&[][..], |check| &check.tested_for_x);
        let influence = cone::influence(model, checks.iter().chain(tested).copied());
        let nodes = cone::at_start(model, influence.into_iter().map(|(node, _)| node));
        let numbering = Numbering::default();
        let unknowns = design.symbols.unknowns.iter().enumerate();
        let unknowns = unknowns.filter(|(_, unknown)| !design.symbols.choices.contains(&unknown.node));
        let unknowns = unknowns.map(|(place, unknown)| {
            (unknown.node, wholly(model.width(unknown.node), numbering.one(Origin::Unknown(place))))
        });

        Reliance {
            model,
            checks,
            nodes,
            tested: (tested, Origins::default()),
            unknowns: unknowns.collect(),
            given: given(design),
            taints: vec![Taint::None; model.node_count()],
            begun: false,
            is_clear: false,
            relied: Origins::default(),
            numbering,
        }
    }

    /// Follows the cycle that `run` has just evaluated.
    pub fn cycle(&mut self, run: &Interpreter) {
        if self.is_clear {
            return;
        }
        for &node in &self.nodes {
            self.taints[node.index()] = match self.model.op(node) {
                Op::State(_) if self.begun => continue,
                Op::State(index) => self.at_start(*index as usize),
                Op::Input(_) => self.unknowns.get(&node).cloned().unwrap_or(Taint::None),
                op if op.operands().all(|operand| matches!(self.of(operand), Taint::None)) => Taint::None,
                op => self.follow(node, op, run),
            };
        }
        for check in &self.checks {
            if let Some(open) = self.taints[check.index()].word() {
                self.relied = self.relied.union(&open.origins);
            }
        }
        let tested = self.tested.0.iter().filter_map(|node| self.of(*node).word());
        if let Some(origins) = tested.map(|open| open.origins.clone()).reduce(|a, b| a.union(&b)) {
            self.tested.1 = origins;
        }
        let next: Vec<Taint> = self.model.states().iter().map(|state| self.of(state.next).clone()).collect();
        for (state, taint) in self.model.states().iter().zip(next) {
            self.taints[state.node.index()] = taint;
        }
        self.begun = true;
        self.is_clear = self.nodes.iter().all(|&node| matches!(self.of(node), Taint::None));
    }

    pub fn origins(&self) -> BTreeSet<Origin> {
        self.numbering.list(&self.relied)
    }

    /// The origins of the `x` that the assertion tests for.
    pub fn tested(&self) -> BTreeSet<Origin> {
        self.numbering.list(&self.tested.1)
    }

    fn of(&self, node: NodeId) -> &Taint {
        &self.taints[node.index()]
    }

    fn at_start(&self, index: usize) -> Taint {
        let state = self.model.states()[index];
        match (state.init.map(|init| self.of(init)), self.model.sort(state.node)) {
            (None, _) if self.given.contains(&state.node) => Taint::None,
            (Some(Taint::Word(fill)), Sort::Array { .. }) => {
                Taint::Memory(Rc::new(Memory { all: fill.origins.clone(), ..Memory::default() }))
            }
            (Some(taint), _) => taint.clone(),
            (None, Sort::Bv(width)) => wholly(width, self.numbering.one(Origin::Evidence(state.node))),
            (None, Sort::Array { .. }) => {
                Taint::Memory(Rc::new(Memory { unwritten: Some(state.node), ..Memory::default() }))
            }
        }
    }

    fn follow(&self, node: NodeId, op: &Op, run: &Interpreter) -> Taint {
        let (width, value) = (self.model.width(node), |node| run.value(node).bv());
        let open = |node| {
            self.of(node).word().map_or_else(|| Bv::zero(self.model.width(node)), |open| open.bits.clone())
        };
        let certain = |node| matches!(self.of(node), Taint::None);
        let origins = |node| self.of(node).origins(&self.numbering);
        let all_origins = || op.operands().fold(Origins::default(), |all, it| all.union(&origins(it)));
        let (and, or) =
            (|a: &Bv, b: &Bv| binary(BinaryOp::And, a, b), |a: &Bv, b: &Bv| binary(BinaryOp::Or, a, b));
        let not = |a: &Bv| unary(UnaryOp::Not, a);
        // The bits that are open or have the value that lets the other operand through.
        let passing = |node, through: bool| {
            or(&open(node), &if through { value(node).clone() } else { not(value(node)) })
        };
        let bits = match *op {
            Op::Ite(c, t, e) if certain(c) => return self.of(if run.holds(c) { t } else { e }).clone(),
            // Once an unknown address is among the origins, the other words that it might pick do not matter.
            Op::Read(memory, at) => {
                let word = read(&self.numbering, &self.of(memory).memory(), value(at), width);
                let joined = || word.origins(&self.numbering).union(&origins(at));
                return if certain(at) { word } else { wholly(width, joined()) };
            }
            Op::Write(memory, at, word) => {
                let mut memory = self.of(memory).memory();
                memory.written.insert_mut(value(at).clone(), self.of(word).word().cloned());
                memory.all = memory.all.union(&origins(at));
                return Taint::Memory(Rc::new(memory));
            }
            Op::Ite(c, t, e) if self.model.sort(node).is_array() => {
                let mut memory = self.of(if run.holds(c) { t } else { e }).memory();
                memory.all = memory.all.union(&origins(c));
                return Taint::Memory(Rc::new(memory));
            }
            Op::Ite(_, t, e) => or(&or(&open(t), &open(e)), &binary(BinaryOp::Xor, value(t), value(e))),
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                let through = op == BinaryOp::And;
                and(&or(&open(a), &open(b)), &and(&passing(a, through), &passing(b, through)))
            }
            Op::Binary(BinaryOp::Xor, a, b) => or(&open(a), &open(b)),
            Op::Binary(BinaryOp::Concat, a, b) => binary(BinaryOp::Concat, &open(a), &open(b)),
            Op::Binary(op @ (BinaryOp::Shl | BinaryOp::Lshr | BinaryOp::Ashr), a, b) if certain(b) => {
                binary(op, &open(a), value(b))
            }
            Op::Binary(BinaryOp::Eq, a, b) if !self.model.sort(a).is_array() => {
                let known = not(&or(&open(a), &open(b)));
                and(&binary(BinaryOp::Xor, value(a), value(b)), &known).is_zero().into()
            }
            Op::Unary(UnaryOp::Not, a) => open(a),
            Op::Unary(UnaryOp::RedAnd, a) => passing(a, true).is_ones().into(),
            Op::Unary(UnaryOp::RedOr, a) => passing(a, false).is_ones().into(),
            Op::Slice { arg, high, low } => slice(&open(arg), high, low),
            Op::Extend { arg, by, signed } => extend(&open(arg), by, signed),
            _ => return wholly(width, all_origins()),
        };
        if bits.is_zero() { Taint::None } else { Taint::Word(TaintedBits { bits, origins: all_origins() }) }
    }
}

fn read(numbering: &Numbering, memory: &Memory, address: &Bv, width: u32) -> Taint {
    let word = match (memory.written.get(address), memory.unwritten) {
        (Some(word), _) => word.clone().map_or(Taint::None, Taint::Word),
        (None, Some(state)) => wholly(width, numbering.one(Origin::Word(state, address.clone()))),
        (None, None) => Taint::None,
    };
    if memory.all.is_empty() { word } else { wholly(width, word.origins(numbering).union(&memory.all)) }
}

//! Which open values a failure relies on: uninitialised state, and the design's `x`s.
//!
//! This follows them forward bit by bit, much as a four-state simulator follows X. It may name a
//! value that makes no difference. It leaves out none on which an assumption or the assertion depends.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cairn_model::semantics::{binary, extend, slice, unary};
use cairn_model::{BinaryOp, Bv, Design, Interpreter, Model, NodeId, Op, Sort, UnaryOp, cone};
use rpds::RedBlackTreeMap;

use super::initial::given;
use super::sources::{Register, Source, Sources};

/// The bits of a word that are open, and why.
#[derive(Clone)]
struct Open {
    bits: Bv,
    sources: Sources,
}

#[derive(Clone, Default)]
struct Memory {
    /// The state whose first contents lie under `written`.
    unwritten: Option<NodeId>,
    written: RedBlackTreeMap<Bv, Option<Open>>,
    /// What every word depends on, after a write to an open address.
    all: Sources,
}

#[derive(Clone)]
enum Doubt {
    None,
    Word(Open),
    Memory(Rc<Memory>),
}

pub struct Reliance<'d> {
    model: &'d Model,
    /// The checks, and the nodes that they depend on, operands first.
    checks: Vec<NodeId>,
    nodes: Vec<NodeId>,
    /// The values that the assertion tests for `x`, and why they were unknown when they last were.
    tested: (&'d [NodeId], Sources),
    unknowns: BTreeMap<NodeId, Doubt>,
    /// States whose first value is open, but not the design's own.
    given: BTreeSet<NodeId>,
    doubts: Vec<Doubt>,
    begun: bool,
    relied: Sources,
    register: Register,
}

fn wholly(width: u32, sources: Sources) -> Doubt {
    if sources.is_empty() { Doubt::None } else { Doubt::Word(Open { bits: Bv::ones(width), sources }) }
}

impl Doubt {
    fn word(&self) -> Option<&Open> {
        if let Doubt::Word(open) = self { Some(open) } else { None }
    }

    fn memory(&self) -> Memory {
        if let Doubt::Memory(memory) = self { Memory::clone(memory) } else { Memory::default() }
    }

    fn sources(&self, register: &Register) -> Sources {
        match self {
            Doubt::None => Sources::default(),
            Doubt::Word(open) => open.sources.clone(),
            Doubt::Memory(memory) => {
                let whole = memory
                    .unwritten
                    .map_or(memory.all.clone(), |node| memory.all.union(&register.one(Source::State(node))));
                memory.written.values().flatten().fold(whole, |all, open| all.union(&open.sources))
            }
        }
    }
}

impl<'d> Reliance<'d> {
    pub fn new(design: &'d Design, assertion: usize) -> Reliance<'d> {
        let model = &design.model;
        let checks: Vec<NodeId> = model.constraints.iter().copied().chain([model.bads[assertion]]).collect();
        let tested = design.symbols.assertions.get(assertion).map_or(&[][..], |check| &check.tested_for_x);
        let nodes = cone::at_start(
            model,
            cone::influence(model, checks.iter().chain(tested).copied()).into_iter().map(|(node, _)| node),
        );
        let register = Register::default();
        let unknowns = design
            .symbols
            .unknowns
            .iter()
            .enumerate()
            .filter(|(_, unknown)| !design.symbols.choices.contains(&unknown.node));
        let unknowns = unknowns.map(|(place, unknown)| {
            (unknown.node, wholly(model.width(unknown.node), register.one(Source::Unknown(place))))
        });
        let doubts = vec![Doubt::None; model.node_count()];
        Reliance {
            model,
            checks,
            nodes,
            tested: (tested, Sources::default()),
            unknowns: unknowns.collect(),
            given: given(design),
            doubts,
            begun: false,
            relied: Sources::default(),
            register,
        }
    }

    /// Follows the cycle that `run` has just evaluated.
    pub fn cycle(&mut self, run: &Interpreter) {
        for &node in &self.nodes {
            self.doubts[node.index()] = match self.model.op(node) {
                Op::State(_) if self.begun => continue,
                Op::State(index) => self.at_start(*index as usize),
                Op::Input(_) => self.unknowns.get(&node).cloned().unwrap_or(Doubt::None),
                op if op.operands().all(|operand| matches!(self.of(operand), Doubt::None)) => Doubt::None,
                op => self.follow(node, op, run),
            };
        }
        for check in &self.checks {
            if let Some(open) = self.doubts[check.index()].word() {
                self.relied = self.relied.union(&open.sources);
            }
        }
        let tested = self.tested.0.iter().filter_map(|node| self.of(*node).word());
        if let Some(sources) = tested.map(|open| open.sources.clone()).reduce(|a, b| a.union(&b)) {
            self.tested.1 = sources;
        }
        let next: Vec<Doubt> = self.model.states().iter().map(|state| self.of(state.next).clone()).collect();
        self.model
            .states()
            .iter()
            .zip(next)
            .for_each(|(state, doubt)| self.doubts[state.node.index()] = doubt);
        self.begun = true;
    }

    pub fn sources(&self) -> BTreeSet<Source> {
        self.register.list(&self.relied)
    }

    /// Where the `x` comes from that the assertion tests for.
    pub fn tested(&self) -> BTreeSet<Source> {
        self.register.list(&self.tested.1)
    }

    fn of(&self, node: NodeId) -> &Doubt {
        &self.doubts[node.index()]
    }

    fn at_start(&self, index: usize) -> Doubt {
        let state = self.model.states()[index];
        match (state.init.map(|init| self.of(init)), self.model.sort(state.node)) {
            (None, _) if self.given.contains(&state.node) => Doubt::None,
            (Some(Doubt::Word(fill)), Sort::Array { .. }) => {
                Doubt::Memory(Rc::new(Memory { all: fill.sources.clone(), ..Memory::default() }))
            }
            (Some(doubt), _) => doubt.clone(),
            (None, Sort::Bv(width)) => wholly(width, self.register.one(Source::State(state.node))),
            (None, Sort::Array { .. }) => {
                Doubt::Memory(Rc::new(Memory { unwritten: Some(state.node), ..Memory::default() }))
            }
        }
    }

    fn follow(&self, node: NodeId, op: &Op, run: &Interpreter) -> Doubt {
        let (width, value) = (self.model.width(node), |node| run.value(node).bv());
        let open = |node| {
            self.of(node).word().map_or_else(|| Bv::zero(self.model.width(node)), |open| open.bits.clone())
        };
        let certain = |node| matches!(self.of(node), Doubt::None);
        let all_sources = || {
            op.operands()
                .fold(Sources::default(), |all, operand| all.union(&self.of(operand).sources(&self.register)))
        };
        let (and, or) =
            (|a: &Bv, b: &Bv| binary(BinaryOp::And, a, b), |a: &Bv, b: &Bv| binary(BinaryOp::Or, a, b));
        let not = |a: &Bv| unary(UnaryOp::Not, a);
        // The bits that are open or have the value that lets the other operand through.
        let passing = |node, through: bool| {
            or(&open(node), &if through { value(node).clone() } else { not(value(node)) })
        };
        let bits = match *op {
            Op::Ite(c, t, e) if certain(c) => return self.of(if run.holds(c) { t } else { e }).clone(),
            // Once an open address is among the sources, the other words that it might pick do not matter.
            Op::Read(memory, at) => {
                let word = read(&self.register, &self.of(memory).memory(), value(at), width);
                return if certain(at) {
                    word
                } else {
                    wholly(width, word.sources(&self.register).union(&self.of(at).sources(&self.register)))
                };
            }
            Op::Write(memory, at, word) => {
                let mut memory = self.of(memory).memory();
                memory.written.insert_mut(value(at).clone(), self.of(word).word().cloned());
                memory.all = memory.all.union(&self.of(at).sources(&self.register));
                return Doubt::Memory(Rc::new(memory));
            }
            Op::Ite(c, t, e) if self.model.sort(node).is_array() => {
                let mut memory = self.of(if run.holds(c) { t } else { e }).memory();
                memory.all = memory.all.union(&self.of(c).sources(&self.register));
                return Doubt::Memory(Rc::new(memory));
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
                and(&binary(BinaryOp::Xor, value(a), value(b)), &not(&or(&open(a), &open(b))))
                    .is_zero()
                    .into()
            }
            Op::Unary(UnaryOp::Not, a) => open(a),
            Op::Unary(UnaryOp::RedAnd, a) => passing(a, true).is_ones().into(),
            Op::Unary(UnaryOp::RedOr, a) => passing(a, false).is_ones().into(),
            Op::Slice { arg, high, low } => slice(&open(arg), high, low),
            Op::Extend { arg, by, signed } => extend(&open(arg), by, signed),
            _ => return wholly(width, all_sources()),
        };
        if bits.is_zero() { Doubt::None } else { Doubt::Word(Open { bits, sources: all_sources() }) }
    }
}

fn read(register: &Register, memory: &Memory, address: &Bv, width: u32) -> Doubt {
    let word = match (memory.written.get(address), memory.unwritten) {
        (Some(word), _) => word.clone().map_or(Doubt::None, Doubt::Word),
        (None, Some(state)) => wholly(width, register.one(Source::Word(state, address.clone()))),
        (None, None) => Doubt::None,
    };
    if memory.all.is_empty() { word } else { wholly(width, word.sources(register).union(&memory.all)) }
}

//! A model in which one step may stand for a long wait.
//!
//! A cycle is *quiet* if only timers change in it, each by one. With the same inputs the next cycles are then quiet too,
//! until a word that follows the timers wraps or meets what it is compared with. The added logic works out how far away
//! that is, and an added input lets the timers jump to just before it. So every run stands for a real one.

use cairn_model::blast::{Lit, Start};
use cairn_model::{BinaryOp, Model, NodeId, Op, PackedTrace, Sort, Trace, UnaryOp, cone};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::NewSolver;
use crate::probe::{Found, Probe};
use crate::shape::Shape;
use crate::sim::Sim;

/// The narrowest timer whose waits are worth the logic, and how many of the nearest are tried.
const NARROWEST: u32 = 7;
const TIMERS: usize = 16;
/// The most words whose wraps are watched.
const MOST_WRAPS: usize = 64;
/// A jump ends so many cycles before the wait does, since bugs keep to its last cycles.
const MARGIN: u64 = 3;
/// The bits of the number of cycles that one jump skips, and the most that all jumps of a run do.
const JUMP_BITS: u32 = 20;
const MOST_SKIPPED: u32 = 1 << 23;
/// The most bits of registers. With more, asking the solver whether they can all stand still takes seconds.
const MOST_REGISTER_BITS: u64 = 1 << 15;
const CONFLICTS: u32 = 200;

pub struct Waits {
    /// The given model with one more input, one more register, and other next values for the timers.
    pub model: Model,
    pub timers: Vec<NodeId>,
    /// How many more cycles than one the present step stands for.
    skipped: NodeId,
}

/// The words that follow the timers, while the logic is being added.
struct Following {
    model: Model,
    /// Each such word's value one quiet cycle later. It changes by the same amount in every quiet cycle.
    later: FxHashMap<NodeId, NodeId>,
    /// The words that must not wrap or leave zero during a jump, and those that must not change at all.
    unwrapped: Vec<NodeId>,
    fixed: Vec<NodeId>,
}

impl Waits {
    /// The jumps of a run skip at most `most` cycles. `None` if no timer in the cone of `roots` and the assumptions can
    /// run while all else stands still, or if the cone is too large to tell.
    pub fn new(
        model: &Model,
        shape: &Shape,
        roots: &[NodeId],
        most: u32,
        solver: NewSolver,
    ) -> Option<Waits> {
        let long = shape.counters.iter().filter(|it| it.width >= NARROWEST && it.stride == 1 && !it.sums);
        let mut timers = Vec::from_iter(long.take(TIMERS).map(|it| it.node));
        let registers =
            shape.nodes.iter().filter(|&&it| model.as_state(it).is_some() && !model.sort(it).is_array());
        let bits: u64 = registers.map(|&it| u64::from(model.width(it))).sum();
        (!timers.is_empty() && bits <= MOST_REGISTER_BITS).then_some(())?;
        let (waits, _) = Waits::of(model, roots, &timers, most);
        let waits = Box::leak(Box::new(waits));
        let mut probe = Probe::new(&waits.model, Start::Anywhere, 0, solver());
        let skipped = probe.unrolling.word(0, waits.skipped);
        let jumps: Lit = probe.unrolling.circuit.any(skipped.iter().copied());
        timers.retain(|&timer| {
            let [now, next] = [0, 1].map(|cycle| probe.unrolling.word(cycle, timer));
            let stays = probe.unrolling.circuit.equal(&now, &next);
            let runs = probe.unrolling.circuit.and(jumps, !stays);
            matches!(probe.find(1, runs, CONFLICTS), Found::Trace(_))
        });
        let (waits, wraps) = (!timers.is_empty()).then(|| Waits::of(model, roots, &timers, most))?;
        (wraps <= MOST_WRAPS).then_some(waits)
    }

    /// The model in which these timers jump, and the number of words that it watches.
    pub fn of(given: &Model, roots: &[NodeId], timers: &[NodeId], most: u32) -> (Waits, usize) {
        let roots = Vec::from_iter(roots.iter().chain(&given.constraints).copied());
        let cone = cone::influence(given, roots.iter().chain(timers).copied());
        let mut nodes = Vec::from_iter(cone.into_iter().map(|it| it.0));
        nodes.sort();
        let next = |register| given.states()[given.as_state(register).expect("a register")].next;
        let later = timers.iter().map(|&timer| (timer, next(timer))).collect();
        let mut words = Following { model: given.clone(), later, unwrapped: Vec::new(), fixed: roots };
        nodes.iter().for_each(|&node| words.follow(node));

        let (mut quiet, mut kept) = (Vec::new(), FxHashMap::default());
        for &register in nodes.iter().filter(|&&node| given.as_state(node).is_some()) {
            if timers.contains(&register) {
                let [step, next_step] = [register, next(register)].map(|word| words.slope(word));
                let small = [0, 1, u64::MAX].map(|by| words.is(step, by));
                quiet.extend([words.model.any(small), words.model.equal(step, next_step)]);
            } else {
                words.fixed.push(next(register));
                quiet.push(keeps(&mut words.model, register, next(register), &mut kept));
            }
        }
        for word in std::mem::take(&mut words.fixed) {
            quiet.extend(words.later.get(&word).map(|&later| words.model.equal(word, later)));
        }
        let mut seen = FxHashSet::default();
        let mut unwrapped = std::mem::take(&mut words.unwrapped);
        unwrapped.retain(|&word| words.later.contains_key(&word) && seen.insert(word));
        let never = words.model.number(JUMP_BITS, u64::MAX);
        let room = unwrapped.iter().fold(never, |least, &word| {
            let room = words.room(word);
            let is_less = words.model.binary(BinaryOp::Ult, room, least);
            words.model.ite(is_less, room, least)
        });

        let (model, steps) = (&mut words.model, timers.iter().map(|&timer| (timer, next(timer))));
        let (margin, none) = (model.number(JUMP_BITS, MARGIN + 1), model.number(JUMP_BITS, 0));
        let (total, wide) = (model.add_cleared_state(Sort::Bv(32)), model.resize(room, 32, false));
        let (most, end) =
            (model.number(32, most.min(MOST_SKIPPED).into()), model.binary(BinaryOp::Add, total, wide));
        let (is_endless, is_spent) = (model.equal(room, never), model.binary(BinaryOp::Ult, most, end));
        let hindered = model.or(is_endless, is_spent);
        quiet.extend([model.add_input(1), model.not(hindered), model.binary(BinaryOp::Ult, margin, room)]);
        let (jumps, way) = (model.all(quiet), model.binary(BinaryOp::Sub, room, margin));
        let skipped = model.ite(jumps, way, none);
        for (register, next) in steps.chain([(total, total)]) {
            let way = model.resize(skipped, model.width(register), false);
            let [up, down] = [BinaryOp::Add, BinaryOp::Sub].map(|op| model.binary(op, next, way));
            let landed = if register == total {
                up
            } else {
                let (step, stays) =
                    (model.binary(BinaryOp::Sub, next, register), model.equal(next, register));
                let falls = model.sign(step);
                let moved = model.ite(falls, down, up);
                model.ite(stays, next, moved)
            };
            model.set_next(register, landed);
        }
        (Waits { model: words.model, timers: timers.to_vec(), skipped }, unwrapped.len())
    }

    /// The run of the given model that a run of this one stands for.
    pub fn real(&'static self, trace: &Trace) -> PackedTrace {
        let mut sim = Sim::new(&self.model, [self.skipped]);
        let (rows, skipped) = (sim.rows(trace), sim.slot(self.skipped).expect("it fits a word"));
        sim.begin(&trace.initial);
        let stretches =
            rows.chunks(sim.row_length()).zip(&trace.inputs).zip(1..).map(|((row, inputs), steps)| {
                sim.apply(row);
                let cycles = 1 + if steps < trace.inputs.len() { sim.word(skipped) as usize } else { 0 };
                sim.advance();
                (&inputs[..inputs.len() - 1], cycles)
            });
        let mut initial = trace.initial.clone();
        initial.remove(&(self.model.states().len() - 1));
        PackedTrace { initial, inputs: stretches.collect() }
    }
}

impl Following {
    /// Notes how a node follows its operands, or what keeps it from changing.
    fn follow(&mut self, node: NodeId) {
        use BinaryOp::*;
        let op = self.model.op(node).clone();
        if !op.operands().any(|it| self.later.contains_key(&it)) {
            return;
        }
        let is_constant = |node| self.model.as_const(node).is_some();
        match op {
            _ if !matches!(self.model.sort(node), Sort::Bv(..=64)) => {
                return self.fixed.extend(op.operands());
            }
            Op::Binary(Eq, a, b) => return self.compare(a, b),
            Op::Binary(Ult | Slt, a, b) => {
                let signed = matches!(op, Op::Binary(Slt, ..));
                [a, b].into_iter().for_each(|side| self.keep_unwrapped(side, signed));
                return self.compare(a, b);
            }
            Op::Unary(UnaryOp::RedOr, a) => return self.unwrapped.push(a),
            Op::Unary(UnaryOp::RedAnd, a) => {
                let ones = self.model.number(self.model.width(a), u64::MAX);
                return self.compare(a, ones);
            }
            Op::Unary(UnaryOp::Not, _) | Op::Binary(Add | Sub, ..) | Op::Slice { low: 0, .. } => {}
            Op::Binary(Mul, a, b) if is_constant(a) || is_constant(b) => {}
            Op::Binary(Shl, _, by) if is_constant(by) => {}
            Op::Ite(condition, ..) => self.fixed.push(condition),
            Op::Extend { arg, signed, .. } => self.keep_unwrapped(arg, signed),
            Op::Binary(Concat, _, low) => self.unwrapped.push(low),
            Op::Slice { arg, low, .. } => {
                let below = self.derive(Op::Slice { arg, high: low - 1, low: 0 });
                self.unwrapped.push(below);
            }
            _ => return self.fixed.extend(op.operands()),
        }
        let later = self.model.build(op.map(|it| self.later_of(it)));
        self.later.insert(node, later);
    }

    fn later_of(&self, node: NodeId) -> NodeId {
        self.later.get(&node).copied().unwrap_or(node)
    }

    /// A new word that follows its operands.
    fn derive(&mut self, op: Op) -> NodeId {
        let later = self.model.build(op.map(|it| self.later_of(it)));
        let now = self.model.build(op);
        if later != now {
            self.later.insert(now, later);
        }
        now
    }

    fn compare(&mut self, a: NodeId, b: NodeId) {
        let difference = self.derive(Op::Binary(BinaryOp::Sub, a, b));
        self.unwrapped.push(difference);
    }

    fn keep_unwrapped(&mut self, word: NodeId, signed: bool) {
        let width = self.model.width(word);
        let least = self.model.number(width, u64::from(signed) << (width - 1));
        if signed { self.compare(word, least) } else { self.unwrapped.push(word) }
    }

    fn slope(&mut self, word: NodeId) -> NodeId {
        self.model.binary(BinaryOp::Sub, self.later_of(word), word)
    }

    fn is(&mut self, word: NodeId, value: u64) -> NodeId {
        let value = self.model.number(self.model.width(word), value);
        self.model.equal(word, value)
    }

    /// For how many quiet cycles a word neither wraps nor leaves or passes zero. All ones means too many to count.
    fn room(&mut self, word: NodeId) -> NodeId {
        let (slope, width) = (self.slope(word), self.model.width(word));
        let [stands, up, down, twice_up, twice_down] =
            [0, 1, -1i64, 2, -2].map(|by| self.is(slope, by as u64));
        let (is_zero, model) = (self.is(word, 0), &mut self.model);
        let (falls, flipped) = (model.sign(slope), model.not(word));
        let way = model.ite(falls, word, flipped);
        let way = model.resize(way, width.max(JUMP_BITS + 2), false);
        let [never, none] = [u64::MAX, 0].map(|it| model.number(JUMP_BITS, it));
        let [whole, half] = [0, 1].map(|low| {
            let beyond = model.slice(way, model.width(way) - 1, JUMP_BITS + low);
            let (is_far, near) =
                (model.unary(UnaryOp::RedOr, beyond), model.slice(way, JUMP_BITS + low - 1, low));
            model.ite(is_far, never, near)
        });
        let (by_one, by_two) = (model.or(up, down), model.or(twice_up, twice_down));
        let cases = [(by_two, half), (by_one, whole), (is_zero, none), (stands, never)];
        cases.into_iter().fold(none, |other, (applies, room)| model.ite(applies, room, other))
    }
}

/// A node that is true if `next` leaves a register or a memory as it is.
fn keeps(
    model: &mut Model,
    state: NodeId,
    next: NodeId,
    known: &mut FxHashMap<(NodeId, NodeId), NodeId>,
) -> NodeId {
    if let Some(&node) = known.get(&(state, next)) {
        return node;
    }
    let node = match *model.op(next) {
        _ if next == state => model.boolean(true),
        _ if !model.sort(state).is_array() => model.equal(state, next),
        Op::Ite(c, t, e) => {
            let [t, e] = [t, e].map(|branch| keeps(model, state, branch, known));
            model.ite(c, t, e)
        }
        _ => model.boolean(false),
    };
    known.insert((state, next), node);
    node
}

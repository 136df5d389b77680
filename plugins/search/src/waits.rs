//! A model in which one step may stand for a long wait.
//!
//! A cycle is *quiet* if only timers change in it, each by one. With the same inputs the next cycles are then quiet too,
//! until a word that follows the timers wraps or meets what it is compared with. The added logic works out how far away
//! that is, and an added input lets the timers jump to just before it. So every run stands for a real one.

use cairn_model::blast::{Lit, Start};
use cairn_model::{BinaryOp, Bv, Model, NodeId, Op, PackedTrace, Sort, Trace, UnaryOp, cone};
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
/// The conflicts for finding a first jump, and then for finding one of each timer.
const CONFLICTS: [u32; 2] = [2000, 200];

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
    /// The registers and memories of the cone.
    registers: Vec<NodeId>,
    /// Each following word's value one quiet cycle later. It changes by the same amount in every quiet cycle.
    later: FxHashMap<NodeId, NodeId>,
    /// The words that must not wrap or leave zero during a jump.
    unwrapped: Vec<NodeId>,
    /// For a node that the timers may change in some other way, the condition under which they do not. So a free-running
    /// counter hinders a jump only while something reads it.
    regular: FxHashMap<NodeId, NodeId>,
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
    ) -> Option<&'static Waits> {
        let long = shape.counters.iter().filter(|it| it.width >= NARROWEST && it.stride == 1 && !it.sums);
        let mut timers = Vec::from_iter(long.take(TIMERS).map(|it| it.node));
        let registers =
            shape.nodes.iter().filter(|&&it| model.as_state(it).is_some() && !model.sort(it).is_array());
        let bits: u64 = registers.map(|&it| u64::from(model.width(it))).sum();
        (!timers.is_empty() && bits <= MOST_REGISTER_BITS).then_some(())?;
        let fits = |timers: &[NodeId]| Following::new(model, roots, timers).unwrapped.len() <= MOST_WRAPS;
        if !fits(&timers) {
            // A pointer that is decoded for each entry of a queue can never jump, and makes the question a hard one.
            timers.retain(|&timer| fits(&[timer]));
        }
        let waits = (!timers.is_empty()).then(|| Waits::of(model, roots, &timers, most))?;
        let mut probe = Probe::new(&waits.model, Start::Anywhere, 0, solver());
        let skipped = probe.unrolling.word(0, waits.skipped);
        let jumps: Lit = probe.unrolling.circuit.any(skipped.iter().copied());
        matches!(probe.find(1, jumps, CONFLICTS[0]), Found::Trace(_)).then_some(())?;
        timers.retain(|&timer| {
            let [now, next] = [0, 1].map(|cycle| probe.unrolling.word(cycle, timer));
            let stays = probe.unrolling.circuit.equal(&now, &next);
            let runs = probe.unrolling.circuit.and(jumps, !stays);
            matches!(probe.find(1, runs, CONFLICTS[1]), Found::Trace(_))
        });
        (!timers.is_empty() && fits(&timers)).then_some(())?;
        Some(if timers == waits.timers { waits } else { Waits::of(model, roots, &timers, most) })
    }

    /// The model in which these timers jump while `roots` and the assumptions keep their values.
    pub fn of(given: &Model, roots: &[NodeId], timers: &[NodeId], most: u32) -> &'static Waits {
        let mut words = Following::new(given, roots, timers);
        let next = |register| next_of(given, register);
        let mut quiet = Vec::from_iter(roots.iter().chain(&given.constraints).map(|&it| words.stands(it)));
        let mut kept = FxHashMap::default();
        for register in std::mem::take(&mut words.registers) {
            if timers.contains(&register) {
                let [step, next_step] = [register, next(register)].map(|word| words.slope(word));
                let small = [0, 1, u64::MAX].map(|by| words.is(step, by));
                quiet.extend([words.model.any(small), words.model.equal(step, next_step)]);
                quiet.push(words.is_regular(next(register)));
            } else {
                quiet.push(words.stands(next(register)));
                quiet.push(keeps(&mut words.model, register, next(register), &mut kept));
            }
        }
        let unwrapped = std::mem::take(&mut words.unwrapped);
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
        Box::leak(Box::new(Waits { model: words.model, timers: timers.to_vec(), skipped }))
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
    /// Follows the timers through the cone of `roots` and the assumptions.
    fn new(given: &Model, roots: &[NodeId], timers: &[NodeId]) -> Following {
        let cone = cone::influence(given, roots.iter().chain(&given.constraints).chain(timers).copied());
        let mut nodes = Vec::from_iter(cone.into_iter().map(|it| it.0));
        nodes.sort();
        let mut words = Following {
            model: given.clone(),
            registers: nodes.iter().copied().filter(|&node| given.as_state(node).is_some()).collect(),
            later: timers.iter().map(|&timer| (timer, next_of(given, timer))).collect(),
            unwrapped: Vec::new(),
            regular: FxHashMap::default(),
        };
        nodes.iter().for_each(|&node| words.follow(node));
        let mut seen = FxHashSet::default();
        words.unwrapped.retain(|&word| words.later.contains_key(&word) && seen.insert(word));
        words
    }

    /// Notes how a node follows its operands, or what keeps it from changing.
    fn follow(&mut self, node: NodeId) {
        let op = self.model.op(node).clone();
        let moves = op.operands().any(|it| self.later.contains_key(&it));
        if !moves && !op.operands().any(|it| self.regular.contains_key(&it)) {
            return;
        }
        let follows = moves && matches!(self.model.sort(node), Sort::Bv(..=64)) && self.track(node, &op);
        let calm = if follows { Following::is_regular } else { Following::stands };
        let regular = match op {
            Op::Ite(condition, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|it| calm(self, it));
                let (stands, chosen) = (self.stands(condition), self.model.ite(condition, then, otherwise));
                self.model.and(stands, chosen)
            }
            Op::Binary(gate @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                let [a_stands, b_stands] = [a, b].map(|it| self.stands(it));
                let [a_decides, b_decides] = [a, b].map(|it| self.decides(gate, it));
                // The gate stands if both operands do, or if one does that decides it alone.
                let cases = [(a_stands, b_stands), (a_stands, a_decides), (b_stands, b_decides)];
                let cases = cases.map(|(one, other)| self.model.and(one, other));
                if a_stands == b_stands { a_stands } else { self.model.any(cases) }
            }
            _ => {
                let operands = Vec::from_iter(op.operands().map(|it| calm(self, it)));
                self.model.all(operands)
            }
        };
        if self.model.as_const(regular).is_none_or(Bv::is_zero) {
            self.regular.insert(node, regular);
        }
    }

    /// Notes what must not wrap for a node to stand or to change by equal steps. False if nothing ensures that.
    fn track(&mut self, node: NodeId, op: &Op) -> bool {
        let wraps_soon = |word| self.later.contains_key(&word) && self.model.width(word) < NARROWEST;
        // Watching such a word would cut every jump short, even while nothing reads it.
        if matches!(op, Op::Slice { low: 1..NARROWEST, .. }) || op.operands().any(wraps_soon) {
            return false;
        }
        self.track_comparison(op) || self.track_word(node, op)
    }

    /// Notes what must not wrap for a comparison to keep its value. False if `op` is no comparison.
    fn track_comparison(&mut self, op: &Op) -> bool {
        match *op {
            Op::Binary(BinaryOp::Eq, a, b) => self.compare(a, b),
            Op::Binary(order @ (BinaryOp::Ult | BinaryOp::Slt), a, b) => {
                [a, b].into_iter().for_each(|side| self.keep_unwrapped(side, order == BinaryOp::Slt));
                self.compare(a, b);
            }
            Op::Unary(UnaryOp::RedOr, a) => self.unwrapped.push(a),
            Op::Unary(UnaryOp::RedAnd, a) => {
                let ones = self.model.number(self.model.width(a), u64::MAX);
                self.compare(a, ones);
            }
            _ => return false,
        }
        true
    }

    /// Notes a word's later value, and what must not wrap for it. False if it does not change by equal steps.
    fn track_word(&mut self, node: NodeId, op: &Op) -> bool {
        use BinaryOp::*;
        let is_constant = |node| self.model.as_const(node).is_some();
        match *op {
            Op::Unary(UnaryOp::Not, _) | Op::Binary(Add | Sub, ..) => {}
            Op::Ite(..) | Op::Slice { low: 0, .. } => {}
            Op::Binary(Mul, a, b) if is_constant(a) || is_constant(b) => {}
            Op::Binary(Shl, _, by) if is_constant(by) => {}
            Op::Extend { arg, signed, .. } => self.keep_unwrapped(arg, signed),
            Op::Binary(Concat, _, low) => self.unwrapped.push(low),
            Op::Slice { arg, low, .. } => {
                let below = self.derive(Op::Slice { arg, high: low - 1, low: 0 });
                self.unwrapped.push(below);
            }
            _ => return false,
        }
        let later = self.model.build(op.map(|it| self.later_of(it)));
        self.later.insert(node, later);
        true
    }

    /// Whether an operand alone decides the value of an `And` or an `Or`.
    fn decides(&mut self, gate: BinaryOp, operand: NodeId) -> NodeId {
        let value = if gate == BinaryOp::And { Bv::zero } else { Bv::ones }(self.model.width(operand));
        let value = self.model.constant(value);
        self.model.equal(operand, value)
    }

    fn is_regular(&mut self, node: NodeId) -> NodeId {
        self.regular.get(&node).copied().unwrap_or_else(|| self.model.boolean(true))
    }

    /// Whether a node keeps its value throughout a jump.
    fn stands(&mut self, node: NodeId) -> NodeId {
        let regular = self.is_regular(node);
        self.later.get(&node).copied().map_or(regular, |later| {
            let is_same = self.model.equal(node, later);
            self.model.and(regular, is_same)
        })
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

fn next_of(model: &Model, register: NodeId) -> NodeId {
    model.states()[model.as_state(register).expect("a register")].next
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

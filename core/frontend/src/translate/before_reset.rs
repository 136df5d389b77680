//! What has no meaning until a reset has acted: each uninitialised state, each `$past`, and the samples of them.
//!
//! Such a value does count where it is the same as it would be a cycle later, with the reset still active and
//! the same inputs. So a register that reset forgets, or sets wrongly, is not hidden.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::{BinaryOp, Design, Model, NodeId, Op, Sort, Substitution, UnaryOp, cone};

use super::draft::Draft;
use super::ternary::{Masks, repeated};

pub struct BeforeReset {
    /// Two bits: every reset is active and may not have acted yet; and a reset is in its last cycle for good.
    holds: NodeId,
    is_last: NodeId,
    is_in_steps: bool,
    /// Whether a domain may get its first edge after the reset's last cycle has begun.
    may_come_late: bool,
    /// Substitutions that give the logic as it is during reset, and a cycle later.
    in_reset: Substitution,
    later: Substitution,
    /// The states that mean nothing yet, each with the bit that is 1 for as long as that is so.
    waits: BTreeMap<NodeId, NodeId>,
    /// The masks of all those states, and of all but the pasts that are one cycle deep and sample no such state.
    unfounded: Masks,
    forgotten: Masks,
    /// The masks of what a `$past` later shows of the time before reset.
    stale: Masks,
}

impl BeforeReset {
    /// Sets up the masks. The states that this adds have no name, so they go with the logic that needs none of them.
    pub fn new(draft: &mut Draft) -> BeforeReset {
        let Design { model, symbols } = &mut draft.design;
        let (states, always) = (model.states().to_vec(), model.boolean(true));
        let mut until_tick = |tick| {
            let (waits, always) = (model.add_state(Sort::Bv(1)), model.boolean(true));
            let next = model.and_not(waits, tick);
            model.set_init(waits, always);
            model.set_next(waits, next);
            waits
        };
        // In cycles, a reset acts at the end of the first. In steps, it acts at each domain's first edge.
        let waiting: Vec<NodeId> = symbols.domains().iter().map(|domain| until_tick(domain.tick)).collect();
        let is_first = until_tick(always);
        let all_active = model.all(symbols.resets().iter().map(|reset| reset.phase));
        let (holds, unclocked) = match symbols.steps {
            Some(_) => (all_active, is_first),
            None if symbols.resets().iter().any(|reset| reset.cycles == 1) => (all_active, always),
            None => (is_first, always),
        };
        let (mut last_cycles, mut may_come_late) = (Vec::new(), false);
        for (reset, &left) in symbols.resets().iter().zip(&draft.counters).filter(|it| !it.0.returns) {
            if reset.cycles < 2 * draft.steps_in_cycle {
                may_come_late = symbols.steps.is_some();
                last_cycles.push(always);
            } else if symbols.steps.is_some() {
                let beyond = model.number(model.width(left), u64::from(draft.steps_in_cycle) + 1);
                last_cycles.push(model.binary(BinaryOp::Ult, left, beyond));
            }
        }

        let domains = symbols.domains().iter().enumerate();
        let members: BTreeMap<NodeId, usize> =
            domains.flat_map(|(at, it)| it.states.iter().map(move |&state| (state, at))).collect();
        let open = states.iter().filter(|it| it.init.is_none() && !draft.chosen.contains(&it.node));
        let open = open.map(|it| (it.node, members.get(&it.node).copied())).chain(draft.unfounded.clone());
        let waits: BTreeMap<NodeId, NodeId> =
            open.map(|(state, domain)| (state, domain.map_or(unclocked, |at| waiting[at]))).collect();

        let mut in_reset: Substitution = symbols.resets().iter().map(|reset| (reset.phase, always)).collect();
        let moves = |state: &NodeId| match symbols.steps {
            Some(_) => members.contains_key(state) || waits.contains_key(state) || waiting.contains(state),
            None => !draft.counters.contains(state),
        };
        let moving = model.states().to_vec().into_iter().filter(|it| moves(&it.node));
        let later = moving.map(|state| (state.node, in_reset.apply(model, state.next))).collect();
        let of_design = waits.iter().filter(|(state, _)| !draft.samples.contains(state));
        let made_up = draft.prehistory.iter().map(|[past, is_early]| (past, is_early));
        let mut this = BeforeReset {
            holds,
            is_last: model.any(last_cycles),
            is_in_steps: symbols.steps.is_some(),
            may_come_late,
            in_reset,
            later,
            unfounded: masks(model, waits.iter()),
            forgotten: masks(model, of_design),
            stale: masks(model, made_up),
            waits,
        };
        let mut seen = BTreeSet::new();
        draft.samples.clone().into_iter().for_each(|state| this.follow(draft, state, &mut seen));
        this
    }

    /// A bit that is 1 when a check's result `bit` has no meaning in this cycle. `released` is `bit` with no reset.
    ///
    /// What only a reset can show has no later cycle in which to show, so it counts once it is settled.
    pub fn hides(&mut self, model: &mut Model, bit: NodeId, released: NodeId) -> NodeId {
        let in_reset = self.in_reset.apply(model, bit);
        let mut mask = self.unfounded.of(model, in_reset);
        if in_reset != released && !is_zero(model, mask) && !is_zero(model, self.is_last) {
            let is_waiting = if self.may_come_late { mask } else { model.boolean(false) };
            let (is_unsettled, outlasts) =
                (self.is_unsettled(model, in_reset, is_waiting), self.later.apply(model, released));
            // A register that reset forgets may toggle.
            let is_back = self.comes_back(model, in_reset, is_waiting);
            let (is_unsettled, is_early) = (model.and_not(is_unsettled, is_back), model.not(self.is_last));
            let is_hidden = model.any([is_unsettled, outlasts, is_early]);
            mask = model.and(mask, is_hidden);
        }
        let (early, stale) = (model.and(self.holds, mask), self.stale.of(model, bit));
        model.or(early, stale)
    }

    /// A bit that is 1 when a word that is sampled in this cycle has no meaning.
    pub fn spoils(&mut self, model: &mut Model, word: NodeId) -> NodeId {
        let in_reset = self.in_reset.apply(model, word);
        let [mask, stale] = [self.forgotten.of(model, in_reset), self.stale.of(model, word)]
            .map(|mask| model.unary(UnaryOp::RedOr, mask));
        if is_zero(model, mask) {
            return stale;
        }
        let is_waiting = if self.is_in_steps { mask } else { model.boolean(false) };
        let is_unsettled = self.is_unsettled(model, in_reset, is_waiting);
        let early = model.all([self.holds, mask, is_unsettled]);
        model.or(early, stale)
    }

    /// A bit that is 1 when, a cycle later, the word would differ or be stale, or `is_waiting` would hold.
    fn is_unsettled(&mut self, model: &mut Model, word: NodeId, is_waiting: NodeId) -> NodeId {
        let stale = self.stale.of(model, word);
        let is_stale = model.unary(UnaryOp::RedOr, stale);
        let [next, is_stale, is_waiting] = [word, is_stale, is_waiting].map(|it| self.later.apply(model, it));
        let is_same = model.equal(word, next);
        let differs = model.not(is_same);
        model.any([differs, is_stale, is_waiting])
    }

    /// A bit that is 1 when, two cycles later, `bit` would be the same, and neither stale nor waiting.
    fn comes_back(&mut self, model: &mut Model, bit: NodeId, is_waiting: NodeId) -> NodeId {
        let stale = self.stale.of(model, bit);
        let [again, is_stale, is_waiting] = [bit, stale, is_waiting].map(|node| {
            let next = self.later.apply(model, node);
            self.later.apply(model, next)
        });
        let (is_same, is_open) = (model.equal(bit, again), model.or(is_stale, is_waiting));
        model.and_not(is_same, is_open)
    }

    /// Gives a register of a `$past` a bit that says that it is stale, if it can be. Those that it reads come first.
    fn follow(&mut self, draft: &mut Draft, state: NodeId, seen: &mut BTreeSet<NodeId>) {
        if !seen.insert(state) {
            return;
        }
        let model = &draft.design.model;
        let register = model.states()[model.as_state(state).expect("it is a register")];
        let mut read = cone::combinational(model, [register.next]);
        read.retain(|node| draft.samples.contains(node) && *node != state);
        for earlier in read {
            self.follow(draft, earlier, seen);
            self.forget(&mut draft.design.model, earlier);
        }

        let model = &mut draft.design.model;
        let (samples, never) = (sampled(model, state, register.next), model.boolean(false));
        let spoilt: Vec<NodeId> = samples.iter().map(|&(_, word)| self.spoils(model, word)).collect();
        if spoilt.iter().all(|&bit| bit == never) {
            return;
        }
        let is_stale = model.add_cleared_state(Sort::Bv(1));
        let rounds = samples.iter().zip(spoilt).rev();
        let next = rounds.fold(is_stale, |kept, (&(tick, _), spoilt)| model.ite(tick, spoilt, kept));
        model.set_next(is_stale, next);
        self.later.insert(is_stale, self.in_reset.apply(model, next));
        let (width, made_up) = (model.width(state), self.stale.of(model, state));
        let mask = repeated(model, is_stale, width);
        self.stale.insert(state, model.or(mask, made_up));
        self.forget(model, state);
    }

    /// Takes the first value of a register of a `$past` to have no meaning when it is sampled, if it may be any.
    fn forget(&mut self, model: &mut Model, state: NodeId) {
        let is_open = model.as_state(state).is_some_and(|at| model.states()[at].init.is_none());
        if let Some(&waits) = self.waits.get(&state).filter(|_| is_open) {
            self.forgotten.insert(state, repeated(model, waits, model.width(state)));
        }
    }
}

/// The words that a register may take, each with its tick. The first whose tick holds is taken.
fn sampled(model: &mut Model, state: NodeId, mut next: NodeId) -> Vec<(NodeId, NodeId)> {
    let (whole, mut samples) = (next, Vec::new());
    while let Op::Ite(tick, word, kept) = *model.op(next) {
        samples.push((tick, word));
        next = kept;
    }
    if next == state { samples } else { vec![(model.boolean(true), whole)] }
}

/// Masks in which all the bits of each word are unknown while the bit paired with it is 1.
fn masks<'m>(model: &mut Model, words: impl Iterator<Item = (&'m NodeId, &'m NodeId)>) -> Masks {
    words.map(|(&word, &bit)| (word, repeated(model, bit, model.width(word)))).collect()
}

fn is_zero(model: &Model, node: NodeId) -> bool {
    model.as_const(node).is_some_and(|value| value.is_zero())
}

//! Global steps: from logic that acts on ticks to the next value of each state.
//!
//! Between one step and the next, the clock inputs change, and then the other inputs. After each change
//! the design settles in rounds, as in a simulator: the domains whose clocks have just had their edge
//! tick, which may give other clocks an edge. A tick thus depends on the next step's clocks, so whatever
//! input reaches a clock is made a state, whose next value is the input.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::{Design, Model, NodeId, Op, Substitution, cone};

use super::draft::{Draft, may_hold};

/// The most rounds after one change, besides one for each domain.
const SPARE_ROUNDS: usize = 4;

/// Gives each domain the states that read its tick.
pub fn find_members(Design { model, symbols }: &mut Design) {
    for domain in symbols.steps.iter_mut().flat_map(|steps| &mut steps.domains) {
        let mut reads = Vec::new();
        for node in model.nodes() {
            reads.push(node == domain.tick || model.op(node).operands().any(|it| reads[it.index()]));
        }
        domain.states = model.states().iter().filter(|it| reads[it.next.index()]).map(|it| it.node).collect();
    }
}

/// A domain whose clock can run while the periodic ones stand still, whatever their levels.
pub fn unpaced_domain(draft: &mut Draft) -> Option<String> {
    let Draft { design: Design { model, symbols }, periodic, .. } = draft;
    let is_free = |model: &Model, node: NodeId| {
        let later = model.as_state(node).map_or(node, |state| model.states()[state].next);
        let is_tick = symbols.domains().iter().any(|domain| domain.tick == later);
        matches!(model.op(later), Op::Input(_)) && !is_tick
    };
    let mut stops = |level: NodeId, levels: u64| {
        let clocks = periodic.iter().enumerate();
        let fixed = clocks.map(|(at, clock)| (*clock, model.boolean(levels >> (at % 8) & 1 == 1)));
        let level = fixed.collect::<Substitution>().apply(model, level);
        !cone::combinational(model, [level]).into_iter().any(|node| is_free(model, node))
    };
    let choices = 1 << periodic.len().min(8);
    let mut domains = symbols.domains().iter().filter(|_| !periodic.is_empty());
    domains.find(|it| !(0..choices).any(|levels| stops(it.level, levels))).map(|it| it.clock.name.clone())
}

pub fn settle(draft: &mut Draft) {
    if draft.design.symbols.steps.is_none() {
        return;
    }
    let late = hold_inputs(draft);
    let Draft { design, checks, latches, counters, .. } = draft;
    let (model, domains) =
        (&mut design.model, &mut design.symbols.steps.as_mut().expect("it has steps").domains);
    let nexts: Vec<_> = model.states().iter().map(|state| (state.node, state.next)).collect();
    let clocked: BTreeSet<_> =
        domains.iter().flat_map(|it| it.states.clone()).chain(latches.iter().map(|it| it.state)).collect();
    let (clocked, stepped): (Vec<_>, Vec<_>) =
        nexts.into_iter().partition(|(state, _)| clocked.contains(state));
    let levels = cone::combinational(model, domains.iter().map(|domain| domain.level));
    let is_early =
        |state: &NodeId| levels.contains(state) && !late.contains(state) && !counters.contains(state);
    let (early, rest): (Vec<_>, Vec<_>) = stepped.into_iter().partition(|(state, _)| is_early(state));

    // The parts of a clocked immediate check are all 0 but when its domain ticks.
    let mut watched: Vec<&mut NodeId> = Vec::new();
    for check in checks.iter_mut().filter(|check| check.is_immediate && check.domain.is_some()) {
        watched.extend([&mut check.enable].into_iter().chain(&mut check.parts));
    }
    let edges: Vec<_> =
        domains.iter().map(|it| Edge { level: it.level, rising: it.clock.rising, tick: it.tick }).collect();
    watched.extend(domains.iter_mut().map(|domain| &mut domain.tick));
    let mut rounds = Rounds {
        values: BTreeMap::new(),
        levels: edges.iter().map(|edge| edge.level).collect(),
        watched: watched.iter().map(|node| (**node, model.boolean(false))).collect(),
        model,
        edges: &edges,
        clocked: &clocked,
    };
    let mut restless = rounds.settle();
    for changes in [early, rest] {
        rounds.values.extend(changes);
        restless = restless.or(rounds.settle());
    }
    watched.into_iter().zip(&rounds.watched).for_each(|(node, (_, ever))| *node = *ever);
    rounds.values.into_iter().for_each(|(state, next)| model.set_next(state, next));
    let mut ticks: Substitution =
        edges.iter().zip(&*domains).map(|(edge, it)| (edge.tick, it.tick)).collect();
    design.symbols.code.nodes_mut().into_iter().for_each(|node| *node = ticks.apply(model, *node));
    if let Some(domain) = restless.map(|domain| domains[domain].clock.clone()) {
        let at = design.symbols.signals.get(&domain.name).and_then(|signal| signal.at.clone());
        draft.refuse(at, format!("the clock `{}`, whose own edges can keep it running", domain.name));
    }
}

/// Puts a state behind each input that reaches a clock, and returns those states.
fn hold_inputs(draft: &mut Draft) -> Vec<NodeId> {
    let (model, symbols) = (&mut draft.design.model, &draft.design.symbols);
    let read = cone::combinational(model, symbols.domains().iter().map(|domain| domain.level));
    let inputs: Vec<_> = read.into_iter().filter(|node| matches!(model.op(*node), Op::Input(_))).collect();
    let pairs: Vec<_> = inputs.into_iter().map(|input| (input, model.add_state(model.sort(input)))).collect();
    let is_held = |node: NodeId| pairs.iter().any(|(input, _)| *input == node);
    let places: Vec<_> =
        draft.pasts.iter().filter(|past| is_held(past.hole)).map(|past| past.at.clone()).collect();
    let tests = draft.x_tests.iter().filter(|test| is_held(test.hole));
    let tests: Vec<_> = tests.map(|test| test.at.clone()).collect();
    places.into_iter().for_each(|at| draft.refuse(Some(at), "a sampled value that a clock depends on"));
    tests.into_iter().for_each(|at| draft.refuse(at, "a comparison with `x` that a clock depends on"));
    draft.substitute(pairs.iter().copied().collect());
    for &(input, state) in &pairs {
        draft.design.model.set_next(state, input);
        draft.additions.push(("$held".into(), state, None));
        draft.chosen.insert(state);
    }
    pairs.into_iter().map(|(_, state)| state).collect()
}

struct Edge {
    level: NodeId,
    rising: bool,
    /// The input that holds the place of the domain's tick.
    tick: NodeId,
}

struct Rounds<'r> {
    model: &'r mut Model,
    edges: &'r [Edge],
    /// The registers and latches, each with its value after one round.
    clocked: &'r [(NodeId, NodeId)],
    /// The states that have changed so far, in terms of the step that is ending.
    values: BTreeMap<NodeId, NodeId>,
    /// Each clock's level in the last round.
    levels: Vec<NodeId>,
    /// Bits, each with whether it has been 1 in some round.
    watched: Vec<(NodeId, NodeId)>,
}

impl Rounds<'_> {
    /// Runs rounds until nothing can tick. Returns a domain that can still tick when the rounds run out.
    fn settle(&mut self) -> Option<usize> {
        let mut ticking = None;
        for _ in 0..self.edges.len() + SPARE_ROUNDS {
            ticking = self.round();
            ticking?;
        }
        ticking
    }

    /// Runs one round, and returns a domain that can tick in it.
    fn round(&mut self) -> Option<usize> {
        let (model, mut now) = (&mut *self.model, self.values.clone().into_iter().collect::<Substitution>());
        let (never, mut ticks) = (model.boolean(false), Vec::new());
        for (edge, before) in self.edges.iter().zip(&mut self.levels) {
            let level = now.apply(model, edge.level);
            let tick =
                if edge.rising { model.and_not(level, *before) } else { model.and_not(*before, level) };
            ticks.push((edge.tick, if level != *before && may_hold(model, tick) { tick } else { never }));
            *before = level;
        }
        let mut now: Substitution = self.values.clone().into_iter().chain(ticks.iter().copied()).collect();
        for (bit, ever) in &mut self.watched {
            let holds = now.apply(model, *bit);
            *ever = model.or(*ever, holds);
        }
        self.values.extend(self.clocked.iter().map(|(state, next)| (*state, now.apply(model, *next))));
        ticks.iter().position(|(_, tick)| *tick != never)
    }
}

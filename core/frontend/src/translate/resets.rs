//! Finds a reset that nobody declared. It must be named like one, and act like one. Also finds one that is
//! declared at the wrong level.

use std::collections::BTreeSet;

use cairn_model::symbols::{Interface, Port, Reset, Symbols};
use cairn_model::{Design, Model, NodeId, Op, State, Substitution, cone};

use super::draft::Draft;
use crate::DeclaredReset;
use crate::netlist::{Direction, Wire};

pub fn may_be_reset(wire: &Wire) -> bool {
    wire.direction == Some(Direction::Input) && wire.nets.len() == 1 && named_level(&wire.name).is_some()
}

/// The active level, for a name such as `rst`, `rst_ni`, `aresetn` or `nrst`.
fn named_level(name: &str) -> Option<bool> {
    let name = name.to_lowercase();
    let is_low = |mark: &str| ["n", "b", "l", "ni"].contains(&mark);
    let is_high = |part: &str| {
        let (before, after) = ["rst", "reset"].into_iter().find_map(|word| part.split_once(word))?;
        (before.len() <= 1 && (after.is_empty() || is_low(after)))
            .then_some(before != "n" && after.is_empty())
    };
    Some(name.split('_').find_map(is_high)? && !name.split('_').any(is_low))
}

/// The inputs that may be resets, judged by the registers that the checks depend on. The other registers count only if
/// those show no reset: a reset may forget just the registers that are checked.
pub fn candidates(draft: &mut Draft) -> Vec<DeclaredReset> {
    let checks = draft.checks.iter().flat_map(|check| check.reads(draft));
    let others = draft.pasts.iter().flat_map(|past| [past.value, past.gate]);
    let levels = draft.design.symbols.domains().iter().map(|domain| domain.level);
    let roots = checks.chain(others).chain(levels).chain(draft.x_tests.iter().map(|test| test.operand));
    let cone = cone::influence(&draft.design.model, roots);
    let read: BTreeSet<usize> = cone.iter().filter_map(|it| draft.design.model.as_state(it.0)).collect();
    let found = clearing(draft, &read);
    if found.is_empty() { clearing(draft, &(0..draft.design.model.states().len()).collect()) } else { found }
}

/// The inputs that are named like resets and clear a state of `read`. Each, at the level that its name says, must clear
/// a state that has no initial value and that no other clears. Several need several clocks.
fn clearing(draft: &mut Draft, read: &BTreeSet<usize>) -> Vec<DeclaredReset> {
    let Design { model, symbols } = &mut draft.design;
    let Interface::Rtl { ports, .. } = &symbols.interface else { return Vec::new() };
    let is_free = |port: &&Port| matches!(model.op(port.node), Op::Input(_)) && model.width(port.node) == 1;
    let named: Vec<_> =
        ports.iter().filter(is_free).filter_map(|it| Some((it, named_level(&it.name)?))).collect();
    let (mut found, mut all_cleared) = (Vec::new(), Vec::new());
    for (port, active_high) in named {
        let [mut own, other] = [active_high, !active_high].map(|level| {
            let states = cleared(model, symbols, (port.node, level));
            Vec::from_iter(states.into_iter().filter(|it| read.contains(it)))
        });
        if own != other {
            own.retain(|state| !other.contains(state));
            found.push(DeclaredReset { signal: port.name.clone(), active_high, cycles: 1, returns: true });
            all_cleared.push(own);
        }
    }
    let is_own = |state: &usize| {
        model.states()[*state].init.is_none()
            && all_cleared.iter().filter(|own| own.contains(state)).count() == 1
    };
    let is_plain = all_cleared.iter().all(|own| own.iter().any(is_own));
    let clocks = symbols.steps.as_ref().map_or(1, |steps| steps.clocks.len().max(1));
    if is_plain && found.len() <= clocks { found } else { Vec::new() }
}

/// A bit that is 1 while a reset is active that is declared at the wrong level: it clears registers only once over.
pub fn inverted(draft: &mut Draft) -> NodeId {
    let Design { model, symbols } = &mut draft.design;
    let is_inverted = |reset: &&Reset| {
        let [mut active, mut over] = [true, false].map(|it| cleared(model, symbols, (reset.phase, it)));
        for states in [&mut active, &mut over] {
            states.retain(|&state| !draft.counters.contains(&model.states()[state].node));
        }
        active.len() < over.len() && active.iter().all(|state| over.contains(state))
    };
    let phases: Vec<_> = symbols.resets().iter().filter(is_inverted).map(|reset| reset.phase).collect();
    model.any(phases)
}

/// The indices of the states whose next value is constant while an input has a level.
fn cleared(model: &mut Model, symbols: &Symbols, input: (NodeId, bool)) -> Vec<usize> {
    let levels = symbols.domains().iter().map(|domain| (domain.tick, true)).chain([input]);
    let mut substitution: Substitution = levels.map(|(node, level)| (node, model.boolean(level))).collect();
    let states = 0..model.states().len();
    let is_cleared = |state: &usize| {
        let next = substitution.apply(model, model.states()[*state].next);
        model.as_const(next).is_some()
    };
    states.filter(is_cleared).collect()
}

/// Whether the design's own assumptions say anything of a reset in the first cycle.
pub fn is_assumed(Design { model, symbols }: &mut Design, reset: &DeclaredReset) -> bool {
    let Interface::Rtl { ports, .. } = &symbols.interface else { return false };
    let Some(port) = ports.iter().find(|port| port.name == reset.signal) else { return false };
    let fitting_init = |it: &State| it.init.filter(|init| model.sort(*init) == model.sort(it.node));
    let initial: Vec<_> = model.states().iter().filter_map(|it| Some((it.node, fitting_init(it)?))).collect();
    [false, true].into_iter().any(|level| {
        let mut substitution: Substitution =
            initial.iter().copied().chain([(port.node, model.boolean(level))]).collect();
        let all = model.all(model.constraints.clone());
        let all = substitution.apply(model, all);
        !super::draft::may_hold(model, all)
    })
}

//! What comes from outside the design's logic: ports, clocks, resets, and the free values of formal tools.

use cairn_model::symbols::{Check, Domain, Interface, Port, Reset, Steps, Symbols};
use cairn_model::{BinaryOp, Model, NodeId, Sort, UnaryOp};

use super::Circuit;
use super::draft::Draft;
use super::words::{Words, ZERO};
use crate::Recipe;
use crate::netlist::clock::Time;
use crate::netlist::{Bit, Cell, Wire};

/// A hook's wire of this many bits has not been cut to what reads it.
const WIDEST_CHOICE: u32 = 4095;

/// Gives the top module's inputs their values, and holds a place for each domain's tick.
pub fn drive(
    words: &mut Words,
    symbols: &mut Symbols,
    draft: &mut Draft,
    circuit: &Circuit,
    recipe: &Recipe,
    may_run: bool,
) {
    let clocks = clocks(circuit, recipe, may_run);
    let longest_half = clocks.iter().filter_map(|(_, half)| *half).max().unwrap_or(1);
    let steps_in_cycle = if matches!(circuit.time, Time::Steps(_)) { 2 * longest_half } else { 1 };
    let (mut resets, mut ports, mut changes) = (Vec::new(), Vec::new(), Vec::new());
    for (place, wire) in circuit.ports.iter().map(|port| (port, &circuit.netlist.wires[*port])) {
        let (model, width) = (&mut words.model, wire.nets.len() as u32);
        let reset = circuit.resets.iter().find(|(_, net)| wire.bits() == [*net]);
        let node = match (circuit.ties.get(place), reset, clocks.iter().find(|(name, _)| *name == wire.name))
        {
            (Some(value), ..) => model.constant(value.clone()),
            (_, Some((reset, _)), _) => {
                let cycles = reset.cycles * steps_in_cycle;
                let (left, phase) = reset_phase(model, cycles);
                draft.counters.push(left);
                let (name, active_high, returns) = (wire.name.clone(), reset.active_high, reset.returns);
                resets.push(Reset {
                    name,
                    active_high,
                    cycles,
                    phase,
                    returns,
                    is_inferred: recipe.infers_reset,
                });
                let later = if returns { model.add_input(1) } else { model.boolean(!active_high) };
                let over = model.not(phase);
                if active_high { model.or(phase, later) } else { model.and(over, later) }
            }
            (.., Some((_, Some(half)))) => periodic(model, draft, wire, *half),
            (.., Some((_, None))) => {
                let (level, later) = (model.add_state(Sort::Bv(width)), model.add_input(width));
                model.set_next(level, later);
                if width > 1 && !wire.nets.clone().all(|net| is_clock(circuit, net)) {
                    words.at = wire.at.clone();
                    words.refuse(format!("the input `{}`, of which only some bits are clocks", wire.name));
                }
                changes.push((level, later));
                level
            }
            _ => model.add_input(width),
        };
        if wire.attributes.contains_key("anyconst") {
            words.at = wire.at.clone();
            words.refuse(format!("`anyconst` on the input `{}`; assume that it is stable", wire.name));
        }
        words.drive(&wire.bits(), node);
        ports.push(Port { name: wire.name.clone(), node });
    }
    if let Some(reset) = resets.iter().max_by_key(|reset| reset.cycles).filter(|_| !changes.is_empty()) {
        let model = &mut words.model;
        let all_change = |(level, later)| {
            let changed = model.binary(BinaryOp::Xor, level, later);
            model.unary(UnaryOp::RedAnd, changed)
        };
        let each: Vec<_> = changes.into_iter().map(all_change).collect();
        let (all, over) = (model.all(each), model.not(reset.phase));
        let holds = model.or(over, all);
        model.constraints.push(holds);
        let text = Some("each free clock changes in each step of the reset".into());
        symbols.assumptions.push(Check { name: "clocks-run-in-reset".into(), text, ..Check::default() });
    }
    let nets: Vec<_> =
        circuit.time.clock().map(|(_, net)| *net).into_iter().chain([circuit.global]).collect();
    words.set(&nets, &[ZERO]);
    if let Time::Steps(domains) = &circuit.time {
        let domain = |domain: &crate::netlist::clock::Domain| {
            let tick = words.model.add_input(1);
            words.drive(&[domain.tick], tick);
            Domain { clock: domain.clock.clone(), level: tick, tick, states: Vec::new() }
        };
        symbols.steps = Some(Steps { clocks, domains: domains.iter().map(domain).collect() });
    }
    let clock = circuit.time.clock().map(|(clock, _)| clock.clone());
    symbols.interface = Interface::Rtl { top: circuit.top.clone(), clock, resets, ports };
}

fn is_clock(circuit: &Circuit, net: usize) -> bool {
    circuit.time.domains().iter().any(|domain| domain.level == Bit::Net(net))
}

/// The inputs that are declared or used as clocks, as in [`Steps::clocks`]. A lone one runs by itself, if it may.
fn clocks(circuit: &Circuit, recipe: &Recipe, may_run: bool) -> Vec<(String, Option<u32>)> {
    let Time::Steps(_) = &circuit.time else { return Vec::new() };
    let declared = |wire: &Wire| recipe.clocks.iter().find(|(name, _)| *name == wire.name);
    let is_used = |wire: &Wire| wire.nets.clone().any(|net| is_clock(circuit, net));
    let is_reset = |wire: &Wire| circuit.resets.iter().any(|(reset, _)| reset.signal == wire.name);
    let wires = circuit
        .ports
        .iter()
        .filter(|port| !circuit.ties.contains_key(port))
        .map(|port| &circuit.netlist.wires[*port]);
    let wires: Vec<_> =
        wires.filter(|wire| declared(wire).is_some() || is_used(wire) && !is_reset(wire)).collect();
    let runs = may_run
        && matches!(wires[..], [only] if only.nets.len() == 1)
        && recipe.script.as_ref().is_none_or(|script| !script.is_multiclock);
    let unit = recipe.clocks.iter().filter_map(|(_, period)| *period).fold(0, gcd);
    let half =
        |wire: &Wire| declared(wire).and_then(|(_, period)| Some((*period)? / unit)).or(runs.then_some(1));
    wires.into_iter().map(|wire| (wire.name.clone(), half(wire))).collect()
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// A clock that starts low, and changes after so many steps.
fn periodic(model: &mut Model, draft: &mut Draft, wire: &Wire, half: u32) -> NodeId {
    let (level, mut changes) = (model.add_cleared_state(Sort::Bv(1)), model.boolean(true));
    if half > 1 {
        let width = half.ilog2() + 1;
        let (count, [zero, one, last]) = (
            model.add_cleared_state(Sort::Bv(width)),
            [0, 1, half - 1].map(|it| model.number(width, it.into())),
        );
        let more = model.binary(BinaryOp::Add, count, one);
        changes = model.equal(count, last);
        let next = model.ite(changes, zero, more);
        model.set_next(count, next);
        draft.additions.push((format!("{}$phase", wire.name), count, wire.at.clone()));
    }
    let next = model.binary(BinaryOp::Xor, level, changes);
    model.set_next(level, next);
    draft.periodic.push(level);
    level
}

/// A counter that runs down and stops, and a bit that is 1 until it has.
fn reset_phase(model: &mut Model, cycles: u32) -> (NodeId, NodeId) {
    let width = cycles.ilog2() + 1;
    let left = model.add_state(Sort::Bv(width));
    let [zero, one, all] = [0, 1, cycles].map(|value| model.number(width, value.into()));
    let phase = model.unary(UnaryOp::RedOr, left);
    let fewer = if cycles == 1 { zero } else { model.binary(BinaryOp::Sub, left, one) };
    let next = model.ite(phase, fewer, zero);
    model.set_init(left, all);
    model.set_next(left, next);
    (left, phase)
}

/// Translates a cell that drives a hook's wire. `None` for any other.
pub fn source(words: &mut Words, draft: &mut Draft, cell: &Cell) -> Option<NodeId> {
    let (kind, width) = (cell.kind.as_str(), cell.output().len() as u32);
    if kind.starts_with("$any") && cell.hook().is_some() && width > WIDEST_CHOICE {
        words.refuse(format!("`{kind}` where no assignment gives it a width"));
    }
    let node = match kind {
        "$initstate" => is_first(&mut words.model, draft),
        "$anyseq" => words.unknown(width, "`$anyseq`"),
        "$anyconst" => {
            let state = words.model.add_state(Sort::Bv(width));
            draft.additions.push(("anyconst".into(), state, words.at.clone()));
            state
        }
        "$local" => words.model.add_cleared_state(Sort::Bv(width)),
        "$later" => words.model.add_input(width),
        _ => return None,
    };
    words.drive(cell.output(), node);
    Some(node)
}

fn is_first(model: &mut Model, draft: &mut Draft) -> NodeId {
    *draft.is_first.get_or_insert_with(|| {
        let (state, no, yes) = (model.add_state(Sort::Bv(1)), model.boolean(false), model.boolean(true));
        model.set_init(state, yes);
        model.set_next(state, no);
        draft.additions.push(("$initstate".into(), state, None));
        state
    })
}

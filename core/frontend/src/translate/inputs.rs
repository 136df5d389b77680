//! What comes from outside the design's logic: ports, clocks, resets, and the free values of formal tools.

use cairn_model::symbols::{CLOCKS_RUN_IN_RESET, Check, Domain, Interface, Port, Reset, Steps};
use cairn_model::{BinaryOp, Model, NodeId, Sort, UnaryOp};

use super::draft::Draft;
use super::words::{Value, Words, ZERO};
use super::{Circuit, clocks};
use crate::netlist::Cell;
use crate::netlist::clock::Time;
use crate::{Recipe, Refusal};

/// The width from which a hook's wire has evidently not been cut to what reads it.
const WIDEST_CHOICE: u32 = 4095;

/// Gives the top module's inputs their values, and holds a place for each domain's tick.
pub fn drive(words: &mut Words, draft: &mut Draft, circuit: &Circuit, recipe: &Recipe, may_run: bool) {
    let paces = clocks::paces(circuit, recipe, may_run);
    let clocks: Vec<_> = paces.iter().map(|(name, pace)| (name.clone(), pace.map(|it| it.half))).collect();
    let longest_half = clocks.iter().filter_map(|(_, half)| *half).max().unwrap_or(1);
    let steps_in_cycle = if matches!(circuit.time, Time::Steps(_)) { 2 * longest_half } else { 1 };
    let wait_for_edges = clocks::last_first_edge(circuit, &paces).saturating_sub(steps_in_cycle);
    draft.steps_in_cycle = steps_in_cycle;
    let (mut resets, mut ports, mut changes) = (Vec::new(), Vec::new(), Vec::new());
    for (place, wire) in circuit.ports.iter().map(|port| (port, &circuit.netlist.wires[*port])) {
        let (model, width) = (&mut words.model, wire.nets.len() as u32);
        let reset = circuit.resets.iter().find(|(nets, _)| wire.bits() == [nets.bit]);
        let node = match (circuit.ties.get(place), reset, paces.iter().find(|(name, _)| *name == wire.name)) {
            (Some(value), ..) => model.constant(value.clone()),
            (_, Some((nets, reset)), _) => {
                let cycles = reset.cycles.saturating_mul(steps_in_cycle).saturating_add(wait_for_edges);
                let (left, phase) = countdown(model, cycles);
                draft.counters.push(left);
                let (name, active_high, returns) = (wire.name.clone(), reset.active_high, reset.returns);
                let again = nets.again.map(|_| model.add_input(1));
                let is_inferred = again.is_some();
                resets.push(Reset { name, active_high, cycles, phase, returns, is_inferred, again });
                let later = match again {
                    Some(again) if active_high => again,
                    Some(again) => model.not(again),
                    None if returns => model.add_input(1),
                    None => model.boolean(!active_high),
                };
                let over = model.not(phase);
                let level = if active_high { model.or(phase, later) } else { model.and(over, later) };
                nets.again.zip(again).inspect(|&(net, again)| words.drive(&[net], again));
                level
            }
            (.., Some((_, Some(pace)))) => clocks::periodic(model, draft, wire, *pace),
            (.., Some((_, None))) => {
                let (level, later) = (model.add_state(Sort::Bv(width)), model.add_input(width));
                model.set_next(level, later);
                draft.chosen.insert(level);
                if width > 1 && !wire.nets.clone().all(|net| clocks::is_clock(circuit, net)) {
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
        let check = Check { name: CLOCKS_RUN_IN_RESET.into(), text, ..Check::default() };
        draft.design.symbols.assumptions.push(check);
    }
    let symbols = &mut draft.design.symbols;
    words.set(&[circuit.global], &[ZERO]);
    circuit.time.clocks().iter().for_each(|(clock, net)| words.set(&[*net], &[Value::Known(!clock.rising)]));
    if let Time::Steps(domains) = &circuit.time {
        let domain = |domain: &crate::netlist::clock::Domain| {
            let tick = words.model.add_input(1);
            words.drive(&[domain.tick], tick);
            Domain { clock: domain.clock.clone(), level: tick, tick, states: Vec::new() }
        };
        symbols.steps = Some(Steps { clocks, domains: domains.iter().map(domain).collect() });
    }
    let mut clocks = circuit.time.clocks().iter().map(|(clock, _)| clock.clone());
    let clock = clocks.next();
    symbols.other_clocks = clocks.collect();
    symbols.interface = Interface::Rtl { top: circuit.top.clone(), clock, resets, ports };
}

/// A counter that runs down and stops, and a bit that is 1 until it has.
pub fn countdown(model: &mut Model, cycles: u32) -> (NodeId, NodeId) {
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
        let cause =
            Refusal { at: words.at.clone(), what: format!("`{kind}` where no assignment gives it a width") };
        let node = words.unmodelled(width, &cause);
        words.drive(cell.output(), node);
        return Some(node);
    }
    let node = match kind {
        "$initstate" => draft.is_first(&mut words.model),
        "$anyseq" => words.open_value(width, "`$anyseq`".into(), true),
        "$anyconst" => {
            let state = words.model.add_state(Sort::Bv(width));
            draft.chosen.insert(state);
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

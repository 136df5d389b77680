//! From the prepared netlist to a design.

mod before_reset;
mod cells;
mod checks;
mod clocks;
mod code;
mod draft;
mod edits;
mod end_points;
mod inputs;
mod latches;
mod loops;
mod memories;
mod operators;
mod pasts;
mod probes;
mod prune;
mod resets;
mod signals;
mod startup;
mod steps;
mod ternary;
mod unmodelled;
mod words;
mod x_tests;

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::symbols::{Check, Interface, Location, Omission};
use cairn_model::{Bv, Design, MAX_WIDTH, NodeId, Sort};
use cairn_sva::temporal::Directive;

use crate::ast::Ast;
use crate::netlist::clock::Time;
use crate::netlist::hooks::Use;
use crate::netlist::registers::{Register, Reset};
use crate::netlist::wiring::Roots;
use crate::netlist::{Bit, Cell, Netlist, Wire};
use crate::source::Hook;
use crate::{CUT, DeclaredReset, Recipe, Refusal};
use code::Notes;
use draft::Draft;
pub use resets::may_be_reset;
use words::Words;

pub struct Circuit {
    pub top: String,
    /// The netlist, whose cells are sorted and read their drivers directly.
    pub netlist: Netlist,
    pub roots: Roots,
    pub registers: Vec<Register>,
    pub time: Time,
    /// The net of the global clock.
    pub global: Bit,
    pub resets: Vec<(Reset, DeclaredReset)>,
    /// The inputs but the clocks of [`Time::Cycles`], and the values of the tied ones, by their indices in the wires.
    pub ports: Vec<usize>,
    pub ties: BTreeMap<usize, Bv>,
    pub uses: Vec<Use>,
    /// The checks, by the id of a `$check` or a `$probe`.
    pub checks: BTreeMap<String, Check>,
    pub omissions: Vec<Omission>,
    /// The names of the checks that may run where a simulator would skip their function's call.
    pub guarded_checks: BTreeSet<String>,
}

pub struct Translated {
    pub design: Design,
    pub warnings: Vec<String>,
    /// Whether one of the design's own registers and memories has no initial value.
    pub has_uninitialised_state: bool,
    /// The resets that the design could be translated with, if the recipe has none and leaves that open. If there are
    /// any, the design is unfinished.
    pub resets: Vec<DeclaredReset>,
}

pub fn design(
    circuit: &Circuit,
    ast: &Ast,
    hooks: &[Hook],
    recipe: &Recipe,
) -> Result<Translated, Vec<Refusal>> {
    attempt(circuit, ast, hooks, recipe, true)
}

/// Translates the design once. Unless `may_run`, all clocks are free.
fn attempt(
    circuit: &Circuit,
    ast: &Ast,
    hooks: &[Hook],
    recipe: &Recipe,
    may_run: bool,
) -> Result<Translated, Vec<Refusal>> {
    if circuit.netlist.wires.iter().any(|wire| wire.nets.len() > MAX_WIDTH as usize) {
        return Err(Vec::new());
    }
    let mut draft = Draft::default();
    draft.warnings.clone_from(&circuit.netlist.warnings);
    let mut words = Words::new(circuit.netlist.net_count());
    words.is_read_by_yosys = recipe.is_read_by_yosys();
    draft.design.symbols.constants = ast.constants.clone();
    draft.design.symbols.omissions = circuit.omissions.clone();
    inputs::drive(&mut words, &mut draft, circuit, recipe, may_run);
    logic(&mut words, &mut draft, circuit, ast, hooks);
    draft.design.model = words.model;
    draft.design.symbols.unknowns = words.unknowns;
    draft.refusals = words.refusals;
    let timing = edits::cast(&mut draft, ast, &circuit.top, recipe);

    steps::find_members(&mut draft.design);
    latches::resolve(&mut draft);
    // No clock can be faster than one that changes in each step. A single period is no ratio, so none is lost.
    match steps::unpaced_domain(&mut draft) {
        Some(_) if draft.periodic.len() == 1 => return attempt(circuit, ast, hooks, recipe, false),
        Some(clock) => {
            let at = draft.design.symbols.signals.get(&clock).and_then(|signal| signal.at.clone());
            let cure = "give every clock a period, or none";
            let what = format!("the clock `{clock}`, which has no period, beside some that have; {cure}");
            draft.refuse(at, what);
        }
        None => {}
    }
    let mut resets = if recipe.infers_reset && recipe.resets.is_empty() {
        resets::candidates(&mut draft)
    } else {
        Vec::new()
    };
    // With no assumption to speak against them, the resets stand, and the design is translated again with them.
    if !resets.is_empty()
        && draft.checks.iter().all(|check| check.directive != Directive::Assume)
        && draft.design.model.constraints.is_empty()
    {
        return Ok(Translated {
            design: draft.design,
            warnings: Vec::new(),
            has_uninitialised_state: true,
            resets,
        });
    }
    let is_own = |state| !draft.chosen.contains(state) && !draft.own_pasts.contains(state);
    let has_uninitialised_state =
        draft.design.model.states().iter().any(|it| it.init.is_none() && is_own(&it.node));
    pasts::start_own(&mut draft, recipe);
    steps::settle(&mut draft);
    pasts::build(&mut draft, recipe);
    draft.design.symbols.departures = departures(circuit, &draft, recipe);
    x_tests::resolve(&mut draft);
    end_points::resolve(&mut draft, hooks);
    unmodelled::leave_out_checks(&mut draft, circuit, recipe);
    checks::finish(&mut draft, hooks, recipe);
    timing.apply(&mut draft);
    resets.retain(|reset| !resets::is_assumed(&mut draft.design, reset));
    signals::name_additions(&mut draft);

    let Draft { design, refusals, warnings, .. } = draft;
    let design = prune::prune(design);
    if refusals.is_empty() {
        Ok(Translated { design, warnings, has_uninitialised_state, resets })
    } else {
        Err(refusals)
    }
}

/// The parts of a script that the translation does not follow: see [`cairn_model::symbols::Symbols::departures`].
fn departures(circuit: &Circuit, draft: &Draft, recipe: &Recipe) -> Vec<String> {
    let Some(script) = &recipe.script else { return Vec::new() };
    let lockstep = (!script.is_multiclock && circuit.time.domains().len() > 1)
        .then(|| "that all registers step together without `multiclock on`".into());
    let at = draft.x_tests.iter().find_map(|test| test.at.as_ref());
    let x = at.map(|at| format!("that `x` is a free value to Yosys, also in the comparison at {at}"));
    let timings = |directive| {
        let checks = draft.checks.iter().filter(|it| it.directive == directive);
        BTreeSet::from_iter(checks.map(|it| it.is_clocked))
    };
    let is_mixed = timings(Directive::Cover).iter().any(|it| timings(Directive::Assert).contains(&!it));
    let lag = (script.has_cover_assert && is_mixed)
        .then(|| "that under `cover_assert` a clocked check counts a step after a combinational one".into());
    let noted = script.ignored.iter().chain(&circuit.netlist.departures).cloned();
    let all = noted.chain([lockstep, x, lag].into_iter().flatten());
    let mut seen = BTreeSet::new();
    all.filter(|departure| seen.insert(departure.clone())).collect()
}

/// Translates the registers, the memories and the cells.
fn logic<'c>(words: &mut Words, draft: &mut Draft, circuit: &'c Circuit, ast: &Ast, hooks: &[Hook]) {
    let netlist = &circuit.netlist;
    let states: Vec<_> = circuit.registers.iter().map(|register| declare(words, register)).collect();
    leave_open(words, circuit);
    for (register, &state) in circuit.registers.iter().zip(&states) {
        let wire = &netlist.wires[register.wire];
        draft.own_pasts.extend((!wire.is_named()).then_some(state));
        draft.two_state.extend(ast.two_state.contains(&wire.name).then_some(state));
    }
    if let Interface::Rtl { ports, .. } = &draft.design.symbols.interface {
        draft.two_state.extend(ports.iter().filter(|it| ast.two_state.contains(&it.name)).map(|it| it.node));
    }

    let mut ports: BTreeMap<&str, Vec<&Cell>> = BTreeMap::new();
    netlist.cells.iter().for_each(|cell| ports.entry(cell.memory()).or_default().push(cell));
    let ports_of = |id: &str| ports.get(id).map_or(&[][..], Vec::as_slice);
    let arrays = netlist.memories.iter().filter(|memory| !memory.is_registers);
    let arrays: Vec<_> =
        arrays.map(|memory| (memory, memories::declare(words, memory, ports_of(&memory.id)))).collect();
    let mut stores: BTreeMap<_, _> =
        netlist.memories.iter().map(|memory| (memory.id.as_str(), (memory, None))).collect();
    stores.extend(arrays.iter().map(|(memory, array)| (memory.id.as_str(), (*memory, Some(array.state)))));

    let mut origins: BTreeMap<NodeId, Location> = BTreeMap::new();
    let of_levels =
        if words.is_read_by_yosys { BTreeSet::new() } else { x_tests::of_both_levels(netlist, hooks) };
    let mut notes = Notes::new(circuit);
    let mut one = |words: &mut Words, draft: &mut Draft, cell: &'c Cell| {
        words.at = netlist.place_of(cell);
        let (known, mut is_plain) = (words.unknowns.len(), true);
        let node = match (cell.kind.as_str(), stores.get(cell.memory())) {
            ("$check" | "$probe", _) | ("$memwr_v2" | "$meminit_v2", Some(_)) => return,
            ("$memrd_v2", Some((memory, state))) => Some(memories::read(words, memory, *state, cell)),
            _ => x_tests::compare(words, draft, cell, &of_levels)
                .inspect(|_| is_plain = false)
                .or_else(|| cells::translate(words, cell))
                .or_else(|| inputs::source(words, draft, cell)),
        };
        if node.is_some() {
            let unknowns: Vec<_> = words.unknowns[known..].iter().map(|unknown| unknown.node).collect();
            notes.cell(words, cell, &unknowns, is_plain);
        }
        match (node, cell.at()) {
            (None, at) if !cell.output().is_empty() => {
                let cause =
                    Refusal { at, what: format!("logic that Yosys lowers to a `{}` cell", cell.kind) };
                let node = words.unmodelled(cell.output().len() as u32, &cause);
                words.drive(cell.output(), node);
            }
            (None, _) => words.refuse(format!("logic that Yosys lowers to a `{}` cell", cell.kind)),
            (Some(node), Some(at)) if words.model.op(node).operands().next().is_some() => {
                origins.entry(node).or_insert(at);
            }
            _ => {}
        }
    };
    let mut loops = loops::Loops::new(circuit);
    for cells in netlist.cells.chunk_by(|a, b| a.in_loop == b.in_loop) {
        match cells[0].in_loop {
            Some(_) => loops.translate(words, draft, cells, &mut one),
            None => cells.iter().for_each(|cell| one(words, draft, cell)),
        }
    }
    checks::gather(words, draft, circuit, hooks);
    for (register, state) in circuit.registers.iter().zip(&states) {
        let wire = &netlist.wires[register.wire];
        words.at = register.span.as_ref().map(|span| span.at.clone()).or(wire.at.clone());
        let next = words.values(&register.next);
        let next = words.join_parts(&next);
        words.model.set_next(*state, next);
        notes.store(words, register, *state, next);
        origins.extend(wire.at.clone().or(words.at.clone()).map(|at| (*state, at)));
        if !register.shown.is_empty() {
            let (variable, shown) = (words.word(&register.next), words.word(&register.shown));
            let (name, at) = (wire.name.clone(), words.at.clone());
            draft.latches.push(latches::Latch { name, at, state: *state, variable, shown });
        }
    }
    for (memory, array) in &arrays {
        let writes = memories::write(words, memory, array.state, ports_of(&memory.id));
        notes.writes(words, &memory.name, array.state, &writes);
        draft.two_state.extend(ast.two_state.contains(&memory.name).then_some(array.state));
        origins.extend(memory.at.clone().map(|at| (array.state, at)));
    }
    let symbols = &mut draft.design.symbols;
    let domains = symbols.steps.iter_mut().flat_map(|steps| &mut steps.domains);
    domains.zip(circuit.time.domains()).for_each(|(domain, nets)| domain.level = words.word(&[nets.level]));
    let (signals, names) = signals::name(words, circuit, ast, &states, &arrays);
    symbols.signals = signals;
    symbols.origins = origins.into_iter().collect();
    symbols.code = notes.finish(words, ast, names);
}

fn declare(words: &mut Words, register: &Register) -> NodeId {
    let state = words.model.add_state(Sort::Bv(register.state.len() as u32));
    if let Some(init) = &register.init {
        let init = words.word(init);
        words.model.set_init(state, init);
    }
    words.drive(&register.state, state);
    if !register.shown.is_empty() {
        let variable = words.model.add_input(register.next.len() as u32);
        words.drive(&register.next, variable);
    }
    state
}

/// Makes an unknown of each run of nets that nothing drives.
fn leave_open(words: &mut Words, circuit: &Circuit) {
    let netlist = &circuit.netlist;
    let mut is_open: Vec<_> =
        (0..netlist.net_count()).map(|net| circuit.roots.of(Bit::Net(net)) == Bit::Net(net)).collect();
    let ports = circuit.ports.iter().flat_map(|port| netlist.wires[*port].bits());
    let outputs = netlist.cells.iter().flat_map(Cell::output);
    let states = circuit.registers.iter().flat_map(|it| it.state.iter().chain(&it.next[..it.shown.len()]));
    let ticks = circuit.time.domains().iter().map(|domain| domain.tick);
    let agains = circuit.resets.iter().filter_map(|(nets, _)| nets.again);
    let clocks = ticks.chain(circuit.time.clocks().iter().map(|(_, net)| *net)).chain(agains);
    let driven = outputs.chain(states).copied().chain(ports).chain(clocks).chain([circuit.global]);
    driven.filter_map(Bit::net).for_each(|net| is_open[net] = false);

    for wire in &netlist.wires {
        let nets: Vec<_> = wire.nets.clone().filter(|net| is_open[*net]).collect();
        for run in nets.chunk_by(|a, b| a + 1 == *b) {
            words.at = wire.at.clone();
            let node = open_value(words, wire, run.len() as u32);
            words.drive(&run.iter().copied().map(Bit::Net).collect::<Vec<_>>(), node);
        }
    }
}

fn open_value(words: &mut Words, wire: &Wire, width: u32) -> NodeId {
    let name = &wire.name;
    match &wire.unmodelled {
        _ if wire.is_cut => words.unknown(width, format!("`{name}`{CUT}")),
        Some(clause) if wire.is_named() => words.unmodelled_as(width, format!("`{name}`, {clause}")),
        Some(clause) => words.unmodelled_as(width, format!("a value {clause}")),
        None if wire.is_temporary => {
            let name = name.trim_start_matches("$root.");
            let what = format!(
                "the local variable or loop counter `{name}`, whose value from an earlier run is used"
            );
            words.unmodelled(width, &Refusal { at: wire.at.clone(), what })
        }
        None if wire.attributes.contains_key("anyseq") => {
            words.open_value(width, format!("`{name}`, which is `anyseq`"), true)
        }
        None if !wire.is_named() => words.unknown(width, "an `x` value"),
        None if width as usize == wire.nets.len() => {
            words.unknown(width, format!("`{name}`, which is undriven or `x`"))
        }
        None => words.unknown(width, format!("a part of `{name}` that is undriven or `x`")),
    }
}

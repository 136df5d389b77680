//! The passes over the netlist, in their order.

use super::{checks, interface, left_out};
use crate::ast::Ast;
use crate::netlist::{
    Netlist, arrays, clock, cut, full_case, hooks, initialisers, order, process, registers, screen,
    state_covers, tristate, unmodelled, unread, wiring, written, yosys_reader,
};
use crate::source::{Hook, Program, Role};
use crate::translate::Circuit;
use crate::{AutoCheck, Error, Recipe};

/// Runs the passes. Their refusals are left in the netlist.
pub fn prepare(
    mut netlist: Netlist,
    ast: &Ast,
    program: &Program,
    hooks: &[Hook],
    recipe: &Recipe,
) -> Result<Circuit, Error> {
    let top = interface::top(ast, recipe)?;
    let uses = hooks::collect(&mut netlist);
    full_case::open(&mut netlist);
    if let Some(script) = recipe.script.as_ref().filter(|_| recipe.is_read_by_yosys()) {
        yosys_reader::apply(&mut netlist, script);
    }
    process::lower(&mut netlist);
    screen::apply(&mut netlist, ast, recipe.is_read_by_yosys());
    let global = hooks::attach(&mut netlist, hooks, &uses);
    let missing = uses.iter().filter_map(|it| {
        if let Role::Missing(name) = &hooks[it.hook].role { Some(name.as_str()) } else { None }
    });
    let boxes = cut::apply(&mut netlist, ast, recipe, &missing.collect::<Vec<_>>())?;
    unmodelled::open_variables(&mut netlist, hooks, &uses);
    let ties = cut::tie(&mut netlist, ast, recipe)?;
    tristate::resolve(&mut netlist, hooks);
    if recipe.auto_checks.contains(&AutoCheck::Enum) {
        state_covers::add(&mut netlist, ast);
    }
    let (checks, mut omissions) = checks::describe(&mut netlist, hooks, &uses, &boxes);
    omissions.extend(left_out::report(&mut netlist, program, hooks, &uses, &boxes));
    let guarded_checks = left_out::guarded_checks(&netlist, ast, program, hooks, &checks);
    written::assign_registers(&mut netlist);
    written::place_writes(&mut netlist);
    let roots = wiring::resolve(&mut netlist);
    hooks::open_loose_ends(&mut netlist, &roots, hooks, &uses);
    unread::leave_out(&mut netlist, &roots, &uses, global, recipe);
    initialisers::apply(&mut netlist, &roots, ast, recipe.is_read_by_yosys());
    let time = clock::find(&mut netlist, &roots, global, recipe);

    let ports = interface::ports(&netlist, ast, time.clocks());
    let reset_nets = interface::check_inputs(&netlist, &ports, top, time.clocks().first(), recipe)?;

    arrays::prepare(&mut netlist, ast);
    let agains = netlist.add_wire(if recipe.infers_reset { reset_nets.len() } else { 0 });
    let mut resets = Vec::new();
    for (place, (reset, bit)) in recipe.resets.iter().zip(reset_nets).enumerate() {
        let again = agains.get(place).copied();
        resets.push((registers::Reset { bit, level: reset.active_high, again }, reset.clone()));
    }
    let known = resets.iter().filter(|(nets, reset)| !reset.returns || nets.again.is_some()).map(|it| it.0);
    let registers = registers::extract(&mut netlist, &ast.types, &known.collect::<Vec<_>>());
    order::sort(&mut netlist);
    let named =
        netlist.wires.iter().filter(|wire| wire.is_named()).flat_map(|wire| roots.of_all(&wire.bits()));
    let stored = registers.iter().flat_map(|register| [&register.next, &register.shown]);
    let needed: Vec<_> =
        named.chain(stored.flatten().copied()).chain(time.domains().iter().map(|it| it.level)).collect();
    order::trim(&mut netlist, needed.into_iter());
    Ok(Circuit {
        top: top.into(),
        netlist,
        roots,
        registers,
        time,
        global,
        resets,
        ties,
        ports,
        uses,
        checks,
        omissions,
        guarded_checks,
    })
}

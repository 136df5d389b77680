//! The top module, its inputs, and whether the recipe fits them.

use cairn_model::symbols::Clock;

use crate::ast::Ast;
use crate::error::{list, suggestion};
use crate::netlist::{Bit, Direction, Netlist};
use crate::{DeclaredReset, Error, Recipe};

/// The longest reset, and the longest period of a clock.
const LONGEST: u32 = 1 << 15;

/// The top module's name. This also checks the parameters, since slang passes over one that it does not find.
pub fn top<'a>(ast: &'a Ast, recipe: &Recipe) -> Result<&'a str, Error> {
    let top = match ast.tops.as_slice() {
        [top] => top,
        [] => return Err(Error::Input("no module could be the top; name one with --top".into())),
        tops => {
            return Err(Error::Input(format!("{} could each be the top; name one with --top", list(tops))));
        }
    };
    match recipe.parameters.iter().find(|(name, _)| !ast.parameters.contains(name)) {
        None => Ok(top),
        Some((name, _)) if ast.constants.contains_key(name) => {
            Err(Error::Input(format!("`{name}` is local to `{top}`, and cannot be set")))
        }
        Some((name, _)) => Err(Error::Input(format!(
            "`{top}` has no parameter `{name}`; {}",
            suggestion(name, &ast.parameters)
        ))),
    }
}

/// The inputs other than `clocks`, by their indices among the wires, in the order of the port list.
pub fn ports(netlist: &Netlist, ast: &Ast, clocks: &[(Clock, Bit)]) -> Vec<usize> {
    let is_port = |index: &usize| {
        let wire = &netlist.wires[*index];
        wire.direction == Some(Direction::Input) && clocks.iter().all(|it| it.1 != Bit::Net(wire.nets.start))
    };
    let mut ports: Vec<_> = (0..netlist.wires.len()).filter(is_port).collect();
    ports.sort_by_key(|index| ast.ports.iter().position(|port| *port == netlist.wires[*index].name));
    ports
}

/// Checks that each declared reset and clock is an input of one bit, and returns the net of each reset.
pub fn check_inputs(
    netlist: &Netlist,
    ports: &[usize],
    top: &str,
    clock: Option<&(Clock, Bit)>,
    recipe: &Recipe,
) -> Result<Vec<Bit>, Error> {
    let inputs = || ports.iter().map(|port| &netlist.wires[*port]);
    let is_tied = |name: &str| recipe.ties.iter().any(|(tied, _)| tied == name);
    let net = |name: &str| match inputs().find(|wire| wire.name == name) {
        Some(wire) if wire.nets.len() == 1 => Ok(Bit::Net(wire.nets.start)),
        Some(wire) => Err(format!("has {} bits, and must have one", wire.nets.len())),
        None if clock.is_some_and(|(clock, _)| clock.name == name) => Err("is the clock".into()),
        None => {
            let names: Vec<_> = inputs().map(|wire| &wire.name).collect();
            Err(format!("is not an input of `{top}`; {}", suggestion(name, &names)))
        }
    };
    let mut resets = Vec::new();
    for DeclaredReset { signal: name, cycles, .. } in &recipe.resets {
        let is_repeated = recipe.resets.iter().filter(|other| other.signal == *name).count() > 1;
        let checked = match *cycles {
            0 => Err("must last at least one cycle".into()),
            cycles if cycles > LONGEST => Err(format!("must last at most {LONGEST} cycles")),
            _ if is_repeated => Err("is given twice".into()),
            _ if is_tied(name) => Err("is tied".into()),
            _ if recipe.clocks.iter().any(|(clock, _)| clock == name) => Err("is a clock".into()),
            _ => net(name),
        };
        resets.push(checked.map_err(|fault| Error::Input(format!("the reset `{name}` {fault}")))?);
    }
    for (name, period) in recipe.clocks.iter().filter(|_| clock.is_none()) {
        let checked = match period {
            Some(period) if !(1..=LONGEST).contains(period) => {
                Err(format!("must have a period from 1 to {LONGEST}"))
            }
            _ if is_tied(name) => Err("is tied".into()),
            _ => net(name),
        };
        checked.map_err(|fault| Error::Input(format!("the clock `{name}` {fault}")))?;
    }
    Ok(resets)
}

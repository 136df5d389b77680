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

/// Checks a declared reset, and returns it with its net.
pub fn reset(
    reset: &DeclaredReset,
    netlist: &Netlist,
    ports: &[usize],
    top: &str,
    clock: Option<&(Clock, Bit)>,
    recipe: &Recipe,
) -> Result<(DeclaredReset, Bit), Error> {
    let name = &reset.signal;
    let inputs = || ports.iter().map(|port| &netlist.wires[*port]);
    let fault = match inputs().find(|wire| wire.name == *name) {
        _ if reset.cycles == 0 => "must last at least one cycle".into(),
        _ if reset.cycles > LONGEST => format!("must last at most {LONGEST} cycles"),
        _ if recipe.resets.iter().filter(|other| other.signal == *name).count() > 1 => {
            "is given twice".into()
        }
        _ if recipe.ties.iter().any(|(tied, _)| tied == name) => "is tied".into(),
        _ if recipe.clocks.iter().any(|(clock, _)| clock == name) => "is a clock".into(),
        Some(wire) if wire.nets.len() == 1 => return Ok((reset.clone(), Bit::Net(wire.nets.start))),
        Some(wire) => format!("has {} bits, and must have one", wire.nets.len()),
        None if clock.is_some_and(|(clock, _)| clock.name == *name) => "is the clock".into(),
        None => {
            let names: Vec<_> = inputs().map(|wire| &wire.name).collect();
            format!("is not an input of `{top}`; {}", suggestion(name, &names))
        }
    };
    Err(Error::Input(format!("the reset `{name}` {fault}")))
}

/// Checks that each declared clock is an input of one bit.
pub fn clocks(
    netlist: &Netlist,
    ports: &[usize],
    top: &str,
    only: Option<&(Clock, Bit)>,
    recipe: &Recipe,
) -> Result<(), Error> {
    let inputs = || ports.iter().map(|port| &netlist.wires[*port]);
    for (name, period) in recipe.clocks.iter().filter(|_| only.is_none()) {
        let fault = match inputs().find(|wire| wire.name == *name) {
            _ if period.is_some_and(|period| !(1..=LONGEST).contains(&period)) => {
                format!("must have a period from 1 to {LONGEST}")
            }
            _ if recipe.ties.iter().any(|(tied, _)| tied == name) => "is tied".into(),
            Some(wire) if wire.nets.len() == 1 => continue,
            Some(wire) => format!("has {} bits, and must have one", wire.nets.len()),
            None => {
                let names: Vec<_> = inputs().map(|wire| &wire.name).collect();
                format!("is not an input of `{top}`; {}", suggestion(name, &names))
            }
        };
        return Err(Error::Input(format!("the clock `{name}` {fault}")));
    }
    Ok(())
}

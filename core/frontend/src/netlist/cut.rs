//! Cut points, black boxes and tie-offs: wires lose their drivers, and so take any value in each cycle,
//! or are given a constant.

use cairn_sva::sized;
use std::collections::BTreeMap;

use cairn_model::symbols::Symbols;
use cairn_model::{Bv, Model};

use super::{Bit, Connection, Direction, Netlist};
use crate::ast::Ast;
use crate::error::suggestion;
use crate::{Error, Recipe};

/// Makes the cuts, and returns the path of each black box with a dot. `missing` are the modules that have no source.
///
/// This runs before the wiring is resolved, while each reader still reads the wire that its source names.
pub fn apply(
    netlist: &mut Netlist,
    ast: &Ast,
    recipe: &Recipe,
    missing: &[&str],
) -> Result<Vec<String>, Error> {
    let cut = |name: &str| match find(netlist, ast, name, "cut")? {
        wire if netlist.wires[wire].direction == Some(Direction::Input) => {
            Err(Error::Input(format!("cannot cut `{name}`: it is an input of the top module")))
        }
        wire => Ok(wire),
    };
    let mut wires = recipe.cuts.iter().map(|name| cut(name)).collect::<Result<Vec<_>, _>>()?;
    let mut boxes = Vec::new();
    for module in recipe.blackboxes.iter().filter(|module| !missing.contains(&module.as_str())) {
        let cannot = |why: String| Err(Error::Input(format!("cannot black-box `{module}`: {why}")));
        let instances: Vec<_> = ast.instances.iter().filter(|(_, it)| it.module == *module).collect();
        if ast.tops.contains(module) {
            return cannot("it is the top module".into());
        } else if instances.is_empty() {
            let modules: Vec<_> =
                ast.instances.values().map(|it| it.module.as_str()).chain(missing.iter().copied()).collect();
            return cannot(format!("the design has no instance of it; {}", suggestion(module, &modules)));
        }
        for (path, instance) in instances {
            if let Some(port) = &instance.interface {
                return cannot(format!("its port `{port}` is an interface; cut the signals that it drives"));
            }
            for output in &instance.outputs {
                wires.push(cut(&format!("{path}.{output}"))?);
            }
            boxes.push(format!("{path}."));
        }
    }
    wires.iter().for_each(|wire| netlist.wires[*wire].is_cut = true);
    netlist.disconnect(&wires);
    Ok(boxes)
}

/// Makes the ties, and returns the values of the tied inputs by their indices among the wires. They stay inputs.
pub fn tie(netlist: &mut Netlist, ast: &Ast, recipe: &Recipe) -> Result<BTreeMap<usize, Bv>, Error> {
    let mut inputs = BTreeMap::new();
    for (name, text) in &recipe.ties {
        let cannot = |why: String| Error::Input(format!("cannot tie `{name}` to `{text}`: {why}"));
        let wire = find(netlist, ast, name, "tie")?;
        let value = constant(text, netlist.wires[wire].nets.len() as u32, ast).map_err(cannot)?;
        if netlist.wires[wire].is_cut {
            return Err(cannot("it is cut".into()));
        } else if netlist.wires[wire].direction == Some(Direction::Input) {
            inputs.insert(wire, value);
        } else {
            netlist.disconnect(&[wire]);
            let source = value.bits().map(Bit::from).collect();
            netlist.connections.push(Connection { target: netlist.wires[wire].bits(), source });
        }
    }
    Ok(inputs)
}

fn constant(text: &str, width: u32, ast: &Ast) -> Result<Bv, String> {
    let (mut model, symbols) =
        (Model::default(), Symbols { constants: ast.constants.clone(), ..Symbols::default() });
    let mut value = |text: &str| {
        let node = cairn_sva::parse(text)
            .and_then(|expr| expr.value(&mut model, &symbols))
            .map_err(|error| error.to_string())?;
        model.as_const(node).cloned().ok_or("it is not constant".to_string())
    };
    let text = sized(text.trim());
    value(&text)?;
    let cut = value(&format!("{width}'({text})"))?;
    let fits = value(&format!("{width}'({text}) == ({text}) || $unsigned({width}'({text})) == ({text})"))?;
    if fits.is_zero() { Err(format!("that does not fit in {width} bits")) } else { Ok(cut) }
}

fn find(netlist: &Netlist, ast: &Ast, name: &str, verb: &str) -> Result<usize, Error> {
    let cannot = |why: String| Err(Error::Input(format!("cannot {verb} `{name}`: {why}")));
    let below_top = ast.tops.iter().find_map(|top| name.strip_prefix(top)?.strip_prefix('.'));
    let place = |name: &str| netlist.wires.iter().position(|wire| wire.is_named() && wire.name == name);
    if netlist.memories.iter().any(|memory| [Some(name), below_top].contains(&Some(&memory.name))) {
        return cannot(format!("it is a memory; {verb} the signal that reads it"));
    }
    match place(name).or_else(|| place(below_top?)) {
        Some(wire) => Ok(wire),
        None => {
            let names: Vec<_> = netlist.wires.iter().filter(|it| it.is_named()).map(|it| &it.name).collect();
            cannot(format!("the design has no such whole signal; {}", suggestion(name, &names)))
        }
    }
}

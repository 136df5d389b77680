//! From RTL to a design: has Yosys read the sources, and translates its netlist.

mod checks;
mod circuit;
mod interface;
mod left_out;
mod limits;
mod loads;
mod reader;
mod reading;

use cairn_model::Design;
use cairn_model::symbols::{Check, Interface, Omission};

use crate::ast::Ast;
use crate::netlist::{Netlist, screen};
use crate::source::{Bind, Program, Texts};
use crate::translate;
use crate::yosys::Tool;
use crate::{Built, Error, Recipe, Source, Yosys};
use reading::{Read, Reading};

/// The stack size for elaboration. Yosys and the walks over its trees recurse as deep as the sources nest. Only the
/// part that is used is ever backed by memory.
const STACK: usize = 1 << 30;

pub fn build(
    sources: &[Source],
    recipe: &Recipe,
    yosys: &Yosys,
    progress: &mut dyn FnMut(&str),
) -> Result<Built, Error> {
    let texts = Texts::new(sources);
    let program = on_large_stack(|| Program::read(&texts, recipe))?;
    let tool = Tool::prepare(yosys, progress)?;
    let (design, warnings) = on_large_stack(|| {
        let mut read = Reading { tool: &tool, texts: &texts, program: &program, recipe }.read()?;
        if tool.loses_reset_values {
            screen::refuse_lost_reset_values(&mut read.netlist, &read.ast);
        }
        design(read, &program, recipe)
    })?;
    Ok(Built { design, yosys: Some(tool.build), warnings })
}

pub fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
        let thread =
            thread.map_err(|error| Error::Yosys(format!("cannot start a thread for Yosys: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The checkers that a testbench binds to the design, which are left out with it.
fn lost_binds(binds: Vec<Bind>, ast: &Ast, recipe: &Recipe, warnings: &mut Vec<String>) -> Vec<Omission> {
    let (top, mut omissions) = (&ast.tops[0], Vec::new());
    let is_used = |module: &str| module == top || ast.instances.values().any(|it| it.module == module);
    for Bind { holder, target, at } in binds.into_iter().filter(|bind| !is_used(&bind.holder)) {
        let why = format!(
            "this `bind` has no effect, since `{holder}` is no part of `{top}`; move it out of there"
        );
        if is_used(&target) && recipe.script.is_none() {
            let check =
                Check { name: format!("{holder}.bind_{}", at.line), at: Some(at), ..Check::default() };
            omissions.push(Omission { check, is_assumption: false, why, is_wanted: false });
        } else {
            warnings.push(format!("{at}: {why}"));
        }
    }
    omissions
}

fn design(read: Read, program: &Program, recipe: &Recipe) -> Result<(Design, Vec<String>), Error> {
    let Read { ast, netlist, hooks, binds, mut warnings, mismatches } = read;
    let lost_binds = lost_binds(binds, &ast, recipe, &mut warnings);
    let translate = |netlist: Netlist, recipe: &Recipe| {
        let mut circuit = circuit::prepare(netlist, &ast, program, &hooks, recipe)?;
        circuit.omissions.extend(lost_binds.iter().cloned());
        let refusals = std::mem::take(&mut circuit.netlist.refusals);
        match translate::design(&circuit, &ast, &hooks, recipe) {
            Ok(translated) if refusals.is_empty() => Ok(translated),
            other => {
                Err(Error::refused(refusals.into_iter().chain(other.err().into_iter().flatten()).collect()))
            }
        }
    };
    let spare =
        (recipe.infers_reset && netlist.wires.iter().any(translate::may_be_reset)).then(|| netlist.clone());
    let mut translated = translate(netlist, recipe)?;
    if let Some(netlist) = spare.filter(|_| !translated.resets.is_empty()) {
        translated = translate(netlist, &Recipe { resets: translated.resets, ..recipe.clone() })?;
    }
    let mut design = translated.design;
    design.symbols.code.mismatches = mismatches;
    warnings.extend(translated.warnings);

    let Interface::Rtl { resets, .. } = &design.symbols.interface else { unreachable!("it is RTL") };
    if resets.is_empty() && recipe.script.is_none() && translated.has_uninitialised_state {
        warnings.push("no reset is declared, so registers with no initial value start at any value".into());
    }
    Ok((design, warnings))
}

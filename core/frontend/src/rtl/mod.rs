//! From RTL to a design: runs Yosys, gathers every refusal, and translates what is left.

mod checks;
mod circuit;
mod interface;
mod limits;
mod loads;
mod reader;
mod statements;

use std::collections::BTreeMap;

use cairn_model::Design;
use cairn_model::symbols::{Check, Interface, Omission};

use crate::ast::{self, Ast};
use crate::netlist::{Netlist, rtlil, screen};
use crate::source::{Bind, Hook, Indices, Origin, Program, Rewritten, Texts, rewrite};
use crate::translate;
use crate::yosys::copy::Workspace;
use crate::yosys::{Scope, Tool};
use crate::{Built, Error, Recipe, Refusal, Source, Yosys};
use reader::Reader;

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
    let (mut left_out, mut indices) = (BTreeMap::new(), Indices::new());
    let (program, mut rewritten) = on_large_stack(|| {
        let program = Program::read(&texts, recipe)?;
        let rewritten = rewrite(&program, recipe, &left_out, &indices);
        Ok((program, rewritten))
    })?;
    let tool = Tool::prepare(yosys, progress)?;
    let (design, warnings) = on_large_stack(|| {
        loop {
            if let Some(read) = read(&tool, &texts, &program, rewritten, recipe, &mut left_out, &mut indices)?
            {
                return design(read, recipe);
            }
            rewritten = rewrite(&program, recipe, &left_out, &indices);
        }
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

/// What Yosys made of the sources.
struct Read<'t> {
    ast: Ast,
    netlist: Netlist,
    hooks: Vec<Hook<'t>>,
    /// The checkers that a testbench binds to the design, which are left out with it.
    lost_binds: Vec<Omission>,
    refusals: Vec<Refusal>,
    warnings: Vec<String>,
}

/// Runs Yosys once. Returns `None` if it has added to `left_out` or `indices`, and should be called again.
fn read<'t>(
    tool: &Tool,
    texts: &Texts,
    program: &Program<'t>,
    Rewritten { files, hooks, mut warnings, binds }: Rewritten<'t>,
    recipe: &Recipe,
    left_out: &mut BTreeMap<Origin, String>,
    indices: &mut Indices,
) -> Result<Option<Read<'t>>, Error> {
    let workspace = Workspace::new(texts, recipe, files)?;
    let reader = Reader { workspace: &workspace, program, hooks: &hooks, recipe };
    // The tree comes first, since it shows a size that would keep the lowering busy for long.
    let syntax = tool.read(&workspace, Scope::Syntax)?;
    let Some(early) = reader.complaints(&syntax, left_out)? else { return Ok(None) };
    let Some(ast) = ast::read(&syntax.ast) else {
        return Err(early.failure(&syntax));
    };
    let top = interface::top(&ast, recipe)?;
    let is_used = |module: &str| module == top || ast.instances.values().any(|it| it.module == module);
    let mut lost_binds = Vec::new();
    for Bind { holder, target, at } in binds.into_iter().filter(|bind| !is_used(&bind.holder)) {
        let why = format!(
            "this `bind` has no effect, since `{holder}` is no part of `{top}`; move it out of there"
        );
        if is_used(&target) && recipe.script.is_none() {
            let check =
                Check { name: format!("{holder}.bind_{}", at.line), at: Some(at), ..Check::default() };
            lost_binds.push(Omission { check, is_assumption: false, why, is_wanted: false });
        } else {
            warnings.push(format!("{at}: {why}"));
        }
    }
    limits::check(&ast, program)?;
    if tool.is_native() {
        loads::check_confined(&ast, program, &workspace)?;
    }
    let before = indices.clone();
    for (module, name) in &ast.wide_indices {
        indices.entry(module.clone()).or_default().wide.insert(name.clone());
    }
    if *indices != before {
        return Ok(None);
    }
    let output = tool.read(&workspace, Scope::Everything)?;
    loads::check_opened(&output, &workspace)?;
    let Some(complaints) = reader.complaints(&output, left_out)? else { return Ok(None) };
    let refusals = statements::refusals(&ast, &complaints, &reader);
    warnings.extend(complaints.warnings);

    let text = match output.netlist {
        Some(text) => text,
        None if refusals.is_empty() && output.log.contains("ERROR") => return Err(reader::failure(&output)),
        None if refusals.is_empty() => {
            let Some(brief) = reader.complaints(&tool.read(&workspace, Scope::ShortLoops)?, left_out)? else {
                return Ok(None);
            };
            return Err(brief.failure(&output));
        }
        // What stopped Yosys must not hide what is wrong with the rest.
        None => match tool.read(&workspace, Scope::Hardware)?.netlist {
            Some(text) => text,
            None => return Err(Error::refused(refusals)),
        },
    };
    let mut netlist =
        rtlil::parse(&text, &|copy, line| workspace.location(copy, line)).map_err(Error::Yosys)?;
    // The ports of a memory wrap by themselves, as they are translated.
    let is_memory = |path: &String| netlist.memories.iter().any(|memory| memory.name == *path);
    let wrapped = ast.overruns.iter().filter(|it| recipe.is_read_by_yosys() && !it.is_nested);
    for overrun in wrapped.filter(|it| it.is_constant || !is_memory(&it.path)) {
        let own = indices.entry(overrun.module.clone()).or_default();
        own.wrapped.insert(overrun.name.clone());
        own.overrun.extend(overrun.is_constant.then(|| overrun.name.clone()));
    }
    if *indices != before {
        return Ok(None);
    }
    if tool.loses_reset_values {
        screen::refuse_lost_reset_values(&mut netlist, &ast);
    }
    netlist.departures.extend(program.departures.iter().cloned());
    let nested =
        ast.overruns.iter().filter(|it| recipe.is_read_by_yosys() && it.is_nested).map(|it| &it.name);
    let unclear = nested.chain(indices.values().flat_map(|own| &own.overrun));
    netlist.departures.extend(unclear.map(|name| format!("where an index past the end of `{name}` leads")));
    Ok(Some(Read { ast, netlist, hooks, lost_binds, refusals, warnings }))
}

fn design(read: Read, recipe: &Recipe) -> Result<(Design, Vec<String>), Error> {
    let Read { ast, netlist, hooks, lost_binds, refusals, mut warnings } = read;
    let translate = |netlist: Netlist, recipe: &Recipe| {
        let mut circuit = circuit::prepare(netlist, &ast, &hooks, recipe)?;
        circuit.omissions.extend(lost_binds.iter().cloned());
        let mut refusals = refusals.clone();
        statements::merge(&mut refusals, std::mem::take(&mut circuit.netlist.refusals));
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
    let design = translated.design;
    warnings.extend(translated.warnings);

    let Interface::Rtl { resets, .. } = &design.symbols.interface else { unreachable!("it is RTL") };
    if resets.is_empty() && recipe.script.is_none() && translated.has_uninitialised_state {
        warnings.push("no reset is declared, so registers with no initial value start at any value".into());
    }
    Ok((design, warnings))
}

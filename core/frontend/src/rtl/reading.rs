//! Has Yosys read the sources again and again, each time without what it could not model, until it gives a netlist.

use super::reader::{self, Gap};
use super::{interface, limits, loads, on_large_stack};
use crate::ast::{self, Ast, Obstacle};
use crate::netlist::{self, Netlist, rtlil};
use crate::source::{Bind, Hook, Indices, LeftOut, Origin, Program, Rewritten, Texts, rewrite};
use crate::yosys::copy::Workspace;
use crate::yosys::log::Written;
use crate::yosys::{Output, Scope, Stop, Tool};
use crate::{Error, Recipe, Refusal};

pub struct Reading<'r, 't> {
    pub tool: &'r Tool,
    pub texts: &'t Texts,
    pub program: &'r Program<'t>,
    pub recipe: &'r Recipe,
}

/// What Yosys made of the sources.
pub struct Read<'t> {
    pub ast: Ast,
    pub netlist: Netlist,
    pub hooks: Vec<Hook<'t>>,
    pub binds: Vec<Bind>,
    pub warnings: Vec<String>,
    pub mismatches: Vec<cairn_model::code::Mismatch>,
}

/// How the copy for Yosys differs from the sources, beyond its hooks.
#[derive(Clone, Default, PartialEq)]
struct Changes {
    left_out: LeftOut,
    indices: Indices,
}

/// One lowering of the sources.
struct Lowered<'t> {
    changes: Changes,
    workspace: Workspace<'t>,
    hooks: Vec<Hook<'t>>,
    binds: Vec<Bind>,
    warnings: Vec<String>,
    output: Output,
    /// The causes of the complaints that are left.
    stuck: Vec<Refusal>,
}

impl<'t> Reading<'_, 't> {
    pub fn read(&self) -> Result<Read<'t>, Error> {
        let mut changes = Changes::default();
        self.program.leave_out_imports(&mut changes.left_out);
        loop {
            let Some((ast, mut lowered)) = self.tree_and_lowering(&mut changes)? else { continue };
            // The tree takes longest, and leaving code out makes none of its facts false.
            let text = loop {
                changes.left_out.extend(lowered.changes.left_out.clone());
                if changes == lowered.changes {
                    reader::missing_files(&lowered.output, &lowered.workspace)?;
                    match lowered.output.netlist.take() {
                        _ if !lowered.stuck.is_empty() => return Err(Error::refused(lowered.stuck)),
                        Some(text) => break text,
                        None => self.find_culprit(&ast, &lowered, &mut changes)?,
                    }
                }
                lowered = self.lower(changes.clone(), &Stop::default(), &Stop::default())?;
            };
            let Lowered { workspace, hooks, binds, warnings, output, .. } = lowered;
            let mut netlist =
                rtlil::parse(&text, &|copy, line| workspace.location(copy, line)).map_err(Error::Yosys)?;
            if !self.wrap_indices(&ast, &mut netlist, &mut changes.indices) {
                netlist.has_z_as_x = reader::has_z_as_x(&output.diagnostics);
                let mismatches = reader::mismatches(&output, &workspace);
                return Ok(Read { ast, netlist, hooks, binds, warnings, mismatches });
            }
        }
    }

    /// Lowers the sources until no complaint leaves more out. An error of the compilation stops the tree.
    fn lower(&self, mut changes: Changes, stop: &Stop, stop_tree: &Stop) -> Result<Lowered<'t>, Error> {
        loop {
            let Rewritten { files, hooks, mut warnings, binds } =
                rewrite(self.program, self.recipe, &changes.left_out, &changes.indices);
            let workspace = Workspace::new(self.texts, self.recipe, files)?;
            let output = self.tool.read(&workspace, Scope::Everything, stop)?;
            let (gaps, more) = reader::lowering(&output, &workspace, &hooks);
            let is_illegal = output.diagnostics.iter().any(Written::stops_compilation);
            if is_illegal {
                stop_tree.request();
            }
            let before = changes.left_out.len();
            let lacks_files = reader::missing_files(&output, &workspace).is_err();
            let stuck = if lacks_files { Vec::new() } else { self.leave_out(gaps, &mut changes.left_out) };
            if changes.left_out.len() == before || stop.is_requested() {
                warnings.extend(more);
                return Ok(Lowered { changes, workspace, hooks, binds, warnings, output, stuck });
            }
        }
    }

    /// Gives the tree and a lowering, or `None` if the copy must change before there can be a tree.
    fn tree_and_lowering(&self, changes: &mut Changes) -> Result<Option<(Ast, Lowered<'t>)>, Error> {
        let (stop, stop_tree) = (Stop::default(), Stop::default());
        // A native Yosys may lower nothing before the tree has shown which files it would open.
        if self.tool.is_native() {
            let ast = self.tree(&stop_tree, changes)?;
            return ast.map(|ast| Ok((ast, self.lower(changes.clone(), &stop, &stop_tree)?))).transpose();
        }
        let first = changes.clone();
        std::thread::scope(|scope| {
            let lowering = scope.spawn(|| on_large_stack(|| self.lower(first, &stop, &stop_tree)));
            let tree = self.tree(&stop_tree, changes);
            if !matches!(tree, Ok(Some(_))) {
                stop.request();
            }
            let lowered = lowering.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            tree?.map(|ast| Ok((ast, lowered?))).transpose()
        })
    }

    /// Reads the tree, and notes the changes that it calls for.
    fn tree(&self, stop: &Stop, changes: &mut Changes) -> Result<Option<Ast>, Error> {
        let Rewritten { files, hooks, .. } =
            rewrite(self.program, self.recipe, &changes.left_out, &changes.indices);
        let (workspace, before) = (Workspace::new(self.texts, self.recipe, files)?, changes.clone());
        let mut output = self.tool.read(&workspace, Scope::Syntax, stop)?;
        if stop.is_requested() && output.netlist.is_none() {
            output = self.tool.read(&workspace, Scope::Errors, &Stop::default())?;
            // It was the lowering's own copy that did not compile.
            if output.netlist.is_some() {
                output = self.tool.read(&workspace, Scope::Syntax, &Stop::default())?;
            }
        }
        let reversed = reader::reversed_ranges(&output, &workspace, self.program);
        for module in reversed.into_iter().filter(|_| self.recipe.is_read_by_yosys()) {
            changes.indices.entry(module.into()).or_default().has_reversed_ranges = true;
        }
        if *changes != before {
            return Ok(None);
        }
        let stuck =
            self.leave_out(reader::compilation(&output, &workspace, &hooks, self)?, &mut changes.left_out);
        if *changes != before {
            return Ok(None);
        } else if !stuck.is_empty() {
            return Err(Error::refused(stuck));
        }
        let ast = ast::read(&output.printed)
            .filter(|_| output.netlist.is_some())
            .ok_or_else(|| self.failure(&output))?;
        interface::top(&ast, self.recipe)?;
        limits::check(&ast, self.program)?;
        if self.tool.is_native() {
            loads::check_confined(&ast, self.program, &workspace)?;
        }
        for module in &ast.dead_ranges {
            changes.indices.entry(module.clone()).or_default().has_reversed_ranges = true;
        }
        if *changes != before {
            return Ok(None);
        }
        for (module, name) in &ast.wide_indices {
            changes.indices.entry(module.clone()).or_default().wide.insert(name.clone());
        }
        let loads = ast.loads.iter().filter_map(|load| loads::obstacle(load, self.texts));
        let mut gaps: Vec<_> =
            ast.obstacles.iter().cloned().chain(loads).map(|it| self.locate(it, &hooks)).collect();
        gaps.retain(|gap| {
            !gap.origin.is_some_and(|at| self.program.leave_out(at, &gap.cause, &mut changes.left_out))
        });
        if gaps.is_empty() {
            Ok(Some(ast))
        } else {
            Err(Error::refused(gaps.into_iter().map(|gap| gap.cause).collect()))
        }
    }

    fn locate(&self, Obstacle { module, item, token, what }: Obstacle, hooks: &[Hook]) -> Gap {
        let of_hook = netlist::hooks::parse(&token).map(|(_, hook, _)| hooks[hook].at.clone());
        let at = of_hook.or(item.map(|item| self.program.find_in(item, &token)));
        let at = at.or_else(|| self.program.find(&module, &token));
        Gap { origin: item, cause: Refusal { at, what } }
    }

    /// Leaves out the gaps, and returns their causes.
    fn leave_out(&self, mut gaps: Vec<Gap>, left_out: &mut LeftOut) -> Vec<Refusal> {
        let (before, causes) = (left_out.clone(), gaps.iter().map(|gap| gap.cause.clone()).collect());
        gaps.sort_by_key(|gap| gap.origin);
        for Gap { origin, cause } in gaps {
            // Several complaints about one statement must not take more with it.
            let is_new = |at: Origin| {
                self.program
                    .around(at)
                    .iter()
                    .any(|it| left_out.contains_key(&it.origin()) && !before.contains_key(&it.origin()))
            };
            if let Some(origin) = origin.filter(|&at| !is_new(at)) {
                self.program.leave_out(origin, &cause, left_out);
            }
        }
        causes
    }

    /// Leaves out the item at which Yosys stops without saying where. Halving the items finds it.
    fn find_culprit(&self, ast: &Ast, lowered: &Lowered, changes: &mut Changes) -> Result<(), Error> {
        let Lowered { workspace, hooks, output: failed, .. } = lowered;
        let before = changes.left_out.len();
        let brief = self.tool.read(workspace, Scope::ShortLoops, &Stop::default())?;
        self.leave_out(reader::lowering(&brief, workspace, hooks).0, &mut changes.left_out);
        if changes.left_out.len() > before {
            return Ok(());
        }
        let cause = |item| Refusal {
            at: Some(self.program.find_in(item, "")),
            what: format!("code at which Yosys stops: {}", failed.last_words()),
        };
        let items: Vec<Origin> =
            ast.items.iter().copied().filter(|item| !changes.left_out.contains_key(item)).collect();
        let fails_with_first = |count: usize| -> Result<bool, Error> {
            let mut left_out = changes.left_out.clone();
            items[count..]
                .iter()
                .for_each(|&item| _ = self.program.leave_out(item, &cause(item), &mut left_out));
            let files = rewrite(self.program, self.recipe, &left_out, &changes.indices).files;
            let workspace = Workspace::new(self.texts, self.recipe, files)?;
            Ok(self.tool.read(&workspace, Scope::Everything, &Stop::default())?.netlist.is_none())
        };
        let (mut fewest, mut most) = (0, items.len());
        while fewest < most {
            let middle = fewest.midpoint(most);
            if fails_with_first(middle)? { most = middle } else { fewest = middle + 1 }
        }
        if let Some(&item) = items[..fewest].last() {
            self.program.leave_out(item, &cause(item), &mut changes.left_out);
        }
        if changes.left_out.len() > before { Ok(()) } else { Err(self.failure(failed)) }
    }

    /// The error for a run that has failed at no known line.
    fn failure(&self, output: &Output) -> Error {
        let top = self.recipe.top.as_deref().or(self.program.modules().last().copied());
        let place =
            top.and_then(|top| self.program.find(top, "")).map(|at| format!("{at}: ")).unwrap_or_default();
        Error::Yosys(format!(
            "{place}Yosys stopped in this design without naming a line: {}\n\
             Try --blackbox on the modules that the target does not need, or a native Yosys with --yosys",
            output.last_words()
        ))
    }

    /// Notes the arrays whose indices wrap under Yosys's own reader, and says whether any is new.
    fn wrap_indices(&self, ast: &Ast, netlist: &mut Netlist, indices: &mut Indices) -> bool {
        let before = indices.clone();
        let overruns = || ast.overruns.iter().filter(|_| self.recipe.is_read_by_yosys());
        // The ports of a memory wrap by themselves, as they are translated.
        let is_memory = |path: &String| netlist.memories.iter().any(|memory| memory.name == *path);
        for overrun in overruns().filter(|it| !it.is_nested && (it.is_constant || !is_memory(&it.path))) {
            let own = indices.entry(overrun.module.clone()).or_default();
            own.wrapped.insert(overrun.name.clone());
            own.overrun.extend(overrun.is_constant.then(|| overrun.name.clone()));
        }
        netlist.departures.extend(self.program.departures.iter().cloned());
        let unclear = overruns()
            .filter(|it| it.is_nested)
            .map(|it| &it.name)
            .chain(indices.values().flat_map(|own| &own.overrun));
        netlist
            .departures
            .extend(unclear.map(|name| format!("where an index past the end of `{name}` leads")));
        *indices != before
    }
}

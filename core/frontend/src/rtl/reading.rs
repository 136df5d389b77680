//! Has Yosys read the sources again and again, each time without what it could not model, until it gives a netlist.

use super::reader::{self, Gap};
use super::{interface, limits, loads, on_large_stack};
use crate::ast::{self, Ast, Obstacle};
use crate::netlist::{Netlist, rtlil};
use crate::source::{Bind, Hook, Indices, LeftOut, Origin, Program, Rewritten, Texts, rewrite};
use crate::yosys::copy::Workspace;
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
}

/// How the copy for Yosys differs from the sources, beyond its hooks.
#[derive(Clone, Default, PartialEq)]
struct Changes {
    left_out: LeftOut,
    indices: Indices,
}

impl<'t> Reading<'_, 't> {
    pub fn read(&self) -> Result<Read<'t>, Error> {
        // The tree takes longest, and leaving code out makes none of its facts false.
        let (mut changes, mut tree) = (Changes::default(), None);
        loop {
            let before = changes.clone();
            let Rewritten { files, hooks, mut warnings, binds } =
                rewrite(self.program, self.recipe, &changes.left_out, &changes.indices);
            let workspace = Workspace::new(self.texts, self.recipe, files)?;
            let (ast, output) = match tree.take() {
                Some(ast) => (ast, self.tool.read(&workspace, Scope::Everything, &Stop::default())?),
                None => match self.read_with_tree(&workspace, &hooks, &mut changes)? {
                    Some(both) => both,
                    None => continue,
                },
            };
            reader::missing_files(&output, &workspace)?;
            let (gaps, more) = reader::lowering(&output, &workspace, &hooks);
            let stuck = self.leave_out(gaps, &mut changes.left_out);
            if changes == before && !stuck.is_empty() {
                return Err(Error::refused(stuck));
            } else if changes == before && output.netlist.is_none() {
                self.find_culprit(&ast, &workspace, &hooks, &output, &mut changes)?;
            }
            let Some(text) = output.netlist.filter(|_| changes == before) else {
                tree = Some(ast);
                continue;
            };
            let mut netlist =
                rtlil::parse(&text, &|copy, line| workspace.location(copy, line)).map_err(Error::Yosys)?;
            if !self.wrap_indices(&ast, &mut netlist, &mut changes.indices) {
                netlist.has_z_as_x = reader::has_z_as_x(&output.diagnostics);
                warnings.extend(more);
                return Ok(Read { ast, netlist, hooks, binds, warnings });
            }
        }
    }

    /// Gives the tree and the lowering, or `None` if the copy must change before there can be a tree.
    fn read_with_tree(
        &self,
        workspace: &Workspace,
        hooks: &[Hook],
        changes: &mut Changes,
    ) -> Result<Option<(Ast, Output)>, Error> {
        let stop = Stop::default();
        let lower = || self.tool.read(workspace, Scope::Everything, &stop);
        // A native Yosys may lower nothing before the tree has shown which files it would open.
        if self.tool.is_native() {
            return self.tree(workspace, hooks, changes)?.map(|ast| Ok((ast, lower()?))).transpose();
        }
        std::thread::scope(|scope| {
            let lowering = scope.spawn(|| on_large_stack(lower));
            let tree = self.tree(workspace, hooks, changes);
            if !matches!(tree, Ok(Some(_))) {
                stop.request();
            }
            let output = lowering.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            tree?.map(|ast| Ok((ast, output?))).transpose()
        })
    }

    /// Reads the tree, and notes the changes that it calls for.
    fn tree(
        &self,
        workspace: &Workspace,
        hooks: &[Hook],
        changes: &mut Changes,
    ) -> Result<Option<Ast>, Error> {
        let (output, before) = (self.tool.read(workspace, Scope::Syntax, &Stop::default())?, changes.clone());
        let stuck =
            self.leave_out(reader::compilation(&output, workspace, hooks, self)?, &mut changes.left_out);
        if *changes != before {
            return Ok(None);
        } else if !stuck.is_empty() {
            return Err(Error::refused(stuck));
        }
        let ast = ast::read(&output.printed)
            .filter(|_| output.netlist.is_some())
            .ok_or_else(|| self.failure(&output))?;
        drop(output);
        interface::top(&ast, self.recipe)?;
        limits::check(&ast, self.program)?;
        if self.tool.is_native() {
            loads::check_confined(&ast, self.program, workspace)?;
        }
        for module in &ast.dead_ranges {
            changes.indices.entry(module.clone()).or_default().has_dead_ranges = true;
        }
        if *changes != before {
            return Ok(None);
        }
        for (module, name) in &ast.wide_indices {
            changes.indices.entry(module.clone()).or_default().wide.insert(name.clone());
        }
        let loads = ast.loads.iter().filter_map(|load| loads::obstacle(load, self.texts));
        let gaps: Vec<_> = ast.obstacles.iter().cloned().chain(loads).map(|it| self.locate(it)).collect();
        let mut can_go = |gap: &Gap| {
            gap.origin.is_some_and(|at| self.program.leave_out(at, &gap.cause, &mut changes.left_out))
        };
        let stuck: Vec<_> = gaps.into_iter().filter(|gap| !can_go(gap)).map(|gap| gap.cause).collect();
        if stuck.is_empty() { Ok(Some(ast)) } else { Err(Error::refused(stuck)) }
    }

    fn locate(&self, Obstacle { module, item, token, what }: Obstacle) -> Gap {
        let at = item
            .map(|item| self.program.find_in(item, &token))
            .or_else(|| self.program.find(&module, &token));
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
    fn find_culprit(
        &self,
        ast: &Ast,
        workspace: &Workspace,
        hooks: &[Hook],
        failed: &Output,
        changes: &mut Changes,
    ) -> Result<(), Error> {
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
        let fails_with_first = |count: usize| {
            let mut left_out = changes.left_out.clone();
            items[count..]
                .iter()
                .for_each(|&item| _ = self.program.leave_out(item, &cause(item), &mut left_out));
            let files = rewrite(self.program, self.recipe, &left_out, &changes.indices).files;
            let workspace = Workspace::new(self.texts, self.recipe, files);
            let output = workspace.and_then(|it| self.tool.read(&it, Scope::Everything, &Stop::default()));
            !output.is_ok_and(|output| output.netlist.is_some())
        };
        let fewest = Vec::from_iter(0..items.len()).partition_point(|&count| !fails_with_first(count));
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

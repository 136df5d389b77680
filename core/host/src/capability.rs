//! All that an instance can reach: its settings, and its memory, a log and SAT solvers, each with a limit.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cairn_model::blast::Sat;
use cairn_sat::{Cadical, Interrupt};
use wasmtime::component::{Resource, ResourceTable};
use wasmtime::{ResourceLimiter, Result, ensure};

use crate::bindings::backend::cairn::plugin::{log, sat, settings, types};
use crate::instance::Code;
use crate::sim::Circuits;
use crate::tool::Tools;
use crate::{Calls, Fault, Tether};

const MOST_MEMORY: usize = 1 << 30;
const MOST_TABLE: usize = 1 << 20;
/// What one instance's solvers may hold together, counted in literals: about 1 GB.
const MOST_LOAD: usize = 40 << 20;
const BYTES_PER_LOAD: u64 = 25;
/// CaDiCaL's tables for one variable, and for an empty solver, in the same unit.
const VARIABLE_LOAD: usize = 8;
const SOLVER_LOAD: usize = 1 << 12;
/// CaDiCaL polls its interrupt after a fixed number of decisions, which take about as long as adding so many literals.
const POLL_EFFORT: u64 = 80;
const LONGEST_NOTE: usize = 1000;

pub struct Sandbox {
    pub(crate) interrupt: Interrupt,
    pub(crate) calls: Calls,
    pub(crate) tools: Tools,
    pub(crate) endpoint: Option<Arc<crate::Endpoint>>,
    pub(crate) last_note: Option<String>,
    pub(crate) circuits: Circuits,
    pub(crate) bytes: Arc<AtomicU64>,
    settings: BTreeMap<String, String>,
    effort: Arc<AtomicU64>,
    solvers: ResourceTable,
    load: usize,
    memory: usize,
}

pub struct Solver {
    cadical: Cadical,
    variables: usize,
    load: usize,
}

impl Sandbox {
    pub(crate) fn new(Tether { interrupt, calls, effort, bytes }: Tether, code: &Code) -> Sandbox {
        Sandbox {
            interrupt,
            calls,
            effort,
            bytes,
            tools: Tools::new(code.toolbox.clone()),
            endpoint: code.endpoint.clone(),
            last_note: None,
            circuits: Circuits::default(),
            settings: code.settings.clone(),
            solvers: ResourceTable::new(),
            load: 0,
            memory: 0,
        }
    }

    /// Counts `literals` against the instance's limit, and returns the solver if they fit.
    fn charged(&mut self, solver: &Resource<Solver>, literals: &[i32], kept: usize) -> Result<&mut Cadical> {
        let solver = self.solvers.get_mut(solver)?;
        let highest = literals.iter().map(|literal| literal.unsigned_abs() as usize).max().unwrap_or(0);
        let more = kept + highest.saturating_sub(solver.variables) * VARIABLE_LOAD;
        (solver.variables, solver.load, self.load) =
            (solver.variables.max(highest), solver.load + more, self.load + more);
        self.bytes.fetch_add(BYTES_PER_LOAD * more as u64, Ordering::Relaxed);
        if self.load > MOST_LOAD {
            return Err(Fault::OutOfResources("its SAT problems are too large").into());
        }
        Ok(&mut solver.cadical)
    }
}

impl ResourceLimiter for Sandbox {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        self.memory = self.memory.saturating_add(desired - current);
        self.bytes.fetch_add((desired - current) as u64, Ordering::Relaxed);
        if self.memory > MOST_MEMORY {
            Err(Fault::OutOfResources("it needs over 1 GiB").into())
        } else {
            Ok(true)
        }
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        Ok(desired <= MOST_TABLE)
    }
}

impl types::Host for Sandbox {}

impl log::Host for Sandbox {
    fn note(&mut self, line: String) -> Result<()> {
        let line = line.chars().take(LONGEST_NOTE).collect::<String>().replace(char::is_control, " ");
        if std::env::var_os("CAIRN_NOTES").is_some() {
            eprintln!("note: {line}");
        }
        self.last_note = Some(line);
        Ok(())
    }
}

impl settings::Host for Sandbox {
    fn get(&mut self, key: String) -> Result<Option<String>> {
        Ok(self.settings.get(&key).cloned())
    }
}

impl sat::Host for Sandbox {}

impl sat::HostSolver for Sandbox {
    fn new(&mut self) -> Result<Resource<Solver>> {
        let (interrupt, effort) = (self.interrupt.clone(), self.effort.clone());
        let cadical = Cadical::with_interrupt(Arc::new(move || {
            effort.fetch_add(POLL_EFFORT, Ordering::Relaxed);
            interrupt()
        }));
        let solver = self.solvers.push(Solver { cadical, variables: 0, load: 0 })?;
        self.charged(&solver, &[], SOLVER_LOAD)?;
        Ok(solver)
    }

    fn add(&mut self, solver: Resource<Solver>, clauses: Vec<i32>) -> Result<()> {
        ensure!(clauses.last().is_none_or(|&end| end == 0), "its last clause does not end with 0");
        self.effort.fetch_add(clauses.len() as u64, Ordering::Relaxed);
        self.charged(&solver, &clauses, clauses.len())?.add(&clauses);
        Ok(())
    }

    fn solve(
        &mut self,
        solver: Resource<Solver>,
        assumptions: Vec<i32>,
        conflicts: u32,
    ) -> Result<Option<bool>> {
        ensure!(!assumptions.contains(&0), "it assumes the literal 0");
        let answer = self.charged(&solver, &assumptions, 0)?.solve(&assumptions, conflicts);
        // The plugin must never go on with a solver whose state depends on the clock.
        if (self.interrupt)() { Err(Fault::Interrupted.into()) } else { Ok(answer) }
    }

    fn solution(&mut self, solver: Resource<Solver>) -> Result<Vec<bool>> {
        let cadical = &mut self.solvers.get_mut(&solver)?.cadical;
        ensure!(cadical.status() == Some(true), "it asks for a solution where there is none");
        Ok(cadical.solution())
    }

    fn core(&mut self, solver: Resource<Solver>) -> Result<Vec<i32>> {
        let cadical = &mut self.solvers.get_mut(&solver)?.cadical;
        ensure!(cadical.status() == Some(false), "it asks for a core where there is none");
        Ok(cadical.core())
    }

    fn drop(&mut self, solver: Resource<Solver>) -> Result<()> {
        let load = self.solvers.delete(solver)?.load;
        self.load -= load;
        self.bytes.fetch_sub(BYTES_PER_LOAD * load as u64, Ordering::Relaxed);
        Ok(())
    }
}

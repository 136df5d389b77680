//! Ranks lines by the best small change that each has.
//!
//! Almost any change on the way to a failure averts that one failure. So the counterexample is varied into many failing
//! runs and passing ones close to them, and thousands of changes are tried on those. A line is the likelier to be wrong
//! the commoner the mistake that its change undoes, the more runs pass with it, and the less else it alters.

mod catalogue;
mod change;
mod clues;
mod families;
mod findings;
mod flow;
mod funnel;
mod hypothesis;
mod logic;
mod omissions;
mod phrases;
mod schema;
mod scopes;
mod sites;
mod spectrum;
mod stuck;
mod study;
mod terms;
mod widths;

use std::cell::RefCell;

use cairn_contrast::{Meter, Runs};
use cairn_sdk::model::{BinaryOp, Bv, Design, Interpreter, NodeId, Op, Value, cone};

use crate::machine::Machine;
use catalogue::Catalogue;
use change::Change;
use findings::{Evidence, Finding};
use funnel::{Funnel, Trial, extended};
use scopes::Role;
pub use study::Study;

/// The gates that the changes to the design may take, and those to the checker.
const WORK: u64 = 500_000_000;
const CHECKER_WORK: u64 = WORK / 8;
/// What it has cost, for each gate of the circuit, to read and study the design.
const STUDYING: usize = 25_000;
/// The most gates in a run, and the fewest and the most cycles. Of a longer trace, only the end is varied.
const RUN_GATES: u64 = 80_000_000;
const RUN_CYCLES: (u64, u64) = (32, 20_000);

/// The most gates on which changes are tried. With more, all the work would go into building the first run.
const MOST_GATES: u64 = 250_000;

/// Whether changes can be tried on the logic behind a subject.
pub fn is_feasible(Design { model, .. }: &Design, subject: NodeId) -> bool {
    let cone = cone::influence(model, model.constraints.iter().copied().chain([subject]));
    let gates = |node| match *model.op(node) {
        // A constant needs a row of gates only for each of its ones.
        Op::Binary(BinaryOp::Mul | BinaryOp::Udiv | BinaryOp::Urem, a, b)
            if let Some(constant) = model.as_const(b).or(model.as_const(a)) =>
        {
            u64::from(model.width(node)) * constant.bits().filter(|&bit| bit).count() as u64
        }
        _ => logic::size(model, node),
    };
    cone.iter().map(|it| gates(it.0)).sum::<u64>() <= MOST_GATES
}

pub struct Ranking {
    design: &'static Design,
    study: Study,
    /// The first cycle that is varied.
    first: usize,
    findings: RefCell<Vec<Finding>>,
}

impl Ranking {
    /// `value` is that of a subject which is a signal.
    pub fn new(design: &'static Design, mut study: Study, cycles: usize, value: Option<Bv>) -> Ranking {
        let longest = (RUN_GATES / study.logic.cost()).clamp(RUN_CYCLES.0, RUN_CYCLES.1);
        let first = cycles.saturating_sub(longest as usize);
        if let Some(value) = value {
            study.logic.ask_about(cycles - 1 - first, value);
        }
        Ranking { design, study, first, findings: RefCell::default() }
    }

    pub async fn run(&self, machine: &Machine, meter: &Meter) {
        if self.study.sites.is_empty() {
            return;
        }
        meter
            .spend(STUDYING.saturating_mul(self.study.logic.circuit.gates.len()).min(WORK as usize / 2))
            .await;
        let (start, inputs) = (self.start(machine), &machine.trace.inputs[self.first..]);
        let runs = self.runs(start.clone(), inputs, meter).await;
        let funnel = Funnel { study: &self.study, runs: &runs, start: &start, cycles: inputs.len(), meter };
        let note = |trials: &[Trial]| drop(self.findings.replace(findings::rank(&self.study, trials)));
        // The runs are not exact where the model compares memories.
        if !runs.fails(0) {
            return note(&[]);
        }
        let changes = self.changes(false, &funnel).await;
        let mut trials = funnel.sift(changes, WORK.saturating_sub(meter.spent()), note).await;
        note(&trials);
        // The checker is a suspect only where nothing in the design explains the failure.
        if !self.findings.borrow().iter().any(Finding::explains) {
            trials.extend(funnel.sift(self.changes(true, &funnel).await, CHECKER_WORK, |_| ()).await);
            note(&trials);
        }
        self.time(&funnel).await;
    }

    /// The state in the first cycle that is varied.
    fn start(&self, machine: &Machine) -> Vec<Value> {
        let mut start = Interpreter::new(&self.design.model, &machine.trace.initial).state();
        let frame = machine.frame(self.first);
        machine.circuit.registers.iter().for_each(|it| start[it.state] = machine.value(&frame, it.gate));
        extended(&start, &self.study.logic.model)
    }

    async fn runs(&self, start: Vec<Value>, inputs: &[Vec<Bv>], meter: &Meter) -> Runs {
        let (symbols, logic) = (&self.design.symbols, &self.study.logic);
        let mut model = logic.model.clone();
        let watch = logic.close(&mut model, &logic.values);
        let ports = symbols.resets().iter().filter_map(|it| symbols.signals.get(&it.name)).map(|it| it.node);
        let resets: Vec<_> = ports.chain(symbols.resets().iter().filter_map(|it| it.again)).collect();
        let steady: Vec<_> =
            (0..model.inputs().len()).filter(|&it| resets.contains(&model.inputs()[it])).collect();
        let opening = symbols.reset().map_or(0, |it| it.cycles as usize).saturating_sub(self.first);
        Runs::around((&model, &watch, start), inputs, (opening, &steady), meter).await
    }

    async fn changes(&self, is_in_checker: bool, funnel: &Funnel<'_>) -> Vec<Change> {
        let mut catalogue = Catalogue::default();
        let found =
            self.study.found.iter().enumerate().filter(|it| (it.1.role == Role::Checker) == is_in_checker);
        found.for_each(|(number, found)| catalogue.list(&self.study, number, found));
        let left = WORK.saturating_sub(funnel.meter.spent());
        spectrum::screen(&self.study, catalogue.openings, (funnel.runs, funnel.start), (funnel.meter, left))
            .await
    }

    /// Gives each tested finding the cycle in which its change decides the counterexample.
    async fn time(&self, funnel: &Funnel<'_>) {
        let mut findings = self.findings.borrow().clone();
        let changes: Vec<_> = findings.iter().filter_map(|it| Some(&it.trial()?.change)).collect();
        let moments = funnel.moments(&changes).await;
        let tested = findings.iter_mut().filter(|it| !matches!(it.evidence, Evidence::Flaw(_)));
        for (finding, (cycle, gate)) in tested.zip(moments) {
            finding.cycle = self.first + cycle;
            finding.gate = if gate < self.study.tallies.len() { gate } else { finding.gate };
        }
        self.findings.replace(findings);
    }
}

//! Ranks lines by the best small change that each has.
//!
//! Almost any change on the way to a failure averts that one failure. So the counterexample is varied into many failing
//! runs and passing ones close to them, and thousands of changes are tried on those. A line is the likelier to be wrong
//! the commoner the mistake that its change undoes, the more runs pass with it, and the less else it alters.

mod catalogue;
mod change;
mod flow;
mod funnel;
mod hypothesis;
mod logic;
mod schema;
mod scopes;
mod sites;
mod spectrum;
mod terms;

use std::cell::RefCell;

use cairn_contrast::{Meter, Runs};
use cairn_sdk::model::{Bv, Design, Interpreter, NodeId, Value};

use crate::machine::Machine;
use crate::walk::Tally;
use crate::words::Words;
use catalogue::Catalogue;
use change::{Change, Site};
use flow::Flow;
use funnel::{Funnel, Trial, extended};
use logic::{Logic, Watched};
use scopes::Scopes;
use sites::{Finder, Found};
use terms::Terms;

/// The gates that the changes to the design may take, and those to the checker.
const WORK: u64 = 750_000_000;
const CHECKER_WORK: u64 = WORK / 8;
/// The most nodes times cycles of a run. Of a longer trace, only the end is varied.
const LONGEST_RUN: usize = 40_000_000;
const DISTANCE: f64 = 0.5;
const LOOPING: f64 = 7.0;
const LISTED: usize = 8;

/// What is known of a design before any change is tried.
pub struct Study {
    logic: Logic,
    flow: Flow,
    terms: Terms,
    sites: Vec<Site>,
}

impl Study {
    /// The cost of a guard for how far from a site its term is otherwise used.
    fn distance(&self, site: usize, term: terms::TermId) -> f64 {
        let line = self.sites[site].line.number;
        let nearest = self.terms[term].used.iter().map(|it| it.abs_diff(line)).min();
        nearest.map_or(0.0, |lines| DISTANCE * (f64::from(lines + 5) / 40.0).ln())
    }

    /// The cost of reading a term at a site. A term that the site feeds would make a loop, unless it is read too early.
    fn looping(&self, site: usize, term: terms::TermId) -> f64 {
        let (site, terms) = (&self.sites[site], &self.terms);
        let is_fed =
            terms.node(term, site.uses[0].place).is_some_and(|it| site.feeds.binary_search(&it).is_ok());
        if is_fed { LOOPING } else { 0.0 }
    }
}

/// A line's best change, and where it last mattered in the trace.
#[derive(Clone)]
pub struct Finding {
    trial: Trial,
    cycle: usize,
    gate: usize,
}

pub struct Ranking {
    design: &'static Design,
    study: Study,
    found: Vec<Found>,
    /// The first cycle that is varied.
    first: usize,
    tallies: Vec<Tally>,
    findings: RefCell<Vec<Finding>>,
    pub dump: RefCell<String>,
}

impl Ranking {
    /// `value` is that of a subject which is a signal, and `name` its name.
    pub fn new(
        design: &'static Design,
        (machine, words): (&Machine, &Words),
        (subject, name, value): (NodeId, Option<&str>, Option<Bv>),
        tallies: Vec<Tally>,
    ) -> Ranking {
        let (Design { symbols, .. }, is_near) = (design, logic::near(&design.model, subject));
        let watched = Watched::new(design, subject, &is_near);
        let circuit = crate::unshare::build(design, words, subject, name, &watched.nodes());
        let is_named =
            |&gate: &usize| !circuit[gate].sort.is_array() && words.name(&circuit, gate, None).is_some();
        let registers = circuit.registers.iter().map(|it| it.gate).filter(is_named).collect();
        let mut logic = Logic::new(design, circuit, &watched, registers);
        let first = machine.cycles().saturating_sub(LONGEST_RUN / logic.circuit.gates.len().max(1000));
        if let Some(value) = value {
            logic.ask_about(machine.cycles() - 1 - first, value);
        }
        let (scopes, flow) = (Scopes::new(symbols, &logic), Flow::new(&mut logic));
        let lines: rustc_hash::FxHashSet<_> =
            machine.circuit.gates.iter().filter_map(|gate| gate.line).collect();
        let units = lines.into_iter().map(|line| scopes::unit_of(symbols, line)).collect();
        let mut terms = Terms::new(symbols, &mut logic.model, &units, &is_near);
        terms.add_code(symbols, &logic, &scopes, &flow);
        let (found, constants, feeds) = Default::default();
        let finder = Finder {
            symbols,
            logic: &logic,
            scopes: &scopes,
            terms: &mut terms,
            tallies: &tallies,
            found,
            feeds,
            constants,
        };
        let (sites, found) = finder.find().into_iter().unzip();
        let study = Study { logic, flow, terms, sites };
        Ranking {
            design,
            study,
            found,
            first,
            tallies,
            findings: RefCell::default(),
            dump: RefCell::default(),
        }
    }

    pub async fn run(&self, machine: &Machine, meter: &Meter) {
        if self.found.is_empty() {
            return;
        }
        let (start, logic) = (self.start(machine), &self.study.logic);
        let mut model = logic.model.clone();
        let watch = logic.close(&mut model, &logic.values);
        let resets = self.design.symbols.resets();
        let ports =
            resets.iter().filter_map(|it| self.design.symbols.signals.get(&it.name)).map(|it| it.node);
        let steady: Vec<_> = ports.chain(resets.iter().filter_map(|it| it.again)).collect();
        let steady: Vec<_> =
            (0..model.inputs().len()).filter(|&it| steady.contains(&model.inputs()[it])).collect();
        let opening =
            self.design.symbols.reset().map_or(0, |it| it.cycles as usize).saturating_sub(self.first);
        let inputs = &machine.trace.inputs[self.first..];
        let runs = Runs::around((&model, &watch, start.clone()), &[inputs], (opening, &steady), meter).await;
        *self.dump.borrow_mut() += &format!(
            "runs {} failing {} cycles {} gates {} sites {} spent {}\n",
            runs.count(),
            runs.failing_count(),
            runs.cycles(),
            logic.circuit.gates.len(),
            self.found.len(),
            meter.spent() / 1000000
        );
        let funnel = Funnel { study: &self.study, runs: &runs, start: &start, meter };
        let changes = self.changes(false, &funnel).await;
        *self.dump.borrow_mut() += &format!("changes {} spent {}\n", changes.len(), meter.spent() / 1000000);
        let mut trials = funnel
            .sift(changes, (WORK.saturating_sub(meter.spent()), inputs.len()), |trials| {
                *self.dump.borrow_mut() +=
                    &format!("round {} spent {}\n", trials.len(), meter.spent() / 1000000);
                self.note(trials)
            })
            .await;
        // The checker is a suspect only where nothing in the design explains most failures.
        let explains = |it: &Trial| {
            4 * (it.score.still_failing + it.score.put_off) < 3 * it.score.failing
        };
        if !trials.iter().take(LISTED).any(explains) {
            trials.extend(
                funnel.sift(self.changes(true, &funnel).await, (CHECKER_WORK, inputs.len()), |_| ()).await,
            );
            trials
                .sort_by(|a, b| b.runs().min(16).cmp(&a.runs().min(16)).then(a.cost().total_cmp(&b.cost())));
        }
        let mut per = std::collections::BTreeMap::new();
 for it in trials.iter().filter(|it| { let n = per.entry(it.change.line).or_insert(0); *n += 1; *n <= 5 }).take(400) {
            let (c, s) = (&it.change, &it.score);
            *self.dump.borrow_mut() += &format!(
                "T {}:{} {:?} {:.1} {:.1} {} {} {} {} {} {} {:.3} {:.3} {:.2} {:.3} {:.3} {:.2} {} {} {:.1} {:.1} {} {:.1} {}\n",
                c.line.file.rsplit('/').next().unwrap(),
                c.line.number,
                c.mistake,
                c.cost,
                c.hope,
                s.failing,
                s.still_failing,
                s.put_off,
                s.passing,
                s.broken,
                s.disturbed,
                s.same_until_failure,
                s.same_when_passing,
                s.illegal,
                s.early_loss,
                s.loss,
                s.gain,
                s.frozen,
                s.woken,
                c.rarity.0,
                c.rarity.1, s.untested, self.study.sites[c.site].delay,
                self.brief(c)
            );
        }
        self.note(&trials);
        let findings = self.findings.borrow().clone();
        let changes: Vec<_> = findings.iter().map(|it| &it.trial.change).collect();
        let moments = funnel.moments(&changes, inputs.len()).await;
        for (finding, (cycle, gate)) in self.findings.borrow_mut().iter_mut().zip(moments) {
            finding.cycle = self.first + cycle;
            finding.gate = if gate < self.tallies.len() { gate } else { finding.gate };
        }
        *self.dump.borrow_mut() += &format!("end spent {}\n", meter.spent() / 1000000);
    }

    fn brief(&self, c: &Change) -> String {
        let t = |t: usize| {
            let it = &self.study.terms[t];
            format!("{}@{}", it.name, it.line.number)
        };
        let a = match c.action {
            change::Action::Take(x) => t(x),
            change::Action::Binary { op, is_swapped, is_negated } => {
                format!("{op:?}{}{}", is_swapped as u8, is_negated as u8)
            }
            ref a => format!("{a:?}").replace(' ', ""),
        };
        format!(
            "{a}{}",
            c.guard.map_or(String::new(), |(x, w)| format!("?{}{}", if w { "" } else { "!" }, t(x)))
        )
    }

    /// The state in the first cycle that is varied.
    fn start(&self, machine: &Machine) -> Vec<Value> {
        let mut start = Interpreter::new(&self.design.model, &machine.trace.initial).state();
        let frame = machine.frame(self.first);
        machine.circuit.registers.iter().for_each(|it| start[it.state] = machine.value(&frame, it.gate));
        extended(&start, &self.study.logic.model)
    }

    async fn changes(&self, is_in_checker: bool, funnel: &Funnel<'_>) -> Vec<Change> {
        let mut catalogue = Catalogue::default();
        for (number, found) in self.found.iter().enumerate().filter(|it| it.1.is_in_checker == is_in_checker)
        {
            catalogue.list(&self.study, number, found);
        }
        spectrum::screen(&self.study, catalogue.openings, (funnel.runs, funnel.start), funnel.meter).await
    }

    /// Keeps the first trial of each of the first lines.
    fn note(&self, trials: &[Trial]) {
        let mut findings: Vec<Finding> = Vec::new();
        for trial in trials {
            if findings.len() < LISTED && findings.iter().all(|it| it.trial.change.line != trial.change.line)
            {
                let gate = self.study.sites[trial.change.site].uses[0].gate;
                findings.push(Finding {
                    trial: trial.clone(),
                    cycle: self.tallies[gate].last as usize,
                    gate,
                });
            }
        }
        *self.findings.borrow_mut() = findings;
    }
}

//! Whether a patched design still works, or has only been switched off.

use cairn_contrast::Cycle;
use cairn_model::Trace;
use cairn_replicas::bits::{ALL, Bits, NONE, count, has};

use super::{Rig, Suite};
use crate::lab::Budget;

/// What happens in so many runs is no matter of chance.
const OFTEN: u32 = 16;
/// The outputs must keep this part of their changes, in the geometric mean.
const LEAST_MOVEMENT: f64 = 0.25;

/// What a design does in the runs of the first panel.
#[derive(Default)]
pub struct Activity {
    /// For each check, the runs that reach its goal.
    reached: Vec<Bits>,
    /// For each output, the runs in which it changes, and how often it does in all.
    moved: Vec<(Bits, u64)>,
}

/// What a patched design no longer does.
pub enum Loss {
    /// It is switched off, as the text says.
    Plain(String),
    /// The checks whose goals only a few runs had reached, and none does now.
    Rare(Vec<usize>),
}

impl Suite {
    /// Watches a design. What the faulty one does after it has failed does not count.
    pub(super) fn observe(&self, budget: &Budget, rig: &Rig, is_faulty: bool) -> Option<Activity> {
        let (panel, checks, opening) =
            (&self.panels[0], self.original.design.model.bads.len(), self.opening());
        let mut bench = rig.bench(panel, &[]);
        let goals =
            Vec::from_iter(rig.watch.moving[..checks].iter().map(|&it| bench.replicas().wires(it)[0]));
        let outputs = rig.watch.outputs.iter().map(|&it| bench.replicas().wires(it));
        let mut outputs =
            Vec::from_iter(outputs.map(|wires| Vec::from_iter(wires.iter().map(|&wire| (wire, NONE)))));
        let mut activity = Activity { reached: vec![NONE; checks], moved: vec![(NONE, 0); outputs.len()] };
        let note = |cycle: Cycle| {
            let runs = cycle.legal & if is_faulty { panel.runs.undecided(cycle.number) } else { ALL };
            for (reached, &goal) in
                activity.reached.iter_mut().zip(&goals).filter(|_| cycle.number >= opening)
            {
                *reached |= cycle.replicas.bit(goal) & runs;
            }
            for ((moved, changes), wires) in activity.moved.iter_mut().zip(&mut outputs) {
                let differs = |(wire, before): &mut (_, Bits)| {
                    std::mem::replace(before, cycle.replicas.bit(*wire)) ^ *before
                };
                let changed = wires.iter_mut().map(differs).fold(NONE, |any, it| any | it)
                    & if cycle.number > opening { runs } else { NONE };
                (*moved, *changes) = (*moved | changed, *changes + u64::from(count(changed)));
            }
            Some(goals.len() + 8 * outputs.len())
        };
        budget.simulate(bench.observe(&budget.meter, note))?;
        Some(activity)
    }

    /// The covers that no run of the faulty design has reached.
    pub fn unreached_covers(&self) -> Vec<usize> {
        let checks = &self.original.design.symbols.assertions;
        (0..checks.len()).filter(|&it| checks[it].is_cover && self.activity.reached[it] == NONE).collect()
    }

    /// Compares a patched design with the faulty one. `hunted` are more checks whose goals it must reach.
    pub fn loss(&self, budget: &Budget, rig: &Rig, hunted: &[usize]) -> Option<Loss> {
        let (old, new, checks) =
            (&self.activity, self.observe(budget, rig, false)?, &self.original.design.symbols.assertions);
        let was_reached = |it: usize| old.reached[it] != NONE || hunted.contains(&it);
        let lost = Vec::from_iter((0..checks.len()).filter(|&it| was_reached(it) && new.reached[it] == NONE));
        let outputs = || old.moved.iter().zip(&new.moved);
        let frozen = outputs()
            .position(|(old, new)| count(old.0 & !self.panels[0].runs.failing()) >= OFTEN && new.1 == 0);
        let ratios = Vec::from_iter(
            outputs()
                .filter(|it| it.0.0 & !self.panels[0].runs.failing() != NONE)
                .map(|(old, new)| ((new.1 + 1) as f64 / (old.1 + 1) as f64).ln().min(0.0)),
        );
        Some(if let Some(&check) = lost.iter().find(|&&it| count(old.reached[it]) >= OFTEN) {
            Loss::Plain(self.unreached(check))
        } else if let Some(output) = frozen {
            Loss::Plain(format!("the output {} no longer changes", self.aim.outputs[output]))
        } else if ratios.iter().sum::<f64>() < LEAST_MOVEMENT.ln() * ratios.len() as f64 {
            Loss::Plain("the outputs hardly change any more".into())
        } else {
            Loss::Rare(lost)
        })
    }

    pub fn unreached(&self, check: usize) -> String {
        let check = &self.original.design.symbols.assertions[check];
        format!(
            "the {} {} is no longer reached",
            if check.is_cover { "cover" } else { "antecedent of" },
            check.name
        )
    }

    /// The first counterexample as the bench plays it on a patched design: an input that breaks an assumption keeps
    /// its last value or gets another, and a cycle that cannot be mended is left out.
    pub fn mended(&self, budget: &Budget, rig: &Rig, trace: &Trace) -> Option<Trace> {
        let mut inputs = Vec::new();
        let note = |cycle: Cycle| {
            let mut row = trace.inputs.get(cycle.number)?.clone();
            for input in &cycle.replicas.netlist.inputs {
                row[input.index] = input.value(&row[input.index], |place| has(cycle.row[place], 0));
            }
            inputs.extend(has(cycle.legal, 0).then_some(row));
            Some(cycle.row.len())
        };
        budget.simulate(rig.bench(&self.panels[0], &[]).observe(&budget.meter, note))?;
        Some(Trace { initial: trace.initial.clone(), inputs })
    }
}

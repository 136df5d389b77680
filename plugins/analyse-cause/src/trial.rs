//! Runs the trace again with one line's effect changed.

use cairn_sdk::model::Bv;

use crate::machine::{Frame, Machine};
use crate::site::{Action, Site};

/// The most cycles in which a change may show and still be a fix, whatever it averts.
const MOST_DISTURBED: u32 = 512;
/// The extra cycles for a run that no longer fails, in case the failure is only put off.
const OVERTIME: usize = 32;

/// The run as it was.
pub struct Original {
    /// The gates by which a change shows, and their digest in each cycle.
    pub outputs: Vec<usize>,
    pub digests: Vec<u64>,
    /// The value in the last cycle of a subject that is a signal. A check has none.
    pub value: Option<Bv>,
}

#[derive(Clone, Copy)]
pub struct Change {
    pub family: usize,
    pub site: Site,
    pub case: usize,
    pub action: Action,
    /// The cycle from which the change acts, or in which alone it does, wherever a gate of the family has that case.
    pub from: usize,
    pub is_single: bool,
}

#[derive(Clone, PartialEq)]
pub enum Outcome {
    /// The check is not reached.
    Averted,
    /// The signal has this other value.
    Differs(Bv),
    /// The stimulus breaks the assumption with this index first.
    Illegal {
        assumption: usize,
        cycle: usize,
    },
    /// The check is reached so many cycles later, if the last inputs stay as they are.
    Delayed(usize),
    Useless,
}

pub struct Trial {
    pub change: Change,
    /// The number of cycles in which the change acted, and in which an output differed.
    pub acted: u32,
    pub disturbed: u32,
    cycle: usize,
    state: Frame,
    frame: Frame,
}

impl Trial {
    pub fn new(machine: &Machine, change: Change) -> Trial {
        let stretch = change.from / machine.stretch;
        let (state, frame) = (machine.kept[stretch].clone(), machine.blank.clone());
        Trial { change, acted: 0, disturbed: 0, cycle: stretch * machine.stretch, state, frame }
    }

    /// Runs one cycle.
    pub fn step(&mut self, machine: &Machine, original: &Original, gates: &[usize]) -> Option<Outcome> {
        let (Change { site, case, action, from, is_single, .. }, cycle) = (self.change, self.cycle);
        let is_spent = is_single && cycle > from;
        let kept = machine.kept.get(cycle / machine.stretch).filter(|_| cycle % machine.stretch == 0);
        if is_spent && cycle < machine.cycles() && kept == Some(&self.state) {
            return Some(Outcome::Useless);
        }
        let mut has_acted = false;
        machine.step_with(&mut self.frame, &mut self.state, cycle, gates, |frame, gate| {
            if cycle >= from && !is_spent && site.case(&machine.circuit, frame, gate) == case {
                machine.set(frame, gate, site.changed(machine, frame, gate, action));
                has_acted = true;
            }
        });
        self.acted += u32::from(has_acted && cycle < machine.cycles());
        self.cycle += 1;
        let digest = machine.digest(&self.frame, &original.outputs);
        self.disturbed += u32::from(original.digests.get(cycle).is_some_and(|&known| known != digest));
        let broken = machine.circuit.assumptions.iter().position(|&holds| self.frame.words[holds] == 0);
        let (value, over) =
            (machine.bv(&self.frame, machine.circuit.subject), self.cycle.checked_sub(machine.cycles()));
        Some(match (broken, &original.value, over) {
            (Some(assumption), _, None | Some(0)) => Outcome::Illegal { assumption, cycle },
            _ if !is_single && self.disturbed > MOST_DISTURBED => Outcome::Useless,
            (_, Some(known), Some(_)) if *known == value => Outcome::Useless,
            (_, Some(_), Some(_)) => Outcome::Differs(value),
            (None, None, None | Some(0)) if !value.is_zero() => Outcome::Useless,
            (None, None, Some(over)) if !value.is_zero() => Outcome::Delayed(over),
            (Some(_), ..) | (.., Some(OVERTIME)) => Outcome::Averted,
            _ => return None,
        })
    }
}

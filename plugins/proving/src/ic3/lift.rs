//! Widens the state in a solution to a cube of states from which the same inputs lead to the same end.

use cairn_model::{Model, Sort, cone};
use rustc_hash::FxHashMap;

use crate::Pace;
use crate::sat::{Lit, Solver};
use crate::solution::Solution;
use crate::system::{Cube, Fact, System};

const UNSEEN: u32 = u32::MAX;
const NO_FEATURE: u32 = u32::MAX;

pub struct Lift<'s> {
    system: &'s System,
    pace: &'s Pace,
    /// For each variable, the stored feature that it is.
    stored: Vec<u32>,
    /// For each variable, about how many stored features it takes to force its value.
    costs: Vec<u32>,
    cone: Vec<u32>,
    is_needed: Vec<bool>,
    /// For each stored feature, its register's number, and for each register the computed features that read it.
    registers: Vec<usize>,
    readers: Vec<Vec<usize>>,
    /// The computed features that read a memory which has no features.
    of_memories: Vec<usize>,
    solution: Solution,
}

impl<'s> Lift<'s> {
    pub fn new(system: &'s System, model: &Model, pace: &'s Pace) -> Lift<'s> {
        let (count, mut numbers) = (system.logic.len(), FxHashMap::default());
        let (mut stored, mut registers) = (vec![NO_FEATURE; count], Vec::new());
        let (mut readers, mut of_memories) = (Vec::new(), Vec::new());
        let mut read = (None, Vec::new());
        for (number, feature) in system.features.iter().enumerate() {
            if read.0 != Some(feature.node) {
                let under = cone::combinational(model, [feature.node]).into_iter();
                read = (Some(feature.node), under.filter(|&it| model.as_state(it).is_some()).collect());
            }
            if feature.is_stored {
                stored[system.now(Fact::of(number)).variable()] = number as u32;
                let fresh = numbers.len();
                registers.push(*numbers.entry(read.1[0]).or_insert(fresh));
                readers.resize(numbers.len(), Vec::new());
                continue;
            }
            for state in &read.1 {
                match (numbers.get(state), model.sort(*state)) {
                    (Some(&register), _) => readers[register].push(number),
                    (None, Sort::Array { .. }) => of_memories.push(number),
                    (None, Sort::Bv(_)) => {}
                }
            }
        }
        let (costs, is_needed, solution) =
            (vec![UNSEEN; count], vec![false; count], Solution::new(&system.logic));
        Lift {
            system,
            pace,
            stored,
            costs,
            cone: Vec::new(),
            is_needed,
            registers,
            readers,
            of_memories,
            solution,
        }
    }

    /// The bits that force `ends` and the constraints, and the values of the terms that read their registers.
    pub fn cube(&mut self, solver: &Solver, ends: &[Lit]) -> Cube {
        let mut cube = self.bits(solver, ends);
        let mut registers = Vec::from_iter(cube.iter().map(|fact| self.registers[fact.variable()]));
        registers.sort_unstable();
        registers.dedup();
        for &number in registers.iter().flat_map(|&it| &self.readers[it]).chain(&self.of_memories) {
            let fact = Fact::of(number);
            cube.push(fact.is(self.solution.value(&self.system.logic, solver, self.system.now(fact))));
        }
        self.pace.charge(self.solution.clear());
        cube.sort_unstable();
        cube.dedup();
        cube
    }

    /// Each variable's value is forced by a clause of its definition. This follows the cheapest such clauses down.
    fn bits(&mut self, solver: &Solver, ends: &[Lit]) -> Cube {
        let (logic, roots) = (&self.system.logic, ends.iter().chain(&self.system.constraints).copied());
        let forcing = |variable| {
            let is_false = |lit: &Lit| solver.value(*lit) == Some(false);
            logic.definition(variable).map(|(_, rest)| rest).filter(move |rest| rest.iter().all(is_false))
        };
        let costs = &mut self.costs;
        logic.visit(roots.clone(), &mut self.cone, |it| std::mem::replace(&mut costs[it], 0) == UNSEEN);
        for variable in self.cone.iter().map(|&it| it as usize) {
            let sum = |rest: &[Lit]| rest.iter().map(|it| costs[it.variable()]).sum::<u32>().min(1 << 20);
            costs[variable] =
                forcing(variable).map(sum).min().unwrap_or((self.stored[variable] != NO_FEATURE).into());
        }
        roots.for_each(|root| self.is_needed[root.variable()] = true);
        let mut cube = Vec::new();
        for variable in self.cone.iter().rev().map(|&it| it as usize) {
            if !self.is_needed[variable] || costs[variable] == 0 {
                continue;
            } else if self.stored[variable] != NO_FEATURE {
                let fact = Fact::of(self.stored[variable] as usize);
                cube.push(fact.is(solver.value(self.system.now(fact)) == Some(true)));
                continue;
            }
            let more = |it: &Lit| if self.is_needed[it.variable()] { 0 } else { costs[it.variable()] };
            let cheapest = forcing(variable).min_by_key(|rest| rest.iter().map(more).sum::<u32>());
            cheapest.into_iter().flatten().for_each(|lit| self.is_needed[lit.variable()] = true);
        }
        self.pace.charge(10 * self.cone.len());
        self.cone
            .drain(..)
            .for_each(|it| (costs[it as usize], self.is_needed[it as usize]) = (UNSEEN, false));
        cube
    }
}

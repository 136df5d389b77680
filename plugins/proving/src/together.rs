//! Which of some lemmas are inductive together (Houdini: Flanagan and Leino, FME 2001), and which a proof needs.

use crate::Pace;
use crate::sat::{Lit, Solver};
use crate::solution::Solution;
use crate::system::{Cube, System};

const FEW_CONFLICTS: u64 = 50;

/// Lemmas, each of which says that no run enters its cube.
pub struct Together<'s> {
    system: &'s System,
    pace: &'s Pace,
    cubes: &'s [Cube],
    /// It has a switch for each lemma.
    solver: Solver,
}

impl<'s> Together<'s> {
    pub fn new(system: &'s System, cubes: &'s [Cube], pace: &'s Pace) -> Together<'s> {
        let mut solver = system.solver(cubes.len(), pace);
        for (number, cube) in cubes.iter().enumerate() {
            solver.require(&[system.outside(cube), vec![!solver.spare(number)]].concat());
        }
        Together { system, pace, cubes, solver }
    }

    /// The largest set that holds in the initial states and is kept by every transition. A lemma is given up if that
    /// takes over `conflicts` to show, or if it has been too hard before and so many ticks have passed.
    pub async fn inductive(mut self, (conflicts, ticks): (u64, u64)) -> Vec<Cube> {
        let (system, cubes, until) = (self.system, self.cubes, self.pace.spent() + ticks);
        let (mut start, mut alive) = (system.solver(0, self.pace), Vec::new());
        system.start(&mut start);
        for (number, cube) in cubes.iter().enumerate() {
            let inside = Vec::from_iter(cube.iter().map(|&fact| system.now(fact)));
            if cube.iter().any(|&fact| system.excludes_start(fact))
                || start.solve(&inside, None, conflicts).await == Some(false)
            {
                alive.push(number);
            }
        }
        // What each lemma has been shown to rest on. Easy questions come first, since their answers spare hard ones.
        let mut premises: Vec<Option<Vec<usize>>> = vec![None; cubes.len()];
        // The limit within which each was found too hard. It is no easier once others have gone.
        let mut too_hard = vec![0; cubes.len()];
        let (mut solution, mut limit) = (Solution::new(&system.logic), conflicts.min(FEW_CONFLICTS));
        loop {
            let (before, mut is_settled) = (alive.len(), true);
            for number in alive.clone() {
                let is_alive = |it: &usize| alive.binary_search(it).is_ok();
                if !is_alive(&number) || premises[number].as_ref().is_some_and(|all| all.iter().all(is_alive))
                {
                    continue;
                } else if too_hard[number] > 0 && premises[number].is_none() && self.pace.spent() > until {
                    alive.retain(|&it| it != number);
                    continue;
                } else if too_hard[number] == limit {
                    is_settled = false;
                    continue;
                }
                premises[number] = None;
                match self.ask(&alive, &self.entering(number), limit).await {
                    Some(false) => premises[number] = Some(self.needed(&alive)),
                    Some(true) => {
                        let mut holds = |fact| solution.value(&system.logic, &self.solver, system.next(fact));
                        alive.retain(|&it| !cubes[it].iter().all(|&fact| holds(fact)));
                        self.pace.spend(solution.clear()).await;
                    }
                    None if limit == conflicts => alive.retain(|&it| it != number),
                    None => (too_hard[number], is_settled) = (limit, false),
                }
            }
            if alive.len() == before && is_settled {
                return self.strongest(alive).await;
            } else if alive.len() == before {
                limit = conflicts.min(8 * limit);
            }
        }
    }

    /// The cubes of these lemmas, but for those that plainly follow from shorter or earlier ones.
    async fn strongest(mut self, mut lemmas: Vec<usize>) -> Vec<Cube> {
        let mut kept = Vec::new();
        lemmas.sort_by_key(|&number| self.cubes[number].len());
        for number in lemmas {
            let inside = Vec::from_iter(self.cubes[number].iter().map(|&fact| self.system.now(fact)));
            if self.ask(&kept, &inside, FEW_CONFLICTS).await != Some(false) {
                kept.push(number);
            }
        }
        kept.into_iter().map(|number| self.cubes[number].clone()).collect()
    }

    /// Those that keep runs from the goal or are wanted, with all that they rest on. The lemmas must be inductive together, and do that.
    pub async fn needed_for_goal(mut self, is_wanted: impl Fn(&Cube) -> bool) -> Vec<Cube> {
        let (mut kept, mut others): (Vec<_>, Vec<_>) =
            (0..self.cubes.len()).partition(|&it| is_wanted(&self.cubes[it]));
        let mut question = vec![self.system.goal];
        for asked in 0.. {
            // A refutation rests on the first assumptions that will do.
            let order = [&kept[..], &others].concat();
            let answer = self.ask(&order, &question, u64::MAX).await;
            assert_eq!(answer, Some(false), "the lemmas are a proof");
            kept.extend(others.extract_if(.., |&mut it| self.solver.needs(self.solver.spare(it))));
            let Some(&number) = kept.get(asked) else { break };
            question = self.entering(number);
        }
        kept.sort();
        kept.into_iter().map(|number| self.cubes[number].clone()).collect()
    }

    fn entering(&self, number: usize) -> Vec<Lit> {
        self.system.entering(self.cubes[number].iter().copied())
    }

    async fn ask(&mut self, lemmas: &[usize], question: &[Lit], conflicts: u64) -> Option<bool> {
        let switches = lemmas.iter().map(|&number| self.solver.spare(number));
        let assumptions = Vec::from_iter(question.iter().copied().chain(switches));
        self.solver.solve(&assumptions, None, conflicts).await
    }

    fn needed(&self, lemmas: &[usize]) -> Vec<usize> {
        lemmas.iter().copied().filter(|&number| self.solver.needs(self.solver.spare(number))).collect()
    }
}

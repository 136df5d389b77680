//! The two searches, each from a goal to a trace or an invariant.

use std::cell::Cell;
use std::rc::Rc;

use cairn_model::blast::{Answer, Solver, Start, Unrolling};
use cairn_model::{Model, NodeId, Trace, cone};

use crate::guess::Guesses;
use crate::ic3::{Finding, Ic3};
use crate::sample::{Sampler, Table, is_light};
use crate::system::{Cube, Feature, Registers, System};
use crate::together::Together;
use crate::{Pace, regroup};

/// The bits of the largest memory whose words are features from the start, and of the largest that ever has them.
const SMALL_MEMORY: u64 = 256;
const LARGEST_MEMORY: u64 = 1 << 16;
/// The ticks of the first simulation, and of the longest.
const FIRST_SAMPLING: u64 = 1 << 23;
const LONGEST_SAMPLING: u64 = 1 << 30;
/// A round of guesses has so many times the ticks of its simulation for each of its other stages. The next has so many times as much.
const STAGE_FACTOR: u64 = 8;
const GROWTH: u64 = 4;
/// A guess is given up after a conflict for so many ticks of its round's simulation.
const TICKS_PER_CONFLICT: u64 = 1 << 11;
const MOST_GIVEN: usize = 256;
/// A proof with more lemmas than this is not searched for those that it can do without.
const MOST_WEEDED: usize = 4000;
/// The conflicts of one call of the outside solver, and the ticks that it counts for.
const CALL: (u32, usize) = (300, 300_000);

#[derive(Clone)]
pub struct Prover<'m> {
    pub model: &'m Model,
    pub goal: NodeId,
    /// A one-bit node that is 1 in the first cycles, in which the state means nothing yet.
    pub reset: Option<NodeId>,
    /// One-bit nodes that somebody believes to be 1 in every cycle.
    pub guesses: Vec<NodeId>,
    /// The cycles of the legal run that should come with a proof.
    pub lifetime: u32,
    pub seed: u64,
    /// Makes a solver for long queries.
    pub solver: fn() -> Solver,
    /// Gets the number of cycles in which no run reaches the goal.
    pub depth: Rc<Cell<u32>>,
}

pub enum Ending {
    Reached(Trace),
    /// `model` has more logic than the prover's, and `helpers` are one-bit nodes of it that are inductive together and
    /// keep runs from the goal. `live_run` is a legal run of the lifetime, if random inputs give one.
    Proved {
        model: Box<Model>,
        helpers: Vec<NodeId>,
        live_run: Option<Trace>,
    },
    /// The search would take too much memory, or the proof would have to speak of a memory that is too large.
    TooLarge,
}

impl Prover<'_> {
    /// IC3 on the bits of the registers. A large memory gives any word, until a run to the goal turns out to rely on that.
    /// It heeds no samples: where lemmas have only bits to speak of, that makes them worse.
    pub async fn by_bits(self, pace: Pace) -> Ending {
        let (pace, mut kept) = (&pace, SMALL_MEMORY);
        while kept <= LARGEST_MEMORY {
            let mut model = self.model.clone();
            let registers = Registers::of(&mut model, self.goal, &[], kept);
            let system = System::new(&model, self.goal, &registers, &[], pace).await;
            let finding =
                Ic3::new(&model, &system, &Table::empty(&system), &[], &[], pace).run(&self.depth).await;
            match self.conclude(model, &system, finding, Vec::new(), pace).await {
                Some(ending) => return ending,
                None => kept = registers.left_out.unwrap_or(u64::MAX),
            }
        }
        Ending::TooLarge
    }

    /// Rounds of growing length. Each guesses conditions from sampled states, keeps the simple lemmas about them that
    /// are inductive, and has IC3 look for the rest.
    pub async fn by_words(self, pace: Pace) -> Ending {
        let (pace, mut ticks) = (&pace, FIRST_SAMPLING);
        let mut sampler = Sampler::new(self.model, self.goal, !self.seed, pace).await;
        let reads_inputs = cone::reads_inputs(self.model);
        let given = Vec::from_iter(
            self.guesses
                .iter()
                .copied()
                .filter(|&it| !reads_inputs[it.index()])
                .take(MOST_GIVEN)
                .filter(|&it| is_light(self.model, it)),
        );
        loop {
            if let Err(trace) = sampler.simulate(ticks.min(LONGEST_SAMPLING), pace).await {
                return Ending::Reached(trace);
            }
            let (mut model, mut samples) = (self.model.clone(), sampler.samples());
            let reset = self.opening(&mut model, &reads_inputs);
            let roots = Vec::from_iter(given.iter().copied().chain(reset));
            let registers = Registers::of(&mut model, self.goal, &roots, SMALL_MEMORY);
            let never = model.boolean(false);
            let running = samples.without(&model, reset.unwrap_or(never), pace);
            let guesses =
                Guesses::new(&mut model, (self.goal, &given), &registers.words, running, pace).await;
            let terms = Vec::from_iter(guesses.nodes().chain(reset));
            let regrouped = regroup::terms(&mut model, &terms, self.model.node_count());
            let system = System::new(&model, self.goal, &registers, &regrouped, pace).await;
            let table = Table::new(&model, &system, &mut samples, pace).await;
            let effort = (ticks / TICKS_PER_CONFLICT, STAGE_FACTOR * ticks);
            let lemmas = guesses.lemmas((&system, &table), reset, None, pace);
            let invariants = Together::new(&system, &lemmas, pace).inductive(effort).await;
            let lemmas = guesses.lemmas((&system, &table), reset, Some(&invariants), pace);
            let invariants = Together::new(&system, &lemmas, pace).inductive(effort).await;
            let mut ic3 = Ic3::new(&model, &system, &table, &invariants, &guesses.wide, pace);
            let finding = pace.within(STAGE_FACTOR * ticks, ic3.run(&self.depth)).await;
            if let Some(finding) = finding
                && let Some(ending) = self.conclude(model, &system, finding, invariants, pace).await
            {
                return ending;
            }
            ticks = (ticks * GROWTH).min(u64::MAX >> 8);
        }
    }

    /// The reset, or else a register that tells the first cycle from all others.
    fn opening(&self, model: &mut Model, reads_inputs: &[bool]) -> Option<NodeId> {
        let bit = |node| self.model.as_const(node).filter(|it| it.width() == 1).map(|it| it.bit(0));
        let flag = self.model.states().iter().find_map(|state| {
            let first = bit(state.init?).filter(|_| !self.model.sort(state.node).is_array())?;
            (bit(state.next)? != first).then_some((state.node, first))
        });
        let reset = self.reset.filter(|&it| !reads_inputs[it.index()] && model.as_const(it).is_none());
        reset.or(flag.map(|(node, first)| if first { node } else { model.not(node) }))
    }

    async fn conclude(
        &self,
        mut model: Model,
        system: &System,
        finding: Finding,
        mut lemmas: Vec<Cube>,
        pace: &Pace,
    ) -> Option<Ending> {
        match finding {
            Finding::Path(cubes) => {
                return self.follow(&model, system, &cubes, pace).await.map(Ending::Reached);
            }
            Finding::TooLarge => return Some(Ending::TooLarge),
            Finding::Proof(found) => lemmas.extend(found),
        }
        lemmas.sort_by_key(Vec::len);
        if lemmas.len() <= MOST_WEEDED {
            let is_given = |cube: &Cube| {
                cube.len() == 1 && self.guesses.contains(&system.features[cube[0].variable()].node)
            };
            lemmas = Together::new(system, &lemmas, pace).needed_for_goal(is_given).await;
        }
        let live_run = Sampler::new(self.model, self.goal, self.seed, pace)
            .await
            .live_run(self.lifetime as usize, pace)
            .await;
        let helpers = lemmas.iter().map(|cube| system.helper(&mut model, cube)).collect();
        Some(Ending::Proved { model: Box::new(model), helpers, live_run })
    }

    /// A run through these cubes to the goal, if there is one with the memories as they are.
    async fn follow(&self, model: &Model, system: &System, cubes: &[Cube], pace: &Pace) -> Option<Trace> {
        let (mut unrolling, mut solver) = (Unrolling::new(model, Start::Initial, 0), (self.solver)());
        for (cycle, cube) in cubes.iter().enumerate() {
            let (before, mut wanted) = (unrolling.size(), vec![unrolling.legal(cycle)]);
            for fact in cube {
                let Feature { node, bit, is_stored, .. } = system.features[fact.variable()];
                wanted.extend(
                    is_stored.then(|| unrolling.word(cycle, node)[bit as usize].is(!fact.is_negated())),
                );
            }
            wanted.into_iter().for_each(|wire| unrolling.circuit.require(wire));
            pace.spend(20 * (unrolling.size() - before)).await;
        }
        let goal = unrolling.bit(cubes.len() - 1, self.goal);
        loop {
            match solver.solve(&unrolling.circuit, &[goal], CALL.0) {
                Answer::Sat(found) => return Some(unrolling.trace(&found, cubes.len())),
                Answer::Unsat => return None,
                Answer::Open => pace.spend(CALL.1).await,
            }
        }
    }
}

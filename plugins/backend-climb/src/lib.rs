//! Short SAT searches that climb along a measure.
//!
//! A *rung* is a few cycles that lower the measure. The solver finds one, and simulation repeats it
//! for as long as it works. Where no rung is found, the climb lets time pass; failing that, it asks
//! what is missing and climbs to that first.

mod aim;
mod walk;

use cairn_sdk::backend::{Answer, Claim, Job, Progress, Strategy, Turn};
use cairn_sdk::model::Trace;
use cairn_sdk::model::blast::Lit;
use cairn_sdk::{Backend, solver};
use cairn_search::gap::{self, Gap, GapSearch, Goal, Question};
use cairn_search::probe::{Found, Probe};
use cairn_search::shape::Shape;

use aim::{Aim, Height};
use walk::{Mark, Walk};

const LONGEST_RUNG: usize = 20;
/// The most cycles spent repeating one input in the hope that a timer runs out.
const LONGEST_WAIT: usize = 1 << 15;
/// The most aims that wait on each other, the goal included.
const DEEPEST: usize = 4;
/// The climb crosses the first leg of a gap with at most so many, and then asks again.
const LEGS: usize = 3;
/// Simulated cycles in one unit of work.
const CYCLES_PER_WORK: usize = 8;

pub struct Climb {
    job: Job,
    shape: std::rc::Rc<Shape>,
    walk: Walk,
    /// The goal first. Each later level serves the one before it.
    levels: Vec<Level>,
    doing: Doing,
    /// The run that got lowest on the level that serves the goal, kept when the climb turned back.
    furthest: Option<Trace>,
}

struct Level {
    aim: Aim,
    /// The lowest that it has been, or `None` before the first cycle.
    height: Option<Height>,
    /// The last rung, which may fit again.
    rung: Vec<u64>,
    /// Where this level got stuck, and the ways on from there that are still to be tried.
    stuck: Option<(Mark, GapSearch)>,
}

enum Doing {
    Pumping,
    Probing { probe: Box<Probe>, lower: Goal, cycle: usize },
    Asking,
}

cairn_sdk::backend!(Climb);

impl Level {
    fn new(aim: Aim, height: Option<Height>) -> Level {
        Level { aim, height, rung: Vec::new(), stuck: None }
    }
}

impl Backend for Climb {
    const STRATEGY: Strategy = Strategy::Climbing;

    fn start(job: Job) -> Climb {
        let shape = Shape::new(job.model, job.measure.iter().copied().chain([job.goal])).into();
        let mut levels = vec![Level::new(Aim::goal(job.model, job.goal), Some(vec![true.into()]))];
        if !job.measure.is_empty() {
            levels.push(Level::new(Aim::measure(job.model, &job.measure), None));
        }
        Climb { walk: Walk::new(&job), job, shape, levels, doing: Doing::Pumping, furthest: None }
    }

    fn step(&mut self, work: u32) -> Turn {
        let advanced = match self.doing {
            Doing::Pumping => self.pump(work as usize * CYCLES_PER_WORK),
            Doing::Probing { .. } => self.probe(work),
            Doing::Asking => self.ask(work),
        };
        match self.walk.arrived.take() {
            Some(trace) => Turn::Answer(Claim::Reached(trace).into()),
            None if self.levels.is_empty() => Turn::Answer(self.stop()),
            None => Turn::Progress(Progress { depth: 0, reach: self.walk.cycles() as u32, advanced }),
        }
    }

    fn stop(&mut self) -> Answer {
        let furthest =
            Some(self.walk.trace()).filter(|trace| trace.inputs.len() > 1).or(self.furthest.take());
        Answer { claim: Claim::Unknown, depth: 0, furthest: furthest.into_iter().collect() }
    }
}

impl Climb {
    fn top(&mut self) -> &mut Level {
        self.levels.last_mut().expect("the climb ends with its last level")
    }

    /// Records the height in the cycle last computed, if it is lower than before.
    fn descend(&mut self) -> bool {
        let level = self.levels.last_mut().expect("the climb ends with its last level");
        let height = level.aim.height(&self.walk.sim);
        let lower = level.height.as_ref().is_none_or(|before| height < *before);
        if lower {
            (level.height, level.stuck) = (Some(height), None);
        }
        lower
    }

    fn lower(&mut self) -> Goal {
        let level = self.top();
        level.height.as_ref().map_or(std::rc::Rc::new(|_, _| Lit::TRUE), |height| level.aim.below(height))
    }

    /// Repeats the last rung while it works, and then turns to the solver.
    fn pump(&mut self, cycles: usize) -> bool {
        let (rung, row, began) = (self.top().rung.clone(), self.walk.sim.row_length(), self.walk.cycles());
        while self.walk.arrived.is_none() && self.walk.cycles() < began + cycles {
            let mark = self.walk.mark();
            let idle = vec![0; row];
            if rung.is_empty()
                || !(self.walk.take(&rung)
                    && (self.walk.look(&rung[..row]) || self.walk.look(&idle))
                    && self.descend())
            {
                self.walk.back_to(&mark);
                if self.top().height.as_ref().is_some_and(|height| height.iter().all(|term| term.is_zero())) {
                    self.levels.pop();
                } else {
                    let probe =
                        Box::new(Probe::new(self.job.model, self.walk.start(), self.job.seed, solver()));
                    // The first cycle is left to reset, after which the measure starts to mean something.
                    let cycle = usize::from(self.top().height.is_none());
                    self.doing = Doing::Probing { probe, lower: self.lower(), cycle };
                }
                break;
            }
        }
        self.walk.cycles() > began
    }

    /// Looks for a rung one cycle longer than the last that was tried.
    fn probe(&mut self, conflicts: u32) -> bool {
        let Doing::Probing { probe, lower, cycle } = &mut self.doing else { unreachable!("not probing") };
        let wanted = lower(&mut probe.unrolling, *cycle);
        match probe.find(*cycle + 1, wanted, conflicts) {
            Found::Trace(trace) => {
                // The last cycle only shows the new height. The next rung chooses its inputs again.
                let mut rung = self.walk.adopt(&trace);
                let last = rung.split_off(rung.len() - self.walk.sim.row_length());
                let mark = self.walk.mark();
                if self.walk.take(&rung) && self.walk.look(&last) && self.descend() {
                    (self.top().rung, self.doing) = (rung, Doing::Pumping);
                    return true;
                }
                self.walk.back_to(&mark);
            }
            Found::Nothing if *cycle < LONGEST_RUNG => {
                *cycle += 1;
                return false;
            }
            Found::Nothing | Found::Open => {}
        }
        let waited = self.wait();
        self.doing = if waited { Doing::Pumping } else { Doing::Asking };
        waited
    }

    /// Repeats the last input, or none at all, in case time alone lowers the aim.
    fn wait(&mut self) -> bool {
        let mark = self.walk.mark();
        let mut rows = vec![vec![0; self.walk.sim.row_length()], self.walk.last(1)];
        rows.dedup();
        for row in rows.iter().filter(|_| self.walk.cycles() > 0).cloned().collect::<Vec<_>>() {
            let mut before = mark.state.clone();
            for _ in 0..LONGEST_WAIT {
                if !(self.walk.take(&row) && self.walk.look(&row)) {
                    break;
                } else if self.descend() {
                    return true;
                }
                let now = self.walk.sim.snapshot();
                if std::mem::replace(&mut before, now) == before {
                    break;
                }
            }
            self.walk.back_to(&mark);
        }
        false
    }

    /// Looks for a gap to cross from where this level got stuck, and gives the level up if there is none.
    fn ask(&mut self, conflicts: u32) -> bool {
        if self.top().stuck.is_none() {
            let question = Question {
                model: self.job.model,
                shape: self.shape.clone(),
                start: self.walk.start(),
                goal: self.lower(),
                pinned: self.levels.iter().flat_map(|level| level.aim.registers()).collect(),
                legs: LEGS,
                narrow: self.job.seed.is_multiple_of(2),
                seed: self.job.seed,
                solver,
            };
            self.top().stuck = Some((self.walk.mark(), GapSearch::new(question)));
        }
        let room = self.levels.len() < DEEPEST;
        let (mark, search) = self.top().stuck.as_mut().expect("just set");
        let (mark, step) = (mark.clone(), if room { search.step(conflicts) } else { gap::Step::Exhausted });
        if mark != self.walk.mark() {
            if self.levels.len() == 1 {
                self.furthest.get_or_insert_with(|| self.walk.trace());
            }
            self.walk.back_to(&mark);
        }
        match step {
            gap::Step::Working => {}
            gap::Step::Found(gap) => self.cross(&gap),
            gap::Step::Exhausted => {
                self.levels.pop();
                self.doing = Doing::Pumping;
            }
        }
        false
    }

    fn cross(&mut self, gap: &Gap) {
        let approach = self.walk.adopt(&gap.approach);
        if self.walk.take(&approach) {
            let aim = Aim::across(self.job.model, &gap.legs[0]);
            let height = aim.height(&self.walk.sim);
            let rung = self.walk.last(gap.legs[0].period.unwrap_or(1));
            self.levels.push(Level { rung, ..Level::new(aim, Some(height)) });
            self.doing = Doing::Pumping;
        }
    }
}

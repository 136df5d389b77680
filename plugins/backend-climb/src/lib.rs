//! Short SAT searches that climb along a measure.
//!
//! A *rung* is a few cycles that lower the measure. The solver finds one, and simulation repeats it
//! for as long as it works. Where no rung is found, the climb goes back a little or lets time
//! pass; failing that, it asks what is missing and climbs to that first.

mod aim;
mod duty;
mod rung;
mod walk;

use cairn_sdk::backend::{Answer, Claim, Job, Progress, Strategy, Turn};
use cairn_sdk::model::PackedTrace;
use cairn_sdk::model::blast::Lit;
use cairn_sdk::{Backend, SWITCH, Setting, is_on, solver};
use cairn_search::gap::{self, Gap, GapSearch, Goal, Question};

use cairn_search::shape::Shape;

use aim::{Aim, Height};
use rung::{RungSearch, RungStep};
use walk::{Mark, Walk};

/// The remedies that are tried in turn when no known rung fits.
const REMEDIES: [Remedy; 5] = [
    Remedy::Solve { back: 0, cycles: [0, 5] },
    Remedy::Solve { back: 4, cycles: [1, 8] },
    Remedy::Wait,
    Remedy::Solve { back: 0, cycles: [6, 20] },
    Remedy::Solve { back: 14, cycles: [10, 24] },
];
/// How many rungs a level remembers.
const RUNGS: usize = 4;
/// The most cycles spent repeating one input in the hope that a timer runs out.
const LONGEST_WAIT: usize = 1 << 15;
/// The most aims that wait on each other, the goal included.
const DEEPEST: usize = 4;
/// The most legs of a gap. The climb crosses the first, and then asks again.
const LEGS: usize = 3;
/// Simulated cycles in one unit of work.
const CYCLES_PER_WORK: usize = 8;
/// The climb coasts once its inputs have stayed the same for so many cycles, and for at most one in `COASTED_SHARE` of
/// those. So it cannot lap a counter that it has been counting.
const STEADY_CYCLES: usize = 1 << 12;
const COASTED_SHARE: usize = 4;
/// The simulator's operations in one unit of work while it coasts.
const COASTED_COST_PER_WORK: usize = 4000;

pub struct Climb {
    job: Job,
    shape: std::rc::Rc<Shape>,
    walk: Walk,
    /// The levels, the goal's first. Each later level serves the one before it.
    levels: Vec<Level>,
    doing: Doing,
    pumps: bool,
    backs_off: bool,
    /// The run that got lowest on the level that serves the goal, kept when the climb turned back.
    furthest: Option<PackedTrace>,
}

struct Level {
    aim: Aim,
    /// The lowest value that the aim has had, or `None` before the first cycle.
    height: Option<Height>,
    /// The rungs that may fit again, the shortest first, and how often they have.
    rungs: Vec<Vec<u64>>,
    repeats: usize,
    /// Where this level got stuck, and the ways on from there that are still to be tried.
    stuck: Option<(Mark, GapSearch)>,
}

enum Doing {
    Pumping,
    /// A search for a rung, with the index of the remedy that follows if there is none.
    Solving(usize, Box<RungSearch>),
    Asking,
}

enum Remedy {
    /// A search for a rung of `cycles`, the shortest and the longest, that starts `back` cycles earlier.
    Solve {
        back: usize,
        cycles: [usize; 2],
    },
    Wait,
}

cairn_sdk::backend!(Climb);

impl Level {
    fn new(aim: Aim, height: Option<Height>) -> Level {
        Level { aim, height, rungs: Vec::new(), repeats: 0, stuck: None }
    }
}

impl Backend for Climb {
    const STRATEGY: Strategy = Strategy::Climbing;
    const SETTINGS: &[Setting] = &[("pump", SWITCH), ("back-off", SWITCH), ("loops", SWITCH)];

    fn start(job: Job) -> Climb {
        let shape = Shape::new(job.model, job.measure.iter().copied().chain([job.goal])).into();
        let mut levels = vec![Level::new(Aim::goal(job.model, job.goal), Some(vec![true.into()]))];
        if !job.measure.is_empty() {
            levels.push(Level::new(Aim::measure(job.model, &job.measure), None));
        }
        let mut walk = Walk::new(&job);
        let doing =
            duty::search(&job, &mut walk).map_or(Doing::Pumping, |it| Doing::Solving(0, Box::new(it)));
        Climb {
            walk,
            job,
            shape,
            levels,
            doing,
            pumps: is_on("pump"),
            backs_off: is_on("back-off"),
            furthest: None,
        }
    }

    fn step(&mut self, work: u32) -> Turn {
        let advanced = match self.doing {
            Doing::Pumping => {
                self.coast(work as usize * COASTED_COST_PER_WORK)
                    || self.pump(work as usize * CYCLES_PER_WORK)
            }
            Doing::Solving(..) => self.solve(work),
            Doing::Asking => self.ask(work),
        };
        match self.walk.arrived.take() {
            Some(trace) => Turn::Answer(Claim::ReachedPacked(trace).into()),
            None if self.levels.is_empty() => Turn::Answer(self.stop()),
            None => Turn::Progress(Progress { depth: 0, reach: self.walk.cycles() as u32, advanced }),
        }
    }

    fn stop(&mut self) -> Answer {
        let furthest =
            Some(self.walk.trace()).filter(|trace| trace.inputs.len() > 1).or(self.furthest.take());
        Answer {
            claim: Claim::Unknown,
            depth: 0,
            furthest: furthest.iter().filter_map(PackedTrace::unpacked).collect(),
        }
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

    /// Goes on with inputs that have long been the same, and looks at the aim only at the end. Says whether it is lower.
    fn coast(&mut self, cost: usize) -> bool {
        let most = cost / self.walk.sim.cost();
        let steady = self.walk.steady_cycles(STEADY_CYCLES.max(COASTED_SHARE * most));
        if steady < STEADY_CYCLES || !self.pumps {
            return false;
        }
        let (row, mark) = (self.walk.last(1), self.walk.mark());
        let lengths =
            std::iter::successors(Some(most.min(steady / COASTED_SHARE)), |it| Some(it / COASTED_SHARE));
        lengths.take_while(|&cycles| cycles >= STEADY_CYCLES / COASTED_SHARE).any(|cycles| {
            self.walk.wait(&row, cycles);
            self.walk.look(&row) && (self.walk.arrived.is_some() || self.descend()) || {
                self.walk.back_to(&mark);
                false
            }
        })
    }

    /// Repeats known rungs while one fits, and then turns to the solver.
    fn pump(&mut self, cycles: usize) -> bool {
        let (mut rungs, began) = (std::mem::take(&mut self.top().rungs), self.walk.cycles());
        let (idle, mut fits) = (vec![0; self.walk.sim.row_length()], true);
        while fits && self.walk.arrived.is_none() && self.walk.cycles() < began + cycles {
            let mark = self.walk.mark();
            let fitting = rungs.iter_mut().position(|rung| {
                let taken = self.pumps
                    && self.walk.repeat(rung)
                    && (self.walk.look(&rung[..idle.len()]) || self.walk.look(&idle));
                taken && self.descend() || {
                    self.walk.back_to(&mark);
                    false
                }
            });
            // Now and then the solver is asked all the same, since it may know a shorter one.
            self.top().repeats += 1;
            fits = fitting.is_some_and(|place| {
                rungs[place].len() == idle.len() || !self.top().repeats.is_power_of_two()
            });
        }
        self.top().rungs = rungs;
        let advanced = self.walk.cycles() > began;
        if !fits && self.top().height.as_ref().is_some_and(|height| height.iter().all(|term| term.is_zero()))
        {
            self.levels.pop();
        } else if !fits {
            return self.resort_to(0) || advanced;
        }
        advanced
    }

    /// Goes on to the first remedy that applies from index `first` on, and says whether that gained height.
    fn resort_to(&mut self, first: usize) -> bool {
        // A level that is stuck comes back to its mark, and the first cycle is left to reset.
        let floor = self.levels.iter().flat_map(|level| &level.stuck).map(|(mark, _)| mark.cycles).max();
        let room = self.walk.cycles().saturating_sub(floor.unwrap_or(1).max(1)).min(self.walk.since_wait());
        for (place, remedy) in REMEDIES.iter().enumerate().skip(first) {
            match *remedy {
                Remedy::Wait if self.wait() => {
                    self.doing = Doing::Pumping;
                    return true;
                }
                Remedy::Solve { back, cycles: [shortest, longest] }
                    if back == 0 || room > 0 && self.backs_off =>
                {
                    // Only after reset does the measure start to mean something.
                    let (shortest, lower) = (shortest.max(self.top().height.is_none().into()), self.lower());
                    let lengths = [shortest, longest];
                    let search = RungSearch::new(&self.job, &mut self.walk, lower, back.min(room), lengths);
                    self.doing = Doing::Solving(place + 1, Box::new(search));
                    return false;
                }
                _ => {}
            }
        }
        self.doing = Doing::Asking;
        false
    }

    fn solve(&mut self, conflicts: u32) -> bool {
        let Doing::Solving(next, search) = &mut self.doing else { unreachable!("not solving") };
        let (next, is_repeatable) = (*next, !search.went_back());
        let trace = match search.step(&mut self.walk, conflicts) {
            RungStep::Working => return false,
            RungStep::Nothing => return self.resort_to(next),
            RungStep::Found(trace) => trace,
        };
        // The next rung chooses the last cycle's inputs again.
        let mut rung = self.walk.adopt(&trace);
        let last = rung.split_off(rung.len() - self.walk.sim.row_length());
        let descends = self.walk.take(&rung) && self.walk.look(&last) && self.descend();
        let rung = self.walk.last(rung.len() / last.len());
        let rungs = &mut self.top().rungs;
        if is_repeatable && !rung.is_empty() && !rungs.contains(&rung) {
            rungs.truncate(RUNGS - 1);
            rungs.insert(rungs.partition_point(|known| known.len() < rung.len()), rung);
        }
        self.doing = if descends { Doing::Pumping } else { Doing::Asking };
        descends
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
                // With no measure to go by, an illusion would cost the whole climb.
                wary: self.levels.len() == 1,
                paces: is_on("loops"),
                staggers: true,
                widens: true,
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
            let rung = Some(self.walk.last(gap.legs[0].period.unwrap_or(1))).filter(|rung| !rung.is_empty());
            self.levels.push(Level { rungs: rung.into_iter().collect(), ..Level::new(aim, Some(height)) });
            self.doing = Doing::Pumping;
        }
    }
}

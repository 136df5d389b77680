//! Tells how near a search came to its goal, and what blocked it.

use std::rc::Rc;

use cairn_sdk::analyser::Miss;
use cairn_sdk::exchange::{Fact, Finding, Leg, Move};
use cairn_sdk::model::blast::{Start, Unrolling};
use cairn_sdk::model::{Interpreter, NodeId};
use cairn_sdk::{Analyser, SWITCH, Setting, is_on, solver};
use cairn_search::gap::{self, Gap, GapSearch, Question, Step};
use cairn_search::names::Names;
use cairn_search::shape::Shape;

/// How many gaps to report for each unit of effort.
const GAPS: usize = 3;
const LEGS: usize = 8;
/// How many of the registers nearest the goal show where the search ended.
const NEAREST: usize = 8;

pub struct GapAnalyser {
    names: Names<'static>,
    search: GapSearch,
    effort: u32,
    nearest: Option<Finding>,
    gaps: Vec<Gap>,
}

cairn_sdk::analyser!(GapAnalyser);

impl Analyser for GapAnalyser {
    const SETTINGS: &[Setting] =
        &[("loops", SWITCH), ("stagger", SWITCH), ("ranges", SWITCH), ("narrowing", SWITCH)];

    fn start(Miss { job, goal, furthest, effort }: Miss) -> GapAnalyser {
        let (model, names) = (&job.model, Names::new(job));
        let shape = Rc::new(Shape::new(model, [goal]));
        let nearest = furthest.map(|trace| {
            let mut run = Interpreter::new(model, &trace.initial);
            for inputs in &trace.inputs {
                run.evaluate(inputs);
                run.advance();
            }
            let registers =
                shape.counters.iter().map(|counter| counter.node).chain(shape.control.iter().copied());
            let values = registers.filter_map(|node| fact(&names, node, run.value(node).bv().to_u64()?));
            Finding::Nearest { cycles: trace.inputs.len() as u32, values: values.take(NEAREST).collect() }
        });
        let goal = Rc::new(move |unrolling: &mut Unrolling, cycle| unrolling.bit(cycle, goal));
        let seed = u64::from(effort.saturating_sub(1));
        let question = Question {
            model,
            shape,
            start: Start::Initial,
            goal,
            pinned: Vec::new(),
            legs: LEGS,
            narrow: effort % 2 == 1 && is_on("narrowing"),
            wary: effort > 1,
            paces: is_on("loops"),
            staggers: is_on("stagger"),
            widens: is_on("ranges"),
            seed,
            solver,
        };
        GapAnalyser { names, search: GapSearch::new(question), effort, nearest, gaps: Vec::new() }
    }

    fn step(&mut self, work: u32) -> bool {
        match self.search.step(work) {
            Step::Exhausted => return false,
            Step::Working => {}
            Step::Found(gap) => self.gaps.push(gap),
        }
        // Trying a gap is quicker than finding a better one, so the first is enough at first. Later only
        // those with a loop behind them count, which are seldom illusions.
        let counts = |gap: &&Gap| self.effort == 1 || gap.legs[0].period.is_some();
        self.gaps.iter().filter(counts).count() < (self.effort as usize).div_ceil(2)
    }

    fn stop(&mut self) -> Vec<Finding> {
        self.gaps.sort_by_key(|gap| (gap.legs[0].period.is_none(), gap.legs[0].moves.len()));
        let gaps = self.gaps.iter().filter_map(|gap| self.finding(gap)).take(GAPS * self.effort as usize);
        self.nearest.clone().into_iter().chain(gaps).collect()
    }
}

impl GapAnalyser {
    fn finding(&self, gap: &Gap) -> Option<Finding> {
        Some(Finding::Gap { legs: gap.legs.iter().map(|leg| self.leg(leg)).collect::<Option<_>>()? })
    }

    fn leg(&self, leg: &gap::Leg) -> Option<Leg> {
        let moves = leg.moves.iter().map(|step| {
            let Fact { signal, value: to } = fact(&self.names, step.register, step.to)?;
            let distance = step.distance().try_into().unwrap_or(u32::MAX);
            let from = self.names.value(step.register, step.from);
            Some(Move { signal, from, to, rising: step.rising, distance })
        });
        let keep = leg.keep.iter().filter_map(|(register, values)| self.names.within(*register, values));
        Some(Leg {
            moves: moves.collect::<Option<_>>()?,
            keep: keep.collect(),
            period: leg.period.map(|period| period as u32),
        })
    }
}

/// A register's value as a fact, or `None` for a register that the sources do not name.
fn fact(names: &Names, register: NodeId, value: u64) -> Option<Fact> {
    Some(Fact { signal: names.of(register)?.text.clone(), value: names.value(register, value) })
}

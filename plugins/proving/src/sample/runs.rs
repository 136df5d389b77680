//! Simulates random legal runs, and keeps a varied choice of their states. Most runs go on from a state that had
//! something new, so counters reach their limits in spite of inputs that clear them.

use std::cell::LazyCell;
use std::rc::Rc;

use cairn_model::{Interpreter, Model, NodeId, Sort, Trace, Value};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::Samples;
use super::novelty::Novelty;
use super::stimulus::{Habits, Stimulus, any};
use crate::Pace;

/// How many states make up the samples, and about the most values in them all.
const SAMPLES: usize = 2048;
const MOST_VALUES: usize = 1 << 19;
/// The states are kept by their situation, so that rare ones count as much as common ones. Situations begin to share
/// once each has only so many samples.
const FEWEST: usize = 4;
const LIVE_TRIES: usize = 8;
/// One run in so many starts in an initial state.
const FRESH: u64 = 8;
/// A run ends after about so many cycles with nothing new. Rare runs have more patience.
const PATIENCE: usize = 16;
/// No run lasts over so many times its patience.
const LONGEST: usize = 8;

/// A state, with the habits that have led to it.
struct Place {
    state: Vec<Value>,
    habits: Habits,
}

/// A fair choice of the places that it is offered.
#[derive(Default)]
struct Reservoir {
    places: Vec<Rc<Place>>,
    offered: u64,
}

impl Reservoir {
    fn offer(&mut self, room: usize, place: impl FnOnce() -> Rc<Place>, random: &mut Rng) {
        self.offered += 1;
        self.places.truncate(room);
        if self.places.len() < room {
            self.places.push(place());
        } else if let Some(old) =
            usize::try_from(random.u64(..self.offered)).ok().and_then(|it| self.places.get_mut(it))
        {
            *old = place();
        }
    }
}

struct Front {
    word: NodeId,
    place: Option<Rc<Place>>,
    /// The cycles of the runs that have started there.
    cycles: usize,
}

pub struct Sampler<'m> {
    model: &'m Model,
    goal: NodeId,
    /// How many samples there is room for.
    most: usize,
    stimulus: Stimulus<'m>,
    novelty: Novelty,
    random: Rng,
    /// Two for each word: where it has last counted to something new, and where it was greatest.
    fronts: Vec<Front>,
    firsts: Vec<Rc<Place>>,
    situations: Vec<Reservoir>,
    numbers: FxHashMap<u64, usize>,
    runs: u64,
}

impl<'m> Sampler<'m> {
    pub async fn new(model: &'m Model, goal: NodeId, seed: u64, pace: &Pace) -> Sampler<'m> {
        let near = crate::system::nearest(model, goal, &[]);
        let (stimulus, novelty) = (Stimulus::new(model, &near, pace).await, Novelty::new(model, &near));
        let most = (MOST_VALUES / model.states().len().max(1)).clamp(8, SAMPLES);
        let fronts = novelty
            .words()
            .take(most / 4)
            .flat_map(|word| [(); 2].map(|()| Front { word, place: None, cycles: 0 }))
            .collect();
        let (random, (firsts, situations, numbers)) = (Rng::with_seed(seed), Default::default());
        Sampler { model, goal, most, stimulus, novelty, random, fronts, firsts, situations, numbers, runs: 0 }
    }

    /// Simulates for so many ticks. The error is a run that reaches the goal.
    pub async fn simulate(&mut self, ticks: u64, pace: &Pace) -> Result<(), Trace> {
        let (model, until) = (self.model, pace.spent() + ticks);
        while pace.spent() < until {
            let (mut run, mut trace, front) = self.begin();
            // A run that is to raise a word further is over once that has fallen back.
            let mut climb =
                front.filter(|it| it % 2 == 1 && self.random.bool()).map(|it| (self.fronts[it].word, 0));
            let patience = PATIENCE << self.random.u32(1..).trailing_zeros().min(8);
            let (mut cycles, mut idle) = (0, 0);
            pace.spend(6 * model.node_count()).await;
            while idle < patience && cycles < LONGEST * patience && pace.spent() < until {
                cycles += 1;
                pace.spend(2 * model.node_count() + 10 * model.inputs().len()).await;
                let Some(row) = self.stimulus.choose(&mut run, &mut self.random).await else { break };
                trace.iter_mut().for_each(|trace| trace.inputs.push(row.clone()));
                if run.holds(self.goal) {
                    // Only a run from an initial state has its inputs at hand.
                    trace.take().map_or(Ok(()), Err)?;
                    break;
                }
                idle = self.observe(&run).map_or(0, |more| idle + more);
                if let Some((word, peak)) = &mut climb {
                    let value = run.value(*word).bv().window(0);
                    *peak = value.max(*peak);
                    idle = if value <= *peak / 2 { patience } else { idle };
                }
                run.advance();
            }
            front.inspect(|&it| self.fronts[it].cycles += cycles + 2);
        }
        Ok(())
    }

    /// A legal run of so many cycles from an initial state, unless a few tries all come to a dead end.
    pub async fn live_run(mut self, cycles: usize, pace: &Pace) -> Option<Trace> {
        for _ in 0..LIVE_TRIES {
            let (mut run, mut trace) = self.begin_afresh();
            while let Some(row) = self.stimulus.choose(&mut run, &mut self.random).await {
                trace.inputs.push(row);
                if trace.inputs.len() >= cycles {
                    return Some(trace);
                }
                run.advance();
                pace.spend(2 * self.model.node_count()).await;
            }
        }
        None
    }

    pub fn samples(&self) -> Samples {
        let (fronts, each) = (self.fronts.iter().flat_map(|it| &it.place), self.room() / 2);
        let varied = self.situations.iter().flat_map(|it| it.places.iter().take(each));
        let all = self.firsts.iter().chain(fronts).chain(varied);
        Samples::new(self.model, &Vec::from_iter(all.map(|place| &place.state[..])))
    }

    /// How many states are kept of each situation.
    fn room(&self) -> usize {
        2 * self.most / self.situations.len().max(1)
    }

    /// The next run, with its trace if it starts in an initial state, or else with the front that it starts at.
    fn begin(&mut self) -> (Interpreter<'m>, Option<Trace>, Option<usize>) {
        let (model, random) = (self.model, &mut self.random);
        self.runs += 1;
        if self.runs % FRESH != 1 && !self.situations.is_empty() {
            let fronts = self
                .fronts
                .iter()
                .enumerate()
                .filter_map(|(number, it)| Some((it.cycles, number, it.place.as_ref()?)));
            let front = fronts.min_by_key(|it| it.0).filter(|_| random.bool());
            let places = &self.situations[random.usize(..self.situations.len())].places;
            let place = front.map_or_else(|| &places[random.usize(..places.len())], |it| it.2);
            self.stimulus.habits = place.habits.clone();
            self.stimulus.change(1 << random.u32(..4), random);
            return (Interpreter::at(model, &place.state), None, front.map(|it| it.1));
        }
        let (run, trace) = self.begin_afresh();
        (run, Some(trace), None)
    }

    fn begin_afresh(&mut self) -> (Interpreter<'m>, Trace) {
        let (model, random) = (self.model, &mut self.random);
        let free = model.states().iter().enumerate().filter(|(_, it)| it.init.is_none());
        // The constraints may allow few initial states, and most often that of all zeros is one.
        let is_zero = random.bool();
        let mut value = |sort: Sort| {
            if is_zero { Value::zero(sort) } else { Value::filled(sort, any(sort.word_width(), random)) }
        };
        let initial = free.map(|(place, it)| (place, value(model.sort(it.node)))).collect();
        self.stimulus.change(1, random);
        (Interpreter::new(model, &initial), Trace { initial, inputs: Vec::new() })
    }

    /// Keeps the state if it is wanted. Gives what it costs of the run's patience, unless it renews that.
    fn observe(&mut self, run: &Interpreter) -> Option<usize> {
        let (news, room) = (self.novelty.of(run), self.room());
        let kept =
            LazyCell::new(|| Rc::new(Place { state: run.state(), habits: self.stimulus.habits.clone() }));
        let place = || Rc::clone(&kept);
        for (kind, words) in [&news.counts, &news.records].into_iter().enumerate() {
            for &word in words {
                self.fronts
                    .get_mut(2 * word + kind)
                    .into_iter()
                    .for_each(|front| front.place = Some(place()));
            }
        }
        self.firsts.extend((news.is_first && self.firsts.len() < self.most / 2).then(place));
        let number = match (self.numbers.get(&news.situation), self.situations.len()) {
            (Some(&number), _) => number,
            (None, count) if count == self.most / FEWEST => (news.situation % count as u64) as usize,
            (None, number) => {
                self.numbers.insert(news.situation, number);
                self.situations.push(Reservoir::default());
                number
            }
        };
        if news.has_moved || self.situations[number].places.is_empty() {
            self.situations[number].offer(room, place, &mut self.random);
        }
        (!news.is_first && news.counts.is_empty()).then_some(if news.has_moved { 1 } else { 4 })
    }
}

//! Many random runs at once. The replicas only look for what is new: a replica that sees something hands its
//! inputs to the run, which replays them and keeps what it finds.

use cairn_replicas::Fleet;
use cairn_replicas::bits::{ALL, Bits, NONE, REPLICAS, count, members, select, span};
use cairn_sdk::model::NodeId;
use cairn_search::random::{Cycle, Runs};
use cairn_search::shape::Shape;
use fastrand::Rng;

use crate::archive::EntryId;
use crate::judge::{Judge, OTHERS};
use crate::run::Run;
use crate::signs::Signs;
use crate::tracks::{Layout, Tracks};

pub const PARTIES: usize = 8;
const PARTY: usize = REPLICAS / PARTIES;
/// The rough cost of judging a variable, in nanoseconds, for a small design and for a large one.
const PER_VARIABLE: [u64; 2] = [1_500, 600];

/// Replicas of each group that start from one state.
pub struct Party {
    pub start: EntryId,
    /// Rows of the run, which replicas may follow. After its end it goes on from `again`.
    pub tape: Vec<u64>,
    pub again: usize,
}

pub struct Trip {
    pub parties: Vec<Party>,
    pub queue: usize,
    /// Whether most replicas keep close to the tape.
    pub retraces: bool,
    /// The trip ends after `patience` cycles that give the queue nothing, or when the run's effort is `until`.
    pub patience: usize,
    pub until: u64,
}

pub struct Scouts {
    pub runs: Runs,
    pub layout: Layout,
    pub goal: NodeId,
    variables: Vec<Vec<u32>>,
    flags: Vec<u32>,
    uses_generator: bool,
}

impl Scouts {
    pub fn new(signs: &Signs, shape: &Shape, goal: NodeId, run: &Run, rng: &mut Rng) -> Scouts {
        let (model, watched) = (signs.model, Vec::from_iter(signs.all().chain([goal])));
        let runs = Runs::new(model, shape, &watched, rng, cairn_sdk::simulator);
        let (netlist, first_place) = (&runs.fleet.netlist, |input: usize| 64 * run.sim.limbs(input).start);
        let places = netlist.inputs.iter().flat_map(|it| (first_place(it.index)..).take(it.places.len()));
        let open = shape.nodes.iter().filter(|&&node| !model.sort(node).is_array());
        let open = open.filter_map(|&node| Some((model.as_state(node)?, node)));
        let open = open.filter(|&(state, _)| model.states()[state].init.is_none());
        let wires = |node| netlist.wires(node).iter();
        Scouts {
            variables: signs.variables.iter().map(|&node| Fleet::codes(wires(node))).collect(),
            flags: Fleet::codes(signs.flags.iter().copied().flat_map(wires)),
            layout: Layout { places: places.collect(), open: open.collect() },
            uses_generator: cairn_sdk::is_on("generator"),
            runs,
            goal,
        }
    }

    /// Whether the next trip has the generator. Changes at random cost less, and keep closer to a pattern.
    pub fn generates(&self, rng: &mut Rng) -> bool {
        self.uses_generator && rng.bool()
    }

    pub fn has_choice_of_start(&self) -> bool {
        !self.layout.open.is_empty()
    }

    /// The effort of one cycle.
    pub fn cost(&self) -> u64 {
        let (groups, judged) = (self.runs.fleet.groups, 1 + OTHERS + self.flags.len() / 128);
        self.runs.cost() + PER_VARIABLE[usize::from(groups > 1)] * (groups * judged) as u64
    }

    /// Runs a trip, and says whether any replica could take a step.
    pub fn go(&mut self, trip: &Trip, run: &mut Run, rng: &mut Rng) -> bool {
        let (mut tracks, groups, cost) =
            (self.set_out(&trip.parties, run), self.runs.fleet.groups, self.cost());
        let faithful = |_| if trip.retraces { ALL } else { self.runs.dice.share(ALL, [1, 2])[0] };
        let faithful = Vec::from_iter((0..groups).map(faithful));
        let generates = self.generates(rng);
        let mut drive = self.runs.drive(&faithful, trip.patience, generates, rng);
        let mut judge = Judge::new(trip.queue, &self.flags, &self.variables, groups * REPLICAS, rng);
        let (mut began, mut cycles, mut stale, mut unseen) = (run.effort, 0, 0, Vec::new());
        while stale < trip.patience && run.effort < trip.until && run.found.is_none() {
            let tape = self.tape(trip, cycles, run.sim.row_length());
            let alive = Vec::from_iter(tracks.iter().map(|it| it.alive));
            let Cycle { legal, rows, effort } = self.runs.cycle(&mut drive, &tape, &alive);
            if legal.iter().all(|&it| it == NONE) {
                return cycles > 0;
            }
            if unseen.len() != 1 + run.novelty.unseen.len() {
                let landmarks = run.novelty.unseen.iter().map(|&(node, _, value)| (node, value));
                let wire = |(node, value)| self.runs.fleet.netlist.wires(node)[0].is(value).code() as u32;
                unseen = [(self.goal, true)].into_iter().chain(landmarks).map(wire).collect();
            }
            let passing = self.passing(&unseen, &legal);
            self.runs.fleet.advance(&legal);
            for ((tracks, row), &legal) in tracks.iter_mut().zip(rows).zip(&legal) {
                tracks.cycles.push((legal, row));
                run.simulated += u64::from(count(legal));
            }
            (cycles, began, run.effort) = (cycles + 1, began + effort, run.effort + cost + effort);

            let states = run.queues[trip.queue].states.len();
            for (tracks, passing) in tracks.iter_mut().zip(passing) {
                members(passing).for_each(|replica| tracks.report(replica, &self.layout, run));
            }
            judge.judge(&self.runs.fleet, &mut tracks, &self.layout, run);
            stale = if run.queues[trip.queue].states.len() > states { 0 } else { stale + 1 };
            // A variable that is novel wherever it goes would leave all the work to the run.
            if run.effort - began > 3 * cost * (cycles as u64 + 16) {
                judge.drop_others();
            }
        }
        true
    }

    /// A few legal replicas that between them have each of the `unseen` wires at 1, if any replica has.
    fn passing(&self, unseen: &[u32], legal: &[Bits]) -> Vec<Bits> {
        let (any, groups, mut chosen) =
            (self.runs.fleet.any(unseen), 0..legal.len(), vec![NONE; legal.len()]);
        if groups.clone().all(|group| any.at(0, group) & legal[group] == NONE) {
            return chosen;
        }
        let values = self.runs.fleet.get(unseen);
        for wire in 0..unseen.len() {
            let first = |group| Some((group, members(values.at(wire, group) & legal[group]).next()?));
            if groups.clone().all(|group| chosen[group] & values.at(wire, group) == NONE)
                && let Some((group, replica)) = groups.clone().find_map(first)
            {
                chosen[group] |= span(replica..replica + 1);
            }
        }
        chosen
    }

    pub fn set_out(&mut self, parties: &[Party], run: &mut Run) -> Vec<Tracks> {
        let (mut roots, mut states) = (NONE, Vec::new());
        for (first, party) in (0..).step_by(PARTY).zip(parties) {
            run.go_to(party.start);
            states.push((span(first..first + PARTY), run.sim.state()));
            roots |= if run.archive.cycles(party.start) == 0 { span(first..first + PARTY) } else { NONE };
        }
        self.runs.fleet.load(&states);
        run.effort += 2 * self.cost();
        let open = if roots == NONE { &[][..] } else { &self.layout.open };
        let words = Vec::from_iter(open.iter().map(|&(_, node)| self.runs.fleet.netlist.wires(node)));
        let (wires, dice) = (Fleet::codes(words.iter().flat_map(|word| word.iter())), &mut self.runs.dice);
        let loaded = self.runs.fleet.get(&wires);
        // From reset, a replica draws anew a few of the registers that have no initial value, or many.
        let tracks = (0..self.runs.fleet.groups).map(|group| {
            let (rates, mut strangers, mut initial, mut wires) =
                (dice.share(roots, [1; 4]), NONE, Vec::new(), 0..);
            for word in &words {
                let drawn = rates[0]
                    | dice.rare(2) & (rates[1] | dice.rare(2) & (rates[2] | dice.rare(2) & rates[3]));
                let [random, ones, _zero] = dice.share(drawn, [2, 1, 1]);
                let draw = |wire| select(drawn, ones | random & dice.half(), loaded.at(wire, group));
                initial.push(wires.by_ref().take(word.len()).map(draw).collect());
                strangers |= drawn;
            }
            let kept = parties.iter().flat_map(|party| [(party.start, 0); PARTY]).collect();
            Tracks { cycles: Vec::new(), kept, strangers, initial, alive: ALL }
        });
        let tracks = Vec::from_iter(tracks);
        let drawn = Vec::from_iter(tracks.iter().map(|it| it.initial.concat()));
        self.runs.fleet.set(&wires, |place, group| drawn[group][place]);
        self.runs.fleet.settle();
        tracks
    }

    /// The row that each party's tape has for a cycle.
    fn tape(&self, trip: &Trip, cycle: usize, width: usize) -> Vec<Bits> {
        // Each 16 bits of a row of the run, with every party's in the place of its 16 replicas.
        let mut quarters = vec![[0; 2]; 4 * width];
        for (party, Party { tape, again, .. }) in trip.parties.iter().enumerate() {
            let length = tape.len() / width;
            let at = if cycle < length {
                Some(cycle)
            } else {
                (cycle - length).checked_rem(length - again).map(|past| again + past)
            };
            let Some(limbs) = at.map(|at| &tape[at * width..][..width]) else { continue };
            for (at, quarter) in quarters.iter_mut().enumerate() {
                quarter[party / 4] |= (limbs[at / 4] >> (PARTY * (at % 4)) & 0xffff) << (PARTY * (party % 4));
            }
        }
        let bit = |&place: &usize| {
            let lowest = Bits::from_array(quarters[place / PARTY]) >> (place % PARTY) as u32;
            let lowest = lowest & Bits::splat(u64::MAX / 0xffff);
            (lowest << PARTY as u32) - lowest
        };
        self.layout.places.iter().map(bit).collect()
    }
}

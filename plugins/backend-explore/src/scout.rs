//! Many random runs at once. The replicas only look for what is new: a replica that sees something hands its
//! inputs to the run, which replays them and keeps what it finds.

use std::collections::BTreeMap;

use cairn_replicas::bits::{ALL, Bits, NONE, Numbers, REPLICAS, has, members, select, span};
use cairn_replicas::{Dice, Repair, Replicas};
use cairn_sdk::model::blast::{Lit, Word};
use cairn_sdk::model::{Bv, NodeId, Value};
use cairn_search::shape::Shape;
use fastrand::Rng;

use crate::archive::EntryId;
use crate::novelty::Flags;
use crate::run::Run;
use crate::signs::Signs;
use crate::stimulus::{Input, Stimulus};

pub const PARTIES: usize = 8;
const PARTY: usize = REPLICAS / PARTIES;
/// How many variables are judged besides the queue's own.
const OTHERS: usize = 2;
/// Rough costs, in nanoseconds.
const PER_GATE: u64 = 2;
const PER_INPUT_BIT: u64 = 15;
const PER_VARIABLE: u64 = 1_500;

/// Replicas that start from one state.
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
    replicas: Replicas,
    inputs: Vec<Input>,
    repair: Repair,
    dice: Dice,
    goal: Lit,
    variables: Vec<Word>,
    flags: Vec<Lit>,
    /// The position in a row of the run of each bit in a row of the replicas.
    places: Vec<usize>,
    /// The registers with no initial value, by their indices in the model's states.
    open: Vec<(usize, NodeId)>,
}

/// What the replicas have done on this trip.
struct Tracks {
    /// The replicas that took each cycle, and their row.
    cycles: Vec<(Bits, Vec<Bits>)>,
    /// The last state that the run kept of each replica, and after how many of the cycles.
    kept: Vec<(EntryId, usize)>,
    /// The replicas with an initial state of their own that the run has not seen, and the bits of `open`.
    strangers: Bits,
    initial: Vec<Vec<Bits>>,
    alive: Bits,
}

impl Scouts {
    pub fn new(signs: &Signs, shape: &Shape, goal: NodeId, run: &Run, rng: &mut Rng) -> Scouts {
        let model = signs.model;
        let replicas = Replicas::new(model, signs.all().chain([goal]).chain(shape.nodes.iter().copied()));
        let first_place = |input: usize| 64 * run.sim.limbs(input).start;
        let places =
            replicas.inputs.iter().flat_map(|(input, bits)| (first_place(*input)..).take(bits.len()));
        let open = shape.nodes.iter().filter(|&&node| !model.sort(node).is_array());
        let open = open.filter_map(|&node| Some((model.as_state(node)?, node)));
        Scouts {
            inputs: Input::all(model, shape, &replicas),
            repair: Repair::new(&replicas, Repair::BOLD),
            dice: Dice::new(rng),
            goal: replicas.wires(goal)[0],
            variables: signs.variables.iter().map(|&node| replicas.wires(node).clone()).collect(),
            flags: signs.flags.iter().map(|&node| replicas.wires(node)[0]).collect(),
            places: places.collect(),
            open: open.filter(|&(state, _)| model.states()[state].init.is_none()).collect(),
            replicas,
        }
    }

    pub fn has_choice_of_start(&self) -> bool {
        !self.open.is_empty()
    }

    /// The effort of one cycle.
    pub fn cost(&self) -> u64 {
        let variables = (1 + OTHERS + self.flags.len() / 128) as u64;
        PER_GATE * self.replicas.cost() as u64
            + PER_INPUT_BIT * self.places.len() as u64
            + PER_VARIABLE * variables
    }

    /// Runs a trip, and says whether any replica could take a step.
    pub fn go(&mut self, trip: &Trip, run: &mut Run, rng: &mut Rng) -> bool {
        let mut tracks = self.set_out(trip, run);
        let faithful = if trip.retraces { ALL } else { self.dice.share(ALL, [1, 2])[0] };
        let mut stimulus = Stimulus::new(&self.inputs, faithful, trip.patience, rng, &mut self.dice);
        let others = (0..self.variables.len()).filter(|&variable| variable != trip.queue);
        // Each variable comes with the replica that was last novel in it, which is the cheapest to replay.
        let chosen = rng.choose_multiple(others, OTHERS).into_iter();
        let mut judged: Vec<_> = chosen.map(|variable| (variable, rng.usize(..REPLICAS))).collect();
        judged.extend((trip.queue < self.variables.len()).then(|| (trip.queue, rng.usize(..REPLICAS))));
        let (began, mut stale, mut unseen) = (run.effort, 0, Vec::new());
        let mut last = vec![NONE; self.places.len()];
        while stale < trip.patience && run.effort < trip.until && run.found.is_none() {
            let mut row = self.tape(trip, tracks.cycles.len(), run.sim.row_length());
            stimulus.draw(&self.inputs, &self.replicas, &mut self.dice, &mut row);
            let legal = self.repair.apply(&mut self.replicas, tracks.alive, &mut row, &last, &mut self.dice);
            if legal == NONE {
                return !tracks.cycles.is_empty();
            }
            self.replicas.finish();
            if unseen.len() != 1 + run.novelty.unseen.len() {
                let landmarks =
                    run.novelty.unseen.iter().map(|&(node, _, value)| self.replicas.wires(node)[0].is(value));
                unseen = [self.goal].into_iter().chain(landmarks).collect();
            }
            let passing = unseen.iter().filter_map(|&wire| {
                Some(self.replicas.bit(wire) & legal).filter(|&replicas| replicas != NONE)
            });
            let passing = passing.fold(NONE, |chosen, replicas| match members(replicas).next() {
                Some(replica) if chosen & replicas == NONE => chosen | span(replica..replica + 1),
                _ => chosen,
            });
            self.replicas.advance(legal);
            last.iter_mut().zip(&row).for_each(|(last, &now)| *last = select(legal, now, *last));
            tracks.cycles.push((legal, row));
            run.effort += self.cost();

            let states = run.queues[trip.queue].states.len();
            members(passing).for_each(|replica| self.report(replica, &mut tracks, run));
            self.judge(trip.queue, &mut judged, &mut tracks, run);
            stale = if run.queues[trip.queue].states.len() > states { 0 } else { stale + 1 };
            // A variable that is novel wherever it goes would leave all the work to the run.
            if run.effort - began > 3 * self.cost() * (tracks.cycles.len() as u64 + 16) {
                judged.retain(|&(variable, _)| variable == trip.queue);
            }
        }
        true
    }

    fn set_out(&mut self, trip: &Trip, run: &mut Run) -> Tracks {
        let mut roots = NONE;
        for (first, party) in (0..).step_by(PARTY).zip(&trip.parties) {
            run.go_to(party.start);
            self.replicas.load(span(first..first + PARTY), &run.sim.state());
            roots |= if run.archive.cycles(party.start) == 0 { span(first..first + PARTY) } else { NONE };
        }
        run.effort += 2 * self.cost();
        // From reset, a replica draws anew a few of the registers that have no initial value, or many.
        let (dice, mut strangers, mut initial) = (&mut self.dice, NONE, Vec::new());
        let rates = dice.share(roots, [1; 4]);
        for &(_, node) in self.open.iter().filter(|_| roots != NONE) {
            let drawn =
                rates[0] | dice.rare(2) & (rates[1] | dice.rare(2) & (rates[2] | dice.rare(2) & rates[3]));
            let [random, ones, _zero] = dice.share(drawn, [2, 1, 1]);
            let wires = self.replicas.wires(node).clone();
            let draw = |&wire: &Lit| select(drawn, ones | random & dice.half(), self.replicas.bit(wire));
            let bits: Vec<Bits> = wires.iter().map(draw).collect();
            wires.iter().zip(&bits).for_each(|(&wire, &bits)| self.replicas.set(wire, bits));
            initial.push(bits);
            strangers |= drawn;
        }
        self.replicas.settle();
        let kept = trip.parties.iter().flat_map(|party| [(party.start, 0); PARTY]).collect();
        Tracks { cycles: Vec::new(), kept, strangers, initial, alive: ALL }
    }

    fn tape(&self, trip: &Trip, cycle: usize, width: usize) -> Vec<Bits> {
        let mut row = vec![NONE; self.places.len()];
        for (first, Party { tape, again, .. }) in (0..).step_by(PARTY).zip(&trip.parties) {
            let (length, replicas) = (tape.len() / width, span(first..first + PARTY));
            let at = if cycle < length {
                Some(cycle)
            } else {
                (cycle - length).checked_rem(length - again).map(|past| again + past)
            };
            let Some(limbs) = at.map(|at| &tape[at * width..][..width]) else { continue };
            for (bit, place) in row.iter_mut().zip(&self.places) {
                *bit |= replicas & Bits::splat((limbs[place / 64] >> (place % 64) & 1).wrapping_neg());
            }
        }
        row
    }

    /// Reports one novel replica at most for each variable.
    fn judge(&self, queue: usize, judged: &mut [(usize, usize)], tracks: &mut Tracks, run: &mut Run) {
        let mut flags = [Flags::default(); REPLICAS];
        for (word, wires) in self.flags.chunks(64).enumerate() {
            let numbers = self.replicas.numbers(wires);
            flags.iter_mut().enumerate().for_each(|(replica, flags)| flags[word] = numbers.get(replica));
        }
        let numbers = |variable: usize| self.replicas.numbers(&self.variables[variable]);
        let values: Vec<_> = judged.iter().map(|&(variable, _)| (variable, numbers(variable))).collect();
        for ((_, latest), (variable, own)) in judged.iter_mut().zip(&values) {
            let others = if *variable == queue { &values[..] } else { &[] };
            let is_novel = |&replica: &usize| {
                let (novelty, value, flags) = (&run.novelty, own.get(replica), &flags[replica]);
                let beside = |(other, values): &(usize, Numbers)| {
                    novelty.is_novel_beside((queue, value), *other, values.get(replica), flags)
                };
                (novelty.is_novel(*variable, value, flags) || others.iter().any(beside))
                    && has(tracks.alive, replica)
            };
            if let Some(replica) = (*latest..REPLICAS).chain(0..*latest).find(is_novel) {
                *latest = replica;
                self.report(replica, tracks, run);
            }
        }
    }

    /// Has the run replay a replica. If it does not end in a state worth keeping, the replica is given up.
    fn report(&self, replica: usize, tracks: &mut Tracks, run: &mut Run) {
        let ((entry, first), this, width) =
            (tracks.kept[replica], span(replica..replica + 1), run.sim.row_length());
        if has(tracks.strangers, replica) {
            let mut initial: BTreeMap<usize, Value> = run.archive.initial(entry).clone();
            for (&(state, _), bits) in self.open.iter().zip(&tracks.initial) {
                initial.insert(state, Value::Bv(Bv::from_bits(bits.iter().map(|&bits| has(bits, replica)))));
            }
            tracks.strangers &= !this;
            run.begin(initial);
        } else {
            run.go_to(entry);
        }
        let mut rows = Vec::new();
        for (_, row) in tracks.cycles[first..].iter().filter(|(took, _)| has(*took, replica)) {
            let start = rows.len();
            rows.resize(start + width, 0);
            for (&bits, place) in row.iter().zip(&self.places) {
                rows[start + place / 64] |= u64::from(has(bits, replica)) << (place % 64);
            }
        }
        if run.follow(&rows) && run.is_kept() {
            tracks.kept[replica] = (run.at(), tracks.cycles.len());
        } else {
            tracks.alive &= !this;
        }
    }
}

//! Short SAT searches from the state of the run, for what chance will not find.

use cairn_sdk::model::blast::{Circuit, Lit, Start};
use cairn_sdk::model::{Bv, Trace};
use cairn_sdk::solver;
use cairn_search::probe::{Found, Probe};

use crate::arm::Ongoing;
use crate::novelty::Lead;
use crate::pump::Pump;
use crate::{Explorer, TURN};

/// Rough costs, in nanoseconds.
const PER_GATE: u64 = 250;
const PER_PROBE: u64 = 60_000;
const PER_CONFLICT: u64 = 4_000;
const PER_GATE_AND_CONFLICT: u64 = 6;

const FIRST_SLICE: u32 = 16;
const LAST_SLICE: u32 = 256;

impl Explorer {
    fn start_probe(&mut self, start: Start, seed: u64) -> Probe {
        Probe::new(self.signs.model, start, seed, solver())
    }

    /// Looks for a run. The conflicts come in growing slices, which tells roughly how many the search took.
    fn find(&mut self, probe: &mut Probe, cycles: usize, wanted: Lit, until: u64) -> Option<Trace> {
        let mut slice = FIRST_SLICE;
        loop {
            let found = probe.find(cycles, wanted, slice);
            let spent = if let Found::Open = found { slice } else { slice / 4 };
            let gates = probe.unrolling.circuit.gate_count() as u64;
            self.run.effort += u64::from(spent) * (PER_CONFLICT + gates * PER_GATE_AND_CONFLICT);
            match found {
                Found::Trace(trace) => return Some(trace),
                Found::Open if self.run.effort < until && slice < LAST_SLICE => slice *= 2,
                Found::Open | Found::Nothing => return None,
            }
        }
    }

    /// Whether a probe may grow by another cycle.
    fn has_room(&self, probe: &Probe) -> bool {
        PER_GATE * (probe.unrolling.size() as u64) < self.allowance
    }

    fn charge(&mut self, probe: &Probe) {
        self.run.effort += PER_PROBE + PER_GATE * probe.unrolling.size() as u64;
    }

    /// Asks for the goal, or for some landmark not yet seen. `start` is `Initial` or the run's state. It
    /// looks a few cycles further than `back`.
    pub fn probe(&mut self, start: Start, back: usize) {
        let is_initial = matches!(start, Start::Initial);
        let seed = if self.rng.bool() { 0 } else { self.rng.u64(..) };
        let mut probe = self.start_probe(start, seed);
        let most = back + (3 << self.rng.u32(..).trailing_zeros().min(6).div_euclid(2));
        let (narrows, until) = (self.rng.u8(..4) != 0, self.run.effort + self.allowance);
        let mut wishes = self.run.novelty.some_unseen(&mut self.rng);
        wishes.push((self.job.goal, true));
        let (mut wanted, mut cycles) = (Lit::FALSE, 0);
        while cycles < most && (cycles < 2 || self.has_room(&probe)) {
            if narrows {
                self.shape.narrowing.apply(&mut probe.unrolling, cycles);
            }
            for &(node, value) in &wishes {
                let here = probe.unrolling.bit(cycles, node).is(value);
                wanted = probe.unrolling.circuit.or(wanted, here);
            }
            probe.unrolling.legal(cycles);
            cycles += 1;
        }
        let mut found = self.find(&mut probe, cycles, wanted, until);
        if found.is_none() && (is_initial || std::mem::take(&mut self.cornered)) {
            found = self.find(&mut probe, cycles, Lit::TRUE, until + self.allowance);
        }
        self.charge(&probe);
        let Some(trace) = found else { return };
        let rows = self.run.sim.rows(&trace);
        if is_initial {
            self.run.begin(trace.initial);
        }
        self.run.follow(&rows);
    }

    /// Solves for one more of the steps that made the run's state novel, again and again. Between
    /// them, simulation repeats the last for as long as that works.
    pub fn streak(&mut self, mut lead: Lead) -> Option<Ongoing> {
        let until = self.run.effort + TURN;
        let longest = 3 << self.rng.u32(..).trailing_zeros().min(8).div_euclid(2);
        self.run.effort += 10 * lead.known.len() as u64;
        while self.run.effort < until {
            let rung = self.rung(&lead, longest)?;
            (self.run.follow(&rung) && lead.is_followed(&self.run.sim) && self.run.is_kept()).then_some(())?;
            let period = rung.len() / self.run.sim.row_length();
            let (mut pump, mut best) =
                (Pump::new(&self.run, period, &self.words, &mut self.rng)?, self.run.at());
            let (run, rng) = (&mut self.run, &mut self.rng);
            while self.pumps
                && run.effort < until
                && (0..pump.period(run)).all(|_| pump.step(run, rng))
                && run.is_kept()
                && lead.is_followed(&run.sim)
            {
                best = run.at();
            }
            run.go_to(best);
        }
        Some(Ongoing::Streak(lead))
    }

    /// The fewest rows that follow a lead.
    fn rung(&mut self, lead: &Lead, longest: usize) -> Option<Vec<u64>> {
        let mut probe = self.start_probe(Start::At(self.run.sim.state()), 0);
        let until = self.run.effort + self.allowance;
        let trace = (1..=longest).find_map(|cycles| {
            (cycles < 3 || self.run.effort < until && self.has_room(&probe)).then_some(())?;
            let word = probe.unrolling.word(cycles, lead.node);
            let mut wanted = !is_among(&mut probe.unrolling.circuit, &word, &lead.known);
            for &(node, value) in lead.keep.iter().take(if wanted == Lit::FALSE { 0 } else { usize::MAX }) {
                let (word, circuit) = (probe.unrolling.word(cycles, node), &mut probe.unrolling.circuit);
                let kept = circuit.equal(&word, &Circuit::constant(&Bv::new(word.len() as u32, value)));
                wanted = circuit.and(wanted, kept);
            }
            (wanted != Lit::FALSE).then(|| self.find(&mut probe, cycles, wanted, until)).flatten()
        });
        self.charge(&probe);
        Some(self.run.sim.rows(&trace?))
    }
}

/// Whether `word` is one of `values`, which are in order and agree above the bits of `word`.
fn is_among(circuit: &mut Circuit, word: &[Lit], values: &[u64]) -> Lit {
    let Some((&top, rest)) = word.split_last().filter(|_| !values.is_empty()) else {
        return Lit::from(!values.is_empty());
    };
    if values.len() as u128 == 1 << word.len() {
        return Lit::TRUE;
    }
    let (low, high) = values.split_at(values.partition_point(|value| value >> rest.len() & 1 == 0));
    match top.known() {
        Some(bit) => is_among(circuit, rest, if bit { high } else { low }),
        None => {
            let (high, low) = (is_among(circuit, rest, high), is_among(circuit, rest, low));
            circuit.ite(top, high, low)
        }
    }
}

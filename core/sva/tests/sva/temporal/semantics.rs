//! Monitors beside the reference evaluator.
//!
//! The rule is the standard's: an attempt fails in the first cycle after which it would fail even if every
//! condition, and its negation too, were true from then on. No monitor may be earlier or later than that.

use std::collections::BTreeMap;

use cairn_sva::temporal::{Directive, Obstacle};
use fastrand::Rng;

use super::bench::{Bench, Cycle, Options};
use super::property::{Bool, Logic, Pairing, Prop, Range, Seq, VARIABLES};
use super::random::Generator;
use super::reference::{Letter, Word};
use crate::seeded;

/// A larger monitor is too slow to run.
const MAX_NODES: usize = 3000;

/// The attempts that have failed or been covered by the end of a trace, by the cycles in which they started.
pub fn decided(prop: &Prop, directive: Directive, trace: &[Cycle]) -> Vec<usize> {
    let (mut found, numbered) = (Vec::new(), Vec::from_iter(trace.iter().enumerate()));
    for stretch in numbered.split(|(_, cycle)| cycle.disables) {
        let ticks = Vec::from_iter(stretch.iter().filter(|(_, cycle)| cycle.ticks));
        let letters = Vec::from_iter(ticks.iter().map(|(_, cycle)| cycle.letter));
        let mut word = Word::new(&letters);
        let mut is_hit =
            |at| if directive == Directive::Cover { word.covers(prop, at) } else { word.fails(prop, at) };
        found.extend((0..ticks.len()).filter(|&at| ticks[at].1.enables && is_hit(at)).map(|at| ticks[at].0));
    }
    found
}

/// Draws cycles, with odds of its own for each signal, so that long runs and long silences both come.
pub struct Odds {
    signals: [f64; 3],
    disables: f64,
    ticks: f64,
    enables: f64,
}

impl Odds {
    pub fn new(rng: &mut Rng, is_gated: bool, length: usize) -> Odds {
        let rare = 1.5 / length as f64;
        let mut pick = |options: &[f64]| options[rng.usize(..options.len())];
        let signals = [(); 3].map(|()| pick(&[rare, 0.25, 0.5, 0.75, 1.0 - rare]));
        let (ticks, enables) =
            if is_gated { (pick(&[1.0, 0.7]), pick(&[1.0, 0.5, 2.0 * rare])) } else { (1.0, 1.0) };
        Odds { signals, disables: pick(&[0.0, 0.0, rare]), ticks, enables }
    }

    pub fn draw(&self, rng: &mut Rng) -> Cycle {
        let data = rng.u8(..4);
        let mut flip = |odds: f64| rng.f64() < odds;
        let letter = Letter { signals: self.signals.map(&mut flip), data };
        Cycle { letter, disables: flip(self.disables), ticks: flip(self.ticks), enables: flip(self.enables) }
    }
}

pub fn show(trace: &[Cycle]) -> String {
    trace.iter().map(Cycle::to_string).collect::<Vec<_>>().join(" ")
}

/// What a test came across, to show that it did not pass for want of cases.
#[derive(Debug, Default)]
pub struct Tally(BTreeMap<&'static str, usize>);

impl Tally {
    fn count(&mut self, what: &'static str, happened: bool) {
        *self.0.entry(what).or_default() += usize::from(happened);
    }

    pub fn assert_at_least(&self, wanted: &[(&str, usize)]) {
        println!("{self:?}");
        assert!(wanted.iter().all(|(what, least)| self.0.get(what) >= Some(least)), "{self:?}");
    }

    /// A random trace would end within a few cycles. So this one steers round the monitor's hits: some of
    /// those are checked to be real, and all of the trace that is left to have none.
    fn compare(&mut self, bench: &Bench, prop: &Prop, options: Options, length: usize, rng: &mut Rng) {
        let (mut trace, mut states, mut ends) = (Vec::new(), bench.start(), Vec::new());
        let mut odds = Odds::new(rng, options.is_gated, length);
        let describe = |trace: &[Cycle]| format!("{:?} {prop}\n  on {}", options.directive, show(trace));
        for _ in 0..3 * length {
            let cycle = odds.draw(rng);
            let (hit, next) = bench.step(&states, cycle);
            if !hit {
                states = next;
                trace.push(cycle);
            } else if ends.last().is_some_and(|&(at, _)| at == trace.len()) {
                odds = Odds::new(rng, options.is_gated, length);
            } else {
                ends.push((trace.len(), cycle));
            }
            if trace.len() == length {
                break;
            }
        }
        assert!(decided(prop, options.directive, &trace).is_empty(), "no hit: {}", describe(&trace));
        assert!(ends.is_empty() || !bench.monitor.is_inert, "inert: {}", describe(&trace));
        for &(at, cycle) in ends.first().into_iter().chain(ends.iter().skip(1).rev().take(2)) {
            let trace = [&trace[..at], &[cycle]].concat();
            assert!(!decided(prop, options.directive, &trace).is_empty(), "false hit: {}", describe(&trace));
            self.count("hits", true);
            self.count("late hits", 2 * at > length);
        }
        self.count("whole traces", trace.len() == length);
    }

    /// With each kind of directive in turn.
    fn check(&mut self, prop: &Prop, variables: usize, traces: usize, length: usize, rng: &mut Rng) {
        let kinds = [Directive::Assert, Directive::Cover, Directive::Assert, Directive::Assume];
        let directive = kinds[rng.usize(..if variables > 0 { 3 } else { 4 })];
        let declared: String =
            VARIABLES[..variables].iter().map(|name| format!("logic [1:0] {name}; ")).collect();
        let source = format!("property p; {declared}disable iff (r) {prop};\np");
        // No trace is long enough to show this bound.
        let options = Options { directive, bound: Some(length as u32 + 30), is_gated: rng.usize(..3) > 0 };
        self.judge(Bench::new(&source, options), prop, options, (traces, length), rng);
    }

    /// Compares a monitor on so many traces of a length, or counts why there is none.
    pub fn judge(
        &mut self,
        bench: Result<Bench, Obstacle>,
        prop: &Prop,
        options: Options,
        (traces, length): (usize, usize),
        rng: &mut Rng,
    ) {
        let bench = match bench {
            Err(Obstacle::Unsupported(why)) if why.contains("a bound on a sequence with several clocks") => {
                return self.count("unbounded", true);
            }
            Ok(bench) => bench,
            Err(Obstacle::Unsupported(why)) if why.contains("over the limit") => {
                return self.count("large", true);
            }
            Err(Obstacle::Unsupported(why)) if why.contains("several values") => {
                return self.count("several", true);
            }
            Err(Obstacle::Syntax(why)) if why.contains("has no value") => {
                return self.count("unassigned", true);
            }
            Err(obstacle) => panic!("{prop}: {obstacle}"),
        };
        self.count("compiled", true);
        self.count("counters", bench.has("count"));
        self.count("rings", bench.has("ring"));
        if bench.model.node_count() > MAX_NODES {
            return self.count("slow", true);
        }
        self.count("compared", true);
        (0..traces).for_each(|_| self.compare(&bench, prop, options, length, rng));
    }
}

#[test]
fn random_properties_agree_with_the_reference() {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeded(4000) {
        let (depth, size) = [(0, 3), (1, 2), (2, 1), (3, 0), (2, 2)][seed as usize % 5];
        let prop = Generator::new(&mut rng).property(depth, size);
        tally.check(&prop, 0, 3, 12, &mut rng);
    }
    tally.assert_at_least(&[("compared", 3800), ("late hits", 2000), ("whole traces", 5000)]);
}

#[test]
fn local_variables_agree_with_the_reference() {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeded(1500) {
        let (variables, (depth, size)) = (1 + seed as usize % 2, [(0, 2), (1, 1), (2, 1)][seed as usize % 3]);
        let prop = Generator::new(&mut rng).with_variables(
            variables - usize::from(seed % 8 == 1),
            variables,
            depth,
            size,
        );
        // The compiler does not see a read that cannot matter, and so does not ask that it has a value.
        if !["or 1'b1", "1'b1 or"].iter().any(|idle| prop.to_string().contains(idle)) {
            tally.check(&prop, variables, 2, 8, &mut rng);
        }
    }
    tally.assert_at_least(&[("compared", 1000), ("late hits", 300), ("several", 10), ("unassigned", 10)]);
}

#[test]
fn counters_and_rings_agree_with_the_reference() {
    let mut tally = Tally::default();
    // The reference is slow on long ranges.
    for (seed, mut rng) in seeded(500).take(1500) {
        let (mut generator, variables) = (Generator::new(&mut rng), usize::from(seed % 10 == 0));
        generator.long_ranges = 1;
        let prop = match seed % 3 {
            _ if variables > 0 => generator.with_variables(1, 1, 0, 1),
            0 => generator.property(0, 2),
            _ => generator.property(1, 1),
        };
        if generator.long_ranges == 0 {
            tally.check(&prop, variables, 3, if is_longest(&prop) { 180 } else { 50 }, &mut rng);
        }
    }
    tally.assert_at_least(&[("counters", 80), ("rings", 10), ("late hits", 100)]);
}

/// It has a range that is long enough for a ring.
fn is_longest(prop: &Prop) -> bool {
    prop.to_string().split(|c: char| !c.is_ascii_digit()).any(|number| number.parse().unwrap_or(0) > 60)
}

fn signal(signal: usize) -> Seq {
    Seq::Bool(Bool::Is(signal, true))
}

fn holds(seq: Seq) -> Box<Prop> {
    Prop::Seq("", seq).into()
}

fn after_a(then: Prop) -> Prop {
    Prop::Suffix { first: signal(0), for_all: true, is_next: false, then: then.into() }
}

/// Random properties seldom have a ring, and it has the most to get wrong.
#[test]
fn rings_and_shift_registers_agree_with_the_reference() {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeded(100) {
        let count = [10, 13, 66, 67, 68, 69][rng.usize(..6)];
        let (exactly, b) = (Range(count, Some(count)), Bool::Is(1, true));
        let then_c = |first: Seq| Seq::Delay(Some(first.into()), Range(0, Some(0)), signal(2).into());
        let delayed = |range| Seq::Delay(None, range, signal(2).into());
        let seq = match seed % 5 {
            0 => delayed(exactly),
            1 => Seq::Throughout(b, delayed(Range(count, Some(count + 11))).into()),
            2 => then_c(Seq::Repeat(signal(1).into(), exactly)),
            3 => {
                let idle = Seq::Repeat(Seq::Bool(Bool::Is(2, false)).into(), Range(0, None));
                let once = Seq::Delay(Some(signal(1).into()), Range(1, Some(1)), idle.into());
                then_c(Seq::Repeat(once.into(), Range(10, Some(10))))
            }
            _ => then_c(Seq::Goto(b, exactly)),
        };
        let prop = match seed / 5 % 2 {
            0 => after_a(*holds(seq)),
            _ => after_a(Prop::Not(holds(seq))),
        };
        tally.check(&prop, 0, 3, 3 * count, &mut rng);
    }
    tally.assert_at_least(&[("rings", 25), ("late hits", 100)]);
}

/// A waypoint can be met again and again, so its monitor must not lose an attempt to one that is covered first.
#[test]
fn a_cover_has_a_hit_whenever_an_attempt_is_newly_covered() {
    let mut later_hits = 0;
    for (seed, mut rng) in seeded(300) {
        let mut generator = Generator { long_ranges: 1, ..Generator::new(&mut rng) };
        let prop = if seed % 2 == 0 { generator.property(0, 2) } else { generator.property(1, 1) };
        let options = Options { directive: Directive::Cover, bound: None, is_gated: rng.bool() };
        if is_longest(&prop) {
            continue;
        }
        let Ok(bench) = Bench::new(&format!("disable iff (r) {prop}"), options) else { continue };
        if bench.model.node_count() > MAX_NODES {
            continue;
        }
        let odds = Odds::new(&mut rng, options.is_gated, 32);
        let trace = Vec::from_iter((0..32).map(|_| odds.draw(&mut rng)));
        let (hits, mut before) = (Vec::from_iter(bench.hits(trace.clone())), 0);
        for end in 0..trace.len() {
            let covered = decided(&prop, Directive::Cover, &trace[..=end]).len();
            assert!(covered == before || hits.contains(&end), "{prop} at {end} of {}", show(&trace));
            later_hits += usize::from(covered > before && before > 0);
            before = covered;
        }
    }
    assert!(later_hits > 1000, "{later_hits}");
}

#[test]
fn a_bound_turns_liveness_into_a_window() {
    let (b, c) = (|| holds(signal(1)), || holds(signal(2)));
    let mut tally = Tally::default();
    for (seed, mut rng) in seeded(30) {
        let bound = [0, 1, 3, 11][seed as usize % 4];
        let within = |min, prop| Prop::Eventually(Range(min, Some(min + bound)), prop);
        let until = |overlaps| Prop::Until { holds: b(), is_strong: false, overlaps, end: c() };
        let both = |p: Prop, q: Prop| Prop::Logic(p.into(), Logic::And, q.into());
        let twice = Seq::Goto(Bool::Is(1, true), Range(2, Some(2)));
        let cycles = Seq::Repeat(Seq::Bool(Bool::Constant(true)).into(), Range(2, Some(2 + bound)));
        let cases = [
            ("s_eventually b", within(0, b())),
            ("s_eventually [2:$] b", within(2, b())),
            ("strong(##[1:$] b)", within(1, b())),
            ("strong(##5 b[->1])", within(5, b())),
            ("strong(b[->2])", *holds(Seq::Pair(twice.into(), Pairing::Intersect, cycles.into()))),
            ("not always !b", within(0, b())),
            ("##[1:$] b #-# c", within(1, both(*b(), *c()).into())),
            ("not (##[1:$] b |-> !c)", within(1, both(*b(), *c()).into())),
            ("b s_until c", both(until(false), within(0, c()))),
            ("b s_until_with c", both(until(true), within(0, c()))),
            ("always s_eventually b", Prop::Always(Range(0, None), within(0, b()).into())),
        ];
        for (live, bounded) in cases {
            let (text, bounded) = (format!("disable iff (r) a |-> {live}"), after_a(bounded));
            assert_eq!(Bench::new(&text, Directive::Assert).err(), Some(Obstacle::Liveness), "{live}");
            assert!(!Bench::new(&text, Directive::Cover).unwrap().monitor.is_bounded, "{live}");
            let options = Options { directive: Directive::Assert, bound: Some(bound as u32), is_gated: true };
            let bench = Bench::new(&text, options).unwrap();
            assert!(bench.monitor.is_bounded, "{live}");
            tally.compare(&bench, &bounded, options, 30, &mut rng);
        }
    }
    tally.assert_at_least(&[("hits", 200)]);
}

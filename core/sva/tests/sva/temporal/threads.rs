//! The monitors that keep a bit for each thread: those for ranges in a row, and those of end points.

use cairn_sva::temporal::{self, Directive, Monitor, Setting};

use super::bench::{Bench, Cycle, Options};
use super::random::Generator;
use super::reference::Word;
use super::semantics::{Odds, Tally, show};
use crate::seeded;

/// With more bits of choices in a cycle, it takes too long to try them all.
const MAX_CHOICES: u32 = 3;

fn compare(may_guess: bool, count: u64) -> Tally {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeded(count) {
        let (depth, size) = [(0, 3), (1, 2), (2, 1)][seed as usize % 3];
        let (declared, prop) = match may_guess && seed % 4 == 0 {
            true => ("logic [1:0] v;", Generator::new(&mut rng).with_variables(1, 1, 0, 2)),
            false => ("", Generator::new(&mut rng).property(depth, size)),
        };
        let directive = if seed % 5 == 0 { Directive::Cover } else { Directive::Assert };
        let options = Options { directive, bound: Some(12), is_gated: rng.bool() };
        let source = format!("property p; {declared} disable iff (r) {prop};\np");
        let bench = Bench::built_by(&source, options, |model, spec, setting| {
            temporal::monitor_of_threads(model, spec, &Setting { may_guess, ..setting })
        });
        let choices = |it: &Bench| it.monitor.choices.iter().map(|&node| it.model.width(node)).sum::<u32>();
        if bench.as_ref().map_or(0, choices) <= if may_guess { MAX_CHOICES } else { u32::MAX } {
            assert!(may_guess || bench.as_ref().map_or(0, choices) == 0, "{prop}");
            tally.judge(bench, &prop, options, (2, 10), &mut rng);
        }
    }
    tally
}

#[test]
fn a_monitor_that_guesses_agrees_with_the_reference() {
    compare(true, 700).assert_at_least(&[("compared", 500), ("late hits", 200)]);
}

#[test]
fn a_monitor_of_pipelines_agrees_with_the_reference() {
    compare(false, 1200).assert_at_least(&[("compared", 700), ("late hits", 300)]);
}

fn end_points(text: &str, is_matched: bool) -> Bench {
    let bench = Bench::built_by(text, Directive::Cover.into(), |model, spec, setting| {
        let (reader, enable) = (is_matched.then_some(setting.enable), model.boolean(true));
        let (hit, states) = temporal::end_point(model, spec, &Setting { enable, ..setting }, reader)?;
        let states = states.into_iter().enumerate().map(|(place, it)| (place.to_string(), it)).collect();
        Ok(Monitor {
            hit,
            guard: enable,
            underway: None,
            states,
            choices: Vec::new(),
            is_bounded: false,
            is_inert: false,
        })
    });
    bench.unwrap_or_else(|obstacle| panic!("{text}: {obstacle}"))
}

#[test]
fn a_sequence_is_triggered_wherever_a_match_ends() {
    let mut ends = 0;
    for (seed, mut rng) in seeded(500) {
        let seq = Generator::new(&mut rng).admitting(1 + seed as usize % 3, |_, some| some);
        let odds = Odds::new(&mut rng, true, 12);
        let trace = Vec::from_iter((0..12).map(|_| odds.draw(&mut rng)));
        let has_end = |&last: &usize| {
            let letters = Vec::from_iter(trace[..=last].iter().filter(|it| it.ticks).map(|it| it.letter));
            trace[last].ticks && Word::new(&letters).ends_a_match(&seq)
        };
        let (text, expected) = (seq.at(0), Vec::from_iter((0..trace.len()).filter(has_end)));
        let found = Vec::from_iter(end_points(&text, false).hits(trace.clone()));
        assert_eq!(found, expected, "{text} on {}", show(&trace));
        ends += found.len();
    }
    assert!(ends > 1000, "{ends}");
}

/// The clock that reads the match ticks in each cycle that has no `-`.
#[test]
fn a_match_is_kept_until_the_next_tick_of_its_reader() {
    let trace = "a b - - 0 0 a b- 0 0".split(' ').map(Cycle::parse);
    assert_eq!(Vec::from_iter(end_points("a ##1 b", true).hits(trace)), [2, 3, 4, 8]);
}

//! Properties over several clocks, beside their rewriting into properties with none (IEEE 1800, F.5.1).
//!
//! The clock `@(posedge b)` ticks in each cycle in which `b` is 1.

use cairn_sva::temporal::Directive;
use fastrand::Rng;

use super::bench::{Bench, Options};
use super::property::{Bool, Logic, Prop, Range, SIGNALS, Seq};
use super::random::Generator;
use super::semantics::Tally;
use crate::seeded;

fn any_clock(rng: &mut Rng) -> usize {
    rng.usize(1..3)
}

fn ticks(clock: usize, count: usize) -> Seq {
    let any = Seq::Repeat(Seq::Bool(Bool::Constant(true)).into(), Range(count, Some(count)));
    Seq::Clocked(clock, any.into())
}

fn joined(first: Seq, delay: usize, second: Seq) -> Seq {
    Seq::Delay(Some(first.into()), Range(delay, Some(delay)), second.into())
}

fn suffix(first: Seq, for_all: bool, then: Prop) -> Prop {
    Prop::Suffix { first, for_all, is_next: false, then: then.into() }
}

/// A sequence that starts on `clock`, and perhaps goes on with others.
fn sequence(rng: &mut Rng, clock: usize) -> Seq {
    // In the standard's best future, a clock may also pause. So it gives up later on lengths that cannot fit.
    let own = loop {
        let size = rng.usize(..3) / 2 + rng.usize(..2);
        let own =
            Seq::Clocked(clock, Generator::new(rng).admitting(size, |empty, some| some && !empty).into());
        if !["intersect", "within"].iter().any(|word| own.at(0).contains(word)) {
            break own;
        }
    };
    let next = any_clock(rng);
    if rng.usize(..3) == 0 { joined(own, rng.usize(..2), sequence(rng, next)) } else { own }
}

/// The text of a property that starts on `clock`, and the same property with no clock outside its sequences.
fn property(rng: &mut Rng, clock: usize, depth: usize) -> (String, Prop) {
    if depth == 0 {
        let seq = sequence(rng, clock);
        return (format!("({})", seq.at(0)), Prop::Seq("", seq));
    }
    let (other, kind, signal, flag) = (any_clock(rng), rng.usize(..8), rng.usize(..3), rng.bool());
    let own = if kind < 4 { other } else { clock };
    let depths = [depth - 1, rng.usize(..depth)];
    let ((p, first), (q, second)) = (property(rng, own, depths[0]), property(rng, own, depths[1]));
    let (name, tick) = (SIGNALS[signal], Seq::Bool(Bool::Is(clock, true)));
    let (text, prop) = match kind {
        0 => {
            let seq = sequence(rng, clock);
            let text = format!("({}) {} {p}", seq.at(0), if flag { "|=>" } else { "|->" });
            (text, suffix(if flag { joined(seq, 1, ticks(other, 1)) } else { seq }, true, first))
        }
        1 => (format!("nexttime [{signal}] {p}"), suffix(ticks(clock, signal + 1), true, first)),
        2 => {
            let branch = |value, then| {
                suffix(Seq::Clocked(clock, Seq::Bool(Bool::Is(signal, value)).into()), true, then)
            };
            let both = Prop::Logic(branch(true, first).into(), Logic::And, branch(false, second).into());
            (format!("if ({name}) {p} else {q}"), both)
        }
        3 => {
            let (holds, end) = (suffix(tick.clone(), true, first).into(), suffix(tick, false, second).into());
            (format!("{p} until {q}"), Prop::Until { holds, is_strong: false, overlaps: false, end })
        }
        4 if flag => (format!("not {p}"), Prop::Not(first.into())),
        4 => (format!("{p} or {q}"), Prop::Logic(first.into(), Logic::Or, second.into())),
        5 => {
            let (seq, (r, third)) = (sequence(rng, clock), property(rng, 3 - clock, 0));
            let text = format!("({}) |=> {p} and {r}", seq.at(0));
            let then = Prop::Logic(first.into(), Logic::And, third.into()).into();
            (text, Prop::Suffix { first: seq, for_all: true, is_next: true, then })
        }
        _ => {
            let (prefix, condition) =
                if kind == 6 { ("", Bool::Is(signal, true)) } else { ("sync_", Bool::Both(signal, clock)) };
            let text = format!("{prefix}{}_on ({name}) {p}", if flag { "accept" } else { "reject" });
            (text, Prop::Abort { accepts: flag, condition, inner: first.into() })
        }
    };
    (format!("(@(posedge {}) {text})", SIGNALS[clock]), prop)
}

#[test]
fn properties_over_several_clocks_agree_with_the_reference() {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeded(600) {
        let (clock, depth) = (any_clock(&mut rng), seed as usize % 3);
        let (text, prop) = property(&mut rng, clock, depth);
        let prop = suffix(Seq::Bool(Bool::Is(clock, true)), true, prop);
        // The rewriting keeps what is vacuous only for a sequence.
        let kinds = [Directive::Assert, Directive::Assume, Directive::Cover];
        let directive = kinds[rng.usize(..if depth == 0 { 3 } else { 2 })];
        let options = Options { directive, bound: Some(14), is_gated: false };
        let bench = Bench::new(&format!("disable iff (r) {text}"), options);
        tally.judge(bench, &prop, options, (3, 12), &mut rng);
    }
    tally.assert_at_least(&[("compared", 450), ("late hits", 300), ("whole traces", 500)]);
}

/// An abort that can act between ticks makes a monitor wait for its clock in each condition, as several clocks do.
#[test]
fn an_abort_that_never_acts_changes_nothing() {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeded(600) {
        let (depth, size) = [(0, 3), (1, 1), (2, 1)][seed as usize % 3];
        let prop = Generator::new(&mut rng).property(depth, size);
        let directive = if seed % 2 == 0 { Directive::Assert } else { Directive::Cover };
        let options = Options { directive, bound: Some(14), is_gated: true };
        let bench = Bench::new(&format!("disable iff (r) accept_on (1'b0) {prop}"), options);
        tally.judge(bench, &prop, options, (2, 12), &mut rng);
    }
    tally.assert_at_least(&[("compared", 500), ("late hits", 200)]);
}

//! No text may make the crate panic or hang. `CAIRN_FUZZ_SECONDS` says how long to try.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use cairn_sva::temporal::{Directive, state};
use cairn_sva::token::{Gap, join, tokens};
use fastrand::Rng;

use super::bench::{Bench, Options};
use super::named::DECLARATIONS;
use super::random::Generator;
use super::stated::Stage;
use crate::generate::expression;

const PIECES: &str = "( ) [ ] { } , ; : :: . ' \\ \" ` `\" $ @ # ## [* [= [-> [+] |-> |=> #-# = += ++ ? /* */ // \n \r\n \\\n \
    é \u{0} \u{feff} 0 1 70 99999999999 4'd 'x a d v x clk top. and or not if else iff disable until s_until throughout \
    intersect within first_match( strong( s_eventually always nexttime posedge @(posedge $global_clock $past( $rose( \
    local input int untyped pair( both( .x( plain property assume case( default endcase accept_on( .triggered edge";

const SAMPLES: [&str; 9] = [
    "@(posedge a) reject_on (r) case (d) 0, 1: b ##1 @(posedge c) a; default plain.triggered; endcase",
    "@(posedge clk) disable iff (r) $rose(a) |=> $past(d, 40, b) == d /* same */ ##[1:3] c",
    "@(posedge left) x && $stable(d) |-> \\a  ##1 {a, b} inside {[1:2]} // late",
    "guarded(r, posedge clk, pair(.x(a), .y(later(b, 1))))",
    "follows(twice(plain), pkg::ends(both(a)) and neither(a, b))",
    "a |-> echo(d, TWO) or counts",
    "steps and through",
    "gap(same, 2) |-> maybe ##1 top(d)",
    "`define M(x) `\"x\\\"`\" \\\n \"text\\\" more\" x``y",
];

fn mutate(text: &str, rng: &mut Rng) -> String {
    let (pieces, mut text) = (Vec::from_iter(PIECES.split(' ')), text.to_string());
    for _ in 0..rng.usize(..4) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + rng.usize(..12));
        let (piece, part) = (rng.choice(&pieces).unwrap(), text[start..end].to_string());
        match rng.usize(..8) {
            0 | 1 => text.insert_str(start, piece),
            2 | 3 => text.insert_str(text[..start].rfind(' ').unwrap_or(0), &format!(" {piece} ")),
            4 => text.replace_range(start..end, ""),
            5 => text.replace_range(start..end, piece),
            6 => text.insert_str(start, &part.repeat(rng.choice([1, 1, 2, 3, 200]).unwrap())),
            _ => text.insert_str(text.floor_char_boundary(rng.usize(..=text.len())), &part),
        }
    }
    text
}

/// How many of the readers accept it.
fn read(text: &str, declarations: &str, rng: &mut Rng) -> usize {
    let all = Vec::from_iter(tokens(text, 0));
    assert!(
        all.iter().all(|it| !it.text.is_empty() && text[it.place.offset as usize..].starts_with(&*it.text))
    );
    join(&all);
    let directive = rng.choice([Directive::Assert, Directive::Assume, Directive::Cover]).unwrap();
    let bound = rng.bool().then(|| rng.u32(..20));
    let Stage { mut model, symbols } =
        if rng.bool() { Stage::with_one_clock() } else { Stage::with_two_clocks() };
    let errors = [cairn_sva::parse(text).err(), state(text, directive, bound, &mut model, &symbols).err()];
    for error in errors.iter().flatten() {
        assert!(text.get(error.span.clone()).is_some() && error.render(text).ends_with('^'), "{error:?}");
    }
    let source = format!("{declarations}\n{}", text.replace('\n', " "));
    let bench = Bench::new(&source, Options { directive, bound, is_gated: true });
    errors.iter().filter(|error| error.is_none()).count() + usize::from(bench.is_ok())
}

#[test]
fn a_mutated_text_is_compiled_or_refused() {
    let seconds = std::env::var("CAIRN_FUZZ_SECONDS").ok().map(|it| it.parse().expect("a number of seconds"));
    let (began, mut accepted) = (Instant::now(), 0);
    let goes_on = |seed: &u64| seconds.map_or(*seed < 10_000, |it| began.elapsed() < Duration::from_secs(it));
    for seed in (0..).take_while(goes_on) {
        let rng = &mut Rng::with_seed(seed);
        let text = match seed % 4 {
            0 => expression(rng, 3),
            1 => Generator::new(rng).property(2, 1).to_string(),
            _ => rng.choice(SAMPLES).unwrap().to_string(),
        };
        let (text, declarations) = match seed % 4 {
            3 => (text, mutate(&mutate(DECLARATIONS, rng), rng)),
            _ => (mutate(&text, rng), DECLARATIONS.to_string()),
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&text, &declarations, rng)));
        accepted += outcome.unwrap_or_else(|_| panic!("seed {seed}: {text:?}"));
    }
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn tokens_are_the_same_with_any_line_ends() {
    let text =
        "`define M(x) x \\\n  + 1 // note \\\n  - \"a\\\nb\" \\odd.name\nnext /* one\ntwo */ ##[1:$] 4'b1?";
    let read = |text: &str| Vec::from_iter(tokens(text, 0).map(|it| (it.text.replace('\r', ""), it.gap)));
    let (plain, words) =
        (read(text), "`define M ( x ) x + 1 - \"a\\\nb\" \\odd.name next ## [ 1 : $ ] 4 'b1 ?");
    assert!(plain.iter().map(|it| &it.0).eq(words.split(' ')));
    assert_eq!(
        [6, 8, 11, 12].map(|at| plain[at].1),
        [Gap::Continuation, Gap::Continuation, Gap::Line, Gap::Space]
    );
    assert_eq!(read(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), plain);
}

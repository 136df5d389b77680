//! Seeded random sequences of legal events. Neither the fold, nor the scheduler, nor a report or prompt may panic on one, and
//! the fold must allow every step that the scheduler takes.

mod invent;
mod walk;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cairn_hunt::{Elaboration, Event, Settings};
use cairn_ledger::Reader;
use cairn_model::Design;

use crate::bench::{Bench, is_long};
use walk::Walk;

/// Each check is met in the first cycle in which its own input is 1, so a trace of any length is easy to make.
const DESIGN: &str = "\
module top (input logic clk, input logic a, input logic b, input logic c, input logic off);
  logic [7:0] age = 0;
  always_ff @(posedge clk) age <= age + 1;
  always @(posedge clk) begin
    m_on : assume (!off);
    never_a : assert (!a);
    meet_a : cover (a);
    meet_b : cover (b);
    if (!off) never_b : assert (!b);
  end
  never_c : assert property (@(posedge clk) c |-> off);
endmodule
";

/// What a real hunt began with.
struct Opening {
    settings: Settings,
    stated: Elaboration,
    design: Design,
}

fn opening(bench: &Bench, selection: &[&str]) -> Opening {
    let hunt = bench
        .hunt(&[&["top.sv", "--top", "top", "--reset", "none", "--budget", "0.001"], selection].concat());
    let reader = Reader::open(&hunt.out.join("ledger.db")).unwrap();
    let entries = reader.entries().unwrap();
    let [Event::HuntStarted(settings), Event::DesignElaborated(stated)] =
        [0, 1].map(|number| serde_json::from_str(&entries[number].body).unwrap())
    else {
        panic!("a hunt starts with its settings and its design")
    };
    let text = |blob| String::from_utf8(reader.get(blob).unwrap()).unwrap();
    let design = Design::from_texts(&text(&stated.revision), &text(&stated.symbols)).unwrap();
    Opening { settings, stated, design }
}

#[test]
fn no_sequence_of_legal_events_panics() {
    let bench = Bench::with_file("top.sv", DESIGN);
    let openings =
        [&[][..], &["--all"], &["--covers"], &["--assertion", "never_c"], &["--all", "--depth", "9"]]
            .map(|selection| opening(&bench, selection));
    let (mut kinds, mut failed) = (BTreeSet::new(), Vec::new());
    for seed in 0..if is_long() { 2000 } else { 100 } {
        let walk = AssertUnwindSafe(|| Walk::new(&openings[seed % openings.len()], seed as u64).run());
        match catch_unwind(walk) {
            Ok(seen) => kinds.extend(seen),
            Err(_) => failed.push(seed),
        }
    }
    assert!(failed.is_empty(), "these seeds panic: {failed:?}");
    assert_eq!(kinds, BTreeSet::from_iter(cairn_hunt::event_kinds()), "every kind of event occurs");
}

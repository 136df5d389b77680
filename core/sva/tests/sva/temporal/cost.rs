//! What monitors cost, in nodes and in bits of state.

use cairn_model::{Model, Sort};
use cairn_sva::temporal::Directive::{self, Assert, Assume, Cover};
use cairn_sva::temporal::{Setting, monitor};

use super::bench::{Bench, Cycle, Options};
use super::stated::Stage;

/// The bits of all registers, and those of all memories.
fn bits(model: &Model) -> (u64, u64) {
    model.states().iter().fold((0, 0), |(registers, memories), state| match model.sort(state.node) {
        Sort::Bv(width) => (registers + u64::from(width), memories),
        Sort::Array { index, word } => (registers, memories + (u64::from(word) << index)),
    })
}

fn bench(text: &str, directive: Directive) -> Bench {
    let source =
        format!("property p; {} {text};\np", if text.contains("v =") { "logic [1:0] v;" } else { "" });
    let options = Options { directive, bound: Some(5000), is_gated: false };
    Bench::new(&source, options).unwrap_or_else(|obstacle| panic!("{text:.100}: {obstacle}"))
}

/// Each with a trace, as its first cycle, the 4999 after that and the next, whose first hit is in the last.
#[test]
fn thousands_of_cycles_take_a_counter_or_a_ring() {
    let (counter, ring) = (0, 8192);
    let cases = [
        (Assert, "a |-> ##5000 b", ring, ["a", "", ""]),
        (Assert, "a |-> ##[1:5000] b", counter, ["a", "a", ""]),
        (Assert, "a |-> ##[2500:5000] b", ring / 2, ["a", "", ""]),
        (Assert, "a |=> b[*5000]", counter, ["a", "b", ""]),
        (Assert, "b[*5000] |=> c", counter, ["b", "b", ""]),
        (Assert, "a ##1 b[*5000] |-> c", ring, ["a", "b", "b"]),
        (Assert, "a ##[1:5000] b |-> c", counter, ["a", "", "b"]),
        (Assert, "a |=> b[->5000] ##0 c", ring, ["a", "b", "b"]),
        (Assert, "a |-> c throughout ##[1:5000] b", counter, ["ac", "c", "c"]),
        (Assert, "a |-> first_match(##[1:5000] b) ##1 c", counter, ["a", "", ""]),
        (Assert, "a |-> b within 1[*5001]", counter, ["a", "", ""]),
        (Assert, "a |-> always [1:5000] b", counter, ["a", "b", ""]),
        (Assert, "a |-> s_eventually b", counter, ["a", "", ""]),
        (Assert, "a |-> c s_until b", counter, ["ac", "c", "c"]),
        (Assert, "a |-> strong(b[->1])", counter, ["a", "", ""]),
        (Assert, "disable iff (r) (a, v = d) |-> ##5000 d == v", counter, ["a1", "", "2"]),
        (Cover, "b[*5001]", counter, ["b", "b", "b"]),
        (Cover, "a ##[1:5000] b", counter, ["a", "", "b"]),
        (Cover, "a |-> ##5000 b", ring, ["a", "", "b"]),
    ];
    for (directive, text, memory, [first, middle, last]) in cases {
        let bench = bench(text, directive);
        let (nodes, (registers, memories)) = (bench.model.node_count(), bits(&bench.model));
        assert!(
            nodes < 150 && registers < 50 && memories == memory,
            "{text}: {nodes}, {registers}, {memories}"
        );
        let trace = [first].into_iter().chain([middle; 4999]).chain([last]).map(Cycle::parse);
        assert_eq!(bench.hits(trace).next(), Some(5000), "{text}");
    }
}

#[test]
fn a_deep_past_is_a_ring() {
    let mut stage = Stage::with_one_clock();
    let node = stage.state("$past(a, 5000)", Cover).unwrap().node;
    assert!(stage.model.node_count() < 30);
    assert_eq!(bits(&stage.model), (13, 8192));
    let trace = Vec::from_iter((0..10_010).map(|at| Cycle::parse(if at == 3 { "a" } else { "" })));
    let values = stage.values(node, &trace);
    assert_eq!(Vec::from_iter((0..trace.len()).filter(|&at| values[at])), [5003]);
}

/// So many copies of a form, each with conditions of its own.
pub fn copies(count: usize, form: &str, between: &str) -> String {
    let copy = |at: usize| {
        form.replace('X', &format!("{{a, d}} * 12'd{} < 9", at + 2))
            .replace('Y', &format!("{{b, d}} * 12'd{} < 9", at + 2))
    };
    Vec::from_iter((0..count).map(copy)).join(between)
}

#[test]
fn many_conditions_cost_in_proportion() {
    let cases = [
        (Assert, copies(100, "(X |=> Y)", " and ")),
        (Assert, format!("a |=> {}", copies(100, "(X ##1 Y)", " and "))),
        (Assert, format!("a |=> {}", copies(100, "X", " or "))),
        (Assert, format!("{} |=> c", copies(100, "X", " and "))),
        (Assert, format!("a |-> {}", copies(100, "X", " ##1 "))),
        (Assert, format!("a |-> {}", copies(100, "X", " ##0 "))),
        (Assert, copies(50, "if (X) ##1 Y", " else ")),
        (Cover, copies(100, "X ##1 Y", " or ")),
    ];
    for (directive, text) in cases {
        let model = bench(&text, directive).model;
        assert!(model.node_count() < 3000 && bits(&model).0 <= 200, "{text:.80}: {}", model.node_count());
    }
}

#[test]
fn ranges_in_a_row_cost_their_sum_in_an_assertion_and_at_most_its_square_in_an_assumption() {
    let handshake = "r |-> ##[0:4] a ##1 c[*1:5] ##0 b ##1 d[*1:5] ##0 !a ##1 c[*1:5] ##0 !b";
    let cases = [
        (Assert, "a |-> ##[1:20] b ##12 c", 32),
        (Assert, "a |-> ##[1:100] b ##[1:100] c", 200),
        (Assert, handshake, 25),
        (Assume, "a |-> ##[1:20] b ##12 c", 260),
        (Assume, handshake, 400),
    ];
    for (directive, text, most) in cases {
        let bench = Bench::built_by(text, directive.into(), |model, spec, setting| {
            monitor(model, spec, &Setting { may_guess: true, ..setting })
        });
        let Bench { model, monitor } = bench.unwrap_or_else(|obstacle| panic!("{text}: {obstacle}"));
        println!("{directive:?} {text}: {:?}", bits(&model));
        assert!(bits(&model).0 <= most, "{directive:?} {text}: {:?}", bits(&model));
        assert_eq!(monitor.choices.is_empty(), directive == Assume, "{text}");
    }
}

#[test]
fn a_long_range_before_more_cycles_takes_two_bits_for_each() {
    let model = bench("a |-> ##[1:1000] b ##1 c", Assert).model;
    assert!(model.node_count() < 10_000 && bits(&model).0 <= 2001, "{}", model.node_count());
}

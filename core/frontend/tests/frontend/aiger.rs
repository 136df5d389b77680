//! AIGER as input.

use cairn_frontend::{Elaborated, Error, Request};
use cairn_model::symbols::{Declared, Interface};

use crate::gathered::{pairs, strings, untidy};
use crate::run::Run;
use crate::sources::{Folder, assert_fails, built, elaborate, with_reset};

/// Counts while enabled, and keeps a latch that has no initial value.
pub const COUNTER: &str = "aag 13 2 3 1 8 2 1
2
4
6 17
8 25 0
10 10 10
26
26
10
5
12 6 3
14 7 2
16 13 15
18 6 2
20 8 19
22 9 18
24 21 23
26 8 6
i0 enable
l0 count[0] odd
l1 count[1]
b0 full
c
made by hand
";

fn read(text: &str, request: Request) -> Result<Elaborated, Error> {
    let folder = Folder::with(&[("my model.AAG", text)]);
    elaborate(&Request { inputs: vec![folder.path("my model.AAG")], ..request })
}

#[test]
fn signals_and_checks_are_named_by_symbol_or_by_place() {
    let design = built(read(COUNTER, Request::default())).design;
    let mut run = Run::new(&design, 0);
    assert_eq!([(); 4].map(|()| run.cycle(&[("enable", 1), ("i1", 0)]).get("count")), [0, 1, 2, 3]);
    assert_eq!(["odd", "l1", "o0"].map(|name| run.get(name)), [1, 1, 1]);
    assert_eq!(run.broken()[0].at.as_ref().unwrap().to_string(), "my model.AAG:8");
    let checks = design.symbols.assertions.iter().chain(&design.symbols.assumptions);
    assert_eq!(checks.map(|check| check.name.as_str()).collect::<Vec<_>>(), ["full", "b1", "c0"]);

    let Interface::Btor2 { inputs, states, is_aiger: true } = &design.symbols.interface else { panic!() };
    let nodes = |declared: &[Declared]| declared.iter().map(|it| it.node).collect::<Vec<_>>();
    assert_eq!(nodes(inputs), design.model.inputs());
    assert_eq!(nodes(states), ["l0", "l1", "l2"].map(|name| design.symbols.signals[name].node));
    assert_eq!(states.iter().map(|it| it.free_at_first).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn line_ends_tabs_and_blank_lines_make_no_difference() {
    let texts = |text: &str| {
        let design = built(read(text, Request::default())).design;
        (design.to_texts().0, design.symbols.signals.into_keys().collect::<Vec<_>>())
    };
    for text in untidy(COUNTER) {
        assert_eq!(texts(&text), texts(COUNTER), "{text:?}");
    }
}

#[test]
fn a_word_is_cut_or_tied_bit_by_bit() {
    let design = built(read(COUNTER, Request { cuts: strings(&["count"]), ..Request::default() })).design;
    let mut run = Run::new(&design, 0);
    assert_eq!(run.cycle(&[("count[0]", 1), ("count[1]", 1)]).broken_names()[0], "full");
    assert_eq!((run.get("count"), design.symbols.unknowns.len()), (3, 2));

    let design =
        built(read(COUNTER, Request { ties: pairs(&[("count", "2")]), ..Request::default() })).design;
    let mut run = Run::new(&design, 0);
    assert_eq!([(); 3].map(|()| run.cycle(&[("enable", 1)]).get("count")), [2; 3]);
}

#[test]
fn what_cannot_be_checked_is_named() {
    assert_fails(read("aag 1 0 1 1 0\n2 2 3\n2\n", Request::default()), &["AAG:2: ", "depends on itself"]);
    assert_fails(read("aag 1 1 0 0 0 0 0 1\n2\n1\n2\n", Request::default()), &["AAG:1: ", "liveness"]);
    assert_fails(read(COUNTER, with_reset("enable")), &["--reset applies to RTL, and the input is AIGER"]);
    let request = Request { blackboxes: strings(&["m"]), ..Request::default() };
    assert_fails(read(COUNTER, request), &["AIGER has no modules"]);
}

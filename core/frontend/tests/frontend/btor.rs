//! BTOR2 as input.

use cairn_frontend::{Elaborated, Error, Request};
use cairn_model::symbols::Interface;

use crate::gathered::{pairs, strings};
use crate::run::Run;
use crate::sources::{Folder, assert_fails, built, elaborate, with_reset};

pub const COUNTER: &str = "; counts while enabled
1 sort bitvec 1
2 sort bitvec 4
3 input 1 enable
4 zero 2
5 state 2 count
6 init 2 5 4
7 inc 2 5
8 ite 2 3 7 5
9 next 2 5 8
10 constd 2 2
11 eq 1 5 10
12 bad 11 two
13 bad -3
";

fn read(text: &str, request: Request) -> Result<Elaborated, Error> {
    let folder = Folder::with(&[("my model.BTOR2", text)]);
    elaborate(&Request { inputs: vec![folder.path("my model.BTOR2")], ..request })
}

#[test]
fn nodes_and_bads_are_named_by_symbol_or_by_number() {
    let elaborated = built(read(COUNTER, Request::default()));
    assert_eq!(elaborated.yosys, None);
    let mut run = Run::new(&elaborated.design, 0);
    assert_eq!(run.cycle(&[("enable", 0)]).broken_names(), ["b1"]);
    assert_eq!([(); 3].map(|()| run.cycle(&[("n3", 1)]).get("count")), [0, 1, 2]);
    assert_eq!(run.broken_names(), ["two"]);
    assert_eq!(run.broken()[0].at.as_ref().unwrap().to_string(), "my model.BTOR2:13");
}

#[test]
fn a_broken_line_is_named() {
    for line in ["14 add 2 5 99", "14 add 2 5 3", "14 frob 2 5", "14 add 2 5", "12 one 1", "14 justice 1 11"]
    {
        assert_fails(read(&format!("{COUNTER}{line}\n"), Request::default()), &["my model.BTOR2:15: "]);
    }
}

#[test]
fn a_file_needs_no_bad_and_takes_no_flag_for_rtl() {
    assert!(read("1 sort bitvec 1\n", Request::default()).unwrap().design.model.bads.is_empty());
    assert_fails(read(COUNTER, with_reset("enable")), &["--reset applies to RTL"]);
}

fn tie(signal: &str, value: &str) -> Request {
    Request { ties: pairs(&[(signal, value)]), ..Request::default() }
}

#[test]
fn a_tie_gives_its_value_to_every_reader_and_to_the_witness() {
    let design = built(read(COUNTER, tie("n3", "1'b1"))).design;
    let mut run = Run::new(&design, 0);
    assert_eq!([(); 9].map(|()| run.cycle(&[]).get("count")), [0, 1, 2, 3, 4, 5, 6, 7, 8]);
    let Interface::Btor2 { inputs, .. } = &design.symbols.interface else { panic!() };
    assert!(design.model.as_const(inputs[0].node).unwrap().is_ones());

    for (value, expected) in [("10", 10), ("4'hA", 10), ("'b10_10", 10), ("8'o12", 10), ("'1", 15)] {
        let design = built(read(COUNTER, tie("count", value))).design;
        assert_eq!(Run::new(&design, 0).cycle(&[]).get("count"), expected, "{value}");
    }
    let follower = format!("{COUNTER}14 state 2 copy\n15 init 2 14 5\n");
    let design = built(read(&follower, tie("count", "9"))).design;
    assert_eq!(Run::new(&design, 0).cycle(&[]).get("copy"), 9);
}

#[test]
fn a_cut_frees_a_node_under_all_its_names() {
    let design =
        built(read(COUNTER, Request { cuts: strings(&["count", "n5"]), ..Request::default() })).design;
    assert_eq!(Run::new(&design, 0).cycle(&[("n5", 2), ("enable", 1)]).broken_names(), ["two"]);
    assert_eq!(design.symbols.unknowns.len(), 1);
}

#[test]
fn what_cannot_be_tied_is_named() {
    for value in ["16", "-1", "2'd7", "4'hx", "0'b0", "", "enable"] {
        assert_fails(read(COUNTER, tie("count", value)), &["cannot tie `count`", "not a number of 4 bits"]);
    }
    assert_fails(read(COUNTER, tie("cnt", "1")), &["cannot tie `cnt`", "no such signal"]);
    let both = Request { cuts: strings(&["n5"]), ..tie("count", "1") };
    assert_fails(read(COUNTER, both), &["cannot tie `count`", "cut already, as `n5`"]);
}

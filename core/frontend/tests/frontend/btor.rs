//! BTOR2 as input.

use cairn_frontend::{Elaborated, Error, Request};

use crate::run::Run;
use crate::sources::{Folder, assert_fails, built, elaborate, with_reset};

const COUNTER: &str = "; counts while enabled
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
fn there_must_be_a_bad_and_no_flag_for_rtl() {
    assert_fails(read("1 sort bitvec 1\n", Request::default()), &["no `bad` line"]);
    assert_fails(read(COUNTER, with_reset("enable")), &["--reset applies to RTL"]);
}

//! A mistake gets a message that names its cause.

use cairn_frontend::{Request, Yosys};

use crate::sources::{Folder, assert_fails, attempt, elaborate, with_reset};

const TOP: &str = "module top #(parameter DEPTH = 4) (input clk, input reset, input [1:0] bus);
  localparam LAST = DEPTH - 1;
  always @(posedge clk) assert (bus != LAST);
endmodule
";

#[test]
fn a_missing_or_foreign_file_is_named() {
    let folder = Folder::with(&[
        ("top.sv", TOP),
        ("cairn.toml", "[design]\nfiles = ['gone.sv']"),
        ("includes.sv", "\n`include \"gone.svh\"\n"),
        ("notes.txt", ""),
        ("empty.sv", ""),
    ]);
    for (inputs, words) in [
        (&["absent.sv"][..], &["cannot read", "absent.sv"][..]),
        (&["absent.toml"], &["cannot read", "absent.toml"]),
        (&["absent"], &["cannot read", "absent"]),
        (&["cairn.toml"], &["cannot read", "gone.sv"]),
        (&["top.sv", "includes.sv"], &["includes.sv:2", "gone.svh"]),
        (&["notes.txt"], &["notes.txt", "not a project file"]),
        (&["top.sv", "cairn.toml"], &["cairn.toml", "only input"]),
        (&["empty.sv"], &["no module"]),
        (&["top.vhd"], &["VHDL"]),
        (&[], &["no input"]),
    ] {
        assert_fails(elaborate(&folder.request(inputs)), words);
    }
    let request = Request { include_dirs: vec![folder.path("nowhere")], ..folder.request(&["top.sv"]) };
    assert_fails(elaborate(&request), &["include folder", "nowhere"]);
}

#[test]
fn a_mistake_in_the_rtl_has_its_file_and_line() {
    for (line, words) in [
        ("wire w = ;", "expected expression"),
        ("wire w = nobody;", "nobody"),
        ("absent u();", "absent"),
        ("wire w = `ABSENT;", "ABSENT"),
        ("if (1) $error(\"too deep\");", "too deep"),
    ] {
        let text = format!("module top(input a);\nalways_comb assert (a);\n{line}\nendmodule");
        let folder = Folder::with(&[("my top.sv", text)]);
        assert_fails(elaborate(&folder.request(&["my top.sv"])), &["my top.sv:3:", words]);
    }
}

#[test]
fn the_top_must_exist_and_be_clear() {
    let request = Request { top: Some("tpo".into()), ..Request::default() };
    assert_fails(attempt(TOP, request), &["no module `tpo`", "did you mean `top`?"]);
    let two = format!("{TOP}module other(input a); endmodule");
    assert_fails(attempt(&two, Request::default()), &["`other`", "`top`", "--top"]);
    assert!(
        attempt("module top(input a); endmodule", Request::default()).unwrap().design.model.bads.is_empty()
    );
}

#[test]
fn the_reset_must_be_a_one_bit_input() {
    assert_fails(attempt(TOP, with_reset("!rest")), &["reset `rest`", "did you mean `reset`?"]);
    assert_fails(attempt(TOP, with_reset("bus")), &["reset `bus` has 2 bits"]);
    assert_fails(attempt(TOP, with_reset("clk")), &["reset `clk` is the clock"]);
}

#[test]
fn a_parameter_must_exist_and_get_a_value() {
    for (name, value, words) in [
        ("DEPHT", "8", &["no parameter `DEPHT`", "did you mean `DEPTH`?"][..]),
        ("LAST", "8", &["`LAST` is local"]),
        ("DEPTH", "8 +", &["DEPTH"]),
        ("DEPTH", "", &["DEPTH"]),
        ("DEPTH", "eight", &["eight"]),
        ("u.DEPTH", "8", &["`u.DEPTH`"]),
    ] {
        let request = Request { parameters: vec![(name.into(), value.into())], ..Request::default() };
        assert_fails(attempt(TOP, request), words);
    }
}

#[test]
fn a_mistake_in_the_project_file_has_its_line() {
    for (line, words) in [
        ("tpo = 'top'", "[design] has no key `tpo`; did you mean `top`?"),
        ("[traget]", "did you mean `target`?"),
        ("reset = { signal = 'reset', active = 'high', cycle = 2 }", "did you mean `cycles`?"),
        ("reset = { signal = 'reset', active = 'up' }", "`high` or `low`"),
        ("reset = { signal = 'reset' }", "`active`"),
        ("reset = { signal = 'reset', active = 'high', cycles = 0 }", "nonzero"),
        ("reset = 'reset'", "a table such as"),
        ("parameters = { DEPTH = 1.5 }", "an integer"),
        ("top = ", ""),
    ] {
        let project = format!("[design]\nfiles = ['top.sv']\n{line}\n");
        let folder = Folder::with(&[("cairn.toml", project.as_str()), ("top.sv", TOP)]);
        assert_fails(elaborate(&folder.request(&["cairn.toml"])), &["cairn.toml:3: ", words]);
    }
}

#[test]
fn a_missing_native_yosys_is_named() {
    let folder = Folder::with(&[("top.sv", TOP)]);
    let yosys = Yosys::Native(folder.path("my-yosys"));
    assert_fails(cairn_frontend::elaborate(&folder.request(&["top.sv"]), &yosys, &mut |_| {}), &["my-yosys"]);
}

//! No verdict rests on what cairn made up, and a failure says what it needs beyond the inputs.

use serde_json::json;

use crate::bench::Bench;
use crate::small::COUNTER;

/// Reset forgets `laps`, which shows only after so many cycles.
fn forgetful(event: &str, cycles: u32) -> String {
    format!(
        "module top(input logic clk, rst_n, up);
  logic [11:0] count;
  logic laps = 0, fresh;
  always_ff @({event}) if (!rst_n) {{count, fresh}} <= 1; else {{count, fresh}} <= {{count + up, 1'b0}};
  always @(posedge clk) if (rst_n && count == {cycles}) laps <= 1;
  always @(posedge clk) a_clean : assert (!(rst_n && fresh && laps));
endmodule
"
    )
}

#[test]
fn a_failure_that_needs_a_second_reset_says_so_and_the_flag_rules_it_out() {
    let bench = Bench::new();
    for (event, cycles) in [("posedge clk", 3), ("posedge clk or negedge rst_n", 3), ("posedge clk", 700)] {
        bench.write("top.sv", &forgetful(event, cycles));
        let hunt = bench.hunt(&["top.sv"]).confirmed();
        hunt.tells("needs a second reset");
        hunt.tells("`--reset '!rst_n'` rules out");
        let last = hunt.result["cycles"].as_u64().unwrap() - 1;
        assert_eq!(hunt.result["legality"]["second_reset"], json!({ "name": "rst_n", "cycle": last - 1 }));
        crate::icarus::fails_on_last_row(&bench, &hunt);
        bench.hunt(&["top.sv", "--reset", "!rst_n"]).ended("proved", "certificate-checked");
        bench.hunt(&["--like", hunt.dir()]).confirmed();
    }
}

#[test]
fn a_failure_that_needs_none_has_none() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let hunt = bench.hunt(&["top.sv", "-P", "LIMIT=3000"]).confirmed();
    assert_eq!(hunt.result["legality"]["second_reset"], json!(null));
    assert_eq!(hunt.file("stimulus.csv").lines().filter(|row| row.starts_with("1,")).count(), 1);
}

/// Fails if the clocks first rise in this order.
fn in_order([first, second, third]: [&str; 3]) -> String {
    format!(
        "module top(input a, b, c);
  logic x = 0, y = 0, z = 0, has_y = 0, has_z = 0;
  always @(posedge {first}) x <= 1;
  always @(posedge {second}) if (!has_y) {{has_y, y}} <= {{1'b1, x}};
  always @(posedge {third}) if (!has_z) {{has_z, z}} <= {{1'b1, y}};
  always @* ordered : assert (!z);
endmodule
"
    )
}

#[test]
fn clocks_with_periods_rise_in_any_order_unless_they_are_pinned() {
    let bench = Bench::new();
    let hunt = |[a, b, c]: [&str; 3]| bench.hunt(&["top.sv", "--clock", a, "--clock", b, "--clock", c]);
    for order in [["a", "b", "c"], ["c", "b", "a"], ["b", "a", "c"]] {
        bench.write("top.sv", &in_order(order));
        let found = hunt(["a=10", "b=10", "c=10"]).confirmed();
        found.run.says(1, "at any phase");
        bench.hunt(&["--like", found.dir()]).confirmed().tells("still reaches the target");
        let pinned = hunt(["a=10@0", "b=10@1", "c=10@4"]);
        assert_eq!(pinned.run.code, i32::from(order == ["a", "b", "c"]), "{order:?}");
        assert_eq!(pinned.result["clocks"][2]["phase"], 4);
    }
    bench.cairn(&["hunt", "top.sv", "--clock", "a=4@4"]).says(2, "a phase below");
}

#[test]
fn the_verdict_has_the_line_of_each_unknown_but_not_of_what_is_free_on_purpose() {
    let design = |driver: &str| {
        format!(
            "module ram(output logic [3:0] q); assign q = 0; endmodule
module top(input clk, s);
  logic [3:0] v; {driver}
  always @(posedge clk) a : assert (v != 5);
endmodule
"
        )
    };
    let bench = Bench::new();
    for (driver, flags, words) in [
        ("assign v = s ? 'x : 0;", &[][..], "relies on an `x` value at top.sv:3"),
        ("assign v = 0;", &["--cut", "v"], "at top.sv:3"),
        ("ram u(v);", &["--blackbox", "ram"], "at top.sv:"),
    ] {
        bench.write("top.sv", &design(driver));
        let hunt = bench.hunt(&[&["top.sv", "--top", "top"], flags].concat()).confirmed();
        hunt.tells("It relies on ");
        hunt.tells(words);
    }
    bench.write("top.sv", &design("assign v = $anyseq;"));
    let result = bench.hunt(&["top.sv", "--top", "top"]).confirmed().result;
    assert!(!result["summary"].as_str().unwrap().contains("relies"), "{result}");
    assert_eq!(result["legality"]["unknown_values"], json!([]));
    assert_eq!(result["legality"]["free_values"].as_array().unwrap().len(), 1);
}

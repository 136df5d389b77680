//! Each kind of mistake, planted in a queue under a scoreboard, is traced to its line.

use serde_json::Value;

use crate::bench::Bench;
use crate::truth::assert_true;

const QUEUE: &str =
    "module queue (input logic clk, rst, flush, in_valid, out_ready, input logic [7:0] in_data,
              output logic in_ready, out_valid, output logic [7:0] out_data);
  logic [7:0] words[8];
  logic [2:0] wr_index, rd_index;
  logic [3:0] level;
  assign in_ready = level < 8;
  assign out_valid = level != 0;
  assign out_data = words[rd_index];
  wire push = in_valid && in_ready;
  wire pop = out_valid &&
             out_ready;
  always_ff @(posedge clk) if (push) words[wr_index] <= in_data;
  always_ff @(posedge clk)
    if (rst) begin
      wr_index <= 0;
      rd_index <= 0;
      level <= 0;
    end else if (flush) begin
      rd_index <= 0;
      wr_index <= 0;
      level <= 0;
    end else begin
      if (push) wr_index <= wr_index + 1'b1;
      if (pop) rd_index <= rd_index + 1'b1;
      level <= level + 4'(push) - 4'(pop);
    end
endmodule
";

/// Two queues in a row, so that a fix must change both copies of a line.
const HARNESS: &str = "module top (input logic clk, rst, flush, valid, ready);
  logic [7:0] sent, seen, middle, data;
  logic accepts, offers, passes, takes;
  queue first (.*, .in_valid(valid), .in_ready(accepts), .in_data(sent), .out_valid(passes), .out_ready(takes), .out_data(middle));
  queue second (.*, .in_valid(passes), .in_ready(takes), .in_data(middle), .out_valid(offers), .out_ready(ready), .out_data(data));
  always_ff @(posedge clk)
    if (rst) {sent, seen} <= {2{8'd125}};
    else begin
      sent <= sent + 8'(valid && accepts);
      seen <= flush ? sent + 8'(valid && accepts) : seen + 8'(offers && ready);
    end
  always @(posedge clk) if (!rst) begin
    if (offers) a_in_order: assert (data == seen);
    a_not_lost: assert (sent - seen <= 8'd16);
  end
endmodule
";

/// The suspects when one piece of the queue is replaced.
fn suspects(right: &str, wrong: &str) -> Vec<Value> {
    assert_eq!(QUEUE.matches(right).count(), 1, "{right}");
    let bench = Bench::with_file("top.sv", HARNESS);
    bench.write("queue.sv", &QUEUE.replace(right, wrong));
    let hunt = bench.hunt(&["top.sv", "queue.sv", "--top", "top", "--reset", "rst"]).confirmed();
    assert_true(&hunt);
    let suspects = hunt.result["explanations"][0]["suspects"].as_array().unwrap().clone();
    assert!(
        suspects.iter().all(|it| it["at"]["file"] == "queue.sv"),
        "the checker is a suspect: {suspects:#?}"
    );
    suspects
}

/// Checks that a line is among the first `most` suspects, and that its test has some words.
fn assert_blamed((right, wrong): (&str, &str), (line, most): (u64, usize), words: &str) {
    let suspects = suspects(right, wrong);
    let found = suspects.iter().take(most).find(|it| it["at"]["line"] == line);
    assert!(found.is_some_and(|it| it["test"].as_str().unwrap().contains(words)), "{suspects:#?}");
}

#[test]
fn a_wrong_operator_comes_first_and_the_pointers_that_wrap_by_design_do_not() {
    assert_blamed(("level < 8", "level <= 8"), (6, 1), "level < 8 in place of level <= 8, all");
}

#[test]
fn a_wrong_signal_comes_first_with_the_right_one() {
    assert_blamed(("words[rd_index]", "words[wr_index]"), (8, 1), "rd_index in place of wr_index");
}

#[test]
fn a_missing_term_comes_first_with_the_term() {
    assert_blamed(("in_valid && in_ready", "in_valid"), (9, 1), "in_ready");
}

#[test]
fn a_term_is_blamed_on_its_own_line() {
    assert_blamed(("  out_ready;", "  !out_ready;"), (11, 1), "out_ready");
}

#[test]
fn a_missing_reset_is_blamed_on_its_branch() {
    let fault = ("rd_index <= 0;\n      level <= 0;", "\n      level <= 0;");
    assert_blamed(fault, (14, 1), "rd_index set to 0 in this branch");
}

#[test]
fn a_declaration_that_cuts_off_a_bit_comes_first() {
    assert_blamed(("logic [7:0] words", "logic [6:0] words"), (3, 1), "the widths do not match");
}

#[test]
fn a_register_that_only_its_resets_assign_is_blamed_on_the_branch_that_lacks_it() {
    let fault = ("if (pop) rd_index <= rd_index + 1'b1;", "");
    let suspects = suspects(fault.0, fault.1);
    assert_eq!(suspects[0]["at"]["line"], 22, "{suspects:#?}");
    assert!(suspects[0]["test"].as_str().unwrap().contains("rd_index"), "{suspects:#?}");
}

#[test]
fn a_memory_that_nothing_writes_is_blamed_on_the_empty_branch() {
    assert_blamed(("words[wr_index] <= in_data;", "begin end"), (12, 1), "nothing assigns words");
}

#[test]
fn a_variable_that_moves_or_is_meant_not_to_is_not_called_stuck() {
    let (flop, task) =
        ("always_ff @(posedge clk)", "task automatic load(output logic [3:0] to); to = d; endtask");
    for (body, is_stuck) in [
        (format!("{flop} if (rst) v <= 5;"), true),
        (format!("{task} always_comb begin v = 0; if (en) load(v); end"), false),
        ("always_comb begin v = 1; if (en) v += 1; if (d[0]) v <<= 1; if (d[1]) v += 1; end".into(), false),
        (format!("initial v = 1; {flop} if (en) v[d[1:0]] <= 1;"), false),
        ("always_comb v = 5;".into(), false),
        ("(* anyconst *) logic [3:0] key; assign v = key + 1'b1;".into(), false),
    ] {
        let source = format!(
            "module inner (input logic clk, rst, en, input logic [3:0] d, output logic [3:0] q);
  logic [3:0] v;
  {body}
  {flop} q <= rst ? '0 : v + 4'(en);
endmodule
module top (input logic clk, rst, en, input logic [3:0] d);
  logic [3:0] q;
  inner dut (.*);
  always @(posedge clk) if (!rst) a : assert (q != 6);
endmodule
"
        );
        let hunt = Bench::with_file("top.sv", &source)
            .hunt(&["top.sv", "--top", "top", "--reset", "rst"])
            .confirmed();
        let said = hunt.result["explanations"][0]["suspects"].to_string();
        assert_eq!(
            said.contains("never assigned") || said.contains("nothing assigns"),
            is_stuck,
            "{body}: {said}"
        );
    }
}

#[test]
fn a_module_with_a_thousand_like_signals_is_explained() {
    let register = |n| format!("  logic r{n};\n  always_ff @(posedge clk) r{n} <= !rst && in[{n}];\n");
    let (registers, any): (String, String) = (0..1000).map(|n| (register(n), format!(" | r{n}"))).unzip();
    let source = format!(
        "module top (input logic clk, rst, input logic [999:0] in, output logic any);
{registers}  assign any = 1'b0{any};
  always @(posedge clk) if (!rst) a : assert (!any);
endmodule
"
    );
    let hunt = Bench::with_file("top.sv", &source).hunt(&["top.sv", "--reset", "rst"]).confirmed();
    assert!(hunt.result["explanations"][0]["suspects"][0]["at"]["line"].is_u64(), "{}", hunt.run.stderr);
}

#[test]
fn a_sum_that_lacks_a_term_is_blamed_with_the_term() {
    assert_blamed((" - 4'(pop)", ""), (25, 3), "lowered by pop");
}

#[test]
fn a_signed_sum_that_overflows_is_blamed_on_its_declaration() {
    let source = "module mean (input logic signed [7:0] a, b, output logic signed [15:0] twice);
  logic signed [7:0] sum;
  assign sum = a + b;
  assign twice = sum;
endmodule
module top (input logic clk, rst, input logic signed [7:0] a, b);
  logic signed [15:0] twice;
  mean dut (.*);
  always @(posedge clk) if (!rst) a_exact : assert (twice == 16'(a) + 16'(b));
endmodule
";
    let bench = Bench::with_file("top.sv", source);
    let hunt = bench.hunt(&["top.sv", "--top", "top", "--reset", "rst"]).confirmed();
    assert_true(&hunt);
    let first = &hunt.result["explanations"][0]["suspects"][0];
    assert!(
        first["at"]["line"] == 2 && first["test"].as_str().unwrap().contains("one more bit in sum"),
        "{first}"
    );
}

#[test]
fn a_comparison_in_a_loop_is_blamed_though_a_later_round_hides_it() {
    let bench = Bench::with_fixture("store_forward");
    // Four stores to one address, the last after the wrap. The two before it have the same data.
    let store = |data: u32| format!("0,1,0,0,0,{data},0,0\n");
    let drained = (store(0) + "0,0,0,0,0,0,1,0\n").repeat(5);
    let rows =
        ["1,0,0,0,0,0,0,0\n".into(), drained, store(0).repeat(3), store(7), "0,0,1,0,0,0,0,0\n".into()];
    bench.write(
        "run.csv",
        &format!("rst,store,load,barrier,addr,store_data,mem_ready,watch_choice\n{}", rows.concat()),
    );
    let hunt = bench.hunt(&["cairn.toml", "-P", "SEQ_BITS=3", "--from", "run.csv"]).confirmed();
    assert_true(&hunt);
    let suspects = hunt.result["explanations"][0]["suspects"].as_array().unwrap();
    assert_eq!(suspects[0]["at"]["line"], 36, "{suspects:#?}");
}

#[test]
fn a_word_of_a_memory_with_two_dimensions_has_its_own_name() {
    let source =
        "module top (input logic clk, rst, we, row, input logic [1:0] column, input logic [7:0] data);
  logic [7:0] cells[2][3];
  initial for (int i = 0; i < 6; i++) cells[i / 3][i % 3] = '0;
  always_ff @(posedge clk) if (we && column < 3) cells[row][column] <= data;
  always @(posedge clk) if (!rst) a : assert (cells[1][2] != 83);
endmodule
";
    let bench = Bench::with_file("top.sv", source);
    let hunt = bench.hunt(&["top.sv", "--reset", "rst"]).confirmed();
    let story = hunt.result["explanations"][0]["story"].to_string();
    assert!(story.contains("cells[1][2] goes from 0 to 83") && story.contains("cells[1][2] = 83"), "{story}");
    assert!(!story.contains("cells[0]") && story.matches("row = 1").count() == 1, "{story}");
}

#[test]
fn the_checker_is_a_suspect_when_nothing_in_the_design_explains_the_failure() {
    let bench = Bench::with_file(
        "top.sv",
        "module copy (input logic clk, input logic [7:0] in, output logic [7:0] out);
  always_ff @(posedge clk) out <= in;
endmodule
module top (input logic clk, rst, input logic [7:0] in, other);
  logic [7:0] out, expected;
  copy dut (.*);
  always_ff @(posedge clk) expected <= other;
  always @(posedge clk) if (!rst) a : assert (out == expected);
endmodule
",
    );
    let hunt = bench.hunt(&["top.sv", "--top", "top", "--reset", "rst"]).confirmed();
    let suspects = hunt.result["explanations"][0]["suspects"].as_array().unwrap();
    assert!(suspects.iter().take(2).any(|it| it["at"]["line"] == 7), "{suspects:#?}");
}

#[test]
fn a_long_trace_with_wide_inputs_still_gets_its_story_and_suspects() {
    let source = "module top (input logic clk, rst, input logic [1023:0] wide, output logic [11:0] count, output logic odd);
  always_ff @(posedge clk) count <= rst ? '0 : count + 1'b1;
  always_ff @(posedge clk) odd <= ^wide;
  always @(posedge clk) if (!rst) a : assert (count != 4000 || odd);
endmodule
";
    let hunt = Bench::with_file("top.sv", source).hunt(&["top.sv", "--reset", "rst"]).confirmed();
    let said = &hunt.result["explanations"][0];
    assert!(said["is_partial"] == false && said["suspects"][0]["at"]["line"].is_u64(), "{said}");
}

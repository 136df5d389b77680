//! What stories say, and on which lines.

use serde_json::Value;

use crate::bench::{Bench, Hunt};
use crate::small::rtl;
use crate::truth::{assert_true, assert_true_of};

fn hunted(source: &str, flags: &[&str]) -> (Bench, Hunt) {
    let bench = Bench::with_file("top.sv", source);
    let hunt = bench.hunt(flags).confirmed();
    assert_true(&hunt);
    (bench, hunt)
}

fn why(bench: &Bench, hunt: &Hunt, question: &str) -> Value {
    let said = serde_json::from_str(&bench.ok(&["why", hunt.dir(), question, "--json"])).unwrap();
    assert_true_of(&hunt.out, &said);
    said
}

/// Some step on a line has some words.
#[track_caller]
fn assert_tells(said: &Value, line: u32, words: &str) {
    let story = said["story"].as_array().unwrap();
    let is_it = |step: &Value| step["at"]["line"] == line && step["text"].as_str().unwrap().contains(words);
    let told: Vec<_> =
        story.iter().map(|it| format!("{}: {} ({})", it["first"], it["text"], it["at"]["line"])).collect();
    assert!(story.iter().any(is_it), "`{words}` is not said of line {line}: {told:#?}");
}

#[test]
fn each_value_is_told_on_the_line_that_gives_it() {
    let source = "typedef enum logic [1:0] {IDLE, BUSY, DONE} mode_t;
typedef struct packed { logic valid; mode_t mode; logic [79:0] data; } entry_t;
module part (input logic clk, input logic [3:0] in, output logic [3:0] out);
  logic [3:0] fixed = 9;
  assign out = in ^ fixed;
  always_ff @(posedge clk) if (in == 15) fixed <= 1;
endmodule
module top (input logic clk, input logic rst, input logic go);
  entry_t entry;
  logic [3:0] age, held, early, next, mixed;
  logic [1:0] pair;
  wire [3:0] swapped = {age[1:0], age[3:2]};
  always_comb begin
    next = age;
    pair[0] = 1'b1;
    pair[1] = age[0];
    if (age == 2)
      next = held;
  end
  always_ff @(posedge clk or posedge rst)
    if (rst)
      early <= 6;
    else if (age == 9) early <= 0;
  always_ff @(posedge clk)
    if (rst) begin
      age <= 0;
      held <= 7;
      entry <= '0;
    end else begin
      age <= age + 1;
      if (age == 1) begin
        entry.valid <= 1;
        entry.mode <= BUSY;
      end
    end
  part part (.clk, .in(age), .out(mixed));
  always @(posedge clk) if (!rst) a : assert (age != 4);
endmodule
";
    let (bench, hunt) = hunted(source, &rtl(&[]));
    // Reset takes cycle 0, so `age` is 1 in cycle 2.
    for (question, line, words) in [
        ("entry.mode@4", 33, "entry.mode goes from IDLE to BUSY"),
        ("held@3", 27, "held is reset to 7"),
        ("early@3", 22, "early is reset to 6"),
        ("part.fixed@3", 4, "part.fixed starts at 9, its initial value"),
        ("swapped@2", 12, "swapped is 4"),
        ("next@2", 14, "next is 1, with age = 1"),
        ("next@3", 18, "next is 7, with held = 7"),
        ("pair@2", 15, "pair is 3"),
        ("mixed@2", 36, "mixed is 8, with part.out = 8"),
    ] {
        assert_tells(&why(&bench, &hunt, question), line, words);
    }
}

#[test]
fn a_bit_that_a_port_cuts_off_is_told() {
    let source = "module counter (input logic clk, input logic rst, output logic [3:0] count);
  always_ff @(posedge clk) count <= rst ? '0 : count + 1;
endmodule
module top (input logic clk, input logic rst);
  logic [2:0] seen;
  logic [3:0] age;
  counter counter (.clk, .rst,
                   .count(seen));
  always_ff @(posedge clk) age <= rst ? '0 : age + 1;
  always @(posedge clk) if (!rst) a : assert (seen == age);
endmodule
";
    let (_bench, hunt) = hunted(source, &rtl(&[]));
    let said = &hunt.result["explanations"][0];
    assert_tells(said, 8, "seen is 0, with counter.count = 8. The upper bits are cut off");
    assert_tells(said, 10, "a fails, with seen = 0 and age = 8");
}

#[test]
fn the_write_that_overwrote_a_wanted_entry_is_told() {
    let bench = Bench::with_fixture("fifo_lap");
    let hunt = bench.hunt(&["cairn.toml", "-P", "DEPTH=20"]).confirmed();
    assert_tells(&hunt.result["explanations"][0], 31, "This overwrites the entry from cycle");
}

#[test]
fn a_sampled_value_is_told_with_its_cycle() {
    let source = "module top (input logic clk, input logic rst);
  localparam WAIT = 0, RUN = 1;
  logic [3:0] age;
  logic [1:0] state;
  always_ff @(posedge clk) age <= rst ? '0 : age + 1;
  always_ff @(posedge clk) if (rst) state <= WAIT; else if (age == 3) state <= RUN;
  a : assert property (@(posedge clk) disable iff (rst) state != RUN || $past(age, 2) != 4);
endmodule
";
    let (_bench, hunt) = hunted(source, &rtl(&[]));
    let words = "a fails, with state = RUN, and with age = 4 as sampled in cycle 5";
    assert_tells(&hunt.result["explanations"][0], 7, words);
}

#[test]
fn with_two_clocks_the_failing_values_are_told_with_the_step_that_sampled_them() {
    let source = "module top (input logic slow, input logic fast, input logic rst, input logic [3:0] in);
  logic [3:0] sent, seen, words[4];
  always_ff @(posedge slow or posedge rst)
    if (rst) sent <= 0;
    else sent <= sent + 1;
  always_ff @(posedge slow)
    words[sent[1:0]] <= sent;
  always_ff @(posedge fast or posedge rst)
    if (rst) seen <= 0;
    else if (sent == 3)
      seen <= words[sent[1:0] - 2'd1];
  a : assert property (@(posedge fast) disable iff (rst) seen != 2);
endmodule
";
    let (_bench, hunt) = hunted(source, &["top.sv", "--top", "top", "--reset", "rst"]);
    let (said, last) = (&hunt.result["explanations"][0], hunt.result["cycles"].as_u64().unwrap() - 1);
    assert_tells(said, 12, &format!("a fails, with seen = 2 as sampled in step {}", last - 1));
    assert_tells(said, 11, "seen goes from 0 to 2");
    assert_tells(said, 7, "words[2] ");
}

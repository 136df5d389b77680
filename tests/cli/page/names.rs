//! A name means the same in the story, the source, the search and an address.

use super::wave;
use crate::bench::Bench;
use crate::browser::{Browser, in_each_browser};
use crate::small::rtl;

in_each_browser!(names_lead_to_their_own_signals_and_cycles);

const DESIGN: &str = "module lane (input logic clk, rst, en, output logic [7:0] count);
  always_ff @(posedge clk)
    if (rst) count <= 0;
    else if (en) count <= count + 8'd3;
endmodule
module top (input logic clk, rst, en, we, input logic [2:0] address, input logic [7:0] data);
  typedef struct packed {logic [3:0] tag, length;} entry_t;
  localparam logic [7:0] count = 77;
  logic [7:0] steps;
  entry_t ram[8];
  initial for (int i = 0; i < 8; i++) ram[i] = '0;
  lane first (.*, .count(steps));
  always_ff @(posedge clk) if (we) ram[address] <= data;
  wire [7:0] sum = count + data;
  always @(posedge clk) if (!rst) a_entry : assert (!(ram[address] == 'h53 && address == 6 && sum == 80 && steps == 6));
  always @(posedge clk) if (!rst) a_steps_stay_low : assert (steps != 12);
endmodule
";

fn names_lead_to_their_own_signals_and_cycles(browser: &mut Browser) {
    let bench = Bench::with_file("top.sv", DESIGN);
    let hunt = bench.hunt(&rtl(&["--all"])).confirmed();
    browser.open_report(&hunt);
    browser.photograph("names");
    let lines =
        "[...document.querySelectorAll('#targets td:first-child a')].map(it => it.getClientRects().length)";
    assert_eq!(browser.ask(lines), serde_json::json!([1, 1]));

    browser.set("#trace", "a_entry");
    assert_eq!(
        browser.ask("document.querySelector(location.hash).querySelector('h2').textContent"),
        "a_entry"
    );
    let last = browser.cursor();
    browser.set("#search", "ram[*].tag");
    assert_eq!(browser.texts("#found .signal").len(), 8);
    browser.find("top.first.count");
    assert!(browser.sees(&wave("first.count")));

    let mut visit = |address: String| {
        browser.ask(&format!("void page.visit('{address}')"));
        (browser.texts(".values .chip"), browser.read("#notice", "textContent"))
    };
    let (chips, _) = visit(format!("#cycle={last}&target=a_entry&signal=sum"));
    assert_eq!(chips, ["sum = 80", "data = 3"], "the parameter is not the other module's port");
    let (chips, notice) = visit(format!("#cycle={last}&target=a_entry&signal=ram[6]"));
    assert!(chips.contains(&"data = 83".into()) && notice == "", "the values of the write: {chips:?}");
    assert_eq!(visit("#cycle=1&target=nowhere".into()).1, "This report has no trace for nowhere.");
    assert_eq!(visit("#cycle=900&target=a_entry".into()).1, format!("The trace ends in cycle {last}."));
    browser.has_no_complaint();
}

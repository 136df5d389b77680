//! A click on a value tells why, and the page's stories are those of the analyser.

use super::{hunt_in_kinds, wave};
use crate::bench::{Bench, Hunt};
use crate::browser::{Browser, ENTER, in_each_browser};
use crate::small::rtl;

in_each_browser!(
    a_walk_from_the_failure_to_an_input,
    first_values_and_resets,
    a_condition_and_a_write_in_a_fifo
);

impl Browser {
    /// The answer's value and its reason, and the line that the source is at.
    #[track_caller]
    fn answers(&mut self, fact: &str, reason: &str, line: &str) {
        let answer = self.texts("#answer > p");
        assert!(answer[0] == fact && answer[1].starts_with(reason), "{answer:#?}");
        assert_eq!(self.line(), line, "{answer:#?}");
    }

    #[track_caller]
    fn follow(&mut self, operand: &str) {
        self.click(&format!("#operands [data-name='{operand}']"));
    }

    #[track_caller]
    fn why(&mut self, signal: &str, cycle: u64) {
        self.find(signal);
        self.set("#cursor", &cycle.to_string());
        self.press(ENTER);
    }

    fn operands(&mut self) -> Vec<String> {
        let mut operands = self.texts("#operands .chip");
        operands.sort();
        operands
    }

    /// The page has the words of each step and suspect, and a value that they state is the one that a click shows.
    #[track_caller]
    pub(super) fn tells_the_story_of(&mut self, hunt: &Hunt) {
        let explanation = &hunt.result["explanations"][0];
        let words = |list: &str, field: &'static str| {
            explanation[list].as_array().unwrap().iter().map(move |it| it[field].as_str().unwrap())
        };
        assert_eq!(self.texts(".step > div > p:first-child"), Vec::from_iter(words("story", "text")));
        let suspects = self.text(".suspects");
        words("suspects", "fact").for_each(|fact| assert!(suspects.contains(fact), "{fact}"));
        let stated = self.texts(".step:last-child a.why");
        assert!(stated.iter().any(|it| it.contains(" = ")), "{stated:?}");
        for (place, (_, value)) in
            (1..).zip(&stated).filter_map(|(place, it)| Some((place, it.split_once(" = ")?)))
        {
            self.click(&format!(".step:last-child a.why:nth-of-type({place})"));
            assert_eq!(self.text("#why-value"), value, "{stated:?}");
        }
    }
}

fn a_walk_from_the_failure_to_an_input(browser: &mut Browser) {
    let (bench, hunt) = hunt_in_kinds();
    browser.open_report(&hunt);
    browser.tells_the_story_of(&hunt);
    browser.click(".wave-row.check .value");
    assert!(browser.line().starts_with("a : assert"));
    browser.follow("looked_up");
    browser.answers(
        "looked_up is 200 in cycle 7.",
        "It is computed by",
        "wire [7:0] looked_up = words[entry.tag];",
    );
    assert_eq!(browser.operands(), ["entry.tag = 9", "words[9] = 200"]);
    browser.follow("words[9]");
    browser.answers(
        "words[9] is 200 in cycle 7.",
        "It was last written in cycle 3",
        "if (age == 2) words[entry.tag] <= 8'd200;",
    );
    assert_eq!(browser.operands(), ["age = 2", "entry.tag = 9", "rst = 0"]);
    browser.photograph("why");
    browser.follow("entry.tag");
    browser.answers(
        "entry.tag is 9 in cycle 3.",
        "It was last written in cycle 2",
        "if (age == 1) entry.tag <= tag;",
    );
    assert_eq!((browser.cursor(), browser.value("entry.tag")), (3, "9".into()));
    let command = browser.text("#answer .command");
    bench.paste(&command).says(0, "entry.tag is 9");
    browser.follow("tag");
    assert!(browser.text("#answer").starts_with("tag is 9 in cycle 2.It is an input"));
    browser.click("#why-back");
    assert_eq!(browser.text("#answer .fact"), "entry.tag is 9 in cycle 3.");

    // The middle of a wave of eight cycles is where cycle 4 begins.
    browser.click(&format!("{} svg", wave("age")));
    let cycle = browser.cursor();
    assert!((3..=4).contains(&cycle));
    assert_eq!(browser.text("#answer .fact"), format!("age is {} in cycle {cycle}.", cycle - 1));
    browser.has_no_complaint();
}

fn first_values_and_resets(browser: &mut Browser) {
    let source = "module top (input logic clk, input logic rst, input logic up);
  logic [3:0] age = 0, key;
  logic [3:0] level, next_level;
  logic is_on;
  always_ff @(posedge clk) age <= age + 1'b1;
  always_ff @(posedge clk) if (age == 15) key <= '0;
  always_comb begin
    next_level = level;
    if (up && age == 4) next_level = 4'd7;
  end
  always_ff @(posedge clk or posedge rst)
    if (rst) begin
      is_on <= 1'b0;
      level <= 4'd2;
    end else begin
      level <= next_level;
      if (age == 2) is_on <= 1'b1;
    end
  always @(posedge clk) if (!rst) a : assert (!(age == 7 && key == 5 && level == 7 && is_on));
endmodule
";
    let bench = Bench::with_file("top.sv", source);
    browser.open_report(&bench.hunt(&rtl(&[])).confirmed());
    let declared = "logic [3:0] age = 0, key;";
    for (signal, cycle, value, reason, line) in [
        ("age", 0, 0, "That is its initial value", declared),
        ("age", 3, 3, "It was last written in cycle 2", "always_ff @(posedge clk) age <= age + 1'b1;"),
        ("key", 7, 5, "Nothing has written it yet, and it has no initial value", declared),
        ("level", 0, 2, "Its asynchronous reset holds it", "level <= 4'd2;"),
        ("level", 3, 2, "It was last written in cycle 0", "level <= 4'd2;"),
        ("level", 7, 7, "It was last written in cycle 4", "level <= next_level;"),
        ("next_level", 3, 2, "It is computed by", "next_level = level;"),
        ("next_level", 4, 7, "It is computed by", "if (up && age == 4) next_level = 4'd7;"),
        ("is_on", 2, 0, "It was last written in cycle 0", "is_on <= 1'b0;"),
        ("is_on", 7, 1, "It was last written in cycle 2", "if (age == 2) is_on <= 1'b1;"),
    ] {
        browser.why(signal, cycle);
        browser.answers(&format!("{signal} is {value} in cycle {cycle}."), reason, line);
    }
    browser.has_no_complaint();
}

fn a_condition_and_a_write_in_a_fifo(browser: &mut Browser) {
    let bench = Bench::with_fixture("fifo_lap");
    let hunt = bench.hunt(&["cairn.toml", "-P", "DEPTH=6"]).confirmed();
    browser.open_report(&hunt);
    browser.tells_the_story_of(&hunt);
    browser.click(".wave-row.check .value");
    browser.follow("rdata");
    let word = browser.text("#why-value");
    browser.click("#operands [data-name^='dut.mem[']");
    assert_eq!((browser.text("#why-value"), browser.line()), (word.clone(), "mem[wr_idx] <= wdata;".into()));
    let operands = browser.operands();
    let due = [format!("dut.wdata = {word}"), "dut.rst = 0".into(), "dut.flush = 0".into()];
    assert!(due.iter().all(|it| operands.contains(it)), "{operands:?}");
    browser.has_no_complaint();
}

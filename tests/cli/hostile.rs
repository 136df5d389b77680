//! Markup, quotes and shell syntax in a name, a path, a comment and a model's reply stay text.

use serde_json::json;

use crate::bench::{Bench, Hunt};
use crate::browser::{Browser, in_each_browser};
use crate::models::server::{Reply, Server};

const FILE: &str = "a 'b' $(touch hit) `touch hit`; <i>&.sv";
const SIGNAL: &str = "</script><img/src=x/onerror=alert(1)>'$(touch${IFS}hit)';%d";
const WORDS: &str = "</script><script>alert(2)</script> \"$(touch hit)\" ]]> {{data}} \u{1b}[2J";

fn hunt(bench: &Bench) -> Hunt {
    let source = format!(
        "module top (input logic clk, input logic rst, input logic \\up{SIGNAL} );
  logic [7:0] \\{SIGNAL} , \\key{SIGNAL} ;
  always_ff @(posedge clk) \\{SIGNAL} <= rst ? '0 : \\{SIGNAL} + \\up{SIGNAL} ; // {WORDS}
  always_ff @(posedge clk) if (\\{SIGNAL} == 99) \\key{SIGNAL} <= '0;
  always @(posedge clk) if (!rst) a : assert (\\{SIGNAL} != 40 || \\key{SIGNAL} != 7); // {WORDS}
endmodule
"
    );
    bench.write(FILE, &source);
    let candidate = json!({ "id": "half", "predicate": format!("\\{SIGNAL} == 20"), "rationale": WORDS });
    let reply = json!({ "critique": WORDS, "candidates": [candidate] }).to_string();
    let server = Server::scripted("openai", vec![Reply::Says(reply)]);
    bench
        .hunt(&[&server.flags()[..], &[FILE, "--reset", "rst", "--wait-for-model", "--summarise"]].concat())
        .confirmed()
}

#[test]
fn in_the_terminal_the_testbench_and_the_script() {
    let bench = Bench::new();
    let hunt = hunt(&bench);
    let shown =
        ["status", "why", "log"].map(|command| bench.ok(&[command, hunt.dir()])).concat() + &hunt.run.stderr;
    assert!(
        shown.contains(SIGNAL) && shown.contains("<script>alert(2)") && !shown.contains('\u{1b}'),
        "{shown}"
    );
    assert!(
        !hunt.file("report.html").contains("<script>alert") && !hunt.file("report.html").contains("<img")
    );
    assert_eq!(bench.junit(&hunt), "a failure\n");

    // A command in a name would leave a mark here, whatever its folder.
    std::fs::create_dir(bench.path("bin")).unwrap();
    bench.write("bin/touch", "#!/bin/sh\n: >\"$(dirname \"$0\")/hit\"\n");
    bench.tool("chmod", &["+x", "bin/touch"]);
    bench.fails_in_both_simulators(&hunt);
    assert!(!bench.path("bin/hit").exists());
}

in_each_browser!(in_the_page);

fn in_the_page(browser: &mut Browser) {
    let bench = Bench::new();
    browser.open(&hunt(&bench).out.join("report.html"));
    browser.click(".step a.line");
    assert_eq!(browser.read("#file", "value"), FILE);
    for (part, text) in
        [(".story", SIGNAL), ("#waves", SIGNAL), ("#lines", WORDS), ("#the-story", &WORDS[..50])]
    {
        let shown = browser.read(part, "textContent");
        assert!(shown.as_str().unwrap().contains(text), "{part}: {shown}");
    }
    browser.click(".wave-row.chosen .value");
    assert!(browser.text("#answer .fact").contains(SIGNAL));
    let command = browser.text("#answer .command");
    bench.paste(&command).says(0, "The story");
    browser.set("#search", "onerror");
    assert_eq!(browser.texts("#found .signal").len(), 3);
    assert_eq!(browser.ask("document.querySelectorAll('script, img').length"), 2);
    assert!(!bench.path("elsewhere/hit").exists());
    browser.has_no_complaint();
}

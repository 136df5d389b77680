//! `cairn fix`: patches that apply, that are tested, and that leave the checks alone.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::bench::{Bench, Hunt, Run};
use crate::models::server::{Reply, Server};
use crate::resuming::wait_until;
use crate::small::{COUNTER, rtl};

/// A queue's level, which must never pass `LIMIT`. Line 6 lets it.
const QUEUE: &str = "\
module queue #(parameter int LIMIT = 5) (input logic clk, rst, push, pop, output logic ready, valid);
  localparam int TOP = LIMIT;
  logic [3:0] level, pushes;
  wire comes = push && ready, goes = pop && valid;
  assign valid = level != 0;
  assign ready = level <= LIMIT;
  always_ff @(posedge clk)
    if (rst) level <= 0;
    else level <= level + 4'(comes) - 4'(goes);
  always_ff @(posedge clk) pushes <= rst ? '0 : pushes + 4'(comes) - 4'(goes);
  a_own : assert property (@(posedge clk) disable iff (rst) pushes <= TOP + 1);
endmodule
";

/// Its harness. `m_hold` makes the old trace illegal once the queue refuses a push.
const HARNESS: &str = "\
module top (input logic clk, rst, push, pop);
  logic ready, valid;
  logic [3:0] held;
  queue dut (.*);
  always_ff @(posedge clk) held <= rst ? '0 : held + 4'(push && ready) - 4'(pop && valid);
  m_hold : assume property (@(posedge clk) disable iff (rst) push && !ready |=> push);
  a_fits : assert property (@(posedge clk) disable iff (rst) held <= 5);
  a_takes : assert property (@(posedge clk) disable iff (rst) held == 4 |-> ready);
endmodule
";

const FIXED: &str = "  assign ready = level < LIMIT;";

impl Bench {
    pub fn with_queue() -> Bench {
        let bench = Bench::with_file("my queue.sv", QUEUE);
        bench.write("top.sv", HARNESS);
        bench
    }

    pub fn hunt_queue(&self) -> Hunt {
        self.hunt(&rtl(&["my queue.sv"])).confirmed()
    }

    /// It must have the exit code of its result, and leave evidence that holds.
    pub fn fix(&self, hunt: &Hunt, more: &[&str]) -> Vec<Value> {
        let run = self.cairn(&[&["fix", hunt.dir(), "--json"], more].concat());
        let result: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr));
        let patches = result["patches"].as_array().unwrap();
        assert_eq!(
            run.code,
            if patches.iter().any(|it| it["survives"] == true) { 0 } else { 3 },
            "{}",
            run.stderr
        );
        self.ok(&["verify", hunt.dir()]);
        patches.clone()
    }

    /// The lines that the best patch adds to the queue, once it has a fault of another kind.
    fn mended(&self, queue: &str, harness: &str) -> Vec<String> {
        self.write("my queue.sv", queue);
        self.write("top.sv", harness);
        let patches = self.fix(&self.hunt_queue(), &[]);
        assert_eq!(patches[0]["survives"], true, "{patches:#?}");
        let added = patches[0]["diff"].as_str().unwrap().lines().filter(|it| !it.starts_with("+++"));
        added.filter_map(|it| Some(it.strip_prefix('+')?.trim().to_string())).collect()
    }
}

/// A reply with one patch for each edit of one line.
pub fn reply(edits: &[(&str, usize, &str)]) -> Reply {
    let patch = |(file, line, text): &(&str, usize, &str)| json!({ "rationale": "<b>So.</b>", "edits": [{ "file": file, "first": line, "last": line, "text": text }] });
    Reply::Says(
        json!({ "critique": "Off by one.", "candidates": Value::from_iter(edits.iter().map(patch)) })
            .to_string(),
    )
}

#[test]
fn the_true_fix_comes_first_applies_to_the_file_as_it_is_saved_and_is_recorded() {
    let bench = Bench::with_queue();
    let saved = |text: &str| {
        [b"\xef\xbb\xbf", text.replace('\n', "\r\n").trim_end().as_bytes(), b" // \xe9"].concat()
    };
    std::fs::write(bench.path("my queue.sv"), saved(QUEUE)).unwrap();
    let hunt = bench.hunt_queue();
    let best = bench.fix(&hunt, &[]).remove(0);
    assert_eq!(
        (&best["status"], &best["file"], &best["line"]),
        (&json!("proved"), &json!("my queue.sv"), &json!(6))
    );
    assert_eq!(std::fs::read(bench.path("my queue.sv")).unwrap(), saved(QUEUE), "it is not applied");

    let result = bench.status(hunt.dir());
    assert_eq!(result["patches"][0], best);
    assert_eq!(
        (&result["verdict"], &result["elapsed_ms"]),
        (&hunt.result["verdict"], &hunt.result["elapsed_ms"])
    );
    let suspect = &result["explanations"][0]["suspects"][0];
    assert!(
        suspect["at"]["line"] == 6 && suspect["test"].as_str().unwrap().starts_with("Patch"),
        "{suspect}"
    );
    assert!(hunt.file("report.md").contains(&format!("\n+{FIXED}\n")));
    assert!(hunt.file("report.html").contains("<ins>+  assign ready = level &lt; LIMIT;</ins>"));
    assert!(bench.ok(&["log", hunt.dir()]).contains("at my queue.sv:6, proved"));
    bench.ok(&["replay", hunt.dir()]);
    assert_eq!(bench.resume(hunt.dir(), &[]).result["patches"][0], best);

    bench.tool("git", &["apply", &format!("{}/{}", hunt.dir(), best["path"].as_str().unwrap())]);
    assert_eq!(
        std::fs::read(bench.path("my queue.sv")).unwrap(),
        saved(&QUEUE.replace("<= LIMIT", "< LIMIT"))
    );
    assert_eq!(bench.hunt(&["--like", hunt.dir()]).result["verdict"], "proved");
}

#[test]
fn templates_mend_a_term_a_width_a_lost_assignment_and_a_wide_constant() {
    let (bench, sound) = (Bench::new(), QUEUE.replace("<= LIMIT", "< LIMIT"));
    let exact = HARNESS.replace("held == 4 |-> ready", "valid == (held != 0) && ready == (held < 5)");
    let mended = |old: &str, new: &str| bench.mended(&sound.replace(old, new), &exact);
    assert_eq!(
        mended("goes = pop && valid", "goes = pop"),
        ["wire comes = push && ready, goes = pop && valid;"]
    );
    assert_eq!(mended("[3:0] level, pushes;", "[1:0] level;\n  logic [3:0] pushes;"), ["logic [2:0] level;"]);
    assert_eq!(mended("if (rst) level <= 0;", "if (rst) begin\n    end"), ["level <= '0;"]);

    let lock = "module queue (input logic [15:0] key, output logic open);\n  assign open = key == 16'h1234;\nendmodule\n";
    let harness = "module top (input logic clk, rst, input logic [15:0] key);\n  logic open;\n  queue dut (.*);\n\
                   m_key : assume property (@(posedge clk) key != 16'h1234);\n\
                   a_opens : assert property (@(posedge clk) open == (key == 16'hbeef));\nendmodule\n";
    assert_eq!(bench.mended(lock, harness), ["assign open = key == 16'hbeef;"]);
}

#[test]
fn a_models_patch_must_leave_the_checks_alone_and_the_design_at_work() {
    let (bench, queue) = (Bench::with_queue(), "my queue.sv");
    // No template mends a limit that only the harness knows.
    bench.write(queue, &QUEUE.replace("level <= LIMIT", "1'b1"));
    bench.write("top.sv", &HARNESS.replace("held == 4 |-> ready", "held == 4 |-> ready && valid"));
    let hunt = bench.hunt_queue();
    let refused = [
        (("top.sv", 7, "a_fits : assert property (@(posedge clk) 1);"), "outside the design's modules"),
        ((queue, 11, "a_own : assert property (@(posedge clk) disable iff (rst) 1);"), "it changes a check"),
        ((queue, 10, "assign pushes = 0;"), "code that only checks need"),
        ((queue, 2, "localparam int TOP = 99;"), "code that only checks need"),
        ((queue, 6, "assign ready = 1; always @* assume (level < 5);"), "it changes a check"),
        ((queue, 6, "assign ready = top.held < 5;"), "out of its module"),
        ((queue, 6, "assign ready = 1;\n`define assert assume"), "a directive"),
        ((queue, 6, "assign ready = ;"), "does not elaborate"),
        ((queue, 99, ""), "has no lines 99 to 99"),
    ];
    let mut replies =
        Vec::from_iter(refused.chunks(3).map(|it| reply(&Vec::from_iter(it.iter().map(|it| it.0)))));
    replies.push(reply(&[(queue, 6, "assign ready = 0;"), (queue, 6, "assign ready = level < 9;")]));
    replies.push(reply(&[(queue, 6, FIXED)]));
    let server = Server::scripted("openai", replies);
    let patches = bench.fix(&hunt, &[&server.flags()[..], &["--budget", "20"]].concat());

    let written = |number: usize| {
        let mut own = Vec::from_iter(patches.iter().filter(|it| it["provenance"]["model"] == "scripted"));
        own.sort_by_key(|it| it["number"].as_u64());
        let last = own[number]["tests"].as_array().unwrap().last().unwrap();
        format!("{} {} {}", own[number]["status"], last["test"], last["detail"]).replace('"', "")
    };
    for (number, (_, words)) in refused.iter().enumerate() {
        assert!(
            written(number).starts_with("refused gate") && written(number).contains(words),
            "{}",
            written(number)
        );
    }
    assert!(written(9).starts_with("dropped activity"), "{}", written(9));
    assert!(written(10).starts_with("refuted old-trace"), "{}", written(10));
    assert!(written(11).starts_with("proved fresh-hunt"), "{}", written(11));
    assert!(patches[0]["diff"].as_str().unwrap().contains(&format!("\n+{FIXED}\n")));
    assert_eq!(std::fs::read_dir(hunt.out.join("patches")).unwrap().count(), 1);
    assert!(!hunt.file("report.html").contains("<b>So."));

    let prompts = server.requests();
    assert!(prompts.len() == 5 && prompts[0].prompt().contains("assign ready = 1'b1;"));
    assert!(prompts[4].feedback().iter().any(|it| it["by"] == "you" && it["came_to"] == "refuted"));
    let event = patches[0]["provenance"]["event"].to_string();
    assert!(bench.ok(&["context", hunt.dir(), "--event", &event]).contains("# Patches that were tried"));
    drop(server);
    bench.ok(&["replay", hunt.dir()]);
}

#[test]
fn an_interrupt_while_the_model_thinks_is_no_fault_of_the_model() {
    let bench = Bench::with_queue();
    bench.write("my queue.sv", &QUEUE.replace("level <= LIMIT", "1'b1"));
    bench.write("top.sv", &HARNESS.replace("held == 4 |-> ready", "held == 4 |-> ready && valid"));
    let (hunt, server) = (bench.hunt_queue(), Server::scripted("openai", vec![Reply::Silent]));
    let cairn =
        bench.command(&["fix", hunt.dir()]).args(server.flags()).stdout(Stdio::piped()).spawn().unwrap();
    wait_until(|| !server.requests().is_empty());
    bench.tool("sh", &["-c", &format!("kill -INT {}", cairn.id())]);
    Run::from(cairn.wait_with_output().unwrap()).says(3, "It made no remark.");
    let asked = bench.events(&hunt, "patches-asked");
    assert!(asked.len() == 1 && !asked[0].to_string().contains("unavailable"), "{asked:?}");
}

#[test]
fn a_fix_that_makes_the_old_stimulus_wait_survives_and_says_so() {
    let bench = Bench::with_queue();
    bench.write("run.csv", &format!("rst,push,pop\n1,0,0\n{}0,0,0\n", "0,1,0\n".repeat(6)));
    let hunt = bench.hunt(&rtl(&["my queue.sv", "--from", "run.csv"])).confirmed();
    let best = bench.fix(&hunt, &[]).remove(0);
    let told = best["tests"][1]["detail"].as_str().unwrap();
    assert!(best["survives"] == true && told.contains("now breaks m_hold in cycle 7"), "{best:#}");
}

#[test]
fn what_cannot_be_patched_is_refused_with_its_cause() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let hunt = bench.hunt(&rtl(&["-P", "LIMIT=3"])).confirmed();
    bench.cairn(&["fix", hunt.dir()]).says(2, "name the module that may be patched with --module");
    bench.cairn(&["fix", hunt.dir(), "--module", "tpo"]).says(2, "no module `tpo`; it has top");
    bench.cairn(&["fix", hunt.dir(), "--target", "nothing"]).says(2, "no trace for `nothing`");
    let open = bench.hunt(&rtl(&["-P", "LIMIT=60000", "--budget", "0.001"]));
    bench.cairn(&["fix", open.dir()]).says(2, "nothing to fix");
    assert_eq!(hunt.file("result.json"), hunt.run.stdout, "the report stays");
}

/// A level that should stop at 5, for the tests of what belongs to its checker.
const LEVEL: &str = "\
  always_ff @(posedge clk) if (rst) level <= 0; else if (push && level < 6) level <= level + 1;
";
const SCOREBOARD: &str = "\
  always_ff @(posedge clk) if (rst) expected <= 0; else if (push && expected < 5) expected <= expected + 1;
";
const AGREES: &str = "  a_agrees : assert property (@(posedge clk) disable iff (rst) level == expected);\n";

#[test]
fn a_scoreboard_is_left_alone_however_it_is_attached() {
    let (ports, level, expected) =
        ("input logic clk, rst, push", "logic [3:0] level", "logic [3:0] expected");
    let design = format!("module gauge ({ports}, output {level});\n{LEVEL}endmodule\n");
    let model = format!("module model ({ports}, output {expected});\n{SCOREBOARD}endmodule\n");
    let cases: [(String, &[&str], &[&str]); 4] = [
        (
            format!(
                "{design}module top ({ports}, output {level}, output {expected});\n gauge g (.*);\n{SCOREBOARD}{AGREES}endmodule\n"
            ),
            &[],
            &[],
        ),
        (
            format!(
                "{design}{model}module top ({ports});\n {level}; {expected};\n gauge dut (.*); model dut_model (.*);\n{AGREES}endmodule\n"
            ),
            &[],
            &[],
        ),
        (
            format!("module top ({ports}, output {level});\n {expected};\n{LEVEL}{SCOREBOARD}endmodule\n"),
            &["--assert", "rst || level == expected"],
            &[],
        ),
        (
            format!(
                "module top ({ports});\n {level};\n{LEVEL}`ifdef FORMAL\n {expected};\n{SCOREBOARD}{AGREES}`endif\nendmodule\n"
            ),
            &[],
            &["--module", "top"],
        ),
    ];
    for (source, for_hunt, for_fix) in cases {
        let bench = Bench::with_file("top.sv", &source);
        let patches = bench.fix(&bench.hunt(&rtl(for_hunt)).confirmed(), for_fix);
        let surviving = patches.iter().filter(|it| it["survives"] == true);
        let added: Vec<_> = surviving
            .flat_map(|it| it["diff"].as_str().unwrap().lines())
            .filter(|it| it.starts_with("+ ") || it.starts_with("+al"))
            .collect();
        assert!(
            !added.is_empty() && added.iter().all(|it| !it.contains("expected <=")),
            "{source}{patches:#?}"
        );
    }
}

#[test]
fn an_error_flag_that_rightly_stays_low_is_no_design_switched_off() {
    let source = format!(
        "module top (input logic clk, rst, push, output logic overflow);\n  logic [3:0] level;\n{LEVEL}  assign overflow = level > 5;
  a_calm : assert property (@(posedge clk) disable iff (rst) !overflow);\nendmodule\n"
    );
    let bench = Bench::with_file("top.sv", &source);
    let patches = bench.fix(&bench.hunt(&rtl(&[])).confirmed(), &[]);
    assert_eq!(patches[0]["status"], "proved", "{patches:#?}");
}

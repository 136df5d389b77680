//! The evidence has only the files that the design uses, and no copy of them is left lying about.

use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::bench::{Bench, Hunt, Run, home};
use crate::models::server::{Reply, Server};
use crate::resuming::wait_until;
use crate::small::COUNTER;
use crate::workshop::Workshop;

const CANARY: &str = "ca fe f0 0d";
const ROM: &str = "`ifdef NEVER
`include \"../included.txt\"
`else
`include \"size.svh\"
`endif
module unused; logic [7:0] m[4]; initial $readmemh(\"../unused.txt\", m); endmodule
module top #(parameter FILE = \"rom\", NOTE = \"../named.txt\", SPARE = 0) (input [1:0] at);
  logic [7:0] rom[`SIZE];
  initial $readmemh({FILE, \".hex\"}, rom);
  initial if (SPARE) $readmemh(\"../skipped.txt\", rom);
  if (SPARE) begin : spare initial $readmemh(\"../branch.txt\", rom); end
  always_comb a: assert (rom[at] != 8'h0c);
endmodule
";

/// A design that loads a file into a memory, and fails if that worked.
pub fn loader(name: &str) -> String {
    format!(
        "module top (input [1:0] at);\n  logic [7:0] m[4];\n  initial $readmemh(\"{name}\", m);\n  \
         always_comb assert (m[at] != 8'hfe);\nendmodule\n"
    )
}

fn stored_sources(bench: &Bench, hunt: &Hunt) -> Vec<String> {
    let ledger = cairn_ledger::Reader::open(&hunt.out.join("ledger.db")).unwrap();
    assert!(ledger.blobs().unwrap().iter().all(|blob| ledger.get(blob).unwrap() != CANARY.as_bytes()));
    let found =
        bench.tool("find", &[&format!("{}/reproduce/sources", hunt.dir()), "-type", "f", "-printf", "%P\n"]);
    let mut names: Vec<String> = found.lines().map(String::from).collect();
    names.sort();
    names
}

#[test]
fn a_file_that_is_named_and_not_read_is_in_no_ledger_and_no_bundle() {
    let bench = Bench::new();
    std::fs::create_dir(bench.path("chip")).unwrap();
    for name in ["included", "unused", "named", "skipped", "branch"] {
        bench.write(&format!("{name}.txt"), CANARY);
    }
    bench.write("chip/cairn.toml", "[design]\nfiles = ['top.sv']\ntop = 'top'");
    bench.write("chip/top.sv", ROM);
    bench.write("chip/size.svh", "`define SIZE 4");
    bench.write("chip/rom.hex", "0a 0b 0c 0d");
    for yosys in [&[][..], &["--yosys", "yosys"]] {
        let hunt = bench.hunt(&[&["chip"], yosys].concat()).confirmed();
        assert_eq!(stored_sources(&bench, &hunt), ["cairn.toml", "rom.hex", "size.svh", "top.sv"]);
    }

    let hunt = bench.hunt(&["chip"]).confirmed();
    bench.replays(&hunt);
    // A change to a file that the design does not use is no change to the hunt.
    bench.write("included.txt", "other");
    bench.resume(hunt.dir(), &[]).confirmed();
    bench.write("chip/rom.hex", "0a 0b 0e 0d");
    assert_eq!(bench.hunt(&["--like", hunt.dir()]).result["verdict"], "proved");

    let script = "read -formal top.sv\nprep -top top";
    let files = "top.sv\nsize.svh\nrom.hex\n../named.txt\nall ..";
    bench.write("chip/job.sby", &format!("[options]\nmode prove\n[script]\n{script}\n[files]\n{files}"));
    bench.write("chip/rom.hex", "0a 0b 0c 0d");
    let hunt = bench.hunt(&["chip/job.sby"]).confirmed();
    assert_eq!(stored_sources(&bench, &hunt), ["job.sby", "rom.hex", "size.svh", "top.sv"]);
}

#[test]
fn the_bundle_runs_without_the_headers_that_only_a_simulator_would_include() {
    let headers = "`ifdef VERILATOR\n`include \"sim.svh\"\n`elsif __ICARUS__\n`include \"sim.svh\"\n`endif\n";
    let bench = Bench::with_file("top.sv", &format!("{headers}{COUNTER}"));
    bench.write("sim.svh", "");
    let hunt = bench.hunt(&["top.sv", "--reset", "rst", "-P", "LIMIT=5"]).confirmed();
    assert_eq!(stored_sources(&bench, &hunt), ["top.sv"]);
    bench.fails_in_both_simulators(&hunt);
}

#[test]
fn nothing_in_cairn_s_home_and_no_private_key_is_a_source() {
    let bench = Bench::with_file("plain.sv", COUNTER);
    bench.own_home();
    bench.ok(&["key", "show"]);
    bench.write("own home/note", CANARY);
    bench.write("elsewhere", CANARY);
    symlink("../elsewhere", bench.path("own home/linked")).unwrap();
    symlink("own home/note", bench.path("soft")).unwrap();
    symlink("own home/keys", bench.path("keys")).unwrap();
    std::fs::hard_link(bench.path("own home/note"), bench.path("hard")).unwrap();
    std::fs::hard_link(bench.path("own home/keys/runner"), bench.path("hard key")).unwrap();
    std::fs::copy(bench.path("own home/keys/runner"), bench.path("copied key")).unwrap();
    for name in
        ["own home/keys/runner", "own home/linked", "soft", "keys/../note", "hard", "hard key", "copied key"]
    {
        let why = if name == "copied key" { "it has a private key in it" } else { "it is in CAIRN_HOME" };
        bench.write("include.sv", &format!("`include \"{name}\""));
        bench.write("load.sv", &loader(name));
        bench.write("all.f", &format!("\"{name}\""));
        bench.write(
            "job.sby",
            &format!("[options]\nmode bmc\n[script]\nread -sv a.sv\n[files]\na.sv \"{name}\""),
        );
        for input in [
            &["include.sv"][..],
            &["load.sv"],
            &["all.f"],
            &["job.sby"],
            &["-f", name],
            &["plain.sv", "--spec", name],
        ] {
            let run = bench.cairn(&[&["hunt", "--out", "out"], input].concat());
            run.says(2, why);
            assert!(!run.stderr.contains("BEGIN") && !bench.path("out").exists(), "{}", run.stderr);
        }
    }
    std::fs::hard_link(bench.path("plain.sv"), bench.path("twin.sv")).unwrap();
    bench.ok(&["targets", "twin.sv"]);
}

#[test]
fn a_private_key_is_refused_wherever_in_a_file_it_is() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let armoured =
        |label: &str| format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", "A".repeat(64));
    let key = armoured("EC PRIVATE KEY");
    for text in [
        armoured("EC PARAMETERS") + &key,
        (armoured("CERTIFICATE") + &key).replace('\n', "\r\n"),
        armoured("PGP PRIVATE KEY BLOCK"),
        serde_json::json!({ "private_key": key }).to_string(),
        format!("KEY={}", key.replace('\n', " ")),
        format!("{COUNTER}// {}", key.replace('\n', "\n// ")),
        "PuTTY-User-Key-File-3: ssh-ed25519\n".into(),
    ] {
        bench.write("key.sv", &text);
        for input in [&["key.sv"][..], &["top.sv", "--spec", "key.sv"]] {
            bench.cairn(&[&["hunt"], input].concat()).says(2, "it has a private key in it");
        }
    }
    let harmless = armoured("PUBLIC KEY") + "A key starts with -----BEGIN PRIVATE KEY----- on a line.";
    bench.write("top.sv", &format!("{COUNTER}/*\n{harmless}\n*/"));
    bench.ok(&["targets", "top.sv"]);
}

#[test]
fn a_variable_s_value_is_stored_only_in_a_macro_that_is_used() {
    const TOKEN: &str = "made_up_token";
    let pasted = "`define GET(name) `LIMIT_``name\n`ifndef ASKED never `endif\n";
    let top = format!("{pasted}{}", COUNTER.replace("count != LIMIT", "count != `LOW + `GET(HIGH)"));
    let bench = Bench::with_file("top.sv", &top);
    bench.write("all.f", "+define+IDLE=$TOKEN+LOW=$N -D ASKED=a$TOKEN -DLIMIT_HIGH=$N top.sv");
    let mut hunt = bench.command(&["hunt", "all.f", "--out", "out"]);
    Run::from(hunt.env("TOKEN", TOKEN).env("N", "2").output().unwrap()).says(1, "Failure confirmed");
    assert_eq!(bench.tool("sh", &["-c", &format!("grep -rl {TOKEN} out; true")]), "");
    bench.ok(&["replay", "out"]);
    bench.hunt(&["--like", "out"]).confirmed().tells("The design is the same");
    bench.write("top.sv", &top.replace("`LOW", "`IDLE"));
    bench.cairn(&["hunt", "--like", "out"]).says(2, "VALUE_NOT_STORED");
}

#[test]
fn a_native_yosys_is_led_to_no_file_outside_its_copy() {
    let bench = Bench::with_file("rom.hex", CANARY);
    let rom = bench.path("rom.hex").display().to_string();
    bench.write("load.sv", &loader(&rom));
    bench.cairn(&["targets", "load.sv", "--yosys", "yosys"]).says(2, "which lies outside the sources");
    bench.cairn(&["targets", "load.sv"]).says(2, "is not found; it must be a relative path");
    let looped = format!("for (int i = 0; i < 1; i++) $readmemh(i == 0 ? \"{rom}\" : \"{rom}\"");
    bench.write("loop.sv", &loader("x").replace("$readmemh(\"x\"", &looped));
    bench.cairn(&["targets", "loop.sv", "--yosys", "yosys"]).says(2, "is computed from a variable");
    let idle = "logic [7:0] m[4]; task load(string file); $readmemh(file, m); endtask endmodule";
    bench.write("idle.sv", &COUNTER.replace("endmodule", idle));
    bench.ok(&["targets", "idle.sv", "--yosys", "yosys"]);
    bench.write("macro.sv", &format!("`define N wire `include \"{rom}\"\n`default_nettype `N\n{COUNTER}"));
    bench
        .cairn(&["targets", "macro.sv", "--yosys", "yosys"])
        .says(2, "macro.sv:2: `include cannot be part of");
}

/// A Yosys that lists the modes in its folder, and then waits for a file `go` or for the end of cairn.
fn stalled_elaboration(shop: &Workshop, mut command: Command) -> std::process::Child {
    let yosys = "#!/bin/sh\nhere=$(dirname \"$0\")\nif [ \"$1\" = -q ] && [ ! -e \"$here/go\" ]; then
        find . -printf '%m %y\\n' >\"$here/draft\" && mv \"$here/draft\" \"$here/modes\"
        while [ ! -e \"$here/go\" ]; do kill -0 $PPID || exit; sleep 0.01; done\nfi\nexec yosys \"$@\"\n";
    std::fs::create_dir_all(shop.0.path("rtl")).unwrap();
    shop.0.write("rtl/top.sv", COUNTER);
    shop.0.write("stall", yosys);
    shop.0.tool("sh", &["-c", "chmod +x stall; rm -f modes"]);
    command.args(["rtl/top.sv", "--yosys", "./stall"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = command.spawn().unwrap();
    wait_until(|| shop.0.path("modes").exists());
    child
}

#[test]
fn yosys_s_copy_is_private_and_goes_with_a_signal_during_elaboration() {
    let shop = Workshop::new("");
    for (command, name, number) in [
        ("hunt", "INT", libc::SIGINT),
        ("hunt", "TERM", libc::SIGTERM),
        ("hunt", "QUIT", libc::SIGQUIT),
        ("hunt", "USR2", libc::SIGUSR2),
        ("targets", "INT", libc::SIGINT),
    ] {
        let mut cairn = stalled_elaboration(&shop, shop.command(&[command]));
        shop.0.tool("sh", &["-c", &format!("kill -{name} {}", cairn.id())]);
        assert_eq!(cairn.wait().unwrap().signal(), Some(number));
        assert_eq!(shop.0.path("tmp").read_dir().unwrap().count(), 0);
        assert_eq!(shop.0.tool("sort", &["modes"]), "600 f\n600 f\n600 f\n700 d\n700 d\n");
    }
}

#[test]
fn under_nohup_a_hang_up_ends_neither_elaboration_nor_the_search() {
    let shop = Workshop::new("");
    let folder = shop.0.path("");
    let hang_up = move || {
        let killed = Command::new("sh").args(["-c", "kill -HUP $(cat pid)"]).current_dir(&folder).status();
        assert!(killed.unwrap().success());
    };
    let again = hang_up.clone();
    // The search waits for this reply.
    let server = Server::start("openai", move |_, _| {
        again();
        Reply::Refuses
    });
    let mut nohup = Command::new("nohup");
    nohup.args([env!("CARGO_BIN_EXE_cairn"), "hunt", "--wait-for-model"]).args(server.flags());
    nohup.env("CAIRN_HOME", home()).current_dir(shop.0.path(""));
    let cairn = stalled_elaboration(&shop, nohup);
    shop.0.write("pid", &cairn.id().to_string());
    hang_up();
    shop.0.write("go", "");
    Run::from(cairn.wait_with_output().unwrap()).says(1, "Failure confirmed");
    assert!(!server.requests().is_empty());
}

//! Bad input gives exit code 2 and its cause, and leaves nothing behind.

use crate::bench::Bench;
use crate::small::{COUNTER, btor2, rtl};

#[test]
fn each_slip_is_named() {
    let bench = Bench::with_file("top.sv", COUNTER);
    bench.write("broken.sv", &COUNTER.replace("logic stuck;", "logic stuck +;"));
    bench.write("broken.btor2", &btor2(1).replace("11 add 2 7 10", "11 add 2 7 99"));
    bench.write("quiet.sv", "module top (input logic clk, input logic rst);\nendmodule\n");
    bench.write("hints.json", "[{\"id\": ");
    bench.write("plugin.wasm", "no component");
    let cases: [(Vec<&str>, &[&str]); 22] = [
        (vec!["absent.sv"], &["absent.sv"]),
        (vec!["broken.sv", "--top", "top"], &["broken.sv:4"]),
        (vec!["top.sv", "--top", "summit"], &["summit"]),
        (vec!["top.sv", "--top", "top", "--reset", "!arst"], &["arst"]),
        (vec!["quiet.sv", "--top", "top"], &["no assertion", "--assert", "--cover"]),
        (vec!["broken.btor2"], &["broken.btor2:11", "99"]),
        (rtl(&["--assertion", "a_below_limits"]), &["a_below_limits", "did you mean `a_below_limit`"]),
        (rtl(&["--via", "cuont == 3"]), &["cuont", "`count`"]),
        (rtl(&["--via", "count =="]), &["via-1", "malformed"]),
        (rtl(&["--assume", "nothing"]), &["--assume", "nothing"]),
        (rtl(&["-P", "DEPTH=3"]), &["DEPTH"]),
        (rtl(&["--waypoints", "hints.json"]), &["hints.json", "not JSON"]),
        (rtl(&["--waypoints", "absent.json"]), &["absent.json"]),
        (rtl(&["--backend", "magic"]), &["magic", "bmc"]),
        (rtl(&["--backend", "plugin.wasm"]), &["plugin.wasm"]),
        (rtl(&["--backend", "shorten"]), &["a backend that searches"]),
        (rtl(&["--analyser", "magic"]), &["magic", "gap"]),
        (rtl(&["--set", "pump=off"]), &["PLUGIN.KEY=VALUE"]),
        (rtl(&["--set", "magic.pump=off"]), &["magic", "no such plugin"]),
        (rtl(&["--set", "climb.pomp=off"]), &["pomp", "pump"]),
        (rtl(&["--set", "backend-climb.pump=no"]), &["`no`", "off"]),
        (rtl(&["--budget", "soon"]), &["--budget", "soon"]),
    ];
    for (arguments, causes) in cases {
        let run = bench.cairn(&[&["hunt", "--out", "out"], &arguments[..]].concat());
        assert_eq!(run.code, 2, "{arguments:?}: {}", run.stdout);
        assert!(causes.iter().all(|cause| run.stderr.contains(cause)), "{arguments:?}: {}", run.stderr);
        assert!(!bench.path("out").exists(), "{arguments:?}");
    }
    for command in ["status", "log", "report"] {
        let run = bench.cairn(&[command, "nowhere"]);
        assert!(run.code == 2 && run.stderr.contains("no hunt in nowhere"), "{}", run.stderr);
    }
}

#[test]
fn evidence_is_never_overwritten() {
    let bench = Bench::with_file("count.btor2", &btor2(1));
    let hunt = bench.hunt(&["count.btor2"]).confirmed();
    let contents = || {
        ["ledger.db", "checkpoint", "result.json", "trace.wit"]
            .map(|name| std::fs::read(hunt.out.join(name)).unwrap())
    };
    let (before, out) = (contents(), hunt.out.to_str().unwrap());
    for arguments in [&["hunt", "count.btor2", "--out", out][..], &["demo", "--out", out]] {
        let run = bench.cairn(arguments);
        assert!(run.code == 2 && run.stderr.contains("already holds a hunt"), "{}", run.stderr);
    }
    assert!(contents() == before);

    for folder in ["cairn-out", "cairn-out-2"] {
        assert_eq!(bench.cairn(&["hunt", "count.btor2"]).code, 1);
        assert!(bench.path(folder).join("ledger.db").exists());
    }
}

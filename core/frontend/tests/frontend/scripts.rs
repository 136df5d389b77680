//! The `[script]` of a SymbiYosys file.

use std::process::Command;

use cairn_frontend::{Flavor, Recipe, Request};

use crate::gathered::{assert_says, failure, gathered, pairs, shown};
use crate::sources::Folder;

const MACROS: [&str; 5] = ["FORMAL", "SYNTHESIS", "YOSYS", "A", "B"];
const FILES: [&str; 4] = ["a.sv", "b.sv", "c.sv", "d.sv"];

/// The script starts on line 4.
fn folder(script: &str) -> Folder {
    let sby = format!("[options]\nmode prove\n[script]\n{script}\n[files]\n{}\n", FILES.join("\n"));
    // Each names a module for each macro that it sees.
    let probe = |file: &str| {
        let module = |name| {
            format!(
                "`ifdef {name}\nmodule seen_{}_{name}(output x); assign x = 0; endmodule\n`endif\n",
                &file[..1]
            )
        };
        MACROS.map(module).concat()
    };
    let files = FILES.map(|file| (file, probe(file)));
    Folder::with(&[&files[..], &[("job.sby", sby)]].concat())
}

fn recipe(script: &str) -> Recipe {
    gathered(&folder(script).request(&["job.sby"])).recipe
}

/// The names of the modules that the probes would give.
fn seen(recipe: &Recipe) -> Vec<String> {
    let mut defined: Vec<_> = recipe.defines.iter().map(|(name, _)| name.as_str()).collect();
    let mut seen = Vec::new();
    for file in &recipe.files {
        let reading = &recipe.script.as_ref().unwrap().readings[file];
        defined.retain(|name| !["FORMAL", "SYNTHESIS"].contains(name));
        defined.push(if reading.is_formal { "FORMAL" } else { "SYNTHESIS" });
        for (name, value) in &reading.defines {
            defined.retain(|known| known != name);
            defined.extend(value.as_ref().map(|_| name.as_str()));
        }
        let known = defined.iter().filter(|name| MACROS.contains(name));
        seen.extend(known.map(|name| format!("seen_{}_{name}", &file[..1])));
    }
    seen.sort();
    seen
}

#[test]
fn each_file_sees_the_macros_that_it_sees_in_yosys() {
    let settings = [
        "read -define A",
        "read -define B=2 FORMAL",
        "read -undef A FORMAL",
        "verilog_defines -DA=3 -U B",
        "verilog_defaults -add -DB",
        "verilog_defaults -add -formal",
        "verilog_defaults -push",
        "verilog_defaults -pop",
        "verilog_defaults -clear",
    ];
    let readers = [
        "read -sv",
        "read -formal",
        "read -vlog2k",
        "read -sv -DFORMAL",
        "read -formal -D A",
        "read_verilog",
        "read_verilog -formal -DB=1",
        "read_verilog -sv -nosynthesis",
        "read_verilog -formal -DSYNTHESIS",
    ];
    for (seed, mut rng) in crate::seeded(30) {
        let (mut script, mut files) = (String::new(), &FILES[..]);
        while !files.is_empty() {
            (0..rng.usize(..3)).for_each(|_| script += &format!("{}; ", rng.choice(settings).unwrap()));
            let read = files.split_off(..rng.usize(1..=files.len().min(2))).unwrap();
            script += &format!("{} {}\n", rng.choice(readers).unwrap(), read.join(" "));
        }
        let folder = folder(&script);
        let yosys =
            Command::new("yosys").args(["-p", &format!("{script}ls")]).current_dir(folder.path("")).output();
        let log = String::from_utf8(yosys.expect("this test needs `yosys` on PATH").stdout).unwrap();
        let listed = log.lines().filter(|line| line.starts_with("  "));
        let mut expected: Vec<_> = listed.filter_map(|line| Some(&line[line.find("seen_")?..])).collect();
        expected.sort();
        assert_eq!(seen(&gathered(&folder.request(&["job.sby"])).recipe), expected, "seed {seed}:\n{script}");
    }
}

#[test]
fn verific_and_slang_define_macros_of_their_own() {
    let recipe = recipe(
        "read -define A=2
        read -verific
        read -formal a.sv
        read_slang -D B -D FORMAL --top top -G N=3 b.sv
        verific -sv -DB c.sv",
    );
    let defines = |file: &str| shown(&recipe.script.as_ref().unwrap().readings[file].defines);
    assert_eq!(defines("a.sv"), ["A=2", "VERIFIC=1", "YOSYS=1"]);
    assert_eq!(defines("b.sv"), ["FORMAL=1", "A", "B=1", "VERIFIC", "YOSYS"]);
    assert_eq!(defines("c.sv"), ["A=2", "B=", "VERIFIC=1", "YOSYS=1"]);
    assert_eq!((recipe.top.as_deref(), recipe.parameters), (Some("top"), pairs(&[("N", "3")])));
}

#[test]
fn flags_override_the_script() {
    let folder =
        folder("read -define A=1; read -undef B; read -sv a.sv b.sv; chparam -set N 1 t; prep -top t");
    let recipe = gathered(&Request {
        defines: vec![("A".into(), Some("2".into())), ("B".into(), None), ("FORMAL".into(), None)],
        parameters: pairs(&[("N", "2")]),
        resets: vec!["!rst_n:2".into()],
        ..folder.request(&["job.sby"])
    })
    .recipe;
    assert_eq!(shown(&recipe.defines), ["A=2", "B", "FORMAL"]);
    assert_eq!(shown(&recipe.script.unwrap().readings["b.sv"].defines), ["FORMAL=1", "YOSYS=1"]);
    assert_eq!((recipe.parameters, recipe.resets[0].cycles), (pairs(&[("N", "2")]), 2));
}

#[test]
fn the_allowed_commands_make_the_recipe() {
    let recipe = recipe(
        "read_verilog -formal -norestrict \\\n  -assume-asserts a.sv # b.sv
        read_verilog -assert-assumes \"b.sv\";; blackbox ram
        chparam -set DEPTH 4 -set NAME \"a b; #c\" \\top
        hierarchy -check -top top -chparam DEPTH 8'h10
        cutpoint mult top/count
        prep -flatten -top top; cutpoint top/w:u.sum
        proc; opt -full; memory -nomap; async2sync; check -assert; stat
        chformal -assume -early
        chformal -cover -assume -remove",
    );
    assert_eq!(recipe.files, ["a.sv", "b.sv"]);
    assert_eq!(recipe.parameters, pairs(&[("DEPTH", "8'h10"), ("NAME", "\"a b; #c\"")]));
    assert_eq!([recipe.blackboxes, recipe.cuts], [["ram", "mult"], ["count", "u.sum"]]);
    let script = recipe.script.unwrap();
    assert_eq!(script.removed, [Flavor::Liveness, Flavor::Assume, Flavor::Cover]);
    let options = script.readings.values();
    let options =
        options.map(|it| [it.is_formal, it.ignores_restrict, it.assumes_asserts, it.asserts_assumes]);
    assert_eq!(options.collect::<Vec<_>>(), [[true, true, true, false], [false, false, false, true]]);
}

#[test]
fn all_else_is_refused_by_name_and_line_in_one_pass() {
    let lines = [
        ("!touch made", "the command `!touch`"),
        ("exec -- touch made", "the command `exec`"),
        ("tee -o made stat", "the command `tee`"),
        ("plugin -i other.so", "`plugin -i other.so`"),
        ("read -vhdl b.sv", "`read -vhdl`"),
        ("read_verilog -lib b.sv", "`read_verilog -lib`"),
        ("read_verilog <<EOT", "`read_verilog <<EOT`"),
        ("read_slang --ignore-assertions b.sv", "`read_slang --ignore-assertions`"),
        ("read -formal a.sv; chformal -remove", "`chformal -remove` before `prep`"),
        ("chparam -set N 1 leaf", "the parameter `N` of a module that is not named as the top"),
        ("chparam -set N 1", "`chparam` of every module"),
        ("hierarchy -libdir lib", "`hierarchy -libdir`"),
        ("prep -top top; setundef -zero", "`setundef -zero`"),
        ("chformal -remove top/a* %co", "`chformal top/a* %co`"),
        ("chformal -assert2cover", "`chformal -assert2cover`"),
        ("chformal -delay 1", "`chformal -delay 1`, of assumptions"),
        ("setattr -unset init w:*", "`setattr -unset init w:*`"),
        ("rename a b", "`rename a b`"),
        ("expose -evert top", "`expose -evert top`"),
        ("connect -set a 0", "`connect -set a 0`; for a constant, use --tie"),
        ("select top; flatten", "`flatten` of a part of the design"),
        ("select -clear; delete top", "`delete top`, which may delete more than checks"),
        ("cutpoint leaf/count", "`cutpoint leaf/count`, in a module that is not"),
        ("cutpoint top/c*", "`cutpoint top/c*`"),
        ("flatten; blackbox leaf", "`blackbox leaf` after the design is flattened"),
        ("chformal -assert -remove; read -sv c.sv", "a file that is read after `chformal -remove`"),
        ("opt; delete top/x", "`delete top/x`"),
    ];
    let folder = folder(&lines.map(|(line, _)| line).join("\n"));
    let message = failure(&folder, &folder.request(&["job.sby"]));
    assert_eq!(message.lines().count(), 2 + lines.len(), "{message}");
    for (number, (_, what)) in (4..).zip(lines) {
        assert_says(&message, &[&format!("job.sby:{number}: {what}")]);
    }
    assert!(!folder.path("made").exists());
}

#[test]
fn a_script_may_name_files_beside_its_own_and_read_further_scripts() {
    let sby = "[options]\nmode bmc\n[script]\nplugin -i slang.so\nscript more.ys\nwrite_rtlil made\n[files]\nmore.ys";
    let folder = Folder::with(&[
        ("job.sby", sby),
        ("more.ys", "read_slang --std 1800-2017 --top=t -F ../../ip/ip.f\nexpose -input t/count"),
        ("ip/ip.f", "+define+A=2 +incdir+inc\nt.sv"),
        ("ip/t.sv", "`include \"x.svh\""),
        ("ip/inc/x.svh", ""),
    ]);
    let found = gathered(&folder.request(&["job.sby"]));
    assert!(found.sources.iter().any(|source| source.path == "ip/inc/x.svh"));
    assert_eq!([found.recipe.files, found.recipe.cuts], [["ip/t.sv"], ["count"]]);
    assert!(shown(&found.recipe.script.unwrap().readings["ip/t.sv"].defines).contains(&"A=2".into()));
    assert!(!folder.path("made").exists());
}

#[test]
fn a_mistake_has_its_line() {
    for (script, words) in [
        ("read -formal", "job.sby:4: this command names no file"),
        ("read -formal ../a.sv", "job.sby:4: `../a.sv` is no regular file in [files]"),
        ("read -formal *.v", "job.sby:4: `*.v` is no regular file"),
        ("\nprep -top", "job.sby:5: `-top` lacks a value"),
        ("read -define 1=2", "job.sby:4: `1` is not the name of a macro"),
        ("read -sv a.sv ./a.sv", "reads a.sv twice"),
    ] {
        let folder = folder(script);
        assert_says(&failure(&folder, &folder.request(&["job.sby"])), &[words]);
    }
}

#[test]
fn yosyss_own_reader_turns_a_range_that_is_selected_the_wrong_way_round() {
    let top = "module top(input [7:0] a, output [2:0] y); assign y = a[4:6]; always @* assert (a); endmodule";
    let job = "[options]\nmode bmc\n[script]\nread -formal top.v\nprep -top top\n[files]\ntop.v\n";
    let folder = Folder::with(&[("top.v", top), ("job.sby", job)]);
    let design = crate::sources::built(crate::sources::elaborate(&folder.request(&["job.sby"]))).design;
    assert_eq!(crate::run::Run::new(&design, 0).cycle(&[("a", 0b0011_0000)]).get("y"), 0b011);
    crate::sources::assert_fails(
        crate::sources::elaborate(&folder.request(&["top.v"])),
        &["top.v:1", "reversed"],
    );
}

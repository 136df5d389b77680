//! The files that RTL includes or loads are found, and no others.

use cairn_frontend::Request;

use crate::gathered::{assert_says, failure, gathered, loaded, paths, text};
use crate::run::Run;
use crate::sources::{Folder, built, elaborate};

/// Which of some files beside it a source brings in. `body` is in the top, beside a memory `m`.
fn found(start: &str, body: &str, flags: Request) -> Vec<String> {
    let top = format!(
        "{start}\nmodule top #(parameter F = \"n.hex\") (input a);\nlogic [7:0] m[1];\n{body}\nalways_comb assert (m[0] != a);\nendmodule"
    );
    let folder = Folder::with(&[
        ("top.sv", &*top),
        ("a.svh", "`define A"),
        ("b.svh", ""),
        ("m.hex", "1"),
        ("n.hex", "0"),
    ]);
    let gathered = loaded(&Request { inputs: vec![folder.path("top.sv")], top: Some("top".into()), ..flags });
    paths(&gathered).into_iter().filter(|path| *path != "top.sv").map(String::from).collect()
}

#[test]
fn only_an_active_include_brings_in_its_file() {
    for (start, expected) in [
        ("`ifdef X `include \"a.svh\" `else `include /* \" */ \"b.svh\" `endif", &["b.svh"][..]),
        ("`include\"./a.svh\"\n`ifndef A `include \"b.svh\" `endif", &["a.svh"]),
        ("// `include \"a.svh\"\nlocalparam S = \"`include \\\"b.svh\\\"\";", &[]),
        ("`define FILE \\\n  \"a.svh\"\n`define OTHER \"b.svh\"\n`include `FILE", &["a.svh"]),
        ("`define TAKE(f) `include `\"f.svh`\"\n`TAKE(b)", &["b.svh"]),
        ("`define UNUSED `include \"a.svh\"", &[]),
    ] {
        assert_eq!(found(start, "", Request::default()), expected, "{start}");
    }
    let flags = Request { defines: vec![("FILE".into(), Some("\"a.svh\"".into()))], ..Request::default() };
    assert_eq!(found("`ifdef FILE `include `FILE `endif", "", flags), ["a.svh"]);
}

#[test]
fn only_a_call_that_runs_brings_in_a_memory_s_file() {
    let rom = "module rom #(parameter F = \"n.hex\"); logic [7:0] m[1]; initial $readmemh(F, m); endmodule";
    for (body, expected) in [
        ("", &[][..]),
        ("initial $readmemb (\n  \"m.hex\",\n m);", &["m.hex"]),
        ("localparam G = \"m.hex\"; initial $readmemh(F, m);", &["n.hex"]),
        ("localparam G = \"m\"; initial $readmemh({G, \".hex\"}, m);", &["m.hex"]),
        ("rom #(\"m.hex\") u();", &["m.hex"]),
        ("rom #(\"m.hex\") u(); rom v();", &["m.hex", "n.hex"]),
        ("if (0) begin : g initial $readmemh(\"m.hex\", m); end", &[]),
        ("initial if (F == \"n.hex\") $readmemh(\"m.hex\", m); else $readmemh(F, m);", &["m.hex"]),
    ] {
        assert_eq!(found(rom, body, Request::default()), expected, "{body}");
    }
    let flags = Request { parameters: vec![("F".into(), "\"m.hex\"".into())], ..Request::default() };
    assert_eq!(found("", "initial $readmemh(F, m);", flags), ["m.hex"]);
}

#[test]
fn a_file_that_the_design_does_not_use_is_not_even_read() {
    let top = "`ifdef X `include \"huge\" `endif
        module top(input a); logic m[1]; initial if (0) $readmemh(\"huge\", m); always_comb assert (a); endmodule";
    let folder = Folder::with(&[("top.sv", top)]);
    std::fs::File::create(folder.path("huge")).unwrap().set_len(1 << 36).unwrap();
    assert_eq!(paths(&loaded(&folder.request(&["top.sv"]))), ["top.sv"]);
}

#[test]
fn an_include_starts_from_its_file_then_the_include_folders_then_the_project() {
    let folder = Folder::with(&[
        ("cairn.toml", "[design]\nfiles = ['rtl/top.sv']\ninclude_dirs = ['one', 'two']"),
        (
            "rtl/top.sv",
            "`include \"a.svh\"\n`include \"b.svh\"\n`include \"defs/c.svh\"\n`include \"gone.svh\"",
        ),
        ("rtl/a.svh", "`ifndef A `define A\n`include \"../rtl/a.svh\" `endif"),
        ("one/a.svh", ""),
        ("one/b.svh", "`ifndef NEXT `define NEXT \"d.svh\"\n`include \"b.svh\" `endif"),
        ("two/b.svh", ""),
        ("defs/c.svh", "`include `NEXT"),
        ("defs/d.svh", ""),
    ]);
    let found = gathered(&folder.request(&["cairn.toml"]));
    assert_eq!(
        paths(&found),
        ["cairn.toml", "defs/c.svh", "defs/d.svh", "one/b.svh", "rtl/a.svh", "rtl/top.sv"]
    );
    assert_eq!(found.recipe.include_dirs, ["one", "two", "."]);
}

#[test]
fn a_memory_s_file_starts_from_the_project_even_if_it_goes_up() {
    let folder = Folder::with(&[
        ("sim/cairn.toml", "[design]\nfiles = ['../rtl/core/top.sv']"),
        (
            "rtl/core/top.sv",
            "module top; logic [7:0] a[1], b[1], c[1]; always_comb assert (a[0] + b[0] != c[0]);
             initial begin $readmemh(\"a.hex\", a); $readmemh(\"../data/b.hex\", b); $readmemh(\"c.hex\", c); end
             endmodule",
        ),
        ("sim/a.hex", "0a"),
        ("rtl/core/a.hex", "ff"),
        ("data/b.hex", "0b"),
        ("rtl/core/c.hex", "0c"),
    ]);
    let found = loaded(&folder.request(&["sim"]));
    assert_eq!(found.copies, ["a.hex", "rtl/data/b.hex"]);
    assert_eq!(
        ["a.hex", "rtl/data/b.hex", "rtl/core/c.hex"].map(|path| text(&found, path)),
        ["0a", "0b", "0c"]
    );
}

#[test]
#[cfg(unix)]
fn two_files_never_share_a_name_through_a_link() {
    let folder = Folder::with(&[("top.sv", "one"), ("far/top.sv", "two"), ("far/deep/x", "")]);
    std::os::unix::fs::symlink(folder.path("far/deep"), folder.path("link")).unwrap();
    assert_says(&failure(&folder, &folder.request(&["top.sv", "link/../top.sv"])), &["is another file than"]);
}

#[test]
fn elaboration_finds_what_was_gathered() {
    let top = "`include \"defs/size.svh\"
        module top(input [1:0] at);
          localparam FILE = \"../data/rom.hex\";
          logic [7:0] rom[`SIZE];
          initial $readmemh(FILE, rom);
          wire [7:0] q = rom[at];
          always_comb assert (q != 0);
        endmodule";
    let folder = Folder::with(&[
        ("sim/cairn.toml", "[design]\nfiles = ['../rtl/core/top.sv']"),
        ("sim/defs/size.svh", "`define SIZE 4"),
        ("rtl/core/top.sv", top),
        ("data/rom.hex", "0a 0b 0c 0d"),
    ]);
    let design = built(elaborate(&folder.request(&["sim"]))).design;
    assert_eq!(Run::new(&design, 0).cycle(&[("at", 3)]).get("q"), 13);
}

#[test]
fn a_header_loads_a_memory_from_its_own_folder() {
    let top = "module top(input at); logic [7:0] a[1], b[1]; wire [7:0] q = at ? a[0] : b[0];
        `include \"inc/outer.svh\"
        always_comb assert (q != 0); endmodule";
    let folder = Folder::with(&[
        ("rtl/top.sv", top),
        ("rtl/inc/outer.svh", "`include \"deep/load.svh\""),
        ("rtl/inc/deep/load.svh", "initial begin $readmemh(\"a.hex\", a); $readmemh(\"../b.hex\", b); end"),
        ("rtl/inc/deep/a.hex", "0a"),
        ("rtl/inc/b.hex", "0b"),
        ("rtl/a.hex", "ff"),
        ("b.hex", "ff"),
    ]);
    let design = built(elaborate(&folder.request(&["rtl/top.sv"]))).design;
    assert_eq!([1, 0].map(|at| Run::new(&design, 0).cycle(&[("at", at)]).get("q")), [10, 11]);
}

//! File lists.

use cairn_frontend::Request;

use crate::gathered::{assert_says, failure, gathered, pairs, shown, untidy};
use crate::sources::Folder;

pub const LIST: &str = r#"// A comment
-sverilog +v2k -Wno-fatal +libext+.v # another
+incdir+inc+stale+more -Iextra
+define+A=1+B+MASK=8'hf0 -DC -D D=2
+define+NAME=\"rom.hex\"+SUM="1+2"
-v cells.v
rtl//pkg.sv /* not
this.sv */ -F ip/ip.f
${CARGO_PKG_NAME}/a.sv $(CARGO_PKG_NAME)/b.vg
-f $CARGO_PKG_NAME/nested.f
--top-module top -GN=4
rtl/pkg.sv
"#;

pub fn folder(list: &str) -> Folder {
    Folder::with(&[
        ("all.f", list),
        ("ip/ip.f", "core.sv\n+incdir+."),
        ("cairn-frontend/nested.f", "c.sv +define+A=2"),
        ("ip/core.sv", ""),
        ("cairn-frontend/a.sv", ""),
        ("cairn-frontend/b.vg", ""),
        ("cairn-frontend/c.sv", ""),
        ("rtl/pkg.sv", ""),
        ("cells.v", ""),
        ("top.sv", ""),
        ("top.vhd", ""),
        ("inc/x.svh", ""),
        ("more/x.svh", ""),
        ("extra/x.svh", ""),
        ("my rtl/the top.sv", ""),
        ("my rtl/c++.sv", ""),
    ])
}

#[test]
fn a_list_gives_files_folders_and_macros() {
    let folder = folder(LIST);
    let recipe =
        gathered(&Request { file_lists: vec![folder.path("all.f")], ..folder.request(&["top.sv"]) }).recipe;
    let own = ["cairn-frontend/a.sv", "cairn-frontend/b.vg", "cairn-frontend/c.sv"];
    assert_eq!(recipe.files, [&["rtl/pkg.sv", "ip/core.sv"][..], &own, &["top.sv", "cells.v"]].concat());
    assert_eq!(recipe.include_dirs, ["inc", "more", "extra", "ip"]);
    assert_eq!(shown(&recipe.defines), ["A=2", "B", "C", "D=2", "MASK=8'hf0", "NAME=\"rom.hex\"", "SUM=1+2"]);
    assert_eq!((recipe.top.as_deref(), &recipe.parameters), (Some("top"), &pairs(&[("N", "4")])));
    assert_eq!(gathered(&folder.request(&["all.f", "top.sv"])).recipe, recipe);
}

#[test]
fn line_ends_tabs_and_blank_lines_make_no_difference() {
    let recipe = |list: &str| gathered(&folder(list).request(&["all.f"])).recipe;
    for list in untidy(LIST) {
        assert_eq!(recipe(&list), recipe(LIST), "{list:?}");
    }
}

#[test]
fn a_path_may_have_spaces_with_or_without_quotes() {
    for list in [
        "+incdir+\"my rtl\" \"my rtl/the top.sv\" 'my rtl/c++.sv'",
        "-I my\\ rtl \\\n my\\ rtl/the\\ top.sv my\\ rtl/c++.sv",
        "+incdir+my rtl\nmy rtl/the top.sv // no quotes\nmy rtl/c++.sv",
    ] {
        let recipe = gathered(&folder(list).request(&["all.f"])).recipe;
        assert_eq!(recipe.files, ["my rtl/the top.sv", "my rtl/c++.sv"], "{list}");
        assert_eq!(recipe.include_dirs, ["my rtl"], "{list}");
    }
}

#[test]
fn a_project_s_lists_start_from_its_folder_and_give_way_to_its_keys() {
    let project = "[design]\nfile_lists = ['sim/all.f']\nfiles = ['top.sv']\ndefines = { A = 2, B = false }";
    let folder = Folder::with(&[
        ("cairn.toml", project),
        ("sim/all.f", "a.sv b.sv -F sim/own.f +define+A=1+B+C=1+D -top t"),
        ("sim/own.f", "a.sv"),
        ("a.sv", ""),
        ("sim/a.sv", ""),
        ("sim/b.sv", ""),
        ("top.sv", ""),
    ]);
    let defines = vec![("C".into(), Some("3".into()))];
    let recipe = gathered(&Request { defines, ..folder.request(&["cairn.toml"]) }).recipe;
    assert_eq!(recipe.files, ["a.sv", "sim/b.sv", "sim/a.sv", "top.sv"]);
    assert_eq!(shown(&recipe.defines), ["A=2", "C=3", "D"]);
    assert_eq!(recipe.top.as_deref(), Some("t"));
}

#[test]
fn a_mistake_has_its_line() {
    for (line, words) in [
        ("gone.sv", "cannot read"),
        ("rtl/*.sv", "no wildcards"),
        ("top.vhd", "VHDL is not supported"),
        ("rtl", "not a file of RTL"),
        ("ip/ip.f", "needs `-f` or `-F`"),
        ("-f all.f", "in a circle"),
        ("-F ip/../all.f", "in a circle"),
        ("-f", "`-f` needs a value"),
        ("+define+A=1+2", "`2` is not the name of a macro"),
        ("$CAIRN_NO_SUCH_VARIABLE/a.sv", "`CAIRN_NO_SUCH_VARIABLE` is not set"),
        ("${HOME/a.sv", "and then `}`"),
        ("\"top.sv\ncells.v\"", "not closed on this line"),
        ("/* top.sv\n", "never closed"),
    ] {
        let folder = folder(&format!("top.sv\n{line}"));
        assert_says(&failure(&folder, &folder.request(&["all.f"])), &["all.f:2: ", words]);
    }
    let folder = folder("// nothing");
    assert_says(&failure(&folder, &folder.request(&["all.f"])), &["name no file"]);
}

#[test]
fn options_that_may_change_the_design_are_refused_in_one_pass() {
    let folder =
        folder("+parameter+tb.N=1\ntop.sv -top top\n-pvalue top.N=3\n+initreg+0\n-defparam top.u.N=2");
    let message = failure(&folder, &folder.request(&["all.f"]));
    let options = ["all.f:3: the option `-pvalue`", "all.f:4: the option `+initreg+0`"];
    assert_says(&message, &options);
    assert_says(&message, &["all.f:1: the parameter `tb.N`", "all.f:5: the parameter `top.u.N`"]);
}

#[test]
fn each_simulator_s_list_gives_the_same_design() {
    for list in [
        "--Mdir .\n--cc\n-CFLAGS -I../tb\n-LDFLAGS \"-lelf -lz\"\nwaivers.vlt\ntop.sv\n--top-module top\n--exe\ntb.cpp\n-GN=4",
        "+timescale+1ns/1ps\n+parameter+top.N=4\ntop.sv",
        "-full64 -sverilog -debug_access+all -assert svaext -l vcs.log -pvalue+top.N=4 top.sv",
        "-64bit -access +rwc -timescale 1ns/1ps -makelib work top.sv -endlib -defparam top.N=4",
        "-work work -suppress 2583 +acc -svinputport=compat top.sv -G/top/N=4",
    ] {
        let recipe = gathered(&folder(list).request(&["all.f"])).recipe;
        assert_eq!((recipe.top.as_deref(), recipe.parameters), (Some("top"), pairs(&[("N", "4")])), "{list}");
        assert_eq!(recipe.files, ["top.sv"], "{list}");
    }
}

#[test]
fn a_library_folder_gives_only_the_files_that_the_design_needs() {
    let folder = Folder::with(&[
        ("all.f", "-y gone -y one +libdir+two +libext+.sv+.v -v cells.v top.sv -top top"),
        (
            "top.sv",
            "module top; a #(1) u(); own v(); cell_ w(); endmodule module own; endmodule module tb; spare s(); endmodule",
        ),
        ("cells.v", "module cell_; c u(); endmodule module idle; spare s(); endmodule"),
        ("one/a.v", "module a(bus.in port); b u[1:0](); endmodule"),
        ("two/a.sv", ""),
        ("two/b.sv", "module b; a u(); endmodule"),
        ("two/bus.sv", "interface bus; endinterface"),
        ("two/c.v", "module misnamed; endmodule"),
        ("two/own.v", ""),
        ("two/spare.v", ""),
    ]);
    let mut found = gathered(&folder.request(&["all.f"]));
    assert_eq!(found.recipe.files[1..], found.recipe.libraries);
    found.recipe.libraries.sort();
    assert_eq!(found.recipe.libraries, ["cells.v", "one/a.v", "two/b.sv", "two/bus.sv", "two/c.v"]);
    assert_eq!(found.sources.len(), 7);
}

#[test]
fn an_ignored_option_takes_no_source_and_no_macro_for_its_value() {
    let list = "-assert\n+define+BUG\n-coverage top.sv\n-assert svaext\n";
    let folder = crate::sources::Folder::with(&[("all.f", list), ("top.sv", "module top; endmodule")]);
    let recipe = cairn_frontend::gather(&folder.request(&["all.f"])).unwrap().recipe;
    assert_eq!((&recipe.files[..], recipe.defines[0].0.as_str()), (&["top.sv".to_string()][..], "BUG"));
}

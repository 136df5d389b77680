//! Parameters, macros and include folders, from a project file and from flags.

use cairn_frontend::{Elaborated, Request, rebuild};

use crate::run::Run;
use crate::sources::{Folder, attempt, built, elaborate, yosys};

fn project() -> Folder {
    let project = "[design]
        files = ['rtl/top.sv']
        top = 'top'
        reset = { signal = 'rst', active = 'high' }
        include_dirs = ['include']
        parameters = { N = 5, BIG = 0x1_0000_0002, TEXT = \"8'hA5\" }
        defines = { STEP = 2, FAST = true, SLOW = false }
        [target]
        assertion = 'a_one'";
    let top = "`include \"base.svh\"
        module top #(parameter N = 1, parameter [39:0] BIG = 0, parameter TEXT = 0) (input rst, input other);
          wire [39:0] n = N, big = BIG, text = TEXT, step = `STEP, base = `BASE;
          wire fast = `ifdef FAST 1 `else 0 `endif;
          wire slow = `ifdef SLOW 1 `else 0 `endif;
          always_comb a_one: assert (other);
        endmodule
        module spare; endmodule";
    Folder::with(&[
        ("cairn.toml", project),
        ("rtl/top.sv", top),
        ("include/base.svh", "`include \"nested/value.svh\"\n"),
        ("include/nested/value.svh", "`define BASE 7\n"),
        ("elsewhere/base.svh", "`define BASE 8\n"),
    ])
}

fn values(elaborated: &Elaborated) -> [u64; 7] {
    let mut run = Run::new(&elaborated.design, 0);
    run.cycle(&[]);
    ["n", "big", "text", "step", "base", "fast", "slow"].map(|name| run.get(name))
}

#[test]
fn a_project_file_sets_everything() {
    let folder = project();
    for input in ["cairn.toml", ""] {
        let elaborated = built(elaborate(&folder.request(&[input])));
        assert_eq!(values(&elaborated), [5, 0x1_0000_0002, 0xa5, 2, 7, 1, 0]);
        assert_eq!(elaborated.selection.assertion.as_deref(), Some("a_one"));
        assert_eq!(elaborated.design.symbols.reset().unwrap().name, "rst");
    }
}

#[test]
fn flags_override_the_project_file() {
    let folder = project();
    let elaborated = built(elaborate(&Request {
        parameters: vec![
            ("N".into(), "6".into()),
            ("N".into(), "3 * 3".into()),
            ("BIG".into(), "8589934593".into()),
        ],
        defines: vec![("STEP".into(), Some("(4'd1 + 4'd2)".into())), ("SLOW".into(), None)],
        include_dirs: vec![folder.path("elsewhere")],
        resets: vec!["!other".into()],
        selection: cairn_frontend::TargetRequest { assertion: Some("a_two".into()), ..Default::default() },
        ..folder.request(&["cairn.toml"])
    }));
    assert_eq!(values(&elaborated), [9, 0x2_0000_0001, 0xa5, 3, 8, 1, 1]);
    assert_eq!(elaborated.selection.assertion.as_deref(), Some("a_two"));
    let reset = elaborated.design.symbols.reset().unwrap();
    assert_eq!((reset.name.as_str(), reset.active_high), ("other", false));
}

#[test]
fn a_large_number_is_not_cut() {
    let text =
        "module top #(parameter logic signed [99:0] N = 0) (input a); always_comb assert (a); endmodule";
    for number in [i128::from(i32::MIN), 1 << 31, -(1 << 40), 1 << 63, -(1 << 90)] {
        let request = Request { parameters: vec![("N".into(), number.to_string())], ..Request::default() };
        let found = &built(attempt(text, request)).design.symbols.constants["N"].value;
        assert_eq!(format!("{found:b}"), format!("{number:0128b}")[28..]);
    }
}

#[test]
fn the_sources_and_the_recipe_give_the_same_design_again() {
    let first = built(elaborate(&project().request(&["cairn.toml"])));
    let paths: Vec<_> = first.sources.iter().map(|source| source.path.as_str()).collect();
    assert_eq!(paths, ["cairn.toml", "include/base.svh", "include/nested/value.svh", "rtl/top.sv"]);
    let again = rebuild(&first.sources, &first.recipe, &yosys(), &mut |_| {}).unwrap();
    assert_eq!(again.design.to_texts(), first.design.to_texts());
    assert_eq!(again.yosys, first.yosys);
}

#[test]
fn readmemh_loads_a_file_beside_the_project() {
    let top = "module top(input [1:0] at);
          logic [7:0] rom[4];
          initial $readmemh(\"data/rom.hex\", rom);
          wire [7:0] q = rom[at];
          always_comb assert (q != 0);
        endmodule";
    // The include folder lies outside the project's, so the sources' paths start above it.
    for settings in ["", "include_dirs = ['../include']"] {
        let project = format!("[design]\nfiles = ['rtl/top.sv']\n{settings}");
        let folder = Folder::with(&[
            ("chip/cairn.toml", project.as_str()),
            ("chip/rtl/top.sv", top),
            ("chip/data/rom.hex", "0a\r\n0b // second\r\n@3 0d\r\n@2 0c\r\n"),
            ("chip/rtl/data/rom.hex", "ff ff ff ff"),
            ("include/unused.svh", ""),
        ]);
        let design = built(elaborate(&folder.request(&["chip"]))).design;
        let mut run = Run::new(&design, 0);
        assert_eq!([0, 1, 2, 3].map(|at| run.cycle(&[("at", at)]).get("q")), [10, 11, 12, 13]);
    }
}

#[test]
fn a_memory_file_that_a_simulator_would_load_otherwise_is_not_modelled() {
    let load = |memory: &str, call: &str, file: &str| {
        let top = format!(
            "module top #(parameter FILE = \"m.hex\", parameter string NAME = \"m.hex\") (input a);
               logic [7:0] {memory};
               initial {call};
               always_comb assert (m[a] != m[0]);
             endmodule"
        );
        let folder = Folder::with(&[("top.sv", top.as_str()), ("m.hex", file)]);
        let omissions = elaborate(&folder.request(&["top.sv"])).unwrap().design.symbols.omissions;
        omissions.first().map_or(Ok(()), |omission| Err(omission.why.clone()))
    };
    let four = "01 /* GG\n GG */ 0_2 // GG /*\n03\n04\n";
    for call in ["$readmemh(FILE, m)", "$readmemh(NAME, m, 0, 7)", "$readmemh(\"m.hex\", m, 3, 0)"] {
        assert_eq!(load("m[8]", call, four), Ok(()), "{call}");
    }
    for (memory, call, file, words) in [
        ("m[2][2]", "$readmemh(FILE, m)", four, "several unpacked dimensions"),
        ("m[4]", "$readmemh(FILE, m, 1, 2)", four, "outside its range, from m.hex:3"),
        ("m[4]", "$readmemh(FILE, m, 0, 2)", "@2 01\n02", "outside its range, from m.hex:2"),
        ("m[4]", "$readmemh(NAME, m)", "01\nGG", "`GG`, which is no number, from m.hex:2"),
        ("m[4]", "$readmemh(\"./m.hex\", m)", "0x", "`0x`, which is no number"),
        ("m[4]", "$readmemb(FILE, m)", "0z1", "`0z1`, which is no number"),
    ] {
        let error = load(memory, call, file).expect_err(call);
        assert!(error.contains("top.sv:3: ") && error.contains(words), "{error}");
    }
}

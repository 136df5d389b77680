//! SymbiYosys files: tasks, options and files.

use cairn_frontend::{Flavor, Gathered, Request, Source, TargetRequest, is_copy_of};

use crate::gathered::{assert_says, failure, gathered, paths, shown, strings, text, untidy};
use crate::run::Run;
use crate::sources::{Folder, built, elaborate};

pub const TASKS: &str = "# A comment: with a colon
[tasks]
quick safe
deep safe wide # of everything
reach
hang
deep reach : slow
quick : default

[options]
safe: mode bmc
reach:
mode cover
multiclock on
hang:
mode live
--
slow: depth 200 # cycles
~slow:depth 20

[engines]
smtbmc --any thing

[script]
wide: read -define W=16
~wide:
read -define W=4
slow: read -define SLOW=1
--
read -formal top.sv
prep -top top

[files]
rtl/top.sv
";

fn folder(sby: &str) -> Folder {
    Folder::with(&[("job.sby", sby), ("rtl/top.sv", "")])
}

fn with_task(folder: &Folder, task: &str) -> Request {
    Request { task: Some(task.into()), ..folder.request(&["job.sby"]) }
}

fn defines(gathered: &Gathered) -> Vec<String> {
    shown(&gathered.recipe.script.as_ref().unwrap().readings["rtl/top.sv"].defines)
}

#[test]
fn a_task_has_the_lines_and_blocks_of_its_tags() {
    let folder = folder(TASKS);
    for (task, expected) in [
        ("quick", &["W=4", "YOSYS=1"][..]),
        ("deep", &["W=16", "YOSYS=1"]),
        ("reach", &["SLOW=1", "W=4", "YOSYS=1"]),
    ] {
        assert_eq!(defines(&gathered(&with_task(&folder, task))), expected, "{task}");
    }
    assert_eq!(gathered(&folder.request(&["job.sby"])).recipe, gathered(&with_task(&folder, "quick")).recipe);
}

#[test]
fn the_task_must_be_clear() {
    for sby in [TASKS.replace("quick : default", ""), TASKS.replace("quick :", "quick deep :")] {
        let folder = folder(&sby);
        let message = failure(&folder, &folder.request(&["job.sby"]));
        assert_says(&message, &["--task", "`quick`, `deep`, `reach`, `hang`"]);
    }
    let folder = folder(TASKS);
    assert_says(&failure(&folder, &with_task(&folder, "deeep")), &["no task `deeep`; did you mean `deep`?"]);
    assert_says(&failure(&folder, &with_task(&folder, "safe")), &["no task `safe`"]);
    let request = Request { task: Some("deep".into()), ..folder.request(&["rtl/top.sv"]) };
    assert_says(&failure(&folder, &request), &["--task applies to a SymbiYosys file"]);
    assert_says(&failure(&folder, &folder.request(&["job.sby", "rtl/top.sv"])), &["only input"]);
}

#[test]
fn the_mode_sets_the_aim_and_no_reset_is_inferred() {
    let folder = folder(TASKS);
    let Gathered { recipe, selection, .. } = gathered(&with_task(&folder, "quick"));
    let script = recipe.script.unwrap();
    assert_eq!(
        (selection, script.removed, script.is_multiclock),
        (TargetRequest::default(), vec![Flavor::Liveness], false)
    );
    assert_eq!((recipe.top.as_deref(), recipe.infers_reset, recipe.resets.len()), (Some("top"), false, 0));

    let Gathered { recipe, selection, .. } = gathered(&with_task(&folder, "reach"));
    assert_eq!(
        selection,
        TargetRequest { is_for_covers: true, is_for_all: true, ..TargetRequest::default() }
    );
    assert!(recipe.script.unwrap().is_multiclock);
    let one = TargetRequest { assertion: Some("a".into()), ..TargetRequest::default() };
    assert_eq!(gathered(&Request { selection: one.clone(), ..with_task(&folder, "reach") }).selection, one);

    let live = with_task(&folder, "hang");
    assert_says(&failure(&folder, &live), &["job.sby:16: `mode live`", "--liveness-bound"]);
    let recipe = gathered(&Request { liveness_bound: Some(9), ..live }).recipe;
    assert_eq!((recipe.liveness_bound, recipe.script.unwrap().removed), (Some(9), vec![]));
}

#[test]
fn line_ends_tabs_blank_lines_and_spaces_in_paths_make_no_difference() {
    let expected = gathered(&with_task(&folder(TASKS), "reach"));
    for sby in untidy(TASKS) {
        let folder = Folder::with(&[("my jobs/the job.SBY", sby.as_str()), ("my jobs/rtl/top.sv", "")]);
        let request = Request { task: Some("reach".into()), ..folder.request(&["my jobs/the job.SBY"]) };
        let found = gathered(&request);
        assert_eq!((&found.recipe, &found.selection), (&expected.recipe, &expected.selection), "{sby:?}");
    }
}

#[test]
fn a_mistake_has_its_line() {
    for (old, new, words) in [
        ("safe: mode bmc", "saef: mode bmc", "job.sby:11: [tasks] has no `saef`; did you mean `safe`?"),
        ("safe: mode bmc", "mode equiv", "job.sby:11: the mode is"),
        ("safe: mode bmc", "", "needs a `mode`"),
        ("~slow:depth 20", "deth 20", "job.sby:19: [options] has no key `deth`; did you mean `depth`?"),
        ("~slow:depth 20", "depth", "job.sby:19: the option `depth` needs a value"),
        ("~slow:depth 20", "multiclock yes", "job.sby:19: `multiclock` is `on` or `off`"),
        ("~slow:depth 20", "smtc extra.smtc", "job.sby:19: the option `smtc`"),
        ("[engines]", "[engine]", "job.sby:21: SymbiYosys has no section [engine]; did you mean `engines`?"),
        ("[engines]", "[file]", "job.sby:21: [file] needs a name"),
        ("[engines]", "[file ../up.sv]", "job.sby:21: the name `../up.sv` must be a relative path"),
        ("[engines]", "[file a]\n[file a]", "job.sby:22: there is a [file a] already"),
        ("# A comment:", "words", "job.sby:1: this line is in no section"),
        ("deep reach :", "de(.* :", "job.sby:7: cannot use the regular expression `de(.*`"),
        ("deep reach :", "a : b :", "job.sby:7: a line of [tasks] has one `:`"),
        ("[engines]", "--pycode-begin--\n[odd]\n--pycode-end--", "job.sby:21: a pycode block"),
        ("rtl/top.sv", "rtl/gone.sv", "job.sby:34: cannot read rtl/gone.sv"),
        ("rtl/top.sv", "/top.sv rtl/top.sv", "job.sby:34: the name `/top.sv` must be a relative path"),
        ("rtl/top.sv", "a b c", "job.sby:34: a line of [files]"),
        ("rtl/top.sv", "other.sv rtl/top.sv", "job.sby:30: `top.sv` is no regular file in [files]"),
        ("read -formal top.sv", "", "[script] reads no file"),
    ] {
        let folder = folder(&TASKS.replace(old, new));
        assert_says(&failure(&folder, &folder.request(&["job.sby"])), &[words]);
    }
}

#[test]
fn files_keep_their_real_paths_through_renames_and_folders() {
    let sby = "[options]\nmode bmc\n[script]
        read -formal -I inc dut.sv lib/*.sv \"a b.sv\"
        [files]
        dut.sv ../rtl/fifo_v2.sv # renamed
        ../common/lib
        inc/widths.svh ../common/widths.svh
        config.svh ../rtl/small.svh
        rom.hex ../$CARGO_PKG_NAME/boot.hex
        \"../my rtl/a b.sv\"
        ../rtl/unused.sv";
    let dut = "`include \"widths.svh\"\n`include \"config.svh\"
        module top; logic [7:0] m[1]; initial $readmemh(\"rom.hex\", m); always_comb assert (m[0]); endmodule";
    let folder = Folder::with(&[
        ("formal/job.sby", sby),
        ("rtl/fifo_v2.sv", dut),
        ("rtl/small.svh", "// small"),
        // SymbiYosys would see neither of these.
        ("rtl/config.svh", "large"),
        ("rtl/widths.svh", "stale"),
        ("rtl/unused.sv", ""),
        ("common/lib/b.sv", ""),
        ("common/lib/a.sv", ""),
        ("common/lib/notes.txt", ""),
        ("common/widths.svh", "// fresh"),
        ("cairn-frontend/boot.hex", "0a"),
        ("my rtl/a b.sv", ""),
    ]);
    let found = crate::gathered::loaded(&folder.request(&["formal/job.sby"]));
    assert_eq!(found.recipe.files, ["rtl/fifo_v2.sv", "common/lib/a.sv", "common/lib/b.sv", "my rtl/a b.sv"]);
    assert_eq!(found.recipe.include_dirs, ["common", "formal/job.sby[files]"]);
    assert_eq!(found.copies, ["formal/job.sby[files]/config.svh", "rom.hex"]);
    assert_eq!([text(&found, &found.copies[0]), text(&found, "rom.hex")], ["// small", "0a"]);
    let absent = ["rtl/config.svh", "rtl/widths.svh", "rtl/unused.sv"];
    assert!(absent.iter().all(|path| !paths(&found).contains(path)));
    assert!(!folder.path("formal/job.sby[files]").exists() && !folder.path("rom.hex").exists());
}

#[test]
fn a_name_that_would_lead_to_two_files_is_an_error() {
    let sby =
        "[options]\nmode bmc\n[script]\nread -sv -I x a.sv\nread -sv -I y b.sv\n[files]\na.sv\nb.sv\nx\ny";
    let include = "`include \"w.svh\"";
    let folder = Folder::with(&[
        ("job.sby", sby),
        ("a.sv", include),
        ("b.sv", include),
        ("x/w.svh", "1"),
        ("y/w.svh", "2"),
    ]);
    let message = failure(&folder, &folder.request(&["job.sby"]));
    assert_says(&message, &["`w.svh` could mean", "x/w.svh", "y/w.svh"]);
}

#[test]
fn a_file_section_keeps_the_line_numbers_of_the_sby_file() {
    let sby = "[tasks]\na default\nb\n[options]\nmode prove\n[script]\nread -formal top.sv\n[file top.sv]
`include \"p.vh\" # stays
b: skipped
a: taken
[file p.vh]
`define M \\
b: 2 + \\
  1
last
";
    let folder = Folder::with(&[("job.sby", sby)]);
    let found = gathered(&folder.request(&["job.sby"]));
    assert_eq!(found.recipe.files, ["job.sby[file]/top.sv"]);
    assert_eq!(found.copies, strings(&["job.sby[file]/p.vh", "job.sby[file]/top.sv"]));
    let lines =
        |path| (1..).zip(text(&found, path).lines()).filter(|it| !it.1.is_empty()).collect::<Vec<_>>();
    assert_eq!(lines("job.sby[file]/top.sv"), [(9, "`include \"p.vh\" # stays"), (11, "taken")]);
    assert_eq!(lines("job.sby[file]/p.vh"), [(13, "`define M \\"), (14, "  1"), (16, "last")]);
    let forged = Source { path: found.copies[1].clone(), bytes: "assume (0);".into() };
    assert!(!is_copy_of(&forged, &found.sources[0]));
}

#[test]
fn a_design_from_a_sby_file_is_located_in_the_user_s_files() {
    let sby = "[options]\nmode prove\n[script]\nread -formal dut.sv top.sv\nprep -top top
[files]\ndut.sv rtl/leaf.sv\nsize.svh rtl/small.svh\nrom.hex rtl/boot.hex
[file top.sv]
module top(input [1:0] at);
  leaf u(at);
  always_comb a_top: assert (at != 3);
endmodule
";
    let leaf = "`include \"size.svh\"
        module leaf(input [1:0] at);
          logic [7:0] rom[`SIZE];
          initial $readmemh(\"rom.hex\", rom);
          wire [7:0] q = rom[at];
          always_comb a_leaf: assert (q != 0);
        endmodule";
    let folder = Folder::with(&[
        ("job.sby", sby),
        ("rtl/leaf.sv", leaf),
        ("rtl/small.svh", "`define SIZE 4"),
        ("rtl/boot.hex", "0a 0b 0c 0d"),
    ]);
    let design = built(elaborate(&folder.request(&["job.sby"]))).design;
    assert_eq!(Run::new(&design, 0).cycle(&[("at", 2)]).get("u.q"), 12);
    let places = design.symbols.assertions.iter().map(|check| check.at.as_ref().unwrap().to_string());
    let mut places: Vec<_> = places.collect();
    places.sort();
    assert_eq!(places, ["job.sby[file]/top.sv:13", "rtl/leaf.sv:6"]);
}

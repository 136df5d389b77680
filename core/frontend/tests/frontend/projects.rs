//! What a project file and the flags put in the recipe and the aim.

use cairn_frontend::{Gathered, Recipe, Request, TargetRequest};

use crate::gathered::{assert_says, failure, gathered, pairs, shown, strings, untidy};
use crate::sources::Folder;

pub const PROJECT: &str = "[design]
files = ['top.sv']
reset = [
  { signal = 'rst', active = 'high', cycles = 3 },
  { signal = 'soft_n', active = 'low', returns = true },
]
clocks = { fast = 2, slow = 3 }
ties = { scan = false, dut.mode = \"2'b10\", 'dut.lane[0].en' = 1 }
cuts = ['dut.count']
blackboxes = ['ram']

[target]
cover = true
all = true
waive = ['a_known']
assume = ['req|=>!req']
skip_assumptions = ['m_fair']
liveness_bound = 40
";

fn folder(project: &str) -> Folder {
    Folder::with(&[("cairn.toml", project), ("top.sv", "")])
}

fn with_flags(project: &str, flags: Request) -> Gathered {
    let folder = folder(project);
    gathered(&Request { inputs: vec![folder.path("cairn.toml")], ..flags })
}

/// In the form of the flag.
fn resets(recipe: &Recipe) -> Vec<String> {
    let resets = recipe.resets.iter().map(|it| {
        let (sign, free) = (if it.active_high { "" } else { "!" }, if it.returns { ":free" } else { "" });
        format!("{sign}{}:{}{free}", it.signal, it.cycles)
    });
    resets.collect()
}

#[test]
fn every_key_has_its_effect_however_the_file_is_saved() {
    for project in untidy(PROJECT) {
        let Gathered { recipe, selection, .. } = with_flags(&project, Request::default());
        assert_eq!(resets(&recipe), ["rst:3", "!soft_n:1:free"]);
        assert_eq!(shown(&recipe.clocks), ["fast=2", "slow=3"]);
        assert_eq!(recipe.ties, pairs(&[("dut.lane[0].en", "1"), ("dut.mode", "2'b10"), ("scan", "0")]));
        assert_eq!([recipe.cuts, recipe.blackboxes], [["dut.count"], ["ram"]]);
        assert_eq!((recipe.liveness_bound, recipe.infers_reset), (Some(40), false));
        assert!(selection.is_for_covers && selection.is_for_all && selection.cover.is_none());
        assert_eq!(
            [selection.waived, selection.assumed, selection.skipped],
            [["a_known"], ["req|=>!req"], ["m_fair"]]
        );
    }
    let other = "[design]\nfiles = ['top.sv']\nclocks = ['a', 'b']\n[target]\ncover = 'c_full'";
    let Gathered { recipe, selection, .. } = with_flags(other, Request::default());
    assert_eq!(shown(&recipe.clocks), ["a", "b"]);
    assert_eq!(selection, TargetRequest { cover: Some("c_full".into()), ..TargetRequest::default() });
}

#[test]
fn flags_add_to_lists_and_replace_values() {
    let flags = Request {
        clocks: strings(&["slow=5", "usb = 7"]),
        ties: pairs(&[("scan", "1")]),
        cuts: strings(&["b", "dut.count"]),
        blackboxes: strings(&["rom"]),
        liveness_bound: Some(8),
        selection: TargetRequest {
            assertion: Some("a".into()),
            waived: strings(&["w"]),
            assumed: strings(&["x"]),
            ..TargetRequest::default()
        },
        ..Request::default()
    };
    let Gathered { recipe, selection, .. } = with_flags(PROJECT, flags);
    assert_eq!(shown(&recipe.clocks), ["fast=2", "slow=5", "usb=7"]);
    assert_eq!((recipe.ties.len(), recipe.ties[2].1.as_str(), recipe.liveness_bound), (3, "1", Some(8)));
    assert_eq!([recipe.cuts, recipe.blackboxes], [["dut.count", "b"], ["ram", "rom"]]);
    assert_eq!(
        (selection.assertion.as_deref(), selection.is_for_covers, selection.is_for_all),
        (Some("a"), false, false)
    );
    assert_eq!([selection.waived, selection.assumed], [["a_known", "w"], ["req|=>!req", "x"]]);
}

#[test]
fn a_reset_is_inferred_only_if_nobody_speaks_of_one() {
    let two_cycles = "reset = { signal = 'rst', active = 'high', cycles = 2 }";
    for (key, flags, expected, is_inferred) in [
        ("", &[][..], &[][..], true),
        ("reset = 'none'", &[], &[], false),
        ("reset = []", &[], &[], false),
        (two_cycles, &["none"], &[], false),
        (two_cycles, &[], &["rst:2"], false),
        (two_cycles, &["!other"], &["!other:2"], false),
        (two_cycles, &["other:5"], &["other:5"], false),
        (two_cycles, &["rst:free", "!b", "c:4:free"], &["rst:2:free", "!b:1", "c:4:free"], false),
        ("reset = 'none'", &["free"], &["free:1"], false),
    ] {
        let flags = Request { resets: strings(flags), ..Request::default() };
        let recipe = with_flags(&format!("[design]\nfiles = ['top.sv']\n{key}"), flags).recipe;
        assert_eq!((resets(&recipe), recipe.infers_reset), (strings(expected), is_inferred), "{key}");
    }
}

#[test]
fn a_malformed_flag_is_named() {
    let folder = folder(PROJECT);
    let request = || folder.request(&["cairn.toml"]);
    for flag in ["", "!", ":2", "rst:0", "rst:", "rst:x", "rst:free:2", "rst:1:2", "rst:4294967296"] {
        let message = failure(&folder, &Request { resets: strings(&[flag]), ..request() });
        assert_says(&message, &[&format!("`--reset {flag}` is not")]);
    }
    for flag in ["", "=2", "clk=", "clk=0", "clk=2.5"] {
        let message = failure(&folder, &Request { clocks: strings(&[flag]), ..request() });
        assert_says(&message, &[&format!("`--clock {flag}` is not")]);
    }
    for (request, words) in [
        (Request { resets: strings(&["a", "!a"]), ..request() }, "`a` is declared twice"),
        (Request { resets: strings(&["a", "none"]), ..request() }, "cannot go with another"),
        (Request { cuts: strings(&["scan"]), ..request() }, "both tied and cut"),
        (Request { liveness_bound: Some(0), ..request() }, "at least 1 cycle"),
    ] {
        assert_says(&failure(&folder, &request), &[words]);
    }
}

#[test]
fn a_misspelt_key_or_a_wrong_value_has_its_line() {
    for (old, new, words) in [
        ("returns", "return", ":5: [design.reset] has no key `return`; did you mean `returns`?"),
        ("clocks", "clock", ":7: [design] has no key `clock`; did you mean `clocks`?"),
        ("blackboxes", "black_boxes", ":10: [design] has no key `black_boxes`; did you mean `blackboxes`?"),
        ("waive", "Waived", ":15: [target] has no key `Waived`; did you mean `waive`?"),
        ("cuts", "assume", ":9: [design] has no key `assume`; it belongs in [target]"),
        ("[design]", "", ":7: a project file has no key `clocks`; it belongs in [design]"),
        ("'low'", "'lo'", ":5: unknown variant `lo`"),
        ("fast = 2", "fast = 0", ":7: expected a list of names, or a table of whole periods"),
        ("scan = false", "scan = 0.5", ":8: expected an integer"),
        ("cover = true", "cover = 1", ":13: expected a label"),
        ("= 40", "= 0", ":18: invalid value"),
        ("all = true", "assertion = 'a'", "`assertion` or `cover`, and not both"),
        ("'soft_n'", "'rst'", "`rst` is declared twice"),
        ("['top.sv']", "[]", "needs `files` or `file_lists`"),
    ] {
        let project = PROJECT.replace(old, new).replace("\nblackboxes", "\n#");
        let folder = folder(&project);
        assert_says(&failure(&folder, &folder.request(&["cairn.toml"])), &[words]);
    }
}

#[test]
fn automatic_checks_come_from_the_project_and_the_flags() {
    use cairn_frontend::AutoCheck::*;
    let kinds = |list: &str, auto_checks| {
        let project = format!("[design]\nfiles = ['top.sv']\nauto_checks = {list}");
        let folder = Folder::with(&[("cairn.toml", project.as_str()), ("top.sv", "")]);
        let found = cairn_frontend::gather(&Request { auto_checks, ..folder.request(&["cairn.toml"]) });
        found.map(|it| Vec::from_iter(it.recipe.auto_checks)).map_err(|error| error.to_string())
    };
    assert_eq!(kinds("['enum']", vec![Case]), Ok(vec![Case, Enum]));
    assert_eq!(kinds("['all']", Vec::new()), Ok(vec![Case, Index, Divide, Enum]));
    assert!(
        kinds("['cases']", Vec::new()).unwrap_err().contains("cairn.toml:3: `cases` is no automatic check")
    );
}

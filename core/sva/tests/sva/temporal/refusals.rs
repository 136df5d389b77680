//! What has no monitor, and the limits.

use cairn_model::{Model, Sort};
use cairn_sva::MAX_DEPTH;
use cairn_sva::temporal::{Directive, MAX_STATES, Obstacle, past};

use super::bench::{Bench, Options};
use super::cost::copies;

fn assert_refused(kind: fn(String) -> Obstacle, cases: &[(&str, &str)]) {
    for (source, cause) in cases {
        let obstacle = Bench::new(source, Directive::Assert).err().unwrap_or_else(|| panic!("{source:.100}"));
        let message = obstacle.to_string();
        assert!(message.contains(cause) && obstacle == kind(message), "{source:.100}: {obstacle:?}");
    }
}

fn with_variable(body: &str) -> String {
    format!("property p; logic [1:0] v; {body};\np")
}

#[test]
fn what_is_outside_the_subset_is_refused_by_name() {
    assert_refused(
        Obstacle::Unsupported,
        &[
            ("d dist {0 := 1}", "`dist`"),
            ("@(x && y) a", "neither an edge nor the name of a signal"),
            ("@(posedge x iff) a", "neither an edge"),
            ("@(posedge s.triggered) a", "depends on a sequence"),
            (&with_variable("(a, v = d) |-> accept_on (v) b"), "`v` in `accept_on`"),
            (
                &with_variable("(a, v = d) |-> (v ##1 b).triggered"),
                "`v` in a sequence whose end point is read",
            ),
            ("@block a", "a named clocking event"),
            ("a |-> disable iff (r) b", "`disable iff` inside"),
            ("(disable iff (r) a) and b", "`disable iff` inside"),
            ("(disable iff (r) a)[*2]", "`disable iff` inside"),
            ("first_match(disable iff (r) a)", "`disable iff` inside"),
            ("property p; disable iff (r) a;\ndisable iff (c) p", "`disable iff` inside"),
            ("sequence s; a ##1 b;\ns.other |-> c", "this method of the sequence `s`"),
            ("sequence s; a ##1 b;\nc && s", "the sequence `s` inside an expression"),
            ("property p; a and nexttime p;\np", "recursive"),
            ("let x = !x;\nx", "recursive"),
            ("sequence s(local output int v); a;\ns(b)", "`local output` argument"),
            ("sequence s(x[2]); a;\ns(b)", "the declaration `x[2]`"),
            ("sequence s(t x); x[0];\ns(b)", "a select from the typed argument `x`"),
            ("(a, b = 1)", "does not assign all of a local variable"),
            ("(a, note(b))", "does not assign all of a local variable"),
            (&with_variable("(a, v[0] = 1)"), "does not assign all"),
            (&with_variable("(a, v <= 1)"), "does not assign all"),
            (&with_variable("(a, v = d) |=> $past(v) == d"), "`v` in `$past`"),
            (&with_variable("disable iff (v) a"), "`v` in `disable iff`"),
            (&with_variable("a |-> ##[0:1] (b, v = d) ##2 d == v"), "several values at once"),
            (&with_variable("(a, v = d) |-> (b, v++) and ##1 d == v"), "several values at once"),
        ],
    );
    let assumed = Bench::new(&with_variable("(a, v = d) |=> d == v"), Directive::Assume);
    assert_eq!(assumed.err(), Some(Obstacle::Unsupported("a local variable in an assumption".into())));
}

#[test]
fn what_the_standard_forbids_is_refused_with_its_cause() {
    assert_refused(
        Obstacle::Syntax,
        &[
            ("", "expected an expression, found the end"),
            ("a |->", "expected an expression"),
            ("a ##", "expected an expression"),
            ("a ##[1:] b", "expected an expression"),
            ("a[*2) |-> b", "closing bracket"),
            ("(a ##1 b) c", "expected an operator of properties, found `c`"),
            ("a else b", "found `else`"),
            ("case (d) 0: a endcase", "expected `;`"),
            ("case (d) 0: a;", "expected a label or `endcase`"),
            ("case (d) default: a; default: b; endcase", "two defaults"),
            ("case (d) endcase", "no branch"),
            ("@(posedge a) c ##2 @(posedge b) c", "only `##0` and `##1`"),
            ("@(posedge a) c intersect (c ##0 @(posedge b) c)", "one clock on both sides"),
            ("(@(posedge a) c) and (@(posedge b) c)", "starts on several clocks"),
            ("if a b", "expected `(`"),
            ("a ##[3:2] b", "the wrong way round"),
            ("a ##d b", "must be constant"),
            ("(a |-> b) |-> c", "a property stands where a sequence must"),
            ("a ##1 not b", "a property stands where a sequence must"),
            ("strong(a until b)", "a property stands where a sequence must"),
            ("(a ##1 b)[->2]", "need an expression on their left"),
            ("a ##1 b throughout c", "need an expression on their left"),
            ("a |-> b[*0:2]", "may be empty cannot be a property"),
            ("not strong(b[*])", "may be empty cannot be a property"),
            (&with_variable("(a[*0:1], v = d) |=> b"), "may be empty cannot assign"),
            (&with_variable("a |=> d == v"), "`v` is read where it has no value"),
            (&with_variable("(a, v++) |=> b"), "has no value"),
            (&with_variable("((a, v = d) or b) |=> d == v"), "has no value"),
            (&with_variable("(a, v = d)[*0:1] ##1 d == v"), "has no value"),
            (&with_variable("((a, v = d) and (b, v = 0)) |=> d == v"), "has no value"),
            (&with_variable("(a, v = d) and ##1 d == v"), "has no value"),
            (&with_variable("(a, v = d) |-> (d == v ##1 ((a, v = 0) and (b, v = 0)))[*2]"), "has no value"),
            ("sequence s(x); x;\ns(a, b)", "an argument that it does not have"),
            ("sequence s(x); x;\ns(.y(a))", "an argument that it does not have"),
            ("sequence s(x, y); x;\ns(a, .x(b))", "`x` twice"),
            ("sequence s(x); x;\ns", "needs its argument `x`"),
            ("sequence s(x = 1); x;\ns(a", "closing bracket"),
        ],
    );
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let doubling = |kind, joint| {
        let line = |at| {
            format!(
                "{kind} n{}(x) {} n{at}(x) {joint} n{at}(x);\n",
                at + 1,
                if kind == "let" { "=" } else { ";" }
            )
        };
        format!("let n0(x) = x;\n{}n40(a)", String::from_iter((0..40).map(line)))
    };
    let names = |count| Vec::from_iter((0..count).map(|at| format!("x{at}"))).join(", ");
    assert_refused(
        Obstacle::Unsupported,
        &[
            (&format!("a ##{MAX_STATES} b"), "a delay or a count"),
            ("a ##(-1) b", "negative"),
            ("a[*99999999999999999999]", "a delay or a count"),
            ("a |-> (b[*1000])[*1000]", "over the limit"),
            ("a |-> ##[1:50] b ##30 c[->1] ##1 a ##30 c", "over the limit"),
            ("a |-> ##[1:5000] b ##[1:5000] c", "over the limit"),
            ("a |-> (b[*9973])[+] intersect (c[*9967])[+]", "over the limit"),
            (&format!("a |-> {}", copies(40, "X ##1 Y", " or ")), "over the limit"),
            (&copies(30, "((X |=> Y) and (Y |=> X))", " or "), "over the limit"),
            (&copies(501, "X", " ##0 "), "over the limit"),
            (&["a"; 502].join(" ##1 "), "500 operators"),
            (&with_variable(&format!("(a{})", ", v = d".repeat(5000))), "500 operators"),
            (&["a"; 30_000].join("+"), "50000 tokens"),
            (&doubling("let", "&&"), "50000 tokens"),
            (&doubling("sequence", "and"), "500 operators"),
            (&["a"; 40].join(" iff "), "too many `iff`s"),
            (&format!("{}a", "not ".repeat(MAX_DEPTH)), "nested deeper"),
            (&format!("{}a ##1 b{}", "(".repeat(20_000), ")".repeat(20_000)), "nested deeper"),
            (&format!("sequence s; int {}; a;\ns", names(65)), "over 64 local variables"),
            (&format!("sequence s({}); a;\ns", names(257)), "over 256 arguments"),
        ],
    );
    let options = Options { bound: Some(u32::MAX), ..Directive::Assert.into() };
    assert!(Bench::new("s_eventually a", options).err().unwrap().to_string().contains("a bound on liveness"));
}

#[test]
fn a_past_that_would_be_huge_is_refused() {
    let mut model = Model::default();
    let (tick, depth) = (model.boolean(true), model.number(32, 50_000));
    for (sort, cause) in
        [(Sort::Bv(400), "keeps over"), (Sort::Array { index: 2, word: 1 }, "a whole memory")]
    {
        let value = model.add_state(sort);
        assert!(past(&mut model, value, depth, tick, None).unwrap_err().to_string().contains(cause));
    }
}

/// A plugin has a stack of 1 MB.
#[test]
fn the_deepest_properties_need_little_stack() {
    let rows = ["##1", "##0", "##[0:1]", "and", "or", "intersect", "within"];
    let mut texts = Vec::from_iter(rows.map(|op| ["a[*0:1]"; 499].join(&format!(" {op} ")) + " ##1 b |-> c"));
    texts.extend(rows.map(|op| ["a"; 501].join(&format!(" {op} "))));
    texts.extend(["and", "or"].map(|op| format!("not b {op} {}", ["a"; 499].join(&format!(" {op} ")))));
    texts.extend(
        ["not", "always", "a |=>", "a until", "if (a)", "a throughout"]
            .map(|op| format!("{op} ").repeat(MAX_DEPTH - 2) + "b"),
    );
    texts.push(format!("{}a{}", "first_match(".repeat(MAX_DEPTH - 2), ")".repeat(MAX_DEPTH - 2)));
    texts.push(copies(499, "X", " and ") + " |-> b");
    texts.push(with_variable(&format!("(a{}) |=> d == v", ", v = d".repeat(490))));
    let compile = move || {
        for (text, directive) in texts.iter().flat_map(|it| [(it, Directive::Assert), (it, Directive::Cover)])
        {
            let refusal = Bench::new(text, directive).err().map(|obstacle| obstacle.to_string());
            assert!(
                refusal.as_ref().is_none_or(|it| it.contains("its monitor is over")),
                "{text:.60}: {refusal:?}"
            );
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(compile).unwrap().join().unwrap();
}

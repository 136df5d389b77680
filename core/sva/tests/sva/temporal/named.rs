//! Named sequences, properties and `let`s, local variables, and clocking events.

use cairn_sva::temporal::{Directive, Edge, Purpose};
use cairn_sva::token::join;

use super::bench::{Bench, parse};
use super::semantics::Odds;
use crate::seeded;

pub const DECLARATIONS: &str = "\
    sequence pair(x, y); x ##1 y;
    sequence later(x, n = 2, m = $); ##[n:m] x;
    sequence plain; b ##1 c;
    sequence twice(sequence s); s[*2];
    sequence gap(x, n); a ##n x;
    sequence pkg_ends(x); x[->1];
    property follows(first, property then); first |=> then;
    property swapped(a, b); a |=> b;
    property guarded(untyped off, event e, x); @(e) disable iff (off) x |=> b;
    property clocked; @(posedge clk) a |=> b;
    let both(x, y = c) = x && y;
    let neither(x, y) = !both(!(!x), 1) && !y;
    let TWO = 1 + 1;
    let top(x) = x[1];
    sequence keeps(into); (a, into = d);
    sequence same; logic [1:0] v = d; ##1 d == v;
    sequence maybe; logic [1:0] v = d; (d == v && b)[*0:1];
    property echo(local input logic [1:0] v, untyped n); ##n d == v;
    property through; logic [1:0] v; keeps(v) |=> d == v;
    property counts; logic [1:0] v = 0, w = v + 1; (b, v += w)[*1:$] ##1 c |-> v != 3;
    property steps; logic [1:0] v; (a, v = d, v++, $display(\"%d\", v), --v, v <<= 1) |=> d != v;
";

#[test]
fn an_instance_means_its_body_with_the_arguments_put_in() {
    let cases = [
        ("pair(a, b) |-> c", "a ##1 b |-> c"),
        ("pair(a || b, c or b)[*2] |-> c", "((a || b) ##1 (c or b))[*2] |-> c"),
        ("pair(.y(a), .x(b)) |-> c", "b ##1 a |-> c"),
        ("pair(b, .y(pair(a, c))) |-> b", "b ##1 a ##1 c |-> b"),
        ("a |-> later(b, 1, 3)", "a |-> ##[1:3] b"),
        ("a |-> later(b, , TWO + 1)", "a |-> ##[2:3] b"),
        ("a ##0 later(b, .m()) |-> c", "a ##[2:$] b |-> c"),
        ("a |-> plain or plain()", "a |-> b ##1 c"),
        ("a |-> (plain) ##1 twice(plain)", "a |-> (b ##1 c)[*3]"),
        ("gap(b, 4 - 1) |-> c", "a ##3 b |-> c"),
        ("gap(b, TWO) |-> c", "a ##2 b |-> c"),
        ("a |=> pkg::ends(b) ##0 c", "a |=> b[->1] ##0 c"),
        ("follows(a, follows(b, not c))", "a ##1 b |=> !c"),
        ("swapped(b, a)", "b |=> a"),
        ("guarded(r || c, posedge clk, a)", "disable iff (r || c) a |=> b"),
        ("disable iff (r) (clocked)", "disable iff (r) a |=> b"),
        ("both(a || b) |=> neither(a, b)", "(a || b) && c |=> !a && !b"),
        ("!both(a, b) |=> top(d)", "!(a && b) |=> d[1]"),
        (
            "a |-> same",
            "(a && d == 0 |=> d == 0) and (a && d == 1 |=> d == 1) and (a && d == 2 |=> d == 2) and (a && d == 3 |=> d == 3)",
        ),
        ("a |-> maybe ##1 c", "a |-> b[*0:1] ##1 c"),
        ("a && d == 1 |-> echo(d, 2)", "a && d == 1 |-> ##2 d == 1"),
        ("d == 2 |-> through", "d == 2 && a |=> d == 2"),
        ("a && d == 1 |-> (echo(d, 1) and echo(d + 1, 2))", "a && d == 1 |=> d == 1 ##1 d == 2"),
        ("a |-> counts", "not (a ##0 b[*3] ##1 (b[*4])[*] ##1 c)"),
        ("d == 3 |-> steps", "d == 3 && a |=> d != 2"),
    ];
    for (named, plain) in cases {
        let bench = |text| {
            let bench = Bench::new(&format!("{DECLARATIONS}{text}"), Directive::Assert);
            bench.unwrap_or_else(|obstacle| panic!("{text}: {obstacle}"))
        };
        let (benches, mut hits) = ([bench(named), bench(plain)], 0);
        for (seed, mut rng) in seeded(100) {
            let odds = Odds::new(&mut rng, true, 10);
            let trace = Vec::from_iter((0..24).map(|_| odds.draw(&mut rng)));
            let [found, expected] = [0, 1].map(|at| benches[at].hits(trace.clone()).next());
            assert_eq!(found, expected, "{named}, seed {seed}");
            hits += usize::from(found.is_some());
        }
        assert!(hits > 0, "{named}");
    }
}

#[test]
fn a_typed_argument_is_cast() {
    let cases = [
        ("bit x", "x", "a+b", "( 1 ? type ( bit ) ' ( a+b ) : type ( bit ) ' ( a+b ) )"),
        ("[3:0] y = 0, x = a", "x[1]", "", "{ type ( logic [3:0] ) ' ( a ) }[1]"),
        ("pkg::t x", "x.tag", "bus[1]", "bus[1].tag"),
        ("x", "x[1] && other.x", "dut.d", "dut.d[1] && other.x"),
        ("x", "!x", "a|b", "! ( a|b )"),
    ];
    for (formals, body, actuals, expected) in cases {
        let source = format!("sequence s({formals}); {body};\ns({actuals})");
        let leaf = join(&parse(&source).unwrap().leaves[0].tokens);
        assert_eq!(leaf.replace(' ', ""), expected.replace(' ', ""));
    }
}

#[test]
fn a_spec_lists_its_leaves_and_variables() {
    let source =
        "property p(int n); var bit [3:0] v; disable iff (r) (a, v = d) |-> ##[1:N] a && v ##1 a;\np(1)";
    let spec = parse(source).unwrap();
    let leaves = Vec::from_iter(spec.leaves.iter().map(|leaf| (leaf.purpose, join(&leaf.tokens))));
    let expected = [
        (Purpose::Condition, "r"),
        (Purpose::Condition, "a"),
        (Purpose::Value(0), "d"),
        (Purpose::Count, "N"),
        (Purpose::Condition, "a && \\own_v0 "),
    ];
    assert_eq!(leaves, expected.map(|(purpose, text)| (purpose, text.to_string())));
    let variable = &spec.variables[0];
    assert_eq!((&*variable.name, &*variable.alias, &*join(&variable.ty)), ("v", "\\own_v0", "bit [3:0]"));
    assert_eq!(spec.disable, Some(0));
}

#[test]
fn the_innermost_clock_counts_and_flows_to_the_right_as_far_as_a_bracket() {
    let cases = [
        ("a |=> b", "? ?"),
        ("@(posedge clk) a |=> b", "+clk +clk"),
        ("disable iff (r) @(negedge bus.clk) a |=> b", "-bus.clk -bus.clk"),
        ("@(posedge clk) a |=> @(posedge clk) b ##1 c", "+clk +clk +clk"),
        ("@(posedge other) clocked", "+clk +clk"),
        ("guarded(r, negedge clk, a)", "-clk -clk"),
        ("property p(logic k); @(posedge k) a;\np(dut.clk)", "+dut.clk"),
        ("a |=> @(posedge clk) b", "? +clk"),
        ("(@(posedge clk) a) |=> b", "+clk ?"),
        ("nexttime clocked", "+clk +clk"),
        ("@(posedge x) a ##1 @(posedge y) b |=> c", "+x +y +y"),
        ("@(posedge x) (a ##1 @(posedge y) b) |=> c", "+x +y +x"),
        ("@(posedge x) if (a) @(posedge y) b else c", "+x +y +x"),
        ("@(posedge x iff r) a", "+xr"),
        ("@(x) a ##1 @(posedge x iff r or negedge y) a", "+x-x +xr-y"),
    ];
    for (text, expected) in cases {
        let source = format!("{DECLARATIONS}{text}");
        let spec = parse(&source).unwrap();
        let edge = |it: &Edge| {
            format!("{}{}{}", if it.rising { "+" } else { "-" }, join(&it.signal), join(&it.gate))
        };
        let event = |clock: usize| {
            spec.clocks[clock].as_ref().map_or("?".into(), |it| String::from_iter(it.edges.iter().map(edge)))
        };
        assert_eq!(
            Vec::from_iter(spec.leaves.iter().filter_map(|leaf| leaf.clock).map(event)).join(" "),
            expected,
            "{text}"
        );
    }
}

#[test]
fn a_call_of_a_method_stays_in_its_expression() {
    let text =
        "plain.triggered |-> (a && pair(a ##1 b, c).matched) ##1 (a ##1 b).triggered ##1 pkg::ends(a).ended";
    let source = format!("{DECLARATIONS}{text}");
    let leaves = Vec::from_iter(parse(&source).unwrap().leaves.iter().map(|leaf| join(&leaf.tokens)));
    let calls =
        ["plain.triggered", "(a && pair(a ##1 b, c).matched)", "(a ##1 b).triggered", "pkg::ends(a).ended"];
    assert_eq!(leaves, calls);
}

#[test]
fn every_spelling_of_a_range_is_read() {
    let cases = [
        ("a ##[*] b", "a ##[0:$] b"),
        ("a ##[+] b", "a ##[1:$] b"),
        ("a[*] ##1 b", "a[*0:$] ##1 b"),
        ("a[+] ##1 b", "a[*1:$] ##1 b"),
        ("a ##2'd3 b", "a ##3 b"),
        ("a ##(1 + 2) b", "a ##3 b"),
        ("a##3(b)", "a ##3 b"),
        ("a ##[1 ? 1 : 2:3] b", "a ##[1:3] b"),
        ("a [* 1_0 ]", "a[*10]"),
        ("s_nexttime a", "nexttime [1] a"),
        ("s_always [1:2] a", "always [1:2] a"),
        ("eventually [1:2] a", "s_eventually [1:2] a"),
    ];
    for (text, plain) in cases {
        let benches = [text, plain].map(|text| Bench::new(text, Directive::Cover).expect(text));
        for (_, mut rng) in seeded(20) {
            let odds = Odds::new(&mut rng, false, 16);
            let trace = Vec::from_iter((0..16).map(|_| odds.draw(&mut rng)));
            assert!(benches[0].hits(trace.clone()).eq(benches[1].hits(trace)), "{text}");
        }
    }
}

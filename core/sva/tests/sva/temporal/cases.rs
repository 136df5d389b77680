//! Single properties whose answers are worked out from the standard's text.

use cairn_sva::temporal::Directive;

use super::bench::{Bench, Options};

#[test]
fn what_is_no_liveness_needs_no_bound() {
    let texts = [
        "a |-> ##[1:$] b",
        "a |-> strong(##[1:9] b)",
        "a |-> strong(b[->2] intersect c[*5])",
        "a |-> s_eventually [1:4] b",
        "a |-> b until c",
        "not (a #-# s_eventually b)",
        "not strong(a ##[1:$] b)",
        "(s_eventually a) implies b",
        "a ##[1:$] b |-> c",
    ];
    for text in texts {
        let options = Options { bound: Some(2), ..Directive::Assert.into() };
        assert!(!Bench::new(text, options).unwrap().monitor.is_bounded, "{text}");
    }
}

#[test]
fn known_cases_have_their_first_hit_where_the_standard_puts_it() {
    use Directive::{Assert, Cover};
    let cases = [
        (Assert, "a |-> ##2 b", "a a b 0", Some(3)),
        (Assert, "a |=> b", "a . . b a . 0", Some(6)),
        (Assert, "a |=> b", "a- 0 a -", Some(3)),
        (Assert, "disable iff (r) a |-> ##2 b", "a r. 0 0", None),
        (Assert, "disable iff (r) a |=> b", "a r ar 0 a 0", Some(5)),
        // Doomed at once, but only the cycle of a condition shows that it is false.
        (Assert, "a |-> ##2 1'b0", "a 0 0", Some(2)),
        (Assert, "a |-> ##2 b and ##2 !b", "a 0 0", Some(2)),
        // Lengths that cannot fit show as soon as they are known.
        (Assert, "a |-> b[->2] intersect 1[*4]", "a 0 0 0", Some(2)),
        (Assert, "a |-> b ##1 c intersect b", "0 ab c", Some(1)),
        // The future need not have the first match at once.
        (Assert, "a |-> first_match(##[1:3] b) intersect c[*4]", "ac c c bc", None),
        (Assert, "a |-> first_match(##[1:3] b) intersect c[*4]", "ac bc c bc", Some(1)),
        (Assert, "a[*0:1] |=> b", "0", Some(0)),
        (Assert, "a[*0:1] |-> b", "0 a", Some(1)),
        (Assert, "a |-> b[*0] ##1 c", "ac a c", Some(1)),
        (Assert, "a |-> (##0 b[*0:1]) ##1 c", "ac", None),
        (Assert, "a |-> b until c", "ab b c a", Some(3)),
        (Assert, "a |-> b until_with c", "ab b c", Some(2)),
        (Assert, "a |=> b[=1] ##1 c", "a b 0 0 b", Some(4)),
        (Assert, "a |=> b[->1] ##1 c", "a b 0 0 b", Some(2)),
        (Assert, "not (a ##[1:$] b)", "b a 0 0 b", Some(4)),
        // An abort wins in the cycle of the verdict, and only one without `sync_` acts between ticks.
        (Assert, "accept_on (r) a |=> b", "a r a r. 0 a 0", Some(6)),
        (Assert, "sync_accept_on (r) a |=> b", "a r a r. 0", Some(4)),
        (Assert, "a |-> reject_on (r) ##1 b", "a b r. a r.", Some(4)),
        (Assert, "a |-> sync_reject_on (r) ##1 b", "a r. b a rb", Some(4)),
        (Assert, "a |-> reject_on (r) ##[1:$] b", "a b r a 0 r", Some(5)),
        (Assert, "accept_on (c) reject_on (r) a", "cr r", Some(1)),
        (Cover, "accept_on (r) a ##1 b", "a r a b", Some(3)),
        (Cover, "a |=> b", "0 b a b", Some(3)),
        (Cover, "(a |-> b) and (c |-> !b)", "0 ab", Some(1)),
        (Cover, "a ##[0:1] b |-> c", "abc -b", None),
        (Cover, "a ##[0:1] b |-> c", "abc -", Some(1)),
        (Cover, "a implies b", "0 b ab", Some(2)),
        (Cover, "if (a) b", "0 b ab", Some(2)),
    ];
    for (directive, text, trace, expected) in cases {
        let bench = Bench::new(text, directive).unwrap_or_else(|obstacle| panic!("{text}: {obstacle}"));
        assert_eq!(bench.first_hit(trace), expected, "{directive:?} {text} on {trace}");
    }
}

#[test]
fn a_monitor_that_can_have_no_hit_is_inert() {
    let cases = [
        (Directive::Assert, "a |-> ##[1:$] b", true),
        (Directive::Assert, "a |-> ##[1:$] b ##40 c", true),
        (Directive::Assert, "a |=> b[->1]", true),
        (Directive::Assert, "a |-> 1 until b", true),
        (Directive::Assert, "a |-> a", true),
        (Directive::Assume, "a ##0 !a |-> b", true),
        (Directive::Cover, "always a", true),
        (Directive::Cover, "a ##[1:$] b |-> c", true),
        (Directive::Assert, "a |-> ##[1:9] b", false),
        (Directive::Assert, "a |-> c ##[1:$] b", false),
        (Directive::Assert, "a |=> b[->1] ##1 c", false),
        (Directive::Cover, "a ##[1:$] b", false),
    ];
    for (directive, text, is_inert) in cases {
        assert_eq!(Bench::new(text, directive).unwrap().monitor.is_inert, is_inert, "{text}");
    }
}

//! Sources that are too large, too deep or damaged get an error.

use std::time::{Duration, Instant};

use cairn_frontend::{Error, Recipe, Source, Yosys, rebuild};

use crate::sources::{assert_fails, attempt};

#[test]
fn what_is_past_a_limit_is_refused() {
    let doubling: String = (1..40).map(|at| format!("`define M{at} `M{0} `M{0}\n", at - 1)).collect();
    for (inside, words) in [
        (
            format!("assign y = {}a{};", "(".repeat(600), ")".repeat(600)),
            "nested deeper than the limit of 500",
        ),
        (format!("always_comb {}", "begin ".repeat(600)), "nested deeper than the limit of 500"),
        (format!("`define M0 ;\n{doubling} `M39"), "over the limit of 3000000 tokens"),
        ("logic [2**21:0] wide;".into(), "top.sv:1: `wide`, which has over 1048576 bits"),
        ("logic [7:0] deep[2**27];".into(), "top.sv:1: `deep`, which has over 67108864 words"),
        (looping("for (int i = 0; i < 2**30; i++) s++;"), "top.sv:1: a nest of loops in `top`"),
        (looping("if (!a) for (j = 999; j >= 0; j--) repeat (999) s++;"), "with over 100000 iterations"),
    ] {
        let text = format!("module top(input a, output y); {inside}\n always_comb assert (a); endmodule");
        assert_fails(attempt(&text, Default::default()), &[words]);
    }
}

fn looping(statement: &str) -> String {
    format!("integer j, s; always_comb begin s = 0; j = 0; {statement} end")
}

#[test]
fn a_long_loop_that_ends_early_or_never_runs_is_within_the_limit() {
    for statement in [
        "for (int i = 0; i < 2**30; i++) if (i == 3) break; else s++;",
        "for (int i = 0; i < 2**30; i++) i = 2 * i;",
        "for (int i = 2**30 - 3; i < 2**30; i++) s++;",
        "if (0) repeat (2**30) s++;",
    ] {
        let text =
            format!("module top(input a); {} always_comb assert (s != a); endmodule", looping(statement));
        attempt(&text, Default::default()).unwrap();
    }
}

/// For `CAIRN_FUZZ_SECONDS`, if that is set.
#[test]
fn damaged_sources_are_rewritten_or_refused() {
    let texts = [
        include_str!("cases/properties.sv"),
        include_str!("cases/idioms.sv"),
        include_str!("cases/refused.sv"),
    ];
    let cases: Vec<Vec<&str>> = texts
        .iter()
        .flat_map(|text| text.split("\n\n"))
        .map(|case| case.split_inclusive(|c: char| !c.is_alphanumeric()).collect())
        .collect();
    let seconds = std::env::var("CAIRN_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (end, mut rewritten) = (Instant::now() + Duration::from_secs(seconds), 0);
    for seed in (0..).take_while(|seed| *seed < 3000 || Instant::now() < end) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut pieces = cases[rng.usize(..cases.len())].clone();
        for _ in 0..rng.usize(1..6) {
            let (at, other) = (rng.usize(..=pieces.len()), &cases[rng.usize(..cases.len())]);
            let new = other.iter().skip(rng.usize(..other.len())).take(rng.usize(..5)).copied();
            let end = if rng.u8(..20) == 0 { pieces.len() } else { pieces.len().min(at + rng.usize(..4)) };
            pieces.splice(at..end, new);
        }
        let source = Source { path: "top.v".into(), bytes: pieces.concat().into() };
        let recipe = Recipe {
            files: vec![source.path.clone()],
            blackboxes: vec!["driver".into()],
            ..Recipe::default()
        };
        // Yosys is looked for once the copy is made.
        match rebuild(&[source], &recipe, &Yosys::Native("/no/yosys".into()), &mut |_| {}) {
            Err(Error::File { .. }) => rewritten += 1,
            other => assert!(other.is_err_and(|error| error.to_string().contains("top.v:")), "seed {seed}"),
        }
    }
    assert!(rewritten > 2000, "{rewritten}");
}

#[test]
fn a_clock_that_samples_itself_is_not_followed_for_ever() {
    for inside in [
        "b : assert property (@(posedge $past(clk)) $rose(a));",
        "default clocking @(posedge $rose(clk)); endclocking b : assert property ($past(a));",
        "always @(posedge $past(clk)) b : assert ($past(a, 1, a));",
    ] {
        let text = format!("module top(input clk, a); {inside} endmodule");
        let told = match attempt(&text, Default::default()) {
            Ok(built) => built.design.symbols.omissions[0].why.clone(),
            Err(error) => error.to_string(),
        };
        assert!(told.contains("sampled value") || told.contains("top.sv:1"), "{inside}: {told}");
    }
}

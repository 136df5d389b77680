//! No text may panic the crate, overflow the stack or ask for unbounded work.

use cairn_sva::{ErrorKind, MAX_BITS, MAX_DEPTH, MAX_LENGTH, parse};

use crate::design::sample;
use crate::seeded;

#[test]
fn every_form_nests_up_to_the_limit_and_no_further() {
    let design = sample();
    let forms = [
        ("~", ""),
        ("{", "}"),
        ("a[", "]"),
        ("$signed(", ")"),
        ("8'(", ")"),
        ("a ? a : ", ""),
        ("a -> ", ""),
        ("a - (", ")"),
        ("a inside {", "}"),
        ("", " inside {a}"),
    ];
    for (open, close) in forms {
        let nested = |levels| format!("{}i{}", open.repeat(levels), close.repeat(levels));
        let deepest = parse(&nested(MAX_DEPTH - 1)).unwrap();
        assert!(design.evaluate(&deepest.to_string()).is_ok(), "{open}{close}");
        design.assert_errors(
            ErrorKind::Malformed,
            &[(&nested(MAX_DEPTH), "deeper"), (&nested(5000), "deeper")],
        );
    }
    design.assert_errors(
        ErrorKind::Malformed,
        &[(&"(".repeat(60_000), "deeper"), (&"a.".repeat(30_000), "deeper")],
    );
}

#[test]
fn a_long_run_of_one_operator_is_not_deep() {
    sample().assert_values(&[(&format!("0{}", " + i".repeat(16_000)), "32'h7d00")]);
}

#[test]
fn length_width_and_work_are_limited() {
    let design = sample();
    assert!(parse(&format!("{}a", " ".repeat(MAX_LENGTH - 1))).is_ok());
    assert_eq!(design.evaluate(&format!("{MAX_BITS}'(a)")).unwrap().width(), MAX_BITS);
    let malformed = [
        (&*format!("{}a", " ".repeat(MAX_LENGTH)), "longer than the limit"),
        (&format!("a{}", "+a".repeat(MAX_LENGTH / 3)), "longer than the limit"),
        ("65537'd0", "limit of 65536 bits"),
        ("99999999999999999999'd0", "limit of 65536 bits"),
        (&"9".repeat(30_000), "limit of 65536 bits"),
        (&["65536'd0"; 300].join("+"), "literals together"),
    ];
    design.assert_errors(ErrorKind::Malformed, &malformed);
    let ill_typed = [
        ("65537'(a)", "wider than the limit"),
        ("{65536{{65536{1'b1}}}}", "wider than the limit"),
        ("{99999999999999999999999{a}}", "wider than the limit"),
        ("a[i +: 2147483647]", "wider than the limit"),
        ("65536'(a) ** {65536{1'b1}}", "operations together"),
        ("$countones(65536'(a))", "operations together"),
        (&format!("65536'(a){}", "*a".repeat(300)), "operations together"),
    ];
    design.assert_errors(ErrorKind::IllTyped, &ill_typed);
}

#[test]
fn a_jumble_is_refused_or_evaluated_and_prints_as_itself() {
    let operands = "a i s up lanes queue packet packet.tag memory[i] grid[i][s] dut.slot[2] IDLE tx.state N 0 1 -1 \
        '1 'x 4'sb1?01 65'd3 'hffffffffffffffffff 2147483648 -9223372036854775808 1'sb1";
    let forms = "#[#] #[#:#] #[#+:#] #[#-:#] lanes[#] up[#+:#] lanes[#-:#] memory[#] grid[#][#] {#,#} {#{#}} {#}[#] \
        #'(#) (#) #**# #<<# #>>># #/# #%# #==?# #?#:# -# $clog2(#) $bits(#) $onehot(#) byte'(#) (#)inside{[#:#],#}";
    let strays = "( ) [ ] { } ' \\ $ . :: : ? , ; /* // é \u{a0} \u{0} _ 'h 's \\u{ inside int";
    let [operands, forms, strays] = [operands, forms, strays].map(|list| list.split(' ').collect::<Vec<_>>());
    let (design, mut outcomes) = (sample(), [0; 2]);
    for (_, mut rng) in seeded(40_000) {
        let mut text = String::from("#");
        for _ in 0..rng.usize(1..5) {
            text = text.replacen('#', rng.choice(&forms).unwrap(), 1);
        }
        while text.contains('#') {
            text = text.replacen('#', rng.choice(&operands).unwrap(), 1);
        }
        if rng.usize(..3) == 0 {
            text.insert_str(rng.usize(..=text.len()), rng.choice(&strays).unwrap());
        }
        if let Ok(expr) = parse(&text) {
            assert_eq!(parse(&expr.to_string()), Ok(expr), "{text}");
        }
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| design.evaluate(&text)));
        let outcome = outcome.unwrap_or_else(|_| panic!("{text}"));
        outcomes[usize::from(outcome.is_ok())] += 1;
        if let Err(error) = outcome {
            assert!(text.get(error.span.clone()).is_some(), "{text}: {error:?}");
            assert!(error.render(&text).ends_with('^'), "{text}");
        }
    }
    assert!(outcomes.iter().all(|&count| count > 2000), "{outcomes:?}");
}

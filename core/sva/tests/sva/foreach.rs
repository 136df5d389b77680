//! Conditions over all indices.

use cairn_sva::{ErrorKind, unroll};

use crate::design::{Design, sample, vector};

fn design() -> Design {
    let mut design = sample();
    design.word("valid", vector(5, 2, false), 0b0111);
    design.word("box.i", vector(3, 0, false), 9);
    design
}

#[test]
fn a_condition_must_hold_for_every_index() {
    let design = design();
    for (text, holds) in [
        ("foreach (valid[i]) valid[i] == (i != 5)", true),
        ("foreach (valid[i]) valid[i]", false),
        ("foreach (i inside [2:4]) valid[i] && box.i == 9", true),
        ("foreach (valid[i]) foreach (j inside [i + 1:5]) j > i", true),
        ("foreach (i inside [-2:pkg::N]) i < 3", false),
        ("foreach (i inside [-2:pkg::N - 1]) 1 - i > -2", true),
        ("!(foreach (valid[i]) valid[i]) && box.i == 9", true),
        ("valid[5] -> foreach (valid[i]) 0", true),
        ("foreach (valid[i]) foreach (j inside [2:i]) valid[i] -> valid[j]", true),
        ("foreach (valid[i]) foreach (j inside [2:i]) valid[j] -> valid[i]", false),
    ] {
        let written = unroll(text, &design.symbols).unwrap();
        assert_eq!(design.evaluate(&written).map(|it| it.is_ones()), Ok(holds), "{text} is {written}");
    }
}

#[test]
fn a_wrong_or_endless_foreach_is_refused() {
    let deep = String::from_iter((0..200).map(|it| format!("foreach (i{it} inside [0:999]) "))) + "1";
    for (text, kind, words) in [
        ("foreach", ErrorKind::Malformed, "write `foreach"),
        ("foreach valid", ErrorKind::Malformed, "write `foreach"),
        ("foreach (valid[i])", ErrorKind::Malformed, "write `foreach"),
        ("foreach (vlaid[i]) 1", ErrorKind::Unresolved, "`vlaid` is not the full path"),
        ("foreach (i inside [0:box.i]) 1", ErrorKind::IllTyped, "`box.i` is no constant"),
        ("foreach (i inside [0:2000000000]) valid[i]", ErrorKind::Malformed, "over the limit"),
        ("foreach (i inside [0:64'h1_0000_0003]) 1", ErrorKind::IllTyped, "fits an `int`"),
        (&deep, ErrorKind::Malformed, "over the limit"),
    ] {
        let error = unroll(text, &design().symbols).unwrap_err();
        assert!(error.kind == kind && error.message.contains(words), "{text}: {error}");
    }
}

//! Designs that check themselves, for what Icarus cannot read or would only call `x`.
//!
//! A check labelled `holds_*` must hold in every random run, and one labelled `fails_*` must fail in
//! some. The second kind shows that nothing is dropped, and that what is open stays open.

use std::collections::BTreeSet;

use crate::run::Run;
use crate::seeded;
use crate::sources::{attempt, check_cases, flags_of};

pub fn check(case: &str) -> Result<(), String> {
    let design = attempt(case, flags_of(case)).map_err(|error| error.to_string())?.design;
    let mut broken = BTreeSet::new();
    for (seed, _) in seeded(16) {
        let mut run = Run::new(&design, seed);
        (0..64).for_each(|_| broken.extend(run.cycle(&[]).broken_names()));
    }
    let words = case.split(|c: char| !c.is_alphanumeric() && c != '_');
    let labels: Vec<_> =
        words.filter(|word| word.starts_with("holds_") || word.starts_with("fails_")).collect();
    assert!(!labels.is_empty(), "{case}");
    let checks = design.symbols.assertions.iter().chain(&design.symbols.assumptions);
    let names: Vec<_> = checks.map(|check| check.name.as_str()).collect();
    let fault = |label: &str| {
        let mut instances = names.iter().filter(|name| name.contains(label)).peekable();
        if instances.peek().is_none() {
            return Some(format!("`{label}` is not among {names:?}\n"));
        }
        let wrong = instances.find(|name| broken.contains(**name) != label.starts_with("fails_"))?;
        Some(format!("`{wrong}` does the opposite\n"))
    };
    let faults: String = labels.into_iter().filter_map(fault).collect();
    if faults.is_empty() { Ok(()) } else { Err(faults) }
}

#[test]
fn each_check_holds_or_fails_as_its_label_says() {
    check_cases("verdicts.sv", check);
}

#[test]
fn each_property_holds_or_fails_as_its_label_says() {
    check_cases("properties.sv", check);
}

#[test]
fn the_idioms_of_formal_tools_mean_what_they_do_there() {
    check_cases("idioms.sv", check);
}

#[test]
fn what_the_reader_lacks_means_what_it_does_in_a_simulator() {
    check_cases("restated.sv", check);
}

#[test]
fn a_module_with_no_body_takes_a_bind_with_an_outer_parameter_and_a_trailing_comma() {
    let case = "localparam LIMIT = 3;
        bind top watch #(.MOST(LIMIT)) u(.n(a), );
        module watch #(parameter MOST = 0) (input [1:0] n);
          always_comb holds_limit: assert (n <= MOST);
          always_comb fails_limit: assert (n < MOST);
        endmodule
        module top(input [1:0] a); endmodule";
    check(case).unwrap();
}

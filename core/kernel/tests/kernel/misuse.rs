//! A caller's slip stops the program, and never becomes a verdict.

use std::sync::Arc;

use cairn_kernel::{Certificate, Kernel};

use crate::counter::{kernel, model, place, steps};
use crate::never;

/// The same design without its assumption.
fn revised() -> Kernel {
    let mut model = model();
    model.constraints.clear();
    Kernel::new(model, vec![0])
}

#[test]
#[should_panic(expected = "another model")]
fn a_query_of_another_revision() {
    _ = revised().check(&kernel().target(), None, Certificate::Induction { k: 1 }, &never());
}

#[test]
#[should_panic(expected = "another model")]
fn a_place_of_another_revision() {
    let kernel = kernel();
    _ = kernel.extend(&kernel.target(), Some(&place(&revised(), &[3])), steps(&[0]));
}

#[test]
#[should_panic(expected = "another model")]
fn a_trace_of_another_revision() {
    let revised = revised();
    kernel().place(&Arc::new(revised.extend(&revised.target(), None, steps(&[3])).unwrap()), 1);
}

#[test]
#[should_panic(expected = "another model")]
fn a_failure_of_another_revision() {
    kernel().occurrences(&revised().confirm(steps(&[3, 3, 0])).unwrap(), |_| Vec::new());
}

#[test]
fn a_place_serves_every_kernel_of_its_model() {
    let (kernel, after) = (kernel(), place(&Kernel::new(model(), vec![1]), &[2, 2]));
    assert!(kernel.extend(&kernel.target(), Some(&after), steps(&[2, 0])).unwrap().fails());
}

#[test]
#[should_panic(expected = "may not change the model")]
fn a_query_that_adds_an_assumption() {
    kernel().query(|model| {
        let never = model.boolean(false);
        model.constraints.push(never);
        (never, never)
    });
}

#[test]
#[should_panic(expected = "a condition is one bit")]
fn a_goal_of_several_bits() {
    kernel().query(|model| (model.states()[0].node, model.boolean(true)));
}

#[test]
#[should_panic(expected = "a condition is one bit")]
fn an_assumption_of_several_bits() {
    let mut model = model();
    model.constraints.push(model.inputs()[0]);
    Kernel::new(model, vec![0]);
}

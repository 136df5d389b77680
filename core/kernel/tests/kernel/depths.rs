//! Bounded questions.

use std::sync::Arc;

use cairn_kernel::Rejection;

use crate::counter::{kernel, steps};
use crate::never;

#[test]
fn a_depth_holds_up_to_the_first_cycle_that_can_fail() {
    // Steps of 2 bring the count to 6 in cycle 3.
    assert_eq!(kernel().check_depth(3, steps(&[0; 3]), &never()).unwrap().cycles(), 3);
    let rejection = kernel().check_depth(4, steps(&[0; 4]), &never()).unwrap_err();
    assert_eq!(rejection, Rejection::Certificate("a run reaches the goal"));
}

#[test]
fn a_depth_needs_a_legal_run_of_its_length_and_a_finished_check() {
    let rejection = |run: &[u64]| kernel().check_depth(3, steps(run), &never()).unwrap_err();
    assert_eq!(rejection(&[0, 0]), Rejection::Certificate("its run has another length"));
    assert_eq!(rejection(&[0, 0, 3]), Rejection::Assumption { cycle: 2, assumption: 0 });
    let at_once: cairn_sat::Interrupt = Arc::new(|| true);
    assert_eq!(kernel().check_depth(3, steps(&[0; 3]), &at_once).unwrap_err(), Rejection::Undecided);
}

//! True and false certificates on designs small enough to work out on paper.

use std::sync::Arc;

use cairn_kernel::Certificate::{Exhaustion, Induction};
use cairn_kernel::{Certificate, Kernel, Rejection};
use cairn_model::btor2;
use cairn_sat::Interrupt;

use crate::counter::{kernel, place, query};
use crate::never;

const REACHED: Rejection = Rejection::Certificate("a run reaches the goal");
const STEP: Rejection = Rejection::Certificate("the step of the induction fails");
const ALIVE: Rejection = Rejection::Certificate("a run lives that long");

/// Node 4 counts 0, 1, 2 and so on, and nodes 10 to 12 say that it is 2, 3 and 4.
const TIMER: &str = "1 sort bitvec 1\n2 sort bitvec 3\n3 zero 2\n4 state 2\n5 init 2 4 3\n6 inc 2 4\n\
    7 constd 2 2\n8 constd 2 3\n9 constd 2 4\n10 eq 1 4 7\n11 eq 1 4 8\n12 eq 1 4 9\n";

fn check(rest: &str, certificate: Certificate) -> Result<(), Rejection> {
    let kernel = Kernel::new(btor2::parse(&format!("{TIMER}{rest}")).unwrap().model, vec![0]);
    let proof = kernel.check(&kernel.target(), None, certificate, &never())?;
    assert_eq!(proof.certificate(), certificate);
    Ok(())
}

#[test]
fn no_depth_of_induction_proves_a_reachable_goal() {
    for k in 0..10 {
        let cause = if k > 4 { REACHED } else { STEP };
        assert_eq!(check("20 next 2 4 6\n21 bad 12", Induction { k }), Err(cause), "k = {k}");
    }
}

#[test]
fn induction_needs_its_depth() {
    // It wraps after 2, so 4 follows 3, which follows nothing.
    let wrapping = "20 ite 2 10 3 6\n21 next 2 4 20\n22 bad 12";
    assert_eq!(
        [0, 1, 2, 3].map(|k| check(wrapping, Induction { k })),
        [Err(STEP), Err(STEP), Ok(()), Ok(())]
    );
}

#[test]
fn exhaustion_needs_every_run_to_end() {
    let dying = "20 next 2 4 6\n21 constraint -11\n22 bad 12";
    let outcomes = [0, 3, 4, 9].map(|cycles| check(dying, Exhaustion { cycles }));
    assert_eq!(outcomes, [Err(ALIVE), Err(ALIVE), Ok(()), Ok(())]);
}

#[test]
fn a_run_that_dies_after_the_goal_still_reached_it() {
    for certificate in [Exhaustion { cycles: 9 }, Induction { k: 9 }] {
        assert_eq!(check("20 next 2 4 6\n21 constraint -11\n22 bad 10", certificate), Err(REACHED));
    }
}

#[test]
fn a_proof_from_reset_covers_every_value_of_uninitialised_state() {
    let kept = "20 next 2 4 6\n21 state 1\n22 next 1 21 21\n23 bad 21\n";
    assert_eq!(check(kept, Induction { k: 1 }), Err(REACHED));
    assert_eq!(check(&format!("{kept}24 zero 1\n25 init 1 21 24"), Induction { k: 1 }), Ok(()));
}

#[test]
fn large_memories_stay_equal_only_under_equal_writes() {
    let memories = |word| {
        format!(
            "20 next 2 4 6\n21 sort bitvec 32\n22 sort array 21 2\n23 state 22\n24 state 22\n25 init 22 23 3\n\
            26 init 22 24 3\n27 input 21\n28 write 22 23 27 4\n29 write 22 24 27 {word}\n30 next 22 23 28\n\
            31 next 22 24 29\n32 neq 1 23 24\n33 bad 32"
        )
    };
    assert_eq!(check(&memories(4), Induction { k: 1 }), Ok(()));
    assert_eq!(check(&memories(3), Induction { k: 1 }), Err(STEP));
    assert_eq!(check(&memories(3), Induction { k: 3 }), Err(REACHED));
}

#[test]
fn a_proof_is_about_its_start_and_what_is_held() {
    let kernel = kernel();
    // With no step of 1, a count keeps its parity.
    let odd = kernel.query(|model| {
        let (count, step) = (model.states()[0].node, model.inputs()[0]);
        let odd_step = model.slice(step, 0, 0);
        (model.slice(count, 0, 0), model.not(odd_step))
    });
    let check = |query, after| kernel.check(query, after, Induction { k: 1 }, &never()).map(drop);
    let (at_one, at_two, unheld) = (place(&kernel, &[1]), place(&kernel, &[1, 1]), query(&kernel, 1, 3));
    assert_eq!(check(&odd, None), Ok(()));
    assert_eq!(check(&odd, Some(&at_two)), Ok(()));
    assert_eq!(check(&odd, Some(&at_one)), Err(REACHED));
    assert_eq!(check(&unheld, None), Err(STEP));
}

#[test]
fn a_check_that_is_stopped_or_too_deep_proves_nothing() {
    let kernel = Kernel::new(crate::counter::model(), vec![]);
    let check = |k, stop: Interrupt| kernel.check(&kernel.target(), None, Induction { k }, &stop).map(drop);
    assert_eq!(check(1, never()), Ok(()));
    assert_eq!(check(1, Arc::new(|| true)), Err(Rejection::Undecided));
    assert_eq!(check(u32::MAX, never()), Err(Rejection::Certificate("it is too deep to check")));
}

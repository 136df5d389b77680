//! Proofs with helpers, and proofs that lean on invariants.

use cairn_kernel::Certificate::Induction;
use cairn_kernel::{Invariant, Kernel, Query, Rejection};
use cairn_model::{BinaryOp, Model, NodeId, Sort, btor2};

use crate::counter::{count_is, kernel, model, place};
use crate::never;

const STEP: Rejection = Rejection::Certificate("the step of the induction fails");

/// The counter under the assumption that no step is odd. A count of 5 then has a loop before it.
fn even() -> Model {
    let mut model = model();
    let odd_step = model.slice(model.inputs()[0], 0, 0);
    let even_step = model.not(odd_step);
    model.constraints.push(even_step);
    model
}

fn is_odd(model: &mut Model) -> NodeId {
    model.slice(model.states()[0].node, 0, 0)
}

fn reaching(kernel: &Kernel, goal: impl FnOnce(&mut Model) -> NodeId) -> Query {
    kernel.query(|model| (goal(model), model.boolean(true)))
}

fn check(kernel: &Kernel, query: &Query) -> Result<Option<Invariant>, Rejection> {
    kernel.check(query, None, Induction { k: 1 }, &never()).map(|proof| proof.invariant().cloned())
}

/// That the count is never 5, with one helper.
fn helped(helper: impl FnOnce(&mut Model) -> NodeId) -> Result<(), Rejection> {
    let (kernel, mut helpers) = (Kernel::new(even(), vec![]), even());
    helpers.constraints = vec![helper(&mut helpers)];
    check(&kernel, &reaching(&kernel, |model| count_is(model, 5)).with_helpers(&helpers)?).map(drop)
}

#[test]
fn a_helper_is_shown_and_never_assumed() {
    let not = |model: &mut Model, node: fn(&mut Model) -> NodeId| {
        let node = node(model);
        model.not(node)
    };
    assert_eq!(helped(|model| not(model, is_odd)), Ok(()));
    assert_eq!(helped(|model| model.boolean(true)), Err(STEP));
    assert_eq!(helped(|model| model.boolean(false)), Err(Rejection::Certificate("a run breaks a helper")));
    assert_eq!(helped(|model| count_is(model, 0)), Err(Rejection::Certificate("a helper is not inductive")));
    // Each step may be 2, whatever a helper says of the inputs.
    let rests = helped(|model| not(model, |model| model.slice(model.inputs()[0], 1, 1)));
    assert_eq!(rests, Err(Rejection::Certificate("a run breaks a helper")));
}

#[test]
fn helpers_bring_no_choice_and_no_start_of_their_own() {
    let other = Err(Rejection::Certificate("it is for another model"));
    assert_eq!(helped(|model| model.add_input(1)), other);
    assert_eq!(
        helped(|model| model.states()[0].node),
        Err(Rejection::Certificate("a helper is not one bit"))
    );
    let free = helped(|model| model.add_state(Sort::Bv(1)));
    assert_eq!(free, Err(Rejection::Certificate("it has a state with no constant start")));
    let stands_still = helped(|model| {
        let count = model.states()[0].node;
        model.set_next(count, count);
        count_is(model, 0)
    });
    assert_eq!(stands_still, Err(Rejection::Certificate("a helper is not inductive")));

    let narrow = btor2::parse("1 sort bitvec 1\n2 state 1\n3 next 1 2 2\n4 constraint 2").unwrap().model;
    assert_eq!(kernel().target().with_helpers(&narrow).map(drop), other);
}

#[test]
fn a_helper_that_would_fill_the_memory_is_refused() {
    let huge = helped(|model| {
        let wide = model.resize(model.states()[0].node, 1 << 20, true);
        let square = model.binary(BinaryOp::Mul, wide, wide);
        model.sign(square)
    });
    assert_eq!(huge, Err(Rejection::Certificate("it is too large to check")));
}

#[test]
fn tens_of_thousands_of_clauses_are_checked() {
    // One token goes round a ring, so no two places have one.
    let mut model = Model::default();
    let places: Vec<_> = (0..220).map(|_| model.add_state(Sort::Bv(1))).collect();
    let moves = model.add_input(1);
    for (at, &place) in places.iter().enumerate() {
        let (first, next) =
            (model.boolean(at == 0), model.ite(moves, places[(at + 1) % places.len()], place));
        model.set_init(place, first);
        model.set_next(place, next);
    }
    let (kernel, mut helpers) = (Kernel::new(model.clone(), vec![]), model);
    for (at, &place) in places.iter().enumerate() {
        for &other in &places[..at] {
            let both = helpers.and(place, other);
            let clause = helpers.not(both);
            helpers.constraints.push(clause);
        }
    }
    let query = reaching(&kernel, |model| model.and(places[0], places[7]));
    assert!(
        helpers.constraints.len() > 24_000 && check(&kernel, &query.with_helpers(&helpers).unwrap()).is_ok()
    );
    helpers.constraints.swap_remove(12_345);
    let holed = check(&kernel, &query.with_helpers(&helpers).unwrap());
    assert_eq!(holed.map(drop), Err(Rejection::Certificate("a helper is not inductive")));
}

#[test]
fn a_later_proof_leans_on_an_invariant_with_its_observers() {
    let kernel = Kernel::new(even(), vec![]);
    let has_been_odd = reaching(&kernel, |model| {
        let (before, now) = (model.add_cleared_state(Sort::Bv(1)), is_odd(model));
        let ever = model.or(before, now);
        model.set_next(before, ever);
        ever
    });
    let invariants = [check(&kernel, &has_been_odd).unwrap().unwrap()];
    let [five, six] = [5, 6].map(|count| reaching(&kernel, |model| count_is(model, count)));
    assert_eq!(check(&kernel, &five).map(drop), Err(STEP));
    let five = five.leaning_on(&invariants);
    assert!(check(&kernel, &five).is_ok());
    assert!(kernel.check(&five, Some(&place(&kernel, &[2, 2])), Induction { k: 1 }, &never()).is_ok());
    assert_eq!(check(&kernel, &six.leaning_on(&invariants)).map(drop), Err(STEP));
}

#[test]
fn a_proof_from_one_state_or_with_something_held_gives_no_invariant() {
    let kernel = kernel();
    let held = kernel.query(|model| {
        let odd_step = model.slice(model.inputs()[0], 0, 0);
        (is_odd(model), model.not(odd_step))
    });
    assert!(check(&kernel, &held).unwrap().is_none());

    let kernel = Kernel::new(even(), vec![]);
    let (odd, two) = (reaching(&kernel, is_odd), place(&kernel, &[2]));
    assert!(kernel.check(&odd, Some(&two), Induction { k: 1 }, &never()).unwrap().invariant().is_none());
    assert!(check(&kernel, &odd).unwrap().is_some());
}

#[test]
#[should_panic(expected = "another model")]
fn an_invariant_of_another_revision() {
    let revised = Kernel::new(even(), vec![]);
    kernel().target().leaning_on(&[check(&revised, &reaching(&revised, is_odd)).unwrap().unwrap()]);
}

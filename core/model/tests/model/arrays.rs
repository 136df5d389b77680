//! Equality of arrays, at the corners that random models do not find.

use cairn_model::blast::{Start, Unrolling};
use cairn_model::{Array, Bv, Model, Sort, Value};

use crate::{solve, solver};

/// Whether the solver lets the two be equal, and whether it lets them differ.
fn possible(a: &Array, b: &Array, idle_reads: usize) -> [bool; 2] {
    let values = [a, b].map(|array| Value::Array(array.clone()));
    let mut model = Model::default();
    let [a, b] = values.each_ref().map(|value| model.add_state(value.sort()));
    let Sort::Array { index, .. } = model.sort(a) else { unreachable!() };
    let [zero, one] = [0, 1].map(|at| model.constant(Bv::new(index, at)));
    let set = model.boolean(true);
    let idle = model.read(a, zero);
    let [a, b] = [a, b].map(|array| model.write(array, one, set));
    let equal = model.equal(a, b);
    let mut unrolling = Unrolling::new(&model, Start::At(values.into()), 0);
    (0..idle_reads).for_each(|cycle| _ = unrolling.word(cycle, idle));
    let equal = unrolling.bit(0, equal);
    [equal, !equal].map(|claim| solve(&mut solver(), &unrolling.circuit, &[claim]).is_some())
}

#[test]
fn arrays_with_different_fills_are_equal_once_every_word_is_written() {
    for index in [2, 8, 9] {
        let (ones, mut written) = (Array::filled(index, true.into()), Array::filled(index, false.into()));
        (1..1 << index).for_each(|at| written.write(Bv::new(index, at), true.into()));
        assert_ne!(ones, written);
        assert_eq!(possible(&ones, &written, 0), [false, true], "{index} bits");
        written.write(Bv::zero(index), true.into());
        assert_eq!(ones, written);
        assert_eq!(possible(&ones, &written, 0), [true, false], "{index} bits");
    }
}

#[test]
fn many_reads_of_one_index_do_not_hide_a_difference_elsewhere() {
    let (ones, mut other) = (Array::filled(9, true.into()), Array::filled(9, false.into()));
    other.write(Bv::zero(9), true.into());
    assert_eq!(possible(&ones, &other, 600), [false, true]);
}

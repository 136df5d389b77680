//! A small design whose every run can be worked out on paper.

use std::sync::Arc;

use cairn_kernel::{Kernel, Place, Query};
use cairn_model::{Bv, Model, NodeId, Trace, btor2};

/// `count` starts at 0 and adds `step`, which is assumed not to be 3. Assertion 0 fails at a count
/// of 6. Assertion 1 fails when word 0 of the uninitialised `memory` is the count plus 9.
const TEXT: &str = "1 sort bitvec 1\n2 sort bitvec 2\n3 sort bitvec 4\n4 sort array 2 3\n\
    5 input 2 step\n6 zero 3\n7 state 3 count\n8 init 3 7 6\n9 uext 3 5 2\n10 add 3 7 9\n11 next 3 7 10\n\
    12 state 4 memory\n13 next 4 12 12\n14 redand 1 5\n15 constraint -14\n\
    16 constd 3 6\n17 eq 1 7 16\n18 bad 17\n\
    19 zero 2\n20 read 3 12 19\n21 constd 3 9\n22 add 3 7 21\n23 eq 1 20 22\n24 bad 23\n";

pub fn model() -> Model {
    btor2::parse(TEXT).unwrap().model
}

pub fn kernel() -> Kernel {
    Kernel::new(model(), vec![0])
}

pub fn steps(steps: &[u64]) -> Trace {
    Trace { inputs: steps.iter().map(|&step| vec![Bv::new(2, step)]).collect(), ..Trace::default() }
}

pub fn count_is(model: &mut Model, count: u64) -> NodeId {
    let count = model.constant(Bv::new(4, count));
    model.equal(model.states()[0].node, count)
}

/// A count to reach, with a step that must not be taken.
pub fn query(kernel: &Kernel, count: u64, avoided: u64) -> Query {
    kernel.query(|model| {
        let avoided = model.constant(Bv::new(2, avoided));
        let taken = model.equal(model.inputs()[0], avoided);
        (count_is(model, count), model.not(taken))
    })
}

pub fn place(kernel: &Kernel, way: &[u64]) -> Place {
    kernel.place(&Arc::new(kernel.extend(&kernel.target(), None, steps(way)).unwrap()), way.len())
}

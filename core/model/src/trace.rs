//! The choices that fix one run of a model.

use std::collections::BTreeMap;

use crate::{Bv, Value};

/// The initial values and inputs of one run. A trace is only a claim until the kernel has replayed it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    /// First values of the states that have no `init`, by their index in the model. Others start at zero.
    pub initial: BTreeMap<usize, Value>,
    /// The value of each of the model's inputs, for each cycle.
    pub inputs: Vec<Vec<Bv>>,
}

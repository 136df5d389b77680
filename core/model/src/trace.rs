//! The choices that fix one run of a model.

use std::collections::BTreeMap;

use crate::{Bv, Value};

/// A trace is only a claim until the kernel has replayed it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    /// First values of the states that have no `init`, by their place in the model. Others start at zero.
    pub initial: BTreeMap<usize, Value>,
    /// For each cycle, a value for each of the model's inputs.
    pub inputs: Vec<Vec<Bv>>,
}

//! Tries changes to a design on failing runs, and on passing runs that come close to them.
//!
//! One counterexample is averted by almost any change. So [`Runs::around`] varies it into many failing and passing
//! runs. A [`Bench`] then plays those on a model in which selectors switch changes on, 128 pairs of a change and a run
//! at a time, and gives each change a [`Score`]. None of this is trusted, and all of it is deterministic.
//!
//! The long functions are `async`, so that a plugin can pause them: see [`Meter`].

mod bench;
mod meter;
mod play;
mod runs;
mod score;
mod stimulus;
mod tally;
mod vary;

use cairn_model::NodeId;

pub use bench::{Bench, Variant};
pub use meter::Meter;
pub use play::Cycle;
pub use runs::Runs;
pub use score::Score;

/// The bit-vector nodes by which runs are judged. A changed design must list the same things in the same order.
#[derive(Clone, Debug)]
pub struct Watch {
    /// One bit that is 1 where the assertion under study fails.
    pub target: NodeId,
    /// One bit that is 1 where that assertion is put to the test, if it is not always.
    pub tested: Option<NodeId>,
    /// The bits that are 1 where other assertions fail.
    pub others: Vec<NodeId>,
    /// The values by which a change shows.
    pub outputs: Vec<NodeId>,
    /// The values that move while the design works, such as registers, antecedents and covers.
    pub moving: Vec<NodeId>,
    /// Of an input with more bits than this, the runs have only the part that the design reads. A change that reads
    /// another part gets zeros.
    pub widest_input: usize,
}

impl Watch {
    fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.others
            .iter()
            .chain(&self.outputs)
            .chain(&self.moving)
            .copied()
            .chain([self.target])
            .chain(self.tested)
    }
}

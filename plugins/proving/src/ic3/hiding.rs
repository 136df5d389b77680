//! Wide registers start hidden: lemmas speak of them only through terms. One is shown once that proves too coarse.

use cairn_model::NodeId;

use super::Ic3;
use crate::system::{Cube, Fact};

impl Ic3<'_> {
    /// The facts about what is shown, and the others.
    pub(super) fn hide(&self, cube: Cube) -> (Cube, Cube) {
        cube.into_iter().partition(|fact| !self.hidden.contains(&self.register(fact)))
    }

    /// Whether an obligation has a sampled state, which most likely leads to the goal only for want of hidden bits.
    pub(super) fn is_too_coarse(&self, number: usize) -> bool {
        !self.hidden.is_empty() && self.samples.meets(&self.obligations[number].states.cube, self.pace)
    }

    /// Shows a register that was left out of an obligation or its successors, and drops all obligations. The lemmas stay
    /// true. Says whether there was such a register.
    pub(super) fn refine(&mut self, number: usize) -> bool {
        let Some(coarse) = self.chain(number).find(|it| !it.left_out.is_empty()) else { return false };
        let bits = |register: &NodeId| {
            Vec::from_iter(coarse.left_out.iter().copied().filter(|it| self.register(it) == *register))
        };
        let is_enough =
            |register| !self.samples.meets(&[coarse.states.cube.clone(), bits(register)].concat(), self.pace);
        let places = (0..self.hidden.len()).filter(|&it| !bits(&self.hidden[it]).is_empty());
        let place = places.min_by_key(|&it| !is_enough(&self.hidden[it])).expect("it has left one out");
        self.hidden.remove(place);
        (self.obligations, self.queue) = Default::default();
        true
    }

    fn register(&self, fact: &Fact) -> NodeId {
        self.system.features[fact.variable()].node
    }
}

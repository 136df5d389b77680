//! An engine's invariant over a netlist, as helpers for the job.

use cairn_sdk::backend::Certificate;
use cairn_sdk::model::{Model, NodeId, Sort};

use crate::Netlist;
use crate::lower::Origin;
use crate::netlist::{Input, Latch};

pub struct Invariant<'n> {
    netlist: &'n Netlist,
    /// The job's model, with the logic so far.
    pub model: Model,
}

impl<'n> Invariant<'n> {
    pub fn over(netlist: &'n Netlist) -> Invariant<'n> {
        Invariant { netlist, model: netlist.job.clone() }
    }

    /// The node for what the latch with this index holds, if there is one.
    pub fn latch(&mut self, place: usize) -> Option<NodeId> {
        self.netlist.latches.get(place).map(|&latch| self.meaning(latch))
    }

    /// The node for the input with this index. An invariant holds for any inputs, so one that the job lacks is 0.
    pub fn input(&mut self, place: usize) -> NodeId {
        match self.netlist.inputs.get(place) {
            Some(&Input::Bit(index, bit)) => self.model.slice(self.netlist.job.inputs()[index], bit, bit),
            _ => self.model.boolean(false),
        }
    }

    /// A certificate for the job, from one-bit nodes that are an inductive invariant of the netlist.
    ///
    /// Where the netlist has an opening, its cycle 0 stands for all the job's initial states at once, and the
    /// invariant tells nothing of those. So a state of the job is either initial, or past that and within the invariant.
    pub fn certificate(mut self, mut helpers: Vec<NodeId>) -> Certificate {
        if let Some(opening) = self.netlist.opening {
            helpers.push(self.meaning(opening));
            let initial = self.is_initial();
            helpers.iter_mut().for_each(|helper| *helper = self.model.or(initial, *helper));
        }
        Certificate::Invariant { model: Box::new(self.model), helpers, k: 1 }
    }

    fn meaning(&mut self, latch: Latch) -> NodeId {
        match latch {
            Latch::Fixed(value) => self.model.boolean(value),
            Latch::Bit { origin, bit, is_inverted } => {
                let word = self.word(self.netlist.job.states()[origin.state].node, origin);
                let bit = self.model.slice(word, bit, bit);
                if is_inverted { self.model.not(bit) } else { bit }
            }
        }
    }

    fn is_initial(&mut self) -> NodeId {
        let mut all = self.model.boolean(true);
        for &origin in &self.netlist.origins {
            let state = self.netlist.job.states()[origin.state];
            let Some(init) = state.init else { continue };
            let (now, first) = (self.word(state.node, origin), self.word(init, origin));
            let same = self.model.equal(now, first);
            all = self.model.and(all, same);
        }
        all
    }

    /// A bit-vector itself, or a memory's word.
    fn word(&mut self, node: NodeId, origin: Origin) -> NodeId {
        let Sort::Array { index, .. } = self.model.sort(node) else { return node };
        let at = self.model.number(index, origin.word);
        self.model.read(node, at)
    }
}

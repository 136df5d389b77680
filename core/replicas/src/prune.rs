//! Makes a simulator quicker, where it is known which values will be read.

use std::collections::BTreeSet;

use cairn_model::NodeId;

use crate::Replicas;

impl Replicas {
    /// Stops computing the gates that neither these nodes, the constraints nor the next state need.
    pub fn keep_only(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        let mut is_needed = vec![false; self.values.len() / 2];
        let writes = self.memories.values().flat_map(|(_, writes)| writes);
        let written = writes.flat_map(|it| it.index.iter().chain(&*it.word).chain([&it.enable]));
        (nodes.into_iter().flat_map(|node| &*self.words[&node]).chain(written))
            .chain(self.reads.iter().flat_map(|read| &*read.index))
            .chain(self.nexts.iter().map(|it| &it.1).chain(self.constraints.iter().map(|it| &it.0)))
            .for_each(|wire| is_needed[wire.code() / 2] = true);
        for [out, operands @ ..] in self.gates.iter().rev() {
            if is_needed[*out as usize / 2] {
                operands.iter().for_each(|&wire| is_needed[wire as usize / 2] = true);
            }
        }
        let mut kept = vec![0];
        self.gates.retain(|&[out, ..]| {
            kept.push(kept[kept.len() - 1] + usize::from(is_needed[out as usize / 2]));
            is_needed[out as usize / 2]
        });
        self.reads.iter_mut().for_each(|read| read.gate = kept[read.gate]);
        self.parts.iter_mut().for_each(|(gates, _)| *gates = kept[gates.start]..kept[gates.end]);
        self.spread_chains();
    }

    /// Orders the gates by depth, since a gate that reads the one just before it has to wait for that.
    fn spread_chains(&mut self) {
        let ends =
            self.parts.iter().map(|(gates, _)| gates.end).chain(self.reads.iter().map(|read| read.gate));
        let (mut depths, mut start) = (vec![0u32; self.values.len() / 2], 0);
        for &[out, a, b, c] in &self.gates {
            depths[out as usize / 2] =
                1 + [a, b, c].into_iter().fold(0, |most, it| depths[it as usize / 2].max(most));
        }
        for end in BTreeSet::from_iter(ends) {
            self.gates[std::mem::replace(&mut start, end)..end]
                .sort_by_key(|gate| depths[gate[0] as usize / 2]);
        }
    }
}

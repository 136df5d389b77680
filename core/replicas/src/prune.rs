//! Makes a simulator quicker, where it is known which values will be read.

use std::collections::BTreeSet;

use cairn_model::NodeId;
use cairn_model::blast::Lit;

use crate::Netlist;
use crate::netlist::support;

/// An input is cut only at multiples of this many bits.
const SPAN: usize = 64;

impl Netlist {
    /// Stops computing the gates that neither these nodes, the constraints nor the next state need. An input of
    /// more than `widest_input` bits also loses the ends that none of those need.
    pub fn keep_only(&mut self, nodes: impl IntoIterator<Item = NodeId>, widest_input: usize) {
        let mut is_needed = vec![false; self.wire_count];
        let writes = self.writes.values().flatten();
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
        self.narrow_inputs(&is_needed, widest_input);
        self.spread_chains();
    }

    /// Takes out of the row the ends of wide inputs, where no wire is needed.
    fn narrow_inputs(&mut self, is_needed: &[bool], widest: usize) {
        let all = std::mem::take(&mut self.row);
        for input in &mut self.inputs {
            let wires = &all[input.places.clone()];
            let is_read =
                |span: &[Lit]| wires.len() <= widest || span.iter().any(|wire| is_needed[wire.code() / 2]);
            let first = wires.chunks(SPAN).position(is_read).unwrap_or(0);
            let last = wires.chunks(SPAN).rposition(is_read).unwrap_or(0);
            let kept = &wires[SPAN * first..wires.len().min(SPAN * (last + 1))];
            (input.low, input.places) =
                (input.low + SPAN * first, self.row.len()..self.row.len() + kept.len());
            self.row.extend(kept);
        }
        for (wire, places) in self.constraints.iter_mut().filter(|_| self.row.len() < all.len()) {
            *places = support(&self.gates, *wire, &self.row);
        }
    }

    /// Orders the gates by depth, since a gate that reads the one just before it has to wait for that.
    fn spread_chains(&mut self) {
        let ends =
            self.parts.iter().map(|(gates, _)| gates.end).chain(self.reads.iter().map(|read| read.gate));
        let (mut depths, mut start) = (vec![0u32; self.wire_count], 0);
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

//! Repeats a loop of inputs, one run at a time, which is the quickest way along a long count.

use std::ops::Range;

use cairn_sdk::is_on;
use cairn_sdk::model::{BinaryOp, Model, Op};
use cairn_search::shape::Shape;
use cairn_search::sim::Sim;
use fastrand::Rng;

use crate::run::Run;

/// A wider input may be data.
const NIBBLE: u32 = 4;

pub struct Pump {
    rows: Vec<u64>,
    next: usize,
    /// The limbs that are new in each cycle, because a lost word goes unnoticed among equal ones.
    fresh: Vec<usize>,
    adapts: bool,
}

pub struct Words {
    /// The limbs of each wide input, and whether the design compares it with something, as it would a code.
    inputs: Vec<(Range<usize>, bool)>,
    ties: bool,
}

impl Words {
    pub fn new(model: &Model, shape: &Shape, sim: &Sim) -> Words {
        let tested = shape.nodes.iter().filter_map(|&node| match *model.op(node) {
            Op::Binary(BinaryOp::Eq, a, b) if !shape.reads_inputs[b.index()] => Some(a),
            Op::Binary(BinaryOp::Eq, a, b) if !shape.reads_inputs[a.index()] => Some(b),
            _ => None,
        });
        let tested: Vec<_> = tested.filter(|&node| matches!(model.op(node), Op::Input(_))).collect();
        let wide = sim
            .inputs()
            .iter()
            .map(|&input| (input, model.inputs()[input]))
            .filter(|&(_, node)| model.width(node) > NIBBLE);
        Words {
            inputs: wide.map(|(input, node)| (sim.limbs(input), tested.contains(&node))).collect(),
            ties: is_on("ties"),
        }
    }
}

impl Pump {
    /// `rows` are not empty.
    pub fn new(rows: Vec<u64>, words: &Words, rng: &mut Rng) -> Pump {
        let is_exact = rng.u8(..4) == 0;
        let data = words
            .inputs
            .iter()
            .filter(|(_, is_code)| !is_exact && rng.u8(..8) < if *is_code { 1 } else { 7 });
        Pump {
            rows,
            next: 0,
            adapts: !is_exact && words.ties,
            fresh: data.flat_map(|(limbs, _)| limbs.clone()).collect(),
        }
    }

    pub fn period(&self, run: &Run) -> usize {
        self.rows.len() / run.sim.row_length()
    }

    /// Takes one cycle, and says whether it could.
    pub fn step(&mut self, run: &mut Run, rng: &mut Rng) -> bool {
        let exact = &self.rows[self.next..][..run.sim.row_length()];
        self.next = (self.next + exact.len()) % self.rows.len();
        let mut row = exact.to_vec();
        self.fresh.iter().for_each(|&limb| row[limb] = rng.u64(..));
        if self.adapts {
            run.sim.adapt(&mut row);
        }
        run.follow(&row) || row != exact && run.follow(exact)
    }
}

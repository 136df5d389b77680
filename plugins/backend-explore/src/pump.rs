//! Repeats a loop of inputs, one run at a time, which is the quickest way along a long count.

use std::ops::Range;

use cairn_sdk::is_on;
use cairn_sdk::model::{BinaryOp, Model, Op};
use cairn_search::shape::Shape;
use cairn_search::sim::Sim;
use fastrand::Rng;

use crate::run::Run;

/// The width beyond which an input may be data.
const NIBBLE: u32 = 4;

pub struct Pump {
    rows: Vec<u64>,
    next: usize,
    /// The limbs that are new in each cycle, because a lost word goes unnoticed among equal ones.
    fresh: Vec<usize>,
    adapts: bool,
    /// What each limb of `rows` grows by from one round to the next, as an address or a time does.
    strides: Vec<u64>,
}

pub struct Words {
    /// The limbs of each wide input, and whether the design compares it with something, as it would a code.
    inputs: Vec<(Range<usize>, bool)>,
    ties: bool,
    strides: bool,
}

impl Words {
    pub fn new(model: &Model, shape: &Shape, sim: &Sim) -> Words {
        let tested = shape.nodes.iter().filter_map(|&node| match *model.op(node) {
            Op::Binary(BinaryOp::Eq, a, b) if !shape.reads_inputs[b.index()] => Some(a),
            Op::Binary(BinaryOp::Eq, a, b) if !shape.reads_inputs[a.index()] => Some(b),
            _ => None,
        });
        let tested: Vec<_> = tested.filter(|&node| matches!(model.op(node), Op::Input(_))).collect();
        let inputs = sim.inputs().iter().map(|&input| (input, model.inputs()[input]));
        let wide = inputs.filter(|&(_, node)| model.width(node) > NIBBLE);
        Words {
            inputs: wide.map(|(input, node)| (sim.limbs(input), tested.contains(&node))).collect(),
            ties: is_on("ties"),
            strides: is_on("strides"),
        }
    }
}

impl Pump {
    /// Repeats the last cycles before the run's state, if there are any.
    pub fn new(run: &Run, period: usize, words: &Words, rng: &mut Rng) -> Option<Pump> {
        let (mut earlier, width) = (run.archive.last_rows(run.at(), 2 * period), run.sim.row_length());
        let rows = Some(earlier.split_off(earlier.len().saturating_sub(period * width)))
            .filter(|rows| !rows.is_empty())?;
        let mut pump = Pump { next: 0, fresh: Vec::new(), adapts: false, strides: vec![0; rows.len()], rows };
        match rng.u8(..8) {
            0 => {}
            1..3 if words.strides && earlier.len() == pump.rows.len() => {
                let limbs =
                    words.inputs.iter().flat_map(|(limbs, _)| (limbs.start..earlier.len()).step_by(width));
                limbs.for_each(|limb| pump.strides[limb] = pump.rows[limb].wrapping_sub(earlier[limb]));
            }
            _ => {
                let data =
                    words.inputs.iter().filter(|(_, is_code)| rng.u8(..8) < if *is_code { 1 } else { 6 });
                (pump.fresh, pump.adapts) = (data.flat_map(|(limbs, _)| limbs.clone()).collect(), words.ties);
            }
        }
        Some(pump)
    }

    pub fn period(&self, run: &Run) -> usize {
        self.rows.len() / run.sim.row_length()
    }

    /// Takes one cycle, and says whether it could.
    pub fn step(&mut self, run: &mut Run, rng: &mut Rng) -> bool {
        let exact = &mut self.rows[self.next..][..run.sim.row_length()];
        for (limb, &stride) in exact.iter_mut().zip(&self.strides[self.next..]) {
            *limb = limb.wrapping_add(stride);
        }
        self.next = (self.next + exact.len()) % self.strides.len();
        let mut row = exact.to_vec();
        self.fresh.iter().for_each(|&limb| row[limb] = rng.u64(..));
        if self.adapts {
            run.sim.adapt(&mut row);
        }
        run.follow(&row) || row != exact && run.follow(exact)
    }
}

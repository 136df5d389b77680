//! Many random runs at once, whose inputs keep to the assumptions.

mod stimulus;

use cairn_model::blast::Simulator;
use cairn_model::{BinaryOp, Model, NodeId, Op};
use cairn_replicas::bits::{Bits, NONE, select};
use cairn_replicas::{Dice, Fleet, Generator, Netlist, Repair};
use fastrand::Rng;

use crate::shape::Shape;
use stimulus::{Input, Stimulus};

/// A design is *large* if its logic has so many bits, and so many for each bit of its inputs. Its gates then take
/// longer than drawing and judging a group of replicas, and four groups take hardly longer than one.
const LARGE: (u32, u32) = (10_000, 20);
const LARGE_GROUPS: usize = 4;
/// In a large design, memories of few words are quicker as registers, up to so many bits in all.
const BANK_BITS: u32 = 1 << 15;
/// Rough costs, in nanoseconds. A pair is for a small design and for a large one.
const PER_GATE: [u64; 2] = [2, 1];
const PER_INPUT_BIT: u64 = 15;
const PER_GENERATOR_GATE: u64 = 8;

/// Makes the simulator of a [`Fleet`]: the host's in a plugin, and a native one in tests.
pub type NewSimulator = fn(&[Vec<u32>], &[u32], u32) -> Box<dyn Simulator>;

pub struct Runs {
    pub fleet: Fleet,
    pub dice: Dice,
    inputs: Vec<Input>,
    generator: Option<Generator>,
    repair: Repair,
}

/// What the replicas do from one start on.
pub struct Drive {
    stimulus: Stimulus,
    /// Each replica's last legal row.
    last: Vec<Vec<Bits>>,
    /// Whether illegal inputs go to the generator before they are changed at random.
    generates: bool,
}

/// One cycle of all groups.
pub struct Cycle {
    /// The replicas whose row is legal. The others stay where they are.
    pub legal: Vec<Bits>,
    pub rows: Vec<Vec<Bits>>,
    /// What the generator took, in estimated nanoseconds.
    pub effort: u64,
}

fn is_large(model: &Model, shape: &Shape) -> bool {
    let bits = |counts: fn(&Op) -> bool| {
        let nodes = shape.nodes.iter().filter(|&&node| counts(model.op(node)));
        nodes.fold(0u32, |bits, &node| bits.saturating_add(model.width(node)))
    };
    let logic = bits(|op| {
        matches!(op, Op::Ite(..) | Op::Binary(..)) && !matches!(op, Op::Binary(BinaryOp::Concat, ..))
    });
    logic >= LARGE.0 && logic / LARGE.1 >= bits(|op| matches!(op, Op::Input(_)))
}

impl Runs {
    /// Runs of the shape's cone, in which the nodes of `watched` can be read.
    pub fn new(model: &Model, shape: &Shape, watched: &[NodeId], rng: &mut Rng, new: NewSimulator) -> Runs {
        let (groups, bank_bits) = if is_large(model, shape) { (LARGE_GROUPS, BANK_BITS) } else { (1, 0) };
        let netlist = Netlist::new(model, watched.iter().chain(&shape.nodes).copied(), bank_bits);
        let (inputs, generator) = (Input::all(model, shape, &netlist), Generator::new(&netlist));
        let wires = watched.iter().flat_map(|&node| netlist.wires(node).iter());
        let mut visible = Fleet::codes(wires.chain(inputs.iter().flat_map(Input::partners)));
        visible.extend(generator.iter().flat_map(|it| &it.given));
        let repair = Repair::new(&netlist, Repair::BOLD);
        Runs {
            fleet: Fleet::new(netlist, visible, groups, new),
            dice: Dice::new(rng),
            inputs,
            generator,
            repair,
        }
    }

    /// The effort of one cycle without the generator, in estimated nanoseconds.
    pub fn cost(&self) -> u64 {
        let ((gates, memories), groups) = (self.fleet.cost(), self.fleet.groups);
        let group = PER_GATE[0] * memories as u64 + PER_INPUT_BIT * self.fleet.netlist.row_length() as u64;
        PER_GATE[usize::from(groups > 1)] * gates as u64 + groups as u64 * group
    }

    /// A random stimulus for about `length` cycles. The `faithful` replicas of each group follow a tape.
    pub fn drive(&mut self, faithful: &[Bits], length: usize, generates: bool, rng: &mut Rng) -> Drive {
        let stimulus = Stimulus::new(&self.inputs, faithful, length, rng, &mut self.dice);
        Drive {
            stimulus,
            last: vec![vec![NONE; self.fleet.netlist.row_length()]; self.fleet.groups],
            generates,
        }
    }

    /// Draws the inputs of the `alive` replicas, and computes the cycle. [`Fleet::advance`] comes next.
    pub fn cycle(&mut self, drive: &mut Drive, tape: &[Bits], alive: &[Bits]) -> Cycle {
        let Runs { fleet, dice, inputs, generator, repair } = self;
        let mut rows = drive.stimulus.draw(inputs, fleet, dice, tape);
        let mut generator = generator.as_mut().filter(|_| drive.generates);
        let legal =
            repair.apply_in_groups(fleet, generator.as_deref_mut(), alive, &mut rows, &drive.last, dice);
        fleet.finish();
        for ((last, row), &legal) in drive.last.iter_mut().zip(&rows).zip(&legal) {
            last.iter_mut().zip(row).for_each(|(last, &now)| *last = select(legal, now, *last));
        }
        let effort = generator.map_or(0, |it| PER_GENERATOR_GATE * std::mem::take(&mut it.effort));
        Cycle { legal, rows, effort }
    }
}

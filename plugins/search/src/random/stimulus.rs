//! Random inputs that follow a pattern, a different one in each replica.
//!
//! A replica has a few *templates*, each of which says where every input comes from, and a *rhythm* that
//! picks one in each cycle. Steady pressure, rare events, loops and transactions all come out of that.

use std::ops::Range;

use cairn_model::blast::{Lit, Word};
use cairn_model::{BinaryOp, Model, NodeId, Op, cone};
use cairn_replicas::bits::{ALL, Bits, NONE, select};
use cairn_replicas::{BUNDLE, Dice, Fleet, Netlist};
use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::shape::Shape;

const TEMPLATES: usize = 4;
/// How many of an input's constants, and of the words that it may follow, are in use at a time.
const CHOICES: usize = 3;

pub struct Input {
    /// The input's bits in a row of the replicas.
    bits: Range<usize>,
    /// The constants and words that the design compares the input with, each at the input's own bits.
    constants: Vec<Word>,
    partners: Vec<Word>,
    /// The registers of the input's width.
    peers: Vec<Word>,
    /// Whether the design does arithmetic on the input, so that its extremes as a signed number matter.
    is_number: bool,
}

/// Where one input comes from under one template. Each replica is in one of these at most.
#[derive(Clone, Default)]
struct Source {
    fixed: Vec<Bits>,
    tape: Bits,
    uniform: Bits,
    follows: [Bits; CHOICES],
}

struct Feed {
    sources: [Source; TEMPLATES],
    /// The replicas in which each bit of a bundle flips in one cycle of 4, of 16, and of 64.
    noise: Vec<[Bits; 3]>,
}

/// The replicas of each kind of rhythm. The rest keep to the first template.
struct Rhythm {
    /// The replicas that use all templates at random, and those that use the first with the others now and then.
    mixed: Bits,
    sprinkled: Bits,
    /// The replicas that use two, three or four templates in turn.
    loops: [Bits; TEMPLATES - 1],
    /// The replicas that use the second template until a random moment, with about how many cycles away that is.
    phased: [(Bits, u32); 3],
}

/// What the replicas of one group do.
struct Pattern {
    feeds: Vec<Feed>,
    rhythm: Rhythm,
}

pub struct Stimulus {
    patterns: Vec<Pattern>,
    /// How many words each input may follow, and the wires of all those words.
    choices: Vec<usize>,
    followed: Vec<u32>,
    cycle: usize,
}

impl Input {
    pub fn all(model: &Model, shape: &Shape, netlist: &Netlist) -> Vec<Input> {
        let mut compared: FxHashMap<NodeId, Vec<(NodeId, u32)>> = FxHashMap::default();
        for &node in &shape.nodes {
            let Op::Binary(BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt, a, b) = *model.op(node) else {
                continue;
            };
            for (side, other) in
                [(a, b), (b, a)].into_iter().filter(|(_, other)| !shape.reads_inputs[other.index()])
            {
                let (input, shift) = match *model.op(side) {
                    Op::Extend { arg, .. } => (arg, 0),
                    Op::Slice { arg, low, .. } => (arg, low),
                    _ => (side, 0),
                };
                compared.entry(input).or_default().push((other, shift));
            }
        }
        let is_register = |&&node: &&NodeId| model.as_state(node).is_some() && !model.sort(node).is_array();
        let mut peers: FxHashMap<usize, Vec<Word>> = FxHashMap::default();
        for word in shape.nodes.iter().filter(is_register).map(|&node| netlist.wires(node)) {
            peers.entry(word.len()).or_default().push(word.clone());
        }
        let ops = shape.nodes.iter().map(|&node| model.op(node));
        let arithmetic =
            ops.filter(|op| matches!(op, Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..)));
        let numbers: FxHashSet<NodeId> =
            cone::combinational(model, arithmetic.flat_map(Op::operands)).into_iter().collect();
        let input = |cairn_replicas::Input { index: input, places: bits, .. }: &_| {
            let aligned =
                compared.remove(&model.inputs()[*input]).into_iter().flatten().map(|(other, shift)| {
                    let zeros = || std::iter::repeat(Lit::FALSE);
                    let wires = zeros().take(shift as usize).chain(netlist.wires(other).iter().copied());
                    wires.chain(zeros()).take(bits.len()).collect::<Word>()
                });
            let (constants, partners) =
                aligned.partition(|word| word.iter().all(|wire| wire.known().is_some()));
            let peers = peers.get(&bits.len()).filter(|_| bits.len() > 1).cloned().unwrap_or_default();
            let is_number = bits.len() > BUNDLE && numbers.contains(&model.inputs()[*input]);
            Input { bits: bits.clone(), constants, partners, peers, is_number }
        };
        netlist.inputs.iter().map(input).collect()
    }

    /// The wires other than registers that the input may follow.
    pub fn partners(&self) -> impl Iterator<Item = &Lit> {
        self.partners.iter().flat_map(|word| word.iter())
    }

    /// Chooses the words that the input may follow, and its constants.
    fn choose(&self, rng: &mut Rng) -> (Vec<&Word>, Vec<&Word>) {
        let mut followed = rng.choose_multiple(&self.partners, CHOICES);
        followed.extend(rng.choice(&self.peers).filter(|_| followed.len() < CHOICES));
        (followed, rng.choose_multiple(&self.constants, CHOICES))
    }

    /// Chooses this input's sources. The `taped` replicas take it from the tape in the first template.
    fn feed(&self, taped: Bits, constants: &[&Word], followed: usize, dice: &mut Dice) -> Feed {
        let mut sources: [Source; TEMPLATES] = Default::default();
        sources[0] = Source { tape: taped, ..self.source(!taped, constants, followed, dice) };
        for template in 1..TEMPLATES {
            let changed = select(taped, dice.rare(2), dice.half() | dice.half());
            let (new, old) = (self.source(changed, constants, followed, dice), &sources[0]);
            let fixed = new.fixed.iter().zip(&old.fixed).map(|(&new, &old)| select(changed, new, old));
            sources[template] = Source {
                fixed: fixed.collect(),
                tape: old.tape & !changed,
                uniform: select(changed, new.uniform, old.uniform),
                follows: std::array::from_fn(|at| select(changed, new.follows[at], old.follows[at])),
            };
        }
        let noisy = dice.rare(2) & select(taped, dice.rare(2), ALL);
        let rates = dice.share(noisy, [1; 3]);
        let bits = self.bits.clone().filter(|_| self.bits.len() <= BUNDLE);
        let noise = bits.map(|_| {
            let this_bit = if self.bits.len() == 1 { ALL } else { dice.half() };
            rates.map(|rate| rate & this_bit)
        });
        Feed { sources, noise: noise.collect() }
    }

    fn source(&self, replicas: Bits, constants: &[&Word], followed: usize, dice: &mut Dice) -> Source {
        let (width, weight) = (self.bits.len(), |applies: bool, weight: u32| weight * u32::from(applies));
        let [_zero, ones, most, least, one, sparse, random, uniform, constant, follow] = dice.share(
            replicas,
            [
                if width == 1 { 5 } else { 3 },
                if width == 1 { 5 } else { 1 },
                weight(self.is_number, 4),
                weight(self.is_number, 4),
                weight(width > 1, 1),
                weight((2..=BUNDLE).contains(&width), 2),
                weight(width > 1, 2),
                if width > BUNDLE && followed + constants.len() < 2 { 6 } else { 2 },
                weight(!constants.is_empty(), 5),
                weight(followed > 0, if self.partners.is_empty() { 1 } else { 8 }),
            ],
        );
        let evenly = |count: usize| std::array::from_fn::<_, CHOICES, _>(|at| u32::from(at < count.max(1)));
        let chosen = dice.share(constant, evenly(constants.len()));
        let fixed = (0..width).map(|bit| {
            let constants = constants.iter().zip(chosen).filter(|(word, _)| word[bit] == Lit::TRUE);
            let half = dice.half();
            let signed = if bit + 1 == width { least } else { most };
            let plain = ones
                | signed
                | if bit == 0 { one } else { NONE }
                | random & half
                | sparse & half & dice.half();
            constants.fold(plain, |bits, (_, replicas)| bits | replicas)
        });
        Source { fixed: fixed.collect(), tape: NONE, uniform, follows: dice.share(follow, evenly(followed)) }
    }
}

impl Stimulus {
    /// A random stimulus for about `length` cycles. The `faithful` replicas of each group follow the tape, with few
    /// changes.
    pub fn new(
        inputs: &[Input],
        faithful: &[Bits],
        length: usize,
        rng: &mut Rng,
        dice: &mut Dice,
    ) -> Stimulus {
        let rarity = inputs.len().clamp(4, 64).ilog2();
        let chosen = Vec::from_iter(inputs.iter().map(|input| input.choose(rng)));
        let pattern = |&faithful: &Bits| {
            let feeds = inputs.iter().zip(&chosen).map(|(input, (followed, constants))| {
                input.feed(faithful & !dice.rare(rarity), constants, followed.len(), dice)
            });
            let feeds = feeds.collect();
            let [_steady, mixed, sprinkled, two, three, four, soon, later, late] =
                dice.share(ALL, [8, 1, 2, 2, 1, 1, 2, 1, 1]);
            let phased = [(soon, 1), (later, 3), (late, length.max(2).ilog2() - 1)];
            Pattern { feeds, rhythm: Rhythm { mixed, sprinkled, loops: [two, three, four], phased } }
        };
        Stimulus {
            patterns: faithful.iter().map(pattern).collect(),
            choices: chosen.iter().map(|(followed, _)| followed.len()).collect(),
            followed: Fleet::codes(chosen.iter().flat_map(|it| &it.0).flat_map(|word| word.iter())),
            cycle: 0,
        }
    }

    /// Turns the tape's row into this cycle's, for each group.
    pub fn draw(
        &mut self,
        inputs: &[Input],
        fleet: &Fleet,
        dice: &mut Dice,
        tape: &[Bits],
    ) -> Vec<Vec<Bits>> {
        let (followed, mut rows) = (fleet.get(&self.followed), vec![tape.to_vec(); fleet.groups]);
        for (group, (Pattern { feeds, rhythm }, row)) in self.patterns.iter_mut().zip(&mut rows).enumerate() {
            let ([a, b, c, d], mut wire) = (rhythm.templates(self.cycle, dice), 0);
            let now = |[first, second, third, fourth]: [Bits; TEMPLATES]| {
                first & a | second & b | third & c | fourth & d
            };
            for ((input, Feed { sources, noise }), &choices) in inputs.iter().zip(&*feeds).zip(&self.choices)
            {
                let (sources, row) = (sources.each_ref(), &mut row[input.bits.clone()]);
                let (tape, uniform) = (now(sources.map(|it| it.tape)), now(sources.map(|it| it.uniform)));
                let fixed = sources.map(|it| &it.fixed[..row.len()]);
                for (place, bit) in row.iter_mut().enumerate() {
                    *bit = *bit & tape | dice.half() & uniform | now(fixed.map(|it| it[place]));
                }
                for at in 0..choices {
                    let follows = now(sources.map(|it| it.follows[at]));
                    (wire..)
                        .zip(&mut *row)
                        .for_each(|(wire, bit)| *bit |= followed.at(wire, group) & follows);
                    wire += row.len();
                }
                for (bit, [often, seldom, hardly]) in row.iter_mut().zip(noise) {
                    *bit ^= dice.rare(2) & (*often | dice.rare(2) & (*seldom | dice.rare(2) & *hardly));
                }
            }
        }
        self.cycle += 1;
        rows
    }
}

impl Rhythm {
    /// The replicas that use each template in this cycle.
    fn templates(&mut self, cycle: usize, dice: &mut Dice) -> [Bits; TEMPLATES] {
        let (random, high, low) = (self.mixed | self.sprinkled & dice.rare(3), dice.half(), dice.half());
        let mut chosen = [NONE, random & !high & low, random & high & !low, random & high & low];
        for (period, replicas) in (2..).zip(self.loops) {
            chosen[cycle % period] |= replicas;
        }
        for (replicas, power) in &mut self.phased {
            chosen[1] |= *replicas;
            *replicas &= !dice.rare(*power);
        }
        chosen[0] = !(chosen[1] | chosen[2] | chosen[3]);
        chosen
    }
}

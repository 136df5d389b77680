//! Something to make smaller, both in simulation and in a solver.

use std::ops::RangeInclusive;
use std::rc::Rc;

use cairn_sdk::model::blast::{Circuit, Lit, Unrolling, Word};
use cairn_sdk::model::{BinaryOp, Bv, Model, NodeId, cone};
use cairn_search::gap::{Goal, Leg, Move, within};
use cairn_search::sim::Sim;

#[derive(Clone)]
enum Term {
    Node(NodeId),
    /// A term that is 1 until all these nodes have these values.
    Unmet(Vec<(NodeId, RangeInclusive<u64>)>),
    /// How far a counter has yet to go.
    Distance(Move),
}

/// Terms that compare as one number, the most significant first.
#[derive(Clone)]
pub struct Aim {
    model: &'static Model,
    terms: Rc<[Term]>,
}

/// The value of each term.
pub type Height = Vec<Bv>;

impl Aim {
    pub fn goal(model: &'static Model, goal: NodeId) -> Aim {
        Aim { model, terms: Rc::new([Term::Unmet(vec![(goal, 1..=1)])]) }
    }

    pub fn measure(model: &'static Model, nodes: &[NodeId]) -> Aim {
        Aim { model, terms: nodes.iter().copied().map(Term::Node).collect() }
    }

    /// The aim of crossing a leg. What the leg keeps comes first, or the climb takes an easy way that leads nowhere.
    pub fn across(model: &'static Model, leg: &Leg) -> Aim {
        let distances = leg.moves.iter().copied().map(Term::Distance);
        Aim { model, terms: [Term::Unmet(leg.keep.clone())].into_iter().chain(distances).collect() }
    }

    /// The registers that this aim is meant to move.
    pub fn registers(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.terms.iter().flat_map(|term| match term {
            Term::Node(node) => cone::combinational(self.model, [*node]),
            Term::Unmet(_) => Vec::new(),
            Term::Distance(step) => vec![step.register],
        })
    }

    /// The aim's value in the cycle that the simulator last computed.
    pub fn height(&self, sim: &Sim) -> Height {
        let value = |node| sim.bv(node).to_u64().expect("a word");
        let term = |term: &Term| match *term {
            Term::Node(node) => sim.bv(node),
            Term::Unmet(ref facts) => {
                facts.iter().any(|(node, wanted)| !wanted.contains(&value(*node))).into()
            }
            Term::Distance(Move { register, to, rising, .. }) => {
                let way = to.wrapping_sub(value(register));
                Bv::new(self.model.width(register), if rising { way } else { way.wrapping_neg() })
            }
        };
        self.terms.iter().map(term).collect()
    }

    /// The goal that the aim's value is below `height`.
    pub fn below(&self, height: &Height) -> Goal {
        let aim = self.clone();
        let limit: Vec<Lit> = height.iter().rev().flat_map(Bv::bits).map(Lit::from).collect();
        Rc::new(move |unrolling, cycle| {
            let bits: Vec<Word> =
                aim.terms.iter().rev().map(|term| aim.word(term, unrolling, cycle)).collect();
            unrolling.circuit.less(&bits.concat(), &limit)
        })
    }

    fn word(&self, term: &Term, unrolling: &mut Unrolling, cycle: usize) -> Word {
        let constant = |node, value| Circuit::constant(&Bv::new(self.model.width(node), value));
        match *term {
            Term::Node(node) => unrolling.word(cycle, node),
            Term::Unmet(ref facts) => {
                let met = facts.iter().fold(Lit::TRUE, |met, (node, wanted)| {
                    let word = unrolling.word(cycle, *node);
                    let here = within(&mut unrolling.circuit, &word, wanted);
                    unrolling.circuit.and(met, here)
                });
                Word::from([!met])
            }
            Term::Distance(Move { register, to, rising, .. }) => {
                let (now, to) = (unrolling.word(cycle, register), constant(register, to));
                let (high, low) = if rising { (to, now) } else { (now, to) };
                unrolling.circuit.binary(BinaryOp::Sub, &high, &low)
            }
        }
    }
}

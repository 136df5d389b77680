//! The clocks of a property's parts, and the cycles in which its monitor acts.
//!
//! A monitor with one clock acts only when that ticks. One with several, or with an abort that acts between ticks,
//! acts in every cycle, and each condition waits for its own clock (IEEE 1800, F.5.1).

use std::collections::BTreeSet;

use cairn_model::{Model, NodeId};

use super::tree::{Binary, Tree, Unary};
use super::{Result, Setting, Spec, malformed};

pub struct Timing {
    /// For each clock, the bit that its conditions wait for. All are 1 if the monitor itself waits.
    pub waits: Vec<NodeId>,
    /// Two bits: the monitor acts at the end of this cycle unless it is disabled, and an attempt starts if it does.
    pub tick: NodeId,
    pub enable: NodeId,
    /// Three bits: the attempts advance, they stay as they are, and one starts.
    pub acts: NodeId,
    pub rests: NodeId,
    pub guard: NodeId,
}

impl Timing {
    pub fn new(model: &mut Model, spec: &Spec, setting: &Setting) -> Result<Timing> {
        let (ticks, always) = (&setting.ticks, model.boolean(true));
        let leading = ticks[spec.leading_clock()];
        if spec.first_clocks(&spec.body).iter().any(|&clock| ticks[clock] != leading) {
            return malformed("it starts on several clocks at once; put one condition with one clock first");
        }
        let waits_itself = ticks.iter().all(|&tick| tick == leading) && !spec.body.has_asynchronous_abort();
        let (waits, tick, enable) = match waits_itself {
            true => (vec![always; ticks.len()], leading, setting.enable),
            false => (ticks.clone(), always, model.and(leading, setting.enable)),
        };
        let disable = spec.disable.map_or(model.boolean(false), |leaf| setting.leaves[leaf]);
        let (acts, stirs) = (model.and_not(tick, disable), model.or(tick, disable));
        Ok(Timing { waits, tick, enable, acts, rests: model.not(stirs), guard: model.and(acts, enable) })
    }
}

impl Spec<'_> {
    /// The index of the clock at whose ticks the attempts start.
    pub fn leading_clock(&self) -> usize {
        self.first_clock(&self.body)
    }

    pub(super) fn first_clock(&self, tree: &Tree) -> usize {
        self.first_clocks(tree).first().copied().unwrap_or_default()
    }

    /// The semantic leading clocks (IEEE 1800, 16.16.1).
    pub(super) fn first_clocks(&self, tree: &Tree) -> BTreeSet<usize> {
        use Binary::*;
        match tree {
            Tree::True => BTreeSet::new(),
            Tree::Tick(clock)
            | Tree::Unary(Unary::Always(_, clock) | Unary::Eventually(_, clock), _)
            | Tree::Binary(Until { clock, .. }, ..) => [*clock].into(),
            Tree::Condition(leaf) | Tree::If(leaf, ..) => [self.clock_of(*leaf)].into(),
            Tree::Unary(Unary::Abort { leaf, is_synchronous: true, .. }, _) => [self.clock_of(*leaf)].into(),
            Tree::Unary(_, first) | Tree::Binary(Delay(_) | Suffix { .. } | FollowedBy { .. }, first, _) => {
                self.first_clocks(first)
            }
            Tree::Binary(_, a, b) => &self.first_clocks(a) | &self.first_clocks(b),
        }
    }

    /// The clock on which a sequence ends.
    pub(super) fn last_clock(&self, tree: &Tree) -> usize {
        match tree {
            Tree::Unary(_, last) | Tree::Binary(_, _, last) => self.last_clock(last),
            _ => self.first_clock(tree),
        }
    }

    /// Whether every clock of a sequence passes a test.
    pub(super) fn all_clocks(&self, tree: &Tree, test: &dyn Fn(usize) -> bool) -> bool {
        match tree {
            Tree::Unary(_, inner) => self.all_clocks(inner, test),
            Tree::Binary(_, a, b) => self.all_clocks(a, test) && self.all_clocks(b, test),
            _ => test(self.first_clock(tree)),
        }
    }

    pub(super) fn clock_of(&self, leaf: usize) -> usize {
        self.leaves[leaf].clock.expect("a condition of a sequence has a clock")
    }
}

//! Makes a lemma as strong as it can be, by dropping facts from its cube. Where that fails, it may first block the
//! state that is in the way (Hassan, Bradley and Somenzi, FMCAD 2013), and the more so the harder an obligation is.

use cairn_model::Model;

use super::Ic3;
use super::frames::Lemma;
use crate::system::{Cube, Fact, System};

/// The widest register that is taken to hold a mode, and not a number.
const NARROW: u32 = 4;
/// The ranks of features. Where there are terms, a lemma would rather use those than the bits of a number.
const DATA: u8 = 0;
const COMPUTED_DATA: u8 = 1;
const CONDITION: u8 = 2;
const CONTROL: u8 = 3;
/// A fact stays if it takes more conflicts than this to see that it can go.
const CONFLICTS: u64 = 2000;
/// With so many tries of its successors, the states in the way of an obligation are blocked, and then those before them.
const HARD: f32 = 10.0;
const VERY_HARD: f32 = 40.0;

/// How much is done about states that keep a fact from being dropped.
#[derive(Clone, Copy, Default)]
struct Effort {
    /// How many in a row are blocked, and with how many queries for their predecessors each.
    states: usize,
    queries: usize,
}

pub fn ranks(model: &Model, system: &System) -> Vec<u8> {
    let has_terms = system.features.iter().any(|it| !it.is_stored);
    let ranks = system.features.iter().map(|it| match (it.is_stored, model.width(it.node)) {
        (true, width) if width <= NARROW || !has_terms => CONTROL,
        (true, _) => DATA,
        (false, 1) => CONDITION,
        (false, _) => COMPUTED_DATA,
    });
    ranks.collect()
}

impl Ic3<'_> {
    /// Makes a lemma of a cube that has just been shown not to be entered in a frame. Gives the last frame that it holds in.
    pub(super) async fn learn(&mut self, frame: usize, cube: Cube, tries: f32) -> usize {
        let effort = match tries {
            ..HARD => Effort::default(),
            ..VERY_HARD => Effort { states: 2 + ((tries - HARD) / HARD) as usize, queries: 1 },
            _ => Effort { states: 5, queries: 5 + ((tries - VERY_HARD) as usize).isqrt() },
        };
        self.learn_with(frame, cube, effort).await
    }

    async fn learn_with(&mut self, mut frame: usize, cube: Cube, effort: Effort) -> usize {
        let cube = self.core(frame, &cube).await;
        let mut cube = self.shrink(frame, cube, effort).await;
        while frame < self.frames.last()
            && self.can_enter(frame + 1, &cube, true, CONFLICTS).await == Some(false)
        {
            frame += 1;
            cube = self.core(frame, &cube).await;
        }
        cube.iter().for_each(|fact| self.activity[fact.variable()] += self.bump);
        self.bump /= 0.99;
        if self.bump > 1e30 {
            self.activity.iter_mut().for_each(|it| *it = if *it > 1.0 { *it / 1e30 } else { 0.0 });
            self.bump /= 1e30;
        }
        self.frames.add(frame, cube);
        frame
    }

    /// Those first that a lemma can best do without.
    pub(super) fn sort_by_worth(&self, facts: &mut [Fact]) {
        facts.sort_by_key(|it| (self.ranks[it.variable()], self.activity[it.variable()].to_bits()));
        self.pace.charge(4 * facts.len());
    }

    /// The facts that the last refutation needs, with enough of the others to keep out initial and sampled states.
    pub(super) async fn core(&mut self, frame: usize, cube: &[Fact]) -> Cube {
        let solver = &self.frames.all[frame - 1].solver;
        let (mut core, mut others): (Cube, Cube) =
            cube.iter().partition(|&&it| solver.needs(self.system.next(it)));
        self.sort_by_worth(&mut others);
        others.reverse();
        if !core.iter().any(|&fact| self.system.excludes_start(fact)) {
            match others.iter().find(|&&fact| self.system.excludes_start(fact)) {
                Some(&fact) => core.push(fact),
                None if self.has_initial_state(&core).await => return cube.to_vec(),
                None => {}
            }
        }
        self.samples.exclude(&mut core, &others, self.pace);
        core.sort_unstable();
        core.dedup();
        core
    }

    async fn shrink(&mut self, frame: usize, mut cube: Cube, effort: Effort) -> Cube {
        // A cube with a sampled state lies on the way to a true failure, and must be blocked all the same.
        let heeds_samples = !self.samples.meets(&cube, self.pace);
        let mut order = cube.clone();
        self.sort_by_worth(&mut order);
        // What has held in the frame before is likely to hold in this one.
        if let Some(parent) = self.frames.parent(frame - 1, &Lemma::new(cube.clone())) {
            order.sort_by_key(|fact| parent.contains(fact));
        }
        for group in self.groups(&order) {
            let rest = Vec::from_iter(cube.iter().copied().filter(|fact| !group.contains(fact)));
            if rest.len() + 1 < cube.len()
                && let Some(smaller) = self.descend(frame, rest, &[], heeds_samples, Effort::default()).await
            {
                cube = smaller;
            }
        }
        let mut kept = Vec::new();
        for fact in order {
            if cube.len() > 1 && cube.contains(&fact) {
                let rest = cube.iter().copied().filter(|&it| it != fact).collect();
                match self.descend(frame, rest, &kept, heeds_samples, effort).await {
                    Some(smaller) => {
                        cube = smaller;
                        kept.retain(|fact| cube.binary_search(fact).is_ok());
                    }
                    None => kept.push(fact),
                }
            }
        }
        cube
    }

    /// The sets of facts to try to drop at once: the bits of all numbers, of the stored ones, and of each.
    fn groups(&self, facts: &[Fact]) -> Vec<Cube> {
        let up_to =
            |rank| Vec::from_iter(facts.iter().copied().filter(|it| self.ranks[it.variable()] <= rank));
        let (mut data, node) =
            (up_to(COMPUTED_DATA), |fact: &Fact| self.system.features[fact.variable()].node);
        data.sort_unstable();
        let mut groups = vec![up_to(COMPUTED_DATA), up_to(DATA)];
        groups.extend(data.chunk_by(|a, b| node(a) == node(b)).map(<[Fact]>::to_vec));
        groups.dedup();
        groups
    }

    /// The largest part of a cube that is not entered in a frame, if there is one with all of `kept`.
    async fn descend(
        &mut self,
        frame: usize,
        mut cube: Cube,
        kept: &[Fact],
        heeds_samples: bool,
        effort: Effort,
    ) -> Option<Cube> {
        let mut blocked = 0;
        loop {
            if heeds_samples && self.samples.meets(&cube, self.pace) || self.has_initial_state(&cube).await {
                return None;
            } else if !self.can_enter(frame, &cube, true, CONFLICTS).await? {
                return Some(self.core(frame, &cube).await);
            }
            let solver = &self.frames.all[frame - 1].solver;
            let (shared, lost): (Cube, Cube) =
                cube.iter().partition(|&&it| solver.value(self.system.now(it)) != Some(false));
            if blocked < effort.states && frame > 1 {
                let (state, mut queries) = (self.predecessor(frame, &cube), effort.queries);
                if Box::pin(self.block(frame - 1, state, &mut queries)).await {
                    blocked += 1;
                    continue;
                }
            }
            if lost.iter().any(|fact| kept.contains(fact)) {
                return None;
            }
            (cube, blocked) = (shared, 0);
        }
    }

    /// Tries to show that no run enters a cube in a frame, going back through at most so many predecessors.
    async fn block(&mut self, frame: usize, cube: Cube, queries: &mut usize) -> bool {
        let (cube, _) = self.hide(cube);
        if frame == 0
            || *queries == 0
            || self.samples.meets(&cube, self.pace)
            || self.has_initial_state(&cube).await
        {
            return false;
        }
        *queries -= 1;
        loop {
            match self.can_enter(frame, &cube, true, CONFLICTS).await {
                Some(false) => break,
                Some(true) if *queries > 0 => {
                    let before = self.predecessor(frame, &cube);
                    if !Box::pin(self.block(frame - 1, before, queries)).await {
                        return false;
                    }
                }
                _ => return false,
            }
        }
        self.learn_with(frame, cube, Effort::default()).await;
        true
    }
}

//! IC3 (Bradley, VMCAI 2011; Eén, Mishchenko and Brayton, FMCAD 2011), whose lemmas may speak of terms as well as of
//! bits. No lemma is widened to take in a sampled state, however late in its run.

mod frames;
mod generalise;
mod hiding;
mod lift;

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cairn_model::{Model, NodeId};
use frames::{Frames, Lemma};
use lift::Lift;

use crate::Pace;
use crate::sample::Table;
use crate::sat::Lit;
use crate::system::{Cube, Fact, System};

/// An obligation that has been taken up so often is dropped. It comes back if it still matters.
const MOST_TRIES: f32 = 20.0;
/// Obligations are taken up again in each new frame, until there are so many.
const MOST_OBLIGATIONS: usize = 100_000;
/// A plugin has 1 GiB in all.
const MOST_BYTES: u64 = 600 << 20;
/// What remains of an obligation's tries when it moves on by a frame.
const FADING: f32 = 0.6;

pub enum Finding {
    /// Lemmas that are inductive together with the known invariants, and keep runs from the goal.
    Proof(Vec<Cube>),
    /// A cube for each cycle of what looks like a run to the goal. It may be none if a memory is left out.
    Path(Vec<Cube>),
    /// The frames would take too much memory.
    TooLarge,
}

/// States that lead to the goal, and must be shown not to occur in some frame.
struct Obligation {
    states: Lemma,
    /// The facts about hidden registers.
    left_out: Cube,
    successor: Option<usize>,
    distance: usize,
    tries: f32,
}

pub struct Ic3<'s> {
    system: &'s System,
    pace: &'s Pace,
    samples: &'s Table,
    frames: Frames<'s>,
    lift: Lift<'s>,
    /// For each feature, how much a lemma would rather keep it than others, and how much lemmas have of late.
    ranks: Vec<u8>,
    activity: Vec<f32>,
    bump: f32,
    /// In the order in which they are best shown.
    hidden: Vec<NodeId>,
    obligations: Vec<Obligation>,
    /// The earliest frame first, and there the furthest from the goal.
    queue: BinaryHeap<(Reverse<usize>, usize, usize)>,
}

impl<'s> Ic3<'s> {
    /// The lemmas speak of the `hidden` registers only through terms.
    pub fn new(
        model: &Model,
        system: &'s System,
        samples: &'s Table,
        invariants: &[Cube],
        hidden: &[NodeId],
        pace: &'s Pace,
    ) -> Ic3<'s> {
        Ic3 {
            system,
            pace,
            samples,
            frames: Frames::new(system, invariants, pace),
            lift: Lift::new(system, model, pace),
            ranks: generalise::ranks(model, system),
            hidden: hidden.to_vec(),
            activity: system
                .features
                .iter()
                .zip(1u32..)
                .map(|(it, place)| f32::from(!it.is_stored) / place as f32)
                .collect(),
            bump: 1.0,
            obligations: Vec::new(),
            queue: BinaryHeap::new(),
        }
    }

    /// `depth` gets the number of cycles in which no run reaches the goal.
    pub async fn run(&mut self, depth: &Cell<u32>) -> Finding {
        loop {
            let last = self.frames.last();
            while self.queue.peek().is_some_and(|it| it.0.0 <= last) {
                let (Reverse(frame), _, number) = self.queue.pop().expect("it has one");
                if self.is_too_coarse(number) && self.refine(number) {
                    break;
                } else if let Some(path) = self.take_up(frame, number).await
                    && !self.refine(number)
                {
                    return Finding::Path(path);
                }
            }
            if self.frames.bytes() > MOST_BYTES {
                return Finding::TooLarge;
            } else if self.obligations.len() > MOST_OBLIGATIONS {
                (self.obligations, self.queue) = Default::default();
            }
            if self.frames.all[last].solver.decide(&[self.system.goal], None).await {
                let cube = self.lift.cube(&self.frames.all[last].solver, &[self.system.goal]);
                self.oblige(last, cube, None);
                continue;
            }
            depth.set(depth.get().max(last as u32 + 1));
            self.frames.extend();
            if let Some(frame) = self.propagate().await {
                return Finding::Proof(self.frames.lemmas(frame).cloned().collect());
            }
        }
    }

    fn oblige(&mut self, frame: usize, cube: Cube, successor: Option<usize>) {
        let distance = successor.map_or(0, |it| self.obligations[it].distance + 1);
        let (shown, left_out) = self.hide(cube);
        self.obligations.push(Obligation {
            states: Lemma::new(shown),
            left_out,
            successor,
            distance,
            tries: 0.0,
        });
        self.enqueue(frame, self.obligations.len() - 1);
    }

    fn enqueue(&mut self, frame: usize, number: usize) {
        self.queue.push((Reverse(frame), self.obligations[number].distance, number));
    }

    fn chain(&self, number: usize) -> impl Iterator<Item = &Obligation> {
        std::iter::successors(Some(&self.obligations[number]), |it| Some(&self.obligations[it.successor?]))
    }

    /// Blocks an obligation or finds it a predecessor. Gives the path if it has an initial state.
    async fn take_up(&mut self, frame: usize, number: usize) -> Option<Vec<Cube>> {
        let cube = self.obligations[number].states.cube.clone();
        if frame == 0 || self.has_initial_state(&cube).await {
            return Some(self.chain(number).map(|it| it.states.cube.clone()).collect());
        }
        let blocked = match self.frames.covering(frame, &self.obligations[number].states) {
            Some(later) => later,
            None if self.obligations[number].tries > MOST_TRIES => return None,
            None => {
                self.obligations[number].tries += 1.0;
                if !self.can_enter(frame, &cube, true, u64::MAX).await.expect("it has no limit") {
                    let tries = self.chain(number).skip(1).take(2).map(|it| it.tries).fold(0.0, f32::max);
                    self.learn(frame, cube, tries).await
                } else {
                    let before = self.predecessor(frame, &cube);
                    self.oblige(frame - 1, before, Some(number));
                    frame - 1
                }
            }
        };
        self.obligations[number].tries *= (frame..=blocked).fold(1.0, |all, _| all * FADING);
        self.enqueue(blocked + 1, number);
        None
    }

    /// Whether a state of the frame before leads into the cube. With `is_relative`, it must lie outside the cube.
    async fn can_enter(
        &mut self,
        frame: usize,
        cube: &[Fact],
        is_relative: bool,
        conflicts: u64,
    ) -> Option<bool> {
        let mut facts = cube.to_vec();
        self.sort_by_worth(&mut facts);
        let assumptions = self.system.entering(facts.into_iter().rev());
        let outside = is_relative.then(|| self.system.outside(cube));
        self.frames.all[frame - 1].solver.solve(&assumptions, outside.as_deref(), conflicts).await
    }

    /// The states that lead into the cube, after [`Ic3::can_enter`] has found one.
    fn predecessor(&mut self, frame: usize, cube: &[Fact]) -> Cube {
        let ends: Vec<Lit> = cube.iter().map(|&fact| self.system.next(fact)).collect();
        self.lift.cube(&self.frames.all[frame - 1].solver, &ends)
    }

    async fn has_initial_state(&mut self, cube: &[Fact]) -> bool {
        if cube.iter().any(|&fact| self.system.excludes_start(fact)) {
            return false;
        }
        let inside = Vec::from_iter(cube.iter().map(|&fact| self.system.now(fact)));
        self.system.is_plain(cube) || self.frames.all[0].solver.decide(&inside, None).await
    }

    /// Moves each lemma on that holds in the next frame. Gives a frame that is left with none of its own.
    async fn propagate(&mut self) -> Option<usize> {
        let last = self.frames.last();
        for frame in self.frames.changed.clamp(1, last)..last {
            self.frames.refresh(frame);
            let mut lemmas = self.frames.all[frame].lemmas.clone();
            lemmas.sort_by_key(|lemma| lemma.cube.len());
            for lemma in lemmas {
                if self.frames.covering(frame + 1, &lemma).is_none()
                    && self.can_enter(frame + 1, &lemma.cube, false, u64::MAX).await == Some(false)
                {
                    let core = self.core(frame + 1, &lemma.cube).await;
                    self.frames.add(frame + 1, core);
                }
            }
            if self.frames.all[frame].lemmas.is_empty() {
                return Some(frame);
            }
        }
        self.frames.changed = last;
        None
    }
}

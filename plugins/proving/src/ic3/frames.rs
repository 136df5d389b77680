//! The lemmas by frame. One in frame n says that no run enters its cube in cycles 0 to n.

use crate::Pace;
use crate::sat::Solver;
use crate::system::{Cube, Fact, System};

/// A frame's solver is made anew once it has so many lemmas that stronger ones have replaced, and more than others.
const STALE: usize = 300;

#[derive(Clone)]
pub struct Lemma {
    pub cube: Cube,
    /// A bit for each fact, by which most tests for a subset fail at once.
    digest: u64,
}

impl Lemma {
    pub fn new(cube: Cube) -> Lemma {
        Lemma { digest: cube.iter().fold(0, |all, fact| all | 1 << (fact.0 % 61)), cube }
    }

    #[inline]
    fn implies(&self, other: &Lemma) -> bool {
        let mut facts = other.cube.iter();
        self.digest & !other.digest == 0
            && self.cube.iter().all(|own| facts.find(|&it| it >= own) == Some(own))
    }
}

pub struct Frame {
    /// Those that are not known to hold in the next frame.
    pub lemmas: Vec<Lemma>,
    /// It has the lemmas of this frame and of all later ones. That of frame 0 has the initial states.
    pub solver: Solver,
    added: usize,
}

pub struct Frames<'s> {
    system: &'s System,
    pace: &'s Pace,
    /// The solver with no lemma but the known invariants.
    blank: Solver,
    pub all: Vec<Frame>,
    /// The first frame that has gained a lemma since the last look.
    pub changed: usize,
}

impl<'s> Frames<'s> {
    pub fn new(system: &'s System, invariants: &[Cube], pace: &'s Pace) -> Frames<'s> {
        let mut blank = system.solver(0, pace);
        invariants.iter().for_each(|cube| blank.require(&system.outside(cube)));
        let mut frames = Frames { system, pace, blank, all: Vec::new(), changed: 1 };
        frames.extend();
        system.start(&mut frames.all[0].solver);
        frames
    }

    pub fn last(&self) -> usize {
        self.all.len() - 1
    }

    pub fn bytes(&self) -> u64 {
        self.all.iter().map(|frame| frame.solver.bytes()).sum()
    }

    pub fn extend(&mut self) {
        self.all.push(Frame { lemmas: Vec::new(), solver: self.blank.copy(), added: 0 });
    }

    /// The last frame, from this one on, in which a single lemma covers the cube.
    pub fn covering(&self, frame: usize, cube: &Lemma) -> Option<usize> {
        self.pace.charge(self.all[frame..].iter().map(|it| it.lemmas.len()).sum::<usize>() / 4);
        (frame..self.all.len()).rfind(|&it| self.all[it].lemmas.iter().any(|lemma| lemma.implies(cube)))
    }

    /// A lemma of just this frame that covers the cube.
    pub fn parent(&self, frame: usize, cube: &Lemma) -> Option<&[Fact]> {
        self.all[frame].lemmas.iter().find(|lemma| lemma.implies(cube)).map(|lemma| &lemma.cube[..])
    }

    pub fn add(&mut self, frame: usize, cube: Cube) {
        let (lemma, mut first) = (Lemma::new(cube), 1);
        if self.covering(frame, &lemma).is_some() {
            return;
        }
        for (number, earlier) in self.all[..=frame].iter_mut().enumerate() {
            self.pace.charge(earlier.lemmas.len() / 4);
            for weaker in earlier.lemmas.extract_if(.., |it| lemma.implies(it)) {
                first = if weaker.cube.len() == lemma.cube.len() { number + 1 } else { first };
            }
        }
        let clause = self.system.outside(&lemma.cube);
        for earlier in &mut self.all[first..=frame] {
            earlier.solver.require(&clause);
            earlier.added += 1;
        }
        self.pace.charge((frame + 1 - first) * (clause.len() + 10));
        self.changed = self.changed.min(first);
        self.all[frame].lemmas.push(lemma);
    }

    /// The lemmas that hold in a frame.
    pub fn lemmas(&self, frame: usize) -> impl Iterator<Item = &Cube> {
        self.all[frame..].iter().flat_map(|it| &it.lemmas).map(|lemma| &lemma.cube)
    }

    pub fn refresh(&mut self, frame: usize) {
        let live = self.lemmas(frame).count();
        if self.all[frame].added > live + live.max(STALE) {
            let mut solver = self.blank.copy();
            self.lemmas(frame).for_each(|cube| solver.require(&self.system.outside(cube)));
            (self.all[frame].solver, self.all[frame].added) = (solver, live);
        }
    }
}

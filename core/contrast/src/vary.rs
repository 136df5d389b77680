//! Makes a run that is like another, in one of the ways in which runs differ.

use std::ops::Range;

use cairn_replicas::BUNDLE;
use fastrand::Rng;

use crate::stimulus::Stimulus;

pub struct Varier {
    pub rng: Rng,
    /// The places in a row of each input that may be changed.
    pub inputs: Vec<Range<usize>>,
    /// The first cycles, which hold the reset, and are neither cut nor repeated.
    pub opening: usize,
    /// The length of each run that is made.
    pub cycles: usize,
}

impl Varier {
    /// A run with a few changes. `failing` ends where it fails.
    pub fn near(&mut self, failing: &Stimulus) -> Stimulus {
        let mut run = failing.clone();
        for _ in 0..self.length(4) {
            let window = self.window(run.cycles());
            match self.rng.u8(0..10) {
                _ if window.is_empty() => {}
                0 => self.scramble_words(&mut run),
                1 | 2 => self.scramble_one(&mut run, window),
                3 => {
                    let whole = 0..run.cycles();
                    self.scramble_one(&mut run, whole);
                }
                4 => self.scramble_all(&mut run, window),
                5 if window.len() < run.cycles() => run.splice(window, 0..0),
                6 | 7 => run.splice(window.start..window.start, window),
                _ => self.insert_noise(&mut run, window),
            }
        }
        self.complete(run)
    }

    /// A run that follows another for a while, or not at all, and then goes its own way.
    pub fn far(&mut self, failing: &Stimulus) -> Stimulus {
        let (mut run, cycles) = (failing.clone(), failing.cycles());
        let kept = if self.rng.bool() { self.opening } else { self.window(cycles).start };
        run.repeat_to(self.cycles, cycles.saturating_sub(self.opening).max(1));
        self.scramble_all(&mut run, kept.min(self.cycles)..self.cycles);
        run
    }

    /// Goes on after the end, in case a change only puts the failure off.
    fn complete(&mut self, mut run: Stimulus) -> Stimulus {
        let end = run.cycles().min(self.cycles);
        let period = self.length(end.saturating_sub(self.opening).max(1));
        run.repeat_to(self.cycles, period);
        if self.rng.bool() {
            self.scramble_all(&mut run, end..self.cycles);
        }
        run
    }

    /// A number from 1 to `most`, as likely to have any number of digits as any other.
    fn length(&mut self, most: usize) -> usize {
        let digits = self.rng.u32(0..=most.ilog2());
        (self.rng.u32(1 << digits..2 << digits) as usize).min(most)
    }

    /// Some cycles after the opening. They are often few, and often near the end.
    fn window(&mut self, cycles: usize) -> Range<usize> {
        let Some(room) = cycles.checked_sub(self.opening).filter(|&room| room > 0) else { return 0..0 };
        let left = if self.rng.bool() { self.length(room) } else { self.rng.u32(1..=room as u32) as usize };
        let longest = self.length(left);
        cycles - left..cycles - left + self.length(longest)
    }

    fn insert_noise(&mut self, run: &mut Stimulus, window: Range<usize>) {
        let at = if self.rng.bool() { self.opening } else { window.start };
        let room = self.length(self.cycles.saturating_sub(run.cycles()).max(1));
        let cycles = room.min(run.cycles() - at);
        run.splice(at..at, at..at + cycles);
        self.scramble_all(run, at..at + cycles);
    }

    /// Gives other values to the inputs that are likely to be data.
    fn scramble_words(&mut self, run: &mut Stimulus) {
        for input in self.inputs.clone().iter().filter(|places| places.len() >= BUNDLE) {
            if self.rng.bool() {
                (0..run.cycles()).for_each(|cycle| run.write(cycle, input, |_, _| self.rng.u64(..)));
            }
        }
    }

    fn scramble_all(&mut self, run: &mut Stimulus, window: Range<usize>) {
        for input in self.inputs.clone() {
            if self.rng.u8(0..8) != 0 {
                self.scramble(run, &input, window.clone());
            }
        }
    }

    fn scramble_one(&mut self, run: &mut Stimulus, window: Range<usize>) {
        if !self.inputs.is_empty() {
            let input = self.inputs[self.rng.u32(0..self.inputs.len() as u32) as usize].clone();
            self.scramble(run, &input, window);
        }
    }

    /// Drives an input in a style that is chosen at random. A value that it has elsewhere is likely to be legal.
    fn scramble(&mut self, run: &mut Stimulus, input: &Range<usize>, window: Range<usize>) {
        let (rng, cycles) = (&mut self.rng, run.cycles() as u32);
        let (style, holding) = (rng.u8(0..8), rng.u32(0..6).saturating_sub(3));
        let rare = |rng: &mut Rng, power| (0..power).fold(u64::MAX, |bits, _| bits & rng.u64(..));
        for cycle in window {
            let (other, is_held) = (rng.u32(0..cycles) as usize, cycle > 0 && rng.u32(0..1 << holding) != 0);
            run.write(cycle, input, |run, index| match style {
                _ if is_held => run.word(cycle - 1, index),
                0 | 1 => rng.u64(..),
                2 => rare(rng, 2),
                3 => !rare(rng, 2),
                4 => run.word(other, index),
                5 => run.word(other, index) ^ rare(rng, 4),
                6 => run.word(cycle, index) ^ rare(rng, 3),
                _ => run.word(cycle, index) ^ rare(rng, 6),
            });
        }
    }
}

//! The values of all replicas, and the loops over them, which the compiler turns into vector instructions.

use std::array::from_fn;

use crate::Vectors;
use crate::program::{Step, negation};

/// A value that lies across two lines of the cache takes twice as long.
const LINE: usize = 64;

/// What can be done with slots of any width. Each literal is one of a slot.
pub trait Store: Send {
    fn run(&mut self, steps: &[Step]);
    fn set(&mut self, literals: &[u32], values: &[u64]);
    fn get(&self, literals: &[u32]) -> Vec<u64>;
    fn any(&self, literals: &[u32]) -> Vec<u64>;
    fn numbers(&self, literals: &[u32]) -> Vec<u64>;
}

/// Slots with `PARTS` times 32 replicas.
pub struct Slots<const PARTS: usize> {
    parts: Vec<u32>,
    /// The first of `parts` that is in use, which begins a line of the cache.
    first: usize,
    vectors: Vectors,
}

impl<const PARTS: usize> Slots<PARTS> {
    pub fn new(count: usize, vectors: Vectors) -> Slots<PARTS> {
        let parts = vec![0; count * PARTS + LINE / 4];
        Slots { first: parts.as_ptr().addr().wrapping_neg() % LINE / 4, parts, vectors }
    }

    #[inline(always)]
    fn value(&self, literal: u32) -> [u32; PARTS] {
        let slot = &self.parts[self.first..].as_chunks::<PARTS>().0[literal as usize / 2];
        from_fn(|at| slot[at] ^ negation(literal))
    }
}

#[inline(always)]
fn join(parts: &[u32], words: &mut [u64]) {
    for (word, &[low, high]) in words.iter_mut().zip(parts.as_chunks().0) {
        *word = u64::from(high) << 32 | u64::from(low);
    }
}

impl<const PARTS: usize> Store for Slots<PARTS> {
    fn run(&mut self, steps: &[Step]) {
        let slots = self.parts[self.first..].as_chunks_mut::<PARTS>().0;
        self.vectors.apply(
            #[inline(always)]
            move || {
                for &Step { output, condition, choices: [(one, flip_one), (zero, flip_zero)] } in steps {
                    let (condition, one, zero) =
                        (slots[condition as usize], slots[one as usize], slots[zero as usize]);
                    let mut value = [0; PARTS];
                    for at in 0..PARTS {
                        value[at] =
                            condition[at] & (one[at] ^ flip_one) | !condition[at] & (zero[at] ^ flip_zero);
                    }
                    slots[output as usize] = value;
                }
            },
        );
    }

    fn set(&mut self, literals: &[u32], values: &[u64]) {
        let slots = self.parts[self.first..].as_chunks_mut::<PARTS>().0;
        for (&literal, words) in literals.iter().zip(values.chunks_exact(PARTS / 2)) {
            let part = |at: usize| (words[at / 2] >> (32 * (at % 2))) as u32 ^ negation(literal);
            slots[literal as usize / 2] = from_fn(part);
        }
    }

    fn get(&self, literals: &[u32]) -> Vec<u64> {
        let mut values = vec![0; literals.len() * PARTS / 2];
        for (&literal, words) in literals.iter().zip(values.chunks_exact_mut(PARTS / 2)) {
            join(&self.value(literal), words);
        }
        values
    }

    fn any(&self, literals: &[u32]) -> Vec<u64> {
        let any = self.vectors.apply(
            #[inline(always)]
            || {
                let mut any = [0; PARTS];
                for &literal in literals {
                    any.iter_mut().zip(self.value(literal)).for_each(|(any, part)| *any |= part);
                }
                any
            },
        );
        let mut words = vec![0; PARTS / 2];
        join(&any, &mut words);
        words
    }

    fn numbers(&self, literals: &[u32]) -> Vec<u64> {
        let mut all = vec![0; literals.len().div_ceil(64) * 32 * PARTS];
        self.vectors.apply(
            #[inline(always)]
            || {
                for (literals, numbers) in literals.chunks(64).zip(all.chunks_exact_mut(32 * PARTS)) {
                    let mut halves = [[[0; PARTS]; 32]; 2];
                    for (rows, literals) in halves.iter_mut().zip(literals.chunks(32)) {
                        rows.iter_mut().zip(literals).for_each(|(row, &literal)| *row = self.value(literal));
                        transpose(rows);
                    }
                    for (part, numbers) in numbers.chunks_exact_mut(32).enumerate() {
                        for (row, number) in numbers.iter_mut().enumerate() {
                            *number = u64::from(halves[1][row][part]) << 32 | u64::from(halves[0][row][part]);
                        }
                    }
                }
            },
        );
        all
    }
}

/// Transposes the squares of 32 by 32 bits that lie side by side, by swapping ever smaller blocks across the diagonal.
#[inline(always)]
fn transpose<const PARTS: usize>(rows: &mut [[u32; PARTS]; 32]) {
    for size in [16, 8, 4, 2, 1] {
        let low = u32::MAX / ((1 << size) + 1);
        for blocks in rows.chunks_exact_mut(2 * size) {
            let (upper, lower) = blocks.split_at_mut(size);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let (old_upper, old_lower) = (*upper, *lower);
                let differ: [u32; PARTS] = from_fn(|at| (old_upper[at] >> size ^ old_lower[at]) & low);
                *upper = from_fn(|at| old_upper[at] ^ differ[at] << size);
                *lower = from_fn(|at| old_lower[at] ^ differ[at]);
            }
        }
    }
}

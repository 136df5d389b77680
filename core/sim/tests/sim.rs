//! Random circuits against the rules of `sim.wit`, on every set of vector instructions that this processor has.

use cairn_sim::{Circuit, Refusal, Vectors};
use fastrand::Rng;

const WIRES: u32 = 40;

/// A value for each wire, with no slot shared and no gate dropped.
struct Plain(Vec<Vec<u64>>);

impl Plain {
    fn get(&self, literal: u32) -> Vec<u64> {
        self.0[literal as usize / 2].iter().map(|&word| if literal % 2 == 1 { !word } else { word }).collect()
    }

    fn set(&mut self, literal: u32, value: &[u64]) {
        self.0[literal as usize / 2] = value.to_vec();
        self.0[literal as usize / 2] = self.get(literal);
    }

    fn run(&mut self, stage: &[u32]) {
        for &[output, condition, then, otherwise] in stage.as_chunks().0 {
            let [c, t, e] = [condition, then, otherwise].map(|it| self.get(it));
            self.set(output, &Vec::from_iter((0..c.len()).map(|at| c[at] & t[at] | !c[at] & e[at])));
        }
    }
}

/// Most gates write a fresh wire and read recent ones, as in a real circuit. The rest write and read any wire.
fn stages(rng: &mut Rng) -> Vec<Vec<u32>> {
    let mut fresh = 4;
    let mut gate = |rng: &mut Rng| {
        fresh = (fresh + 1).min(WIRES - 1);
        let near = [fresh, fresh - rng.u32(1..4), fresh - rng.u32(1..4), fresh - rng.u32(1..6)];
        let any = [rng.u32(1..WIRES), rng.u32(..WIRES), rng.u32(..WIRES), rng.u32(..WIRES)];
        [0, 1, 2, 3].map(|at| 2 * if rng.u8(..8) == 0 { any[at] } else { near[at] } + rng.u32(..2))
    };
    (0..3).map(|_| (0..rng.usize(..12)).flat_map(|_| gate(rng)).collect()).collect()
}

#[test]
fn every_set_of_vectors_agrees_with_the_plain_reading_of_random_circuits() {
    for (seed, vectors) in (0..1000).flat_map(|seed| Vectors::available().map(move |it| (seed, it))) {
        let (rng, words) = (&mut Rng::with_seed(seed), [2, 8][seed as usize % 2]);
        let stages = stages(rng);
        let visible = Vec::from_iter((2..2 * WIRES).filter(|&literal| literal < 10 || rng.u8(..12) == 0));
        let mut circuit =
            Circuit::new(stages.clone(), &visible, 64 * words as u32, vectors, 1 << 20).unwrap();
        let mut plain = Plain(vec![vec![0; words]; WIRES as usize]);
        for _ in 0..12 {
            let given = Vec::from_iter((0..4).map(|_| *rng.choice(&visible).unwrap()));
            let values = Vec::from_iter((0..4 * words).map(|_| rng.u64(..)));
            given.iter().zip(values.chunks(words)).for_each(|(&literal, value)| plain.set(literal, value));
            circuit.set(given, &values).unwrap();
            let stage = rng.usize(..stages.len());
            plain.run(&stages[stage]);
            circuit.run(stage as u32).unwrap();
            let due = Vec::from_iter(visible.iter().flat_map(|&it| plain.get(it)));
            assert_eq!(circuit.get(visible.clone()).unwrap(), due, "seed {seed}, {vectors:?}");
        }
        let asked = Vec::from_iter((0..rng.usize(..100)).map(|_| *rng.choice(&visible).unwrap()));
        let number = |literals: &[u32], replica: usize| {
            literals.iter().rfold(0, |all, &it| all << 1 | plain.get(it)[replica / 64] >> (replica % 64) & 1)
        };
        let numbers = asked.chunks(64).flat_map(|it| (0..64 * words).map(|replica| number(it, replica)));
        assert_eq!(circuit.numbers(asked.clone()).unwrap(), Vec::from_iter(numbers), "seed {seed}");
        let few = &asked[..asked.len().min(3)];
        let any = (0..words).map(|at| few.iter().fold(0, |any, &it| any | plain.get(it)[at]));
        assert_eq!(circuit.any(few.to_vec()).unwrap(), Vec::from_iter(any), "seed {seed}");
    }
}

#[test]
fn a_call_against_the_rules_is_refused() {
    let new = |stage: &[u32], replicas, bytes| {
        Circuit::new(vec![stage.to_vec()], &[2, 4], replicas, Vectors::widest(), bytes)
    };
    let says =
        |refusal: Option<Refusal>, words| assert!(refusal.unwrap().to_string().contains(words), "{words}");
    says(new(&[4, 2, 2], 128, 999).err(), "fewer than four");
    says(new(&[1, 2, 2, 2], 128, 999).err(), "constant wire");
    says(new(&[4, 2, 2, 2], 256, 999).err(), "neither 128 nor 512");
    says(new(&[4, 2, 2, u32::MAX], 128, usize::MAX).err(), "too large");
    says(new(&[4, 2, 2, 2], 512, 100).err(), "too large");
    let mut circuit = new(&[6, 2, 1, 0, 4, 6, 0, 1], 128, 999).unwrap();
    says(circuit.run(1).err(), "lacks");
    says(circuit.set(vec![2], &[0]).err(), "more or fewer");
    says(circuit.set(vec![1], &[0, 0]).err(), "constant wire");
    for literal in [6, 8, u32::MAX] {
        says(circuit.get(vec![literal]).err(), "not visible");
    }
    says(circuit.numbers(vec![2; 1 << 23]).err(), "too large");
}

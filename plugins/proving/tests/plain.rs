//! The plain solver against CaDiCaL.

#[allow(dead_code)]
#[path = "../../../core/model/tests/model/random.rs"]
mod random;

use cairn_model::blast::Sat;
use cairn_proving::PlainSolver;
use cairn_sat::Cadical;
use random::{Random, seeds};

#[test]
fn it_agrees_on_clauses_that_keep_coming() {
    let mut answers = [0; 2];
    for seed in seeds(300) {
        let (random, mut clauses) = (&mut Random(seed), Vec::<Vec<i32>>::new());
        let (mut plain, mut referee) = (PlainSolver::default(), Cadical::new());
        for round in 1..12 {
            let mut literals = |count: u32| {
                let literal = |_| (1 + random.below(6 * round) as i32) * random.pick(&[1, -1]);
                Vec::from_iter((0..count).map(literal))
            };
            for place in 0..16 {
                clauses.push(literals(if place == 0 { 1 + round % 2 } else { 3 }));
                let clause = [&clauses[clauses.len() - 1][..], &[0]].concat();
                plain.add(&clause);
                referee.add(&clause);
            }
            let assumed = literals(round % 5);
            let answer = std::iter::repeat_with(|| plain.solve(&assumed, 3)).take(10_000).flatten().next();
            assert_eq!(answer, referee.solve(&assumed, u32::MAX), "seed {seed}, round {round}");
            answers[usize::from(answer == Some(true))] += 1;
            if answer == Some(true) {
                let solution = plain.solution();
                let holds = |&it: &i32| solution[it.unsigned_abs() as usize] == (it > 0);
                assert!(
                    assumed.iter().all(holds) && clauses.iter().all(|it| it.iter().any(holds)),
                    "seed {seed}"
                );
            } else {
                let core = plain.core();
                assert!(core.iter().all(|it| assumed.contains(it)), "seed {seed}");
                assert_eq!(referee.solve(&core, u32::MAX), Some(false), "seed {seed}");
            }
        }
    }
    assert!(answers.iter().all(|&it| it > seeds(300).end), "{answers:?}");
}

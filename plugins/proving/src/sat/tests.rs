//! The solver against CaDiCaL, on long sequences of queries about random circuits.

use cairn_model::blast::{Answer, Circuit, Lit as Wire};
use cairn_sat::Cadical;
use fastrand::Rng;

use super::*;
use crate::Paced;
use crate::solution::Solution;

/// Asks both solvers the same, and gives how many queries had a solution and how many had none.
async fn compare(mut random: Rng, pace: Pace) -> [usize; 2] {
    let mut circuit = Circuit::new(0);
    let mut wires = Vec::from_iter((0..random.usize(4..28)).map(|_| circuit.free()));
    for _ in 0..random.usize(10..400) {
        let [a, b, c] = [(); 3].map(|()| wires[random.usize(..wires.len())].is(random.bool()));
        wires.push(match random.u8(..3) {
            0 => circuit.and(a, b),
            1 => circuit.xor(a, b),
            _ => circuit.ite(a, b, c),
        });
    }
    wires.retain(|_| random.u8(..3) == 0);
    wires.push(Wire::TRUE);
    let logic = Rc::new(Logic::new(&circuit, &wires, &pace).await);
    let (mut solver, mut counts) = (Solver::new(logic.clone(), 0, &pace), [0; 2]);
    let (mut referee, mut solution) =
        (cairn_model::blast::Solver::new(Box::new(Cadical::new())), Solution::new(&logic));
    let lits = |wires: &[Wire]| Vec::from_iter(wires.iter().map(|&wire| logic.lit(wire).unwrap()));
    for _ in 0..300 {
        let mut some =
            |count| Vec::from_iter((0..count).map(|_| wires[random.usize(..wires.len())].is(random.bool())));
        let (assumptions, clause, lasting) = (some(10), some(2), some(4));
        let (assumptions, clause) =
            (&assumptions[..random.usize(..=10)], Some(clause).filter(|_| random.bool()));
        if random.u8(..16) == 0 {
            solver.require(&lits(&lasting));
            referee.require_any(&circuit, &lasting);
        }
        let extra = clause.as_ref().map_or(Wire::TRUE, |it| circuit.any(it.iter().copied()));
        let mut is_possible = |wires: &[Wire]| {
            matches!(referee.solve(&circuit, &[wires, &[extra]].concat(), u32::MAX), Answer::Sat(_))
        };
        let is_found = solver.decide(&lits(assumptions), clause.as_deref().map(lits).as_deref()).await;
        assert_eq!(is_found, is_possible(assumptions));
        counts[usize::from(is_found)] += 1;
        if is_found {
            let values = Vec::from_iter(
                wires.iter().map(|&it| it.is(solution.value(&logic, &solver, lits(&[it])[0]))),
            );
            assert!(is_possible(&values) && assumptions.iter().all(|it| values.contains(it)));
            solution.clear();
        } else {
            let core = assumptions.iter().copied().filter(|&it| solver.needs(lits(&[it])[0]));
            assert!(!is_possible(&Vec::from_iter(core)));
        }
    }
    counts
}

#[test]
fn answers_solutions_and_cores_agree_with_cadical() {
    let seeds = if std::env::var_os("CAIRN_LONG").is_some() { 1000 } else { 60 };
    let counts = (0..seeds)
        .map(|seed| Paced::new(|pace| compare(Rng::with_seed(seed), pace)).advance(1 << 60).unwrap());
    let counts = counts.fold([0, 0], |all, own| [all[0] + own[0], all[1] + own[1]]);
    assert!(counts.iter().all(|&count| count > 30 * seeds as usize), "{counts:?}");
}

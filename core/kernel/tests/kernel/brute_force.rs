//! Certificates against the explicit state graphs of small random models.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cairn_kernel::{Certificate, Kernel, Query};
use cairn_model::{Interpreter, Sort, Value};

use crate::every::{bits, combinations};
use crate::random::{Random, seeds};
use crate::{generate, never};

const MOST_STATE_BITS: u32 = 8;

type States = BTreeSet<usize>;

struct Graph {
    states: Vec<Vec<Value>>,
    /// For each state, its legal cycles: where each leads, and whether it has the goal or breaks a helper.
    cycles: Vec<Vec<(usize, bool)>>,
}

impl Graph {
    fn new(query: &Query) -> Graph {
        let model = query.model();
        let registers: Vec<_> = model.states().iter().map(|state| state.node).collect();
        let mut graph = Graph { states: combinations(model, &registers), cycles: Vec::new() };
        let rows = combinations(model, model.inputs());
        for state in &graph.states {
            let cycle = |row: &Vec<Value>| {
                let mut run = Interpreter::at(model, state);
                run.evaluate(&row.iter().map(|value| value.bv().clone()).collect::<Vec<_>>());
                let legal =
                    model.constraints.iter().all(|&node| run.holds(node)) && run.holds(query.holding());
                let goal =
                    run.holds(query.goal()) || query.helpers().iter().any(|&helper| !run.holds(helper));
                run.advance();
                legal.then(|| (graph.number(&run.state()), goal))
            };
            let cycles = rows.iter().filter_map(cycle).collect();
            graph.cycles.push(cycles);
        }
        graph
    }

    fn number(&self, state: &[Value]) -> usize {
        self.states.iter().position(|known| known == state).unwrap()
    }

    fn has_goal(&self, states: &States) -> bool {
        states.iter().flat_map(|&state| &self.cycles[state]).any(|&(_, goal)| goal)
    }

    /// Where that many cycles without the goal lead.
    fn after(&self, states: &States, cycles: u32) -> States {
        (0..cycles).fold(states.clone(), |states, _| {
            let cycles = states.iter().flat_map(|&state| &self.cycles[state]);
            cycles.filter(|(_, goal)| !goal).map(|&(next, _)| next).collect()
        })
    }

    fn reaches_goal(&self, start: &States) -> bool {
        let mut reached = start.clone();
        loop {
            let count = reached.len();
            reached.extend(self.after(&reached, 1));
            if reached.len() == count {
                return self.has_goal(&reached);
            }
        }
    }

    fn bears_out(&self, start: &States, certificate: Certificate) -> bool {
        let missed = |cycles| (0..cycles).all(|cycle| !self.has_goal(&self.after(start, cycle)));
        match certificate {
            Certificate::Exhaustion { cycles } => missed(cycles) && self.after(start, cycles).is_empty(),
            Certificate::Induction { k } => {
                missed(k) && !self.has_goal(&self.after(&(0..self.states.len()).collect(), k))
            }
        }
    }
}

#[test]
fn exactly_the_true_certificates_are_accepted() {
    let mut seen = BTreeMap::new();
    for seed in seeds(900) {
        let random = &mut Random(seed);
        let model = generate::model(random, &[1, 2, 3], &[1], 16);
        if model.states().iter().map(|state| bits(model.sort(state.node))).sum::<u32>() > MOST_STATE_BITS {
            continue;
        }
        let kernel = Kernel::new(model.clone(), vec![0]);
        let flags: Vec<_> = model.nodes().filter(|&node| model.sort(node) == Sort::Bv(1)).collect();
        let query = match random.one_in(2) {
            true => kernel.target(),
            false => kernel.query(|_| (random.pick(&flags), random.pick(&flags))),
        };
        let mut helpers = model.clone();
        let mut literal = |model: &mut cairn_model::Model| {
            let flag = random.pick(&flags);
            if random.one_in(2) { model.not(flag) } else { flag }
        };
        let [a, b, c, d] = [(); 4].map(|()| literal(&mut helpers));
        let (either, both) = (helpers.any([a, b, c]), helpers.and(a, d));
        let forms = [vec![], vec![either], vec![helpers.not(both)], vec![helpers.or(both, b), either]];
        helpers.constraints = forms[seed as usize % forms.len()].clone();
        let query = query.with_helpers(&helpers).unwrap();
        let graph = Graph::new(&query);
        let begin =
            |state: &Vec<Value>| Interpreter::new(&model, &(0..).zip(state.clone()).collect()).state();
        let mut starts = vec![(None, graph.states.iter().map(|state| graph.number(&begin(state))).collect())];
        if let Ok(trace) = kernel.extend(&query, None, generate::trace(random, &model, 2)) {
            let cycles = trace.cycles();
            let place = kernel.place(&Arc::new(trace), cycles);
            let start = States::from([graph.number(place.state())]);
            starts.push((Some(place), start));
        }
        for ((after, start), k) in starts.iter().flat_map(|start| (0..5).map(move |k| (start, k))) {
            let certificates = [Certificate::Induction { k }, Certificate::Exhaustion { cycles: k }];
            for (kind, certificate) in certificates.into_iter().enumerate() {
                let accepted = kernel.check(&query, after.as_ref(), certificate, &never()).is_ok();
                assert!(!(accepted && graph.reaches_goal(start)), "seed {seed}: {certificate:?} is unsound");
                assert_eq!(accepted, graph.bears_out(start, certificate), "seed {seed}: {certificate:?}");
                *seen.entry((kind, after.is_some(), query.helpers().is_empty(), accepted)).or_insert(0) += 1;
            }
        }
    }
    assert!(seen.len() == 16 && seen.values().all(|&count| count >= 10), "{seen:?}");
}

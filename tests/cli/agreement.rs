//! Each backend's verdicts and statuses against exhaustive search, on small random models.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::{Interpreter, Model, NodeId, Value, btor2};
use serde_json::json;

use crate::bench::{Hunt, is_long};
use crate::every::{bits, combinations};
use crate::generate;
use crate::random::Random;
use crate::workshop::Workshop;

const MOST_STATE_BITS: u32 = 8;
const MOST_INPUT_BITS: u32 = 4;
const LIFETIME: usize = 32;

/// What a backend is sure to come to by itself on so small a model.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Power {
    Guesses,
    Failures,
    Proofs,
}

macro_rules! backends {
    ($($test:ident: $backend:literal, $power:ident;)*) => {$(
        #[test]
        fn $test() {
            agrees($backend, Power::$power);
        }
    )*};
}

backends! {
    bounded_search: "bmc", Failures;
    induction: "induction", Failures;
    exploration: "explore", Guesses;
    climbing: "climb", Guesses;
    abc_pdr: "abc", Proofs;
    abc_bmc3: "bmc3", Failures;
    smt_solver: "smt", Failures;
    competition_engine: "command", Failures;
}

/// ABC as an entrant of the competition, which gives no certificate.
const ENGINE: &str = r#"#!/bin/sh
yosys-abc -s -q "read $1; pdr; write_cex -a cex" >log
if grep -q 'Property proved' log; then echo 0; else printf '1\nb0\n'; sed 's/#.*//' cex; echo .; fi
"#;
const SETTINGS: &str = "[tools.command]\nprogram = './engine'\narguments = ['model.aig']\nversion = []\n\
    runs = ['yosys-abc', 'sed', 'grep']\n";

/// A model, and all its legal cycles.
struct Case {
    model: Model,
    states: Vec<Vec<Value>>,
    initial: BTreeSet<usize>,
    /// For each state, where each legal cycle leads and whether the model's own bad is 1 in it.
    cycles: Vec<BTreeSet<(usize, bool)>>,
}

impl Case {
    fn new(random: &mut Random) -> Option<Case> {
        let mut model = generate::model(random, &[1, 2, 3], &[1], 20);
        let registers: Vec<NodeId> = model.states().iter().map(|state| state.node).collect();
        let size = |nodes: &[NodeId]| nodes.iter().map(|&node| bits(model.sort(node))).sum::<u32>();
        (size(&registers) <= MOST_STATE_BITS && size(model.inputs()) <= MOST_INPUT_BITS).then_some(())?;
        // Most random bads come at once. One value of all the words may be far away, or out of reach.
        if !random.one_in(4) {
            let words = registers.iter().filter(|&&node| !model.sort(node).is_array());
            let values: Vec<_> = words.map(|&node| (node, random.bv(model.width(node)))).collect();
            let mut all = if random.one_in(2) { model.bads[0] } else { model.boolean(true) };
            for (node, value) in values {
                let value = model.constant(value);
                let is_there = model.equal(node, value);
                all = model.and(all, is_there);
            }
            model.bads[0] = all;
        }
        let (states, rows) = (combinations(&model, &registers), combinations(&model, model.inputs()));
        let number = |state: Vec<Value>| states.iter().position(|known| *known == state).unwrap();
        let begin = |state: &Vec<Value>| {
            number(Interpreter::new(&model, &(0..).zip(state.clone()).collect()).state())
        };
        let cycles = |state: &Vec<Value>| {
            let cycle = |row: &Vec<Value>| {
                let mut run = Interpreter::at(&model, state);
                run.evaluate(&row.iter().map(|value| value.bv().clone()).collect::<Vec<_>>());
                let (is_legal, fails) =
                    (model.constraints.iter().all(|&it| run.holds(it)), run.holds(model.bads[0]));
                run.advance();
                is_legal.then(|| (number(run.state()), fails))
            };
            rows.iter().filter_map(cycle).collect()
        };
        let (initial, cycles) = (states.iter().map(begin).collect(), states.iter().map(cycles).collect());
        Some(Case { model, states, initial, cycles })
    }

    fn after(&self, states: &BTreeSet<usize>) -> BTreeSet<usize> {
        states.iter().flat_map(|&state| &self.cycles[state]).map(|&(next, _)| next).collect()
    }

    /// The states in which some run has a legal cycle, if it keeps to those that are allowed.
    fn reached(&self, is_allowed: impl Fn(usize) -> bool) -> BTreeSet<usize> {
        let mut reached = BTreeSet::new();
        for _ in 0..self.states.len() {
            let further = self.after(&reached).into_iter().chain(self.initial.clone());
            reached = further.filter(|&state| is_allowed(state) && !self.cycles[state].is_empty()).collect();
        }
        reached
    }

    fn fails(&self, states: &BTreeSet<usize>) -> bool {
        states.iter().flat_map(|&state| &self.cycles[state]).any(|&(_, fails)| fails)
    }

    /// The states after so many legal cycles.
    fn layer(&self, cycles: usize) -> BTreeSet<usize> {
        (0..cycles).fold(self.initial.clone(), |states, _| self.after(&states))
    }

    /// What the hunt has said that the search bears out.
    fn judge(&self, hunt: &Hunt, hints: &[(usize, Value)], power: Power) -> Vec<String> {
        let (result, reached) = (&hunt.result, self.reached(|_| true));
        let (fails, reason) = (self.fails(&reached), result["reason"].as_str().unwrap());
        let is_right = match reason {
            "trace-replayed" => self.fails(&self.layer(result["cycles"].as_u64().unwrap() as usize - 1)),
            "certificate-checked" => !fails && !self.layer(LIFETIME).is_empty(),
            "vacuous" => !fails && self.layer(self.states.len() + 1).is_empty(),
            _ => power < if fails { Power::Failures } else { Power::Proofs },
        };
        assert!(is_right, "{}\n{}", result["summary"], hunt.run.stderr);
        assert!(!hunt.run.stderr.contains("the kernel rejects"), "{}", hunt.run.stderr);
        let depth = result["exhaustive_depth"].as_u64().unwrap().min(LIFETIME as u64) as usize;
        assert!((0..depth).all(|cycle| !self.fails(&self.layer(cycle))), "its depth of {depth} is wrong");

        let mut said = vec![reason.to_string()];
        for (waypoint, (place, value)) in hunt.waypoints().iter().zip(hints) {
            let is_at = |state: usize| self.states[state][*place] == *value;
            for word in [&waypoint["status"], &waypoint["necessity"]].into_iter().filter_map(|it| it.as_str())
            {
                let is_right = match word {
                    "checked" | "confirmed-under-assumptions" => reached.iter().any(|&state| is_at(state)),
                    "refuted" => !reached.iter().any(|&state| is_at(state)),
                    "necessary" => !self.fails(&self.reached(|state| !is_at(state))),
                    "avoidable" => self.fails(&self.reached(|state| !is_at(state))),
                    _ => continue,
                };
                assert!(is_right, "{waypoint}");
                said.push(word.into());
            }
        }
        said
    }
}

#[test]
fn an_engine_reaches_a_goal_that_always_holds() {
    let shop = with_engine();
    shop.0.write("model.btor2", "1 sort bitvec 1\n2 one 1\n3 bad 2\n");
    for backend in ["command", "abc", "bmc3"] {
        assert_eq!(shop.hunt(&["model.btor2", "--backend", backend]).confirmed().result["cycles"], 1);
    }
}

fn with_engine() -> Workshop {
    let shop = Workshop::new(SETTINGS);
    shop.0.write("home/engine", ENGINE);
    shop.0.tool("chmod", &["+x", "home/engine"]);
    shop
}

/// `CAIRN_MODELS` says how many models to try.
fn agrees(backend: &str, power: Power) {
    let given = std::env::var("CAIRN_MODELS").ok().map(|count| count.parse().unwrap());
    let (shop, count) = (with_engine(), given.unwrap_or(if is_long() { 150 } else { 8 }));
    let mut tally: BTreeMap<String, usize> = BTreeMap::new();
    for (seed, case) in (0..).filter_map(|seed| Some((seed, Case::new(&mut Random(seed))?))).take(count) {
        let (random, model, written) = (&mut Random(!seed), &case.model, btor2::write(&case.model, []));
        let words: Vec<usize> =
            (0..model.states().len()).filter(|&at| !model.sort(model.states()[at].node).is_array()).collect();
        let hint = |_| {
            let place = random.pick(&words);
            (place, random.value(model.sort(model.states()[place].node)))
        };
        let hints: Vec<(usize, Value)> = (0..3).map(hint).collect();
        let candidates = hints.iter().enumerate().map(|(number, (place, value))| {
            let predicate = format!("n{} == 'b{:b}", written.id(model.states()[*place].node), value.bv());
            json!({ "id": number.to_string(), "predicate": predicate, "unreachable": number == 0 })
        });
        shop.0.write("model.btor2", &written.text);
        shop.0.write("hints.json", &json!(candidates.collect::<Vec<_>>()).to_string());

        let is_sure =
            power >= if case.fails(&case.reached(|_| true)) { Power::Failures } else { Power::Proofs };
        let budget = if is_sure { "60" } else { "0.2" };
        let necessity = if power == Power::Proofs { "60" } else { "0.1" };
        let flags =
            ["--waypoints", "hints.json", "--budget", budget, "--necessity", necessity, "--backend", backend];
        println!("seed {seed}");
        let hunt = shop.hunt(&[&["model.btor2"], &flags[..]].concat());
        case.judge(&hunt, &hints, power).into_iter().for_each(|word| *tally.entry(word).or_default() += 1);
        if seed % 8 == 0 {
            shop.0.confirms(&hunt);
        }
    }
    println!("{backend}: {tally:?}");
    let due: &[&str] = match (power, count) {
        (Power::Guesses, ..100) => &[],
        (Power::Proofs, 100..) => {
            &["trace-replayed", "certificate-checked", "vacuous", "refuted", "necessary", "avoidable"]
        }
        _ => &["trace-replayed"],
    };
    assert!(due.iter().all(|word| tally.contains_key(*word)), "{tally:?}");
}

//! Reduced jobs against a search of all states of small random models.

use std::sync::Arc;

use cairn_hunt::{Job, JobKind, Problem, StartId, TargetSelection};
use cairn_kernel::{Certificate, Kernel};
use cairn_model::btor2::{self, witness};
use cairn_model::symbols::Check;
use cairn_model::{
    BinaryOp, Bv, Design, Equal, Equalities, Interpreter, Model, Sort, Substitution, Trace, Value,
};
use cairn_sat::Interrupt;

use crate::checking::JobSpec;
use crate::every::{bits, combinations};
use crate::generate;
use crate::random::{Random, seeds};

const MOST_STATE_BITS: u32 = 7;

/// A random model with one more register. It starts as a twin of another, and mostly stays one.
fn model(random: &mut Random) -> Option<Model> {
    let mut model = generate::model(random, &[1, 2, 3], &[1], 12);
    let state = random.pick(model.states());
    let is_small = model.states().iter().map(|it| bits(model.sort(it.node))).sum::<u32>() <= MOST_STATE_BITS;
    let Sort::Bv(width) = Some(model.sort(state.node)).filter(|_| is_small)? else { return None };
    let (twin, first) = (model.add_state(Sort::Bv(width)), model.constant(random.bv(width)));
    [state.node, twin].into_iter().for_each(|it| model.set_init(it, first));
    let mut next = Substitution::from_iter([(state.node, twin)]).apply(&mut model, state.next);
    if random.one_in(4) {
        next = model.binary(BinaryOp::And, next, twin);
    }
    model.set_next(twin, next);
    let are_equal = model.equal(state.node, twin);
    let differ = model.not(are_equal);
    model.bads[0] = if random.one_in(3) { differ } else { model.or(model.bads[0], differ) };
    Some(model)
}

/// A shortest legal run that fails, by a breadth-first search of all states.
fn shortest_failure(model: &Model) -> Option<Trace> {
    let open = Vec::from_iter((0..model.states().len()).filter(|&it| model.states()[it].init.is_none()));
    let starts =
        combinations(model, &Vec::from_iter(open.iter().map(|&it| model.states()[it].node))).into_iter();
    let starts = starts
        .map(|values| Trace { initial: open.iter().copied().zip(values).collect(), inputs: Vec::new() });
    let mut found: Vec<(Vec<Value>, Trace)> =
        starts.map(|it| (Interpreter::new(model, &it.initial).state(), it)).collect();
    let (rows, mut done) = (combinations(model, model.inputs()), 0);
    while let Some((state, way)) = found.get(done).cloned() {
        for row in &rows {
            let (mut run, mut way) = (Interpreter::at(model, &state), way.clone());
            way.inputs.push(row.iter().map(|value| value.bv().clone()).collect());
            run.evaluate(&way.inputs[way.inputs.len() - 1]);
            if !model.constraints.iter().all(|&it| run.holds(it)) {
                continue;
            } else if run.holds(model.bads[0]) {
                return Some(way);
            }
            run.advance();
            let next = run.state();
            found.extend(found.iter().all(|it| it.0 != next).then_some((next, way)));
        }
        done += 1;
    }
    None
}

/// What an honest backend says of the reduced job, and what the kernel makes of that.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Answer {
    Fails(usize),
    Proved,
    /// Nothing fails, and induction does not show that.
    Unproved,
    Rejected,
}

fn answer(model: &Model, equalities: &Equalities) -> Answer {
    let mut design = Design { model: model.clone(), ..Design::default() };
    design.symbols.assertions = vec![Check { name: "a".into(), ..Check::default() }];
    design.symbols.assumptions = vec![Check::default(); model.constraints.len()];
    let problem = Problem::new(design, &["a".into()], &TargetSelection::default()).unwrap();
    let job = Job::new(JobKind::Target { properties: vec![0] }, StartId::RESET);
    let (waypoint, watch, guesses, invariants, proven, after, known) = Default::default();
    let (reset_cycles, min_run_length, has_long_run, deadline_ms) = Default::default();
    let spec = JobSpec {
        job,
        waypoint,
        watch,
        guesses,
        invariants,
        proven,
        after,
        known,
        reset_cycles,
        min_run_length,
        has_long_run,
        deadline_ms,
    };
    let compiled = spec.compile(&problem);
    let reduced = compiled.reduced(&problem, &spec, equalities);
    let sent = btor2::parse(reduced.text()).unwrap().model;
    if let Some(trace) = shortest_failure(&sent) {
        let lifted = reduced.lift(&witness::write(&trace, 0), |input| Bv::ones(model.width(input))).unwrap();
        let replayed =
            compiled.replay(&problem, &spec, &witness::write_packed(&lifted, 0)).ok().filter(|it| it.fails());
        return replayed.map_or(Answer::Rejected, |it| Answer::Fails(it.cycles()));
    }
    let (own, never): (_, Interrupt) = (Kernel::new(sent, vec![0]), Arc::new(|| false));
    let mut certificates = (1..3).map(|k| Certificate::Induction { k });
    let Some(certificate) = certificates.find(|&it| own.check(&own.target(), None, it, &never).is_ok())
    else {
        return Answer::Unproved;
    };
    let helpers = reduced
        .helpers(model.states().len(), None)
        .unwrap()
        .map(|it| crate::checking::read_helpers(&it, model).unwrap());
    compiled
        .prove(&problem, &spec, (certificate, helpers.as_ref()), &never)
        .map_or(Answer::Rejected, |_| Answer::Proved)
}

#[test]
fn a_reduced_job_has_the_answer_of_the_whole_model_and_a_wrong_reduction_gives_no_wrong_one() {
    let (mut models, mut merged_proofs, mut failures, mut rejected) = (0, 0, 0, 0);
    for seed in seeds(8000).take(80_000) {
        let random = &mut Random(seed);
        let Some(stated) = model(random) else { continue };
        // As in a hunt, the model is the one that its text gives.
        let model = btor2::parse(&btor2::write(&stated, []).text).unwrap().model;
        let (truth, mut equalities) =
            (shortest_failure(&model).map(|it| it.inputs.len()), Equalities::find(&model));
        let found = answer(&model, &equalities);
        match truth {
            Some(cycles) => assert_eq!(found, Answer::Fails(cycles), "seed {seed}"),
            None => assert!([Answer::Proved, Answer::Unproved].contains(&found), "seed {seed}: {found:?}"),
        }
        models += 1;
        failures += usize::from(truth.is_some());
        merged_proofs += usize::from(found == Answer::Proved && equalities != Equalities::default());

        let state = random.pick(model.states()).node;
        let Sort::Bv(width) = model.sort(state) else { continue };
        equalities.insert(state, Equal::Constant(random.bv(width)));
        match answer(&model, &equalities) {
            Answer::Fails(cycles) => assert!(truth.is_some_and(|fewest| fewest <= cycles), "seed {seed}"),
            Answer::Proved => assert_eq!(truth, None, "seed {seed}"),
            other => rejected += usize::from(other == Answer::Rejected),
        }
    }
    let counts = [merged_proofs, failures, rejected];
    assert!(models >= 2000 && counts.iter().all(|&it| it >= 200), "{models} {counts:?}");
}

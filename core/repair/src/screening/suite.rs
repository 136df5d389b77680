//! The runs on which candidates are simulated: those around each counterexample that is known, on the faulty design.

use std::collections::BTreeMap;
use std::rc::Rc;

use cairn_contrast::{Bench, Runs, Score, Variant, Watch};
use cairn_model::symbols::{Kind, Signal};
use cairn_model::{Bv, Design, Interpreter, Model, NodeId, Op, Substitution, Trace, Value};
use cairn_replicas::bits::REPLICAS;

use super::Counterpart;
use super::activity::Activity;
use super::schema::Schema;
use crate::lab::Budget;
use crate::sources::{Fence, Subject};

/// The most outputs and registers whose movement is watched.
const MOST_WATCHED: usize = 150;
/// Making a model for some candidates takes as long as about this many cycles of it.
const MAKING_CYCLES: usize = 600;
const FEWEST_IN_MODEL: usize = 24;

/// What a patch is judged by. Checks go by their places, which a patch keeps, and signals by name.
pub struct Aim {
    /// The assertions to mend, of which the first has failed, and the others that held as far as the hunt knows.
    pub property: Vec<usize>,
    pub others: Vec<usize>,
    pub outputs: Vec<String>,
    registers: Vec<String>,
}

/// A design that is ready for the bench.
pub struct Rig {
    pub model: Model,
    /// Its moving values begin with a goal for each check: a cover, or the antecedent of an assertion.
    pub watch: Watch,
    pub counterpart: Counterpart,
}

pub struct Panel {
    initial: BTreeMap<usize, Value>,
    pub runs: Runs,
}

pub struct Suite {
    pub original: Rc<Subject>,
    pub aim: Aim,
    pub panels: Vec<Panel>,
    /// What the faulty design does on the first panel.
    pub(super) activity: Activity,
}

impl Aim {
    pub fn new(subject: &Subject, fence: &Fence, property: Vec<usize>, others: Vec<usize>) -> Aim {
        let (modules, Design { model, symbols }) = (subject.modules(), &subject.design);
        let is_word = |signal: &Signal| !model.sort(signal.node).is_array() && signal.kind != Kind::Clock;
        let roots = modules.iter().filter(|it| fence.roots.contains(it.name));
        let outputs = roots.flat_map(|it| {
            it.ports.iter().filter(|port| port.is_output).filter_map(|port| it.signals.get(port.name))
        });
        let inner = modules
            .iter()
            .flat_map(|it| it.signals.iter().filter(move |(own, _)| !fence.is_for_checks(it, own)));
        let registers = inner.map(|it| it.1).filter(|it| it.1.kind == Kind::Register);
        let names = |signals: Vec<&(&str, &Signal)>| {
            let words = signals.into_iter().filter(|it| is_word(it.1) && symbols.signals.contains_key(it.0));
            words.take(MOST_WATCHED).map(|it| it.0.to_string()).collect()
        };
        Aim { property, others, outputs: names(outputs.collect()), registers: names(registers.collect()) }
    }

    fn rig(&self, original: &Design, design: &Design) -> Rig {
        let (mut model, symbols) = (design.model.clone(), &design.symbols);
        let (bads, never) = (&design.model.bads, model.boolean(false));
        let node = |name: &String| {
            symbols.signals.get(name).map(|it| it.node).filter(|&it| !design.model.sort(it).is_array())
        };
        let nodes = |names: &[String]| Vec::from_iter(names.iter().map(|it| node(it).unwrap_or(never)));
        let goals = symbols.assertions.iter().zip(bads).map(|(check, &bad)| match check.is_cover {
            true => bad,
            false => check.checked.or(check.antecedent).or(check.guard).unwrap_or(never),
        });
        let goals = Vec::from_iter(goals);
        let watch = Watch {
            tested: Some(goals[self.property[0]]).filter(|&it| it != never),
            target: model.any(self.property.iter().map(|&it| bads[it])),
            others: self.others.iter().map(|&it| bads[it]).collect(),
            outputs: nodes(&self.outputs),
            moving: goals.into_iter().chain(nodes(&self.outputs)).chain(nodes(&self.registers)).collect(),
            widest_input: usize::MAX,
        };
        Rig { model, watch, counterpart: Counterpart::new(original, design) }
    }
}

impl Rig {
    /// This design with some nodes replaced. `model` is its own with more nodes.
    pub fn with(&self, mut model: Model, mut substitution: Substitution) -> Rig {
        for state in self.model.states() {
            let next = substitution.apply(&mut model, state.next);
            model.set_next(state.node, next);
        }
        let (mut watch, mut constraints) = (self.watch.clone(), model.constraints.clone());
        let Watch { target, tested, others, outputs, moving, .. } = &mut watch;
        for node in
            [others, outputs, moving, &mut constraints].into_iter().flatten().chain(tested).chain([target])
        {
            *node = substitution.apply(&mut model, *node);
        }
        model.constraints = constraints;
        Rig { model, watch, counterpart: self.counterpart.clone() }
    }

    /// The state in which the runs of a panel begin.
    pub fn start(&self, panel: &Panel) -> Vec<Value> {
        Interpreter::new(&self.model, &self.counterpart.initial(&panel.initial, &self.model)).state()
    }

    pub fn bench<'p>(&self, panel: &'p Panel, more: &[NodeId]) -> Bench<'p> {
        let input = |own: usize| self.counterpart.inputs[own];
        Bench::new((&self.model, &self.watch, self.start(panel)), more, &panel.runs, input)
    }
}

impl Suite {
    /// `None` if the time is up first.
    pub fn new(original: Rc<Subject>, aim: Aim, counterexample: &Trace, budget: &Budget) -> Option<Suite> {
        let mut suite = Suite { original, aim, panels: Vec::new(), activity: Activity::default() };
        suite.add(counterexample, budget)?;
        suite.activity = suite.observe(budget, &suite.rig(&suite.original.design), true)?;
        Some(suite)
    }

    pub fn rig(&self, design: &Design) -> Rig {
        self.aim.rig(&self.original.design, design)
    }

    /// The cycles that hold the reset.
    pub fn opening(&self) -> usize {
        self.original.design.symbols.reset().map_or(0, |reset| reset.cycles as usize)
    }

    pub fn cycles(&self, panel: usize) -> usize {
        self.panels[panel].runs.cycles()
    }

    /// Adds the runs around a trace of the faulty design, and gives the place of their panel.
    pub fn add(&mut self, trace: &Trace, budget: &Budget) -> Option<usize> {
        let design = &self.original.design;
        let Rig { model, watch, .. } = &self.rig(design);
        let again = design.symbols.resets().iter().filter_map(|reset| reset.again);
        let steady =
            Vec::from_iter(again.filter_map(|it| {
                if let Op::Input(place) = *model.op(it) { Some(place as usize) } else { None }
            }));
        let start = Interpreter::new(model, &trace.initial).state();
        let runs = budget.simulate(Runs::around(
            (model, watch, start),
            &trace.inputs,
            (self.opening(), &steady),
            &budget.meter,
        ))?;
        self.panels.push(Panel { initial: trace.initial.clone(), runs });
        Some(self.panels.len() - 1)
    }

    /// Scores a design on the first runs of a panel.
    pub fn score(&self, budget: &Budget, rig: &Rig, panel: usize, runs: usize) -> Option<Score> {
        let mut bench = rig.bench(&self.panels[panel], &[]);
        budget.simulate(bench.score(&[Variant::default()], runs, &budget.meter))?.pop()
    }

    /// Scores the candidates of a schema, each given by its switches. The last ones lack a score if the time is up.
    pub fn score_all(
        &self,
        budget: &Budget,
        schema: &Schema,
        candidates: &[&[u32]],
        panel: usize,
        runs: usize,
    ) -> Vec<Score> {
        let plays = (MAKING_CYCLES / self.cycles(panel).max(1)).clamp(1, 8);
        let scores = candidates.chunks(FEWEST_IN_MODEL.max(plays * REPLICAS / runs)).map_while(|group| {
            let (rig, states) = schema.switched(group.concat().into_iter());
            let on = |bits: &&[u32]| Variant {
                selectors: bits.iter().map(|it| (states[it], Bv::from(true))).collect(),
                from: 0,
            };
            let variants = Vec::from_iter(group.iter().map(on));
            let mut bench = rig.bench(&self.panels[panel], &Vec::from_iter(states.values().copied()));
            budget.simulate(bench.score(&variants, runs, &budget.meter))
        });
        scores.flatten().collect()
    }
}

//! The design with its target, and what a candidate means in its model.

mod artefacts;
mod cover;
mod gate;
mod quiet;
mod records;

use std::collections::BTreeMap;

use cairn_exchange::Candidate;
use cairn_kernel::{Kernel, Query};
use cairn_model::symbols::{Check, Clock, Symbols};
use cairn_model::{BinaryOp, Design, Interpreter, Model, NodeId, PackedTrace, Sort};
use cairn_sva::temporal::{self, Directive, Stated};
use cairn_sva::{Error, Expr};

pub use self::artefacts::{Artefacts, DecidingJob, Obligation};
pub use self::cover::{Wording, in_full};
pub use self::gate::{Gate, breach_of};
use crate::stored::{Refusal, TargetSelection};

pub struct Problem {
    pub design: Design,
    pub kernel: Kernel,
    /// The places of the target's assertions or covers in the model's bads.
    pub target: Vec<usize>,
    /// The places in the model's bads of the assertions that must hold on the way to a cover.
    on_the_way: Vec<usize>,
    /// The places in the model's bads of each property.
    pub properties: Vec<Vec<usize>>,
    pub selection: TargetSelection,
}

/// A candidate as nodes of a model.
#[derive(Clone, Debug)]
pub struct CompiledWaypoint {
    pub wording: Wording,
    /// The predicate alone.
    pub predicate: NodeId,
    /// The predicate, once reset is over. During reset the state means nothing yet.
    pub goal: NodeId,
    /// What is held: the bare condition, and the form that must be true in every cycle between reset and the goal.
    pub held: NodeId,
    pub holding: NodeId,
    pub measure: Vec<NodeId>,
}

impl Problem {
    /// Makes the problem, unless some name in `target` is no assertion or cover of the kind that `selection` asks for.
    pub fn new(design: Design, target: &[String], selection: &TargetSelection) -> Option<Problem> {
        let checks = design.symbols.assertions.iter().enumerate().rev();
        let checks = BTreeMap::from_iter(checks.map(|(place, it)| ((&it.name, it.is_cover), place)));
        let places = |names: &[String], is_cover: bool| {
            let place = |name: &String| checks.get(&(name, is_cover)).copied();
            names.iter().map(place).collect::<Option<Vec<usize>>>()
        };
        let (target, on_the_way) =
            (places(target, selection.is_for_covers)?, places(&selection.on_the_way, false)?);
        let kernel = Kernel::new(design.model.clone(), [&target[..], &on_the_way].concat());
        let properties = selection.properties(target.len()).map(|places| target[places].to_vec()).collect();
        Some(Problem { properties, kernel, design, target, on_the_way, selection: selection.clone() })
    }

    /// The places of these properties in the model's bads.
    pub fn bads(&self, properties: &[usize]) -> Vec<usize> {
        properties.iter().flat_map(|&place| &self.properties[place]).copied().collect()
    }

    pub fn kernel_for(&self, properties: &[usize]) -> Kernel {
        self.kernel.narrowed(self.bads(properties))
    }

    /// The property that the model's bad at this place belongs to.
    pub fn property_of(&self, bad: usize) -> Option<usize> {
        self.properties.iter().position(|bads| bads.contains(&bad))
    }

    /// The kernel for the assertions that must hold on the way to a cover.
    pub fn kernel_on_the_way(&self) -> Kernel {
        self.kernel.narrowed(self.on_the_way.clone())
    }

    /// Adds a candidate's logic and observers to a copy of the design's model.
    pub fn compile(&self, model: &mut Model, candidate: &Candidate) -> Result<CompiledWaypoint, Refusal> {
        type Lower = fn(&Expr, &mut Model, &Symbols) -> Result<NodeId, Error>;
        let (predicate, wording) = self.predicate(model, &candidate.predicate)?;
        let mut lower = |field: &str, texts: &[String], how: Lower| {
            let node = |text: &String| {
                let node = cairn_sva::parse(text).and_then(|expr| how(&expr, model, &self.design.symbols));
                node.map_err(|error| refusal(field, text, error))
            };
            texts.iter().map(node).collect::<Result<Vec<_>, _>>()
        };
        let held = lower("holding", &candidate.holding, Expr::condition)?;
        let measure = lower("measure", &candidate.measure, Expr::measure)?;
        let in_reset = self.in_reset(model);
        let running = model.not(in_reset);
        let (goal, held) = (model.and(predicate, running), model.all(held));
        let holding = model.any([held, in_reset, goal]);
        Ok(CompiledWaypoint { wording, predicate, goal, held, holding, measure })
    }

    /// Compiles a predicate. Reset cuts off a sequence, as in its SVA cover, unless it has its own `disable iff`.
    fn predicate(&self, model: &mut Model, text: &str) -> Result<(NodeId, Wording), Refusal> {
        let (symbols, states) = (&self.design.symbols, model.states().len());
        let text = &*cairn_sva::unroll(text, symbols).map_err(|it| refusal("predicate", text, it))?;
        let state = |text: &str, model: &mut Model| {
            temporal::state(text, Directive::Cover, None, model, symbols)
                .map_err(|it| refusal("predicate", text, it))
        };
        let Stated { node, text, clock, .. } = if cairn_sva::parse(text).is_ok() {
            state(text, model)?
        } else {
            let mut trial = model.clone();
            let bare = state(text, &mut trial)?;
            let is_stateless = trial.states().len() == states;
            if is_stateless || symbols.resets().is_empty() || bare.text.starts_with("disable ") {
                *model = trial;
                bare
            } else {
                let global = if symbols.steps.is_some() { "@($global_clock) " } else { "" };
                let own = |clock: &Clock| {
                    if symbols.steps.is_some() { format!("@({clock}) ") } else { String::new() }
                };
                let event = bare.clock.as_ref().map_or(global.into(), own);
                let guarded = format!("{event}{}({})", cover::disable(symbols), bare.text);
                Stated { node: state(&guarded, model)?.node, ..bare }
            }
        };
        Ok((node, Wording { text, clock, is_temporal: model.states().len() > states }))
    }

    /// The query for reaching a candidate that has passed the gate.
    pub fn waypoint(&self, candidate: &Candidate) -> Query {
        self.kernel.query(|model| {
            let compiled = self.compile(model, candidate).expect("it has passed the gate");
            (compiled.goal, compiled.holding)
        })
    }

    /// The query of whether any assertion of these properties is ever enabled. `None` if one has no guard, and for
    /// covers: a cover that is never enabled is simply never met.
    pub fn enabled(&self, properties: &[usize]) -> Option<Query> {
        let checks =
            Vec::from_iter(self.bads(properties).into_iter().map(|bad| &self.design.symbols.assertions[bad]));
        let has_guards = checks.iter().all(|check| check.guard.is_some());
        (has_guards && !self.selection.is_for_covers).then(|| {
            self.kernel.query(|model| {
                let told: Option<Vec<NodeId>> = checks.iter().map(|check| check.checked).collect();
                let goal = match told {
                    Some(bits) => model.any(bits),
                    None => self.running(model, &checks),
                };
                (goal, model.boolean(true))
            })
        })
    }

    /// One bit: reset is over, and an attempt of one of `checks` starts or goes on.
    fn running(&self, model: &mut Model, checks: &[&Check]) -> NodeId {
        let always = model.boolean(true);
        let bits = checks.iter().flat_map(|check| [check.guard.or(Some(always)), check.underway]).flatten();
        let (any, in_reset) = (model.any(bits), self.in_reset(model));
        model.and_not(any, in_reset)
    }

    /// Whether the assertion at this place in the target asks for something only under a condition.
    pub fn has_antecedent(&self, place: usize) -> bool {
        let check = &self.design.symbols.assertions[self.target[place]];
        !check.is_cover && (check.hides_antecedent || check.antecedent.or(check.guard).is_some())
    }

    /// The query of whether the antecedent of an assertion at one of these places in the target occurs. For a hidden
    /// antecedent, it asks whether an attempt runs.
    pub fn triggered(&self, places: &[usize]) -> Query {
        self.kernel.query(|model| {
            let each: Vec<NodeId> = places.iter().map(|&place| self.antecedent(model, place)).collect();
            (model.any(each), model.boolean(true))
        })
    }

    /// The places in the target whose antecedents occur on none of these runs from reset.
    pub fn unseen(&self, traces: impl Iterator<Item = PackedTrace>) -> Vec<usize> {
        let mut model = self.design.model.clone();
        let places = (0..self.target.len()).filter(|&place| self.has_antecedent(place));
        let watch = |place: usize| match self.design.symbols.assertions[self.target[place]].hides_antecedent {
            true => (place, model.boolean(false)),
            false => (place, self.antecedent(&mut model, place)),
        };
        let mut unseen: Vec<_> = places.map(watch).collect();
        for trace in traces {
            let mut run = Interpreter::new(&model, &trace.initial);
            for inputs in trace.inputs.iter() {
                if unseen.is_empty() {
                    break;
                }
                run.evaluate(&inputs);
                unseen.retain(|&(_, node)| !run.holds(node));
                run.advance();
            }
        }
        unseen.into_iter().map(|(place, _)| place).collect()
    }

    /// The bit that says when an assertion is checked, or else its antecedent, or else the condition around it.
    pub(crate) fn antecedent(&self, model: &mut Model, place: usize) -> NodeId {
        let check = &self.design.symbols.assertions[self.target[place]];
        check.checked.or(check.antecedent).unwrap_or_else(|| self.running(model, &[check]))
    }

    /// The query of whether a run has `cycles` cycles.
    pub fn lasting(&self, cycles: u32) -> Query {
        self.kernel.query(|model| {
            let width = cycles.ilog2() + 1;
            let (age, one) = (model.add_cleared_state(Sort::Bv(width)), model.number(width, 1));
            let (older, last) =
                (model.binary(BinaryOp::Add, age, one), model.number(width, (cycles - 1).into()));
            model.set_next(age, older);
            (model.equal(age, last), model.boolean(true))
        })
    }

    /// The query of whether the model's bad at `bad` is reached by a run that never meets a candidate's predicate.
    pub fn without(&self, candidate: &Candidate, bad: usize) -> Query {
        self.kernel.query(|model| {
            let met = self.compile(model, candidate).expect("it has passed the gate").goal;
            (model.bads[bad], model.not(met))
        })
    }

    pub(crate) fn in_reset(&self, model: &mut Model) -> NodeId {
        self.design.symbols.reset().map_or_else(|| model.boolean(false), |reset| reset.phase)
    }
}

fn refusal(field: &str, text: &str, error: Error) -> Refusal {
    Refusal { objection: error.kind.into(), reason: format!("in its {field}, {}", error.render(text)) }
}

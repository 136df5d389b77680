//! A job as a backend has it: the cone of its goal, with constant and equal registers merged, in a model whose initial
//! state is the start. None of this is trusted. The kernel checks each answer on the whole model.

use cairn_host::search;
use cairn_hunt::{Problem, Question};
use cairn_model::btor2::{self, Written, witness};
use cairn_model::{Bv, Equal, Equalities, Model, NodeId, PackedTrace, Part, cone};

use super::{Compiled, JobSpec};

pub struct Reduced {
    /// The query's model, with the logic of the measure, the watched waypoints and the guesses.
    pub(super) whole: Model,
    pub(super) part: Part,
    /// The merged registers that a proof may rest on.
    pub(super) merged: Vec<(NodeId, Equal)>,
    pub(super) written: Written,
    /// The goal is a matter of state alone, so the next job may choose that cycle's inputs anew.
    pub goal_is_state: bool,
    /// The ids in `written` of the measure, the watched waypoints and the guesses.
    named: [Vec<u32>; 3],
    reset: Option<u32>,
}

impl Compiled {
    pub fn reduced(&self, problem: &Problem, spec: &JobSpec, equalities: &Equalities) -> Reduced {
        let (job, query, mut whole) = (&spec.job, &self.query, self.query.model().clone());
        let [measure, watch, mut guesses] = spec.named(problem, &mut whole);
        guesses.extend(self.siblings.iter().map(|&bad| whole.not(bad)));
        let held = job.is_constrained().then_some(query.holding());
        let constraints = [&whole.constraints, held.as_slice(), query.granted()].concat();
        let reset = problem.design.symbols.reset().map(|reset| reset.phase);
        let roots =
            [&[query.goal()], &constraints[..], &measure, &watch, &guesses, reset.as_slice()].concat();
        let mut equalities = equalities.within(&whole, &roots);
        for input in problem.returns().filter(|_| job.is_quiet) {
            equalities.insert(input, Equal::Constant(Bv::zero(1)));
        }
        let (mut part, merged) =
            (Part::reduced(&whole, &roots, &equalities), equalities.behind(&whole, &roots));
        part.model.bads = vec![part.node(query.goal())];
        part.model.constraints = constraints.iter().map(|&it| part.node(it)).collect();
        if let Some(place) = &self.place {
            let start = part.of_states(&place.state_in(&whole));
            part.model.start_in(&start);
        }

        let written = btor2::write(&part.model, roots.iter().map(|&it| part.node(it)));
        let id = |node: NodeId| written.id(part.node(node));
        let (named, reset) =
            ([measure, watch, guesses].map(|it| it.into_iter().map(id).collect()), reset.map(id));
        let goal_is_state =
            job.goal().is_some() && !cone::reads_inputs(&part.model)[part.model.bads[0].index()];
        Reduced { whole, part, merged, written, goal_is_state, named, reset }
    }
}

impl Reduced {
    pub fn has_merged(&self) -> bool {
        !self.merged.is_empty()
    }

    pub fn text(&self) -> &str {
        &self.written.text
    }

    /// The witness that the backend would give for a trace that begins at the job's start.
    pub fn witness(&self, trace: &PackedTrace) -> String {
        witness::write_packed(&self.part.project(trace), 0)
    }

    pub fn for_backend(&self, spec: &JobSpec, compiled: &Compiled) -> search::Job {
        let [measure, watch, guesses] = self.named.clone();
        // Only a proof about the target from reset needs a run that lives on.
        let is_wanted =
            spec.job.is_whole() && !spec.has_long_run || spec.job.question() == Some(Question::MinRunLength);
        search::Job {
            model: self.written.text.clone(),
            bound: spec.job.bound,
            seed: spec.job.seed.into(),
            measure,
            watch,
            lifetime: if is_wanted { spec.min_run_length } else { 1 },
            covered: spec.job.covered,
            reset: self.reset,
            guesses,
            known: spec.known.as_ref().map(|trace| self.witness(&compiled.own_part(trace.whole()))),
        }
    }

    /// A backend's witness as a trace of the whole model. `fill` gives the inputs that the backend did not have.
    pub fn lift(&self, text: &str, fill: impl FnMut(NodeId) -> Bv) -> Result<PackedTrace, btor2::Error> {
        Ok(self.part.lift(&self.whole, &witness::parse_packed(text, &self.part.model)?, fill))
    }
}

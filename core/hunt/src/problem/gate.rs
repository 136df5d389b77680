//! The gate decides which candidates become waypoints, and says why the others do not. Passing it says nothing of
//! whether a candidate is reachable or useful.

use std::collections::BTreeMap;

use cairn_exchange::Candidate;
use cairn_model::blast::{Answer, Solver, Start, Unrolling};
use cairn_model::{Model, NodeId, Op, cone};
use cairn_sat::Cadical;
use cairn_sva::ErrorKind;
use serde::Deserialize;
use serde_json::Value;

use super::cover::cover;
use super::{CompiledWaypoint, Problem};
use crate::stored::{Objection, Offer, Passed, Refusal, Ruling, WaypointId};

const LONGEST_ID: usize = 64;
/// The most entries in `after`, `holding` or `measure`.
const MOST_ENTRIES: usize = 32;
/// A predicate passes if it takes more solver conflicts than this to be shown constant.
const CONFLICTS: u32 = 2000;
/// A field whose name contains one of these words tries to change the problem.
const ASSUMING: [&str; 5] = ["assum", "constrain", "restrict", "force", "cut"];

impl From<ErrorKind> for Objection {
    fn from(kind: ErrorKind) -> Objection {
        match kind {
            ErrorKind::Malformed => Objection::Malformed,
            ErrorKind::Unresolved => Objection::Unresolved,
            ErrorKind::IllTyped => Objection::IllTyped,
            ErrorKind::Clock => Objection::Clock,
            ErrorKind::Assumption => Objection::DisguisedAssumption,
        }
    }
}

impl Objection {
    fn because<T>(self, reason: impl Into<String>) -> Result<T, Refusal> {
        Err(Refusal { objection: self, reason: reason.into() })
    }
}

impl From<Candidate> for Offer {
    fn from(candidate: Candidate) -> Offer {
        Offer { candidate, flaw: None }
    }
}

impl From<&Value> for Offer {
    fn from(json: &Value) -> Offer {
        let read = |it: Value| Candidate::deserialize(it).map_err(|cause| cause.to_string());
        with_predicate(json.clone()).and_then(read).map(Offer::from).unwrap_or_else(|reason| {
            let text = |field| json[field].as_str().unwrap_or_default().to_string();
            let mut fields = json.as_object().into_iter().flat_map(|object| object.keys());
            let flaw =
                match fields.find(|field| ASSUMING.iter().any(|word| field.to_lowercase().contains(word))) {
                    Some(field) => Refusal {
                        objection: Objection::DisguisedAssumption,
                        reason: format!("`{field}` would change the problem; `holding` narrows one search"),
                    },
                    None => Refusal { objection: Objection::Malformed, reason },
                };
            let candidate =
                Candidate { id: text("id"), predicate: text("predicate"), ..Candidate::default() };
            Offer { candidate, flaw: Some(flaw) }
        })
    }
}

/// A candidate's `invariant` stands for a helper whose predicate is its negation.
fn with_predicate(mut json: Value) -> Result<Value, String> {
    let is_blank = |it: &Value| it.is_null() || it.as_str().is_some_and(|text| text.trim().is_empty());
    let invariant = json.as_object_mut().and_then(|fields| fields.remove("invariant"));
    match invariant.filter(|it| !is_blank(it)) {
        None => {}
        Some(_) if !is_blank(&json["predicate"]) => {
            return Err("it has a `predicate` or an `invariant`, and not both".into());
        }
        Some(Value::String(text)) => {
            (json["predicate"], json["unreachable"]) = (breach_of(&text).into(), true.into())
        }
        Some(_) => return Err("an `invariant` is a string".into()),
    }
    Ok(json)
}

/// The predicate of the states that break an invariant. A comment at the invariant's end stays one.
pub fn breach_of(invariant: &str) -> String {
    format!("!({invariant}{})", if invariant.contains("//") { "\n" } else { "" })
}

/// Rules on candidates. A gate must see every candidate of a revision, in order.
pub struct Gate<'p> {
    problem: &'p Problem,
    /// The design's model with the logic of every candidate so far, so that equal expressions are one node.
    model: Model,
    seen: usize,
    passed: BTreeMap<WaypointId, Known>,
    /// The waypoints that each id stands for in an `after`. The id of a refused candidate stands for what it came
    /// after, so one poor link does not break a chain.
    names: BTreeMap<String, Vec<WaypointId>>,
}

struct Known {
    id: String,
    compiled: CompiledWaypoint,
    after: Vec<WaypointId>,
    within: Option<u32>,
    unreachable: bool,
}

impl Known {
    /// Whether two candidates mean the same. Each temporal predicate has its own states, so wording is compared too.
    fn is_like(&self, other: &Known) -> bool {
        let (ours, theirs) = (&self.compiled, &other.compiled);
        (ours.predicate == theirs.predicate || ours.wording == theirs.wording)
            && (ours.held, &ours.measure) == (theirs.held, &theirs.measure)
            && (&self.after, self.within, self.unreachable) == (&other.after, other.within, other.unreachable)
    }
}

impl<'p> Gate<'p> {
    pub fn new(problem: &'p Problem) -> Gate<'p> {
        let model = problem.design.model.clone();
        Gate { problem, model, seen: 0, passed: BTreeMap::new(), names: BTreeMap::new() }
    }

    pub fn rule(&mut self, offer: &Offer) -> Ruling {
        let mut stands_for = Vec::new();
        let ruling = self.examine(offer, &mut stands_for).map_or_else(Ruling::Refused, Ruling::Passed);
        if self.passed.values().all(|known| known.id != offer.candidate.id)
            || matches!(ruling, Ruling::Passed(_))
        {
            self.names.insert(offer.candidate.id.clone(), stands_for);
        }
        self.seen += 1;
        ruling
    }

    fn examine(
        &mut self,
        Offer { candidate, flaw }: &Offer,
        stands_for: &mut Vec<WaypointId>,
    ) -> Result<Passed, Refusal> {
        flaw.clone().map_or_else(|| check_form(candidate), Err)?;
        for name in &candidate.after {
            let Some(waypoints) = self.names.get(name) else {
                let reason = format!("it comes after `{name}`, which is no earlier candidate");
                return Objection::Unresolved.because(reason);
            };
            stands_for.extend(waypoints);
        }
        stands_for.sort();
        stands_for.dedup();
        let after = stands_for.clone();
        let compiled = self.problem.compile(&mut self.model, candidate)?;
        self.check_sense(&compiled, candidate.unreachable)?;

        let Candidate { within, unreachable, .. } = *candidate;
        let this = Known { id: candidate.id.clone(), compiled, after: after.clone(), within, unreachable };
        if let Some((&original, known)) = self.passed.iter().find(|(_, known)| known.is_like(&this)) {
            *stands_for = vec![original];
            return Objection::Duplicate.because(format!("it means the same as `{}`", known.id));
        } else if self.passed.values().any(|known| known.id == candidate.id) {
            return Objection::Malformed.because(format!("another waypoint has the id `{}`", candidate.id));
        }
        let before: Vec<_> = after.iter().map(|id| &self.passed[id].compiled.wording).collect();
        let cover = cover(&self.problem.design.symbols, &this.compiled.wording, &before, candidate.within);
        let clock = this.compiled.wording.clock.as_ref().map(ToString::to_string);
        *stands_for = vec![WaypointId(self.seen)];
        self.passed.insert(WaypointId(self.seen), this);
        Ok(Passed { after, cover, clock })
    }

    fn check_sense(&mut self, compiled: &CompiledWaypoint, is_helper: bool) -> Result<(), Refusal> {
        let CompiledWaypoint { predicate, goal, holding, .. } = *compiled;
        let in_reset = self.problem.in_reset(&mut self.model);
        let (running, missed) = (self.model.not(in_reset), self.model.not(predicate));
        let on_the_way = self.model.and(running, missed);
        let held_on_the_way = self.model.and(on_the_way, holding);
        let is_state = |&node: &NodeId| matches!(self.model.op(node), Op::State(_));
        let of_reset = cone::combinational(&self.model, [in_reset]);
        if !self.is_possible(goal) {
            Objection::Constant.because(match is_helper {
                true => "its invariant holds in any state, and so tells a proof nothing",
                false => "its predicate is never true once reset is over",
            })
        } else if !self.is_possible(on_the_way) {
            Objection::Constant.because(match is_helper {
                true => "its invariant holds in no state once reset is over",
                false => "its predicate is always true once reset is over",
            })
        } else if !self.is_possible(held_on_the_way) {
            Objection::Constant.because("what it holds is never true on the way")
        } else if !cone::combinational(&self.model, [predicate])
            .iter()
            .any(|node| is_state(node) && !of_reset.contains(node))
        {
            Objection::DisguisedAssumption
                .because("its predicate speaks of inputs alone, and so names no state to reach")
        } else {
            Ok(())
        }
    }

    /// Whether `node` may be 1 in some state, reachable or not, and with no assumption.
    fn is_possible(&self, node: NodeId) -> bool {
        let mut unrolling = Unrolling::new(&self.model, Start::Anywhere, 0);
        let wanted = unrolling.bit(0, node);
        let mut solver = Solver::new(Box::new(Cadical::new()));
        !matches!(solver.solve(&unrolling.circuit, &[wanted], CONFLICTS), Answer::Unsat)
    }
}

fn check_form(candidate: &Candidate) -> Result<(), Refusal> {
    let Candidate { id, after, within, holding, measure, unreachable, .. } = candidate;
    if id.trim().is_empty() || id.len() > LONGEST_ID || id.contains(char::is_control) {
        Objection::Malformed.because(format!("an id is one line of 1 to {LONGEST_ID} bytes"))
    } else if [after, holding, measure].iter().any(|list| list.len() > MOST_ENTRIES) {
        Objection::Malformed
            .because(format!("`after`, `holding` and `measure` have at most {MOST_ENTRIES} entries each"))
    } else if *unreachable && !(after.is_empty() && within.is_none() && holding.is_empty()) {
        Objection::Malformed.because("a helper is about all runs, and has no `after`, `within` or `holding`")
    } else {
        Ok(())
    }
}

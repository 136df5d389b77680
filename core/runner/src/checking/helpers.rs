//! Restates a backend's helpers in a form that does not depend on how its job was written.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, anyhow};
use cairn_host::search::Invariant;
use cairn_model::btor2::{self, Written};
use cairn_model::{Equal, Model, NodeId, Sort};

use super::Reduced;

const LONGEST: usize = 64 << 20;
/// The most bits in all the values that the definitions add, since a short line can make a wide constant.
const MOST_BITS: u64 = 1 << 30;
const ONLY_LOGIC: &str = "its definitions add more than logic";

/// Begins a comment that lists the states of the query that the first ones of the helpers stand for.
const STATES: &str = "; states";

/// Reads helpers as a model whose first states stand for all those of `query`. A text that lists none has them so.
pub fn read_helpers(text: &str, query: &Model) -> anyhow::Result<Model> {
    let helpers = btor2::parse(text)?.model;
    let Some(list) = text.lines().next().and_then(|line| line.strip_prefix(STATES)) else {
        return Ok(helpers);
    };
    let mut model = with_inputs_of(query);
    let states = Vec::from_iter(query.states().iter().map(|it| model.add_state(query.sort(it.node))));
    let listed = list.split_whitespace().map(|place| states.get(place.parse::<usize>().ok()?).copied());
    let listed =
        listed.collect::<Option<Vec<_>>>().context("its helpers name a state that the model lacks")?;
    let copies = model.graft(&helpers, |at| listed.get(at).copied(), &helpers.constraints);
    model.constraints = copies.map_err(|cause| anyhow!("its helpers do not fit: {cause}"))?;
    Ok(model)
}

fn with_inputs_of(whole: &Model) -> Model {
    let mut model = Model::default();
    whole.inputs().iter().for_each(|&input| _ = model.add_input(whole.width(input)));
    model
}

impl Reduced {
    /// Gives BTOR2 whose constraints are the helpers: the backend's, and the equalities of the merged registers. It
    /// lists those of the whole model's first `states` that the job has. `None` if there are no helpers.
    pub fn helpers(&self, states: usize, invariant: Option<&Invariant>) -> Result<Option<String>, String> {
        if invariant.is_none() && self.merged.is_empty() {
            return Ok(None);
        }
        let (whole, mut model) = (&self.whole, with_inputs_of(&self.whole));
        let merged = self.merged.iter().flat_map(|&(state, ref equal)| match *equal {
            Equal::Constant(_) => [state, state],
            Equal::State(other) => [state, other],
        });
        let nodes = self.part.originals(whole).map(|(_, original)| original).chain(merged);
        let places =
            BTreeSet::from_iter(nodes.filter_map(|node| whole.as_state(node)).filter(|&it| it < states));
        let nodes = places.iter().map(|&place| whole.states()[place].node);
        let own: BTreeMap<NodeId, NodeId> =
            nodes.map(|node| (node, model.add_state(whole.sort(node)))).collect();
        if let Some(invariant) = invariant {
            let inputs = self.part.inputs_in(&mut model);
            let shared =
                self.part.originals(whole).filter_map(|(node, original)| Some((node, *own.get(&original)?)));
            model.constraints = restate(&self.written, invariant, &mut model, &inputs, shared)?;
        }
        for (state, equal) in &self.merged {
            let other = match equal {
                Equal::Constant(value) => model.constant(value.clone()),
                Equal::State(other) => own[other],
            };
            let helper = model.equal(own[state], other);
            model.constraints.push(helper);
        }
        let list = String::from_iter(places.iter().map(|place| format!(" {place}")));
        Ok(Some(format!("{STATES}{list}\n{}", btor2::write(&model, []).text)))
    }
}

/// Copies into `model` the helpers of a backend that had its job as `written`. `inputs` stand for those of the job, and
/// `shared` has the states of the job with the nodes that stand for them.
fn restate(
    written: &Written,
    invariant: &Invariant,
    model: &mut Model,
    inputs: &[NodeId],
    shared: impl Iterator<Item = (NodeId, NodeId)>,
) -> Result<Vec<NodeId>, String> {
    if invariant.definitions.len().max(4 * invariant.helpers.len()) > LONGEST {
        return Err(format!("it is over the limit of {} MiB", LONGEST >> 20));
    }
    weigh(&written.text, &invariant.definitions)?;
    let before = btor2::parse(&written.text).expect("cairn has written it");
    let after = btor2::parse(&(written.text.clone() + &invariant.definitions)).map_err(|error| {
        let line = error.line.saturating_sub(written.text.lines().count());
        format!("line {line} of its definitions is malformed: {:.200}", error.message)
    })?;
    if !after.model.only_adds_logic_to(&before.model) {
        return Err(ONLY_LOGIC.into());
    }
    let helper = |&id: &u32| match after.node(id) {
        Some(node) if after.model.sort(node) == Sort::Bv(1) => Ok(node),
        _ => Err(format!("its helper {id} is no node of one bit")),
    };
    let helpers = invariant.helpers.iter().map(helper).collect::<Result<Vec<_>, _>>()?;
    let place = |state| after.model.as_state(after.node(written.id(state))?);
    let shared: BTreeMap<_, _> = shared.filter_map(|(state, node)| Some((place(state)?, node))).collect();
    Ok(model.graft_onto(&after.model, inputs, |place| shared.get(&place).copied(), &helpers)?)
}

/// Refuses definitions that would take far more memory as a model than as text.
fn weigh(job: &str, definitions: &str) -> Result<(), String> {
    let (mut widths, mut bits) = (BTreeMap::new(), 0u64);
    let number = |word: Option<&str>| word.and_then(|it| it.parse::<u64>().ok());
    for (text, is_new) in [(job, false), (definitions, true)] {
        for mut words in text.lines().map(str::split_ascii_whitespace) {
            match (number(words.next()), words.next(), words.next()) {
                (Some(id), Some("sort"), Some("bitvec")) => {
                    widths.extend(number(words.next()).map(|width| (id, width)))
                }
                (Some(_), Some("input" | "state"), _) if is_new => return Err(ONLY_LOGIC.into()),
                (Some(_), _, sort) if is_new => {
                    bits = bits.saturating_add(*number(sort).and_then(|it| widths.get(&it)).unwrap_or(&0))
                }
                _ => {}
            }
        }
    }
    if bits > MOST_BITS { Err(format!("its definitions have over {MOST_BITS} bits")) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Restates a helper of a small job. The writer puts the second state first, since the other starts at its value.
    fn restated(definitions: &str, helper: u32) -> Result<Model, String> {
        let mut job = Model::default();
        let [copy, origin, free] = [1, 1, 2].map(|width| job.add_state(Sort::Bv(width)));
        let one = job.boolean(true);
        job.set_init(copy, origin);
        job.set_init(origin, one);
        let written = btor2::write(&job, []);
        let ids =
            [("BIT", 1), ("ONE", written.id(one)), ("COPY", written.id(copy)), ("FREE", written.id(free))];
        let definitions =
            ids.iter().fold(definitions.to_string(), |text, (name, id)| text.replace(name, &id.to_string()));
        let invariant = Invariant { definitions, helpers: vec![helper], k: 1 };
        let mut model = Model::default();
        let shared = [copy, origin, free].map(|state| (state, model.add_state(job.sort(state))));
        model.constraints = restate(&written, &invariant, &mut model, &[], shared.into_iter())?;
        Ok(model)
    }

    #[test]
    fn a_state_keeps_its_place_in_the_job() {
        let helpers = restated("90 output COPY\r\n", 90).unwrap();
        assert_eq!(helpers.constraints, [helpers.states()[0].node]);
    }

    #[test]
    fn listed_states_go_to_their_places_and_a_text_with_no_list_has_all_in_order() {
        let mut query = Model::default();
        [1, 4, 1].into_iter().for_each(|width| _ = query.add_state(Sort::Bv(width)));
        let read =
            |list: &str| read_helpers(&format!("{list}1 sort bitvec 1\n2 state 1\n3 constraint 2\n"), &query);
        let place = |list| read(list).map(|it| it.as_state(it.constraints[0])).map_err(|it| it.to_string());
        assert_eq!([place("; states 2\n"), place("")], [Ok(Some(2)), Ok(Some(0))]);
        assert!(
            place("; states 3\n").unwrap_err().contains("lacks")
                && place("; states 1\n").unwrap_err().contains("fit")
        );
    }

    #[test]
    fn definitions_add_logic_alone() {
        let start = "91 sort bitvec 2\n92 zero 91\n93 init 91 FREE 92";
        for line in
            ["91 input BIT", "91 state BIT\n92 next BIT 91 91", "91 constraint -ONE", "91 bad ONE", start]
        {
            let cause = restated(&format!("90 not BIT COPY\n{line}"), 90).unwrap_err();
            assert_eq!(cause, "its definitions add more than logic", "{line}");
        }
        assert!(restated("\n90 next BIT COPY ONE", 90).unwrap_err().starts_with("line 2 of its definitions"));
        let wide: String = (100..20_000).map(|id| format!("{id} constd 91 {id}\n")).collect();
        assert!(restated(&format!("91 sort bitvec 65536\n{wide}"), 90).unwrap_err().contains("bits"));
        assert!(restated("ONE zero BIT", 2).unwrap_err().contains("defined twice"));
        assert!(restated("90 output FREE", 90).unwrap_err().contains("no node of one bit"));
        assert!(restated("", 90).unwrap_err().contains("no node of one bit"));
    }
}

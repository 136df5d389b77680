//! Registers that stay constant, or equal to one another, in every run from reset.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::{Bv, Model, NodeId, Op, State, cone};

/// The most nodes that are built in all rounds together. A long pipeline takes a round for each of its stages.
const MOST_WORK: usize = 1 << 20;

/// What an input or a state may be replaced by.
#[derive(Clone, Debug, PartialEq)]
pub enum Equal {
    Constant(Bv),
    /// An earlier state, which is not replaced itself.
    State(NodeId),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Equalities(BTreeMap<NodeId, Equal>);

impl Equalities {
    /// Takes all registers that start alike to stay so, and gives up each equality that the next values do not share
    /// under that belief. So those that remain are inductive together (van Eijk, DATE 1998, by structure alone).
    pub fn find(model: &Model) -> Equalities {
        let start =
            |state: &State| model.as_const(state.init?).filter(|_| !model.sort(state.node).is_array());
        let constant = |state: &State| Some((state.node, Equal::Constant(start(state)?.clone())));
        let (mut believed, mut work) = (Equalities(model.states().iter().filter_map(constant).collect()), 0);
        while work < MOST_WORK {
            let refined = believed.refined(model, &mut work);
            if refined == believed {
                return believed;
            }
            believed = refined;
        }
        Equalities::default()
    }

    fn refined(&self, model: &Model, work: &mut usize) -> Equalities {
        let next = |node| model.states()[model.as_state(node).expect("only registers are believed")].next;
        let leader = |equal: &Equal| if let Equal::State(state) = *equal { Some(state) } else { None };
        let concerned = self.0.keys().copied().chain(self.0.values().filter_map(leader));
        let (mut scratch, mut copies) = (Model::default(), FxHashMap::<NodeId, NodeId>::default());
        let mut leaves = FxHashMap::default();
        for node in cone::combinational(model, concerned.map(next)) {
            let mut leaf = |leaf| *leaves.entry(leaf).or_insert_with(|| scratch.add_state(model.sort(leaf)));
            let copy = match (self.of(node), model.op(node)) {
                (Some(Equal::Constant(value)), _) => scratch.constant(value.clone()),
                (Some(&Equal::State(state)), _) => leaf(state),
                (None, Op::Input(_) | Op::State(_)) => leaf(node),
                (None, op) => scratch.build(op.map(|operand| copies[&operand])),
            };
            copies.insert(node, copy);
        }
        *work += copies.len() + self.0.len();
        let (mut refined, mut leaders) = (BTreeMap::new(), FxHashMap::default());
        for (&node, equal) in &self.0 {
            let class = match equal {
                Equal::Constant(value) => scratch.constant(value.clone()),
                Equal::State(state) => copies[&next(*state)],
            };
            let value = copies[&next(node)];
            let first = *leaders.entry((leader(equal), class, value)).or_insert(node);
            if value == class {
                refined.insert(node, equal.clone());
            } else if first != node {
                refined.insert(node, Equal::State(first));
            }
        }
        Equalities(refined)
    }

    /// The equalities among the registers that `roots` depend on. To merge one with a register outside would only make
    /// their cone larger.
    pub fn within(&self, model: &Model, roots: &[NodeId]) -> Equalities {
        let (mut kept, mut leaders) = (BTreeMap::new(), FxHashMap::default());
        for node in Equalities::default().influence(model, roots.iter().copied(), true) {
            let equal = match self.of(node) {
                None if model.as_state(node).is_none() => continue,
                None => Equal::State(*leaders.entry(node).or_insert(node)),
                Some(&Equal::State(leader)) => Equal::State(*leaders.entry(leader).or_insert(node)),
                Some(constant) => constant.clone(),
            };
            kept.extend((equal != Equal::State(node)).then_some((node, equal)));
        }
        Equalities(kept)
    }

    pub fn of(&self, node: NodeId) -> Option<&Equal> {
        self.0.get(&node)
    }

    pub fn insert(&mut self, node: NodeId, equal: Equal) {
        self.0.insert(node, equal);
    }

    /// The equalities of registers that a proof about `roots` may rest on, with those that they rest on themselves.
    pub fn behind(&self, model: &Model, roots: &[NodeId]) -> Vec<(NodeId, Equal)> {
        let nodes = self.influence(model, roots.iter().copied(), true).into_iter();
        let states = nodes.filter(|&node| model.as_state(node).is_some());
        states.filter_map(|node| Some((node, self.of(node)?.clone()))).collect()
    }

    /// The cone of influence in the order of the model. It goes on behind a replaced register only if `is_whole`.
    pub(crate) fn influence(
        &self,
        model: &Model,
        roots: impl IntoIterator<Item = NodeId>,
        is_whole: bool,
    ) -> Vec<NodeId> {
        let (mut seen, mut stack) = (vec![false; model.node_count()], Vec::from_iter(roots));
        while let Some(node) = stack.pop() {
            if std::mem::replace(&mut seen[node.index()], true) {
                continue;
            }
            stack.extend(model.op(node).operands());
            let Some(state) = model.as_state(node).map(|place| model.states()[place]) else { continue };
            if let Some(&Equal::State(other)) = self.of(node) {
                stack.push(other);
            }
            if is_whole || self.of(node).is_none() {
                stack.extend([state.next].into_iter().chain(state.init));
            }
        }
        model.nodes().filter(|node| seen[node.index()]).collect()
    }
}

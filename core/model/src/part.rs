//! The part of a model that some nodes depend on, as a model of its own, and the ways between the two.

use rustc_hash::FxHashMap;

use crate::equalities::{Equal, Equalities};
use crate::semantics::{binary, slice};
use crate::{BinaryOp, Bv, Model, NodeId, Op, PackedTrace};

/// A cone of influence. Its inputs and states are in the order of the whole model. It has no constraint or bad.
pub struct Part {
    pub model: Model,
    copies: FxHashMap<NodeId, NodeId>,
    /// For each input, its place in the whole model and the lowest of the bits that it has of that.
    inputs: Vec<(usize, u32)>,
    /// The place of each state in the whole model.
    states: Vec<usize>,
}

impl Part {
    /// The cone of influence of `roots`, node for node.
    pub fn of(whole: &Model, roots: impl IntoIterator<Item = NodeId>) -> Part {
        let equalities = Equalities::default();
        let add = |model: &mut Model, op| model.add(op).expect("it fits in the whole");
        Part::copy(whole, &equalities.influence(whole, roots, false), &equalities, &FxHashMap::default(), add)
    }

    /// The cone of influence of `roots` once the equalities are applied and constants are folded. An input loses the
    /// bits at either end that nothing reads.
    pub fn reduced(whole: &Model, roots: &[NodeId], equalities: &Equalities) -> Part {
        let nodes = equalities.influence(whole, roots.iter().copied(), false);
        let folded = Part::copy(whole, &nodes, equalities, &FxHashMap::default(), Model::build);
        let (none, roots) = (Equalities::default(), Vec::from_iter(roots.iter().map(|&it| folded.node(it))));
        let nodes = none.influence(&folded.model, roots.iter().copied(), false);
        let spans = spans_read(&folded.model, &nodes, &roots);
        let last = Part::copy(&folded.model, &nodes, &none, &spans, Model::build);
        let copies = folded.copies.iter().filter_map(|(&node, copy)| Some((node, *last.copies.get(copy)?)));
        Part {
            copies: copies.collect(),
            inputs: last.inputs.iter().map(|&(place, low)| (folded.inputs[place].0, low)).collect(),
            states: last.states.iter().map(|&place| folded.states[place]).collect(),
            model: last.model,
        }
    }

    /// Copies `nodes`, which are in order and have all that they depend on. `spans` has the inputs to narrow.
    fn copy(
        whole: &Model,
        nodes: &[NodeId],
        equalities: &Equalities,
        spans: &FxHashMap<NodeId, (u32, u32)>,
        make: impl Fn(&mut Model, Op) -> NodeId,
    ) -> Part {
        let (mut model, mut copies) = (Model::default(), FxHashMap::<NodeId, NodeId>::default());
        let (mut inputs, mut states, mut narrowed) = (Vec::new(), Vec::new(), FxHashMap::default());
        for &node in nodes {
            let copy = match (equalities.of(node), whole.op(node)) {
                (Some(Equal::Constant(value)), _) => model.constant(value.clone()),
                (Some(Equal::State(other)), _) => copies[other],
                (None, &Op::Input(place)) if let Some(&(high, low)) = spans.get(&node) => {
                    inputs.push((place as usize, low));
                    narrowed.insert(node, (model.add_input(high - low + 1), low));
                    continue;
                }
                (None, &Op::Input(place)) => {
                    inputs.push((place as usize, 0));
                    model.add_input(whole.width(node))
                }
                (None, &Op::State(place)) => {
                    states.push(place as usize);
                    model.add_state(whole.sort(node))
                }
                (None, &Op::Slice { arg, high, low }) if let Some(&(input, by)) = narrowed.get(&arg) => {
                    model.slice(input, high - by, low - by)
                }
                (None, op) => make(&mut model, op.map(|operand| copies[&operand])),
            };
            copies.insert(node, copy);
        }
        for state in states.iter().map(|&place| whole.states()[place]) {
            model.set_next(copies[&state.node], copies[&state.next]);
            state.init.inspect(|init| model.set_init(copies[&state.node], copies[init]));
        }
        Part { model, copies, inputs, states }
    }

    /// The node that stands for a root.
    pub fn node(&self, root: NodeId) -> NodeId {
        self.copies[&root]
    }

    /// The node of the whole model that each of the part's inputs and states stands for.
    pub fn originals(&self, whole: &Model) -> impl Iterator<Item = (NodeId, NodeId)> {
        let inputs =
            self.model.inputs().iter().zip(&self.inputs).map(|(&own, it)| (own, whole.inputs()[it.0]));
        inputs.chain(
            self.model
                .states()
                .iter()
                .zip(&self.states)
                .map(|(own, &at)| (own.node, whole.states()[at].node)),
        )
    }

    /// Those of a list for the whole model's states that are for the part's.
    pub fn of_states<T: Clone>(&self, all: &[T]) -> Vec<T> {
        self.states.iter().map(|&place| all[place].clone()).collect()
    }

    /// What the part sees of a run of the whole model.
    pub fn project(&self, trace: &PackedTrace) -> PackedTrace {
        let initial = self.states.iter().enumerate();
        let initial = initial.filter_map(|(own, place)| Some((own, trace.initial.get(place)?.clone())));
        let inputs = trace.inputs.map(|row| {
            let bits = |(&(place, low), &own)| slice(&row[place], low + self.model.width(own) - 1, low);
            self.inputs.iter().zip(self.model.inputs()).map(bits).collect()
        });
        PackedTrace { initial: initial.collect(), inputs }
    }

    /// A run of the whole model that the part sees as `trace`. `fill` gives the other inputs, by their nodes: in
    /// each cycle, or in each stretch of a long trace.
    pub fn lift(
        &self,
        whole: &Model,
        trace: &PackedTrace,
        mut fill: impl FnMut(NodeId) -> Bv,
    ) -> PackedTrace {
        let initial =
            trace.initial.iter().filter_map(|(&own, value)| Some((*self.states.get(own)?, value.clone())));
        let mut lifted = |own: Vec<Bv>| {
            let mut row = Vec::from_iter(whole.inputs().iter().map(|&input| fill(input)));
            for (&(place, low), mut value) in self.inputs.iter().zip(own) {
                let (rest, end) = (&row[place], low + value.width());
                if low > 0 {
                    value = binary(BinaryOp::Concat, &value, &slice(rest, low - 1, 0));
                }
                if end < rest.width() {
                    value = binary(BinaryOp::Concat, &slice(rest, rest.width() - 1, end), &value);
                }
                row[place] = value;
            }
            row
        };
        let inputs = match trace.inputs.is_long() {
            true => trace.inputs.map(lifted),
            false => trace.inputs.iter().map(|own| (lifted(own.to_vec()), 1)).collect(),
        };
        PackedTrace { initial: initial.collect(), inputs }
    }

    /// The nodes of `whole` that the part's inputs stand for. `whole` needs only the inputs of the whole model.
    pub fn inputs_in(&self, whole: &mut Model) -> Vec<NodeId> {
        let bits = |(&(place, low), &own): (&(usize, u32), _)| {
            whole.slice(whole.inputs()[place], low + self.model.width(own) - 1, low)
        };
        self.inputs.iter().zip(self.model.inputs()).map(bits).collect()
    }
}

/// The highest and lowest bit that is read of each input that `nodes` only take slices of.
fn spans_read(model: &Model, nodes: &[NodeId], roots: &[NodeId]) -> FxHashMap<NodeId, (u32, u32)> {
    let (mut spans, mut read_whole) = (FxHashMap::<NodeId, (u32, u32)>::default(), roots.to_vec());
    for &node in nodes {
        match *model.op(node) {
            Op::Slice { arg, high, low } if matches!(model.op(arg), Op::Input(_)) => {
                let span = spans.entry(arg).or_insert((high, low));
                *span = (span.0.max(high), span.1.min(low));
            }
            Op::State(place) => read_whole.push(model.states()[place as usize].next),
            ref op => read_whole.extend(op.operands()),
        }
    }
    read_whole.iter().for_each(|node| _ = spans.remove(node));
    spans
}

//! A solver's solution as a trace. Solvers spell arrays in many ways, so only bit-vectors are asked for: a
//! memory's first contents are its words at each index that the run uses.

use std::collections::BTreeSet;

use cairn_sdk::model::smt::{Place, name};
use cairn_sdk::model::{BinaryOp, Bv, Model, NodeId, Op, Sort, Trace, Value, cone};

use crate::dialogue::Dialogue;

/// The widest index of a memory that is asked for word by word, where memories are compared whole.
const ENUMERATED_INDEX: u32 = 12;

pub struct Reader {
    model: &'static Model,
    /// The nodes at which memories are read and written.
    indices: BTreeSet<NodeId>,
    compares_memories: bool,
    /// Whether the traces are sure to be what the solver found.
    pub is_exact: bool,
}

impl Reader {
    pub fn new(model: &'static Model) -> Reader {
        let (mut indices, mut compares_memories) = (BTreeSet::new(), false);
        for (node, _) in cone::influence(model, model.bads.iter().chain(&model.constraints).copied()) {
            match *model.op(node) {
                Op::Read(_, index) | Op::Write(_, index, _) => drop(indices.insert(index)),
                Op::Binary(BinaryOp::Eq, a, _) => compares_memories |= model.sort(a).is_array(),
                _ => {}
            }
        }
        Reader { model, indices, compares_memories, is_exact: !compares_memories }
    }

    /// Defines the indices of a cycle in advance, since nothing can be defined once there is a solution.
    pub fn note_indices(&self, dialogue: &mut Dialogue, cycle: usize) {
        self.indices.iter().for_each(|&index| drop(dialogue.script.term(cycle, index)));
    }

    pub fn ask(&self, dialogue: &mut Dialogue) {
        // A list of terms may not be empty.
        let mut terms = String::from("#b0");
        for &place in &dialogue.script.choices {
            match self.model.sort(place.1) {
                Sort::Bv(_) => terms += &format!(" {}", name(place)),
                Sort::Array { index, .. } => {
                    let words = self.indices(index, dialogue.cycles).into_iter();
                    terms.extend(words.map(|at| format!(" {at} (select {} {at})", name(place))));
                }
            }
        }
        dialogue.ask(&format!("(get-value ({terms}))"));
    }

    pub fn trace(&self, dialogue: &Dialogue, values: Vec<String>) -> Trace {
        let mut values = values.iter().skip(1);
        let mut next = |width| {
            let value = values.next().and_then(|text| number(text, width));
            value.unwrap_or_else(|| dialogue.run.abandon("gives values that do not fit the model"))
        };
        let zeros = self.model.inputs().iter().map(|&input| Bv::zero(self.model.width(input))).collect();
        let mut trace = Trace { inputs: vec![zeros; dialogue.cycles], ..Trace::default() };
        for &(cycle, node) in &dialogue.script.choices {
            let (sort, width) = (self.model.sort(node), self.model.width(node));
            let mut value = Value::zero(sort);
            match (&mut value, sort) {
                (Value::Array(array), Sort::Array { index, .. }) => {
                    self.indices(index, dialogue.cycles)
                        .iter()
                        .for_each(|_| array.write(next(index), next(width)));
                }
                (value, _) => *value = Value::Bv(next(width)),
            }
            match *self.model.op(node) {
                Op::Input(index) => trace.inputs[cycle][index as usize] = value.bv().clone(),
                _ => trace.initial.extend(self.model.as_state(node).map(|state| (state, value))),
            }
        }
        trace
    }

    fn indices(&self, width: u32, cycles: usize) -> Vec<String> {
        if self.compares_memories && width <= ENUMERATED_INDEX {
            return (0..1 << width).map(|at| format!("(_ bv{at} {width})")).collect();
        }
        let nodes = self.indices.iter().filter(|&&node| self.model.width(node) == width);
        nodes.flat_map(|&node| (0..cycles).map(move |cycle| -> Place { (cycle, node) })).map(name).collect()
    }
}

/// Parses `#b0110`, `#x6` or `(_ bv6 4)`.
fn number(text: &str, width: u32) -> Option<Bv> {
    match text.split_at_checked(2)? {
        ("#b", digits) => Bv::parse(width, digits, 2),
        ("#x", digits) => Bv::parse(width, digits, 16),
        _ => Bv::parse(width, text.split_whitespace().nth(1)?.strip_prefix("bv")?, 10),
    }
}

//! Finds the inputs and registers of one design in another that a patch has changed, so that runs can go between them.

use std::collections::{BTreeMap, VecDeque};

use cairn_model::{Array, Bv, Design, Model, NodeId, Sort, Trace, Value};

/// For each input and state of one design, its place in another.
#[derive(Clone)]
pub struct Counterpart {
    pub(crate) inputs: Vec<Option<usize>>,
    states: Vec<Option<usize>>,
}

impl Counterpart {
    pub fn new(from: &Design, to: &Design) -> Counterpart {
        let states = |model: &Model| model.states().iter().map(|state| state.node).collect();
        Counterpart {
            inputs: places(from, to, |model| model.inputs().to_vec()),
            states: places(from, to, states),
        }
    }

    /// The first values of a trace, for the model of `to`.
    pub(crate) fn initial(&self, initial: &BTreeMap<usize, Value>, to: &Model) -> BTreeMap<usize, Value> {
        let open = self.states.iter().zip(to.states()).enumerate().filter(|(_, it)| it.1.init.is_none());
        let value = |known: &Option<usize>, node| resized(initial.get(known.as_ref()?)?, to.sort(node));
        open.filter_map(|(place, (known, state))| Some((place, value(known, state.node)?))).collect()
    }

    /// A trace of `from` for the model of `to`. An input that only that one has is zero.
    pub fn carry(&self, trace: &Trace, to: &Model) -> Trace {
        let row = |row: &Vec<Bv>| {
            let value = |(known, &node): (&Option<usize>, &NodeId)| match known {
                Some(known) => word(&row[*known], to.width(node)),
                None => Bv::zero(to.width(node)),
            };
            self.inputs.iter().zip(to.inputs()).map(value).collect()
        };
        Trace { initial: self.initial(&trace.initial, to), inputs: trace.inputs.iter().map(row).collect() }
    }
}

/// Pairs nodes by their names. Those that have none pair up in order: first within a line, and then within a file.
fn places(from: &Design, to: &Design, nodes: fn(&Model) -> Vec<NodeId>) -> Vec<Option<usize>> {
    let labels = |Design { model, symbols }: &Design| {
        let (names, unknowns) =
            (symbols.names(), BTreeMap::from_iter(symbols.unknowns.iter().map(|it| (it.node, it))));
        let label = |node| match unknowns.get(&node) {
            Some(it) => [
                format!("{} {:?}", it.what, it.at),
                format!("{} {:?}", it.what, it.at.as_ref().map(|at| &at.file)),
            ],
            None => [0, 1].map(|_| names.get(&node).copied().unwrap_or_default().to_string()),
        };
        Vec::from_iter(nodes(model).into_iter().map(label))
    };
    let (known, wanted) = (labels(from), labels(to));
    let (mut places, mut is_taken) = (vec![None; wanted.len()], vec![false; known.len()]);
    for pass in 0..2 {
        let mut free: BTreeMap<&str, VecDeque<usize>> = BTreeMap::new();
        (0..known.len())
            .filter(|&it| !is_taken[it])
            .for_each(|it| free.entry(&known[it][pass]).or_default().push_back(it));
        for (place, label) in places.iter_mut().zip(&wanted).filter(|it| it.0.is_none()) {
            *place = free.get_mut(&*label[pass]).and_then(VecDeque::pop_front);
            place.inspect(|&it| is_taken[it] = true);
        }
    }
    places
}

fn word(value: &Bv, width: u32) -> Bv {
    if value.width() == width {
        value.clone()
    } else {
        Bv::from_bits((0..width).map(|bit| bit < value.width() && value.bit(bit)))
    }
}

fn resized(value: &Value, sort: Sort) -> Option<Value> {
    match (value, sort) {
        (Value::Bv(value), Sort::Bv(width)) => Some(Value::Bv(word(value, width))),
        (Value::Array(old), Sort::Array { index, word: width }) => {
            let mut new = Array::filled(index, word(old.fill(), width));
            old.words().for_each(|(at, value)| new.write(word(at, index), word(value, width)));
            Some(Value::Array(new))
        }
        _ => None,
    }
}

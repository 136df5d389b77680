//! Every value that some nodes can take. The tests of the kernel and of the program include this file.

use cairn_model::{Array, Bv, Model, NodeId, Sort, Value};

pub fn bits(sort: Sort) -> u32 {
    match sort {
        Sort::Bv(width) => width,
        Sort::Array { index, word } => word << index,
    }
}

/// Every combination of values of the nodes.
pub fn combinations(model: &Model, nodes: &[NodeId]) -> Vec<Vec<Value>> {
    let decode = |mut number: u64| {
        let mut take = |width| {
            let value = Bv::new(width, number);
            number >>= width;
            value
        };
        let value = |&node| match model.sort(node) {
            Sort::Bv(width) => Value::Bv(take(width)),
            Sort::Array { index, word } => {
                let mut array = Array::filled(index, Bv::zero(word));
                (0..1 << index).for_each(|at| array.write(Bv::new(index, at), take(word)));
                Value::Array(array)
            }
        };
        nodes.iter().map(value).collect()
    };
    (0..1 << nodes.iter().map(|&node| bits(model.sort(node))).sum::<u32>()).map(decode).collect()
}

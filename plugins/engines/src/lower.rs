//! A job with registers in place of its memories, and without the state that cannot matter.

use cairn_sdk::model::{Model, NodeId, Op, Sort};

/// The most bits of memory that are made into latches.
const MOST_BITS: u64 = 1 << 17;
/// The widest index that [`Model::flattened`] takes.
const WIDEST_INDEX: u32 = 16;

pub struct Lowered {
    /// The lowered model. Its first inputs are the job's; the others stand for reads of memories that are left out.
    pub model: Model,
    /// Where the job has each of the lowered model's states.
    pub origins: Vec<Origin>,
    /// The bits of the smallest memory that is left out.
    pub left_out: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Origin {
    pub state: usize,
    /// The word's index, if the state is a memory.
    pub word: u64,
}

/// The bits of a memory of this sort, or 0 for a bit-vector.
fn bits(sort: Sort) -> u64 {
    match sort {
        Sort::Bv(_) => 0,
        Sort::Array { index: index @ ..=WIDEST_INDEX, word } => u64::from(word) << index,
        Sort::Array { .. } => u64::MAX,
    }
}

/// Lowers a job, or returns `None` if the memories to keep are too large. A memory of over `kept` bits is left out, and
/// gives any word at each read. That only adds runs, so a proof stays true.
pub fn lower(job: &Model, kept: u64) -> Option<Lowered> {
    let cut = |node: NodeId| job.op(node).operands().map(|it| bits(job.sort(it))).find(|&size| size > kept);
    let (mut matters, mut stack) =
        (vec![false; job.node_count()], [&job.bads[..], &job.constraints].concat());
    while let Some(node) = stack.pop() {
        if !std::mem::replace(&mut matters[node.index()], true) && cut(node).is_none() {
            let state = job.as_state(node).map(|index| job.states()[index]);
            stack.extend(
                job.op(node).operands().chain(state.map(|it| it.next)).chain(state.and_then(|it| it.init)),
            );
        }
    }
    let states = || job.states().iter().filter(|state| matters[state.node.index()]);
    if states().fold(0, |all: u64, state| all.saturating_add(bits(job.sort(state.node)))) > MOST_BITS {
        return None;
    }

    let (mut model, mut origins, mut left_out) = (Model::default(), Vec::new(), Vec::new());
    let inputs: Vec<_> = job.inputs().iter().map(|&input| model.add_input(job.width(input))).collect();
    let mut copies = vec![None; job.node_count()];
    for node in job.nodes().filter(|node| matters[node.index()]) {
        copies[node.index()] = Some(match (job.op(node), cut(node)) {
            (_, Some(size)) => {
                left_out.push(size);
                model.add_input(job.width(node))
            }
            (&Op::Input(index), _) => inputs[index as usize],
            (&Op::State(index), _) => {
                let words = (bits(job.sort(node)) / u64::from(job.width(node))).max(1);
                origins.extend((0..words).map(|word| Origin { state: index as usize, word }));
                model.add_state(job.sort(node))
            }
            (op, _) => model.build(op.map(|operand| copies[operand.index()].expect("it matters"))),
        });
    }
    let copy = |node: NodeId| copies[node.index()].expect("it matters");
    for state in states() {
        model.set_next(copy(state.node), copy(state.next));
        state.init.inspect(|&init| model.set_init(copy(state.node), copy(init)));
    }
    model.bads = job.bads.iter().copied().map(copy).collect();
    model.constraints = job.constraints.iter().copied().map(copy).collect();
    Some(Lowered { model: model.flattened()?, origins, left_out: left_out.into_iter().min() })
}

//! Copies a design without the nodes and unknowns that nothing uses.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::code::Code;
use cairn_model::{Design, Model, NodeId, Op, Substitution, cone};

pub fn prune(design: Design) -> Design {
    let Design { model: mut old, mut symbols } = design;
    let (unknowns, origins) = (std::mem::take(&mut symbols.unknowns), std::mem::take(&mut symbols.origins));
    let mut code = std::mem::take(&mut symbols.code);
    let named = symbols.nodes_mut();
    let checks = old.bads.iter().chain(&old.constraints).copied();
    let roots = named.iter().map(|node| **node).chain(checks);
    let mut kept: BTreeSet<_> = cone::influence(&old, roots).into_iter().map(|(node, _)| node).collect();
    keep_for_code(&mut old, &mut code, &mut kept);

    let mut model = Model::default();
    let mut new = BTreeMap::new();
    for node in kept {
        let copy = match old.op(node) {
            Op::Input(_) => model.add_input(old.width(node)),
            Op::State(_) => model.add_state(old.sort(node)),
            op => model.add(op.map(|operand| new[&operand])).expect("it fitted before"),
        };
        new.insert(node, copy);
    }
    for state in old.states().iter().filter(|state| new.contains_key(&state.node)) {
        model.set_next(new[&state.node], new[&state.next]);
        state.init.into_iter().for_each(|init| model.set_init(new[&state.node], new[&init]));
    }
    model.bads = old.bads.iter().map(|node| new[node]).collect();
    model.constraints = old.constraints.iter().map(|node| new[node]).collect();
    named.into_iter().for_each(|node| *node = new[node]);
    (symbols.unknowns, symbols.origins, symbols.code) = (unknowns, origins, code);
    let renumber = |node: &mut NodeId| new.get(node).map(|copy| *node = *copy).is_some();
    symbols.unknowns.retain_mut(|unknown| renumber(&mut unknown.node));
    symbols.origins.retain_mut(|(node, _)| renumber(node));
    symbols.code.nodes_mut().into_iter().for_each(|node| *node = new[node]);
    Design { model, symbols }
}

/// Keeps the logic that the code refers to. An input or a state that nothing else needs is 0 there.
fn keep_for_code(model: &mut Model, code: &mut Code, kept: &mut BTreeSet<NodeId>) {
    code.stores.retain(|store| kept.contains(&store.state));
    let leaves = model.inputs().iter().copied().chain(model.states().iter().map(|state| state.node));
    let lost: Vec<_> = leaves.filter(|leaf| !kept.contains(leaf) && !model.sort(*leaf).is_array()).collect();
    let mut zeros: Substitution = lost.into_iter().map(|it| (it, model.number(model.width(it), 0))).collect();
    let mut open = Vec::new();
    for node in code.nodes_mut().into_iter().filter(|node| !kept.contains(node)) {
        *node = zeros.apply(model, *node);
        open.push(*node);
    }
    while let Some(node) = open.pop() {
        if kept.insert(node) {
            open.extend(model.op(node).operands());
        }
    }
}

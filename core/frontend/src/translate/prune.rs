//! Copies a design without the nodes and unknowns that nothing uses.

use std::collections::BTreeMap;

use cairn_model::{Design, Model, NodeId, Op, cone};

pub fn prune(design: Design) -> Design {
    let Design { model: old, mut symbols } = design;
    let (unknowns, origins) = (std::mem::take(&mut symbols.unknowns), std::mem::take(&mut symbols.origins));
    let code = std::mem::take(&mut symbols.code);
    let named = symbols.nodes_mut();
    let checks = old.bads.iter().chain(&old.constraints).copied();
    let roots = named.iter().map(|node| **node).chain(checks);
    let mut kept: Vec<_> = cone::influence(&old, roots).into_iter().map(|(node, _)| node).collect();
    kept.sort();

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
    symbols.code.retain(renumber);
    Design { model, symbols }
}

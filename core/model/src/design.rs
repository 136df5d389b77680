//! A model with its names, and the two texts in which both are stored and sent.

use crate::symbols::Symbols;
use crate::{Model, NodeId, Op, Sort, btor2};

#[derive(Clone, Debug, Default)]
pub struct Design {
    pub model: Model,
    pub symbols: Symbols,
}

impl Design {
    /// The model as BTOR2, and the symbols as JSON that refers to nodes by their BTOR2 ids. Nodes
    /// that neither the transition system nor a symbol needs are left out.
    pub fn to_texts(&self) -> (String, String) {
        let mut symbols = self.symbols.clone();
        let nodes = symbols.nodes_mut();
        let written = btor2::write(&self.model, nodes.iter().map(|node| **node));
        nodes.into_iter().for_each(|node| *node = NodeId(written.id(*node)));
        (written.text, serde_json::to_string(&symbols).expect("symbols are plain data"))
    }

    pub fn from_texts(model: &str, symbols: &str) -> Result<Design, String> {
        let parsed = btor2::parse(model).map_err(|error| error.to_string())?;
        let mut symbols: Symbols = serde_json::from_str(symbols).map_err(|error| error.to_string())?;
        for node in symbols.nodes_mut() {
            *node = parsed.node(node.0).ok_or_else(|| format!("a symbol names no node: {}", node.0))?;
        }
        let model = parsed.model;
        let checks = (symbols.assertions.len(), symbols.assumptions.len());
        if checks != (model.bads.len(), model.constraints.len()) {
            return Err("the symbols describe other assertions or assumptions than the model has".into());
        }
        let guards = symbols.assertions.iter();
        let guards = guards.flat_map(|it| [it.guard, it.underway, it.antecedent, it.checked]).flatten();
        let ticks = symbols.domains().iter().map(|domain| domain.tick);
        let phases = symbols.resets().iter().map(|reset| reset.phase);
        if guards.chain(ticks).chain(phases).any(|node| model.sort(node) != Sort::Bv(1)) {
            return Err("a guard, a clock or a reset is not one bit".into());
        }
        let is_input_bit = |node| matches!(model.op(node), Op::Input(_)) && model.width(node) == 1;
        if !symbols.resets().iter().filter_map(|reset| reset.again).all(is_input_bit) {
            return Err("a reset returns by something that is no input of one bit".into());
        }
        Ok(Design { model, symbols })
    }
}

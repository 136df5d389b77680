//! The declarations that only checks use: properties, sequences, clocking blocks and defaults.

use super::clocking::Clocking;
use super::rewrite::{Rewriter, code};
use super::skeleton::{Kind, Node};

impl Rewriter<'_, '_> {
    /// Takes out a declaration that cairn expands by itself, and says whether the item is one.
    pub fn named(&mut self, node: &Node) -> bool {
        let (own, whole) = (&self.tokens[node.head..node.range.end], node.range.clone());
        let (first, place) = (&own[0], own[0].place);
        match own {
            // A name must be left for an `import`, and any use of it must fail.
            [_, name, ..] if first.is_any(&["property", "sequence"]) => {
                self.replace(whole, code(place, "typedef logic %;", &[std::slice::from_ref(name)]), None)
            }
            [_, second, ..] if first.is("default") && (second.is("disable") || node.kind == Kind::Simple) => {
                self.replace(whole, code(place, ";", &[]), None)
            }
            _ if node.kind == Kind::Opaque
                && let Some(block) = Clocking::parse(own) =>
            {
                self.clocking_block(node, block)
            }
            _ if first.is("modport") => self.modport(node),
            _ => {
                self.checker_instance(node);
                return false;
            }
        }
        true
    }
}

//! The declarations that only checks use: properties, sequences, clocking blocks, defaults and checkers.

use cairn_sva::token::split;

use super::actions::bracketed;
use super::print::Side;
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
            _ if node.kind == Kind::Opaque && own.iter().take(2).any(|word| word.is("clocking")) => {
                if !first.is("global") && own.iter().filter(|token| token.is(";")).count() == 1 {
                    self.replace(whole, code(place, ";", &[]), None);
                }
            }
            _ => return false,
        }
        true
    }

    /// Makes a module of a checker whose ports all have types, and says whether it did.
    pub fn checker(&mut self, node: &Node) -> bool {
        let (tokens, open) = (self.tokens, node.head + 2);
        let ports = tokens.get(open..).and_then(bracketed).unwrap_or_default();
        let is_untyped = split(ports, ",")
            .first()
            .is_some_and(|first| first.iter().filter(|it| !it.is("input")).count() < 2)
            || ports.iter().any(|token| token.is_any(&["untyped", "sequence", "property", "event"]));
        let Some(end) =
            node.range.clone().rev().take(3).find(|&at| tokens[at].is("endchecker") && !is_untyped)
        else {
            return false;
        };
        for (at, word) in [(node.head, "module"), (end, "endmodule")] {
            self.replace(at..at + 1, code(tokens[at].place, word, &[]), None);
        }
        if ports.first().is_some_and(|first| !first.is_any(&["input", "output"])) {
            self.insert(open + 1, Side::Before, vec![(code(ports[0].place, "input", &[]), None)]);
        }
        true
    }
}

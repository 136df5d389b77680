//! A checker becomes a module. Each untyped port gets a type parameter, which each instance sets.

use std::collections::HashMap;

use cairn_sva::token::{Token, split};

use super::actions::{before, bracketed};
use super::print::Side;
use super::rewrite::{Rewriter, code};
use super::skeleton::Node;

pub struct Port<'p, 't> {
    /// The port's direction, type, name and default, as far as they are written.
    tokens: &'p [Token<'t>],
    name: &'p Token<'t>,
    is_untyped: bool,
}

/// The ports of each checker that can be a module, by its name.
pub type Checkers<'p, 't> = HashMap<&'p str, Vec<Port<'p, 't>>>;

/// The ports of a checker, unless one is a sequence, a property or an event.
fn ports<'p, 't>(tokens: &'p [Token<'t>], checker: &Node) -> Option<Vec<Port<'p, 't>>> {
    let list = tokens.get(checker.head + 2..).and_then(bracketed).unwrap_or_default();
    let mut is_untyped = true;
    let port = |tokens: &'p [Token<'t>]| {
        let (name, ty) = before(tokens, "=").split_last()?;
        is_untyped = match ty {
            _ if name.is("]") => false,
            [] => is_untyped,
            [.., last] => last.is_any(&["input", "untyped"]),
        };
        Some(Port { tokens, name, is_untyped })
    };
    let is_data = !list.iter().any(|token| token.is_any(&["sequence", "property", "event"]));
    split(list, ",").into_iter().map(port).collect::<Option<_>>().filter(|_| is_data)
}

impl<'p, 't> Rewriter<'p, 't> {
    fn checkers(&self) -> &Checkers<'p, 't> {
        self.scopes.checkers.get_or_init(|| {
            let all = self.program.files.iter().flat_map(|file| {
                let nodes = file.items.iter().flat_map(Node::descendants);
                nodes.filter(|it| file.tokens[it.head].is("checker")).map(|it| (&file.tokens, it))
            });
            all.filter_map(|(tokens, it)| Some((&*tokens.get(it.head + 1)?.text, ports(tokens, it)?)))
                .collect()
        })
    }

    /// Makes a module of a checker whose ports are all data, and says whether it did.
    pub fn checker(&mut self, node: &Node) -> bool {
        let (tokens, open, place) = (self.tokens, node.head + 2, self.tokens[node.head].place);
        let end = node.range.clone().rev().take(3).find(|&at| tokens[at].is("endchecker"));
        let Some((end, ports)) = end.zip(ports(tokens, node)) else { return false };
        for (at, word) in [(node.head, "module"), (end, "endmodule")] {
            self.replace(at..at + 1, code(tokens[at].place, word, &[]), None);
        }
        let mut start = open + 1;
        for (number, port) in ports.iter().enumerate() {
            let name = start + before(port.tokens, "=").len() - 1;
            if port.is_untyped {
                self.replace(start..name, code(place, &format!("input type${number}"), &[]), None);
            } else if !port.tokens[0].is_any(&["input", "output"])
                && (number == 0 || ports[number - 1].is_untyped)
            {
                self.insert(start, Side::Before, vec![(code(place, "input", &[]), None)]);
            }
            start += port.tokens.len() + 1;
        }
        let untyped = ports.iter().enumerate().filter(|(_, port)| port.is_untyped);
        let types = Vec::from_iter(untyped.map(|(number, _)| format!("parameter type type${number}")));
        if !types.is_empty() {
            self.insert(
                open,
                Side::Before,
                vec![(code(place, &format!("#({})", types.join(", ")), &[]), None)],
            );
        }
        true
    }

    /// Gives an instance of a checker the types of what is connected to its untyped ports.
    pub fn checker_instance(&mut self, node: &Node) {
        let own = &self.tokens[node.head..node.range.end];
        let Some(open) = own.iter().position(|token| token.is("(")) else { return };
        let Some(at) = open.checked_sub(2).filter(|&at| at == 0 || own[0].is("bind")) else { return };
        let Some(ports) = self.checkers().get(&*own[at].text) else { return };
        let connections = split(bracketed(&own[open..]).unwrap_or_default(), ",");
        let untyped = ports.iter().enumerate().filter(|(_, port)| port.is_untyped);
        let types = untyped
            .map(|(number, port)| code(own[at].place, ", type(%)", &[port.actual(number, &connections)]));
        let types = types.collect::<Vec<_>>().concat();
        if let [_, types @ ..] = &types[..] {
            self.insert(node.head + at + 1, Side::After, vec![(code(own[at].place, "#(%)", &[types]), None)]);
        }
    }
}

impl<'p, 't> Port<'p, 't> {
    /// What an instance connects to this port, whose place is `number`.
    fn actual(&self, number: usize, connections: &[&'p [Token<'t>]]) -> &'p [Token<'t>] {
        let namesake = std::slice::from_ref(self.name);
        let given = connections.iter().enumerate().find_map(|(at, connection)| match connection {
            [dot, name, rest @ ..] if dot.is(".") => {
                (name.text == self.name.text).then(|| bracketed(rest).unwrap_or(namesake))
            }
            _ => (at == number).then_some(*connection),
        });
        let is_implicit =
            connections.iter().any(|it| matches!(it, [dot, star] if dot.is(".") && star.is("*")));
        let default = split(self.tokens, "=").get(1).copied().filter(|_| !is_implicit);
        given.filter(|tokens| !tokens.is_empty()).or(default).unwrap_or(namesake)
    }
}

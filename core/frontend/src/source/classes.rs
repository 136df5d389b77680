//! The design's variables that classes may assign. No class is modelled, so those variables are not either.

use std::collections::BTreeSet;

use cairn_sva::token::{ASSIGNMENTS, Token};

use super::Unmodelled;
use super::actions::variables;
use super::rewrite::Rewriter;
use super::site::{Site, variable_start};
use super::skeleton::{Kind, Node};
use crate::Refusal;

/// The path of each variable that comes before an assignment operator or a step.
fn assigned_paths<'a>(tokens: &'a [Token]) -> impl Iterator<Item = String> + 'a {
    let operators =
        (0..tokens.len()).filter(|&at| tokens[at].is_any(&ASSIGNMENTS) || tokens[at].is_any(&["++", "--"]));
    operators.filter_map(|at| variables(&tokens[variable_start(tokens, at)?..at]).pop())
}

impl Rewriter<'_, '_> {
    /// Notes what the classes of a module assign, and what is assigned through a virtual handle to an interface.
    pub fn class_effects(&mut self, node: &Node) {
        let unit = Site { file: self.file, tokens: self.tokens, node };
        let is_class =
            |it: &Site| it.node.kind == Kind::Opaque && it.own().iter().take(2).any(|word| word.is("class"));
        let mut found = Vec::new();
        for class in unit.items().into_iter().filter(is_class) {
            let names = assigned_paths(class.own()).filter_map(|path| Some(path.split('.').next()?.into()));
            found.push((class.first(), "a class", names.collect::<BTreeSet<String>>()));
        }
        let name = unit
            .unit_name()
            .filter(|_| unit.first().is("interface") && self.mentions.contains_key("virtual"));
        let files = || self.program.files.iter().map(|file| &file.tokens);
        let is_handle =
            |run: &&[Token]| run[0].is("virtual") && run[1..].iter().any(|it| Some(&*it.text) == name);
        if let Some(handle) = name.and_then(|_| files().flat_map(|it| it.windows(3)).find(is_handle)) {
            let paths = files().flat_map(|tokens| assigned_paths(tokens));
            let members =
                paths.flat_map(|path| path.split('.').skip(1).map(String::from).collect::<Vec<_>>());
            found.push((&handle[0], "a virtual interface", members.collect()));
        }
        for (token, what, assigned) in found {
            let cause = Refusal { at: Some(self.program.texts.location(token.place)), what: what.into() };
            self.unmodelled(
                token,
                Unmodelled { cause, assigned, checks: Vec::new(), switches_checks: false },
            );
        }
    }
}

//! The variables that an action block may assign, by itself or through the subroutines that it calls.

use std::collections::{BTreeSet, HashMap};

use cairn_sva::token::Token;

use super::Program;
use super::skeleton::{Kind, Node};

pub const ASSIGNMENTS: [&str; 14] =
    ["=", "<=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "<<<=", ">>>="];

/// The tasks and functions of all scopes, by name, each with the tokens of its file.
pub struct Subroutines<'p, 't>(HashMap<&'p str, Vec<(&'p [Token<'t>], &'p Node)>>);

impl<'p, 't> Subroutines<'p, 't> {
    pub fn new(program: &'p Program<'t>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for file in &program.files {
            let nodes = file.items.iter().flat_map(Node::descendants);
            for node in nodes.filter(|node| node.kind == Kind::Subroutine) {
                let own = &file.tokens[node.head..node.range.end];
                let is_name = |pair: &&[Token]| pair[0].is_name() && pair[1].is_any(&["(", ";"]);
                if let Some([name, _]) = own.windows(2).find(is_name) {
                    by_name.entry(&*name.text).or_default().push((&file.tokens[..], node));
                }
            }
        }
        Subroutines(by_name)
    }

    /// Each as it is written but with no selects, such as `u.errors`. In doubt a variable is listed.
    pub fn assigned(&self, tokens: &[Token<'t>], actions: &[Node]) -> BTreeSet<String> {
        let (mut assigned, mut called) = (BTreeSet::new(), BTreeSet::new());
        let mut bodies = vec![(tokens, actions)];
        while let Some((tokens, body)) = bodies.pop() {
            for node in body.iter().flat_map(Node::descendants).filter(|node| node.kind == Kind::Simple) {
                let statement = &tokens[node.head..node.range.end];
                assigned.extend(variables(target(statement)));
                for (at, name) in statement.iter().enumerate() {
                    for &(file, callee) in self.0.get(&*name.text).into_iter().flatten() {
                        if file[callee.range.clone()].iter().any(|it| it.is_any(&["output", "inout", "ref"]))
                        {
                            assigned.extend(variables(&statement[at + 1..]));
                        }
                        if called.insert(std::ptr::from_ref(callee)) {
                            bodies.push((file, &callee.children));
                        }
                    }
                }
            }
        }
        assigned
    }
}

/// The part of a statement that has all that it assigns.
fn target<'a, 't>(statement: &'a [Token<'t>]) -> &'a [Token<'t>] {
    if statement.iter().any(|token| token.is_any(&["++", "--"])) {
        return statement;
    }
    let mut depth = 0;
    let is_assignment = |token: &Token| {
        depth += token.nesting();
        depth == 0 && token.is_any(&ASSIGNMENTS)
    };
    &statement[..statement.iter().position(is_assignment).unwrap_or(0)]
}

/// The dotted names outside square brackets.
fn variables(tokens: &[Token]) -> Vec<String> {
    let (mut paths, mut depth, mut is_member) = (Vec::<String>::new(), 0, false);
    for token in tokens {
        depth += i32::from(token.is("[")) - i32::from(token.is("]"));
        if depth == 0 && token.is_name() {
            let name = token.text.trim_start_matches('\\');
            match paths.last_mut().filter(|_| is_member) {
                Some(path) => path.extend([".", name]),
                None => paths.push(name.into()),
            }
        }
        is_member = token.is(".");
    }
    paths
}

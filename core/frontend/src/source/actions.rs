//! What code that does not run would do, by itself or through the subroutines that it calls.

use std::collections::{BTreeSet, HashMap};

use cairn_sva::token::{ASSIGNMENTS, Token, closing, split};

use super::Program;
use super::skeleton::{Kind, Node, is_declaration};

/// The system tasks and methods that assign arguments, each with the position of the first, and whether it is the only.
const WRITERS: [(&str, usize, bool); 15] = [
    ("$cast", 0, true),
    ("$deposit", 0, true),
    ("$fgets", 0, true),
    ("$fread", 0, true),
    ("$random", 0, true),
    ("$urandom", 0, true),
    ("$sformat", 0, true),
    ("$swrite", 0, true),
    ("$dist_uniform", 0, true),
    ("$ferror", 1, true),
    ("$readmemb", 1, true),
    ("$readmemh", 1, true),
    ("$fscanf", 2, false),
    ("$sscanf", 2, false),
    ("randomize", 0, false),
];

#[derive(Default)]
pub struct Effects<'p, 't> {
    /// The variables that the code may assign, without selects, such as `u.errors`. In doubt a variable is listed.
    pub assigned: BTreeSet<String>,
    /// The keyword of each check in the subroutines.
    pub checks: Vec<&'p Token<'t>>,
    /// Whether the code turns checks on or off, as `$assertoff` does.
    pub switches_checks: bool,
}

/// The tasks and functions of all scopes, by name, each with the tokens of its file.
pub struct Subroutines<'p, 't>(HashMap<&'p str, Vec<(&'p [Token<'t>], &'p Node)>>);

impl<'p, 't> Subroutines<'p, 't> {
    pub fn new(program: &'p Program<'t>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for site in program.sites(Kind::Subroutine).chain(program.imports()) {
            if let Some(name) = site.subroutine_name() {
                by_name.entry(&*site.tokens[name].text).or_default().push((site.tokens, site.node));
            }
        }
        Subroutines(by_name)
    }

    pub fn assigned(&self, tokens: &[Token<'t>], code: &[Node]) -> BTreeSet<String> {
        self.effects(tokens, code).assigned
    }

    /// The subroutines that may do more than return a value.
    pub fn impure(&self) -> BTreeSet<&'p str> {
        let acts = |&(tokens, node): &(&[Token<'t>], &Node)| {
            tokens[node.range.clone()].iter().any(|token| token.is_any(&["output", "inout", "ref", "import"]))
                || self
                    .assigned(tokens, &node.children)
                    .iter()
                    .any(|path| !self.0.contains_key(path.as_str()))
        };
        self.0.iter().filter(|(_, all)| all.iter().any(acts)).map(|(name, _)| *name).collect()
    }

    pub fn effects(&self, tokens: &[Token<'t>], code: &[Node]) -> Effects<'p, 't> {
        let (mut effects, mut called) = (Effects::default(), BTreeSet::new());
        let mut bodies = vec![(tokens, code, Vec::new(), false)];
        while let Some((tokens, body, mut locals, is_elsewhere)) = bodies.pop() {
            let mut own = Vec::new();
            for node in body.iter().flat_map(Node::descendants) {
                let statement = &tokens[node.head..node.range.end];
                let header = statement.get(1..).and_then(bracketed).filter(|_| statement[0].is("for"));
                for part in header.map_or(vec![statement], |header| split(header, ";")) {
                    if (node.kind == Kind::Simple || header.is_some()) && !part.is_empty() {
                        locals.extend(
                            split(part, ",")
                                .into_iter()
                                .filter(|_| is_declaration(part))
                                .filter_map(declared),
                        );
                        own.extend(split(part, ",").into_iter().flat_map(targets));
                    }
                }
                for at in node.gaps().flatten() {
                    effects.switches_checks |= tokens[at].text.starts_with("$assert");
                    own.extend(written_arguments(&tokens[at..]));
                    for &(file, callee) in self.0.get(&*tokens[at].text).into_iter().flatten() {
                        let ports = ports(file, callee);
                        own.extend(outputs(&ports, &tokens[at + 1..]));
                        let is_elsewhere = is_elsewhere || at > 0 && tokens[at - 1].is(".");
                        if called.insert((std::ptr::from_ref(callee), is_elsewhere)) {
                            let keywords = callee.descendants().into_iter().map(|node| &file[node.head]);
                            effects.checks.extend(keywords.filter(|it| {
                                it.is_any(&["assert", "assume", "restrict", "cover", "$error", "$fatal"])
                            }));
                            bodies.push((
                                file,
                                &callee.children,
                                ports.into_iter().filter_map(declared).collect(),
                                is_elsewhere,
                            ));
                        }
                    }
                }
            }
            let is_local = |path: &String| locals.iter().any(|local| path.split('.').next() == Some(local));
            // A subroutine of another instance assigns that instance's variables, whose scope is not known here.
            let scope = if is_elsewhere { "?." } else { "" };
            effects
                .assigned
                .extend(own.iter().filter(|path| !is_local(path)).map(|path| format!("{scope}{path}")));
        }
        effects
    }
}

/// The variables that a system task at the start of the tokens assigns.
fn written_arguments(call: &[Token]) -> Vec<String> {
    let Some(&(_, first, is_only)) = WRITERS.iter().find(|(name, ..)| call[0].is(name)) else {
        return Vec::new();
    };
    let arguments = bracketed(&call[1..]).map_or(Vec::new(), |list| split(list, ","));
    arguments.into_iter().skip(first).take(if is_only { 1 } else { usize::MAX }).flat_map(variables).collect()
}

/// The tokens up to the first such separator outside all brackets, or all of them.
pub fn before<'a, 't>(tokens: &'a [Token<'t>], separator: &str) -> &'a [Token<'t>] {
    split(tokens, separator).first().unwrap_or(&tokens)
}

/// The declaration of each port of a subroutine, in its header or its body.
fn ports<'a, 't>(tokens: &'a [Token<'t>], subroutine: &Node) -> Vec<&'a [Token<'t>]> {
    let header = before(&tokens[subroutine.head..subroutine.range.end], ";");
    let listed = header.iter().position(|token| token.is("(")).and_then(|open| bracketed(&header[open..]));
    let statements = subroutine.children.iter().map(|node| &tokens[node.head..node.range.end]);
    let lists = listed.into_iter().chain(statements.filter(|it| it.first().is_some_and(is_direction)));
    lists.flat_map(|list| split(list, ",")).collect()
}

fn is_direction(token: &Token) -> bool {
    token.is_any(&["input", "output", "inout", "ref"])
}

/// The tokens inside the brackets that `tokens` start with.
pub fn bracketed<'a, 't>(tokens: &'a [Token<'t>]) -> Option<&'a [Token<'t>]> {
    tokens.first().filter(|token| token.is("(")).and_then(|_| Some(&tokens[1..closing(tokens, 0)?]))
}

/// The name that one part of a declaration declares.
fn declared(part: &[Token]) -> Option<String> {
    variables(before(part, "=")).pop()
}

/// The variables that a call gives to ports that are no inputs. `rest` follows the subroutine's name.
fn outputs(ports: &[&[Token]], rest: &[Token]) -> Vec<String> {
    let arguments = bracketed(rest).map_or(Vec::new(), |list| split(list, ","));
    let (mut is_input, mut found) = (true, Vec::new());
    for (place, port) in ports.iter().enumerate() {
        is_input = port.iter().find(|token| is_direction(token)).map_or(is_input, |it| it.is("input"));
        let given = arguments.iter().enumerate().find_map(|(at, argument)| match argument {
            [dot, name, value @ ..] if dot.is(".") => (declared(port)? == name.text).then_some(value),
            _ => (at == place).then_some(argument),
        });
        found.extend(given.filter(|_| !is_input).into_iter().flat_map(variables));
    }
    found
}

/// The variables that a statement assigns, or steps with `++` or `--`.
pub fn targets(statement: &[Token]) -> Vec<String> {
    let assigned =
        ASSIGNMENTS.iter().map(|operator| before(statement, operator)).min_by_key(|part| part.len());
    let mut found = assigned.filter(|part| part.len() < statement.len()).map_or(Vec::new(), variables);
    for at in (0..statement.len()).filter(|&at| statement[at].is_any(&["++", "--"])) {
        found.extend(match statement.get(at + 1) {
            Some(next) if next.is_name() => variables(&statement[at + 1..]).into_iter().next(),
            _ => variables(&statement[..at]).pop(),
        });
    }
    found
}

/// The dotted names outside square brackets.
pub fn variables(tokens: &[Token]) -> Vec<String> {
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

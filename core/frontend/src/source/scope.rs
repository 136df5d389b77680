//! What a property can see: named properties, the default clock and reset, and which names are hidden.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use cairn_sva::temporal::{Declaration, Library, Obstacle};
use cairn_sva::token::{Token, closing, split};

use super::checkers::Checkers;
use super::clocking::{Clocking, ClockingUses};
use super::skeleton::{Kind, Node};

/// The system functions whose value follows from the type of their argument.
const QUERIES: [&str; 7] = ["$bits", "$size", "$low", "$high", "$left", "$right", "$dimensions"];

/// A procedural loop or a subroutine.
#[derive(Clone, Copy)]
pub struct Repetition<'p, 't> {
    pub header: &'p [Token<'t>],
    /// Whether the body assigns a name that the header declares.
    pub changes_counter: bool,
}

#[derive(Default)]
pub struct Scope<'p, 't> {
    /// The names that the scope declares, and possibly more.
    names: HashSet<&'p str>,
    /// Those of the names that are parameters, genvars, types, enum members or subroutines.
    constants: HashSet<&'p str>,
    declarations: HashMap<&'p str, Declaration<'t>>,
    /// The imports: each package, with a name or `*`.
    imports: Vec<(&'p str, &'p str)>,
    /// The clocking blocks by name. The global one is also `$global_clock`.
    clockings: HashMap<&'p str, Clocking<'p, 't>>,
    /// The default clock: an event, or the name of a clocking block.
    default_clock: Option<&'p [Token<'t>]>,
    default_disable: Option<&'p [Token<'t>]>,
    /// Whether the scope is procedural, so that no wire can read its variables.
    is_procedural: bool,
    repetition: Option<Repetition<'p, 't>>,
}

impl<'p, 't> Scope<'p, 't> {
    /// The scope of `items`. `header` is what comes before them, such as ports.
    pub fn new(
        tokens: &'p [Token<'t>],
        header: &'p [Token<'t>],
        items: &[Node],
        is_procedural: bool,
    ) -> Self {
        let mut scope = Scope { is_procedural, ..Scope::default() };
        scope.import(header);
        for (open, _) in header.iter().enumerate().filter(|(_, token)| token.is("(")) {
            let inside = &header[open + 1..closing(header, open).unwrap_or(open + 1)];
            let names = declared(inside.split(|token| token.is(";")).next().unwrap_or_default());
            let is_constant =
                !is_procedural && header[..open].last().is_some_and(|it| it.is_any(&["#", "for"]));
            scope.constants.extend(names.iter().filter(|_| is_constant));
            scope.names.extend(names);
        }
        scope.add(tokens, items);
        scope
    }

    pub fn add(&mut self, tokens: &'p [Token<'t>], items: &[Node]) {
        for node in items {
            let own = &tokens[node.head..node.range.end];
            match (node.kind, own) {
                (Kind::Region, _) => self.add(tokens, &node.children),
                (Kind::Subroutine, _) => {
                    self.names.extend(subroutine_name(own));
                    self.constants.extend(subroutine_name(own));
                }
                (Kind::Opaque | Kind::Simple, [word, name, rest @ ..])
                    if word.is_any(&["property", "sequence", "let"]) =>
                {
                    self.names.insert(&name.text);
                    self.declarations.insert(&name.text, declaration(word.is("let"), rest));
                }
                (_, [_, disable, _, condition @ .., _]) if disable.is("disable") && own[0].is("default") => {
                    self.default_disable = Some(condition)
                }
                (Kind::Opaque, [word, ..]) if let Some(block) = Clocking::parse(own) => {
                    let names = block.name.into_iter().chain(word.is("global").then_some("$global_clock"));
                    self.clockings.extend(names.map(|name| (name, block)));
                    self.default_clock = word.is("default").then_some(block.event).or(self.default_clock);
                }
                (_, [word, clocking, rest @ ..]) if word.is("default") && clocking.is("clocking") => {
                    self.default_clock = rest.get(..1)
                }
                (Kind::Simple, [word, ..]) if word.is("import") => self.import(own),
                (Kind::Simple, [word, ..]) if !word.is_any(&["assign", "bind", "defparam", "modport"]) => {
                    let (names, is_constant) =
                        (declared(own), word.is_any(&["parameter", "localparam", "genvar", "typedef"]));
                    self.constants.extend(names.iter().filter(|_| is_constant));
                    self.names.extend(names)
                }
                _ => {}
            }
        }
    }

    /// Declares the variables of a `foreach`.
    pub fn add_indices(&mut self, header: &'p [Token<'t>]) {
        let indices = header.windows(2).filter(|pair| pair[0].is_any(&["[", ","]));
        self.names.extend(indices.map(|pair| &*pair[1].text));
    }

    /// Declares the variables that a `for` counts with, wherever the source declares them.
    pub fn add_counters(&mut self, header: &'p [Token<'t>]) {
        let first = header.split(|token| token.is(";")).next().unwrap_or_default();
        self.names.extend(first.windows(2).filter(|pair| pair[1].is("=")).map(|pair| &*pair[0].text));
    }

    fn import(&mut self, tokens: &'p [Token<'t>]) {
        for statement in
            tokens.split_inclusive(|token| token.is(";")).filter(|it| it.iter().any(|it| it.is("import")))
        {
            let items = statement.windows(3).filter(|item| item[1].is("::"));
            self.imports.extend(items.map(|item| (&*item[0].text, &*item[2].text)));
        }
    }
}

/// The name of a task or a function, from all its tokens.
pub fn subroutine_name<'p>(tokens: &'p [Token]) -> Option<&'p str> {
    tokens.windows(2).find(|pair| pair[0].is_name() && pair[1].is_any(&["(", ";"])).map(|pair| &*pair[0].text)
}

/// Parses a property, a sequence or a `let` from the tokens after its name.
fn declaration<'t>(is_let: bool, tokens: &[Token<'t>]) -> Declaration<'t> {
    let close = tokens.first().filter(|open| open.is("(")).and_then(|_| closing(tokens, 0));
    let rest = tokens.get(close.map_or(1, |close| close + 2)..).unwrap_or_default();
    let body = rest.split(|token| token.is_any(&["endproperty", "endsequence"])).next().unwrap_or_default();
    let body = body.split_last().filter(|(last, _)| last.is(";")).map_or(body, |(_, body)| body);
    let formals = close.map_or(Vec::new(), |close| tokens[1..close].to_vec());
    Declaration { is_let, formals, body: body.to_vec() }
}

/// The names that a statement declares, if it is a declaration. It errs towards more.
pub fn declared<'p>(tokens: &'p [Token]) -> Vec<&'p str> {
    let (mut names, mut depth, mut enumeration, mut is_value) = (Vec::new(), 0, None, false);
    for (at, token) in tokens.iter().enumerate() {
        depth += token.nesting();
        enumeration = if token.is("enum") { Some(depth + 1) } else { enumeration.filter(|_| !token.is("}")) };
        if depth == 0 || Some(depth) == enumeration {
            is_value = token.text.ends_with('=') || is_value && !token.is_any(&[",", "}"]);
            let ends = tokens.get(at + 1).is_none_or(|next| next.is_any(&[",", ";", "=", "[", "(", "}"]));
            if at > 0 && !is_value && ends && token.is_name() && !tokens[at - 1].is_any(&[".", "::"]) {
                names.push(&*token.text);
            }
        }
    }
    names
}

/// The indices of the names that are looked up where the tokens stand.
pub fn free<'a>(tokens: &'a [Token]) -> impl Iterator<Item = usize> + 'a {
    let is_member = |at: usize| at > 0 && tokens[at - 1].is_any(&[".", "::"]);
    let is_package = |at: usize| tokens.get(at + 1).is_some_and(|next| next.is("::"));
    (0..tokens.len()).filter(move |&at| tokens[at].is_name() && !is_member(at) && !is_package(at))
}

#[derive(Default)]
pub struct Scopes<'p, 't> {
    /// The open scopes, the innermost last.
    pub open: Vec<Scope<'p, 't>>,
    pub packages: HashMap<&'p str, Scope<'p, 't>>,
    /// Whether the tokens at hand go into generate loops, where the counters of the procedural ones are parameters.
    pub is_unrolled: bool,
    /// Surveys of the whole program, which are made on first use.
    pub clocking_uses: OnceCell<ClockingUses<'p>>,
    pub checkers: OnceCell<Checkers<'p, 't>>,
}

impl<'p, 't> Scopes<'p, 't> {
    /// Fails if a scope inside the one at `depth` gives one of the names another meaning.
    pub fn unhidden<'n>(
        &self,
        depth: usize,
        mut names: impl Iterator<Item = &'n str>,
    ) -> Result<(), Obstacle> {
        let (outer, inner) = self.open.split_at(depth + 1);
        let is_hidden = |name: &&str| {
            let mut around = outer.iter().rev().take_while(|scope| !scope.names.contains(name));
            let meant = around.find_map(|scope| self.provider(scope, name));
            let is_other = |scope| self.provider(scope, name).is_some_and(|package| Some(package) != meant);
            inner.iter().any(|scope| scope.names.contains(name) || is_other(scope))
        };
        let what =
            |name| format!("`{name}`, which is declared again between its property or default and here");
        names.find(is_hidden).map_or(Ok(()), |name| Err(Obstacle::Unsupported(what(name))))
    }

    fn default(
        &self,
        of: fn(&Scope<'p, 't>) -> Option<&'p [Token<'t>]>,
    ) -> Result<Option<&'p [Token<'t>]>, Obstacle> {
        let found = self.open.iter().enumerate().rev().find_map(|(depth, scope)| Some((depth, of(scope)?)));
        let checked = |(depth, tokens): (usize, &'p [Token<'t>])| {
            self.unhidden(depth, free(tokens).map(|at| &*tokens[at].text)).map(|()| tokens)
        };
        found.map(checked).transpose()
    }

    pub fn default_disable(&self) -> Result<Option<&'p [Token<'t>]>, Obstacle> {
        self.default(|scope| scope.default_disable)
    }

    pub fn default_clock(&self) -> Result<Option<Vec<Token<'t>>>, Obstacle> {
        self.default(|scope| scope.default_clock)?.map(|event| self.event(event)).transpose()
    }

    /// The clocking block that a name means, with the depth of its scope.
    pub fn clocking(&self, name: &str) -> Option<(usize, Clocking<'p, 't>)> {
        let has = |scope: &Scope| scope.clockings.contains_key(name) || scope.names.contains(name);
        let depth = self.open.iter().rposition(has)?;
        Some((depth, *self.open[depth].clockings.get(name)?))
    }

    /// Marks the innermost scope as that of a loop or a subroutine, whose body has `assigned` these variables.
    pub fn repeat(&mut self, header: &'p [Token<'t>], assigned: &BTreeSet<String>) {
        let scope = self.open.last_mut().expect("the loop's scope is open");
        let changes_counter = assigned.iter().any(|name| scope.names.contains(name.as_str()));
        scope.repetition = Some(Repetition { header, changes_counter });
    }

    /// The procedural loops and the subroutine around the tokens at hand, the outermost first.
    pub fn repetitions(&self) -> impl Iterator<Item = Repetition<'p, 't>> {
        self.open.iter().filter_map(|scope| scope.repetition)
    }

    /// Whether an expression is the same in each cycle, given the counters of the loops around it. In doubt it is not.
    pub fn is_constant(&self, tokens: &[Token]) -> bool {
        let mut is_queried = vec![false; tokens.len()];
        for at in (0..tokens.len()).filter(|&at| tokens[at].is_any(&QUERIES)) {
            is_queried[at..=closing(tokens, at + 1).unwrap_or(at)].fill(true);
        }
        let is_fixed = |at: usize| match self.open.iter().rfind(|it| it.names.contains(&*tokens[at].text)) {
            Some(scope) if scope.is_procedural => scope.repetition.is_some(),
            Some(scope) => is_queried[at] || scope.constants.contains(&*tokens[at].text),
            None => is_queried[at] || tokens.get(at + 1).is_none_or(|next| !next.is(".")),
        };
        let is_call =
            |it: &Token| it.text.starts_with('$') && !it.is_any(&["$clog2", "$signed", "$unsigned"]);
        free(tokens).all(is_fixed) && tokens.iter().all(|it| !is_call(it) || it.is_any(&QUERIES))
    }

    /// The event of the clocking block that the tokens name, or else the tokens themselves.
    pub fn event(&self, tokens: &[Token<'t>]) -> Result<Vec<Token<'t>>, Obstacle> {
        let [name] = tokens else { return Ok(tokens.to_vec()) };
        match self.clocking(&name.text) {
            Some((depth, Clocking { event, .. })) => {
                self.unhidden(depth, free(event).map(|at| &*event[at].text)).map(|()| event.to_vec())
            }
            None => Ok(tokens.to_vec()),
        }
    }

    /// The tokens, with the event in place of each `@name` and `@(name)` of a clocking block.
    pub fn with_events(&self, mut rest: &[Token<'t>]) -> Result<Vec<Token<'t>>, Obstacle> {
        let mut tokens = Vec::new();
        while let Some(token) = rest.split_off_first() {
            tokens.push(token.clone());
            let (name, length) = match rest {
                [open, name, close, ..] if token.is("@") && open.is("(") && close.is(")") => (name, 3),
                [name, ..] if token.is("@") && !name.is("(") => (name, 1),
                _ => continue,
            };
            let event = self.event(std::slice::from_ref(name))?;
            tokens.extend(
                [vec![Token::new("(", name.place)], event, vec![Token::new(")", name.place)]].concat(),
            );
            rest = &rest[length..];
        }
        Ok(tokens)
    }

    /// A name in the tokens that a block, a loop or a subroutine declares or imports.
    pub fn local<'a>(&self, tokens: &'a [Token]) -> Option<&'a str> {
        let has =
            |scope: &Scope<'p, 't>, name| scope.names.contains(name) || self.provider(scope, name).is_some();
        let hides = |scope: &Scope| scope.is_procedural && !(self.is_unrolled && scope.repetition.is_some());
        let is_local = |name: &&'a str| self.open.iter().any(|scope| hides(scope) && has(scope, *name));
        free(tokens).map(|at| &*tokens[at].text).find(is_local)
    }

    /// The package from which a scope imports a name.
    fn provider(&self, scope: &Scope<'p, 't>, name: &str) -> Option<&'p str> {
        let has = |package: &str| self.packages.get(package).is_some_and(|it| it.names.contains(name));
        let by = |wanted: &str| scope.imports.iter().find(|(package, item)| *item == wanted && has(package));
        by(name).or_else(|| by("*")).map(|(package, _)| *package)
    }

    /// A package's declaration, with each name from a package qualified, since it is expanded elsewhere.
    fn of_package(&self, package: &str, name: &str) -> Option<Declaration<'t>> {
        let scope = self.packages.get(package)?;
        let found = scope.declarations.get(name)?;
        let own = own_names(found);
        let qualified = |tokens: &[Token<'t>]| {
            let mut result = tokens.to_vec();
            let foreign: Vec<_> = free(tokens).filter(|&at| !own.contains(&*tokens[at].text)).collect();
            for at in foreign.into_iter().rev() {
                let name = &*tokens[at].text;
                let from =
                    if scope.names.contains(name) { Some(package) } else { self.provider(scope, name) };
                let words = from.into_iter().flat_map(|from| [from, "::"]);
                result.splice(at..at, words.map(|word| Token::new(word.to_string(), tokens[at].place)));
            }
            result
        };
        Some(Declaration { formals: qualified(&found.formals), body: qualified(&found.body), ..*found })
    }
}

/// A declaration's formal arguments and local variables.
fn own_names<'d>(declaration: &'d Declaration) -> HashSet<&'d str> {
    let formals =
        split(&declaration.formals, ",").into_iter().filter_map(|formal| split(formal, "=").first()?.last());
    let locals = declaration.parts().0.into_iter().flat_map(declared);
    formals.map(|name| &*name.text).chain(locals).collect()
}

impl<'t> Library<'t> for Scopes<'_, 't> {
    fn find(&self, package: Option<&str>, name: &str) -> Result<Option<Declaration<'t>>, Obstacle> {
        if let Some(package) = package {
            return Ok(self.of_package(package, name));
        }
        for (depth, scope) in self.open.iter().enumerate().rev() {
            if let Some(found) = scope.declarations.get(name) {
                let own = own_names(found);
                for tokens in [&found.formals, &found.body] {
                    let names = free(tokens).map(|at| &*tokens[at].text);
                    self.unhidden(depth, names.filter(|name| !own.contains(name)))?;
                }
                return Ok(Some(Declaration { body: self.with_events(&found.body)?, ..found.clone() }));
            } else if scope.names.contains(name) {
                return Ok(None);
            } else if let Some(package) = self.provider(scope, name) {
                return Ok(self.of_package(package, name));
            }
        }
        Ok(None)
    }
}

//! Assertions that each index is in range and no divisor is zero, wherever the design evaluates one.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use cairn_sva::token::{ASSIGNMENTS, Token, closing};

use super::asynchronous::{condition, decision, edges};
use super::{Edits, is_pure};
use crate::source::actions::Subroutines;
use crate::source::print::Side;
use crate::source::rewrite::code;
use crate::source::site::{Site, declared_name, inside, outside, parts, variable_start};
use crate::source::skeleton::{Kind, is_declaration};
use crate::source::{HOOK, Program};
use crate::{AutoCheck, Recipe};

/// Whether a check's name is that of an assertion from this pass.
pub fn is_auto_check(name: &str) -> bool {
    let label = name.rsplit('.').next().unwrap_or(name);
    label.starts_with("auto_index_") || label.starts_with("auto_divide_")
}

struct Finder<'f, 't> {
    program: &'f Program<'t>,
    recipe: &'f Recipe,
    /// The names of generate blocks and instances, whose indices select no value.
    scopes: HashSet<&'f str>,
    impure: BTreeSet<&'f str>,
}

pub fn add<'t>(program: &Program<'t>, recipe: &Recipe, edits: &mut Edits<'t>) {
    if ![AutoCheck::Index, AutoCheck::Divide].iter().any(|kind| recipe.auto_checks.contains(kind)) {
        return;
    }
    let finder =
        Finder { program, recipe, scopes: scopes(program), impure: Subroutines::new(program).impure() };
    for item in program.units().filter(|it| !it.1.first().is("package")).flat_map(|it| it.1.items()) {
        let (tokens, own) = (item.tokens, item.node.head..item.node.range.end - 1);
        if item.first().text.starts_with("always") {
            finder.process(item, edits);
            continue;
        }
        let expressions: Vec<Range<usize>> = match &*item.first().text {
            _ if item.node.kind != Kind::Simple => continue,
            "assign" => parts(tokens, own.start + 1..own.end, ",")
                .into_iter()
                .flat_map(|it| sides(tokens, it))
                .collect(),
            "wire" => {
                item.declarators().into_iter().filter_map(|it| sides(tokens, it).into_iter().nth(1)).collect()
            }
            _ if item.first().is_name() && tokens[own.end - 1].is(")") => {
                Vec::from_iter(outside(tokens, own).filter_map(|at| inside(tokens, at)).last())
            }
            _ => continue,
        };
        let checks: Vec<_> =
            expressions.into_iter().flat_map(|it| finder.checks(tokens, it, &[], "final")).collect();
        if !checks.is_empty() {
            edits.add_items(item, checks);
        }
    }
}

fn scopes<'p>(program: &'p Program) -> HashSet<&'p str> {
    let mut names = HashSet::new();
    for site in program.outermost().flat_map(Site::descendants) {
        names.extend(site.node.label.map(|at| &*site.tokens[at].text));
        let ports = site.port_list().into_iter().flat_map(|list| parts(site.tokens, list, ","));
        let of_interfaces =
            ports.filter(|port| site.tokens[port.start].is_name() || site.tokens[port.start].is("interface"));
        let arrays = of_interfaces
            .filter_map(|port| declared_name(site.tokens, port.clone()).filter(|&at| at > port.start));
        names.extend(arrays.map(|at| &*site.tokens[at].text));
        match site.own() {
            [begin, colon, name, ..] if begin.is("begin") && colon.is(":") => names.extend([&*name.text]),
            [module, .., close, _] if site.node.kind == Kind::Simple && module.is_name() && close.is(")") => {
                let own = site.node.head..site.node.range.end;
                let outer: Vec<&Token> = outside(site.tokens, own).map(|at| &site.tokens[at]).collect();
                if outer.iter().all(|token| !token.is_any(&ASSIGNMENTS)) {
                    names.extend(outer.into_iter().filter(|token| token.is_name()).map(|token| &*token.text));
                }
            }
            _ => {}
        }
    }
    names
}

/// The target and the value of an assignment, or else the whole range.
fn sides(tokens: &[Token], range: Range<usize>) -> Vec<Range<usize>> {
    match outside(tokens, range.clone()).find(|&at| tokens[at].is_any(&ASSIGNMENTS)) {
        Some(at) => vec![range.start..at, at + 1..range.end],
        None => vec![range],
    }
}

impl<'t> Finder<'_, 't> {
    fn process(&self, process: Site<'_, 't>, edits: &mut Edits<'t>) {
        let reset = edges(process).filter(|(edges, _)| edges.len() > 1).and_then(|(_, body)| decision(body));
        let (tokens, mut open) = (process.tokens, vec![process]);
        while let Some(statement) = open.pop() {
            let (mut checks, mut earlier) = (Vec::new(), Vec::new());
            match statement.node.kind {
                Kind::Check { .. } => continue,
                Kind::Simple
                    if is_declaration(statement.own()) || statement.first().text.starts_with('$') => {}
                Kind::Simple => {
                    let sides = sides(tokens, statement.node.head..statement.node.range.end - 1);
                    checks.extend(sides.into_iter().flat_map(|side| self.checks(tokens, side, &[], "")));
                }
                Kind::Choice
                    if tokens[statement.node.range.end - 1].is("endcase")
                        && condition(statement, 0).is_none() =>
                {
                    let subject = statement.node.gaps().flatten().find_map(|at| inside(tokens, at));
                    checks.extend(subject.into_iter().flat_map(|it| self.checks(tokens, it, &[], "")));
                }
                Kind::Choice => {
                    let is_reset = reset.is_some_and(|it| it.origin() == statement.origin());
                    for (arm, test) in (0..).map_while(|arm| Some((arm, condition(statement, arm)?))) {
                        if !is_reset {
                            checks.extend(self.checks(tokens, test.clone(), &earlier, ""));
                            earlier.extend(code(statement.place(), "!(%) &&", &[&tokens[test]]));
                        } else if arm > 0 {
                            // Nothing may come before the test of an asynchronous reset.
                            let own = self.checks(tokens, test.clone(), &[], "");
                            if !own.is_empty() {
                                edits.insert(
                                    statement.file,
                                    test.start - 2,
                                    Side::Before,
                                    code(statement.place(), "begin %", &[&own]),
                                );
                                edits.insert(
                                    statement.file,
                                    statement.node.range.end,
                                    Side::After,
                                    code(statement.place(), "end", &[]),
                                );
                            }
                        }
                    }
                }
                _ => {}
            }
            if !checks.is_empty() {
                edits.wrap(statement, &checks, &[]);
            }
            open.extend(statement.children());
        }
    }

    /// The assertions for one expression. `earlier` has the conditions under which it is evaluated, each with `&&`.
    fn checks(
        &self,
        tokens: &[Token<'t>],
        expression: Range<usize>,
        earlier: &[Token<'t>],
        timing: &str,
    ) -> Vec<Token<'t>> {
        let (mut checks, mut seen) = (Vec::new(), HashSet::new());
        for at in expression.clone() {
            let (kind, claim) = match &*tokens[at].text {
                "[" if self.recipe.auto_checks.contains(&AutoCheck::Index) => {
                    ("index", self.in_range(tokens, at))
                }
                "/" | "%" if self.recipe.auto_checks.contains(&AutoCheck::Divide) => {
                    ("divide", is_not_zero(tokens, at, expression.end))
                }
                _ => continue,
            };
            let (place, Some(claim)) = (tokens[at].place, claim) else { continue };
            let claim = match &[earlier, &guards(tokens, expression.clone(), at)].concat()[..] {
                [guard @ .., _] => code(place, "!(%) || %", &[guard, &claim]),
                [] => claim,
            };
            let is_plain = is_pure(&claim, &self.impure) && claim.iter().all(|it| !it.text.contains(HOOK));
            if is_plain && seen.insert(cairn_sva::token::join(&claim)) {
                let line = self.program.texts.location(place).line;
                checks.extend(code(place, &format!("auto_{kind}_{line}: assert {timing} (%);"), &[&claim]));
            }
        }
        checks
    }

    /// The claim that the select at `open` is in range, if its index may vary.
    fn in_range(&self, tokens: &[Token<'t>], open: usize) -> Option<Vec<Token<'t>>> {
        let (within, place) = (open + 1..closing(tokens, open)?, tokens[open].place);
        let array = &tokens[variable_start(tokens, open)?..open];
        let is_scope = self.scopes.contains(&*tokens[open - 1].text)
            && tokens.get(within.end + 1).is_some_and(|it| it.is_any(&[".", ")"]));
        let width = outside(tokens, within.clone()).find(|&at| tokens[at].is_any(&["+:", "-:"]));
        let index = within.start..width.unwrap_or(within.end);
        let is_range = parts(tokens, index.clone(), ":").len() > parts(tokens, index.clone(), "?").len();
        if is_scope || is_range || !tokens[index.clone()].iter().any(Token::is_name) {
            return None;
        }
        let first = match &tokens[index] {
            one @ [_] => code(place, "longint'(%)", &[one]),
            several => code(place, "longint'(type(%)'(%))", &[several; 2]),
        };
        let other = |pattern| width.map(|at| code(place, pattern, &[&first, &tokens[at + 1..within.end]]));
        let low = other("% - longint'(%) + 1").filter(|_| width.is_some_and(|at| tokens[at].is("-:")));
        let high = other("% + longint'(%) - 1").filter(|_| low.is_none());
        Some(code(
            place,
            "% >= $low(%) && % <= $high(%)",
            &[low.as_ref().unwrap_or(&first), array, high.as_ref().unwrap_or(&first), array],
        ))
    }
}

/// The claim that the divisor after `operator` is not zero, at no greater a width than the division has.
fn is_not_zero<'t>(tokens: &[Token<'t>], operator: usize, end: usize) -> Option<Vec<Token<'t>>> {
    let (divisor, place) = (divisor(tokens, operator + 1..end)?, tokens[operator].place);
    Some(match variable_start(tokens, operator).filter(|_| divisor.len() > 1) {
        Some(start) => code(place, "(1'b1 ? % : %) != '0", &[divisor, &tokens[start..operator]]),
        None => code(place, "% != '0", &[divisor]),
    })
}

/// The operand at the start of a range, if it may vary.
fn divisor<'a, 't>(tokens: &'a [Token<'t>], range: Range<usize>) -> Option<&'a [Token<'t>]> {
    let continues = |&at: &usize| {
        let token = &tokens[at];
        at == range.start
            || token.nesting() != 0
            || token.is_any(&[".", "::", "**"])
            || token.text.starts_with(|first: char| first.is_alphanumeric() || "_$'\\".contains(first))
                && !token.is("inside")
    };
    let mut depth = 0;
    let is_outside = |at: &usize| {
        depth += tokens[*at].nesting();
        depth < 0 || depth == 0 && !continues(at)
    };
    let operand = &tokens[range.start..range.clone().find(is_outside).unwrap_or(range.end)];
    operand.iter().any(Token::is_name).then_some(operand)
}

/// The conditions of `?:`, `&&` and `||` under which an expression evaluates the token at `at`, each with `&&`.
fn guards<'t>(tokens: &[Token<'t>], mut range: Range<usize>, at: usize) -> Vec<Token<'t>> {
    let mut found = Vec::new();
    let mut add =
        |pattern, test: Range<usize>| found.extend(code(tokens[at].place, pattern, &[&tokens[test]]));
    loop {
        let holder = |symbol| parts(tokens, range.clone(), symbol).into_iter().find(|it| it.contains(&at));
        range = holder(",").unwrap_or(range.clone());
        let marks: Vec<usize> =
            outside(tokens, range.clone()).filter(|&it| tokens[it].is_any(&["?", ":"])).collect();
        let mut depth = 0;
        let colon = marks.iter().find(|&&it| {
            depth += if tokens[it].is("?") { 1 } else { -1 };
            depth == 0
        });
        if let (Some(&question), Some(&colon)) = (marks.first(), colon) {
            let test = range.start..question;
            range = if at < question {
                test
            } else if at < colon {
                add("(%) &&", test);
                question + 1..colon
            } else {
                add("!(%) &&", test);
                colon + 1..range.end
            };
            continue;
        }
        for (symbol, pattern) in [("||", "!(%) &&"), ("&&", "(%) &&")] {
            let terms = parts(tokens, range.clone(), symbol);
            terms.iter().take_while(|term| term.end < at).for_each(|term| add(pattern, term.clone()));
            range = terms.into_iter().find(|term| term.contains(&at)).unwrap_or(range);
        }
        let opens = outside(tokens, range.clone()).filter(|&it| tokens[it].nesting() > 0);
        match opens.filter_map(|open| Some(open + 1..closing(tokens, open)?)).find(|it| it.contains(&at)) {
            Some(inner) => range = inner,
            None => return found,
        }
    }
}

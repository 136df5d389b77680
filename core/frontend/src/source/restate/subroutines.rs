//! Ports of tasks and functions that the reader does not take: those that are declared twice, and `inout`.

use std::collections::HashMap;
use std::ops::Range;

use super::Edits;
use crate::Recipe;
use crate::source::print::Side;
use crate::source::rewrite::code;
use crate::source::site::{Site, declared_name, inside, parts};
use crate::source::skeleton::{Kind, is_declaration};
use crate::source::{HOOK, Program};

const DIRECTIONS: [&str; 4] = ["input", "output", "inout", "ref"];

/// One name of a declaration, as ranges of tokens.
struct Declared {
    /// All that comes before the first name.
    ty: Range<usize>,
    /// The name, with its dimensions and its value.
    name: Range<usize>,
}

/// The names in the parts of a list. A part with a name alone has the type of the part before it.
fn declared(site: Site, list: Vec<Range<usize>>) -> Vec<Declared> {
    let mut ty = 0..0;
    let one = |part: Range<usize>| {
        let name = declared_name(site.tokens, part.clone())?;
        ty = if name > part.start { part.start..name } else { ty.clone() };
        Some(Declared { ty: ty.clone(), name: name..part.end })
    };
    list.into_iter().filter_map(one).collect()
}

/// Joins `input [7:0] v;` and `reg [7:0] v;`, as Verilog-1995 has them, into one declaration.
pub fn redeclared_ports<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    for subroutine in program.sites(Kind::Subroutine) {
        let tokens = subroutine.tokens;
        let name = |it: &Declared| &*tokens[it.name.start].text;
        let statements = || subroutine.children().filter(|it| it.node.kind == Kind::Simple);
        let ports = || statements().filter(|it| it.first().is_any(&DIRECTIONS));
        let variables = || statements().filter(|it| is_declaration(it.own()));
        let names = |it: Site| declared(it, it.declarators());
        let mut types: HashMap<_, _> = variables().flat_map(names).map(|it| (name(&it), it.ty)).collect();
        types.retain(|own, _| ports().flat_map(names).any(|port| name(&port) == *own));
        for statement in ports().chain(variables()).filter(|_| !types.is_empty()) {
            let (first, place) = (&statement.own()[..1], statement.place());
            let one = |it: Declared| match types.get(name(&it)) {
                Some(ty) if first[0].is_any(&DIRECTIONS) => {
                    let has_range = tokens[ty.clone()].iter().any(|token| token.is_any(&["[", "integer"]));
                    let range = if has_range { &[] } else { &tokens[it.ty.start + 1..it.ty.end] };
                    let is_signed = has_range
                        && tokens[it.ty.start + 1].is("signed")
                        && tokens[ty.clone()].iter().all(|it| !it.is("signed"));
                    let pattern = if is_signed { "% % signed % % %;" } else { "% % % % %;" };
                    let (keyword, rest) = tokens[ty.clone()].split_at(1);
                    code(place, pattern, &[first, keyword, rest, range, &tokens[it.name]])
                }
                Some(_) => Vec::new(),
                None => code(place, "% %;", &[&tokens[it.ty], &tokens[it.name]]),
            };
            edits.replace(
                statement.file,
                statement.node.range.clone(),
                names(statement).into_iter().flat_map(one).collect(),
            );
        }
    }
}

/// Makes an input and an output of each `inout` port, and gives each call the argument twice.
pub fn inout_arguments<'t>(program: &Program<'t>, _: &Recipe, edits: &mut Edits<'t>) {
    for subroutine in
        program.sites(Kind::Subroutine).filter(|it| it.own().iter().any(|token| token.is("inout")))
    {
        let (tokens, Some(name)) = (subroutine.tokens, subroutine.subroutine_name()) else { continue };
        let is_namesake =
            |it: &Site| it.subroutine_name().is_some_and(|at| it.tokens[at].text == tokens[name].text);
        let is_unique = program.sites(Kind::Subroutine).filter(is_namesake).count() == 1;
        let inouts = split_ports(subroutine, name, edits);
        let holder = program.around(subroutine.origin())[0];
        for scope in program.outermost().filter(|it| is_unique || it.origin() == holder.origin()) {
            let is_call = |&at: &usize| {
                scope.tokens[at].text == tokens[name].text
                    && (scope.file, at) != (subroutine.file, name)
                    && !(at > 1 && scope.tokens[at - 1].is(".") && scope.tokens[at - 2].is_any(&["(", ","]))
            };
            let calls =
                scope.node.range.clone().filter(is_call).filter_map(|at| inside(scope.tokens, at + 1));
            calls.for_each(|arguments| repeat_arguments(scope, arguments, &inouts, edits));
        }
    }
}

/// Splits the `inout` ports, and returns the position and name of each.
fn split_ports<'t>(subroutine: Site<'_, 't>, name: usize, edits: &mut Edits<'t>) -> Vec<(usize, String)> {
    let (tokens, place) = (subroutine.tokens, subroutine.place());
    let statements = subroutine.children().filter(|it| it.first().is_any(&DIRECTIONS));
    let lists = inside(tokens, name + 1).into_iter().map(|list| (list, ","));
    let lists = lists.chain(statements.map(|it| (it.node.head..it.node.range.end - 1, ";")));
    let (mut inouts, mut copies, mut count, mut direction) = (Vec::new(), Vec::new(), 0, "input");
    for (list, separator) in lists {
        let mut ports = Vec::new();
        for Declared { mut ty, name } in declared(subroutine, parts(tokens, list.clone(), ",")) {
            if !ty.is_empty() && tokens[ty.start].is_any(&DIRECTIONS) {
                (direction, ty.start) = (&tokens[ty.start].text, ty.start + 1);
            }
            let (ty, (own, rest)) = (&tokens[ty], tokens[name].split_at(1));
            if direction == "inout" {
                let input = input_for(&own[0].text);
                ports.extend(code(
                    place,
                    &format!("{separator} input % {input} % {separator} output % % %"),
                    &[ty, rest, ty, own, rest],
                ));
                copies.extend(code(place, &format!("% = {input};"), &[own]));
                inouts.push((count, own[0].text.to_string()));
            } else {
                ports.extend(code(place, &format!("{separator} {direction} % % %"), &[ty, own, rest]));
            }
            count += 1;
        }
        edits.replace(subroutine.file, list, ports.into_iter().skip(1).collect());
    }
    let last_port = subroutine.children().filter(|it| it.first().is_any(&DIRECTIONS)).last();
    if let Some(end) = subroutine.closing_word() {
        let start = last_port
            .map(|it| it.node.range.end)
            .or(subroutine.children().next().map(|it| it.node.range.start));
        edits.insert(subroutine.file, start.unwrap_or(end), Side::After, code(place, "% begin", &[&copies]));
        edits.insert(subroutine.file, end, Side::Before, code(place, "end", &[]));
    }
    inouts
}

fn input_for(port: &str) -> String {
    format!("\\{HOOK}in${} ", port.trim_start_matches('\\'))
}

fn repeat_arguments<'t>(
    site: Site<'_, 't>,
    list: Range<usize>,
    inouts: &[(usize, String)],
    edits: &mut Edits<'t>,
) {
    for (position, argument) in parts(site.tokens, list, ",").into_iter().enumerate() {
        let copy = match &site.tokens[argument.clone()] {
            [dot, port, value @ ..] if dot.is(".") => inouts
                .iter()
                .find(|(_, name)| port.is(name))
                .map(|(_, name)| code(dot.place, &format!(".{}%,", input_for(name)), &[value])),
            value @ [first, ..] if inouts.iter().any(|it| it.0 == position) => {
                Some(code(first.place, "%,", &[value]))
            }
            _ => None,
        };
        copy.into_iter().for_each(|copy| edits.insert(site.file, argument.start, Side::Before, copy));
    }
}
